"""The list of text messages as a table, for a bulk sender, and the same table read back once it has been sent."""

from collections.abc import Iterable
from pathlib import Path

from core.slips.texts import Message

MESSAGE_COLUMNS = ("referral", "name", "phone", "text")


def message_rows(messages: Iterable[Message]) -> list[tuple[str, ...]]:
    # A spreadsheet takes a plus sign for a formula, and the apostrophe that would guard it spoils the number.
    return [(one.referral, one.name, one.phone.removeprefix("+"), one.text) for one in messages]


def read_messages(path: Path) -> list[Message]:
    from core.exchange.tables.read import OnlyAHeader, read_table

    try:
        table = read_table(path)
    except OnlyAHeader as empty:
        if not set(MESSAGE_COLUMNS) <= set(empty.header):
            raise
        return []  # the list of a day on which no text was due
    columns = [table.column(name).texts() for name in MESSAGE_COLUMNS]
    return [Message(*cells) for cells in zip(*columns, strict=True)]
