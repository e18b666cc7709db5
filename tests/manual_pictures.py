"""Retakes every picture of the manual and the README, from the real window on the demo's synthetic patients.

Run `python -m tests.manual_pictures` after a screen has changed, and look at the files in docs/images.
"""

import io
import json
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from PySide6.QtCore import QBuffer, QSize
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.demo import open_demo
from core.screening.adding import add_to_list
from core.screening.waves import Group, make_wave
from core.slips.qr_payload import encode
from core.slips.qr_signing import load_signer
from core.training.card import Recipe
from core.training.library import add_model
from core.triage.findings import Findings, Scan, Visit
from core.triage.lexicon import Side
from core.waitlist.booking.capacity import Capacity, Cause, Change
from core.waitlist.booking.settings import load_capacity, save_capacity, with_change
from core.waitlist.followup.worklist import View, worklist
from core.waitlist.today import hide_first_steps
from tests.analysers import hl7, with_value
from tests.cohorts import fitted
from tests.desktop import Dialogs, click, fill, named, press, type_text
from tests.findings import mass
from tests.handoffs import code_of, confirm
from tests.laboratory import GIVEN, rank_rows, woman
from tests.stores import new_store, refer
from ui.desktop.desk import Subject
from ui.desktop.manual import DOCS
from ui.desktop.theme import apply_theme
from ui.desktop.window import MainWindow

SCREEN = {"name": "clinic", "width": 1366, "height": 768}
SLIP_WIDTH = 760
REGISTER = """\
Name,Hospital no,Age,Phone,Lump,Ultrasound,Remarks
Dora Sample,R-101,52,555 0181,yes,"irregular spiculated hypoechoic mass, left, 22 mm",
Edith Example,R-102,34,555 0182,yes,simple cyst right breast 12 mm,
Farah Demo,R-103,Adult,555 0183,no,normal,
Gita Specimen,R-104,61,555 0184,yes,,bloody nipple discharge
Hana Test,R-105,47,555 0185,no,normal,
Ida Trial,R-106,Adult,555 0186,no,normal,
"""


def save(picture, name):
    """256 colours are enough for a screen, and make the file a third of the size."""
    png = QBuffer()
    picture.save(png, "PNG")
    page = Image.open(io.BytesIO(png.data().data())).convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page).convert("RGB")
    few_colours = on_white.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    few_colours.save(DOCS / "images" / f"{name}.png", optimize=True)
    print(name)


class Camera:
    def __init__(self, window):
        self.window, self.desk, self.dialogs = window, window.desk, Dialogs()

    def settle(self):
        QTest.qWait(300)
        while self.desk.tasks.busy():
            QTest.qWait(300)

    def go(self, page, view=""):
        self.window.activateWindow()
        screen = self.desk.go(page, Subject(list_name=view) if view else None)
        self.settle()
        return screen

    def take_window(self, name, height=SCREEN["height"]):
        self.settle()
        self.window.notice.clear()
        save(self.window.grab().copy(0, 0, SCREEN["width"], height), name)

    def take_dialog(self, name, opens):
        def take(dialog):
            QTest.qWait(300)
            save(dialog.grab(), name)
            dialog.reject()

        self.dialogs.expect(take)
        opens()
        self.settle()


def take_lists(camera):
    for page, name in (("today", "today"), ("capacity", "booking"), ("dashboard", "dashboard")):
        camera.go(page)
        camera.take_window(name)
    camera.go("worklist", View.QUEUE)
    camera.take_window("worklist")
    camera.go("worklist", View.CANCERS)
    press("Return")
    camera.take_window("record")


def take_actions(camera):
    screen = camera.go("worklist", View.AT_LABORATORY)
    press("Ctrl+F", "Down")  # the first report is late, so its dialog would open on chasing the laboratory
    camera.take_dialog("result", partial(click, screen, "Result"))
    camera.go("worklist", View.TO_CALL)
    camera.take_dialog("call", partial(click, screen, "Phone call"))
    camera.take_dialog("texts", partial(click, screen, "Text messages"))
    today = camera.go("today")
    camera.take_dialog("register", partial(click, today, "Register a patient"))


def add_extra_session(store):
    """On some weekdays the demo is full, and saving a probable cancer would ask who moves before it offers a date."""
    today = store.today()
    day = today + timedelta(3)
    save_capacity(store, with_change(load_capacity(store), Change(Cause.EXTRA, day, day, 6), today))


def take_assessment(camera):
    """A woman of 58 with a lump, and an irregular, spiculated, hypoechoic mass of BI-RADS 5."""
    add_extra_session(camera.desk.store)
    camera.go("assess")
    for words in ("Amina Sample-Jones", "F-0042", "58"):
        type_text(words)
        press("Tab")
    press("Tab", "1", "1", "F3", "3", "3", "5", "Tab", "2", "F4")
    for number in ("4.5", "1.8", "4.2"):
        type_text(number)
        press("Tab")
    fill(camera.window, "Phone", "555 0142")
    fill(camera.window, "Clock position", "2")
    press("Shift+Tab", "2")  # the left breast
    fill(camera.window, "Size, mm", "22")
    named(camera.window, "Scan's BI-RADS").set_value("5")
    press("F3")
    camera.take_window("assess")

    def take_date(dialog):
        save(dialog.grab(), "date")
        press("Return")

    def take_slip(preview):
        paper = preview.document.pagePointSize(0)
        size = QSize(SLIP_WIDTH, round(SLIP_WIDTH * paper.height() / paper.width()))
        save(preview.document.render(0, size), "slip")
        preview.reject()

    camera.dialogs.expect(take_date, take_slip)
    press("F9")
    camera.settle()


def take_import(camera, folder):
    register = folder / "register.csv"
    register.write_text(REGISTER, encoding="utf-8")
    camera.go("import").open_file(register)
    camera.take_window("import")


def take_hand_off(camera, folder):
    """A referral from a health centre that a clinician has confirmed."""
    scan = Scan((mass("oval circumscribed hypoechoic", side=Side.RIGHT, clock=10, size_mm=16),))
    findings = Findings(age=44, visit=Visit(lump=True), scan=scan)
    with new_store(folder / "sender", today=None, clinic="Hillside health centre") as sender:
        referral = refer(sender, "Bea Example", number="H-0217", phone="555 0117", findings=findings)
        digits = encode(code_of(sender, referral.number), load_signer(sender))
        confirm(camera.desk.store, sender)
    screen = camera.go("receive")
    screen.box.set_text(digits)
    press("Return")
    camera.take_window("hand-off")


def take_analyser(camera, folder):
    """Three samples of waiting patients. One has a critical haemoglobin."""
    store = camera.desk.store
    counts = (with_value("HGB", "64"), with_value("HGB", "131"), with_value("WBC", "8.10"))
    messages = []
    for place, (line, count) in enumerate(zip(worklist(store, View.QUEUE), counts, strict=False)):
        number, name = line.patient.hospital_number, line.patient.name
        messages.append(hl7(count, f"S-{101 + place}", number, name, day=f"{store.today():%Y%m%d}"))
    results = folder / "results.hl7"
    results.write_text("".join(messages), encoding="utf-8", newline="")
    screen = camera.go("lab")
    screen.read_file(results)
    camera.settle()
    screen.table.select(lambda received: received.critical)
    camera.take_window("analyser")


def take_analysis(camera):
    camera.go("export")
    camera.take_window("export", height=530)
    click(camera.go("evidence"), "Run the check")
    camera.take_window("evidence")
    add_model(camera.desk.store, fitted(Recipe.ULTRASOUND))
    camera.go("models")
    camera.take_window("models")


def take_screening(folder):
    """In a clinic of its own, since the demo's backlog leaves no room for a wave."""
    with new_store(folder / "quiet", today=None, clinic="Demo clinic (synthetic patients)") as store:
        save_capacity(store, Capacity(weekly=(6, 6, 6, 6, 6, 0, 0)))
        rows = []
        for family in ("Sample", "Example", "Demo", "Specimen", "Test"):
            for given in GIVEN:
                count = len(rows)
                details = {"name": f"{given} {family}", "phone": f"555 01{count:02}", "referred_from": "Hillside"}
                rows.append(woman(f"L-{200 + count}", age=40 + count * 7 % 31, **details))
        add_to_list(store, rank_rows(store, rows), "laboratory.csv")
        make_wave(store, 12, Group.BY_SCORE)
        with camera_on(store) as camera:
            camera.go("screening")
            camera.take_window("screening")


@contextmanager
def camera_on(store):
    hide_first_steps(store)
    window = MainWindow(store)
    window.resize(SCREEN["width"], SCREEN["height"])
    window.show()
    camera = Camera(window)
    yield camera
    camera.dialogs.finish()
    window.close()


def start_qt(folder):
    """With no display, but on a screen of the clinic's size, since dialogs take their size from it."""
    layout = folder / "screen.json"
    layout.write_text(json.dumps({"screens": [SCREEN]}), encoding="utf-8")
    app = QApplication(["pictures", "-platform", f"offscreen:configfile={layout}"])
    apply_theme(app)
    return app


def take_all(folder):
    with open_demo(folder / "demo") as store, camera_on(store) as camera:
        take_lists(camera)
        take_actions(camera)
        take_assessment(camera)
        take_import(camera, folder)
        camera.go("backup")
        camera.take_window("backup", height=400)  # the rest of this screen is an empty list
        take_hand_off(camera, folder)
        take_analysis(camera)
        take_analyser(camera, folder)  # last, since its critical count stays in the status bar
    take_screening(folder)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        application = start_qt(Path(scratch))
        take_all(Path(scratch))
