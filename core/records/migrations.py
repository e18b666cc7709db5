"""The store's format. Format N is reached by running every file of resources/schema/N/ on format N - 1."""

from collections.abc import Iterator

from core import RESOURCES
from core.base.errors import Refusal
from core.base.i18n import N_, _
from core.records import chain
from core.records.database import Connection, is_complete_statement
from core.records.folding import fold
from core.records.signing_keys import add_first_key
from core.records.store import Store

SCHEMA = RESOURCES / "schema"


def newest_format() -> int:
    return max(int(step.name) for step in SCHEMA.iterdir() if step.name.isdecimal())


def format_of(connection: Connection) -> int:
    found = int(connection.execute("PRAGMA user_version").fetchone()[0])
    if found > newest_format():
        raise Refusal(_("These records were written by a newer MammoQueue. Install that one to open them."))
    return found


def migrate(store: Store, first_data_key: bytes = b"") -> None:
    """All the steps to today's format are one transaction, so a kill leaves the old format or the new.

    `first_data_key` is the key that restored records had in their backup.
    """
    with store.locked() as connection:
        found, newest = format_of(connection), newest_format()
        if found == newest:
            return
        before = _all_digests(connection)
        connection.create_function("fold", 1, fold)  # for the steps that fill a search index
        for step in range(found + 1, newest + 1):
            for statement in _statements(step):
                connection.execute(statement)
        if found < 2:
            add_first_key(connection, first_data_key or store.database.key)
        connection.execute(f"PRAGMA user_version = {newest}")
        changes = _differences(before, _all_digests(connection))
        now, doubted = store.now(), store.clock_doubt() is not None
        deed = chain.Deed(N_("Set the format"), str(newest), [])
        chain.append(connection, now, doubted, store.user.name, [deed], changes)


def _statements(step: int) -> Iterator[str]:
    """One at a time, because running a whole script would commit half-way. The other parts build on records.sql."""
    for file in sorted((SCHEMA / str(step)).glob("*.sql"), key=lambda file: (file.stem != "records", file.stem)):
        statement = ""
        for line in file.read_text(encoding="utf-8").splitlines(keepends=True):
            statement += line
            if is_complete_statement(statement):
                yield statement
                statement = ""
        yield statement


def _all_digests(connection: Connection) -> dict[str, dict[int, bytes]]:
    return {table: chain.digests(connection, table) for table in chain.chained_tables(connection)}


def _differences(before: dict[str, dict[int, bytes]], after: dict[str, dict[int, bytes]]) -> Iterator[chain.Change]:
    for table in sorted(before | after):
        old, new = before.get(table, {}), after.get(table, {})
        for row in old | new:
            if old.get(row) != new.get(row):
                yield table, row, old.get(row, b""), new.get(row, b"")
