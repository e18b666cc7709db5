"""Choosing a file or a folder, and finding USB sticks."""

import os
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QUrl
from PySide6.QtWidgets import QFileDialog, QWidget

from core.base.drives import is_removable, other_drives


def usb_sticks() -> list[Path]:
    return [drive for drive in other_drives() if is_removable(drive) and os.access(drive, os.W_OK)]


def file_to_open(parent: QWidget | None, title: str, kinds: str = "") -> Path | None:
    """`kinds` is a Qt filter, such as "PDF (*.pdf)"."""
    dialog = QFileDialog(parent, title, str(_documents()), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _ask(dialog)


def file_to_save(parent: QWidget | None, title: str, name: str) -> Path | None:
    """`name` is the suggestion. Its ending is added to a name typed without one, before any question to replace."""
    ending = Path(name).suffix
    dialog = QFileDialog(parent, title, str(_documents() / name), f"*{ending}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(ending)
    return _ask(dialog)


def choose_folder(parent: QWidget | None, title: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(_documents()))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _ask(dialog)


def _documents() -> Path:
    documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    return documents if documents.is_dir() else Path.home()


def _ask(dialog: QFileDialog) -> Path | None:
    """Qt's own dialog, which Linux gets, lists no stick: a clerk would have to know where it is mounted."""
    places = [QUrl.fromLocalFile(place) for place in (Path.home(), _documents(), *other_drives())]
    dialog.setSidebarUrls([QUrl("file:"), *places])
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
