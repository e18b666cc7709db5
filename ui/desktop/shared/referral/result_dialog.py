"""Entering a result or a date of care, correcting one, and the clinician's next step."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, get_args

from PySide6.QtWidgets import QWidget

from core.base.i18n import _
from core.records.referrals import load_referral
from core.records.store import Store
from core.triage.lexicon import VisitSide
from core.waitlist.followup.b3 import b3_lines
from core.waitlist.followup.biopsy_side import side_to_offer
from core.waitlist.followup.course import RECALL_MONTHS, months_later
from core.waitlist.followup.events import Chased, Imaging, Method, Result, Staged, Step
from core.waitlist.followup.lines import Line, needs, result_text
from core.waitlist.followup.log import entries
from core.waitlist.followup.next_action import likely_entry
from core.waitlist.followup.readers import recent_readers, remember_reader
from core.waitlist.followup.results import correct, permission_to_record, record_result
from core.waitlist.followup.steps import record_next_step
from core.waitlist.followup.watch import Watch, watch_over
from core.waitlist.followup.wording import event_name
from ui.desktop.desk import Desk
from ui.desktop.kit.controls import Combo, Entry, Field, check, errors_beside
from ui.desktop.kit.dates import DateEntry
from ui.desktop.kit.layout import column
from ui.desktop.kit.notices import Banner
from ui.desktop.kit.text import Text
from ui.desktop.shared.referral.forms import findings_shown, pick_word, referral_dialog
from ui.desktop.shared.referral.result_pages import Known, Page, page_for, side_by_side
from ui.desktop.theme import scaled

# When a step comes back to the clinician, unless she types another date.
_FIRST_REVIEW = timedelta(days=14)
_FORM_WIDTH = 540


class ResultForm(QWidget):
    """With `wrong`, it starts as that entry, to be corrected. Otherwise it opens on the likely next entry."""

    def __init__(self, store: Store, line: Line, wrong: Result | None = None) -> None:
        super().__init__()
        known = Known(line, _watch(store, line).biopsies, recent_readers(store))
        kinds = [kind for kind in get_args(Result) if _is_offered(store, line, kind) or isinstance(wrong, kind)]
        self._pages: dict[type[Result], Page] = {kind: page_for(kind, known) for kind in kinds}
        self._kind = Combo[type[Result]]("", [(kind, event_name(kind)) for kind in kinds])
        self.setLayout(column(Field(_("What to record"), self._kind), *self._pages.values()))
        self.setMinimumWidth(scaled(_FORM_WIDTH))

        if wrong:
            self._kind.set_value(type(wrong))
            self._page().fill(wrong)
        elif likely_entry(line) in kinds:
            self._kind.set_value(likely_entry(line))
        self._kind.currentIndexChanged.connect(self._show_page)
        self._show_page()

    def focus(self) -> None:
        self._page().first_field().setFocus()

    def save(self, write: Callable[[Result], object]) -> Result:
        """A refusal is shown beside its field on the page in view."""
        page = self._page()
        with errors_beside(page.fields):
            result = page.result()
            write(result)
        return result

    def _page(self) -> Page:
        return self._pages[self._kind.value()]

    def _show_page(self) -> None:
        for page in self._pages.values():
            if page is not self._page():
                page.hide()
        self._page().show()


def _is_offered(store: Store, line: Line, kind: type[Result]) -> bool:
    if kind is Chased and line.outcome.report_by is None:
        return False
    if kind is Staged and not line.outcome.cancer:
        return False
    return store.may(permission_to_record(kind))


def _watch(store: Store, line: Line) -> Watch:
    return watch_over(entries(store, load_referral(store, line.number).id))


def ask_result(desk: Desk, line: Line) -> bool:
    store = desk.store
    form = ResultForm(store, line)

    def submit() -> None:
        result = form.save(lambda result: record_result(store, line.number, result))
        if isinstance(result, Imaging):
            remember_reader(store, result.reader)

    dialog = referral_dialog(desk, line, _("Result"), form, submit=submit)
    form.focus()
    return dialog.ask()


def ask_correction(desk: Desk, line: Line, entry_id: int, wrong: Result) -> bool:
    form = ResultForm(desk.store, line, wrong)
    reason = Entry(_("Reason"))

    def submit() -> None:
        form.save(lambda result: correct(desk.store, line.number, entry_id, reason.text(), result))

    dialog = referral_dialog(desk, line, _("Correct entry"), form, reason, submit=submit, fields={"reason": reason})
    form.focus()
    return dialog.ask()


class _StepForm(QWidget):
    def __init__(self, store: Store, line: Line) -> None:
        super().__init__()
        self._store, self._line = store, line
        log = entries(store, load_referral(store, line.number).id)
        self._watch, self._biopsy_side = watch_over(log), side_to_offer(log, line.findings)
        self._step = pick_word(_("Next step"), Step)
        self._by = DateEntry(_("By when"), line.today)
        self._side = pick_word(_("Side"), VisitSide)
        self._method = pick_word(_("Method"), Method)
        self._note = Entry(_("Note"))
        # Nobody else can end the referral of a patient who had a lump, so the clinician is spared a second dialog.
        self._end = check(_("End the referral too"), line.clinician_ends and not line.waiting)
        self.fields: dict[str, Field[Any]] = {"step": self._step, "by": self._by, "note": self._note}
        when, where = side_by_side(self._step, self._by), side_by_side(self._side, self._method)
        self.setLayout(column(when, where, self._note, self._end))
        self._step.control.currentIndexChanged.connect(self._suit_step)
        self._suit_step()

    def save(self) -> None:
        step = self._step.chosen()
        side, method = self._side.control.value(), None
        if step is Step.BIOPSY:
            side, method = self._side.chosen(), self._method.control.value()
        by = None if step.is_final else self._by.day()
        number, note, end = self._line.number, self._note.text(), self._end.isChecked()
        record_next_step(self._store, number, step, note, by, end=end, side=side, method=method)

    def _suit_step(self) -> None:
        step, today = self._step.control.value(), self._line.today
        has_date = step is not None and not step.is_final
        self._end.setVisible(step is not None and step.is_final)
        self._by.setEnabled(has_date)
        if not has_date:
            self._by.set_day(None)
        elif step is Step.RECALL:
            self._by.set_day(months_later(today, RECALL_MONTHS))
        else:
            self._by.set_day(today + _FIRST_REVIEW)

        # Naming a side is also how another step takes the place of a biopsy that was requested.
        replaces_request = has_date and bool(self._watch.biopsies.requested)
        self._side.setVisible(step in (Step.BIOPSY, Step.EXCISION) or replaces_request)
        self._method.setVisible(step is Step.BIOPSY)
        self._side.control.set_value(self._biopsy_side if step is Step.BIOPSY else None)


def ask_next_step(desk: Desk, line: Line) -> bool:
    known = "\n".join(filter(None, (result_text(line.outcome), *needs(line))))
    parts: list[QWidget] = [Banner(known, "warning" if line.concern else "info"), *findings_shown(desk, line)]
    if line.outcome.b3_type:
        parts.append(Text(" ".join(b3_lines(line.outcome.b3_type)), "caption"))
    form = _StepForm(desk.store, line)
    return referral_dialog(desk, line, _("Next step"), *parts, form, submit=form.save, fields=form.fields).ask()
