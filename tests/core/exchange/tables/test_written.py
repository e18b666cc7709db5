"""Text that may be clinical, and is not accounted for, never leaves a patient non-urgent."""

import random

import pytest

from core.exchange.tables.assess import assess_table
from core.exchange.tables.options import Purpose
from core.exchange.tables.read import read_register
from core.reading.reports import glance
from core.reading.reports.reader import read_report
from core.reading.reports.vocabulary import entries
from core.triage.models import built_in
from tests.tables import TODAY, outcomes, write

ADMINISTRATIVE = {
    "HN": "0042",
    "Name": "Ana Lima",
    "Phone": "0555123456",
    "Address": "12 Hill Road",
    "Next of kin": "Rui Lima",
    "Referred from": "North HC",
    "Appt date": "2026-04-01",
    "Occupation": "teacher",
    "Ward": "B3",
}
# Each of these columns with the cells that it may have in a routine row.
OTHERS = {
    "Sex": ["F", ""],
    "Age": ["52", "33 y"],
    "Referral date": ["2026-01-20", ""],
    "Lump": ["no", "(-)"],
    "Complaint": ["pain", "screening", "breast pain for two weeks", ""],
    "Nipple discharge": ["no", ""],
    "Pregnant": ["no", ""],
    "Side": ["left", ""],
    "Shape": ["oval"],
    "Margin": ["circumscribed"],
    "Echo": ["anechoic"],
    "Size": ["12 mm", ""],
    "Nodes": ["normal", ""],
    "BI-RADS": ["2", ""],
    "U/S findings": ["no abnormal nodes", ""],
    "Hb": ["12.5", ""],
    "Remarks": ["called, no answer", "no discharge", "mother had breast cancer", ""],
    "Status": ["waiting", ""],
    "Biopsy result": [""],
    "CBE": ["normal", ""],
    "Maelezo": ["no", ""],
    "": [""],
}
UNKNOWN_WORDS = ["uvimbe", "опухоль", "肿块", "zqxv", "Knoten"]
WORRYING = [
    "carcinoma",
    "?Ca breast",
    "blood from left nipple",
    "BI-RADS category 5",
    "hard irregular lump",
    "spiculated mass",
    "nipple pulled in",
    "likely malignant",
    "matted axillary nodes",
    "biopsy: IDC",
    "nódulo duro e fixo",
    "câncer de mama",
    "retracción del pezón",
    "มะเร็งเต้านม",
    "มีเลือดไหลจากหัวนม",
]


def test_an_unknown_word_or_a_worrying_phrase_in_any_cell_never_leaves_her_silently_routine(tmp_path):
    chance = random.Random(13)
    header = [*ADMINISTRATIVE, *OTHERS]
    clean, changed, added = [], [], []
    for heading in header:
        for words in (*UNKNOWN_WORDS, *WORRYING):
            row = ADMINISTRATIVE | {name: chance.choice(cells) for name, cells in OTHERS.items()}
            clean.append(list(row.values()))
            parts = chance.sample([row[heading], words], 2)
            row[heading] = chance.choice(["; ", ". ", ", ", " - ", "\n"]).join(filter(None, parts))
            changed.append(list(row.values()))
            added.append((heading, row[heading], heading in ADMINISTRATIVE and words in UNKNOWN_WORDS))

    def scored(rows):
        return outcomes(assess_table(read_register(write(tmp_path / "in.csv", [header, *rows])), built_in(), TODAY))

    assert set(scored(clean)) == {"routine"}
    wrong = []
    for (heading, cell, may_pass), outcome in zip(added, scored(changed), strict=True):
        if outcome not in (("routine",) if may_pass else ("urgent", "refused")):
            wrong.append((heading, cell, outcome))
    assert wrong == []


def test_a_cell_that_is_cleared_at_a_glance_would_have_said_nothing():
    chance, words = random.Random(3), [*sorted(glance.inert_words()), "12/11/2026", "0555123456"]
    cleared = 0
    for _ in range(2000):
        text = "".join(word + chance.choice(["  ", " ", " ", ", ", ". ", "-"]) for word in chance.sample(words, 4))
        if not glance.may_say_something(text, "\0"):
            cleared += 1
            report = read_report(text)
            assert (report.facts, report.needs_a_person) == ((), False), text
    assert cleared > 1500


@pytest.mark.parametrize("name", ["Sol Duro", "Lap Nguyen", "Mary Paget", "Rosa Massa", "Red Cloud", "นางสมใจ โตมาก"])
def test_an_ordinary_name_is_no_finding(assess, name):
    assert outcomes(assess("name,address,lump", f"{name},Round Hill Market Complex,no")) == ["routine"]


@pytest.mark.parametrize(
    ("complaint", "report", "remark", "tier"),
    [
        ("lump", "simple cyst", "", "routine"),
        ("lump", "NAD", "", "semi-urgent"),
        ("lump L", "simple cyst left breast", "", "routine"),
        ("lump L", "simple cyst right breast", "", "urgent"),
        ("lump both breasts", "simple cyst right breast", "", "urgent"),
        ("lump", "previous ultrasound normal", "", "urgent"),
        ("lump", "mammogram BI-RADS 2", "", "urgent"),
        ("lump", "simple cyst zqxv", "", "urgent"),
        ("lump", "", "simple cyst", "urgent"),
        ("lump", "", "ultrasound normal", "urgent"),
        ("pain", "simple cyst", "irregular mass too", "urgent"),
        ("she feels a lump since May", "", "", "urgent"),
    ],
)
def test_only_her_own_scan_of_that_breast_clears_a_lump(assess, complaint, report, remark, tier):
    assert outcomes(assess("age,Complaint,report,Remarks", f"40,{complaint},{report},{remark}")) == [tier]


@pytest.mark.parametrize(
    ("remark", "outcome"),
    [
        ("history of breast cancer", "refused"),
        ("had mastectomy", "refused"),
        ("breast cancer treated in 2025", "refused"),
        ("had breast cancer 1 year ago", "refused"),
        ("treated for breast cancer in 2010 and 2025", "refused"),
        ("teve câncer de mama", "refused"),
        ("เคยเป็นมะเร็งเต้านม", "refused"),
        ("breast cancer treated in 2015", "routine"),
        ("mastectomy 8 years ago", "routine"),
        ("teve câncer de mama há 6 anos", "routine"),
    ],
)
def test_a_cancer_is_past_only_with_a_date_that_is_long_ago(assess, remark, outcome):
    read = assess("lump,Remarks", f"no,{remark}")
    assert (outcomes(read), read.findings(0).visit.past_cancer) == ([outcome], True)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Exam normal", "no"),
        ("CBE", "1"),
        ("Biopsy", "pending"),
        ("Nipple discharge", "?"),
        ("Q7", "1"),
        ("Uvimbe", "x"),
        ("", "yes"),
    ],
)
def test_a_bare_answer_to_an_unclear_question_is_asked_about(assess, heading, cell):
    assert outcomes(assess(f"id,lump,{heading},age", f"A,no,{cell},50", "B,no,,50")) == ["refused", "routine"]


@pytest.mark.parametrize(
    ("heading", "cell", "outcome"),
    [
        ("Biopsy date", "2026-02-01", "refused"),
        ("Date of diagnosis", "2026-02-01", "refused"),
        ("Sample type", "blood", "routine"),
        ("Mammogram", "2", "routine"),
        ("Mammogram", "4", "urgent"),
        ("Code", "C50.9", "refused"),
        ("Mammogram date", "2026-02-01", "routine"),
        ("Discharge date", "2026-02-01", "routine"),
        ("Remarks", "checked", "routine"),
        ("Village", "mass in left breast", "refused"),
        ("Name", "Ana Lima (mass 3 cm)", "refused"),
    ],
)
def test_what_looks_administrative_may_tell_of_a_finding(assess, heading, cell, outcome):
    assert outcomes(assess(f"lump,{heading}", f"no,{cell}")) == [outcome]


def test_our_own_export_goes_through_but_not_what_was_added_to_it(assess):
    header = "referral,tier,due,lump,plan,cancer_side,note,patient_uid,Remarks"
    lines = (
        "R1,routine,,no,biopsy,left,ask Okello,u1,",
        "R2,routine,,no,,,,u2,uvimbe",
        "R3,routine,,no,,,?Ca breast,u3,",
    )
    assert outcomes(assess(header, *lines, ",,,no,,,uvimbe,u4,")) == ["routine", "refused", "refused", "refused"]


def test_words_that_gave_a_finding_stay_with_her(assess):
    findings = assess("signs,report,Diagnosis,Remarks", "pain,NAD,Ca breast,needs transport").findings(0)
    assert (findings.report, findings.note) == ("NAD", "needs transport\nDiagnosis: Ca breast")


def test_a_study_does_not_let_a_diagnosis_give_the_outcome_away(assess):
    assert outcomes(assess("lump,Diagnosis,Remarks", "no,carcinoma,malignant", purpose=Purpose.STUDY)) == ["routine"]


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("Insurance provider", "Aetna"),
        ("Para", "4"),
        ("Lab", "Central"),
        ("Specimen", "B51234"),
        ("Ward", "C5"),
        ("LMP", "irregular"),
        ("Mother's name", "Mary Akinyi"),
        ("Family history", "mother and aunt"),
        ("Médico solicitante", "Ana Rocha"),
        ("Escolaridad", "Primaria"),
        ("สถานภาพ", "โสด"),
        ("Remarks", "not picking calls"),
    ],
)
def test_an_ordinary_column_goes_through(assess, heading, text):
    assert outcomes(assess(f"id,age,lump,{heading}", f"1,52,no,{text}")) == ["routine"]


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("Lab", "C5"),
        ("Specimen", "positive"),
        ("Age at diagnosis", "50"),
        ("Remarks", "book her early"),
        ("Triage", "red"),
        ("Referral type", "2WW"),
        ("Patient type", "symptomatic"),
        ("CBE result", "refer"),
        ("Result type", "positive"),
        ("Surgery date", "2025-12-12"),
        ("Years since mastectomy", "2"),
    ],
)
def test_a_clinical_column_that_looks_administrative_is_asked_about(assess, heading, text):
    assert assess(f"id,age,lump,{heading}", f"1,52,no,{text}").errors


def test_no_phrase_of_ordinary_words_is_cleared_at_a_glance():
    telling = [" ".join(tokens) for _language, meaning, tokens in entries(lambda *_: True) if meaning[0][0] == "worry"]
    assert {"see the doctor today", "it is back", "same as her sister"} <= set(telling)
    cells = ["sister will call", *(f"Called, {phrase}." for phrase in telling), "call back"]
    assert glance.may_say_something("\0".join(cells), "\0") == list(range(1, len(cells) - 1))
