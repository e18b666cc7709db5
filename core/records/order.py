"""The order of the queue, kept as one sortable key for each referral under the models now active."""

import struct
from datetime import date
from typing import NamedTuple

from core.base.errors import InputError
from core.base.i18n import N_
from core.base.progress import Progress, unwatched
from core.records.decisions import STORED_DECISION, decode_decision
from core.records.referrals import decode_findings
from core.records.roles import Permission
from core.records.store import ACTIVE_MODELS, Store, put_setting
from core.records.writing import Write
from core.triage.decide import decide
from core.triage.decision import Decision, Place
from core.triage.findings import Findings
from core.triage.lexicon import Tier
from core.triage.models import CbcModel, Models, UltrasoundModel
from core.triage.order import patient_key, weights

# The terms of an ORDER BY over `referrals` that give the order of core.triage.order.
QUEUE_ORDER = "referrals.level DESC, referrals.place, referrals.referred_on, referrals.number"

# A woman who was invited to screening, and has no symptom, has this head start. Nobody else in the routine tier has a
# negative one, so the indexes that booking reads can tell her from a patient.
INVITED_HEAD_START = -1
INVITED = f"(level = {Tier.ROUTINE.level} AND head_start = {INVITED_HEAD_START})"

_ORDERED_BY = "ordered_by"


class Position(NamedTuple):
    """The columns of `referrals` that hold its place. The lowest `place` of a tier is seen first."""

    place: str
    head_start: int


def position(place: Place, referred_on: date, models: Models, *, invited: bool = False) -> Position:
    """A woman who was `invited` stands behind every patient, until she has a symptom or a higher tier."""
    # The tier and the referral date, which begin and end the key, have columns of their own.
    _tier, counted_from, step2, no_symptom, cbc_score, referred = patient_key(place, referred_on, models.cbc)
    text = f"{counted_from:07.0f}{_sortable(step2)}{no_symptom:.0f}{_sortable(cbc_score)}"
    if invited and place.tier_level == Tier.ROUTINE.level and not place.symptomatic:
        return Position(f"i{text}", INVITED_HEAD_START)  # a letter sorts after every digit
    return Position(text, int(referred - counted_from))


def _sortable(number: float) -> str:
    """Text that sorts as the numbers do.

    A positive float's bits rise with its size, and a negative one's fall. So the first gets its sign bit set, and the
    second has all its bits turned over.
    """
    bits = int.from_bytes(struct.pack(">d", number + 0.0))  # adding zero turns -0.0 into 0.0
    if number < 0:
        return f"{bits ^ (2**64 - 1):016x}"
    return f"{bits | 2**63:016x}"


def current_place(findings: Findings, decided: Decision, on: date, models: Models) -> Place:
    """Her place under the models now active, for a decision that others may have made. Its tier stands."""
    try:
        now = decide(findings, models, on, decided.override)
    except InputError:  # a slip from another clinic may bring a tier and nothing to assess
        return decided.place
    return now.place._replace(tier_level=decided.tier.level)


def activate_models(
    store: Store,
    ultrasound: UltrasoundModel | None = None,
    cbc: CbcModel | None = None,
    progress: Progress = unwatched,
) -> None:
    """Put these in force, None being the built-in one, and reorder the queue. No stored decision changes."""
    with store.write(N_("Changed the active models"), Permission.ADMINISTER) as write:
        put_setting(write, ACTIVE_MODELS, (ultrasound, cbc))
        write.detail = _versions(store.models())
        _reorder(store, write, progress)


def follow_built_in_models(store: Store) -> None:
    """A new release may bring new models, whose scale must not mix with the old one in the queue."""
    if store.setting(_ORDERED_BY, str, "") != (versions := _versions(store.models())):
        with store.undated_write(N_("Changed the active models"), detail=versions) as write:
            _reorder(store, write, unwatched)


def _versions(models: Models) -> str:
    return f"{models.rules.version}, {models.ultrasound.version}, {models.cbc.version}, {weights().version}"


def _reorder(store: Store, write: Write, progress: Progress) -> None:
    """Every referral but the voided, since one that was cancelled or closed can come back to the queue."""
    models = store.models()
    changed = []
    rows = store.rows(
        f"""SELECT r.id, r.place, r.head_start, r.invited, r.referred_on, a.assessed_on, a.findings, {STORED_DECISION}
        FROM referrals r JOIN assessments a ON a.id = r.assessment_id WHERE r.state != 'voided'"""
    )
    for done, row in enumerate(rows):
        referral_id, old_place, old_head_start, invited, referred_on, assessed_on, findings, decision = row
        if done % 1000 == 0:
            progress(done, len(rows))
        on = date.fromisoformat(assessed_on)
        place = current_place(decode_findings(findings), decode_decision(decision), on, models)
        new = position(place, date.fromisoformat(referred_on), models, invited=bool(invited))
        if new != Position(old_place, old_head_start):
            changed.append((referral_id, *new))
    write.update_many("referrals", Position._fields, changed)
    put_setting(write, _ORDERED_BY, _versions(models))
