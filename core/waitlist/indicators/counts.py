"""The indicators, counted from the records. docs/dashboard-method.md says who counts in each."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from core.records.database import Row
from core.records.referrals import FOR_A_MAMMOGRAM, WAITING, State
from core.records.store import Store
from core.triage.lexicon import Tier
from core.waitlist.followup.outcomes import HAS_CANCER
from core.waitlist.indicators.period import Period, months_to
from core.waitlist.indicators.waits import Curve, Spell, kaplan_meier

DIAGNOSIS_DAYS = 60  # the WHO Global Breast Cancer Initiative's target, from first presentation
TREND_MONTHS = 12

# A partial index of waitlist.sql serves only a query that holds its very words. Each is named, because the planner
# would rather take the index on `state` and then read every row.
_BY_WAITING = f"referrals r INDEXED BY referrals_waiting WHERE {WAITING}"
_DONE = "state IN ('attended', 'reported', 'closed', 'cancelled')"
_BY_DONE = f"referrals r INDEXED BY referrals_done WHERE {_DONE}"
_OVERRIDDEN = """instr(decision, '"override":{')"""
_VOIDED = "SELECT id FROM referrals WHERE state = 'voided'"
_DIAGNOSED_FIRST = "attended_on IS NULL AND diagnosed_on IS NOT NULL"

# `left_on` is when she was cancelled unseen. Her work-up ends with pathology, or with imaging that needs no more.
_WITH_OUTCOME = f"""level, referred_on, due, 1, attended_on,
    iif(state = 'cancelled', (SELECT max(day) FROM followups WHERE referral_id = r.id AND kind = 'cancelled'), NULL),
    coalesce(diagnosed_on, report_by, inconclusive) IS NOT NULL
        OR (birads IS NOT '6' AND (level = 2 OR birads = '0' OR birads >= '4')),
    julianday(coalesce(diagnosed_on,
        CASE WHEN birads BETWEEN '1' AND '3' AND concern IS NULL AND awaited IS NULL
            AND coalesce(report_by, inconclusive) IS NULL THEN imaged_on END
    )) - julianday(coalesce(presented_on, referred_on)),
    coalesce({HAS_CANCER}, 0)"""
# With no mammogram she has no wait for one. She is in the 60-day target if she was sent for tissue.
_WORKED_UP_WITHOUT_MAMMOGRAM = """state IN ('other_care', 'care_ended') AND referred_on >= :first_ripe
    AND (coalesce(diagnosed_on, report_by, inconclusive) IS NOT NULL OR awaited IN ('biopsy', 'excision'))"""
_PEOPLE = f"""people (
    queued, level, referred_on, due, patients, seen_on, left_on, worked_up, diagnosis_days, cancer
) AS (
    SELECT 1, level, referred_on, due, count(*), NULL, NULL, level = 2, NULL, 0 FROM {_BY_WAITING}
        AND id NOT IN (SELECT id FROM outcomes WHERE {_DIAGNOSED_FIRST}) GROUP BY level, referred_on, due
    UNION ALL SELECT 0, {_WITH_OUTCOME} FROM referrals r INDEXED BY referrals_state CROSS JOIN outcomes USING (id)
        WHERE {_WORKED_UP_WITHOUT_MAMMOGRAM}
    UNION ALL SELECT 1, {_WITH_OUTCOME} FROM outcomes CROSS JOIN referrals r USING (id)
        WHERE {_DIAGNOSED_FIRST} AND {WAITING}
    UNION ALL SELECT 1, {_WITH_OUTCOME} FROM referrals r INDEXED BY referrals_done LEFT JOIN outcomes USING (id)
        WHERE {_DONE} AND due >= :first_ripe AND (referred_on >= :first_ripe OR due >= :first))"""
# One pass gives each indicator's verdict on each patient. NULL leaves her out of that indicator.
_TALLY = f"""WITH {_PEOPLE} SELECT level,
    CASE WHEN queued AND referred_on BETWEEN :first AND :last
        THEN max(0, CAST(julianday(coalesce(seen_on, left_on, :today)) - julianday(referred_on) AS INTEGER)) END,
    seen_on IS NOT NULL,
    CASE WHEN queued AND due BETWEEN :first AND :passed AND coalesce(left_on > due, 1)
        THEN coalesce(seen_on <= due, 0) END,
    CASE WHEN (worked_up OR NOT queued) AND referred_on BETWEEN :first_ripe AND :last_ripe
            AND (diagnosis_days IS NOT NULL OR coalesce(left_on > date(referred_on, '+{DIAGNOSIS_DAYS} days'), 1))
        THEN coalesce(diagnosis_days <= {DIAGNOSIS_DAYS}, 0) END,
    cancer, sum(patients)
    FROM people GROUP BY 1, 2, 3, 4, 5, 6"""


class _Waiting(NamedTuple):
    level: int
    referred_on: str
    due: str
    state: str
    patients: int


class Share(NamedTuple):
    part: int
    whole: int


class Queue(NamedTuple):
    """A tier's patients today. `longest` is in days."""

    waiting: int = 0
    overdue: int = 0
    undated: int = 0
    longest: int = 0


class Month(NamedTuple):
    month: date
    referred: int
    seen: int


class Indicators(NamedTuple):
    """`queue` is as of `today`. `missed` is of all visits, and `raised` and `lowered` are of all referrals."""

    today: date
    period: Period
    queue: dict[Tier, Queue]
    waits: dict[Tier, Curve]
    in_time: dict[Tier, Share]
    diagnosed: Share
    cancers_diagnosed: Share
    missed: Share
    raised: int
    lowered: int
    trend: list[Month]

    @property
    def referred(self) -> int:
        return sum(curve.patients for curve in self.waits.values())

    @property
    def is_empty(self) -> bool:
        return not any(queue.waiting for queue in self.queue.values()) and not any(
            one.referred or one.seen for one in self.trend
        )

    @property
    def all_in_time(self) -> Share:
        return Share(*map(sum, zip(*self.in_time.values(), strict=True)))


def count_indicators(store: Store, period: Period) -> Indicators:
    today, allowed = store.today(), timedelta(days=DIAGNOSIS_DAYS)
    passed = min(period.last, today - timedelta(days=1))  # a target is judged once its last day is over
    dates = {"today": today, "passed": passed, "first_ripe": period.first - allowed, "last_ripe": passed - allowed}
    spells: defaultdict[int, list[Spell]] = defaultdict(list)
    deadlines: defaultdict[int, Counter[int | None]] = defaultdict(Counter)
    diagnoses, cancers = Counter[int | None](), Counter[int | None]()
    with store.reading():
        waiting = _waiting(store)
        for level, days, seen, in_time, diagnosed, cancer, patients in store.rows(_TALLY, period._asdict() | dates):
            if days is not None:
                spells[level].append(Spell(days, seen, patients))
            deadlines[level][in_time] += patients
            diagnoses[diagnosed] += patients
            cancers[diagnosed] += patients * cancer
        return Indicators(
            today,
            period,
            {tier: _queue([one for one in waiting if one.level == tier.level], today) for tier in reversed(Tier)},
            {tier: kaplan_meier(spells[tier.level]) for tier in reversed(Tier)},
            {tier: _share(deadlines[tier.level]) for tier in reversed(Tier)},
            _share(diagnoses),
            _share(cancers),
            _missed(store, period),
            *_overrides(store, period),
            _trend(store, months_to(period.last, TREND_MONTHS), waiting),
        )


def _share(met: Counter[int | None]) -> Share:
    return Share(met[1], met[0] + met[1])


def _waiting(store: Store) -> list[_Waiting]:
    query = (
        f"SELECT level, referred_on, due, state, count(*) FROM {_BY_WAITING} GROUP BY level, referred_on, due, state"
    )
    return [_Waiting(*row) for row in store.rows(query)]


def _queue(waiting: list[_Waiting], today: date) -> Queue:
    if not waiting:
        return Queue()
    return Queue(
        waiting=sum(group.patients for group in waiting),
        overdue=sum(group.patients for group in waiting if group.due < today.isoformat()),
        undated=sum(group.patients for group in waiting if group.state != State.BOOKED),
        longest=max(0, (today - date.fromisoformat(min(group.referred_on for group in waiting))).days),
    )


def _missed(store: Store, period: Period) -> Share:
    missed = store.value(
        f"""SELECT count(*) FROM followups f WHERE kind = 'missed' AND day BETWEEN ? AND ?
        AND referral_id NOT IN ({_VOIDED})
        AND NOT EXISTS (SELECT 1 FROM followups WHERE referral_id = f.referral_id AND corrects = f.id)""",
        period,
    )
    seen = store.value(
        f"SELECT count(*) FROM outcomes WHERE attended_on BETWEEN ? AND ? AND id NOT IN ({_VOIDED})", period
    )
    return Share(missed, missed + seen)


def _overrides(store: Store, period: Period) -> tuple[int, int]:
    rows = store.rows(
        f"""SELECT r.level, json_extract(decision, '$.proposed'), count(*)
        FROM assessments a CROSS JOIN referrals r ON r.id = a.referral_id AND r.assessment_id = a.id
        WHERE {_OVERRIDDEN} AND a.referred_on BETWEEN ? AND ? AND {FOR_A_MAMMOGRAM} GROUP BY 1, 2""",
        period,
    )
    changes = [(level - Tier(proposed).level, count) for level, proposed, count in rows]
    return sum(count for change, count in changes if change > 0), sum(count for change, count in changes if change < 0)


def _trend(store: Store, year: Period, waiting: list[_Waiting]) -> list[Month]:
    done = f"SELECT referred_on, count(*) FROM {_BY_DONE} AND due >= ? GROUP BY due, referred_on"
    visits = f"SELECT attended_on, count(*) FROM outcomes WHERE attended_on >= ? AND id NOT IN ({_VOIDED}) GROUP BY 1"
    referred = _by_month([*store.rows(done, (year.first,)), *((one.referred_on, one.patients) for one in waiting)])
    seen = _by_month(store.rows(visits, (year.first,)))
    return [Month(month, referred[f"{month:%Y-%m}"], seen[f"{month:%Y-%m}"]) for month in year.months()]


def _by_month(days: Iterable[Row]) -> Counter[str]:
    months = Counter[str]()
    for day, patients in days:
        months[day[:7]] += patients
    return months
