"""Each referral with what came of it, for the worklist, the dashboard, exports, evidence and training."""

from collections.abc import Iterator
from datetime import date

import msgspec

from core.base.value import Value
from core.records.database import Row
from core.records.decisions import STORED_DECISION, decode_decision
from core.records.numbers import parse_referral_number
from core.records.patients import PATIENT_COLUMNS, patient_from
from core.records.referrals import Referral, State, decode_findings
from core.records.rows import optional_date, stream_named_rows, values_of
from core.records.store import Store
from core.records.writing import Write
from core.triage.decision import Decision
from core.triage.findings import Findings
from core.triage.patient import Patient
from core.waitlist.followup.background import scan_suggested_cancer
from core.waitlist.followup.course import Outcome
from core.waitlist.followup.events import Pathology
from core.waitlist.followup.log import entries
from core.waitlist.followup.summing import sum_up

_FIELDS = Outcome.__struct_fields__
_NOTHING_YET = Outcome()
OUTCOME_COLUMNS = ", ".join(f"outcomes.{name}" for name in _FIELDS)

# A condition on the table `outcomes`. The index of the cancer list repeats it word for word.
_MALIGNANT = tuple(found.value for found in Pathology if found.is_cancer)
HAS_CANCER = f"(pathology IN {_MALIGNANT} OR excision IN {_MALIGNANT})"


class OutcomeRow(Value, frozen=True):
    """`findings` and `decision` are those of the current version."""

    id: int
    number: str
    patient_id: int
    patient: Patient
    findings: Findings
    decision: Decision
    state: State
    referred_on: date
    due: date
    appointment: date | None
    origin: str
    outcome: Outcome


def outcome_from(row: Row) -> Outcome:
    """From the values of OUTCOME_COLUMNS, all of which are NULL where an outer join found no row."""
    known = {name: value for name, value in zip(_FIELDS, row, strict=True) if value is not None}
    return msgspec.convert(known, Outcome) if known else _NOTHING_YET


def load_outcome(store: Store, referral_id: int) -> Outcome:
    rows = store.rows(f"SELECT {OUTCOME_COLUMNS} FROM outcomes WHERE id = ?", (referral_id,))
    return outcome_from(rows[0]) if rows else _NOTHING_YET


def save_outcome(store: Store, write: Write, referral: Referral) -> Outcome:
    """Add up her entries afresh, and keep the sum."""
    outcome = sum_up(entries(store, referral.id), scan_suggested_cancer(store, referral))
    columns = msgspec.structs.asdict(outcome)
    if store.value("SELECT 1 FROM outcomes WHERE id = ?", (referral.id,)):
        write.update("outcomes", referral.id, **columns)
    elif outcome != _NOTHING_YET:
        write.insert("outcomes", id=referral.id, **columns)
    return outcome


def outcome_rows(store: Store, number: str | None = None) -> Iterator[OutcomeRow]:
    """Every referral that is not void, in the order of saving, or the one with this number."""
    condition, parameters = "r.state != 'voided'", []
    if number:
        condition += " AND r.number = ?"
        parameters.append(parse_referral_number(number))
    query = f"""SELECT r.id, r.number, r.patient_id, a.findings, {STORED_DECISION} AS decision, r.state,
            r.referred_on, r.due, r.appointment, r.origin, {PATIENT_COLUMNS}, {OUTCOME_COLUMNS}
        FROM referrals r
        JOIN patients ON patients.id = r.patient_id
        JOIN assessments a ON a.id = r.assessment_id
        LEFT JOIN outcomes ON outcomes.id = r.id
        WHERE {condition} ORDER BY r.id"""
    for row in stream_named_rows(store, query, parameters):
        yield OutcomeRow(
            id=row["id"],
            number=row["number"],
            patient_id=row["patient_id"],
            patient=patient_from(values_of(row, PATIENT_COLUMNS)),
            findings=decode_findings(row["findings"]),
            decision=decode_decision(row["decision"]),
            state=State(row["state"]),
            referred_on=date.fromisoformat(row["referred_on"]),
            due=date.fromisoformat(row["due"]),
            appointment=optional_date(row["appointment"]),
            origin=row["origin"],
            outcome=outcome_from(values_of(row, OUTCOME_COLUMNS)),
        )
