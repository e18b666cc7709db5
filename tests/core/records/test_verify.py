from datetime import timedelta

import pytest

from core.base.errors import InputError, NotAllowed
from core.records import chain
from core.records.audit import Filter, events
from core.records.backup import back_up_if_due
from core.records.chain import chained_tables
from core.records.patients import edit_patient
from core.records.roles import Permission, Role
from core.records.verify import parse_head, verify
from core.triage.patient import Patient
from tests.stores import PASSWORD, TODAY, as_role, refer, set_today, tamper

SWAP = "UPDATE {0} SET id = -id WHERE id IN ({1}, {2}); UPDATE {0} SET id = {1} + {2} + id WHERE id < 0"
LAST = "(SELECT max(id) FROM events)"


@pytest.fixture
def three(store):
    """Their assessments are audit events 4, 5 and 6."""
    return [refer(store, name) for name in ("Amina", "Maria", "Malee")]


@pytest.mark.parametrize(
    ("sql", "named"),
    [
        ("UPDATE referrals SET tier = 'routine' WHERE id = 2", "Row 2 of “referrals” ({1}) was changed"),
        ("UPDATE patients SET phone = '1' WHERE id > 1", "Row 2 of “patients” ({1}) was changed after audit event 5"),
        ("UPDATE assessments SET decision = 'x' WHERE id = 3", "Row 3 of “assessments” ({2}) was changed"),
        ("DELETE FROM assessments WHERE id = 1", "Row 1 of “assessments” ({0}) was removed"),
        ("DELETE FROM referrals WHERE id = 3", "Row 3 of “referrals” was removed"),
        (SWAP.format("patients", 1, 3), "Row 1 of “patients” ({0}) was changed"),
        ("INSERT INTO users VALUES (9, 'x', 'administrator', 1)", "Row 9 of “users” was added"),
        ("DELETE FROM users", "Row 1 of “users” was removed"),
        ("UPDATE clinics SET details = 'x'", "Row 1 of “clinics” was changed"),
        ("DROP TABLE assessments", "Row 1 of “assessments” was removed"),
        ("UPDATE events SET user = 'x' WHERE id = 5", "event 5 was changed"),
        ("UPDATE events SET at = 'x' WHERE id = 6", "event 6 was changed"),
        ("UPDATE events SET changes = 'x' WHERE id = 5", "event 5 was changed"),
        ("DELETE FROM event_patients WHERE event_id = 5", "event 5 was changed"),
        ("DELETE FROM events WHERE id = 5", "event 5 was removed"),
        (f"DELETE FROM events WHERE id = {LAST}", "event 6 was removed"),
        (SWAP.format("events", 4, 5), "event 4 was changed, or put out of order"),
    ],
)
def test_tampering_makes_verify_exit_1_and_name_it(store, three, cli, monkeypatch, sql, named):
    monkeypatch.setenv("MAMMOQUEUE_PASSWORD", PASSWORD)
    tamper(store, sql)
    ran = cli("verify", "--data-dir", store.folder)
    assert ran.code == 1, ran.err
    assert named.format(*(one.number for one in three)) in ran.out.splitlines()[0]


def test_every_table_can_be_chained(store):
    with store.reading() as connection:
        tables = chained_tables(connection)
    assert {"patients", "referrals", "assessments", "users", "settings"} <= set(tables)
    for table in tables:
        assert store.rows("SELECT name, type FROM pragma_table_info(?) WHERE pk", (table,)) == [("id", "INTEGER")]


def test_an_honest_write_does_not_launder_a_tampered_row(store, three):
    tamper(store, "UPDATE patients SET uid = 'x' WHERE id = 1")
    edit_patient(store, 1, Patient("Amina Yusuf"))
    assert "Row 1 of “patients”" in verify(store).faults[0]


@pytest.mark.parametrize("witness", ["backup", "report"])
def test_a_cleanly_cut_tail_shows_against_a_kept_head(store, three, witness):
    printed = [parse_head(str(verify(store).head))] if witness == "report" else []
    if witness == "backup":
        back_up_if_due(store)
    assert not verify(store, printed).faults
    rows = "".join(f"DELETE FROM {table} WHERE id = 3;" for table in ("patients", "referrals", "assessments"))
    events_too = "DELETE FROM events WHERE id >= 6; DELETE FROM event_patients WHERE event_id >= 6"
    tamper(store, f"{rows} {events_too}; UPDATE sqlite_sequence SET seq = 5")
    refer(store, "Later work")
    assert ["cut off" in fault for fault in verify(store, printed).faults] == [True]


def test_a_mistyped_head_is_refused():
    with pytest.raises(InputError, match="colon"):
        parse_head("12:abc")


def test_a_failed_inner_write_leaves_the_outer_one_whole(store):
    with store.write("Outer", Permission.BOOK):
        refer(store, "Kept")
        with pytest.raises(ZeroDivisionError), store.write("Inner", Permission.BOOK) as write:
            write.update("patients", 1, name="Lost")
            refer(store, "Lost too")
            raise ZeroDivisionError
    assert store.rows("SELECT name FROM patients") == [("Kept",)]
    assert [event.action for event in events(store, Filter(), 0, 2)] == ["Saved an assessment", "Outer"]
    assert not verify(store).faults


def test_the_trail_is_filtered_by_patient_user_and_date(store, three):
    clerk, tomorrow = as_role(store, Role.CLERK), TODAY + timedelta(days=1)
    set_today(store, tomorrow)
    clerk.log("Opened a record", patient=three[1].patient_id)

    def actions(**wanted):
        return [(event.action, event.patient_text()) for event in events(store, Filter(**wanted), 0, 99)]

    assert actions(patient_id=2) == [("Opened a record", "Maria"), ("Saved an assessment", "Maria")]
    assert actions(user="clerk", until=TODAY) == [("Signed in", "")]
    assert actions(since=tomorrow) == [("Opened a record", "Maria")]
    with pytest.raises(NotAllowed):
        events(clerk, Filter(), 0, 1)


def test_the_rows_of_a_long_write_are_all_sealed_although_they_take_several_events(store, monkeypatch):
    monkeypatch.setattr(chain, "_MOST_CHANGES", 4)
    with store.write("Imported a spreadsheet", Permission.ASSESS):
        last = [refer(store) for _patient in range(3)][-1]
    actions = [action for (action,) in store.rows("SELECT action FROM events ORDER BY id DESC LIMIT 6")]
    continued = ["More rows of the action before"] * 2
    assert actions[::-1] == ["Imported a spreadsheet", *continued, *["Saved an assessment"] * 3]
    assert verify(store).faults == []
    store.rows("UPDATE assessments SET packed_decision = x'00' WHERE id = 3")
    assert last.number in verify(store).faults[0]
