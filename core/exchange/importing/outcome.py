"""What an import did, or would do, with each row of its file."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import msgspec

from core.base.i18n import _, format_count
from core.exchange.importing.course import Askable, NotUnderstood, TickOrResult, WhichVisit
from core.exchange.importing.fate import NEW_REFERRAL, Fate
from core.exchange.tables.answers import ADMINISTRATIVE, BLANK, Topic, plain
from core.exchange.tables.assess import Assessed, remarks
from core.exchange.tables.questions import Choice, Question, questions_of
from core.exchange.wording import code_label
from core.reading.text import quoted
from core.records.referrals import WAITING_STATES, State
from core.triage.findings import ANALYTES
from core.triage.lexicon import Tier


class Row(msgspec.Struct, gc=False):
    """`index` counts the table's rows from 0. `tier`, `state` and `appointment` are her referral's, after the import.

    `is_news` is False for a row that changed nothing, such as one that was on “To check” already.
    """

    index: int
    fate: Fate = Fate.TO_CHECK
    error: str = ""
    referral_id: int = 0
    is_news: bool = False
    needs_earlier_date: bool = False
    tier: Tier | None = None
    state: State | None = None
    appointment: date | None = None

    @property
    def is_waiting(self) -> bool:
        return self.state in WAITING_STATES


class Unclear(NamedTuple):
    """A row's status or result, about which the user can be asked once for all rows."""

    row: int
    column: str
    error: Askable

    def question(self) -> Question:
        column, error = self.column, self.error
        if isinstance(error, NotUnderstood):
            text = _("What does {value} mean in the column {column}?")
            text = text.format(value=quoted(error.text), column=quoted(column))
            choices = tuple(Choice(word, code_label(word)) for word in error.choices)
            if error.field == "reference_birads":
                # Or a clerk would have to choose a category for "needed", which would end her wait.
                choices = (Choice(BLANK, _("No result yet")), *choices)
            return Question(column, error.text, Topic.VALUE, text, choices, True, ())
        text = _("Which dates does the column {column} hold?")
        done = Choice("attended_on", _("The days on which a mammogram was done"))
        if isinstance(error, TickOrResult):
            text = _("What do the numbers in the column {column} mean?")
            choices = (
                Choice(ADMINISTRATIVE, _("Only yes or no")),
                Choice("reference_birads", _("The BI-RADS category of a mammogram that was done")),
            )
        elif isinstance(error, WhichVisit):
            choices = (
                Choice("referred_on", _("The days on which patients were referred")),
                Choice(ADMINISTRATIVE, _("The days of some other visit or test")),
                done,
            )
        else:
            choices = (Choice("appointment", _("The dates that were promised")), done)
        return Question(column, str(Topic.COLUMN), Topic.COLUMN, text.format(column=quoted(column)), choices, False, ())


@dataclass(frozen=True)
class Outcome:
    """`rows` has every row of the table, in its order."""

    assessed: Assessed
    rows: list[Row]
    unclear: list[Unclear]

    @cached_property
    def counts(self) -> Counter[Fate]:
        return Counter(row.fate for row in self.rows)

    @property
    def new_referrals(self) -> int:
        return sum(self.counts[fate] for fate in NEW_REFERRAL)

    @property
    def already_there(self) -> int:
        return self.counts[Fate.ALREADY_SAVED] + self.counts[Fate.REPEATED]

    @cached_property
    def changes_anything(self) -> bool:
        return any(row.is_news for row in self.rows)

    def errors(self) -> dict[int, str]:
        return {row.index: row.error for row in self.rows if row.error}

    def questions(self) -> list[Question]:
        """The reader's questions and those about statuses and results. Whichever holds up most rows comes first."""
        alike: dict[tuple[str, str], tuple[Question, list[int]]] = {}
        for unclear in self.unclear:
            question = unclear.question()
            _first, held_up = alike.setdefault((question.column, plain(question.value)), (question, []))
            held_up.append(unclear.row)
        questions = questions_of(self.assessed)
        for question, held_up in alike.values():
            questions.append(question._replace(rows=tuple(held_up)))

        # Nothing is asked about rows that somebody has since completed or dismissed.
        still_open = []
        for question in questions:
            if rows := tuple(index for index in question.rows if self.rows[index].error):
                still_open.append(question._replace(rows=rows))
        return sorted(still_open, key=lambda question: -len(question.rows))

    def account(self) -> dict[str, int]:
        """Numbers of rows by heading. Every row is under exactly one, and a heading with none is left out."""
        waiting = sum(row.fate in NEW_REFERRAL and row.is_waiting for row in self.rows)
        parts = {
            _("Waiting"): waiting,
            _("Already seen or ended"): self.new_referrals - waiting,
            _("Added to an existing referral"): self.counts[Fate.JOINED],
            _("Already saved"): self.already_there,
            _("Left out"): self.counts[Fate.LEFT_OUT],
            _("To check"): self.counts[Fate.TO_CHECK],
        }
        return {heading: count for heading, count in parts.items() if count}

    def summary(self) -> str:
        parts = [f"{heading}: {format_count(count)}" for heading, count in self.account().items()]
        total = _("Rows in the file: {count}").format(count=format_count(len(self.rows)))
        return "  ·  ".join([total, *parts])

    def promises(self) -> list[str]:
        """What became of the dates that the file promises."""
        kept = held = 0
        freed = []
        for row in self.rows:
            promised = self.assessed.register.appointment[row.index]
            if not promised or not row.is_news:
                continue
            if row.fate is Fate.TO_CHECK:
                held += 1
            elif row.appointment == promised:
                kept += 1
            elif not row.is_waiting:
                freed.append(row)
        counts = {
            _("Promised dates kept: {count}."): kept,
            _("Promised dates held on “To check”: {count}."): held,
        }
        lines = [message.format(count=format_count(count)) for message, count in counts.items() if count]
        if freed:
            message = _("Dates freed, because the patient is already seen or no longer coming: {count} (rows {rows}).")
            lines.append(message.format(count=format_count(len(freed)), rows=self.row_numbers(freed)))
        return lines

    def alerts(self) -> list[str]:
        """Nobody reads an imported patient's alerts as she would on the form, so the import must raise them."""
        flagged = self.assessed.needs_care_today
        unwell = [row for row in self.rows if row.is_news and row.is_waiting and flagged[row.index]]
        far_off = [row for row in self.rows if row.needs_earlier_date]
        alerts = []
        if far_off:
            message = _("Suspected cancers with a far promised date go on “To check” for an earlier one: rows {rows}")
            alerts.append(message.format(rows=self.row_numbers(far_off)))
        if unwell:
            message = _("Should see a clinician today, for a sign or a critical blood count: rows {rows}")
            alerts.append(message.format(rows=self.row_numbers(unwell)))
        return alerts

    def row_numbers(self, rows: list[Row]) -> str:
        return self.assessed.table.listed(row.index for row in rows)

    def remarks(self) -> list[str]:
        found = []
        if self._is_a_laboratorys_table():
            message = _(
                "This looks like a laboratory's table, and importing makes a referral of every row. To invite these "
                "women to screening instead, use Screening invitations (mammoqueue waves)."
            )
            found.append(message)
        if not all(self.assessed.person.referred_on.values):
            found.append(_("A row with no referral date is dated today."))
        return found + remarks(self.assessed)

    def _is_a_laboratorys_table(self) -> bool:
        """Blood counts, and no column about a visit or a scan."""
        fields = set(self.assessed.plan.sources)
        about_a_visit = {"lump", "signs", "mass", "shape", "birads", "report", "referred_on", "appointment"}
        return not fields.isdisjoint(ANALYTES) and fields.isdisjoint(about_a_visit)
