"""`slip`: referral slips in one PDF."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from core.base.errors import InputError, Refusal
from core.base.files import is_stream, replacing
from core.base.i18n import _, language_codes, ngettext
from core.documents.paper import Paper
from core.records.referrals import load_referral
from core.records.store import Store
from ui.cli.output import add_output, say, show_progress
from ui.cli.store import add_store_options, open_store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("referrals", nargs="*", metavar="REFERRAL", help=_("a referral number"))
    parser.add_argument("--all", action="store_true", help=_("everyone who is waiting, in the order of the queue"))
    parser.add_argument("--paper", type=str.title, choices=list(map(str, Paper)), help=_("the paper size"))
    parser.add_argument("--language", choices=language_codes(), help=_("the language of the patient's part"))
    parser.add_argument("--version", type=int, metavar="N", help=_("an earlier version of the assessment"))
    add_output(parser, required=True)
    add_store_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.all == bool(arguments.referrals):
        raise InputError(_("Give either referral numbers or --all."))
    from core.slips.printing import prove_slips, recording_print, waiting_numbers

    paper = Paper(arguments.paper) if arguments.paper else None
    with open_store(arguments) as store, ExitStack() as recording:
        # The file is opened first, so that a folder which cannot be written to is told before a long wait.
        with replacing(arguments.output) as part:
            numbers, refused = (waiting_numbers(store), 0) if arguments.all else _known(store, arguments.referrals)
            if arguments.all and not numbers:
                raise Refusal(_("Nobody is waiting, so there is no slip to print."))
            with part.open("wb") as file:
                proof = prove_slips(
                    store,
                    numbers,
                    version=arguments.version,
                    paper=paper,
                    language=arguments.language,
                    progress=show_progress,
                    file=file,
                )
            for message in (*proof.faults, *proof.remarks):
                say(message)
            # The record is begun before the file takes its name, and saved after it. So each fails with the other.
            recording.enter_context(recording_print(store, proof))
        with _removed_on_failure(arguments.output):
            recording.close()
    message = ngettext("Wrote {count} slip to {file}.", "Wrote {count} slips to {file}.", len(numbers))
    say(message.format(count=len(numbers), file=arguments.output))
    return 1 if refused or proof.faults else 0


@contextmanager
def _removed_on_failure(file: Path) -> Iterator[None]:
    """No slip may exist that the records do not know of. What went to a pipe or a device cannot be taken back."""
    try:
        yield
    except BaseException:
        if not is_stream(file):
            with suppress(OSError):
                file.resolve().unlink()
        raise


def _known(store: Store, typed: list[str]) -> tuple[list[str], int]:
    numbers = []
    for number in typed:
        try:
            numbers.append(load_referral(store, number).number)
        except InputError as error:
            say(str(error))
    return list(dict.fromkeys(numbers)), len(typed) - len(numbers)
