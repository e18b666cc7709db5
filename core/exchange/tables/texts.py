"""A table's columns that are kept as text: who she is, how to reach her, and what was written about her."""

import re
from datetime import date

from core.base.i18n import _, language_codes
from core.exchange.tables.plan import Plan
from core.exchange.tables.table import Column
from core.exchange.tables.written import Role, Said, Written
from core.reading import words
from core.reading.text import is_blank, key, tidy, vocabulary
from core.triage.findings import Visit
from core.triage.lexicon import Sex
from core.triage.patient import Birth, Patient

# A spreadsheet shows 919876543210 as 9.19E+11, and saves it so in a CSV file. The other digits are gone.
ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d++)?E\+\d\d", re.I)
_BETWEEN_PHONES = re.compile(r"[/;,]|\b(?:or|ou)\b")
_FEWEST_DIGITS = 7


class Texts:
    """A column is split into its cells only when it is first asked for, since `score` needs none of them."""

    def __init__(self, plan: Plan, written: list[Written], heads: dict[int, int]) -> None:
        self._plan = plan
        self._columns: dict[str, list[list[str]]] = {}
        self._other_columns: dict[str, list[str]] = {}
        used = plan.fields()
        # A complaint in a sentence, or a column that has no field, would otherwise be lost once the row is saved.
        self._quoted = [
            one
            for one in written
            if one.role is Role.COMPLAINT or (one.role is not Role.ADMINISTRATIVE and one.column.name not in used)
        ]
        self.gave_findings = {one.column.name for one in self._quoted if any(map(_has_findings, one.said.values))}
        self._further_rows: dict[int, list[int]] = {}
        for row, head in heads.items():
            self._further_rows.setdefault(head, []).append(row)

    def has(self, field: str) -> bool:
        return field in self._plan.sources

    def cells(self, field: str, row: int) -> list[str]:
        """The field's cells that are not empty, of the row and of the rows that belong to it."""
        if field not in self._plan.sources:
            return []
        if field not in self._columns:
            self._columns[field] = [column.texts() for column in self._plan.columns_of(field)]
        rows = (row, *self._further_rows.get(row, ()))
        return [texts[one] for one in rows for texts in self._columns[field] if texts[one]]

    def cell(self, column: Column, row: int) -> str:
        """Of a column that holds no field."""
        if column.name not in self._other_columns:
            self._other_columns[column.name] = column.texts()
        return self._other_columns[column.name][row]

    def line(self, field: str, row: int) -> str:
        """The first of them, on one line."""
        if field not in self._plan.sources:
            return ""
        cells = self.cells(field, row)
        return " ".join(cells[0].split()) if cells else ""

    def joined(self, field: str, row: int) -> str:
        """All that are not blanks, as with "Village" and "District"."""
        if field not in self._plan.sources:
            return ""
        cells = [" ".join(cell.split()) for cell in self.cells(field, row) if not is_blank(cell)]
        return ", ".join(dict.fromkeys(cells))

    def note(self, row: int) -> str:
        lines = self.cells("note", row)
        for one in (row, *self._further_rows.get(row, ())):
            for written in self._quoted:
                if written.said[one]:
                    lines.append(f"{written.column.name}: {written.texts[one].strip()}")
        return "\n".join(lines)

    def report(self, row: int) -> str:
        return "\n".join(self.cells("report", row))

    def patient(self, row: int, sex: Sex, birth: Birth | None, age: int | None, assessed_on: date) -> Patient:
        if birth is None and age is not None:
            birth = Birth.from_age(age, assessed_on)
        number = self.line("id", row)
        phone, other_phone = _two_phones(self.line("phone", row), self.joined("other_phone", row))
        return Patient(
            name=self._name(row),
            hospital_number="" if is_blank(number) else tidy(number),
            sex=sex,
            birth=birth,
            phone=phone,
            other_phone=other_phone,
            next_of_kin=_usable(self.joined("next_of_kin", row)),
            address=self.joined("address", row),
            health_worker=self.joined("health_worker", row),
            language=_language(self.line("language", row)),
            no_messages=any(map(words.says_yes, self.cells("no_messages", row))),
        )

    def rounded_phones_note(self) -> list[str]:
        for column in self._plan.columns_of("phone", "other_phone", "next_of_kin"):
            if any(("E+" in block or "e+" in block) and ROUNDED_NUMBER.search(block) for block in column.blocks):
                message = _(
                    "A spreadsheet has rounded phone numbers in the column {column}, like 9.19E+11. They are left "
                    "out. Format the column as text, and type them again."
                )
                return [message.format(column=column.name)]
        return []

    def _name(self, row: int) -> str:
        whole, family_name = self.line("name", row), self.line("family_name", row)
        if whole and family_name in whole:
            return whole
        return f"{whole or self.line('given_name', row)} {family_name}".strip()


def _has_findings(said: Said | None) -> bool:
    return said is not None and (said.visit != Visit() or said.scan.has_result)


def _usable(phone: str) -> str:
    if not phone or ROUNDED_NUMBER.search(phone):
        return ""
    if not phone.isdecimal() and (is_blank(phone) or key(phone) in vocabulary("words")["no_phone"]):
        return ""
    return phone


def _two_phones(phone: str, other_phone: str) -> tuple[str, str]:
    """Two whole numbers in one cell are parted. "0555 111222/3" is left as it is."""
    phone, other_phone = _usable(phone), _usable(other_phone)
    parts = [part.strip() for part in _BETWEEN_PHONES.split(phone)]
    if len(parts) == 2 and not other_phone and all(sum(map(str.isdecimal, part)) >= _FEWEST_DIGITS for part in parts):
        return parts[0], parts[1]
    return phone, other_phone


def _language(text: str) -> str:
    """The code of a language that MammoQueue has, or nothing."""
    if not text:
        return ""
    names = vocabulary("words")["languages"]
    for code in language_codes():
        if key(text) in map(key, (code, *names.get(code, ()))):
            return code
    return ""
