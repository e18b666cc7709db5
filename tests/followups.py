"""Bringing a referral to the state that a follow-up test starts from."""

from datetime import timedelta

from core.records.referrals import State, load_referral
from core.records.roles import Permission
from core.triage.findings import Findings, Scan, Visit
from core.triage.lexicon import Sign, Tier
from core.waitlist.followup.events import Imaging
from core.waitlist.followup.history import load_history
from core.waitlist.followup.results import record_result
from core.waitlist.followup.worklist import View, worklist
from tests.stores import SCANS, TODAY

RED_FLAG = Findings(age=50, visit=Visit(lump=False, signs=frozenset({Sign.NIPPLE_DISCHARGE})), scan=Scan(no_mass=True))
PROBABLE_CANCER = Findings(age=50, visit=Visit(lump=True), scan=Scan(SCANS[Tier.URGENT].masses, birads="5"))
SCREENING = Findings(age=50, visit=Visit(lump=False))


def day(offset):
    return TODAY + timedelta(offset)


def give_date(store, number, appointment):
    """As booking leaves it, with no need of a machine or a free slot."""
    with store.write("Booked", Permission.BOOK) as write:
        write.update("referrals", load_referral(store, number).id, state=State.BOOKED, appointment=appointment)


def record_imaging(store, number, birads, reader, read_on):
    return record_result(store, number, Imaging(read_on, birads, reader))


def report(store, number, birads):
    return record_imaging(store, number, birads, "Radiologist", store.today())


def line_of(store, number):
    return load_history(store, number).line


def lists_with(store, number):
    return {view for view in View if any(line.number == number for line in worklist(store, view))}
