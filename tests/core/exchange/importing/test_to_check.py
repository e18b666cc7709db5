from datetime import date, timedelta

import pytest

from core.base.errors import InputError, NotAllowed
from core.exchange.importing.completing import complete, mend
from core.exchange.importing.fate import Fate
from core.exchange.importing.saving import preview_import
from core.exchange.importing.to_check import count_to_check, dismiss, to_check
from core.records.referrals import State
from core.records.roles import Role
from core.records.verify import verify
from core.triage.lexicon import Tier
from core.waitlist.booking.slots import load_diary
from tests.importing import fates, referrals
from tests.stores import TODAY, as_role, refer

PROMISED = TODAY + timedelta(5)
HEADER = "id,name,age,village,referred_on,lump,signs,appointment"
LINES = (
    HEADER,
    "A,Ann,old,Hilltop,2025-12-01,no,,",
    f"B,Bo,50,Market,2025-12-01,perhaps,,{PROMISED}",
    "C,Cy,old,Market,2025-12-01,yes,hard lump,",
    "D,Di,50,Market,2025-12-01,no,,",
)


def names(store, search=""):
    return [item.held.patient.name for item in to_check(store, search)]


def item_of(store, name):
    (item,) = to_check(store, name)
    return item


def test_unsettled_rows_are_kept_the_most_worrying_first_and_only_once(store, bring):
    bring(*LINES, action=preview_import)
    assert names(store) == []
    for _again in range(2):
        outcome = bring(*LINES)
        assert sum(outcome.account().values()) == 4
        assert (names(store), count_to_check(store)) == (["Cy", "Bo", "Ann"], (3, 2))
    assert not outcome.changes_anything
    held = item_of(store, "Bo").held
    assert (held.appointment, held.cells[0]["lump"], held.file, held.row) == (PROMISED, "perhaps", "in.csv", 3)
    assert names(store, "HILL an") == ["Ann"]


def test_two_women_whose_rows_read_the_same_are_both_kept(store, bring):
    for _again in range(2):
        bring("name,lump", "Mary,perhaps", "Mary,perhaps")
        assert names(store) == ["Mary", "Mary"]
    first, second = to_check(store)
    mend(store, first.id, [{"name": "Mary", "lump": "yes"}])
    with pytest.raises(InputError, match="reads the same"):
        mend(store, second.id, [{"name": "Mary", "lump": "yes"}])
    assert to_check(store) == [second]


def test_a_mended_file_settles_its_row_but_another_row_of_hers_does_not(store, bring):
    bring(*LINES)
    bring(HEADER, f"B,Bo,50,Market,2025-12-01,no,pain,{PROMISED}")
    assert "Bo" in names(store)
    bring(HEADER, f"B,Bo,50,Market,2025-12-01,yes,,{PROMISED}")
    assert names(store) == ["Cy", "Ann"]


def test_a_row_mended_in_part_is_listed_once(store, bring):
    bring("id,name,age,lump", "A,Ann,old,perhaps")
    bring("id,name,age,lump", "A,Ann,50,perhaps")
    assert [item.held.faulty for item in to_check(store)] == [("lump",)]


def test_mending_a_cell_saves_her_with_her_dates_and_the_old_file_adds_nothing(store, bring):
    bring(*LINES)
    item = item_of(store, "Bo")
    with pytest.raises(InputError, match="“maybe”"):
        mend(store, item.id, [item.held.cells[0] | {"lump": "maybe"}])
    assert item_of(store, "Bo") == item

    saved = mend(store, item.id, [item.held.cells[0] | {"lump": "yes"}])
    assert (saved.tier, saved.referred_on, saved.appointment) == (Tier.URGENT, date(2025, 12, 1), PROMISED)
    assert fates(bring(*LINES))[1] is Fate.ALREADY_SAVED
    assert names(store) == ["Cy", "Ann"]
    assert verify(store).faults == []


def test_completing_on_the_form_adds_her_dates_and_contacts(store, bring):
    bring(*LINES)
    item = item_of(store, "Bo")
    complete(store, item.id, refer(store, "Somebody else"))
    assert "Bo" in names(store)

    saved = complete(store, item.id, refer(store, "Bo", number="B"))
    assert (saved.referred_on, saved.due, saved.appointment) == (date(2025, 12, 1), date(2025, 12, 29), PROMISED)
    assert (saved.patient.address, names(store)) == ("Market", ["Cy", "Ann"])


def test_a_result_that_the_form_cannot_take_stays_on_the_list(store, bring):
    bring("id,name,lump,biopsy_pathology", "A,Ann,no,see letter")
    saved = complete(store, item_of(store, "Ann").id, refer(store, "Ann", number="A"))
    held = item_of(store, "Ann").held
    assert (held.referral, held.worrying, "“see letter”" in held.problem) == (saved.number, True, True)


@pytest.mark.parametrize(("heading", "cell"), [("Date attended", "2025-12-01"), ("Mammogram", "1")])
def test_the_form_does_not_guess_at_a_heading_with_two_meanings(store, bring, heading, cell):
    bring(f"id,name,referred_on,lump,{heading}", f"A,Ann,2025-12-01,yes,{cell}")
    saved = complete(store, item_of(store, "Ann").id, refer(store, "Ann", number="A"))
    assert (saved.state, item_of(store, "Ann").held.referral) == (State.WAITING, saved.number)


def test_a_number_that_may_be_a_tick_is_mended_as_its_message_says(store, bring):
    bring("id,name,referred_on,lump,Mammogram", "A,Ann,2025-12-01,yes,1")
    item = item_of(store, "Ann")
    assert mend(store, item.id, [item.held.cells[0] | {"Mammogram": "BI-RADS 1"}]).state is State.REPORTED


def test_dismissing_needs_a_reason_and_for_a_worrying_row_a_clinician(store, bring):
    bring(*LINES)
    with as_role(store, Role.CLERK) as clerk:
        with pytest.raises(NotAllowed):
            dismiss(clerk, item_of(store, "Cy").id, "moved away")
        with pytest.raises(InputError):
            dismiss(clerk, item_of(store, "Ann").id, " ")
        dismiss(clerk, item_of(store, "Ann").id, "moved away")
    assert store.value("SELECT detail FROM events WHERE action LIKE 'Dismissed%'") == "in.csv 2, Ann A: moved away"

    assert fates(bring(*LINES, answers=[("age", "old", "70")]))[0] is Fate.LEFT_OUT
    assert (names(store), len(referrals(store))) == (["Bo"], 2)


def test_a_row_with_a_cell_too_many_keeps_that_cell_and_must_be_looked_at(store, bring):
    bring("id,name,signs", "A,Ann,pain,hard lump", "B,Bo,pain")
    item = item_of(store, "hard lump")
    assert item.held.worrying
    with pytest.raises(InputError, match="too many cells"):
        mend(store, item.id, item.held.cells)
    assert mend(store, item.id, [{"id": "A", "name": "Ann", "signs": "pain; hard lump"}]).tier is Tier.URGENT


def test_a_held_row_keeps_its_promised_slot_until_it_is_settled(store, bring):
    bring(*LINES)
    assert load_diary(store).booked_on(PROMISED) == 1
    (item,) = to_check(store, "Bo")
    mend(store, item.id, [item.held.cells[0] | {"lump": "no"}])
    assert load_diary(store).booked_on(PROMISED) == 1
