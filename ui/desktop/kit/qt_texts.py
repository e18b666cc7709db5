"""Qt's own texts, such as a text box's menu and the file and print dialogs, in the user's language.

Qt has no Thai, and its Portuguese has gaps. What it lacks is taken from our catalogue.
"""

import struct
from functools import cache

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QTranslator

from core.base.i18n import ENGLISH, N_, _, language, speaking

# Each is spelt as in Qt's source. The translations have no "&", so their keys cannot clash with Qt's own.
QT_TEXTS = (
    # Buttons, and a text box's menu.
    *(N_("OK"), N_("Cancel"), N_("Open"), N_("Save"), N_("&Yes"), N_("&No")),
    *(N_("&Undo"), N_("&Redo"), N_("Cu&t"), N_("&Copy"), N_("&Paste"), N_("Delete"), N_("Select All")),
    N_("Copy &Link Location"),
    # Choosing a file or a folder.
    *(N_("&Look in:"), N_("File &name:"), N_("Files of &type:"), N_("Directory:"), N_("Directories")),
    *(N_("&Open"), N_("&Save"), N_("&Choose"), N_("All Files (*)"), N_("Back"), N_("Forward")),
    *(N_("Parent Directory"), N_("Create New Folder"), N_("List View"), N_("Detail View")),
    *(N_("Computer"), N_("Name"), N_("Size"), N_("Type"), N_("Date Modified"), N_("Drive"), N_("Folder")),
    *(N_("&Rename"), N_("&Delete"), N_("&New Folder"), N_("New Folder"), N_("Show &hidden files")),
    N_("%1 already exists.\nDo you want to replace it?"),
    N_("%1\nFile not found.\nPlease verify the correct file name was given."),
    N_("%1\nDirectory not found.\nPlease verify the correct directory name was given."),
    N_("Are you sure you want to delete '%1'?"),
    # Printing.
    *(N_("Print"), N_("&Print"), N_("Printer"), N_("&Name:"), N_("P&roperties"), N_("Location:"), N_("Type:")),
    *(N_("Print to File (PDF)"), N_("Local file"), N_("Write PDF file"), N_("Output &file:")),
    *(N_("&Options >>"), N_("&Options <<"), N_("Options"), N_("Copies"), N_("Copies:"), N_("Output Settings")),
    *(N_("Print range"), N_("Print all"), N_("Pages from"), N_("to"), N_("Pages"), N_("Page &Set:")),
    *(N_("Current Page"), N_("Selection"), N_("Preview"), N_("Collate"), N_("Reverse")),
    *(N_("All Pages"), N_("Odd Pages"), N_("Even Pages"), N_("Color Mode"), N_("Color"), N_("Grayscale")),
    *(N_("Double Sided Printing"), N_("Off"), N_("Long side binding"), N_("Short side binding")),
    N_("%1 already exists.\nDo you want to overwrite it?"),
    # The printer's paper.
    *(N_("Printer Properties"), N_("Page"), N_("Paper"), N_("Page size:"), N_("Width:"), N_("Height:")),
    *(N_("Paper source:"), N_("Portrait"), N_("Landscape"), N_("Margins")),
)

# The marks of Qt's catalogue format, which its qtranslator.cpp reads.
_MAGIC = bytes.fromhex("3cb86418caef9c95cd211cbf60a1bddd")
_INDEX, _MESSAGES = 0x42, 0x69
_END, _TRANSLATION, _SOURCE = 1, 3, 6


def translate_qt() -> None:
    """Call it once the language is set. The first window has none of these texts, and need not wait for it."""
    app = QCoreApplication.instance()
    if app is None:
        return
    for former in app.findChildren(QTranslator):
        app.removeTranslator(former)
        former.deleteLater()
    if language() == ENGLISH:
        return
    ours, qts = QTranslator(app), QTranslator(app)
    ours.load(memoryview(_qt_catalogue(language())))
    app.installTranslator(ours)
    # The translator that is installed last is asked first.
    if qts.load(f"qtbase_{language()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        app.installTranslator(qts)


@cache  # which also keeps the bytes alive: Qt makes no copy of them
def _qt_catalogue(code: str) -> bytes:
    """Our translations, as a .qm file.

    A QTranslator written in Python would be shorter. But the file dialog translates on a thread of its own, which
    would have to wait for Python while the window's thread may be waiting for it.
    """
    index, messages = [], b""
    with speaking(code):
        for text in QT_TEXTS:
            source = text.encode()
            index.append(struct.pack(">II", _elf_hash(source), len(messages)))
            messages += _block(_TRANSLATION, _(text).encode("utf-16-be")) + _block(_SOURCE, source) + bytes([_END])
    return _MAGIC + _block(_INDEX, b"".join(sorted(index))) + _block(_MESSAGES, messages)


def _block(mark: int, content: bytes) -> bytes:
    return struct.pack(">BI", mark, len(content)) + content


def _elf_hash(source: bytes) -> int:
    """The number by which Qt looks a text up."""
    number = 0
    for byte in source:
        number = (number << 4) + byte
        top = number & 0xF0000000
        number = (number ^ (top >> 24)) & 0x0FFFFFFF
    return number
