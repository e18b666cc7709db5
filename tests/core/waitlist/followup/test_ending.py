"""Who may end a referral, and which biopsies are discordant."""

import random
import shutil
from contextlib import suppress
from datetime import date

import pytest
from msgspec.structs import replace

from core.base.errors import InputError, NotAllowed, Refusal
from core.base.value import to_json
from core.records import migrations
from core.records.access import sign_in
from core.records.referrals import State, load_referral, versions
from core.records.roles import Permission, Role
from core.records.saving import save_assessment
from core.records.verify import verify
from core.slips.handoff_desk import confirm_sender
from core.slips.handoff_reply import accept_reply
from core.slips.handoff_senders import Sender, Trust
from core.slips.qr_payload import ReplyCode
from core.triage.decision import Override
from core.triage.findings import Findings, Scan, Visit
from core.triage.lexicon import BIRADS_CATEGORIES, Nodes, Side, Sign, Tier, VisitSide
from core.waitlist.followup.background import findings_to_weigh
from core.waitlist.followup.calls import record_call
from core.waitlist.followup.course import Concern
from core.waitlist.followup.events import (
    Attended,
    Biopsy,
    CallOutcome,
    Cancellation,
    CancelReason,
    Chased,
    Imaging,
    NextStep,
    Pathology,
    Sampled,
    Step,
    Treated,
)
from core.waitlist.followup.history import load_history
from core.waitlist.followup.lines import needs
from core.waitlist.followup.log import append
from core.waitlist.followup.results import correct, record_result
from core.waitlist.followup.steps import record_next_step
from core.waitlist.followup.tracking import FINISHED
from core.waitlist.followup.visits import (
    ask_to_end,
    cancel,
    close,
    record_attendance,
    record_missed,
    reopen,
    void_assessment,
)
from core.waitlist.followup.worklist import View, counts, worklist
from tests.findings import scan
from tests.followups import SCREENING, day, give_date, line_of, lists_with, report
from tests.stores import ADMIN, PASSWORD, TODAY, as_role, findings_for, new_store, refer

CYST_FELT = findings_for(Tier.ROUTINE)
UNFELT_MASS = Findings(age=50, visit=Visit(lump=False), scan=scan("irregular circumscribed hypoechoic"))
BENIGN = Biopsy(TODAY, Pathology.BENIGN)


def revised(store, first, second, **more):
    referral = refer(store, findings=first)
    return save_assessment(store, referral.patient_id, second, referral=referral.number, **more)


def lump_in_a_voided_version(store):
    referral = revised(store, CYST_FELT, SCREENING)
    void_assessment(store, referral.number, "Wrong box", version=1)
    return referral


FOR_A_CLINICIAN = {
    "a lump that is a cyst": lambda store: refer(store, findings=CYST_FELT),
    "urgent with no lump": lambda store: refer(store, findings=UNFELT_MASS),
    "raised to urgent": lambda store: refer(store, findings=SCREENING, override=Override(Tier.URGENT, "History")),
    "lowered from urgent": lambda store: refer(store, findings=UNFELT_MASS, override=Override(Tier.ROUTINE, "Old")),
    "a lump in an earlier version": lambda store: revised(store, CYST_FELT, SCREENING),
    "urgent in an earlier version": lambda store: revised(store, UNFELT_MASS, SCREENING),
    "a lump in a later version": lambda store: revised(store, SCREENING, CYST_FELT),
    "a lump in a voided version": lump_in_a_voided_version,
}


@pytest.mark.parametrize("case", FOR_A_CLINICIAN)
def test_a_normal_mammogram_leaves_her_with_a_clinician(store, clerk, case):
    number = FOR_A_CLINICIAN[case](store).number
    with pytest.raises(NotAllowed, match="only a clinician"):
        cancel(clerk, number, CancelReason.DECLINED)
    report(clerk, number, "1")
    assert needs(line_of(clerk, number)) == ["Needs a clinician: Had a lump or was urgent"]
    assert lists_with(clerk, number) == {View.REPORTED, View.CLINICIAN}
    with pytest.raises(NotAllowed, match="only a clinician"):
        close(clerk, number)
    close(store, number)
    assert lists_with(clerk, number) == {View.CLOSED}


def test_words_in_a_note_do_not_make_a_screening_referral_a_clinicians(store, clerk):
    number = refer(store, findings=replace(SCREENING, note='"lump":true "proposed":"urgent"')).number
    report(clerk, number, "1")
    assert needs(line_of(clerk, number)) == ["Ready to close"]


def test_the_clinician_is_shown_the_findings_that_a_later_version_dropped(store):
    felt = replace(UNFELT_MASS, visit=Visit(signs=frozenset({Sign.HARD_LUMP})))
    (shown,) = findings_to_weigh(store, revised(store, felt, SCREENING).number)
    assert shown.startswith("2 Mar 2026 · ▲ Urgent") and "shape irregular" in shown and "Red flag" in shown


def test_a_plan_takes_her_off_the_list_until_its_result_comes(store, clerk):
    number = refer(store, findings=CYST_FELT).number
    report(clerk, number, "2")
    record_next_step(store, number, Step.BIOPSY, by=day(14))
    assert lists_with(clerk, number) == {View.REPORTED, View.PLANNED, View.TO_BIOPSY}
    record_result(clerk, number, BENIGN)
    assert lists_with(clerk, number) == {View.REPORTED, View.CLINICIAN}
    record_next_step(store, number, Step.DISCHARGE, "A cyst", end=True)
    assert lists_with(clerk, number) == {View.CLOSED}


def test_what_a_clerk_learns_goes_to_a_clinician_and_she_keeps_her_date(store, clerk):
    number = refer(store, findings=CYST_FELT).number
    give_date(store, number, day(4))
    ask_to_end(clerk, number, CancelReason.MOVED, "Her sister says so")
    assert needs(line_of(clerk, number)) == ["Needs a clinician: Decide whether the referral ends", "Moved away"]
    assert lists_with(clerk, number) == {View.QUEUE, View.BOOKED, View.CLINICIAN}
    cancel(store, number, CancelReason.MOVED)
    assert lists_with(clerk, number) == {View.CANCELLED}


@pytest.mark.parametrize(
    "answer",
    [
        record_attendance,
        lambda store, number: record_next_step(store, number, Step.BREAST_CLINICIAN, by=day(7)),
        lambda store, number: record_next_step(store, number, Step.REFUSES_CARE, "We spoke", end=True),
        lambda store, number: void_assessment(store, number, "Wrong patient"),
    ],
)
def test_a_refusal_on_the_phone_waits_for_an_answer(store, clerk, answer):
    number = refer(store, findings=CYST_FELT).number
    record_call(clerk, number, CallOutcome.WILL_NOT_COME)
    assert View.CLINICIAN in lists_with(clerk, number)
    answer(store, number)
    assert View.CLINICIAN not in lists_with(clerk, number)


HOSPITAL = Sender("Regional", "ab" * 32, Trust.UNCONFIRMED)


def reply(number, *events, serial=1):
    return ReplyCode(number, "Amina", HOSPITAL.name, TODAY, serial, events=events, signed_by=HOSPITAL.key)


def test_a_hospitals_cancellation_goes_to_a_clinician_here(store, clerk):
    number = refer(store, findings=CYST_FELT).number
    confirm_sender(store, HOSPITAL)
    assert accept_reply(clerk, reply(number, Cancellation(TODAY, CancelReason.UNREACHABLE))) == []
    line = line_of(store, number)
    assert (line.state, line.concern) == (State.WAITING, Concern.END_ASKED)


@pytest.mark.parametrize("end", [cancel, ask_to_end])
def test_nobody_is_untraceable_until_a_call_has_failed(store, end):
    number = refer(store, findings=SCREENING).number
    with pytest.raises(InputError, match="Try to reach the patient"):
        end(store, number, CancelReason.UNREACHABLE)
    record_call(store, number, CallOutcome.NO_ANSWER)
    record_call(store, number, CallOutcome.TOLD)
    with pytest.raises(InputError, match="Try to reach the patient"):
        end(store, number, CancelReason.UNREACHABLE)
    record_call(store, number, CallOutcome.WRONG_NUMBER)
    end(store, number, CancelReason.UNREACHABLE)
    assert load_history(store, number).entries[-1].event.reason is CancelReason.UNREACHABLE


# Her scan, her mammogram, and whether a biopsy that shows nothing is then discordant.
IMAGING = [
    (Scan(birads="4c"), "1", True),
    (Scan(birads="5"), None, True),
    (scan("irregular spiculated hypoechoic", nodes=Nodes.ABNORMAL), "2", True),
    (scan("irregular spiculated indistinct hypoechoic"), "4a", True),
    (Scan(no_mass=True), "4c", True),
    (Scan(no_mass=True), "5", True),
    (scan("irregular spiculated hypoechoic", birads="4b"), "4b", False),
    (scan("irregular spiculated hypoechoic", "oval angular hypoechoic"), "1", False),
]


@pytest.mark.parametrize(("her_scan", "mammogram", "discordant"), IMAGING)
@pytest.mark.parametrize("pathology", [Pathology.BENIGN, Pathology.INADEQUATE])
def test_a_biopsy_that_shows_nothing_after_highly_suspicious_imaging(store, her_scan, mammogram, discordant, pathology):
    number = refer(store, findings=replace(SCREENING, scan=her_scan)).number
    if mammogram:
        report(store, number, mammogram)
    record_next_step(store, number, Step.BIOPSY, by=day(7))
    record_result(store, number, Biopsy(TODAY, pathology))
    assert (line_of(store, number).concern is Concern.DISCORDANT) is discordant
    assert View.CLINICIAN in lists_with(store, number)


@pytest.mark.parametrize("answered", [False, True])
@pytest.mark.parametrize("same_referral", [False, True])
def test_a_probable_cancer_scanned_after_a_benign_biopsy_is_discordant_at_once(store, answered, same_referral):
    first = refer(store, findings=UNFELT_MASS)
    report(store, first.number, "2")
    record_result(store, first.number, BENIGN)
    if answered:
        record_next_step(store, first.number, Step.RECALL, by=day(180))
    rescan = replace(SCREENING, scan=Scan(birads="5"))
    number = save_assessment(store, first.patient_id, rescan, referral=first.number if same_referral else None).number
    assert [line.concern for line in worklist(store, View.CLINICIAN) if line.number == number] == [Concern.DISCORDANT]
    with pytest.raises(Refusal, match="does not explain"):
        close(store, number)
    record_next_step(store, number, Step.EXCISION, by=day(14))
    assert line_of(store, number).concern is None


def test_an_inadequate_sample_is_no_diagnosis(store, clerk):
    number = refer(store, findings=SCREENING).number
    report(store, number, "4a")
    record_next_step(store, number, Step.BIOPSY, by=day(7))
    record_result(clerk, number, Biopsy(TODAY, Pathology.INADEQUATE))
    line = line_of(store, number)
    assert (line.concern, line.outcome.pathology, line.outcome.diagnosed_on) == (Concern.INADEQUATE, None, None)


def test_the_upgrade_from_format_1_finds_the_same_discordant_biopsies(tmp_path, monkeypatch):
    # Everything but this area's step is applied, and the rows are written as format 1 wrote them.
    schema = shutil.copytree(migrations.SCHEMA, tmp_path / "schema")
    last_step = schema / str(migrations.newest_format() + 1)
    script = (schema / "2" / "followup.sql").read_text(encoding="utf-8")
    (schema / "2" / "followup.sql").unlink()
    monkeypatch.setattr(migrations, "SCHEMA", schema)

    def closed_after(store, her_scan, *events):
        referral = refer(store, findings=replace(CYST_FELT, scan=her_scan))
        with store.write("Closed a referral", Permission.BOOK) as write:
            for event in events:
                append(store, write, referral, event)
            write.insert("outcomes", id=referral.id, missed=0, attended_on=TODAY, birads="1", pathology="benign")
            write.update("referrals", referral.id, state=State.CLOSED)
            saved = referral.assessment
            write.update("assessments", saved.id, decision=to_json(saved.decision), packed_decision=None)
        return referral.number

    expected = set()
    with new_store(tmp_path / "data") as old:
        for her_scan, mammogram, discordant in IMAGING:
            results = [Imaging(TODAY, mammogram or "1", "Radiologist"), BENIGN]
            unanswered = closed_after(old, her_scan, *results)
            closed_after(old, her_scan, *results, NextStep(TODAY, Step.DISCHARGE, "Reviewed"))
            if discordant:
                expected.add(unanswered)
    last_step.mkdir()
    (last_step / "followup.sql").write_text(script, encoding="utf-8")

    with sign_in(old.folder, ADMIN, PASSWORD, old.clock) as store, as_role(store, Role.CLERK) as clerk:
        listed = worklist(store, View.CLINICIAN)
        assert {line.number: line.concern for line in listed} == dict.fromkeys(expected, Concern.DISCORDANT)
        reopen(clerk, unanswered, "She has come back")
        with pytest.raises(NotAllowed):
            close(clerk, unanswered)
        record_next_step(store, listed[0].number, Step.EXCISION, by=day(14))
        assert lists_with(store, listed[0].number) == {View.REPORTED, View.PLANNED}
        assert verify(store).faults == []


def any_action(chance, user, number, serial):
    """One of all that can be done to a referral, whether or not the role or the state allows it."""
    reason = chance.choice(list(CancelReason))
    reading = Imaging(TODAY, chance.choice([*BIRADS_CATEGORIES, *"12" * 12]), "Radiologist")
    side, requested = chance.choice([*Side, None]), chance.choice([*VisitSide, None])
    found = chance.choice([Pathology.BENIGN, Pathology.BENIGN, Pathology.INADEQUATE, Pathology.SUSPICIOUS])
    tissue, sample = Biopsy(TODAY, found, side=side), Sampled(TODAY, side)
    news = [Attended(TODAY), reading, sample, tissue, Treated(TODAY), Cancellation(TODAY, reason, "Why")]
    news.append(NextStep(TODAY, chance.choice([Step.DISCHARGE, Step.DECEASED]), "Why"))
    entry_id = chance.choice([0, *(entry.id for entry in load_history(user, number).entries)])
    actions = [
        lambda: record_attendance(user, number),
        lambda: record_missed(user, number),
        lambda: record_call(user, number, chance.choice(list(CallOutcome))),
        lambda: record_result(user, number, chance.choice([reading, reading, tissue, Treated(TODAY)])),
        lambda: record_next_step(user, number, chance.choice(list(Step)), "Why", day(9), end=chance.random() < 0.5),
        lambda: record_result(user, number, chance.choice([sample, Chased(TODAY, day(chance.choice([15, 30])))])),
        lambda: record_next_step(user, number, Step.BIOPSY, by=day(9), side=requested),
        lambda: correct(user, number, entry_id, "Why"),
        lambda: ask_to_end(user, number, reason, "Why"),
        lambda: cancel(user, number, reason, "Why"),
        lambda: close(user, number),
        lambda: close(user, number),
        lambda: reopen(user, number, "Why"),
        lambda: void_assessment(user, number, "Why", len(versions(user, number)) - 1),
        lambda: accept_reply(user, reply(number, *chance.sample(news, 2), serial=serial)),
    ]
    with suppress(Refusal):
        chance.choice(actions)()


def test_no_sequence_of_a_clerks_actions_ends_a_referral_with_a_lump_or_an_urgent_tier(store, clerk):
    """A clinician acts now and then, so that the clerk meets every state. Screening shows that she can end others."""
    chance = random.Random(11)
    confirm_sender(store, HOSPITAL)
    ended = (State.CANCELLED, State.CLOSED, State.VOIDED)
    screening_ended = 0
    for make in [*FOR_A_CLINICIAN.values(), *[None] * 6] * 4:
        referral = make(store) if make else refer(store, findings=SCREENING)
        give_date(store, referral.number, TODAY)
        for serial in range(1, 21):
            user = store if chance.random() < 0.15 else clerk
            before = load_referral(store, referral.number).state
            any_action(chance, user, referral.number, serial)
            line = line_of(store, referral.number)
            if user is clerk and before not in ended and line.state in ended:
                assert make is None
                screening_ended += 1
            # Whoever acted, a sample or a request is never left behind on a referral that has ended.
            assert line.state not in FINISHED or not (line.outcome.report_by or line.outcome.awaited)
            assert make is None or "Ready to close" not in needs(line)
    assert screening_ended > 3

    # The list's queries and each line's own concern are two ways to one answer.
    store.clock.set(date(2026, 3, 20))
    listed = [line.number for line in worklist(store, View.CLINICIAN)]
    everyone = [line_of(store, number) for (number,) in store.rows("SELECT number FROM referrals")]
    assert sorted(listed) == sorted(line.number for line in everyone if line.concern or line.slip_waits)
    assert counts(store)[View.CLINICIAN] == len(listed)
