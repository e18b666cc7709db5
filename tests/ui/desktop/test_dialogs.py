import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from core.base.errors import InputError, Refusal
from tests.desktop import focused, press
from ui.desktop.app import run_desktop
from ui.desktop.kit import places
from ui.desktop.kit.controls import Combo, Entry, button
from ui.desktop.kit.dialogs import Dialog
from ui.desktop.kit.layout import add, column, scrolling


def test_a_long_refusal_makes_the_dialog_taller_and_squashes_nothing(qtbot):
    def refuse():
        raise Refusal("There are too few patients with a result. " * 8)

    combo = Combo("Recipe", [("cbc", "Blood count")])
    dialog = Dialog(None, "Train", combo, submit=refuse)
    qtbot.addWidget(dialog)
    dialog.show()
    before = combo.height()
    dialog.submit()
    QApplication.processEvents()
    QApplication.processEvents()
    assert combo.height() == before
    assert dialog.problem.height() >= dialog.problem.heightForWidth(dialog.problem.width())


@pytest.mark.parametrize("name", ["accept_button", "cancel_button"])
def test_the_second_half_of_a_double_click_does_not_answer_a_dialog_but_a_later_click_does(qtbot, name):
    dialog = Dialog(None, "Is this the same patient?", accept="Merge")
    qtbot.addWidget(dialog)

    def closed_by_a_click():
        QTest.mouseClick(dialog.windowHandle(), Qt.LeftButton, pos=getattr(dialog, name).geometry().center())
        return not dialog.isVisible()

    dialog.show()
    assert not closed_by_a_click()
    qtbot.waitUntil(closed_by_a_click)


def test_parts_added_later_come_before_the_buttons_for_the_keyboard(dialogs):
    dialog, met = Dialog(None, "Train"), []
    add(dialog.extra, button("Back", dialog.reject))
    add(dialog.body, Entry("First"), Entry("Second"))

    def go_round(_dialog):
        for _stop in range(6):
            met.append(focused().accessibleName())
            press("Tab")
        dialog.reject()

    dialogs.expect(go_round)
    dialog.ask()
    assert met == ["First", "Second", "Back", "Cancel", "OK", "First"]


def test_a_form_that_outgrows_the_screen_scrolls_and_keeps_its_text_focus_and_order(dialogs, qtbot):
    entries = [Entry(str(number)) for number in range(30)]
    dialog = Dialog(None, "Result", *entries)
    for entry in entries[2:]:
        entry.hide()

    def grow(_dialog):
        press("Tab", "7")
        for entry in entries[3:]:
            entry.show()
        qtbot.waitUntil(lambda: entries[-1].y() > dialog.height())
        assert dialog.height() < dialog.screen().availableGeometry().height()
        assert dialog.rect().contains(dialog.accept_button.geometry())
        assert (focused(), entries[1].text(), entries[2].isVisible()) == (entries[1].control, "7", False)
        press(*["Tab"] * 27)
        assert focused() is entries[-1].control and not focused().visibleRegion().isEmpty()
        press("Tab")
        assert focused() is dialog.cancel_button
        dialog.reject()

    dialogs.expect(grow)
    dialog.ask()


def test_a_refused_field_is_scrolled_into_view(qtbot):
    def refuse():
        raise InputError("Too low.", "last")

    entries = [Entry(str(number)) for number in range(30)]
    dialog = Dialog(None, "Equation", scrolling(column(*entries)), submit=refuse, fields={"last": entries[-1]})
    qtbot.addWidget(dialog)
    dialog.show()
    dialog.submit()
    qtbot.waitUntil(lambda: not entries[-1].error.visibleRegion().isEmpty())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can have no screen")
def test_with_no_screen_the_commands_are_named(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert run_desktop(demo=False) == 2
    assert "mammoqueue --help" in capsys.readouterr().err


def test_a_usb_stick_is_one_click_away_when_a_file_is_chosen(dialogs, monkeypatch, tmp_path):
    (tmp_path / "list.csv").touch()
    monkeypatch.setattr(places, "other_drives", lambda: [tmp_path])

    def choose(dialog):
        dialog.setDirectoryUrl(dialog.sidebarUrls()[-1])
        dialog.findChild(QLineEdit).setText("list.csv")
        dialog.accept()

    dialogs.expect(choose)
    assert places.file_to_open(None, "Open") == tmp_path / "list.csv"
