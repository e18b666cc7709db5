"""Each analyser format and each export, at two sizes, through the command line and the screen."""

import gc
import os
import random
import tempfile
import time
from pathlib import Path

from core.exchange.export.records import Content, Format
from tests.analysers import COUNT, SYSMEX_HEADER, astm, framed, hl7, sysmex_row, with_value, written
from tests.benchmarks.clinics import clinic_of
from tests.benchmarks.timing import command, report, seconds, shown
from tests.stores import PASSWORD, new_store

SAMPLES = (300, 3_000)  # a hospital laboratory's day, and ten of them
PATIENTS = (10_000, 100_000)
ON_SCREEN = (1_000, 10_000)
EXPORTS = ((Format.CSV, Content.REFERRALS), (Format.XLSX, Content.REFERRALS), (Format.FHIR, Content.REFERRALS))
# With COUNT, the 26 results that a five-part analyser sends, of which we keep 16.
_MORE = [(name, "", value, unit) for name, value, unit in map(str.split, (
    "HCT 38.1 %", "MCV 88.0 fL", "MCH 30.1 pg", "MCHC 339 g/L", "RDW-CV 12.5 %", "MPV 9.0 fL", "MON# 0.5 10*9/L",
    "NEU% 60.0 %", "LYM% 24.0 %", "MON% 6.7 %",
))] + [(f"Flag{number}?", "", "0", "") for number in range(10)]  # fmt: skip


def analyser_files(folder, count):
    chance = random.Random(count)
    runs = [
        {"results": [*with_value("PLT", str(chance.randint(90, 450)), COUNT), *_MORE], "sample": f"S{n}", "number": n}
        for n in range(count)
    ]
    rows = (sysmex_row(run["sample"], run["number"], platelets=chance.randint(90, 450)) for run in runs)
    contents = {
        "HL7": "".join(hl7(**run) for run in runs),
        "ASTM": "".join(astm(**run) for run in runs),
        "ASTM in frames": b"".join(framed(astm(**run)) for run in runs),
        "Sysmex CSV": SYSMEX_HEADER + "".join(rows),
    }
    return {kind: written(folder, content, f"{kind}-{count}") for kind, content in contents.items()}


def on_screen(store, page, action):
    """The time until the screen says that it is done, and the longest that the window's thread was held up."""
    from PySide6.QtWidgets import QApplication

    from ui.desktop.window import MainWindow

    gc.collect()  # of the windows of earlier runs, which no user has
    window = MainWindow(store)
    window.show()
    screen = window.desk.go(page)
    QApplication.processEvents()
    pauses = [seconds(lambda: action(screen), repeats=1)]
    while window.desk.tasks.busy():
        pauses.append(seconds(lambda: (time.sleep(0.002), QApplication.processEvents()), repeats=1))
    if screen.news.property("tone") != "good":
        raise RuntimeError(screen.news.text())
    window.close()
    return f"{shown(sum(pauses))}; longest pause {shown(max(pauses))}", "", "pause ≤ 100 ms", max(pauses) <= 0.1


def analysers(folder):
    for count in SAMPLES:
        for kind, file in analyser_files(folder, count).items():
            report(f"`lab`, {kind}, {count:,} samples", command("lab", file)[0])
            with new_store(Path(tempfile.mkdtemp(dir=folder)), today=None) as store:
                timed = on_screen(store, "lab", lambda screen, file=file: screen.read_file(file))
            report(f"{kind}, {count:,} samples, read on the screen", *timed)


def exports(folder):
    small, large = map(clinic_of, PATIENTS)
    for form, content in (*EXPORTS, (Format.CSV, Content.RESEARCH)):
        words = ("export", "--format", form, "--table", content, "-o", folder / "out")
        (before, _memory), (after, memory) = (
            command(*words, "--data-dir", store.folder, env={"MAMMOQUEUE_PASSWORD": PASSWORD})
            for store in (small, large)
        )
        measured = f"{shown(after)} ({after / before:.1f}×), {memory:.0f} MB"
        target = f"≤ 12× {PATIENTS[0]:,} patients, ≤ 350 MB"
        is_met = after <= 12 * before and memory <= 350
        report(f"`export`, {content}, {form}, {PATIENTS[1]:,} patients", measured, before, target, is_met)
    for count in ON_SCREEN:
        with clinic_of(count) as store:
            for export in EXPORTS:
                timed = on_screen(store, "export", lambda screen, export=export: screen.export(folder / "out", *export))
                report(f"export on the screen, {export[0]}, {count:,} patients", *timed)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtWidgets import QApplication

    from ui.desktop.theme import apply_theme

    apply_theme(QApplication([]))
    with tempfile.TemporaryDirectory() as name:
        analysers(Path(name))
        exports(Path(name))
