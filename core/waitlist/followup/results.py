"""Results and the dates of care. A wrong entry is corrected by a new one, and both are kept."""

from datetime import timedelta

from core.base.errors import InputError, Refusal
from core.base.i18n import N_, _, format_date
from core.records.referrals import Referral, State
from core.records.roles import Permission
from core.records.store import Store
from core.records.writing import Write
from core.waitlist.followup.calls import request_call, settle_calls
from core.waitlist.followup.events import (
    Attended,
    CallReason,
    Chased,
    Diagnosed,
    EndAsked,
    Entry,
    Imaging,
    Missed,
    NextStep,
    Presented,
    Result,
    Sampled,
    Staged,
    Treated,
    Withdrawn,
    require_reason,
)
from core.waitlist.followup.log import entries, standing, writing_to
from core.waitlist.followup.outcomes import load_outcome
from core.waitlist.followup.tracking import follow, track

# A mistyped year must not put a sample out of sight.
_LONGEST_PROMISE = timedelta(days=60)


def record_result(store: Store, number: str, result: Result) -> bool:
    """False if this very result is there already. One that needs attention reopens a finished referral."""
    with writing_to(store, number, N_("Recorded a result"), permission_to_record(type(result))) as (write, referral):
        known = standing(store, referral.id)
        if result in known:
            return False
        if isinstance(result, Presented | Diagnosed) and any(type(event) is type(result) for event in known):
            raise Refusal(_("This date is recorded already. Correct that entry instead."))
        _check_fits(store, referral, result)
        _add(store, write, referral, result)
        return True


def permission_to_record(kind: type[Result]) -> Permission:
    """A clerk may copy a report, which can only add a concern. The start of treatment takes one away."""
    return Permission.ASSESS if kind is Treated else Permission.BOOK


def permission_to_correct(entry: Entry) -> Permission | None:
    """None for an entry that cannot be corrected: a call was made, and a closure is undone by reopening."""
    if not entry.stands:
        return None
    if isinstance(entry.event, Attended | Missed | EndAsked):
        return Permission.BOOK
    if isinstance(entry.event, Result | NextStep):
        return Permission.ASSESS
    return None


def correct(store: Store, number: str, entry_id: int, reason: str, result: Result | None = None) -> None:
    """Replace an entry with `result` or, with none, withdraw it."""
    with writing_to(store, number, N_("Corrected an entry"), Permission.BOOK) as (write, referral):
        permission = None
        for entry in entries(store, referral.id):
            if entry.id == entry_id:
                permission = permission_to_correct(entry)
        if permission is None:
            raise Refusal(_("This entry cannot be corrected, or has been corrected already."))
        store.require(permission)
        if result:
            store.require(Permission.ASSESS)
        _add(store, write, referral, result or Withdrawn(store.today()), entry_id, require_reason(reason))


def check_day(store: Store, referral: Referral, event: Result | Attended) -> None:
    """An old mammogram, or a slip of the year, must not take her out of the queue or shorten her recorded wait."""
    if event.day > store.today():
        raise InputError(_("The date cannot be after today."), "day")
    referred = format_date(referral.referred_on)
    if isinstance(event, Presented):
        if event.day > referral.referred_on:
            raise InputError(_("The date cannot be after the referral of {day}.").format(day=referred), "day")
    elif isinstance(event, Imaging | Attended):
        if event.day < referral.referred_on:
            raise InputError(_("The date cannot be before the referral of {day}.").format(day=referred), "day")
    else:
        first = load_outcome(store, referral.id).presented_on or referral.referred_on
        if event.day < first:
            message = _("The date is before the first presentation, {day}. If that was earlier, record it first.")
            raise InputError(message.format(day=format_date(first)), "day")


def _check_fits(store: Store, referral: Referral, result: Result) -> None:
    outcome = load_outcome(store, referral.id)
    if isinstance(result, Chased) and outcome.report_by is None:
        raise Refusal(_("No sample is at the laboratory. Record the biopsy as taken first."))
    if isinstance(result, Staged) and not outcome.cancer:
        raise Refusal(_("No pathology report shows a cancer. Record that report first."))


def _check_promise(event: Result) -> None:
    if isinstance(event, Sampled):
        promised, field = event.report_by, "report_by"
    elif isinstance(event, Chased):
        promised, field = event.by, "by"
    else:
        return
    if promised and promised > event.day + _LONGEST_PROMISE:
        raise InputError(_("A report can be due at most {days} days later.").format(days=_LONGEST_PROMISE.days), field)


def _add(
    store: Store,
    write: Write,
    referral: Referral,
    event: Result | Withdrawn,
    corrects: int | None = None,
    reason: str = "",
) -> None:
    if not isinstance(event, Withdrawn):
        if referral.state is State.VOIDED:
            raise Refusal(_("Referral {number} is void.").format(number=referral.number))
        check_day(store, referral, event)
        _check_promise(event)
    before = load_outcome(store, referral.id)
    outcome = track(store, write, referral, event, corrects, reason)
    follow(store, write, referral, outcome)
    # She is asked to come in for a result that needs a clinician, but not for one that was entered by mistake.
    if outcome.concern and outcome.concern is not before.concern:
        request_call(store, referral.id, CallReason.RESULT)
    elif before.concern and not outcome.concern:
        settle_calls(store, write, referral.id, {CallReason.RESULT})
