"""The columns in which referrals are listed.

Red is kept for a patient who needs a clinician, and for a scan that was read as a probable cancer. In a backlog
hundreds are urgent and overdue, and a page of red would hide those few.
"""

from core.base.i18n import _, format_date
from core.triage.labels import tier_label
from core.triage.lexicon import Tier
from core.triage.models import built_in
from core.waitlist.followup.arranging import SortBy
from core.waitlist.followup.glance import findings_at_a_glance, worrying_findings
from core.waitlist.followup.lines import (
    Line,
    calls_text,
    cancer_text,
    concern_text,
    last_call_text,
    needs,
    result_text,
    state_text,
    time_left_text,
)
from ui.desktop.kit.table import Column


def queue_columns() -> list[Column[Line]]:
    return [*_who(), _finding(), _birads(_("BI-RADS")), _time_left(), _state(), _notes()]


def call_columns() -> list[Column[Line]]:
    why = Column(_("Why"), calls_text, wide=True)
    last_call = Column(_("Last call"), last_call_text)
    return [_tier(), _name(), _age(), _finding(), _birads(_("BI-RADS")), _phone(), why, _state(), last_call]


def result_columns() -> list[Column[Line]]:
    """Long words can push the last columns off a small screen, so the deadline and the result come before the state."""
    return [*_who(), _finding(), _birads(_("Scan's BI-RADS")), _time_left(), _result(), _state(), _notes()]


def clinician_columns() -> list[Column[Line]]:
    why = Column(_("Why"), _why_a_clinician, wide=True)
    return [*_who(), why, _finding(), _birads(_("Scan's BI-RADS")), _result(), _state()]


def cancer_columns() -> list[Column[Line]]:
    cancer = Column[Line](_("Result"), lambda line: cancer_text(line.outcome), wide=True)
    return [_name(), _hospital_number(), _age(), cancer, _time_left(), _notes()]


def history_columns() -> list[Column[Line]]:
    referral = Column[Line](_("Referral"), lambda line: line.number)
    referred = Column[Line](_("Referred"), lambda line: format_date(line.referred_on))
    return [_name(), _hospital_number(), _age(), _phone(), referral, referred, _tier(), _finding(), _state(), _result()]


def day_columns() -> list[Column[Line]]:
    """For a day's patients, where the list has half the screen."""
    return [*_who(), _finding(), _birads(_("BI-RADS")), _state()]


def name_columns() -> list[Column[Line]]:
    """For a narrow list."""
    return [_tier(), _name(), _age(), _finding()]


def _who() -> list[Column[Line]]:
    return [_tier(), _name(), _hospital_number(), _age()]


def _tier() -> Column[Line]:
    def emphasis(line: Line) -> str | None:
        return "ink" if line.tier is Tier.URGENT else None

    return Column(_("Tier"), lambda line: tier_label(line.tier), emphasis, sort=SortBy.TIER)


def _name() -> Column[Line]:
    def emphasis(line: Line) -> str | None:
        return "urgent" if line.concern else None

    def mark(line: Line) -> str | None:
        return "stethoscope" if line.concern else None

    return Column(_("Name"), lambda line: line.patient.name, emphasis, sort=SortBy.NAME, mark=mark)


def _hospital_number() -> Column[Line]:
    return Column(_("Number"), lambda line: line.patient.hospital_number, sort=SortBy.HOSPITAL_NUMBER)


def _age() -> Column[Line]:
    def text(line: Line) -> str:
        birth = line.patient.birth
        if birth is None:
            return ""
        age = birth.age(line.today)
        return f"~{age}" if birth.estimated else str(age)

    return Column(_("Age"), text, sort=SortBy.AGE)


def _phone() -> Column[Line]:
    def text(line: Line) -> str:
        return line.patient.phone or line.patient.other_phone or _("No phone number")

    return Column(_("Phone"), text, sort=SortBy.PHONE)


def _finding() -> Column[Line]:
    def emphasis(line: Line) -> str | None:
        return "ink" if worrying_findings(line.findings) else None

    return Column(_("Finding"), lambda line: findings_at_a_glance(line.findings), emphasis, True, SortBy.FINDING)


def _birads(title: str) -> Column[Line]:
    def emphasis(line: Line) -> str | None:
        return "urgent" if line.findings.scan.birads in built_in().rules.probable_cancer_birads else None

    return Column(title, lambda line: line.findings.scan.birads or "", emphasis, sort=SortBy.BIRADS)


def _time_left() -> Column[Line]:
    return Column(_("Time left"), time_left_text, lambda line: "semi" if line.late else None, sort=SortBy.DEADLINE)


def _state() -> Column[Line]:
    return Column(_("State"), state_text, sort=SortBy.STATE)


def _result() -> Column[Line]:
    return Column(_("Result"), lambda line: result_text(line.outcome), sort=SortBy.RESULT)


def _why_a_clinician(line: Line) -> str:
    if line.concern:
        return concern_text(line)
    return " · ".join(needs(line))


def _notes() -> Column[Line]:
    return Column(_("Notes"), lambda line: " · ".join(needs(line)), wide=True)
