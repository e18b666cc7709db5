"""A QR code on the screen, which opens a call or a text on the user's own phone."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from core.documents.qr_cells import Cells, qr_cells
from ui.desktop.theme import scaled

_QUIET_CELLS = 4


class PhoneCode(QWidget):
    def __init__(self, name: str, size: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFixedSize(scaled(size), scaled(size))
        self._code: Cells | None = None

    def show_link(self, link: str) -> None:
        """With no link, it is blank."""
        self._code = qr_cells(link) if link else None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._code is None:
            return
        # Cells are whole pixels and always black on white, or a camera would not read them.
        cell = self.width() // (self._code.width + 2 * _QUIET_CELLS)
        edge = (self.width() - cell * self._code.width) // 2
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.white)
            for row, start, end in self._code.dark():
                left, top = edge + start * cell, edge + row * cell
                painter.fillRect(left, top, (end - start) * cell, cell, Qt.GlobalColor.black)
