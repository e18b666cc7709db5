"""`messages`: the texts that are due, as a table for a bulk sender."""

import argparse
from collections import Counter
from pathlib import Path

from core.base.errors import InputError
from core.base.i18n import N_, _
from core.exchange.message_file import MESSAGE_COLUMNS, message_rows, read_messages
from core.records.store import Store
from core.screening.letters import invitation_messages, record_texts_sent, texts_sent_text
from core.slips.messages import outbox, record_sent, recorded_text
from core.waitlist.followup.reminders import REMINDER_DAYS
from ui.cli.output import add_output, say, show_progress, write_table
from ui.cli.store import add_store_options, open_store

_MOST_DAYS = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--days", type=int, default=REMINDER_DAYS, metavar="N", help=_("remind those who come in the next N days"))
    add("--sent", type=Path, metavar="FILE", help=_("record the texts in this file as sent"))
    add("--invitations", action="store_true", help=_("the invitations to screening, in place of patients' texts"))
    add_output(parser)
    add_store_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if not 0 <= arguments.days <= _MOST_DAYS:
        raise InputError("--days: " + _("Give a number from {low} to {high}.").format(low=0, high=_MOST_DAYS))
    if arguments.sent and arguments.output:
        raise InputError(_("Write the list with -o, send it, and only then record it with --sent."))
    with open_store(arguments) as store:
        if arguments.invitations:
            return _invitations(store, arguments.sent, arguments.output)
        if arguments.sent:
            return _record(store, arguments.sent)
        return _list(store, arguments.days, arguments.output)


def _invitations(store: Store, sent: Path | None, output: Path | None) -> int:
    if sent:
        say(texts_sent_text(record_texts_sent(store, read_messages(sent))))
    else:
        write_table(output, MESSAGE_COLUMNS, message_rows(invitation_messages(store)))
    return 0


def _list(store: Store, days: int, output: Path | None) -> int:
    found = outbox(store, days=days)
    store.log(N_("Listed the text messages"), patient={due.line.patient_id for due in found.due})
    write_table(output, MESSAGE_COLUMNS, message_rows(due.message for due in found.due))
    for reason, count in Counter(reason for _line, reason in found.withheld).items():
        say(_("Left out ({reason}): {count}").format(reason=reason, count=count))
    return 0


def _record(store: Store, file: Path) -> int:
    messages = read_messages(file)
    if not messages:
        say(_("There is no text to record."))
        return 0
    recorded = record_sent(store, messages, show_progress)
    say(recorded_text(recorded))
    if recorded.outdated:
        say("\n".join(recorded.outdated))
        return 1
    return 0
