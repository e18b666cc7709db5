"""Putting a row on “To check”, and knowing it again when its file is imported a second time, mended or not."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from core.base.value import to_json
from core.exchange.importing.matching import name_key, number_key
from core.exchange.importing.to_check import Held, Settled, decode_held
from core.exchange.tables.assess import Assessed
from core.exchange.tables.own_columns import DAMAGED_ROW, OWN_COLUMNS
from core.exchange.tables.rows import Concern, read_row
from core.records.store import Store

# A row's worry is its concern first, and its points only among equals.
_MORE_THAN_ANY_POINTS = 1000
_MOST_COMPARED = 200


class Holder:
    """Describes the rows of one table for the list."""

    def __init__(self, assessed: Assessed, file: str) -> None:
        self._assessed, self._file = assessed, file
        self._continued_by: defaultdict[int, list[int]] = defaultdict(list)
        for index, head in sorted(assessed.continues.items()):
            self._continued_by[head].append(index)

    def held(self, index: int, problem: str = "", column: str = "") -> Held:
        """`column` is the one at fault, if the reader itself found nothing wrong with the row."""
        assessed = self._assessed
        read = read_row(assessed, index)
        further = [read_row(assessed, other).cells for other in self._continued_by.get(index, ())]
        faulty = [fault.column for fault in read.faults] + [column]

        cells, columns = read.cells, {one.name: one.unit for one in assessed.table.all_columns}
        if index in assessed.table.damaged:
            # Its cells may be under the wrong headings, and the last ones under none. Mending must empty this one.
            cells = cells | {DAMAGED_ROW: " | ".join(assessed.table.damaged_cells.get(index, ()))}
            columns[DAMAGED_ROW] = ""
            faulty.append(DAMAGED_ROW)

        concern = read.concern
        if read.results:
            concern = Concern.URGENT  # a result that is not in the records may be a cancer that was found
        elif read.status:
            concern = max(concern, Concern.UNREAD)
        options = assessed.table.options
        options = replace(options, date_order=options.date_order or assessed.register.order)
        return Held(
            problem=problem,
            patient=read.patient,
            findings=read.findings,
            cells=(cells, *further),
            file=self._file,
            row=read.number,
            faulty=tuple(dict.fromkeys(filter(None, faulty))),
            tier=read.tier,
            worrying=concern > Concern.ROUTINE,
            worry=concern * _MORE_THAN_ANY_POINTS + read.points,
            referred_on=read.referred_on,
            appointment=read.appointment,
            referred_from=read.referred_from,
            status=read.status,
            results=read.results,
            columns=columns,
            options=options,
            vague_fields=assessed.register.vague_fields,
        )


class Earlier:
    """A row that an earlier import held."""

    def __init__(self, item_id: int, held: Held, settled: str | None) -> None:
        self.id, self.held, self.settled = item_id, held, settled
        self.met = False  # each stands for one row, even if a file has two that read the same


class EarlierRows:
    def __init__(self, store: Store) -> None:
        self._by_cells: defaultdict[str, list[Earlier]] = defaultdict(list)
        self._by_identity: defaultdict[str, list[Earlier]] = defaultdict(list)
        query = "SELECT id, content, settled FROM to_check WHERE hasten IS NULL AND settled IS NOT ? ORDER BY id"
        for item_id, content, settled in store.rows(query, (Settled.REPLACED,)):
            earlier = Earlier(item_id, decode_held(content), settled)
            patient = earlier.held.patient
            self._by_cells[_cells_key(earlier.held)].append(earlier)
            for identity in _identities(patient.hospital_number, name_key(patient.name)):
                self._by_identity[identity].append(earlier)

    def may_know(self, number: str, name: str) -> bool:
        """A quick test, which spares nearly every row the comparing of its cells."""
        return bool(self._by_identity) and any(one in self._by_identity for one in _identities(number, name))

    def same_as(self, held: Held) -> Earlier | None:
        for earlier in self._by_cells.get(_cells_key(held), ()):
            if not earlier.met:
                earlier.met = True
                return earlier
        return None

    def mended_by(self, held: Held) -> Earlier | None:
        """The open row that differs from this one only in the cells that were at fault."""
        for identity in _identities(held.patient.hospital_number, name_key(held.patient.name)):
            for earlier in self._by_identity.get(identity, [])[-_MOST_COMPARED:]:
                if not earlier.met and not earlier.settled and _mends(held, earlier.held):
                    earlier.met = True
                    return earlier
        return None


def _identities(number: str, name: str) -> list[str]:
    identities = []
    if number:
        identities.append(f"#{number_key(number)}")
    if name or not number:
        identities.append(name)
    return identities


def _mends(new: Held, old: Held) -> bool:
    """A faulty cell that is merely empty may be another row of hers, which says nothing of what that cell held."""
    for old_cells, new_cells in zip(old.cells, new.cells, strict=False):
        for heading in old.faulty:
            if heading not in OWN_COLUMNS and old_cells.get(heading) and not new_cells.get(heading):
                return False
    return _cells_key(new, old.faulty) == _cells_key(old, old.faulty)


def _cells_key(held: Held, but: Iterable[str] = ()) -> str:
    left_out = {*OWN_COLUMNS, *but}
    rows = []
    for cells in held.cells:
        rows.append({heading: number_key(text) for heading, text in cells.items() if text and heading not in left_out})
    return to_json(rows)
