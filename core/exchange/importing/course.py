"""Reading how far a patient has come: her status, such as “DONE 12/11”, and her results. Nothing is saved here."""

import re
from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from datetime import date
from enum import StrEnum
from functools import cache, partial
from typing import NamedTuple, TypeVar

from core.base.errors import InputError
from core.base.i18n import _, format_date
from core.exchange.tables.register_columns import TICKS
from core.exchange.wording import accepted_codes
from core.reading.dates import Order, parse_date, parse_past_date
from core.reading.text import is_blank, key, quoted, tidy, vocabulary
from core.reading.words import parse_birads, parse_size
from core.records.referrals import State
from core.triage.lexicon import BIRADS_CATEGORIES, Side, VisitSide
from core.triage.plan import Plan, Route
from core.waitlist.followup.events import (
    GRADES,
    NO_DETAILS,
    B3Type,
    Biopsy,
    Diagnosed,
    Excision,
    Imaging,
    Pathology,
    Presented,
    Receptor,
    Result,
    Sampled,
    Stage,
    Staged,
    Treated,
    Treatment,
    Tumour,
)

_T = TypeVar("_T")
_Code = TypeVar("_Code", bound=str)
_DATE_IN_TEXT = re.compile(r"(?:\bon )?(\d{1,4}[/.-]\d{1,2}(?:[/.-]\d{1,4})?)")
_AFTER_THE_STATUS = re.compile(r"[,;:]| - ")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[/.-](\d{1,2})")
_LONGEST_STATUS = 200
_MOST_MISSED = 20
STATUS = "status"
# The columns in which an export gives a visit that ended without a mammogram.
PLAN_FIELDS = ("plan", "plan_due", "plan_reason")


class Status(StrEnum):
    WAITING = "waiting"
    ATTENDED = "attended"
    MISSED = "missed"
    CANCELLED = "cancelled"
    DECLINED = "declined"
    MOVED = "moved"
    ELSEWHERE = "elsewhere"
    DIED = "died"
    CLOSED = "closed"


class NotUnderstood(InputError):
    """Words whose meaning the user can give, once for all the rows that have them."""

    def __init__(self, text: str, choices: Iterable[str], message: str = "", field: str = "") -> None:
        self.text, self.choices = text, tuple(choices)
        message = message or _("{value} is not known. Accepted: {accepted}.")
        super().__init__(message.format(value=quoted(text), accepted=accepted_codes(self.choices)), field)


class DoneOrPromised(InputError):
    """Many registers keep the promised dates under “Mammogram date”. Read as done, she would leave the queue unseen."""

    def __init__(self) -> None:
        message = _("Nothing says that the mammogram was done, so this may be only the date that was promised.")
        super().__init__(message, "imaged_on")


class WhichVisit(InputError):
    """“Date attended” or “Date done” may be the day of her first visit or of her ultrasound."""

    def __init__(self) -> None:
        message = _("Nothing says that the mammogram was done, so this may be the date of another visit.")
        super().__init__(message, "attended_on")


class TickOrResult(InputError):
    """Under a bare “Mammogram”, 1 and 0, or 1 and 2, may stand for yes and no."""

    def __init__(self) -> None:
        message = _("This number may mean only yes or no. If it is a result, write “BI-RADS” before it.")
        super().__init__(message, "reference_birads")


# What the user can settle for all rows with one answer.
Askable = NotUnderstood | DoneOrPromised | WhichVisit | TickOrResult


class Course(NamedTuple):
    """`results` are in the order in which they happen. `missed` has a day for each visit that she missed."""

    status: Status = Status.WAITING
    attended_on: date | None = None
    missed: tuple[date, ...] = ()
    results: tuple[Result, ...] = ()
    recall_on: date | None = None
    plan: Plan | None = None

    @property
    def leaves_the_queue(self) -> bool:
        return bool(self.attended_on or self.plan) or self.status not in (Status.WAITING, Status.MISSED)


NOTHING_YET = Course()


class Dates(NamedTuple):
    """What is needed to read a row's other dates. `referred_on` is None if the row gives none."""

    today: date
    order: Order | None
    referred_on: date | None
    appointment: date | None


class _Said(NamedTuple):
    status: Status = Status.WAITING
    day: date | None = None
    birads: str | None = None


class _Cells:
    """A row's results by field. A refusal names the field."""

    def __init__(self, texts: Mapping[str, str], dates: Dates) -> None:
        self._texts, self._dates = texts, dates

    def text(self, field: str) -> str:
        text = self._texts.get(field, "")
        return "" if is_blank(text) else text

    def read(self, field: str, parse: Callable[[str], _T]) -> _T | None:
        text = self.text(field)
        if not text:
            return None
        try:
            return parse(text)
        except InputError as error:
            error.field = field
            raise

    def code(self, field: str, codes: Iterable[_Code]) -> _Code | None:
        return self.read(field, partial(_parse_code, tuple(codes)))

    def day(self, field: str) -> date | None:
        return self.read(field, lambda text: parse_past_date(text, today=self._dates.today, order=self._dates.order))


def read_course(status: str, results: Mapping[str, str], dates: Dates, vague: Container[str] = ()) -> Course:
    """`results` are keyed by the export's headings. What is not understood is refused, never passed over.

    `vague` are the fields whose headings can mean something else. Alone, they do not show that she was imaged.
    """
    if not status and not results:
        return NOTHING_YET
    cells = _Cells({**results, STATUS: status}, dates)
    plan = _read_plan(cells, dates)
    if plan and status == State.DISCHARGED:
        said = _Said(Status.CLOSED)
    elif plan and status == State.OTHER_CARE:
        said = _Said()
    else:
        said = cells.read(STATUS, lambda text: _read_status(text, dates)) or _Said()

    # With no date of its own, a visit is put on the earliest day that it could have been, so no recall comes late.
    last_known = dates.referred_on or dates.today
    if dates.appointment and dates.appointment <= dates.today:
        last_known = dates.appointment

    birads = max(cells.read("reference_birads", parse_mammogram) or "", said.birads or "")
    says_done = said.status is Status.ATTENDED or (said.status is Status.CLOSED and not plan)
    if "reference_birads" in vague and cells.text("reference_birads") in TICKS:
        raise TickOrResult
    if said.status is not Status.ATTENDED and not birads:
        _require_proof_of_a_mammogram(cells, vague, says_closed=says_done)
    attended_on = cells.day("attended_on")
    imaged_on = cells.day("imaged_on")
    attended_on = attended_on or imaged_on
    if birads and not attended_on and not says_done:
        has_date_to_come = dates.appointment is not None and dates.appointment >= dates.today
        if has_date_to_come or (not is_blank(status) and said.status in (Status.WAITING, Status.MISSED)):
            message = _(
                "The row has a mammogram's result, but says that the patient still waits. It may be an older one."
            )
            raise InputError(message, "reference_birads")
    if not attended_on and (birads or says_done):
        attended_on = said.day or last_known
    if attended_on and dates.referred_on and attended_on < dates.referred_on:
        message = _("The mammogram of {day} is before the referral, so it may be an older one.")
        field = next((name for name in ("attended_on", "imaged_on") if cells.day(name)), STATUS)
        raise InputError(message.format(day=format_date(attended_on)), field)

    found: list[Result] = []
    if presented_on := cells.day("presented_on"):
        found.append(Presented(presented_on))
    if birads and attended_on:
        found.append(Imaging(imaged_on or attended_on, birads, _("Imported register")))
    found += _read_tissue(cells, attended_on or last_known)
    treated_on, treatment = cells.day("treated_on"), cells.code("first_treatment", Treatment)
    if treated_on:
        found.append(Treated(treated_on, treatment))
    elif treatment:
        # It may be only a plan, and recording it as started would take her off the clinician's list.
        raise InputError(_("The treatment has no date. Give the day on which it started."), "first_treatment")

    times_missed = cells.read("missed_visits", _parse_count) or int(said.status is Status.MISSED)
    missed_on = last_known
    if said.status is Status.MISSED and said.day:
        missed_on = said.day
    recall_on = cells.read("recall_on", lambda text: parse_date(text, today=dates.today, order=dates.order))
    return Course(said.status, attended_on, (missed_on,) * times_missed, tuple(found), recall_on, plan)


def _require_proof_of_a_mammogram(cells: _Cells, vague: Container[str], *, says_closed: bool) -> None:
    """Refuses a row that would leave the queue only by words that can mean something else."""
    if cells.text("attended_on"):
        if "attended_on" in vague:
            raise WhichVisit
        return
    if cells.text("imaged_on"):
        raise DoneOrPromised
    if says_closed:
        # She may have been discharged from the first clinic, or from a ward, and still wait for her mammogram.
        message = _("{value} does not say whether the mammogram was done.")
        choices = [status for status in Status if status is not Status.CLOSED]
        raise NotUnderstood(cells.text(STATUS), choices, message, STATUS)


def _read_plan(cells: _Cells, dates: Dates) -> Plan | None:
    route = cells.code("plan", Route)
    if route is None:
        return None
    due = cells.read("plan_due", lambda text: parse_date(text, today=dates.today, order=dates.order))
    return Plan(route, due, cells.read("plan_reason", tidy) or "")


def _read_tissue(cells: _Cells, otherwise_on: date) -> list[Result]:
    diagnosed_on = cells.day("diagnosed_on")
    b3_type = cells.code("b3_type", B3Type)
    size_mm = cells.read("pathology_size_mm", parse_size)
    biopsy = cells.read("biopsy_pathology", parse_pathology)
    excision = cells.read("excision_pathology", parse_pathology)
    if b3_type and Pathology.B3 not in (biopsy, excision):
        if biopsy:
            raise InputError(_("A B3 result needs its type, and no other result has one."), "b3_type")
        biopsy = Pathology.B3

    def type_of(pathology: Pathology) -> B3Type | None:
        if pathology is Pathology.B3:
            return b3_type or B3Type.OTHER
        return None

    def side_of(pathology: Pathology) -> Side | None:
        """A row cannot say which report is of which breast, so a cancer of both is left without a side."""
        side = cells.code("cancer_side", VisitSide)
        if pathology.is_cancer and side and side is not VisitSide.BOTH:
            return Side(side)
        return None

    day = diagnosed_on or otherwise_on
    found: list[Result] = []
    if biopsy:
        found.append(Biopsy(day, biopsy, type_of(biopsy), None if excision else size_mm, side_of(biopsy)))
    if excision:
        found.append(Excision(day, excision, type_of(excision), size_mm, side_of(excision)))
    if diagnosed_on and not found:
        found.append(Diagnosed(diagnosed_on))
    if (tumour := _read_tumour(cells)) != NO_DETAILS:
        found.append(Staged(day, tumour))

    # What is still open comes last, and is not dated before the reports, or one of them would seem to settle it.
    inconclusive = cells.code("inconclusive_biopsy", (Pathology.INADEQUATE, Pathology.SUSPICIOUS))
    if inconclusive and inconclusive not in (biopsy, excision):
        found.append(Biopsy(day, inconclusive))
    if sampled_on := cells.day("at_laboratory_since"):
        found.append(Sampled(max(sampled_on, day) if found else sampled_on))
    return found


def _read_tumour(cells: _Cells) -> Tumour:
    grade = cells.code("cancer_grade", map(str, GRADES))
    return Tumour(
        grade=int(grade) if grade else None,
        er=cells.code("er_status", Receptor),
        pr=cells.code("pr_status", Receptor),
        her2=cells.code("her2_status", Receptor),
        stage=cells.code("cancer_stage", Stage),
    )


def _read_status(text: str, dates: Dates) -> _Said:
    """A status, then perhaps its date, and then perhaps the mammogram's result."""
    words, *rest = _DATE_IN_TEXT.split(tidy(text), maxsplit=1)
    if not rest and key(words) not in _meanings(STATUS):
        words, *after = _AFTER_THE_STATUS.split(words, maxsplit=1)
        rest = ["", "".join(after)]
    status = _meanings(STATUS).get(key(words))
    if status is None or "?" in text or len(text) > _LONGEST_STATUS:
        raise NotUnderstood(text, Status)
    if not rest:
        return _Said(Status(status))
    written_day, remainder = rest
    if status == Status.WAITING and written_day:
        raise InputError(_("{value} holds a date. Put a promised date under “appointment”.").format(value=quoted(text)))
    birads = None
    if key(remainder):
        if status not in (Status.ATTENDED, Status.CLOSED):
            raise NotUnderstood(text, Status)
        try:
            birads = parse_mammogram(remainder.strip(" ,;:-"))
        except NotUnderstood as error:
            # No one answer could give both the status and the result, so the cell must be mended.
            raise InputError(str(error)) from None
    return _Said(Status(status), _parse_day(written_day, dates) if written_day else None, birads)


def says_died(remark: str) -> bool:
    return "?" not in remark and _meanings(STATUS).get(key(remark)) == Status.DIED


def _parse_day(text: str, dates: Dates) -> date:
    """A day with no year is the latest such day that has passed."""
    found = _DAY_AND_MONTH.fullmatch(text)
    if not found:
        return parse_past_date(text, today=dates.today, order=dates.order)
    first, second = int(found[1]), int(found[2])
    month_and_day = {"dmy": (second, first), "mdy": (first, second)}
    possible = set()
    for order, (month, day) in month_and_day.items():
        if dates.order in (None, order):
            year = dates.today.year
            if (month, day) > (dates.today.month, dates.today.day):
                year -= 1
            with suppress(ValueError):
                possible.add(date(year, month, day))
    if len(possible) > 1 and dates.referred_on:
        possible = {day for day in possible if day >= dates.referred_on}
    if len(possible) != 1:
        raise InputError(_("The date {value} is not clear. Write it with its year.").format(value=quoted(text)))
    return possible.pop()


def parse_mammogram(text: str) -> str:
    found = _meanings("mammogram").get(key(text))
    if found and "?" not in text:
        return found
    try:
        return parse_birads(text)
    except InputError:
        raise NotUnderstood(text, BIRADS_CATEGORIES) from None


def parse_pathology(text: str) -> Pathology:
    found = _meanings("pathology").get(key(text))
    # A question mark is dropped with the other punctuation, but “benign?” is not a result.
    if found is None or "?" in text:
        raise NotUnderstood(text, Pathology)
    return Pathology(found)


def _parse_code(codes: tuple[_Code, ...], text: str) -> _Code:
    for code in codes:
        if key(code) == key(text) and "?" not in text:
            return code
    raise NotUnderstood(text, codes)


def _parse_count(text: str) -> int:
    if not re.fullmatch("[0-9]{1,2}", tidy(text)) or int(tidy(text)) > _MOST_MISSED:
        raise NotUnderstood(text, ("0", "1", "2"))
    return int(tidy(text))


@cache
def _meanings(table: str) -> dict[str, str]:
    meanings = {}
    for meaning, words in vocabulary("progress")[table].items():
        for word in (meaning, *words):
            meanings[key(word)] = meaning
    return meanings
