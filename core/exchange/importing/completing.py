"""Settling a row of “To check”: by mending its cells, or by an assessment made on the form."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from core.base.errors import InputError, NotAllowed, Refusal, SurroundingsError
from core.base.i18n import N_, _
from core.exchange.importing.course import NOTHING_YET, Dates, read_course
from core.exchange.importing.fate import Fate
from core.exchange.importing.history import keep_promise, needs_earlier_date, record_course, to_hasten
from core.exchange.importing.incoming import check_promise
from core.exchange.importing.matching import name_key, number_key
from core.exchange.importing.saving import import_table
from core.exchange.importing.to_check import Held, Settled, hold, is_open, load_item, settle
from core.exchange.tables.assess import assess_table
from core.exchange.tables.options import Purpose
from core.exchange.tables.table import CELL_END, Column, Table
from core.records.patients import edit_patient
from core.records.referrals import Referral, load_referral
from core.records.roles import Permission
from core.records.saving import add_earlier_findings
from core.records.store import Store
from core.records.updating import with_gaps_filled
from core.records.writing import Write
from core.triage.patient import Patient
from core.triage.revision import first_due

_COMPLETED = N_("Completed an imported row")


def mend(store: Store, item_id: int, cells: Sequence[Mapping[str, str]]) -> Referral:
    """Import the row again with these cells. If it still cannot be settled, nothing changes and the cause is told."""
    with store.write(_COMPLETED, Permission.ASSESS) as write:
        held = load_item(store, item_id).held
        assessed = assess_table(_table_of(held, cells), store.models(), store.today(), purpose=Purpose.IMPORT)
        outcome = import_table(store, assessed, file=held.file)
        if errors := outcome.errors():
            raise InputError(" ".join(errors.values()))
        row = outcome.rows[0]
        number = store.value("SELECT number FROM referrals WHERE id = ?", (row.referral_id,))
        if number is None:
            raise InputError(_("These cells make a row that was settled before. Dismiss this one."))
        # With no hospital number, the row that reads the same may be another woman's.
        if row.fate is Fate.ALREADY_SAVED and not held.referral and not assessed.patient(0).hospital_number:
            message = _(
                "Referral {number} reads the same. If it is this patient's, dismiss the row. If not, use the form."
            )
            raise InputError(message.format(number=number))
        return _settle(store, write, item_id, load_referral(store, number))


def _table_of(held: Held, cells: Sequence[Mapping[str, str]]) -> Table:
    numbers = np.arange(held.row, held.row + len(cells))
    columns = []
    for heading, unit in held.columns.items():
        texts = [row.get(heading, "").replace(CELL_END, "") for row in cells]
        columns.append(Column(heading, unit, [CELL_END.join(texts)], numbers))
    return Table(tuple(columns), numbers, {}, {}, held.options)


def complete(store: Store, item_id: int, referral: Referral) -> Referral:
    """The form has saved the row's findings as `referral`. Add what the form does not ask: dates, contacts, results.

    If a promised date or a result still cannot be taken in, the row comes back to the list for that alone.
    It also stays there if the form was given to somebody with another name and number.
    """
    with store.write(_COMPLETED, Permission.ASSESS) as write:
        if not is_open(store, item_id):
            return referral  # somebody else settled it while the form was open, and that must not cost the form
        held = load_item(store, item_id).held
        if not _may_be(held.patient, referral.patient):
            return referral
        contacts = replace(held.patient, name="", hospital_number="", birth=None)
        filled = with_gaps_filled(referral.patient, contacts)
        if filled != referral.patient:
            edit_patient(store, referral.patient_id, filled)
        referral = _backdate(store, load_referral(store, referral.number), held)
        try:
            _add_history(store, write, referral, held)
        except (NotAllowed, SurroundingsError):
            raise
        except Refusal as refusal:
            advice = _("The referral is saved. Enter this on its record, then dismiss the row.")
            hold(store, write, replace(held, problem=f"{refusal} {advice}", referral=referral.number))
        return _settle(store, write, item_id, load_referral(store, referral.number))


def _may_be(listed: Patient, saved: Patient) -> bool:
    if not listed.name and not listed.hospital_number:
        return True
    if listed.hospital_number and number_key(listed.hospital_number) == number_key(saved.hospital_number):
        return True
    return bool(listed.name) and name_key(listed.name) == name_key(saved.name)


def _backdate(store: Store, referral: Referral, held: Held) -> Referral:
    """She has waited since the register's date, not since somebody got round to her row."""
    referred_on = min(held.referred_on or referral.referred_on, referral.referred_on)
    if referred_on == referral.referred_on and (referral.referred_from or not held.referred_from):
        return referral
    saved = referral.assessment
    due = first_due(referral.tier, referred_on, store.models().rules)
    return add_earlier_findings(store, referral, saved.findings, saved.decision, referred_on, due, held.referred_from)


def _add_history(store: Store, write: Write, referral: Referral, held: Held) -> None:
    """The date comes first, so that it is kept even if her results are still not understood."""
    dates = Dates(store.today(), held.options.date_order, referral.referred_on, held.appointment)
    check_promise(dates)
    try:
        course = read_course(held.status, held.results, dates, held.vague_fields)
    except InputError:
        _keep_promise(store, write, referral, held)
        raise
    if course != NOTHING_YET:
        record_course(store, referral.number, course, held.appointment, exported=False)
    if held.appointment not in course.missed:
        _keep_promise(store, write, load_referral(store, referral.number), held)


def _keep_promise(store: Store, write: Write, referral: Referral, held: Held) -> None:
    day = held.appointment
    if day is None or not keep_promise(store, referral, day):
        return
    if needs_earlier_date(referral, day, store.today()):
        hold(store, write, to_hasten(held, referral, day), hasten=referral.id)


def _settle(store: Store, write: Write, item_id: int, referral: Referral) -> Referral:
    settle(store, write, [item_id], Settled.COMPLETED, referral.number)
    write.concern(referral.patient_id)
    write.detail = referral.number
    return referral
