"""Writing a file so that it is whole or absent, and readable by its owner only."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, Literal, TextIO, overload

from core.base.errors import SurroundingsError, Unwritable
from core.base.i18n import _

_UNFINISHED = ".mammoqueue-part"
_ABANDONED_AFTER_SECONDS = 3600
_RENAME_TRIES, _RENAME_PAUSE_SECONDS = 10, 0.05
_NEW_FILE = os.O_RDWR | os.O_CREAT | os.O_EXCL


class Part:
    """A file being written, which the system removes if the program is killed. It is opened as a Path is."""

    def __init__(self, handle: int) -> None:
        self._handle = handle

    @overload
    def open(self, mode: Literal["rb", "wb"]) -> BinaryIO: ...
    @overload
    def open(self, mode: Literal["w"], encoding: str, newline: str | None = None) -> TextIO: ...
    def open(self, mode: str, encoding: str | None = None, newline: str | None = None) -> IO[Any]:
        os.lseek(self._handle, 0, os.SEEK_SET)
        if "w" in mode:
            os.ftruncate(self._handle, 0)
        return os.fdopen(self._handle, mode, encoding=encoding, newline=newline, closefd=False)

    def write_bytes(self, content: bytes) -> None:
        with self.open("wb") as file:
            file.write(content)


@contextmanager
def replacing(target: Path) -> Iterator[Part | Path]:
    """Yield an empty file, which takes the place of `target` once it is safely on disk. A link is followed.

    Until it is whole it has no lasting name, so a killed export leaves no patient's details behind.
    """
    with writing_to(target):
        if is_stream(target):
            yield target
            return
        real = Path(os.path.realpath(target))
        handle = _open_nameless(real)
        try:
            yield Part(handle)
            with scratch_beside(real) as named:
                _give_name(handle, named)
                _put_in_place(named, real)
        finally:
            os.close(handle)


@contextmanager
def replacing_by_name(target: Path) -> Iterator[Path]:
    """As `replacing`, for encrypted content that is read back by its path. A kill can leave the unfinished file."""
    with writing_to(target):
        if is_stream(target):
            yield target
            return
        real = Path(os.path.realpath(target))
        with scratch_beside(real) as named:
            named.touch(0o600, exist_ok=False)
            yield named
            _put_in_place(named, real)


def write_whole(target: Path, content: bytes) -> None:
    with replacing(target) as part:
        part.write_bytes(content)


@contextmanager
def writing_to(target: Path) -> Iterator[None]:
    """Tell a failure of the disk in plain words."""
    try:
        yield
    except OSError as error:
        message = _("{file} could not be written: {cause}.")
        raise Unwritable(message.format(file=target, cause=error.strerror or error)) from error


@contextmanager
def scratch_beside(file: Path) -> Iterator[Path]:
    """An unused name in the same folder. Whatever bears it is removed after the block.

    The tempfile module is avoided: on Windows it tries for hours in a folder that refuses writes.
    """
    _remove_abandoned(file.parent)
    scratch = _unused_name(file)
    try:
        yield scratch
    finally:
        with suppress(OSError):
            scratch.unlink()


def _unused_name(beside: Path) -> Path:
    return beside.parent / f"{secrets.token_hex(6)}{_UNFINISHED}"


def _remove_abandoned(folder: Path) -> None:
    """Remove what a kill or a power cut left. A younger file may belong to work that is still running."""
    with suppress(OSError):
        for left in folder.glob(f"{'[0-9a-f]' * 12}{_UNFINISHED}*"):
            if abs(time.time() - left.stat().st_mtime) > _ABANDONED_AFTER_SECONDS:
                left.unlink()


def _open_nameless(beside: Path) -> int:
    name = _unused_name(beside)
    if sys.platform == "win32":
        return os.open(name, _NEW_FILE | os.O_BINARY | os.O_TEMPORARY, 0o600)
    if sys.platform == "linux":
        with suppress(OSError):  # the FAT format of most sticks has no such files
            return os.open(beside.parent, os.O_RDWR | os.O_TMPFILE, 0o600)
    handle = os.open(name, _NEW_FILE, 0o600)
    name.unlink()
    return handle


def _give_name(handle: int, name: Path) -> None:
    """Linux can name the file itself. Elsewhere its content is copied."""
    if sys.platform == "linux":
        os.fsync(handle)  # the slow step, done while a kill still leaves nothing
        with suppress(OSError):
            # Python follows the link in /proc only if it is given a folder's handle, which a full path ignores.
            os.link(f"/proc/self/fd/{handle}", name, src_dir_fd=handle)
            return
    name.touch(0o600, exist_ok=False)
    with Part(handle).open("rb") as source, name.open("wb") as copy:
        shutil.copyfileobj(source, copy)


def _put_in_place(written: Path, target: Path) -> None:
    with written.open("rb+") as file:
        os.fsync(file.fileno())
    # Windows refuses to replace an open file. A virus scanner lets go in a moment; a spreadsheet program does not.
    for _try in range(_RENAME_TRIES):
        try:
            written.replace(target)
        except PermissionError:
            if not target.is_file():
                raise
            time.sleep(_RENAME_PAUSE_SECONDS)
        else:
            _sync_folder(target.parent)
            return
    message = _("{file} is open in another program, or is read-only. Close it there, or choose another name.")
    raise SurroundingsError(message.format(file=target))


def is_stream(target: Path) -> bool:
    """A pipe, a device, or a name such as /dev/stdout for a file that is open. These are written to, never replaced."""
    if target.is_symlink() and target.absolute().parts[1] in ("dev", "proc"):
        return True
    return target.exists() and not target.is_file() and not target.is_dir()


def _sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut. Windows and some disks cannot, and the file is in place either way."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
