"""Dates as people write them. Whether the day or the month comes first is never guessed."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from typing import Literal

from core.base.errors import InputError
from core.base.i18n import _, format_date, format_month, language_codes, speaking
from core.reading.text import key, quoted, tidy, vocabulary

Order = Literal["dmy", "mdy"]

BUDDHIST_ERA = 543
EARLIEST_YEAR, LATEST_YEAR = 1880, 2200
_LONGEST = 100
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_TIME = re.compile(
    r"(?:T|,?(?<! ) ++)\d\d?(?::\d\d|(?= ?[ap]\.?m\.?$))(?::\d\d(?:[.,]\d+)?)?"
    r" ?(?:[ap]\.?m\.?|น\.)? ?(?:Z|UTC|GMT|[+-][\d:]+)?$",
    re.I,
)
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:\d{4}|\d{6})?")
_EXCEL_SERIAL = re.compile(r"([1-6]\d{4})(?:[.,]\d+)?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(?:\d{4}|\d\d)\b")
_SHORT_YEAR = re.compile(r"(\d\d?[-/.]\d\d?[-/.])(\d\d)")
_LONG_BUDDHIST_YEAR = re.compile(r"(?<!\d)25\d\d(?!\d)")
_RECENT_YEARS = range(-10, 4)
_THAI = re.compile("[\u0e00-\u0e7f]")


class AmbiguousDate(InputError):
    """Both the day and the month could come first."""


def parse_date(text: str, *, today: date, order: Order | None = None) -> date:
    """A two-digit year is the latest such year up to next year. A time of day is dropped, never shifted by zone."""
    try:
        year, month, day = _parts(text, order)
        if year < 100:
            era = BUDDHIST_ERA if _THAI.search(text) else 0
            latest = today.year + era + 1
            year = latest - (latest - year) % 100
        if year > LATEST_YEAR:
            year -= BUDDHIST_ERA
        if EARLIEST_YEAR <= year <= LATEST_YEAR:
            return date(year, month, day)
    except (ValueError, OverflowError):
        pass
    message = _("{value} is not a date. Write it like {example}.")
    raise InputError(message.format(value=quoted(text), example=today.isoformat()))


def parse_past_date(text: str, *, today: date, order: Order | None = None) -> date:
    day = parse_date(text, today=today, order=order)
    if day > today:
        message = _("{value} is in the future. Today is {today}.")
        raise InputError(message.format(value=quoted(text), today=format_date(today)))
    return day


def with_buddhist_year(text: str, today: date) -> str:
    """Writes out the year of 15/11/69 as 2569. Only a year near to today's is taken so."""
    found = _SHORT_YEAR.fullmatch(text.strip())
    if found is None:
        return text
    this_year = today.year + BUDDHIST_ERA
    year = this_year - this_year % 100 + int(found[2])
    if year - this_year in _RECENT_YEARS:
        return f"{found[1]}{year}"
    return text


def with_buddhist_mark(text: str) -> str:
    """For a birth. Its year keeps two digits, so that 15/11/60 is still asked about: it may be 1960, not a child's."""
    if _SHORT_YEAR.fullmatch(text.strip()):
        return f"{text.strip()} พ.ศ."
    return text


def shows_buddhist_era(heading: str, recent_dates: Iterable[str], today: date) -> bool:
    """Under a heading that is not Thai, 15/11/69 is more likely a birth date in the wrong column."""
    if not _THAI.search(heading):
        return False
    return any(_LONG_BUDDHIST_YEAR.search(with_buddhist_year(text, today)) for text in recent_dates)


def orders_shown(texts: Iterable[str]) -> set[Order]:
    """The orders that some of these dates prove, as 25/03/2024 proves that the day comes first."""
    return {order for text in texts if (order := shown_order(text))}


def shown_order(text: str) -> Order | None:
    found = _YEAR_LAST.match(tidy(text))
    if found is None:
        return None
    first, second = int(found[1]), int(found[2])
    if not min(first, second) <= 12 < max(first, second) <= 31:
        return None
    return "dmy" if first > 12 else "mdy"


def _parts(text: str, order: Order | None) -> tuple[int, int, int]:
    if len(text) > _LONGEST:
        raise ValueError
    bare = _TIME.sub("", tidy(text))
    if found := _ISO.fullmatch(bare) or _COMPACT.fullmatch(bare):
        return int(found[1]), int(found[2]), int(found[3])
    if found := _EXCEL_SERIAL.fullmatch(bare):
        counted = _EXCEL_DAY_ZERO + timedelta(int(found[1]))
        return counted.year, counted.month, counted.day
    numbers = re.findall(r"\d+", bare)
    words = [word for part in re.split(r"[\d\s,]+", bare) if (word := key(part)) and word not in _fillers()]
    year_first = bool(numbers) and len(numbers[0]) == 4
    if len(words) > 1 or len(numbers) + len(words) != 3 or not (year_first or len(numbers[-1]) in (2, 4)):
        raise ValueError
    year, *rest = map(int, numbers if year_first else [numbers[-1], *numbers[:-1]])
    if words:
        return year, _months().get(words[0], 0), rest[0]
    first, second = rest
    if order is None and not year_first and first != second and 0 < min(rest) <= max(rest) <= 12:
        message = _("In {value}, the day or the month can come first. Write the month as a word.")
        raise AmbiguousDate(message.format(value=quoted(text)))
    month_first = year_first or order == "mdy" or (order is None and second > 12)
    return (year, first, second) if month_first else (year, second, first)


@cache
def _fillers() -> frozenset[str]:
    return frozenset(map(key, vocabulary("dates")["fillers"]))


@cache
def _months() -> dict[str, int]:
    months = {key(name): number for number, names in enumerate(vocabulary("dates")["months"], 1) for name in names}
    for code in language_codes():
        with speaking(code):
            months |= {key(format_month(date(2000, number, 1))[:-4]): number for number in range(1, 13)}
    return months
