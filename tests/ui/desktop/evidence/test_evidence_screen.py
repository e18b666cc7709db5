import json

import pytest
from PySide6.QtWidgets import QApplication, QScrollArea

from core.triage.lexicon import Tier
from core.waitlist.followup.events import Biopsy, Pathology
from core.waitlist.followup.results import record_result
from tests import van_dyke
from tests.desktop import click, fill, named, press, texts
from tests.followups import report
from tests.screening import write_exams
from tests.stores import TODAY, refer
from ui.desktop.evidence import panel as panel_module
from ui.desktop.kit.figure import Figure
from ui.desktop.shared.tables import form as form_module


@pytest.fixture
def screen(desk, settle):
    page = desk.go("evidence")
    settle(desk)
    return page.panel


@pytest.fixture
def load(screen, settle, monkeypatch):
    def choose(kind, path):
        click(screen, f"What to check: {kind}")
        monkeypatch.setattr(form_module, "file_to_open", lambda *_arguments: path)
        press("Ctrl+O")
        settle(screen.desk)
        return screen.forms[kind]

    return choose


@pytest.fixture
def run(screen, settle):
    def pressed():
        click(screen, "Run the check")
        settle(screen.desk)
        return texts(screen)

    return pressed


@pytest.fixture
def save(screen, settle, monkeypatch):
    def saved(button, path):
        monkeypatch.setattr(panel_module, "file_to_save", lambda *_arguments: path)
        click(screen, button)
        settle(screen.desk)
        return path.read_text("utf-8-sig")

    return saved


def section(screen, title):
    click(screen, f"Section: {title}")
    QApplication.processEvents()


def tick(ticks, *rows):
    ticks.setFocus()
    for row in rows:
        ticks.control.setCurrentRow(row)
        press("Space")


def test_own_results_name_the_missed_cancer_and_open_her_record(screen, store, run, save, tmp_path, dialogs, settle):
    late = refer(store, "see <left> & <b>", Tier.ROUTINE)
    report(store, late.number, "5")
    record_result(store, late.number, Biopsy(TODAY, Pathology.INVASIVE))
    assert not named(screen, "Report (PDF)").isEnabled()
    assert "Cancers that were not urgent: 1 of 1" in run()
    press("2")
    QApplication.processEvents()
    assert f"{late.number} | see <left> & <b>" in texts(screen)
    assert "left" not in save("Save counts only…", tmp_path / "counts.csv")
    dialogs.expect(lambda preview: preview.reject())
    press("Ctrl+P")
    settle(screen.desk)
    table = named(screen, "Cancers that were not urgent")
    table.setFocus()
    table.selectRow(0)
    press("Return")
    assert screen.desk.window.page == "record"


def test_a_date_that_cannot_be_read_is_refused_beside_its_field(screen, run):
    fill(screen, "Referred since", "someday")
    run()
    assert "someday" in screen.forms["Our own results"].since.error.text()


def test_readers_in_a_file_give_what_the_command_gives(screen, load, run, save, cli, tmp_path):
    path = write_exams(tmp_path / "exams.csv", 60, 400)
    form = load("Readers and AI scores", path)
    assert "Choose the column that says whether there was a cancer" in run()
    form.truth.control.set_value("cancer")
    tick(form.scores, 2, 3)
    tick(form.readers, 5)
    assert "as “reader” does" in run()
    command = cli(
        "evaluate", path, "--truth", "cancer", "--score", "ai1", "--score", "ai2", "--reader", "reader", "--json"
    )
    assert json.loads(save("Save JSON…", tmp_path / "out.json")) == json.loads(command.out)
    section(screen, "Ranking (AUC)")
    assert sum(figure.isVisible() for figure in screen.findChildren(Figure)) == 4, "ROC, AUCs, and two box plots"
    assert screen.minimumSizeHint().width() <= 1346
    tick(form.scores, 4)
    assert not named(screen, "Save JSON…").isEnabled(), "the report is no longer of the choices beside it"


def test_readings_are_noticed_and_then_give_the_readers_average(screen, load, run, tmp_path):
    rows = [f"{case},{reader},{y},{a},{1 + (b < '3')}\n" for case, reader, y, a, b in van_dyke.readings()]
    (tmp_path / "study.csv").write_text("case,reader,y,grade,call\n" + "".join(rows))
    form = load("Readers and AI scores", tmp_path / "study.csv")
    form.truth.control.set_value("y")
    tick(form.scores, 3)
    tick(form.readers, 4)
    assert "570 rows are only 114 cases" in run()
    form.case.control.set_value("case")
    form.read_by.control.set_value("reader")
    assert "coded 1 and 2" in run()
    assert form.positive_calls.error.isVisible(), "the folded choices open at the field that needs an answer"
    fill(screen, "Calls that mean recall", "1")
    assert "0.897 (0.825–0.969)" in run()
    assert not named(screen, "Save counts only…").isEnabled()


def test_a_long_section_is_built_as_it_is_scrolled(screen, load, run, tmp_path, qtbot):
    (tmp_path / "sites.csv").write_text("y,s,site\n" + "".join(f"{n % 2},{n % 7},S{n // 10}\n" for n in range(120)))
    form = load("Readers and AI scores", tmp_path / "sites.csv")
    form.truth.control.set_value("y")
    form.by.control.set_value("site")
    tick(form.scores, 1)
    run()
    section(screen, "Subgroups")
    assert "site: S11" not in texts(screen)
    bar = screen.view.findChild(QScrollArea).verticalScrollBar()
    qtbot.waitUntil(lambda: bar.setValue(bar.maximum()) or "site: S11" in texts(screen))


def test_the_triage_of_a_file_lists_its_refused_rows(screen, load, run, tmp_path, dialogs):
    (tmp_path / "in.csv").write_text("shape,margin,echo,result\noval,circumscribed,anechoic,2\nsquare,,,4\n")
    form = load("Triage in a file", tmp_path / "in.csv")
    dialogs.expect(lambda columns: columns.accept())
    click(screen, "Columns…")
    screen.window().activateWindow()
    form.reference.control.set_value("result")
    assert "Too few results to conclude anything" in run()
    section(screen, "Refused rows")
    assert "square" in texts(screen)


def test_clinics_are_pooled_from_one_file_each(screen, load, run, tmp_path):
    for name, row in {"north": "North,30,10,2,58", "south": "South,30,10,2,58", "bad": "West,1,2,3,x"}.items():
        (tmp_path / f"{name}.csv").write_text(f"study,tp,fp,fn,tn\n{row}\n")
        form = load("Pool clinics", tmp_path / f"{name}.csv")
    shown = run()
    assert "Row 2, column tn" in shown
    assert "Of the patients called positive, 75.0% (47.9–88.9) had cancer" in shown
    tick(form.without, 0)
    assert "North | " not in run()
