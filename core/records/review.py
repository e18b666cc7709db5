"""Waiting patients whom a clinician should look at again, and accepting what today's rules say of them."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from core.base.errors import InputError
from core.base.i18n import N_, _
from core.base.progress import Progress, unwatched
from core.records.patients import PATIENT_COLUMNS, patient_from
from core.records.referrals import WAITING, WAITING_STATES, Referral, decode_findings, load_referral, load_referrals
from core.records.roles import Permission
from core.records.saving import save_assessment
from core.records.store import Store
from core.triage.decide import require_something_to_assess
from core.triage.decision import Action, Alert, Reason
from core.triage.findings import Findings
from core.triage.lexicon import Tier
from core.triage.masses import KnownMasses
from core.triage.models import Models
from core.triage.patient import OLDEST, Patient
from core.triage.presentation import Presentation
from core.triage.revision import surviving_override
from core.triage.tiering import Verdict, judge_case

_PAGE = 500
_ADVICE = Alert(Action.BREAST_CLINICIAN)


class Review(NamedTuple):
    """`today` is the tier that she would have if she were assessed again, and `reasons` say why.

    `new_advice` says that today's rules send her to a breast clinician, and her saved decision does not.
    `misdated` is a referral dated after today: it was saved under a wrong clock, and so its deadline is late.
    `accepted` is a patient whose rise is saved, and who may still need to be told or given an earlier date.
    """

    number: str
    patient: Patient
    tier: Tier
    today: Tier
    due: date
    misdated: bool
    new_advice: bool
    reasons: tuple[Reason, ...]
    appointment: date | None
    accepted: bool = False

    @property
    def rises(self) -> bool:
        """Only a rise can be accepted unseen. To lower a tier, a clinician assesses her again."""
        return self.today.level > self.tier.level or (self.new_advice and self.today is self.tier)

    def note(self) -> str:
        notes = []
        if self.accepted:
            notes.append(_("Rise accepted"))
            if self.appointment and self.appointment > self.due:
                notes.append(_("The date is now too late"))
        if self.new_advice:
            notes.append(_("Should see a breast clinician"))
        if self.misdated:
            notes.append(_("Dated after today"))
        return " · ".join(notes)


def tiers_to_review(store: Store, progress: Progress = unwatched) -> list[Review]:
    """Those for whom today's rules, models, age or corrected details give another answer. Rises come first."""
    found = []
    for number in _changed_numbers(store, progress):
        review = review_of(store, number)
        if review:
            found.append(review)
    return sorted(found, key=_most_pressing_first)


def review_of(store: Store, number: str) -> Review | None:
    """None if she has left the queue, or if assessing her again would change nothing."""
    referral, today = load_referral(store, number), store.today()
    if referral.state not in WAITING_STATES:
        return None
    saved = referral.assessment
    findings = _as_she_is_today(saved.findings, referral.patient, today)
    verdict = _judge(findings, store.models(), KnownMasses())

    tier, new_advice = referral.tier, False
    if verdict:
        override = surviving_override(saved.findings, saved.decision, findings, verdict.tier)
        tier = override.tier if override else verdict.tier
        new_advice = _ADVICE in verdict.alerts and not saved.decision.asks_for(Action.BREAST_CLINICIAN)
    misdated = referral.referred_on > today
    if tier is referral.tier and not new_advice and not misdated:
        return None
    reasons = verdict.reasons if verdict else ()
    return _as_saved(referral)._replace(today=tier, misdated=misdated, new_advice=new_advice, reasons=reasons)


def accepted_reviews(store: Store, numbers: Sequence[str]) -> list[Review]:
    """Those of these patients who still wait, as they now stand."""
    waiting = [referral for referral in load_referrals(store, numbers) if referral.state in WAITING_STATES]
    return [_as_saved(referral)._replace(accepted=True) for referral in waiting]


def _as_saved(referral: Referral) -> Review:
    return Review(
        number=referral.number,
        patient=referral.patient,
        tier=referral.tier,
        today=referral.tier,
        due=referral.due,
        misdated=False,
        new_advice=False,
        reasons=referral.assessment.decision.reasons,
        appointment=referral.appointment,
    )


def accept_rises(store: Store, numbers: Sequence[str], progress: Progress = unwatched) -> list[Referral]:
    """Save a new version, with the same findings, for each of these whose tier still rises. The old one is kept."""
    accepted = []
    with store.write(N_("Accepted higher tiers"), Permission.ASSESS) as write:
        for done, number in enumerate(numbers):
            progress(done, len(numbers))
            review = review_of(store, number)
            if review and review.rises:
                accepted.append(_assess_again(store, load_referral(store, number)))
        write.concern(*(referral.patient_id for referral in accepted))
        write.detail = str(len(accepted))
    return accepted


def _assess_again(store: Store, referral: Referral) -> Referral:
    saved = referral.assessment
    findings = _as_she_is_today(saved.findings, referral.patient, store.today())
    if findings.cbc.measured() and findings.cbc.sampled_on is None:
        # An undated sample would otherwise count as taken today.
        findings = replace(findings, cbc=replace(findings.cbc, sampled_on=saved.assessed_on))
    return save_assessment(store, referral.patient_id, findings, referral=referral.number)


def _changed_numbers(store: Store, progress: Progress) -> Iterator[str]:
    """A quick pass over everyone waiting, which reads no whole decision. It goes by pages, so the desk can work."""
    models, today = store.models(), store.today()
    known_masses = KnownMasses()
    # The plus sign keeps SQLite to the order on disk, and off the queue's index.
    query = f"""SELECT r.id, r.number, r.referred_on > :today, r.red_flag, a.decision ->> 'proposed', a.findings,
        {PATIENT_COLUMNS}
        FROM referrals r JOIN assessments a ON a.id = r.assessment_id JOIN patients ON patients.id = r.patient_id
        WHERE +{WAITING} AND r.id > :after ORDER BY r.id LIMIT {_PAGE}"""
    last_id, after = store.value("SELECT max(id) FROM referrals"), 0
    while rows := store.rows(query, {"today": today, "after": after}):
        progress(after, last_id)
        for referral_id, number, misdated, advised, proposed, stored, *details in rows:
            after = referral_id
            findings = _as_she_is_today(decode_findings(stored), patient_from(details), today)
            verdict = _judge(findings, models, known_masses)
            differs = verdict is not None and (verdict.tier != proposed or (_ADVICE in verdict.alerts and not advised))
            if differs or misdated:
                yield number


def _as_she_is_today(findings: Findings, patient: Patient, today: date) -> Findings:
    age = findings.age
    if patient.birth:
        age = min(max(patient.birth.age(today), 0), OLDEST)
    return replace(findings, sex=patient.sex, age=age)


def _judge(findings: Findings, models: Models, known_masses: KnownMasses) -> Verdict | None:
    try:
        require_something_to_assess(findings)
    except InputError:  # a slip from another clinic may bring a tier and nothing to assess
        return None
    return judge_case(Presentation.of(findings), models, known_masses)


def _most_pressing_first(review: Review) -> tuple[bool, bool, int, date, str]:
    return not review.rises, not review.new_advice, -review.today.level, review.due, review.number
