import re
from datetime import timedelta

import pytest
from msgspec.structs import fields, replace

from core.base.i18n import speaking
from core.exchange.analysers.port import Cable
from core.exchange.analysers.settings import Analyser
from core.exchange.export.records import Content, Format, export_records
from core.exchange.importing.fate import Fate
from core.records.audit import Filter, events
from core.records.audit_wording import detail_in_words
from core.records.clinic import Clinic
from core.records.patients import LONGEST, edit_patient
from core.records.roles import Role
from core.records.users import add_user
from core.records.verify import verify
from core.screening.invitees import Answer
from core.triage.lexicon import Sex
from core.triage.models import Limit, built_in
from core.triage.patient import Birth
from core.waitlist.booking.capacity import Capacity, Cause, Change, Holds
from core.waitlist.booking.settings import save_capacity
from core.waitlist.today import hide_first_steps
from tests.importing import import_file
from tests.stores import PASSWORD, TODAY, refer


def test_what_the_program_writes_in_the_trail_is_shown_with_no_english_in_thai(store, tmp_path):
    her = refer(store, "มาลี")
    born = Birth(TODAY - timedelta(20_000))
    edit_patient(store, her.patient_id, replace(her.patient, sex=Sex.MALE, birth=born, phone="081", no_messages=True))
    save_capacity(store, Capacity((2,) * 7, (Change(Cause.DOWNTIME, TODAY, TODAY),), Holds(20, 10)))
    store.set_clinic(Clinic("ลำปาง", critical={"hemoglobin": Limit(at_most=6.5)}, idle_minutes=5))
    hide_first_steps(store)
    add_user(store, "สมศรี", Role.CLERK, PASSWORD)
    (tmp_path / "list.csv").write_text("id,lump\n1,yes\n2,perhaps\n")
    import_file(store, tmp_path / "list.csv")
    export_records(store, tmp_path / "out.csv", Format.CSV, Content.LIST)
    verify(store)

    with speaking("th"):
        details = {one.action: one.detail_text() for one in events(store, Filter(), 0, 100)}
    assert details["Added a user"] == "สมศรี: ธุรการ"
    assert "เพศ: หญิง → ชาย" in details["Changed a patient's details"]
    assert "เครื่องเสีย · วันแรก: 2 มี.ค. 2569" in details["Changed the capacity"]
    del details["Changed the active models"]  # their versions are names
    assert set(re.findall(r"\b[A-Za-z_]{3,}\b(?!-)(?<!-.....)", " ".join(details.values()))) == {"csv"}


def test_every_setting_and_code_has_words():
    settings = [one.name for kind in (Clinic, Limit, Capacity, Change, Holds, Analyser, Cable) for one in fields(kind)]
    codes = [*settings, *built_in().rules.critical, *LONGEST, *Cause, *Fate, *Content, *Role, *Answer]
    with speaking("th"):
        assert [code for code in codes if code in detail_in_words("Changed a setting", f"{code}: 1")] == []


@pytest.mark.parametrize(
    ("action", "detail", "shown"),
    [
        ("Booked a date", "A1: - → 2026-03-04", "A1: - → 4 mar. 2026"),
        ("Added a user", "clerk: clinician", "clerk: Clínico"),
        ("Changed a patient's details", "name: list → male; phone: – → 1", "Nome: list → male; Telefone: – → 1"),
        ("Changed the clinic's settings", '{"name":"closed"}', "Nome: closed"),
        ("Voided an assessment", "A1 v1: name: closed 2026-13-45", "A1 v1: name: closed 2026-13-45"),
        ("Made a backup", "E:/clinic-2026-03-04-daily.mqbackup", "E:/clinic-2026-03-04-daily.mqbackup"),
        ("Changed a setting", 'recent_readers: ["Dr A","Dr', 'Laudado por: ["Dr A","Dr'),
    ],
)
def test_only_the_programs_own_codes_and_dates_are_translated(action, detail, shown):
    with speaking("pt_BR"):
        assert detail_in_words(action, detail) == shown
