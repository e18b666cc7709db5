from datetime import date, timedelta

import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QApplication

from core.records.access import create_store
from core.records.backup import back_up, back_up_if_due
from core.records.backup_folder import backup_folder
from core.records.backup_label import backups_in, read_label
from core.records.keys import CHEAP
from core.records.restore import Credentials, restore
from core.records.roles import Role
from core.records.users import disable_user
from core.training.activation import activate
from core.training.card import Recipe
from core.training.comparison import compare
from core.training.from_records import FromRecords
from core.training.library import add_model
from tests.cohorts import no_better_than_chance
from tests.desktop import click, fill, named, press, texts, type_text
from tests.stores import ADMIN, PASSWORD, RECOVERY_KEY, TODAY, SetClock, as_role, refer, set_today
from ui.desktop.access import first_run
from ui.desktop.access.instance import Instance
from ui.desktop.access.session import Session
from ui.desktop.kit.controls import Entry
from ui.desktop.kit.dialogs import Dialog
from ui.desktop.shared.account import restore as restore_dialog
from ui.desktop.shared.account.recovery import prints_to_a_file


@pytest.fixture
def launch(qapp, qtbot, monkeypatch):
    monkeypatch.setattr("ui.desktop.access.session.apply_theme", lambda *_looks: None)
    monkeypatch.setattr("ui.desktop.window.MainWindow.start_background_work", lambda _window: None)
    sessions = []

    def start(folder, clock):
        sessions.append(session := Session(qapp, folder, clock))
        assert session.instance.claim()
        session.begin()
        return session

    yield start
    for session in sessions:
        if session.sign_in:
            session.sign_in.reject()
        session.end()
    QApplication.sendPostedEvents(None, QEvent.DeferredDelete)


@pytest.fixture
def session(launch, store, qtbot):
    return signed_in(launch(store.folder, store.clock), qtbot)


def sign(dialog, password=PASSWORD, user=ADMIN):
    dialog.activateWindow()
    named(dialog, "User").setCurrentText(user)
    fill(dialog, "Password", password)
    press("Return")


def signed_in(session, qtbot):
    sign(session.sign_in)
    return at_work(session, qtbot)


def at_work(session, qtbot, user=ADMIN):
    qtbot.waitUntil(lambda: bool(session.turn) and session.turn.store.user.name == user)
    return session


def set_password(dialog, caption="New password", password="a new password"):
    fill(dialog, caption, password)
    fill(dialog, "Password again", password)
    dialog.submit()


def is_covered(window):
    corners = (QPoint(5, 5), window.rect().center(), window.rect().bottomRight())
    return all(getattr(window.childAt(point), "objectName", str)() == "curtain" for point in corners)


def test_the_first_run_ends_only_with_the_date_and_the_recovery_key_confirmed(
    launch, dialogs, qtbot, tmp_path, monkeypatch
):
    monkeypatch.setattr(first_run, "choose_folder", lambda *_asked: tmp_path)
    monkeypatch.setattr(first_run, "create_store", lambda *given, **more: create_store(*given, **more, cost=CHEAP))

    def wizard(dialog):
        press("Return")
        assert "Give the clinic's name" in texts(dialog)
        type_text("Lampang")
        press("Return")
        assert "Tick the date" in texts(dialog)
        press("Space", "Return")
        type_text(ADMIN)
        set_password(dialog, "Password", PASSWORD)
        key = next(line for line in texts(dialog).splitlines() if line.count("-") == 5)
        click(dialog, "Next")
        assert key not in texts(dialog)
        type_text(RECOVERY_KEY)
        press("Return")
        assert "differs from the key" in texts(dialog)
        fill(dialog, "Recovery key", key.lower())
        press("Return", "Return")
        assert "same disk" in texts(dialog)
        assert not (tmp_path / "data" / "keys.json").exists()
        click(dialog, "Finish")

    dialogs.expect(lambda _welcome: press("Return"), wizard)
    store = at_work(launch(tmp_path / "data", SetClock(TODAY)), qtbot).turn.store
    assert (store.clinic.name, backup_folder(store)) == ("Lampang", tmp_path)


def test_a_new_pc_is_restored_by_the_recovery_key(launch, store, dialogs, qtbot, tmp_path, monkeypatch):
    refer(store)
    monkeypatch.setattr(restore_dialog, "file_to_open", lambda *_asked: back_up(store, tmp_path))

    def restoring(dialog):
        click(dialog, "Choose a backup…")
        assert "Assessments: 1" in texts(dialog)
        type_text(RECOVERY_KEY)
        press("Return")

    dialogs.expect(lambda welcome: click(welcome, "Restore a backup"), restoring, Dialog.accept, set_password)
    session = launch(tmp_path / "new", store.clock)
    qtbot.waitUntil(lambda: session.sign_in is not None)
    sign(session.sign_in, "a new password")
    assert at_work(session, qtbot).turn.store.value("SELECT name FROM patients") == "Amina Yusuf"


def test_a_wrong_password_is_told_and_a_forgotten_one_recovered(launch, store, dialogs, qtbot):
    session = launch(store.folder, store.clock)
    sign(session.sign_in, "a wrong guess")
    qtbot.waitUntil(lambda: "password is wrong" in texts(session.sign_in))
    dialogs.expect(lambda dialog: (type_text(RECOVERY_KEY), set_password(dialog)))
    click(session.sign_in, "Forgot your password?")
    assert at_work(session, qtbot).turn.window.isVisible()


def test_damaged_records_offer_the_newest_good_backup(launch, store, dialogs, qtbot):
    refer(store)
    back_up_if_due(store)
    store.close()
    store.database.file.write_bytes(b"\1" * 8192)

    def offer(dialog):
        assert "damaged" in texts(dialog) and "Backup of 2 Mar 2026" in texts(dialog)
        type_text(PASSWORD)
        press("Return")

    dialogs.expect(offer, Dialog.accept)
    session = launch(store.folder, store.clock)
    sign(session.sign_in)
    qtbot.waitUntil(lambda: not dialogs.expected and not QApplication.activeModalWidget())
    assert PASSWORD not in texts(session.sign_in)
    assert signed_in(session, qtbot).turn.store.value("SELECT count(*) FROM patients") == 1


def test_a_store_without_its_key_file_signs_in_and_says_so(launch, store, dialogs, qtbot):
    (store.folder / "keys.json").unlink()
    told = []
    dialogs.expect(lambda dialog: (told.append(texts(dialog)), dialog.accept()))
    signed_in(launch(store.folder, store.clock), qtbot)
    qtbot.waitUntil(lambda: bool(told))
    assert "nothing is lost" in told[0]


def test_shutting_the_computer_down_makes_the_closing_backup(session, store):
    refer(store)
    back_up_if_due(store)
    refer(store, "The last of the day")
    session.before_shutdown()
    assert read_label(backups_in(store.folder / "backups")[0].file).assessments == 2


@pytest.mark.parametrize(
    ("name", "refused"),
    [
        ("Microsoft Print to PDF", True),
        ("Microsoft XPS Document Writer", True),
        ("Enviar para o OneNote 2016", True),
        ("Fax", True),
        ("HP LaserJet M1536dnf MFP", False),
        ("Canon MX490 series XPS", False),
    ],
)
def test_the_recovery_sheet_goes_to_no_printer_that_writes_a_file(qapp, name, refused):
    class Installed(QPrinter):
        def printerName(self):
            return name

        def outputFileName(self):
            return ""

    assert prints_to_a_file(Installed()) == refused


def test_idleness_covers_every_window_and_keeps_what_was_typed(session, dialogs, qtbot, monkeypatch):
    turn = session.turn
    fill(turn.window.go("assess"), "Name", "Half typed")
    open_dialog = Dialog(turn.window, "Call Amina", Entry("Note", text="She will ring back"))
    seen = []

    def unlock(dialog):
        press("Escape")
        seen.append((dialog.isVisible(), is_covered(turn.window), is_covered(open_dialog), open_dialog.windowTitle()))
        sign(dialog)

    def walk_away(_dialog):
        with monkeypatch.context() as later:
            later.setattr(turn.idleness, "minutes", lambda: 10)
            turn.watch()

    dialogs.expect(walk_away, unlock)
    open_dialog.open()
    qtbot.waitUntil(lambda: bool(seen) and turn.lock_dialog is None)
    assert seen == [(True, True, True, "MammoQueue")]
    assert (session.turn, is_covered(turn.window), open_dialog.isVisible()) == (turn, False, True)
    assert (named(turn.window, "Name").text(), named(open_dialog, "Note").text()) == (
        "Half typed",
        "She will ring back",
    )
    open_dialog.reject()


def test_a_key_press_is_no_idleness(session, qtbot):
    turn = session.turn
    qtbot.waitUntil(turn.window.isActiveWindow)
    turn.idleness._since = (0.0, 0.0)
    qtbot.keyClick(turn.window.windowHandle(), "a")
    assert turn.idleness.minutes() < 1


def test_switching_user_keeps_each_one_s_form_to_herself(session, store, dialogs, qtbot):
    as_role(store, Role.CLINICIAN)
    fill(session.turn.window.go("assess"), "Name", "Half typed")
    for user, form in (("clinician", ""), (ADMIN, "Half typed")):
        dialogs.expect(lambda dialog, user=user: sign(dialog, user=user))
        qtbot.waitUntil(session.turn.window.isActiveWindow)
        press("Ctrl+L")
        assert named(at_work(session, qtbot, user).turn.window.go("assess"), "Name").text() == form


def test_a_user_who_is_disabled_while_work_is_running_is_signed_out(session, store):
    window = session.turn.window
    window.desk.run(lambda _progress: None, lambda _none: None)
    disable_user(as_role(store, Role.ADMINISTRATOR), ADMIN)
    session.turn.watch()
    assert session.turn is None
    assert not window.isVisible()
    assert session.sign_in.isVisible()


def test_a_user_who_is_disabled_meanwhile_is_locked_out(session, store, dialogs, qtbot):
    qtbot.waitUntil(lambda: not session.turn.window.desk.tasks.busy())  # the lock waits for running work
    disable_user(as_role(store, Role.ADMINISTRATOR), ADMIN)
    dialogs.expect(lambda dialog: sign(dialog, user="administrator"))
    session.turn.watch()
    assert at_work(session, qtbot, "administrator").turn.window.isVisible()


@pytest.mark.parametrize("wrong", [date(1970, 1, 1), TODAY + timedelta(days=365)])
def test_the_desktop_asks_and_enter_does_not_confirm(session, store, dialogs, qtbot, wrong):
    def answer(dialog):
        assert ("Yes, today is" in texts(dialog)) == (wrong.year > 1970)
        press("Return")
        assert dialog.isVisible()
        store.clock.set(TODAY)
        press("Return")

    dialogs.expect(answer)
    store.clock.set(wrong)
    session.turn.watch()
    qtbot.waitUntil(lambda: not dialogs.expected and not QApplication.activeModalWidget())
    assert refer(store).referred_on == TODAY


def test_a_refused_write_asks_for_the_date_after_a_long_closure(desk, store, dialogs):
    store.clock.set(date(2026, 5, 4))
    dialogs.expect(lambda dialog: click(dialog, "Yes, today is 4 May 2026"))
    assert [desk.attempt(lambda: refer(store)) for _try in range(2)] == [False, True]


def test_a_desktop_that_stays_open_backs_up_each_day_and_reminds(session, store, settle):
    refer(store)
    for later in (0, 1):
        set_today(store, TODAY + timedelta(days=later))
        session.turn.back_up()
        settle(session.turn.window.desk)
    assert [one.day.day for one in backups_in(store.folder / "backups")] == [3, 2]
    session.turn.window.go("today")
    settle(session.turn.window.desk)
    click(session.turn.window, "Copy a backup to a USB stick")
    assert "no copy off this disk" in texts(session.turn.window)


def test_a_restore_beside_the_desktop_returns_it_to_the_sign_in(session, store, tmp_path):
    restore(store.folder, back_up(store, tmp_path), Credentials(ADMIN, PASSWORD), clock=store.clock)
    session.turn.watch()
    assert (session.turn, session.sign_in.isVisible()) == (None, True)


def test_a_second_launch_raises_the_first_window(session, qtbot):
    session.turn.window.showMinimized()
    assert not Instance(session.folder).claim()
    qtbot.waitUntil(lambda: not session.turn.window.isMinimized())


def test_a_lock_file_that_a_power_cut_left_empty_keeps_nobody_out(tmp_path):
    (tmp_path / "desktop.lock").touch()
    assert Instance(tmp_path).claim()


def test_signing_in_withdraws_a_model_that_is_no_better_than_chance(launch, store, qtbot, dialogs, monkeypatch):
    model, told = no_better_than_chance(Recipe.ULTRASOUND), []
    refer(store)
    add_model(store, model)
    with monkeypatch.context() as patch:  # a store of format 1 may have such a model in force
        patch.setattr("core.training.activation.fails_against_chance", lambda card: False)
        activate(store, compare(store, model, FromRecords(store)))
    signed_in(launch(store.folder, store.clock), qtbot)
    dialogs.expect(lambda dialog: (told.append(texts(dialog)), dialog.accept()))
    qtbot.waitUntil(lambda: bool(told), timeout=20_000)
    assert "was withdrawn" in told[0] and store.models().ultrasound.version != model.version
