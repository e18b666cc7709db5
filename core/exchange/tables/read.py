"""The one reader of tables: CSV, TSV, xlsx, xls, ods and web pages, told apart by content and not by name."""

import codecs
import io
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from core.base.errors import InputError, SurroundingsError
from core.base.i18n import _, format_count
from core.base.progress import Progress, unwatched
from core.exchange.tables.delimited import DelimitedRows, decoded
from core.exchange.tables.header import HEAD_ROWS, find_header, is_unit_row, join_tiers
from core.exchange.tables.options import MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS, ReadOptions
from core.exchange.tables.sheets import explains_columns, holds_patients, names_patients, stack
from core.exchange.tables.table import CELL_END, Column, Table, distinct_names, located

if TYPE_CHECKING:
    from core.exchange.tables.workbook import Sheet, Workbook

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_KINDS = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x1f\x8b", b"SQLite format", b"{\\rtf", b"MSH|")
_JSON = (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r")
_WEB_PAGES = (b"<!doctype", b"<html", b"<table", b"<head", b"<body", b"<meta", b"<style", b"<div", b"<?xml")
_LARGEST_WEB_PAGE = 200_000_000
# The notes that a workbook shows when the pointer rests on a cell become a column of remarks.
_COMMENTS = "cell comments"
_BLOCK_ROWS = 500
_EMPTY: list[str] = []


class _NoRows(InputError):
    """An empty file is refused, but an empty sheet beside others is passed over."""


class OnlyAHeader(_NoRows):
    """A caller to whom an empty list is no fault can check that it is of the right kind."""

    def __init__(self, header: list[str]) -> None:
        super().__init__(_("The file has a header, but no rows under it."))
        self.header = header


def read_table(path: Path, options: ReadOptions | None = None, progress: Progress = unwatched) -> Table:
    """Of a workbook, one sheet is read."""
    return _read(path, options or ReadOptions(), progress, every_sheet=False)


def read_register(path: Path, options: ReadOptions | None = None, progress: Progress = unwatched) -> Table:
    """A table of patients. Of a workbook, every sheet is read, unless the options name one."""
    return _read(path, options or ReadOptions(), progress, every_sheet=True)


def _read(path: Path, options: ReadOptions, progress: Progress, every_sheet: bool) -> Table:
    try:
        with path.open("rb") as file:
            size, start = os.fstat(file.fileno()).st_size, file.peek(64)[:64]
            if size > MAX_FILE_BYTES:
                raise _too_large(MAX_FILE_BYTES)
            text_start = start.replace(b"\0", b"").lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16 + b" \t\r\n").lower()
            if start.startswith(_OTHER_KINDS) or text_start.startswith(_JSON):
                raise InputError(_("The file is not a table. Accepted: CSV, TSV, xlsx, xls and ods."))
            if start.startswith(_WORKBOOKS):
                table = _read_workbook(file, options, progress, every_sheet)
            elif text_start.startswith(_WEB_PAGES):
                table = _read_web_page(file, size, options)
            else:
                table = _read_text(file, size, options, progress)
            return table.with_options(options)
    except OSError as error:
        message = _("{file} could not be read: {cause}.")
        raise SurroundingsError(message.format(file=path, cause=error.strerror or error)) from error


def _too_large(limit: int) -> InputError:
    message = _("The file is larger than {limit} MB. Split it.")
    return InputError(message.format(limit=format_count(limit // 1_000_000)))


def _read_workbook(file: io.BufferedReader, options: ReadOptions, progress: Progress, every_sheet: bool) -> Table:
    from core.exchange.tables.workbook import Workbook

    book = Workbook(file)
    first = book.chosen(options.sheet)
    if first is None:
        raise InputError(_("The file is empty, or has no header row."))
    others = tuple(name for name in book.shown if name != first.name)
    if every_sheet and options.sheet is None:
        table = _read_every_sheet(book, first, options, progress)
    else:
        table = _read_sheet(first, options, progress)
    return replace(table, other_sheets=others)


def _read_sheet(sheet: "Sheet", options: ReadOptions, progress: Progress) -> Table:
    table = _build(iter(sheet), options, lambda done: progress(done, sheet.length))
    closed = {}
    if sheet.closed:
        for row, number in enumerate(table.rows.tolist()):
            if number in sheet.closed:
                closed[row] = sheet.closed[number]
    columns = table.all_columns
    comments = [sheet.comments.get(number, "") for number in table.rows.tolist()] if sheet.comments else []
    if any(comments):
        columns += (Column(_COMMENTS, "", [CELL_END.join(comments)], table.rows),)
    return replace(table, all_columns=columns, sheet=sheet.name, closed=closed)


def _read_every_sheet(book: "Workbook", first: "Sheet", options: ReadOptions, progress: Progress) -> Table:
    tables: list[Table] = []
    unread = {}
    names = [first.name, *(name for name in (*book.shown, *book.hidden) if name != first.name)]
    for name in names:
        sheet = first if name == first.name else book.sheet(name)
        try:
            table = _read_sheet(sheet, options, progress)
        except _NoRows:
            table = None
        if table and name in book.hidden:
            # Most hidden sheets hold the choices of drop-down lists. One with patients is like so many hidden rows.
            if names_patients(table):
                tables.append(replace(table, closed=dict.fromkeys(range(len(table)), "hidden")))
        elif table and (sheet is first or holds_patients(table, tables[0] if tables else table)):
            tables.append(table)
            if "patient_uid" in table.names:
                break  # the further sheets of our own export repeat its first
        elif name in book.shown and (table or not sheet.names_our_columns()):
            unread[name] = list(dict.fromkeys(cell for row in sheet for cell in row if cell))
    if not tables:
        return _read_sheet(first, options, progress)  # raises, and says why
    _check_rows(sum(map(len, tables)))
    unread = {name: texts for name, texts in unread.items() if not explains_columns(texts, tables[0])}
    return replace(stack(tables), unread=unread)


def _read_web_page(file: io.BufferedReader, size: int, options: ReadOptions) -> Table:
    from core.exchange.tables.web_page import rows_of_page

    if size > _LARGEST_WEB_PAGE:
        raise _too_large(_LARGEST_WEB_PAGE)
    text = decoded(file, options.encoding)
    if "<ss:Row" in text or "<Row" in text:
        raise InputError(_("The file is in the XML format of Excel 2003. Open it in Excel, and save it as xlsx."))
    return _build(iter(rows_of_page(text)), options, lambda _done: None)


def _read_text(file: io.BufferedReader, size: int, options: ReadOptions, progress: Progress) -> Table:
    if size > 2 * MAX_ROWS:  # counting line ends takes a moment; reading that many rows would take a minute
        _check_rows(sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b"")) - HEAD_ROWS)
        file.seek(0)
    rows = DelimitedRows(file, options.encoding)
    table = _build(iter(rows), options, lambda _done: progress(file.tell() if size else 0, size))
    last = table.damaged_cells.get(len(table) - 1)
    if rows.ends_mid_line and last and len(last) < len(table.all_columns):
        message = _("The file seems cut off: it ends in the middle of row {row}. Copy or save it again.")
        raise InputError(message.format(row=table.rows[-1]))
    return table


def _check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(_("The file has more than {limit} rows. Split it.").format(limit=format_count(MAX_ROWS)))


def _build(rows: Iterator[list[str]], options: ReadOptions, report: Callable[[int], None]) -> Table:
    head = _first_rows(rows, options)
    at = options.header_row - 1 if options.header_row else find_header(head)
    if at is None or not 0 <= at < len(head) or not any(head[at]):
        raise _NoRows(_("The file is empty, or has no header row."))
    at, header = join_tiers(head, at)
    start = at + 1
    units: list[str] = []
    if start < len(head) and is_unit_row(head[start]):
        units = head[start]
        start += 1

    body = _Body(header, head[start:], first_number=start + 1)
    rows = chain(head[start:], rows)
    while block := list(islice(rows, _BLOCK_ROWS)):
        body.add(block)
        _check_rows(len(body.numbers))
        report(body.next_number - 1)
    if not body.numbers:
        raise OnlyAHeader(header)

    numbers = np.array(body.numbers, np.int64)
    columns = []
    for index, name in enumerate(distinct_names(header)):
        blocks = body.blocks[index]
        has_cells = any(block.strip(CELL_END + " ") for block in blocks)
        if header[index].strip() or has_cells:
            unit = units[index].strip() if index < len(units) else ""
            columns.append(Column(name, unit, blocks, numbers))
    has_a_title = any(map(any, head[:at]))
    return Table(tuple(columns), numbers, body.damaged, body.damaged_cells, options, at if has_a_title else 0)


def _first_rows(rows: Iterator[list[str]], options: ReadOptions) -> list[list[str]]:
    """Enough rows to find the header in. Any number of empty rows may stand above the first that has a cell."""
    head: list[list[str]] = []
    for row in islice(rows, MAX_ROWS):
        if any(row):
            head.append(row)
            break
        head.append(_EMPTY)
    head += islice(rows, min(HEAD_ROWS + max(options.header_row or 0, 0), MAX_ROWS))
    if any(len(row) > MAX_COLUMNS for row in head):
        raise InputError(_("The file has more than {limit} columns.").format(limit=format_count(MAX_COLUMNS)))
    return head


class _Body:
    """Gathers the rows under the header into columns."""

    def __init__(self, header: list[str], sample: Iterable[list[str]], first_number: int) -> None:
        self._header, self._width = header, len(header)
        self._named = max(number for number, cell in enumerate(header, 1) if cell)
        # Some programs end the header, or else every other row, with a spare delimiter. Only a habit of the whole
        # file is trusted: one row that is a cell too long has more likely been shifted by a stray comma.
        lengths = Counter(len(row) for row in sample if any(row))
        self._usual = next((length for length, seen in lengths.items() if seen > max(1, 0.9 * lengths.total())), 0)
        self.blocks: list[list[str]] = [[] for _cell in header]
        self.numbers: list[int] = []
        self.damaged: dict[int, str] = {}
        self.damaged_cells: dict[int, list[str]] = {}
        self.next_number = first_number

    def add(self, rows: list[list[str]]) -> None:
        first, width = self.next_number, self._width
        self.next_number += len(rows)
        if set(map(len, rows)) == {width} and all(map(str.strip, map("".join, rows))) and self._header not in rows:
            self.numbers += range(first, self.next_number)
        else:
            rows = list(self._sift(rows, first))
        if rows:
            for blocks, cells in zip(self.blocks, zip(*rows, strict=True), strict=True):
                text = CELL_END.join(cells)
                if text.count(CELL_END) >= len(cells):
                    text = CELL_END.join(cell.replace(CELL_END, "") for cell in cells)
                blocks.append(text)

    def _sift(self, rows: list[list[str]], first: int) -> Iterator[list[str]]:
        """Drop blank rows and repeats of the header, and mark the rows that do not fit under it."""
        width = self._width
        for number, row in enumerate(rows, first):
            if row == self._header or not "".join(row).strip():
                continue
            fits = len(row) == width or (len(row) == self._usual >= self._named and not "".join(row[width:]).strip())
            if not fits:
                message = _("It has {found} cells, but the header has {wanted}. Look for a missing or stray separator.")
                self.damaged[len(self.numbers)] = located(number, "", message.format(found=len(row), wanted=width))
                self.damaged_cells[len(self.numbers)] = row
            self.numbers.append(number)
            yield row if len(row) == width else (row + [""] * width)[:width]
