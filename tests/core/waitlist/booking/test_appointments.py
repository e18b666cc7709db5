"""Dates in the records: giving, changing and losing them, and the calls that follow."""

from collections import Counter
from contextlib import suppress
from datetime import date, timedelta
from random import Random

import pytest

from core.base.errors import Cancelled, InputError, NotAllowed, Refusal
from core.records.referrals import State, load_referral
from core.records.roles import Role
from core.records.saving import save_assessment
from core.triage.lexicon import Tier
from core.waitlist.booking.appointments import book, desk_offer, free_dates, keep_waiting, offer_date, release
from core.waitlist.booking.capacity import Capacity, Cause, Change, Holds
from core.waitlist.booking.everyone import book_all, fill_slots, preview
from core.waitlist.booking.settings import has_machine, load_capacity, save_capacity, with_change
from core.waitlist.followup.calls import record_call
from core.waitlist.followup.events import CallOutcome, CancelReason
from core.waitlist.followup.lines import load_lines, needs
from core.waitlist.followup.visits import cancel, record_attendance, record_missed, void_assessment
from tests.stores import TODAY, as_role, findings_for, refer, set_today


def day(lead):
    return TODAY + timedelta(days=lead)


def open_clinic(store, slots=1, urgent=0):
    save_capacity(store, Capacity((slots,) * 7, holds=Holds(urgent, 0)))


def booked(store, lead, tier=Tier.URGENT):
    number = refer(store, tier=tier).number
    book(store, number, day(lead))
    return number


def calls(store):
    query = "SELECT number, why FROM calls JOIN referrals r ON r.id = referral_id WHERE settled_on IS NULL"
    return sorted(store.rows(query))


def dates(store):
    return dict(store.rows("SELECT number, appointment FROM referrals"))


def add_change(store, *change):
    return save_capacity(store, with_change(load_capacity(store), Change(*change), store.today()))


def test_a_clinic_with_no_machine_works_with_due_dates_alone(store):
    number = refer(store).number
    assert not has_machine(store)
    assert offer_date(store, number) is None
    for action in (lambda: book(store, number, day(1)), lambda: book_all(store)):
        with pytest.raises(Refusal, match="due dates alone"):
            action()


def test_the_offered_date_is_booked_with_no_call_and_then_stands(store):
    open_clinic(store)
    number = refer(store).number
    book(store, number, offer_date(store, number))
    saved = load_referral(store, number)
    assert (saved.state, saved.appointment, calls(store)) == (State.BOOKED, day(1), [])
    assert offer_date(store, number) is None
    assert offer_date(store, refer(store).number) == day(2)


@pytest.mark.parametrize(
    ("lead", "why"), [(-1, "from today"), (366, "from today"), (2, "is full"), (3, "no mammograms")]
)
def test_a_day_with_no_slot_is_refused_and_her_date_stays(store, lead, why):
    open_clinic(store)
    add_change(store, Cause.CLOSED, day(3), day(3))
    booked(store, 2)
    number = booked(store, 1)
    with pytest.raises(InputError, match=why):
        book(store, number, day(lead))
    assert load_referral(store, number).appointment == day(1)
    assert day(lead) not in [one.day for one in free_dates(store, number)]


def test_a_clerk_cannot_bring_a_routine_date_forward_past_patients_who_have_none(store):
    open_clinic(store, slots=4)
    routine, urgent = booked(store, 50, Tier.ROUTINE), booked(store, 50)
    for tier in [Tier.URGENT] * 120 + [Tier.ROUTINE] * 5:
        refer(store, tier=tier, referred_on=day(-30))
    with as_role(store, Role.CLERK) as clerk:
        for too_early in (3, 8, 42):
            with pytest.raises(InputError, match="held for more urgent patients"):
                book(clerk, routine, day(too_early))
        for exchanged in (43, 60):
            book(clerk, routine, day(exchanged))
        book(clerk, urgent, day(8))
    assert (dates(store)[routine], dates(store)[urgent]) == (str(day(60)), str(day(8)))


def test_only_a_clinician_gives_a_held_slot_to_a_lower_tier(store):
    open_clinic(store, urgent=90)
    number = refer(store, tier=Tier.ROUTINE).number
    held = next(one.day for one in free_dates(store, number) if one.held)
    with as_role(store, Role.CLERK) as clerk, pytest.raises(InputError, match="held"):
        book(clerk, number, held)
    book(store, number, held)
    assert load_referral(store, number).appointment == held


def test_a_clerk_records_a_breakdown_but_cannot_change_the_week(store):
    open_clinic(store)
    with as_role(store, Role.CLERK) as clerk:
        add_change(clerk, Cause.DOWNTIME, day(1), day(2))
        with pytest.raises(NotAllowed):
            open_clinic(clerk, 9)
    assert [load_capacity(store).slots(day(lead)) for lead in (2, 3)] == [0, 1]


def test_a_raised_tier_keeps_her_date_until_an_earlier_one_is_booked_and_then_she_is_called(store):
    open_clinic(store)
    number = booked(store, 150, Tier.ROUTINE)
    raised = save_assessment(store, load_referral(store, number).patient_id, findings_for(), referral=number)
    assert (raised.appointment, raised.due) == (day(150), day(28))
    assert offer_date(store, number) == day(1)
    assert (book_all(store).given, preview(store).booked_late) == ([], 1)
    assert book_all(store, bring_forward=True).moved == 1
    assert (load_referral(store, number).appointment, calls(store)) == (day(2), [(number, "date_changed")])


def test_bringing_forward_never_gives_a_later_date_or_one_barely_earlier(store):
    open_clinic(store)
    add_change(store, Cause.CLOSED, day(0), day(39))
    numbers = [booked(store, lead) for lead in (40, 43, 60)]
    outcome = book_all(store, bring_forward=True)
    assert [load_referral(store, number).appointment for number in numbers] == [day(40), day(43), day(41)]
    assert (outcome.late, outcome.extra_slots, outcome.extra_by) == (3, 3, day(28))


@pytest.mark.parametrize(
    "leave",
    [
        lambda store, number: void_assessment(store, number, "Wrong patient"),
        lambda store, number: cancel(store, number, CancelReason.DUPLICATE),
        record_attendance,
        release,
    ],
)
def test_her_slot_is_free_once_she_no_longer_needs_it(store, leave):
    open_clinic(store)
    leave(store, booked(store, 1))
    assert offer_date(store, refer(store).number) == day(1)


def test_a_missed_visit_is_booked_again_against_the_original_deadline(store):
    open_clinic(store)
    number = booked(store, 1)
    set_today(store, day(29))
    record_missed(store, number)
    refer(store)
    outcome = book_all(store)
    assert (outcome.overdue, load_referral(store, number).appointment) == (1, day(31))


def test_a_breakdown_takes_the_dates_of_the_least_urgent_and_calls_them(store):
    open_clinic(store, 4)
    routine, urgent, semi, seen = (booked(store, 0, tier) for tier in ("routine", "urgent", "semi-urgent", "routine"))
    record_attendance(store, seen)
    assert add_change(store, Cause.DOWNTIME, day(0), day(0), 2) == 2
    assert dates(store) == {urgent: str(TODAY), seen: str(TODAY), semi: None, routine: None}
    assert calls(store) == sorted([(routine, "date_cancelled"), (semi, "date_cancelled")])
    assert load_referral(store, semi).state is State.WAITING


def test_book_all_goes_in_the_order_of_the_rules_and_calls_everyone(store):
    open_clinic(store)
    young, old = (refer(store, tier=Tier.ROUTINE, age=age).number for age in (41, 69))
    semi, urgent = refer(store, tier=Tier.SEMI_URGENT).number, refer(store).number
    overdue = refer(store, tier=Tier.SEMI_URGENT, age=30, referred_on=day(-70)).number
    foreseen = {waiter.number: str(given) for waiter, given in preview(store).given}
    book_all(store)
    assert dates(store) == foreseen
    assert sorted(dates(store), key=dates(store).get) == [urgent, semi, overdue, old, young]
    assert calls(store) == sorted((number, "date_given") for number in dates(store))
    assert book_all(store).given == []


def test_book_all_saves_nothing_when_it_is_cancelled_at_the_last_moment(store):
    def cancel_at_the_end(done, total):
        if done == total:
            raise Cancelled

    open_clinic(store)
    number = refer(store).number
    with pytest.raises(Cancelled):
        book_all(store, progress=cancel_at_the_end)
    assert (dates(store), calls(store)) == ({number: None}, [])


@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_no_day_is_overbooked_and_no_date_moves_without_a_call(store, seed):
    chance = Random(seed)
    save_capacity(store, Capacity((1, 2, 0, 1, 0, 0, 0)))
    numbers, moves = [refer(store).number], 0

    def soon():
        return store.today() + timedelta(days=chance.randrange(12))

    def new_version():
        referral = load_referral(store, chance.choice(numbers))
        save_assessment(store, referral.patient_id, findings_for(chance.choice(list(Tier))), referral=referral.number)

    actions = [
        *[
            lambda: numbers.append(
                refer(store, tier=chance.choice(list(Tier)), referred_on=soon() - timedelta(40)).number
            )
        ]
        * 3,
        *[lambda: book(store, chance.choice(numbers), soon())] * 3,
        *[lambda: book_all(store, bring_forward=chance.random() < 0.5)] * 2,
        lambda: release(store, chance.choice(numbers)),
        lambda: add_change(store, chance.choice([Cause.CLOSED, Cause.DOWNTIME]), *[soon()] * 2),
        lambda: add_change(store, Cause.EXTRA, *[soon()] * 2, 2),
        lambda: save_capacity(store, Capacity(tuple(chance.choices([0, 1, 2], k=7)))),
        lambda: set_today(store, store.today() + timedelta(days=1)),
        new_version,
    ]
    for _ in range(90):
        before = dates(store)
        with suppress(Refusal):
            chance.choice(actions)()
        after, to_call, capacity = dates(store), {number for number, _why in calls(store)}, load_capacity(store)
        moved = {number for number, old in before.items() if old and after[number] != old}
        assert moved <= to_call
        for text, patients in Counter(filter(None, after.values())).items():
            assert text < str(store.today()) or patients <= capacity.slots(date.fromisoformat(text))
        moves += len(moved)
        for number in to_call:
            record_call(store, number, CallOutcome.TOLD)
    assert moves > 3


def test_a_date_that_has_passed_needs_its_outcome_before_another_is_given(store):
    open_clinic(store)
    number = booked(store, 1)
    set_today(store, day(2))
    for change in (lambda: book(store, number, day(5)), lambda: release(store, number)):
        with pytest.raises(Refusal, match="3 Mar 2026, has passed"):
            change()
    record_missed(store, number)
    book(store, number, day(5), told=True)
    assert (dates(store), calls(store)) == ({number: str(day(5))}, [])


def test_a_patient_who_must_wait_is_promised_a_call_and_gets_it_with_or_without_a_date(store):
    open_clinic(store)
    for _ in range(60):
        refer(store)
    book_all(store)
    number = refer(store, age=30).number
    booked(store, 1)
    offer = desk_offer(store, number)
    assert offer.day is None and offer.ahead > 20
    assert keep_waiting(store, number) == offer.hear_by == load_referral(store, number).hear_by == day(28)
    set_today(store, day(27))
    book_all(store)
    assert number not in dict(calls(store))
    set_today(store, day(28))
    book_all(store)
    assert (number, "still_waiting") in calls(store)
    assert load_referral(store, number).hear_by > day(28)


def test_the_automatic_round_runs_once_a_day_and_calls_those_it_books(store):
    assert fill_slots(store) == 0
    open_clinic(store)
    number = refer(store).number
    assert (fill_slots(store), calls(store)) == (1, [(number, "date_given")])
    release(store, number)
    assert fill_slots(store) == 0
    set_today(store, day(1))
    assert fill_slots(store) == 1


@pytest.mark.parametrize("lead", [0, 1])
def test_today_and_tomorrow_are_only_for_a_patient_who_has_been_told(store, lead):
    open_clinic(store)
    number = refer(store).number
    assert offer_date(store, number, told=False) == day(2)
    with pytest.raises(InputError, match="Phone first"):
        book(store, number, day(lead), told=False)


def test_capacity_settings_of_format_1_still_load(store):
    stored = {"weekly": [4] * 7, "holds": {"urgent": 30, "semi_urgent": 5}, "release_days": 7, "suspicious_days": 14}
    store.set_setting("capacity", stored)
    assert load_capacity(store) == Capacity((4,) * 7, holds=Holds(30, 5), release_days=7)


def test_a_child_is_offered_no_mammogram_and_stays_in_the_queue_with_the_reason(store):
    open_clinic(store)
    child, woman = refer(store, age=15), refer(store)
    assert (offer_date(store, child.number), offer_date(store, woman.number)) == (None, day(1))
    assert [waiter.number for waiter, _day in book_all(store).given] == [woman.number]
    [line] = load_lines(store, [child.id])
    assert line.waiting and needs(line) == ["A child needs a specialist's review in place of a mammogram"]
    book(store, child.number, day(3))
    assert load_referral(store, child.number).appointment == day(3)
