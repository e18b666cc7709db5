"""Connections to the encrypted file, and plain words for the ways in which it fails."""

import re
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.base.errors import Refusal, SurroundingsError, Unwritable
from core.base.i18n import _
from core.records.refusals import Damaged, Replaced

if TYPE_CHECKING:
    import sqlite3 as sqlcipher  # the same interface, with type annotations
else:
    from sqlcipher3 import dbapi2 as sqlcipher

Connection = sqlcipher.Connection
DatabaseError = sqlcipher.DatabaseError
is_complete_statement = sqlcipher.complete_statement
Row = tuple[Any, ...]
Parameters = Sequence[object] | Mapping[str, object]

BUSY_SECONDS = 15.0
# Of decrypted pages, for each connection. The desktop has up to five, on a PC that may have only 2 GB.
_CACHE_KIB = 24_000
_ERROR, _BUSY, _LOCKED, _READONLY, _IOERR, _CORRUPT, _FULL, _CANTOPEN, _NOTADB = 1, 5, 6, 8, 10, 11, 13, 14, 26

sqlcipher.register_adapter(date, date.isoformat)


def connect(file: Path, key: bytes) -> Connection:
    """Open a file that exists: a missing store must never be replaced by an empty one."""
    return _connect(file, key, "mode=rw")


def _connect_to_read(file: Path, key: bytes) -> Connection:
    """For a full or read-only disk, where SQLite cannot make the files that it shares between connections."""
    if not file.with_name(f"{file.name}-wal").exists():
        return _connect(file, key, "mode=ro&immutable=1")
    # The log may hold saves, so it must be read. In exclusive mode, with no locks, SQLite indexes it in memory.
    no_locks = "win32-none" if sys.platform == "win32" else "unix-none"
    return _connect(file, key, f"mode=ro&vfs={no_locks}", locking="EXCLUSIVE")


def _connect(file: Path, key: bytes, options: str, locking: str = "NORMAL") -> Connection:
    # SQLite takes a Windows share's server as part of the path, and refuses it as the URI's authority.
    uri = re.sub("^file://(?!/)", "file:////", file.absolute().as_uri()) + f"?{options}"
    connection = sqlcipher.connect(uri, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    try:
        connection.executescript(f"""
            PRAGMA cipher_log_level = NONE;
            PRAGMA key = "x'{key.hex()}'";
            PRAGMA locking_mode = {locking};
            PRAGMA synchronous = FULL;
            PRAGMA fullfsync = ON;
            PRAGMA temp_store = MEMORY; -- SQLCipher does not encrypt temporary files
            PRAGMA cache_size = -{_CACHE_KIB};
            PRAGMA journal_size_limit = 8000000;
            PRAGMA foreign_keys = ON;
        """)
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def indexes_set_aside(connection: Connection, table: str, needed: Collection[str]) -> Iterator[None]:
    """For adding very many rows: building an index afterwards is far quicker than keeping it in order all along.

    In the block, the table has only its unique indexes and those `needed`. It must be inside a transaction, whose
    rollback brings the others back if the block fails.
    """
    query = "SELECT name, sql FROM sqlite_schema WHERE tbl_name = ? AND sql LIKE 'CREATE INDEX%' ORDER BY rowid"
    indexes = connection.execute(query, (table,)).fetchall()
    for name, _definition in indexes:
        if name not in needed:
            connection.execute(f"DROP INDEX {name}")
    yield
    # All are built again in their old order, because SQLite chooses between two equally good ones by that order.
    for name, definition in indexes:
        connection.execute(f"DROP INDEX IF EXISTS {name}")
        connection.execute(definition)


def is_sound(connection: Connection) -> bool:
    """Read every page, which checks its authentication code too."""
    try:
        return connection.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]
    except DatabaseError as error:
        if _code(error) in (_ERROR, _CORRUPT, _NOTADB):
            return False
        raise


def _code(error: DatabaseError) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _refusal(error: DatabaseError, folder: Path) -> Refusal | None:
    code = _code(error)
    # SQLCipher reports a page that fails its authentication as a bare error, with no more said.
    if code in (_CORRUPT, _NOTADB) or (code == _ERROR and str(error) == "SQL logic error"):
        return Damaged()
    if code in (_BUSY, _LOCKED):
        return SurroundingsError(_("The records are busy with other work. Nothing was saved: try again shortly."))
    if code == _FULL:
        return Unwritable(_("The disk is full. Nothing was saved: make room on it and try again."))
    if code in (_READONLY, _CANTOPEN, _IOERR):
        message = _("{folder} cannot be written: it is read-only, or its disk is full or failing. Nothing was saved.")
        return Unwritable(message.format(folder=folder))
    return None


@contextmanager
def plainly(folder: Path) -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        raise _refusal(error, folder) or error from None


class Database:
    """Lends each thread a connection, so that a screen can read while an import writes."""

    def __init__(self, file: Path, key: bytes) -> None:
        self.file, self.key = file, key
        self.damage_mark = file.with_suffix(".damaged")
        self._idle: list[Connection] = []
        self._held = threading.local()
        self._closed = False
        self._log_holds_saves = False

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """The connection that this thread holds already, or else one that it holds for the block."""
        if held := getattr(self._held, "connection", None):
            with plainly(self.file.parent):
                yield held
            return
        with self.borrowed() as connection:
            self._held.connection = connection
            try:
                yield connection
            finally:
                self._held.connection = None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.connection() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN")
            try:
                yield connection
            finally:
                connection.rollback()

    @contextmanager
    def borrowed(self) -> Iterator[Connection]:
        try:
            with plainly(self.file.parent):
                connection, release = self._take()
                try:
                    yield connection
                except (DatabaseError, SurroundingsError):
                    connection.close()  # SQLCipher keeps a connection in its failed state
                    raise
                except BaseException:
                    release(connection)
                    raise
                release(connection)
        except Damaged:
            with suppress(OSError):
                self.damage_mark.touch(0o600)
            raise

    def _take(self) -> tuple[Connection, Callable[[Connection], None]]:
        """A connection, and what to do with it afterwards."""
        with suppress(IndexError):
            return self._idle.pop(), self._give_back  # the last one used has the decrypted pages in its cache
        try:
            with plainly(self.file.parent):
                return connect(self.file, self.key), self._give_back
        except Unwritable:
            if not self.file.exists():
                raise Replaced from None
            # It is not kept, so that saving works again as soon as the disk does.
            return _connect_to_read(self.file, self.key), Connection.close

    def empty_log(self, connection: Connection) -> bool:
        """Move all saves from the -wal file into the store's own, so that losing that file loses nothing.

        It never waits. False if a reader or a full disk holds the move back; it is tried again after each read.
        """
        try:
            connection.execute("PRAGMA busy_timeout = 0")
            try:
                blocked, _pages, _moved = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            finally:
                connection.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")
        except DatabaseError:
            blocked = True
        self._log_holds_saves = bool(blocked)
        return not blocked

    def require_sound(self) -> None:
        """On a connection of its own, since pages in a cache say nothing about the disk."""
        fresh = Database(self.file, self.key)
        with closing(fresh), fresh.borrowed() as connection:
            if not is_sound(connection):
                raise Damaged

    def rows(self, sql: str, parameters: Parameters) -> list[Row]:
        held: Connection | None = getattr(self._held, "connection", None)
        if held is None:
            with self.connection() as connection:
                return connection.execute(sql, parameters).fetchall()
        # This does the same as the lines above, which take longer than a small query. An import makes a million.
        try:
            return held.execute(sql, parameters).fetchall()
        except DatabaseError as error:
            raise _refusal(error, self.file.parent) or error from None

    def stream(self, sql: str, parameters: Parameters) -> Iterator[Row]:
        if held := getattr(self._held, "connection", None):
            yield from held.execute(sql, parameters)
            return
        with self.borrowed() as connection:
            yield from connection.execute(sql, parameters)

    def _give_back(self, connection: Connection) -> None:
        if connection.in_transaction:
            connection.rollback()
        if self._log_holds_saves:
            self.empty_log(connection)
        self._idle.append(connection)
        if self._closed:
            self.close()

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()
