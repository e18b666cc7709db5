import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from core.training.card import Recipe
from core.training.model_file import load_model, save_model
from core.triage.findings import Findings, Scan
from core.waitlist.followup.events import B3Type, Biopsy, Excision, Pathology
from core.waitlist.followup.results import record_result
from tests.cohorts import biopsied, blood_counts, fitted, save_all, scanned, write
from tests.findings import mass
from tests.followups import record_imaging
from tests.stores import PASSWORD, new_store

GOLDEN = Path(__file__).parents[2] / "core" / "training" / "format_1"


def rows_of(ran):
    return list(csv.DictReader(io.StringIO(ran.out)))


def test_train_then_predict_on_the_mammographic_masses(cli, shared, tmp_path):
    masses, model, pdf = shared("mammographic-masses.csv"), tmp_path / "m.json", tmp_path / "card.pdf"
    ran = cli(
        "train", "invasion", masses, "--outcome", "Severity", "--ignore", "BI-Rads", "-o", model, "--json", "--pdf", pdf
    )
    auc = json.loads(ran.out)["test"]["auc"]
    assert ran.code == 0 and 0.75 < auc["low"] < auc["value"] < auc["high"] < 0.97
    assert pdf.read_bytes().startswith(b"%PDF")
    ran = cli("predict", model, masses)
    rows = rows_of(ran)
    assert (ran.code, len(rows), rows[0]["call"], rows[1]["filled"]) == (0, 961, "positive", "Density")


def test_cbc_runs_on_the_nhanes_file(cli, shared, tmp_path):
    women = shared("nhanes-women-40-70.csv")
    ran = cli("train", "cbc", women, "--outcome", "ever_breast_cancer", "-o", tmp_path / "m.json", "--json")
    card = json.loads(ran.out)
    assert (ran.code, card["inputs"][0], card["data"]["used"]["events"]) == (0, "age", 424)


def test_with_no_file_it_learns_from_the_records(cli, tmp_path, monkeypatch):
    rows = scanned(110, 4)
    with new_store(tmp_path / "data", today=None) as store, store.locked():
        for number, (_findings, birads) in zip(save_all(store, [row[0] for row in rows]), rows, strict=True):
            record_imaging(store, number, birads, "Dr Lee", store.today())
    monkeypatch.setenv("MAMMOQUEUE_PASSWORD", PASSWORD)
    ran = cli("train", "ultrasound", "-o", tmp_path / "m.json")
    assert ran.code == 0 and "From a clinic's records" in ran.out and "200 bootstraps" in ran.out
    assert load_model(tmp_path / "m.json").card.data.used.patients == 110


def test_a_bad_row_is_refused_and_the_others_are_answered_in_order(cli, tmp_path):
    save_model(fitted(Recipe.B3), tmp_path / "m.json")
    text = (
        "MRN;Age;Size (mm);b3 type;cores\n001;50;30,5;ADH;4\n=1+1;50;big;adh;4\n003;50;5;adj;4\n004;50;4;papillary;12\n"
    )
    (tmp_path / "t.csv").write_text(text)
    ran = cli("predict", tmp_path / "m.json", tmp_path / "t.csv")
    rows = rows_of(ran)
    assert ran.code == 1
    assert [(row["id"], row["call"]) for row in rows] == [
        ("001", "positive"),
        ("'=1+1", ""),
        ("003", ""),
        ("004", "negative"),
    ]
    assert "Row 3, column Size (mm)" in rows[1]["error"] and "Accepted: adh" in rows[2]["error"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train b3 TABLE -o MODEL", "--outcome"),
        ("train b3 TABLE --outcome nope -o MODEL", "no column “nope”"),
        ("train b3 TABLE --outcome age -o MODEL", "Row 2, column age"),
        ("train b3 TABLE --outcome result -o MODEL", "at least 30 are needed"),
        ("train b3 TABLE --outcome result -o TABLE", "different files"),
        ("train b3 TABLE --outcome result --sensitivity 95 -o MODEL", "from 50% to 100%"),
        ("train b3 TABLE --outcome result --seed -1 -o MODEL", "seed"),
        ("train invasion TABLE --outcome result --sensitivity 0.9 -o MODEL", "--sensitivity does not apply"),
        ("train cbc TABLE --outcome result -o MODEL", "at least 50 are needed"),
        ("predict TABLE TABLE", "not a MammoQueue model"),
        ("predict MODEL TABLE", "could not be read"),
        ("predict GOLDEN TABLE --ignore Cores", "no column “Cores”"),
    ],
)
def test_what_cannot_be_done_says_why_and_writes_nothing(cli, tmp_path, words, message):
    table = write(tmp_path / "t.csv", biopsied(40, 1))
    before, paths = table.read_bytes(), {"TABLE": table, "MODEL": tmp_path / "m.json", "GOLDEN": GOLDEN / "b3.json"}
    ran = cli(*(paths.get(word, word) for word in words.split()))
    assert (ran.code, ran.out) == (2, "") and message in ran.err
    assert list(tmp_path.iterdir()) == [table] and table.read_bytes() == before


def test_without_the_extra_they_say_how_to_get_it_and_the_rest_still_works(tmp_path):
    women, model = write(tmp_path / "women.csv", blood_counts(300, 1)), tmp_path / "m.json"
    commands = [
        ["train", "cbc", women, "--outcome", "cancer", "-o", model],
        ["predict", GOLDEN / "b3.json", GOLDEN / "patients.csv"],
        ["train", "cbc", women, "--recut", "-o", model],
        ["predict", model, women],
    ]
    script = f"""
import sys
sys.modules.update(sklearn=None, scipy=None, xgboost=None)
import ui.desktop.models.panel, ui.desktop.shared.reports.estimate_dialog
from ui.cli.app import run_command
print([run_command(words) for words in {[list(map(str, words)) for words in commands]!r}])
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=GOLDEN.parents[3], capture_output=True, encoding="utf-8")
    assert ran.stdout.endswith("[2, 2, 0, 0]\n"), ran.stderr
    assert ran.stderr.count('pip install ".[train]"') == 2


def test_b3_learns_the_same_patients_from_the_records_and_from_their_research_export(cli, tmp_path, monkeypatch):
    lesions = biopsied(130, 3)
    scans = [Scan((mass("oval indistinct hypoechoic", size_mm=size),)) for size in lesions["size_mm"].tolist()]
    with new_store(tmp_path / "data", today=None) as store, store.locked():
        numbers, today = save_all(store, [Findings(age=50, scan=scan) for scan in scans]), store.today()
        for number, kind, upgraded in zip(numbers, lesions["b3_type"], lesions["result"], strict=True):
            record_result(store, number, Biopsy(today, Pathology.B3, B3Type(kind)))
            record_result(store, number, Excision(today, Pathology.DCIS if upgraded else Pathology.BENIGN))
    monkeypatch.setenv("MAMMOQUEUE_PASSWORD", PASSWORD)
    assert cli("export", "--table", "research", "-o", tmp_path / "r.csv").code == 0
    for words in ([], [tmp_path / "r.csv", "--outcome", "outcome_upgrade"]):
        card = json.loads(cli("train", "b3", *words, "-o", tmp_path / "m.json", "--json").out)
        assert card["data"]["used"] == {"rows": 130, "patients": 130, "events": lesions["result"].sum()}
        assert {"size_mm"} <= set(card["inputs"]) <= {"size_mm", "b3_type"}
