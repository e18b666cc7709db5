import errno
from pathlib import Path

import pytest

from core.base.errors import Unwritable
from core.records import chain
from core.records.saving import void
from core.triage.lexicon import Tier
from tests.pdfs import pages_of, picture_of, text_of
from tests.stores import PASSWORD, new_store, refer


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("MAMMOQUEUE_PASSWORD", PASSWORD)
    with new_store(tmp_path / "data", today=None) as opened:
        yield opened


@pytest.fixture
def file(tmp_path):
    return tmp_path / "slips.pdf"


def test_all_prints_everyone_waiting_in_the_order_of_the_queue(cli, store, file):
    routine, urgent, mistake = (refer(store, tier=tier) for tier in (Tier.ROUTINE, Tier.URGENT, Tier.URGENT))
    void(store, mistake.number, "wrong patient")
    assert cli("slip", "--all", "-o", file).code == 0
    first, second = pages_of(file.read_bytes())
    assert urgent.number in first
    assert routine.number in second


def test_a_number_may_be_typed_loosely_and_the_paper_chosen(cli, store, file):
    number = refer(store).number
    assert cli("slip", number.lower().replace("-", ""), number, "--paper", "a5", "-o", file).code == 0
    assert len(pages_of(file.read_bytes())) == 1
    assert picture_of(file.read_bytes(), dpi=72).width == 420


def test_a_wrong_number_is_named_and_does_not_stop_the_others(cli, store, file):
    number = refer(store).number
    ran = cli("slip", "00000-00000-00000", number, "-o", file)
    assert ran.code == 1
    assert "00000-00000-00000 fails its check" in ran.err
    assert number in text_of(file.read_bytes())


@pytest.mark.parametrize(
    ("words", "cause"),
    [((), "Give either"), (("--all", "X"), "Give either"), (("--all",), "Nobody is waiting"), (("X",), "is not a")],
)
def test_with_nothing_to_print_an_old_file_is_left_alone(cli, store, file, words, cause):
    file.write_text("old")
    ran = cli("slip", *words, "-o", file)
    assert (ran.code, file.read_text()) == (2, "old")
    assert cause in ran.err


def test_a_folder_that_does_not_exist_records_no_print(cli, store, file):
    ran = cli("slip", refer(store).number, "-o", file / "inside.pdf")
    assert ran.code == 2
    assert "could not be written" in ran.err
    assert store.rows("SELECT * FROM slips") == []


def test_a_missing_glyph_is_reported(cli, store, file):
    ran = cli("slip", refer(store, "Ana 🌸").number, "-o", file)
    assert ran.code == 1
    assert "U+1F338" in ran.err


def prints_recorded(store):
    events = store.value("SELECT count(*) FROM events WHERE action = 'Printed a slip'")
    return store.value("SELECT count(*) FROM slips"), store.value("SELECT count(*) FROM tear_offs"), events


def test_the_words_of_every_batch_are_kept_under_one_event(cli, store, file, monkeypatch):
    monkeypatch.setattr("core.slips.printing._BATCH", 2)
    names = [f"น้ำผึ้ง{letter}" for letter in "กขคงจ"]
    for name in names:
        refer(store, name)
    assert cli("slip", "--all", "-o", file).code == 0
    assert all(name in text_of(file.read_bytes()) for name in names)
    assert prints_recorded(store) == (5, 5, 1)


def test_a_failure_after_the_first_page_leaves_no_file_and_no_record(cli, store, file, monkeypatch):
    def fill_the_disk(done, total):
        if done:
            raise OSError(errno.ENOSPC, "No space left on device")

    refer(store, "Ana")
    refer(store, "Bea")
    monkeypatch.setattr("ui.cli.slip.show_progress", fill_the_disk)
    ran = cli("slip", "--all", "-o", file)
    assert ran.code == 2
    assert "No space left" in ran.err
    assert list(file.parent.iterdir()) == [store.folder]
    assert prints_recorded(store) == (0, 0, 0)


def test_a_file_that_is_open_elsewhere_records_no_print(cli, store, file, monkeypatch):
    def refuse(self, target):
        raise PermissionError

    refer(store)
    file.write_text("old")
    monkeypatch.setattr(Path, "replace", refuse)
    ran = cli("slip", "--all", "-o", file)
    assert (ran.code, file.read_text()) == (2, "old")
    assert "open in another program" in ran.err
    assert prints_recorded(store) == (0, 0, 0)


def test_a_print_that_cannot_be_recorded_leaves_no_file(cli, store, file, monkeypatch):
    append = chain.append

    def fail_for_the_print(connection, at, doubted, user, deeds, changes):
        deeds = list(deeds)
        if deeds[0].action == "Printed a slip":
            raise Unwritable("The disk is full.")
        append(connection, at, doubted, user, deeds, changes)

    refer(store)
    monkeypatch.setattr(chain, "append", fail_for_the_print)
    assert cli("slip", "--all", "-o", file).code == 2
    assert not file.exists()
    assert prints_recorded(store) == (0, 0, 0)
