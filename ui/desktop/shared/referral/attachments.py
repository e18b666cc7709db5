"""A referral's pictures and reports. They are shown from memory: a temporary file would outlive the lock."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QPixmap
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from core.base.errors import InputError
from core.base.i18n import _, format_date
from core.records.attachments import (
    LARGEST_MB,
    Attachment,
    Document,
    Kind,
    attach,
    attachments_of,
    open_attachment,
    read_document,
    remove_attachment,
)
from core.records.referrals import load_referral
from core.records.roles import Permission
from core.waitlist.followup.lines import Line
from ui.desktop.desk import Desk
from ui.desktop.kit.controls import button, check
from ui.desktop.kit.dialogs import Dialog
from ui.desktop.kit.layout import STRETCH, add, column, row, scrolling
from ui.desktop.kit.notices import EmptyState
from ui.desktop.kit.places import file_to_open
from ui.desktop.kit.table import Column, Table
from ui.desktop.kit.text import Text
from ui.desktop.shared.referral.forms import name_of
from ui.desktop.shared.referral.visit_dialogs import ask_why
from ui.desktop.theme import scaled

# A phone's photograph is read at this size, which is enough for small print and spares a small PC's memory.
_LARGEST_SHOWN = QSize(3000, 3000)


def limits_text() -> str:
    return _("A JPEG, PNG or PDF file of up to {size} MB.").format(size=LARGEST_MB)


def choose_document(parent: QWidget) -> tuple[Path, Document] | None:
    """A file that could never be shown is refused now, while the user still has the paper."""
    file = file_to_open(parent, _("Attach a file…"), "JPEG, PNG, PDF (*.jpg *.jpeg *.png *.pdf)")
    if file is None:
        return None
    document = read_document(file)
    if not _can_be_shown(document, parent):
        message = _("{file} is damaged or needs a password, so it cannot be shown.")
        raise InputError(message.format(file=document.name), "attached")
    return file, document


def _can_be_shown(document: Document, parent: QWidget) -> bool:
    if document.kind is not Kind.PDF:
        return not _picture(document).isNull()
    from ui.desktop.kit.figure import open_pdf

    pdf = open_pdf(document.content, parent)
    pdf.deleteLater()
    return pdf.pageCount() > 0


def _picture(document: Document) -> QImage:
    buffer = QBuffer()
    buffer.setData(QByteArray(document.content))
    reader = QImageReader(buffer, document.kind.encode())
    reader.setAutoTransform(True)  # a phone stores which way up it was held
    size = reader.size()
    if size.boundedTo(_LARGEST_SHOWN) != size:
        reader.setScaledSize(size.scaled(_LARGEST_SHOWN, Qt.AspectRatioMode.KeepAspectRatio))
    return reader.read()


def show_picture(parent: QWidget, name: str, picture: QImage) -> None:
    room = parent.screen().availableGeometry().size()
    whole = QPixmap.fromImage(picture)
    fitted = whole.scaled(room * 0.7, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
    shown = Text(wrap=False)
    shown.setAlignment(Qt.AlignmentFlag.AlignCenter)
    shown.setPixmap(fitted)
    full_size = check(_("Full size"))
    full_size.toggled.connect(lambda checked: shown.setPixmap(whole if checked else fitted))
    page = scrolling(column(shown))
    page.setAccessibleName(name)
    page.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # the arrows must scroll it
    page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
    dialog = Dialog(parent, name, (page, 1), accept=_("Close"), cancel="")
    add(dialog.extra, full_size)
    dialog.resize(room * 0.9)
    dialog.ask()


class AttachmentsDialog(Dialog):
    def __init__(self, desk: Desk, line: Line) -> None:
        super().__init__(desk.window, _("Attached files"), accept=_("Close"), cancel="", width=720)
        self._desk, self._line = desk, line
        columns: list[Column[Attachment]] = [
            Column(_("File"), lambda one: one.name, wide=True),
            Column(_("Added"), lambda one: f"{format_date(one.added_on)} · {one.added_by}"),
            Column(_("Note"), _removal_text, wide=True),
        ]
        self._table = Table(_("Attached files"), columns, EmptyState(_("No file is attached")))
        self._table.setMinimumHeight(scaled(200))
        self._table.opened.connect(self._open)
        self._table.selection_changed.connect(self._offer)
        self._show = button(_("Show"), self._open)
        self._remove = button(_("Remove"), self._ask_to_remove, "danger")
        buttons = row(self._show, button(_("Attach a file…"), self._attach), STRETCH, self._remove)
        add(self.body, Text(name_of(line.patient), "heading"), (self._table, 1), buttons, Text(limits_text(), "muted"))
        self._remove.setVisible(desk.store.may(Permission.ASSESS))
        self._reload()

    def _reload(self) -> None:
        store = self._desk.store
        attached = attachments_of(store, load_referral(store, self._line.number).id)
        newest = max((one.id for one in attached if one.removed_on is None), default=None)
        self._table.show_rows(attached)
        self._table.select(lambda one: one.id == newest)

    def _chosen(self) -> Attachment | None:
        chosen = self._table.selected()
        if chosen is None or chosen.removed_on:
            return None
        return chosen

    def _offer(self) -> None:
        for made in (self._show, self._remove):
            made.setEnabled(self._chosen() is not None)

    def _attach(self) -> None:
        self.problem.say("")
        try:
            chosen = choose_document(self)
        except InputError as error:
            self.refused(error)
            return
        if chosen:
            store, number, document = self._desk.store, self._line.number, chosen[1]
            self._desk.run(lambda _progress: attach(store, number, document), self._saved, _("Saving"))

    def _saved(self, _nothing: None = None) -> None:
        if isValid(self):
            self._reload()
        self._desk.changed.emit()

    def _open(self) -> None:
        if chosen := self._chosen():
            self._desk.run(lambda _progress: self._load(chosen), self._display, chosen.name)

    def _load(self, attachment: Attachment) -> tuple[Document, QImage | None]:
        document = open_attachment(self._desk.store, attachment.id)
        if document.kind is Kind.PDF:
            return document, None
        return document, _picture(document)

    def _display(self, loaded: tuple[Document, QImage | None]) -> None:
        document, picture = loaded
        if picture is None:
            self._desk.show_pdf(document.name, self._line.number, lambda _progress: document.content)
        else:
            show_picture(self._desk.window, document.name, picture)

    def _ask_to_remove(self) -> None:
        chosen = self._chosen()
        if chosen is None:
            return
        effect = _("{file} is deleted from the records. Its name and your reason stay.").format(file=chosen.name)
        remove = partial(remove_attachment, self._desk.store, chosen.id)
        if ask_why(self._desk, self._line, _("Remove"), effect, remove):
            self._saved()


def _removal_text(attachment: Attachment) -> str:
    if attachment.removed_on is None:
        return ""
    return _("Removed by {user} on {day}: {reason}").format(
        user=attachment.removed_by, day=format_date(attachment.removed_on), reason=attachment.removal_reason
    )


def ask_attachments(desk: Desk, line: Line) -> bool:
    """False, since each change was saved and announced as it was made."""
    AttachmentsDialog(desk, line).ask()
    return False
