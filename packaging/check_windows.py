"""The Windows installer's test under Wine: install, first run, every command, the window, upgrade and removal."""

import shutil
import subprocess
import time
from pathlib import Path

from main_job import command_line, folder_contents, require, run
from window_job import Screen, assess_and_print, look_at_first_run, open_every_screen, require_saved, window_manager
from wine import PYTHON, PYTHONS_LIBRARIES, Wine

_INSTALLER = r"C:\stick\setup.exe"
_PROGRAM = r"C:\users\root\AppData\Local\Programs\MammoQueue"
_WORK = "/root/.wine/drive_c/stick"
_REFUSED = 2
_PATIENCE_SECONDS = 60


class WindowsPc:
    def __init__(self, wine: Wine) -> None:
        self.wine = wine
        self.stick = wine.drive_c / "stick"
        self.user = wine.drive_c / "users/root"
        self.program = self.user / "AppData/Local/Programs/MammoQueue"
        self.records = self.user / "AppData/Local/MammoQueue"

    def install(self, code: int = 0) -> None:
        self.wine.run(_INSTALLER, "/S", code=code)

    def remove(self) -> None:
        self.wine.run(rf"{_PROGRAM}\uninstall.exe", "/S")
        self.wine.wait_until_idle()  # the uninstaller hands over to a copy of itself, and ends at once

    def mammoqueue(self, *words: str, code: int = 0) -> str:
        return run(self._command(*words), code=code)

    def refusal(self, *words: str) -> str:
        """The message of a command that must give up, and not go on trying."""
        return run(["timeout", _PATIENCE_SECONDS, *self._command(*words)], code=_REFUSED)

    def _command(self, *words: str) -> list[str]:
        return self.wine.command(rf"{_PROGRAM}\mammoqueue.exe", *words, folder=_WORK)

    def open_desktop(self, language: str, *words: str) -> subprocess.Popen[bytes]:
        desktop = rf"{_PROGRAM}\mammoqueue-desktop.exe"
        return subprocess.Popen(self.wine.command(desktop, *words, folder=_WORK, MAMMOQUEUE_LANGUAGE=language))


def check_installer(wine: Wine, installer: Path, screen: Screen) -> None:
    pc = WindowsPc(wine)
    pc.stick.mkdir()
    shutil.copyfile(installer, pc.stick / "setup.exe")
    _install_on_an_old_windows(pc)
    pc.install()
    require(list(pc.user.rglob("Start Menu/**/MammoQueue.lnk")), "there is a Start menu entry")
    with window_manager():
        with screen.showing(pc.open_desktop("")):
            look_at_first_run(screen)
            pc.install(code=_REFUSED)
            require((pc.program / "_internal").exists(), "an upgrade is refused while the program is open")
        command_line(pc.mammoqueue, pc.stick, trains="-train-" in installer.name)
        _write_to_a_locked_stick(pc)
        _save_over_an_open_file(pc)
        _assess_and_shut_down(pc, screen)
        require_saved(pc.mammoqueue("queue"), pc.stick / "window.pdf")
        require("image" in run(["pdfimages", "-list", _printed_page(wine)]), "the printer got her slip")
        with screen.showing(pc.open_desktop("th", "--demo")):
            open_every_screen(screen)
    _upgrade_and_remove(pc)


def _install_on_an_old_windows(pc: WindowsPc) -> None:
    pc.wine.run("winecfg", "-v", "win81")
    pc.install(code=_REFUSED)
    require(not pc.program.exists(), "nothing is installed on Windows 8.1")
    pc.wine.run("winecfg", "-v", "win10")


def _assess_and_shut_down(pc: WindowsPc, screen: Screen) -> None:
    """The window is never closed. Windows ends it, as when somebody shuts the PC down at the end of the day."""
    desktop = pc.open_desktop("")
    try:
        assess_and_print(screen, r"C:\stick\window.pdf")
        backups_before = set(pc.records.glob("backups/*.mqbackup"))
        pc.wine.run("wineboot", "--end-session")
        desktop.wait(_PATIENCE_SECONDS)
    finally:
        desktop.kill()
    require(set(pc.records.glob("backups/*.mqbackup")) - backups_before, "shutting Windows down makes a backup")


def _write_to_a_locked_stick(pc: WindowsPc) -> None:
    locked = pc.stick / "locked"
    locked.mkdir()
    run(["mount", "-t", "tmpfs", "-o", "ro", "locked", locked])
    try:
        for words in (("backup", r"locked\copy.mqbackup"), ("export", "-o", r"locked\records.xlsx")):
            message = pc.refusal(*words)
            require("could not be written" in message, f"{words[0]} gives up on a locked stick ({message.strip()})")
    finally:
        run(["umount", "--lazy", locked])


def _save_over_an_open_file(pc: WindowsPc) -> None:
    file = pc.stick / "open.csv"
    file.write_bytes(b"being read")
    hold_open = "import sys; file = open('open.csv'); print('open', flush=True); sys.stdin.read()"
    command = pc.wine.command(PYTHON, "-c", hold_open, folder=_WORK, path=PYTHONS_LIBRARIES)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as holder:
        require(holder.stdout and holder.stdout.readline().strip() == b"open", "another program has a file open")
        message = pc.refusal("export", "-o", file.name)
    require("open in another program" in message, "saving over it says so")
    require(file.read_bytes() == b"being read", "the open file is unchanged")
    require(not list(pc.stick.glob("*.mammoqueue-part*")), "no unfinished file is left")


def _printed_page(wine: Wine) -> Path:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline and not list(wine.printed.glob("*.pdf")):
        time.sleep(1)
    pages = list(wine.printed.glob("*.pdf"))
    require(len(pages) == 1, "the printer got one job")
    return pages[0]


def _upgrade_and_remove(pc: WindowsPc) -> None:
    queue = pc.mammoqueue("queue")
    before = folder_contents(pc.records)
    old_library, stray_backup = pc.program / "_internal/old.dll", pc.program / "monday.mqbackup"
    old_library.touch()
    stray_backup.touch()
    pc.install()
    require(not old_library.exists(), "an upgrade leaves nothing of the old version")
    pc.remove()
    require(list(pc.program.iterdir()) == [stray_backup], "the program is removed, and a backup beside it is not")
    require(before and folder_contents(pc.records) == before, "an upgrade and a removal change no byte of the records")
    pc.install()
    require(pc.mammoqueue("queue") == queue, "a new install opens the same records")
