"""The dialog that offers a patient her date."""

from contextlib import suppress
from datetime import date

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QShowEvent

from core.base.errors import InputError
from core.base.i18n import _, format_count, format_date
from core.records.referrals import load_referral
from core.waitlist.booking.appointments import (
    FreeDate,
    book,
    free_dates_and_offer,
    keep_waiting,
    may_take_held,
    needs_date,
    release,
    require_bookable,
)
from core.waitlist.booking.settings import require_machine
from core.waitlist.booking.wording import no_slot_text
from core.waitlist.followup.wording import day_text
from ui.desktop.desk import Desk
from ui.desktop.kit.controls import button, check
from ui.desktop.kit.dates import DateEntry
from ui.desktop.kit.dialogs import Dialog
from ui.desktop.kit.layout import add, row
from ui.desktop.kit.notices import Banner, EmptyState
from ui.desktop.kit.table import Column, Table
from ui.desktop.kit.text import Text, TierBadge
from ui.desktop.theme import scaled


def offer_booking(desk: Desk, number: str, *, present: bool = False) -> bool:
    """True if her date changed. Unless she is `present`, or the user says she was told, she gets a call."""
    store = desk.store
    changed = False

    def ask() -> None:
        nonlocal changed
        before = load_referral(store, number)
        DateOffer(desk, number, present).ask()
        after = load_referral(store, number)
        changed = after.appointment != before.appointment
        # However the dialog was left, nobody goes home without a date or a day to hear by.
        if present and needs_date(store, after) and not after.appointment:
            keep_waiting(store, number)

    desk.attempt(ask)
    if changed:
        desk.changed.emit()
    return changed


def _remark(one: FreeDate) -> str:
    remarks = []
    if one.late:
        remarks.append(_("After the due date"))
    if one.held:
        remarks.append(_("Held for more urgent patients"))
    return " · ".join(remarks)


class DateOffer(Dialog):
    """The offered date is selected, so Enter alone books it. With none on offer, Enter leaves her waiting."""

    def __init__(self, desk: Desk, number: str, present: bool) -> None:
        self._desk, self._referral = desk, load_referral(desk.store, number)
        require_machine(desk.store)
        require_bookable(referral := self._referral, desk.store.today())
        self._free, self._offer = free_dates_and_offer(desk.store, number, told=present)
        columns = [
            Column[FreeDate](_("Date"), lambda one: day_text(one.day)),
            Column[FreeDate](_("Free slots"), lambda one: format_count(one.free)),
            Column[FreeDate]("", _remark, lambda one: "urgent" if one.late else None, wide=True),
        ]
        nothing_open = (
            _("The free slots are kept for those further up the queue.") if self._free else _("No free dates")
        )
        self._dates = Table(_("Free dates"), columns, EmptyState("", nothing_open))
        self._dates.setMinimumHeight(120)  # it gives way to a long warning or large text, to fit the screen
        self._chosen, self._warning = Text("", "figure", wrap=False), Banner("", "warning")
        self._typed = DateEntry(_("Or type a date"), desk.store.today())
        self._held = check(_("Show held slots"))
        self._told = check(_("The patient knows this date, and needs no call"), present)
        facts = [
            referral.patient.hospital_number or referral.number,
            _("Due by {day}").format(day=format_date(referral.due)),
        ]
        if referral.appointment:
            facts.append(_("Now booked for {day}").format(day=format_date(referral.appointment)))
        super().__init__(
            desk.window,
            _("Mammogram date"),
            row(TierBadge(referral.tier), (Text(referral.patient.name or referral.number, "strong"), 1)),
            Text(" · ".join(facts), "muted"),
            self._chosen,
            self._warning,
            (self._dates, 1),
            row((self._typed, 1), self._held),
            self._told,
            accept=_("Book"),
            submit=self._save,
            cancel=_("Not now"),
            width=560,
        )
        if referral.appointment:
            # A change always goes on the call list, but a move to today or tomorrow cannot wait for that call.
            self._told.setText(_("The patient has been told of this change"))
            self._told.setAccessibleName(self._told.text())
            add(self.extra, button(_("Take the date back"), self._release))
        if not (any(one.held for one in self._free) and may_take_held(desk.store)):
            self._held.hide()
        self._held.toggled.connect(lambda: self._list(self._selected()))
        self._told.toggled.connect(lambda: self.problem.say(""))
        self._dates.selection_changed.connect(self._show_selected)
        self._dates.opened.connect(self.submit)
        self._typed.control.textEdited.connect(self._show_typed)
        self._list(self._offer.day)
        self._show_selected()
        self._dates.setFocus()
        self.resize(self.minimumWidth(), min(scaled(540), desk.window.height() - 20))

    def _selected(self) -> date | None:
        chosen = self._dates.selected()
        return chosen.day if chosen else None

    def _list(self, wanted: date | None) -> None:
        self._dates.show_rows(
            [one for one in self._free if not one.held or self._held.isChecked() or one.day == wanted]
        )
        model = self._dates.view.model()
        while wanted and not self._dates.select(lambda one: one.day == wanted) and model.canFetchMore(QModelIndex()):
            model.fetchMore(QModelIndex())

    def _show_selected(self) -> None:
        if day := self._selected():
            self._typed.set_text("")
        self._show(day)

    def _show_typed(self) -> None:
        """So that a mistyped month is seen before it is booked."""
        self._dates.view.clearSelection()
        self._show(None)
        with suppress(InputError):
            self._show(self._typed.helper.meant())

    def _show(self, day: date | None) -> None:
        stays_waiting = day is None and self._offer.hear_by is not None and not self._typed.text()
        self.accept_button.setText(_("Keep waiting") if stays_waiting else _("Book"))
        self.accept_button.setAccessibleName(self.accept_button.text())
        self._told.setEnabled(not stays_waiting)
        if day:
            self._chosen.setText(day_text(day))
            self._warning.say(_("After the due date") if day > self._referral.due else "")
        elif stays_waiting:
            self._chosen.setText(_("No date yet"))
            self._warning.say(self._what_to_tell_her())
        else:
            self._chosen.setText("–")
            self._warning.say(self._why_no_offer())

    def _what_to_tell_her(self) -> str:
        referral = self._referral
        if referral.patient.phone:
            how = _("Say that the clinic will phone {phone}, and check that number.")
        else:
            how = _("There is no phone number. Ask the patient to come back, or to phone the clinic, on that day.")
        return f"{no_slot_text(referral, self._offer.hear_by)}\n{how.format(phone=referral.patient.phone)}"

    def _why_no_offer(self) -> str:
        if self._offer.day or self._typed.text():
            return ""
        if not self._referral.appointment:
            return no_slot_text(self._referral, None)
        if needs_date(self._desk.store, self._referral):
            return _("The date is after the due date, and no earlier slot is open to this patient.")
        return ""

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._dates.view.scrollTo(self._dates.view.currentIndex())

    def _save(self) -> None:
        store, number = self._desk.store, self._referral.number
        day = self._typed.day() if self._typed.text() else self._selected()
        if day:
            book(store, number, day, told=self._told.isChecked())
            self._desk.notify(_("Booked for {day}.").format(day=day_text(day)))
        elif self._offer.hear_by:
            self._desk.notify(_("To hear by {day}").format(day=day_text(keep_waiting(store, number))))
            self._desk.changed.emit()
        elif not needs_date(store, self._referral):
            raise InputError(_("Choose a date."))
        # Otherwise her date is late and cannot be bettered, so it stands.

    def _release(self) -> None:
        if self._desk.attempt(lambda: release(self._desk.store, self._referral.number)):
            self.accept()
