import pytest
from msgspec.structs import replace

from core.base.errors import Cancelled, InputError, NotAllowed
from core.records.referrals import load_referral
from core.records.roles import Role
from core.training.activation import activate, withdraw
from core.training.bands import TypedTerm, typed_equation
from core.training.card import Recipe
from core.training.comparison import compare
from core.training.from_records import FromRecords
from core.training.library import add_model, list_models, remove_model, version_in_force
from core.triage.findings import Cbc, Findings, Visit
from core.triage.lexicon import Tier
from tests.cohorts import DAY, fitted
from tests.findings import scan
from tests.followups import record_imaging
from tests.stores import as_role, refer

ROUND = Findings(age=45, visit=Visit(True), scan=scan("round circumscribed hypoechoic"))


def typed(age_weight):
    terms = {"age": TypedTerm(age_weight, 40, 70), "nlr": TypedTerm(1, 0, 10), "rbc": TypedTerm(-0.1, 2, 7)}
    return typed_equation(0, terms, (0.8, 0.5, 0.2), DAY)


def put_in_force(store, model):
    add_model(store, model)
    activate(store, compare(store, model, FromRecords(store)))


def screened(store, name, age, neutrophils):
    cbc = Cbc(neutrophils=neutrophils, lymphocytes=2, rbc=4.5)
    return refer(store, name, findings=Findings(age=age, visit=Visit(False), cbc=cbc)).number


def queue(store):
    return [number for (number,) in store.rows("SELECT number FROM referrals ORDER BY place")]


def test_activation_reorders_the_queue_is_audited_and_is_undone_step_by_step(store):
    older, inflamed = screened(store, "Older", 69, 3), screened(store, "Inflamed", 45, 8)
    by_blood, by_age = typed(0.01), typed(5)
    assert queue(store) == [older, inflamed]
    put_in_force(store, by_blood)
    assert queue(store) == [inflamed, older]
    put_in_force(store, by_age)
    assert (queue(store), store.models().cbc) == ([older, inflamed], by_age.model)
    assert [one.active for one in list_models(store)] == [True, False]
    withdraw(store, by_age.version)
    assert (queue(store), store.models().cbc) == ([inflamed, older], by_blood.model)
    withdraw(store, by_blood.version)
    assert (queue(store), store.models().cbc.version) == ([older, inflamed], "cbc-provisional-1")
    assert store.rows("SELECT user, detail FROM events WHERE action IN ('Activated a model', 'Withdrew a model')") == [
        ("admin", f"cbc-provisional-1 → {by_blood.version}; n = 2"),
        ("admin", f"{by_blood.version} → {by_age.version}; n = 2"),
        ("admin", f"{by_age.version} → {by_blood.version}"),
        ("admin", f"{by_blood.version} → cbc-provisional-1"),
    ]


def test_old_assessments_keep_their_version_and_tier(store):
    old, model = refer(store, findings=ROUND), fitted(Recipe.ULTRASOUND)
    put_in_force(store, model)
    new = refer(store, "Mali", findings=ROUND)
    assert load_referral(store, old.number) == old and old.tier is Tier.URGENT
    assert (new.tier, new.assessment.decision.versions.ultrasound) == (Tier.SEMI_URGENT, model.version)


def test_one_recipe_s_model_stays_when_another_s_changes(store):
    refer(store, findings=ROUND), screened(store, "Mali", 50, 4)
    put_in_force(store, fitted(Recipe.ULTRASOUND))
    put_in_force(store, typed(1))
    withdraw(store, typed(1).version)
    assert store.models().ultrasound == fitted(Recipe.ULTRASOUND).model


def test_the_comparison_counts_the_suspicious_patients_who_would_move_down(store):
    for name, birads in (("A", "5"), ("B", "3")):
        record_imaging(store, refer(store, name, findings=ROUND).number, birads, "Dr Lee", store.today())
    refer(store, "C", Tier.URGENT)
    seen = compare(store, fitted(Recipe.ULTRASOUND), FromRecords(store))
    assert (seen.rows, seen.with_outcome, seen.lowered, seen.events_lowered, seen.raised) == (3, 2, 2, 1, 0)
    assert (seen.old.rows, seen.old.events, seen.new.rows, seen.new.events) == (
        [3, 0, 0],
        [1, 0, 0],
        [1, 2, 0],
        [0, 1, 0],
    )


def test_with_no_patients_there_is_nothing_to_see_and_so_no_activation(store):
    with pytest.raises(InputError, match="Compare them on other patients"):
        put_in_force(store, typed(1))


def test_a_comparison_against_a_model_that_is_no_longer_in_force_activates_nothing(store):
    screened(store, "Mali", 50, 4)
    add_model(store, typed(1))
    stale = compare(store, typed(1), FromRecords(store))
    put_in_force(store, typed(2))
    with pytest.raises(InputError, match="changed meanwhile"):
        activate(store, stale)


def test_only_an_administrator_activates_and_a_cancel_changes_nothing(store):
    def stop(done, total):
        raise Cancelled

    screened(store, "Mali", 50, 4)
    add_model(store, typed(1))
    seen = compare(store, typed(1), FromRecords(store))
    with as_role(store, Role.CLINICIAN) as clinician, pytest.raises(NotAllowed):
        activate(clinician, seen)
    with pytest.raises(Cancelled):
        activate(store, seen, stop)
    assert version_in_force(store, Recipe.CBC) == store.models().cbc.version == "cbc-provisional-1"


def test_a_version_means_one_model_and_one_that_was_active_is_kept(store):
    screened(store, "Mali", 50, 4)
    model = typed(1)
    put_in_force(store, model)
    add_model(store, model)
    with pytest.raises(InputError, match="different model"):
        add_model(store, replace(model, model=replace(model.model, intercept=3)))
    withdraw(store, model.version)
    with pytest.raises(InputError, match="is kept"):
        remove_model(store, model.version)
    add_model(store, typed(2))
    remove_model(store, typed(2).version)
    assert [one.version for one in list_models(store)] == [model.version]
