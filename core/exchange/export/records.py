"""The one way for records to leave the store as a file: by a role that may, and on the audit trail."""

from enum import StrEnum
from pathlib import Path

from core.base.errors import InputError
from core.base.files import replacing
from core.base.i18n import N_, _
from core.base.progress import Progress, unwatched
from core.exchange.export.grouping import SMALLEST_GROUP
from core.exchange.export.research import confidential_research, research
from core.exchange.export.sheets import NOT_VOID, WITH_A_RESULT, Maker, Sheets
from core.exchange.tables.write import save_csv, save_workbook
from core.records.referrals import WAITING
from core.records.roles import Permission
from core.records.store import Store


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    FHIR = "fhir"

    @property
    def suffix(self) -> str:
        return ".json" if self is Format.FHIR else f".{self}"


class Content(StrEnum):
    REFERRALS = "referrals"
    LIST = "list"
    HISTORY = "history"
    RESULTS = "results"
    RESEARCH = "research"
    CONFIDENTIAL_RESEARCH = "research-confidential"


# How each table is made, and which referrals it holds.
_TABLES: dict[Content, tuple[Maker, str]] = {
    Content.REFERRALS: (Sheets.referrals, NOT_VOID),
    Content.LIST: (Sheets.waiting_list, WAITING),
    Content.HISTORY: (Sheets.history, "1"),
    Content.RESULTS: (Sheets.results, WITH_A_RESULT),
    Content.RESEARCH: (research, NOT_VOID),
    Content.CONFIDENTIAL_RESEARCH: (confidential_research, NOT_VOID),
}


def caution_about(content: Content) -> str:
    """What whoever takes the file must know about it. Empty for a table that plainly holds names."""
    if content is Content.RESEARCH:
        message = _("Sex, age and blood counts are those of a group of at least {count} patients, or blank.")
        return message.format(count=SMALLEST_GROUP)
    if content is Content.CONFIDENTIAL_RESEARCH:
        return _("Confidential: anyone with a laboratory's list can name these women from their exact values.")
    return ""


def export_records(
    store: Store, target: Path, form: Format, content: Content = Content.REFERRALS, progress: Progress = unwatched
) -> int:
    """Returns the number of referrals in the file, which appears only once it is whole."""
    store.require(Permission.EXPORT)
    if form is Format.FHIR and content is not Content.REFERRALS:
        raise InputError(_("A FHIR Bundle holds all the records, with names. Choose CSV or xlsx for a table."))
    _require_not_the_stores_own(store, target)
    condition = "1" if form is Format.FHIR else _TABLES[content][1]
    patients = [row[0] for row in store.stream(f"SELECT patient_id FROM referrals WHERE {condition}")]
    # Audited first, so that no file exists without its event, even after a power cut.
    store.log(N_("Exported records"), patient=patients, detail=f"{content}, {form}: {len(patients)}")
    with store.reading():
        _write(store, target, form, content, progress)
    return len(patients)


def _write(store: Store, target: Path, form: Format, content: Content, progress: Progress) -> None:
    if form is Format.FHIR:
        from core.exchange.export.fhir import write_bundle

        with replacing(target) as part, part.open("wb") as file:
            write_bundle(store, file, progress)
        return
    sheet = _TABLES[content][0](Sheets(store), progress)
    if form is Format.XLSX:
        save_workbook(target, {content: sheet})
    else:
        save_csv(target, *sheet)


def _require_not_the_stores_own(store: Store, target: Path) -> None:
    ours = target.is_file() and target.resolve().is_relative_to(store.folder.resolve())
    if ours and not _is_an_export(target):
        raise InputError(_("{file} is part of the clinic's records. Write to another file.").format(file=target))


def _is_an_export(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(20).startswith((b"\xef\xbb\xbf", b"PK", b'{"resourceType"'))
