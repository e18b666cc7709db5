"""What the workbook library does not tell of an xlsx or ods file: how far a sheet reaches, closed rows and notes.

The library gives memory to every cell from a sheet's first to its last, so one stray cell far away must be found first.
"""

import posixpath
import re
import string
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from core.base.errors import InputError
from core.base.i18n import _, format_count
from core.exchange.tables.options import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES

HIDDEN, STRUCK_OUT = "hidden", "struck_out"

# So many cells cost little, however empty they are. A larger sheet must hold something: a filled cell takes some
# 30 bytes of XML, so a sheet with more cells than bytes is over 96% empty.
_ALWAYS_ALLOWED = 500_000
_BLOCK_BYTES = 1 << 20
# The extent that a sheet declares can be wrong. Only in a large sheet is it trusted, to save time.
_TRUSTED_FROM_BYTES = 20_000_000
_DECLARED_EXTENT = re.compile(rb'<dimension ref="(?:\w++:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<(?:\w{1,9}:)?c r="([A-Z]{1,3})(\d{1,9})"([^<>/]*+)>\s*+<(?:\w{1,9}:)?[vfi]')
_ROW = re.compile(rb'<(?:\w{1,9}:)?row r="(\d{1,9})"([^<>]*+)>')
_IS_HIDDEN = re.compile(rb'hidden="(?:1|true)"')
_STYLE = re.compile(rb' s="(\d{1,9})"')


def inspect(archive: ZipFile) -> dict[str, dict[int, str]]:
    """Refuse a workbook that is too large. Return each sheet's hidden and struck-out rows, by their numbers."""
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        message = _("The workbook unpacks to more than {limit} MB. Save it as CSV, or split it.")
        raise InputError(message.format(limit=format_count(MAX_UNPACKED_BYTES // 1_000_000)))
    if "content.xml" in archive.namelist():
        with archive.open("content.xml") as content:
            return _OdsSheets(archive.getinfo("content.xml").file_size).read(content)

    struck_styles, names = _struck_styles(archive), _sheet_names(archive)
    closed = {}
    for member in archive.infolist():
        if member.filename in names or re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
            with archive.open(member) as sheet:
                closed[names.get(member.filename, "")] = _inspect_xlsx_sheet(sheet, member.file_size, struck_styles)
    return closed


def comments_in(archive: ZipFile) -> dict[str, dict[int, str]]:
    """The notes on the cells of each sheet of an xlsx file, by row number."""
    comments: dict[str, dict[int, str]] = {}
    for file, name in _sheet_names(archive).items():
        for kind, target in _related(archive, file).values():
            if not kind.endswith("/comments"):
                continue
            root = ElementTree.fromstring(archive.read(target))
            authors = [f"{author.text}:" for author in root.iterfind("{*}authors/{*}author")]
            by_row = comments.setdefault(name, {})
            for comment in root.iterfind("{*}commentList/{*}comment"):
                text = "".join(piece.text or "" for piece in comment.iterfind(".//{*}t"))
                for author in authors:
                    text = text.removeprefix(author)
                row = int(comment.get("ref", "A0").partition(":")[0].lstrip(string.ascii_uppercase))
                by_row[row] = f"{by_row.get(row, '')}\n{text.strip()}".strip()
    return comments


def _related(archive: ZipFile, file: str) -> dict[str, tuple[str, str]]:
    """The kind and the name of each file that this one points to, by the id that it uses for it."""
    folder, name = posixpath.split(file)
    listing = f"{folder}/_rels/{name}.rels"
    related = {}
    for one in ElementTree.fromstring(archive.read(listing)) if listing in archive.namelist() else ():
        target = posixpath.normpath(posixpath.join("/", folder, one.get("Target", "")))
        related[one.get("Id", "")] = (one.get("Type", ""), target.removeprefix("/"))
    return related


def _most_cells(xml_bytes: int) -> int:
    return min(max(xml_bytes, _ALWAYS_ALLOWED), MAX_SHEET_CELLS)


def check_extent(last_column: int, last_row: int, xml_bytes: int) -> None:
    if last_column * last_row <= _most_cells(xml_bytes):
        return
    from xlsxwriter.utility import xl_col_to_name

    cell = f"{xl_col_to_name(min(last_column, 16_384) - 1)}{last_row}"
    if xml_bytes >= MAX_SHEET_CELLS:
        message = _("A sheet reaches to cell {cell}, over {limit} cells. Save it as CSV, or split it.")
        raise InputError(message.format(cell=cell, limit=format_count(MAX_SHEET_CELLS)))
    message = _("A sheet is nearly empty, but reaches to cell {cell}. Delete the stray cells far from the table.")
    raise InputError(message.format(cell=cell))


def _inspect_xlsx_sheet(sheet: IO[bytes], size: int, struck_styles: set[int]) -> dict[int, str]:
    closed: dict[int, str] = {}
    last_column = last_row = 0
    extent_is_known = False
    for block in _whole_rows(sheet):
        if size >= _TRUSTED_FROM_BYTES and (declared := _DECLARED_EXTENT.search(block, 0, 10_000)):
            extent_is_known = _column_number(declared[1]) * int(declared[2]) <= _most_cells(size)
        cells = _FILLED_CELL.findall(block) if struck_styles or not extent_is_known else []
        if cells:
            last_column = max(last_column, *map(_column_number, {letters for letters, _row, _rest in cells}))
            last_row = max(last_row, *map(int, {row for _letters, row, _rest in cells}))
            check_extent(last_column, last_row, size)
        for _letters, row, attributes in cells if struck_styles else ():
            style = _STYLE.search(attributes)
            if style and int(style[1]) in struck_styles:
                closed[int(row)] = STRUCK_OUT
        if b"hidden=" in block:
            for row, attributes in _ROW.findall(block):
                if _IS_HIDDEN.search(attributes):
                    closed[int(row)] = HIDDEN
    return closed


def _whole_rows(sheet: IO[bytes]) -> Iterator[bytes]:
    """The sheet's XML in blocks that each end with a row, so that no tag is cut."""
    rest = b""
    while more := sheet.read(_BLOCK_BYTES):
        block, end, rest = (rest[-_BLOCK_BYTES:] + more).rpartition(b"row>")
        yield block + end
    yield rest


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _sheet_names(archive: ZipFile) -> dict[str, str]:
    """By the name of the sheet's file in the archive."""
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    files = {id_: target for id_, (_kind, target) in _related(archive, "xl/workbook.xml").items()}
    names = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        for attribute, value in sheet.attrib.items():
            if attribute.endswith("}id") and value in files:
                names[files[value]] = sheet.get("name", "")
    return names


def _struck_styles(archive: ZipFile) -> set[int]:
    """The numbers of the cell styles whose font has a line through it."""
    xml = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    if b"strike" not in xml:
        return set()
    styles = ElementTree.fromstring(xml)
    struck_fonts = set()
    for number, font in enumerate(styles.iterfind("{*}fonts/{*}font")):
        strike = font.find("{*}strike")
        if strike is not None and strike.get("val") not in ("0", "false"):
            struck_fonts.add(str(number))
    formats = styles.iterfind("{*}cellXfs/{*}xf")
    return {number for number, style in enumerate(formats) if style.get("fontId") in struck_fonts}


class _OdsSheets:
    """Walks through an ods file's content. A row or a cell there can say that it is repeated a million times."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._closed: dict[str, dict[int, str]] = {}
        self._struck_styles: set[str] = set()
        self._style = self._sheet = ""
        self._first_row = self._last_row = self._column = self._last_column = 0
        self._is_hidden = False

    def read(self, content: IO[bytes]) -> dict[str, dict[int, str]]:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        # ParseFile would unpack 2 KB at a time. Each time, this thread lets go of the interpreter and takes it straight
        # back, and Python then never makes it give way to the window's thread.
        while block := content.read(_BLOCK_BYTES):
            parser.Parse(block)
        parser.Parse(b"", True)
        return self._closed

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self._column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                self._filled_cell(attributes.get("table:style-name"))
        elif tag == "table:table-row":
            self._first_row = self._last_row + 1
            self._last_row += int(attributes.get("table:number-rows-repeated", 1))
            self._column = 0
            self._is_hidden = attributes.get("table:visibility", "visible") != "visible"
        elif tag == "table:table":
            self._sheet = attributes.get("table:name", "")
            self._last_row = self._last_column = 0
        elif tag == "style:style":
            self._style = attributes.get("style:name", "")
        elif tag == "style:text-properties" and attributes.get("style:text-line-through-style", "none") != "none":
            self._struck_styles.add(self._style)

    def _filled_cell(self, style: str | None) -> None:
        self._last_column = max(self._last_column, self._column)
        check_extent(self._last_column, self._last_row, self._size)
        if self._is_hidden or style in self._struck_styles:
            rows = range(self._first_row, self._last_row + 1)
            how = HIDDEN if self._is_hidden else STRUCK_OUT
            self._closed.setdefault(self._sheet, {}).update(dict.fromkeys(rows, how))
