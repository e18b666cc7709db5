"""Joining two records of one woman, and parting them again."""

import json
from datetime import date
from typing import NamedTuple

import msgspec

from core.base.errors import Refusal
from core.base.i18n import N_, _
from core.base.value import to_json
from core.records.patients import PatientRecord, edit_patient, load_patient
from core.records.referrals import decode_patient
from core.records.roles import Permission
from core.records.store import Store
from core.records.updating import with_gaps_filled
from core.triage.patient import Patient


class Merge(NamedTuple):
    id: int
    merged_on: date
    merged: PatientRecord


def merge(store: Store, kept_id: int, merged_id: int) -> int:
    """Move her referrals to the kept record, and fill its gaps from the other. Each referral keeps its place."""
    with store.write(N_("Merged two patients"), Permission.ASSESS, patient=(kept_id, merged_id)) as write:
        kept, merged = load_patient(store, kept_id), load_patient(store, merged_id)
        if kept_id == merged_id or kept.merged_into or merged.merged_into:
            raise Refusal(_("These records have been merged already."))
        moved = [row for (row,) in store.rows("SELECT id FROM referrals WHERE patient_id = ?", (merged_id,))]
        write.detail = f"{merged.patient.name} → {kept.patient.name}"
        write.update_many("referrals", ("patient_id",), ((row, kept_id) for row in moved))
        write.update("patients", merged_id, merged_into=kept_id)
        if (filled := with_gaps_filled(kept.patient, merged.patient)) != kept.patient:
            edit_patient(store, kept_id, filled)
        write.reindex((kept_id, merged_id))
        return write.insert(
            "merges",
            kept_id=kept_id,
            merged_id=merged_id,
            merged_on=store.today(),
            referrals=to_json(moved),
            kept_before=to_json(kept.patient),
        )


def merges_into(store: Store, patient_id: int) -> list[Merge]:
    """Those that can be undone, the newest first."""
    query = "SELECT id, merged_on, merged_id FROM merges WHERE kept_id = ? AND undone_on IS NULL ORDER BY id DESC"
    rows = store.rows(query, (patient_id,))
    return [Merge(row, date.fromisoformat(day), load_patient(store, merged)) for row, day, merged in rows]


def undo_merge(store: Store, merge_id: int) -> None:
    """Her referrals go back, and so do the details that she lent. What was saved since the merge stays."""
    with store.write(N_("Undid a merge"), Permission.ASSESS) as write:
        query = "SELECT kept_id, merged_id, referrals, kept_before FROM merges WHERE id = ? AND undone_on IS NULL"
        if not (rows := store.rows(query, (merge_id,))):
            raise Refusal(_("This merge has been undone already."))
        kept_id, merged_id, moved, before = rows[0]
        kept, merged = load_patient(store, kept_id), load_patient(store, merged_id)
        if kept.merged_into:
            raise Refusal(_("Undo the later merge first."))
        write.concern(kept_id, merged_id)
        write.detail = f"{merged.patient.name} ← {kept.patient.name}"
        write.update_many("referrals", ("patient_id",), ((row, merged_id) for row in json.loads(moved)))
        write.update("patients", merged_id, merged_into=None)
        write.update("merges", merge_id, undone_on=store.today())
        if (own := _without_lent(kept.patient, decode_patient(before), merged.patient)) != kept.patient:
            edit_patient(store, kept_id, own)
        write.reindex((kept_id, merged_id))


def _without_lent(now: Patient, before: Patient, lender: Patient) -> Patient:
    filled = with_gaps_filled(before, lender)
    untouched = (field for field in Patient.__struct_fields__ if getattr(now, field) == getattr(filled, field))
    return msgspec.structs.replace(now, **{field: getattr(before, field) for field in untouched})
