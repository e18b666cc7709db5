"""The numbers of docs/booking-method.md. With 100 slots a day, a share in percent is a count of slots."""

from collections import Counter
from datetime import date

import pytest

from core.triage.lexicon import Tier
from core.waitlist.booking.capacity import Capacity, Cause, Change, Holds
from core.waitlist.booking.demand import Demand
from core.waitlist.booking.diary import Diary, Session
from core.waitlist.booking.plan import Claim, Policy, promises
from core.waitlist.booking.spare import percent_for_patients, spare_dates, spare_on
from tests.followups import day

URGENT, SEMI, ROUTINE = Tier.URGENT, Tier.SEMI_URGENT, Tier.ROUTINE


def weekdays(slots=100, *changes, **settings):
    return Capacity((slots,) * 5 + (0, 0), changes, **settings)


def policy_of(capacity=None, busy=0, today=0, booked=None, invited=None):
    """Day 0 is a Monday. `busy` is the percentage of the slots that new urgent patients with 2 points need."""
    capacity = capacity or weekdays()
    booked = {day(lead): Counter(tiers) for lead, tiers in (booked or {}).items()}
    weekly = sum(capacity.weekly)
    demand = Demand({(URGENT.level, 200): weekly * 8 * busy // 100}, weekly)
    return Policy(Diary(capacity, day(today), booked, invited), demand)


def claim(tier=URGENT, head_start=100, waited=0, due=365, hear_by=None):
    return Claim(tier, head_start, day(-waited), day(due), hear_by)


def line_of(urgent=0, semi=0, routine=0, **about):
    counts = {URGENT: urgent, SEMI: semi, ROUTINE: routine}
    return {tier: [claim(tier, **about) for _ in range(count)] for tier, count in counts.items()}


def lead(given):
    return given and (given - day(0)).days


@pytest.mark.parametrize(
    ("capacity", "today", "next_round", "near", "last_chance"),
    [
        (weekdays(), 0, 1, [2, 3, 4], [2]),
        (weekdays(), 2, 3, [4, 7], [4]),
        (weekdays(), 4, 7, [7, 8, 9, 10, 11], [7, 8]),
        (weekdays(release_days=1), 0, 1, [2], [2]),
        (Capacity((0, 0, 0, 0, 0, 0, 9)), 0, 6, [6], [6]),
        (weekdays(9, Change(Cause.CLOSED, day(1), day(8))), 0, 7, [9, 10, 11], []),
    ],
)
def test_the_next_few_days_count_from_the_next_day_with_mammograms(capacity, today, next_round, near, last_chance):
    diary = Diary(capacity, day(today), {})
    days = [session.day for session in diary.sessions]
    assert diary.next_round == day(next_round)
    assert [lead(one) for one in days if diary.is_near(one)] == near
    assert [lead(one) for one in days if diary.is_last_chance(one)] == last_chance


def test_the_diary_counts_each_tier_and_an_overbooked_day_has_no_free_slot():
    diary = policy_of(weekdays(3), booked={1: {URGENT: 3, ROUTINE: 1}, 2: {SEMI: 1}}).diary
    assert [diary.booked_on(day(1), tier) for tier in (None, URGENT, SEMI, ROUTINE)] == [4, 3, 0, 1]
    assert [diary.free_on(day(ahead)) for ahead in (1, 2, 3, 5)] == [0, 2, 3, 0]


def test_slots_are_counted_on_from_day_to_day_so_that_shares_even_out():
    diary = Diary(weekdays(3), day(0), {})
    monday = diary.session(day(0)).first_slot
    assert diary.session(day(9)) == Session(day(9), 3, 0, monday + 21)
    assert diary.session(date(1, 1, 1)).first_slot == 0


@pytest.mark.parametrize(
    ("capacity", "slots"),
    [
        (weekdays(3, Change(Cause.EXTRA, day(3), day(3), 50)), 15),
        (Capacity(), 0),
        (Capacity(changes=(Change(Cause.EXTRA, day(3), day(4), 20),)), 40),
        (Capacity(changes=(Change(Cause.EXTRA, day(27), day(28), 20),)), 10),
    ],
)
def test_a_visiting_units_slots_are_averaged_over_the_weeks_to_its_last_visit(capacity, slots):
    assert Diary(capacity, day(0), {}).weekly_slots == slots


@pytest.mark.parametrize(
    ("weekly_slots", "level", "head_start", "percent"),
    [(25, 2, 501, 0), (25, 2, 500, 5), (25, 2, 100, 15), (25, 1, 0, 15), (25, 0, 0, 30), (1, 0, 0, 150)],
)
def test_new_patients_need_the_share_that_the_last_8_weeks_did_up_to_150_percent(
    weekly_slots, level, head_start, percent
):
    recent = {(2, 500): 10, (0, 0): 30, (2, 100): 20}
    assert Demand(recent, weekly_slots).percent_from(level, head_start) == percent


@pytest.mark.parametrize(
    ("patient", "busy", "likely"),
    [
        (claim(URGENT, 200), 20, True),
        (claim(URGENT, 200), 21, False),
        (claim(URGENT, 201), 100, True),
        (claim(SEMI, 900), 0, False),
    ],
)
def test_likely_cancers_are_urgent_patients_whose_like_need_at_most_a_fifth_of_the_slots(patient, busy, likely):
    assert policy_of(busy=busy).is_likeliest(patient) is likely


def test_eight_points_are_a_likely_cancer_however_many_have_more():
    policy = Policy(Diary(weekdays(), day(0), {}), Demand({(2, 900): 4000}, 500))
    assert [policy.is_likeliest(claim(URGENT, days)) for days in (799, 800)] == [False, True]


@pytest.mark.parametrize(
    ("patient", "busy", "holds", "on_wednesday_thursday_and_monday"),
    [
        (claim(URGENT, 800), 60, None, [0, 0, 0]),
        (claim(URGENT), 21, None, [0, 25, 25]),
        (claim(URGENT), 60, None, [0, 25, 60]),
        # After 100 days she is level with newcomers who have one point more, and they do not pass her.
        (claim(URGENT, waited=99), 60, None, [0, 25, 60]),
        (claim(URGENT, waited=100), 60, None, [0, 25, 25]),
        (claim(SEMI), 0, None, [0, 25, 40]),
        (claim(ROUTINE), 0, None, [0, 25, 50]),
        (claim(ROUTINE), 60, None, [0, 25, 60]),
        (claim(ROUTINE), 0, Holds(30, 5), [0, 25, 35]),
    ],
)
def test_the_slots_that_she_must_leave_free(patient, busy, holds, on_wednesday_thursday_and_monday):
    policy = policy_of(weekdays(holds=holds), busy)
    held = [policy.held_from(patient, policy.diary.session(day(ahead))) for ahead in (2, 3, 7)]
    assert held == on_wednesday_thursday_and_monday


@pytest.mark.parametrize(
    ("waiting", "holds", "on_a_later_day", "last_day"),
    [
        ({"urgent": 2000}, None, 75, 29),
        ({"urgent": 2001}, None, 75, 15),  # over half of the 4,000 free slots: a backlog
        ({"urgent": 1900, "semi": 50}, None, 70, 29),
        ({"urgent": 1900, "semi": 50, "routine": 50}, None, 60, 29),
        ({"semi": 1000}, Holds(80, 5), 20, 57),
        ({"routine": 1000}, Holds(80, 5), 15, 57),
    ],
)
def test_how_many_get_a_later_date_and_how_far_ahead(waiting, holds, on_a_later_day, last_day):
    given = Counter(map(lead, policy_of(weekdays(holds=holds)).plan(line_of(**waiting)).values()))
    assert [given[2], given[3], given[4], given[7], max(given)] == [100, 75, 75, on_a_later_day, last_day]


@pytest.mark.parametrize(
    ("booked", "on_thursday"),
    [
        ({}, {URGENT: 60, SEMI: 5, ROUTINE: 10}),
        ({ROUTINE: 4, SEMI: 9}, {URGENT: 56, ROUTINE: 6}),
        ({URGENT: 72}, {ROUTINE: 3}),
    ],
)
def test_the_minimum_shares_count_those_who_are_booked_already(booked, on_thursday):
    dates = policy_of(busy=100, booked={3: booked}).plan(line_of(300, 50, 50))
    assert Counter(one.tier for one, given in dates.items() if given == day(3)) == on_thursday


@pytest.mark.parametrize(("urgent", "routine_patients_day"), [(249, 4), (250, 2)])
def test_a_minimum_share_is_used_only_when_the_near_days_cannot_take_everyone(urgent, routine_patients_day):
    line = line_of(urgent, routine=1)
    assert policy_of(busy=100).plan(line)[line[ROUTINE][0]] == day(routine_patients_day)


@pytest.mark.parametrize(
    ("slots", "count", "hear_by", "days"),
    [
        (100, 125, None, {3: 25, 4: 25, 7: 75}),
        (100, 126, None, {7: 75, 8: 51}),  # more than a week's kept slots, so they go by the order
        (100, 1, day(9), {7: 1}),  # she has not just been referred
    ],
)
def test_only_a_few_newly_referred_likely_cancers_take_the_kept_slots(slots, count, hear_by, days):
    policy = policy_of(weekdays(slots), booked={2: {URGENT: 100}, 3: {URGENT: 75}, 4: {URGENT: 75}})
    dates = policy.plan(line_of(count, head_start=900, hear_by=hear_by))
    assert Counter(map(lead, dates.values())) == days


@pytest.mark.parametrize(("full_until", "first"), [(1, 2), (28, 29), (29, None)])
def test_a_likely_cancer_is_offered_the_first_free_slot_of_four_weeks(full_until, first):
    policy = policy_of(weekdays(1), booked={ahead: {URGENT: 1} for ahead in range(full_until + 1)})
    line = line_of(1, head_start=900)
    assert lead(policy.first_free()) == lead(policy.offer(line[URGENT][0], line, told=True)) == first
    assert lead(policy.plan(line).get(line[URGENT][0])) == first


@pytest.mark.parametrize(("told", "offered"), [(True, 1), (False, 2)])
def test_tomorrow_is_offered_only_to_a_patient_who_is_there(told, offered):
    line = line_of(routine=1)
    assert policy_of().offer(line[ROUTINE][0], line, told=told) == day(offered)


@pytest.mark.parametrize(
    ("patient", "busy", "ahead", "ahead_in_tier", "days"),
    [
        # The queue gets 60 slots a week, so the 40th has her turn in two thirds of a week.
        (claim(URGENT), 25, 39, 39, 14),
        (claim(URGENT), 25, 40, 40, 21),
        (claim(URGENT), 84, 1, 1, 28),
        (claim(URGENT), 85, 0, 0, 91),
        # Behind a flood, only her tier's share moves: 5 slots a week, or 10.
        (claim(SEMI), 100, 900, 9, 28),
        (claim(SEMI), 100, 900, 10, 35),
        (claim(SEMI), 100, 900, 900, 91),
        (claim(ROUTINE), 100, 900, 19, 28),
        (claim(ROUTINE), 100, 900, 900, 182),
        (claim(URGENT, due=1), 100, 900, 900, 1),
        (claim(URGENT, due=0), 100, 900, 900, 91),
    ],
)
def test_the_day_to_hear_by_is_half_as_long_again_as_her_turn_plus_a_week(patient, busy, ahead, ahead_in_tier, days):
    assert policy_of(weekdays(20), busy).hear_by(patient, ahead, ahead_in_tier) == day(days)


def test_a_promise_is_made_to_whoever_has_none_or_whose_own_runs_out_before_the_next_round():
    line = line_of(20, 19, 20, hear_by=day(1))
    line[URGENT][0].hear_by = day(0)
    line[ROUTINE][0].hear_by = line[ROUTINE][1].hear_by = line[ROUTINE][6].hear_by = None
    made = promises(policy_of(weekdays(20), busy=25), line)
    assert made == {
        line[URGENT][0]: day(14),
        line[ROUTINE][0]: day(14),
        line[ROUTINE][1]: day(14),
        line[ROUTINE][6]: day(21),
    }


@pytest.mark.parametrize(("urgent", "days"), [(20, 14), (21, 21)])
def test_a_promise_counts_everyone_in_the_tiers_above(urgent, days):
    line = line_of(urgent, 23, 1)
    policy = policy_of(weekdays(20, routine_share=0), busy=29)
    assert promises(policy, line)[line[ROUTINE][0]] == day(days)


@pytest.mark.parametrize(
    ("holds", "busy", "booked", "invited", "for_patients", "spare"),
    [
        (None, 0, 0, 0, 50, 50),
        (Holds(0, 0), 0, 0, 0, 25, 75),
        (None, 41, 0, 0, 62, 38),
        (None, 80, 0, 5, 100, 0),
        (None, 0, 30, 5, 50, 40),
    ],
)
def test_a_slot_is_spare_beyond_half_as_much_again_as_patients_need(holds, busy, booked, invited, for_patients, spare):
    policy = policy_of(weekdays(holds=holds), busy, booked={2: {URGENT: booked}}, invited=Counter({day(2): invited}))
    assert (percent_for_patients(policy), spare_on(policy, policy.diary.session(day(2)))) == (for_patients, spare)
    assert list(spare_dates(policy)).count(day(2)) == spare


def test_routine_patients_also_count_against_the_spare_slots():
    assert percent_for_patients(Policy(Diary(weekdays(), day(0), {}), Demand({(0, 0): 2000}, 500))) == 75
