import gettext
import io
import re
import runpy
from datetime import date
from pathlib import Path
from string import Formatter
from typing import get_args

import polib
import pytest

from core.base import i18n
from core.base.i18n import LOCALE, _, format_count, format_date, format_number, language_codes, ngettext, speaking
from core.reading.dates import parse_date
from core.waitlist.followup.wording import Word, word

TOOL = runpy.run_path(str(Path(__file__).parents[3] / "packaging" / "translations.py"))


@pytest.fixture(scope="module")
def messages():
    return TOOL["source_messages"]()


def fields(text):
    return {(name, spec) for _text, name, spec, _conversion in Formatter().parse(text) if name is not None}


def test_a_message_is_found_wherever_it_is_written():
    source = """show(f"{count}\\n{_('CBC')}: {band(blood)}", N_("Open"), ngettext("a day", "days", 2), _(name))"""
    assert sorted(TOOL["messages_in"](source)) == [("CBC", ""), ("Open", ""), ("a day", "days")]


def test_the_papers_languages_are_there():
    assert {"en", "th", "pt_BR"} <= set(language_codes())


@pytest.mark.parametrize("code", language_codes()[1:])
def test_every_message_is_translated_with_the_same_blanks(code, messages):
    entries = {entry.msgid: entry for entry in polib.pofile(str(LOCALE / f"{code}.po")).translated_entries()}
    assert sorted(messages.keys() ^ entries.keys()) == [], "run packaging/translations.py, and translate what is new"
    for one, (many, _file) in messages.items():
        forms = list(entries[one].msgstr_plural.values()) or [entries[one].msgstr]
        assert fields(forms[-1]) == fields(many or one), one
        assert all(fields(form) <= fields(many or one) for form in forms), one


@pytest.mark.parametrize("code", language_codes()[1:])
@pytest.mark.parametrize("width", [0, 40])
def test_a_file_is_read_as_gettext_reads_it_however_an_editor_wraps_it(code, width, tmp_path, monkeypatch):
    catalog = polib.pofile(str(LOCALE / f"{code}.po"), wrapwidth=width)
    catalog.save(str(tmp_path / f"{code}.po"), newline="\r\n")
    reference = gettext.GNUTranslations(io.BytesIO(catalog.to_binary()))
    monkeypatch.setattr(i18n, "LOCALE", tmp_path)
    i18n._catalog.cache_clear()
    with speaking(code):
        for entry in catalog:
            one, many = entry.msgid, entry.msgid_plural
            assert many or _(one) == reference.gettext(one)
            assert not many or all(ngettext(one, many, n) == reference.ngettext(one, many, n) for n in (0, 1, 2))


@pytest.mark.parametrize(
    ("code", "day", "number", "count"),
    [
        ("en", "10 Oct 1975", "12.5", "12,000"),
        ("th", "10 ต.ค. 2518", "12.5", "12,000"),
        ("pt_BR", "10 out. 1975", "12,5", "12.000"),
    ],
)
def test_dates_and_numbers_follow_the_language(code, day, number, count):
    with speaking(code):
        assert (format_date(date(1975, 10, 10)), format_number(12.5), format_count(12000)) == (day, number, count)
    assert parse_date(day, today=date(2027, 1, 1)) == date(1975, 10, 10)


def test_a_new_language_takes_one_file(tmp_path, monkeypatch, messages):
    monkeypatch.setitem(TOOL["start"].__globals__, "LOCALE", tmp_path)
    monkeypatch.setattr(i18n, "LOCALE", tmp_path)
    monkeypatch.setattr(i18n, "language_codes", language_codes.__wrapped__)
    TOOL["start"]("sw")
    assert TOOL["update"](tmp_path / "sw.po", messages) == len(messages)
    catalog = polib.pofile(str(tmp_path / "sw.po"))
    catalog.find("Urgent").msgstr = "Haraka"
    catalog.save()
    with speaking("sw"):
        assert (_("Urgent"), _("Routine"), format_date(date(2027, 3, 1))) == ("Haraka", "Routine", "1 Mac 2027")


def test_a_translation_that_an_editor_marked_as_a_guess_is_not_shown(tmp_path, monkeypatch):
    catalog = polib.pofile(str(LOCALE / "pt_BR.po"))
    catalog.metadata_is_fuzzy = True
    catalog.find("Urgent").flags = ["python-brace-format", "fuzzy"]
    catalog.save(str(tmp_path / "pt_BR.po"))
    monkeypatch.setattr(i18n, "LOCALE", tmp_path)
    i18n._catalog.cache_clear()
    i18n._headers.cache_clear()
    try:
        with speaking("pt_BR"):
            assert (_("Urgent"), _("Routine"), format_number(1.5)) == ("Urgent", "Rotina", "1,5")
    finally:
        i18n._catalog.cache_clear()


def test_no_text_calls_a_patient_she_who_may_be_a_man(messages):
    for one, (many, file) in messages.items():
        only_women = "screening" in str(file) or "waves" in str(file)
        assert only_women or not re.search(r"\b(she|her|hers|herself)\b", f"{one} {many}", re.IGNORECASE), one


def test_no_portuguese_text_makes_a_woman_of_a_patient_who_may_be_a_man():
    feminine = re.compile(
        r"\b(?:(?:as|à|às|[dn]as?|pelas?|uma|nenhuma|[dn]?estas?|outras?|novas?|mesmas?|suas?|nossas?) pacientes?"
        r"|a paciente|pacientes? (?:novas?|\w+[ai]das?))\b",
        re.IGNORECASE,
    )
    for entry in polib.pofile(str(LOCALE / "pt_BR.po")):
        only_women = re.search("screening|waves", entry.occurrences[0][0])
        text = " ".join([entry.msgstr, *entry.msgstr_plural.values()]).replace("pertence a paciente", "")
        assert only_women or not feminine.search(text), text


@pytest.mark.parametrize("code", language_codes())
def test_no_two_choices_of_one_list_have_the_same_words(code):
    with speaking(code):
        for kind in get_args(Word):
            assert len({word(choice) for choice in kind}) == len(kind), kind
