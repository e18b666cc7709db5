"""A spreadsheet's headings and codes, in the user's language."""

from collections.abc import Iterable

from core.base.i18n import ENGLISH, N_, _, language
from core.exchange.tables.fields import field_label
from core.triage.findings import ANALYTES
from core.triage.labels import label, unit_of
from core.triage.lexicon import Side
from core.waitlist.followup.events import B3Type, Pathology, Receptor, Treatment
from core.waitlist.followup.wording import word

_STATUSES = {
    "waiting": N_("Waiting"),
    "attended": N_("Attended"),
    "missed": N_("Missed"),
    "cancelled": N_("Cancelled"),
    "declined": N_("Declined the mammogram"),
    "moved": N_("Moved away"),
    "elsewhere": N_("Imaged elsewhere"),
    "died": N_("Died"),
    "closed": N_("Closed"),
}


def template_headings(fields: Iterable[str], *, for_people: bool) -> list[str]:
    """The columns' own names are English. For people who work in another language they are named as on screen."""
    translated = for_people and language() != ENGLISH
    headings = []
    for field in fields:
        heading = field_label(field) if translated else field
        if field in ANALYTES:
            heading += f" ({unit_of(field)})"
        headings.append(heading)
    return headings


def code_label(code: str) -> str:
    """What a status or a result is called on screen. A number, such as a BI-RADS category, stays as it is."""
    if isinstance(code, Pathology | B3Type | Receptor | Treatment):
        return word(code)
    if isinstance(code, Side):
        return label(code)
    if code in _STATUSES:
        return _(_STATUSES[code])
    return code


def accepted_codes(codes: Iterable[str]) -> str:
    """The codes that a cell may hold. They are English, so in another language each is followed by its meaning."""
    listed = []
    for code in codes:
        meaning = code_label(code)
        if language() == ENGLISH or meaning == code:
            listed.append(code)
        else:
            listed.append(f"{code} ({meaning})")
    return ", ".join(listed)
