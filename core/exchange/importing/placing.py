"""Finding each row's referral: a new one, or the one that she already has."""

from datetime import date

from core.base.errors import InputError
from core.base.i18n import _
from core.exchange.importing.deciding import Decider
from core.exchange.importing.fate import Fate
from core.exchange.importing.incoming import Incoming
from core.exchange.importing.joining import has_findings, join
from core.exchange.importing.matching import People, Person, phones_differ, share_a_phone
from core.exchange.tables.assess import Assessed
from core.records.centres import Spellings
from core.records.patients import edit_patient
from core.records.referrals import WAITING_STATES, Referral, State, referral_with_id, referrals_of
from core.records.saving import Entry, save_many
from core.records.store import Store
from core.records.updating import with_gaps_filled


class Placer:
    """New referrals wait here and are saved many at a time, which is far quicker. Call `save_waiting` at the end."""

    def __init__(self, store: Store, assessed: Assessed) -> None:
        self._store, self._assessed = store, assessed
        self._decider = Decider(assessed)
        self.people = People(store)
        self._spellings = Spellings(store)
        self._unsaved: list[tuple[Incoming, Person]] = []
        self._with_unsaved: set[Person] = set()
        self._first_new_id = store.value("SELECT ifnull(max(id), 0) + 1 FROM referrals")
        # Referrals whose rows say that they are over. They are in the queue only until their history is written.
        self._leaving: set[int] = set()

    def place(self, incoming: Incoming, imported_as: int | None) -> None:
        """Set the row's fate. `imported_as` is the referral that an earlier import made of these findings."""
        if imported_as and self._place_again(incoming, imported_as):
            return
        person = self.people.identify(incoming.patient, incoming.name, incoming.uid)
        if person:
            self._place_known(incoming, person)
            return

        namesakes = self.people.namesakes(incoming.patient, incoming.name)
        for namesake in namesakes:
            if referral := self._same_visit_as(incoming, namesake):
                self._join(incoming, namesake, referral)
                return
        person = self.people.add_new(incoming.patient, incoming.name, incoming.uid)
        self._add_referral(incoming, person, Fate.POSSIBLE_DUPLICATE if namesakes else Fate.NEW_PATIENT)

    def _place_again(self, incoming: Incoming, referral_id: int) -> bool:
        """False if the earlier row may have been another woman's, with the same name, age and findings."""
        referral = referral_with_id(self._store, referral_id)
        if not incoming.patient.hospital_number and phones_differ(incoming.patient, referral.patient):
            return False
        if referral.state in WAITING_STATES:
            self._join(incoming, self.people.with_id(referral.patient_id), referral)
        else:
            self._found_saved(incoming, referral)
        return True

    def _place_known(self, incoming: Incoming, person: Person) -> None:
        self.people.add_uid(person, incoming.uid)
        if referral := self._referral_meant(incoming, self._referrals_of(person)):
            self._join(incoming, person, referral)
        else:
            self._fill_gaps(incoming, person)
            self._add_referral(incoming, person, Fate.KNOWN_PATIENT)

    def _referral_meant(self, incoming: Incoming, referrals: list[Referral]) -> Referral | None:
        of_that_day = [one for one in referrals if one.referred_on == incoming.referred_on]
        if incoming.uid:
            # Each row of an export is a referral of its own.
            of_that_day = [one for one in of_that_day if one.id < self._first_new_id]
        for referral in of_that_day:
            if has_findings(self._store, referral, incoming.findings):
                return referral
        standing = [one for one in of_that_day if one.state is not State.VOIDED]
        if standing:
            return standing[0]

        waiting = [one for one in referrals if one.state in WAITING_STATES]
        if incoming.uid:
            waiting = [one for one in waiting if one.id < self._first_new_id]
        if not incoming.course.leaves_the_queue:
            waiting = [one for one in waiting if one.id not in self._leaving]
        elif incoming.referred_on:
            # An older visit is a referral of its own, unless the waiting one was made from these very findings.
            waiting = [one for one in waiting if self._is_answered_by(one, incoming)]
        else:
            # With no date to go by, only the same findings show that it is the waiting referral which is over.
            waiting = [one for one in waiting if has_findings(self._store, one, incoming.findings)]
        return waiting[0] if waiting else None

    def _is_answered_by(self, referral: Referral, incoming: Incoming) -> bool:
        attended_on = incoming.course.attended_on
        if attended_on is None or attended_on < referral.referred_on:
            return False
        return has_findings(self._store, referral, incoming.findings)

    def _same_visit_as(self, incoming: Incoming, namesake: Person) -> Referral | None:
        """With no hospital number to go by, she needs the same referral date, and the same phone or findings."""
        if incoming.referred_on is None or (incoming.uid and namesake.uid):
            return None
        if phones_differ(incoming.patient, namesake.patient):
            return None
        same_phone = share_a_phone(incoming.patient, namesake.patient)
        # Two rows of one file that read the same may be two women.
        may_be_typed_in = not namesake.is_new and not incoming.patient.hospital_number
        if not same_phone and not may_be_typed_in:
            return None
        for referral in self._referrals_of(namesake):
            if referral.referred_on != incoming.referred_on:
                continue
            if has_findings(self._store, referral, incoming.findings):
                return referral
            if same_phone and referral.state is not State.VOIDED:
                return referral
        return None

    def _referrals_of(self, person: Person) -> list[Referral]:
        if person in self._with_unsaved:
            self.save_waiting()
        return referrals_of(self._store, person.id)

    def _join(self, incoming: Incoming, person: Person, referral: Referral) -> None:
        if referral.state is State.VOIDED:
            self._found_saved(incoming, referral)
            return
        if referral.state not in WAITING_STATES and not has_findings(self._store, referral, incoming.findings):
            message = _("Referral {number} of the same day is no longer waiting, and this row has other findings.")
            raise InputError(message.format(number=referral.number))
        if incoming.course.plan and referral.state in WAITING_STATES and not self.people.is_ours(incoming.uid):
            # Whoever made that plan did not see what these records hold.
            raise InputError(_("The row says that no mammogram is needed, but the patient is waiting for one."))
        alone = self._decider.decision(incoming.row.index, incoming.findings)
        referred_on = self._referred_on(incoming)
        joined = join(self._store, referral, incoming.findings, alone, referred_on, incoming.referred_from)
        if joined.referred_from != referral.referred_from:
            self._spellings.usual(joined.referred_from)  # so that later rows spell this centre the same way
        gained_details = self._fill_gaps(incoming, person)
        self._found_saved(incoming, referral)
        if joined is not referral or gained_details or referral.id >= self._first_new_id:
            incoming.row.fate, incoming.row.is_news = Fate.JOINED, True

    def _found_saved(self, incoming: Incoming, referral: Referral) -> None:
        incoming.row.fate, incoming.row.referral_id = Fate.ALREADY_SAVED, referral.id
        if incoming.course.leaves_the_queue:
            self._leaving.add(referral.id)

    def _fill_gaps(self, incoming: Incoming, person: Person) -> bool:
        filled = with_gaps_filled(person.patient, incoming.patient)
        if filled == person.patient:
            return False
        edit_patient(self._store, person.id, filled)
        person.saved(person.id)
        self.people.add_number(person, filled.hospital_number)
        return True

    def _add_referral(self, incoming: Incoming, person: Person, fate: Fate) -> None:
        incoming.row.fate, incoming.row.is_news = fate, True
        self._unsaved.append((incoming, person))
        self._with_unsaved.add(person)

    def _referred_on(self, incoming: Incoming) -> date:
        """With no referral date, she was referred no later than the first thing that happened to her."""
        if incoming.referred_on:
            return incoming.referred_on
        course = incoming.course
        days = [incoming.appointment, course.attended_on, *course.missed]
        days += [result.day for result in course.results]
        return min([self._assessed.today, *filter(None, days)])

    def save_waiting(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        self._with_unsaved.clear()
        if not unsaved:
            return
        entries = []
        for incoming, person in unsaved:
            index = incoming.row.index
            entry = Entry(
                patient=person.patient,
                findings=incoming.findings,
                decision=self._decider.decision(index, incoming.findings),
                referred_on=self._referred_on(incoming),
                patient_id=person.id or None,
                assessed_on=self._assessed.assessed_on(index),
                referred_from=incoming.referred_from,
            )
            entries.append(entry)
        referrals = save_many(self._store, entries, spellings=self._spellings)
        for (incoming, person), saved in zip(unsaved, referrals, strict=True):
            person.saved(saved.patient_id)
            incoming.row.referral_id = saved.referral_id
            if incoming.course.leaves_the_queue:
                self._leaving.add(saved.referral_id)
