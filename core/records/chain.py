"""The audit chain. Each event's hash covers the one before it, and a digest of each row that it wrote."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import NamedTuple

import msgspec

from core.base.i18n import N_
from core.base.value import Value
from core.records.database import Connection, Row

# The chain itself, half-typed forms and the search index hold no record.
_UNCHAINED = ("events", "event_patients", "drafts", "search", "search_*", "sqlite_*")

# For each table: a row's id, and its digests before and after. A row that did not exist has an empty digest.
# With the digest before, a later honest write to a row cannot hide that someone had tampered with it.
Changes = dict[str, list[tuple[int, bytes, bytes]]]
# One of those rows, with its table in front.
Change = tuple[str, int, bytes, bytes]

_pack = msgspec.msgpack.encode
# A long import's changes are spread over several events, so that writing or checking one takes little memory.
_MOST_CHANGES = 20_000
_CONTINUED = N_("More rows of the action before")


class Deed(NamedTuple):
    """What a write's audit event says."""

    action: str
    detail: str
    patients: list[int]


class Head(Value, frozen=True):
    """The end of the chain. Kept elsewhere, it shows whether the chain was later cut or rewritten."""

    number: int = 0
    hash: bytes = b""

    def __str__(self) -> str:
        return f"{self.number}:{self.hash[:10].hex()}"


def chained_tables(connection: Connection) -> list[str]:
    others = " AND name NOT GLOB ?" * len(_UNCHAINED)
    query = f"SELECT name FROM sqlite_schema WHERE type = 'table' {others} ORDER BY name"
    return [name for (name,) in connection.execute(query, _UNCHAINED)]


def digests(connection: Connection, table: str, ids: Collection[int] | None = None) -> dict[int, bytes]:
    """Rows are read back, so that the digest covers what is stored and not what was meant."""
    query = f'SELECT id, * FROM "{table}"'
    if ids is None:
        rows = connection.execute(query)
    else:
        rows = connection.execute(f"{query} WHERE id IN (SELECT value FROM json_each(?))", (json.dumps(list(ids)),))
    return {row[0]: _digest(row) for row in rows}


def digests_from(connection: Connection, table: str, first_id: int) -> Iterator[tuple[int, bytes]]:
    for row in connection.execute(f'SELECT id, * FROM "{table}" WHERE id >= ?', (first_id,)):
        yield row[0], _digest(row)


def _digest(row: Row) -> bytes:
    return hashlib.sha256(_pack(row)).digest()[:16]


def event_hash(previous: bytes, fields: Iterable[object], patients: list[int], changes: bytes) -> bytes:
    return hashlib.sha256(_pack((previous, *fields, patients, changes))).digest()


def head(connection: Connection) -> Head:
    last = connection.execute("SELECT id, CAST(hash AS BLOB) FROM events ORDER BY id DESC LIMIT 1").fetchone()
    return Head(*last) if last else Head()


def last_number(connection: Connection) -> int:
    """The highest number ever given, though its event may have been removed."""
    query = "SELECT max(seq, (SELECT ifnull(max(id), 0) FROM events)) FROM sqlite_sequence WHERE name = 'events'"
    found = connection.execute(query).fetchone()
    return int(found[0]) if found else head(connection).number


def last_believed_time(connection: Connection) -> datetime | None:
    for (at,) in connection.execute("SELECT at FROM events WHERE NOT doubted ORDER BY id DESC"):
        try:
            return datetime.fromisoformat(at)
        except (TypeError, ValueError):
            continue  # tampered with: `verify` must still be able to sign in and say so
    return None


def append(
    connection: Connection, at: datetime, doubted: bool, user: str, deeds: Iterable[Deed], changes: Iterable[Change]
) -> None:
    """An event for each deed. The first answers for all the changed rows."""
    number, last_hash = last_number(connection), head(connection).hash
    when = at.isoformat(timespec="seconds")
    for deed, its_changes in _events(iter(deeds), iter(changes)):
        number += 1
        fields = (number, when, int(doubted), user, deed.action, deed.detail)
        patients, packed = sorted(set(deed.patients)), _pack(its_changes)
        last_hash = event_hash(last_hash, fields, patients, packed)
        connection.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*fields, last_hash, packed))
        connection.executemany("INSERT INTO event_patients VALUES (?, ?)", ((number, patient) for patient in patients))


def _events(deeds: Iterator[Deed], changes: Iterator[Change]) -> Iterator[tuple[Deed, Changes]]:
    yield next(deeds), _next_changes(changes)
    while more := _next_changes(changes):
        yield Deed(_CONTINUED, "", []), more
    for deed in deeds:
        yield deed, {}


def _next_changes(changes: Iterator[Change]) -> Changes:
    by_table: Changes = {}
    for table, row, before, after in islice(changes, _MOST_CHANGES):
        by_table.setdefault(table, []).append((row, before, after))
    return by_table
