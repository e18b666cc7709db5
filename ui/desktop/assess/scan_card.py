"""The ultrasound. One set of controls shows one mass at a time."""

from collections.abc import Mapping
from functools import partial
from itertools import filterfalse, pairwise

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QLayout, QWidget

from core.base.errors import InputError
from core.base.i18n import _
from core.triage.findings import Mass
from core.triage.labels import label
from core.triage.lexicon import (
    BIRADS_CATEGORIES,
    MASS_DESCRIPTORS,
    Descriptor,
    Halo,
    Nodes,
    OtherFinding,
    Posterior,
    Side,
)
from core.triage.typical import FIBROADENOMA, SIMPLE_CYST
from core.triage.wording import mass_text
from ui.desktop.assess.controls import Controls
from ui.desktop.assess.filling import mass_texts
from ui.desktop.assess.options import listed, options
from ui.desktop.assess.pictograms import PICTOGRAMS
from ui.desktop.assess.typed import MASS, NO_MASS, NOT_DONE, Texts
from ui.desktop.kit.choices import Choices, Option
from ui.desktop.kit.controls import Combo, Field, button, shortcut
from ui.desktop.kit.dialogs import Dialog, confirm
from ui.desktop.kit.keys import Key
from ui.desktop.kit.layout import STRETCH, Card, add, boxed, column, row
from ui.desktop.kit.notices import Banner
from ui.desktop.kit.text import Text
from ui.desktop.theme import scaled


def _has_pictures(descriptor: Descriptor) -> bool:
    """A drop-down list cannot take several answers, so such a descriptor gets a line of buttons in any case."""
    return descriptor.several or all(level in PICTOGRAMS for level in descriptor.levels)


class ScanCard(Card):
    edited = Signal()
    report_asked = Signal()

    def __init__(self, controls: Controls) -> None:
        super().__init__(_("Ultrasound") + f"  ·  {Key.ULTRASOUND}", gap=4)
        self._masses: list[Texts] = [{}]
        self._shown = 0
        self.mass = Controls(self)
        self.mass.edited.connect(self._described)
        statuses = [Option(NOT_DONE, _("Not done")), Option(NO_MASS, _("No mass")), Option(MASS, _("Mass"))]
        self.status = controls.choice("scan", Choices(_("Ultrasound"), statuses))
        self.status.changed.connect(self._offer_mass)
        self.definition = Text("", "caption")
        self._which: Combo[int] = Combo(_("Mass shown"))
        self._which.activated.connect(self._show_mass)
        self._add, self._remove = (
            button(_("Add"), self._add_mass, "link"),
            button(_("Remove"), self._remove_mass, "link"),
        )
        self._add.setAccessibleName(_("Add a mass"))
        self._remove.setAccessibleName(_("Remove this mass"))
        self.report_button = button(_("Written report"), self.report_asked.emit, "link")
        self.report_button.setAccessibleName(_("Read a written report"))
        self.report_button.setToolTip(_("Read a written report") + f"  {Key.WRITTEN_REPORT}")
        shortcut(self.report_button, Key.WRITTEN_REPORT, self.report_button.click)
        self._typical = [
            button(
                _("Simple cyst"), partial(self._fill_typical, _("Simple cyst"), SIMPLE_CYST), "link", Key.SIMPLE_CYST
            ),
            button(
                _("Fibroadenoma"),
                partial(self._fill_typical, _("Typical fibroadenoma"), FIBROADENOMA),
                "link",
                Key.FIBROADENOMA,
            ),
        ]
        self._editor = boxed(column(self._pictured(), self._place(), gap=3))
        other = controls.choice("other", Choices(_("Other findings"), options(OtherFinding), many=True))
        other.pointed.connect(self.definition.setText)
        birads = [("", "—"), *((category, category) for category in BIRADS_CATEGORIES)]
        beside = (
            controls.captioned("nodes", label("nodes"), listed(Nodes)),
            controls.captioned("birads", _("Scan's BI-RADS"), birads),
        )
        outside = _("For a scan done elsewhere, its BI-RADS category alone is enough.")
        controls.combos["birads"].setToolTip(outside)
        controls.combos["birads"].setAccessibleDescription(outside)
        self.header.insertWidget(1, self.status, 9)
        self.header.setSpacing(12)
        self._mass_bar = boxed(row(self._which, self._add, self._remove, gap=2))
        add(self.header, self._mass_bar)
        note = controls.entry("note", _("Note"))
        note.add_beside(self.report_button)
        add(
            self.body,
            controls.error_line("scan"),
            self._editor,
            row(*beside, (note, 1)),
            Field(_("Other findings"), other),
            STRETCH,
        )
        # From "Mass" the Tab key goes to the shape; a further mass is added after the first is described.
        stops: list[QWidget] = [[*self.mass.combos.values()][-1], self._which, self._add, self._remove]
        stops += [*self._typical, self.report_button]
        for first, second in pairwise(stops):
            QWidget.setTabOrder(first, second)
        self.fill(())

    def masses(self) -> tuple[Texts, ...]:
        self._masses[self._shown] = self.mass.texts()
        return tuple(self._masses) if self._masses != [{}] else ()

    def fill(self, masses: tuple[Texts, ...]) -> None:
        self._masses = list(masses) or [{}]
        self._load(0)
        self.definition.setText(_("Press a number or click a picture. Point at one to see what it means."))

    @property
    def shown(self) -> int:
        """The position of the mass that the controls show."""
        return self._shown

    def mark(self, errors: Mapping[str, InputError], *, also_focused: bool) -> None:
        ending = f" {self._shown + 1}"
        mine = {name.removesuffix(ending): error for name, error in errors.items() if name.endswith(ending)}
        self.mass.mark(mine, also_focused=also_focused)

    def focus(self, name: str) -> bool:
        control, _space, number = name.partition(" ")
        if number:
            self._show_mass(int(number) - 1)
        return bool(number) and self.mass.focus(control)

    def _pictured(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(2)
        grid.setColumnStretch(1, 1)
        self.definition.setContentsMargins(8, 0, 0, 0)
        self.definition.setMinimumWidth(scaled(120))
        lines: dict[str, QBoxLayout] = {}
        for descriptor in filter(_has_pictures, MASS_DESCRIPTORS):
            pictures = self._pictures(descriptor)
            if descriptor.kind is Halo:
                # The rind's two pictures name themselves. They share a line, so that the form fits a small screen.
                add(lines["posterior"], (pictures, len(descriptor.levels)))
                continue
            caption = Text(label(descriptor.name), "strong" if descriptor.required else "muted")
            if descriptor.kind is Posterior:
                caption.setText(_("Posterior, and rind"))
            caption.setMinimumWidth(scaled(52))
            caption.setMaximumWidth(scaled(78))
            grid.addWidget(caption, len(lines), 0)
            line = row((pictures, len(descriptor.levels)), gap=10)
            grid.addLayout(line, len(lines), 1)
            lines[descriptor.name] = line
        # The definition takes the room that the two orientations leave.
        lines["orientation"].setStretch(0, 0)
        add(lines["orientation"], (self.definition, 1))
        lines["shape"].setStretch(0, 1)
        add(lines["shape"], column(*self._typical, gap=0))
        return grid

    def _pictures(self, descriptor: Descriptor) -> QWidget:
        made = Choices(label(descriptor.name), options(descriptor.levels), many=descriptor.several)
        made.pointed.connect(self.definition.setText)
        return self.mass.choice(descriptor.name, made)

    def _place(self) -> QLayout:
        """The mass's place and size, and the descriptors that have no pictures."""
        side = Field(_("Side"), self.mass.choice("side", Choices(_("Side"), options(Side))))
        line = row(
            side,
            (self.mass.entry("clock", _("Clock position"), "1–12"), 1),
            (self.mass.entry("size_mm", _("Size, mm")), 1),
        )
        for descriptor in filterfalse(_has_pictures, MASS_DESCRIPTORS):
            add(line, self.mass.captioned(descriptor.name, label(descriptor.name), listed(descriptor.levels)))
        return line

    def _fill_typical(self, title: str, typical: Mass) -> None:
        """Only blanks are filled, so that one key can never take away a suspicious finding."""
        before, status = self.mass.texts(), self.status.value()
        self.mass.fill(mass_texts(typical) | before)
        self._described()
        described = mass_text(Mass.described({name: text.split() for name, text in self.mass.texts().items()}))
        question = Text(_("Does the scan show all of this?"))
        warning = Banner("", "warning")
        if any(before.get(name, text) != text for name, text in mass_texts(typical).items()):
            warning.say(_("What you had picked is kept. This mass differs from the typical one."))
        if Dialog(self, title, warning, question, Text(described, "strong"), accept=_("Confirm")).ask():
            self.mass.focus("side")
            return
        self.mass.fill(before)
        self.status.set_value(status)
        self._offer_mass()
        self.edited.emit()

    def _described(self) -> None:
        if self.mass.texts():
            self.status.set_value(MASS)
        self._offer_mass()
        self.edited.emit()

    def _offer_mass(self) -> None:
        offered = self.status.value() in (MASS, None) or bool(self.masses())
        self._editor.setEnabled(offered)
        self._mass_bar.setEnabled(self.status.value() == MASS or bool(self.masses()))

    def _load(self, index: int) -> None:
        self._shown, count = index, len(self._masses)
        self.mass.fill(self._masses[index])
        words = _("Mass {number} of {count}")
        self._which.set_options((at, words.format(number=at + 1, count=count)) for at in range(count))
        self._which.set_value(index)
        self._offer_mass()

    def _show_mass(self, index: int) -> None:
        self.masses()
        self._load(index)
        self.edited.emit()

    def _add_mass(self) -> None:
        self._masses.append({})
        self._show_mass(len(self._masses) - 1)
        self.mass.focus("shape")

    def _remove_mass(self) -> None:
        if self.mass.texts() and not confirm(self, _("Remove this mass"), self._which.currentText(), _("Remove")):
            return
        del self._masses[self._shown]
        if not self._masses:
            self._masses = [{}]
            self.status.set_value(None if self.status.value() == MASS else self.status.value())
            self.status.focus()
        self._load(0)
        self.edited.emit()
