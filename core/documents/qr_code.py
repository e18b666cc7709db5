"""A QR code on the page."""

from typing import NamedTuple

from core.documents.blocks import Placed
from core.documents.qr_cells import Cells, qr_cells
from core.documents.sheet import Sheet

# In points: half a millimetre suits a cheap scanner and a worn printer, and 0.42 mm is the least that is used.
_CELL, _SMALLEST_CELL = 1.44, 1.2
_USUAL_WIDTH = 100
# Cells are whole dots of a 300 dpi printer, so that all come out alike.
_DOT = 0.24


class QrCode(NamedTuple):
    """Whoever places it leaves four cells of white on each side."""

    cells: Cells
    cell: float

    @property
    def width(self) -> float:
        return self.cells.width * self.cell

    def for_zoom(self, zoom: float) -> "QrCode":
        """On a page that is drawn smaller, the code shrinks only as far as it can still be read."""
        return self._replace(cell=max(_SMALLEST_CELL, round(self.cell * zoom / _DOT) * _DOT) / zoom)

    def place(self, width: float, room: float) -> Placed | None:
        def draw(sheet: Sheet, left: float, top: float) -> None:
            sheet.cells(self.cells.dark(), left + width - self.width, top, self.cell)

        return Placed(self.width, draw) if self.width <= room else None


def qr_code(digits: str) -> QrCode:
    cells = qr_cells(digits)
    cell = max(_SMALLEST_CELL, min(_CELL, _USUAL_WIDTH / cells.width // _DOT * _DOT))
    return QrCode(cells, cell)
