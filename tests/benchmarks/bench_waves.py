"""`waves` on 400,000 rows beside pandas reading and rewriting the same CSV, and an invitation list of that size."""

import sys
import tempfile
from datetime import date
from pathlib import Path

from core.exchange.tables.read import read_table
from core.screening.adding import add_to_list
from core.screening.alerts import count_critical_counts
from core.screening.answers import accept
from core.screening.invitees import count_waiting_for_a_wave, find_invitees, women_of_wave
from core.screening.ranking import rank_table
from core.screening.sizing import room_for_a_wave
from core.screening.waves import make_wave
from core.screening.yields import yields
from tests.benchmarks.bench_score import PANDAS
from tests.benchmarks.timing import command, process, report, seconds, shown
from tests.laboratory import COLUMNS, population, write_rows
from tests.screenings import NO_SYMPTOM, give_slots
from tests.stores import new_store

ROWS = 400_000
SHAPES = {
    "no hospital numbers": 1,
    "half of the hospital numbers blank": 0.5,
    "a tenth of the hospital numbers blank": 0.1,
    "every row with a hospital number": 0,
}


def time_the_command(table, output):
    for name, blank_numbers in SHAPES.items():
        write_rows(table, population(ROWS, date.today(), blank_numbers=blank_numbers), COLUMNS)
        baseline = min(process(sys.executable, "-c", PANDAS, table, output)[0] for _run in range(3))
        taken, memory = min(command("waves", table, "-o", output) for _run in range(3))
        measured = f"{shown(taken)} ({taken / baseline:.1f}×), {memory:.0f} MB"
        is_met = taken <= 3 * baseline and memory < 1000
        report(f"`waves`, {ROWS:,} rows: {name}", measured, baseline, "≤ 3×, under 1 GB", is_met)


def time_the_list(store, table):
    def add():
        add_to_list(store, rank_table(read_table(table), store.models(), store.today()), table.name)

    give_slots(store, 40)
    report(f"add {ROWS:,} rows to the invitation list", seconds(add, repeats=1))
    report("add the same file again", seconds(add, repeats=1))
    report(f"invite a wave of {room_for_a_wave(store).size}", seconds(lambda: make_wave(store), repeats=1))
    in_the_background = {
        "count the list and size the next wave": lambda: (count_waiting_for_a_wave(store), room_for_a_wave(store)),
        "results by wave": lambda: yields(store),
        "search the whole list": lambda: find_invitees(store, "amina bachi"),
    }
    for name, work in in_the_background.items():
        report(name, seconds(work))
    invited = iter(women_of_wave(store, 1))
    on_the_windows_thread = {
        "a page of a wave": lambda: women_of_wave(store, 1, limit=60),
        "count the critical counts": lambda: count_critical_counts(store),
        "save an acceptance": lambda: accept(store, next(invited).id, NO_SYMPTOM),
    }
    for name, work in on_the_windows_thread.items():
        taken = seconds(work)
        report(name, taken, target="≤ 100 ms", met=taken <= 0.1)


def main():
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        time_the_command(table, Path(folder, "output.csv"))
        with new_store(Path(folder, "data"), today=None) as store:
            time_the_list(store, table)


if __name__ == "__main__":
    main()
