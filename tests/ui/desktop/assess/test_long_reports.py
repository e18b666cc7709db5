"""A long report is read in the background, and no tier may ignore it meanwhile."""

import threading

import pytest

from core.reading.reports.reader import LONGEST_TEXT, read_report
from core.triage.lexicon import Tier
from tests.desktop import press, texts
from ui.desktop.assess.typed import NO_MASS, SCREENING, UNCONFIRMED, Typed

WELL = {"name": "Amina Yusuf", "birth": "38", "sex": "female", "reason": SCREENING, "scan": NO_MASS}
FILLER = "No skin thickening. " * 120
CANCER = "Irregular hypoechoic mass in the left breast, 28 mm, spiculated."
NO_TIER = "There is no tier until the written report has been read."


@pytest.fixture
def form(desk):
    shown = desk.window.screen_in_front.form
    shown.show_typed(Typed(WELL))
    shown.open_report()
    assert shown.decision.tier is Tier.ROUTINE
    return shown


@pytest.fixture
def paste_and_hold(form, qtbot, monkeypatch):
    """Paste a text, and wait until the background has it. Returns what lets the reading go on."""
    started, released = threading.Event(), threading.Event()

    def held(text):
        if threading.current_thread() is not threading.main_thread():
            started.set()
            released.wait(10)
        return read_report(text)

    def paste(text):
        form.report.box.insertPlainText(text)
        qtbot.waitUntil(started.is_set)
        return released.set

    monkeypatch.setattr("ui.desktop.assess.report_card.read_report", held)
    yield paste
    released.set()


def test_no_tier_shows_until_a_long_report_is_read(desk, form, paste_and_hold, settle):
    release = paste_and_hold(FILLER + CANCER)
    assert form.decision is None
    assert NO_TIER in texts(form.panel)
    release()
    settle(desk)
    assert form.decision.tier is Tier.URGENT


@pytest.mark.parametrize("key", ["F9", "Ctrl+Return"])
def test_saving_or_confirming_meanwhile_only_reads_it(desk, form, paste_and_hold, settle, key):
    release = paste_and_hold(FILLER + CANCER)
    press(key)
    assert form.decision.tier is Tier.URGENT
    release()
    settle(desk)
    assert UNCONFIRMED in form.typed().texts
    assert len(form.typed().masses) == 1
    assert desk.store.rows("SELECT * FROM referrals") == []


def test_the_reading_of_an_earlier_text_gives_no_tier(form, paste_and_hold, qtbot):
    release = paste_and_hold(FILLER)
    form.report.box.insertPlainText(CANCER)
    release()
    qtbot.waitUntil(lambda: form.decision is not None)
    assert form.decision.tier is Tier.URGENT


def test_a_late_reading_does_not_reach_the_next_patient(desk, form, paste_and_hold, settle):
    release = paste_and_hold(FILLER + CANCER)
    form.show_typed(Typed(WELL))
    release()
    settle(desk)
    assert form.decision.tier is Tier.ROUTINE
    assert "report" not in form.typed().texts


def test_a_text_too_long_to_read_gives_no_tier_until_it_is_shortened(form):
    form.report.box.insertPlainText(CANCER + " " * LONGEST_TEXT)
    assert form.checked() is None
    assert form.decision is None
    assert "too long to read" in texts(form.panel)
    form.report.box.setPlainText(CANCER)
    form.report.catch_up()
    assert form.decision.tier is Tier.URGENT


def test_very_many_reasons_are_cut_short_and_counted(form):
    form.report.box.insertPlainText("".join(CANCER.replace("28", str(size)) + " " for size in range(2, 52)))
    form.report.catch_up()
    assert len(form.typed().masses) == 50
    assert f"and {len(form.decision.reasons) - 40} more" in texts(form.panel)
