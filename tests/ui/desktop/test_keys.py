"""A key has one meaning, and a menu leaves nothing behind."""

import ast
import importlib
import re
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.desktop import focused, named, press
from ui.desktop.kit.keys import Key

ROOT = Path(__file__).parents[3]
A_KEY = re.compile(r"(?:(?:Ctrl|Alt|Shift)\+)+\w+|F\d\d?|Esc")


def keys_written_in(file):
    texts = [node.value for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.Constant)]
    return {text for text in texts if isinstance(text, str) and A_KEY.fullmatch(text)}


def test_no_key_has_two_meanings(qapp):
    chords = [QKeySequence(key).toString() for key in Key.__members__.values()]
    assert all(chords) and len(set(chords)) == len(chords)


def test_every_screen_takes_its_keys_from_the_one_table():
    files = [file for file in (ROOT / "ui" / "desktop").rglob("*.py") if file.name != "keys.py"]
    assert [(file.name, keys) for file in files if (keys := keys_written_in(file))] == []


def test_the_guides_name_the_keys_that_exist():
    assert keys_written_in(ROOT / "core" / "documents" / "quick_guide.py") <= set(Key)
    guide = (ROOT / "docs" / "keys.md").read_text(encoding="utf-8")
    assert set(Key) - {Key.CONFIRM} - set(A_KEY.findall(guide)) == set()


def test_a_menu_does_not_stay_highlighted_or_keep_the_keyboard(desk):
    typing_in, clinic = focused(), named(desk.window, "Clinic")
    clinic.setAttribute(Qt.WA_UnderMouse)
    QTimer.singleShot(20, lambda: QTest.keyClick(QApplication.activePopupWidget(), Qt.Key_Escape))
    QTest.mouseClick(desk.window.windowHandle(), Qt.LeftButton, pos=clinic.mapTo(desk.window, clinic.rect().center()))
    while clinic.menu().isVisible():
        QTest.qWait(10)
    assert not clinic.underMouse() and not clinic.isDown() and focused() is typing_in


def test_the_check_of_a_release_finds_the_menus_by_keyboard(desk, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    press(*importlib.import_module("window_job").TO_THE_ACCOUNT_MENU)
    assert focused().accessibleName() == desk.store.user.name
