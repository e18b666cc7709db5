"""A long file is saved in batches and, if it is longer than the records, with most indexes set aside."""

from datetime import timedelta

import pytest

from core.exchange.importing import recording, saving
from core.exchange.importing.fate import Fate
from core.records.verify import verify
from core.waitlist.followup.worklist import View
from tests.importing import listed
from tests.stores import TODAY

ROWS = (
    "id,age,referred_on,lump,signs,referred_from,appointment",
    "1,50,2026-01-05,no,,,",
    "1,50,2026-01-05,yes,hard lump,Ban Mai,",
    f"2,60,2026-01-06,no,,ban mai,{TODAY}",
)


def indexes(store):
    return store.rows("SELECT name, sql FROM sqlite_schema WHERE tbl_name = 'referrals' ORDER BY rowid")


def test_a_long_file_leaves_the_indexes_whole_and_in_their_order(store, bring):
    before = indexes(store)
    outcome = bring(*ROWS)
    assert [row.fate for row in outcome.rows] == [Fate.NEW_PATIENT, Fate.JOINED, Fate.NEW_PATIENT]
    assert indexes(store) == before
    assert store.rows("PRAGMA integrity_check") == [("ok",)]
    assert listed(store, View.QUEUE) == ["1", "2"]
    assert store.rows("SELECT DISTINCT referred_from FROM referrals") == [("Ban Mai",)]
    assert verify(store).faults == []


def test_a_long_file_that_is_stopped_leaves_the_indexes_as_they_were(store, bring, monkeypatch):
    def stop(*_arguments):
        assert len(indexes(store)) < len(before)
        raise KeyboardInterrupt

    before = indexes(store)
    monkeypatch.setattr(saving, "saved_marks", stop)
    with pytest.raises(KeyboardInterrupt):
        bring(*ROWS)
    assert indexes(store) == before


def test_promised_dates_are_kept_across_batches_and_a_second_one_is_still_questioned(store, bring, monkeypatch):
    monkeypatch.setattr(recording, "_BATCH", 3)
    days = [TODAY + timedelta(days=number) for number in range(8)]
    rows = [f"{number},50,2026-01-05,no,{day}" for number, day in enumerate(days, 1)]
    lines = ("id,age,referred_on,lump,appointment", *rows, f"8,50,2026-01-05,no,{days[0]}")
    outcome = bring(*lines)
    assert [row.appointment for row in outcome.rows[:8]] == days
    assert list(outcome.errors()) == [8]
    assert "Ask the patient" in outcome.errors()[8]
    assert store.value("SELECT count(*) FROM bookings") == 8
    assert not bring(*lines).changes_anything
    assert verify(store).faults == []
