"""The monthly return: what happened in a period, in plain counts. docs/dashboard-method.md has the rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from core.records.order import INVITED
from core.records.referrals import State
from core.records.rows import named_rows
from core.records.store import Store
from core.waitlist.followup.biopsies import sides_of
from core.waitlist.followup.cancers import cancer_side, leading_tumour, malignant_reports
from core.waitlist.followup.events import Biopsy, Entry, Event, Excision, Sampled, Treated
from core.waitlist.followup.log import entries, standing
from core.waitlist.followup.watch import watch_over
from core.waitlist.indicators.period import Period
from core.waitlist.indicators.slot_use import SlotUse, count_slot_use

NOT_RECORDED = "not_recorded"
# The youngest age of each band, the oldest band first.
_BANDS_FROM = {70: "70+", 60: "60-69", 50: "50-59", 40: "40-49", 30: "30-39", 0: "0-29"}
AGE_BANDS = (*reversed(_BANDS_FROM.values()), NOT_RECORDED)


class Counted(StrEnum):
    ASSESSMENTS = "assessments"
    MAMMOGRAMS = "mammograms"
    BIOPSIES = "biopsies"
    BIOPSY_RESULTS = "biopsy_results"
    EXCISIONS = "excisions"
    CANCERS = "cancers"
    TREATMENTS = "treatments_started"
    MISSED = "missed_visits"


class Counts:
    """How many there were of each thing, by its kind: a tier, a BI-RADS, a pathology or a stage."""

    def __init__(self) -> None:
        self.kinds: defaultdict[Counted, Counter[str]] = defaultdict(Counter)

    def total(self, counted: Counted) -> int:
        return self.kinds[counted].total()


@dataclass
class Activity:
    """In `by_centre`, the patients with no referring centre are under the empty name."""

    period: Period
    slots: SlotUse
    counts: Counts = field(default_factory=Counts)
    by_age: dict[str, Counts] = field(default_factory=lambda: {band: Counts() for band in AGE_BANDS})
    by_centre: dict[str, Counts] = field(default_factory=dict)


class _Happening(NamedTuple):
    counted: Counted
    kind: str
    age: int | None
    centre: str
    times: int = 1


_STANDS = "NOT EXISTS (SELECT 1 FROM followups WHERE referral_id = entry.referral_id AND corrects = entry.id)"
# Her age is that of her assessment, so that she is in the same band on every line of the return.
_WHO = "(SELECT findings ->> 'age' FROM assessments WHERE id = referrals.assessment_id) AS age, referred_from AS centre"
_ANYONE = "NULL AS age, '' AS centre"
_NOT_VOID = f"state != '{State.VOIDED}'"

# A referral counts on the day that she was first examined, which may be weeks after the date of her letter.
_ASSESSMENTS = f"""SELECT tier AS kind, {{who}}, count(*) AS times
    FROM assessments visit INDEXED BY assessments_by_day CROSS JOIN referrals ON referrals.id = visit.referral_id
    WHERE visit.assessed_on BETWEEN :first AND :last AND visit.version = 1 AND {_NOT_VOID} AND NOT {INVITED}
    AND NOT (state = 'cancelled' AND 'duplicate' IS (
        SELECT event ->> 'reason' FROM followups WHERE referral_id = referrals.id AND kind = 'cancelled'
        ORDER BY id DESC))
    GROUP BY 1, 2, 3"""

# A referral's first mammogram is on the day that she attended, and has the reading of the first day that was read.
# Each later day with a reading is another mammogram. Of two readings of a day, the higher counts.
_FIRST_MAMMOGRAMS = f"""SELECT id AS referral_id, attended_on AS day, (
        SELECT event ->> 'birads' FROM followups entry INDEXED BY followups_by_referral
        WHERE referral_id = outcomes.id AND kind = 'imaging' AND {_STANDS} ORDER BY day, 1 DESC
    ) AS birads FROM outcomes WHERE attended_on BETWEEN :first AND :last"""
_LATER_MAMMOGRAMS = f"""SELECT referral_id, day, max(event ->> 'birads') AS birads FROM followups entry
    WHERE kind = 'imaging' AND day BETWEEN :first AND :last AND {_STANDS} AND day > (
        SELECT min(day) FROM followups earlier INDEXED BY followups_by_referral
        WHERE referral_id = entry.referral_id AND kind = 'imaging'
        AND NOT EXISTS (SELECT 1 FROM followups WHERE referral_id = earlier.referral_id AND corrects = earlier.id))
    GROUP BY referral_id, day"""
_MAMMOGRAMS = f"""SELECT day, ifnull(birads, '{NOT_RECORDED}') AS kind, {{who}}, count(*) AS times
    FROM ({_FIRST_MAMMOGRAMS} UNION ALL {_LATER_MAMMOGRAMS}) CROSS JOIN referrals ON referrals.id = referral_id
    WHERE {_NOT_VOID} GROUP BY 1, 2, 3, 4"""

_MISSED = f"""SELECT day, '' AS kind, {{who}}, count(DISTINCT referral_id) AS times
    FROM followups entry CROSS JOIN referrals ON referrals.id = referral_id
    WHERE entry.kind = 'missed' AND day BETWEEN :first AND :last AND {_STANDS} AND {_NOT_VOID} GROUP BY 1, 2, 3, 4"""

_WITH_TISSUE = f"""SELECT id, patient_id, {{who}} FROM referrals WHERE {_NOT_VOID} AND id IN (
    SELECT referral_id FROM followups
    WHERE kind IN ('sampled', 'biopsy', 'excision', 'treated') AND day BETWEEN :first AND :last)"""


def count_activity(store: Store, period: Period, *, totals_only: bool = False) -> Activity:
    """With `totals_only`, which takes half the time, everyone is of unrecorded age and centre."""
    who = _ANYONE if totals_only else _WHO
    queries = {Counted.ASSESSMENTS: _ASSESSMENTS, Counted.MAMMOGRAMS: _MAMMOGRAMS, Counted.MISSED: _MISSED}
    happenings = []
    by_day = {Counted.MAMMOGRAMS: Counter[date](), Counted.MISSED: Counter[date]()}
    with store.reading():
        for counted, query in queries.items():
            for row in named_rows(store, query.format(who=who), period._asdict()):
                happenings.append(_Happening(counted, row["kind"], row["age"], row["centre"], row["times"]))
                if counted in by_day:
                    by_day[counted][date.fromisoformat(row["day"])] += row["times"]
        for row in named_rows(store, _WITH_TISSUE.format(who=who), period._asdict()):
            for counted, kind, day in _tissue_happenings(store, row["id"], row["patient_id"]):
                if period.first <= day <= period.last:
                    happenings.append(_Happening(counted, kind, row["age"], row["centre"]))
        slots = count_slot_use(store, period, by_day[Counted.MAMMOGRAMS], by_day[Counted.MISSED])

    activity = Activity(period, slots)
    for centre in sorted({happening.centre for happening in happenings}, key=_named_first):
        activity.by_centre[centre] = Counts()
    for happening in happenings:
        groups = (activity.counts, activity.by_age[_age_band(happening.age)], activity.by_centre[happening.centre])
        for counts in groups:
            counts.kinds[happening.counted][happening.kind] += happening.times
    return activity


def _named_first(centre: str) -> tuple[bool, str]:
    return not centre, centre.casefold()


def _age_band(age: int | None) -> str:
    for youngest, band in _BANDS_FROM.items():
        if age is not None and age >= youngest:
            return band
    return NOT_RECORDED


def _tissue_happenings(store: Store, referral_id: int, patient_id: int) -> Iterator[tuple[Counted, str, date]]:
    """Each biopsy, report, cancer and start of treatment of one referral, with its kind and its day."""
    written = entries(store, referral_id)
    events = [entry.event for entry in written if entry.stands]
    for day in _biopsy_days(written):
        yield Counted.BIOPSIES, "", day
    for event in events:
        if isinstance(event, Biopsy):
            yield Counted.BIOPSY_RESULTS, event.pathology, event.day
        elif isinstance(event, Excision):
            yield Counted.EXCISIONS, event.pathology, event.day

    starts = [event.day for event in events if isinstance(event, Treated)]
    if starts:
        yield Counted.TREATMENTS, "", min(starts)
    found_on = _cancer_found_on(events)
    if found_on and not _was_counted_before(store, referral_id, patient_id, events, found_on):
        yield Counted.CANCERS, leading_tumour(events).stage or NOT_RECORDED, found_on


def _biopsy_days(written: list[Entry]) -> list[date]:
    """A biopsy counts on the day that it was taken. If only its report was recorded, it counts on that day."""
    days = [entry.event.day for entry in written if entry.stands and isinstance(entry.event, Sampled)]
    for report in watch_over(written).biopsies.reports_without_sample:
        if isinstance(report, Biopsy):
            days.append(report.day)
    return days


def _cancer_found_on(events: list[Event]) -> date | None:
    return min((report.day for report in malignant_reports(events)), default=None)


def _was_counted_before(store: Store, referral_id: int, patient_id: int, events: list[Event], found_on: date) -> bool:
    """Another of her referrals found a cancer first. This one is new only if it is known to be in the other breast."""
    sides = sides_of(cancer_side(events))
    query = f"SELECT id FROM referrals WHERE patient_id = ? AND id != ? AND {_NOT_VOID}"
    for (other_id,) in store.rows(query, (patient_id, referral_id)):
        others = standing(store, other_id)
        other_found_on = _cancer_found_on(others)
        if other_found_on is None or (other_found_on, other_id) > (found_on, referral_id):
            continue
        other_sides = sides_of(cancer_side(others))
        if not other_sides or sides <= other_sides:
            return True
    return False
