"""From launch to quitting: one desktop, the first run or sign-in, and one user's turn after another."""

import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from core.base.i18n import ENGLISH, language, set_language
from core.records.folder import Preferences, data_folder, holds_records, user_names
from ui.desktop.access.instance import Instance
from ui.desktop.access.sign_in import SignIn
from ui.desktop.theme import add_script_fonts, apply_theme

if TYPE_CHECKING:
    from core.records.clock import Clock
    from core.records.store import Store
    from ui.desktop.access.turn import Turn

_KNOCK_MS = 400
_AFTER_FIRST_PAINT_MS = 150


def run_session(app: QApplication) -> int:
    os.umask(0o077)  # for the files that Qt makes
    session = Session(app, data_folder())
    if not session.instance.claim():
        return 0
    app.setQuitOnLastWindowClosed(False)
    session.ended.connect(app.exit, Qt.ConnectionType.QueuedConnection)
    session.begin()
    code = app.exec()
    session.end()
    return code


class Session(QObject):
    ended = Signal()

    def __init__(self, app: QApplication, folder: Path, clock: "Clock | None" = None) -> None:
        super().__init__()
        self.app, self.folder, self.clock = app, folder, clock
        self.instance = Instance(folder)
        self.turn: Turn | None = None
        self.sign_in: SignIn | None = None
        self._looks: tuple[str, int] | None = None
        self._timer = QTimer(self, interval=_KNOCK_MS)
        self._timer.timeout.connect(self._answer_knock)
        app.commitDataRequest.connect(self.before_shutdown)

    def begin(self) -> None:
        self.follow_preferences()
        self._timer.start()
        if holds_records(self.folder):
            self.show_sign_in()
        else:
            QTimer.singleShot(0, self, self._first_run)

    def follow_preferences(self) -> bool:
        """True if the language or the text size has changed."""
        preferences = Preferences(self.folder)
        code = preferences.language or os.environ.get("MAMMOQUEUE_LANGUAGE", "")
        looks = code, min(max(preferences.text_percent, 100), 150)
        if looks == self._looks:
            return False
        self._looks = looks
        set_language(code)
        apply_theme(self.app, looks[1])
        if language() != ENGLISH or not "".join([preferences.clinic, *user_names(self.folder)]).isascii():
            add_script_fonts()
        return True

    def show_sign_in(self) -> None:
        self._end_turn()
        self.sign_in = dialog = SignIn(self.folder, self.clock)
        dialog.finished.connect(lambda: self.start_turn(dialog.outcome) if dialog.outcome else self.ended.emit())
        dialog.finished.connect(dialog.deleteLater)
        dialog.show()
        QTimer.singleShot(_AFTER_FIRST_PAINT_MS, dialog, lambda: _prepare_the_rest(dialog))

    def start_turn(self, store: "Store", page: str = "") -> None:
        from ui.desktop.access.turn import Turn

        self._end_turn(keep=store)
        self.sign_in, self.turn = None, Turn(self, store, page)

    def end(self) -> None:
        self._timer.stop()
        if self.turn:
            self.turn.back_up_at_closing()
        self._end_turn()
        self.instance.release()

    def before_shutdown(self) -> None:
        """Windows ends the program soon after this call returns, so `end` may never run."""
        if self.turn:
            self.turn.keep_work()
            self.turn.back_up_at_closing()

    def _end_turn(self, keep: "Store | None" = None) -> None:
        if turn := self.turn:
            self.turn = None
            turn.end()
            if turn.store is not keep:
                turn.store.close()

    def _first_run(self) -> None:
        from core.records.clock import system_clock
        from ui.desktop.access.first_run import first_run

        add_script_fonts()
        store = first_run(self.folder, self.clock or system_clock)
        if not holds_records(self.folder):
            self.ended.emit()
            return
        Preferences(self.folder).remember(language=language())
        self.follow_preferences()
        if store:
            self.start_turn(store)
        else:
            self.show_sign_in()

    def _answer_knock(self) -> None:
        if not self.instance.was_knocked_for():
            return
        for window in (self.turn and self.turn.window, self.sign_in, QApplication.activeModalWidget()):
            if window:
                window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
                window.raise_()
                window.activateWindow()


def _prepare_the_rest(dialog: SignIn) -> None:
    from ui.desktop.kit.qt_texts import translate_qt

    translate_qt()
    dialog.tasks.run(load_ahead, lambda _none: None)


def load_ahead(_progress: object = None) -> None:
    """While the password is being typed."""
    for module in ("core.records.access", "ui.desktop.access.turn", "ui.desktop.today.screen"):
        importlib.import_module(module)
