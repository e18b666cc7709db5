"""The first run: choose a language, then set up a new clinic or restore one."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from core.base.errors import Refusal
from core.base.i18n import _, format_date, language, language_codes, language_name, set_language
from core.records.access import create_store
from core.records.backup_folder import backup_folder_warning
from core.records.clinic import Clinic, check_clinic
from core.records.clock import Clock, doubt
from core.records.keys import new_recovery_key
from core.records.store import Store
from core.records.users import check_user_name
from ui.desktop.kit.controls import Combo, Entry, Field, button, check, errors_beside
from ui.desktop.kit.dialogs import Dialog
from ui.desktop.kit.layout import Part, add, boxed, column, row
from ui.desktop.kit.notices import Banner
from ui.desktop.kit.places import choose_folder
from ui.desktop.kit.qt_texts import translate_qt
from ui.desktop.kit.steps import Step, Steps
from ui.desktop.kit.text import Text
from ui.desktop.kit.working import Work
from ui.desktop.shared.account.clinic_details import ClinicDetails
from ui.desktop.shared.account.password import NewPassword
from ui.desktop.shared.account.recovery import KeyProof, RecoverySheet
from ui.desktop.shared.account.restore import restore_backup

_ANOTHER_LANGUAGE, _RESTORE = 2, 3


def first_run(folder: Path, clock: Clock) -> Store | None:
    """The new clinic's store. With None, the user has restored a backup or given up."""
    while answer := _welcome():
        if answer == _RESTORE and restore_backup(None, folder):
            break
        if answer == Dialog.DialogCode.Accepted and (wizard := Wizard(folder, clock)).ask():
            return wizard.outcome
    return None


def _welcome() -> int:
    languages = Combo(_("Language"), ((code, language_name(code)) for code in language_codes()))
    languages.set_value(language())
    dialog = Dialog(
        None,
        _("Welcome to MammoQueue"),
        Text(_("There are no records on this computer yet. Set up your clinic, or restore its backup.")),
        Field(_("Language"), languages),
        accept=_("Set up a new clinic"),
        cancel=_("Quit"),
        width=560,
    )
    add(dialog.extra, button(_("Restore a backup"), lambda: dialog.done(_RESTORE)))
    languages.activated.connect(lambda: dialog.done(_ANOTHER_LANGUAGE))
    answer = dialog.exec()
    set_language(languages.value())
    translate_qt()
    dialog.deleteLater()
    return answer


class Wizard(Steps[Store]):
    def __init__(self, folder: Path, clock: Clock) -> None:
        self._folder, self._clock, self._key = folder, clock, new_recovery_key()
        self._details, self._today = ClinicDetails(), check("")
        self._user, self._password = Entry(_("Your name")), NewPassword(_("Password"))
        self._sheet, proof = RecoverySheet(self._key, clock().date()), KeyProof(self._key)
        self._backups: Path | None = None
        self._where, self._warning = Text(_("No folder is chosen."), "strong"), Banner("", "warning")
        choose = button(_("Choose a folder…"), self._choose_folder)
        choose.setAutoDefault(True)
        about_user = Text(_("You are the first administrator, and can add the other users later."))
        about_backups = Text(_("An encrypted backup is copied here every day. A USB stick or another disk is best."))
        steps = (
            Step(_("Clinic"), _page(self._details, self._details, self._today), self._check_clinic),
            Step(_("Administrator"), _page(self._user, about_user, self._user, self._password), self._check_user),
            Step(_("Recovery sheet"), self._sheet),
            Step(_("Recovery key"), proof, proof.read),
            Step(_("Backup folder"), _page(choose, about_backups, row((self._where, 1), choose), self._warning)),
        )
        super().__init__(None, _("Set up a new clinic"), steps, self._creating)
        self._show_date()

    def _show_date(self) -> None:
        """There is no earlier record yet by which a wrong clock could be caught."""
        words = _("Today is {today}").format(today=format_date(self._clock().date()))
        if words != self._today.text():
            self._today.setText(words)
            self._today.setAccessibleName(words)
            self._today.setChecked(False)

    def _check_clinic(self) -> None:
        self._show_date()
        with errors_beside(self._details.fields):
            check_clinic(clinic := self._details.applied_to(Clinic("")))
        if found := doubt(self._clock(), None):
            raise found
        if not self._today.isChecked():
            self._today.setFocus()
            raise Refusal(_("Tick the date if it is right. If not, correct this computer's clock."))
        self._sheet.clinic = clinic.name

    def _check_user(self) -> None:
        self._user.read(check_user_name)
        self._password.read()

    def _choose_folder(self) -> None:
        if chosen := choose_folder(self, _("Backup folder")):
            self._backups = chosen
            self._where.setText(str(chosen))
            self._warning.say(backup_folder_warning(chosen, self._folder))
            self.accept_button.setFocus()

    def _creating(self) -> Work[Store]:
        clinic, user, password = self._details.applied_to(Clinic("")), self._user.text(), self._password.read()
        create = partial(create_store, recovery_key=self._key, backups=self._backups, clock=self._clock)
        return lambda _progress: create(self._folder, clinic, user, password)[0]


def _page(first: QWidget, *parts: Part) -> QWidget:
    page = boxed(column(*parts, gap=10))
    page.setFocusProxy(first)
    return page
