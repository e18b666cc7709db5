"""The "To check" list: imported rows that wait for a person. Nothing leaves it unless somebody settles it."""

from collections.abc import Collection, Iterable
from datetime import date
from enum import StrEnum
from typing import NamedTuple

import msgspec

from core.base.errors import NotAllowed, Refusal
from core.base.i18n import N_, _
from core.base.value import Value
from core.exchange.tables.options import ReadOptions
from core.records.clinic import check_length
from core.records.folding import compact, fold
from core.records.roles import Permission
from core.records.rows import named_rows
from core.records.store import Store
from core.records.writing import Write
from core.triage.findings import Findings
from core.triage.lexicon import Tier
from core.triage.patient import Patient
from core.waitlist.followup.events import require_reason

_LONGEST_REASON = 500
_LONGEST_QUERY = 200
_MOST_WORDS = 10
# A patient who needed only an earlier date leaves the list by herself, once she has another date or has been seen.
_OPEN = """settled IS NULL AND (hasten IS NULL OR EXISTS (SELECT 1 FROM referrals
    WHERE referrals.id = hasten AND state = 'booked' AND referrals.appointment = to_check.appointment))"""


class Settled(StrEnum):
    COMPLETED = "completed"
    DISMISSED = "dismissed"
    REPLACED = "replaced"  # by a later import of the row, which held it anew or was told to leave it out


class Held(Value, frozen=True):
    """A row as it was written, and as far as it could be read.

    `cells` has the row's cells by heading, and then those of each row that continues it. `faulty` names the columns
    that caused the `problem`. `referral` is her referral's number, if part of the row has been saved.
    `columns` has all its file's headings, each with its unit, and `options` are those with which that was read.
    `vague_fields` are those of its `results` whose headings can mean something else.
    """

    problem: str
    patient: Patient
    findings: Findings
    cells: tuple[dict[str, str], ...]
    file: str = ""
    row: int = 0
    faulty: tuple[str, ...] = ()
    tier: Tier | None = None
    worrying: bool = False
    worry: float = 0.0
    referred_on: date | None = None
    appointment: date | None = None
    referred_from: str = ""
    status: str = ""
    results: dict[str, str] = msgspec.field(default_factory=dict)
    referral: str = ""
    columns: dict[str, str] = msgspec.field(default_factory=dict)
    options: ReadOptions = ReadOptions()
    vague_fields: frozenset[str] = frozenset()

    def as_written(self, only: Collection[str] | None = None) -> str:
        """Its cells with their headings, or `only` those of some columns."""
        written = []
        for cells in self.cells:
            for heading, text in cells.items():
                if text and (only is None or heading in only):
                    written.append(f"{heading}: {text}")
        return " · ".join(written)


class Item(NamedTuple):
    """`needs_earlier_date` says that the row is saved, and that its promised date is the only trouble."""

    id: int
    held: Held
    held_on: date
    needs_earlier_date: bool


class Waiting(NamedTuple):
    rows: int
    worrying: int


decode_held = msgspec.json.Decoder(Held).decode


def count_to_check(store: Store) -> Waiting:
    return Waiting(*store.rows(f"SELECT count(*), ifnull(sum(worrying), 0) FROM to_check WHERE {_OPEN}")[0])


def to_check(store: Store, search: str = "", offset: int = 0, limit: int = -1) -> list[Item]:
    """The most worrying first, and among equals the nearest promised date. Each word searched for must be found."""
    words = fold(search[:_LONGEST_QUERY]).split()[:_MOST_WORDS]
    condition = _OPEN + " AND instr(words, ?)" * len(words)
    order = "ORDER BY worry DESC, appointment NULLS LAST, id LIMIT ? OFFSET ?"
    return _items(store, f"{condition} {order}", (*words, limit, offset))


def is_open(store: Store, item_id: int) -> bool:
    return bool(store.value("SELECT 1 FROM to_check WHERE id = ? AND settled IS NULL", (item_id,)))


def load_item(store: Store, item_id: int) -> Item:
    found = _items(store, "id = ? AND settled IS NULL", (item_id,))
    if not found:
        raise Refusal(_("This row is no longer on the “To check” list."))
    return found[0]


def _items(store: Store, condition: str, parameters: tuple[object, ...]) -> list[Item]:
    items = []
    for row in named_rows(store, f"SELECT id, content, held_on, hasten FROM to_check WHERE {condition}", parameters):
        held_on = date.fromisoformat(row["held_on"])
        items.append(Item(row["id"], decode_held(row["content"]), held_on, row["hasten"] is not None))
    return items


def hold(store: Store, write: Write, held: Held, hasten: int | None = None) -> None:
    """`hasten` is the id of a saved referral that needs only an earlier date."""
    write.insert(
        "to_check",
        content=msgspec.json.encode(held).decode(),  # not `to_json`, which would sort the cells out of their order
        held_on=store.today(),
        worrying=held.worrying,
        worry=held.worry,
        appointment=held.appointment,
        words=_words(held),
        hasten=hasten,
    )


def _words(held: Held) -> str:
    """Every cell is searched, since her name may stand under a heading that was not understood."""
    texts = [text for cells in held.cells for text in cells.values()]
    numbers = (held.patient.hospital_number, held.patient.phone, held.patient.other_phone)
    return " ".join([fold(" ".join(texts)), *map(compact, numbers)])


def settle(store: Store, write: Write, item_ids: Iterable[int], how: Settled, note: str = "") -> None:
    rows = [(item_id, how, store.today(), store.user.name, note) for item_id in item_ids]
    write.update_many("to_check", ("settled", "settled_on", "settled_by", "settled_note"), rows)


def dismiss(store: Store, item_id: int, reason: str) -> None:
    """The row stays in the records with the reason, and importing its file again does not bring it back."""
    with store.write(N_("Dismissed an imported row"), Permission.BOOK) as write:
        held = load_item(store, item_id).held
        if held.worrying and not store.may(Permission.ASSESS):
            raise NotAllowed(_("This row may hold a worrying finding, so only a clinician can dismiss it."))
        reason = require_reason(reason)
        check_length(reason, _LONGEST_REASON, "reason")
        settle(store, write, [item_id], Settled.DISMISSED, reason)
        who = f"{held.patient.name} {held.patient.hospital_number}".strip()
        write.detail = f"{held.file} {held.row}, {who}: {reason}"
