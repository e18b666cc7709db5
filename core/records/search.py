"""Finding patients by any part of a name, number, phone, address, next of kin, health worker or centre."""

from collections.abc import Iterator

from core.records.folding import fold
from core.records.numbers import ungrouped
from core.records.patients import RECORD_COLUMNS, PatientRecord, record_from, surviving_record
from core.records.search_index import spread
from core.records.store import Store

_LONGEST_QUERY = 200
_SHORTEST_NUMBER = 4  # fewer digits end too many numbers to look through


def search_patients(store: Store, text: str, limit: int = 50) -> list[PatientRecord]:
    """The exact hospital number first, then whole words, beginnings of words and other parts; the newest first."""
    found: dict[int, PatientRecord] = {}
    with store.searching():
        for source, parameters in _sources(text[:_LONGEST_QUERY]):
            for row in store.rows(f"SELECT {RECORD_COLUMNS} FROM {source} DESC LIMIT ?", (*parameters, limit)):
                record = record_from(row)
                record = surviving_record(store, record.id) if record.merged_into else record
                found.setdefault(record.id, record)
            if len(found) >= limit:
                break
    return list(found.values())[:limit]


def _sources(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    if not text.strip():
        yield "patients WHERE merged_into IS NULL ORDER BY id", ()
    # Folding leaves only letters, marks and digits, so nothing typed can act as the index's own syntax.
    words = fold(text).split()
    if not words:
        return
    joined = "".join(words)
    yield "patients WHERE number_key = ? ORDER BY id", (joined,)
    if joined.isdecimal() and len(joined) >= _SHORTEST_NUMBER:
        # People type 10014 for HN-10014 or 0010014. She comes before anyone whose phone has those digits.
        ending = "search JOIN patients ON id = search.rowid WHERE search MATCH ? AND number_key LIKE ?"
        yield f"{ending} ORDER BY search.rowid", (f'"{joined} "', f"%{joined}")
    anywhere = " AND ".join(f'"{word if len(word) > 2 else spread(word)}"' for word in words)
    whole = " AND ".join(f'" {word} "' for word in words)
    beginnings = " AND ".join(f'" {word}"' if len(word) > 1 else f'"{spread(word)}"' for word in words)
    parts = " OR ".join(dict.fromkeys([anywhere, f'"{joined}"', *_as_referral_number(joined)]))
    # Runs of digits are common to many patients and slow to look up, so a number is looked up in fewer ways.
    as_number = [parts] if len(joined) > 2 else [beginnings, parts]
    for query in as_number if joined.isdecimal() else [whole, beginnings, parts]:
        yield "search JOIN patients ON id = search.rowid WHERE search MATCH ? ORDER BY search.rowid", (query,)
    # Last come those whose address, next of kin, health worker or centre fits. A short word must begin one of theirs.
    wider = "search_wider w JOIN patients ON id = w.rowid WHERE search_wider MATCH ? ORDER BY w.rowid"
    anywhere = " AND ".join(f'"{_as_three_characters(word)}"' for word in words)
    yield wider, (f'{anywhere} OR "{joined}"',)


def _as_three_characters(word: str) -> str:
    """The index holds nothing shorter, so the spaces around a short word are looked up with it."""
    if len(word) == 1:
        return f" {word} "
    if len(word) == 2:
        return f" {word}"
    return word


def _as_referral_number(joined: str) -> list[str]:
    """Read from a slip, 0 and 1 may be typed as O and I."""
    return [f'"{ungrouped(joined).lower()}"'] if len(joined) >= 10 and joined.isascii() else []
