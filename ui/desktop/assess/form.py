"""The form: its cards, and the decision that follows each change. It writes nothing."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QWidget

from core.base.errors import InputError
from core.base.i18n import _, format_date
from core.records.patients import surviving_record
from core.records.referrals import (
    NO_MAMMOGRAM_STATES,
    WAITING_STATES,
    Assessment,
    Referral,
    State,
    load_referral,
    referrals_of,
    versions,
)
from core.records.store import Store
from core.records.visit import Earlier, due_date, judge_visit
from core.triage.decision import Decision
from core.triage.findings import Findings, Mass
from core.triage.labels import label
from core.triage.lexicon import Tier
from core.triage.patient import Patient
from core.triage.plan import Plan, usual_plan
from core.triage.plan_rules import check_plan_date
from core.triage.revision import is_old_scan, scan_predates_lump
from core.triage.wording import route_text
from core.waitlist.followup.registrations import Registration, waiting_registration
from ui.desktop.assess.blood_card import BloodCard
from ui.desktop.assess.controls import Controls
from ui.desktop.assess.filling import CONTACT_CONTROLS, PATIENT_CONTROLS, patient_texts
from ui.desktop.assess.patient_cards import PatientCard, centre_entry, visit_card
from ui.desktop.assess.remarks import changes_from, other_day_lines, remarks_on, size_caption
from ui.desktop.assess.result_panel import ResultPanel
from ui.desktop.assess.scan_card import ScanCard
from ui.desktop.assess.typed import (
    DROP_OVERRIDE,
    MAMMOGRAM,
    UNCONFIRMED,
    Entered,
    Typed,
    read_form,
    unanswered,
    visit_day,
)
from ui.desktop.desk import Desk
from ui.desktop.kit.controls import button, shortcut
from ui.desktop.kit.dates import DateHelper
from ui.desktop.kit.keys import Key
from ui.desktop.kit.layout import STRETCH, add, column, row, scrolling
from ui.desktop.kit.notices import Banner
from ui.desktop.theme import scaled

if TYPE_CHECKING:
    from ui.desktop.assess.report_card import ReportCard

_HER_DETAILS = (*PATIENT_CONTROLS, *CONTACT_CONTROLS)
_WIDTH_FOR_TWO_COLUMNS = 1230
_CLICK_POLL_MS = 50


class Form(QWidget):
    edited = Signal()
    save_asked = Signal()
    clear_asked = Signal()
    analyser_asked = Signal()
    details_asked = Signal()

    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(parent)
        store = desk.store
        self._desk, self._store = desk, store
        self._base = Typed()
        self._known: Patient | None = None
        self._earlier: Referral | None = None
        self._versions: list[Assessment] = []
        self._registration: Registration | None = None
        self._last_scan: Assessment | None = None
        self.report: ReportCard | None = None
        self.decision: Decision | None = None
        self.findings = Findings()  # as they are judged, with any red flag that her earlier visits add
        self._insisting = False
        self.controls = Controls(self)
        self._context = Banner()
        # The frame comes first: Qt styles a card anew each time that anything around it gets a parent.
        left, middle, right = column(), column(), column(self._context)
        self._columns = row((left, 35), (middle, 65))
        self._page = scrolling(self._columns)
        self.setLayout(row((self._page, 75), (right, 25)))
        self.patient = PatientCard(self.controls, store, self.details_asked.emit)
        add(left, self.patient, (visit_card(self.controls, store.models().rules.red_flags), 1))
        self.scan = ScanCard(self.controls)
        self.blood = BloodCard(self.controls, self.analyser_asked.emit)
        add(middle, (self.scan, 1), self.blood)
        centre, scanned_by = centre_entry(self.controls, store), self.controls.entry("scanned_by", label("scanned_by"))
        other_day = button(_("Late entry or outside scan"), self._ask_other_day, "link")
        other_day.setToolTip(Key.OTHER_DAY)
        shortcut(other_day, Key.OTHER_DAY, other_day.click)
        sources = column(row(other_day, STRETCH), row((centre, 3), (scanned_by, 2)), gap=0)
        self.panel = ResultPanel(self.controls, self.save_asked.emit, self.clear_asked.emit, sources)
        add(right, (self.panel, 1))
        DateHelper(self.controls.entries["plan_by"].control, store.today)
        DateHelper(self.controls.entries["birth"].control, store.today, birth=True)
        DateHelper(self.controls.entries["sampled_on"].control, store.today)
        self.scan.report_asked.connect(self.open_report)
        self.setFocusProxy(self.controls.entries["name"])
        for signal in (self.controls.edited, self.scan.edited):
            signal.connect(self._edited)
        for signal in (self.controls.left, self.scan.mass.left):
            signal.connect(self._box_left)
        # The page may get room to scroll only some moments after the card has grown.
        for grew in (self.blood.grew, self._page.verticalScrollBar().rangeChanged):
            grew.connect(self._keep_blood_in_view, Qt.ConnectionType.QueuedConnection)
        for key, name in ((Key.VISIT, "reason"), (Key.ULTRASOUND, "scan"), (Key.BLOOD_COUNT, "neutrophils")):
            shortcut(self, key, partial(self._focus, name))

    def typed(self) -> Typed:
        texts = self.controls.texts()
        return replace(self._base, texts=texts, masses=self.scan.masses())

    def draft(self) -> Typed:
        """An unconfirmed report is kept as its text alone, so that it can still be discarded when it comes back."""
        typed = self.typed()
        if self.report and UNCONFIRMED in typed.texts:
            return self.report.without_findings(typed)
        return typed

    def holds_work(self) -> bool:
        """Whether anything was entered beyond a known patient's own details."""
        typed = self.typed()
        return bool(typed.masses or typed.texts.keys() - (_HER_DETAILS if self._known else ()))

    def show_typed(self, typed: Typed) -> None:
        """Replace all that is on the form. Nothing of the patient before stays."""
        self._insisting = False
        self._fill(typed)
        self.scan.fill(typed.masses)
        self._page.verticalScrollBar().setValue(0)
        if self.report:
            self.report.start(self.typed())
            self.report.hide()
        if UNCONFIRMED in typed.texts:
            self.open_report().read()
        self.follow()

    def change_to(self, typed: Typed) -> None:
        """The same patient's form, as a text or an answer has changed it."""
        self.controls.fill(typed.texts)
        self.scan.fill(typed.masses)
        self._edited()

    def open_report(self) -> "ReportCard":
        if self.report is None:
            # The reader's vocabulary is loaded only for those who use it, which keeps the start quick.
            from ui.desktop.assess.report_card import ReportCard

            self.report = ReportCard(self, self._desk)
            self.report.start(self.typed())
            self.report.closed.connect(self._close_report)
        self.panel.show_first(self.report)
        self.report.box.setFocus()
        return self.report

    def _ask_other_day(self) -> None:
        from ui.desktop.assess.other_day import OtherDayDialog

        dialog = OtherDayDialog(self, self.controls.kept, self._store.today(), self._earlier)
        if dialog.ask():
            self.controls.kept = dialog.texts
            self._edited()

    @property
    def earlier(self) -> Referral | None:
        """The referral that gets a new version."""
        return self._earlier

    def _close_report(self) -> None:
        if self.report:
            self.report.hide()
        self._focus("scan")

    def show_texts(self, typed: Typed) -> None:
        """Replace all but the masses, so that the mass being described stays the one in view."""
        self._fill(typed)
        self.follow()

    def _fill(self, typed: Typed) -> None:
        store = self._store
        earlier = load_referral(store, typed.number) if typed.number else None
        patient_id = earlier.patient_id if earlier else typed.patient_id
        record = surviving_record(store, patient_id) if patient_id else None
        overridden = bool(earlier and earlier.assessment.decision.override)
        texts = dict(typed.texts)
        if not overridden and texts.get("override") == DROP_OVERRIDE:
            del texts["override"]
        has_plan = bool(earlier and earlier.state in NO_MAMMOGRAM_STATES)
        if not has_plan and texts.get("plan") == MAMMOGRAM:
            del texts["plan"]
        if record:
            texts = {name: text for name, text in texts.items() if name not in _HER_DETAILS}
            texts |= patient_texts(record.patient, store.today())
        self._base = replace(typed, patient_id=record.id if record else None)
        self._known, self._earlier = record.patient if record else None, earlier
        self._last_scan = _last_measured(store, record.id) if record else None
        self._versions = versions(store, earlier.number) if earlier else []
        self._registration = waiting_registration(store, self._base.patient_id)
        self.panel.offer_overrides(earlier=overridden)
        self.panel.ending.offer(has_plan=has_plan)
        self.controls.fill(texts)
        self.blood.show_what_is_filled()
        self.patient.show_known(record is not None)
        self._say_context()

    def reread(self) -> None:
        """Her details, her referral or the models may have changed. A new patient's boxes are left as they are."""
        if self._known:
            self.show_texts(self.typed())
        else:
            self.follow()

    def follow(self) -> Entered:
        """Read the form, and show the errors and the decision."""
        typed, today = self.typed(), self._store.today()
        entered = read_form(typed, today, self._known)
        if self._insisting:
            entered.errors = unanswered(typed) | entered.errors
        self._show_decision(typed, entered)
        self.controls.mark(entered.errors, also_focused=self._insisting)
        self.scan.mark(entered.errors, also_focused=self._insisting)
        self.blood.show_error(entered.errors)
        self.panel.show_missing(self._missing(typed, entered))
        self._show_remarks(typed, entered)
        return entered

    def _show_remarks(self, typed: Typed, entered: Entered) -> None:
        masses = entered.findings.scan.masses
        remarks = [str(entered.errors["report"])] if "report" in entered.errors else []
        for number, (texts, mass) in enumerate(zip(typed.masses, masses, strict=False), 1):
            remarks += remarks_on(number, texts, mass, self._last_scan)
        self.panel.show_remarks([*remarks, *other_day_lines(typed, entered)])
        shown = masses[self.scan.shown] if self.scan.shown < len(masses) else Mass()
        self.scan.mass.entries["size_mm"].caption.setText(size_caption(shown, self._last_scan))
        mark = " ✓" if "report" in typed.texts and UNCONFIRMED not in typed.texts else ""
        self.scan.report_button.setText(_("Written report") + mark)

    def checked(self) -> Entered | None:
        """What was entered, or None with the focus on the first thing to mend."""
        if self.report:
            self.report.catch_up()
        for date_box in self.findChildren(DateHelper):
            date_box.write_out()
        self._insisting = True
        entered = self.follow()
        if entered.errors:
            self._focus(next(iter(entered.errors)))
        return None if entered.errors else entered

    def doubted_scan(self, entered: Entered) -> date | None:
        """The day of an earlier scan that is all that keeps a new lump from being urgent."""
        before = self._earlier and self._earlier.assessment
        urgent = self.decision and self.decision.tier is Tier.URGENT
        on = visit_day(self.typed(), self._store.today())
        if not urgent and is_old_scan(entered.findings, on):
            return entered.findings.scan.scanned_on
        if before and before.assessed_on < on and not urgent:
            return before.assessed_on if scan_predates_lump(before.findings, entered.findings) else None
        return None

    def resizeEvent(self, event: QResizeEvent) -> None:
        """With large text the two columns become one, so that nothing needs scrolling sideways."""
        super().resizeEvent(event)
        narrow = self.width() < scaled(_WIDTH_FOR_TWO_COLUMNS)
        self._columns.setDirection(QBoxLayout.Direction.TopToBottom if narrow else QBoxLayout.Direction.LeftToRight)

    def _edited(self) -> None:
        self.follow()
        self.edited.emit()

    def _box_left(self) -> None:
        """An error line that appeared in the middle of a click would move the option from under the mouse."""
        if QApplication.mouseButtons() == Qt.MouseButton.NoButton:
            self.follow()
        else:
            QTimer.singleShot(_CLICK_POLL_MS, self, self._box_left)

    def _keep_blood_in_view(self) -> None:
        if self.blood.isAncestorOf(self.focusWidget() or self):
            self._page.ensureWidgetVisible(self.blood, 0, 0)

    def _focus(self, name: str) -> None:
        if name == "report":
            self.open_report()
        self.blood.reveal(name)
        if (self.scan.focus(name) or self.controls.focus(name)) and (focused := QApplication.focusWidget()):
            self._page.ensureWidgetVisible(focused, 0, scaled(80))

    def _show_decision(self, typed: Typed, entered: Entered) -> None:
        if self.report and self.report.is_unread:
            self.decision = None
            self.panel.show_nothing(_("There is no tier until the written report has been read."))
            return
        models, today = self._store.models(), self._store.today()
        on = visit_day(typed, today)
        chosen = entered.plan if isinstance(entered.plan, Plan) else None
        self.panel.ending.show_date(usual_plan(chosen.route, on).by if chosen else None)
        override = entered.override if "override" in typed.texts else Earlier.KEEP
        try:
            self.findings, decision = judge_visit(
                entered.findings, models, on, override, entered.plan, self._earlier, self._versions
            )
        except InputError:  # nothing to assess yet
            self.decision = None
            self.panel.show_nothing(_("The tier appears here as you fill in the form."))
            return
        self.decision = decision
        if chosen:
            try:
                check_plan_date(chosen, decision, on, models.rules)
            except InputError as error:
                entered.errors.setdefault("plan_by", error)
        if entered.plan is Earlier.KEEP and decision.plan:
            self.panel.ending.show_default(_("Keep: {plan}").format(plan=route_text(decision.plan.route)))
        elif entered.plan is Earlier.KEEP:
            self.panel.ending.show_default(route_text(None))

        referred_on = min(self._registration.referred_on, on) if self._registration else on
        _referred_on, due = due_date(decision.tier, models.rules, on, self._earlier, referred_on)
        changes = changes_from(self._earlier, typed, entered, self.findings, decision)
        self.panel.show_decision(decision, due, today, changes)

    def _missing(self, typed: Typed, entered: Entered) -> Iterator[str]:
        if not self.holds_work() and not self._known:
            return
        asked = {
            "name": _("Name"),
            "birth": label("age"),
            "sex": _("Sex"),
            "reason": _("Reason for the visit"),
            "scan": _("Ultrasound"),
        }
        if "birads" in typed.texts:  # a scan from elsewhere may bring only its category
            del asked["scan"]
        yield from (words for name, words in asked.items() if name not in typed.texts or name in entered.errors)
        for number, mass in enumerate(entered.findings.scan.masses, 1):
            if lacking := [*map(label, mass.missing()), *([] if mass.side else [_("Side")])]:
                yield _("Mass {number}: {description}").format(number=number, description=", ".join(lacking).lower())

    def _say_context(self) -> None:
        patient_id = self._base.patient_id
        if self._earlier:
            message = _("A new version of referral {number}. The earlier one is kept.")
            self._context.say(message.format(number=self._earlier.number), "info")
        elif patient_id and (waiting := waiting_referral(self._store, patient_id)):
            message = _("This patient already has referral {number}, which is still open. This makes a second one.")
            self._context.say(message.format(number=waiting.number), "warning")
        elif self._registration:
            message = _("Referred on {day}. The wait counts from then.")
            self._context.say(message.format(day=format_date(self._registration.referred_on)), "info")
        else:
            self._context.say("")


def _last_measured(store: Store, patient_id: int) -> Assessment | None:
    """Her latest assessment in which a mass has a size."""
    for referral in referrals_of(store, patient_id):
        assessment = referral.assessment
        if not assessment.voided and any(mass.size_mm for mass in assessment.findings.scan.masses):
            return assessment
    return None


def waiting_referral(store: Store, patient_id: int) -> Referral | None:
    """The one that today's visit adds to: she waits for its mammogram, or for what was planned in its place."""
    for referral in referrals_of(store, patient_id):
        if referral.state in WAITING_STATES or referral.state is State.OTHER_CARE:
            return referral
    return None
