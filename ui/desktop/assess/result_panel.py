"""The tier and why, as it stands after each key press. The tier and Save never scroll out of view."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from core.base.i18n import _, format_count, format_date, ngettext
from core.triage.decision import Action, Decision, Reason
from core.triage.labels import TIER_SYMBOLS, label, tier_label
from core.triage.lexicon import Tier
from core.triage.wording import (
    alert_text,
    answer_text,
    band_text,
    plan_text,
    point_lines,
    points_text,
    ratios_text,
    reason_text,
)
from ui.desktop.assess.controls import Controls
from ui.desktop.assess.ending import Ending
from ui.desktop.assess.gauge import Gauge
from ui.desktop.assess.typed import DROP_OVERRIDE
from ui.desktop.kit.controls import Combo, button, shortcut
from ui.desktop.kit.fold import Fold
from ui.desktop.kit.keys import Key
from ui.desktop.kit.layout import STRETCH, Card, add, boxed, column, row, scrolling
from ui.desktop.kit.notices import Banner
from ui.desktop.kit.text import Text, TierBadge, hidden_text

# A pasted text can describe a thousand masses. Laying out a line for each would hold the window.
_MOST_LINES = 40


class _Reasons(QWidget):
    """Each reason behind the symbol of the tier that it gives. Lines are reused, since this follows each key press."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[tuple[Text, Text]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        self._grid.setColumnStretch(1, 1)

    def show_reasons(self, reasons: Sequence[Reason]) -> None:
        """They come with the highest tier first, so those that set the tier are never left off."""
        shown = [(TIER_SYMBOLS[reason.tier], reason_text(reason)) for reason in reasons[:_MOST_LINES]]
        if len(reasons) > _MOST_LINES:
            shown.append(("", _more(len(reasons) - _MOST_LINES)))
        for at in range(len(self._lines), len(shown)):
            symbol, words = Text("", "caption", wrap=False), Text()
            self._grid.addWidget(symbol, at, 0, Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(words, at, 1)
            self._lines.append((symbol, words))
        for at, (symbol, words) in enumerate(self._lines):
            sign, text = shown[at] if at < len(shown) else ("", "")
            symbol.say(sign)
            words.say(text)


class ResultPanel(Card):
    def __init__(
        self, controls: Controls, save: Callable[[], None], clear: Callable[[], None], sources: QLayout
    ) -> None:
        super().__init__(gap=6)
        self.body.setContentsMargins(12, 12, 12, 12)
        self.badge, self.due = TierBadge(None, "figure"), Text("", "strong")
        self._today, self._advice, self._missing = Banner("", "danger"), Banner("", "warning"), Banner("", "info")
        self._remarks = Banner("", "info")
        self._overridden, self._reasons = hidden_text("strong"), _Reasons()
        self._published, self._clinic = hidden_text("strong"), hidden_text("strong")
        self._gauges = (Gauge(1), Gauge(2))
        self._points, self._point_lines = Text("", "strong"), hidden_text("body")
        self._band, self._ratios = Text(), hidden_text("caption")
        reasons = column(Text(_("Reasons"), "heading"), self._overridden, self._reasons, gap=2)
        order = column(Text(_("Order within the tier"), "heading"), self._points, self._point_lines, gap=2)
        models = column(self._published, self._clinic, *self._gauges, gap=2)
        figures = Fold(_("Why, in figures"), order, self._ratios, models)
        self._explained = boxed(column(reasons, self._band, figures))
        self.ending = Ending(controls)
        self._override: Combo[str] = controls.combo("override", Combo(_("Override the tier")))
        self._override_reason = controls.entry("override_reason", _("Reason for the override"))
        shortcut(self._override, Key.OVERRIDE, self._override.setFocus)
        self.save_button = button(_("Save and print"), save, "primary", Key.SAVE_AND_PRINT)
        shortcut(self.save_button, Key.SAVE, self.save_button.click)
        clear_button = button(_("Clear"), clear)
        shortcut(clear_button, Key.NEW_PATIENT, clear)
        self._notes = column(self._today, self._advice, self._remarks, self._missing, self._explained, STRETCH, gap=6)
        self._scroller = scrolling(self._notes)
        add(
            self.body,
            self.badge,
            self.due,
            (self._scroller, 1),
            sources,
            row(Text(_("Override") + f"  ·  {Key.OVERRIDE}", "caption", wrap=False), (self._override, 1)),
            self._override_reason,
            self.ending,
            row(clear_button, (self.save_button, 1)),
        )
        self.offer_overrides(earlier=False)

    def offer_overrides(self, *, earlier: bool) -> None:
        kept = (
            [("", _("Keep the earlier override")), (DROP_OVERRIDE, _("No override"))]
            if earlier
            else [("", _("No override"))]
        )
        self._override.set_options([*kept, *((tier.value, tier_label(tier)) for tier in reversed(Tier))])

    def show_missing(self, missing: Iterable[str]) -> None:
        listed = "; ".join(_first_of(missing))
        self._missing.say(_("Still missing: {items}").format(items=listed) if listed else "")
        self._override_reason.setVisible(self._override.value() not in ("", DROP_OVERRIDE))

    def show_first(self, widget: QWidget) -> None:
        """Show it above the reasons. It scrolls with them, so the tier and Save keep their room."""
        if self._notes.indexOf(widget) < 0:
            self._notes.insertWidget(0, widget)
        widget.show()
        self._scroller.verticalScrollBar().setValue(0)

    def show_remarks(self, remarks: Iterable[str]) -> None:
        self._remarks.say("\n".join(remarks))

    def show_nothing(self, why: str) -> None:
        self.badge.show_tier(None, _("No tier yet"))
        self.due.setText(why)
        self._explained.hide()
        for text in (self._today, self._advice, self._overridden, self._clinic, self._point_lines, self._ratios):
            text.say("")
        self._reasons.show_reasons(())
        for text in (self._published, self._points, self._band):
            text.clear()
        for gauge in self._gauges:
            gauge.show_step(None)

    def show_decision(self, decision: Decision, due: date, today: date, changes: Iterable[str]) -> None:
        """`changes` say what this version does to the one before."""
        self.badge.show_tier(decision.tier)
        self.due.setText(_due_text(decision, due, today))
        self._today.say("\n".join(alert_text(alert) for alert in decision.alerts if alert.today))
        advice = [alert_text(alert) for alert in decision.alerts if not alert.today]
        if decision.plan and not decision.plan.route.puts_off:
            advice = []  # it is about the wait for a mammogram, which she will not have
        self._advice.say("\n".join([*changes, *advice]))
        overridden = _("A clinician set this tier. The rules propose: {tier}.").format(tier=label(decision.proposed))
        self._overridden.say(overridden if decision.override else "")
        self._reasons.show_reasons(decision.reasons)
        published, clinic = decision.published, decision.clinic
        self._published.say(_("Published model: {answer}").format(answer=answer_text(published)) if published else "")
        self._clinic.say(_("This clinic's model: {answer}").format(answer=answer_text(clinic)) if clinic else "")
        answer = clinic or published
        self._gauges[0].show_step(answer.step1 if answer else None)
        self._gauges[1].show_step(answer.step2 if answer else None)
        self._points.setText(points_text(decision))
        self._point_lines.say("\n".join(_first_of(point_lines(decision))))
        self._band.setText(f"{_('CBC')}: {band_text(decision.blood)}")
        self._ratios.say(ratios_text(decision.blood))
        self._explained.show()


def _first_of(lines: Iterable[str]) -> list[str]:
    listed = list(lines)
    if len(listed) > _MOST_LINES:
        listed[_MOST_LINES:] = [_more(len(listed) - _MOST_LINES)]
    return listed


def _more(count: int) -> str:
    return _("and {count} more").format(count=format_count(count))


def _due_text(decision: Decision, due: date, today: date) -> str:
    if decision.plan:
        return f"{plan_text(decision.plan)} · {_('No mammogram')}"
    child = decision.asks_for(Action.CHILD_SPECIALIST)
    what = _("Specialist's review by {day}") if child else _("Mammogram by {day}")
    days = (due - today).days
    when = ngettext("in {days} day", "in {days} days", days).format(days=days) if days >= 0 else _("overdue")
    return f"{what.format(day=format_date(due))} ({when})"
