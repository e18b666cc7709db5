"""Spreadsheets that are made, filled in and questioned in each language."""

import pytest
from python_calamine import CalamineWorkbook

from core.base.i18n import language_codes, speaking
from core.exchange.importing.course import Status, _meanings, parse_pathology
from core.exchange.importing.fate import Fate
from core.exchange.tables.fields import read_heading
from core.exchange.tables.template import save_template
from core.exchange.wording import code_label
from core.reading.text import key
from core.records.referrals import State
from core.triage.lexicon import Tier
from core.waitlist.followup.events import Pathology
from tests.importing import import_file, referrals
from tests.stores import new_store
from tests.tables import write


def import_a_row_for_each_choice(folder, language):
    """Returns the template's words, and what was saved from them."""
    folder.mkdir()
    with speaking(language):
        save_template(folder / "template.xlsx")
    book = CalamineWorkbook.from_path(folder / "template.xlsx")
    (header,), lists = (
        book.get_sheet_by_index(index, load_merged_cells=False).to_python(skip_empty_area=False) for index in (0, 1)
    )
    fields = [read_heading(heading).field for heading in header]
    rows = []
    for choices in lists:
        for column, word in enumerate(choices):
            if word:
                cells = {"id": f"H{len(rows)}", "age": "45", "wbc": "7", "neutrophils": "4", fields[column]: word}
                rows.append([cells.get(field, "") for field in fields])
    with new_store(folder / "data") as store:
        outcome = import_file(store, write(folder / "filled.xlsx", [header, *rows]))
        assert [row.fate for row in outcome.rows] == [Fate.NEW_PATIENT] * len(rows)
        saved = [(one.tier, one.assessment.findings) for one in referrals(store)]
    return {*header, *(word for choices in lists for word in choices)}, fields, saved


@pytest.mark.parametrize(("language", "some_words"), [("th", {"อายุ", "ซ้าย"}), ("pt_BR", {"Idade", "Espiculada"})])
def test_a_template_filled_in_from_its_lists_imports_as_the_english_one_does(tmp_path, language, some_words):
    words, fields, saved = import_a_row_for_each_choice(tmp_path / language, language)
    english_words, english_fields, english_saved = import_a_row_for_each_choice(tmp_path / "en", "en")
    assert some_words <= words and {"age", "left"} <= english_words - words
    assert (fields, saved) == (english_fields, english_saved)
    assert {tier for tier, _findings in saved} == set(Tier)


def test_a_csv_template_keeps_the_names_that_programs_use(tmp_path):
    with speaking("th"):
        save_template(tmp_path / "template.csv")
    assert (tmp_path / "template.csv").read_text("utf-8-sig").startswith("id,name,sex,age")


def test_a_thai_heading_for_the_appointment_does_not_say_that_she_had_her_mammogram(store, tmp_path):
    header = ["HN", "อายุ", "วันที่ส่งตรวจ", "คลำได้ก้อน", "วันนัดแมมโมแกรม"]
    rows = [["1", "55", "2026-02-01", "ใช่", "2026-02-20"], ["2", "55", "2026-02-01", "ใช่", "2026-03-20"]]
    import_file(store, write(tmp_path / "register.csv", [header, *rows]))
    assert [(one.state, str(one.appointment)) for one in referrals(store)] == [(State.BOOKED, row[4]) for row in rows]


def test_an_unknown_status_or_result_is_asked_about_in_the_users_language(store, tmp_path):
    rows = [["id", "lump", "status", "biopsy_pathology"], ["1", "yes", "zqxv", ""], ["2", "yes", "done", "zqxv"]]
    with speaking("pt_BR"):
        outcome = import_file(store, write(tmp_path / "register.csv", rows))
        choices = [choice for question in outcome.questions() for choice in question.choices]
    assert "missed (Faltou)" in outcome.rows[0].error and "invasive (Câncer invasivo)" in outcome.rows[1].error
    assert ("died", "Óbito") in choices and ("dcis", "CDIS") in choices


@pytest.mark.parametrize("language", language_codes())
def test_a_status_or_a_result_that_is_typed_as_it_is_shown_is_understood(language):
    with speaking(language):
        assert [_meanings("status").get(key(code_label(one))) for one in Status] == list(Status)
        assert [parse_pathology(code_label(one)) for one in Pathology] == list(Pathology)
