import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from core.records.roles import Role
from core.training.card import Recipe
from core.training.library import active_model, add_model, list_models
from core.training.model_file import load_model, save_model
from core.triage.findings import Cbc, Findings, Scan, Visit
from core.waitlist.followup.events import B3Type, Biopsy, Pathology
from core.waitlist.followup.results import record_result
from tests.cohorts import biopsied, blood_counts, fitted, save_all, write
from tests.desktop import click, fill, named, press, texts
from tests.findings import mass
from tests.stores import as_role, refer
from ui.desktop.models import comparing, panel
from ui.desktop.shared.reports.estimate import offer_estimate
from ui.desktop.shared.tables import form

EQUATION = {
    "Age: weight": "0,6",
    "Age: minimum": "40",
    "Age: maximum": "70",
    "NLR: weight": "1.5",
    "NLR: minimum": "0.1",
    "NLR: maximum": "20.1",
    "Red cells: weight": "0.8",
    "Red cells: minimum": "2",
    "Red cells: maximum": "7",
    "Intercept": "0.1",
    "High: lowest score": "0.5",
    "Moderate: lowest score": "0.3",
    "Average: lowest score": "0.1",
}


@pytest.fixture
def screen(desk, settle):
    page = desk.go("models")
    settle(desk)
    return page


@pytest.fixture
def choose_file(monkeypatch, settle, desk):
    def choose(dialog, path):
        monkeypatch.setattr(form, "file_to_open", lambda *_arguments: path)
        dialog.patients.from_file.set_value(True)
        click(dialog, "Choose a file…")
        settle(desk)

    return choose


def with_b3_biopsy(store):
    scan = Scan((mass("irregular indistinct hypoechoic", size_mm=24),))
    number = refer(store, "Mali <b>Sri</b>", findings=Findings(age=61, visit=Visit(True), scan=scan)).number
    record_result(store, number, Biopsy(store.today(), Pathology.B3, B3Type.ADH))
    return number


def test_a_model_is_trained_activated_used_and_withdrawn(
    desk, screen, dialogs, settle, choose_file, tmp_path, monkeypatch, qtbot
):
    store, ticks = desk.store, []
    number = with_b3_biopsy(store)

    def train(dialog):
        dialog.recipe.set_value(Recipe.B3)
        choose_file(dialog, write(tmp_path / "b3.csv", biopsied(400, 1)))
        click(dialog, "Train")
        assert "Choose the column to predict" in texts(dialog)
        named(dialog, "Outcome column").set_value("result")
        timer = QTimer(interval=1, timeout=lambda: ticks.append(not list_models(store)))
        timer.start()
        click(dialog, "Train")
        settle(desk)
        timer.stop()

    dialogs.expect(train)
    click(screen, "Train a model")
    settle(desk)
    assert sum(ticks) > 1  # the window went on handling events before the model was there
    assert "Missed upgrades" in texts(screen) and active_model(store, Recipe.B3) is None

    looked, draw = threading.Event(), comparing.drawn
    monkeypatch.setattr(comparing, "drawn", lambda report: looked.wait(30) and draw(report))

    def compare(dialog):
        assert not named(dialog, "Activate").isEnabled()
        looked.set()
        settle(desk)
        assert "At or above the threshold | 1" in texts(dialog)
        click(dialog, "Activate")
        settle(desk)

    dialogs.expect(compare)
    click(screen, "Compare and activate")
    settle(desk)
    assert "✓ In force" in texts(screen)

    def use(dialog):
        assert "Mali <b>Sri</b>" in texts(dialog) and named(dialog, "Size (mm)").text() == "24"
        assert QApplication.focusWidget() is named(dialog, "Cores")
        fill(dialog, "Cores", "few")
        press("Return")
        assert "is not a number" in texts(dialog)
        fill(dialog, "Cores", "4")
        press("Return")
        settle(desk)
        # Qt shows the new parts of a report that is already on screen at its next turn.
        qtbot.waitUntil(lambda: "At or above the threshold" in texts(dialog))
        assert named(dialog, "What drove it")
        fill(dialog, "Cores", "5")
        assert "At or above the threshold" not in texts(dialog)
        press("Escape")

    dialogs.expect(use)
    offer_estimate(desk, number, "b3")
    settle(desk)
    assert store.value("SELECT count(*) FROM events WHERE action = 'Saw an estimate'") == 1

    def told(dialog):
        assert "No such model is active" in texts(dialog)
        dialog.accept()

    dialogs.expect(lambda dialog: click(dialog, "Withdraw"), told)
    click(screen, "Withdraw")
    settle(desk)
    assert "Used before" in texts(screen)
    offer_estimate(desk, number, "b3")
    settle(desk)


def test_too_few_patients_is_said_in_the_dialog(desk, screen, dialogs, settle):
    def train(dialog):
        click(dialog, "Train")
        settle(desk)
        assert "0, where at least 20 are needed" in dialog.problem.text()
        press("Escape")

    dialogs.expect(train)
    click(screen, "Train a model")
    assert list_models(desk.store) == []


def test_a_refusal_goes_when_other_patients_are_chosen(desk, screen, dialogs, settle, choose_file, tmp_path):
    (tmp_path / "few.csv").write_text("shape,margin,echo,result\noval,circumscribed,anechoic,2\n")

    def train(dialog):
        click(dialog, "Train")
        settle(desk)
        dialog.patients.from_file.set_value(True)
        assert "Too few" not in texts(dialog)
        choose_file(dialog, tmp_path / "few.csv")
        named(dialog, "Outcome column").set_value("result")
        click(dialog, "Train")
        settle(desk)
        assert "Too few" in texts(dialog)
        choose_file(dialog, tmp_path / "few.csv")
        assert "Too few" not in texts(dialog)
        press("Escape")

    dialogs.expect(train)
    click(screen, "Train a model")


def test_closing_the_dialog_stops_the_work_and_keeps_no_model(desk, screen, dialogs, settle, monkeypatch):
    closed = threading.Event()
    monkeypatch.setattr("ui.desktop.models.making.train", lambda *_a, **_k: closed.wait() and fitted(Recipe.ULTRASOUND))
    dialogs.expect(lambda dialog: (click(dialog, "Train"), dialog.reject(), closed.set()))
    click(screen, "Train a model")
    settle(desk)
    assert list_models(desk.store) == []


def test_the_equation_is_typed_in_with_its_errors_beside_the_field(desk, screen, dialogs, settle):
    def type_in(dialog):
        for name, text in EQUATION.items():
            fill(dialog, name, text)
        press("Return")
        settle(desk)
        assert "Check its sign" in named(dialog, "Red cells: weight").accessibleDescription()
        fill(dialog, "Red cells: weight", "-0.8")
        press("Return")
        settle(desk)

    dialogs.expect(type_in)
    click(screen, "Type in the CBC equation")
    settle(desk)
    assert "(NLR − 0.1) / 20 | 1.5" in texts(screen) and "has not been tested" in texts(screen)


def test_without_the_extra_it_says_how_to_get_it_and_still_recuts(desk, dialogs, settle, monkeypatch):
    monkeypatch.setattr("core.training.extra.find_spec", lambda name: None)
    columns = blood_counts(210, 1)
    rows = zip(*(columns[name].tolist() for name in ("age", "neutrophils", "lymphocytes", "rbc")), strict=True)
    save_all(desk.store, [Findings(age=age, cbc=Cbc(*counts)) for age, *counts in rows])
    screen = desk.go("models")
    settle(desk)
    assert 'pip install ".[train]"' in texts(screen) and not named(screen, "Train a model").isEnabled()
    dialogs.expect(lambda dialog: (click(dialog, "Recut"), settle(desk)))
    click(screen, "Recut the CBC bands")
    settle(desk)
    assert [one.patients for one in list_models(desk.store)] == [210]


def test_a_file_is_opened_and_saved_again_and_a_damaged_one_is_refused(
    desk, screen, dialogs, settle, tmp_path, monkeypatch
):
    path = tmp_path / "in.json"
    monkeypatch.setattr(panel, "file_to_open", lambda *_arguments: path)
    monkeypatch.setattr(panel, "file_to_save", lambda *_arguments: tmp_path / "out.json")
    save_model(fitted(Recipe.ULTRASOUND), path)
    for action in ("Open a model file", "Save as a file"):
        click(screen, action)
        settle(desk)
    assert load_model(tmp_path / "out.json") == fitted(Recipe.ULTRASOUND)

    def told(dialog):
        assert "damaged" in texts(dialog)
        dialog.accept()

    path.write_bytes(path.read_bytes().replace(b'"cut": 0', b'"cut": 1'))
    dialogs.expect(told)
    click(screen, "Open a model file")
    settle(desk)
    assert len(list_models(desk.store)) == 1


def test_a_clinician_can_compare_but_not_activate(store, open_window, dialogs, settle):
    refer(store)
    add_model(store, fitted(Recipe.ULTRASOUND))
    with as_role(store, Role.CLINICIAN) as clinician:
        desk = open_window(clinician).desk
        screen = desk.go("models")
        settle(desk)

        def compare(dialog):
            settle(desk)
            assert "Would move down" in texts(dialog) and not named(dialog, "Activate").isEnabled()
            press("Escape")

        dialogs.expect(compare)
        click(screen, "Compare and activate")


def test_a_file_from_thai_windows_is_read_once_its_encoding_is_chosen(
    desk, screen, dialogs, settle, choose_file, tmp_path
):
    path = tmp_path / "thai.csv"
    path.write_bytes("อายุ,ผล\n50,1\n".encode("cp874"))

    def train(dialog):
        choose_file(dialog, path)
        assert "UTF-8" in texts(dialog) and "--encoding" not in texts(dialog)
        encoding = named(dialog, "Text encoding")
        encoding.set_value("cp874")
        encoding.activated.emit(encoding.currentIndex())
        settle(desk)
        assert named(dialog, "Outcome column").findText("ผล") > 0
        press("Escape")

    dialogs.expect(train)
    click(screen, "Train a model")


def test_a_clinic_with_no_model_and_no_extra_sees_the_published_figures_from_her_record(
    desk, dialogs, settle, monkeypatch
):
    def read(dialog):
        assert "25.9%" in texts(dialog) and "not this patient's own risk" in texts(dialog)
        press("Escape")

    monkeypatch.setattr("core.training.extra.find_spec", lambda name: None)
    number = refer(desk.store).number
    record_result(desk.store, number, Biopsy(desk.store.today(), Pathology.DCIS))
    desk.open_record(number)
    settle(desk)
    dialogs.expect(read)
    click(desk.window, "Estimate invasion")
    settle(desk)
