"""The reader of written findings, alone and behind the form."""

import csv
import os
import sys
import time
from itertools import cycle, islice

from core.reading.reports.reader import LONGEST_TEXT, read_report
from tests.benchmarks.clinics import clinic_of
from tests.benchmarks.timing import ROOT, process, report, seconds

FULL_REPORT = """Breast ultrasound. Clinical history: palpable lump in the left breast, mother had breast cancer.
The parenchyma is heterogeneous. Right breast: simple cyst at 3 o'clock measuring 8 x 5 mm with posterior enhancement.
Left breast: irregular, spiculated, hypoechoic mass at 10 o'clock, 28x19x22 mm, 4 cm from the nipple, taller than wide,
with posterior shadowing. No skin thickening, distortion or nipple retraction. Enlarged left axillary nodes with loss of
the fatty hilum. Impression: highly suggestive of malignancy. BI-RADS 5. Core biopsy advised."""
# Each of these, repeated, is hard on one step of the reader.
HARD_TEXTS = (
    "no ",
    "no mass, ",
    "the oval mass ",
    "mass ",
    "1x",
    "1",
    "a",
    "birads 4 ",
    "mother had ",
    "ไม่มีก้อน",
    "yes ",
)


def longest_pause_after_pasting(window, text):
    from PySide6.QtWidgets import QApplication

    from ui.desktop.assess.typed import Typed

    form = window.desk.go("assess").form
    form.show_typed(Typed({"name": "Amina Yusuf", "birth": "38", "sex": "female"}))
    card = form.open_report()
    QApplication.processEvents()
    pauses = [seconds(lambda: card.box.insertPlainText(text), repeats=1)]
    while card.is_unread:
        pauses.append(seconds(lambda: (time.sleep(0.002), QApplication.processEvents()), repeats=1))
    pauses.append(seconds(QApplication.processEvents, repeats=1))
    return max(pauses)


def on_the_form():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtWidgets import QApplication

    from ui.desktop.theme import apply_theme
    from ui.desktop.window import MainWindow

    apply_theme(QApplication([]))
    with clinic_of(1000) as store:
        window = MainWindow(store)
        window.show()
        for name, pieces in (("reports", [FULL_REPORT]), ("the hardest text", HARD_TEXTS)):
            pause = max(longest_pause_after_pasting(window, (piece * LONGEST_TEXT)[:LONGEST_TEXT]) for piece in pieces)
            work = f"longest pause after pasting {LONGEST_TEXT:,} characters of {name}"
            report(work, pause, target="≤ 100 ms", met=pause <= 0.1)
        window.close()


def main():
    importing = "from core.reading.reports.reader import read_report"
    without = min(process(sys.executable, "-c", importing)[0] for _ in range(5))
    loaded = min(process(sys.executable, "-c", f"{importing}; read_report('lump')")[0] for _ in range(5))
    report("load the report vocabulary", loaded - without)

    read_report(FULL_REPORT)
    one = seconds(lambda: read_report(FULL_REPORT), repeats=50)
    report(f"read one report of {len(FULL_REPORT)} characters", one, target="≤ 16 ms", met=one <= 0.016)

    with (ROOT / "tests" / "fixtures" / "model-written-reports.csv").open(encoding="utf-8") as file:
        short = [row["text"] for row in csv.DictReader(file)]
    for name, texts in (("model-written reports", short), ("copies of that report", [FULL_REPORT])):
        many = list(islice(cycle(texts), 5000))
        took = seconds(lambda many=many: [read_report(text) for text in many], repeats=3)
        report(f"read 5,000 {name}", took, target="≤ 5 s", met=took <= 5)

    times = []
    for piece in (FULL_REPORT, *HARD_TEXTS):
        text = (piece * LONGEST_TEXT)[:LONGEST_TEXT]
        whole = seconds(lambda text=text: read_report(text))
        tenth = seconds(lambda text=text: read_report(text[: LONGEST_TEXT // 10]))
        times.append((whole / tenth, whole, tenth))
    growth, whole, tenth = max(times)
    report("read the longest text, against a tenth of it (worst growth)", whole, tenth, "≤ 15×", growth <= 15)


if __name__ == "__main__":
    main()
    on_the_form()
