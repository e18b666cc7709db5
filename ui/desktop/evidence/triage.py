"""The forms that check the triage: on the clinic's own records, and on a file."""

from core.base.i18n import _, format_date
from core.base.progress import Progress
from core.evidence.from_store import cohort_from_store
from core.evidence.from_table import cohort_from_table
from core.evidence.service import count_service
from core.evidence.triage import check_triage
from core.evidence.triage_report import period_text, triage_report
from core.exchange.tables.options import ReadOptions
from core.exchange.tables.plan import plan_table
from core.exchange.tables.table import Table
from ui.desktop.desk import Desk
from ui.desktop.kit.controls import Entry, Shown, button
from ui.desktop.kit.dates import DateEntry
from ui.desktop.kit.dialogs import Dialog
from ui.desktop.kit.layout import STRETCH, column
from ui.desktop.kit.text import for_screen
from ui.desktop.kit.working import Work
from ui.desktop.shared.tables.form import Checked, ColumnChoice, FileChoice, Form, listed_words
from ui.desktop.shared.tables.mapping import MappingCard
from ui.desktop.theme import scaled


class OwnResultsForm(Form):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, _("Sets each patient's tier beside the mammogram and biopsy results."))
        self.since = DateEntry(_("Referred since"), desk.store.today())
        self.since.control.setPlaceholderText(_("The beginning"))
        self.until = DateEntry(_("Referred up to"), desk.store.today())
        self.until.control.setPlaceholderText(format_date(desk.store.today()))
        self.setLayout(column(self.since, self.until, STRETCH))
        self.setFocusProxy(self.since)

    def work(self) -> Work[Checked]:
        store = self.desk.store
        since = self.since.day() if self.since.text() else None
        until = self.until.day() if self.until.text() else store.today()
        if since and since > until:
            self.since.refuse(_("The first day is after the last."))
            raise Shown("")

        def work(progress: Progress) -> Checked:
            check = check_triage(cohort_from_store(store, since, until, progress))
            subtitle = f"{store.clinic.name} · {period_text(since, until)}"
            report = triage_report(check, subtitle, from_store=True)
            return Checked(check, report, service=count_service(store, since, until))

        return work


class TriageFileForm(Form):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, _("Needs a row for each patient: the findings, and the reference BI-RADS or outcome."))
        self.file = FileChoice(desk)
        self.reference, self.truth = ColumnChoice(_("Reference BI-RADS")), ColumnChoice(_("Cancer or not"))
        self.positive = Entry(_("Words that mean cancer"), "1, yes, malignant")
        self.by = ColumnChoice(_("Subgroups"))
        self._columns = button(_("Columns…"), lambda: desk.attempt(self._correct_columns))
        self.fields = {"reference": self.reference, "positive": self.positive, "by": self.by}
        self.setLayout(column(self.file, self.reference, self.truth, self.positive, self.by, self._columns, STRETCH))
        self.setFocusProxy(self.file)
        self.file.loaded.connect(self._offer)

    def work(self) -> Work[Checked]:
        (path, table), store = self.file.require(), self.desk.store
        reference, truth, by = self.reference.value(), self.truth.value(), tuple(filter(None, [self.by.value()]))
        positive = listed_words(self.positive.text())

        def work(progress: Progress) -> Checked:
            cohort, refused = cohort_from_table(
                *(table, store.models(), store.today()),
                reference=reference,
                truth=truth,
                positive=positive,
                by=by,
                progress=progress,
            )
            check = check_triage(cohort)
            refusals = map(for_screen, refused.values())
            return Checked(check, triage_report(check, path.name, from_store=False, refusals=refusals), (path,))

        return work

    def _offer(self, table: Table | None) -> None:
        for choice in (self.reference, self.truth, self.by):
            choice.offer(table.names if table else ())
        self.changed.emit()

    def _correct_columns(self) -> None:
        _path, table = self.file.require()
        card = MappingCard()
        card.setMinimumHeight(min(scaled(380), self.height()))

        def correct(options: ReadOptions) -> None:
            self.file.table = corrected = table.with_options(options)
            card.show_plan(corrected, plan_table(corrected))
            self.changed.emit()

        correct(table.options)
        card.corrected.connect(correct)
        Dialog(self, _("Columns"), card, cancel="", width=560).ask()
