"""The table's own columns, and which of them a heading means."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from core.base.i18n import N_, _, language_codes, speaking
from core.reading.analytes import is_unit, read_name, read_unit
from core.reading.text import key, vocabulary, words_of
from core.reading.words import accepted_words, find_term, listed_signs, side_named, yes_and_no
from core.triage.findings import ANALYTES
from core.triage.labels import label
from core.triage.lexicon import BIRADS_CATEGORIES, DESCRIPTORS, MASS_DESCRIPTORS, OtherFinding, Side, Sign
from core.triage.wording import VISIT_FLAGS

MASS_FIELDS = ("side", "clock", "size_mm", *(descriptor.name for descriptor in MASS_DESCRIPTORS))
MOST_MASSES = 9
DATE_FIELDS = ("birth_date", "referred_on", "assessed_on", "sampled_on")
# A yes-or-no column of its own for one sign or finding.
TICK_FIELDS = (*map(str, Sign), *map(str, OtherFinding))
# Text about her that is no finding.
DETAIL_FIELDS = (
    *("id", "name", "given_name", "family_name", "phone", "other_phone", "next_of_kin", "address", "health_worker"),
    *("language", "no_messages", "referred_from", "appointment", "scanned_by", "patient_uid"),
)
# What became of her, under the headings of our own export.
RESULT_FIELDS = (
    *("presented_on", "attended_on", "imaged_on", "diagnosed_on", "treated_on", "recall_on"),
    *("missed_visits", "reference_birads", "biopsy_pathology", "b3_type", "excision_pathology", "pathology_size_mm"),
    *("at_laboratory_since", "inconclusive_biopsy", "cancer_side", "cancer_grade", "cancer_stage"),
    *("er_status", "pr_status", "her2_status", "first_treatment"),
)
# Several columns may feed these, as “Signs” and “Symptoms”, or “Village” and “District”, do. Any other takes one.
LIST_FIELDS = (
    *("lump", "signs", "no_signs", "lump_side", "other_findings", "report", "note", "status", *TICK_FIELDS),
    *("other_phone", "next_of_kin", "address", "health_worker", "language", "no_messages", "referred_from"),
    *("appointment", "scanned_by", *RESULT_FIELDS),
)
# With a heading for each breast, these have a column for each.
_OF_A_BREAST = ("lump", "signs", "report", "birads", "nodes", "other_findings", *TICK_FIELDS)

_LABELS = {
    "id": N_("Hospital number"),
    "name": N_("Name"),
    "given_name": N_("Given name"),
    "family_name": N_("Family name"),
    "sex": N_("Sex"),
    "birth_date": N_("Birth date"),
    "phone": N_("Phone"),
    "other_phone": N_("Other phone"),
    "next_of_kin": N_("Next of kin"),
    "address": N_("Address"),
    "health_worker": N_("Health worker"),
    "language": N_("Language"),
    "no_messages": N_("No text messages"),
    "referred_from": N_("Referred from"),
    "appointment": N_("Appointment"),
    "scanned_by": N_("Scanned by"),
    "report": N_("Ultrasound report"),
    "no_signs": N_("No symptoms"),
    "lump_side": N_("Side of the lump or sign"),
    "status": N_("Status"),
    "presented_on": N_("First visit date"),
    "attended_on": N_("Attendance date"),
    "missed_visits": N_("Missed visits"),
    "imaged_on": N_("Date of the mammogram"),
    "reference_birads": N_("Mammogram result"),
    "biopsy_pathology": N_("Biopsy result"),
    "b3_type": N_("B3 type"),
    "excision_pathology": N_("Excision result"),
    "pathology_size_mm": N_("Size at pathology"),
    "at_laboratory_since": N_("Biopsy taken"),
    "inconclusive_biopsy": N_("Inconclusive biopsy"),
    "cancer_side": N_("Side of the cancer"),
    "cancer_grade": N_("Grade"),
    "cancer_stage": N_("Stage"),
    "er_status": "ER",
    "pr_status": "PR",
    "her2_status": "HER2",
    "first_treatment": N_("First treatment"),
    "diagnosed_on": N_("Diagnosis date"),
    "treated_on": N_("Treatment date"),
    "recall_on": N_("Recall date"),
    "referred_on": N_("Referral date"),
    "assessed_on": N_("Assessment date"),
    "patient_uid": N_("Record identifier"),
    "signs": N_("Signs"),
    "mass": N_("Mass"),
    "side": N_("Side"),
    "clock": N_("Clock position"),
    "size_mm": N_("Size"),
    "other_findings": N_("Other findings"),
    "birads": "BI-RADS",
    "sampled_on": N_("Sample date"),
    "note": N_("Note"),
    "override_tier": N_("Clinician's tier"),
    "override_reason": N_("Reason"),
}
_BRACKETED = re.compile(r"([^(\[]++)[(\[](.*)[)\]]")
# One box of a question with several: REDCap's “Signs (choice=Pain)” and “signs___pain”, Google Forms' “Signs [Pain]”,
# and KoboToolbox's “signs/pain”.
_CHECKBOX = re.compile(r"\(choice ?=(.{1,120})\)$|\[([^\[]++)(?<=\])$|(?:/|___)([^/]{1,120}+)$")
_FORM_GROUP = re.compile(r"(?:group|grp|section|patient|visit|exam|scan|ultrasound)\w*+[/-]", re.I)
_TWIN = re.compile(r" \[\d+\]$")
_LONGEST_HEADING = 120


class Meaning(NamedTuple):
    """`settled` is False where the heading does not say whether white cells are counts or percentages."""

    field: str
    unit: str = ""
    settled: bool = True
    weak: bool = False
    side: Side | None = None  # the breast that the heading names


def mass_field(field: str, number: int) -> str:
    return field if number == 1 else f"{field}_{number}"


def split_field(field: str) -> tuple[str, int]:
    """“shape_2” is the shape of mass 2."""
    base, _mark, number = field.rpartition("_")
    return (base, int(number)) if number.isdecimal() else (field, 1)


def field_label(field: str) -> str:
    base, number = split_field(field)
    words = _(_LABELS[base]) if base in _LABELS else label(base)
    if base.endswith("_pct"):
        return f"{words} %"
    return f"{words} {number}" if number > 1 else words


@cache
def all_fields() -> tuple[str, ...]:
    further = (mass_field(field, number) for number in range(2, MOST_MASSES + 1) for field in ("mass", *MASS_FIELDS))
    return (*_synonyms(), *ANALYTES, *TICK_FIELDS, *further)


@lru_cache(maxsize=4096)
def read_heading(heading: str) -> Meaning | None:
    heading = _TWIN.sub("", heading.strip())
    if len(heading) > _LONGEST_HEADING or heading.startswith("_"):  # a form tool's “_id” is no hospital number
        return None
    if meaning := _blood(heading) or _named(heading) or _of_one_breast(heading) or _checkbox(heading):
        return meaning
    if group := _FORM_GROUP.match(heading):
        return read_heading(heading[group.end() :])
    bracketed = _BRACKETED.fullmatch(heading)
    if not bracketed or "choice" in heading:
        return None
    name, remark = bracketed[1].strip(), bracketed[2]
    if blood := _blood(name):  # “Haemoglobin (Hb)” repeats itself. Anything else is taken for a unit, and checked.
        inner = _blood(remark)
        if inner and inner.field.removesuffix("_pct") == blood.field.removesuffix("_pct"):
            return inner if inner.settled else blood
        return blood._replace(unit=remark)
    named = _named(name)
    return named._replace(unit=remark) if named and not is_about_something_else(remark) else None


def _checkbox(heading: str) -> Meaning | None:
    box = _CHECKBOX.search(heading)
    if box is None:
        return None
    question, choice = heading[: box.start()], box[1] or box[2] or box[3]
    if is_about_something_else(question):
        return None
    if term := find_term("signs", choice) or find_term("other_findings", choice):
        return Meaning(term)
    asked = _named(question)
    if asked and asked.field == "signs" and listed_signs(choice) == frozenset():
        return Meaning("no_signs")
    return None


def _of_one_breast(heading: str) -> Meaning | None:
    """“Lump L”, “Right breast shape”. The right breast's mass is the first, and the left's the second."""
    words = words_of(heading)
    sides = [word for word in words if find_term("side", word)]
    if len(sides) != 1:
        return None
    side = Side(str(find_term("side", sides[0])))
    meaning = _named(" ".join(word for word in words if word not in (sides[0], "breast", "mama", "side")))
    if meaning and meaning.field in ("mass", *MASS_FIELDS) and meaning.field != "side":
        return meaning._replace(field=mass_field(meaning.field, 1 if side is Side.RIGHT else 2), side=side)
    if meaning and meaning.field in _OF_A_BREAST:
        return meaning._replace(side=side)
    return None


def _blood(heading: str) -> Meaning | None:
    if found := read_name(heading):
        return Meaning(found[0], "", found[1])
    for name, unit in _cuts(heading):
        if (found := read_name(name)) and is_unit(unit) and (read_unit(found[0], unit) or "/" in unit):
            return Meaning(found[0], unit.strip("()[] "), found[1])
    return None


def _cuts(heading: str) -> Iterator[tuple[str, str]]:
    for gap in re.finditer(r"[\s_,:]+(?:in[\s_])?|(?=[(\[×])", heading):
        yield heading[: gap.start()], heading[gap.end() :]


def _named(heading: str) -> Meaning | None:
    words, names = words_of(heading), _names()
    if found := names.get("".join(words)):
        return found
    if term := find_term("signs", heading) or find_term("other_findings", heading):
        return Meaning(term, side=side_named(heading))
    # A further mass: “shape_2”, “Shape2”, “Mass 2 shape”.
    numbers = re.findall(r"\d+", " ".join(words))
    bare = re.sub(r"\d", "", "".join(words))
    found = names.get(bare) or names.get(re.sub("^(?:mass|lesion|nodule)", "", bare))
    if found and len(numbers) == 1:
        if found.field in ("mass", *MASS_FIELDS) and 1 <= int(numbers[0]) <= MOST_MASSES:
            return found._replace(field=mass_field(found.field, int(numbers[0])))
        return found if found.field in LIST_FIELDS else None
    return found if found and found.field in MASS_FIELDS and not numbers else None


def _synonyms() -> dict[str, list[str]]:
    """Other headings for each column. A descriptor has its column even if the vocabulary lists none for it."""
    synonyms = dict(vocabulary("columns")["names"])
    for field in MASS_FIELDS:
        synonyms.setdefault(field, [])
    return synonyms


@cache
def _names() -> dict[str, Meaning]:
    columns = vocabulary("columns")
    names = {}
    # Whatever the product calls a field on screen, in any language. But “Reason” could be any reason.
    for code in reversed(language_codes()):
        with speaking(code):
            for field in _synonyms():
                if field != "override_reason":
                    names[key(field_label(field))] = Meaning(field)
    for field, synonyms in _synonyms().items():
        for name in (field, *synonyms):
            names[key(name)] = Meaning(field)
    for name, field in columns["when_alone"].items():
        names[key(name)] = Meaning(field, weak=True)
    for name, unit in columns["sizes"].items():
        names[key(name)] = Meaning("size_mm", unit)
    return names


def is_about_something_else(heading: str) -> bool:
    """“Ultrasound by” names a person."""
    words = words_of(heading)
    return words[-1:] == ["by"] or not set(words).isdisjoint(vocabulary("columns")["something_else"])


def says_nothing_clinical(field: str) -> bool:
    return field in DETAIL_FIELDS or field in DATE_FIELDS or field in ("age", "sex")


def choices_for(field: str) -> list[str]:
    """What a cell of this field can say, in the user's language. Empty if it is not one of a few words."""
    field = split_field(field)[0]
    if field in ("lump", "mass", "no_signs", "no_messages", *VISIT_FLAGS, *TICK_FIELDS):
        return yes_and_no()
    if field in ("sex", "side", "lump_side", "signs", "other_findings", *DESCRIPTORS):
        return accepted_words(field)
    if field == "override_tier":
        return accepted_words("tier")
    if field == "birads":
        return list(BIRADS_CATEGORIES)
    if field == "clock":
        return [str(hour) for hour in range(1, 13)]
    return []
