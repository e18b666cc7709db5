"""The index by which patients are found. It holds no record of its own, and is always written from the records."""

import json
from collections.abc import Collection

from core.records.database import Connection
from core.records.folding import compact, fold

_BATCH = 5000
_SEARCHED_BY = """SELECT patients.id, name, number_key, phone, other_phone, next_of_kin, address, health_worker,
        ifnull(lower(replace(group_concat(number, ' '), '-', '')), ''),
        ifnull(group_concat(referred_from, ' '), '')
    FROM patients LEFT JOIN referrals ON patient_id = patients.id
    WHERE patients.id IN (SELECT value FROM json_each(?)) GROUP BY patients.id ORDER BY patients.id"""


def index_patients(connection: Connection, ids: Collection[int]) -> None:
    """Index all that they can be searched by, as it stands."""
    ordered = sorted(ids)  # the index is written to disk whenever an id is lower than the last
    for start in range(0, len(ordered), _BATCH):
        _index_batch(connection, ordered[start : start + _BATCH])


def _index_batch(connection: Connection, ids: list[int]) -> None:
    rows = connection.execute(_SEARCHED_BY, (json.dumps(ids),)).fetchall()
    own, wider = [], []
    for patient_id, name, number, phone, other_phone, kin, address, worker, slips, centres in rows:
        name = fold(name)
        own.append((patient_id, f" {name} {number} {compact(phone)} {compact(other_phone)} {slips} {spread(name)}"))
        if kin or address or worker or centres:
            others = fold(f"{kin} {address} {worker} {centres}")
            # A phone number is often written beside these people's names, with or without spaces.
            wider.append((patient_id, f" {name} {others} {_digits(kin)} {_digits(worker)} "))
    connection.execute("DELETE FROM search_wider WHERE rowid IN (SELECT value FROM json_each(?))", (json.dumps(ids),))
    connection.executemany("INSERT INTO search_wider (rowid, words) VALUES (?, ?)", wider)
    connection.executemany("INSERT OR REPLACE INTO search (rowid, words) VALUES (?, ?)", own)


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, fold(text)))


def spread(text: str) -> str:
    """`li` as `|l|i|`. The index holds runs of three characters, and so finds one or two letters as well."""
    return f"|{'|'.join(text)}|"
