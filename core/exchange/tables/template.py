"""An empty workbook to fill in, with a drop-down list wherever the answer is a word."""

import io
from pathlib import Path
from typing import Any

from core.base.files import write_whole
from core.base.i18n import _
from core.exchange.tables.fields import DATE_FIELDS, MASS_FIELDS, choices_for, mass_field, split_field
from core.exchange.tables.write import add_sheet, is_workbook, new_workbook, save_table
from core.exchange.wording import template_headings
from core.triage.findings import ANALYTES
from core.triage.lexicon import MASS_DESCRIPTORS
from core.triage.wording import VISIT_FLAGS

_FIELDS = (
    *("id", "name", "sex", "age", "birth_date", "phone", "other_phone", "next_of_kin", "address"),
    *("referred_on", "referred_from", "appointment", "lump", "lump_side", "signs", *VISIT_FLAGS),
    *("mass", *MASS_FIELDS, "nodes", "other_findings", "birads", "report"),
    *("sampled_on", *(name for name in ANALYTES if not name.endswith("_pct") and name != "granulocytes")),
    *(mass_field(field, 2) for field in MASS_FIELDS),
    "note",
)
_AS_TEXT = ("id", "name", "phone", "other_phone", "next_of_kin", "birads", "report", "note")
_SEVERAL = ("signs", "other_findings", *(one.name for one in MASS_DESCRIPTORS if one.several))
_LAST_ROW = 20_000


def save_template(path: Path) -> None:
    header = template_headings(_FIELDS, for_people=is_workbook(path))
    if not is_workbook(path):
        save_table(path, header, [])
        return
    content = io.BytesIO()
    with new_workbook(content) as book:
        sheet, lists = add_sheet(book, "Patients", header), book.add_worksheet("Lists")
        lists.hide()
        sheet.freeze_panes(1, 2)
        text, day = (book.add_format({"num_format": code}) for code in ("@", "yyyy-mm-dd"))
        for column, field in enumerate(_FIELDS):
            choices = choices_for(field)
            style = None
            if field in _AS_TEXT:
                style = text
            elif field in (*DATE_FIELDS, "appointment"):
                style = day
            narrowest = 24 if field in ("name", "report", "note") else 10
            widest = max(narrowest, *map(len, [header[column], *choices]))
            sheet.set_column(column, column, widest + 3, style)
            if choices:
                lists.write_column(0, column, choices)
                sheet.data_validation(1, column, _LAST_ROW, column, _drop_down(field, column, len(choices)))
    write_whole(path, content.getvalue())


def _drop_down(field: str, column: int, length: int) -> dict[str, Any]:
    from xlsxwriter.utility import xl_range_abs

    rule: dict[str, Any] = {"validate": "list", "source": f"=Lists!{xl_range_abs(0, column, length - 1, column)}"}
    if split_field(field)[0] in _SEVERAL:
        rule |= {"show_error": False, "input_message": _("Choose one, or type several with ; between them.")}
    return rule
