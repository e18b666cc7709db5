from datetime import date

import pytest
from msgspec.structs import replace

from core.base.value import to_json
from core.records.decisions import decode_decision, encode_decision
from core.triage.decide import decide
from core.triage.decision import Override
from core.triage.findings import Cbc
from core.triage.lexicon import Tier
from core.triage.models import built_in
from core.triage.plan import Plan, Route
from tests.stores import TODAY, findings_for

# A decision as format 2 stores it. Never make these bytes anew: they stand for what clinics have on their disks.
STORED = bytes.fromhex(
    "486a9e8d0321d5d5c10e83200c06e05712a4c53d8dd97d4b76d0f7f7b76150240e34598c17d24b2904fab559bc13c6a05a621b6f5b4a516b"
    "7f459ca0f49adf9ff1398de1776dbb5cd944994d281e19417cd48ae1722bb2f9a7dbfd0c132b307f72e2b78ba84b056c858b3b77ed1f456a"
    "9b89ece5b275c13aef0d5bd36134344866280a228160166033ec58767258886d820eda60dee4d205cb28f7ca42d4e415f2bea7c307be0354"
    "55dfd43b6be0b66861ae28b4ec8ad602a19a81e6"
)


def test_a_decision_stored_in_format_2_can_be_read():
    decision = decode_decision(STORED)
    assert (decision.tier, decision.versions.rules) == (Tier.URGENT, "rules-2")
    assert [reason.code for reason in decision.reasons] == ["safety_net", "model", "solid_lump_at_age"]
    assert decision.blood.ratios["nlr"] == 2.5


@pytest.mark.parametrize("tier", Tier)
@pytest.mark.parametrize("override", [None, Override(Tier.URGENT, 'ก้อนแข็ง "hard" ' * 30)])
def test_a_decision_reads_back_whole_and_its_plain_part_says_the_same(tier, override):
    decision = decide(findings_for(tier, cbc=Cbc(4.5, 1.8, 4.2)), built_in(), TODAY, override)
    decision = replace(decision, plan=Plan(Route.BIOPSY, date(2027, 1, 18)))
    plain, packed = encode_decision(decision)
    assert decode_decision(packed) == decode_decision(to_json(decision)) == decision
    assert f'"proposed":"{tier}"' in plain
    assert ('"override":{"tier":"urgent"' in plain) == bool(override)
