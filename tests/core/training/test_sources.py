import numpy as np
import pytest

from core.base.errors import InputError
from core.base.progress import unwatched
from core.records.saving import save_assessment
from core.training.card import LeftOut, Recipe
from core.training.from_records import FromRecords, inputs_on_record
from core.training.one_patient import find_biopsied
from core.training.trees import Category, Number
from core.triage.findings import Cbc, Findings, Scan, Visit
from core.triage.lexicon import Side, Tier
from core.waitlist.followup.events import B3Type, Biopsy, Excision, Pathology
from core.waitlist.followup.outcomes import outcome_rows
from core.waitlist.followup.results import record_result
from tests.cohorts import source
from tests.findings import mass
from tests.followups import record_imaging
from tests.stores import findings_for, refer


def with_results(store, birads=None, biopsy=None, excision=None, size=None, findings=None):
    number, today = refer(store, findings=findings).number, store.today()
    if birads:
        record_imaging(store, number, birads, "Dr Lee", today)
    for kind, found in ((Biopsy, biopsy), (Excision, excision)):
        if found:
            b3_type = B3Type.ADH if found == "b3" else None
            record_result(store, number, kind(today, Pathology(found), b3_type, size if found == "invasive" else None))
    return number


def outcome_of(cohort):
    if not len(cohort.event):
        return "left out"
    return bool(cohort.event[0]) if cohort.known[0] else None


@pytest.mark.parametrize(
    ("birads", "biopsy", "excision", "size", "cbc", "invasion", "b3"),
    [
        ("2", None, None, None, False, "left out", "left out"),
        ("4", None, None, None, None, "left out", "left out"),
        ("5", None, None, None, True, "left out", "left out"),
        ("5", "benign", None, None, False, "left out", "left out"),
        ("4", "b3", None, None, None, "left out", None),
        ("4", "b3", "b3", None, False, "left out", False),
        ("4", "b3", "dcis", None, True, False, True),
        ("4", "dcis", None, None, True, None, "left out"),
        ("4", "dcis", "invasive", 15, True, True, "left out"),
        ("4", "invasive", None, None, True, None, "left out"),
        ("4", "invasive", "invasive", 16, True, "left out", "left out"),
        ("2", "inadequate", None, None, None, "left out", "left out"),
        ("2", "b4", None, None, None, "left out", "left out"),
        ("4", "b3", "b4", None, None, "left out", None),
        ("4", "b3", "other_malignancy", None, True, "left out", True),
    ],
)
def test_what_a_record_counts_as_in_each_recipe(store, birads, biopsy, excision, size, cbc, invasion, b3):
    with_results(store, birads, biopsy, excision, size, findings_for(cbc=Cbc(neutrophils=4, lymphocytes=2, rbc=4.5)))
    records = FromRecords(store)
    cohorts = (records.bloods(unwatched), records.lesions(Recipe.INVASION), records.lesions(Recipe.B3))
    assert [outcome_of(one) for one in cohorts] == [cbc, invasion, b3]
    assert cohorts[0].inputs["nlr"].tolist() == [2]


def with_a_mass_in_each_breast(store, *reports):
    """The right one decides her tier."""
    left = mass("oval circumscribed hypoechoic", side=Side.LEFT, size_mm=8)
    right = mass("irregular spiculated hypoechoic", side=Side.RIGHT, size_mm=30)
    number = with_results(store, "4a", findings=Findings(age=52, visit=Visit(True), scan=Scan((left, right))))
    for kind, side, found in reports:
        b3_type = B3Type.ADH if found == "b3" else None
        size = 12 if found == "invasive" else None
        record_result(store, number, kind(store.today(), Pathology(found), b3_type, size, side))
    return number


@pytest.mark.parametrize(
    ("recipe", "left_biopsy", "left_excision", "right", "expected"),
    [
        (Recipe.B3, "b3", None, "invasive", [(8, None)]),
        (Recipe.B3, "b3", "benign", "invasive", [(8, False)]),
        (Recipe.B3, "b3", "dcis", "benign", [(8, True)]),
        (Recipe.INVASION, "dcis", None, "benign", [(8, None)]),
        (Recipe.INVASION, "dcis", "dcis", "invasive", [(8, False), (30, True)]),
    ],
)
def test_one_breasts_biopsy_is_never_paired_with_the_others_excision(
    store, recipe, left_biopsy, left_excision, right, expected
):
    reports = [(Biopsy, Side.LEFT, left_biopsy), (Excision, Side.RIGHT, right)]
    if left_excision:
        reports.append((Excision, Side.LEFT, left_excision))
    with_a_mass_in_each_breast(store, *reports)
    lesions = FromRecords(store).lesions(recipe)
    outcomes = [bool(event) if known else None for event, known in zip(lesions.event, lesions.known, strict=True)]
    assert sorted(zip(lesions.columns["size_mm"], outcomes, strict=True)) == expected
    assert len(set(lesions.patient)) == 1


def test_her_estimate_reads_the_mass_of_the_breast_that_was_sampled(store):
    number = with_a_mass_in_each_breast(store, (Biopsy, Side.LEFT, "b3"))
    row = find_biopsied(store, number, Recipe.B3).row
    assert inputs_on_record(row, Recipe.B3, [Number("size_mm", 10, (3, 40))]) == {"size_mm": 8}


def test_findings_that_were_mended_after_the_result_are_not_learnt_from(store):
    number = refer(store, tier=Tier.URGENT).number
    record_imaging(store, number, "5", "Dr Lee", store.today())
    patient = next(outcome_rows(store)).patient_id
    save_assessment(store, patient, Findings(age=52, scan=Scan((mass("round angular complex"),))), referral=number)
    assert FromRecords(store).scans(unwatched).findings[0].scan == findings_for(Tier.URGENT).scan


def test_the_record_gives_only_the_inputs_that_it_holds_in_the_model_s_own_terms(store):
    scan = Scan((mass("irregular indistinct spiculated hypoechoic", size_mm=12),))
    number = with_results(store, "4b", "b3", findings=Findings(age=52, visit=Visit(True), scan=scan))
    inputs = [
        Number("Age (years)", 50, (30, 80)),
        Number("Size (cm)", 1, (0.3, 4)),
        Number("Shape", 2, (1, 4)),
        Number("Palpable", 0, (0, 1)),
        Number("reference_birads", 4, (3, 5)),
        Number("Cores", 6, (3, 12)),
        Category("Margins", "indistinct", ("indistinct", "spiculated"), ("spiculated",)),
        Category("Echogenicity", "dark", ("dark", "bright"), ("dark",)),
    ]
    assert inputs_on_record(next(outcome_rows(store, number)), Recipe.B3, inputs) == {
        "Age (years)": 52,
        "Palpable": 1,
        "reference_birads": 4,
        "Margins": "spiculated",
    }


def table(tmp_path, text, *arguments, **more):
    (tmp_path / "table.csv").write_text(text, encoding="utf-8")
    return source(tmp_path / "table.csv", *arguments, **more)


def test_scans_leave_out_and_count_those_whom_the_study_did_not_have(tmp_path):
    text = """sex,age,shape,margin,echo,BI-RADS
f,50,oval,circumscribed,anechoic,2
f,50,none,none,none,1
f,50,irregular,angular,hypoechoic,4c
m,50,oval,circumscribed,anechoic,2
f,15,oval,circumscribed,anechoic,2
f,50,oval,,anechoic,2
f,50,blob,circumscribed,anechoic,2
f,50,oval,circumscribed,anechoic,0
"""
    scans = table(tmp_path, text, "bi-rads").scans(unwatched).with_outcomes()
    assert (scans.reference.tolist(), scans.mass.tolist()) == ([0, 0, 2], [1, 0, 1])
    assert scans.findings[2].scan.birads is None
    assert scans.left_out == {"unreadable": 1, "outside_study": 2, "incomplete": 1, "no_outcome": 1}


def test_dcis_is_an_upgrade_but_no_invasion_and_large_cancers_are_left_out(tmp_path):
    patients = table(
        tmp_path, "age,result,pathology_size_mm\n50,DCIS,30\n51,Invasive,9\n52,invasive,22\n53,benign,\n", "result"
    )
    invasion = patients.lesions(Recipe.INVASION).with_outcomes()
    assert patients.lesions(Recipe.B3).event.tolist() == [True, True, True, False]
    assert (invasion.event.tolist(), list(invasion.columns)) == ([False, True], ["age"])
    assert invasion.left_out == {LeftOut.OUTSIDE_STUDY: 1, LeftOut.NO_OUTCOME: 1}


@pytest.mark.parametrize(
    ("header", "first", "second", "more"),
    [
        ("MRN,x", "hn 001,a", "HN-001,b", {}),
        ("MRN,x", "7,a", "7,b", {"ignore": ["MRN"]}),
        ("case id,patient id", "1,7", "2,7", {}),
        ("name,x", "Amina Yusuf,a", "amina  yusuf,b", {}),
        ("code,x", "7,a", "7,b", {"patient": "code"}),
    ],
)
def test_two_rows_of_one_woman_are_linked(tmp_path, header, first, second, more):
    lesions = table(tmp_path, f"{header},age,y\n{first},50,1\n{second},50,0\n,,50,0\n,,50,1\n", "y", **more).lesions(
        Recipe.B3
    )
    assert lesions.patient.tolist() == [0, 0, 2, 3]


def test_columns_are_read_as_people_write_them(tmp_path):
    text = "size;ER;HER2;Shape;y\n1,5;+;0;Oval ;1\n2;-;3+;OVAL;0\nNaN;;1+;irregular;0\n"
    columns = table(tmp_path, text, "y").lesions(Recipe.B3).columns
    np.testing.assert_equal(columns.pop("size"), [1.5, 2, np.nan])
    assert [one.tolist() for one in columns.values()] == [
        ["yes", "no", ""],
        ["0", "3+", "1+"],
        ["oval", "oval", "irregular"],
    ]


def test_a_stray_word_among_numbers_is_refused_by_its_row(tmp_path):
    with pytest.raises(InputError, match="Row 32, column cores"):
        table(tmp_path, "cores,y\n" + "".join(f"{at},1\n" for at in range(30)) + "many,0\n", "y").lesions(Recipe.B3)


def test_sizes_and_percentages_may_carry_their_unit_and_no_other_number_is_guessed(tmp_path):
    columns = table(tmp_path, "size,Ki67,y\n1.2 cm,30%,1\n8 x 5 mm,5,0\n", "y").lesions(Recipe.B3).columns
    assert [one.tolist() for one in columns.values()] == [[12, 8], [30, 5]]
    with pytest.raises(InputError, match="Row 2, column weight: “50 kg” is not a number"):
        table(tmp_path, "weight,y\n" + "".join(f"{at} kg,1\n" for at in range(50, 90)), "y").lesions(Recipe.B3)


def test_telephone_numbers_and_dates_under_any_heading_are_words_and_not_slips(tmp_path):
    rows = "".join(f"081-555-{at:04},{1 + at % 28}/3/2024,1\n" for at in range(40))
    columns = table(tmp_path, f"a,b,y\n{rows}", "y").lesions(Recipe.B3).columns
    assert [one.dtype for one in columns.values()] == [object, object]


def test_copies_of_a_row_with_no_patient_number_are_one_patient_unless_chance_explains_them(tmp_path):
    rows = "".join(f"{30 + at},{at * 7 % 40},{at * 3 % 20},{at % 2}\n" for at in range(40)) * 3
    assert table(tmp_path, f"age,size,cores,y\n{rows}", "y").lesions(Recipe.B3).part().patients == 40
    rows = "".join(f"{at % 3},{at % 2}\n" for at in range(120))
    assert table(tmp_path, f"grade,y\n{rows}", "y").lesions(Recipe.B3).part().patients == 120


def test_a_column_of_cancer_or_not_is_never_read_as_birads(tmp_path):
    (file := tmp_path / "scans.csv").write_text(
        "shape,margin,echo,cancer\nirregular,spiculated,hypoechoic,1\nnone,,,0\n"
    )
    with pytest.raises(InputError, match="“cancer” holds only 0 and 1"):
        source(file, "cancer").scans(unwatched)
