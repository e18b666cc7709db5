"""The ways into a store: creating it, signing in, and recovery by the key."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from core.base.errors import InputError, NotAllowed, Refusal, Unwritable
from core.base.i18n import N_, _
from core.base.value import to_json
from core.records import chain, users
from core.records.attempts import guarded, take_unaudited, wrong_password
from core.records.backup import back_up_here
from core.records.backup_folder import BACKUP_FOLDER, check_backup_folder, mark_backup_folder
from core.records.clinic import Clinic, check_clinic
from core.records.clock import Clock, doubt, system_clock
from core.records.copying import new_store_file
from core.records.database import Database, is_sound
from core.records.folder import holds_records
from core.records.key_change import change_key_if_due
from core.records.key_files import FoundRing, find_ring, is_written_twice, write_ring
from core.records.keys import STRONG, Cost, Ring, new_recovery_key, new_ring
from core.records.lost_saves import LOST_SAVES, Loss, forget_confirmed, last_confirmed
from core.records.migrations import format_of, migrate, newest_format
from core.records.order import follow_built_in_models
from core.records.refusals import Damaged
from core.records.roles import Role, User
from core.records.store import NewStore, Store, put_setting
from core.records.users import check_password, check_user_name, find_user, list_users, put_password
from core.records.verify import known_loss

_QUICK_TO_CHECK = 16_000_000  # bytes
RECOVERY_USER = N_("Recovery key")


def create_store(
    folder: Path,
    clinic: Clinic,
    user: str,
    password: str,
    *,
    recovery_key: str = "",
    backups: Path | None = None,
    clock: Clock = system_clock,
    cost: Cost = STRONG,
) -> tuple[Store, str]:
    """Returns the first administrator's store, and the recovery key."""
    require_no_records(folder)
    user, recovery_key = user.strip(), recovery_key or new_recovery_key()
    check_clinic(clinic)
    check_user_name(user)
    check_password(password)
    if backups:
        check_backup_folder(backups)
    if found := doubt(clock(), None):
        raise found
    ring, key = new_ring(recovery_key, cost)
    ring, administrator = ring.with_password(key, user, password), User(1, user, Role.ADMINISTRATOR)
    if backups:
        mark_backup_folder(backups, ring.key_id)
    with new_store_file(folder, ring) as file, NewStore(Database(file, key), administrator, clock) as new:
        new.rows("PRAGMA journal_mode = WAL")
        migrate(new)
        with new.undated_write(N_("Created the records")) as write:
            write.insert("users", name=user, role=Role.ADMINISTRATOR)
            write.insert("clinics", details=to_json(clinic))
            if backups:
                put_setting(write, BACKUP_FOLDER, str(backups.resolve()))
        follow_built_in_models(new)
        require_no_records(folder)  # another window may have been quicker
    write_ring(folder, ring)
    return Store(Database(file, key), administrator, clock), recovery_key


def require_no_records(folder: Path) -> None:
    if holds_records(folder):
        raise Refusal(_("{folder} already holds a clinic's records.").format(folder=folder))


def sign_in(
    folder: Path,
    user: str,
    password: str,
    clock: Clock = system_clock,
    *,
    read_through: bool = True,
    any_format: bool = False,
) -> Store:
    """A caller that passes `read_through=False` looks for damage in a large store itself, while the user works.

    With `any_format`, an older store opens as it is if the disk has no room to upgrade it, so that it can be backed up.
    """
    found = find_ring(folder)
    name, key = unlock(folder, found.ring, user, password, clock)
    with opened(folder, found.ring, key, name, clock, read_through=read_through, any_format=any_format) as store:
        try:
            store.user = find_user(store, name)
        except InputError:
            raise wrong_password() from None
        if not store.user.active:
            raise NotAllowed(_("This user has been disabled."))
        _begin_turn(store, found, password)
    return store


def sign_in_to_verify(folder: Path, user: str, password: str, clock: Clock = system_clock) -> Store:
    """By the password alone, since her own row may be the one that was tampered with."""
    found = find_ring(folder)
    name, key = unlock(folder, found.ring, user, password, clock)
    with opened(folder, found.ring, key, name, clock, read_through=False, any_format=True) as store:
        _begin_turn(store, found, password)
    return store


def _begin_turn(store: Store, found: FoundRing, password: str) -> None:
    if found.was_damaged:
        store.notices.append(_("The key file was missing or damaged. A good copy was used, and nothing is lost."))
    with store.unless_unwritable():
        with store.undated_write(N_("Signed in")):
            for name, count in take_unaudited(store.folder).items():
                store.log(N_("Wrong passwords were tried"), detail=f"{name}: {count}")
            if found.was_damaged:
                store.log(N_("Mended the keys"))
            _bring_keys_up_to_date(store, password)
        change_key_if_due(store)
    if store.user.role is Role.ADMINISTRATOR and (advice := users.recovery_key_advice(store)):
        store.notices.append(advice)


def _bring_keys_up_to_date(store: Store, password: str = "") -> None:
    """Write again a key file that is damaged, and give a user of format 1 her public key while her password is here."""
    key, name, stored = store.database.key, store.user.name, store.ring()
    ring = stored.with_proofs(key)
    if stored.is_format_1 and _key_was_withdrawn(store):
        ring = users.needing_a_new_key(ring)
    if password and name in ring.users and ring.users[name].is_format_1:
        ring = ring.with_password(key, name, password)
    if not is_written_twice(store.folder, ring):
        write_ring(store.folder, ring)


def _key_was_withdrawn(store: Store) -> bool:
    """Format 1 kept its data key when a user was disabled or the recovery key was replaced."""
    query = "SELECT 1 FROM events WHERE action IN ('Disabled a user', 'Replaced the recovery key') LIMIT 1"
    return bool(store.value(query))


def unlock(folder: Path, ring: Ring, user: str, password: str, clock: Clock) -> tuple[str, bytes]:
    """The user's name as it is stored, and the data key. With no name given, it is the only or the first user."""
    name = ring.known_as(user) if user.strip() else next(iter(ring.users), None)
    if name is None:
        raise wrong_password()
    return name, guarded(folder, name, clock(), lambda: ring.unlock(name, password))


def recover(folder: Path, recovery_key: str, user: str, password: str, clock: Clock = system_clock) -> Store:
    """Give a user a new password, and sign her in. With no name given, it is the first administrator."""
    keys = find_ring(folder)
    check_password(password)
    if not (key := keys.ring.recover(recovery_key)):
        raise users.wrong_recovery_key()
    with opened(folder, keys.ring, key, RECOVERY_USER, clock) as store:
        first = min(list_users(store), key=lambda one: (one.role is not Role.ADMINISTRATOR, not one.active))
        found = find_user(store, user) if user.strip() else first
        with store.undated_write(N_("Reset a password"), detail=found.name) as write:
            write.update("users", found.id, active=1)
            _bring_keys_up_to_date(store)
            users.renew_recovery_slot(store, recovery_key)
            put_password(store, found.name, password)
        store.user = User(found.id, found.name, found.role)
        _begin_turn(store, keys, password)
    return store


@contextmanager
def opened(
    folder: Path,
    ring: Ring,
    key: bytes,
    name: str,
    clock: Clock,
    *,
    read_through: bool = True,
    any_format: bool = False,
) -> Iterator[Store]:
    """A sound store in today's format, which is closed again if the block fails. `name` has no rights yet."""
    file = ring.store_file(folder)
    if not file.exists():
        raise Damaged
    store = Store(Database(file, key), User(0, name, Role.CLERK), clock)
    try:
        _look_for_damage(store, read_through)
        with store.unless_unwritable():
            _look_for_lost_saves(store)
        try:
            _upgrade(store)
        except Unwritable as failure:
            if not any_format:
                message = _("The records need an upgrade first, but “mammoqueue backup” works without it. {cause}")
                raise Unwritable(message.format(cause=failure)) from None
            yield store
            return
        _follow_the_rules(store)
        yield store
    except BaseException:
        store.close()
        raise


def _look_for_damage(store: Store, read_through: bool) -> None:
    mark = store.database.damage_mark
    read_through = read_through or mark.exists() or store.database.file.stat().st_size <= _QUICK_TO_CHECK
    with store.database.connection() as connection:
        if not format_of(connection) or (read_through and not is_sound(connection)):
            raise Damaged
    with suppress(OSError):
        mark.unlink()  # a cable or a virus scanner failed us once, and the file is whole


def _look_for_lost_saves(store: Store) -> None:
    confirmed = last_confirmed(store.database.file)
    with store.reading() as connection:
        kept = chain.head(connection).number
    loss = known_loss(store)
    if confirmed > kept:
        loss = Loss(store.today(), confirmed - kept, kept)
    if loss and (warning := loss.warning(store.today())):
        store.notices.append(warning)
    if confirmed > kept:
        with store.undated_write(N_("Found that saves were lost"), detail=f"{kept + 1}-{confirmed}") as write:
            put_setting(write, LOST_SAVES, loss)
        forget_confirmed(store.database.file)


def _follow_the_rules(store: Store) -> None:
    """Rows that were tampered with must not keep `verify` out, so an error in reading them is passed over."""
    with suppress(ValueError, LookupError), store.unless_unwritable():
        follow_built_in_models(store)


def _upgrade(store: Store) -> None:
    with store.reading() as connection:
        found = format_of(connection)
    if found < newest_format():
        back_up_here(store, "upgrade")
        migrate(store)
