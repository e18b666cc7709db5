from datetime import timedelta

import pytest
from msgspec.structs import replace

from core.base.errors import InputError
from core.records.clinic import Clinic
from core.records.patients import edit_patient, patients_by_number
from core.records.referrals import State, load_referral, versions
from core.records.roles import Role
from core.records.saving import save_assessment
from core.slips.handoff import examine_referral
from core.slips.handoff_reply import accept_reply, examine_reply
from core.slips.handoff_scans import Standing, waiting_scans
from core.slips.qr_payload import decode
from core.slips.reply_slip import prove_reply
from core.triage.decision import Override
from core.triage.findings import Cbc
from core.triage.lexicon import Tier
from core.waitlist.booking.appointments import book, release
from core.waitlist.booking.capacity import Capacity
from core.waitlist.booking.settings import save_capacity
from core.waitlist.followup import results, visits
from core.waitlist.followup.events import Biopsy, CallReason, CancelReason, Imaging, Pathology, Treated
from core.waitlist.followup.log import entries, standing
from core.waitlist.followup.outcomes import load_outcome
from tests.findings import signs
from tests.followups import record_imaging
from tests.handoffs import code_of, confirm, receive, reply
from tests.pdfs import scanned, slip_pdf, text_of
from tests.stores import TODAY, as_role, findings_for, new_store, refer, set_today

NAME = "น้ำผึ้ง ปิ่นแก้ว"


@pytest.fixture
def clinic(store):
    return store


@pytest.fixture
def hospital(tmp_path, clinic):
    with new_store(tmp_path / "hospital", clinic=Clinic("Provincial Hospital", routine_days=400)) as store:
        save_capacity(store, Capacity(weekly=(8,) * 7))
        confirm(store, clinic)
        confirm(clinic, store)
        yield store


def day(offset):
    return TODAY + timedelta(offset)


def reassess(store, referral, tier):
    return save_assessment(store, referral.patient_id, findings_for(tier), referral=referral.number)


def calls(store):
    return [why for (why,) in store.rows("SELECT why FROM calls WHERE settled_on IS NULL")]


def changes(store):
    return store.value("SELECT count(*) FROM events")


@pytest.fixture
def sent(clinic, hospital):
    referral = refer(clinic, NAME, Tier.SEMI_URGENT, number="00123", phone="081")
    receive(hospital, code_of(clinic, referral.number))
    return referral


def test_a_thai_patient_goes_to_the_hospital_and_her_result_comes_back_on_paper_alone(clinic, hospital):
    findings = replace(findings_for(cbc=Cbc(4.5, 1.8, 4.2)), note="เจ็บเต้านมซ้าย")
    sent = refer(clinic, NAME, phone="081 234 5678", findings=findings)
    paper = slip_pdf(clinic, [sent.number])

    set_today(hospital, day(5))
    with as_role(hospital, Role.CLERK) as desk:
        arrived = receive(desk, decode(scanned(paper)))
        book(desk, arrived.number, day(8))
        paper = prove_reply(desk, arrived.number).pdf
    assert (arrived.number, arrived.patient, arrived.origin) == (sent.number, sent.patient, "Lampang Clinic")
    assert (arrived.tier, arrived.referred_on, arrived.due) == (Tier.URGENT, TODAY, day(28))
    assert (arrived.assessment.findings, arrived.assessment.decision) == (findings, sent.assessment.decision)
    assert "Appointment Tue 10 Mar 2026" in text_of(paper)

    set_today(clinic, day(6))
    assert accept_reply(clinic, decode(scanned(paper))) == []
    assert load_referral(clinic, sent.number).appointment == day(8)
    assert calls(clinic) == [CallReason.DATE_GIVEN]

    for store in (clinic, hospital):
        set_today(store, day(15))
    record_imaging(hospital, sent.number, "5", "พญ. สมศรี", day(8))
    results.record_result(hospital, sent.number, Biopsy(day(14), Pathology.INVASIVE, size_mm=17))
    paper = prove_reply(hospital, sent.number).pdf
    assert "Invasive cancer · 17 mm" in text_of(paper)
    assert accept_reply(clinic, decode(scanned(paper))) == []
    assert load_referral(clinic, sent.number).state is State.REPORTED
    assert load_outcome(clinic, sent.id) == load_outcome(hospital, arrived.id)
    assert calls(clinic) == [CallReason.RESULT]


def test_she_keeps_her_own_deadline_where_the_hospital_has_a_longer_one(clinic, hospital):
    sent = refer(clinic, tier=Tier.ROUTINE, referred_on=day(-30))
    assert receive(hospital, code_of(clinic, sent.number)).due == day(150)


def test_a_second_scan_changes_nothing(clinic, hospital, sent):
    code, before = code_of(clinic, sent.number), changes(hospital)
    assert examine_referral(hospital, code).standing is Standing.REPEATED
    receive(hospital, code)
    assert changes(hospital) == before
    assert hospital.value("SELECT count(*) FROM patients") == len(versions(hospital, sent.number)) == 1


def test_a_newer_version_updates_her_and_an_older_one_does_not(clinic, hospital):
    sent = refer(clinic, tier=Tier.ROUTINE)
    first = code_of(clinic, sent.number)
    second = code_of(clinic, reassess(clinic, sent, Tier.SEMI_URGENT).number)
    third = code_of(clinic, reassess(clinic, sent, Tier.URGENT).number)
    receive(hospital, first)
    assert examine_referral(hospital, third).standing is Standing.CHANGED
    assert receive(hospital, third).due == day(28)
    for older in (first, second):
        assert examine_referral(hospital, older).standing is Standing.OLDER
        assert receive(hospital, older).tier is Tier.URGENT
    assert len(versions(hospital, sent.number)) == 2


def test_a_version_number_used_again_after_a_restore_is_still_news(clinic, hospital, sent):
    again = replace(code_of(clinic, sent.number), findings=findings_for(), tier=Tier.URGENT, due=day(28))
    assert receive(hospital, again).tier is Tier.URGENT


def test_the_sender_cannot_undo_a_red_flag_that_the_hospital_found(clinic, hospital, sent):
    flagged = replace(sent.assessment.findings, visit=signs("skin_change"))
    save_assessment(hospital, load_referral(hospital, sent.number).patient_id, flagged, referral=sent.number)
    for _version in range(2):
        code = code_of(clinic, reassess(clinic, sent, Tier.ROUTINE).number)
        assert "Remove a finding: Skin" in "\n".join(examine_referral(hospital, code).for_clinician)
        kept = receive(hospital, code)
        assert (kept.tier, kept.due) == (Tier.URGENT, day(28))
        assert kept.assessment.findings.visit.signs == flagged.visit.signs


def test_the_sender_lowers_its_own_tier_only_when_a_clinician_here_agrees(clinic, hospital, sent):
    code = code_of(clinic, reassess(clinic, sent, Tier.ROUTINE).number)
    kept = receive(hospital, code)
    assert (kept.tier, kept.due, len(waiting_scans(hospital))) == (Tier.SEMI_URGENT, sent.due, 1)
    lowered = receive(hospital, code, agreed=True)
    assert (lowered.tier, lowered.due, waiting_scans(hospital)) == (Tier.ROUTINE, day(180), [])


@pytest.mark.parametrize(
    ("findings", "printed", "override", "tier", "due"),
    [
        (Tier.ROUTINE, Tier.URGENT, None, Tier.URGENT, 28),
        (Tier.URGENT, Tier.ROUTINE, None, Tier.URGENT, 28),
        (Tier.URGENT, Tier.ROUTINE, Override(Tier.ROUTINE, "biopsied"), Tier.ROUTINE, 180),
    ],
)
def test_where_models_differ_the_higher_tier_holds(clinic, hospital, findings, printed, override, tier, due):
    code = code_of(clinic, refer(clinic, tier=printed).number)
    arrived = receive(hospital, replace(code, findings=findings_for(findings), override=override), agreed=True)
    assert (arrived.tier, arrived.due) == (tier, day(due))


def test_the_senders_hospital_number_never_matches_another_woman_here(clinic, hospital):
    local = refer(hospital, "Maria Silva", number="00123", age=30)
    code = code_of(clinic, refer(clinic, NAME, number="00123").number)
    assert examine_referral(hospital, code).look_alikes == []
    assert receive(hospital, code).patient.hospital_number == "00123 (Lampang Clinic)"
    assert [record.id for record in patients_by_number(hospital, ["00123"])["00123"]] == [local.patient_id]


def test_a_woman_who_is_known_here_is_offered_and_can_be_chosen(clinic, hospital):
    local = refer(hospital, "Aminah Yusuf", number="H77")
    code = code_of(clinic, refer(clinic, "Amina Yusuf").number)
    assert [record.id for record in examine_referral(hospital, code).look_alikes] == [local.patient_id]
    assert receive(hospital, code, local.patient_id).patient == local.patient


def test_an_update_brings_the_senders_corrections_and_keeps_those_made_here(clinic, hospital, sent):
    here = load_referral(hospital, sent.number)
    edit_patient(hospital, here.patient_id, replace(here.patient, hospital_number="H77", name="น้ำผึ้ง แก้ว"))
    edit_patient(clinic, sent.patient_id, replace(sent.patient, phone="099", hospital_number="124"))
    patient = receive(hospital, code_of(clinic, reassess(clinic, sent, Tier.URGENT).number)).patient
    assert (patient.name, patient.hospital_number, patient.phone) == ("น้ำผึ้ง แก้ว", "H77", "099")


def test_a_slip_printed_here_is_known_as_our_own(clinic, hospital, sent):
    assert examine_referral(clinic, code_of(clinic, sent.number)).standing is Standing.OWN
    assert examine_referral(hospital, code_of(hospital, sent.number)).standing is Standing.OWN
    assert examine_referral(clinic, code_of(hospital, sent.number)).standing is Standing.OWN
    assert examine_reply(hospital, reply(hospital, sent.number)).standing is Standing.OWN


def test_an_update_to_a_referral_that_was_ended_here_waits_until_it_is_reopened(clinic, hospital, sent):
    visits.cancel(hospital, sent.number, CancelReason.DECLINED)
    code = code_of(clinic, reassess(clinic, sent, Tier.URGENT).number)
    assert receive(hospital, code, agreed=True).state is State.CANCELLED
    assert "Reopen it" in examine_referral(hospital, waiting_scans(hospital)[0].code).for_clinician[-1]
    visits.reopen(hospital, sent.number, "Came back")
    assert receive(hospital, code).tier is Tier.URGENT


def test_a_repeated_scan_never_hides_that_she_is_out_of_the_queue(clinic, hospital, sent):
    code = code_of(clinic, sent.number)
    visits.cancel(hospital, sent.number, CancelReason.DECLINED)
    assert "was ended here" in examine_referral(hospital, code).remarks[0]
    visits.void_assessment(hospital, sent.number, "saved for the wrong woman")
    assert "was voided here" in examine_referral(hospital, code).remarks[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"number": "00000-00000-00000"}, "fails its check"),
        ({"assessed_on": day(365)}, "after today"),
        ({"due": day(-1)}, "does not fit"),
        ({"due": day(9000)}, "does not fit"),
        ({"findings": findings_for(cbc=Cbc(rbc=-4))}, "not possible"),
    ],
)
def test_an_impossible_referral_is_refused_and_nothing_is_saved(clinic, hospital, change, cause):
    code, before = code_of(clinic, refer(clinic).number), changes(hospital)
    with pytest.raises(InputError, match=cause):
        receive(hospital, replace(code, **change))
    assert changes(hospital) == before


def test_a_reply_for_another_clinic_opens_nobody(clinic, hospital):
    refer(clinic)
    with pytest.raises(InputError, match="not in these records"):
        accept_reply(clinic, reply(hospital, refer(hospital).number))


def test_an_older_or_repeated_reply_never_moves_her_date(clinic, hospital, sent):
    book(hospital, sent.number, day(40))
    older = reply(hospital, sent.number)
    book(hospital, sent.number, day(45))
    newer = reply(hospital, sent.number)
    accept_reply(clinic, newer)
    before = changes(clinic)
    for code, how in ((older, Standing.OLDER), (newer, Standing.REPEATED)):
        assert examine_reply(clinic, code).standing is how
        accept_reply(clinic, code)
    assert (load_referral(clinic, sent.number).appointment, changes(clinic)) == (day(45), before)


@pytest.mark.parametrize(
    ("then", "state", "call"),
    [
        (lambda store, number: book(store, number, day(45)), State.BOOKED, CallReason.DATE_CHANGED),
        (release, State.WAITING, CallReason.DATE_CANCELLED),
        (visits.record_missed, State.MISSED, CallReason.MISSED),
        (
            lambda store, number: visits.cancel(store, number, CancelReason.MOVED),
            State.WAITING,
            CallReason.DATE_CANCELLED,
        ),
    ],
)
def test_a_change_at_the_hospital_puts_her_on_the_clinics_call_list(clinic, hospital, sent, then, state, call):
    book(hospital, sent.number, day(20))
    accept_reply(clinic, reply(hospital, sent.number))
    for store in (clinic, hospital):
        set_today(store, day(20))
    then(hospital, sent.number)
    accept_reply(clinic, reply(hospital, sent.number))
    referral = load_referral(clinic, sent.number)
    assert (referral.state, referral.due) == (state, sent.due)
    assert call in calls(clinic)


def test_a_result_that_the_hospital_corrects_is_corrected_at_the_clinic(clinic, hospital, sent):
    record_imaging(hospital, sent.number, "2", "reader", TODAY)
    accept_reply(clinic, reply(hospital, sent.number), agreed=True)
    wrong = entries(hospital, load_referral(hospital, sent.number).id)[0]
    results.correct(hospital, sent.number, wrong.id, "another woman's report", Imaging(TODAY, "5", "reader"))
    code = reply(hospital, sent.number)
    assert code.withdrawn == (wrong.event,)
    assert accept_reply(clinic, code, agreed=True) == []
    assert standing(clinic, sent.id) == [Imaging(TODAY, "5", "reader")]


def test_what_a_clerk_may_not_enter_holds_back_no_result_and_a_clinician_can_finish(clinic, hospital, sent):
    results.record_result(hospital, sent.number, Biopsy(TODAY, Pathology.INVASIVE))
    results.record_result(hospital, sent.number, Treated(TODAY))
    code = reply(hospital, sent.number)
    with as_role(clinic, Role.CLERK) as clerk:
        [problem] = accept_reply(clerk, code)
    assert problem.startswith("Record: Start of treatment")
    assert standing(clinic, sent.id) == [Biopsy(TODAY, Pathology.INVASIVE)]
    assert accept_reply(clinic, code, agreed=True) == []
    assert load_outcome(clinic, sent.id).treated_on == TODAY


def test_a_visit_that_the_hospital_takes_back_returns_her_to_the_clinics_queue_with_her_date(clinic, hospital, sent):
    visits.record_attendance(hospital, sent.number)
    accept_reply(clinic, reply(hospital, sent.number))
    wrong = entries(hospital, load_referral(hospital, sent.number).id)[0]
    results.correct(hospital, sent.number, wrong.id, "another woman came")
    book(hospital, sent.number, day(9))
    with as_role(clinic, Role.CLERK) as clerk:
        assert accept_reply(clerk, reply(hospital, sent.number)) == []
    referral = load_referral(clinic, sent.number)
    assert (referral.state, referral.appointment, calls(clinic)) == (State.BOOKED, day(9), [CallReason.DATE_GIVEN])


def test_a_date_for_a_referral_that_was_cancelled_here_is_not_lost(clinic, hospital, sent):
    visits.cancel(clinic, sent.number, CancelReason.DECLINED)
    book(hospital, sent.number, day(9))
    code = reply(hospital, sent.number)
    [problem] = accept_reply(clinic, code)
    assert "Reopen it, then scan again" in problem
    visits.reopen(clinic, sent.number, "She came back")
    assert accept_reply(clinic, code) == []
    assert load_referral(clinic, sent.number).appointment == day(9)


def test_a_date_does_not_outlive_a_visit_that_the_hospital_takes_back_with_it(clinic, hospital, sent):
    for change in (lambda: book(hospital, sent.number, TODAY), lambda: visits.record_attendance(hospital, sent.number)):
        change()
        accept_reply(clinic, reply(hospital, sent.number))
    results.correct(hospital, sent.number, entries(hospital, load_referral(hospital, sent.number).id)[0].id, "wrong")
    release(hospital, sent.number)
    accept_reply(clinic, reply(hospital, sent.number))
    assert (load_referral(clinic, sent.number).state, calls(clinic)) == (State.WAITING, [CallReason.DATE_CANCELLED])


def test_a_patient_who_is_booked_again_for_the_day_that_she_missed_is_booked_here_too(clinic, hospital, sent):
    book(hospital, sent.number, TODAY)
    accept_reply(clinic, reply(hospital, sent.number))
    visits.record_missed(hospital, sent.number)
    book(hospital, sent.number, TODAY)
    assert accept_reply(clinic, reply(hospital, sent.number)) == []
    referral = load_referral(clinic, sent.number)
    assert (referral.state, referral.appointment, load_outcome(clinic, referral.id).missed) == (State.BOOKED, TODAY, 1)
