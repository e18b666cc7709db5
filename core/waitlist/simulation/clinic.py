"""One run: a clinic that books with the product's own policy, day after day."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from operator import attrgetter
from random import Random

from core.triage.decision import NO_STEP2, Place
from core.triage.lexicon import Tier
from core.triage.models import Models
from core.triage.order import head_start, patient_key
from core.waitlist.booking import plan
from core.waitlist.booking.demand import RECENT_DAYS, Demand
from core.waitlist.booking.diary import Diary
from core.waitlist.simulation.cases import SimulatedPatient
from core.waitlist.simulation.scenario import Policy, Scenario

YEAR = 364  # whole weeks
START = date(2001, 1, 1)  # a Monday
FIRST_YEAR_END = START + timedelta(YEAR)
MEASURED_UNTIL = START + timedelta(2 * YEAR)
# Referrals go on after the measured years, so that the last measured patients meet the same competition as the first.
ARRIVALS_UNTIL = START + timedelta(4 * YEAR)

Arrivals = dict[date, list[SimulatedPatient]]
_BY_KEY = attrgetter("key")


def draw_arrivals(scenario: Scenario, cases: Sequence[SimulatedPatient], seed: int) -> Arrivals:
    """Each year's referrals fall at random on its working days. Those before the start are the backlog."""
    chance = Random(seed)
    spans = [range(-scenario.backlog_days, 0)]
    for first_day in range(0, (ARRIVALS_UNTIL - START).days, YEAR):
        spans.append(range(first_day, first_day + YEAR))
    arrivals = Arrivals()
    for span in spans:
        days = [START + timedelta(ahead) for ahead in span if scenario.capacity.weekly[ahead % 7]]
        if not days:
            continue
        count = scenario.weekly_arrivals * len(span) // 7
        for day, case in zip(sorted(chance.choices(days, k=count)), chance.choices(cases, k=count), strict=True):
            arrivals.setdefault(day, []).append(case)
    return arrivals


@dataclass(eq=False, slots=True, kw_only=True)
class Referred(plan.Claim):
    """`key` is her place in the order. `promise_kept` says that she had a date by her first hear-by date."""

    case: SimulatedPatient
    key: tuple[float, ...]
    appointment: date | None = None
    dated_at_desk: bool = False
    promise_kept: bool = True


class Clinic:
    """A round of booking opens each working day, and each patient is offered a date when she arrives."""

    def __init__(self, scenario: Scenario, policy: Policy, models: Models) -> None:
        self.patients: list[Referred] = []
        self.calls = Counter[date]()
        self.undated: dict[Tier, list[Referred]] = {tier: [] for tier in Tier}
        self._capacity = scenario.capacity
        self._policy = policy
        self._models = models
        self._booked: defaultdict[date, Counter[Tier]] = defaultdict(Counter)
        self._recent: deque[Referred] = deque()
        self._recent_kinds = Counter[tuple[int, int]]()  # the same patients, by tier level and head start
        self._measured_undated = 0

    def run(self, arrivals: Arrivals, each_day: Callable[[], None]) -> None:
        """The run ends only when every measured patient has a date, so that no long wait is left out."""
        for day, cases in arrivals.items():
            if day < START:
                for case in cases:
                    self.refer(case, day)
        today = START
        while today < MEASURED_UNTIL or self._measured_undated:
            if self._capacity.slots(today):
                each_day()
                self.play_day(today, arrivals.get(today, []))
            today += timedelta(1)

    def play_day(self, today: date, cases: Sequence[SimulatedPatient]) -> None:
        booking = self._booking_on(today)
        for claim, day in booking.plan(self.undated).items():
            assert isinstance(claim, Referred)
            self._book(claim, day)
            self.calls[today] += 1
        for claim, day in plan.promises(booking, self.undated).items():
            assert isinstance(claim, Referred)
            if claim.hear_by:
                claim.promise_kept = False
                self.calls[today] += 1
            claim.hear_by = day
        for case in cases:
            self._at_the_desk(booking, self.refer(case, today))

    def _booking_on(self, today: date) -> plan.Policy:
        while self._recent and (today - self._recent[0].referred_on).days >= RECENT_DAYS:
            oldest = self._recent.popleft()
            self._recent_kinds[oldest.tier.level, oldest.head_start] -= 1
        diary = Diary(self._capacity, today, self._booked)
        return plan.Policy(diary, Demand(self._recent_kinds, diary.weekly_slots))

    def refer(self, case: SimulatedPatient, day: date) -> Referred:
        tier = self._policy.tier(case)
        place = case.place
        if self._policy is not Policy.OURS:
            # The other policies see no difference between the patients of a tier, so the earlier referral goes first.
            place = Place(tier.level, 0, NO_STEP2, False, 0)
        patient = Referred(
            tier=tier,
            head_start=int(head_start(place, self._models.cbc)),
            referred_on=day,
            due=day + timedelta(self._models.rules.days[tier]),
            case=case,
            key=patient_key(place, day, self._models.cbc),
        )
        self.patients.append(patient)
        self._recent.append(patient)
        self._recent_kinds[tier.level, patient.head_start] += 1
        insort(self.undated[tier], patient, key=_BY_KEY)
        if day < MEASURED_UNTIL:
            self._measured_undated += 1
        return patient

    def _at_the_desk(self, booking: plan.Policy, patient: Referred) -> None:
        day = booking.offer(patient, self.undated, told=True)
        # A policy with no points cannot pick out the likeliest cancers. So that the kept slots are no handicap to it,
        # they are open to any of its urgent patients who passes nobody.
        if self._policy is not Policy.OURS and self.undated[Tier.URGENT] == [patient]:
            day = min(filter(None, (day, booking.first_free())), default=None)
        if day:
            patient.dated_at_desk = True
            self._book(patient, day)
            return
        ahead_in_tier = self._place_in_tier(patient)
        in_higher_tiers = sum(len(line) for tier, line in self.undated.items() if tier.level > patient.tier.level)
        patient.hear_by = booking.hear_by(patient, in_higher_tiers + ahead_in_tier, ahead_in_tier)

    def _place_in_tier(self, patient: Referred) -> int:
        """A line can be 10,000 long, so the search starts at the first patient who ties with her."""
        line = self.undated[patient.tier]
        return line.index(patient, bisect_left(line, patient.key, key=_BY_KEY))

    def _book(self, patient: Referred, day: date) -> None:
        patient.appointment = day
        del self.undated[patient.tier][self._place_in_tier(patient)]
        self._booked[day][patient.tier] += 1
        if patient.referred_on < MEASURED_UNTIL:
            self._measured_undated -= 1
