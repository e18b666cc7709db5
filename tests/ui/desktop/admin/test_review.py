from datetime import timedelta

from core.records.referrals import load_referral
from core.triage.findings import Findings, Visit
from tests.desktop import click, texts
from tests.findings import scan
from tests.followups import give_date
from tests.stores import TODAY, refer, set_today
from ui.desktop.admin.review_reminder import ReviewReminder
from ui.desktop.kit.table import Table


def test_the_desk_tells_of_rises_until_they_are_accepted(store, desk, settle, dialogs):
    findings = Findings(age=49, visit=Visit(lump=True), scan=scan("oval circumscribed hypoechoic"))
    numbers = [refer(store, name, findings=findings).number for name in ("Amina", "Bela", "Cora")]
    reminder = ReviewReminder(desk)
    settle(desk)
    assert not reminder.link.isVisible()

    set_today(store, TODAY.replace(year=TODAY.year + 1))
    reminder.look()
    settle(desk)
    click(desk.window, "Tiers that would rise: 3")
    settle(desk)
    screen = desk.window.screen_in_front
    assert "Mass 1 is solid and a lump is felt" in texts(screen)

    click(screen, "Accept the rise")
    settle(desk)
    assert reminder.link.text() == "! Tiers that would rise: 2"
    dialogs.expect(lambda dialog: click(dialog, "Accept"))
    click(screen, "Accept all rises")
    settle(desk)
    assert [load_referral(store, number).tier for number in numbers] == ["urgent"] * 3
    assert not reminder.link.isVisible()


def test_accepted_patients_stay_listed_with_a_date_that_is_now_too_late(store, desk, settle, dialogs):
    findings = Findings(age=49, visit=Visit(lump=True), scan=scan("oval circumscribed hypoechoic"))
    booked, undated = [refer(store, name, findings=findings).number for name in ("Amina", "Bela")]
    next_year = TODAY.replace(year=TODAY.year + 1)
    set_today(store, next_year)
    give_date(store, booked, next_year + timedelta(60))
    screen = desk.go("review")
    settle(desk)
    dialogs.expect(lambda dialog: click(dialog, "Accept"))
    click(screen, "Accept all rises")
    settle(desk)

    desk.open_record(booked)
    desk.go("review")
    settle(desk)
    notes = {one.number: one.note() for one in screen.findChild(Table).rows()}
    assert notes == {booked: "Rise accepted · The date is now too late", undated: "Rise accepted"}
