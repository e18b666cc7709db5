"""The indicators of a small clinic whose every patient is known."""

import subprocess
from datetime import date, timedelta

import pytest

from core.base.errors import InputError
from core.base.i18n import language_codes, speaking
from core.records.clinic import Clinic
from core.records.saving import save_assessment
from core.triage.decision import Override
from core.triage.lexicon import Tier
from core.waitlist.booking.appointments import book
from core.waitlist.booking.capacity import Capacity
from core.waitlist.booking.settings import save_capacity
from core.waitlist.followup.events import Biopsy, CancelReason, Pathology, Presented
from core.waitlist.followup.results import record_result
from core.waitlist.followup.visits import cancel, record_attendance, record_missed, void_assessment
from core.waitlist.indicators.counts import Queue, count_indicators
from core.waitlist.indicators.period import Period, months_to, parse_month
from core.waitlist.indicators.report import monthly_report
from core.waitlist.indicators.waits import Wait
from tests.followups import record_imaging
from tests.pdfs import pages_of
from tests.stores import TODAY, findings_for, refer, set_today

YEAR = months_to(TODAY, 12)


def ago(days):
    return TODAY - timedelta(days=days)


def referred(store, days, tier=Tier.URGENT, seen_after=None, birads=None, **more):
    number = refer(store, tier=tier, referred_on=ago(days), **more).number
    if birads:
        record_imaging(store, number, birads, "Dr Somchai", ago(days - seen_after))
    elif seen_after is not None:
        record_attendance(store, number, ago(days - seen_after))
    return number


def test_those_still_waiting_count_in_the_queue_the_waits_and_the_deadlines(store):
    for days, seen_after in [(100, 9), (100, 28), (100, 29), (90, None), (29, None), (28, None), (5, 1)]:
        referred(store, days, seen_after=seen_after)
    referred(store, 400, Tier.ROUTINE)
    void_assessment(store, referred(store, 100, seen_after=2), "Wrong patient")
    found = count_indicators(store, YEAR)
    assert found.queue == {"urgent": Queue(3, 2, 3, 90), "semi-urgent": Queue(), "routine": Queue(1, 1, 1, 400)}
    urgent = found.waits[Tier.URGENT]
    assert (urgent.patients, urgent.seen) == (7, 4)
    assert (urgent.percentile(50), urgent.percentile(90)) == (Wait(29), Wait(90, over=True))
    assert found.in_time == {"urgent": (2, 5), "semi-urgent": (0, 0), "routine": (0, 1)}
    assert [(month.referred, month.seen) for month in found.trend[-5:]] == [(3, 0), (1, 3), (0, 0), (3, 1), (0, 0)]


def test_cancelling_an_overdue_patient_does_not_mend_the_figures(store):
    for days in (70, 10):
        cancel(store, referred(store, days), CancelReason.DUPLICATE)
    set_today(store, TODAY + timedelta(days=90))
    found = count_indicators(store, months_to(store.today(), 12))
    assert (found.all_in_time, found.diagnosed) == ((0, 1), (0, 1))
    assert found.waits[Tier.URGENT].percentile(50) == Wait(70, over=True)


@pytest.mark.parametrize(
    ("tier", "birads", "biopsy_after", "presented_before", "everyone", "cancers"),
    [
        ("urgent", "5", 60, 0, (1, 1), (1, 1)),
        ("urgent", "5", 61, 0, (0, 1), (0, 1)),
        ("urgent", "5", 40, 21, (0, 1), (0, 1)),  # the days run from first presentation
        ("urgent", "4a", None, 0, (0, 1), (0, 0)),  # still waiting for a biopsy
        ("urgent", None, None, 0, (0, 1), (0, 0)),  # still waiting for the mammogram
        ("urgent", None, 30, 0, (1, 1), (1, 1)),  # the biopsy came first
        ("urgent", "2", None, 0, (1, 1), (0, 0)),  # the imaging settled it
        ("routine", "2", None, 0, (0, 0), (0, 0)),
        ("routine", "4", None, 0, (0, 1), (0, 0)),
    ],
)
def test_diagnosis_within_60_days(store, tier, birads, biopsy_after, presented_before, everyone, cancers):
    number = referred(store, 100, tier, birads and 10, birads)
    if biopsy_after:
        record_result(store, number, Biopsy(ago(100 - biopsy_after), Pathology.DCIS))
    if presented_before:
        record_result(store, number, Presented(ago(100 + presented_before)))
    referred(store, 60, seen_after=1, birads="2")  # too recent to be judged, though she would pass
    found = count_indicators(store, YEAR)
    assert (found.diagnosed, found.cancers_diagnosed, found.referred) == (everyone, cancers, 2)


def test_missed_visits_are_a_share_of_all_visits(store):
    save_capacity(store, Capacity((5,) * 7))
    missing, *others = (referred(store, 3) for _ in range(3))
    book(store, missing, TODAY)
    record_missed(store, missing)
    for number in others:
        record_attendance(store, number)
    assert count_indicators(store, months_to(TODAY)).missed == (1, 3)
    assert count_indicators(store, months_to(ago(20))).missed == (0, 0)


def test_only_the_overrides_that_stand_are_counted(store):
    for tier, to in [("routine", "urgent"), ("routine", "semi-urgent"), ("urgent", "routine"), ("urgent", "urgent")]:
        referred(store, 1, tier, override=Override(Tier(to), 'says "override":{'))
    dropped = refer(store, override=Override(Tier.ROUTINE, "Known cyst"))
    save_assessment(store, dropped.patient_id, findings_for(), referral=dropped.number, drop_override=True)
    found = count_indicators(store, YEAR)
    assert (found.raised, found.lowered, found.referred) == (2, 1, 5)


@pytest.mark.parametrize("text", ["2026-02", "2026-2", "2569-02", "๒๕๖๙-02"])
def test_a_month_in_either_era(text):
    assert parse_month(text, TODAY) == Period(date(2026, 2, 1), date(2026, 2, 28))


@pytest.mark.parametrize("text", ["2026-13", "February", "2026-04", "0001-01"])
def test_a_month_that_cannot_be_reported_is_refused(text):
    with pytest.raises(InputError):
        parse_month(text, TODAY)


def test_the_monthly_report_opens_with_the_counts_and_names_nobody(store):
    referred(store, 40, seen_after=12)
    referred(store, 41)
    pdf = monthly_report(store, months_to(ago(10)))
    text = subprocess.run(
        ["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True, check=True
    ).stdout.decode()
    for words in ("Mammography report, Feb 2026", "Lampang Clinic", "50% (1 of 2)", "1 overdue", "> 41"):
        assert words in text
    assert text.index("Mammograms") < text.index("By age") < text.index("Seen by the due date")
    assert "Amina" not in text and "cancers 0 of 0" not in text


@pytest.mark.parametrize("code", language_codes())
def test_the_monthly_report_fits_two_pages_of_letter_in_each_language(store, code):
    store.set_clinic(Clinic("Lampang Clinic", paper="Letter"))
    referred(store, 40, seen_after=12)
    with speaking(code):
        assert len(pages_of(monthly_report(store, months_to(ago(10))))) == 2
