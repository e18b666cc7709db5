"""A table's dates. What one date leaves open, the others of its column may settle."""

import re
from collections.abc import Callable
from datetime import date
from typing import TypeVar

import numpy as np

from core.base.errors import InputError
from core.base.i18n import _, format_date
from core.exchange.tables.answers import AS_SHOWN, SWAP, Topic
from core.exchange.tables.cells import Cells
from core.exchange.tables.coded import Coded, constant, each
from core.exchange.tables.fields import DATE_FIELDS
from core.exchange.tables.plan import Source
from core.reading.calendars import other_calendar
from core.reading.dates import (
    AmbiguousDate,
    Order,
    orders_shown,
    parse_past_date,
    shown_order,
    shows_buddhist_era,
    with_buddhist_mark,
    with_buddhist_year,
)
from core.reading.text import is_blank, key, quoted

_T = TypeVar("_T")
_TIME_OF_DAY = re.compile(r"[ T](?<=\d.)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: [AP]M|Z)?(?![^\0])")
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_STATED: dict[str, Order] = {"ddmm": "dmy", "mmdd": "mdy", "dmy": "dmy", "mdy": "mdy"}
# An earlier referral is far more likely a birth date in the wrong column, or a Buddhist-era year cut to two digits.
_EARLIEST_REFERRAL_YEAR = 1990


class DateColumns:
    """`are_recent` says that the referrals are of patients who are waiting, so that they cannot all be years old."""

    def __init__(self, cells: Cells, *, are_recent: bool = False) -> None:
        self._are_recent = are_recent
        self._cells = cells
        self._texts: dict[str, Coded[str]] = {}
        for field in (*DATE_FIELDS, "appointment"):
            if source := cells.plan.one(field):
                self._texts[field] = source.column.without(_TIME_OF_DAY).coded()
        # Each sheet may have its own heading for the promised date.
        for column in cells.plan.columns_of("appointment")[1:]:
            further = column.without(_TIME_OF_DAY).coded()
            self._texts["appointment"] = each(_either, self._texts["appointment"], further)
        if self._is_in_buddhist_era():
            for field, texts in self._texts.items():
                if field == "birth_date":
                    in_that_era = [with_buddhist_mark(text) for text in texts.values]
                else:
                    in_that_era = [with_buddhist_year(text, cells.today) for text in texts.values]
                self._texts[field] = Coded(texts.codes, in_that_era)

    def read(self, field: str, parse: Callable[[str, Order | None], _T]) -> Coded[_T | None]:
        source = self._cells.plan.one(field)
        if source is None:
            return constant(None, len(self._cells.table))
        texts = self._texts[field]
        if self._refuse_another_calendar(source, texts):
            return constant(None, len(self._cells.table))
        order = self.order(field)

        def parsed(text: str) -> _T:
            try:
                return parse(text, order)
            except AmbiguousDate:
                message = _("In {value}, the day or the month can come first. Say which (--date-order dmy or mdy).")
                raise AmbiguousDate(message.format(value=quoted(text))) from None

        return self._cells.parse(source.column, parsed, self._unswapped(source, texts))

    def read_past(self, field: str) -> Coded[date | None]:
        """The date of a visit or a sample."""
        return self.read(field, self._parse_visit_date)

    def order(self, field: str) -> Order | None:
        """The user's word, else the heading's, else what the column's own dates prove, else the other columns'."""
        if self._cells.table.options.date_order:
            return self._cells.table.options.date_order
        shown: set[Order] = set()
        if source := self._cells.plan.one(field):
            stated = self._cells.answers.answer(source.column.name, Topic.DATE_ORDER) or source.meaning.unit
            if order := _STATED.get(key(stated)[:4]):
                return order
            shown = orders_shown(self._texts[field].values)
        if not shown:
            for other, texts in self._texts.items():
                if other != field:
                    shown |= orders_shown(texts.values)
        return shown.pop() if len(shown) == 1 else None

    def _is_in_buddhist_era(self) -> bool:
        """A birth on 15/11/05 can be of either era, so it follows the table's other dates."""
        for field, texts in self._texts.items():
            heading = self._cells.plan.sources[field][0].column.name
            if field != "birth_date" and shows_buddhist_era(heading, texts.values, self._cells.today):
                return True
        return False

    def _parse_visit_date(self, text: str, order: Order | None) -> date:
        day = parse_past_date(text, today=self._cells.today, order=order)
        if day.year < _EARLIEST_REFERRAL_YEAR:
            message = _("{value} is read as {day}, which is too long ago. Write the year with four digits.")
            raise InputError(message.format(value=quoted(text), day=format_date(day)))
        return day

    def _refuse_another_calendar(self, source: Source, texts: Coded[str]) -> bool:
        cells, column, field = self._cells, source.column, source.meaning.field
        if cells.answers.answer(column.name, Topic.CALENDAR) == AS_SHOWN:
            return False
        is_recent = self._are_recent and field in ("referred_on", "appointment")
        calendar = other_calendar(
            column.name, texts.values, cells.today, is_birth=field == "birth_date", is_recent=is_recent
        )
        if calendar:
            message = _("{value} seems to be a date of the {calendar} calendar. Write it as a Gregorian date.")
            message = message.format(value="{value}", calendar=calendar)
            cells.refuse_cells(~texts.where(is_blank), column, message, Topic.CALENDAR)
        return bool(calendar)

    def _unswapped(self, source: Source, texts: Coded[str]) -> Coded[str]:
        """The column as it was typed, or with the dates that may be swapped refused until the user has said."""
        answer = self._cells.answers.answer(source.column.name, Topic.SWAPPED_DATES)
        if answer == AS_SHOWN or not _looks_swapped(texts):
            return texts
        swapped = [_swapped(text) for text in texts.values]
        if answer == SWAP:
            return Coded(texts.codes, swapped)
        in_doubt = np.array([new != old for new, old in zip(swapped, texts.values, strict=True)])
        message = _(
            "In {value}, a spreadsheet may have swapped the day and the month: every date with a day over 12 "
            "was left as text."
        )
        self._cells.refuse_cells(in_doubt[texts.codes], source.column, message, Topic.SWAPPED_DATES)
        return Coded(texts.codes, ["" if doubt else text for doubt, text in zip(in_doubt, texts.values, strict=True)])


def _either(first: str, second: str) -> str:
    """Two different dates are both kept, so that the row is refused and a person chooses."""
    if is_blank(first):
        return second
    if is_blank(second) or first == second:
        return first
    return f"{first}; {second}"


def _looks_swapped(texts: Coded[str]) -> bool:
    """A spreadsheet that expects the month first takes 03/11 for 11 March, and leaves 13/11 as text.

    So its real dates all have a day of 12 or less, and its texts all have a day over 12.
    """
    has_dates = has_texts = False
    for text in texts.values:
        if real := _ISO.fullmatch(text):
            if int(real[3]) > 12:
                return False
            has_dates = True
        elif shown_order(text):
            has_texts = True
        elif text.count("/") == 2:
            return False
    return has_dates and has_texts


def _swapped(text: str) -> str:
    real = _ISO.fullmatch(text)
    return f"{real[1]}-{real[3]}-{real[2]}" if real else text
