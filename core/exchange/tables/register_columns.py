"""What a clinic's register says beside the findings: her date, her centre, and whether she is done."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from core.base.i18n import _
from core.exchange.tables.answers import LEAVE_OUT, READ, WHOLE_FILE, Topic
from core.exchange.tables.cells import Cells, Fault
from core.exchange.tables.coded import Coded, Flags, constant
from core.exchange.tables.date_columns import DateColumns
from core.exchange.tables.fields import RESULT_FIELDS
from core.exchange.tables.headings import is_heading_of
from core.exchange.tables.options import Purpose
from core.exchange.tables.stray_dates import refuse_stray_promises
from core.exchange.tables.table import Column
from core.exchange.tables.texts import Texts
from core.reading.dates import Order, parse_date
from core.reading.text import vocabulary, words_of
from core.triage.lexicon import BIRADS_CATEGORIES

# The BI-RADS categories that people also write for yes and no.
TICKS = ("0", "1", "2")


@dataclass(frozen=True)
class RegisterColumns:
    """`order` is that of the file's dates, for reading one in a status such as "DONE 12/11".

    `vague_fields` were known only by a heading that can also mean something else, such as "Date attended".
    """

    appointment: Coded[date | None]
    order: Order | None
    _texts: Texts
    vague_fields: frozenset[str] = frozenset()

    @cached_property
    def referred_from(self) -> Coded[str]:
        return self._by_row("referred_from")

    @cached_property
    def status(self) -> Coded[str]:
        """The text of a status column, or else of a remark that starts with a word such as DONE."""
        return self._by_row("status")

    def results(self, row: int) -> dict[str, str]:
        """The cells of the result columns that are not blank, by field."""
        return {field: text for field in self._result_fields if (text := self._texts.joined(field, row))}

    @cached_property
    def _result_fields(self) -> list[str]:
        return [field for field in RESULT_FIELDS if self._texts.has(field)]

    def _by_row(self, field: str) -> Coded[str]:
        texts = []
        for row in range(len(self.appointment.codes)):
            text = self._texts.joined(field, row)
            if not text and field == "status":
                text = next(filter(_says_done, self._texts.cells("note", row)), "")
            texts.append(text)
        return Coded(np.arange(len(texts), dtype=np.int32), texts)


def read_register_columns(cells: Cells, dates: DateColumns, texts: Texts, purpose: Purpose) -> RegisterColumns:
    if purpose is not Purpose.IMPORT:
        return RegisterColumns(constant(None, len(cells.table)), None, texts)

    def parse_appointment(text: str, order: Order | None) -> date | None:
        if " ".join(words_of(text)) in vocabulary("words")["no_appointment"]:
            return None
        return parse_date(text, today=cells.today, order=order)

    appointment, order = dates.read("appointment", parse_appointment), dates.order("referred_on")
    refuse_stray_promises(cells, ~appointment.where(bool), order)
    return RegisterColumns(appointment, order, texts, _vague_fields(cells))


def _vague_fields(cells: Cells) -> frozenset[str]:
    def is_settled(heading: str) -> bool:
        return heading in cells.table.options.fields or bool(cells.answers.answer(heading, Topic.COLUMN))

    vague = set()
    for column in cells.plan.columns_of("attended_on"):
        if column.name != "attended_on" and not is_settled(column.name):
            vague.add("attended_on")
    for column in cells.plan.columns_of("reference_birads"):
        is_bare = is_heading_of("only_a_mammogram", column.name)
        if is_bare and not is_settled(column.name) and not _shows_categories(column):
            vague.add("reference_birads")
    return frozenset(vague)


def _shows_categories(column: Column) -> bool:
    return any(text.lower() in BIRADS_CATEGORIES and text not in TICKS for text in column.coded().values)


def rows_left_out(cells: Cells, purpose: Purpose) -> Flags:
    """A hidden or struck-out row may be a patient who is done, or one whom a filter hides. Only the user knows."""
    table = cells.table
    left_out = np.zeros(len(table), bool)
    answer = cells.answers.answer(WHOLE_FILE, Topic.CLOSED_ROWS)
    if not table.closed or answer == READ:
        return left_out
    if purpose is not Purpose.IMPORT:
        message = _("Hidden or struck-out rows were read like the others: {rows}.")
        cells.notes.append(message.format(rows=table.listed(table.closed)))
    elif answer == LEAVE_OUT:
        left_out[list(table.closed)] = True
    else:
        message = _("This row is hidden or struck out. Say whether such rows are to be read.")
        for row in table.closed:
            cells.add(row, Fault("", "", message, Topic.CLOSED_ROWS))
    return left_out


def _says_done(text: str) -> bool:
    words = words_of(text)
    return bool(words) and words[0] in vocabulary("words")["done"]
