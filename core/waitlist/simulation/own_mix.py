"""The clinic's own patients, as a case mix."""

from datetime import date

from core.base.errors import Refusal
from core.base.i18n import _
from core.records.decisions import STORED_DECISION, decode_decision
from core.records.order import current_place
from core.records.referrals import FOR_A_MAMMOGRAM, decode_findings
from core.records.store import Store
from core.waitlist.followup.outcomes import HAS_CANCER
from core.waitlist.simulation.cases import SimulatedPatient, case_of, reference_of

FEWEST_CASES = 30
_LATEST = 3000


def own_cases(store: Store) -> list[SimulatedPatient]:
    """The latest referrals, with or without a result: those who have one lean towards the urgent."""
    rows = store.rows(
        f"""SELECT a.findings, {STORED_DECISION}, a.assessed_on, o.birads, {HAS_CANCER}
        FROM referrals r JOIN assessments a ON a.id = r.assessment_id
        LEFT JOIN outcomes o ON o.id = r.id WHERE {FOR_A_MAMMOGRAM} ORDER BY r.id DESC LIMIT ?""",
        (_LATEST,),
    )
    if len(rows) < FEWEST_CASES:
        message = _("A case mix takes at least {fewest} referrals, and this clinic has {count}. Use the synthetic one.")
        raise Refusal(message.format(fewest=FEWEST_CASES, count=len(rows)))
    models = store.models()
    cases = []
    for stored_findings, stored_decision, assessed_on, birads, cancer in rows:
        findings = decode_findings(stored_findings)
        decision = decode_decision(stored_decision)
        place = current_place(findings, decision, date.fromisoformat(assessed_on), models)
        cases.append(case_of(findings, decision, reference_of(birads), bool(cancer))._replace(place=place))
    return cases
