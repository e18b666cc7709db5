"""The side that the request for a biopsy offers. The clinician sees it, and can change it."""

from collections.abc import Sequence

from core.triage.findings import Findings
from core.triage.lexicon import Side, VisitSide
from core.waitlist.followup.biopsies import side_from, sides_of
from core.waitlist.followup.events import Entry, Imaging
from core.waitlist.followup.watch import watch_over

_NOTHING_TO_SAMPLE = ("1", "2")


def side_to_offer(entries: Sequence[Entry], findings: Findings) -> VisitSide | None:
    """The side that a result calls for. Failing that, the one breast that has findings, if only one has."""
    watch = watch_over(entries)
    if side := watch.side_to_sample():
        return side
    sides: set[Side] = set()
    for side_of_finding in _sides_of_findings(entries, findings):
        # A finding whose side is not recorded may be in either breast.
        sides |= sides_of(side_of_finding) or set(Side)
    if len(sides) == 1:
        return side_from(sides)
    return None


def _sides_of_findings(entries: Sequence[Entry], findings: Findings) -> list[Side | VisitSide | None]:
    sides: list[Side | VisitSide | None] = [mass.side for mass in findings.scan.masses]
    if findings.visit.has_symptom:
        sides.append(findings.visit.side)
    if findings.scan.other:
        sides.append(None)  # the scan's other findings are recorded without a side
    for entry in entries:
        if entry.stands and isinstance(entry.event, Imaging) and entry.event.birads not in _NOTHING_TO_SAMPLE:
            sides.append(entry.event.side)
    return sides
