"""Importing a table, in one transaction: each row is saved, found to be there already, or kept on “To check”."""

import json
from contextlib import AbstractContextManager, nullcontext, suppress

from msgspec.structs import replace

from core.base.errors import InputError, Refusal
from core.base.i18n import N_
from core.base.progress import Progress, unwatched
from core.exchange.importing.course import NOTHING_YET, Askable
from core.exchange.importing.fate import NEW_REFERRAL, Fate
from core.exchange.importing.holding import Earlier, EarlierRows, Holder
from core.exchange.importing.incoming import (
    Incoming,
    Marker,
    column_of,
    read_incoming,
    save_marks,
    saved_marks,
)
from core.exchange.importing.matching import name_key
from core.exchange.importing.outcome import Outcome, Row, Unclear
from core.exchange.importing.placing import Placer
from core.exchange.importing.recording import History, Recorder
from core.exchange.importing.to_check import Settled, hold, settle
from core.exchange.tables.assess import Assessed
from core.records.database import indexes_set_aside
from core.records.referrals import State, referral_with_id
from core.records.roles import Permission
from core.records.rows import optional_date
from core.records.store import Store
from core.records.writing import Write
from core.triage.lexicon import Tier

# Rows are read and saved this many at a time, so that a long file is never in memory whole.
_BATCH = 625
# The import's own queries need these. The other indexes of the referrals serve the lists and the dashboard.
_INDEXES_IN_USE = ("referrals_patient", "referrals_centre", "referrals_slots")
_IMPORTED = N_("Imported a spreadsheet")


class _OnlyAPreview(Exception):
    """Takes back a transaction."""


def import_table(store: Store, assessed: Assessed, progress: Progress = unwatched, file: str = "") -> Outcome:
    """`file` is the name under which its rows are shown on “To check”."""
    with store.write(_IMPORTED, Permission.ASSESS) as write:
        return _Import(store, write, assessed, file).run(progress)


def preview_import(store: Store, assessed: Assessed, progress: Progress = unwatched, file: str = "") -> Outcome:
    """The import itself, taken back at the end. So the preview cannot differ from what saving does."""
    # Only a write inside another takes itself back at once. The outermost leaves that to whoever holds the lock.
    with (
        suppress(_OnlyAPreview),
        store.write(_IMPORTED, Permission.ASSESS),
        store.write(_IMPORTED, Permission.ASSESS),
    ):
        outcome = import_table(store, assessed, progress, file)
        raise _OnlyAPreview
    return outcome


class _Import:
    def __init__(self, store: Store, write: Write, assessed: Assessed, file: str) -> None:
        self._store, self._write, self._assessed = store, write, assessed
        self._rows = [Row(index) for index in range(len(assessed))]
        self._holder = Holder(assessed, file)
        self._earlier = EarlierRows(store)
        self._recorder = Recorder(store, write, self._holder, self._refuse)
        # By row: what an earlier import held of the same patient. None if no held row has the very same cells.
        self._held_before: dict[int, Earlier | None] = {}
        self._faulty_column: dict[int, str] = {}
        self._unclear: list[Unclear] = []

    def run(self, progress: Progress) -> Outcome:
        rows = self._rows
        steps = 2 * len(rows)
        with self._ready_for_many():
            self._place_rows(progress, steps)
            # Visits and results come last, so that the row for her other breast still finds her referral waiting.
            self._recorder.record_all(lambda done, _count: progress(len(rows) + done, steps))

        self._update_to_check()
        self._follow_continued_rows()
        self._note_standing()
        progress(steps, steps)
        outcome = Outcome(self._assessed, rows, self._unclear)
        self._write.detail = ", ".join(f"{fate}: {count}" for fate, count in outcome.counts.items())
        return outcome

    def _ready_for_many(self) -> AbstractContextManager[None]:
        """A file that is longer than the records are is saved without the indexes of the lists."""
        if len(self._rows) < self._write.next_id("referrals"):
            return nullcontext()
        return indexes_set_aside(self._write.connection, "referrals", needed=_INDEXES_IN_USE)

    def _place_rows(self, progress: Progress, steps: int) -> None:
        # These two know every patient. They go when this step ends, which leaves their memory to the next.
        marker, placer = Marker(self._assessed), Placer(self._store, self._assessed)
        for start in range(0, len(self._rows), _BATCH):
            progress(start, steps)
            self._save_batch(self._rows[start : start + _BATCH], marker, placer)

    def _save_batch(self, rows: list[Row], marker: Marker, placer: Placer) -> None:
        batch = [incoming for row in rows if (incoming := self._read(row, marker))]
        saved = saved_marks(self._store, {mark for one in batch for mark in (one.mark, one.full_mark)})
        placed = []
        for incoming in batch:
            row = incoming.row
            if incoming.full_mark in saved:
                row.fate, row.referral_id = Fate.ALREADY_SAVED, saved[incoming.full_mark]
                continue
            try:
                placer.place(incoming, saved.get(incoming.mark))
            except InputError as error:
                self._refuse(row, error)
            else:
                placed.append(incoming)
        placer.save_waiting()

        marks = []
        for one in placed:
            if one.mark not in saved:
                marks.append((one.row.referral_id, one.mark))
            if one.appointment or one.course != NOTHING_YET:
                # Its full mark waits until its history is written, so that a refused one is tried again next time.
                is_ours = placer.people.is_ours(one.uid)
                history = History(one.row, one.appointment, one.course, bool(one.uid), is_ours, one.full_mark)
                self._recorder.add(history)
            elif one.full_mark != one.mark:
                marks.append((one.row.referral_id, one.full_mark))
        save_marks(self._write, marks)

    def _read(self, row: Row, marker: Marker) -> Incoming | None:
        """None if the row's fate is settled without looking for her referral."""
        assessed, index = self._assessed, row.index
        if index in assessed.continues:
            return None
        patient = assessed.patient(index)
        name = name_key(patient.name)
        if self._earlier.may_know(patient.hospital_number, name):
            earlier = self._held_before[index] = self._earlier.same_as(self._holder.held(index))
            if earlier and earlier.settled:
                row.fate = Fate.LEFT_OUT if earlier.settled == Settled.DISMISSED else Fate.ALREADY_SAVED
                return None
        if assessed.left_out[index]:
            row.fate = Fate.LEFT_OUT
            return None
        if index in assessed.errors:
            row.error = assessed.errors[index]
            return None
        try:
            incoming = read_incoming(assessed, row, patient, name)
        except InputError as error:
            self._refuse(row, error)
            return None
        if not marker.mark(incoming):
            row.fate = Fate.REPEATED
            return None
        return incoming

    def _refuse(self, row: Row, error: Refusal) -> None:
        field = error.field if isinstance(error, InputError) else ""
        column = column_of(self._assessed, row.index, field)
        if isinstance(error, Askable) and column:
            # Without its traceback, which would keep all of the row's values in memory.
            self._unclear.append(Unclear(row.index, column, error.with_traceback(None)))
        self._faulty_column[row.index] = column
        row.fate, row.error = Fate.TO_CHECK, self._assessed.table.located(row.index, column, str(error))

    def _update_to_check(self) -> None:
        """List the rows that could not be settled, and take off the list those that this file has mended."""
        store, write = self._store, self._write
        for row in self._rows:
            if not row.error and row.index not in self._held_before:
                continue
            held = self._holder.held(row.index, row.error, self._faulty_column.get(row.index, ""))
            earlier = self._held_before.get(row.index)
            if earlier and (earlier.settled or row.error):
                continue
            if not earlier and (row.error or row.is_news):
                earlier = self._earlier.mended_by(held)
            if row.referral_id:
                referral = referral_with_id(store, row.referral_id)
                held = replace(held, referral=referral.number)
            if earlier:
                how = Settled.COMPLETED if row.referral_id and not row.error else Settled.REPLACED
                settle(store, write, [earlier.id], how, held.referral)
                row.is_news = True
            if row.error:
                hold(store, write, held)
                row.is_news = True

    def _follow_continued_rows(self) -> None:
        """The reader has given their findings to the row that they continue, so they go where it went."""
        for index, head_index in self._assessed.continues.items():
            row, head = self._rows[index], self._rows[head_index]
            row.fate, row.referral_id = head.fate, head.referral_id
            if head.fate in NEW_REFERRAL:
                row.fate = Fate.JOINED

    def _note_standing(self) -> None:
        query = "SELECT id, tier, state, appointment FROM referrals WHERE id IN (SELECT value FROM json_each(?))"
        for start in range(0, len(self._rows), _BATCH):
            rows = [row for row in self._rows[start : start + _BATCH] if row.referral_id]
            ids = json.dumps([row.referral_id for row in rows])
            standing = {found[0]: found[1:] for found in self._store.rows(query, (ids,))}
            for row in rows:
                tier, state, appointment = standing[row.referral_id]
                row.tier, row.state, row.appointment = Tier(tier), State(state), optional_date(appointment)
