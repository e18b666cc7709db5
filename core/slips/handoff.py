"""Taking in the code of a referral slip: another clinic's, or one of our own that the records have lost.

Paper raises concern by itself. What would lower it waits for a clinician, whoever signed the code.
"""

from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from core.base.errors import InputError, Refusal
from core.base.i18n import N_, _, format_date
from core.reading.units import check_cbc
from core.records.centres import LONGEST_CENTRE
from core.records.clinic import LONGEST_ROUTINE_DAYS, check_length
from core.records.duplicates import duplicates
from core.records.numbers import parse_referral_number
from core.records.patients import LONGEST, PatientRecord, check_patient, edit_patient
from core.records.referrals import Assessment, Referral, find_referral, load_referral, versions
from core.records.saving import receive_referral
from core.records.store import Store
from core.records.writing import Write
from core.slips.handoff_accepting import accept_if_news
from core.slips.handoff_scans import (
    Scan,
    Standing,
    check_not_ahead,
    ended_text,
    general_remarks,
    keep_scan,
    last_taken,
    scans_of,
    standing_among,
    waiting_scan_of,
)
from core.slips.handoff_senders import Sender, is_ours, note_sender, sender_of
from core.slips.handoff_triage import Triage, as_sent, raising_only, same_findings, same_plan
from core.slips.qr_payload import ReferralCode
from core.triage.labels import tier_label
from core.triage.patient import Patient
from core.waitlist.followup.visits import follow_plan


class Arrival(NamedTuple):
    """What accepting a code would do. `held` is the referral as it is here now, and `patient` her details after it.

    `triage` is what is saved with nobody's agreement, and `for_clinician` says in words what is not.
    `sent` is what is saved when a clinician agrees.
    """

    code: ReferralCode
    standing: Standing
    sender: Sender
    held: Referral | None
    waiting: Scan | None
    patient: Patient
    triage: Triage
    sent: Triage
    for_clinician: list[str]
    remarks: list[str]
    look_alikes: list[PatientRecord]

    @property
    def is_news(self) -> bool:
        if self.waiting or self.for_clinician:
            return True
        return self.standing in (Standing.NEW, Standing.CHANGED, Standing.LOST)


def examine_referral(store: Store, code: ReferralCode) -> Arrival:
    """Changes nothing."""
    code = replace(code, number=parse_referral_number(code.number))
    _check(code, store.today())
    held = find_referral(store, code.number)
    scans = scans_of(store, held, ReferralCode) if held else []
    sender = sender_of(store, code)
    standing = _standing(store, code, held, scans)
    patient = _details(store, code, held, scans)
    triage, lowering = raising_only(code, held, store.models())

    for_clinician = []
    remarks = general_remarks(code, scans)
    if standing in (Standing.NEW, Standing.CHANGED, Standing.LOST):
        for_clinician = [sender.doubt(), *lowering]
        if held:
            for_clinician.append(ended_text(held))
        if held and patient != held.patient and not _may_change_details(store, code, held, sender):
            for_clinician.append(_details_text(held.patient, patient))
    elif held:
        remarks.append(ended_text(held))
        # The sender may have voided the later version, and then this slip is the one that holds.
        if standing is Standing.OLDER and _is_more_pressing(triage, held):
            message = _("Go back to this older slip, which says {tier}, by {day}")
            for_clinician.append(message.format(tier=tier_label(triage.decision.tier), day=format_date(triage.due)))
    if not lowering and (triage.decision.tier, triage.due) != (code.tier, code.due):
        remark = _("The slip says {tier}, by {day}. What is known here makes it sooner.")
        remarks.append(remark.format(tier=tier_label(code.tier), day=format_date(code.due)))
    return Arrival(
        code=code,
        standing=standing,
        sender=sender,
        held=held,
        waiting=waiting_scan_of(code, scans),
        patient=patient,
        triage=triage,
        sent=as_sent(code, held, store.models()),
        for_clinician=[text for text in for_clinician if text],
        remarks=[text for text in remarks if text],
        look_alikes=[] if held else duplicates(store, patient),
    )


def accept_referral(
    store: Store, code: ReferralCode, patient_id: int | None = None, *, agreed: bool = False
) -> list[str]:
    """Returns what is left waiting for a clinician. With `agreed`, a clinician takes the slip as it is.

    `patient_id` says that she has a record here already.
    """

    def take(write: Write, seen: Arrival) -> list[str]:
        left = [] if agreed else list(seen.for_clinician)
        if seen.held is None:
            _add(store, write, seen, patient_id, agreed)
            taken = True
        else:
            taken = _take_details(store, seen, seen.held, agreed)
            refusal = _revise(store, write, seen, seen.held, agreed)
            if refusal and refusal not in left:
                left.append(refusal)
        note_sender(store, write, seen.sender)
        # The sender's next slip is compared with its own last one, never with one of ours.
        taken = taken and not is_ours(store, code)
        keep_scan(write, load_referral(store, code.number), seen.code, seen.waiting, waits=bool(left), taken=taken)
        return left

    examine = partial(examine_referral, store, code)
    return accept_if_news(store, code.number, examine, take, scanned=N_("Scanned a slip"), agreed=agreed)


def _add(store: Store, write: Write, seen: Arrival, patient_id: int | None, agreed: bool) -> None:
    code = seen.code
    triage = seen.sent if agreed else seen.triage
    ours = seen.standing is Standing.LOST
    saved = _save(store, write, code.number, patient_id or seen.patient, triage, code.origin if ours else code.clinic)
    if ours and code.referred_from:
        write.update("referrals", saved.id, referred_from=code.referred_from)
        write.reindex([saved.patient_id])


def _revise(store: Store, write: Write, seen: Arrival, held: Referral, agreed: bool) -> str:
    """Returns the reason, if the slip could not be saved."""
    triage = seen.triage
    if seen.standing is Standing.OLDER:
        if not (agreed and _is_more_pressing(triage, held)):
            return ""
    elif agreed:
        triage = seen.sent
    if ended := ended_text(held):
        return ended
    if triage.changes(held):
        try:
            _save(store, write, held.number, held.patient_id, triage, held.origin)
        except Refusal as refusal:
            return str(refusal)
    return ""


def _save(store: Store, write: Write, number: str, who: Patient | int, triage: Triage, origin: str) -> Referral:
    findings, decision, referred_on, due = triage
    before = find_referral(store, number)
    saved = receive_referral(store, number, who, findings, decision, referred_on=referred_on, due=due, origin=origin)
    follow_plan(store, write, before or saved)
    return saved


def _take_details(store: Store, seen: Arrival, held: Referral, agreed: bool) -> bool:
    if seen.standing is Standing.OLDER:
        return False
    if not agreed and not _may_change_details(store, seen.code, held, seen.sender):
        return False
    if seen.patient != held.patient:
        edit_patient(store, held.patient_id, seen.patient)
    return True


def _may_change_details(store: Store, code: ReferralCode, held: Referral, sender: Sender) -> bool:
    """A changed phone number can put her out of reach, so it is taken only from the clinic that sent her."""
    return sender.believed and code.clinic in (held.origin, store.clinic.name)


def _check(code: ReferralCode, today: date) -> None:
    check_not_ahead(max(code.assessed_on, code.referred_on), today)
    if not timedelta(0) <= code.due - code.referred_on <= timedelta(LONGEST_ROUTINE_DAYS):
        raise InputError(_("The slip's due date does not fit its referral date."))
    check_patient(code.patient, code.assessed_on)
    check_cbc(code.findings.cbc, today)
    check_length(code.referred_from, LONGEST_CENTRE, "referred_from")


def _standing(store: Store, code: ReferralCode, held: Referral | None, scans: list[Scan]) -> Standing:
    standing = standing_among(code, scans)
    ours = is_ours(store, code)
    if held and not waiting_scan_of(code, scans) and _is_in_the_records(store, code, held, ours):
        return Standing.OWN
    if not ours or standing is Standing.OLDER:
        return standing
    if standing is Standing.REPEATED:
        return Standing.OWN
    return Standing.LOST


def _is_in_the_records(store: Store, code: ReferralCode, held: Referral, ours: bool) -> bool:
    """Whether this is a slip of a version that was saved here, or the hospital's unchanged copy of our referral."""
    if not ours and held.origin:
        return False
    if not ours and _says_the_same(code, held.assessment):
        return True
    for version in versions(store, held.number):
        # The clinic may have been renamed since. A restore gives a version's number out again, so the content counts.
        printed_here = ours or code.clinic == version.clinic.name
        if printed_here and version.version == code.version and _says_the_same(code, version):
            return True
    return False


def _says_the_same(code: ReferralCode, version: Assessment) -> bool:
    if (code.tier, code.due) != (version.decision.tier, version.due):
        return False
    return same_plan(code.plan, version.decision.plan) and same_findings(code.findings, version.findings)


def _is_more_pressing(triage: Triage, held: Referral) -> bool:
    return triage.decision.tier.level > held.tier.level or triage.due < held.due


def _details(store: Store, code: ReferralCode, held: Referral | None, scans: list[Scan]) -> Patient:
    """Her details, once what the sender has changed is taken. What was corrected here stays."""
    ours = is_ours(store, code)
    sent = code.patient if ours else _with_senders_name(code)
    if held is None:
        return sent
    if not ours and not held.origin:
        return held.patient
    last = last_taken(scans)
    before = held.assessment.patient
    if isinstance(last, ReferralCode) and not ours:
        before = _with_senders_name(last)

    changed = {}
    for field in Patient.__struct_fields__:
        if getattr(sent, field) != getattr(before, field):
            changed[field] = getattr(sent, field)
    if held.patient.hospital_number != before.hospital_number:
        changed.pop("hospital_number", None)
    if held.patient.birth and (sent.birth is None or sent.birth.estimated):
        # An estimate never replaces a date of birth, nor another estimate of the same age.
        same_age = sent.age(code.assessed_on) == held.patient.age(code.assessed_on)
        if same_age or not held.patient.birth.estimated:
            changed.pop("birth", None)
    return replace(held.patient, **changed)


def _details_text(held: Patient, sent: Patient) -> str:
    changes = []
    for field in ("name", "hospital_number", "phone", "other_phone"):
        if getattr(held, field) != getattr(sent, field):
            changes.append(f"{getattr(held, field) or '–'} → {getattr(sent, field) or '–'}")
    return " · ".join([_("Change the patient's details"), *changes])


def _with_senders_name(code: ReferralCode) -> Patient:
    """Her number is the sender's. Left bare, it could match another woman's here, in an import or a blood result."""
    number = code.patient.hospital_number
    if not number:
        return code.patient
    # Both are cut to fit, with room for the start of the sender's name and the closing bracket.
    longest = LONGEST["hospital_number"]
    marked = f"{number[: longest - 12]} ({code.clinic}"
    return replace(code.patient, hospital_number=marked[: longest - 1] + ")")
