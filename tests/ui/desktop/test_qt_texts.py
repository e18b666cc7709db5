"""Qt's own menus and dialogs, in each language."""

import re

import pytest
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QGroupBox, QLabel, QLineEdit

from core.base.i18n import ENGLISH, _, set_language
from core.records.clock import system_clock
from tests.desktop import needs_qts_print_dialog, press
from ui.desktop.access.first_run import first_run
from ui.desktop.kit.qt_texts import QT_TEXTS, translate_qt


@pytest.fixture(autouse=True)
def english_afterwards():
    yield
    speak(ENGLISH)


def speak(code):
    set_language(code)
    translate_qt()


def words_in(dialog):
    words = [one.text() for one in dialog.findChildren(QLabel) + dialog.findChildren(QAbstractButton)]
    return words + [one.title() for one in dialog.findChildren(QGroupBox)]


def english_among(words):
    return [one for one in words if re.search("[a-z]{2}", one.partition("\t")[0])]  # a key follows a tab


def test_qt_follows_the_language_there_and_back():
    for code, cancel in (("pt_BR", "Cancelar"), ("th", "ยกเลิก"), ("en", "Cancel")):
        speak(code)
        assert QApplication.translate("QPlatformTheme", "Cancel") == cancel


def test_qt_finds_each_of_our_texts_with_its_blank():
    speak("th")
    for text in QT_TEXTS:
        translated = QApplication.translate("any context", text)
        assert translated == _(text) != text
        assert ("%1" in translated, "&" in translated) == ("%1" in text, False)


def test_our_portuguese_fills_only_the_gaps_in_qts():
    speak("pt_BR")
    assert QApplication.translate("QLineEdit", "&Undo") == "&Desfazer"
    assert "Look" not in QApplication.translate("QFileDialog", "&Look in:")


def test_a_text_boxes_menu_and_the_file_dialog_have_no_english_in_thai(qtbot, tmp_path):
    speak("th")
    box, dialog = QLineEdit(), QFileDialog(None, "", str(tmp_path), options=QFileDialog.Option.DontUseNativeDialog)
    qtbot.addWidget(box)
    qtbot.addWidget(dialog)
    words = [action.text() for action in box.createStandardContextMenu().actions()] + words_in(dialog)
    assert "ชื่อไฟล์:" in words and english_among(words) == []


@needs_qts_print_dialog
def test_the_print_dialog_has_no_english_in_thai(qtbot):
    speak("th")
    printer = QPrinter()
    dialog = QPrintDialog(printer)
    qtbot.addWidget(dialog)
    words = words_in(dialog)
    assert "เครื่องพิมพ์" in words and english_among(words) == []


def test_the_language_chosen_at_the_first_run_reaches_qt(dialogs, tmp_path):
    dialogs.expect(lambda _welcome: press("End"), lambda welcome: welcome.reject())
    first_run(tmp_path, system_clock)
    assert QApplication.translate("QPlatformTheme", "Cancel") == "ยกเลิก"
