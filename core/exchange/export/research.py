"""The tables without names, which `evaluate` and `train` read. Both are built from a list of what may go in."""

import math
import random
from collections.abc import Iterator
from datetime import date
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from core.base.progress import Progress
from core.exchange.export import cells
from core.exchange.export.grouping import OLDEST_SHOWN, Traits, counts_of, hide_in_groups
from core.exchange.export.referrals import ExportedReferral, exported_referrals
from core.exchange.export.sheets import NOT_VOID, Sheet, Sheets
from core.exchange.tables.write import Cell
from core.records.referrals import Assessment
from core.records.store import Store
from core.triage.decision import NoBand
from core.triage.findings import Cbc, Findings
from core.triage.lexicon import Sex
from core.waitlist.followup.course import Outcome
from core.waitlist.followup.events import Pathology
from core.waitlist.followup.truth import before_the_result, has_cancer

_OUTCOMES = (
    *("reference_birads", "biopsy_pathology", "b3_type", "excision_pathology", "pathology_size_mm"),
    *("outcome_cancer", "outcome_invasive", "outcome_upgrade", "days_to_imaging", "days_to_diagnosis"),
)


class _Steps(NamedTuple):
    """What sizes and waits are rounded up to. None leaves them exact."""

    size_mm: int | None = None
    days_to_imaging: int | None = None
    days_to_diagnosis: int | None = None


# A pathology or X-ray list holds sizes and dates. Rounding up to these keeps each figure on its side of the limits
# that matter: 15 and 30 mm, 28 and 56 days to imaging, and 60 days to diagnosis.
_COARSE = _Steps(size_mm=5, days_to_imaging=7, days_to_diagnosis=30)
_EXACT = _Steps()


class _Line(NamedTuple):
    """One referral. What is written of her sex, age and blood count is settled once all the women are known."""

    study_id: str
    sex: Sex | None
    age: int | None
    cbc: Cbc
    examination: tuple[Cell, ...]
    results: tuple[Cell, ...]


def research(sheets: Sheets, progress: Progress) -> Sheet:
    """Coarsened, so that joining it to a laboratory's list leads to a group of women and never to one."""
    return Sheet(_header(sheets), _coarse_rows(sheets, progress))


def confidential_research(sheets: Sheets, progress: Progress) -> Sheet:
    """With exact values. Whoever holds a laboratory's list can name the women in it."""
    return Sheet(_header(sheets), _exact_rows(sheets, progress))


def _header(sheets: Sheets) -> list[str]:
    examination = cells.examination_header(sheets.most_masses)
    return ["id", "sex", "age", *examination, *cells.BLOOD, "override_tier", "override_reason", "tier", *_OUTCOMES]


def _exact_rows(sheets: Sheets, progress: Progress) -> Iterator[list[Cell]]:
    for line in _while_writing(_lines(sheets, _EXACT, progress), progress):
        age = line.age and min(line.age, OLDEST_SHOWN)
        yield [line.study_id, line.sex, age, *line.examination, *cells.blood(line.cbc), *line.results]


def _coarse_rows(sheets: Sheets, progress: Progress) -> Iterator[list[Cell]]:
    # A woman's referrals share her study number, so two different groups in her rows would single her out.
    # One referral therefore stands for her: her last with a blood count, or else her last.
    lines = _lines(sheets, _COARSE, progress)
    women: dict[str, Traits] = {}
    stands_for_her: dict[str, _Line] = {}
    for line in lines:
        counts, so_far = counts_of(line.cbc), women.get(line.study_id)
        if counts or so_far is None or so_far.counts is None:
            women[line.study_id] = Traits(line.sex, line.age, counts)
            stands_for_her[line.study_id] = line

    shown = hide_in_groups(list(women.values()))
    for line in _while_writing(lines, progress):
        traits, cbc = shown[women[line.study_id]], Cbc()
        if traits.counts and line is stands_for_her[line.study_id]:
            cbc = Cbc(**traits.counts._asdict())
        yield [line.study_id, traits.sex, traits.age, *line.examination, *cells.blood(cbc), *line.results]


def _lines(sheets: Sheets, steps: _Steps, progress: Progress) -> list[_Line]:
    """In the order of the study numbers, since the order of saving would give dates away."""
    store = sheets.store
    study_ids = _draw_study_ids(store)
    lines = []
    # They are read as they were saved and sorted afterwards, because jumping about a large encrypted store is slow.
    # Reading is the first half of the work, and writing is the second.
    for one in exported_referrals(store, list(study_ids), lambda done, total: progress(done, 2 * total)):
        assessment = _as_first_judged(store, one)
        findings = assessment.findings
        if assessment.decision.blood.no_band is NoBand.OLD_SAMPLE:
            # With its date gone, a sample too old to score would pass for a current one.
            findings = replace(findings, cbc=Cbc())
        examination = tuple(cells.examination(_with_sizes_in(steps.size_mm, findings), sheets.most_masses))
        study_id, results = study_ids[one.referral.number], _results(one, assessment, steps)
        lines.append(_Line(study_id, findings.sex, findings.age, findings.cbc, examination, results))
    return sorted(lines, key=attrgetter("study_id"))


def _while_writing(lines: list[_Line], progress: Progress) -> Iterator[_Line]:
    for done, line in enumerate(lines):
        if done % 500 == 0:
            progress(len(lines) + done, 2 * len(lines))
        yield line
    progress(len(lines), len(lines))


def _draw_study_ids(store: Store) -> dict[str, str]:
    """By referral number, in the order of saving. Each woman's study number is drawn afresh for every export."""
    referrals = list(store.stream(f"SELECT patient_id, number FROM referrals WHERE {NOT_VOID} ORDER BY id"))
    women = list({patient_id for patient_id, _number in referrals})
    random.SystemRandom().shuffle(women)
    drawn = {patient_id: f"R{position:06}" for position, patient_id in enumerate(women, 1)}
    return {number: drawn[patient_id] for patient_id, number in referrals}


def _as_first_judged(store: Store, one: ExportedReferral) -> Assessment:
    """Findings that were mended with the result in hand would flatter any model tested on them."""
    referral = one.referral
    if len(one.versions) > 1:
        return before_the_result(store, referral.id, referral.number) or referral.assessment
    return referral.assessment


def _with_sizes_in(step: int | None, findings: Findings) -> Findings:
    masses = tuple(replace(mass, size_mm=_rounded_up(mass.size_mm, step)) for mass in findings.scan.masses)
    return replace(findings, scan=replace(findings.scan, masses=masses))


def _results(one: ExportedReferral, assessment: Assessment, steps: _Steps) -> tuple[Cell, ...]:
    decision, outcome, referred_on = assessment.decision, one.outcome, one.referral.referred_on
    override: tuple[Cell, Cell] = (None, None)
    if decision.override:
        override = (decision.override.tier, "withheld")
    return (
        *override,
        decision.tier,
        outcome.birads,
        outcome.pathology or outcome.inconclusive,
        outcome.b3_type,
        outcome.excision,
        _rounded_up(outcome.size_mm, steps.size_mm),
        _digit(has_cancer(outcome)),
        _digit(_was_invasive(outcome)),
        _digit(_was_upgraded(outcome)),
        _rounded_up(_days(referred_on, outcome.imaged_on), steps.days_to_imaging),
        _rounded_up(_days(referred_on, outcome.diagnosed_on), steps.days_to_diagnosis),
    )


def _was_invasive(outcome: Outcome) -> bool | None:
    """Only an excision can show that a cancer is not invasive."""
    if Pathology.INVASIVE in (outcome.pathology, outcome.excision):
        return True
    if Pathology.OTHER_MALIGNANCY in (outcome.pathology, outcome.excision):
        return None
    if outcome.excision and outcome.excision.is_conclusive and outcome.cancer:
        return False
    return None


def _was_upgraded(outcome: Outcome) -> bool | None:
    if outcome.excision and outcome.excision.is_conclusive and outcome.pathology is Pathology.B3:
        return outcome.cancer
    return None


def _digit(answer: bool | None) -> int | None:
    return None if answer is None else int(answer)


def _days(start: date, end: date | None) -> int | None:
    return (end - start).days if end else None


def _rounded_up(value: float | None, step: int | None) -> float | None:
    if value is None or step is None:
        return value
    return math.ceil(value / step) * step
