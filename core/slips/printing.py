"""Printing referral slips, so that a reprint says what the first print said.

The staff's part is kept as finished words at the first print of each version. The patient's part is kept for each
appointment and language, since an old date would send her on the wrong day. A slip that no longer holds keeps its
words, but is stamped and loses its QR code.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import BinaryIO, NamedTuple

import msgspec

from core.base.errors import InputError, Refusal
from core.base.i18n import N_, _, format_date, language_codes, speaking
from core.base.progress import Progress, unwatched
from core.base.value import Value, to_json
from core.documents.paper import Paper
from core.documents.qr_code import qr_code
from core.documents.shaping import missing_characters, named_characters, shape
from core.documents.sheet import Sheet
from core.records.order import QUEUE_ORDER
from core.records.referrals import (
    NO_MAMMOGRAM_STATES,
    WAITING,
    WAITING_STATES,
    Assessment,
    Referral,
    State,
    load_referrals,
    versions,
)
from core.records.roles import Permission
from core.records.store import Store
from core.slips.content import Pair, PatientPart, Promise, Slip, StaffPart
from core.slips.layout import draw_slip
from core.slips.qr_signing import load_signer
from core.slips.texts import language_for
from core.slips.wording import attended_part, joined, patient_part, staff_part
from core.waitlist.booking.settings import has_machine
from core.waitlist.followup.outcomes import load_outcome
from core.waitlist.followup.wording import day_text

_BATCH = 500


class TearOff(Value, frozen=True):
    """`shown` is the appointment as the staff's part gives it, and `earlier` a date that it replaces."""

    language: str
    part: PatientPart
    appointment: date | None = None
    shown: Pair | None = None
    earlier: date | None = None
    promise: Promise | None = None


class _Asked(NamedTuple):
    """All that makes one tear-off of a slip differ from another."""

    language: str
    appointment: date | None
    earlier: date | None
    promise: Promise | None


class _NewWords(NamedTuple):
    """The rows that a print adds to the tables `slips` and `tear_offs`. Each starts with its assessment's id."""

    slips: list[tuple[int, str, str]]
    tear_offs: list[tuple[int, str]]


@dataclass
class Proof:
    """Slips as they would be printed. Nothing is kept until `record_print`, so a slip can be looked at and corrected.

    `faults` are what will not print properly, and `remarks` what else the person at the printer should know.
    """

    action: str
    pdf: bytes = b""
    language: str = ""
    numbers: list[str] = field(default_factory=list)
    patients: set[int] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    # The _NewWords of each batch. They are compressed, since those of 100,000 slips would take 500 MB.
    new_words: list[bytes] = field(default_factory=list)


def warm_up() -> None:
    """Load the libraries and the usual fonts, so that the first slip of the day is as quick as the others."""
    sheet = Sheet(Paper.A4.size)
    for bold in (False, True):
        sheet.text(shape(_("Mammography referral") + " ▲ − ⁹", bold), 0, 0, 10)
    qr_code("0")
    sheet.end_page()
    sheet.pdf()


def waiting_numbers(store: Store) -> list[str]:
    query = f"SELECT number FROM referrals WHERE {WAITING} ORDER BY {QUEUE_ORDER}"
    return [number for (number,) in store.rows(query, {"today": store.today()})]


def prove_slips(
    store: Store,
    numbers: Sequence[str],
    *,
    version: int | None = None,
    paper: Paper | None = None,
    language: str | None = None,
    progress: Progress = unwatched,
    file: BinaryIO | None = None,
) -> Proof:
    """`language` is the patient's. By default it is her own, that of her last print, or the clinic's choice.

    With a `file`, the PDF is written to it page by page, and the proof holds none.
    """
    store.require(Permission.BOOK)
    if not numbers:
        raise Refusal(_("There is no slip to print."))
    if language and language not in language_codes():
        raise InputError(_("The language must be one of: {codes}.").format(codes=", ".join(language_codes())))
    with store.reading():
        press = _Press(store, language)
        paper = paper or Paper(press.clinic.paper)
        sheet = Sheet(paper.size, file=file)
        for start in range(0, len(numbers), _BATCH):
            referrals = load_referrals(store, numbers[start : start + _BATCH])
            assessments = [_version(store, referral, version) for referral in referrals]
            press.recall([assessment.id for assessment in assessments])
            for done, (referral, assessment) in enumerate(zip(referrals, assessments, strict=True), start):
                progress(done, len(numbers))
                slip = press.compose(referral, assessment)
                sheet.title = slip.staff.title
                draw_slip(sheet, slip, paper)
            press.end_batch()
    if file:
        sheet.finish()
    else:
        press.proof.pdf = sheet.pdf()
    progress(len(numbers), len(numbers))
    return press.proof


def record_print(store: Store, proof: Proof) -> None:
    with recording_print(store, proof):
        pass


@contextmanager
def recording_print(store: Store, proof: Proof) -> Iterator[None]:
    """Keep the words for every reprint, unless the block fails.

    Nothing here is dated, so a clock in doubt does not hold back a slip.
    """
    detail = proof.numbers[0] if len(proof.numbers) == 1 else str(len(proof.numbers))
    with store.undated_write(proof.action, patient=proof.patients, detail=detail) as write:
        for packed in proof.new_words:
            words = msgspec.msgpack.decode(zlib.decompress(packed), type=_NewWords)
            # Another window may have printed some of them since the proof was made.
            printed = _kept_slips(store, [row[0] for row in words.slips])
            first_prints = {row[0]: row for row in words.slips if row[0] not in printed}
            write.insert_many("slips", ("assessment_id", "patient", "content"), first_prints.values())
            write.insert_many("tear_offs", ("assessment_id", "content"), words.tear_offs)
        yield
    proof.new_words = []


def print_faults(slip: Slip) -> list[str]:
    faults, number = [], slip.staff.number
    if missing := named_characters(missing_characters(to_json(slip))):
        message = _("Slip {number}: no font has {characters}. Its number is printed in its place.")
        faults.append(message.format(number=number, characters=missing))
    if not slip.staff.code:
        faults.append(_("Slip {number} holds too much for a QR code.").format(number=number))
    return faults


def _version(store: Store, referral: Referral, version: int | None) -> Assessment:
    if version is None:
        return referral.assessment
    for assessment in versions(store, referral.number):
        if assessment.version == version:
            return assessment
    raise InputError(_("Referral {number} has no version {version}.").format(number=referral.number, version=version))


_OF_THESE = "WHERE assessment_id IN (SELECT value FROM json_each(?))"


def _kept_slips(store: Store, ids: list[int]) -> dict[int, tuple[str, str]]:
    rows = store.rows(f"SELECT assessment_id, patient, content FROM slips {_OF_THESE}", (json.dumps(ids),))
    return {row[0]: (row[1], row[2]) for row in rows}


class _Press:
    """Composes each slip from what was kept of it, and words only what was never printed."""

    def __init__(self, store: Store, language: str | None) -> None:
        self.store, self.language = store, language
        self.clinic, self.has_machine, self.today = store.clinic, has_machine(store), store.today()
        self.signer = load_signer(store)
        self.proof = Proof(N_("Printed a slip"))
        self._new = _NewWords([], [])
        self._slips: dict[int, tuple[str, str]] = {}
        self._tear_offs: dict[int, list[tuple[int, TearOff]]] = {}

    def recall(self, ids: list[int]) -> None:
        self._slips, self._tear_offs = _kept_slips(self.store, ids), defaultdict(list)
        # Those of her other versions too, since a date on any of them may still be in her hand.
        query = """SELECT asked.id, t.assessment_id, t.content FROM assessments asked
            JOIN assessments other ON other.referral_id = asked.referral_id
            JOIN tear_offs t ON t.assessment_id = other.id
            WHERE asked.id IN (SELECT value FROM json_each(?)) ORDER BY t.id"""
        for asked, printed_for, content in self.store.rows(query, (json.dumps(ids),)):
            self._tear_offs[asked].append((printed_for, msgspec.json.decode(content, type=TearOff)))

    def end_batch(self) -> None:
        self.proof.new_words.append(zlib.compress(msgspec.msgpack.encode(self._new)))
        self._new = _NewWords([], [])

    def compose(self, referral: Referral, assessment: Assessment) -> Slip:
        staff = self._staff_part(referral, assessment)
        tear_off = self._tear_off(referral, assessment, staff)
        stamp = _stamp(referral, assessment)
        with speaking(tear_off.language):
            patient_stamp = stamp and _("This slip no longer holds. Ask the clinic what to do.")
        slip = Slip(staff, tear_off.part, tear_off.shown, stamp, patient_stamp)
        proof = self.proof
        proof.language = tear_off.language
        proof.numbers.append(referral.number)
        proof.patients.add(referral.patient_id)
        proof.faults += print_faults(slip)
        passed = tear_off.appointment and tear_off.appointment < self.today
        if passed and referral.state is State.BOOKED and not stamp:
            proof.remarks.append(f"{referral.number}: {_('The date has passed with no outcome')}")
        return slip

    def _staff_part(self, referral: Referral, assessment: Assessment) -> StaffPart:
        current = assessment.id == referral.assessment.id
        patient, clinic = (referral.patient, self.clinic) if current else (assessment.patient, assessment.clinic)
        if kept := self._slips.get(assessment.id):
            if current and kept[0] != to_json(patient):
                remark = _(
                    "Slip {number} keeps the details of its first print. Save a new version to print the new ones."
                )
                self.proof.remarks.append(remark.format(number=referral.number))
            return msgspec.json.decode(kept[1], type=StaffPart)
        staff = staff_part(referral, assessment, patient, clinic, self.signer)
        self._new.slips.append((assessment.id, to_json(patient), to_json(staff)))
        return staff

    def _tear_off(self, referral: Referral, assessment: Assessment, staff: StaffPart) -> TearOff:
        printed = self._tear_offs[assessment.id]
        own = [tear_off for printed_for, tear_off in printed if printed_for == assessment.id]
        last = printed[-1][1] if printed else None
        usual = language_for(referral.patient, self.clinic)
        if last and not referral.patient.language:
            usual = last.language
        is_current = assessment.id == referral.assessment.id
        if attended_on := self._attended_on(referral):
            return self._after_her_visit(assessment, staff, attended_on, self.language or usual)
        if is_current and referral.state in WAITING_STATES:
            appointment, promise = referral.appointment, self._promise(referral)
        elif is_current and referral.state in NO_MAMMOGRAM_STATES:
            appointment, promise = None, None
        elif own:
            # She is no longer waiting on this slip, so it is printed as it last was.
            last = own[-1]
            usual, appointment, promise = last.language, last.appointment, last.promise
        else:
            last, promise = None, None
            appointment = referral.appointment if is_current else None
        language = self.language or usual
        earlier = _replaced_date(last, appointment)

        asked = _Asked(language, appointment, earlier, promise)
        tear_off = _printed_before(own, asked) or self._new_tear_off(referral, assessment, staff, asked)
        if not own or tear_off != own[-1]:
            self._new.tear_offs.append((assessment.id, to_json(tear_off)))
        return tear_off

    def _new_tear_off(self, referral: Referral, assessment: Assessment, staff: StaffPart, asked: _Asked) -> TearOff:
        language, appointment, earlier, promise = asked
        clinic = self.clinic
        where = clinic.destination
        if not where and self.has_machine:
            where = joined(clinic.name, clinic.address)
        overdue = referral.state in WAITING_STATES and assessment.due < self.today
        with speaking(language):
            part = patient_part(staff, assessment, clinic, where, appointment, earlier, overdue, promise)
        return TearOff(language, part, appointment, _for_staff(appointment, promise), earlier, promise)

    def _attended_on(self, referral: Referral) -> date | None:
        if referral.state in WAITING_STATES:
            return None
        return load_outcome(self.store, referral.id).attended_on

    def _after_her_visit(self, assessment: Assessment, staff: StaffPart, attended_on: date, language: str) -> TearOff:
        """This tear-off is not kept, since it sends her nowhere."""
        with speaking(language):
            part = attended_part(staff, assessment, self.clinic, attended_on)
        return TearOff(language, part, shown=(_("Attended"), day_text(attended_on)))

    def _promise(self, referral: Referral) -> Promise | None:
        """A day that has passed is not printed: the next round of booking gives her a new one."""
        if referral.appointment or referral.hear_by is None or referral.hear_by < self.today:
            return None
        return Promise(referral.hear_by, referral.patient.phone)


def _printed_before(printed: list[TearOff], asked: _Asked) -> TearOff | None:
    for tear_off in printed:
        if asked == (tear_off.language, tear_off.appointment, tear_off.earlier, tear_off.promise):
            return tear_off
    return None


def _replaced_date(last: TearOff | None, appointment: date | None) -> date | None:
    """A date on a slip in her hand that no longer holds."""
    if last is None:
        return None
    if last.appointment == appointment:
        return last.earlier
    return last.appointment


def _for_staff(appointment: date | None, promise: Promise | None) -> Pair | None:
    if appointment:
        return _("Appointment"), day_text(appointment)
    if promise:
        return _("To hear by"), day_text(promise.hear_by)
    return None


def _stamp(referral: Referral, assessment: Assessment) -> str:
    if voided := assessment.voided:
        stamp = _("VOID since {day}: {reason}")
        return stamp.format(day=format_date(voided.on), reason=" ".join(voided.reason.split())[:200])
    if assessment.id != referral.assessment.id:
        return _("REPLACED by version {version}. Do not act on this slip.").format(version=referral.assessment.version)
    return _("CANCELLED. Do not act on this slip.") if referral.state is State.CANCELLED else ""
