"""A row that could be read, and the marks by which it is known again when its file comes a second time."""

import hashlib
import json
from collections.abc import Iterable
from datetime import date

import msgspec
from msgspec.structs import replace

from core.base.errors import InputError
from core.base.i18n import _, format_date
from core.base.value import to_json
from core.exchange.importing.course import PLAN_FIELDS, STATUS, Course, Dates, Status, read_course, says_died
from core.exchange.importing.matching import number_key, phone_key, sorted_words
from core.exchange.importing.outcome import Row
from core.exchange.tables.answers import BLANK
from core.exchange.tables.assess import Assessed
from core.exchange.tables.texts import ROUNDED_NUMBER
from core.reading.text import quoted
from core.records.centres import LONGEST_CENTRE
from core.records.clinic import check_length
from core.records.patients import check_patient
from core.records.store import Store
from core.records.writing import Write
from core.triage.findings import Findings
from core.triage.patient import Patient

# A date further off than this is a slip of the year, and would put her out of sight.
_FURTHEST_PROMISE_DAYS = 3 * 366


class Incoming(msgspec.Struct, gc=False):
    """`name` is the key of her name. `referred_on` is None if the row gives no date.

    `mark` stands for who she is and what was found. `full_mark` adds her promised date, status, results and contacts,
    so that a row which has since been marked as done is known both as the same referral and as news.
    """

    row: Row
    patient: Patient
    name: str
    uid: str
    findings: Findings
    referred_on: date | None
    appointment: date | None
    referred_from: str
    status: str
    results: dict[str, str]
    course: Course
    mark: str = ""
    full_mark: str = ""


def read_incoming(assessed: Assessed, row: Row, patient: Patient, name: str) -> Incoming:
    """The checks that only saving needs. A refusal names its field."""
    index, register, today = row.index, assessed.register, assessed.today
    check_patient(patient, today)
    if ROUNDED_NUMBER.fullmatch(patient.hospital_number):
        message = _("A spreadsheet has rounded {value}. Format the column as text, and type the number again.")
        raise InputError(message.format(value=quoted(patient.hospital_number)), "id")
    centre = register.referred_from[index]
    check_length(centre, LONGEST_CENTRE, "referred_from")

    dates = Dates(today, register.order, assessed.person.referred_on[index], register.appointment[index])
    check_promise(dates)
    status, results = _status_and_results(assessed, index)
    course = read_course(status, results, dates, register.vague_fields)
    uid, findings = assessed.patient_uid(index), assessed.findings(index)
    return Incoming(
        row, patient, name, uid, findings, dates.referred_on, dates.appointment, centre, status, results, course
    )


def _status_and_results(assessed: Assessed, index: int) -> tuple[str, dict[str, str]]:
    """As they are to be read, which is the user's answer wherever there is one."""
    status, results = assessed.register.status[index], assessed.register.results(index)
    if assessed.plan.is_our_export:
        # Elsewhere, a column named "plan" is free text.
        for column in assessed.plan.unused:
            if column.name in PLAN_FIELDS and (text := assessed.texts.cell(column, index)):
                results[column.name] = text
    if status:
        status = _answered(assessed, index, STATUS, status)
    elif any(map(says_died, assessed.texts.cells("note", index))):
        status = Status.DIED  # or her family would be phoned with a date
    for field, text in results.items():
        results[field] = _answered(assessed, index, field, text)
    return status, results


def _answered(assessed: Assessed, index: int, field: str, text: str) -> str:
    answers = assessed.table.options.answers
    if not answers.given:
        return text
    answer = answers.answer(column_of(assessed, index, field), text)
    if answer == BLANK:
        return ""
    return answer or text


def column_of(assessed: Assessed, index: int, field: str) -> str:
    """The heading under which the file gives a field, or nothing. A status may stand among the remarks."""
    if field == STATUS:
        status = assessed.register.status[index].split()
        for heading, text in assessed.table.cells_of(index).items():
            if text.split() == status:
                return heading
    sources = assessed.plan.sources.get("id" if field == "hospital_number" else field)
    return sources[0].column.name if sources else ""


def check_promise(dates: Dates) -> None:
    promised = dates.appointment
    if promised is None:
        return
    if dates.referred_on and promised < dates.referred_on:
        message = _("The promised date, {day}, is before the referral.")
    elif (promised - dates.today).days > _FURTHEST_PROMISE_DAYS:
        message = _("The promised date, {day}, is years away. Check its year.")
    else:
        return
    raise InputError(message.format(day=format_date(promised)), "appointment")


def essence(findings: Findings, age: int | None = None) -> Findings:
    """What was found, without what only describes it: the note, the report and the analyser's own words."""
    cbc = findings.cbc
    if cbc.received:
        cbc = replace(cbc, received=())
    scan = findings.scan
    if scan.scanned_by:
        scan = replace(scan, scanned_by="")
    return Findings(findings.sex, age, findings.visit, scan, cbc)


class Marker:
    """Gives each row its marks, and tells a repeated row from a second woman whose row reads the same."""

    def __init__(self, assessed: Assessed) -> None:
        self._assessed = assessed
        self._times_seen: dict[int, int] = {}  # by the hash of the digest, which takes less memory
        self._numbered: set[int] = set()

    def mark(self, incoming: Incoming) -> bool:
        """False for a repeat. Only a hospital number can show that two rows are one woman."""
        number = incoming.patient.hospital_number
        digest, later = self._first_digest(incoming), self._later_digest(incoming)
        if number and not incoming.uid:
            whole = hash((digest, later, number.casefold()))
            if whole in self._numbered:
                return False
            self._numbered.add(whole)
        times_seen = self._times_seen[hash(digest)] = self._times_seen.get(hash(digest), 0) + 1
        incoming.mark = f"{digest}{times_seen}"
        incoming.full_mark = incoming.mark + later
        return True

    # These digests are stored, and format 1 had only the first. So what goes into it must never change. Nothing in
    # either may depend on today, or on what saving the file again does.

    def _first_digest(self, incoming: Incoming) -> str:
        assessed, index, patient = self._assessed, incoming.row.index, incoming.patient
        birth = assessed.person.birth[index]
        found = essence(incoming.findings, None if birth else incoming.findings.age)
        if found.visit.side:
            found = replace(found, visit=replace(found.visit, side=None))
        number, name = number_key(patient.hospital_number), sorted_words(patient.name)
        return _digest(((number, name, birth, incoming.referred_on, assessed.override[index]), found))

    def _later_digest(self, incoming: Incoming) -> str:
        patient = incoming.patient
        said = [incoming.appointment, incoming.status, incoming.results, incoming.findings.visit.side]
        said += [incoming.referred_from, patient.address, patient.health_worker, phone_key(patient.other_phone)]
        if not patient.hospital_number:
            said.append(phone_key(patient.phone))  # it may be all that tells her from a namesake
        return f"+{_digest(said)}" if any(said) else ""


def _digest(value: object) -> str:
    return hashlib.sha256(to_json(value).encode()).hexdigest()[:32]


def promise_mark(referral_id: int, day: date) -> str:
    """Once a promise has been kept, the clinic may move that date, and the old file must not undo the move."""
    return f"{referral_id}@{day}"


def saved_marks(store: Store, marks: Iterable[str]) -> dict[str, int]:
    """The referral's id for each of these marks that has been imported."""
    query = "SELECT fingerprint, referral_id FROM imported_rows WHERE fingerprint IN (SELECT value FROM json_each(?))"
    return dict(store.rows(query, (json.dumps(list(marks)),)))


def save_marks(write: Write, marks: list[tuple[int, str]]) -> None:
    """Each is a referral's id and a mark."""
    write.insert_many("imported_rows", ("referral_id", "fingerprint"), marks)
