"""Copying the store's file page by page, for a backup, a restore or a change of key."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from core.base.errors import SurroundingsError, Unwritable
from core.base.files import writing_to
from core.base.i18n import _
from core.base.progress import Progress
from core.records import chain
from core.records.database import Database, DatabaseError, connect, is_sound, plainly
from core.records.folder import holds_records
from core.records.key_files import find_ring
from core.records.keys import Ring
from core.records.refusals import Damaged

_PAGES_A_STEP = 2000


def copy_records(source: Database, target: Path, key: bytes, progress: Progress) -> chain.Head:
    """Write the records to a new file under `key`, and read it through. Returns the head of its audit chain."""

    def report(_status: int, left: int, pages: int) -> None:
        progress(pages - left, 2 * pages)

    with writing_to(target.parent):
        target.touch(0o600)
    with source.reading() as connection:
        head = chain.head(connection)
        with plainly(target.parent), closing(connect(target, key)) as copy:
            copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            try:
                connection.backup(copy, pages=_PAGES_A_STEP, progress=report)
            except DatabaseError as error:
                # This error carries no code, and does not say which of the two files failed.
                source.require_sound()
                message = _("{file} could not be written: {cause}.")
                raise Unwritable(message.format(file=target.parent, cause=error)) from error
    with plainly(target.parent), closing(connect(target, key)) as reopened:
        sound = is_sound(reopened) and chain.head(reopened) == head
    if not sound:
        source.require_sound()
        raise misread(target.parent)
    return head


def misread(target: Path) -> SurroundingsError:
    return SurroundingsError(_("{file} did not read back as it was written. Try another disk.").format(file=target))


def flush(file: Path) -> None:
    """Only while no connection has it open: on Linux, closing a file drops all of this program's locks on it."""
    with writing_to(file.parent), file.open("rb+") as written:
        os.fsync(written.fileno())


@contextmanager
def new_store_file(folder: Path, ring: Ring) -> Iterator[Path]:
    """The empty file that `ring` names. It goes again if the block fails before that ring is written.

    Only its owner can read it, and SQLite gives its own files beside it the same permissions.
    """
    file = ring.store_file(folder)
    with writing_to(folder):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        file.touch(0o600, exist_ok=False)
    try:
        yield file
    except BaseException:
        if file != file_in_use(folder):
            remove_store_file(file)
        raise


def file_in_use(folder: Path) -> Path | None:
    if not holds_records(folder):
        return None
    try:
        return find_ring(folder).ring.store_file(folder)
    except Damaged:
        return None


def remove_store_file(file: Path) -> None:
    """With the files that belong to it. Windows keeps one that another program still has open."""
    with suppress(OSError):
        file.unlink()
        for companion in file.parent.glob(f"{file.stem}.*"):
            companion.unlink()
