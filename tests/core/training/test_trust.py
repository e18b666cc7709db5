"""No patient is reassured by a model that has not earned it, or against her imaging."""

from dataclasses import replace as with_changes
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from core.base.errors import InputError
from core.documents.report import report_text
from core.exchange.tables.options import ReadOptions
from core.exchange.tables.read import read_table
from core.records.roles import Role
from core.training import activation
from core.training.activation import activate, withdraw_unproven_models
from core.training.boosted import fit_boosted
from core.training.card import HeldOut, Recipe, Span
from core.training.card_report import card_report
from core.training.comparison import compare
from core.training.estimates import Call
from core.training.from_records import FromRecords
from core.training.library import add_model, version_in_force
from core.training.model_file import load_model
from core.training.one_patient import estimate_for, estimate_report, find_biopsied, find_offer, published_report
from core.training.predictions import predict
from core.training.thresholds import cases_needed, scores_of_cases, threshold_for_sensitivity
from core.training.trust import fails_against_chance
from core.triage.findings import Cbc, Findings, Scan, Visit
from core.triage.lexicon import Tier
from core.triage.models import built_in
from core.waitlist.followup.events import B3Type, Biopsy, Pathology
from core.waitlist.followup.results import record_result
from tests.cohorts import DAY, fitted, no_better_than_chance
from tests.findings import mass, scan
from tests.followups import record_imaging
from tests.stores import PASSWORD, as_role, new_store, refer
from tests.thresholds import lesions, try_clinic

GOLDEN = Path(__file__).parent / "format_1"
LOW_RISK = {"age": "50", "size_mm": "5", "b3_type": "papillary", "Cores": "11"}
ROUND = Findings(age=50, visit=Visit(True), scan=scan("round circumscribed hypoechoic"), cbc=Cbc(3, 2, 4.5))


def predicted(model, folder, **cells):
    cells = LOW_RISK | cells
    (folder / "t.csv").write_text(",".join(cells) + "\n" + ",".join(cells.values()) + "\n")
    answers = predict(model, read_table(folder / "t.csv", ReadOptions()), DAY)
    return dict(zip(answers.header, answers.rows[0], strict=True))


def biopsy(store, pathology=Pathology.B3, kind=B3Type.PAPILLARY, looks="oval circumscribed hypoechoic", birads=None):
    findings = Findings(age=50, visit=Visit(True), scan=Scan((mass(looks, size_mm=5),), birads=birads))
    number = refer(store, findings=findings).number
    record_result(store, number, Biopsy(store.today(), pathology, kind))
    return number


def put_in_force(store, model):
    add_model(store, model)
    activate(store, compare(store, model, FromRecords(store)))


def put_in_force_unchecked(store, model, monkeypatch):
    """As a store of format 1 may hold it."""
    with monkeypatch.context() as patch:
        patch.setattr(activation, "fails_against_chance", lambda card: False)
        put_in_force(store, model)


@pytest.mark.parametrize("cases", [59, 93, 150, 600])
def test_a_threshold_set_for_95_per_cent_reaches_it_in_nine_of_ten_clinics(cases):
    # Scores are uniform, so a threshold of t finds exactly 1 − t of all new cases.
    clinics = np.random.default_rng(cases).random((400, cases))
    reached = np.mean([1 - threshold_for_sensitivity(scores, 0.95) >= 0.95 for scores in clinics])
    assert 0.92 < reached < 0.995


def test_the_cases_needed_are_those_of_the_tolerance_tables_and_each_woman_counts_once():
    assert [cases_needed(target) for target in (0.9, 0.95, 0.99, 1)] == [29, 59, 299, None]
    truth, scores, patient = np.array([True, True, True, False]), np.array([0.4, 0.2, 0.9, 0.1]), np.array([7, 7, 8, 8])
    assert scores_of_cases(truth, scores, patient).tolist() == [0.2, 0.9]


def test_through_the_whole_recipe_a_clinic_reaches_its_target_or_is_told_of_too_few_cases():
    large, small = try_clinic(500, 1), try_clinic(130, 1)
    assert not large.too_few and large.sensitivity >= 0.95 and large.cleared > 0.05
    assert small.too_few and small.cleared == 0


def test_a_model_trained_on_noise_calls_nobody_and_cannot_be_activated(store, tmp_path):
    model = fit_boosted(Recipe.B3, lesions(300, 2, mislabelled=1.0), DAY, 2, 0.95)
    assert "not clearly better than chance" in report_text(card_report(model))
    answer = predicted(model, tmp_path)
    assert answer["call"] == "unsure" and "unproven_model" in answer["doubts"]
    biopsy(store)
    with pytest.raises(InputError, match="better than chance"):
        put_in_force(store, model)


@pytest.mark.parametrize(
    ("auc", "rows", "events", "patients", "fails"),
    [
        ((0.80, 0.70, 0.90), 75, 25, 500, False),
        ((0.60, 0.49, 0.71), 750, 250, 500, True),
        ((0.74, 0.55, 0.93), 20, 5, 500, True),  # the interval is too narrow for so few
        ((1.00, 0.00, 1.00), 75, 25, 500, False),  # perfect, and so with no interval
        ((0.68, 0.56, 0.80), 75, 25, 500, False),
        ((0.68, 0.56, 0.80), 75, 25, 100, True),  # five rows for each woman
    ],
)
def test_what_counts_as_beating_chance(auc, rows, events, patients, fails):
    card = fitted(Recipe.B3).card
    data = replace(card.data, used=replace(card.data.used, patients=patients))
    assert fails_against_chance(replace(card, test=HeldOut(Span(*auc), rows, events), data=data)) is fails


def test_each_step_of_an_ultrasound_model_must_beat_chance():
    card = fitted(Recipe.ULTRASOUND).card
    step2 = replace(card.fit.step2, held_out=replace(card.fit.step2.held_out, auc=Span(0.52, 0.45, 0.59)))
    assert not fails_against_chance(card)
    assert fails_against_chance(replace(card, fit=replace(card.fit, step2=step2)))


def test_an_unproven_triage_model_lowers_no_tier_and_gives_no_band(tmp_path):
    cells = {"shape": "round", "margin": "circumscribed", "echo": "hypoechoic"}
    assert predicted(fitted(Recipe.ULTRASOUND), tmp_path, **cells)["tier"] == "semi-urgent"
    answer = predicted(no_better_than_chance(Recipe.ULTRASOUND), tmp_path, **cells)
    assert (answer["tier"], answer["model_tier"]) == ("urgent", None)
    answer = predicted(no_better_than_chance(Recipe.CBC), tmp_path, neutrophils="3", lymphocytes="2", rbc="4.8")
    assert (answer["cbc_band"], answer["no_band"]) == (None, "unproven_model")


@pytest.mark.parametrize("recipe", [Recipe.ULTRASOUND, Recipe.CBC])
def test_an_unproven_triage_model_is_refused_and_one_in_force_is_withdrawn(store, monkeypatch, recipe):
    refer(store, findings=ROUND)
    model = no_better_than_chance(recipe)
    with pytest.raises(InputError, match="better than chance"):
        put_in_force(store, model)
    put_in_force_unchecked(store, model, monkeypatch)
    with as_role(store, Role.CLERK) as clerk:
        assert withdraw_unproven_models(clerk) == [model.version]
    assert (store.models().ultrasound, store.models().cbc) == (built_in().ultrasound, built_in().cbc)
    assert refer(store, "Mali", findings=ROUND).tier is Tier.URGENT
    assert withdraw_unproven_models(store) == []


def test_a_command_withdraws_an_unproven_model_and_says_so_once(cli, tmp_path, monkeypatch):
    model = no_better_than_chance(Recipe.ULTRASOUND)
    with new_store(tmp_path / "data", today=None) as store:
        refer(store, findings=ROUND)
        put_in_force_unchecked(store, model, monkeypatch)
    monkeypatch.setenv("MAMMOQUEUE_PASSWORD", PASSWORD)
    assert f"{model.version} was withdrawn" in cli("queue").err
    verified = cli("verify")
    assert verified.code == 0 and "withdrawn" not in verified.err


def test_a_comparison_on_no_rows_activates_nothing(store):
    model = fitted(Recipe.B3)
    with pytest.raises(InputError, match="None of these patients"):
        put_in_force(store, model)
    biopsy(store)
    with pytest.raises(InputError, match="None of these patients"):
        activate(store, with_changes(compare(store, model, FromRecords(store)), rows=0))
    assert version_in_force(store, Recipe.B3) == ""


@pytest.mark.parametrize("recipe", [Recipe.B3, Recipe.INVASION])
@pytest.mark.parametrize(
    ("cells", "doubts"),
    [
        ({}, ""),
        ({"BI-RADS": "4a"}, ""),
        ({"BI-RADS": "5"}, "discordant_imaging"),
        ({"birads": "3", "reference_birads": "4C"}, "discordant_imaging"),
        ({"Mammogram BI-RADS": "5.0"}, "discordant_imaging"),
        ({"shape": "irregular", "margin": "spiculated"}, ""),
        ({"shape": "irregular", "margin": "spiculated", "posterior": "shadowing"}, "discordant_imaging"),
        ({"shape": "irregular", "margin": "spiculated", "halo": "yes"}, "discordant_imaging"),
        ({"Concordant": "no"}, "discordant_imaging"),
        ({"Concordance": "discordant"}, "discordant_imaging"),
        ({"Concordance": "concordant"}, ""),
        ({"BI-RADS": ""}, "unknown_imaging"),
        ({"BI-RADS": "55"}, "unknown_imaging"),
        ({"BI-RADS": "3", "BI-RADS density": "c"}, ""),
    ],
)
def test_predict_makes_no_negative_call_against_the_imaging(tmp_path, recipe, cells, doubts):
    answer = predicted(fitted(recipe), tmp_path, **cells)
    assert (answer["call"], answer["doubts"]) == ("unsure" if doubts else "negative", doubts)


@pytest.mark.parametrize(
    ("on_scan", "mammograms", "call", "says"),
    [
        ({}, ["4a"], Call.NEGATIVE, "Below the threshold"),
        ({}, [], Call.UNSURE, "no BI-RADS category"),
        ({"birads": "4c"}, ["2"], Call.UNSURE, "gives no estimate"),
        ({}, ["3", "5"], Call.UNSURE, "gives no estimate"),
        ({"looks": "irregular spiculated heterogeneous"}, ["3"], Call.UNSURE, "gives no estimate"),
    ],
)
def test_her_record_s_imaging_counts_though_the_model_does_not_read_it(store, on_scan, mammograms, call, says):
    number = biopsy(store, **on_scan)
    for category in mammograms:
        record_imaging(store, number, category, "Dr Lee", store.today())
    put_in_force(store, fitted(Recipe.B3))
    offer = find_offer(store, find_biopsied(store, number, Recipe.B3))
    values = {**offer.on_record, "Cores": 11.0}
    estimate = estimate_for(store, offer, values)
    text = report_text(estimate_report(offer, values, estimate))
    assert estimate.call is call and says in text
    assert ("Chance of" in text) == (says != "gives no estimate")


def test_adh_with_birads_5_is_shown_no_percentage_even_above_the_threshold(store):
    number = biopsy(store, kind=B3Type.ADH, birads="5")
    put_in_force(store, fitted(Recipe.B3))
    offer = find_offer(store, find_biopsied(store, number, Recipe.B3))
    # A large lesion, well above the threshold: XGBoost draws other samples on Windows, so its trees differ a little.
    values = {**offer.on_record, "Cores": 8.0, "size_mm": 20.0}
    estimate = estimate_for(store, offer, values)
    assert estimate.call is Call.POSITIVE and "Chance of" not in report_text(estimate_report(offer, values, estimate))


def test_a_b3_file_of_format_1_says_to_train_it_again():
    assert "Train it again. This model calls nobody low risk" in report_text(
        card_report(load_model(GOLDEN / "b3.json"))
    )


def test_an_unproven_b3_model_in_force_gives_no_estimate(store, monkeypatch):
    number = biopsy(store)
    put_in_force_unchecked(store, no_better_than_chance(Recipe.B3), monkeypatch)
    assert "better than chance" in find_offer(store, find_biopsied(store, number, Recipe.B3))


def test_the_published_figures_come_with_their_limits(store):
    def published(recipe, number):
        return report_text(published_report(find_biopsied(store, number, recipe)))

    dcis = published(Recipe.INVASION, biopsy(store, Pathology.DCIS, None))
    for words in (
        "25.9% (95% CI 22.5–29.5)",
        "2,892",
        "1.43",
        "2.22",
        "2.36",
        "3.84",
        "not this patient's own risk",
        "abstracts",
    ):
        assert words in dcis
    adh = published(Recipe.B3, biopsy(store, kind=B3Type.ADH, birads="5"))
    for words in ("28%", "at least 50%", "at least 90%", "4.9%", "21.4%", "did not validate", "No low figure applies"):
        assert words in adh
    assert "Peña" not in published(Recipe.B3, biopsy(store))
