"""A PDF that goes to its file one object at a time, so that its length costs no memory.

reportlab formats every object. Its own document class is not used to collect them, since that keeps them all until
the end, and then joins them in memory.
"""

import hashlib
import zlib
from array import array
from collections.abc import Mapping
from typing import Any, BinaryIO

from reportlab.pdfbase import pdfdoc
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName, PDFStream, PDFText, PDFTrailer

# The bytes above 127 tell other programs that the file is not text.
_HEADER = b"%PDF-1.6\n%\xe2\xe3\xcf\xd3\n"
# reportlab asks a document how to encrypt each string. This one says not to.
_PLAIN: Any = pdfdoc.PDFDocument()


class Reference(str):
    """How one object names another."""

    @property
    def number(self) -> int:
        return int(self.partition(" ")[0])


class PdfFile:
    """The file is only ever added to, so it may be a pipe."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._length = 0
        self._digest = hashlib.sha256()
        self._offsets = array("Q")  # where each object starts; the first is number 1
        self._write(_HEADER)

    def reserve(self) -> Reference:
        """For an object that others must name before it can be written."""
        self._offsets.append(0)
        return Reference(f"{len(self._offsets)} 0 R")

    def add(self, entries: Mapping[str, object], reserved: Reference | None = None) -> Reference:
        return self._add(PDFDictionary(dict(entries)), reserved or self.reserve())

    def add_stream(self, content: bytes, **entries: object) -> Reference:
        dictionary = PDFDictionary({"Filter": PDFName("FlateDecode"), **entries})
        return self._add(PDFStream(dictionary, zlib.compress(content, 3)), self.reserve())

    def end(self, catalog: Reference, info: Reference) -> None:
        """Write the table by which a reader finds each object."""
        table_start, size = self._length, len(self._offsets) + 1
        self._write(b"xref\n0 %d\n0000000000 65535 f \n" % size)
        for offset in self._offsets:
            self._write(b"%010d 00000 n \n" % offset)
        fingerprint = PDFText(self._digest.hexdigest()[:16])
        trailer = PDFTrailer(table_start, Size=size, Root=catalog, Info=info, ID=PDFArray([fingerprint, fingerprint]))
        self._write(trailer.format(_PLAIN))

    def _add(self, content: PDFDictionary | PDFStream, reference: Reference) -> Reference:
        self._offsets[reference.number - 1] = self._length
        self._write(b"%d 0 obj\n%s\nendobj\n" % (reference.number, content.format(_PLAIN)))
        return reference

    def _write(self, content: bytes) -> None:
        self._file.write(content)
        self._digest.update(content)
        self._length += len(content)
