"""What a row shows, and sorting, filtering and selecting."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from core.base.i18n import _, set_language
from core.records.saving import save_many
from core.triage.lexicon import Tier
from core.triage.plan import Route
from core.waitlist.followup.events import Biopsy, Pathology, Step
from core.waitlist.followup.results import record_result
from core.waitlist.followup.steps import record_next_step
from core.waitlist.followup.worklist import View
from tests.benchmarks.clinics import synthetic_entries
from tests.desktop import click, menu_entries, named, press, texts
from tests.followups import RED_FLAG, report
from tests.stores import TODAY, refer
from tests.visits import see
from ui.desktop.desk import Subject
from ui.desktop.theme import colour


def names(screen):
    return [line.patient.name for line in screen.table.rows()]


def click_heading(screen, title):
    header, model = screen.table.view.horizontalHeader(), screen.table.view.model()
    section = [model.headerData(at, Qt.Horizontal) for at in range(model.columnCount())].index(title)
    QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=QPoint(header.sectionViewportPosition(section) + 12, 8))


def test_only_a_row_that_needs_a_clinician_is_red(desk, store):
    refer(store, "Flagged", findings=RED_FLAG)
    refer(store, "Urgent and overdue", referred_on=TODAY.replace(month=1, day=1))
    refer(store, "Routine", Tier.ROUTINE)
    screen = desk.go("worklist")
    model, red = screen.table.view.model(), set()
    for at, name in enumerate(names(screen)):
        for column in range(model.columnCount()):
            if model.item(at, column).foreground().color() == colour("urgent"):
                red.add(name)
    assert red == {"Flagged"}


def test_the_deadline_stays_in_view_when_long_words_make_a_list_scroll(store, open_window, settle):
    see(store, Route.BIOPSY)
    number = refer(store, "Maria da Conceição Exemplo").number
    report(store, number, "4a")
    record_result(store, number, Biopsy(TODAY, Pathology.SUSPICIOUS))
    record_next_step(store, number, Step.BIOPSY, by=TODAY)
    set_language("pt_BR")
    window = open_window(store)
    window.resize(1366, 768)
    view = window.desk.go("worklist", Subject(list_name=View.TO_BIOPSY)).table.view
    settle(window.desk)
    titles = [view.model().headerData(at, Qt.Horizontal) for at in range(view.model().columnCount())]
    deadline = titles.index(_("Time left"))
    assert view.horizontalHeader().length() > view.viewport().width()
    assert view.columnViewportPosition(deadline) + view.columnWidth(deadline) <= view.viewport().width()


def test_a_heading_sorts_the_whole_list_by_number_and_one_click_goes_back(desk, store, settle):
    save_many(store, synthetic_entries(80, store.models(), TODAY))
    refer(store, "Oldest", Tier.ROUTINE, age=104)
    refer(store, "Youngest", Tier.ROUTINE, age=9)
    screen = desk.go("worklist")
    usual = names(screen)
    assert len(usual) < 80
    for first in ("Youngest", "Oldest"):
        click_heading(screen, "Age")
        settle(desk)
        assert names(screen)[0] == first
    desk.changed.emit()
    settle(desk)
    assert names(screen)[0] == "Oldest"
    click(screen, "Back to the usual order")
    assert names(screen) == usual and "Back to the usual order" not in texts(screen)


def test_a_list_narrows_to_one_centre(desk, store, settle):
    refer(store, "Amina", referred_from="Ban Mai")
    refer(store, "Bo", referred_from="Thoen")
    refer(store, "Chai")
    screen = desk.go("worklist")
    settle(desk)
    for centre, expected in (("Thoen", ["Bo"]), ("", ["Chai"])):
        named(screen, "Centre").set_value(centre)
        settle(desk)
        assert names(screen) == expected


def test_several_rows_are_offered_only_what_can_be_done_to_all(desk, store):
    save_many(store, synthetic_entries(70, store.models(), TODAY))
    screen = desk.go("worklist")
    assert "Cancel referral" in menu_entries(screen)
    press("Shift+Down", "Shift+Down")
    assert "Selected: 3" in texts(screen) and "Phone call" in menu_entries(screen)
    assert not {"Cancel referral", "Result"} & set(menu_entries(screen))
    press("Ctrl+R", "F10")  # neither opens a dialog
    press("Ctrl+A")
    assert "Selected: 70" in texts(screen)
