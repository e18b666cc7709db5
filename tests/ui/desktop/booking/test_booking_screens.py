"""The date offer, the Booking screen and What if, driven as a clerk would."""

import re
from datetime import timedelta

import pytest

from core.records.referrals import load_referral
from core.records.roles import Role
from core.waitlist.booking.appointments import book
from core.waitlist.booking.capacity import Capacity, Cause, Change, Holds
from core.waitlist.booking.settings import load_capacity, save_capacity
from tests.desktop import click, fill, named, press, texts
from tests.stores import TODAY, as_role, refer, set_today
from ui.desktop.booking.daily_round import DailyRound
from ui.desktop.shared.referral.choose_date import offer_booking


def day(lead):
    return TODAY + timedelta(days=lead)


@pytest.fixture
def machine(store):
    save_capacity(store, Capacity((1,) * 7, holds=Holds(0, 0)))


def pending_calls(store):
    return store.value("SELECT count(*) FROM calls WHERE settled_on IS NULL")


@pytest.mark.parametrize(
    ("keys", "present", "lead", "calls"),
    [(["Return"], True, 1, 0), (["Down", "Down", "Return"], False, 4, 1), (["Escape"], True, None, 0)],
)
def test_enter_takes_the_offered_date_and_the_arrows_choose_another(desk, machine, dialogs, keys, present, lead, calls):
    number = refer(desk.store).number
    dialogs.expect(lambda _dialog: press(*keys))
    assert offer_booking(desk, number, present=present) == bool(lead)
    assert load_referral(desk.store, number).appointment == (lead and day(lead))
    assert pending_calls(desk.store) == calls


def test_phone_first_goes_once_the_clerk_says_that_she_knows_the_date(desk, machine, dialogs):
    number = refer(desk.store).number

    def book_tomorrow(dialog):
        fill(dialog, "Or type a date", day(1).isoformat())
        press("Return")
        assert "Phone first" in texts(dialog)
        click(dialog, "The patient knows this date, and needs no call")
        assert "Phone first" not in texts(dialog)
        click(dialog, "Book")

    dialogs.expect(book_tomorrow)
    assert offer_booking(desk, number, present=False)
    assert load_referral(desk.store, number).appointment == day(1)


def test_a_typed_date_that_is_full_is_refused_and_the_dialog_stays(desk, machine, dialogs):
    book(desk.store, refer(desk.store).number, day(18))
    number = refer(desk.store).number

    def answer(dialog):
        fill(dialog, "Or type a date", "20 Mar 2026")
        press("Return")
        assert "20 Mar 2026 is full." in texts(dialog)
        fill(dialog, "Or type a date", "21/3/2569")
        press("Return")

    dialogs.expect(answer)
    assert offer_booking(desk, number)
    assert load_referral(desk.store, number).appointment == day(19)


def test_an_offer_far_down_the_list_is_selected_and_marked_late(desk, machine, dialogs):
    save_capacity(desk.store, Capacity((1,) * 7, (Change(Cause.CLOSED, day(1), day(69)),)))
    number = refer(desk.store).number

    def answer(dialog):
        assert "Mon 11 May 2026 | 1 | After the due date" in texts(dialog)
        press("Return")

    dialogs.expect(answer)
    offer_booking(desk, number)
    assert load_referral(desk.store, number).appointment == day(70)


def test_the_open_window_fills_the_slots_by_itself_each_day(desk, machine, settle):
    first = refer(desk.store).number
    daily = DailyRound(desk)
    settle(desk)
    assert (load_referral(desk.store, first).appointment, pending_calls(desk.store)) == (day(2), 1)
    assert "on the call list: 1" in desk.window.notice.text()
    second = refer(desk.store).number
    set_today(desk.store, day(1))
    daily.run()
    settle(desk)
    assert load_referral(desk.store, second).appointment == day(3)


def test_from_no_machine_to_everyone_booked(desk, dialogs, settle):
    numbers = [refer(desk.store, referred_on=day(-26)).number for _ in range(3)]
    screen = desk.go("capacity")
    assert "due dates alone" in texts(screen)

    def enter_slots(dialog):
        fill(dialog, "Tue", "one")
        press("Return")
        assert "not a whole number" in named(dialog, "Tue").accessibleDescription()
        fill(dialog, "Tue", "2")
        press("Return")

    def accept(dialog):
        assert "At least 3 extra slots are needed, starting by 4 Mar 2026." in texts(dialog)
        click(dialog, "Book")

    dialogs.expect(enter_slots, accept)
    click(screen, "Enter slots")
    settle(desk)
    assert "No date: 3" in texts(screen)
    click(screen, "Book all waiting")
    settle(desk)
    assert sorted(load_referral(desk.store, number).appointment for number in numbers) == [day(8), day(15), day(22)]
    assert "Booked after the due date: 3" in texts(screen)
    screen.calendar.choose(day(8))
    assert "Tue 10 Mar 2026" in texts(screen) and "Booked: 1 of 2" in texts(screen)


@pytest.mark.parametrize("agrees", [True, False])
def test_closing_a_booked_day_asks_first_and_then_offers_new_dates(
    store, machine, open_window, dialogs, settle, agrees
):
    number = refer(store).number
    book(store, number, day(1))

    def close_a_day(dialog):
        fill(dialog, "First day", "3 Mar 2026")
        click(dialog, "Save")
        dialog.reject()

    def answer(dialog):
        assert "Amina Yusuf | Tue 3 Mar 2026 | Wed 4 Mar 2026" in texts(dialog)
        click(dialog, "Move them" if agrees else "Cancel")

    with as_role(store, Role.CLERK) as clerk:
        desk = open_window(clerk).desk
        screen = desk.go("capacity")
        assert "Change slots" not in texts(screen)
        dialogs.expect(close_a_day, answer)
        click(screen, "Close a day or add slots")
        settle(desk)
    assert load_referral(store, number).appointment == day(2 if agrees else 1)
    assert bool(pending_calls(store)) == len(load_capacity(store).changes) == agrees


def test_what_if_starts_from_the_clinics_own_slots(desk, settle):
    save_capacity(desk.store, Capacity((1,) * 7))
    screen = desk.go("what_if")
    fill(screen, "Backlog, days", "900")
    press("Return")
    assert "from 0 to 365" in named(screen, "Backlog, days").accessibleDescription()
    fill(screen, "Backlog, days", "30")
    press("Return")
    settle(desk)
    assert "7 slots and 7 referrals a week, with a backlog of 30 days." in texts(screen)
    first_come, *_others, ours = map(
        int, re.findall(r"\| (\d+)", re.search("BI-RADS 4–5 of the first year \\|.*", texts(screen))[0])
    )
    assert ours < 14 < first_come
    assert named(screen, "Mean wait, days").document.pageCount() == 1


def test_a_typed_date_after_the_due_date_is_pointed_out_before_it_is_booked(desk, machine, dialogs):
    def answer(dialog):
        fill(dialog, "Or type a date", "20 May 2026")
        assert {"Wed 20 May 2026", "After the due date"} <= set(texts(dialog).splitlines())
        press("Escape")

    dialogs.expect(answer)
    assert not offer_booking(desk, refer(desk.store).number)


def test_a_clerk_takes_a_date_back_and_she_waits_again(desk, machine, dialogs):
    referral = refer(desk.store)
    book(desk.store, referral.number, day(3))
    dialogs.expect(lambda dialog: click(dialog, "Take the date back"))
    assert offer_booking(desk, referral.number)
    assert (load_referral(desk.store, referral.number), pending_calls(desk.store)) == (referral, 1)
