"""Writing down what a register says has happened to a saved referral: its promised date, visits and results.

Each step goes through the function that the worklist uses for it, so a result lands on the same lists as a typed one.
"""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from core.base.errors import InputError
from core.base.i18n import N_, _, format_date
from core.exchange.importing.course import Course, Status
from core.exchange.importing.to_check import Held
from core.records.referrals import WAITING_STATES, Referral, State, load_referral
from core.records.roles import Permission
from core.records.store import Store
from core.triage.decision import Action
from core.triage.lexicon import Tier
from core.triage.plan import Plan
from core.waitlist.booking.moves import Move, write_moves
from core.waitlist.followup.background import had_lump_or_urgent
from core.waitlist.followup.course import Outcome
from core.waitlist.followup.events import (
    NO_DETAILS,
    Biopsy,
    CancelReason,
    Diagnosed,
    Excision,
    Imaging,
    Pathology,
    Presented,
    Result,
    Sampled,
    Staged,
    Step,
    Treated,
)
from core.waitlist.followup.log import entries
from core.waitlist.followup.outcomes import load_outcome
from core.waitlist.followup.plans import save_visit
from core.waitlist.followup.results import record_result
from core.waitlist.followup.steps import record_next_step
from core.waitlist.followup.tracking import concern_of
from core.waitlist.followup.visits import ask_to_end, cancel, close, record_attendance, record_missed
from core.waitlist.followup.watch import watch_over

# A likely cancer whose promised date is further off than this is listed, to be offered an earlier one.
NEAR_ENOUGH_DAYS = 7
_CANCELLED_AS = {
    Status.CANCELLED: CancelReason.OTHER,
    Status.DECLINED: CancelReason.DECLINED,
    Status.MOVED: CancelReason.MOVED,
    Status.ELSEWHERE: CancelReason.IMAGED_ELSEWHERE,
}


def give_dates(store: Store, dates: Sequence[tuple[Referral, date]]) -> None:
    """Each knows her date, so no call is needed. A full day, or a day with no slots, is no obstacle."""
    detail = str(len(dates))  # each date is on its referral's timeline
    if len(dates) == 1:
        referral, day = dates[0]
        detail = f"{referral.number}: {day}"
    with store.write(N_("Kept a promised date"), Permission.BOOK, detail=detail) as write:
        moves = [Move(referral.id, referral.patient_id, None, day) for referral, day in dates]
        write_moves(store, write, moves, told=True)


def lacks_promise(referral: Referral, day: date) -> bool:
    """True if she is to be given the date. If the records have given her another, a person must ask which she knows."""
    if referral.state not in WAITING_STATES or referral.appointment == day:
        return False
    if referral.appointment:
        message = _("The row promises {promised}, but the date in the records is {booked}. Ask the patient.")
        days = {"promised": format_date(day), "booked": format_date(referral.appointment)}
        raise InputError(message.format(**days), "appointment")
    return True


def keep_promise(store: Store, referral: Referral, day: date) -> bool:
    """True if she is given the date."""
    if not lacks_promise(referral, day):
        return False
    give_dates(store, [(referral, day)])
    return True


def needs_earlier_date(referral: Referral, promised: date, today: date) -> bool:
    """She has a red flag, or is urgent with a mass or a category on her scan, and her date is not near."""
    decision, scan = referral.assessment.decision, referral.assessment.findings.scan
    suspected_on_scan = referral.tier is Tier.URGENT and bool(scan.masses or scan.birads)
    suspected = suspected_on_scan or decision.asks_for(Action.BREAST_CLINICIAN)
    return suspected and (promised - today).days > NEAR_ENOUGH_DAYS


def to_hasten(held: Held, referral: Referral, promised: date) -> Held:
    """Her entry on “To check”. The promise stands until she has accepted another date."""
    problem = _("Cancer is suspected, and the promised date is {day}. Phone the patient, and offer an earlier one.")
    return replace(
        held,
        problem=problem.format(day=format_date(promised)),
        tier=referral.tier,
        worrying=True,
        appointment=promised,
        referral=referral.number,
    )


def record_course(store: Store, number: str, course: Course, promised: date | None, *, exported: bool) -> bool:
    """Add what the records lack, or nothing if a step is refused. Returns whether there was anything to add.

    `exported` says that the row comes from MammoQueue, where only a clinician can have ended a worrying referral.
    """
    with store.write(N_("Imported visits and results"), Permission.ASSESS, detail=number) as write:
        referral = load_referral(store, number)
        write.concern(referral.patient_id)
        entries_before = len(entries(store, referral.id))
        known = load_outcome(store, referral.id)

        if referral.state in WAITING_STATES and not referral.appointment:
            for day in course.missed[known.missed :]:
                give_dates(store, [(referral, day)])
                record_missed(store, number)
        if course.plan and not course.attended_on and referral.state in WAITING_STATES:
            referral = _end_visit(store, referral, course.plan)
        if course.attended_on and referral.state in WAITING_STATES:
            if promised and promised <= course.attended_on and not referral.appointment:
                keep_promise(store, referral, promised)
            elif promised:
                write.detail = f"{number}: {promised} → {course.attended_on}"  # the date that she no longer needs
            record_attendance(store, number, course.attended_on)
        for result in course.results:
            if not _is_known(result, known):
                record_result(store, number, result)

        if course.recall_on and not known.recall_on:
            _plan_recall(store, number, course.recall_on)
        _end(store, load_referral(store, number), course.status, exported=exported)
        return len(entries(store, referral.id)) > entries_before


def _end_visit(store: Store, referral: Referral, plan: Plan) -> Referral:
    """Saved as on the form and on the day of her visit, so the same safeguards hold."""
    visit = referral.assessment
    return save_visit(
        store, referral.patient_id, visit.findings, plan=plan, referral=referral.number, assessed_on=visit.assessed_on
    )


def _is_known(result: Result, known: Outcome) -> bool:
    """A register's dates are rough, so the same result on another day is not a second one."""
    match result:
        case Imaging():
            return result.birads == known.birads
        case Biopsy():
            return result.pathology in (known.pathology, known.inconclusive)
        case Sampled():
            return known.sampled_on is not None
        case Staged():
            return known.tumour != NO_DETAILS
        case Excision():
            return result.pathology is known.excision
        case Presented():
            return known.presented_on is not None
        case Diagnosed():
            return known.diagnosed_on is not None
        case Treated():
            return known.treated_on is not None
    return False


def _plan_recall(store: Store, number: str, day: date) -> None:
    referral = load_referral(store, number)
    outcome = load_outcome(store, referral.id)
    # A next step would answer a worrying result, and only a clinician who has seen that result may do so.
    if outcome.recall_on != day and not outcome.concern:
        record_next_step(store, number, Step.RECALL, _("From the imported register"), max(day, store.today()))


def _end(store: Store, referral: Referral, status: Status, *, exported: bool) -> None:
    """End the referral as the register says, unless a clinician must look at it first."""
    if referral.state in (State.CANCELLED, State.CLOSED):
        return
    number, note = referral.number, _("From the imported register")
    if status is Status.DIED:
        record_next_step(store, number, Step.DECEASED, note, end=True)
        return
    if status is not Status.CLOSED and status not in _CANCELLED_AS:
        return

    outcome = load_outcome(store, referral.id)
    is_waiting = referral.state in WAITING_STATES
    concern = concern_of(store, referral, outcome)
    if exported:
        unsettled = outcome.report_by or outcome.inconclusive is Pathology.SUSPICIOUS
        if unsettled or watch_over(entries(store, referral.id)).untreated:
            return  # the export does not say where she went, so she stays on the clinician's list
        if concern or outcome.recall_on or referral.state in (State.ATTENDED, State.OTHER_CARE):
            record_next_step(store, number, Step.DISCHARGE, note, end=True)
            return
    elif concern or had_lump_or_urgent(store, referral):
        if is_waiting and not outcome.end_asked:
            ask_to_end(store, number, _CANCELLED_AS[status], note)
        return

    if is_waiting:
        cancel(store, number, _CANCELLED_AS[status], note)
    elif referral.state is State.REPORTED and not outcome.recall_on:
        close(store, number)
