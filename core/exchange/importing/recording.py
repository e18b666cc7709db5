"""The last step of an import: what each row says has happened to its referral, and the date that she was promised."""

from collections import deque
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from core.base.errors import NotAllowed, Refusal, SurroundingsError
from core.base.progress import Progress
from core.exchange.importing.course import NOTHING_YET, Course
from core.exchange.importing.fate import NEW_REFERRAL, Fate
from core.exchange.importing.history import give_dates, lacks_promise, needs_earlier_date, record_course, to_hasten
from core.exchange.importing.holding import Holder
from core.exchange.importing.incoming import promise_mark, save_marks, saved_marks
from core.exchange.importing.outcome import Row
from core.exchange.importing.to_check import hold
from core.records.referrals import Referral, State, referral_with_id
from core.records.store import Store
from core.records.writing import Write

_BATCH = 500


class History(NamedTuple):
    """What a row says has happened to its referral."""

    row: Row
    appointment: date | None
    course: Course
    exported: bool  # by MammoQueue
    is_ours: bool  # exported from these very records
    full_mark: str


class Recorder:
    """Promised dates and marks wait here and are written many at a time, which is far quicker."""

    def __init__(self, store: Store, write: Write, holder: Holder, refuse: Callable[[Row, Refusal], None]) -> None:
        self._store, self._write, self._holder, self._refuse = store, write, holder, refuse
        # The first are recorded first, since a promised date is not needed if a later row says that she has been seen.
        self._leaving: deque[History] = deque()
        self._staying: deque[History] = deque()
        self._unsaved_dates: list[tuple[Referral, date]] = []
        self._unsaved_marks: list[tuple[int, str]] = []
        self._with_unsaved: set[int] = set()

    def add(self, history: History) -> None:
        if history.course.leaves_the_queue:
            self._leaving.append(history)
        else:
            self._staying.append(history)

    def record_all(self, progress: Progress) -> None:
        count, done = len(self._leaving) + len(self._staying), 0
        for histories in (self._leaving, self._staying):
            while histories:
                progress(done, count)
                self._record(histories.popleft())  # so that each is freed once it is recorded
                done += 1
        self._save_waiting()

    def _record(self, history: History) -> None:
        row, course, promised = history.row, history.course, history.appointment
        # A second row about one referral must find all that the first has done.
        if row.referral_id in self._with_unsaved or len(self._with_unsaved) >= _BATCH:
            self._save_waiting()
        self._with_unsaved.add(row.referral_id)

        referral = referral_with_id(self._store, row.referral_id)
        if history.is_ours and row.fate not in NEW_REFERRAL:
            # Dates and states may have moved on since these records were exported. Only a result can be news.
            course, promised = Course(attended_on=course.attended_on, results=course.results), None
        is_news = False
        try:
            if course != NOTHING_YET and referral.state is not State.VOIDED:
                is_news = record_course(self._store, referral.number, course, promised, exported=history.exported)
                referral = referral_with_id(self._store, referral.id)
            # The date of a row marked as missed is the one that she missed, unless it is still to come.
            if promised and promised not in course.missed:
                is_news |= self._keep_promise(row, referral, promised)
        except (NotAllowed, SurroundingsError):
            raise
        except Refusal as refusal:
            self._refuse(row, refusal)
            return
        self._unsaved_marks.append((referral.id, history.full_mark))
        if is_news and row.fate is Fate.ALREADY_SAVED:
            row.fate, row.is_news = Fate.JOINED, True

    def _keep_promise(self, row: Row, referral: Referral, day: date) -> bool:
        mark = promise_mark(referral.id, day)
        if saved_marks(self._store, [mark]):
            return False
        is_news = lacks_promise(referral, day)
        self._unsaved_marks.append((referral.id, mark))
        if not is_news:
            return False
        self._unsaved_dates.append((referral, day))
        if needs_earlier_date(referral, day, self._store.today()):
            row.needs_earlier_date = True
            held = self._holder.held(row.index)
            hold(self._store, self._write, to_hasten(held, referral, day), hasten=referral.id)
        return True

    def _save_waiting(self) -> None:
        if self._unsaved_dates:
            give_dates(self._store, self._unsaved_dates)
        save_marks(self._write, self._unsaved_marks)
        self._unsaved_dates, self._unsaved_marks = [], []
        self._with_unsaved.clear()
