"""Checking every record against the audit chain, and the chain against the heads that were kept elsewhere."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec

from core.base.errors import InputError
from core.base.i18n import N_, _, format_count
from core.base.progress import Progress, unwatched
from core.records import chain
from core.records.backup import backup_places, spoilt_backups
from core.records.backup_label import backups_in, label_of
from core.records.database import Connection, DatabaseError
from core.records.lost_saves import LOST_SAVES, Loss
from core.records.store import Store

_EVENT_CHANGED = N_("Audit event {event} was changed, or put out of order.")
_EVENT_REMOVED = N_("Audit event {event} was removed.")
_CUT_OFF = N_("The audit trail was cut off or rewritten: event {event} is not the one on a backup or report.")
_ROW_CHANGED = N_("{record} was changed after audit event {event}.")
_ROW_REMOVED = N_("{record} was removed after audit event {event}.")
_ROW_ADDED = N_("{record} was added with no audit event.")
_MOST_NAMED = 20
# How to find the referral that a row belongs to, since its number is what a clinic can look up.
_REFERRAL_OF = {
    "referrals": "id = ?",
    "patients": "patient_id = ?",
    "assessments": "assessment_id = ?1 OR id = (SELECT referral_id FROM assessments WHERE id = ?1)",
}

# For each table and row: its digest, and the event that sealed it.
_Sealed = defaultdict[str, dict[int, tuple[bytes, int]]]


class _Fault(NamedTuple):
    event: int
    message: str
    table: str = ""
    row: int = 0


class Verdict(NamedTuple):
    """`faults` names the first few: those in the records, the earliest first, and then those in keys and backups."""

    head: chain.Head
    rows: int
    fault_count: int
    faults: list[str]
    records_are_true: bool

    def summary(self) -> str:
        if self.faults:
            return _("Faults found: {count}. The first: {fault}").format(
                count=format_count(self.fault_count), fault=self.faults[0]
            )
        message = _("All is in order. Rows checked: {rows}. Audit events: {events}. Chain head: {head}")
        return message.format(rows=format_count(self.rows), events=format_count(self.head.number), head=self.head)


def parse_head(text: str) -> chain.Head:
    """As it is printed on an audit report."""
    if match := re.fullmatch(r"(\d{1,12}):([0-9a-fA-F]{20})", "".join(text.split())):
        return chain.Head(int(match[1]), bytes.fromhex(match[2]))
    raise InputError(_("Type the chain head as the audit report prints it: a number, a colon and 20 characters."))


def verify(store: Store, heads: Iterable[chain.Head] = (), progress: Progress = unwatched) -> Verdict:
    """The keys, and the backups within reach, are checked too."""
    store.database.require_sound()
    verdict = check_chain(store, [*heads, *_backed_up_heads(store)], progress)
    others = list(_other_faults(store))
    verdict = verdict._replace(fault_count=verdict.fault_count + len(others), faults=verdict.faults + others)
    store.log(N_("Verified the records"), detail=f"{verdict.head}, faults: {verdict.fault_count}")
    return verdict


def known_loss(store: Store) -> Loss | None:
    with suppress(ValueError):  # a setting that was tampered with is named by the chain
        return store.setting(LOST_SAVES, Loss, None)
    return None


def _other_faults(store: Store) -> Iterator[str]:
    if (loss := known_loss(store)) and (warning := loss.warning(store.today())):
        yield warning
    for holder in store.ring().spoilt_holders(store.database.key):
        if holder:
            yield _("The password of {user} may not work. Set a new one.").format(user=holder)
        else:
            yield _("The recovery key may not work. Replace it.")
    for file in spoilt_backups(store):
        yield _("The backup {file} is cut short or damaged. Delete it, and make a new one.").format(file=file)


def check_chain(store: Store, heads: Iterable[chain.Head], progress: Progress) -> Verdict:
    sealed: _Sealed = defaultdict(dict)
    with store.reading() as connection:
        head, present = chain.head(connection), chain.chained_tables(connection)
        faults = [*_walk_events(connection, sealed, head, progress), *_compare_heads(connection, heads)]
        tables, count = sorted({*present, *sealed}), 0
        for done, table in enumerate(tables, len(tables)):
            progress(done, 2 * len(tables))
            found = chain.digests(connection, table) if table in present else {}
            count += len(found)
            faults += _compare_rows(table, found, sealed.pop(table, {}), head)
        progress(1, 1)
        # A fault in the chain comes first: the rows of a lost event then look wrong through no fault of their own.
        faults.sort(key=lambda fault: (bool(fault.table), fault.event))
        named = [_describe(connection, fault) for fault in faults[:_MOST_NAMED]]
        return Verdict(head, count, len(faults), named, records_are_true=not faults)


def _backed_up_heads(store: Store) -> Iterator[chain.Head]:
    """Not those from before a restore, which rightly end in events that these records never had."""
    generation = store.ring().generation
    for place in backup_places(store):
        for backup in backups_in(place):
            label = label_of(backup.file)
            if label and label.ring.generation == generation:
                yield label.head


def _walk_events(connection: Connection, sealed: _Sealed, head: chain.Head, progress: Progress) -> Iterator[_Fault]:
    links = connection.execute("SELECT event_id, patient_id FROM event_patients ORDER BY event_id, patient_id")
    patients = {event: [patient for _event, patient in rows] for event, rows in groupby(links, itemgetter(0))}
    decode = msgspec.msgpack.Decoder(chain.Changes).decode
    previous, expected = b"", 1
    columns = "id, at, doubted, user, action, detail, CAST(hash AS BLOB), CAST(changes AS BLOB)"
    for *fields, stored, changes in connection.execute(f"SELECT {columns} FROM events ORDER BY id"):
        number = fields[0]
        if number % 2000 == 0:
            progress(number, 2 * head.number)
        if number > expected:
            yield _Fault(expected, _EVENT_REMOVED)
        elif stored != chain.event_hash(previous, fields, patients.get(number, []), changes):
            yield _Fault(number, _EVENT_CHANGED)
        previous, expected = stored, number + 1
        with suppress(ValueError):  # unreadable changes have failed their hash above
            yield from _replay(decode(changes), number, sealed)
    if chain.last_number(connection) >= expected:
        yield _Fault(expected, _EVENT_REMOVED)


def _replay(changes: chain.Changes, event: int, sealed: _Sealed) -> Iterator[_Fault]:
    for table, rows in changes.items():
        known = sealed[table]
        for row, before, after in rows:
            digest, earlier = known.get(row, (b"", event))
            if before != digest:
                yield _row_fault(table, row, digest, before, earlier)
            known[row] = after, event


def _compare_rows(
    table: str, found: dict[int, bytes], known: dict[int, tuple[bytes, int]], head: chain.Head
) -> Iterator[_Fault]:
    for row, (digest, event) in known.items():
        if (actual := found.pop(row, b"")) != digest:
            yield _row_fault(table, row, digest, actual, event)
    yield from (_Fault(head.number, _ROW_ADDED, table, row) for row in found)


def _row_fault(table: str, row: int, sealed: bytes, actual: bytes, event: int) -> _Fault:
    return _Fault(event, _ROW_ADDED if not sealed else _ROW_CHANGED if actual else _ROW_REMOVED, table, row)


def _compare_heads(connection: Connection, heads: Iterable[chain.Head]) -> Iterator[_Fault]:
    for head in set(heads):
        found = connection.execute("SELECT CAST(hash AS BLOB) FROM events WHERE id = ?", (head.number,)).fetchone()
        if not found or not found[0].startswith(head.hash):
            yield _Fault(head.number, _CUT_OFF)


def _describe(connection: Connection, fault: _Fault) -> str:
    record = _("Row {row} of “{table}”").format(row=fault.row, table=fault.table)
    if condition := _REFERRAL_OF.get(fault.table):
        query = f"SELECT number FROM referrals WHERE {condition} LIMIT 1"
        with suppress(DatabaseError):  # a whole table may be gone
            record += "".join(f" ({number})" for (number,) in connection.execute(query, (fault.row,)))
    return _(fault.message).format(record=record, event=fault.event)
