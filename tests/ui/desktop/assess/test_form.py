"""The form, driven by real key events."""

import sys
from datetime import date

import pytest
from PySide6.QtCore import QEvent, QLocale, QPoint, QPointF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QScrollArea

from core.base.i18n import language_codes, set_language
from core.triage.findings import Cbc, Findings, Reading, Visit
from core.triage.lexicon import MASS_DESCRIPTORS, Side
from tests.desktop import click, fill, focused, named, press, texts, type_text
from tests.findings import scan, signs
from tests.stores import TODAY, refer
from ui.desktop.assess.filling import from_findings, on_top_of, with_cbc
from ui.desktop.assess.typed import Typed, read_form


@pytest.fixture
def form(desk):
    return desk.window.screen_in_front.form


def test_nothing_clinical_is_preselected(form):
    assert not [one.text() for one in form.findChildren(QAbstractButton) if one.isChecked()]
    assert form.typed() == Typed()
    assert form.panel.badge.text() == "No tier yet"


def test_the_panel_follows_each_key_press(form):
    press("F2", "1")
    assert form.panel.badge.text() == "▲ Urgent"
    assert "A lump is urgent until an ultrasound has described it" in texts(form.panel)
    press("F3", "3", "1", "1")
    assert "Still missing: Name; Age; Sex; Mass 1: echo pattern, side" in texts(form.panel)
    press("Tab", "1")
    assert form.panel.badge.text() == "● Routine"
    press("Shift+Tab", "2")
    assert form.panel.badge.text() == "▲ Urgent", "a solid lump at unknown age"
    form.controls.focus("birth")
    type_text("40")
    assert form.panel.badge.text() == "◆ Semi-urgent"
    assert "cut point" not in texts(form.panel)
    click(form.panel, "Why, in figures")
    shown = texts(form.panel)
    assert "Mammogram by 27 Apr 2026 (in 56 days)" in shown
    assert "Step 1: 0.85 against a cut point of 0.625" in shown
    assert "Step 2: 0.41 against a cut point of 0.610" in shown


def test_a_lobulated_mass_with_a_rind_is_entered_by_keys_and_its_points_are_explained(form):
    press("F2", "1", "F3", "3", "4", "2", "Tab", "2", "Tab", "Tab", "2")
    (mass,) = form.follow().findings.scan.masses
    assert (mass.shape, mass.halo) == ("lobulated", "echogenic_halo")
    click(form.panel, "Why, in figures")
    shown = texts(form.panel)
    assert "Points: 3.25\n+1 shape lobulated\n+1 margin indistinct\n+1 echogenic rind\n+0.25 age unknown" in shown
    assert "Refer to a breast clinician now" in shown
    assert "Published model" not in shown


def test_a_scan_from_elsewhere_needs_only_its_category(form):
    press("F2", "1")
    named(form, "Scan's BI-RADS").setFocus()
    type_text("2")
    assert form.panel.badge.text() == "◆ Semi-urgent"
    assert "Still missing: Name; Age; Sex\n" in texts(form.panel)


def test_an_earlier_category_does_not_stand_in_for_todays_undescribed_mass():
    merged = on_top_of(Typed({"birads": "2"}), Typed({"scan": "mass"}))
    assert read_form(merged, TODAY).findings.scan.birads is None


def test_a_pictogram_shows_its_definition(form):
    press("F3", "3", "Right")
    assert form.scan.definition.text() == "Round: like a ball, as deep as it is wide."


def test_the_worst_of_two_masses_decides_and_each_keeps_its_own_description(form, dialogs):
    press("F3", "3", "1", "1", "Tab", "1")
    click(form, "Add a mass")
    press("3", "5", "Tab", "2", "Tab", "Tab", "Tab", "2")
    first, second = form.follow().findings.scan.masses
    assert (first.echo, first.side, second.shape, second.side) == ("anechoic", None, "irregular", Side.LEFT)
    assert form.panel.badge.text() == "▲ Urgent"
    dialogs.expect(lambda dialog: click(dialog, "Cancel"), lambda dialog: click(dialog, "Remove"))
    click(form, "Remove this mass")
    assert len(form.typed().masses) == 2
    click(form, "Remove this mass")
    assert form.panel.badge.text() == "● Routine"


def test_no_mass_never_hides_a_described_mass(form):
    press("F3", "3", "3", "5", "F3", "2")
    assert form.panel.badge.text() == "▲ Urgent"
    assert "A mass is described below" in texts(form.scan)
    assert "scan" in form.follow().errors


@pytest.mark.parametrize("other", ["Screening", "Other symptom"])
def test_a_second_reason_never_takes_a_lump_away(form, other):
    click(form, "Reason for the visit: Lump")
    click(form, f"Reason for the visit: {other}")
    press("F2", "1")
    assert form.follow().findings.visit.lump
    assert form.panel.badge.text() == "▲ Urgent"


def mouse_at(control):
    window = control.window()
    return window.windowHandle(), Qt.LeftButton, Qt.NoModifier, control.mapTo(window, QPoint(10, 10))


def test_a_double_click_picks_a_finding(form):
    QTest.mouseDClick(*mouse_at(named(form, "Red flags: New nipple retraction")))
    assert form.follow().findings.visit.signs == {"nipple_retraction"}


def test_an_error_line_does_not_move_a_red_flag_from_under_the_mouse(form):
    fill(form, "Age or birth date", "33/04/1975")
    spot = mouse_at(named(form, "Red flags: New nipple retraction"))
    QTest.mousePress(*spot)
    for _turn in range(5):
        focused()
    QTest.mouseRelease(*spot)
    assert form.typed().texts["red_flags"] == "nipple_retraction"
    focused()
    error = form.controls.entries["birth"].error
    assert error.isVisible()
    assert error.height() >= error.heightForWidth(error.width())


@pytest.mark.parametrize("known", [False, True])
def test_another_screen_in_between_leaves_the_same_mass_in_view(desk, form, store, known):
    if known:
        desk.assess(patient_id=refer(store).patient_id)
    press("F3", "3", "3", "5", "Tab", "2")
    click(form, "Add a mass")
    press("Ctrl+3", "Ctrl+1")
    click(form, "Shape: Oval")
    assert [mass.shape for mass in form.follow().findings.scan.masses] == ["irregular", "oval"]


def test_enter_opens_none_of_several_matches_until_one_is_chosen(form, store):
    refer(store, "Amina Yusuf")
    refer(store, "Amina Bello")
    press("Ctrl+F")
    type_text("amina")
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key_Return)
    assert form.typed() == Typed()


def test_saving_asks_for_what_is_needed_beside_each_field(form, store):
    press("F4")
    type_text("4.5")
    press("F9")
    assert {"Enter the patient's name.", "Choose the sex.", "Choose the reason for the visit."} <= set(
        texts(form).splitlines()
    )
    assert focused().accessibleName() == "Name"
    assert store.value("SELECT count(*) FROM referrals") == 0


def test_typed_markup_stays_text(form):
    fill(form, "Neutrophils", "<b>4</b> &amp")
    press("F2")
    [error] = [one for one in form.findChildren(QLabel) if one.isVisible() and "<b>4</b> &amp" in one.text()]
    assert error.textFormat() == Qt.PlainText


@pytest.mark.parametrize("typed", ["12,5", "12.5", "๑๒.๕"])
def test_a_decimal_mark_under_a_german_locale(form, typed):
    form.setLocale(QLocale("de_DE"))
    press("F5")
    fill(form, "Haemoglobin", typed)
    assert form.follow().findings.cbc.hemoglobin == 12.5


@pytest.mark.parametrize("typed", ["nan", "inf", "1_2"])
def test_what_is_no_number_is_refused_beside_the_field(form, typed):
    press("F5")
    fill(form, "Haemoglobin", typed)
    press("Tab")
    assert typed in form.controls.entries["hemoglobin"].error.text()
    assert form.follow().findings.cbc.hemoglobin is None


def test_the_form_offers_the_conversion(form):
    press("F5")
    type_text("7500")
    press("F4")
    assert form.follow().findings.cbc.wbc is None
    press("F8")
    type_text("62")
    press("Tab", "F8")
    entered = form.follow()
    assert (entered.findings.cbc, entered.errors) == (Cbc(wbc=7.5, neutrophils_pct=62), {})


def test_a_percentage_is_no_count_without_the_white_cells(form):
    press("F4")
    type_text("62")
    press("Tab")
    type_text("30")
    press("Tab")
    assert form.follow().findings.cbc == Cbc()
    press("F8", "F8")
    assert form.follow().findings.cbc == Cbc(neutrophils_pct=62, lymphocytes_pct=30)
    leukaemia = read_form(Typed({"neutrophils": "62", "wbc": "70"}), TODAY)
    assert (leukaemia.findings.cbc, leukaemia.errors) == (Cbc(62, wbc=70), {})


def test_the_full_count_and_its_error_scroll_into_view(desk, form, qtbot):
    def in_view(control):
        return control.visibleRegion().boundingRect() == control.rect()

    desk.window.resize(1366, 690)
    QApplication.processEvents()
    press("F5")
    qtbot.waitUntil(lambda: in_view(named(form, "White cells")) and in_view(named(form, "Basophils")))
    type_text("7500")
    qtbot.waitUntil(lambda: in_view(named(form, "White cells")))
    press("Tab")
    qtbot.waitUntil(lambda: in_view(named(form, "Convert")))


@pytest.mark.parametrize(("typed", "born"), [("10/10/2518", date(1975, 10, 10)), ("๔๕", None), ("४५", None)])
def test_buddhist_era_and_other_digits(form, typed, born):
    fill(form, "Age or birth date", typed)
    birth = form.follow().patient.birth
    assert (birth.day, birth.estimated) == ((born, False) if born else (date(1981, 3, 2), True))


def test_the_wheel_changes_no_value(form):
    press("F3", "3", "3", "5", "F5")
    before = form.typed()
    for control in [*form.findChildren(QComboBox), *form.findChildren(QAbstractButton)]:
        turn = (QPointF(5, 5), QPointF(5, 5), QPoint(), QPoint(0, -120), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase)
        QApplication.sendEvent(control, QWheelEvent(*turn, False))
    assert form.typed() == before


@pytest.mark.parametrize("language", language_codes())
def test_the_whole_form_with_tier_and_save_fits_1366_by_768(store, open_window, language):
    set_language(language)
    window = open_window(store)
    form = window.screen_in_front.form
    window.resize(1366, 690)  # what a title bar and a task bar leave
    press("F2", "1", *"1234567", "F3", "3", "3", *"2345", "Tab", "6")
    focused()
    assert window.size().toTuple() == (1366, 690)
    options = [one for one in form.findChildren(QAbstractButton) if one.isCheckable()]
    for control in (form.panel.badge, form.panel.save_button, form.controls.entries["rbc"].control, *options):
        assert control.visibleRegion().boundingRect() == control.rect(), control.accessibleName()
    assert form.findChild(QScrollArea).verticalScrollBar().maximum() == 0
    definition = form.scan.definition
    for option in options:  # a taller definition would move the pictures from under the mouse
        QApplication.sendEvent(option, QFocusEvent(QEvent.FocusIn))
        assert definition.heightForWidth(definition.width()) <= form.scan.mass.choices["shape"].height()


def test_nothing_of_one_patient_stays_for_the_next(desk, form, store, dialogs):
    refer(store, "Other Woman", "routine", age=61, findings=Findings(age=61, visit=Visit(lump=False)))
    type_text("First Woman")
    press("F2", "1", "4", "F3", "3", "3", "5", "F5")
    type_text("44")
    press("F7", "Down", "Tab")
    type_text("because")
    dialogs.expect(lambda dialog: click(dialog, "Clear"))
    press("Ctrl+F")
    type_text("other")
    popup = QApplication.activePopupWidget()
    QTest.keyClick(popup, Qt.Key_Down)
    QTest.keyClick(popup, Qt.Key_Return)
    assert form.follow().findings == Findings(age=61, visit=Visit(lump=False))
    assert form.panel.badge.text() == "● Routine"
    assert not [word for word in ("First", "because", "44", "spiculated", "Red flag:") if word in texts(form)]
    press("Ctrl+N", "Ctrl+Z")
    assert form.typed() == Typed()
    assert "Other Woman" not in texts(form)


def test_the_next_patient_can_have_a_mass_after_one_with_none(form, dialogs):
    dialogs.expect(lambda dialog: click(dialog, "Clear"))
    press("F3", "2", "Ctrl+N")
    click(form, "Shape: Oval")
    assert form.follow().findings.scan == scan("oval")


def test_a_saved_version_comes_back_onto_the_form_whole(form, store):
    rich = scan("irregular angular spiculated complex not_parallel shadowing", "oval", birads="4b")
    cbc = Cbc(4.125, 1.8, 4.2, 7.1, neutrophils_pct=58.1, sampled_on=TODAY, received=(Reading("WBC", "710", "10/uL"),))
    findings = Findings(
        age=52, visit=signs("hard_lump", "pain", lump=True, pregnant=True), scan=rich, cbc=cbc, note="n"
    )
    form.parent().desk.assess(number=refer(store, findings=findings).number)
    assert form.follow().findings == findings


def test_an_edited_count_no_longer_claims_to_be_the_analysers():
    typed = with_cbc(Typed(), Cbc(4, 2, received=(Reading("NEUT#", "4", ""),)))
    edited = Typed(typed.texts | {"neutrophils": "5"}, loaded=typed.loaded)
    assert read_form(edited, TODAY).findings.cbc == Cbc(5, 2)


def test_todays_entries_over_an_earlier_version_lose_no_flag_or_mass(store):
    flags = store.models().rules.red_flags
    earlier = from_findings(Findings(visit=signs("skin_change", lump=True), scan=scan("irregular")), TODAY, flags)
    today = Typed({"reason": "lump", "red_flags": "hard_lump", "scan": "not_done"})
    findings = read_form(on_top_of(earlier, today), TODAY).findings
    assert (findings.visit.signs, findings.scan) == ({"skin_change", "hard_lump"}, scan("irregular"))


@pytest.mark.parametrize("reason", ["screening", "symptom"])
def test_todays_entries_take_away_no_lump_note_or_sample_date(store, reason):
    before = Findings(visit=Visit(lump=True), cbc=Cbc(4, 2, sampled_on=date(2025, 1, 1)), note="left")
    earlier = from_findings(before, TODAY, store.models().rules.red_flags)
    today = Typed({"reason": reason, "note": "sore", "sampled_on": "2026-03-01", "neutrophils_unit": "%"})
    findings = read_form(on_top_of(earlier, today), TODAY).findings
    assert (findings.visit.lump, findings.cbc, findings.note) == (True, before.cbc, "left; sore")


def test_todays_scan_replaces_no_mass_that_its_author_never_saw(store):
    earlier = from_findings(Findings(scan=scan("irregular")), TODAY, store.models().rules.red_flags)
    another = Typed({"scan": "mass"}, ({"shape": "oval"},))
    assert read_form(on_top_of(earlier, another), TODAY).findings.scan == scan("oval", "irregular")
    clear = read_form(on_top_of(earlier, Typed({"scan": "no_mass"})), TODAY)
    assert (clear.findings.scan, list(clear.errors)) == (scan("irregular"), ["scan"])


@pytest.mark.parametrize("letter", ["-", '"'], ids=["thai", "french"])
def test_the_top_row_picks_by_digit_under_any_keyboard_layout(form, letter):
    press("F3", "3")
    key_3 = 4 if sys.platform == "win32" else 12
    QApplication.sendEvent(focused(), QKeyEvent(QEvent.KeyPress, ord(letter), Qt.NoModifier, key_3, 0, 0, letter))
    assert form.typed().masses == ({"shape": "irregular"},)


def test_every_level_of_every_descriptor_has_a_control_that_reaches_the_findings(form):
    for descriptor in MASS_DESCRIPTORS:
        for level in descriptor.levels:
            form.show_typed(Typed(masses=({descriptor.name: level},)))
            assert form.follow().findings.scan.masses[0].levels()[descriptor.name] == (level,)
