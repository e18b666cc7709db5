"""One slip, from the save to its first page drawn in the preview; a scan; and `slip --all` at two sizes.

The larger size is 100,000, which takes several minutes, unless another is given.
"""

import os
import sys
import tempfile
from itertools import count
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtWidgets import QApplication

from core.slips.handoff import examine_referral
from core.slips.printing import prove_slips, warm_up
from core.slips.qr_payload import decode
from core.slips.qr_signing import load_signer
from core.slips.wording import staff_part
from tests.benchmarks.clinics import clinic_of
from tests.benchmarks.timing import command, report, seconds, shown
from tests.stores import PASSWORD, refer
from ui.desktop.shared.papers.preview import SlipPreview
from ui.desktop.theme import apply_theme
from ui.desktop.window import MainWindow


def save_and_show(desk, name):
    number = refer(desk.store, name).number
    preview = SlipPreview(desk, "Slip", None, prove_slips(desk.store, [number]))
    preview.show()
    QApplication.processEvents()
    preview.document.render(0, preview.document.pagePointSize(0).toSize() * 1.4)
    preview.close()


def one_slip(size):
    with clinic_of(size) as store, clinic_of(1000) as sender:
        window = MainWindow(store)
        window.show()
        names = (f"น้ำผึ้ง ปิ่นแก้ว {number}" for number in count())
        took = seconds(lambda: save_and_show(window.desk, next(names)))
        report(f"save, slip and its preview drawn, {size:,} patients", took, "", "≤ 250 ms", took <= 0.25)
        referral = refer(sender)
        digits = staff_part(referral, referral.assessment, referral.patient, sender.clinic, load_signer(sender)).code
        took = seconds(lambda: examine_referral(store, decode(digits)))
        report(f"a scanned slip is checked, {size:,} patients", took, "", "≤ 100 ms", took <= 0.1)
        window.close()


def all_slips(size):
    with clinic_of(size) as store, tempfile.TemporaryDirectory() as folder:
        env = {"MAMMOQUEUE_DATA_DIR": store.folder, "MAMMOQUEUE_PASSWORD": PASSWORD}
        return command("slip", "--all", "-o", Path(folder) / "slips.pdf", env=env)


def main():
    size = int(sys.argv[1]) if sys.argv[1:] else 100_000
    (small, small_memory), (large, memory) = all_slips(size // 10), all_slips(size)
    measured, baseline = (
        f"{shown(large)} ({large / small:.1f}×), {memory:.0f} MB",
        f"{shown(small)}, {small_memory:.0f} MB",
    )
    met = large <= 12 * small and memory <= 350
    report(f"`slip --all`, {size:,} slips against a tenth of them", measured, baseline, "≤ 12×, ≤ 350 MB", met)
    apply_theme(QApplication([]))
    warm_up()
    for size in (1000, 100_000):
        one_slip(size)


if __name__ == "__main__":
    main()
