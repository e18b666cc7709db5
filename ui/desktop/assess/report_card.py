"""A written report beside the form. Its findings show on the form as it is typed, and count once it is confirmed."""

from typing import NamedTuple, Protocol

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, QTimer, Signal

from core.base.errors import InputError
from core.base.i18n import _
from core.reading.free_text import with_report
from core.reading.reports.reader import read_report
from core.reading.reports.result import Report
from ui.desktop.assess.filling import described_findings, with_findings, without_additions
from ui.desktop.assess.marked_text import MarkedText, left_over
from ui.desktop.assess.typed import UNCONFIRMED, Typed
from ui.desktop.desk import Desk
from ui.desktop.kit.controls import button, shortcut
from ui.desktop.kit.keys import Key
from ui.desktop.kit.layout import Card, add, row
from ui.desktop.kit.text import Text, hidden_text
from ui.desktop.theme import scaled

# The text is read in a pause between keys, so that typing never waits for the reader.
_PAUSE_MS = 120
# A text of more characters than this is read off the window's thread.
_LONG_TEXT = 2_000


class FormView(Protocol):
    def typed(self) -> Typed: ...

    def change_to(self, typed: Typed) -> None: ...

    def follow(self) -> object: ...


class _Reading(NamedTuple):
    """`refusal` says why the text could not be read, if it could not."""

    text: str
    report: Report
    refusal: str = ""


def _reading_of(text: str) -> _Reading:
    try:
        return _Reading(text, read_report(text))
    except InputError as error:
        return _Reading(text, Report(), str(error))


class ReportCard(Card):
    """`is_unread` holds while the form lacks the findings of a long text. The form then shows no tier."""

    closed = Signal()

    def __init__(self, form: FormView, desk: Desk) -> None:
        super().__init__(_("Written report"), gap=3)
        self._form, self._desk, self._store = form, desk, desk.store
        self.is_unread = False
        self._reading = _Reading("", Report())
        # The form without the report's findings and with them, so that a changed text takes back what it gave.
        self._without = self._with = Typed()
        self.box = MarkedText(_("Written report"))
        self.box.setPlaceholderText(_("Paste or type the report."))
        self.box.setFixedHeight(scaled(130))
        self.doubts = hidden_text("error")
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._paused)
        self.box.textChanged.connect(self._changed)
        confirm = button(_("Confirm"), self._confirm, "primary")
        for key in (Key.CONFIRM, Key.CONFIRM_ON_KEYPAD):
            shortcut(confirm, key, confirm.click)
        legend = Text(
            _("Green words were used. Check the form against the report, then confirm (Ctrl+Enter)."), "caption"
        )
        add(self.body, self.box, legend, self.doubts, row(button(_("Discard"), self._discard), (confirm, 1)))

    def start(self, typed: Typed) -> None:
        """For another patient or version. Its text is marked, but adds nothing until it is changed."""
        self._timer.stop()
        self.is_unread = False
        self._without = self._with = typed
        with QSignalBlocker(self.box):
            self.box.setPlainText(typed.texts.get("report", ""))
        self._mark()

    def catch_up(self) -> None:
        """Read what was typed too lately to have been read."""
        if self._is_behind():
            self.read()

    def without_findings(self, typed: Typed) -> Typed:
        """The form as it would be without what the text gave."""
        return without_additions(typed, self._without, self._with)

    def read(self) -> None:
        """Put the text and its findings on the form."""
        self._timer.stop()
        reading = self._mark()
        self.is_unread = bool(reading.refusal)
        text = reading.text.strip()
        self._without = self.without_findings(self._form.typed())
        models = self._store.models()
        findings = described_findings(self._without, self._store.today())
        merged = with_report(findings, reading.report, models)
        self._with = with_findings(self._without, merged.findings, models.rules.red_flags)
        doubts = [self.doubts.text(), *(conflict.message for conflict in merged.conflicts)]
        if len(self._with.masses) > 1:
            doubts.append(_("The form has more than one mass. Check each."))
        self.doubts.say("\n".join(doubts).strip())
        self._show(self._with, text, confirmed=not text)

    def _is_behind(self) -> bool:
        return self._timer.isActive() or self.is_unread

    def _changed(self) -> None:
        self._timer.start()
        if not self.is_unread and len(self.box.toPlainText()) > _LONG_TEXT:
            self.is_unread = True
            self._form.follow()

    def _paused(self) -> None:
        text = self.box.toPlainText()
        if len(text) > _LONG_TEXT:
            self._desk.run(lambda _progress: _reading_of(text), self._arrived)
        else:
            self.read()

    def _arrived(self, reading: _Reading) -> None:
        """Meanwhile the text may have changed, or have been read for a save, or the form may be another patient's."""
        if self.is_unread and reading.text == self.box.toPlainText():
            self._reading = reading
            self.read()

    def _mark(self) -> _Reading:
        """Mark the words of the text, which is read first unless that has been done."""
        text = self.box.toPlainText()
        if text != self._reading.text:
            self._reading = _reading_of(text)
        reading = self._reading
        self.box.mark(reading.report)
        self.doubts.say(reading.refusal or "\n".join(left_over(text, reading.report)))
        return reading

    def _show(self, typed: Typed, text: str, *, confirmed: bool) -> None:
        texts = typed.texts | {"report": text, UNCONFIRMED: "" if confirmed else "yes"}
        self._form.change_to(replace(typed, texts=texts))

    def _confirm(self) -> None:
        if self._is_behind():
            # Nobody has seen what the last keys did to the form, so there is nothing to confirm yet.
            self.read()
        elif not self._mark().refusal:
            self._show(self._form.typed(), self.box.toPlainText().strip(), confirmed=True)
            self.closed.emit()

    def _discard(self) -> None:
        self.box.clear()
        self.read()
        self.closed.emit()
