"""Reading outcomes, calls, references and subgroups from a table's columns."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np

from core.base.errors import InputError
from core.base.i18n import _, format_number
from core.evidence.estimate import Bools, Floats
from core.exchange.tables.coded import Coded, encode
from core.exchange.tables.table import CELL_END, Column, Table
from core.reading.numbers import parse_number
from core.reading.text import is_blank, key, quoted, tidy
from core.reading.words import parse_birads, parse_yes_no, yes_and_no

_T = TypeVar("_T")
MOST_SUBGROUPS = 30
_MOST_NUMBERED_GROUPS = 12
# Any number but a lone 0 or 1.
_GRADED = re.compile(r"[2-9]|\d[.,]?\d")
_SUBCATEGORIES = {"4a": 4.1, "4b": 4.2, "4c": 4.3}
_OUTCOMES = dict.fromkeys(
    ("cancer", "malignant", "case", "upgrade", "upgraded", "dcis", "invasive", "maligno", "มะเร็ง"), 1.0
) | dict.fromkeys(("nocancer", "benign", "normal", "healthy", "control", "noupgrade", "notupgraded", "benigno"), 0.0)
_CALLS = _OUTCOMES | {"recall": 1.0, "recalled": 1.0, "abnormal": 1.0, "flagged": 1.0, "norecall": 0.0}


def require_whole_rows(table: Table) -> None:
    """A row with a cell too many or too few would put one exam's score under another heading."""
    if table.damaged:
        raise InputError(table.damaged[min(table.damaged)])


def read_truth(table: Table, name: str, positive: Sequence[str] = ()) -> Floats:
    """1 for a case, 0 for a control and NaN for a blank. With `positive`, every other word is a control."""
    column = table.column(name)
    if not positive:
        return _parsed(table, column, lambda text: _yes_or_no(text, _OUTCOMES), math.nan).array(float)
    found, wanted = _parsed(table, column, _group_key, None), set(map(_group_key, positive))
    for word in positive:
        if _group_key(word) not in found.values:
            raise InputError(_("“{name}” never says {value}.").format(name=name, value=quoted(word)), "positive")
    return np.where(found.where(lambda word: word is None), np.nan, found.where(wanted.__contains__))


def read_names(table: Table, name: str) -> Coded[str]:
    """Who or what each row belongs to: its exam, its case or its reader."""
    column = table.column(name)
    names = encode(map(str.strip, column.cells()), len(table))
    if "" in names.values:
        raise column.refusal(int(names.where(lambda text: not text).argmax()), _("This cell must not be empty."))
    return names


def read_calls(table: Table, name: str, positive: Sequence[str]) -> tuple[Floats, list[str]]:
    """1 for one of these calls, 0 for any other and NaN for a blank. Then the calls that were taken as 0."""
    found = _parsed(table, table.column(name), _group_key, None)
    wanted = set(map(_group_key, positive))
    calls = np.where(found.where(lambda call: call is None), np.nan, found.where(wanted.__contains__))
    return calls, sorted({call for call in found.values if call is not None} - wanted)


def read_reference(table: Table, name: str) -> Coded[str | None]:
    """BI-RADS categories, with None for a blank."""
    return _parsed(table, table.column(name), parse_birads, None)


def read_scores(table: Table, name: str) -> Floats:
    """Numbers, percentages, BI-RADS categories, or yes-or-no words as 1 and 0. A blank is NaN."""
    column = table.column(name)
    try:
        return column.numbers()
    except InputError:
        texts = column.texts()
        if all(text.endswith("%") or _blank(text) for text in set(texts)):
            return replace(column, blocks=[CELL_END.join(text.removesuffix("%") for text in texts)]).numbers()
        if not _SUBCATEGORIES.keys().isdisjoint(map(key, set(texts))):
            return _parsed(table, column, _birads_grade, math.nan).array(float)
        if any(_GRADED.search(block) for block in column.blocks):
            raise
        return _parsed(table, column, lambda text: _yes_or_no(text, _CALLS), math.nan).array(float)


def _birads_grade(text: str) -> float:
    category = parse_birads(text)
    return _SUBCATEGORIES.get(category) or float(category)


def unfinished_birads(name: str, scores: Floats) -> int:
    """How many are BI-RADS 0, in a column whose heading or subcategories show that it holds BI-RADS."""
    if "birads" not in key(name):
        subcategory = np.isin(scores, list(_SUBCATEGORIES.values()))
        if not subcategory.any() or not (subcategory | np.isin(scores, range(7)) | np.isnan(scores)).all():
            return 0
    return int((scores == 0).sum()) if (scores > 1).any() else 0


def read_groups(table: Table, choice: str) -> tuple[str, dict[str, Bools]]:
    """The column's name, and the rows of each subgroup. “age:55” splits numbers at 55."""
    name, _colon, edges = (choice, "", "") if choice in table.names or ":" not in choice else choice.partition(":")
    column = table.column(name)
    if edges:
        return name, _ranges(column.numbers(), sorted({parse_number(edge) for edge in edges.split(":")}))
    return name, _categories(table, column)


def _categories(table: Table, column: Column) -> dict[str, Bools]:
    """A column of many different numbers is split at its median."""
    found = _parsed(table, column, tidy, "")
    spellings: dict[str, str] = {}
    for text in filter(None, found.values):
        spellings.setdefault(_group_key(text), text)
    if len(spellings) > _MOST_NUMBERED_GROUPS:
        with suppress(InputError):  # they are words, or labels such as 40-44
            numbers = column.numbers()
            return _ranges(numbers, [float(np.nanmedian(numbers))])
    if len(spellings) > MOST_SUBGROUPS:
        message = _("“{name}” has more than {most} different values, which is too many for subgroups.")
        raise InputError(message.format(name=column.name, most=MOST_SUBGROUPS), "by")
    group = np.array([_group_key(text) for text in found.values])
    return {spellings[one]: (group == one)[found.codes] for one in sorted(spellings, key=lambda one: (len(one), one))}


def _ranges(numbers: Floats, edges: list[float]) -> dict[str, Bools]:
    groups = {f"< {format_number(edges[0])}": numbers < edges[0]}
    for low, high in zip(edges, [*edges[1:], math.inf], strict=True):
        label = f"≥ {format_number(low)}" + (f", < {format_number(high)}" if high < math.inf else "")
        groups[label] = (numbers >= low) & (numbers < high)
    return groups


def _group_key(text: str) -> str:
    """Signs matter here, as in “ER+” and “ER-”, so only case, spaces and a spreadsheet's “.0” are set aside."""
    return " ".join(tidy(text).casefold().split()).removesuffix(".0")


def _blank(text: str) -> bool:
    """“Not applicable” is a no on a patient's form, but here it must not count as an exam without cancer."""
    return is_blank(text) or key(text) in ("nan", "notapplicable")


def _yes_or_no(text: str, words: dict[str, float]) -> float:
    if key(text) in words:
        return words[key(text)]
    try:
        answer = parse_number(text) if any(map(str.isdigit, text)) else float(parse_yes_no(text))
    except InputError:
        answer = math.nan
    if answer not in (0, 1):
        message = _("{value} is not known. Accepted: {accepted}.")
        accepted = ", ".join(["1", "0", *yes_and_no(), "malignant", "benign"])
        raise InputError(message.format(value=quoted(text), accepted=accepted))
    return answer


def _parsed(table: Table, column: Column, parse: Callable[[str], _T], blank: _T) -> Coded[_T]:
    """Each distinct text is parsed once. Damaged rows are the caller's to leave out, so they refuse nothing."""
    coded, values = column.coded(), []
    for code, text in enumerate(coded.values):
        try:
            values.append(blank if _blank(text) else parse(text))
        except InputError as error:
            for index in np.flatnonzero(coded.codes == code).tolist():
                if index not in table.damaged:
                    raise column.refusal(index, str(error)) from None
            values.append(blank)
    return Coded(coded.codes, values)
