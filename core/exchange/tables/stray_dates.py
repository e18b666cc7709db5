"""A date that is still to come may be a promise to the patient, whichever column it was written in."""

import re
from contextlib import suppress
from datetime import date

from core.base.errors import InputError
from core.base.i18n import _
from core.exchange.tables.answers import ADMINISTRATIVE, Topic
from core.exchange.tables.cells import Cells
from core.exchange.tables.coded import Flags
from core.exchange.tables.headings import is_heading_of
from core.exchange.tables.own_columns import OWN_COLUMNS
from core.exchange.tables.table import Column
from core.reading.dates import Order, parse_date, with_buddhist_year
from core.reading.text import vocabulary

_MONTH = r"(?:[^\W\d]|[\u0e31-\u0e4e]){3,10}+\.?+"
_DAY = r"\d\d?+(?:st|nd|rd|th)?+"
_GAP = r"(?: de | of |, |[-/. ])?+"
# "20/02/2027", "2027-02-20", "20 Feb 27", "20 de fevereiro de 2027" or "Feb 20th, 2027", anywhere in a text.
_DATE = re.compile(
    rf"(?<![\d/-])(?:\d{{1,4}}+[-/.]\d\d?+[-/.]|{_DAY}{_GAP}{_MONTH}{_GAP})\d{{2,4}}+(?![\d/-])"
    rf"|\b[A-Za-z]{{3,9}}+\.?+ {_DAY},?+ \d{{4}}(?![\d/-])"
)
# "20/02", "20th Feb" or "Feb 20". It looks ahead, so that "appt 20" does not hide the "20 Feb" that follows.
_DAY_AND_MONTH = re.compile(rf"(?<![\w/.-])(?=(\d\d?+/\d\d?+|{_DAY}{_GAP}{_MONTH}|{_MONTH} {_DAY})(?![\d/]|[ ,.-]+\d))")
_FURTHEST_DAYS = 3 * 366
_A_LEAP_YEAR = 2024


def refuse_stray_promises(cells: Cells, has_no_date: Flags, order: Order | None) -> None:
    """Saved without that date, she would be given a second one, and still come on the first."""
    if cells.plan.is_our_export:
        return
    for column in cells.plan.unused:
        is_settled = cells.answers.answer(column.name, Topic.COLUMN) == ADMINISTRATIVE
        if not (is_settled or column.name in OWN_COLUMNS or is_heading_of("never_a_promise", column.name)):
            _refuse(cells, column, has_no_date, order, Topic.COLUMN)
    for column in cells.plan.columns_of("note"):
        _refuse(cells, column, has_no_date, order, Topic.VALUE)


def _refuse(cells: Cells, column: Column, rows: Flags, order: Order | None, topic: Topic) -> None:
    # Most columns have no such date, and are cleared without being split into their cells.
    written = {text for block in column.blocks for text in _DATE.findall(block)}
    to_come = {text for text in written if _is_to_come(text, cells.today, order)}
    is_for_bookings = _speaks_of_a_booking(column.name)
    if not (to_come or is_for_bookings or any(map(_speaks_of_a_booking, column.blocks))):
        return

    def may_be_a_promise(text: str) -> bool:
        if cells.answers.answer(column.name, text):
            return False
        if not to_come.isdisjoint(_DATE.findall(text)):
            return True
        # "3/12" can as well be a score or a length of time, so a date with no year needs a word such as "booked".
        return (is_for_bookings or _speaks_of_a_booking(text)) and _has_a_date_with_no_year(text)

    message = _("{value} may be a date that the patient was promised. If so, put it under “appointment”.")
    cells.refuse_cells(rows & column.coded().where(may_be_a_promise), column, message, topic)


def _speaks_of_a_booking(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in vocabulary("columns")["of_a_booking"])


def _has_a_date_with_no_year(text: str) -> bool:
    for day_and_month in _DAY_AND_MONTH.findall(text):
        if _readings(f"{day_and_month} {_A_LEAP_YEAR}", date(_A_LEAP_YEAR, 1, 1), None):
            return True
    return False


def _is_to_come(text: str, today: date, order: Order | None) -> bool:
    days = _readings(with_buddhist_year(text, today), today, order)
    return any(0 < (day - today).days <= _FURTHEST_DAYS for day in days)


def _readings(text: str, today: date, order: Order | None) -> list[date]:
    orders: tuple[Order, ...] = (order,) if order else ("dmy", "mdy")
    days = []
    for one in orders:
        with suppress(InputError):
            days.append(parse_date(text, today=today, order=one))
    return days
