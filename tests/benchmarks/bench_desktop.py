"""Start-up, a key press on the form, and save to slip. Run under Xvfb for a real window."""

import resource
import statistics
import sys
import time

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.benchmarks.clinics import clinic_of
from tests.benchmarks.timing import clock, process, report
from tests.desktop import Dialogs, press, type_text
from ui.desktop.access.session import load_ahead
from ui.desktop.pages import PAGES
from ui.desktop.theme import apply_theme
from ui.desktop.window import MainWindow

# Both programs end as soon as their first window has been painted.
_UNTIL_PAINTED = """
import os, sys
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget
class Watch(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False
watch, run = Watch(), QApplication.exec
def watched(app):
    for window in app.topLevelWidgets():
        window.installEventFilter(watch)
    run()
QApplication.exec = watched
"""
_EMPTY = _UNTIL_PAINTED + "app = QApplication([]); window = QWidget(); window.show(); app.exec()"
_OURS = _UNTIL_PAINTED + "import main; main.main()"


def start_up(store, size):
    for language in ("en", "th"):
        env = {"MAMMOQUEUE_DATA_DIR": store.folder, "MAMMOQUEUE_LANGUAGE": language}
        pairs = []
        for _run in range(11):
            pairs.append([process(sys.executable, "-c", code, env=env, wall=True)[0] for code in (_OURS, _EMPTY)])
        ours, empty = map(statistics.median, zip(*pairs, strict=True))
        report(f"Start to first window ({language}), {size}", ours, empty, "≤ 2× an empty window", ours <= 2 * empty)


def first_openings(window, size):
    """This also leaves every screen built behind the form, as on a working day."""
    times = {}
    for page in [page for page in PAGES if page not in ("today", "assess", "record")]:
        start = clock()
        window.go(page)
        QApplication.processEvents()
        QApplication.processEvents()
        times[page] = clock() - start
        while window.desk.tasks.busy():
            QApplication.processEvents()
            time.sleep(0.01)
    page = max(times, key=times.get)
    report(f"First opening of a screen, the slowest ({page}), {size}", times[page], "", "≤ 100 ms", times[page] <= 0.1)


def key_press(form, size):
    form.controls.focus("birth")
    type_text("40")  # at an unknown age, any solid lump is urgent
    press("F2", "1", "F3", "3", "1", "1")
    times, tiers = [], set()
    for key in ["1", "2", "5"] * 40:
        form.scan.mass.focus("echo")
        QApplication.processEvents()
        start = clock()
        press(key)
        QApplication.processEvents()
        QApplication.processEvents()  # the first lays out, the second paints
        times.append(clock() - start)
        tiers.add(form.panel.badge.text())
    assert len(tiers) == 3
    slow = statistics.quantiles(times, n=20)[-1]
    report(f"Key press to new tier, 95th percentile, {size}", slow, "", "≤ 16 ms", slow <= 0.016)


def save_to_slip(form, size):
    dialogs, times = Dialogs(), []

    def shown(preview):
        preview.repaint()
        times.append(clock() - start)
        preview.reject()

    for turn, name in enumerate(["Qwerty Uiop", "Zxcvb Nmkl", "Hjkgf Dsxc", "Plokij Uhygt", "Wqazx Edcvf"]):
        form.setFocus()
        type_text(name)
        press("Tab", "Tab", "5", "2", "Tab", "Tab", "1", "1", "F3", "3", "3", "5", "Tab", "2")
        dialogs.expect(shown)
        start = clock()
        press("F9")
        while len(times) <= turn and not dialogs.failures:
            QApplication.processEvents()
            time.sleep(0.001)
    dialogs.finish()
    report(f"Save to slip on screen, slowest of 5, {size}", max(times), "", "≤ 250 ms", max(times) <= 0.25)


if __name__ == "__main__":
    app = QApplication([])
    apply_theme(app)
    load_ahead()
    for count in (1000, 100_000):
        with clinic_of(count) as store:
            size = f"{count:,} patients"
            start_up(store, size)
            start = clock()
            window = MainWindow(store)
            window.show()
            window.activateWindow()
            QTest.qWaitForWindowActive(window)
            taken = clock() - start
            report(f"Build and show the main window, {size}", taken, "", "≤ 100 ms", taken <= 0.1)
            window.start_background_work()
            for _ in range(300):  # a nurse types for longer than this
                QApplication.processEvents()
                time.sleep(0.01)
            while window.desk.tasks.busy():
                time.sleep(0.01)
                QApplication.processEvents()
            QApplication.processEvents()
            start = clock()
            form = window.go("assess").form
            QApplication.processEvents()
            taken = clock() - start
            report(f"First opening of the form, {size}", taken, "", "≤ 100 ms", taken <= 0.1)
            save_to_slip(form, size)
            first_openings(window, size)
            key_press(window.go("assess").form, size)
            window.close()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    report("Peak memory after all of this, unless the clinics were built in this run", f"{megabytes:.0f} MB")
