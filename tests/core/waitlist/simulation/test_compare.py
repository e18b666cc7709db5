"""The simulation, on the real rules and the real booking code."""

from collections import Counter
from datetime import timedelta
from functools import cache

import pytest

from core.base.errors import Cancelled, Refusal
from core.triage.lexicon import Tier
from core.triage.models import built_in
from core.waitlist.booking.capacity import Capacity
from core.waitlist.simulation.cases import Reference, synthetic_cases, with_screening
from core.waitlist.simulation.clinic import MEASURED_UNTIL, START, Clinic, draw_arrivals
from core.waitlist.simulation.compare import compare
from core.waitlist.simulation.own_mix import own_cases
from core.waitlist.simulation.scenario import Policy, Scenario
from tests.benchmarks.bench_policy import CAPACITY, breast_cases
from tests.followups import record_imaging
from tests.stores import TODAY, refer

SMALL = Capacity((2, 2, 2, 2, 2, 0, 0))


@cache
def five_month_backlog(no_lump_percent):
    return compare(Scenario(no_lump_percent=no_lump_percent, runs=1, seed=11), built_in()).policies


@pytest.mark.parametrize("no_lump_percent", [0, 50])
def test_birads_4_and_5_wait_at_most_14_days_behind_a_five_month_backlog(no_lump_percent):
    ours = five_month_backlog(no_lump_percent)[Policy.OURS]
    assert max(ours.cancers.first_year.median_by_run) <= 14
    assert ours.slots_used >= 0.95


def test_a_clinic_with_one_slot_a_day_still_sees_the_urgent_soon():
    ours = compare(Scenario(Capacity((1, 1, 1, 1, 1, 0, 0)), runs=2), built_in()).policies[Policy.OURS]
    assert ours.by_reference["4-5"].median <= 14


def test_with_half_as_many_referrals_again_as_slots_the_urgent_are_still_seen_soon():
    ours = compare(Scenario(SMALL, arrivals=15, runs=1), built_in()).policies[Policy.OURS]
    assert ours.by_reference["4-5"].median <= 14


def test_the_backlog_stands_and_the_others_pay_for_the_urgent():
    policies = five_month_backlog(50)
    assert 140 <= policies[Policy.FIRST_COME].cancers.first_year.median <= 165
    assert policies[Policy.OURS].by_reference["none"].median > policies[Policy.FIRST_COME].by_reference["none"].median
    for result in policies.values():
        assert result.everyone.patients == 40 * 150 // 7 + 104 * 40, "nobody is dropped"
        assert result.everyone.still_waiting == pytest.approx(150 / (150 + 728), abs=0.02)


def test_when_everyone_has_a_lump_making_lumps_urgent_changes_no_wait():
    policies = five_month_backlog(0)
    assert policies[Policy.ALL_LUMPS].everyone.mean == pytest.approx(policies[Policy.FIRST_COME].everyone.mean, abs=2)


def test_a_higher_suspicion_count_is_seen_sooner():
    waits = five_month_backlog(0)[Policy.OURS].by_suspicion
    assert waits["2-3"].median < waits["1"].median < waits["0"].median


def test_synthetic_patients_get_about_the_tiers_of_the_papers_table_6():
    cases = synthetic_cases(built_in(), seed=1)
    table = Counter((case.reference, case.published) for case in cases)
    published = {("1-2", "routine"): 132, ("3", "semi-urgent"): 41, ("4-5", "urgent"): 172}
    assert Counter(case.reference for case in cases) == {"1-2": 5 * 142, "3": 5 * 50, "4-5": 5 * 198}
    for cell, count in published.items():
        assert table[cell] / 5 == pytest.approx(count, rel=0.15)


@pytest.mark.parametrize("policy", Policy)
def test_no_policy_overbooks_or_sees_anyone_before_her_referral(policy):
    scenario = Scenario(SMALL)
    clinic = Clinic(scenario, policy, built_in())
    clinic.run(
        draw_arrivals(scenario, with_screening(synthetic_cases(built_in(), 1), 20, built_in(), 1), 1), lambda: None
    )
    dated = [one for one in clinic.patients if one.appointment]
    assert all(one.appointment > max(one.referred_on, START) for one in dated)
    assert all(count <= SMALL.slots(day) for day, count in Counter(one.appointment for one in dated).items())
    assert sum(START <= one.referred_on < MEASURED_UNTIL for one in dated) == 1040
    assert min(one.referred_on for one in clinic.patients) >= START - timedelta(days=150)


def test_the_same_seed_gives_the_same_result_and_another_does_not():
    first, again, other = (compare(Scenario(SMALL, runs=1, seed=seed), built_in()).policies for seed in (1, 1, 2))
    assert first == again != other


def test_spare_slots_show_as_unused_and_too_few_as_waits_of_years():
    spare = compare(Scenario(SMALL, arrivals=5, backlog_days=0, runs=1), built_in()).policies[Policy.OURS]
    assert spare.slots_used == pytest.approx(0.5, abs=0.02)
    assert spare.deadlines_missed == 0
    short = compare(
        Scenario(Capacity((1, 0, 0, 0, 0, 0, 0)), arrivals=2, backlog_days=365, runs=1), built_in()
    ).policies
    assert short[Policy.OURS].everyone.patients == 104 + 208, "those still waiting at the end are counted"
    assert short[Policy.OURS].everyone.longest > 4 * 364


def test_on_breast_cancers_of_the_first_year_wait_under_half_as_long_as_under_the_papers_tiers(shared):
    cases = breast_cases(shared("breast-lesions-usg.xlsx"), with_birads=True)
    scenario = Scenario(CAPACITY, no_lump_percent=0)
    results = compare(scenario, built_in(), cases, policies=(Policy.OURS, Policy.PAPER)).policies
    ours, paper = results[Policy.OURS], results[Policy.PAPER]
    assert ours.cancers.first_year.mean <= min(26, paper.cancers.first_year.mean / 2)
    assert ours.cancers.first_year.p99 <= paper.cancers.first_year.p99
    assert ours.cancers.all.p99 <= paper.cancers.all.p99
    assert ours.slots_used >= 0.95


def test_it_can_be_cancelled():
    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        compare(Scenario(SMALL), built_in(), progress=cancel)


def test_the_clinics_own_mix_keeps_those_with_no_result(store):
    for _ in range(29):
        refer(store, tier=Tier.ROUTINE)
    with pytest.raises(Refusal, match="at least 30 referrals, and this clinic has 29"):
        own_cases(store)
    record_imaging(store, refer(store).number, "4b", "Dr Somchai", TODAY)
    found = Counter((case.reference, case.tier) for case in own_cases(store))
    assert found == {(Reference.NONE, Tier.ROUTINE): 29, (Reference.HIGH, Tier.URGENT): 1}
