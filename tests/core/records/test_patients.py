from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.base.errors import NotAllowed, Refusal
from core.records.audit import Filter, events
from core.records.duplicates import duplicates
from core.records.merging import merge, merges_into, undo_merge
from core.records.patients import edit_patient, load_patient, patients_by_number
from core.records.referrals import load_referral, referrals_of
from core.records.roles import Permission, Role
from core.records.search import search_patients
from core.records.verify import verify
from core.triage.patient import Birth, Patient
from tests.stores import TODAY, as_role, new_store, refer

NAMES = [
    "فاطمة علي",
    "أمينة",
    "น้ำผึ้ง ปิ่นแก้ว",
    "प्रिया क्षेत्री",
    "Nguyễn Thị Đào",
    "አበበች",
    "李梅",
    "Anne-Marie O'Neil",
    "Ελένη",
]


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    store = new_store(tmp_path_factory.mktemp("clinic"))
    for name in NAMES:
        refer(store, name)
    refer(store, "Amina Yusuf", number="HN-00123", phone="081 234 5678")
    return store


def names(records):
    return [record.patient.name for record in records]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("فاطمه", "فاطمة علي"),
        ("امينة", "أمينة"),
        ("ปิน", "น้ำผึ้ง ปิ่นแก้ว"),
        ("น้ำ", "น้ำผึ้ง ปิ่นแก้ว"),
        ("प्रि", "प्रिया क्षेत्री"),
        ("dao NGUYEN", "Nguyễn Thị Đào"),
        ("በበ", "አበበች"),
        ("梅", "李梅"),
        ("oneil anne marie", "Anne-Marie O'Neil"),
        ("ΕΛΕΝΗ", "Ελένη"),
        ("su", "Amina Yusuf"),
        ("a yus", "Amina Yusuf"),
        ("hn 00123", "Amina Yusuf"),
        ("๐๐๑๒๓", "Amina Yusuf"),
        ("23-45-67", "Amina Yusuf"),
    ],
)
def test_search_finds_a_part_in_any_script(clinic, typed, found):
    assert names(search_patients(clinic, typed)) == [found]


@given(st.text(max_size=12) | st.sampled_from(['"', "a OR b", "NEAR(", "*", "%", "\0", "'; DROP TABLE patients"]))
def test_nothing_typed_acts_as_a_query(clinic, typed):
    assert len(search_patients(clinic, typed, 3)) <= 3
    assert len(duplicates(clinic, Patient(typed, typed, phone=typed))) <= 5


def test_search_puts_the_exact_number_and_whole_words_first(store):
    for name, number in (("Seven", "7"), ("Ana", ""), ("Anabela", ""), ("Diana", ""), ("Room 7", "")):
        refer(store, name, number=number)
    assert names(search_patients(store, "ana")) == ["Ana", "Anabela", "Diana"]
    assert names(search_patients(store, "7")) == ["Seven", "Room 7"]
    assert names(search_patients(store, "", 2)) == ["Room 7", "Diana"]


def test_search_follows_referral_numbers_and_corrections(store):
    referral = refer(store)
    edit_patient(store, referral.patient_id, Patient("Zainab"))
    assert search_patients(store, "yusuf") == []
    for typed in ("zai", referral.number, referral.number[-5:], referral.number.replace("0", "O")):
        assert names(search_patients(store, typed)) == ["Zainab"]


def test_a_hospital_number_is_matched_exactly(clinic):
    assert list(patients_by_number(clinic, ["hn-00123", "HN-123", "HN0-0123", ""])) == ["hn-00123"]


@pytest.mark.parametrize(
    ("name", "age", "number", "phone", "warned"),
    [
        ("Aminah Yusuf", 52, "", "", True),
        ("YUSUF, Amína", 53, "", "", True),
        ("Amina Bello Yusuf", 50, "", "", True),
        ("Amina Yousuf", None, "", "", True),
        ("Another Name", 20, "hn00123", "", True),
        ("Amina Bello", 70, "", "+66 81 234 5678", False),
        ("Aminat Yusufu", 70, "", "+66 81 234 5678", True),
        ("Amina Yusuf", 25, "", "", False),
        ("Halima Yusuf", 52, "", "", False),
    ],
)
def test_a_like_patient_is_warned_of(clinic, name, age, number, phone, warned):
    patient = Patient(name, number, birth=age and Birth.from_age(age, TODAY), phone=phone)
    assert names(duplicates(clinic, patient)) == ["Amina Yusuf"] * warned


def test_a_merge_is_audited_and_can_be_undone(store):
    amina, aminah = refer(store), refer(store, "Aminah Yusuf", number="77", phone="0812345678")
    with pytest.raises(NotAllowed):
        merge(as_role(store, Role.CLERK), amina.patient_id, aminah.patient_id)
    merge(store, amina.patient_id, aminah.patient_id)
    assert len(referrals_of(store, amina.patient_id)) == 2
    assert [(one.id, one.patient.phone) for one in search_patients(store, "aminah")] == [(1, "0812345678")]
    trail = [event.action for event in events(store, Filter(amina.patient_id), 0, 9)]
    assert (trail.count("Merged two patients"), trail.count("Saved an assessment")) == (1, 2)

    undo_merge(store, merges_into(store, amina.patient_id)[0].id)
    assert [load_referral(store, one.number) for one in (amina, aminah)] == [amina, aminah]
    assert names(search_patients(store, aminah.number)) == ["Aminah Yusuf"]
    assert not verify(store).faults


def test_merges_are_undone_from_the_last_and_later_corrections_stay(store):
    one, two, three = (
        refer(store, name, phone=phone).patient_id for name, phone in zip("ABC", ("1", "", ""), strict=True)
    )
    first, second = merge(store, two, one), merge(store, three, two)
    for act, why in ((lambda: undo_merge(store, first), "later merge"), (lambda: merge(store, one, three), "already")):
        with pytest.raises(Refusal, match=why):
            act()
    edit_patient(store, three, Patient("C", phone="999"))
    undo_merge(store, second)
    undo_merge(store, first)
    assert [load_patient(store, row).patient.phone for row in (one, two, three)] == ["1", "", "999"]


def test_a_patient_is_found_inside_the_write_that_saves_her_and_after_an_inner_one_fails(store):
    def names(text):
        return [record.patient.name for record in search_patients(store, text)]

    with store.write("Saved an assessment", Permission.ASSESS):
        refer(store, "Ana Lima")
        with suppress(KeyError), store.write("Saved an assessment", Permission.ASSESS):
            refer(store, "Bia Lima")
            assert names("lima") == ["Bia Lima", "Ana Lima"]
            raise KeyError
    assert names("lima") == ["Ana Lima"]
