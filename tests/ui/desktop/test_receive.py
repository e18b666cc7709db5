from datetime import timedelta

import pytest
from msgspec.structs import replace

from core.records.referrals import State, find_referral, load_referral
from core.slips.handoff import accept_referral
from core.slips.handoff_desk import accept
from core.slips.handoff_senders import Trust, list_senders
from core.slips.qr_payload import decode, encode
from core.slips.qr_reply import reply_for
from core.slips.qr_signing import fingerprint, load_signer, own_keys
from core.triage.lexicon import Tier
from core.waitlist.followup.worklist import View, worklist
from tests.desktop import click, focused, named, press, texts, type_text
from tests.followups import record_imaging
from tests.handoffs import code_of, confirm, forged, signed
from tests.pdfs import scanned, slip_pdf, text_of
from tests.stores import TODAY, findings_for, new_store, refer
from ui.desktop.desk import Subject

FRENCH = str.maketrans("1234567890", "&é\"'(-è_çà")


@pytest.fixture
def other(tmp_path):
    with new_store(tmp_path / "other", clinic="Mae Tha") as store:
        yield store


@pytest.fixture
def screen(desk):
    return desk.go("receive")


@pytest.fixture
def opened(desk, monkeypatch):
    numbers = []
    monkeypatch.setattr(desk, "open_record", numbers.append)
    return numbers


def slip_from(store, name="น้ำผึ้ง <b>"):
    number = refer(store, name).number
    return number, scanned(slip_pdf(store, [number]))


def scan(digits, *ending):
    focused().insert(digits[:-20])
    type_text(digits[-20:])
    press(*ending)


def test_a_french_keyboard_scan_is_checked_on_screen_and_accepted(screen, store, other):
    confirm(store, other)
    number, digits = slip_from(other)
    type_text(digits.translate(FRENCH))
    press("Return", "Return")
    for words in ("น้ำผึ้ง <b>", "▲ Urgent", "Due by 30 Mar 2026", "Mae Tha", number, "margin spiculated"):
        assert words in texts(screen)
    assert find_referral(store, number) is None
    press("Ctrl+S")
    assert load_referral(store, number).state is State.WAITING
    scan(digits, "Return")
    assert "scanned before" in texts(screen)
    assert not screen.accept_button.isVisible()


def test_a_scanner_that_ends_with_tab_works_too(screen, other, qtbot):
    number, digits = slip_from(other)
    scan(digits, "Tab")
    qtbot.waitUntil(lambda: number in texts(screen))
    assert focused() is screen.box.control


def test_a_bad_scan_leaves_nothing_of_the_last_patient_to_accept(screen, store, other):
    number, digits = slip_from(other)
    scan(digits, "Return")
    scan(digits[:-7], "Return")
    assert "incomplete or damaged" in texts(screen)
    assert number not in texts(screen)
    press("Ctrl+S")
    assert find_referral(store, number) is None


def test_a_slip_on_screen_cannot_be_accepted_while_the_next_is_coming_in(screen, store, other):
    number, digits = slip_from(other)
    scan(digits, "Return")
    scan(digits[:100], "Ctrl+S")
    assert find_referral(store, number) is None


def test_a_look_alike_is_offered_but_never_chosen_for_the_user(screen, store, other):
    local = refer(store, "Aminah Yusuf")
    number, digits = slip_from(other, "Amina Yusuf")
    scan(digits, "Return")
    choice = named(screen, "Save for")
    assert choice.currentText() == "A new patient"
    choice.setFocus()
    press("Down", "Ctrl+S")
    assert load_referral(store, number).patient_id == local.patient_id


def test_our_own_slip_or_its_number_opens_her_record(screen, store, opened):
    number, digits = slip_from(store)
    scan(digits, "Return")
    type_text(number.lower())
    press("Return")
    assert opened == [number, number]


def test_a_reply_is_shown_and_then_saved(screen, store, other):
    number, digits = slip_from(store)
    accept_referral(other, decode(digits))
    record_imaging(other, number, "4c", "reader", TODAY)
    scan(encode(reply_for(other, load_referral(other, number)), load_signer(other)), "Return")
    assert "BI-RADS 4c" in texts(screen)
    press("Ctrl+S")
    assert load_referral(store, number).state is State.REPORTED


def test_a_reply_slip_is_one_key_away(screen, desk, other, dialogs, settle):
    _number, digits = slip_from(other)
    scan(digits, "Return", "Ctrl+S")
    printed = []
    dialogs.expect(lambda dialog: printed.append(dialog.pdf) or dialog.reject())
    press("Ctrl+P")
    settle(desk)
    assert "Reply to a referral · To Mae Tha" in text_of(printed[0])


def test_a_clinician_confirms_a_new_sender_by_its_fingerprint(screen, store, other, dialogs, settle):
    _number, digits = slip_from(other)
    scan(digits, "Return")
    assert "No clinician has confirmed Mae Tha" in texts(screen)

    def compare(dialog):
        assert fingerprint(own_keys(other)[-1]) in texts(dialog)
        click(dialog, "It is the same")

    dialogs.expect(compare)
    click(screen, "Confirm the sender")
    settle(screen.desk)
    assert "Signed by Mae Tha" in texts(screen)
    assert not screen.answers.isVisible()

    def withdraw(dialog):
        assert fingerprint(own_keys(store)[-1]) in texts(dialog)
        dialog.table.select(lambda sender: sender.name == "Mae Tha")
        dialogs.expect(lambda question: question.submit())
        click(dialog, "Withdraw the sender")
        dialog.accept()

    dialogs.expect(withdraw)
    click(screen, "Senders")
    assert [sender.trust for sender in list_senders(store)] == [Trust.WITHDRAWN]
    assert "was withdrawn here" in texts(screen)


@pytest.mark.parametrize(("answer", "tier"), [("Agree", Tier.ROUTINE), ("Turn down", Tier.URGENT)])
def test_a_clinician_answers_a_waiting_slip_from_her_own_list(desk, store, other, answer, tier):
    confirm(store, other)
    urgent = code_of(other, refer(other).number)
    lower = replace(
        urgent, version=2, findings=findings_for(Tier.ROUTINE), tier=Tier.ROUTINE, due=TODAY + timedelta(180)
    )
    for code in (urgent, signed(other, lower)):
        accept(store, code)
    click(desk.go("worklist", Subject(list_name=View.CLINICIAN)), "Answer the slip")
    screen = desk.go("receive")
    assert "Lower the tier from ▲ Urgent to ● Routine" in texts(screen)
    assert "anechoic" in texts(screen)
    click(screen, answer)
    assert (load_referral(store, urgent.number).tier, worklist(store, View.CLINICIAN)) == (tier, [])


def test_our_own_slip_that_the_records_lack_says_so_and_comes_back(screen, store, other):
    lost = replace(code_of(other, refer(other).number), clinic=store.clinic.name)
    scan(encode(lost, load_signer(store)), "Return")
    assert "This is our own slip" in texts(screen)
    press("Ctrl+S")
    assert load_referral(store, lost.number).origin == ""


def test_a_known_name_with_a_new_key_is_flagged_among_the_senders(screen, store, other, dialogs):
    confirm(store, other)
    accept(store, forged(code_of(other, refer(other).number)))
    cells = []

    def look(dialog):
        model = dialog.table.view.model()
        cells.extend(model.index(row, 2).data() for row in range(model.rowCount()))
        dialog.accept()

    dialogs.expect(look)
    click(screen, "Senders")
    assert cells == ["Confirmed", "Known name, new key"]
