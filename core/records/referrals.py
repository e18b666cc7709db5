"""Referrals and the versions of their assessments, as they are read."""

import json
from collections.abc import Iterable
from datetime import date
from enum import StrEnum

import msgspec

from core.base.errors import InputError
from core.base.i18n import _
from core.base.value import Value
from core.records.clinic import Clinic
from core.records.database import Row
from core.records.decisions import STORED_DECISION, decode_decision
from core.records.numbers import parse_referral_number
from core.records.patients import PATIENT_COLUMN_COUNT, PATIENT_COLUMNS, patient_from
from core.records.store import Store, decode_clinic
from core.triage.decision import Decision
from core.triage.findings import Findings
from core.triage.lexicon import Tier
from core.triage.patient import Patient


class State(StrEnum):
    WAITING = "waiting"
    BOOKED = "booked"
    ATTENDED = "attended"
    MISSED = "missed"
    CANCELLED = "cancelled"
    REPORTED = "reported"
    CLOSED = "closed"
    VOIDED = "voided"
    OTHER_CARE = "other_care"
    # Not "discharged": in an imported register, that word means that she had her mammogram.
    DISCHARGED = "care_ended"


# Those who still await their mammogram, and the same as a condition in SQL. The schema's partial indexes serve only
# a query that lists these states in this very order.
WAITING_STATES = (State.WAITING, State.BOOKED, State.MISSED)
WAITING = "state IN ({})".format(", ".join(f"'{state}'" for state in WAITING_STATES))
# A clinician chose something in place of a mammogram. It is still under way, or it has ended.
NO_MAMMOGRAM_STATES = (State.OTHER_CARE, State.DISCHARGED)
# In SQL, the referrals that are or were for a mammogram. The index `referrals_recent` repeats it word for word.
FOR_A_MAMMOGRAM = "state NOT IN ('voided', 'other_care', 'care_ended')"


class Voided(Value, frozen=True):
    on: date
    by: str
    reason: str


class Assessment(Value, frozen=True):
    """One version, with the patient, the clinic and the dates as they then were."""

    id: int
    version: int
    assessed_on: date
    referred_on: date
    due: date
    author: str
    patient: Patient
    clinic: Clinic
    findings: Findings
    decision: Decision
    voided: Voided | None = None


class Referral(Value, frozen=True):
    """`patient` is as she is known now, and `assessment` is the current version.

    `hear_by` is the day by which a patient with no date was promised a call. `referred_from` is the centre that
    referred her, and `origin` the clinic whose QR code brought the referral, if one did.
    """

    id: int
    number: str
    patient_id: int
    patient: Patient
    referred_on: date
    state: State
    tier: Tier
    due: date
    suspicion: int
    appointment: date | None
    origin: str
    assessment: Assessment
    hear_by: date | None = None
    referred_from: str = ""


decode_patient = msgspec.json.Decoder(Patient).decode
decode_findings = msgspec.json.Decoder(Findings).decode
_day = date.fromisoformat

_ASSESSMENT = f"""a.id, a.version, a.assessed_on, a.referred_on, a.due, a.author, a.patient,
    (SELECT details FROM clinics WHERE id = a.clinic_id), a.findings, {STORED_DECISION},
    a.voided_on, a.voided_by, a.void_reason"""
_REFERRALS = f"""SELECT r.id, r.number, r.patient_id, r.referred_on, r.state, r.tier, r.due, r.suspicion,
    r.appointment, r.origin, r.hear_by, r.referred_from, {PATIENT_COLUMNS}, {_ASSESSMENT}
    FROM referrals r JOIN patients ON patients.id = r.patient_id JOIN assessments a ON a.id = r.assessment_id"""


def find_referral(store: Store, number: str) -> Referral | None:
    rows = store.rows(f"{_REFERRALS} WHERE r.number = ?", (parse_referral_number(number),))
    return _referral(rows[0]) if rows else None


def load_referral(store: Store, number: str) -> Referral:
    if referral := find_referral(store, number):
        return referral
    message = _("Referral {number} is not in these records.")
    raise InputError(message.format(number=parse_referral_number(number)), "referral")


def referral_with_id(store: Store, referral_id: int) -> Referral:
    (row,) = store.rows(f"{_REFERRALS} WHERE r.id = ?", (referral_id,))
    return _referral(row)


def load_referrals(store: Store, numbers: Iterable[str]) -> list[Referral]:
    """In the order given."""
    asked = list(numbers)
    rows = store.rows(f"{_REFERRALS} WHERE r.number IN (SELECT value FROM json_each(?))", (json.dumps(asked),))
    found = {row[1]: _referral(row) for row in rows}
    return [found.get(number) or load_referral(store, number) for number in asked]


def referrals_of(store: Store, patient_id: int) -> list[Referral]:
    """The newest first."""
    query = f"{_REFERRALS} WHERE r.patient_id = ? ORDER BY r.referred_on DESC, r.id DESC"
    return [_referral(row) for row in store.rows(query, (patient_id,))]


def versions(store: Store, number: str) -> list[Assessment]:
    """The oldest first, voided ones included."""
    query = f"SELECT {_ASSESSMENT} FROM assessments a WHERE a.referral_id = ? ORDER BY a.version"
    return [_assessment(row) for row in store.rows(query, (load_referral(store, number).id,))]


def _referral(row: Row) -> Referral:
    referral_id, number, patient_id, referred_on, state, tier, due, suspicion, appointment, origin = row[:10]
    hear_by, referred_from, *rest = row[10:]
    patient, assessment = rest[:PATIENT_COLUMN_COUNT], tuple(rest[PATIENT_COLUMN_COUNT:])
    return Referral(
        id=referral_id,
        number=number,
        patient_id=patient_id,
        patient=patient_from(patient),
        referred_on=_day(referred_on),
        state=State(state),
        tier=Tier(tier),
        due=_day(due),
        suspicion=suspicion,
        appointment=_day(appointment) if appointment else None,
        origin=origin,
        assessment=_assessment(assessment),
        hear_by=_day(hear_by) if hear_by else None,
        referred_from=referred_from,
    )


def _assessment(row: Row) -> Assessment:
    assessment_id, version, assessed_on, referred_on, due, author, patient, clinic, findings, decision = row[:10]
    return Assessment(
        id=assessment_id,
        version=version,
        assessed_on=_day(assessed_on),
        referred_on=_day(referred_on),
        due=_day(due),
        author=author,
        patient=decode_patient(patient),
        clinic=decode_clinic(clinic),
        findings=decode_findings(findings),
        decision=decode_decision(decision),
        voided=Voided(_day(row[10]), row[11], row[12]) if row[10] else None,
    )
