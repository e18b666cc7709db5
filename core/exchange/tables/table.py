"""A table as it was read: every cell is text, and every row knows its number in the file."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from math import nan

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from core.base.errors import InputError
from core.base.i18n import _
from core.exchange.tables.answers import LEAVE_OUT, Topic
from core.exchange.tables.coded import Coded, Floats, encode
from core.exchange.tables.options import ReadOptions
from core.reading.numbers import parse_number
from core.reading.text import is_blank, quoted, tidy

# Cells are kept joined by this, a block of rows to a string: a column costs little until somebody reads it.
CELL_END = "\0"
_PLAIN_NUMBERS = re.compile(r"[0-9.,eE+ \0-]*")
_R_BLANK = re.compile(r"(?<![^\0])NA(?![^\0])")
_SURE_DECIMAL_COMMA = re.compile(r",(?:(?:\d\d?|\d{4,})(?!\d)|(?<=(?<!\d)0,)\d)")
# How our own writer, and others, keep a spreadsheet from reading text as a formula or a number.
_GUARDED = re.compile(r"'('*\s*[=+\-@].*)|=\"(\d+)\"", re.S)
_LISTED_NAMES = 40
_LISTED_ROWS = 30


@dataclass(frozen=True)
class Column:
    """`unit` is what a row of units under the header says."""

    name: str
    unit: str
    blocks: list[str]
    rows: NDArray[np.int64]

    def cells(self) -> Iterator[str]:
        """Exactly as in the file."""
        return chain.from_iterable(block.split(CELL_END) for block in self.blocks)

    def texts(self) -> list[str]:
        texts = list(map(str.strip, self.cells()))
        if any("'" in block or '="' in block for block in self.blocks):
            return list(map(_unguarded, texts))
        return texts

    def text(self, row: int) -> str:
        """One of `texts`, without the memory that they would all take."""
        block = bisect_right(self._block_starts, row) - 1
        return _unguarded(_cells_in(self.blocks[block])[row - self._block_starts[block]].strip())

    @cached_property
    def _block_starts(self) -> list[int]:
        return list(accumulate((block.count(CELL_END) + 1 for block in self.blocks), initial=0))

    def coded(self) -> Coded[str]:
        return encode(self.cells(), len(self.rows))

    def without(self, pattern: re.Pattern[str]) -> "Column":
        """Less something that changes no cell's meaning, but would have every cell parsed by itself."""
        return replace(self, blocks=[pattern.sub("", block) for block in self.blocks])

    def has_decimal_comma(self) -> bool:
        return any("," in block and _SURE_DECIMAL_COMMA.search(block) for block in self.blocks)

    def plain_numbers(self) -> Floats | None:
        """The quick way, for a column of blanks and plain numbers that all have the same decimal mark."""
        comma, parts = any("," in block for block in self.blocks), []
        if comma and not self.has_decimal_comma():
            return None
        for block in self.blocks:
            if "N" in block:
                block = _R_BLANK.sub("", block)
            if not _PLAIN_NUMBERS.fullmatch(block) or (comma and "." in block):
                return None
            cells = (block.replace(",", ".") if comma else block).split(CELL_END)
            try:
                parts.append(
                    np.array([float(cell) if cell else nan for cell in cells] if "" in cells else cells, float)
                )
            except ValueError:
                return None
        numbers = np.concatenate(parts)
        return None if np.isinf(numbers).any() else numbers

    def numbers(self) -> Floats:
        """With nan for a blank, which statistics programs also write as “NaN”. Any other word is refused."""
        if (numbers := self.plain_numbers()) is not None:
            return numbers
        coded, comma, values = self.coded(), self.has_decimal_comma(), []
        for code, text in enumerate(coded.values):
            try:
                blank = is_blank(text) or tidy(text).lower() == "nan"
                values.append(nan if blank else parse_number(text, decimal_comma=comma))
            except InputError as error:
                raise self.refusal(int(np.argmax(coded.codes == code)), str(error)) from None
        return Coded(coded.codes, values).array(float)

    def refusal(self, index: int, message: str) -> InputError:
        return InputError(located(int(self.rows[index]), self.name, message), self.name)


@dataclass(frozen=True)
class Table:
    """`damaged` gives the refusal of each row, by index, that has too few or too many cells: read none of them.

    `damaged_cells` keeps such a row whole, for the person who mends it.
    `closed` says of each row that is so whether it is "hidden" or "struck_out".

    Where several sheets were read into one table, `sheets` has each row's sheet, and `details` gives, for a row of
    a sheet of details, the patient's row that it belongs to. `unread` has the texts of each sheet that names nobody.
    """

    all_columns: tuple[Column, ...]
    rows: NDArray[np.int64]
    damaged: dict[int, str]
    damaged_cells: dict[int, list[str]]
    options: ReadOptions
    title_rows: int = 0
    sheet: str = ""
    other_sheets: tuple[str, ...] = ()
    closed: dict[int, str] = field(default_factory=dict)
    sheets: Coded[str] | None = None
    details: dict[int, int] = field(default_factory=dict)
    unread: dict[str, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def sheet_of(self, row: int) -> str:
        return self.sheets[row] if self.sheets else self.sheet

    def located(self, row: int, column: str, message: str) -> str:
        """A message with the place of its cell in front. `row` is an index."""
        text = located(self.rows.item(row), column, message)
        return f"[{self.sheets[row]}] {text}" if self.sheets else text

    def row_name(self, row: int) -> str:
        return f"[{self.sheets[row]}] {self.rows[row]}" if self.sheets else str(self.rows[row])

    def listed(self, rows: Iterable[int]) -> str:
        """The first few of these rows, by their numbers in the file."""
        ordered = sorted(rows)
        names = ", ".join(map(self.row_name, ordered[:_LISTED_ROWS]))
        return f"{names}…" if len(ordered) > _LISTED_ROWS else names

    def cells_of(self, row: int) -> dict[str, str]:
        """By heading, without the empty ones."""
        cells = {}
        for column in self.all_columns:
            if text := column.text(row):
                cells[column.name] = text
        return cells

    @property
    def columns(self) -> list[Column]:
        """Without those that the user ignores."""
        ignored = set(map(_plain, self.options.ignore))
        kept = []
        for column in self.all_columns:
            answer = self.options.answers.answer(column.name, Topic.COLUMN)
            if _plain(column.name) not in ignored and answer != LEAVE_OUT:
                kept.append(column)
        return kept

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        return _find(self.columns, name)

    def with_options(self, options: ReadOptions) -> "Table":
        """The same cells, with other columns ignored, mapped or given a unit. A name that is not there is refused."""
        columns = list(self.all_columns)
        checked = structs.replace(
            options,
            ignore=tuple(_find(columns, name).name for name in options.ignore),
            fields={_find(columns, name).name: field for name, field in options.fields.items()},
            units={_find(columns, name).name: unit for name, unit in options.units.items()},
        )
        return replace(self, options=checked)


@lru_cache(maxsize=256)  # rows are mostly asked for in order, so this keeps one block of each column
def _cells_in(block: str) -> list[str]:
    return block.split(CELL_END)


def _unguarded(text: str) -> str:
    if guarded := _GUARDED.fullmatch(text):
        return guarded[1] or guarded[2]
    return text


def located(row: int, column: str, message: str) -> str:
    if not column:
        return _("Row {row}: {message}").format(row=row, message=message)
    return _("Row {row}, column {column}: {message}").format(row=row, column=column, message=message)


def _plain(name: str) -> str:
    return " ".join(tidy(name).casefold().replace("_", " ").split())


def _find(columns: list[Column], name: str) -> Column:
    for column in columns:
        if _plain(column.name) == _plain(name):
            return column
    names = ", ".join(column.name for column in columns[:_LISTED_NAMES]) + "…" * (len(columns) > _LISTED_NAMES)
    raise InputError(_("The table has no column {name}. It has: {names}.").format(name=quoted(name), names=names))


def distinct_names(header: list[str]) -> list[str]:
    """A name for every column, so that the user can point at one of two that share a heading."""
    names: dict[str, str] = {}
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.replace("\ufeff", "").split())
        while not name or _plain(name) in names:
            name = f"{name} [{number}]".lstrip()
        names[_plain(name)] = name
    return list(names.values())
