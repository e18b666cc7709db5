"""Patients whom a clerk has registered from a referral letter, and who wait to be assessed.

They have no tier and no place in the queue: a letter can put a patient first, but it never clears her.
"""

import json
from datetime import date, timedelta
from enum import IntEnum
from typing import NamedTuple

from core.base.errors import InputError, Refusal
from core.base.i18n import N_, _, format_date
from core.base.value import Value
from core.records.centres import LONGEST_CENTRE, Spellings
from core.records.clinic import check_length
from core.records.patients import (
    PATIENT_COLUMNS,
    check_patient,
    insert_patients,
    patient_from,
    surviving_record,
)
from core.records.referrals import Referral
from core.records.roles import Permission
from core.records.rows import NamedRow, named_rows, values_of
from core.records.search import search_patients
from core.records.store import Store
from core.records.writing import Write
from core.triage.decide import decide
from core.triage.decision import Action
from core.triage.lexicon import Tier
from core.triage.patient import Patient
from core.waitlist.followup.events import require_reason

LONGEST_LETTER = 4000
_LONGEST_REASON = 500
_MATCHES_SEARCHED = 60
# A mistyped year must not give her years of waiting.
_OLDEST_LETTER = timedelta(days=731)


class Worry(IntEnum):
    """How much a letter worries. The numbers are stored, and the highest is seen first."""

    UNKNOWN = 0
    NOT_UNDERSTOOD = 1
    WORRYING = 2
    RED_FLAG = 3


_WORRIES = {
    Worry.UNKNOWN: N_("Not assessed"),
    Worry.NOT_UNDERSTOOD: N_("Read the letter"),
    Worry.WORRYING: N_("Worrying letter"),
    Worry.RED_FLAG: N_("Very worrying letter"),
}


class Registration(Value, frozen=True):
    id: int
    patient_id: int
    patient: Patient
    referred_on: date
    referred_from: str
    letter: str
    worry: Worry


class ToAssess(NamedTuple):
    patients: int
    worrying: int


_OPEN = f"""SELECT registrations.id, patient_id, merged_into, referred_on, referred_from, letter, worrying,
        {PATIENT_COLUMNS}
    FROM registrations JOIN patients ON patients.id = patient_id WHERE ended_on IS NULL"""


def register(store: Store, patient: Patient | int, referred_on: date, referred_from: str, letter: str) -> Registration:
    """`patient` is a record's id, or a new patient's details. A second letter is added to one that still waits."""
    today, letter = store.today(), letter.strip()
    if not today - _OLDEST_LETTER <= referred_on <= today:
        message = _("Give a date from {first} to {last}.")
        first, last = format_date(today - _OLDEST_LETTER), format_date(today)
        raise InputError(message.format(first=first, last=last), "referred_on")
    check_length(referred_from, LONGEST_CENTRE, "referred_from")

    with store.write(N_("Registered a patient"), Permission.BOOK) as write:
        if isinstance(patient, Patient):
            check_patient(patient, today)
            (patient,) = insert_patients(write, [patient])
            write.reindex([patient])
        record = surviving_record(store, patient)
        write.concern(record.id)
        centre = Spellings(store).usual(referred_from)
        worry = worry_in(store, letter, record.patient)

        earlier = waiting_registration(store, record.id)
        if earlier:
            # A second letter never costs her the time that she has waited, and never makes her less worrying.
            referred_on = min(referred_on, earlier.referred_on)
            worry = max(worry, earlier.worry)
            centre = earlier.referred_from or centre
            letter = _both_letters(earlier.letter, letter)
        check_length(letter, LONGEST_LETTER, "letter")
        columns = {"referred_on": referred_on, "referred_from": centre, "letter": letter, "worrying": worry.value}
        if earlier:
            row_id = earlier.id
            write.update("registrations", row_id, **columns)
        else:
            signed = {"registered_on": today, "registered_by": store.user.name}
            row_id = write.insert("registrations", patient_id=record.id, **columns, **signed)
        return Registration(row_id, record.id, record.patient, referred_on, centre, letter, worry)


def _both_letters(first: str, second: str) -> str:
    if second in first:
        return first
    return f"{first}\n{second}".strip()


def worry_in(store: Store, letter: str, patient: Patient) -> Worry:
    from core.reading.reports.reader import read_report  # its vocabulary is slow to load

    check_length(letter, LONGEST_LETTER, "letter")
    report, today = read_report(letter), store.today()
    findings = report.findings(patient.age(today), patient.sex)
    try:
        decision = decide(findings, store.models(), today)
    except InputError:  # the letter names nothing that the rules know
        decision = None
    if decision and (decision.asks_for(Action.BREAST_CLINICIAN) or decision.asks_for(Action.SIGN_TODAY)):
        return Worry.RED_FLAG
    if report.worrying or findings.visit.has_lump or (decision and decision.tier is Tier.URGENT):
        return Worry.WORRYING
    # With no letter, nothing is known of why she was sent.
    if report.unaccounted or not letter:
        return Worry.NOT_UNDERSTOOD
    return Worry.UNKNOWN


def worry_text(worry: Worry) -> str:
    return _(_WORRIES[worry])


def to_assess(store: Store) -> list[Registration]:
    """The most worrying letter first, and then whoever was referred first."""
    query = f"{_OPEN} ORDER BY worrying DESC, referred_on, registrations.id"
    with store.reading():
        return [_registration(store, row) for row in named_rows(store, query)]


def find_registered(store: Store, text: str) -> list[Registration]:
    """Those on the list who are among the best matches of a search."""
    if not text.strip() or not store.value("SELECT 1 FROM registrations WHERE ended_on IS NULL"):
        return []
    matches = json.dumps([record.id for record in search_patients(store, text, _MATCHES_SEARCHED)])
    query = f"""{_OPEN} AND ifnull(merged_into, patient_id) IN (SELECT value FROM json_each(?))
        ORDER BY worrying DESC, referred_on"""
    return [_registration(store, row) for row in named_rows(store, query, (matches,))]


def count_to_assess(store: Store) -> ToAssess:
    query = "SELECT count(*), count(*) FILTER (WHERE worrying >= ?) FROM registrations WHERE ended_on IS NULL"
    return ToAssess(*store.rows(query, (Worry.WORRYING.value,))[0])


def waiting_registration(store: Store, patient_id: int | None) -> Registration | None:
    """Hers, also if it was made on a record that has since been merged into this one."""
    if patient_id is None:
        return None
    patient_id = surviving_record(store, patient_id).id
    query = f"{_OPEN} AND (patient_id = ? OR merged_into IS NOT NULL) ORDER BY referred_on"
    for row in named_rows(store, query, (patient_id,)):
        registration = _registration(store, row)
        if registration.patient_id == patient_id:
            return registration
    return None


def mark_assessed(store: Store, write: Write, registration: Registration, referral: Referral) -> None:
    write.update("registrations", registration.id, ended_on=store.today(), referral_id=referral.id)


def wait_again(store: Store, write: Write, voided: Referral) -> None:
    """An assessment that was a mistake does not count as hers, so she is still to be assessed."""
    for (row_id,) in store.rows("SELECT id FROM registrations WHERE referral_id = ?", (voided.id,)):
        write.update("registrations", row_id, ended_on=None, referral_id=None)


def take_off(store: Store, registration: Registration, reason: str) -> None:
    """End it with no assessment. Only a clinician may, since nobody knows yet what she has."""
    reason = require_reason(reason)
    check_length(reason, _LONGEST_REASON, "reason")
    action = N_("Took a patient off the list to assess")
    with store.write(action, Permission.ASSESS, patient=registration.patient_id, detail=reason) as write:
        if store.value("SELECT ended_on FROM registrations WHERE id = ?", (registration.id,)):
            raise Refusal(_("This patient is no longer on the list."))
        write.update("registrations", registration.id, ended_on=store.today(), end_reason=reason)


def _registration(store: Store, row: NamedRow) -> Registration:
    patient_id, patient = row["patient_id"], patient_from(values_of(row, PATIENT_COLUMNS))
    if row["merged_into"]:
        record = surviving_record(store, patient_id)
        patient_id, patient = record.id, record.patient
    return Registration(
        id=row["id"],
        patient_id=patient_id,
        patient=patient,
        referred_on=date.fromisoformat(row["referred_on"]),
        referred_from=row["referred_from"],
        letter=row["letter"],
        worry=Worry(row["worrying"]),
    )
