"""The only way to change a table: each change is noted for the audit chain as it is made."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import msgspec

from core.records.chain import Change, Deed, digests, digests_from
from core.records.database import Connection
from core.records.roles import Permission

_NO_ROW = b""


_unpack_deed = msgspec.msgpack.Decoder(Deed).decode


def _next_id(connection: Connection, table: str) -> int:
    return int(connection.execute(f"SELECT ifnull(max(id), 0) + 1 FROM {table}").fetchone()[0])


class Transaction:
    """The writes that will be committed together, and what each touched row held before them.

    `undo` is run if they are not committed, to take back what was changed outside the database.
    """

    def __init__(self, connection: Connection, undo: ExitStack) -> None:
        self.connection, self.undo = connection, undo
        # In the order in which they began. One that has ended is packed, since an import may make 400,000.
        self.writes: list[Write | bytes] = []
        self.permitted: set[Permission] = set()  # checked already, together with the clock
        self.to_reindex: set[int] = set()  # patients
        self._before: dict[str, dict[int, bytes]] = {}
        # Every row from this id on is new, and held nothing before. An entry for each would fill an import's memory.
        self._first_new: dict[str, int] = {}

    def end_write(self, position: int, write: "Write") -> None:
        self.writes[position] = msgspec.msgpack.encode(write.deed())

    def deeds(self) -> Iterator[Deed]:
        for write in self.writes:
            if isinstance(write, bytes):
                yield _unpack_deed(write)
            else:
                yield write.deed()

    def touch(self, table: str, ids: Iterable[int]) -> None:
        """Call it before these rows are added, changed or deleted."""
        if table not in self._before:
            self._before[table] = {}
            self._first_new[table] = _next_id(self.connection, table)
        before, first_new = self._before[table], self._first_new[table]
        not_yet_noted = [row for row in ids if row < first_new and row not in before]
        if not_yet_noted:
            before |= dict.fromkeys(not_yet_noted, _NO_ROW)
            before |= digests(self.connection, table, not_yet_noted)

    def changes(self) -> Iterator[Change]:
        for table, before in self._before.items():
            after = digests(self.connection, table, before)
            for row, old in before.items():
                new = after.get(row, _NO_ROW)
                if new != old:
                    yield table, row, old, new
            for row, new in digests_from(self.connection, table, self._first_new[table]):
                yield table, row, _NO_ROW, new


class Write:
    """One audited action. Table and column names come from the program, never from a user."""

    def __init__(self, transaction: Transaction, action: str, detail: str) -> None:
        self._transaction, self.connection = transaction, transaction.connection
        self.action, self.detail = action, detail
        self.patients: list[int] = []

    def deed(self) -> Deed:
        return Deed(self.action, self.detail, self.patients)

    def concern(self, *patients: int) -> None:
        """List the event in these patients' audit trails."""
        self.patients.extend(patients)

    def reindex(self, patients: Iterable[int]) -> None:
        """What they can be searched by has changed. They are indexed together as the transaction ends."""
        self._transaction.to_reindex.update(patients)

    def next_id(self, table: str) -> int:
        return _next_id(self.connection, table)

    def insert(self, table: str, /, **columns: object) -> int:
        """Returns the new row's id, which is the next free one unless the columns give it."""
        row_id = columns.pop("id", None)
        row_id = row_id if isinstance(row_id, int) else self.next_id(table)
        self._insert(table, tuple(columns), [(row_id, *columns.values())])
        return row_id

    def insert_many(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> range:
        first = self.next_id(table)
        numbered = [(row_id, *row) for row_id, row in enumerate(rows, first)]
        self._insert(table, columns, numbered)
        return range(first, first + len(numbered))

    def _insert(self, table: str, columns: Sequence[str], numbered: Sequence[Sequence[Any]]) -> None:
        if not numbered:
            return
        self._transaction.touch(table, (row[0] for row in numbered))
        names = "".join(f', "{column}"' for column in columns)
        self.connection.executemany(f"INSERT INTO {table} (id{names}) VALUES (?{', ?' * len(columns)})", numbered)

    def update(self, table: str, row_id: int, /, **columns: object) -> None:
        self.update_many(table, tuple(columns), [(row_id, *columns.values())])

    def update_many(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Each row is an id and then the columns' values."""
        listed = list(rows)
        if not listed:
            return
        self._transaction.touch(table, (row[0] for row in listed))
        settings = ", ".join(f'"{column}" = ?{position}' for position, column in enumerate(columns, 2))
        self.connection.executemany(f"UPDATE {table} SET {settings} WHERE id = ?1", listed)

    def delete(self, table: str, row_id: int) -> None:
        self._transaction.touch(table, [row_id])
        self.connection.execute(f"DELETE FROM {table} WHERE id = ?", (row_id,))
