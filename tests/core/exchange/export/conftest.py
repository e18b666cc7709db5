from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from core.records.saving import save_assessment, void
from core.triage.decision import Override
from core.triage.findings import Cbc, Reading
from core.triage.lexicon import Tier
from core.triage.patient import Birth, Patient
from core.waitlist.followup.events import Biopsy, Pathology
from core.waitlist.followup.results import record_result
from tests.followups import give_date, record_imaging
from tests.stores import TODAY, findings_for, refer

COUNT = Cbc(
    4.5, 1.8, 4.2, 7.5, 12.8, platelets=259, monocytes=0.5, neutrophils_pct=60, lymphocytes_pct=24, monocytes_pct=6.7
)


@pytest.fixture
def clinic(store):
    """A referral of each kind, by a word for it."""
    fatima = Patient("فاطمة علي", "00123", birth=Birth(date(1974, 1, 31)), phone="+66 81 234 5678")
    count = replace(COUNT, sampled_on=TODAY - timedelta(3), received=(Reading("HGB", "128", "g/L"),))
    noted = replace(findings_for(Tier.SEMI_URGENT, cbc=count), note="see <left> side & <b>\nsister of Mrs Okafor")
    referrals = {
        "booked": save_assessment(store, fatima, noted, Override(Tier.URGENT, "Dr Somchai felt it grow")),
        "routine": refer(store, "=1+1", Tier.ROUTINE, number="1234567890123", age=97),
        "cancer": refer(store, "น้ำผึ้ง ปิ่นแก้ว", number="A-77", referred_on=TODAY - timedelta(20)),
        "voided": refer(store, "Mistake", number="M1", findings=findings_for(cbc=COUNT)),
    }
    give_date(store, referrals["booked"].number, TODAY + timedelta(7))
    record_imaging(store, referrals["cancer"].number, "5", "Dr Reader", TODAY - timedelta(8))
    record_result(store, referrals["cancer"].number, Biopsy(TODAY, Pathology.INVASIVE, size_mm=14))
    void(store, referrals["voided"].number, "Wrong patient")
    return referrals
