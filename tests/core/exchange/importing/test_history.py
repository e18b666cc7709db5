from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from core.exchange.export.records import Format, export_records
from core.exchange.importing.fate import Fate
from core.exchange.importing.to_check import count_to_check, to_check
from core.records.referrals import State
from core.triage.lexicon import Side, Tier
from core.triage.patient import Patient
from core.triage.plan import Plan, Route
from core.waitlist.booking.appointments import release
from core.waitlist.followup.events import (
    Biopsy,
    CancelReason,
    Imaging,
    Pathology,
    Receptor,
    Sampled,
    Stage,
    Step,
    Treated,
    Treatment,
    Tumour,
)
from core.waitlist.followup.outcomes import load_outcome
from core.waitlist.followup.plans import save_visit
from core.waitlist.followup.results import record_result
from core.waitlist.followup.steps import record_next_step
from core.waitlist.followup.visits import cancel, close, record_attendance, record_missed
from core.waitlist.followup.worklist import View
from tests.importing import fates, listed, referrals
from tests.stores import TODAY, new_store, refer, set_today
from tests.visits import PAIN, see

SOON, FAR, PAST = TODAY + timedelta(3), TODAY + timedelta(60), TODAY - timedelta(5)
PROMISES = "id,age,referred_on,lump,signs,appointment"
RESULTS = "id,age,referred_on,lump,status,reference_birads,biopsy_pathology"


def test_promised_dates_stand_with_no_slots_and_need_no_call(store, bring):
    days = [SOON, SOON, FAR, PAST]
    bring(PROMISES, *(f"{number},50,2025-12-01,no,,{day}" for number, day in enumerate(days, 1)))
    assert [(one.state, one.appointment) for one in referrals(store)] == [(State.BOOKED, day) for day in days]
    assert (listed(store, View.TO_CALL), listed(store, View.DATE_PASSED)) == ([], ["4"])


def test_a_likely_cancer_keeps_a_far_date_and_is_listed_until_it_changes(store, bring):
    rows = [f"A,60,2026-01-05,yes,hard lump,{FAR}", f"B,60,2026-01-05,yes,hard lump,{SOON}"]
    outcome = bring(PROMISES, *rows)
    assert (outcome.errors(), outcome.alerts()[0][-6:]) == ({}, "rows 2")
    (item,) = to_check(store)
    assert (item.needs_earlier_date, item.held.patient.hospital_number) == (True, "A")
    assert referrals(store)[0].appointment == FAR

    release(store, item.held.referral)
    bring(PROMISES, *rows)
    assert (count_to_check(store).rows, referrals(store)[0].appointment) == (0, None)


def test_a_date_that_differs_from_the_records_is_held_and_the_new_finding_is_not(store, bring):
    bring(PROMISES, f"A,50,2026-01-05,no,,{SOON}")
    assert fates(bring(PROMISES, f"A,50,2026-01-05,yes,,{FAR}")) == [Fate.TO_CHECK]
    (referral,), (item,) = referrals(store), to_check(store)
    assert (referral.tier, referral.appointment) == (Tier.URGENT, SOON)
    assert (item.held.appointment, item.held.referral) == (FAR, referral.number)


@pytest.mark.parametrize("day", ["2025-01-01", "2062-01-20"])
def test_a_promise_with_a_slip_of_the_year_is_held(bring, day):
    assert fates(bring(PROMISES, f"A,50,2026-01-05,no,,{day}")) == [Fate.TO_CHECK]


@pytest.mark.parametrize(
    ("cells", "state", "for_a_clinician"),
    [
        ("no,DONE 25/12,,", State.ATTENDED, False),
        ("no,done,normal,", State.REPORTED, False),
        ("no,discharged,2,", State.CLOSED, False),
        ("no,,BI-RADS 4,", State.REPORTED, True),
        ("no,DONE 25/12 BIRADS 5,,", State.REPORTED, True),
        ("no,Done - BI-RADS 4,,", State.REPORTED, True),
        ("no,closed,4b,", State.REPORTED, True),
        ("no,done,2,invasive carcinoma", State.REPORTED, True),
        ("no,,,IDC", State.WAITING, True),
        ("yes,closed,1,", State.REPORTED, True),
        ("no,DNA,,", State.MISSED, False),
        ("no,cancelled,,", State.CANCELLED, False),
        ("yes,refused,,", State.WAITING, True),
        ("yes,died,,", State.CANCELLED, False),
    ],
)
def test_a_status_and_its_results_put_her_on_the_right_list(store, bring, cells, state, for_a_clinician):
    for expected in (Fate.NEW_PATIENT, Fate.ALREADY_SAVED):
        assert fates(bring(RESULTS, f"A,50,2025-12-01,{cells}")) == [expected]
        assert [one.state for one in referrals(store)] == [state]
        assert bool(listed(store, View.CLINICIAN)) == for_a_clinician


@pytest.mark.parametrize(
    "cells",
    [
        "TCA,,",
        "waiting - 2,,",
        "done: US only,,",
        "waiting,2,",
        "done?,,",
        "done 25/11,,",
        "done,see film,",
        "done,2,no carcinoma seen yet",
        "done,2,benign?",
        "done,2,malignant",
        "done,2,B5",
    ],
)
def test_a_status_or_result_in_doubt_is_never_queued_or_closed(store, bring, cells):
    assert fates(bring(RESULTS, f"A,50,2025-12-01,no,{cells}")) == [Fate.TO_CHECK]
    assert (referrals(store), count_to_check(store)) == ([], (1, 1))


def test_a_result_beside_a_date_to_come_does_not_cost_her_that_date(store, bring):
    assert fates(bring("id,lump,appointment,reference_birads", f"A,no,{FAR},2")) == [Fate.TO_CHECK]
    assert to_check(store)[0].held.appointment == FAR


def test_a_remark_that_she_died_ends_her_referral(store, bring):
    bring("id,lump,remarks", "A,no,Died")
    assert [one.state for one in referrals(store)] == [State.CANCELLED]


def test_a_treatment_with_no_date_is_not_taken_as_started(bring):
    assert fates(bring("id,lump,biopsy_pathology,first_treatment", "A,yes,IDC,mastectomy")) == [Fate.TO_CHECK]


def test_an_unknown_status_is_one_question_for_all_its_rows(store, bring):
    lines = (RESULTS, "A,50,2025-12-01,no,TCA,,", "B,50,2025-12-01,no,tca,,")
    (question,) = bring(*lines).questions()
    assert (question.column, question.value, question.rows) == ("status", "TCA", (0, 1))
    bring(*lines, answers=[("status", "TCA", "waiting")])
    assert (listed(store, View.QUEUE), to_check(store)) == (["A", "B"], [])


def test_a_row_since_marked_as_done_takes_its_own_referral_out_of_the_queue(store, bring):
    header = "name,age,referred_on,lump,status,reference_birads"
    bring(header, "Ann,50,2025-12-01,no,,")
    assert fates(bring(header, "Ann,50,2025-12-01,no,done 2026-01-05,3")) == [Fate.JOINED]
    (referral,) = referrals(store)
    assert load_outcome(store, referral.id).recall_on == date(2026, 7, 5)


def clinic_with_every_state(store, bring):
    bring(PROMISES, f"booked,50,2025-12-01,no,,{FAR}", f"missed,50,2025-12-01,no,,{PAST}")
    record_missed(store, referrals(store)[1].number)

    def patient(name, tier=Tier.ROUTINE, *results):
        number = refer(store, name, tier, number=name, referred_on=date(2025, 12, 1)).number
        for result in results:
            record_result(store, number, result)
        return number

    patient("waiting", Tier.URGENT)
    record_attendance(store, patient("attended"), PAST)
    record_next_step(store, patient("moved", Tier.URGENT), Step.TRANSFERRED, "moved", end=True)
    cancel(store, patient("cancelled"), CancelReason.DECLINED)
    close(store, patient("normal", Tier.ROUTINE, Imaging(PAST, "1", "Dr A")))
    patient("recall", Tier.ROUTINE, Imaging(PAST, "3", "Dr A"))
    cancer = Imaging(PAST, "5", "Dr A"), Biopsy(TODAY, Pathology.INVASIVE, size_mm=22)
    patient("untreated", Tier.ROUTINE, *cancer)
    patient("treated", Tier.URGENT, *cancer, Treated(TODAY))
    tumour = Tumour(2, Receptor.POSITIVE, Receptor.NEGATIVE, Receptor.EQUIVOCAL, Stage.THREE)
    staged = Biopsy(TODAY, Pathology.INVASIVE, side=Side.LEFT, tumour=tumour)
    patient("staged", Tier.URGENT, staged, Treated(TODAY, Treatment.MASTECTOMY))
    patient("inadequate", Tier.ROUTINE, Imaging(PAST, "2", "Dr A"), Biopsy(TODAY, Pathology.INADEQUATE))
    patient("at laboratory", Tier.ROUTINE, Imaging(PAST, "4a", "Dr A"), Sampled(PAST))
    benign = patient("benign", Tier.SEMI_URGENT, Imaging(PAST, "4a", "Dr A"), Biopsy(TODAY, Pathology.BENIGN))
    record_next_step(store, benign, Step.DISCHARGE, "concordant", end=True)


def standing(store):
    found = {}
    for one in referrals(store):
        outcome = replace(load_outcome(store, one.id), reviewed_assessment=None)
        found[one.patient.hospital_number] = (one.state, one.tier, one.appointment, outcome)
    return found


@pytest.mark.parametrize("form", [Format.CSV, Format.XLSX])
def test_an_export_keeps_states_and_results_in_a_new_store_and_in_its_own(store, bring, tmp_path, form):
    clinic_with_every_state(store, bring)
    export_records(store, file := tmp_path / f"out{form.suffix}", form)
    before = standing(store)
    with new_store(tmp_path / "new") as new:
        assert bring(path=file, to=new).errors() == {}
        assert standing(new) == before
        assert "untreated" in listed(new, View.CLINICIAN)
        assert not bring(path=file, to=new).changes_anything

    assert set(fates(bring(path=file))) == {Fate.ALREADY_SAVED}
    assert standing(store) == before


@pytest.mark.parametrize("route", Route)
def test_an_export_keeps_a_visit_that_ended_without_a_mammogram(store, bring, tmp_path, route):
    seen = see(store, route, reason="Seen by Dr Okoth, flucloxacillin")
    export_records(store, file := tmp_path / "out.csv", Format.CSV)
    with new_store(tmp_path / "new") as new:
        set_today(new, TODAY + timedelta(40))
        assert bring(path=file, to=new).errors() == {}
        (back,) = referrals(new)
        assert (back.state, back.assessment.decision.plan) == (seen.state, seen.assessment.decision.plan)
        assert not bring(path=file, to=new).changes_anything
    assert fates(bring(path=file)) == [Fate.ALREADY_SAVED]


def test_an_export_invents_no_mammogram_for_one_who_never_had_it(store, bring, tmp_path):
    record_next_step(store, see(store, Route.BREAST_CLINICIAN).number, Step.TRANSFERRED, "moved", end=True)
    export_records(store, file := tmp_path / "out.csv", Format.CSV)
    with new_store(tmp_path / "new") as new:
        assert bring(path=file, to=new).errors() == {}
        (back,) = referrals(new)
        assert (back.state, load_outcome(new, back.id).attended_on) == (referrals(store)[0].state, None)


def test_another_clinics_discharge_does_not_take_her_out_of_our_queue(store, bring, tmp_path):
    patient = Patient("Amina Yusuf", hospital_number="A1")
    save_visit(store, patient, PAIN, plan=Plan(Route.DISCHARGE))
    export_records(store, file := tmp_path / "out.csv", Format.CSV)
    with new_store(tmp_path / "new") as new:
        save_visit(new, patient, PAIN, plan=None)
        assert fates(bring(path=file, to=new)) == [Fate.TO_CHECK]
        assert [one.state for one in referrals(new)] == [State.WAITING]


@pytest.mark.parametrize(
    ("heading", "cell"), [("TCA date", FAR), ("Retorno", f"{FAR:%d %b %Y}"), ("Remarks", f"booked {FAR:%d/%m/%y}")]
)
def test_a_date_to_come_under_another_heading_is_not_lost(store, bring, heading, cell):
    lines = f"id,lump,{heading}", f"A,yes,{cell}", "B,no,2025-12-01"
    assert fates(bring(*lines)) == [Fate.TO_CHECK, Fate.NEW_PATIENT]


def test_one_answer_makes_a_column_of_dates_the_appointment(store, bring):
    lines = "id,lump,TCA date,Card expiry", f"A,no,{FAR} 9am,{FAR}"
    (question,) = bring(*lines).questions()
    assert "appointment" in [choice.answer for choice in question.choices]
    bring(*lines, answers=[(question.column, question.value, "appointment")])
    assert ([one.appointment for one in referrals(store)], to_check(store)) == ([FAR], [])


def test_a_promised_date_is_kept_from_either_of_two_columns(store, bring):
    lines = "id,lump,Appointment,Mammo appt", f"A,no,{FAR},", f"B,no,,{FAR}", f"C,no,{SOON},{FAR}"
    assert fates(bring(*lines)) == [Fate.NEW_PATIENT, Fate.NEW_PATIENT, Fate.TO_CHECK]
    assert [one.appointment for one in referrals(store)] == [FAR, FAR]


def test_the_rows_whose_dates_are_freed_are_named(bring):
    outcome = bring("id,referred_on,lump,appointment,status", f"A,2025-12-01,no,{FAR},", f"B,2025-12-01,no,{FAR},done")
    assert outcome.promises()[-1].endswith("1 (rows 3).")


def test_an_old_export_does_not_bring_back_a_date_that_was_taken_back(store, bring, tmp_path):
    bring(PROMISES, f"A,50,2025-12-01,no,,{FAR}")
    export_records(store, file := tmp_path / "out.csv", Format.CSV)
    release(store, referrals(store)[0].number)
    set_today(store, SOON)
    assert fates(bring(path=file)) == [Fate.ALREADY_SAVED]
    assert [one.appointment for one in referrals(store)] == [None]


def test_contacts_and_the_centre_come_back_from_an_export(store, bring, tmp_path):
    header = "id,lump,lump_side,phone,other_phone,next_of_kin,address,health_worker,language,no_messages,referred_from"
    bring(header, "A,yes,left,0555111222,0555333444,Bo 0555777888,Hilltop,Cy,th,yes,North HC")
    export_records(store, file := tmp_path / "out.csv", Format.CSV)
    with new_store(tmp_path / "new") as new:
        bring(path=file, to=new)
        (first,), (second,) = referrals(store), referrals(new)
    assert (second.patient, second.referred_from) == (first.patient, "North HC")
    assert (second.patient.address, second.patient.no_messages) == ("Hilltop", True)
    assert second.assessment.findings.visit.side == "left"


@pytest.mark.parametrize("heading", ["Mammogram date", "Data da mamografia", "วันที่ทำแมมโมแกรม", "imaged_on"])
def test_a_bare_mammogram_date_takes_nobody_out_of_the_queue(store, bring, heading):
    cells = [("", PAST, ""), ("", SOON, ""), ("DNA", PAST, ""), ("done", PAST, ""), ("", PAST, "2")]
    rows = [f"{number},50,2026-01-05,yes,{','.join(map(str, row))}" for number, row in enumerate(cells, 1)]
    lines = (f"id,age,referred_on,lump,status,{heading},reference_birads", *rows)
    outcome = bring(*lines)
    assert [row.state for row in outcome.rows] == [None, None, None, State.ATTENDED, State.REPORTED]
    (question,) = outcome.questions()
    assert (question.rows, [choice.answer for choice in question.choices]) == (
        (0, 1, 2),
        ["appointment", "attended_on"],
    )

    outcome = bring(*lines, answers=[(question.column, question.value, "appointment")])
    standing = [(row.state, row.appointment) for row in outcome.rows[:3]]
    assert standing == [(State.BOOKED, PAST), (State.BOOKED, SOON), (State.MISSED, None)]
    assert (len(referrals(store)), count_to_check(store).rows) == (5, 0)


def test_mammogram_dates_count_as_visits_once_the_user_says_so(bring):
    lines = ("id,age,referred_on,lump,Mammo date", f"1,50,2026-01-05,yes,{PAST}")
    (row,) = bring(*lines, answers=[("Mammo date", "(column)", "attended_on")]).rows
    assert row.state is State.ATTENDED


@pytest.mark.parametrize("heading", ["Date attended", "Attended on", "Date done", "Attendance date"])
def test_the_date_of_an_unnamed_visit_takes_nobody_out_of_the_queue(bring, heading):
    lines = (f"id,age,lump,{heading},status", f"1,50,yes,{PAST},", f"2,50,yes,{PAST},waiting")
    outcome = bring(*lines)
    (question,) = outcome.questions()
    assert (fates(outcome), question.rows) == ([Fate.TO_CHECK] * 2, (0, 1))

    outcome = bring(*lines, answers=[(heading, question.value, question.choices[0].answer)])
    assert [row.state for row in outcome.rows] == [State.WAITING] * 2


@pytest.mark.parametrize(
    ("heading", "cell", "answer", "state"),
    [
        ("Date attended", PAST, "attended_on", State.ATTENDED),
        ("Date attended", PAST, "(administrative)", State.WAITING),
        ("Mammogram", "1", "(administrative)", State.WAITING),
        ("Mamografia", "0", "(administrative)", State.WAITING),
        ("Mammogram", "needed", "(blank)", State.WAITING),
        ("Mammogram", "2", "reference_birads", State.REPORTED),
        ("Status", "Discharged", "waiting", State.WAITING),
        ("Situação", "Alta", "attended", State.ATTENDED),
        ("สถานะ", "จำหน่าย", "waiting", State.WAITING),
    ],
)
def test_words_that_may_not_mean_a_mammogram_are_asked_about(bring, heading, cell, answer, state):
    lines = (f"id,age,referred_on,lump,{heading}", f"1,50,2026-01-05,yes,{cell}")
    (question,) = bring(*lines).questions()
    assert answer in [choice.answer for choice in question.choices]
    (row,) = bring(*lines, answers=[(question.column, question.value, answer)]).rows
    assert row.state is state


def test_a_tick_for_a_mammogram_that_was_done_is_not_a_normal_result(bring):
    lines = ("id,age,referred_on,signs,Mammogram,status", "1,50,2026-01-05,pain,1,done")
    (question,) = bring(*lines).questions()
    (row,) = bring(*lines, answers=[(question.column, question.value, "(administrative)")]).rows
    assert row.state is State.ATTENDED


def test_a_higher_category_shows_that_a_mammogram_column_holds_results(bring):
    outcome = bring("id,age,referred_on,lump,Mammogram", "1,50,2026-01-05,yes,1", "2,50,2026-01-05,yes,4A")
    assert [row.state for row in outcome.rows] == [State.REPORTED] * 2


@pytest.mark.parametrize(
    ("heading", "cell", "is_asked"),
    [
        ("Next visit", f"{FAR:%b %d, %Y}", True),
        ("Clinic date", f"{FAR:%d}th {FAR:%B, %Y}", True),
        ("Clinic date", f"{FAR:%d%b%Y}", True),
        ("Retorno", f"20 de fevereiro de {TODAY.year + 1}", True),
        ("นัดครั้งต่อไป", f"20 กุมภาพันธ์ {TODAY.year + 544}", True),
        ("นัดครั้งต่อไป", f"20/2/{(TODAY.year + 544) % 100}", True),
        ("Review date", "20 Feb", True),
        ("Remarks", "booked 20/02", True),
        ("Remarks", "appt Feb 20", True),
        ("Remarks", "appt 20 Feb", True),
        ("Obs", "agendada 20/02", True),
        ("Remarks", "called 20/02", False),
        ("Review date", f"{PAST:%d %b %Y}", False),
        ("Review date", f"{PAST:%b %d, %Y}", False),
        ("Review date", f"{PAST:%d/%m/%Y}", False),
    ],
)
def test_a_promise_is_noticed_however_its_date_is_written(bring, heading, cell, is_asked):
    (row,) = bring(f"id,age,referred_on,lump,{heading}", f'1,50,2026-01-05,yes,"{cell}"').rows
    assert ("promised" in row.error) == is_asked


def test_a_thai_register_may_cut_its_buddhist_years_to_two_digits(store, bring):
    bring("HN,วันเกิด,วันที่,lump,วันนัด", "1,15/11/05,15/12/68,yes,20/2/70", "2,15/11/25,15/12/25,yes,")
    assert [(one.patient.birth.day, one.referred_on, one.appointment) for one in referrals(store)] == [
        (date(1962, 11, 15), date(2025, 12, 15), date(2027, 2, 20)),
        (date(1982, 11, 15), date(2025, 12, 15), None),
    ]


@pytest.mark.parametrize("born", ["15/11/45", "15/11/60", "15/11/68"])
def test_a_woman_born_in_1960_is_not_made_a_child_by_the_era_of_her_visit(store, bring, born):
    (row,) = bring("HN,วันเกิด,วันที่,lump", f"1,{born},15/12/68,yes").rows
    assert "four digits" in row.error
    assert referrals(store) == []
    assert count_to_check(store).worrying == 1
