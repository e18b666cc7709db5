"""Which of a laboratory's rows belong to one person."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from core.exchange.importing.matching import name_key
from core.exchange.tables.assess import Assessed
from core.exchange.tables.coded import Coded, Flags, each, encode
from core.records.folding import fold
from core.screening.grouping import any_in_group, count_in_group, first_in_group, groups_of, is_shared
from core.screening.identity import AGE_SLACK_DAYS, Identity, Register, identity_of, number_key, phone_key, unpadded
from core.triage.lexicon import Sex

Rows = NDArray[np.int64]
DAYS_IN_A_YEAR = 365.25
# A cell that holds one phone number and nothing else.
_PLAIN_PHONE = re.compile(r"[0-9 ()+-]*")


@dataclass(frozen=True)
class Details:
    """What each row says about its person. Days are ordinals, with 0 for none.

    `estimated_birth` is worked out from her age where there is no birth date, and is nan where there is neither.
    """

    assessed: Assessed
    numbers: list[str]
    names: list[str]
    phones: list[str]
    male: Flags
    born: Rows
    estimated_birth: NDArray[np.float64]
    sampled: Rows

    def sampled_on(self, row: int) -> date | None:
        if day := self.sampled.item(row):
            return date.fromordinal(day)
        return None

    def days_older(self, row: int) -> int:
        """How much older she is than the row says, if it gives her age on the day of the sample."""
        stated_on = self.assessed.assessed_on(row)
        return max(0, (stated_on - (self.sampled_on(row) or stated_on)).days)

    def identity(self, row: int) -> Identity:
        return identity_of(self.assessed.patient(row), self.days_older(row))


def read_details(assessed: Assessed) -> Details:
    person = assessed.person
    if assessed.plan.one("given_name") or assessed.plan.one("family_name"):
        names = [assessed.patient(row).name for row in range(len(assessed))]
    else:
        names = column_texts(assessed, "name")
    exact_births = each(lambda birth: birth.day if birth and not birth.estimated else None, person.birth)
    age = each(lambda years: np.nan if years is None else years, person.age).array(float)
    stated_on = _ordinals(each(lambda day: day or assessed.today, person.assessed_on))
    return Details(
        assessed=assessed,
        numbers=column_texts(assessed, "id"),
        names=names,
        phones=column_texts(assessed, "phone"),
        male=person.sex.where(lambda sex: sex is Sex.MALE),
        born=_ordinals(exact_births),
        estimated_birth=stated_on - age * DAYS_IN_A_YEAR,
        # In a laboratory's table, a column that is called only “Date” is the date of the sample.
        sampled=_ordinals(each(lambda day, other: day or other, assessed.sampled_on, person.assessed_on)),
    )


def column_texts(assessed: Assessed, field: str) -> list[str]:
    source = assessed.plan.one(field)
    if source is None:
        return [""] * len(assessed)
    return source.column.texts()


def number_people(details: Details, readable: Flags) -> tuple[Rows, int]:
    """A number for each row's person, and how many hospital numbers are shared by different people.

    Most rows are settled for the whole table at once: all the rows of a hospital number agree, and so do all that share
    a name and another detail with a row that has no number. Only the rest are compared one by one.
    """
    length = len(details.numbers)
    numbers = encode(map(number_key, details.numbers), length)
    names = encode(details.names, length)
    has_number = numbers.where(bool) & readable
    rows = np.arange(length)
    first_of_number = np.full(len(numbers.values), length - 1)
    np.minimum.at(first_of_number, numbers.codes[has_number], rows[has_number])
    first = np.where(has_number, first_of_number[numbers.codes], rows)

    differs = (names.codes != names.codes[first]) | (details.male != details.male[first])
    differs |= details.born != details.born[first]
    differs |= np.abs(details.estimated_birth - details.estimated_birth[first]) > 2 * AGE_SLACK_DAYS
    # A row that agrees with the first of its number follows it. The others, and the firsts, stand for themselves.
    stands_for = np.where(differs, rows, first)
    for row, head in details.assessed.continues.items():  # a row with no name, under hers
        stands_for[row] = stands_for[head]
    stands = readable & (stands_for == rows)

    numbered, numberless = stands & has_number, stands & ~has_number
    in_doubt = np.isin(first, first[differs]) | _differs_only_by_zeros(numbers)
    in_doubt |= _shares_birth_and(names, details.born, numbered)
    if details.born.any():
        in_doubt |= _shares_birth_and(encode(details.phones, length), details.born, numbered)
    in_doubt &= numbered

    person = rows.copy()
    # Rows with a number come first, so that a row without one cannot join two women who have different numbers.
    in_turn = np.concatenate([rows[numbered], rows[numberless]])
    if numberless.any():
        _join_by_details(details, in_turn, numbered, person, in_doubt)
    register = Register[int]()
    for row in in_turn[in_doubt[in_turn]].tolist():
        identity = details.identity(row)
        found = register.find(identity)
        if found is not None:
            person[row] = found
        if found is None or identity.number:
            register.add(identity, person.item(row))
    person = person[stands_for]
    shared_numbers = np.unique(numbers.codes[has_number & (person != person[first])])
    return person, len(shared_numbers)


def _differs_only_by_zeros(numbers: Coded[str]) -> Flags:
    """The rows whose hospital number is also in the table with more or fewer zeros in front."""
    if not any(number.startswith("0") for number in numbers.values):
        return np.zeros(len(numbers.codes), bool)
    spellings = Counter(map(unpadded, numbers.values))
    return numbers.where(lambda number: spellings[unpadded(number)] > 1)


def _join_by_details(details: Details, rows: Rows, numbered: Flags, person: Rows, in_doubt: Flags) -> None:
    """A row with no number joins another only by her name together with her phone, birth date or address.

    Where all such rows agree in everything, this gives them the `person` of the first. Otherwise it puts them
    `in_doubt`, to be compared one by one.
    """
    # Names and addresses are slow to compare, so rows that can match no other are dropped before each.
    phones = _as_numbers(_phone_keys(details, rows))
    if details.assessed.plan.one("address") is None:
        kept = is_shared(phones) | is_shared(details.born[rows])
        rows, phones = rows[kept], phones[kept]
    names = _keys_as_numbers([details.names[row] for row in rows.tolist()], name_key)
    kept = is_shared(names)
    rows, phones, names = rows[kept], phones[kept], names[kept]
    addresses = _keys_as_numbers([details.assessed.texts.joined("address", row) for row in rows.tolist()], fold)
    born = details.born[rows]

    alike = groups_of(names, phones, born, addresses)
    first = rows[first_in_group(alike)]
    doubted = in_doubt[rows] | (count_in_group(alike, numbered[rows]) > 1)
    doubted |= details.male[rows] != details.male[first]
    doubted |= np.abs(details.estimated_birth[rows] - details.estimated_birth[first]) > AGE_SLACK_DAYS
    has_a_detail = np.zeros(len(rows), bool)
    for detail in (phones, born, addresses):
        sharing = groups_of(names, detail)
        differs_otherwise = alike != alike[first_in_group(sharing)]
        doubted |= (detail > 0) & any_in_group(sharing, differs_otherwise)
        has_a_detail |= detail > 0
    doubted = has_a_detail & any_in_group(alike, doubted)

    in_doubt[rows[doubted]] = True
    settled = has_a_detail & ~doubted
    person[rows[settled]] = first[settled]


def _phone_keys(details: Details, rows: Rows) -> list[str]:
    """As her identity has them. Reading the whole patient is slow, and is needed only where the cell is not plain."""
    assessed = details.assessed
    has_further_rows = set(assessed.continues.values())
    keys = []
    for row in rows.tolist():
        phone = details.phones[row]
        if row in has_further_rows or not (phone.isdecimal() or _PLAIN_PHONE.fullmatch(phone)):
            phone = assessed.patient(row).phone
        keys.append(phone_key(phone))
    return keys


def _keys_as_numbers(texts: list[str], key: Callable[[str], str]) -> Rows:
    """The key is worked out once for each distinct text."""
    distinct = encode(texts, len(texts))
    return _as_numbers(map(key, distinct.values))[distinct.codes]


def _as_numbers(texts: Iterable[str]) -> Rows:
    """Equal texts get the same number, and an empty one gets 0."""
    listed = ["", *texts]
    return encode(listed, len(listed)).codes[1:].astype(np.int64)


def _shares_birth_and(detail: Coded[str], born: Rows, among: Flags) -> Flags:
    """The rows that share both an exact birth date and this detail with another."""
    shares = np.zeros(len(born), bool)
    rows = np.flatnonzero(among & (born > 0) & detail.where(bool))
    shares[rows] = is_shared(groups_of(born[rows], detail.codes[rows].astype(np.int64)) + 1)
    return shares


def _ordinals(days: Coded[date | None]) -> Rows:
    return each(lambda day: day.toordinal() if day else 0, days).array(np.int64)
