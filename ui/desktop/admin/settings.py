"""The clinic's settings."""

import msgspec

from core.base.i18n import _, format_number, language_codes, language_name
from core.reading.numbers import parse_whole
from core.reading.units import read_typed
from core.records.clinic import Clinic, Paper
from core.triage.labels import label, unit_of
from core.triage.lexicon import Tier
from core.triage.models import Limit, built_in
from ui.desktop.desk import Desk, Screen
from ui.desktop.kit.controls import Combo, Entry, Field, button, errors_beside
from ui.desktop.kit.keys import Key
from ui.desktop.kit.layout import STRETCH, Card, column, row, scrolling
from ui.desktop.kit.text import Text
from ui.desktop.shared.account.clinic_details import ClinicDetails
from ui.desktop.shared.account.own_settings import Looks


class _LimitFields:
    """The low and high critical limits of one blood value, which are of the same kind as the built-in ones."""

    def __init__(self, analyte: str, usual: Limit) -> None:
        self._analyte, self._low_kind = analyte, "under" if usual.at_most is None else "at_most"
        name = f"{label(analyte)}, {unit_of(analyte)}"
        self.low = Entry(f"{name} {'<' if usual.at_most is None else '≤'}")
        self.high = Entry(f"{name} >", _("Optional") if usual.over is None else "")

    def show(self, limit: Limit) -> None:
        for field, value in ((self.low, getattr(limit, self._low_kind)), (self.high, limit.over)):
            field.set_text("" if value is None else format_number(value))

    def read(self) -> Limit:
        low, required = self.low.read(self._parse), not self.high.control.placeholderText()
        high = self.high.read(self._parse) if self.high.text() or required else None
        return Limit(**{self._low_kind: low}, over=high)

    def _parse(self, text: str) -> float:
        return read_typed(self._analyte, text)[1]


class SettingsScreen(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._shown: Clinic | None = None
        self._details, self._looks = ClinicDetails(in_full=True), Looks(desk)
        papers: tuple[Paper, ...] = ("A4", "Letter", "A5")
        self._paper = Combo("", ((paper, str(paper)) for paper in papers))
        languages = [(code, language_name(code)) for code in language_codes()]
        self._slip_language = Combo("", [("", _("The same as the staff's")), *languages])
        self._routine, self._idle = Entry(_("Routine mammogram within, days")), Entry(_("Lock when idle for, minutes"))
        self._limits = {name: _LimitFields(name, limit) for name, limit in built_in().rules.critical.items()}
        slips = row(Field(_("Paper"), self._paper), Field(_("Language of the patient's part"), self._slip_language))
        left = column(
            Card(_("Clinic"), self._details, slips),
            Card(
                _("Blood analyser"),
                Text(_("Its cable and its folder are set under Analyser results."), "caption"),
                row(button(_("Analyser results"), lambda: desk.go("lab"), "link"), STRETCH),
            ),
            STRETCH,
        )
        right = column(
            Card(_("Routine target"), self._routine, Text(_("Due dates already given do not change."), "caption")),
            Card(
                _("Critical blood limits"),
                Text(_("A value past a limit raises the alert to see a clinician today."), "caption"),
                *(row((limit.low, 1), (limit.high, 1)) for limit in self._limits.values()),
                row(button(_("Use the built-in limits"), lambda: self._show_limits(Clinic("")), "link"), STRETCH),
            ),
            Card(_("This computer"), row(*self._looks.fields, self._idle)),
            STRETCH,
        )
        save = button(_("Save"), lambda: desk.attempt(self._save), "primary", Key.SAVE)
        heading = row(Text(_("Settings"), "title", wrap=False), STRETCH, save)
        self.setLayout(column(heading, (scrolling(row((left, 1), (right, 1))), 1)))
        self.setFocusProxy(self._details)

    def refresh(self) -> None:
        """What was typed and not yet saved stays, unless the stored settings have changed."""
        if (clinic := self.desk.store.clinic) == self._shown:
            return
        self._shown = clinic
        self._details.show_clinic(clinic)
        self._paper.set_value(clinic.paper)
        self._slip_language.set_value(clinic.slip_language if clinic.slip_language in language_codes() else "")
        self._routine.set_text(str(clinic.rules().days[Tier.ROUTINE]))
        self._idle.set_text(str(clinic.idle_minutes))
        self._show_limits(clinic)

    def _show_limits(self, clinic: Clinic) -> None:
        for analyte, fields in self._limits.items():
            fields.show(clinic.rules().critical[analyte])

    def _save(self) -> None:
        store, usual = self.desk.store, built_in().rules
        days, limits = self._routine.read(parse_whole), {name: one.read() for name, one in self._limits.items()}
        clinic = msgspec.structs.replace(
            self._details.applied_to(store.clinic),
            paper=self._paper.value(),
            slip_language=self._slip_language.value(),
            routine_days=None if days == usual.days[Tier.ROUTINE] else days,
            critical={name: limit for name, limit in limits.items() if limit != usual.critical[name]} or None,
            idle_minutes=self._idle.read(parse_whole),
        )
        fields = self._details.fields | {"routine_days": self._routine, "idle_minutes": self._idle}
        with errors_beside(fields | {name: one.low for name, one in self._limits.items()}):
            if clinic != store.clinic:
                store.set_clinic(clinic)
        self._looks.save()
        self.desk.notify(_("The settings are saved."))
        self.desk.changed.emit()
