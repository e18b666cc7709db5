"""Ending a visit without a mammogram, registering a letter, and files from elsewhere, with real key events."""

import pytest
from PIL import Image
from PySide6.QtWidgets import QLabel

from core.base.i18n import format_date
from core.records.attachments import attachments_of
from core.records.referrals import State, load_referral
from core.triage.lexicon import Sign
from core.triage.patient import Patient
from core.triage.plan import Route
from core.waitlist.booking.capacity import Capacity
from core.waitlist.booking.settings import save_capacity
from core.waitlist.followup.registrations import register, to_assess
from tests.desktop import click, fill, named, press, texts, type_text
from tests.followups import day, line_of
from tests.pdfs import text_of
from tests.stores import TODAY, as_role, refer, set_today
from tests.visits import see
from ui.desktop.desk import Subject
from ui.desktop.kit.keys import Key
from ui.desktop.shared.referral import attachments


def only_referral(store):
    return load_referral(store, store.value("SELECT number FROM referrals"))


def close(dialog):
    dialog.reject()


def start_with_a_lump():
    type_text("Amina")
    press("Tab", "Tab")
    type_text("28")
    press("Tab", "Tab", "1", "1")


def test_a_lump_is_put_off_only_with_its_findings_in_view_and_a_reason(desk, store, dialogs, settle):
    save_capacity(store, Capacity(weekly=(8, 8, 8, 8, 8, 0, 0)))
    start_with_a_lump()
    press(Key.ENDING, "T")
    assert f"Treat and review by {format_date(day(7))} · No mammogram" in texts(desk.window)
    slips = []

    def give_reason(dialog):
        assert "A lump is urgent until" in texts(dialog)
        press("Return")
        assert "Say why it is safe" in texts(dialog)
        type_text("Abscess, drained")
        press("Return")

    def read_slip(preview):
        slips.append(text_of(preview.pdf))
        preview.reject()

    dialogs.expect(give_reason, read_slip)
    press("F9")
    settle(desk)
    saved = only_referral(store)
    assert (saved.state, saved.appointment) == (State.OTHER_CARE, None)
    assert "Come back for a check on" in slips[0] and "Abscess, drained" in slips[0]
    assert named(desk.window, "The visit ends with").currentText() == "Mammogram"


def test_a_review_opens_from_its_list_and_lasting_redness_is_a_red_flag(store, open_window, dialogs, settle):
    saved = see(store, Route.REVIEW)
    set_today(store, day(7))
    desk = open_window(store, "today").desk
    settle(desk)
    assert "Review or rescan is due" in texts(desk.window)
    desk.go("worklist", Subject(list_name="reviews"))
    settle(desk)
    press(Key.LIKELY_ACTION)
    assert "Inflammation after treatment is a red flag" in texts(desk.window)
    dialogs.expect(close)
    press("F9")
    settle(desk)
    after = load_referral(store, saved.number)
    assert (after.state, after.referred_on) == (State.WAITING, TODAY)
    assert Sign.LASTING_INFLAMMATION in after.assessment.findings.visit.signs


def test_a_clerk_registers_a_letter_and_the_clinician_opens_it_filled_in(store, open_window, dialogs, settle):
    def copy_letter(dialog):
        fill(dialog, "Name", "Amina Yusuf")
        fill(dialog, "Age or birth date", "52")
        fill(dialog, "Date of the letter", format_date(day(-20)))
        fill(dialog, "Referring centre", "Ban Mai")
        fill(dialog, "What the letter says", "Lump in the left breast")
        click(dialog, "Save")

    with as_role(store, "clerk") as clerk:
        window = open_window(clerk, "today")
        dialogs.expect(copy_letter)
        press(Key.NEW_PATIENT)
        assert "20 | Ban Mai | Worrying letter" in texts(window)
        press("Return")
        assert window.page == "to_assess"
        settle(window.desk)
        window.close()

    desk = open_window(store, "today").desk
    desk.go("to_assess")
    settle(desk)
    press("Return", "1")
    assert named(desk.window, "Name").text() == "Amina Yusuf"
    dialogs.expect(close)
    press("F9")
    settle(desk)
    saved = only_referral(store)
    assert (saved.referred_on, saved.referred_from, to_assess(store)) == (day(-20), "Ban Mai", [])


@pytest.mark.parametrize("name", ["scan.jpg", "scan.png", "scan.pdf"])
def test_a_late_visit_keeps_its_outside_scan_and_shows_it(desk, store, dialogs, settle, tmp_path, monkeypatch, name):
    Image.new("RGB", (400, 300), "red").save(tmp_path / name)
    monkeypatch.setattr(attachments, "file_to_open", lambda *_asked: tmp_path / name)

    def enter(dialog):
        fill(dialog, "Date of the visit", format_date(day(-3)))
        fill(dialog, "Date of the outside scan", format_date(day(-9)))
        fill(dialog, "Where it was made", "Town Imaging")
        click(dialog, "Attach a file…")
        click(dialog, "OK")

    start_with_a_lump()
    dialogs.expect(enter, close)
    press(Key.OTHER_DAY, "F9")
    settle(desk)
    saved = only_referral(store)
    scan = saved.assessment.findings.scan
    assert (saved.assessment.assessed_on, scan.scanned_on, scan.scanned_at) == (day(-3), day(-9), "Town Imaging")

    (tmp_path / name).unlink()
    shown = []

    def look(dialog):
        if name.endswith("pdf"):
            shown.append(dialog.document.pageCount() == 1)
        else:
            [picture] = [one for one in dialog.findChildren(QLabel) if not one.pixmap().isNull() and one.isVisible()]
            shown.append(picture.pixmap().toImage().pixelColor(5, 5).red() > 250)
        dialog.reject()

    listing = attachments.AttachmentsDialog(desk, line_of(store, saved.number))
    dialogs.expect(look)
    click(listing, "Show")
    settle(desk)
    assert shown == [True]


def test_show_and_remove_mean_the_file_that_was_just_attached(desk, store, dialogs, settle, tmp_path, monkeypatch):
    listing = attachments.AttachmentsDialog(desk, line_of(store, refer(store).number))
    for name in ("earlier.png", "later.png"):
        Image.new("RGB", (40, 30)).save(tmp_path / name)
        monkeypatch.setattr(attachments, "file_to_open", lambda *_asked, name=name: tmp_path / name)
        click(listing, "Attach a file…")
        settle(desk)
    seen = []

    def look(dialog):
        seen.append(texts(dialog))
        dialog.reject()

    for action in ("Show", "Remove"):
        dialogs.expect(look)
        click(listing, action)
        settle(desk)
    assert ["later.png" in words for words in seen] == [True, True]


@pytest.mark.qt_log_ignore("Unsupported marker", extend=True)
@pytest.mark.parametrize("content", [b"\xff\xd8\xff broken", b"%PDF-1.4 broken"])
def test_a_damaged_file_is_refused_while_the_paper_is_at_hand(desk, store, tmp_path, monkeypatch, content):
    (tmp_path / "scan").write_bytes(content)
    monkeypatch.setattr(attachments, "file_to_open", lambda *_asked: tmp_path / "scan")
    saved = refer(store)
    listing = attachments.AttachmentsDialog(desk, line_of(store, saved.number))
    click(listing, "Attach a file…")
    assert "scan is damaged" in texts(listing)
    assert attachments_of(store, saved.id) == []


@pytest.mark.parametrize("page", ["history", "worklist"])
def test_a_search_finds_a_patient_who_is_only_registered(store, open_window, settle, page):
    register(store, Patient("Amina Yusuf"), TODAY, "", "Lump")
    window = open_window(store, page)
    fill(window, "Search", "yusuf")
    assert "Waiting to be assessed: Amina Yusuf" in texts(window)
    click(window, "Open “To assess”")
    settle(window.desk)
    assert "Worrying letter" in texts(window)
