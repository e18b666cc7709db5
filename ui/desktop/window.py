"""The main window: navigation, reminders, the screen in front and the status bar."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from core.base.i18n import _
from core.base.progress import Progress
from ui.desktop.desk import Desk, Screen, Window
from ui.desktop.kit.controls import button, literal, shortcut
from ui.desktop.kit.date_order import DateOrder
from ui.desktop.kit.icons import set_icon
from ui.desktop.kit.keys import Key
from ui.desktop.kit.layout import STRETCH, Flow, boxed, column, row
from ui.desktop.kit.menus import MenuButton
from ui.desktop.kit.qt_texts import translate_qt
from ui.desktop.kit.text import Text
from ui.desktop.pages import PAGES
from ui.desktop.theme import add_script_fonts, restyle, scaled

if TYPE_CHECKING:
    from core.records.store import Store

_NOTICE_MS = 12_000
_SETTLE_MS = 300
_WATCH_DATE_MS = 60_000
_SHOW_THE_DAY = ("today", "worklist", "history", "capacity", "record")


class MainWindow(Window):
    """One signed-in user's window. Whoever opens it fills `account_menu`, and may add reminders."""

    def __init__(self, store: "Store", page: str = "today") -> None:
        super().__init__()
        add_script_fonts()
        translate_qt()
        self.setWindowTitle("MammoQueue")
        self.resize(1366, 700)
        self.desk = Desk(store, self)
        self.date_order = DateOrder(self, store)
        self._came_from = "today"
        self._as_of = store.today()
        self._screens: dict[str, Screen] = {}
        self._buttons: dict[str, QPushButton] = {}
        self._stack = column()  # a QStackedWidget would measure every hidden screen at each key press
        self._stack.setContentsMargins(10, 8, 10, 8)
        self._account = MenuButton(store.user.name)
        self.account_menu = self._account.menu()
        self.notice, self._clinic = Text("", "strong", wrap=False), Text("", "caption", wrap=False)
        self.notice.setMinimumWidth(1)
        self._notice_timer = QTimer(self, singleShot=True, interval=_NOTICE_MS)
        self._notice_timer.timeout.connect(self.notice.clear)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setContentsMargins(10, 0, 10, 0)
        self.statusBar().addWidget(self.notice, 1)
        self.statusBar().addPermanentWidget(self._clinic)
        self.setCentralWidget(boxed(column(self._navigation(), (self._stack, 1), gap=0)))
        self.desk.changed.connect(self._refresh)
        self.date_watch = QTimer(self, interval=_WATCH_DATE_MS)
        self.date_watch.timeout.connect(self._follow_the_date)
        self.date_watch.start()
        self.go(page)

    @property
    def screen_in_front(self) -> Screen:
        return self._screens[self.page]

    def go(self, page: str) -> Screen:
        self._build(page)
        if self.page and self.page != page:
            self.screen_in_front.leave()
            self._came_from = self.page if PAGES[self.page].in_navigation else self._came_from
        self.page = page
        for name, screen in self._screens.items():
            if name != page:
                screen.hide()
        self.screen_in_front.show()
        self._mark_current()
        self.screen_in_front.setFocus()
        self._refresh()
        return self.screen_in_front

    def _build(self, page: str) -> None:
        if page not in self._screens:
            self._screens[page] = screen = _screen_class(page)(self.desk)
            screen.hide()
            self._stack.addWidget(screen)

    def go_back(self) -> None:
        self.go(self._came_from)

    def start_background_work(self) -> None:
        """Once the window is up: load the first slip and the other screens, and start the reminders."""
        QTimer.singleShot(_SETTLE_MS, self, lambda: self.desk.run(_warm_up, lambda _none: self._start_watching()))

    def _start_watching(self) -> None:
        from core.records.roles import Permission
        from ui.desktop.admin.review_reminder import ReviewReminder
        from ui.desktop.booking.daily_round import DailyRound
        from ui.desktop.lab.watcher import AnalyserWatcher

        if self.desk.store.may(Permission.ASSESS):
            # The form is the largest screen. Building it and showing it at one go would be a noticeable pause.
            # It comes before the background work, beside which it would take three times as long.
            self._build("assess")
            ReviewReminder(self.desk)
        AnalyserWatcher.of(self.desk)
        DailyRound(self.desk)

    def notify(self, message: str) -> None:
        self.notice.setText(message)
        self._notice_timer.start()

    def add_reminder(self, reminder: QWidget) -> None:
        """Reminders stand in the status bar, where they take no room from the form."""
        self.statusBar().insertPermanentWidget(1, reminder)

    def show_pdf(self, title: str, file_name: str, make: Callable[[Progress], bytes]) -> None:
        from ui.desktop.shared.papers.preview import show_pdf

        show_pdf(self.desk, title, file_name, make)

    def show_slip(self, number: str, version: int | None) -> None:
        from ui.desktop.shared.papers.preview import show_slip

        show_slip(self.desk, number, version)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.screen_in_front.leave()
        self.desk.tasks.close()
        self.closed.emit()
        super().closeEvent(event)

    def _refresh(self) -> None:
        self._clinic.setText(self.desk.store.clinic.name)
        self.desk.attempt(self.screen_in_front.refresh)

    def _follow_the_date(self) -> None:
        """A window left open overnight must not show yesterday's lists. A form that is being filled is left alone."""
        today = self.desk.store.today()
        if today != self._as_of and self.page in _SHOW_THE_DAY:
            self._refresh()
        self._as_of = today

    def _mark_current(self) -> None:
        current = self._buttons.get(self.page)
        for name, made in self._buttons.items():
            restyle(made, "current", made is current)
            if PAGES[name].icon and _has_room():
                set_icon(made, PAGES[name].icon, "brand" if made is current else "paper")

    def _navigation(self) -> QFrame:
        menus: dict[str, QPushButton] = {}
        for name, page in PAGES.items():
            if not page.in_navigation or (page.needs and not self.desk.store.may(page.needs)):
                continue
            show: Callable[[], object] = partial(self.go, name)
            if page.menu:
                if page.menu not in menus:
                    menus[page.menu] = MenuButton(_(page.menu))
                menus[page.menu].menu().addAction(literal(_(page.title)), show)
                self._buttons[name] = menus[page.menu]
            else:
                self._buttons[name] = button(_(page.title), show)
                self._buttons[name].setToolTip(page.key)
                shortcut(self, page.key, show)
        bar = QFrame()
        bar.setObjectName("navigation")
        pages = Flow(*dict.fromkeys(self._buttons.values()), gap=2)
        ends = row(button(_("Help"), self._show_manual, key=Key.HELP), self._account, gap=2)
        brand = [Text("MammoQueue", "title", wrap=False)] if _has_room() else []
        layout = row(*brand, (column(STRETCH, pages, STRETCH, gap=0), 1), ends, gap=18)
        layout.setContentsMargins(14, 5, 10, 5)
        bar.setLayout(layout)
        return bar

    def _show_manual(self) -> None:
        from ui.desktop.manual import show_manual

        show_manual(self.desk, self.page)


def _screen_class(page: str) -> type[Screen]:
    module, name = PAGES[page].screen.split(":")
    screen: type[Screen] = getattr(importlib.import_module(f"ui.desktop.{module}"), name)
    return screen


def _warm_up(progress: Progress) -> None:
    from core.slips.printing import warm_up

    warm_up()
    for done, page in enumerate(PAGES):
        progress(done, len(PAGES))
        _screen_class(page)


def _has_room() -> bool:
    """Large text needs the room of the program's name and of the icons."""
    return scaled(100) < 130
