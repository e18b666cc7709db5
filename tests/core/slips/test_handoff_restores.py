"""Paper outlives a restore at either site."""

import json
from datetime import timedelta

import pytest
from msgspec.structs import replace

from core.base.errors import InputError
from core.records.access import sign_in
from core.records.referrals import State, load_referral, versions
from core.records.restore import Credentials, restore
from core.records.saving import save_assessment
from core.records.signing_keys import replace_signing_key
from core.records.users import disable_user
from core.records.verify import verify
from core.slips.handoff_desk import accept, examine, withdraw_sender
from core.slips.handoff_scans import Standing
from core.slips.handoff_senders import Trust, list_senders
from core.slips.qr_signing import own_keys
from core.triage.lexicon import Tier
from core.waitlist.booking.appointments import book, release
from core.waitlist.booking.capacity import Capacity
from core.waitlist.booking.settings import save_capacity
from core.waitlist.followup import results
from core.waitlist.followup.events import Biopsy, Pathology, Step
from core.waitlist.followup.log import entries, standing
from core.waitlist.followup.steps import record_next_step
from tests.fixtures.format_1 import BACKUP, CONTENTS
from tests.followups import line_of, record_imaging
from tests.handoffs import Site, code_of, confirm, reply
from tests.stores import TODAY, findings_for, refer, set_today
from tests.visits import ABSCESS, plan_of, see, see_again

CANCER = Biopsy(TODAY, Pathology.INVASIVE)


@pytest.fixture
def clinic(tmp_path):
    with Site(tmp_path / "clinic", "Mae Tha") as site:
        yield site


@pytest.fixture
def hospital(tmp_path, clinic):
    with Site(tmp_path / "hospital", "Provincial Hospital") as site:
        save_capacity(site.store, Capacity(weekly=(8,) * 7))
        confirm(site.store, clinic.store)
        confirm(clinic.store, site.store)
        yield site


@pytest.fixture
def number(clinic, hospital):
    number = refer(clinic.store, tier=Tier.ROUTINE).number
    hospital.scan(code_of(clinic.store, number))
    return number


def slip_of_new_version(site, number, tier):
    save_assessment(site.store, load_referral(site.store, number).patient_id, findings_for(tier), referral=number)
    return code_of(site.store, number)


@pytest.mark.parametrize("version_given_again", [False, True])
def test_our_urgent_slip_raises_the_routine_record_that_a_restore_brought_back(clinic, version_given_again):
    number = refer(clinic.store, tier=Tier.ROUTINE).number
    routine, backup = code_of(clinic.store, number), clinic.back_up()
    urgent = slip_of_new_version(clinic, number, Tier.URGENT)
    clinic.restore(backup)
    if version_given_again:
        slip_of_new_version(clinic, number, Tier.ROUTINE)

    assert examine(clinic.clerk, urgent).standing is Standing.LOST
    assert clinic.scan(urgent) == []
    back = load_referral(clinic.store, number)
    assert (back.tier, back.due, back.assessment.findings) == (Tier.URGENT, urgent.due, urgent.findings)
    assert [examine(clinic.clerk, code).standing for code in (routine, urgent)] == [Standing.OWN] * 2


def test_our_slip_from_wholly_after_the_backup_comes_back_as_ours(clinic):
    backup = clinic.back_up()
    lost = refer(clinic.store, number="00123", phone="081", referred_from="Ban Pong")
    code = code_of(clinic.store, lost.number)
    clinic.restore(backup, on_a_new_pc=True)
    assert examine(clinic.clerk, code).standing is Standing.LOST
    assert clinic.scan(code) == []
    back = load_referral(clinic.store, lost.number)
    assert (back.patient, back.tier, back.due) == (lost.patient, lost.tier, lost.due)
    assert (back.origin, back.referred_from, list_senders(clinic.store)) == ("", "Ban Pong", [])
    assert not verify(clinic.store).faults


def test_even_our_own_lost_slip_lowers_nothing_by_itself(clinic):
    number = refer(clinic.store).number
    backup = clinic.back_up()
    routine = slip_of_new_version(clinic, number, Tier.ROUTINE)
    clinic.restore(backup)
    assert clinic.scan(routine)
    assert (load_referral(clinic.store, number).tier, clinic.for_clinician()) == (Tier.URGENT, [number])


def test_a_slip_from_before_the_clinic_was_renamed_is_still_ours(clinic):
    number = refer(clinic.store).number
    old = code_of(clinic.store, number)
    slip_of_new_version(clinic, number, Tier.ROUTINE)
    clinic.store.set_clinic(replace(clinic.store.clinic, name="Mae Tha District"))
    assert examine(clinic.store, old).standing is Standing.OWN


def test_a_restored_clinics_lower_version_number_is_not_taken_as_older(clinic, hospital, number):
    backup = clinic.back_up()
    for _version in (2, 3):
        hospital.scan(slip_of_new_version(clinic, number, Tier.ROUTINE))
    clinic.restore(backup)
    urgent = slip_of_new_version(clinic, number, Tier.URGENT)
    assert (urgent.version, examine(hospital.clerk, urgent).standing) == (2, Standing.CHANGED)
    assert hospital.scan(urgent) == []
    assert load_referral(hospital.store, number).tier is Tier.URGENT


def test_two_pcs_restored_from_one_backup_are_one_sender_and_neither_silences_the_other(clinic, hospital, number):
    backup = clinic.back_up()
    clinic.restore(backup, on_a_new_pc=True)
    first_pc = [slip_of_new_version(clinic, number, Tier.ROUTINE) for _version in (2, 3)]
    clinic.restore(backup, on_a_new_pc=True)
    for code in [*first_pc, slip_of_new_version(clinic, number, Tier.URGENT)]:
        assert hospital.scan(code) == []
    assert load_referral(hospital.store, number).tier is Tier.URGENT
    assert len(list_senders(hospital.store)) == 1


def test_a_restored_hospitals_reply_withdraws_nothing_that_it_merely_lacks(clinic, hospital, number):
    backup = hospital.back_up()
    results.record_result(hospital.store, number, CANCER)
    clinic.scan(reply(hospital.store, number))
    hospital.restore(backup)
    book(hospital.store, number, TODAY + timedelta(30))
    lacking = reply(hospital.store, number)
    [remark] = examine(clinic.store, lacking).remarks
    assert "lacks a result" in remark and "Invasive cancer" in remark
    accept(clinic.store, lacking, agreed=True)
    assert standing(clinic.store, load_referral(clinic.store, number).id) == [CANCER]
    assert clinic.for_clinician() == [number]


def test_a_hospitals_own_reply_brings_back_its_lost_result_and_date(hospital, number):
    backup = hospital.back_up()
    results.record_result(hospital.store, number, CANCER)
    book(hospital.store, number, TODAY + timedelta(30))
    code = reply(hospital.store, number)
    hospital.restore(backup)
    assert examine(hospital.clerk, code).standing is Standing.LOST
    assert hospital.scan(code) == []
    back = load_referral(hospital.store, number)
    assert (standing(hospital.store, back.id), back.appointment) == ([CANCER], TODAY + timedelta(30))
    assert examine(hospital.clerk, code).standing is Standing.OWN


def test_a_hospitals_own_old_reply_brings_back_nothing_that_it_has_since_taken_away(hospital, number):
    results.record_result(hospital.store, number, CANCER)
    book(hospital.store, number, TODAY + timedelta(30))
    code = reply(hospital.store, number)
    release(hospital.store, number)
    results.correct(hospital.store, number, entries(hospital.store, 1)[0].id, "Another patient's report")
    hospital.restore(hospital.back_up())
    assert examine(hospital.clerk, code).standing is Standing.OWN
    hospital.scan(code)
    assert (load_referral(hospital.store, number).state, standing(hospital.store, 1)) == (State.WAITING, [])


def test_a_hospital_that_lost_the_whole_referral_gets_it_back_from_its_own_two_slips(clinic, hospital):
    backup = hospital.back_up()
    number = refer(clinic.store).number
    hospital.scan(code_of(clinic.store, number))
    results.record_result(hospital.store, number, CANCER)
    slip, answer = code_of(hospital.store, number), reply(hospital.store, number)
    hospital.restore(backup)
    with pytest.raises(InputError, match="our own reply"):
        hospital.scan(answer)
    assert hospital.scan(slip) == hospital.scan(answer) == []
    back = load_referral(hospital.store, number)
    assert (back.origin, standing(hospital.store, back.id)) == ("Mae Tha", [CANCER])
    hospital.scan(code_of(clinic.store, number))
    assert len(versions(hospital.store, number)) == 1


def test_a_restore_brings_back_neither_a_withdrawn_sender_nor_a_replaced_key(hospital):
    backup = hospital.back_up()
    withdraw_sender(hospital.store, list_senders(hospital.store)[0])
    replace_signing_key(hospital.store)
    keys = own_keys(hospital.store)
    hospital.restore(backup)
    assert [sender.trust for sender in list_senders(hospital.store)] == [Trust.WITHDRAWN]
    assert (own_keys(hospital.store), len(set(keys))) == (keys, 2)
    assert not verify(hospital.store).faults


def test_the_signing_key_outlives_a_change_of_the_data_key(clinic):
    keys, data_key = own_keys(clinic.store), clinic.store.database.key
    clinic.clerk.close()
    disable_user(clinic.store, "clerk")
    assert clinic.store.database.key != data_key
    assert own_keys(clinic.store) == keys


def test_a_backup_of_format_1_gets_the_same_key_at_every_restore(tmp_path, clinic):
    password, keys = json.loads(CONTENTS.read_text(encoding="utf-8"))["password"], []
    for folder in (tmp_path / "one", tmp_path / "two"):
        restore(folder, BACKUP, Credentials("", password))
        with sign_in(folder, "", password) as store:
            keys.append(own_keys(store))
    assert keys[0] == keys[1] != own_keys(clinic.store)


def test_our_lost_slip_that_changed_only_the_ending_is_noticed(clinic):
    referral = see(clinic.store, "review")
    backup = clinic.back_up()
    see_again(clinic.store, referral, ABSCESS, plan=plan_of(clinic.store, "biopsy"))
    lost = code_of(clinic.store, referral.number)
    clinic.restore(backup)
    # The restore gives the lost version's number out again.
    see_again(clinic.store, referral, ABSCESS, plan=plan_of(clinic.store, "review"))

    assert examine(clinic.clerk, lost).standing is Standing.LOST
    assert clinic.scan(lost) and clinic.for_clinician() == [referral.number]
    accept(clinic.store, lost, agreed=True)
    assert load_referral(clinic.store, referral.number).assessment.decision.plan.route == "biopsy"


@pytest.fixture
def lost_step(hospital, number):
    """The hospital's reply with a request for a biopsy, which its restored records lack."""
    record_imaging(hospital.store, number, "5", "Dr Lee", TODAY)
    backup = hospital.back_up()
    record_next_step(hospital.store, number, Step.BIOPSY, by=TODAY + timedelta(7))
    lost = reply(hospital.store, number)
    hospital.restore(backup)
    return lost


@pytest.mark.parametrize(("days_later", "due_in"), [(0, 7), (9, 9)])
def test_our_lost_next_step_comes_back_when_a_clinician_agrees(hospital, number, lost_step, days_later, due_in):
    set_today(hospital.store, TODAY + timedelta(days_later))
    assert "Biopsy" in hospital.scan(lost_step)[0]
    assert line_of(hospital.store, number).outcome.awaited is None
    assert accept(hospital.store, lost_step, agreed=True) == []
    outcome = line_of(hospital.store, number).outcome
    assert (outcome.awaited, outcome.awaited_by) == (Step.BIOPSY, TODAY + timedelta(due_in))
    assert examine(hospital.clerk, lost_step).standing is Standing.OWN


def test_a_lost_next_step_never_answers_a_cancer_that_was_found_since(hospital, number, lost_step):
    results.record_result(hospital.store, number, CANCER)
    accept(hospital.store, lost_step, agreed=True)
    assert line_of(hospital.store, number).outcome.awaited is None
    assert hospital.for_clinician() == [number]
