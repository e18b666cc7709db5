"""Today, search, the worklist, the calendar and a record, from the key press to the painted screen; and 3 commands."""

import os
import random
import time
from datetime import timedelta
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from core.records.access import sign_in
from core.records.roles import Permission
from core.waitlist.booking.capacity import Capacity
from core.waitlist.booking.settings import save_capacity
from core.waitlist.followup.calls import request_calls
from core.waitlist.followup.events import CallReason
from core.waitlist.followup.worklist import View
from core.waitlist.indicators.period import last_month
from tests.benchmarks.clinics import clinic_of
from tests.benchmarks.timing import command, report, seconds, shown
from tests.desktop import named
from tests.followups import record_imaging
from tests.stores import ADMIN, PASSWORD
from ui.desktop.theme import apply_theme
from ui.desktop.window import MainWindow

SIZES = 1_000, 100_000
SEARCHES = "m", "ma", "mari", "silva ma", "ศรี", "0000500", "0812", "nobody"


def add_follow_up(store):
    """Of every hundred, 30 are closed, 5 booked and on the call list, 3 read and 1 flagged. The rest are waiting."""
    chance, today = random.Random(1), store.today()
    save_capacity(store, Capacity(weekly=(100,) * 5 + (0, 0)))
    rows = store.rows("SELECT id, number FROM referrals")
    share = {
        first: [row for row in rows if first <= row[0] % 100 < last]
        for first, last in ((0, 30), (30, 35), (35, 38), (38, 39))
    }
    with store.write("Benchmark", Permission.BOOK) as write:
        write.update_many("referrals", ("state",), [(id_, "closed") for id_, _number in share[0]])
        dates = [(id_, "booked", today + timedelta(chance.randint(-3, 60))) for id_, _number in share[30]]
        write.update_many("referrals", ("state", "appointment"), dates)
        request_calls(store, [id_ for id_, _number in share[30]], CallReason.DATE_GIVEN)
        write.update_many("referrals", ("red_flag",), [(id_, True) for id_, _number in share[38]])
        for _id, number in share[35]:
            record_imaging(store, number, chance.choice("0112223345"), "Reader", today)
    return [number for _id, number in chance.sample(share[35], 7)]


def measure(size):
    with clinic_of(size) as built:
        numbers = add_follow_up(built)
    os.sync()  # or the copy of the clinic is still being written, and holds up each audited opening
    store = sign_in(built.folder, ADMIN, PASSWORD)  # with nothing in its cache, as in the morning
    window = MainWindow(store)
    window.show()

    def painted(action, *arguments):
        action(*arguments)
        for _pass in ("layout", "paint"):
            QApplication.processEvents()

    def settled(action, *arguments):
        """Until what the screen does in the background has been shown too."""
        painted(action, *arguments)
        while window.desk.tasks.busy():
            painted(time.sleep, 0.002)

    def timed(action, *arguments, before, repeats=5):
        return seconds(partial(painted, action, *arguments), repeats, partial(settled, before))

    away, worklist = partial(window.go, "assess"), partial(window.go, "worklist")
    times = {"Open Today": timed(window.go, "today", before=away)}
    unbounded = {"Today, with its counts": seconds(partial(settled, window.go, "today"))}
    times["Open the calendar"] = timed(window.go, "capacity", before=away, repeats=3)
    times["Open the worklist for the first time"] = timed(worklist, before=away, repeats=1)
    times["Open the worklist"] = timed(worklist, before=away)
    show = worklist().show_view
    times["Change list, the slowest"] = max(
        timed(show, view, before=partial(show, View.CLOSED if view is View.QUEUE else View.QUEUE)) for view in View
    )
    settled(show, View.QUEUE)
    table = window.screen_in_front.table
    by_name = partial(table.view.horizontalHeader().setSortIndicator, 1, Qt.SortOrder.AscendingOrder)
    unbounded["Sort the queue by name"] = seconds(partial(settled, by_name), 3, partial(settled, table.stop_sorting))
    assert table.sorting() == ("name", False)
    settled(table.stop_sorting)
    times["Open a patient for the first time"] = timed(window.desk.open_record, numbers[0], before=worklist, repeats=1)
    times["Open a patient"] = timed(lambda: window.desk.open_record(numbers.pop()), before=worklist)
    times["Open the history"] = timed(window.go, "history", before=away)
    box = named(window.screen_in_front, "Search")
    times["Search, the slowest of 9 texts"] = max(
        timed(box.setText, text, before=box.clear) for text in (*SEARCHES, numbers[0])
    )
    window.close()
    store.close()
    signed_in = {"MAMMOQUEUE_DATA_DIR": store.folder, "MAMMOQUEUE_PASSWORD": PASSWORD}
    command("queue", env=signed_in)  # the day's first command also makes the backup
    month = f"{last_month(store.today()).first:%Y-%m}"
    for words in (["queue"], ["messages"], ["report", "--month", month, "--json"]):
        unbounded[f"`{words[0]}`, whole process"] = command(*words, env=signed_in)[0]
    return times, unbounded


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    apply_theme(QApplication([]))
    measure(SIZES[0])  # so that neither size pays for Python's imports
    (small, small_unbounded), (large, large_unbounded) = map(measure, SIZES)
    for work, taken in large.items():
        met = taken <= min(0.1, 3 * small[work])
        report(f"{work}, 100,000 patients", taken, f"{shown(small[work])} with 1,000", "≤ 100 ms and ≤ 3×", met)
    for work, taken in large_unbounded.items():
        report(f"{work}, 100,000 patients", taken, f"{shown(small_unbounded[work])} with 1,000")


if __name__ == "__main__":
    main()
