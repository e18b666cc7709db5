"""One patient's date: offering it, giving it, changing it and taking it back."""

from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from core.base.errors import InputError, Refusal
from core.base.i18n import N_, _, format_date
from core.records.referrals import WAITING_STATES, Referral, State, load_referral
from core.records.roles import Permission
from core.records.store import Store
from core.triage.decision import Action
from core.triage.lexicon import Tier
from core.waitlist.booking.diary import HORIZON_DAYS, NOTICE_DAYS
from core.waitlist.booking.moves import Move, write_moves
from core.waitlist.booking.plan import Line, Policy
from core.waitlist.booking.settings import has_machine, load_capacity, require_machine
from core.waitlist.booking.slots import Waiter, count_ahead, count_undated, load_front, load_policy, load_waiters
from core.waitlist.booking.spare import spare_dates, spare_on
from core.waitlist.followup.visits import require_waiting

_MOST_DAYS_GAINED = 7


class FreeDate(NamedTuple):
    """`held` means that all its free slots are kept for more urgent patients. `late` is after her due date."""

    day: date
    free: int
    held: bool
    late: bool


class Offer(NamedTuple):
    """A date or, for a patient who has none and can be given none, the day by which she will hear.

    `ahead` is how many patients with no date are ahead of her.
    """

    day: date | None
    hear_by: date | None
    ahead: int


_NO_OFFER = Offer(None, None, 0)


class _Turn(NamedTuple):
    """Where one woman stands. A patient is in the `line`, and an invited woman can have only a `spare_date`."""

    referral: Referral
    waiter: Waiter
    policy: Policy
    ahead: int
    ahead_in_tier: int
    line: Line
    spare_date: date | None

    def offer(self, *, told: bool) -> date | None:
        if self.waiter.is_invited:
            return self.spare_date
        return self.policy.offer(self.waiter, self.line, told=told)


def needs_date(store: Store, referral: Referral) -> bool:
    """She waits for this clinic's machine with no date, or with one after her due date, as when her tier was raised."""
    in_time = referral.appointment is not None and referral.appointment <= referral.due
    return referral.state in WAITING_STATES and not in_time and not is_child(referral) and has_machine(store)


def is_child(referral: Referral) -> bool:
    """She stays in the queue for a specialist's review. Only a date that someone chooses gives her a slot."""
    return referral.assessment.decision.asks_for(Action.CHILD_SPECIALIST)


def offer_date(store: Store, number: str, *, told: bool = True) -> date | None:
    """None when there is no machine, she must wait her turn, or her present date is in time or cannot be bettered."""
    return desk_offer(store, number, told=told).day


def desk_offer(store: Store, number: str, *, told: bool = True) -> Offer:
    """What to tell her. Only a patient who is there to be `told` is offered tomorrow."""
    with store.reading():
        referral = load_referral(store, number)
        if not needs_date(store, referral):
            return _NO_OFFER
        return _desk_offer(_load_turn(store, referral), told=told)


def free_dates_and_offer(store: Store, number: str, *, told: bool) -> tuple[list[FreeDate], Offer]:
    """The same as `free_dates` and `desk_offer`, from one reading of the queue."""
    with store.reading():
        turn = _load_turn(store, load_referral(store, number))
        offer = _NO_OFFER
        if needs_date(store, turn.referral):
            offer = _desk_offer(turn, told=told)
        return _free_dates(store, turn), offer


def _desk_offer(turn: _Turn, *, told: bool) -> Offer:
    day, appointment = turn.offer(told=told), turn.referral.appointment
    if appointment:
        is_better = day is not None and day < appointment
        return Offer(day if is_better else None, None, turn.ahead)
    if day:
        return Offer(day, None, turn.ahead)
    return Offer(None, _hear_by(turn.policy, turn.waiter, turn.ahead, turn.ahead_in_tier), turn.ahead)


def keep_waiting(store: Store, number: str) -> date:
    """She leaves with no date. Save the day by which she will hear, and return it."""
    with store.write(N_("Promised a call"), Permission.BOOK) as write:
        referral = load_referral(store, number)
        require_machine(store)
        require_waiting(referral)
        if referral.appointment:
            raise Refusal(_("Referral {number} already has a date.").format(number=referral.number))
        day = _hear_by(load_policy(store), _waiter(store, referral), *count_ahead(store, referral.id))
        write.update("referrals", referral.id, hear_by=day)
        write.concern(referral.patient_id)
        write.detail = f"{referral.number}: {day}"
    return day


def free_dates(store: Store, number: str) -> list[FreeDate]:
    """Every day from today that has a free slot, apart from her present date."""
    with store.reading():
        return _free_dates(store, _load_turn(store, load_referral(store, number)))


def _free_dates(store: Store, turn: _Turn) -> list[FreeDate]:
    referral, policy, waiter = turn.referral, turn.policy, turn.waiter
    offered = turn.offer(told=True)
    diary = policy.diary
    dates = []
    for ahead in range(_days_allowed(store) + 1):
        day = diary.day(ahead)
        free = diary.free_on(day)
        if waiter.is_invited:
            free -= diary.invited_on(day)
        if free <= 0 or day == referral.appointment:
            continue
        if day == offered or ahead == 0:  # nobody else can be reached in time for today
            hers = free
        elif waiter.is_invited and (offered or referral.appointment):
            hers = spare_on(policy, diary.session(day))
        elif _is_an_exchange(referral, day):
            hers = free - min(policy.kept_on(diary.session(day)), policy.held_from(waiter, diary.session(day)))
        elif offered:
            hers = free - policy.held_from(waiter, diary.session(day))
        else:
            hers = 0
        is_held = hers <= 0
        dates.append(FreeDate(day, free if is_held else hers, is_held, day > referral.due))
    return dates


def _is_an_exchange(referral: Referral, day: date) -> bool:
    """She has had her turn, and only takes one slot in place of another.

    A patient who is not urgent and would gain over a week is not exchanging. She would pass those who have no date.
    """
    if referral.appointment is None:
        return False
    return referral.tier is Tier.URGENT or (referral.appointment - day).days <= _MOST_DAYS_GAINED


def book(store: Store, number: str, day: date, *, told: bool = True) -> None:
    """Give or change her date. `told` says that she knows of it."""
    with store.write(N_("Booked a date"), Permission.BOOK) as write:
        referral = load_referral(store, number)
        write.detail = f"{referral.number}: {referral.appointment or '-'} → {day}"
        require_bookable(referral, store.today())
        if day == referral.appointment:
            return
        _require_slot(store, referral, day)
        if not told and (day - store.today()).days < NOTICE_DAYS:
            raise InputError(_("Today and tomorrow are only for a patient who has been told. Phone first."), "day")
        write_moves(store, write, [Move(referral.id, referral.patient_id, referral.appointment, day)], told=told)


def release(store: Store, number: str) -> None:
    """Take her date back. She waits again with the same deadline, and goes on the call list."""
    with store.write(N_("Took back a date"), Permission.BOOK) as write:
        referral = load_referral(store, number)
        if referral.state is not State.BOOKED:
            raise Refusal(_("Referral {number} has no date to take back.").format(number=referral.number))
        require_bookable(referral, store.today())
        write.detail = f"{referral.number}: {referral.appointment}"
        write_moves(store, write, [Move(referral.id, referral.patient_id, referral.appointment, None)])


def may_take_held(store: Store) -> bool:
    """To give away a slot that a likelier cancer may need is a clinical decision."""
    return store.may(Permission.ASSESS)


def require_bookable(referral: Referral, today: date) -> None:
    """A new date would hide that nobody knows what happened on one that has passed."""
    require_waiting(referral)
    if referral.appointment and referral.appointment < today:
        message = _("The date, {day}, has passed. Record first whether the patient attended or missed it.")
        raise Refusal(message.format(day=format_date(referral.appointment)))


def _waiter(store: Store, referral: Referral) -> Waiter:
    return load_waiters(store, "id = :id", {"id": referral.id})[0]


def _load_turn(store: Store, referral: Referral) -> _Turn:
    policy, waiter = load_policy(store), _waiter(store, referral)
    ahead, ahead_in_tier = count_ahead(store, referral.id)
    if waiter.is_invited:
        spare = _spare_date(store, policy, ahead_in_tier)
        return _Turn(referral, waiter, policy, ahead, ahead_in_tier, line={}, spare_date=spare)
    # She is put at her place among those with no date.
    line = load_front(store, policy.diary)
    line[waiter.tier] = [other for other in line[waiter.tier] if other.referral_id != waiter.referral_id]
    line[waiter.tier].insert(ahead_in_tier, waiter)
    return _Turn(referral, waiter, policy, ahead, ahead_in_tier, line, spare_date=None)


def _spare_date(store: Store, policy: Policy, invited_ahead: int) -> date | None:
    """While any patient has no date, no slot is spare."""
    patients, _invited = count_undated(store)
    if patients:
        return None
    return next(islice(spare_dates(policy), invited_ahead, None), None)


def _hear_by(policy: Policy, waiter: Waiter, ahead: int, ahead_in_tier: int) -> date:
    """A promise that was made, and has not run out, is never put back."""
    day = policy.hear_by(waiter, ahead, ahead_in_tier)
    if waiter.hear_by and waiter.hear_by >= policy.diary.today:
        return min(day, waiter.hear_by)
    return day


def _days_allowed(store: Store) -> int:
    """A date that is chosen by hand can be a year ahead, or as far as the routine target."""
    return max(HORIZON_DAYS, *store.models().rules.days.values())


def _require_slot(store: Store, referral: Referral, day: date) -> None:
    require_machine(store)
    today = store.today()
    last = today + timedelta(_days_allowed(store))
    free = {one.day: one for one in free_dates(store, referral.number)}
    if not today <= day <= last:
        message = _("Choose a date from today to {last}.")
    elif not load_capacity(store).slots(day):
        message = _("There are no mammograms on {day}.")
    elif day not in free:
        message = _("{day} is full.")
    elif free[day].held and not may_take_held(store):
        message = _("The free slots of {day} are held for more urgent patients. Only a clinician can give one.")
    else:
        return
    raise InputError(message.format(day=format_date(day), last=format_date(last)), "day")
