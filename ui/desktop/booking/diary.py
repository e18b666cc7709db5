"""The diary: a calendar that shows how full each day is, beside the names of the chosen day."""

from datetime import date
from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter

from core.base.i18n import _, format_count, format_date
from core.waitlist.booking.capacity import CAUSE_LABELS, Cause, Change
from core.waitlist.booking.outlook import Day, Outlook
from core.waitlist.booking.settings import load_capacity, without_change
from core.waitlist.followup.wording import day_text
from core.waitlist.followup.worklist import day_list
from ui.desktop.booking.forms import save_asking
from ui.desktop.desk import Desk
from ui.desktop.kit.calendar import Calendar
from ui.desktop.kit.controls import button
from ui.desktop.kit.keys import Key
from ui.desktop.kit.layout import Card, column, refill, row
from ui.desktop.kit.notices import Banner
from ui.desktop.kit.text import Text
from ui.desktop.shared.lists.columns import name_columns
from ui.desktop.shared.lists.line_table import LineTable, pages_of
from ui.desktop.shared.papers.menus import print_day_list
from ui.desktop.shared.referral.action_bar import ActionBar
from ui.desktop.theme import colour, scaled

_TOP_LEFT = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft
_TOP_RIGHT = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight
_BOTTOM_LEFT = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft


class DiaryCalendar(Calendar):
    def __init__(self, today: date) -> None:
        self._days: dict[date, Day] = {}
        super().__init__(_("Diary"), today)
        self.setMinimumHeight(scaled(290))

    def show_days(self, days: dict[date, Day], today: date) -> None:
        self._days, self.today = days, today
        self.updateCells()

    def fill_of(self, day: date) -> str:
        known = self._days.get(day)
        if known and known.cause:
            return "semi_tint"
        if known and known.slots:
            return "page"
        return "paper"

    def paint_day(self, painter: QPainter, box: QRect, day: date) -> None:
        inside = box.adjusted(7, 3, -7, -6)
        painter.drawText(inside, _TOP_LEFT, str(day.day))
        known = self._days.get(day)
        if known is None:
            return
        painter.setFont(self.font())
        painter.setPen(colour("semi" if known.booked > known.slots else "muted"))
        if known.slots:
            painter.drawText(inside, _TOP_RIGHT, f"{known.booked}/{known.slots}")
            _paint_fullness(painter, inside, known)
        elif known.cause:
            words = _(CAUSE_LABELS[known.cause])
            shortened = self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, inside.width())
            painter.drawText(inside, _BOTTOM_LEFT, shortened)


def _paint_fullness(painter: QPainter, inside: QRect, day: Day) -> None:
    bar = QRect(inside.left(), inside.bottom() - 5, inside.width(), 6)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour("hairline"))
    painter.drawRoundedRect(bar, 3, 3)
    if day.booked:
        bar.setWidth(bar.width() * min(day.booked, day.slots) // day.slots)
        painter.setBrush(colour("semi_fill" if day.booked > day.slots else "brand"))
        painter.drawRoundedRect(bar, 3, 3)


class DayCard(Card):
    """Who is booked on one day, and why the day differs from the usual week if it does."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._day: date | None = None
        self._title, self._slots = Text("", "heading", wrap=False), Text("", "muted")
        self._slots.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._changes = column(gap=4)
        self.table = LineTable(desk, _("Booked"), name_columns())
        self.table.when_empty.say("", _("Nobody is booked on this day."))
        actions = ActionBar(desk, says_who=False)
        actions.follow(self.table)
        day_list_button = button(_("Day list"), lambda: print_day_list(desk, self._day), "link", Key.PRINT, "printer")
        head = row(self._title, (self._slots, 1), day_list_button)
        super().__init__("", head, self._changes, (self.table, 1), actions)

    def show_day(self, day: date, outlook: Outlook) -> None:
        self._title.setText(day_text(day))
        self._slots.setText(_slots_text(outlook.days.get(day)))
        banners = []
        for change in outlook.capacity.changes:
            if change.first <= day <= change.last and day in outlook.days:
                remove = button(_("Remove"), partial(self._desk.attempt, partial(self._remove, change)), "link")
                banners.append(Banner(_change_text(change), "warning", remove))
        refill(self._changes, banners)
        self.table.show_lines(pages_of(day_list(self._desk.store, day)), keep_place=day == self._day)
        self._day = day

    def _remove(self, change: Change) -> None:
        save_asking(self._desk, without_change(load_capacity(self._desk.store), change))


def _slots_text(day: Day | None) -> str:
    if day is None or not day.slots:
        return ""
    parts = [_("Booked: {booked} of {slots}").format(booked=format_count(day.booked), slots=format_count(day.slots))]
    if day.held:
        parts.append(_("Held for likely cancers: {count}").format(count=format_count(day.held)))
    return " · ".join(parts)


def _change_text(change: Change) -> str:
    parts = [_(CAUSE_LABELS[change.cause])]
    if change.slots:
        parts.append(f"+{change.slots}" if change.cause is Cause.EXTRA else str(change.slots))
    if change.last != change.first:
        parts.append(f"{format_date(change.first)} – {format_date(change.last)}")
    if change.note:
        parts.append(change.note)
    return " · ".join(parts)
