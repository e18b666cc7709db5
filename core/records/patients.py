"""Patients' details."""

import json
import uuid
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from core.base.errors import InputError, Refusal
from core.base.i18n import N_, _
from core.base.value import Value
from core.records.clinic import check_length
from core.records.database import Row
from core.records.folding import compact
from core.records.roles import Permission
from core.records.store import Store
from core.records.writing import Write
from core.triage.lexicon import Sex
from core.triage.patient import Birth, Patient, check_age

LONGEST = {
    "name": 200,
    "hospital_number": 60,
    "phone": 100,
    "other_phone": 100,
    "next_of_kin": 200,
    "address": 300,
    "health_worker": 200,
    "language": 20,
}
# Each of these fields of a Patient is kept as it is, in a column of the same name.
_TEXTS = tuple(LONGEST)
_DETAILS = ("sex", "birth_date", "birth_estimated", "no_messages", *_TEXTS)
PATIENT_COLUMN_COUNT = len(_DETAILS)
PATIENT_COLUMNS = ", ".join(f"patients.{column}" for column in _DETAILS)
RECORD_COLUMNS = f"patients.id, patients.uid, patients.merged_into, {PATIENT_COLUMNS}"


class PatientRecord(Value, frozen=True):
    id: int
    uid: str
    patient: Patient
    merged_into: int | None = None


def patient_from(row: Sequence[Any]) -> Patient:
    """From the values of PATIENT_COLUMNS."""
    sex, born, estimated, no_messages, *texts = row
    birth = None
    if born:
        birth = Birth(date.fromisoformat(born), bool(estimated))
    return Patient(sex=Sex(sex), birth=birth, no_messages=bool(no_messages), **dict(zip(_TEXTS, texts, strict=True)))


def record_from(row: Row) -> PatientRecord:
    """From the values of RECORD_COLUMNS."""
    patient_id, uid, merged_into, *details = row
    return PatientRecord(patient_id, uid, patient_from(details), merged_into)


def load_patient(store: Store, patient_id: int) -> PatientRecord:
    rows = store.rows(f"SELECT {RECORD_COLUMNS} FROM patients WHERE id = ?", (patient_id,))
    if not rows:
        raise Refusal(_("This patient is not in the records."))
    return record_from(rows[0])


def surviving_record(store: Store, patient_id: int) -> PatientRecord:
    """Her record, or the one that it was merged into."""
    record = load_patient(store, patient_id)
    return surviving_record(store, record.merged_into) if record.merged_into else record


def patients_by_number(store: Store, numbers: Iterable[str]) -> dict[str, list[PatientRecord]]:
    """Who has each hospital number. Only its case may differ: 12-34 is not 123-4, nor 00123 123."""
    asked = {number: compact(number) for number in numbers if number.strip()}
    query = f"SELECT {RECORD_COLUMNS} FROM patients WHERE number_key IN (SELECT value FROM json_each(?)) ORDER BY id"
    found: dict[str, dict[int, PatientRecord]] = {}
    for row in store.rows(query, (json.dumps(list(asked.values())),)):
        record = record_from(row)
        kept = surviving_record(store, record.id) if record.merged_into else record
        found.setdefault(record.patient.hospital_number.strip().casefold(), {})[kept.id] = kept
    return {number: list(found[key].values()) for number in asked if (key := number.strip().casefold()) in found}


def check_patient(patient: Patient, today: date) -> None:
    if not (patient.name.strip() or patient.hospital_number.strip()):
        raise InputError(_("Give the patient's name or hospital number."), "name")
    for field, longest in LONGEST.items():
        check_length(getattr(patient, field), longest, field)
    if patient.birth:
        check_age(patient.birth.age(today))


def edit_patient(store: Store, patient_id: int, patient: Patient) -> None:
    """Saved assessments keep the details that they were printed with."""
    with store.write(N_("Changed a patient's details"), Permission.BOOK, patient=patient_id) as write:
        check_patient(patient, store.today())
        old, new = _values(load_patient(store, patient_id).patient), _values(patient)
        changed = zip(_DETAILS, old, new, strict=False)
        write.detail = "; ".join(f"{column}: {was or '–'} → {now or '–'}" for column, was, now in changed if was != now)
        write.update_many("patients", (*_DETAILS, "number_key"), [(patient_id, *new)])
        write.reindex([patient_id])


def insert_patients(write: Write, patients: Iterable[Patient]) -> range:
    rows = ((str(uuid.uuid4()), *_values(patient)) for patient in patients)
    return write.insert_many("patients", ("uid", *_DETAILS, "number_key"), rows)


def _values(patient: Patient) -> tuple[object, ...]:
    """The values of _DETAILS, and then the key of her hospital number."""
    born, estimated = None, False
    if patient.birth:
        born, estimated = patient.birth.day.isoformat(), patient.birth.estimated
    texts = [getattr(patient, field) for field in _TEXTS]
    return patient.sex.value, born, int(estimated), int(patient.no_messages), *texts, compact(patient.hospital_number)
