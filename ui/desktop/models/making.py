"""The dialogs that make a model: train one, recut the CBC bands, or type in the published equation."""

from PySide6.QtWidgets import QGridLayout

from core.base.errors import Refusal
from core.base.i18n import _, format_number
from core.base.progress import Progress
from core.reading.numbers import parse_number
from core.training.bands import TypedTerm, recut, typed_equation
from core.training.card import TARGET_SENSITIVITY, Recipe
from core.training.library import add_model
from core.training.model_file import ClinicModel
from core.training.names import recipe_name, recipe_needs
from core.training.sources import train
from core.triage.labels import label, unit_of
from core.triage.lexicon import Band
from core.triage.models import built_in
from ui.desktop.desk import Desk
from ui.desktop.kit.controls import Combo, Entry, Field, check
from ui.desktop.kit.dialogs import tell
from ui.desktop.kit.layout import STRETCH, Part, add, boxed, column, row, scrolling
from ui.desktop.kit.text import Text
from ui.desktop.kit.working import Work, WorkDialog
from ui.desktop.models.patients import PatientsPicker
from ui.desktop.theme import scaled


class MakingDialog(WorkDialog[str]):
    """Its outcome is the version of a model that is now in the clinic's list, and not active."""

    def __init__(self, desk: Desk, title: str, accept: str, outcome: bool | None = None) -> None:
        super().__init__(desk.window, title, accept=accept, prepare=self._making, tasks=desk.tasks, width=680)
        self.store, self.patients = desk.store, PatientsPicker(desk, outcome)
        for changed in (self.patients.from_file.currentIndexChanged, self.patients.file.loaded):
            changed.connect(lambda: self.problem.say(""))  # a refusal was about the patients chosen before

    def add_form(self, *parts: Part) -> None:
        """It grows when a file is chosen, and then scrolls if the text is large."""
        form = scrolling(column(*parts, STRETCH))
        form.setMinimumHeight(min(scaled(420), self.screen().availableGeometry().height() - scaled(180)))
        add(self.body, (form, 1))

    def maker(self) -> Work[ClinicModel]:
        raise NotImplementedError

    def _making(self) -> Work[str]:
        make = self.maker()

        def work(progress: Progress) -> str:
            model = make(progress)
            progress(1, 1)  # the last chance to cancel
            add_model(self.store, model)
            return model.version

        return work

    def succeeded(self, outcome: str) -> None:
        if rows := self.patients.refused_rows():
            tell(self, self.windowTitle(), rows)
        super().succeeded(outcome)

    def refused(self, refusal: Refusal) -> None:
        """The rows that could not be read may be the very cause."""
        super().refused(refusal)
        self.problem.say(f"{self.problem.text()}\n{self.patients.refused_rows()}".strip())


class TrainDialog(MakingDialog):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, _("Train a model"), _("Train"), outcome=True)
        self.recipe = Combo("", [(recipe, recipe_name(recipe)) for recipe in Recipe])
        self.sensitivity = Entry(_("Target sensitivity (%)"), text=format_number(100 * TARGET_SENSITIVITY))
        self._needs = Text("", "muted")
        self.fields = {"sensitivity": self.sensitivity}
        self.add_form(row(Field(_("Model"), self.recipe), self.sensitivity, STRETCH), self._needs, self.patients)
        self.recipe.currentIndexChanged.connect(self._show_recipe)
        self._show_recipe()

    def _show_recipe(self) -> None:
        recipe = self.recipe.value()
        self.problem.say("")
        self._needs.setText(recipe_needs(recipe))
        self.sensitivity.setVisible(recipe is Recipe.B3)
        self.patients.readers.setVisible(not recipe.triages)

    def maker(self) -> Work[ClinicModel]:
        recipe, source, today = self.recipe.value(), self.patients.source(), self.store.today()
        target = TARGET_SENSITIVITY
        if recipe is Recipe.B3:
            target = self.sensitivity.read(lambda text: parse_number(text.removesuffix("%"))) / 100
        return lambda progress: train(recipe, source, today, progress, sensitivity=target)


class RecutDialog(MakingDialog):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, _("Recut the CBC bands"), _("Recut"))
        about = _(
            "The weights stay. The bands are cut to hold 10%, 20%, 40% and 30% of your women. No outcome is needed."
        )
        add(self.body, Text(about, "muted"), self.patients, STRETCH)

    def maker(self) -> Work[ClinicModel]:
        store, source = self.store, self.patients.source()
        return lambda progress: recut(store.models().cbc, source.bloods(progress), store.today())


class EquationDialog(MakingDialog):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, _("Type in the CBC equation"), _("Save"))
        self._inputs = [term.input for term in built_in().cbc.terms]
        self.entries = {"intercept": Entry(_("Intercept"))}
        grid = QGridLayout()
        captions = {"weight": _("{input}: weight"), "minimum": _("{input}: minimum"), "maximum": _("{input}: maximum")}
        for line, name in enumerate(self._inputs):
            for place, (part, caption) in enumerate(captions.items()):
                unit = unit_of(name) if name == "rbc" and place else ""
                entry = self.entries[f"{name}_{part}"] = Entry(caption.format(input=label(name)), unit)
                grid.addWidget(entry, line, place)
        grid.addWidget(self.entries["intercept"], len(self._inputs), 0)
        self.cuts = [Entry(_("{band}: lowest score").format(band=label(band))) for band in list(Band)[:3]]
        self.own_cuts = check(_("Cut the bands on our own women"))
        self.patients.hide()
        typed_cuts = boxed(row(*self.cuts))
        self.own_cuts.toggled.connect(typed_cuts.setHidden)
        self.own_cuts.toggled.connect(self.patients.setVisible)
        about = _(
            "Copy it from appendix P5 of Araujo et al., Sci Rep 2024. The score is the intercept plus, for each input, "
            "weight × (value − minimum) / (maximum − minimum)."
        )
        self.fields = self.entries
        self.add_form(Text(about, "muted"), grid, self.own_cuts, typed_cuts, self.patients)

    def maker(self) -> Work[ClinicModel]:
        parts = ("weight", "minimum", "maximum")
        typed = {name: [self.entries[f"{name}_{part}"].read(parse_number) for part in parts] for name in self._inputs}
        intercept, today = self.entries["intercept"].read(parse_number), self.store.today()
        source = self.patients.source() if self.own_cuts.isChecked() else None
        cuts = [] if source else [entry.read(parse_number) for entry in self.cuts]

        def build(progress: Progress) -> ClinicModel:
            terms = {name: TypedTerm(*numbers) for name, numbers in typed.items()}
            return typed_equation(
                intercept, terms, source.bloods(progress) if source else (cuts[0], cuts[1], cuts[2]), today
            )

        return build
