import json
from datetime import timedelta

import pytest
from msgspec.structs import replace

from core.base.errors import InputError, Refusal
from core.evidence.from_store import cohort_from_store
from core.exchange.tables.write import save_table
from core.records.order import activate_models
from core.records.roles import Role
from core.records.saving import void
from core.records.verify import verify
from core.screening.alerts import count_critical_counts, count_symptoms_to_assess, deal_with, open_alerts
from core.screening.answers import accept, record_answer
from core.screening.invitees import Answer, count_waiting_for_a_wave, find_invitees, load_invitee
from core.screening.letters import centre_lists, invitation_letters, invitation_messages, record_texts_sent
from core.screening.reasons import LeftOut
from core.screening.sizing import room_for_a_wave, why_this_size
from core.screening.waves import Group, make_wave, propose_wave
from core.screening.yields import outcome_table, yields
from core.training.from_records import FromRecords
from core.triage.findings import Findings, Visit
from core.triage.lexicon import Tier
from core.waitlist.booking.everyone import book_all
from core.waitlist.followup.events import Biopsy, CancelReason, Pathology
from core.waitlist.followup.results import record_result
from core.waitlist.followup.visits import cancel, close
from tests.followups import SCREENING, day, report
from tests.laboratory import population, woman
from tests.pdfs import text_of
from tests.screenings import NO_SYMPTOM, add_rows, by_number, give_slots
from tests.stores import ADMIN, PASSWORD, TODAY, as_role, new_store, refer, set_today


@pytest.fixture(autouse=True)
def slots(store):
    give_slots(store)


def screening_patient(store, number, findings=SCREENING):
    return refer(store, f"Name {number}", number=number, findings=replace(findings, age=55)).number


def test_the_list_makes_no_patient_and_a_file_read_again_adds_nobody(store):
    rows = [*population(300, TODAY, blank_numbers=0.2), *[woman("", name="Only Name")] * 2]
    first = add_rows(store, rows)
    set_today(store, day(3))
    again = add_rows(store, rows)
    assert (again.new, again.updated, again.unchanged) == (0, 0, first.new)
    assert sum(count_waiting_for_a_wave(store)) == first.new > 150
    assert store.value("SELECT count(*) FROM patients") == 0
    assert not verify(store).faults


def test_a_newer_file_brings_her_count_and_phone_and_an_older_one_does_not(store):
    add_rows(store, [woman("1", sampled_on=day(-50), phone="0811111111")])
    add_rows(store, [woman("1", sampled_on=day(-5), phone="0822222222", rbc=4.0)])
    add_rows(store, [woman("1", sampled_on=day(-90), phone="0833333333", rbc=5.0)])
    (her,) = find_invitees(store, "name 1")
    assert (her.cbc.rbc, her.counted_on, her.patient.phone) == (4.0, day(-5), "0822222222")


def test_a_count_that_grows_old_moves_her_to_the_other_group_even_if_its_file_is_read_again(store):
    add_rows(store, [woman("1")])
    set_today(store, day(181))
    add_rows(store, [woman("1")])
    assert count_waiting_for_a_wave(store) == (0, 1)
    with pytest.raises(Refusal, match="Nobody in this group"):
        make_wave(store)
    assert by_number(store, make_wave(store, group=Group.NO_COUNT))["1"].band is None


def test_cancer_in_one_file_keeps_her_out_though_the_next_is_silent(store):
    add_rows(store, [woman("1", past_cancer="yes"), woman("2")])
    add_rows(store, [woman("1"), woman("2")])
    assert list(by_number(store, make_wave(store))) == ["2"]


def test_a_number_that_has_lost_its_zeros_is_still_hers(store):
    rows = [woman("0016", name="Amina"), woman("16", name="Amina", rbc=4.0), woman("016", name="Beatriz")]
    assert add_rows(store, rows).new == 2
    assert add_rows(store, [woman("00016", name="Amina")]).new == 0
    assert add_rows(store, [woman("07", name=""), woman("7", name="")]).new == 2


def test_a_cancer_on_record_keeps_her_out_though_the_laboratory_dropped_her_zeros(store):
    past = screening_patient(store, "0016", Findings(visit=Visit(lump=False, past_cancer=True)))
    cancel(store, past, CancelReason.DUPLICATE)
    add_rows(store, [woman("16", name="Name 0016"), woman("2")])
    assert list(by_number(store, make_wave(store))) == ["2"]


def test_the_records_are_checked_when_each_wave_is_made(store):
    names = ("waiting", "screened", "treated", "unwilling", "died", "asked", "voided", "free")
    add_rows(store, [woman(number) for number in names])
    screening_patient(store, "waiting")
    screened = screening_patient(store, "screened")
    report(store, screened, "1")
    close(store, screened)
    past = screening_patient(store, "treated", Findings(visit=Visit(lump=False, past_cancer=True)))
    cancel(store, past, CancelReason.DUPLICATE)
    cancel(store, screening_patient(store, "unwilling"), CancelReason.DECLINED)
    cancel(store, screening_patient(store, "died"), CancelReason.DIED)
    void(store, screening_patient(store, "voided"), "mistake")
    record_answer(store, find_invitees(store, "asked")[0].id, Answer.DECLINED)
    book_all(store)

    reasons = (LeftOut.WAITING, LeftOut.SCREENED, LeftOut.CANCER, LeftOut.UNWILLING, LeftOut.GONE)
    assert propose_wave(store, 10).chosen.left_out == dict.fromkeys(reasons, 1)
    assert set(by_number(store, make_wave(store))) == {"voided", "free"}
    set_today(store, day(731))
    assert set(by_number(store, make_wave(store, group=Group.NO_COUNT))) == {"screened"}


def test_a_wave_takes_the_highest_scores_and_says_whom_age_alone_would_take(store):
    add_rows(store, [woman("oldest", 70), woman("inflamed", 60, neutrophils=7.5, lymphocytes=1), woman("next", 66)])
    proposal = propose_wave(store, 2)
    assert (sorted(proposal.chosen.ages.values()), sorted(proposal.by_age.ages.values())) == ([60, 70], [66, 70])
    make_wave(store, 2)
    assert yields(store)[0].also_by_age == 1


def test_another_model_scores_the_list_afresh(store):
    add_rows(store, [woman("old", 70), woman("young", 41)])
    model = store.models().cbc
    terms = tuple(replace(term, weight=-term.weight) for term in model.terms)
    activate_models(store, cbc=replace(model, version="reversed", terms=terms))
    assert list(by_number(store, make_wave(store, 1))) == ["young"]


def test_a_wave_is_sized_to_the_spare_slots_the_uptake_and_the_open_invitations(store):
    add_rows(store, [woman(str(number)) for number in range(1, 200)])
    room = room_for_a_wave(store)
    assert (room.spare_slots, room.size) == (40, 57)  # half of 4 slots on 20 days, at an uptake of 70%
    with pytest.raises(InputError):
        make_wave(store, 58)
    invited = list(by_number(store, make_wave(store)).values())
    assert room_for_a_wave(store).size == 0
    with pytest.raises(Refusal, match="still open"):
        make_wave(store)
    for invitee in invited[:20]:
        record_answer(store, invitee.id, Answer.DECLINED)
    assert room_for_a_wave(store).size == int(40 / 0.35) - 37
    set_today(store, day(29))
    assert (room_for_a_wave(store).open, yields(store)[0].no_reply) == (0, 37)


def test_behind_a_backlog_nobody_is_invited_and_the_reason_is_given(store):
    add_rows(store, [woman("1")])
    for number in range(120):
        refer(store, f"Patient {number}")
    book_all(store)
    room = room_for_a_wave(store)
    assert room.size == 0 and "still waiting for a date" in why_this_size(room)


def test_a_critical_count_stays_until_a_clinician_deals_with_it(store):
    rows = [woman("1", hemoglobin=5, sampled_on=day(-9)), woman("2", sex="M", platelets=8), woman("3", lump="yes")]
    assert add_rows(store, rows).alerts == 3
    add_rows(store, [*rows, woman("1", hemoglobin=12, sampled_on=day(-1))])
    assert (count_critical_counts(store), count_symptoms_to_assess(store)) == (2, 1)
    first = open_alerts(store)[0]
    with as_role(store, Role.CLERK) as clerk, pytest.raises(Refusal):
        deal_with(clerk, first.id, "phoned")
    with pytest.raises(InputError):
        deal_with(store, first.id, " ")
    deal_with(store, first.id, "Phoned, and he is coming today")
    add_rows(store, rows)
    assert [one.raised.patient.hospital_number for one in open_alerts(store)] == ["1", "3"]


def test_accepting_makes_one_referral_and_a_symptom_makes_her_a_patient_to_assess(store):
    add_rows(store, [woman("well", referred_from="Ban Mai"), woman("ill"), woman("later", 41)])
    women = by_number(store, make_wave(store, 2))
    with as_role(store, Role.CLERK) as clerk:
        with pytest.raises(InputError, match="lump"):
            accept(clerk, women["well"].id, Visit())
        with pytest.raises(Refusal, match="not been invited"):
            accept(clerk, find_invitees(store, "later")[0].id, NO_SYMPTOM)
        well, lump = accept(clerk, women["well"].id, NO_SYMPTOM), accept(clerk, women["ill"].id, Visit(lump=True))
        with pytest.raises(Refusal, match=well.number):
            accept(clerk, women["well"].id, NO_SYMPTOM)
    assert (well.tier, well.assessment.findings.cbc.rbc, well.referred_from) == (Tier.ROUTINE, 4.45, "Ban Mai")
    assert lump.tier is Tier.URGENT
    assert [one.number for one in open_alerts(store)] == [lump.number]
    assert (yields(store)[0].accepted, yields(store)[0].with_symptom) == (1, 1)


def test_an_acceptance_uses_her_record_and_is_refused_if_she_has_been_referred_meanwhile(store):
    add_rows(store, [woman("known"), woman("waiting")])
    cancel(store, screening_patient(store, "known"), CancelReason.DUPLICATE)
    women = by_number(store, make_wave(store))
    screening_patient(store, "waiting")
    assert accept(store, women["known"].id, NO_SYMPTOM, phone="0899999999").patient.phone == "0899999999"
    with pytest.raises(Refusal, match="Already waiting"):
        accept(store, women["waiting"].id, NO_SYMPTOM)
    assert store.value("SELECT count(*) FROM patients") == 2


def test_an_answer_can_be_taken_back_and_a_late_acceptance_is_welcome(store):
    add_rows(store, [woman("1")])
    her = by_number(store, make_wave(store))["1"].id
    record_answer(store, her, Answer.UNREACHABLE)
    record_answer(store, her, None)
    assert load_invitee(store, her).answer is None
    set_today(store, TODAY + timedelta(60))
    assert load_invitee(store, her).answer is Answer.NO_REPLY
    assert accept(store, her, NO_SYMPTOM).tier is Tier.ROUTINE


def test_letters_texts_and_lists_go_to_open_invitations_and_tell_of_no_score(store):
    rows = [woman(str(n), 69, phone=f"081000000{n}", referred_from=centre) for n, centre in enumerate("ABA", 1)]
    add_rows(store, [*rows, woman("4", referred_from="B")])
    wave = make_wave(store)
    record_answer(store, by_number(store, wave)["3"].id, Answer.DECLINED)
    letters, lists = text_of(invitation_letters(store, wave)), text_of(centre_lists(store, wave, "B"))
    messages = invitation_messages(store)
    assert [f"Name {number}" in letters for number in "1234"] == [True, True, False, True]
    assert [f"Name {number}" in lists for number in "1234"] == [False, True, False, True]
    assert [message.name for message in messages] == ["Name 1", "Name 2"]
    for text in (letters, lists, messages[0].text):
        assert not any(word in text.lower() for word in ("score", "risk", "cancer", "blood", "band", "high"))
    assert record_texts_sent(store, messages[:1]) == 1
    assert invitation_messages(store) == messages[1:]


def test_the_yield_counts_recalls_and_cancers_and_feeds_evaluate_and_train(store, cli, tmp_path):
    give_slots(store, 10)
    add_rows(store, [woman(str(n), 40 + n % 31, rbc=4 + n % 7 / 10, neutrophils=3 + n % 5 / 2) for n in range(1, 123)])
    women = by_number(store, make_wave(store))
    for number in range(1, 121):
        referral = accept(store, women[str(number)].id, NO_SYMPTOM).number
        if 40 + number % 31 > 55:
            report(store, referral, "5")
            record_result(store, referral, Biopsy(TODAY, Pathology.INVASIVE))
        elif number == 1:
            report(store, referral, "0")
            report(store, referral, "2")
        elif number != 2:
            report(store, referral, "1")
    (wave,) = yields(store)
    assert (wave.invited, wave.accepted, wave.screened, wave.recalled, wave.cancers) == (122, 120, 119, 58, 57)

    file = tmp_path / "outcomes.csv"
    save_table(file, *outcome_table(store))
    assert "Name" not in file.read_text()
    evaluated = cli("evaluate", file, "--truth", "cancer", "--score", "cbc_score", "--score", "age", "--json")
    assert json.loads(evaluated.out)["auc"]["age"]["value"] == 1
    trained = cli("train", "cbc", file, "--outcome", "cancer", "-o", tmp_path / "model.json", "--json")
    assert trained.code == 0, trained.err
    assert json.loads(trained.out)["test"]["auc"]["value"] > 0.9
    assert cohort_from_store(store).groups["Invited to screening"].sum() == 120
    assert FromRecords(store).bloods(lambda *_progress: None).event.sum() == 57


def test_the_messages_command_lists_invitations_until_they_are_recorded_as_sent(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("MAMMOQUEUE_DATA_DIR", str(tmp_path / "today"))
    monkeypatch.setenv("MAMMOQUEUE_USER", ADMIN)
    monkeypatch.setenv("MAMMOQUEUE_PASSWORD", PASSWORD)
    with new_store(tmp_path / "today", today=None) as clinic:
        give_slots(clinic)
        add_rows(clinic, [woman("1", phone="+66812345678")])
        make_wave(clinic)
    file = tmp_path / "texts.csv"
    assert cli("messages", "--invitations", "-o", file).code == 0
    assert "You are invited" in file.read_text()
    assert "recorded as sent: 1" in cli("messages", "--invitations", "--sent", file).err
    assert cli("messages", "--invitations").out == "referral,name,phone,text\n"

    assert cli("messages", "--invitations", "-o", file).code == 0
    ran = cli("messages", "--invitations", "--sent", file)
    assert ran.code == 0 and "recorded as sent: 0" in ran.err
    assert cli("messages", "--sent", file).code == 0
    file.write_text("id,name,age\n")
    assert cli("messages", "--invitations", "--sent", file).code == 2
