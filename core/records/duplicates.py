"""Patients who may be the same woman. The answer is a warning for a person to judge, never a merge."""

from datetime import timedelta
from difflib import SequenceMatcher
from itertools import combinations

from core.records.folding import compact, fold
from core.records.patients import PatientRecord, surviving_record
from core.records.store import Store
from core.triage.patient import Patient

_AGE_SLACK = timedelta(days=3 * 366)  # ages are often guessed
_ALIKE = 0.82
_ALIKE_WITH_SAME_PHONE = 0.6  # a family shares a phone, so the phone alone is not enough
_SHORTEST_PHONE = 7
_MOST = 5


def duplicates(store: Store, patient: Patient, *, besides: int | None = None) -> list[PatientRecord]:
    """The likeliest first: the same hospital number, or a like name with a like age or the same phone."""
    name, number = fold(patient.name), compact(patient.hospital_number)
    indexed = "SELECT id, name FROM search JOIN patients ON id = search.rowid WHERE search MATCH ?"
    likeness: dict[int, float] = {}

    def consider(rows: list[tuple[int, str]], least: float) -> None:
        scores = {other: name_likeness(name, fold(other), least) for other in {other for _id, other in rows}}
        likeness.update((row, scores[other]) for row, other in rows if scores[other] >= least)

    with store.searching():
        if name and patient.birth:
            born = patient.birth.day
            query = f"{indexed} AND (birth_date IS NULL OR birth_date BETWEEN ? AND ?)"
            consider(store.rows(query, (_sharing_letters(name), born - _AGE_SLACK, born + _AGE_SLACK)), _ALIKE)
        elif name:
            consider(store.rows(indexed, (_sharing_letters(name),)), _ALIKE)
        for phone in (compact(patient.phone), compact(patient.other_phone)):
            if name and len(phone) >= _SHORTEST_PHONE:
                # Its last digits are the same with or without the country's prefix.
                consider(store.rows(indexed, (f'"{phone[-8:]}"',)), _ALIKE_WITH_SAME_PHONE)
        if number:
            likeness |= {row: 2 for (row,) in store.rows("SELECT id FROM patients WHERE number_key = ?", (number,))}
        found: dict[int, PatientRecord] = {}
        for row in sorted(likeness, key=lambda row: (-likeness[row], -row)):
            if (record := surviving_record(store, row)).id != besides:
                found[record.id] = record
            if len(found) == _MOST:
                break
    return list(found.values())


def name_likeness(one: str, other: str, least: float = 0.0) -> float:
    """From 0 to 1, for folded names. Their words may be in any order, and one may lack a middle name."""
    short, long = sorted((one.split(), other.split()), key=len)
    if 1 < len(short) < len(long) and set(short) <= set(long):
        return 0.9
    pairs = {(one, other), (" ".join(sorted(short)), " ".join(sorted(long)))}
    matchers = (SequenceMatcher(None, *pair) for pair in pairs)
    return max(match.ratio() if match.quick_ratio() >= least else 0.0 for match in matchers)


def _sharing_letters(name: str) -> str:
    """An index query for names that share a run of three characters with each of two of this name's words."""
    words = sorted(name.split(), key=len)[-3:]
    padded = (f" {word} " for word in words)
    runs = ["(" + " OR ".join(f'"{word[at : at + 3]}"' for at in range(len(word) - 2)) + ")" for word in padded]
    return " OR ".join(" AND ".join(pair) for pair in combinations(runs, min(2, len(runs))))
