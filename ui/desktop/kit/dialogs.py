"""Dialogs: forms, messages and questions."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QScreen, QShowEvent
from PySide6.QtWidgets import QApplication, QDialog, QPushButton, QWidget

from core.base.errors import Refusal
from core.base.i18n import _
from ui.desktop.kit.controls import Fields, button, shown_beside
from ui.desktop.kit.layout import STRETCH, Part, column, row, scrolling
from ui.desktop.kit.notices import Banner
from ui.desktop.kit.text import Text, for_screen
from ui.desktop.theme import scaled

_TITLE_BAR = 32


class Dialog(QDialog):
    """A title, some parts, and buttons. Enter runs `submit`; if that is refused, the dialog says why and stays.

    More parts go into `body`, and more buttons, on the left, into `extra`. An empty `cancel` leaves that button out.
    `fields` are named as refusals name them.
    """

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        *parts: Part,
        accept: str = "",
        submit: Callable[[], object] | None = None,
        fields: Fields | None = None,
        cancel: str | None = None,
        width: int = 440,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(min(scaled(width), self.screen().availableGeometry().width() - 40))
        self._submit, self.fields = submit, fields or {}
        self.problem = Banner("", "danger")
        self.body, self.extra = column(*parts, gap=10), row()
        self.accept_button = button(accept or _("OK"), self.submit, "primary")
        self.accept_button.setDefault(True)
        self._buttons = [self.accept_button]
        if cancel != "":
            self.cancel_button = button(cancel or _("Cancel"), self.reject)
            self.cancel_button.setAutoDefault(True)  # Enter on a focused Cancel must cancel
            self._buttons.insert(0, self.cancel_button)
        buttons = row(self.extra, STRETCH, *self._buttons)
        self._frame = column(Text(title, "title"), (self.body, 1), self.problem, buttons, gap=12, margin=18)
        self._scrolls = False
        self.setLayout(self._frame)

    def submit(self) -> None:
        self.problem.say("")
        try:
            if self._submit:
                self._submit()
        except Refusal as refusal:
            self.refused(refusal)
        else:
            self.accept()

    def refused(self, refusal: Refusal) -> None:
        if not shown_beside(refusal, self.fields):
            self.problem.say(for_screen(str(refusal)))

    def ask(self) -> bool:
        """Show it and wait. True if it was accepted."""
        accepted = self.exec() == QDialog.DialogCode.Accepted
        if parent := self.parentWidget():
            parent.activateWindow()  # X11 loses the keyboard when two dialogs close at once
        self.deleteLater()
        return accepted

    def showEvent(self, event: QShowEvent) -> None:
        self._fit_height()
        self._order_tab_stops()
        # A double click opens this dialog with its first click. The second would answer it before it has been read.
        self._ignore_clicks(True)
        QTimer.singleShot(QApplication.doubleClickInterval(), self, lambda: self._ignore_clicks(False))
        super().showEvent(event)

    def _ignore_clicks(self, ignored: bool) -> None:
        for one in self._buttons:
            one.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, ignored)

    def _order_tab_stops(self) -> None:
        """Qt would put the parts that were added later behind the buttons, in the tab order and for the first focus."""
        buttons = [one for one in self.findChildren(QPushButton) if self.extra.indexOf(one) >= 0] + self._buttons
        stops = [one for one in self._tab_stops() if one not in buttons]
        for before, after in pairwise([*stops[-1:], *buttons]):
            self.setTabOrder(before, after)
        first = next((one for one in stops if one.isVisibleTo(self) and one.isEnabled()), None)
        if first and not self.focusWidget() and not isinstance(first, QPushButton):
            first.setFocus()

    def _tab_stops(self) -> Iterator[QWidget]:
        one = self.nextInFocusChain()
        while one and one is not self:
            if one.focusPolicy() & Qt.FocusPolicy.TabFocus and not one.focusProxy() and one.window() is self:
                yield one
            one = one.nextInFocusChain()

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() is QEvent.Type.LayoutRequest and self.isVisible():
            self._fit_height()
        return handled

    def _fit_height(self) -> None:
        """Qt does not make a window taller for text that wraps, and would squash its controls instead."""
        needed, room = self._frame.totalMinimumHeightForWidth(self.width()), _room_on(self.screen())
        if needed > room and not self._scrolls:
            self._let_body_scroll()
        self.resize(self.width(), min(max(self.height(), needed), room))

    def _let_body_scroll(self) -> None:
        """Large text can make a long form taller than the screen. Its buttons must stay within reach."""
        self._scrolls, focused = True, self.focusWidget()
        self._frame.removeItem(self.body)
        self.body.setParent(None)
        area = scrolling(self.body)
        self._frame.insertWidget(1, area, 1)
        area.show()
        self._frame.activate()
        if focused:
            focused.setFocus()
        self._order_tab_stops()


def _room_on(screen: QScreen) -> int:
    return screen.availableGeometry().height() - _TITLE_BAR


def tell(parent: QWidget | None, title: str, message: str) -> None:
    Dialog(parent, title, Text(message), cancel="").ask()


def confirm(
    parent: QWidget | None, title: str, question: str, accept: str, submit: Callable[[], object] | None = None
) -> bool:
    """Cancel has the focus, so that a stray Enter does no harm."""
    dialog = Dialog(parent, title, Text(question), accept=accept, submit=submit)
    dialog.cancel_button.setFocus()
    return dialog.ask()
