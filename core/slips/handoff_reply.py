"""Taking in the code of a reply slip: her date and her results, from the hospital or from our own lost records.

A worrying result is entered whoever signed the code. A date or a visit needs a confirmed sender. A reassuring result,
and the withdrawal of any result, need a clinician. What a reply merely lacks is never withdrawn.
"""

from datetime import date
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from core.base.errors import InputError, Refusal
from core.base.i18n import N_, _, format_date
from core.records.referrals import WAITING_STATES, Referral, State, find_referral, load_referral
from core.records.rows import named_rows
from core.records.store import Store
from core.records.writing import Write
from core.slips.handoff_accepting import accept_if_news
from core.slips.handoff_entries import enter, is_reassuring, is_worrying, take_date, withdraw
from core.slips.handoff_scans import (
    Scan,
    Standing,
    check_not_ahead,
    comes_after,
    ended_text,
    general_remarks,
    keep_scan,
    last_taken,
    scans_of,
    standing_among,
    waiting_scan_of,
)
from core.slips.handoff_senders import Sender, is_ours, note_sender, sender_of
from core.slips.qr_payload import Fact, News, ReplyCode, is_among
from core.slips.qr_reply import last_step
from core.waitlist.followup import events
from core.waitlist.followup.events import Entry
from core.waitlist.followup.log import entries
from core.waitlist.followup.wording import day_text, event_details, event_name

# These tell of her appointment, so they count only on a reply whose appointment counts.
_AboutHerDate = events.Missed | events.Cancellation


class Change(NamedTuple):
    """An entry to make, or to withdraw."""

    event: News
    withdraws: bool
    needs_clinician: bool

    def text(self) -> str:
        template = _("Withdraw: {entry}") if self.withdraws else _("Record: {entry}")
        return template.format(entry=event_text(self.event))


class Answer(NamedTuple):
    """What accepting a reply would do. `known_date` is the hospital's date until now."""

    code: ReplyCode
    standing: Standing
    sender: Sender
    held: Referral
    waiting: Scan | None
    changes: list[Change]
    known_date: date | None
    date_needs_clinician: bool
    for_clinician: list[str]
    remarks: list[str]

    @property
    def is_news(self) -> bool:
        if self.waiting or self.changes:
            return True
        return self.standing in (Standing.NEW, Standing.CHANGED, Standing.LOST)


def event_text(event: News) -> str:
    parts = (event_name(type(event)), format_date(event.day), event_details(event))
    return " · ".join(part for part in parts if part)


def examine_reply(store: Store, code: ReplyCode) -> Answer:
    """Changes nothing."""
    ours = is_ours(store, code)
    held = _referral_of(store, code, ours)
    code = replace(code, number=held.number)
    scans = scans_of(store, held, ReplyCode)
    sender = sender_of(store, code)
    standing = standing_among(code, scans)
    if ours and _printed_from_these_records(store, code):
        standing = Standing.OLDER

    known_date = _known_date(code, scans)
    # She may have been booked afresh since our own slip was lost.
    date_needs_clinician = not sender.believed or _may_be_stale(code, scans) or (ours and held.appointment is not None)
    changes = []
    moves_date = False
    if standing is not Standing.REPEATED:
        changes = _changes(store, code, held, scans, sender, standing is Standing.OLDER, date_needs_clinician)
        if ours and standing is not Standing.OLDER and (step := _lost_step(store, code, held)):
            changes.append(Change(step, withdraws=False, needs_clinician=True))
        moves_date = standing is not Standing.OLDER and _moves_date(code, held, known_date)
    if ours and not changes and not moves_date and not waiting_scan_of(code, scans):
        standing = Standing.OWN
    elif ours and standing is not Standing.OLDER:
        standing = Standing.LOST

    for_clinician = [change.text() for change in changes if change.needs_clinician]
    if moves_date and date_needs_clinician:
        for_clinician.append(_date_text(code.appointment))
    if sender.doubt() and (changes or standing in (Standing.NEW, Standing.CHANGED, Standing.LOST)):
        for_clinician.insert(0, sender.doubt())
    remarks = general_remarks(code, scans)
    if standing is Standing.CHANGED:
        remarks += _missing_results(store, code, held, scans)
    return Answer(
        code=code,
        standing=standing,
        sender=sender,
        held=held,
        waiting=waiting_scan_of(code, scans),
        changes=changes,
        known_date=known_date,
        date_needs_clinician=date_needs_clinician,
        for_clinician=for_clinician,
        remarks=remarks,
    )


def accept_reply(store: Store, code: ReplyCode, *, agreed: bool = False) -> list[str]:
    """Returns what is left waiting for a clinician. With `agreed`, a clinician takes the reply as it is."""

    def take(write: Write, seen: Answer) -> list[str]:
        left = [] if agreed else list(seen.for_clinician)
        for change in seen.changes:
            if agreed or not change.needs_clinician:
                left += _make(store, seen, change)

        taken = seen.standing is not Standing.OLDER and (agreed or not seen.date_needs_clinician)
        if taken and (refusal := _take_date(store, write, seen)):
            left.append(refusal)
            taken = False
        note_sender(store, write, seen.sender)
        keep_scan(write, seen.held, seen.code, seen.waiting, waits=bool(left), taken=taken)
        return left

    examine = partial(examine_reply, store, code)
    return accept_if_news(store, code.number, examine, take, scanned=N_("Scanned a reply slip"), agreed=agreed)


def _make(store: Store, seen: Answer, change: Change) -> list[str]:
    """Returns the reason, if it was refused. One refused entry must not hold back a cancer's result."""
    try:
        if change.withdraws:
            withdraw(store, seen.held, change.event, seen.code.hospital)
        else:
            enter(store, seen.held.number, change.event)
    except Refusal as refusal:
        return [f"{event_name(type(change.event))}: {refusal}"]
    return []


def _take_date(store: Store, write: Write, seen: Answer) -> str:
    """Returns the reason, if she cannot have the date."""
    now = load_referral(store, seen.held.number)
    if seen.code.appointment and now.state in (State.CANCELLED, State.VOIDED):
        return ended_text(now)
    known_date = seen.known_date
    if seen.held.state not in WAITING_STATES:
        # A reply about a visit holds no date, so one that takes the visit back answers for the date that she had.
        known_date = now.appointment
    take_date(store, write, now, seen.code.appointment, known_date)
    return ""


def _referral_of(store: Store, code: ReplyCode, ours: bool) -> Referral:
    if ours and find_referral(store, code.number) is None:
        message = _("This is our own reply, but the referral is not in these records. Scan the referral slip first.")
        raise InputError(message)
    held = load_referral(store, code.number)
    check_not_ahead(max([code.issued_on, *(event.day for event in code.events)]), store.today())
    if code.appointment and code.appointment < held.referred_on:
        raise InputError(_("The appointment on this slip is before the referral."))
    return held


def _printed_from_these_records(store: Store, code: ReplyCode) -> bool:
    """Whether the records have been through the moment at which this reply of ours was printed."""
    generation = ""
    for restore in named_rows(store, "SELECT generation, backup_event FROM restores ORDER BY id"):
        if generation == code.generation:
            return bool(code.serial <= restore["backup_event"])
        generation = restore["generation"]
    return generation == code.generation and bool(code.serial <= store.value("SELECT max(id) FROM events"))


def _may_be_stale(code: ReplyCode, scans: list[Scan]) -> bool:
    """Across a restore, or between two senders, only a later day shows which reply is the newer."""
    last = last_taken(scans)
    if last is None or last == code or comes_after(code, last):
        return False
    return code.day <= last.day


def _replies(scans: list[Scan]) -> list[ReplyCode]:
    return [scan.code for scan in scans if isinstance(scan.code, ReplyCode)]


def _known_date(code: ReplyCode, scans: list[Scan]) -> date | None:
    last = last_taken(scans)
    if not isinstance(last, ReplyCode) or last.appointment is None:
        return None
    missed = events.Missed(last.appointment)
    if missed in code.events and missed not in last.events:
        return None  # that date is used up, so the same one again is a new booking
    return last.appointment


def _moves_date(code: ReplyCode, held: Referral, known_date: date | None) -> bool:
    if code.appointment in (held.appointment, known_date):
        return False
    if code.appointment:
        return True
    # A reply with no date takes back only a date that the hospital gave, and that she has not used.
    was_seen = any(isinstance(event, events.Attended | events.Imaging) for event in code.events)
    return held.state in WAITING_STATES and known_date == held.appointment and not was_seen


def _date_text(appointment: date | None) -> str:
    if appointment is None:
        return _("Take back the appointment")
    return _("Give the appointment of {day}").format(day=day_text(appointment))


def _changes(
    store: Store,
    code: ReplyCode,
    held: Referral,
    scans: list[Scan],
    sender: Sender,
    older: bool,
    date_needs_clinician: bool,
) -> list[Change]:
    """Withdrawals come first, to make room for their corrections. An older reply can only add a missing result."""
    written = entries(store, held.id)
    stand = [entry.event for entry in written if entry.stands]
    changes = []
    for wrong in code.withdrawn:
        if is_among(wrong, stand) and not is_among(wrong, code.events) and not older:
            is_visit = isinstance(wrong, events.Attended | events.Missed)
            changes.append(Change(wrong, withdraws=True, needs_clinician=not (is_visit and sender.believed)))
    may_be_waiting = held.state in WAITING_STATES or bool(changes)

    told = [event for reply in _replies([scan for scan in scans if scan.taken]) for event in reply.events]
    for event in code.events:
        # The hospital's next step is only shown: a clinician here decides what follows.
        if is_among(event, stand) or isinstance(event, events.NextStep):
            continue
        if not isinstance(event, events.Result) and (older or not may_be_waiting):
            continue
        if isinstance(event, _AboutHerDate):
            if not is_among(event, told):
                changes.append(Change(event, withdraws=False, needs_clinician=date_needs_clinician))
        elif not _was_withdrawn(event, code, scans, written, older):
            by_itself = is_worrying(event) or (sender.believed and not is_reassuring(event, written))
            changes.append(Change(event, withdraws=False, needs_clinician=not by_itself))
    return changes


def _lost_step(store: Store, code: ReplyCode, held: Referral) -> events.NextStep | None:
    """The next step on our own slip, if the records lack it and nothing has overtaken it.

    A step answers the results before it, so one that is entered late must not answer a result that it never saw.
    """
    step = last_step(list(code.events))
    if step is None:
        return None
    stand = [entry.event for entry in entries(store, held.id) if entry.stands]
    recorded = last_step(stand)
    if recorded and (recorded.day > step.day or (recorded.day, recorded.step) == (step.day, step.step)):
        return None
    for event in [*code.events, *stand]:
        if not isinstance(event, events.Result):
            continue
        if event.day > step.day or not is_among(event, [*code.events, *code.withdrawn]):
            return None
        is_sample = isinstance(event, events.Sampled | events.Tissue)
        if is_sample and step.step is events.Step.BIOPSY and event.day == step.day:
            return None
    return step


def _was_withdrawn(event: Fact, code: ReplyCode, scans: list[Scan], written: list[Entry], older: bool) -> bool:
    """By a later reply of the same sender, or by someone here who had it from this sender."""
    replies = _replies(scans)
    if any(comes_after(reply, code) and is_among(event, reply.withdrawn) for reply in replies):
        return True
    if not is_among(event, [entry.event for entry in written]):
        return False
    if older:
        return True
    if not replies:
        return False
    last = replies[-1]
    return is_among(event, last.events) and (last == code or comes_after(code, last))


def _missing_results(store: Store, code: ReplyCode, held: Referral, scans: list[Scan]) -> list[str]:
    """The hospital may have restored a backup, and so have lost a cancer that only we still know of."""
    told = [event for reply in _replies(scans) if reply.hospital == code.hospital for event in reply.events]
    remarks = []
    for entry in entries(store, held.id):
        event = entry.event
        if not entry.stands or not isinstance(event, events.Result) or not is_among(event, told):
            continue
        if not is_among(event, [*code.events, *code.withdrawn]):
            message = _("This reply lacks a result that was sent before: {entry}. It stays here. Tell {hospital}.")
            remarks.append(message.format(entry=event_text(event), hospital=code.hospital))
    return remarks
