"""Waiting patients whose tier would differ today."""

from functools import partial

from core.base.i18n import _, format_count, format_date
from core.base.progress import Progress
from core.records.referrals import Referral
from core.records.review import Review, accept_rises, accepted_reviews, tiers_to_review
from core.triage.labels import tier_label
from core.triage.wording import reason_text
from ui.desktop.desk import Desk, Screen
from ui.desktop.kit.controls import button
from ui.desktop.kit.dialogs import confirm
from ui.desktop.kit.layout import Flow, column
from ui.desktop.kit.notices import Banner, EmptyState
from ui.desktop.kit.table import Column, Table
from ui.desktop.kit.text import TIER_COLOURS, Text


class ReviewScreen(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._rising: list[str] = []
        # They stay in the list until the user signs out, since each must still be told, and may need a new date.
        self._accepted_numbers: list[str] = []
        columns: list[Column[Review]] = [
            Column(_("Referral"), lambda one: one.number),
            Column(_("Name"), lambda one: one.patient.name, wide=True),
            Column(_("Hospital number"), lambda one: one.patient.hospital_number),
            Column(_("Tier"), lambda one: tier_label(one.tier), lambda one: TIER_COLOURS[one.tier]),
            Column(_("By today's rules"), lambda one: tier_label(one.today), lambda one: TIER_COLOURS[one.today]),
            Column(_("Due"), lambda one: format_date(one.due)),
            Column(_("Appointment"), lambda one: format_date(one.appointment) if one.appointment else ""),
            Column(_("Note"), Review.note, wide=True),
        ]
        self._table = Table(_("Tiers to review"), columns, EmptyState(""))
        self._table.opened.connect(lambda one: desk.open_record(one.number))
        self._table.selection_changed.connect(self._offer)
        self._why, self._outcome = Text(), Banner()
        self._accept_one = button(_("Accept the rise"), self._accept_selected, "primary")
        self._accept_all = button(_("Accept all rises"), self._accept_every_rise)
        self._assess_again = button(_("Assess again"), self._assess)
        self._open_record = button(_("Open record"), self._open)
        buttons = Flow(self._accept_one, self._accept_all, self._assess_again, self._open_record)
        about = _("Rules, models or a patient's age can change during the wait. No tier changes until you save it.")
        title = Text(_("Tiers to review"), "title")
        self.setLayout(column(title, Text(about, "muted"), self._outcome, (self._table, 1), self._why, buttons))
        self.setFocusProxy(self._table)

    def refresh(self) -> None:
        self._table.when_empty.say(_("Checking the waiting patients…"))
        self._rising = []
        self._table.show_rows([])
        self._offer()
        store, accepted = self.desk.store, list(dict.fromkeys(self._accepted_numbers))

        def find(progress: Progress) -> list[Review]:
            return [*tiers_to_review(store, progress), *accepted_reviews(store, accepted)]

        self.desk.run(find, self._show, _("Tiers to review"))

    def leave(self) -> None:
        self._outcome.say("")

    def _show(self, found: list[Review]) -> None:
        self._rising = [one.number for one in found if one.rises]
        self._table.when_empty.say(_("Nothing to review"), _("Today's rules agree with every waiting patient's tier."))
        self._table.show_rows(found)
        if self._table.select(lambda _one: True) and self.isVisible():
            self._table.setFocus()
        self._offer()

    def _offer(self) -> None:
        chosen = self._table.selected()
        self._accept_one.setEnabled(chosen is not None and chosen.rises)
        self._accept_all.setEnabled(bool(self._rising))
        self._assess_again.setEnabled(chosen is not None)
        self._open_record.setEnabled(chosen is not None)
        reasons = chosen.reasons if chosen else ()
        self._why.say("\n".join(map(reason_text, reasons)))

    def _accept_selected(self) -> None:
        if one := self._table.selected():
            self._accept([one.number])

    def _accept_every_rise(self) -> None:
        effect = _(
            "Patients with a higher tier or new advice: {count}. Each gets a new version, and the earlier one is kept."
        )
        if confirm(self, _("Accept all rises"), effect.format(count=format_count(len(self._rising))), _("Accept")):
            self._accept(self._rising)

    def _accept(self, numbers: list[str]) -> None:
        self.desk.run(partial(accept_rises, self.desk.store, numbers), self._accepted, _("Saving"))

    def _accepted(self, saved: list[Referral]) -> None:
        self._accepted_numbers += [referral.number for referral in saved]
        message = _("Accepted: {count}. Tell each patient, check the date, and print the new slip from the record.")
        self._outcome.say(message.format(count=format_count(len(saved))), "good")
        self.desk.changed.emit()

    def _assess(self) -> None:
        if one := self._table.selected():
            self.desk.assess(number=one.number)

    def _open(self) -> None:
        if one := self._table.selected():
            self.desk.open_record(one.number)
