"""What the form does to the records: drafts, saving, and then the date and the slip."""

import msgspec
from msgspec.structs import replace
from PySide6.QtCore import QTimer

from core.base.errors import InputError, NotAllowed, Refusal, SurroundingsError
from core.base.i18n import N_, _, format_date
from core.base.progress import Progress, unwatched
from core.base.value import to_json
from core.records.attachments import read_document
from core.records.drafts import discard_draft, load_draft, save_draft
from core.records.referrals import NO_MAMMOGRAM_STATES, WAITING_STATES, Referral, load_referral
from core.records.updating import update_known_patient
from core.triage.findings import Cbc
from core.triage.plan import Plan
from core.waitlist.booking.appointments import needs_date
from core.waitlist.followup.background import findings_to_weigh
from core.waitlist.followup.plans import needs_reason, save_visit
from core.waitlist.followup.registrations import waiting_registration
from ui.desktop.assess.ending import ask_why_safe
from ui.desktop.assess.filling import from_findings, on_top_of, with_cbc
from ui.desktop.assess.form import Form, waiting_referral
from ui.desktop.assess.typed import DROP_OVERRIDE, Entered, Typed, attached_files, stored_date
from ui.desktop.desk import Desk, Screen, Subject
from ui.desktop.kit.dialogs import confirm
from ui.desktop.kit.layout import column
from ui.desktop.kit.tasks import show_refusal

_DRAFT = "assessment"
_DRAFT_EVERY_MS = 700


class AssessScreen(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.form = Form(desk, self)
        self.setLayout(column(self.form))
        self.setFocusProxy(self.form)
        self._draft: str | None = None
        self._edited = False
        self._to_check: int | None = None  # the imported row that saving this form completes
        self._draft_timer = QTimer(self, singleShot=True, interval=_DRAFT_EVERY_MS)
        self._draft_timer.timeout.connect(self._keep_draft_soon)
        self.form.edited.connect(self._note_edit)
        self.form.save_asked.connect(self._save)
        self.form.clear_asked.connect(self._clear)
        self.form.analyser_asked.connect(self._load_from_analyser)
        self.form.details_asked.connect(self._edit_details)
        self.form.patient.found.connect(self._found)
        self.form.show_typed(Typed())
        if draft := load_draft(desk.store, _DRAFT):
            self._edited = desk.attempt(lambda: self.form.show_typed(msgspec.json.decode(draft, type=Typed)))
            desk.notify(_("Your unsaved form has been brought back."))

    def refresh(self) -> None:
        self.form.reread()

    def leave(self) -> None:
        if self.form.report:
            self.form.report.catch_up()
        if self._draft_timer.isActive():
            self._take_draft()
            try:
                self._write_draft(unwatched)
            except Refusal as refusal:
                self._draft_refused(refusal)

    def turn_to(self, subject: Subject) -> None:
        number, patient_id = subject.number, subject.patient_id
        if not self._may_discard():
            return
        if subject.to_check:
            from core.exchange.importing.to_check import load_item
            from ui.desktop.assess.imported import from_imported_row

            store = self.desk.store
            held = load_item(store, subject.to_check).held
            self._start(from_imported_row(held, store.today(), store.models().rules.red_flags))
            self._to_check = subject.to_check
        else:
            if subject.list_name == "to_assess" and patient_id:
                waiting = waiting_referral(self.desk.store, patient_id)
                number = waiting.number if waiting else ""
            self._start(self._with_letter(self._earlier_version(number) if number else Typed(patient_id=patient_id)))
        self.form.controls.focus("reason")

    def _found(self, patient_id: int) -> None:
        waiting = waiting_referral(self.desk.store, patient_id)
        self.turn_to(Subject(waiting.number if waiting else "", patient_id))

    def _with_letter(self, typed: Typed) -> Typed:
        """A registered patient's letter goes into the note, so that saving asks about any finding that it names."""
        store = self.desk.store
        patient_id = load_referral(store, typed.number).patient_id if typed.number else typed.patient_id
        registration = waiting_registration(store, patient_id)
        if registration is None:
            return typed
        texts = {"referred_from": registration.referred_from} | typed.texts
        letter, note = " ".join(registration.letter.split()), texts.get("note", "")
        if letter not in note:
            texts["note"] = ". ".join(filter(None, [note, letter]))
        return replace(typed, texts=texts)

    def _earlier_version(self, number: str) -> Typed:
        store = self.desk.store
        referral = load_referral(store, number)
        store.log(N_("Opened a record"), patient=referral.patient_id, detail=number)
        earlier = referral.assessment
        typed = from_findings(earlier.findings, earlier.assessed_on, store.models().rules.red_flags)
        centre = {"referred_from": referral.referred_from} if referral.referred_from else {}
        return replace(typed, texts=typed.texts | centre, number=number)

    def _may_discard(self) -> bool:
        question = _("The form holds entries that are not saved.")
        return not (self._edited and self.form.holds_work()) or confirm(
            self, _("Clear the form?"), question, _("Clear")
        )

    def _start(self, typed: Typed) -> None:
        self.form.show_typed(typed)
        self._edited, self._to_check = False, None
        self._keep_draft_soon()

    def _clear(self) -> None:
        if self._may_discard():
            self._start(Typed())
            self.setFocus()

    def _note_edit(self) -> None:
        self._edited = True
        if not self._draft_timer.isActive():
            self._draft_timer.start()

    def _take_draft(self) -> None:
        self._draft_timer.stop()
        self._draft = to_json(self.form.draft()) if self._edited and self.form.holds_work() else None

    def _keep_draft_soon(self) -> None:
        self._take_draft()
        self.desk.run(self._write_draft, lambda _none: None, failed=self._draft_refused)

    def _draft_refused(self, refusal: Refusal) -> None:
        """An import may hold the lock for minutes, so the draft is tried again until it is saved."""
        self.desk.notify(str(refusal))
        self._draft_timer.start()

    def _write_draft(self, _progress: Progress) -> None:
        """The draft is read under the store's lock, so a late write cannot bring back a form that was saved."""
        store = self.desk.store
        with store.locked():
            if draft := self._draft:
                save_draft(store, _DRAFT, draft)
            else:
                discard_draft(store, _DRAFT)

    def _load_from_analyser(self) -> None:
        from ui.desktop.shared.samples.picker import choose_sample

        def load(cbc: Cbc) -> None:
            self.form.show_texts(with_cbc(self.form.typed(), cbc))
            self._note_edit()

        choose_sample(self.desk, self.form.follow().patient, load)

    def _edit_details(self) -> None:
        from ui.desktop.shared.patient.details import edit_details

        if (patient_id := self.form.typed().patient_id) and edit_details(self.desk, patient_id):
            self.refresh()

    def _save(self) -> None:
        entered = self.form.checked()
        if not entered or not (self.form.typed().patient_id or self._settle_who(entered)):
            return
        if not (self._scan_stands(entered) and self._texts_stand(entered)):
            return
        # An answer about the note may have added a finding.
        entered = self.form.checked()
        if entered and self._plan_stands(entered):
            self._write(entered)

    def _plan_stands(self, entered: Entered) -> bool:
        """A worrying patient is put off only with her findings in view, and with a reason, which the plan gains."""
        store, form, plan = self.desk.store, self.form, entered.plan
        if not (isinstance(plan, Plan) and plan.route.puts_off and form.decision):
            return True
        letter = waiting_registration(store, form.typed().patient_id)
        if not needs_reason(store, form.findings, form.decision, form.earlier, letter):
            return True
        earlier = findings_to_weigh(store, form.earlier.number) if form.earlier else []
        if letter:
            earlier.append(f"{_('What the letter says')}\n{letter.letter}")
        reason = ask_why_safe(self, form.findings, form.decision, plan, earlier)
        if reason is None:
            return False
        entered.plan = replace(plan, reason=reason)
        return True

    def _texts_stand(self, entered: Entered) -> bool:
        """Raise what the note or the report says and the tier does not. False if the user goes back to the form."""
        if not (entered.findings.note or entered.findings.report):
            return True
        from ui.desktop.assess.concerns import settle_concerns

        return settle_concerns(self.form, self.desk.store)

    def _scan_stands(self, entered: Entered) -> bool:
        day = self.form.doubted_scan(entered)
        if day is None:
            return True
        why = _(
            "The ultrasound on the form is from {day}, and may be older than this lump. "
            "If the lump has not been scanned, cancel, choose “Not done” and clear the scan's BI-RADS."
        )
        return confirm(self, _("Has this lump been scanned?"), why.format(day=format_date(day)), _("It was scanned"))

    def _settle_who(self, entered: Entered) -> bool:
        """True if she is new. If she is known, the form becomes hers and is shown again before it is saved."""
        from ui.desktop.shared.patient.duplicates import ask_duplicate

        answer = ask_duplicate(self.desk, entered.patient)
        if isinstance(answer, int):
            self.desk.attempt(lambda: update_known_patient(self.desk.store, answer, entered.patient))
            typed = replace(self.form.typed(), patient_id=answer)
            if waiting := waiting_referral(self.desk.store, answer):
                typed = replace(on_top_of(self._earlier_version(waiting.number), typed), number=waiting.number)
            self.form.show_typed(self._with_letter(typed))
            self._note_edit()
            self.desk.notify(_("The form now belongs to the patient's record. Check it, and save again."))
        return answer == entered.patient

    def _write(self, entered: Entered) -> None:
        store, typed, to_check = self.desk.store, self.form.typed(), self._to_check
        self._take_draft()
        self.form.setEnabled(False)  # what is typed during the save would be cleared unsaved

        def work(_progress: Progress) -> Referral:
            documents = [read_document(file) for file in attached_files(typed.texts)]
            with store.locked():
                saved = save_visit(
                    store,
                    typed.patient_id or entered.patient,
                    entered.findings,
                    entered.override,
                    plan=entered.plan,
                    assessed_on=stored_date(typed.texts, "assessed_on"),
                    documents=documents,
                    referral=typed.number or None,
                    drop_override=typed.texts.get("override") == DROP_OVERRIDE,
                    referred_from=typed.texts.get("referred_from", ""),
                )
                if to_check:
                    from core.exchange.importing.completing import complete

                    saved = complete(store, to_check, saved)
                self._draft = None
                discard_draft(store, _DRAFT)
            return saved

        self.desk.run(work, self._saved, _("Saving"), self._refused)

    def _refused(self, refusal: Refusal) -> None:
        self.form.setEnabled(True)
        self.setFocus()
        typed = self.form.typed()
        if (
            typed.number
            and not isinstance(refusal, InputError | NotAllowed | SurroundingsError)
            and load_referral(self.desk.store, typed.number).state not in (*WAITING_STATES, *NO_MAMMOGRAM_STATES)
        ):  # the refusal asks for a new referral, which the form now is
            self.form.show_texts(replace(typed, number=""))
            self._edited = True
        self._keep_draft_soon()
        if show_refusal(refusal):
            self._save()

    def _saved(self, referral: Referral) -> None:
        self.form.setEnabled(True)
        from_a_register = self._to_check is not None
        self._edited, self._to_check = False, None
        self.form.show_typed(Typed())
        self.setFocus()
        self.desk.notify(_("Saved as referral {number}.").format(number=referral.number))
        if from_a_register:
            # The patient is not at the desk, so there is no date to agree and no slip to hand over.
            self.desk.go("to_check")
            self.desk.changed.emit()
            return
        if needs_date(self.desk.store, referral):
            self._book_and_print(referral)
        else:
            self.desk.show_slip(referral.number)

    def _book_and_print(self, referral: Referral) -> None:
        from core.waitlist.booking.making_room import room_at_the_desk
        from ui.desktop.shared.referral.choose_date import offer_booking
        from ui.desktop.shared.referral.moving import confirm_room

        number = referral.number
        if not confirm_room(self.desk, room_at_the_desk(self.desk.store, referral), slip_for=number):
            offer_booking(self.desk, number, present=True)
            self.desk.show_slip(number)
