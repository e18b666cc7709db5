"""The pages that every document is drawn on, in points."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import BinaryIO

from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName, PDFString

from core.base.i18n import _
from core.documents.embedding import embed_font
from core.documents.pdf_file import PdfFile, Reference
from core.documents.shaping import Shaped, named_characters

Point = tuple[float, float]
# A shade of grey from 0, black, to 1, white. Only plots use colour, as shares of red, green and blue.
Ink = float | tuple[float, float, float]
BLACK, GREY, RULE, TINT, WHITE = 0.0, 0.3, 0.6, 0.93, 1.0


class Sheet:
    """Shapes are written as ready operators, since reportlab's number formatting would cost most of a slip's time."""

    def __init__(self, size: Point, title: str = "", file: BinaryIO | None = None) -> None:
        """With a `file`, each page is written to it as it ends. Without one, `pdf` gives the whole document."""
        self.title, self._size = title, size
        self._memory = BytesIO()
        self._pdf = PdfFile(file or self._memory)
        # Every page names these two, which are known only after the last page.
        self._page_list, self._resources = self._pdf.reserve(), self._pdf.reserve()
        self._pages: list[Reference] = []
        self._operators: list[str] = []
        self._put = self._operators.append
        self._glyphs: dict[str, set[tuple[int, str]]] = defaultdict(set)
        self._missing: set[str] = set()

    def zoom(self, factor: float) -> None:
        """Scale the rest of this page."""
        self._put(f"{factor} 0 0 {factor} 0 0 cm")

    def text(self, line: Shaped, x: float, y: float, size: float, shade: float = BLACK, upright: bool = False) -> None:
        """`y` is the baseline. Upright text reads from the bottom of the page to the top."""
        matrix = f"0 {size:.2f} {-size:.2f} 0" if upright else f"{size:.2f} 0 0 {size:.2f}"
        self._put(f"BT {shade} g {matrix} {x:.2f} {y:.2f} Tm")
        self._missing.update(line.missing)
        for run in line.runs:
            self._glyphs[run.font].update(run.glyphs)
            self._put(f"/{run.font} 1 Tf {run.operators}")
        self._put("ET")

    def line(self, points: Sequence[Point], weight: float = 0.5, shade: Ink = BLACK, dash: str = "") -> None:
        self._put(f"{weight} w {_ink(shade).upper()} [{dash}] 0 d 1 j {_path(points)} S")

    def polygon(self, points: Sequence[Point], fill: Ink, weight: float) -> None:
        self._paint(f"{_path(points)} h", fill, weight)

    def box(self, x: float, y: float, size: Point, fill: Ink | None, weight: float = 0, radius: float = 0) -> None:
        """From its lower left corner."""
        left, bottom, right, top = x, y, x + size[0], y + size[1]
        if not radius:
            self._paint(f"{x:.2f} {y:.2f} {size[0]:.2f} {size[1]:.2f} re", fill, weight)
            return
        path = f"{left + radius:.2f} {bottom:.2f} m"
        near = radius * 0.448  # where a Bézier curve's handles lie for a quarter circle
        for x, y, dx, dy in ((right, bottom, -1, 0), (right, top, 0, -1), (left, top, 1, 0), (left, bottom, 0, 1)):
            path += f" {x + dx * radius:.2f} {y + dy * radius:.2f} l {x + dx * near:.2f} {y + dy * near:.2f}"
            path += f" {x + dy * near:.2f} {y - dx * near:.2f} {x + dy * radius:.2f} {y - dx * radius:.2f} c"
        self._paint(f"{path} h", fill, weight)

    def circle(self, x: float, y: float, radius: float, fill: Ink | None, weight: float = 0) -> None:
        self.box(x - radius, y - radius, (2 * radius, 2 * radius), fill, weight, radius)

    def cells(self, stretches: Iterable[tuple[int, int, int]], x: float, top: float, cell: float) -> None:
        """Black stretches of a grid, each (row, start, end), as one path so that no hairline shows between them."""
        path = " ".join([f"{start} {row} {end - start} 1 re" for row, start, end in stretches])
        self._put(f"q 0 g {cell:.3f} 0 0 {-cell:.3f} {x:.2f} {top:.2f} cm {path} f Q")

    def _paint(self, path: str, fill: Ink | None, weight: float) -> None:
        operator = "S" if fill is None else "B" if weight else "f"
        self._put(f"{weight} w {BLACK} G {_ink(fill or 0)} [] 0 d {path} {operator}")

    def end_page(self) -> None:
        contents = self._pdf.add_stream("\n".join(self._operators).encode("ascii"))
        self._operators.clear()
        page = {
            "Type": PDFName("Page"),
            "Parent": self._page_list,
            "MediaBox": PDFArray([0, 0, *self._size]),
            "Resources": self._resources,
            "Contents": contents,
        }
        self._pages.append(self._pdf.add(page))

    def finish(self) -> None:
        """Write all that follows the last page."""
        pdf = self._pdf
        fonts = {name: embed_font(pdf, name, glyphs) for name, glyphs in self._glyphs.items()}
        pdf.add({"Font": PDFDictionary(fonts)}, self._resources)
        pdf.add({"Type": PDFName("Pages"), "Kids": PDFArray(self._pages), "Count": len(self._pages)}, self._page_list)
        catalog = {
            "Type": PDFName("Catalog"),
            "Pages": self._page_list,
            "ViewerPreferences": PDFDictionary({"PrintScaling": PDFName("None")}),
        }
        info = {
            "Title": PDFString(self.title),
            "Subject": PDFString(self._subject()),
            "Creator": PDFString("MammoQueue"),
        }
        pdf.end(pdf.add(catalog), pdf.add(info))

    def pdf(self) -> bytes:
        """Finish a sheet that was given no file."""
        self.finish()
        return self._memory.getvalue()

    def _subject(self) -> str:
        """The document's subject warns of any character that no font has, for the preview to show."""
        if not self._missing:
            return ""
        message = _("No font has {characters}. Its number is printed in its place.")
        return message.format(characters=named_characters(sorted(self._missing)))


def _ink(ink: Ink) -> str:
    """The operator that fills with it. In capitals, it strokes."""
    if isinstance(ink, tuple):
        red, green, blue = ink
        return f"{red} {green} {blue} rg"
    return f"{ink} g"


def _path(points: Sequence[Point]) -> str:
    return " ".join([f"{x:.2f} {y:.2f} {'l' if index else 'm'}" for index, (x, y) in enumerate(points)])
