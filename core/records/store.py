"""One signed-in user's access to the records. It can be used from any thread."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import date, datetime
from functools import lru_cache
from typing import Any, Self, TypeVar, overload

import msgspec

from core.base.errors import InputError, NotAllowed, SurroundingsError, Unwritable
from core.base.i18n import N_, _, format_date
from core.base.value import to_json
from core.records import chain
from core.records.clinic import Clinic, check_clinic
from core.records.clock import Clock, doubt
from core.records.database import Connection, Database, Parameters, Row
from core.records.key_files import read_ring, write_ring
from core.records.keys import Ring
from core.records.lost_saves import note_confirmed
from core.records.numbers import fresh_numbers
from core.records.refusals import ClockInDoubt, Damaged, Replaced
from core.records.roles import GRANTS, Permission, Role, User
from core.records.search_index import index_patients
from core.records.writing import Transaction, Write
from core.triage.models import CbcModel, Models, UltrasoundModel, built_in

_T = TypeVar("_T")
Patients = int | Iterable[int] | None
ACTIVE_MODELS = "active_models"
_CONFIRMED_DATE = N_("Confirmed the date")


class Store:
    def __init__(self, database: Database, user: User, clock: Clock) -> None:
        self.database, self.user, self.clock = database, user, clock
        self.folder = database.file.parent
        self.numbers = fresh_numbers()
        self.notices: list[str] = []  # what the user should be told, though nothing was refused
        self._open = threading.local()
        self._told_unwritable = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def now(self) -> datetime:
        return self.clock()

    def today(self) -> date:
        return self.clock().date()

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        return self.database.rows(sql, parameters)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first cell of the first row, or None."""
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def stream(self, sql: str, parameters: Parameters = ()) -> Iterator[Row]:
        return self.database.stream(sql, parameters)

    def reading(self) -> AbstractContextManager[Connection]:
        """Every read in the block sees the records as of one moment. Write after the block, not in it."""
        return self.database.reading()

    def searching(self) -> AbstractContextManager[Connection]:
        """`reading`, for the search index. Inside a write, it also finds what that write has saved so far."""
        if transaction := getattr(self._open, "transaction", None):
            # They stay noted, since this indexing may be taken back with an inner write.
            index_patients(transaction.connection, transaction.to_reindex)
        return self.reading()

    def ring(self) -> Ring:
        return read_ring(self.folder)

    def take_notices(self) -> list[str]:
        notices, self.notices = self.notices, []
        return list(dict.fromkeys(notices))

    @property
    def clinic(self) -> Clinic:
        return decode_clinic(self.value("SELECT details FROM clinics ORDER BY id DESC LIMIT 1"))

    def set_clinic(self, clinic: Clinic) -> None:
        check_clinic(clinic)
        with self.write(N_("Changed the clinic's settings"), Permission.ADMINISTER, detail=to_json(clinic)) as write:
            write.insert("clinics", details=to_json(clinic))

    def models(self) -> Models:
        query = "SELECT details, (SELECT value FROM settings WHERE key = ?) FROM clinics ORDER BY id DESC LIMIT 1"
        return _models(*self.rows(query, (ACTIVE_MODELS,))[0])

    @overload
    def setting(self, key: str, kind: type[_T], default: _T) -> _T: ...
    @overload
    def setting(self, key: str, kind: object, default: object) -> Any: ...
    def setting(self, key: str, kind: object, default: object) -> Any:
        stored = self.value("SELECT value FROM settings WHERE key = ?", (key,))
        return default if stored is None else msgspec.json.decode(stored, type=kind)

    def set_setting(self, key: str, value: object, permission: Permission = Permission.ADMINISTER) -> None:
        with self.write(N_("Changed a setting"), permission, detail=f"{key}: {to_json(value)}"[:500]) as write:
            put_setting(write, key, value)

    def may(self, permission: Permission) -> bool:
        """Read afresh, so that disabling a user or changing her role takes effect in a window that is open."""
        role = self.value("SELECT role FROM users WHERE name = ? AND active", (self.user.name,))
        return permission in GRANTS.get(role, ())

    def require(self, permission: Permission) -> None:
        if self.may(permission):
            return
        if permission in GRANTS[Role.CLERK]:
            raise NotAllowed(_("This user has been disabled."))
        if permission in GRANTS[Role.CLINICIAN]:
            raise NotAllowed(_("Only a clinician or an administrator can do this."))
        raise NotAllowed(_("Only an administrator can do this."))

    def clock_doubt(self) -> ClockInDoubt | None:
        with self.database.connection() as connection:
            if found := doubt(self.now(), chain.last_believed_time(connection)):
                found.store = self
        return found

    def confirm_date(self, today: date) -> None:
        """A user's word that the clock is right, as after a long closure."""
        if today != self.today():
            message = _("This computer says that today is {today}, not {stated}. Correct its date.")
            raise InputError(message.format(today=format_date(self.today()), stated=format_date(today)))
        if found := self.clock_doubt():
            if not found.possible:
                raise found
            with self.undated_write(_CONFIRMED_DATE, detail=today.isoformat()):
                pass

    def log(self, action: str, *, patient: Patients = None, detail: str = "") -> None:
        """Audit something that changes no record, such as opening or printing one."""
        with self.unless_unwritable(), self.undated_write(action, patient=patient, detail=detail):
            pass

    @contextmanager
    def unless_unwritable(self) -> Iterator[None]:
        """For writes that only go with reading. A full or read-only disk must not keep a clinic from its list."""
        try:
            yield
        except Unwritable:
            if getattr(self._open, "locked", False):
                raise  # the save around it has failed too
            if not self._told_unwritable:
                self._told_unwritable = True
                message = _(
                    "The disk of {folder} is full, read-only or failing. The records can be read, but nothing can "
                    "be saved or audited. Copy a backup to another disk now."
                )
                self.notices.append(message.format(folder=self.folder))

    @contextmanager
    def write(
        self, action: str, permission: Permission, *, patient: Patients = None, detail: str = ""
    ) -> Iterator[Write]:
        """All of the block is saved and audited, or none of it. `action` is a phrase marked with N_."""
        with self.undated_write(action, patient=patient, detail=detail) as write:
            permitted = self._open.transaction.permitted
            if permission not in permitted:
                self.require(permission)
                if found := self.clock_doubt():
                    raise found
                permitted.add(permission)
            yield write

    @contextmanager
    def undated_write(self, action: str, *, patient: Patients = None, detail: str = "") -> Iterator[Write]:
        """A write that is open to every role and needs no right date. Its event says if the clock was in doubt."""
        with self._transaction() as transaction:
            write, position = Write(transaction, action, detail), len(transaction.writes)
            write.concern(*([patient] if isinstance(patient, int) else patient or ()))
            transaction.writes.append(write)
            if not position:
                yield write
                return
            transaction.connection.execute("SAVEPOINT nested")
            try:
                yield write
            except BaseException:
                del transaction.writes[position:]
                if transaction.connection.in_transaction:  # a full disk has rolled everything back already
                    transaction.connection.execute("ROLLBACK TO nested")
                    transaction.connection.execute("RELEASE nested")
                raise
            transaction.connection.execute("RELEASE nested")
            transaction.end_write(position, write)

    @contextmanager
    def _transaction(self) -> Iterator[Transaction]:
        if outer := getattr(self._open, "transaction", None):
            yield outer
            return
        with ExitStack() as undo:
            with self.locked() as connection:
                self._open.transaction = transaction = Transaction(connection, undo)
                try:
                    yield transaction
                    self._seal(transaction)
                finally:
                    self._open.transaction = None
            undo.pop_all()

    def change_keys(self, change: Callable[[Ring], Ring]) -> None:
        """Inside a write, whose lock keeps two changes apart. If that write is not saved, the old keys come back."""
        old = self.ring().with_proofs(self.database.key)
        new = change(old)

        def put_back() -> None:
            if self.ring() == new:
                write_ring(self.folder, old)

        self._open.transaction.undo.callback(put_back)
        write_ring(self.folder, new)

    @contextmanager
    def locked(self) -> Iterator[Connection]:
        """Hold off every other writer, in any process, and commit at the end."""
        database = self.database
        with database.connection() as connection:
            if connection.in_transaction:
                yield connection
                return
            if database.damage_mark.exists():
                raise Damaged
            connection.execute("BEGIN IMMEDIATE")
            self._open.locked = True
            try:
                self.require_in_use(database)
                yield connection
                last_event = chain.head(connection).number
                connection.commit()
            finally:
                self._open.locked = False
                connection.rollback()
            if not database.empty_log(connection):
                note_confirmed(database.file, last_event)

    def was_replaced(self) -> bool:
        """By a restore, or by a change of key in another window."""
        return self.ring().store_file(self.folder) != self.database.file

    def require_in_use(self, database: Database) -> None:
        """Once another file has taken over, a save into this one would be lost."""
        if database is not self.database:  # this window changed the key while the save waited for the lock
            raise SurroundingsError(_("The records are busy with other work. Nothing was saved: try again shortly."))
        if not self.was_replaced():
            return
        if self.user.id and self.user.name not in self.ring().users:
            raise NotAllowed(_("This user has been disabled."))
        raise Replaced

    def _seal(self, transaction: Transaction) -> None:
        index_patients(transaction.connection, transaction.to_reindex)
        now, changes = self.now(), transaction.changes()
        doubted = next(transaction.deeds()).action != _CONFIRMED_DATE and self.clock_doubt() is not None
        chain.append(transaction.connection, now, doubted, self.user.name, transaction.deeds(), changes)


class NewStore(Store):
    """A store that is being built or restored, which the key ring does not name yet."""

    def was_replaced(self) -> bool:
        return False


def put_setting(write: Write, key: str, value: object) -> None:
    if found := write.connection.execute("SELECT id FROM settings WHERE key = ?", (key,)).fetchone():
        write.update("settings", found[0], value=to_json(value))
    else:
        write.insert("settings", key=key, value=to_json(value))


@lru_cache(maxsize=64)
def decode_clinic(details: str) -> Clinic:
    return msgspec.json.decode(details, type=Clinic)


@lru_cache(maxsize=4)
def _models(clinic: str, active: str | None) -> Models:
    ultrasound, cbc = msgspec.json.decode(active or "[null,null]", type=tuple[UltrasoundModel | None, CbcModel | None])
    own = built_in()
    return Models(decode_clinic(clinic).rules(), own.published, ultrasound or own.published, cbc or own.cbc)
