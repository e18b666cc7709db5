"""Reading the audit trail, for its screen and its report."""

from datetime import date, timedelta
from typing import NamedTuple

from core.base.errors import InputError
from core.base.i18n import N_, _, format_count, format_date
from core.base.progress import Progress
from core.records import chain
from core.records.access import RECOVERY_USER
from core.records.audit_wording import detail_in_words
from core.records.patients import load_patient
from core.records.roles import Permission
from core.records.store import Store

MOST_PRINTED = 20_000


class Filter(NamedTuple):
    patient_id: int | None = None
    user: str = ""
    since: date | None = None
    until: date | None = None


class Event(NamedTuple):
    """`patient` is the name or number of the first of the `patients` whom it concerns."""

    number: int
    at: str
    doubted: bool
    user: str
    action: str
    detail: str
    patients: int
    patient: str | None

    def time_text(self) -> str:
        try:
            text = f"{format_date(date.fromisoformat(self.at[:10]))} {self.at[11:16]}"
        except ValueError:  # tampered with, and shown as it is
            text = self.at
        return _("{time} (clock in doubt)").format(time=text) if self.doubted else text

    def user_text(self) -> str:
        return _(self.user) if self.user == RECOVERY_USER else self.user

    def action_text(self) -> str:
        return _(self.action)

    def patient_text(self) -> str:
        if self.patients > 1:
            return _("{count} patients").format(count=format_count(self.patients))
        return self.patient or ""

    def detail_text(self) -> str:
        return detail_in_words(self.action, self.detail)


def events(store: Store, wanted: Filter, offset: int, limit: int) -> list[Event]:
    """The newest first, by sequence and not by the clock. A patient's events include those of her merged records."""
    store.require(Permission.ADMINISTER)
    conditions = {
        """id IN (SELECT event_id FROM event_patients WHERE patient_id IN (
            WITH RECURSIVE hers (id) AS (
                SELECT ? UNION SELECT patients.id FROM patients JOIN hers ON merged_into = hers.id
            ) SELECT id FROM hers))""": wanted.patient_id,
        "user = ?": wanted.user,
        "at >= ?": wanted.since,
        "at < ?": wanted.until and wanted.until + timedelta(days=1),
    }
    used = {condition: value for condition, value in conditions.items() if value}
    query = f"""SELECT id, at, doubted, user, action, detail,
        (SELECT count(*) FROM event_patients WHERE event_id = events.id),
        (SELECT iif(name = '', hospital_number, name) FROM event_patients JOIN patients ON patients.id = patient_id
         WHERE event_id = events.id LIMIT 1)
        FROM events WHERE {" AND ".join(used) or "1"} ORDER BY id DESC LIMIT ? OFFSET ?"""
    return [Event(*row) for row in store.rows(query, (*used.values(), limit, offset))]


def audit_pdf(store: Store, wanted: Filter, progress: Progress) -> bytes:
    """The report verifies the records first, so that the head which it prints vouches for something."""
    from core.documents.paper import Paper
    from core.documents.report import Facts, Grid, Part, Report, Section, Words, report_pdf
    from core.records.verify import verify

    listed = events(store, wanted, 0, MOST_PRINTED + 1)
    if len(listed) > MOST_PRINTED:
        message = _("Over {count} events match. Choose a patient, a user or fewer days.")
        raise InputError(message.format(count=format_count(MOST_PRINTED)))
    verdict = verify(store, progress=progress)
    store.log(N_("Printed the audit report"), patient=wanted.patient_id)
    with store.reading() as connection:
        head = chain.head(connection)
    patient = load_patient(store, wanted.patient_id).patient if wanted.patient_id else None
    facts = {
        _("Patient"): f"{patient.name} {patient.hospital_number}" if patient else "",
        _("User"): wanted.user,
        _("From"): format_date(wanted.since) if wanted.since else "",
        _("To"): format_date(wanted.until) if wanted.until else "",
        _("Printed by"): f"{store.user.name}, {format_date(store.today())}",
        _("Chain head"): str(head),
    }
    rows = [
        (str(one.number), one.time_text(), one.user_text(), one.action_text(), one.patient_text(), one.detail_text())
        for one in reversed(listed)
    ]
    if verdict.faults:
        verified = Words(verdict.summary(), "warning")
    else:
        verified = Words(_("The records were verified."))
    parts: list[Part] = [
        Facts([(label, value) for label, value in facts.items() if value]),
        verified,
        Words(_("Keep this page. Its chain head shows later whether the trail was cut off or rewritten."), "small"),
        Grid("", [_("No."), _("Time"), _("User"), _("Action"), _("Patient"), _("Detail")], rows, right=[0]),
    ]
    report = Report(_("Audit"), store.clinic.name, [Section("", parts)])
    return report_pdf(report, progress, paper=Paper(store.clinic.paper).for_reports, landscape=True)
