"""How a decision is stored: whole and compressed, with the few parts that queries need in plain JSON beside it.

Uncompressed, the reasons and workings would be nearly half of the store, and of every backup and its time.
"""

import zlib
from functools import lru_cache

import msgspec

from core.base.value import Value, to_json
from core.triage.decision import Decision, Override
from core.triage.lexicon import Tier
from core.triage.plan import Plan

DECISION_COLUMNS = ("decision", "packed_decision")
# What to select for `decode_decision`, from `assessments a`. Format 1 kept the whole decision in the plain column.
STORED_DECISION = "ifnull(a.packed_decision, a.decision)"

# One decision is too short to compress by itself, so the compressor is first shown what decisions usually say.
# These phrases are part of format 2. Change one byte, and no stored decision can be read.
_PHRASES = (
    b'"no_band":"no_cbc","missing":["nlr","rbc"]},"no_band":"age_outside",{"code":"no_mass","tier":"routine"}],'
    b'"published":null,{"code":"no_warning_sign","tier":"semi_urgent"},"hypoechoic","heterogeneous","spiculated",'
    b'"indistinct","microlobulated","not_parallel","shadowing","abnormal_nodes","complex","oval",'
    b'{"proposed":"urgent","reasons":[{"code":"red_flag","tier":"urgent","subjects":["nipple_discharge"]},'
    b'{"code":"incomplete_mass","tier":"urgent","subjects":["margin"],"mass":1},'
    b'{"code":"safety_net","tier":"urgent","subjects":["irregular"],"mass":1},'
    b'{"code":"large_solid_mass","tier":"urgent","subjects":["30"],"mass":1},'
    b'{"code":"probable_cancer","tier":"urgent"},{"code":"model","tier":"urgent","mass":1}],'
    b'"alerts":[{"code":"breast_clinician"}],"published":{"tier":"urgent","step1":{"score":0.97,"cut":0.625,'
    b'"intercept":0.0,"weights":[{"descriptor":"shape","level":"irregular","weight":1.08},'
    b'{"descriptor":"margin","level":"circumscribed","weight":-0.11},{"descriptor":"echo","level":"hypoechoic",'
    b'"weight":0.0}]},"step2":{"score":0.95,"cut":0.61,"intercept":-0.26,"weights":[{"descriptor":"shape"'
    b'"mass":1},"blood":{"order_score":0.1,"band":"average","terms":[["age",-0.05],["nlr",0.2],["rbc",-0.04]],'
    b'"ratios":{"aisi":4,"dnlr":2.0,"lmr":3.2,"nlr":2.9,"plr":3,"sii":12,"siri":0.9}},"place":[2,6.2,0.95,true,'
    b'-1000000000.0,false,"versions":{"rules":"rules-2","ultrasound":"ultrasound-1","cbc":"cbc-provisional-1"},'
    b'"point_lines":[{"basis":"finding","points":1.0,"subject":"irregular"},'
    b'{"basis":"red_flag","points":2.0,"subject":"{"basis":"age","points":0.2,"subject":"54"}]}'
)
# Each decision gets a copy of this. A small window makes that quick, and holds the phrases and a decision too.
_COMPRESSOR = zlib.compressobj(level=2, wbits=12, memLevel=4, zdict=_PHRASES)
_decode = msgspec.json.Decoder(Decision).decode


class _Queried(Value, frozen=True):
    """Indexes search this JSON as text, so it is written just as the same fields of a Decision are."""

    proposed: Tier
    override: Override | None = None
    plan: Plan | None = None


def encode_decision(decision: Decision) -> tuple[str, bytes]:
    """The values of DECISION_COLUMNS."""
    queried = _Queried(decision.proposed, decision.override, decision.plan)
    compressor = _COMPRESSOR.copy()
    packed = compressor.compress(to_json(decision).encode()) + compressor.flush()
    return to_json(queried), packed


@lru_cache(maxsize=8)  # each step of one piece of work reads its referral again
def decode_decision(stored: str | bytes) -> Decision:
    """From the value of STORED_DECISION."""
    if isinstance(stored, bytes):
        stored = zlib.decompressobj(zdict=_PHRASES).decompress(stored)
    return _decode(stored)
