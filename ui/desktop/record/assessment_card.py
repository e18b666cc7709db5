"""Each version of a referral's assessment, as it was decided and saved."""

from collections.abc import Iterator

from PySide6.QtCore import Qt

from core.base.i18n import _, format_date
from core.records.attachments import attachments_of
from core.records.referrals import Assessment, State
from core.records.roles import Permission
from core.triage import wording
from core.triage.decision import Decision, ModelAnswer
from core.triage.labels import label, tier_label
from core.waitlist.followup.history import History
from core.waitlist.followup.lines import Line
from core.waitlist.followup.visits import void_assessment
from ui.desktop.desk import Desk
from ui.desktop.kit.controls import Combo, button
from ui.desktop.kit.fold import Fold
from ui.desktop.kit.keys import Key
from ui.desktop.kit.layout import STRETCH, Card, Flow, add, column, scrolling
from ui.desktop.kit.notices import Banner
from ui.desktop.record.facts import Facts
from ui.desktop.shared.papers.menus import papers_button
from ui.desktop.shared.referral.actions import carry_out
from ui.desktop.shared.referral.forms import findings_shown
from ui.desktop.shared.referral.second_reading import ask_second_reading
from ui.desktop.shared.referral.visit_dialogs import ask_why


class AssessmentCard(Card):
    def __init__(self, desk: Desk) -> None:
        super().__init__(_("Assessment"))
        self._desk = desk
        self._history: History | None = None
        self._version = Combo[Assessment](_("Version"))
        self._version.currentIndexChanged.connect(self._show_version)
        self._standing, self._alerts, self._facts = Banner("", "warning"), Banner("", "danger"), Facts()
        self._slip = button(_("Print slip"), self._print, key=Key.PRINT, icon="printer")
        self._revise = button(_("New version"), self._new_version, key=Key.NEW_VERSION, icon="pencil")
        self._void = button(_("Void"), self._ask_void, icon="ban")
        self._second_reading = button(_("Radiologist's descriptors"), self._ask_second_reading, "link")
        self._figures = Facts()
        figures = Fold(_("Why, in figures"), self._figures)
        papers = papers_button(desk, self._number)
        add(self.header, self._version)
        self._content = scrolling(column(self._standing, self._alerts, self._facts, figures, STRETCH))
        self._content.setAccessibleName(_("Assessment"))
        self._content.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # so that the arrows scroll it
        add(self.body, (self._content, 1), Flow(self._slip, papers, self._revise, self._void, self._second_reading))

    def show_case(self, history: History) -> None:
        self._history = history
        title = _("Version {number} of {count}, {day}")
        self._version.set_options(
            (one, title.format(number=one.version, count=len(history.versions), day=format_date(one.assessed_on)))
            for one in history.versions
        )
        self._version.set_value(history.referral.assessment)
        may_assess = self._desk.store.may(Permission.ASSESS)
        self._revise.setVisible(may_assess)
        self._void.setVisible(may_assess)
        self._second_reading.setVisible(may_assess and history.referral.assessment.findings.scan.looked_for_mass)
        self._revise.setEnabled(history.line.state not in (State.CANCELLED, State.CLOSED, State.VOIDED))
        self._show_version()

    def _show_version(self) -> None:
        shown = self._version.value()
        if voided := shown.voided:
            standing = _("Voided by {user} on {day}: {reason}").format(
                user=voided.by, day=format_date(voided.on), reason=voided.reason
            )
        else:
            superseded = self._history and shown.id != self._history.referral.assessment.id
            standing = _("A later version has replaced this one.") if superseded else ""
        self._standing.say(standing)
        self._alerts.say("\n".join(wording.alert_lines(shown.decision)))
        self._facts.show_facts([*_facts(shown), (_("Attached files"), self._attached_names())])
        self._figures.show_facts(_figures(shown))
        self._content.verticalScrollBar().setValue(0)
        self._void.setEnabled(not shown.voided)

    def _number(self) -> str:
        return self._history.referral.number if self._history else ""

    def _attached_names(self) -> str:
        if self._history is None:
            return ""
        attached = attachments_of(self._desk.store, self._history.referral.id)
        return "\n".join(one.name for one in attached if one.removed_on is None)

    def _print(self) -> None:
        if self._history:
            self._desk.show_slip(self._history.referral.number, self._version.value().version)

    def _new_version(self) -> None:
        if self._history:
            self._desk.assess(number=self._history.referral.number)

    def _ask_second_reading(self) -> None:
        if self._history:
            carry_out(self._desk, self._history.referral.number, ask_second_reading)

    def _ask_void(self) -> None:
        if not self._history:
            return
        version = self._version.value().version
        effect = (
            _("Version {number} is marked as a mistake. The latest other version then stands.")
            if sum(not one.voided for one in self._history.versions) > 1
            else _("Version {number} is marked as a mistake. No other is left, so the referral leaves the queue.")
        ).format(number=version)

        def ask(desk: Desk, line: Line) -> bool:
            def void(reason: str) -> None:
                void_assessment(desk.store, line.number, reason, version)

            return ask_why(desk, line, _("Void"), effect, void, *findings_shown(desk, line))

        carry_out(self._desk, self._history.referral.number, ask)


def _facts(shown: Assessment) -> Iterator[tuple[str, str]]:
    findings, decision = shown.findings, shown.decision
    due = _("Due by {day}").format(day=format_date(shown.due))
    if decision.plan:
        yield _("Tier"), tier_label(decision.tier)
        yield _("Plan"), "\n".join(filter(None, [wording.plan_text(decision.plan), decision.plan.reason]))
    else:
        yield _("Tier"), f"{tier_label(decision.tier)} · {due}"
    if decision.override:
        changed = _("The rules proposed {tier}. Reason: {reason}")
        yield _("Override"), changed.format(tier=label(decision.proposed), reason=decision.override.reason)
    yield _("Reasons"), "\n".join(map(wording.reason_text, decision.reasons))
    yield _("Visit"), wording.visit_text(findings.visit)
    yield _("Ultrasound"), "\n".join(wording.scan_lines(findings.scan))
    yield label("scanned_by"), findings.scan.scanned_by
    yield _("Written report"), findings.report
    yield _("Note"), findings.note
    yield _("Blood count"), "\n".join(filter(None, _blood(shown)))
    yield _("Patient then"), " · ".join(filter(None, _patient(shown)))
    # Not "assessed by": this user may only have imported the row, or accepted another site's slip.
    yield _("Recorded by"), f"{shown.author} · {format_date(shown.assessed_on)}"


def _figures(shown: Assessment) -> Iterator[tuple[str, str]]:
    decision = shown.decision
    yield _("Order within the tier"), "\n".join([wording.points_text(decision), *wording.point_lines(decision)])
    yield _("Published model"), _answer(decision.published)
    yield _("Clinic's model"), _answer(decision.clinic)
    yield _("Blood count"), wording.ratios_text(decision.blood)
    yield _("Models"), _versions(decision)


def _answer(answer: ModelAnswer | None) -> str:
    if answer is None:
        return ""
    lines = [wording.answer_text(answer)]
    for number, step in enumerate(filter(None, (answer.step1, answer.step2)), 1):
        weights = wording.weights_text(step)
        lines.append(wording.step_text(number, step) + (f" ({weights})" if weights else ""))
    return "\n".join(lines)


def _blood(shown: Assessment) -> Iterator[str]:
    cbc, blood = shown.findings.cbc, shown.decision.blood
    yield wording.cbc_text(cbc)
    if cbc.sampled_on:
        yield _("Sampled on {day}").format(day=format_date(cbc.sampled_on))
    yield wording.band_text(blood)


def _patient(shown: Assessment) -> tuple[str, ...]:
    patient = shown.patient
    return patient.name, patient.hospital_number, wording.age_text(patient, shown.assessed_on)


def _versions(decision: Decision) -> str:
    return ", ".join((decision.versions.rules, decision.versions.ultrasound, decision.versions.cbc))
