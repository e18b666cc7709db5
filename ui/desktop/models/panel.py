"""The Models screen: what is in force, the clinic's own models, and the card of the chosen one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget

from core.base.i18n import _, format_count, format_number
from core.base.progress import Progress
from core.documents.report import report_pdf
from core.records.roles import Permission
from core.training.activation import withdraw
from core.training.card import Recipe
from core.training.card_report import card_report
from core.training.extra import has_extra, how_to_get_extra
from core.training.library import Listed, add_model, list_models, open_model, remove_model, version_in_force
from core.training.model_file import ClinicModel, load_model, save_model
from core.training.names import recipe_name
from ui.desktop.desk import Desk, Screen
from ui.desktop.kit.controls import button
from ui.desktop.kit.dialogs import confirm
from ui.desktop.kit.layout import Card, Flow, boxed, column, row
from ui.desktop.kit.notices import Banner, EmptyState
from ui.desktop.kit.places import file_to_open, file_to_save
from ui.desktop.kit.table import Column, Table
from ui.desktop.kit.text import Text
from ui.desktop.models.comparing import CompareDialog
from ui.desktop.models.making import EquationDialog, MakingDialog, RecutDialog, TrainDialog
from ui.desktop.shared.reports.shown import Drawn, drawn
from ui.desktop.shared.reports.view import ReportView


class ModelsPanel(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._shown: tuple[ClinicModel, Drawn] | None = None
        self._wanted = ""
        train = button(_("Train a model"), partial(self._make, TrainDialog), "primary")
        train.setEnabled(has_extra())
        opener = button(_("Open a model file"), self._open_file)
        recut = button(_("Recut the CBC bands"), partial(self._make, RecutDialog))
        equation = button(_("Type in the CBC equation"), partial(self._make, EquationDialog))
        self._in_force = {recipe: Text() for recipe in Recipe}
        lines = [row((Text(recipe_name(recipe), "muted"), 2), (text, 3)) for recipe, text in self._in_force.items()]
        columns: list[Column[Listed]] = [
            Column(_("Model"), lambda one: recipe_name(one.recipe)),
            Column(_("Version"), lambda one: one.version.removeprefix(f"{one.recipe}-")),
            Column(_("Patients"), lambda one: format_count(one.patients) if one.patients else "–"),
            Column("AUC", lambda one: "–" if one.auc is None else format_number(one.auc, 2)),
            Column(_("Status"), _status, lambda one: "routine" if one.active else None),
        ]
        none = EmptyState(
            _("No models of your own yet"), _("Train one on your patients, or open another clinic's file.")
        )
        self.table = Table(_("The clinic's models"), columns, none)
        self.table.selection_changed.connect(self._choose)
        self.compare_button = button(_("Compare and activate"), self._compare, "primary")
        self.withdraw_button = button(_("Withdraw"), self._withdraw, "danger")
        self.remove_button = button(_("Remove"), self._remove)
        files = (button(_("Card as PDF"), self._print), button(_("Save as a file"), self._save))
        self.view = ReportView()
        actions = Flow(self.compare_button, self.withdraw_button, *files, self.remove_button)
        self._right = QStackedWidget()
        self._right.addWidget(EmptyState(_("Model card"), _("A model's data, method, results and limits show here.")))
        self._right.addWidget(boxed(column(actions, (self.view, 1))))
        left = column(Card(_("In force"), *lines, gap=3), (self.table, 1))
        extra = Banner("" if has_extra() else how_to_get_extra())
        top = row(Text(_("Models"), "title", wrap=False), (Flow(train, opener, recut, equation), 1), gap=18)
        self.setLayout(column(top, extra, (row((left, 4), (self._right, 5), gap=10), 1)))
        self.setFocusProxy(train if has_extra() else opener)

    def refresh(self) -> None:
        store, listed = self.desk.store, list_models(self.desk.store)
        own = {one.version for one in listed}
        for recipe, text in self._in_force.items():
            version = version_in_force(store, recipe)
            built_in = _("Built in: {version}").format(version=version) if version else _("No model")
            text.setText(version if version in own else built_in)
        wanted = self._wanted if self._wanted in own else listed[0].version if listed else ""
        self.table.show_pages(lambda offset, limit: listed[offset : offset + limit], keep_depth=True)
        self.table.select(lambda one: one.version == wanted)

    def _choose(self) -> None:
        chosen, store = self.table.selected(), self.desk.store
        if chosen is None:
            self._right.setCurrentIndex(0)
            return
        self._wanted, administers = chosen.version, store.may(Permission.ADMINISTER)
        self.compare_button.setVisible(not chosen.active)
        self.withdraw_button.setVisible(chosen.active and administers)
        self.remove_button.setVisible(not chosen.was_active and administers)

        def read(progress: Progress) -> tuple[ClinicModel, Drawn]:
            model = open_model(store, chosen.version)
            return model, drawn(card_report(model))

        if self._shown and self._shown[0].version == chosen.version:
            self._right.setCurrentIndex(1)
        else:
            self._right.setCurrentIndex(0)
            self.desk.run(read, self._show)

    def _show(self, shown: tuple[ClinicModel, Drawn]) -> None:
        if (chosen := self.table.selected()) and chosen.version == shown[0].version:
            self._shown = shown
            self.view.show_report(*shown[1])
            self._right.setCurrentIndex(1)

    def _model(self) -> ClinicModel:
        """The buttons that need it show only beside its card."""
        assert self._shown is not None
        return self._shown[0]

    def _make(self, kind: Callable[[Desk], MakingDialog]) -> None:
        dialog = kind(self.desk)
        if dialog.ask() and dialog.outcome:
            self._added(dialog.outcome)

    def _open_file(self) -> None:
        store, path = self.desk.store, file_to_open(self, _("Open a model file"), "*.json")

        def read(progress: Progress) -> str:
            assert path is not None
            add_model(store, model := load_model(path))
            return model.version

        if path:
            self.desk.run(read, self._added, _("Open a model file"))

    def _added(self, version: str) -> None:
        self._wanted = version
        self._changed(_("The model is in the list. It has no effect until it is activated."))

    def _changed(self, message: str) -> None:
        self.desk.notify(message)
        self.desk.changed.emit()

    def _save(self) -> None:
        model = self._model()
        if path := file_to_save(self, _("Save as a file"), f"{model.version}.json"):
            saved = _("Saved {file}").format(file=path.name)
            self.desk.run(lambda _progress: save_model(model, path), lambda _none: self.desk.notify(saved))

    def _print(self) -> None:
        assert self._shown is not None
        model, (report, _pictures) = self._shown
        self.desk.show_pdf(report.title, f"{model.version}.pdf", partial(report_pdf, report))

    def _compare(self) -> None:
        model = self._model()
        if CompareDialog(self.desk, model).ask():
            self._changed(_("{version} is now in force.").format(version=model.version))

    def _withdraw(self) -> None:
        store, model = self.desk.store, self._model()
        then = version_in_force(store, model.recipe, before=1) or _("No model")
        question = _("Withdraw {version}? In force afterwards: {then}. Saved assessments do not change.")
        if confirm(self, _("Withdraw"), question.format(version=model.version, then=then), _("Withdraw")):
            done = _("{version} was withdrawn.").format(version=model.version)
            self.desk.run(partial(withdraw, store, model.version), lambda _none: self._changed(done), _("Withdraw"))

    def _remove(self) -> None:
        version = self._model().version
        sure = confirm(self, _("Remove"), _("Remove {version} from the list?").format(version=version), _("Remove"))
        if sure and self.desk.attempt(lambda: remove_model(self.desk.store, version)):
            self.desk.changed.emit()


def _status(one: Listed) -> str:
    return "✓ " + _("In force") if one.active else _("Used before") if one.was_active else ""
