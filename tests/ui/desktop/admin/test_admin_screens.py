from datetime import date, timedelta

import msgspec
import pytest
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QTableView

from core.base.progress import unwatched
from core.records.access import recover, sign_in
from core.records.audit import Filter, audit_pdf
from core.records.backup_file import is_whole
from core.records.folder import Preferences
from core.records.patients import edit_patient, load_patient
from core.records.recovery_sheet import recovery_sheet_pdf
from core.records.referrals import referrals_of
from core.records.roles import Role
from core.records.users import list_users
from core.triage.findings import Findings
from core.triage.lexicon import Sex, Tier
from core.triage.models import Limit
from core.triage.patient import Birth, Patient
from core.waitlist.booking.capacity import Capacity, Holds
from core.waitlist.booking.settings import save_capacity
from tests.desktop import click, fill, named, press, texts, type_text
from tests.findings import scan
from tests.stores import RECOVERY_KEY, TODAY, as_role, refer, set_today, tamper
from ui.desktop.admin import backup
from ui.desktop.kit.figure import open_pdf
from ui.desktop.shared.papers import printing
from ui.desktop.shared.patient.details import edit_details
from ui.desktop.shared.patient.duplicates import ask_duplicate
from ui.desktop.shared.patient.merge import merge_patient


def text_of(pdf, owner):
    return open_pdf(pdf, owner).getAllText(0).text()


def test_settings_are_checked_beside_their_fields_and_then_govern_the_rules(desk, store):
    screen = desk.go("settings")
    fill(screen, "Routine mammogram within, days", "20")
    fill(screen, "Haemoglobin, g/dL ≤", "7,5")
    named(screen, "Text size").set_value(130)
    click(screen, "Save")
    assert "from 56 to 730" in named(screen, "Routine mammogram within, days").accessibleDescription()
    fill(screen, "Routine mammogram within, days", "90")
    click(screen, "Save")
    assert store.clinic.critical == {"hemoglobin": Limit(at_most=7.5, over=20)}
    assert refer(store, tier=Tier.ROUTINE).due == TODAY + timedelta(days=90)
    assert Preferences(store.folder).text_percent == 130


def test_a_user_is_added_and_the_last_administrator_stays(desk, store, dialogs, qtbot):
    def add(dialog):
        for name, text in (("Name", "Malee"), ("Password", "her password"), ("Password again", "her passwrod")):
            fill(dialog, name, text)
        press("Return")
        assert "passwords differ" in texts(dialog)
        fill(dialog, "Password again", "her password")
        press("Return")

    def disable(dialog):
        click(dialog, "Disable")
        qtbot.waitUntil(lambda: "needs an administrator" in texts(dialog))
        dialog.reject()

    screen = desk.go("users")
    dialogs.expect(add, disable)
    click(screen, "Add a user")
    screen.findChild(QTableView).selectRow(0)
    click(screen, "Disable")
    assert [(user.role, user.active) for user in list_users(store)] == [(Role.ADMINISTRATOR, True), (Role.CLERK, True)]
    assert sign_in(store.folder, "Malee", "her password").user.name == "Malee"


def test_a_new_recovery_key_holds_once_it_is_typed_back(desk, store, dialogs):
    keys = []

    def steps(dialog):
        keys.append(next(line for line in texts(dialog).splitlines() if line.count("-") == 5))
        click(dialog, "Next")
        type_text(keys[0])
        press("Return")

    dialogs.expect(steps)
    click(desk.go("users"), "Replace the recovery key")
    assert recover(store.folder, keys[0], "", "a new password").user.name == "admin"
    assert RECOVERY_KEY in text_of(recovery_sheet_pdf("Lampang", RECOVERY_KEY, TODAY), desk)


def test_the_recovery_sheet_is_not_printed_to_a_file(desk, dialogs, tmp_path, monkeypatch):
    printer = QPrinter()
    printer.setOutputFileName(str(tmp_path / "sheet.pdf"))  # what the print dialog offers on a PC with no printer
    monkeypatch.setattr(printing, "choose_printer", lambda *_details: printer)

    def steps(dialog):
        click(dialog, "Print the recovery sheet")
        assert "write it down" in texts(dialog).split("would be stolen")[1]
        dialog.reject()

    dialogs.expect(steps)
    click(desk.go("users"), "Replace the recovery key")
    assert not (tmp_path / "sheet.pdf").exists()


def test_the_audit_screen_filters_and_its_button_names_a_changed_record(desk, store, dialogs, settle):
    amina, _maria = refer(store), refer(store, "Maria <b>")
    screen = desk.go("audit")
    assert "Saved an assessment | Maria <b>" in texts(screen)
    dialogs.expect(lambda _dialog: (type_text("amin"), press("Return")))
    click(screen, "Patient")
    assert amina.number in texts(screen) and "Maria" not in texts(screen)
    fill(screen, "From", "3/3/2026")
    press("Return")
    assert "No event matches" in texts(screen)
    tamper(store, "UPDATE referrals SET due = '2030-01-01' WHERE id = 1")
    click(screen, "Verify the records")
    settle(desk)
    assert f"({amina.number}) was changed" in texts(screen)


def test_the_audit_screen_shows_a_change_of_settings_in_words(desk, store):
    save_capacity(store, Capacity(weekly=(0, 10, 10, 10, 0, 0, 0), holds=Holds(urgent=30, semi_urgent=5)))
    shown = texts(desk.go("audit"))
    assert "Slots, from Monday: 0, 10, 10, 10, 0, 0, 0 · Held slots: Urgent: 30 · Semi-urgent: 5" in shown
    assert "{" not in shown


def test_the_head_on_a_printed_report_can_be_checked_later(desk, store, dialogs, settle):
    refer(store)
    printed = text_of(audit_pdf(store, Filter(), unwatched), desk)
    assert "Amina Yusuf" in printed
    head, screen = printed.split("Chain head")[1].split()[0], desk.go("audit")
    for typed, verdict in ((head, "All is in order"), (head[:-4] + "0000", "cut off or rewritten")):
        dialogs.expect(lambda _dialog, typed=typed: (type_text(typed), press("Return")))
        click(screen, "Check a printed report")
        settle(desk)
        assert verdict in texts(screen)


def test_a_clerk_copies_to_a_stick_with_one_click_and_cannot_restore(store, open_window, settle, tmp_path, monkeypatch):
    monkeypatch.setattr(backup, "usb_sticks", lambda: [tmp_path])
    desk = open_window(as_role(store, Role.CLERK)).desk
    screen = desk.go("backup")
    settle(desk)
    click(screen, "Copy to a USB stick")
    settle(desk)
    assert [is_whole(file) for file in tmp_path.glob("*.mqbackup")] == [True]
    assert "written and checked" in texts(screen) and "Restore" not in texts(screen)


def test_a_corrected_sex_puts_a_patient_up_for_review(desk, store, settle):
    referral = refer(store, findings=Findings(age=40, scan=scan("oval circumscribed hypoechoic")))
    edit_patient(store, referral.patient_id, msgspec.structs.replace(referral.patient, sex=Sex.MALE))
    screen = desk.go("review")
    settle(desk)
    assert "◆ Semi-urgent | ▲ Urgent" in texts(screen)
    click(screen, "Assess again")
    assert referral.number in texts(desk.window.screen_in_front)


@pytest.mark.parametrize("choice", ["The same patient", "A new patient", "Enter"])
def test_both_are_shown_side_by_side_and_enter_decides_nothing(desk, store, dialogs, choice):
    amina, aminah = refer(store), Patient("Aminah Yusuf", birth=Birth.from_age(52, TODAY))

    def answer(dialog):
        assert {"Aminah Yusuf", "≠ Amina Yusuf"} <= set(texts(dialog).splitlines())
        press("Return") if choice == "Enter" else click(dialog, choice)

    dialogs.expect(answer)
    assert ask_duplicate(desk, aminah) == {"The same patient": amina.patient_id, "A new patient": aminah}.get(choice)


def test_a_merge_is_suggested_compared_and_undone(desk, store, dialogs):
    amina, _aminah = refer(store), refer(store, "Aminah Yusuf")
    dialogs.expect(lambda dialog: click(dialog, "Compare"), lambda dialog: click(dialog, "Merge"))
    assert merge_patient(desk, amina.patient_id)
    assert len(referrals_of(store, amina.patient_id)) == 2
    dialogs.expect(lambda dialog: click(dialog, "Undo the merge"))
    assert merge_patient(desk, amina.patient_id)
    assert len(referrals_of(store, amina.patient_id)) == 1


def test_editing_a_phone_does_not_move_an_estimated_age(desk, store, dialogs):
    referral = refer(store, age=30)
    set_today(store, date(2026, 12, 1))
    dialogs.expect(lambda dialog: (fill(dialog, "Phone", "0812"), press("Return")))
    assert edit_details(desk, referral.patient_id)
    assert load_patient(store, referral.patient_id).patient == msgspec.structs.replace(referral.patient, phone="0812")
