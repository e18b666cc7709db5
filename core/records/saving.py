"""Saving assessments. A saved one is never edited: it is followed by a new version, or voided."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from core.base.errors import InputError, Refusal
from core.base.i18n import N_, _
from core.base.progress import Progress, unwatched
from core.base.value import to_json
from core.records.centres import LONGEST_CENTRE, Spellings
from core.records.clinic import check_length
from core.records.decisions import DECISION_COLUMNS, encode_decision
from core.records.numbers import parse_referral_number
from core.records.order import Position, current_place, position
from core.records.patients import check_patient, edit_patient, insert_patients, surviving_record
from core.records.referrals import (
    NO_MAMMOGRAM_STATES,
    WAITING_STATES,
    Referral,
    State,
    find_referral,
    load_referral,
    versions,
)
from core.records.roles import Permission
from core.records.store import Store
from core.records.visit import Earlier, check_scan_date, check_visit_date, due_date, judge_visit
from core.records.writing import Write
from core.triage.decide import decide
from core.triage.decision import Action, Decision, Override
from core.triage.findings import Findings
from core.triage.patient import Patient
from core.triage.plan import Plan
from core.triage.plan_rules import check_plan_date
from core.triage.revision import first_due

_BATCH = 2000
_STANDING = (
    "referred_on",
    "due",
    "tier",
    "level",
    "suspicion",
    "red_flag",
    "child",
    *Position._fields,
    "assessment_id",
)
_VERSION = ("referral_id", "version", "assessed_on", "referred_on", "due", "patient", "findings", *DECISION_COLUMNS)


class Entry(NamedTuple):
    """A new referral, decided under the store's models as of `assessed_on`, or else of today.

    She is a new patient, unless `patient_id` gives her record.
    """

    patient: Patient
    findings: Findings
    decision: Decision
    referred_on: date
    patient_id: int | None = None
    assessed_on: date | None = None
    referred_from: str = ""


class Saved(NamedTuple):
    referral_id: int
    patient_id: int
    number: str


class _Version(NamedTuple):
    patient: Patient
    findings: Findings
    decision: Decision
    assessed_on: date
    referred_on: date
    due: date
    position: Position
    referred_from: str = ""

    def first_state(self) -> str:
        if self.decision.plan:
            return State.OTHER_CARE.value
        return State.WAITING.value

    def standing(self, assessment_id: int) -> tuple[object, ...]:
        """The values of _STANDING: what a referral takes from its current version."""
        decision = self.decision
        red_flag, child = map(decision.asks_for, (Action.BREAST_CLINICIAN, Action.CHILD_SPECIALIST))
        urgency = decision.tier.value, decision.tier.level, decision.suspicion, red_flag, child, *self.position
        return self.referred_on, self.due, *urgency, assessment_id


def save_assessment(
    store: Store,
    patient: Patient | int,
    findings: Findings,
    override: Override | None = None,
    *,
    referral: str | None = None,
    referred_on: date | None = None,
    drop_override: bool = False,
    referred_from: str | None = None,
    plan: Plan | Earlier | None = Earlier.KEEP,
    assessed_on: date | None = None,
) -> Referral:
    """Save a new referral or, given the number of one, its next version.

    `patient` is a record's id, or details: those of a new patient, or new ones for the referral's patient.
    A new version keeps the earlier override, unless that lapses, is replaced or is dropped.
    It also keeps the referring centre, unless `referred_from` is given, and its referral date never becomes later.
    A visit with a `plan` is saved through followup.plans.save_visit, which puts her on its list.
    """
    with store.write(N_("Saved an assessment"), Permission.ASSESS) as write:
        today, models = store.today(), store.models()
        old = load_referral(store, referral) if referral else None
        patient_id, details = _settle_patient(store, write, patient, old)
        on = assessed_on or today
        check_visit_date(on, today, old)
        check_scan_date(findings, on)
        history = versions(store, old.number) if old else []
        chosen = override if override or drop_override else Earlier.KEEP
        findings, decision = judge_visit(findings, models, on, chosen, plan, old, history)
        if isinstance(plan, Plan):
            check_plan_date(plan, decision, on, models.rules)
        referred_on, due = due_date(decision.tier, models.rules, on, old, _checked_date(referred_on or on, today))
        place = position(decision.place, referred_on, models, invited=_was_invited(store, old))
        if referred_from is None:
            referred_from = old.referred_from if old else ""
        centre = _checked_centre(referred_from, Spellings(store))
        version = _Version(details, findings, decision, on, referred_on, due, place, centre)
        return _save(store, write, old or next(store.numbers), patient_id, version, "")


def refer_invited(store: Store, patient: Patient | int, findings: Findings, centre: str) -> Referral:
    """The referral of a woman who accepts an invitation. A clerk may save it, since she is the one who phones."""
    with store.write(N_("Accepted an invitation"), Permission.BOOK) as write:
        today, models = store.today(), store.models()
        patient_id, details = _settle_patient(store, write, patient, None)
        decision = decide(findings, models, today)
        due = first_due(decision.tier, today, models.rules)
        place = position(decision.place, today, models, invited=True)
        version = _Version(details, findings, decision, today, today, due, place, Spellings(store).usual(centre))
        referral = _save(store, write, next(store.numbers), patient_id, version, "")
        write.update("referrals", referral.id, invited=True)
        return referral


def add_earlier_findings(
    store: Store, referral: Referral, findings: Findings, decision: Decision, referred_on: date, due: date, centre: str
) -> Referral:
    """A new version from a register, which may show that she was referred earlier than the records knew.

    Neither her referral date nor her due date ever becomes later, and a centre that is known stays.
    """
    with store.write(N_("Saved an assessment"), Permission.ASSESS) as write:
        referred_on, due = min(referred_on, referral.referred_on), min(due, referral.due)
        place = position(decision.place, referred_on, store.models())
        centre = referral.referred_from or _checked_centre(centre, Spellings(store))
        version = _Version(referral.patient, findings, decision, store.today(), referred_on, due, place, centre)
        return _save(store, write, referral, referral.patient_id, version, "")


def receive_referral(
    store: Store,
    number: str,
    patient: Patient | int,
    findings: Findings,
    decision: Decision,
    *,
    referred_on: date,
    due: date,
    origin: str,
) -> Referral:
    """Keep another clinic's referral with its own number, tier and deadline. A known number gets a new version."""
    with store.write(N_("Received a referral"), Permission.BOOK) as write:
        today, old = store.today(), find_referral(store, number)
        patient_id, details = _settle_patient(store, write, patient, old)
        models = store.models()
        place = position(current_place(findings, decision, today, models), referred_on, models)
        centre = old.referred_from if old else Spellings(store).usual(origin)
        version = _Version(details, findings, decision, today, referred_on, due, place, centre)
        return _save(store, write, old or parse_referral_number(number), patient_id, version, origin)


def save_many(
    store: Store, entries: Sequence[Entry], progress: Progress = unwatched, spellings: Spellings | None = None
) -> list[Saved]:
    """Save all of the entries, or none. Whoever saves many batches keeps `spellings`, which reads every referral."""
    saved: list[Saved] = []
    with store.write(N_("Imported assessments"), Permission.ASSESS, detail=str(len(entries))) as write:
        today, models = store.today(), store.models()
        strangers = (entry.patient for entry in entries if entry.patient_id is None)
        new_ids = iter(insert_patients(write, strangers))
        patient_ids = [entry.patient_id or next(new_ids) for entry in entries]
        spellings = spellings or Spellings(store)
        for start in range(0, len(entries), _BATCH):
            progress(start, len(entries))
            batch = []
            for index, entry in enumerate(entries[start : start + _BATCH], start):
                decision, referred_on = entry.decision, _checked_date(entry.referred_on, today)
                dates = entry.assessed_on or today, referred_on, first_due(decision.tier, referred_on, models.rules)
                place = position(decision.place, referred_on, models)
                centre = _checked_centre(entry.referred_from, spellings)
                version = _Version(entry.patient, entry.findings, decision, *dates, place, centre)
                batch.append((next(store.numbers), patient_ids[index], version))
            saved += _insert_referrals(store, write, batch, "")
        progress(len(entries), len(entries))
    return saved


def void(store: Store, number: str, reason: str, version: int | None = None) -> Referral:
    """Void one version or all. The latest that is left stands again; with none left, the referral is void."""
    if not reason.strip():
        raise InputError(_("Give the reason for voiding it."), "reason")
    with store.write(N_("Voided an assessment"), Permission.ASSESS) as write:
        referral = load_referral(store, number)
        valid = [one for one in versions(store, number) if not one.voided]
        mistaken = [one for one in valid if version in (None, one.version)]
        if not mistaken:
            raise Refusal(_("There is no such version, or it is already void."))
        write.concern(referral.patient_id)
        write.detail = f"{referral.number} v{', v'.join(str(one.version) for one in mistaken)}: {reason.strip()}"
        voided = ((one.id, store.today(), store.user.name, reason.strip()) for one in mistaken)
        write.update_many("assessments", ("voided_on", "voided_by", "void_reason"), voided)
        if left := [one for one in valid if one not in mistaken]:
            last = left[-1]
            models = store.models()
            under_active_models = current_place(last.findings, last.decision, last.assessed_on, models)
            place = position(under_active_models, last.referred_on, models, invited=_was_invited(store, referral))
            dates = last.assessed_on, last.referred_on, last.due
            standing = _Version(last.patient, last.findings, last.decision, *dates, place).standing(last.id)
            write.update_many("referrals", _STANDING, [(referral.id, *standing)])
            _follow_ending(write, referral, last.decision)
        else:
            write.update("referrals", referral.id, state=State.VOIDED, appointment=None)
        return load_referral(store, number)


def _was_invited(store: Store, referral: Referral | None) -> bool:
    return referral is not None and bool(store.value("SELECT invited FROM referrals WHERE id = ?", (referral.id,)))


def _checked_date(referred_on: date, today: date) -> date:
    if referred_on > today:
        raise InputError(_("A referral cannot be dated after today."), "referred_on")
    return referred_on


def _checked_centre(centre: str, spellings: Spellings) -> str:
    check_length(centre, LONGEST_CENTRE, "referred_from")
    return spellings.usual(centre)


def _settle_patient(store: Store, write: Write, patient: Patient | int, old: Referral | None) -> tuple[int, Patient]:
    known = patient if isinstance(patient, int) else old.patient_id if old else None
    if known is None and isinstance(patient, Patient):
        check_patient(patient, store.today())
        return insert_patients(write, [patient])[0], patient
    record = surviving_record(store, known or 0)
    if old and old.patient_id != record.id:
        raise Refusal(_("Referral {number} belongs to another patient.").format(number=old.number))
    if isinstance(patient, int) or patient == record.patient:
        return record.id, record.patient
    edit_patient(store, record.id, patient)
    return record.id, patient


def _save(store: Store, write: Write, to: Referral | str, patient_id: int, version: _Version, origin: str) -> Referral:
    if isinstance(to, str):
        _insert_referrals(store, write, [(to, patient_id, version)], origin)
    else:
        # On a referral that has left the queue, a worse finding would be seen by nobody.
        raised = version.decision.tier.level > to.tier.level
        imaged = to.state in (State.ATTENDED, State.REPORTED)
        if to.state in (State.VOIDED, State.CANCELLED, State.CLOSED) or (raised and imaged):
            message = _("Referral {number} is no longer waiting. Save this as a new referral.")
            raise Refusal(message.format(number=to.number))
        if imaged and version.decision.plan:
            raise InputError(_("The mammogram has been done. Record what comes next with “Next step”."), "plan")
        count = store.value("SELECT max(version) FROM assessments WHERE referral_id = ?", (to.id,))
        assessment_id = _insert_versions(store, write, [(to.id, count + 1, version)])[0]
        write.update_many("referrals", _STANDING, [(to.id, *version.standing(assessment_id))])
        _follow_ending(write, to, version.decision)
        if version.referred_from != to.referred_from:
            write.update("referrals", to.id, referred_from=version.referred_from)
            write.reindex([patient_id])
        write.concern(patient_id)
    saved = load_referral(store, to if isinstance(to, str) else to.number)
    write.detail = f"{saved.number} v{saved.assessment.version}"
    return saved


def _follow_ending(write: Write, referral: Referral, decision: Decision) -> None:
    """A plan takes her out of the queue. A version with none brings her back, whichever way it was saved."""
    if decision.plan and referral.state in WAITING_STATES:
        write.update("referrals", referral.id, state=State.OTHER_CARE, appointment=None, hear_by=None)
    elif not decision.plan and referral.state in NO_MAMMOGRAM_STATES:
        write.update("referrals", referral.id, state=State.WAITING)


def _insert_referrals(store: Store, write: Write, new: list[tuple[str, int, _Version]], origin: str) -> list[Saved]:
    rows = (
        (number, patient_id, version.first_state(), origin, version.referred_from, *version.standing(assessment_id))
        for assessment_id, (number, patient_id, version) in enumerate(new, write.next_id("assessments"))
    )
    ids = write.insert_many("referrals", ("number", "patient_id", "state", "origin", "referred_from", *_STANDING), rows)
    _insert_versions(store, write, [(row, 1, version) for row, (*_who, version) in zip(ids, new, strict=True)])
    saved = [Saved(row, patient_id, number) for row, (number, patient_id, _version) in zip(ids, new, strict=True)]
    patients = {one.patient_id for one in saved}
    write.concern(*patients)
    write.reindex(patients)
    return saved


def _insert_versions(store: Store, write: Write, new: list[tuple[int, int, _Version]]) -> range:
    signed = store.user.name, store.value("SELECT max(id) FROM clinics")
    rows = []
    for referral_id, count, version in new:
        dates = version.assessed_on, version.referred_on, version.due
        content = to_json(version.patient), to_json(version.findings), *encode_decision(version.decision)
        rows.append((referral_id, count, *dates, *content, *signed))
    return write.insert_many("assessments", (*_VERSION, "author", "clinic_id"), rows)
