"""Whether two rows, entries or records are the same woman.

A hospital number alone does not decide. Laboratories leave it blank, type one number for every visitor, and let a
mother and her daughter share a card.
"""

from collections.abc import Iterator
from datetime import date
from typing import Generic, NamedTuple, TypeVar

from core.exchange.importing.matching import name_key
from core.reading.text import is_blank, tidy
from core.records.duplicates import name_likeness
from core.records.folding import compact, fold
from core.triage.lexicon import Sex
from core.triage.patient import Patient

# An age is often a guess, and it hides when in the year she was born.
AGE_SLACK_DAYS = 550
LAST_DAY = date.max.toordinal()
# With the same number and name, birth dates that differ by less than this are a slip, and not a mother and daughter.
_SLIP_DAYS = 10 * 365
_ALIKE = 0.82
# A phone's last digits are the same with or without the country's prefix.
_PHONE_DIGITS = 8
_SHORTEST_PHONE = 7
# More women than this under one number show that it is a placeholder. They are then found by name.
_MOST_UNDER_A_NUMBER = 8

_T = TypeVar("_T")


class Identity(NamedTuple):
    """Details as they are compared. Days are ordinals, and `born` is 0 unless her birth date is known exactly."""

    number: str
    name: str
    male: bool
    born: int
    born_from: int
    born_until: int
    phone: str
    address: str

    @property
    def is_only_a_name(self) -> bool:
        """Nothing could tell her from a namesake of her age."""
        return not (self.number or self.born or self.phone or self.address)


def number_key(text: str) -> str:
    """Only case may differ, as in the records. Zeros are what a laboratory types when it has no number."""
    if text.isascii() and text[-1:].isdigit() and text.strip("0"):
        return text.strip().casefold()  # the usual case, which spares a large table the checks below
    if is_blank(text) or not tidy(text).strip("0"):
        return ""
    return tidy(text).casefold()


def unpadded(number: str) -> str:
    """A spreadsheet drops the zeros that a hospital number starts with."""
    return number.lstrip("0")


def phone_key(phone: str) -> str:
    """Nothing for what is too short to be a phone number, or is only zeros."""
    digits = compact(phone)[-_PHONE_DIGITS:]
    if len(digits) < _SHORTEST_PHONE or not digits.strip("0"):
        return ""
    return digits


def identity_of(patient: Patient, days_older: int = 0) -> Identity:
    """An age that was given with an old sample may be her age then, which would make her `days_older`."""
    born, born_from, born_until = 0, 0, LAST_DAY
    if patient.birth and patient.birth.estimated:
        born_from = patient.birth.day.toordinal() - days_older - AGE_SLACK_DAYS
        born_until = patient.birth.day.toordinal() + AGE_SLACK_DAYS
    elif patient.birth:
        born = born_from = born_until = patient.birth.day.toordinal()
    return Identity(
        number=number_key(patient.hospital_number),
        name=name_key(patient.name),
        male=patient.sex is Sex.MALE,
        born=born,
        born_from=born_from,
        born_until=born_until,
        phone=phone_key(patient.phone),
        address=fold(patient.address),
    )


def days_between_births(one: Identity, other: Identity) -> int:
    """0 if they may have been born on the same day."""
    return max(0, one.born_from - other.born_until, other.born_from - one.born_until)


def same_woman(one: Identity, other: Identity) -> bool:
    if one.male != other.male:
        return False
    days_apart = days_between_births(one, other)
    same_number = bool(one.number) and one.number == other.number
    same_name = bool(one.name) and one.name == other.name
    # 016 and 16 may be two women, so they count as one number only under the very same name.
    if same_name and one.number and unpadded(one.number) == unpadded(other.number):
        return days_apart < _SLIP_DAYS
    if days_apart:
        return False

    same_birth = bool(one.born) and one.born == other.born
    same_phone = bool(one.phone) and one.phone == other.phone
    if same_number:
        words, other_words = set(one.name.split()), set(other.name.split())
        if words <= other_words or other_words <= words:  # a name, or a part of it, was left out
            return True
        if same_birth:  # she may have married
            return bool(words & other_words)
        return same_phone and name_likeness(one.name, other.name) >= _ALIKE
    if not same_name:
        return False
    if one.number and other.number:  # two numbers usually mean two women, so both must agree
        return same_birth and same_phone
    return same_birth or same_phone or (bool(one.address) and one.address == other.address)


class Register(Generic[_T]):
    """Finds a woman among very many, by comparing her only with those who share a detail with her."""

    def __init__(self) -> None:
        self._known: dict[object, list[tuple[Identity, _T]]] = {}

    def add(self, identity: Identity, value: _T) -> None:
        entry = (identity, value)
        for key in self._keys(identity):
            sharing = self._known.setdefault(key, [])
            if key != unpadded(identity.number) or len(sharing) < _MOST_UNDER_A_NUMBER:
                sharing.append(entry)

    def matches(self, identity: Identity) -> Iterator[_T]:
        """The same value may come more than once."""
        for key in self._keys(identity):
            for known, value in self._known.get(key, ()):
                if same_woman(identity, known):
                    yield value

    def find(self, identity: Identity) -> _T | None:
        return next(self.matches(identity), None)

    def _keys(self, identity: Identity) -> list[object]:
        keys: list[object] = []
        if number := unpadded(identity.number):
            if len(self._known.get(number, ())) >= _MOST_UNDER_A_NUMBER:
                keys.append((number, identity.name))
            keys.append(number)
        if identity.name:
            for detail in (identity.born, identity.phone, identity.address):
                if detail:
                    keys.append((identity.name, detail))
        return keys
