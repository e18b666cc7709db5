"""The cancers' waits under MammoQueue and under the paper's tiers, on BrEaST's patients.

Run as `python -m tests.benchmarks.bench_policy [RUNS]`. It prints the figures of docs/booking-method.md.
"""

import sys
from datetime import date
from itertools import product
from pathlib import Path

from core.evidence.simulated_cases import cases_from_table
from core.exchange.tables.options import ReadOptions
from core.exchange.tables.read import read_table
from core.triage.models import built_in
from core.waitlist.booking.capacity import Capacity
from core.waitlist.simulation.compare import compare
from core.waitlist.simulation.scenario import Policy, Scenario, with_weekly_slots
from core.waitlist.simulation.wording import comparison_header, comparison_rows

SLOTS = 30
CAPACITY = with_weekly_slots(Capacity(), SLOTS)


def breast_cases(path, with_birads):
    """The rules see only the age, the descriptors and, if asked, the scan's BI-RADS."""
    ignored = ("Signs", "Symptoms", "Halo") if with_birads else ("Signs", "Symptoms", "Halo", "BIRADS")
    table = read_table(path, ReadOptions(ignore=ignored))
    return cases_from_table(table, built_in(), date.today(), "Classification").cases


def print_row(cells):
    print("|", " | ".join(cells), "|", flush=True)


def headline(cases):
    comparison = compare(Scenario(CAPACITY, no_lump_percent=0, runs=10), built_in(), cases)
    for row in (comparison_header(), *comparison_rows(comparison)):
        print_row(row)


def grid(cases, runs):
    """Each cell is the cancers' mean wait, as ours / the paper's. Returns the most by which ours is worse."""
    worst = -999
    for load, screening in product((0.8, 1, 1.2, 1.5), (0, 30, 50)):
        cells = [str(load), f"{screening}%"]
        for backlog in (0, 60, 150):
            scenario = Scenario(CAPACITY, round(load * SLOTS), backlog, screening, runs)
            results = compare(scenario, built_in(), cases, policies=(Policy.OURS, Policy.PAPER)).policies
            ours, paper = results[Policy.OURS], results[Policy.PAPER]
            cells.append(f"{ours.cancers.all.mean:.0f} / {paper.cancers.all.mean:.0f}")
            worst = max(worst, ours.cancers.all.mean - paper.cancers.all.mean)
            worst = max(worst, ours.cancers.first_year.mean - paper.cancers.first_year.mean)
        for tier in ("semi-urgent", "routine"):
            cells.append(f"{ours.by_tier[tier].mean:.0f} / {paper.by_tier[tier].mean:.0f}")
        print_row(cells)
    return worst


if __name__ == "__main__":
    path = Path(sys.argv[2] if len(sys.argv) > 2 else "../shared/data/breast-lesions-usg.xlsx")
    headline(breast_cases(path, with_birads=True))
    for with_birads in (True, False):
        print(f"\nWith the scan's BI-RADS: {with_birads}")
        worst = grid(breast_cases(path, with_birads), runs=int(sys.argv[1]) if len(sys.argv) > 1 else 3)
        print(f"Ours minus the paper's, at worst, over all and over the first year: {worst:+.1f} days (target: +2)")
