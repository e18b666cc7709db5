"""Correcting a patient's details."""

from core.base.i18n import _, format_date
from core.reading.people import parse_birth
from core.records.patients import edit_patient, load_patient
from core.triage.labels import label
from core.triage.lexicon import Sex
from core.triage.patient import Birth, Patient
from ui.desktop.desk import Desk
from ui.desktop.kit.controls import Combo, Entry, Field
from ui.desktop.kit.dates import DateHelper
from ui.desktop.kit.dialogs import Dialog
from ui.desktop.kit.layout import row
from ui.desktop.kit.text import Text
from ui.desktop.shared.patient.contact_fields import ContactFields


def edit_details(desk: Desk, patient_id: int) -> bool:
    """True if they were saved."""
    store = desk.store
    old, today = load_patient(store, patient_id).patient, store.today()
    born = "" if old.birth is None else str(old.birth.age(today)) if old.birth.estimated else format_date(old.birth.day)
    name, birth = Entry(_("Name"), text=old.name), Entry(_("Age or birth date"), text=born)
    birth_date = DateHelper(birth.control, store.today, birth=True)
    number, phone = Entry(_("Hospital number"), text=old.hospital_number), Entry(_("Phone"), text=old.phone)
    sex = Combo("", ((one, label(one)) for one in Sex))
    sex.set_value(old.sex)
    contacts = ContactFields(old)

    def read_birth(text: str) -> Birth | None:
        # An untouched age must not be estimated anew, which would make her a little younger at each edit.
        return old.birth if text == born else parse_birth(text, today) if text else None

    def save() -> None:
        birth_date.write_out()
        new = contacts.added_to(Patient(name.text(), number.text(), sex.value(), birth.read(read_birth), phone.text()))
        if new != old:
            edit_patient(store, patient_id, new)

    note = Text(
        _("Saved assessments and printed slips do not change. After a change of age or sex, assess again."), "muted"
    )
    parts = name, row(number, phone), row((birth, 1), Field(_("Sex"), sex)), contacts, note
    fields = {"name": name, "hospital_number": number, "phone": phone, "age": birth, **contacts.entries}
    dialog = Dialog(
        desk.window, _("Patient's details"), *parts, accept=_("Save"), submit=save, fields=fields, width=500
    )
    if saved := dialog.ask():
        desk.changed.emit()
    return saved
