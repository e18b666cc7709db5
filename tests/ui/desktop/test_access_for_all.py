"""Every screen, on the demo clinic: names for screen readers, the tab order, contrast, and large text."""

import pytest
from PySide6.QtGui import QColor, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QComboBox

from core.base.i18n import language_codes, set_language
from core.demo import open_demo
from core.waitlist.followup.worklist import View, worklist
from tests.desktop import ROOM, access_faults
from ui.desktop.kit.notices import EmptyState
from ui.desktop.kit.table import Column, Table
from ui.desktop.pages import PAGES
from ui.desktop.shared.referral.actions import (
    ATTACHMENTS,
    ATTENDED,
    BOOK,
    CALL,
    CANCEL,
    MISSED,
    NEXT_STEP,
    RESULT,
    perform,
)
from ui.desktop.theme import COLOURS, apply_theme


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with open_demo(tmp_path_factory.mktemp("demo")) as store:
        yield store


def each_screen(window, settle):
    with_result = "SELECT number FROM referrals JOIN outcomes USING (id) WHERE pathology = 'b3'"
    for page in PAGES:
        window.desk.open_record(window.desk.store.value(with_result)) if page == "record" else window.go(page)
        settle(window.desk)
        QApplication.processEvents()
        yield page


@pytest.mark.parametrize("percent", [100, 150])
@pytest.mark.parametrize("language", language_codes())
def test_every_screen_is_named_reachable_and_unclipped_at_1366_by_768(
    qapp, demo, open_window, settle, request, language, percent
):
    set_language(language)
    apply_theme(qapp, percent)
    request.addfinalizer(lambda: apply_theme(qapp))
    window = open_window(demo)
    window.resize(*ROOM)
    assert [(page, fault) for page in each_screen(window, settle) for fault in access_faults(window)] == []


@pytest.mark.parametrize("language", language_codes())
def test_every_dialog_about_a_referral_fits_in_large_text_whatever_is_chosen_in_it(
    qapp, demo, open_window, dialogs, settle, request, monkeypatch, language
):
    def try_each_choice(dialog, tried=frozenset()):
        lists = {one for one in dialog.findChildren(QComboBox) if one.isVisible()}
        for choices in lists - tried:
            for index in reversed(range(choices.count())):
                choices.setCurrentIndex(index)
                QApplication.processEvents()
                assert access_faults(dialog) == [], (dialog.windowTitle(), choices.currentText())
                try_each_choice(dialog, tried | lists)

    set_language(language)
    apply_theme(qapp, 150)
    request.addfinalizer(lambda: apply_theme(qapp))
    monkeypatch.setattr("ui.desktop.kit.dialogs._room_on", lambda _screen: ROOM[1])
    desk = open_window(demo, "today").desk
    booked, cancer = worklist(demo, View.TODAY)[0], worklist(demo, View.CANCERS)[0]
    for_the_booked = (ATTENDED, MISSED, BOOK, CALL, CANCEL, ATTACHMENTS)
    for action, line in [*((action, booked) for action in for_the_booked), (RESULT, cancer), (NEXT_STEP, cancer)]:
        dialogs.expect(lambda dialog: (try_each_choice(dialog), dialog.reject()))
        perform(desk, action, [line])
        settle(desk)


def test_a_cell_that_may_be_cut_short_shows_its_whole_text_as_a_tip(qtbot):
    table = Table("Notes", [Column("Note", str, wide=True)], EmptyState(""))
    qtbot.addWidget(table)
    table.show_rows(["<b>left</b> & right"])
    tip = table.view.model().item(0).toolTip()
    assert QTextDocumentFragment.fromHtml(tip).toPlainText() == "<b>left</b> & right"


def luminance(name):
    parts = QColor(COLOURS[name]).getRgbF()[:3]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize(
    ("fronts", "backs", "least"),
    [
        ("ink muted brand", "paper page brand_tint selected urgent_tint semi_tint routine_tint", 4.5),
        ("urgent semi routine", "paper page selected", 4.5),
        ("hint focus", "paper", 4.5),
        ("paper", "brand brand_dark urgent routine ink", 4.5),
        ("ink", "semi_fill", 4.5),
        ("outline focus", "paper page", 3),  # the edges of controls, and the focus ring
        ("semi_fill", "brand", 3),
    ],
)
def test_contrast_meets_wcag_aa(fronts, backs, least):
    for front in fronts.split():
        for back in backs.split():
            dark, light = sorted((luminance(front), luminance(back)))
            assert (light + 0.05) / (dark + 0.05) >= least, (front, back)
