import pytest

from core.triage.findings import Findings, Mass, Scan, Visit
from core.triage.lexicon import OtherFinding, Shape, Side, VisitSide
from core.waitlist.followup.biopsy_side import side_to_offer
from core.waitlist.followup.events import Imaging, Step
from core.waitlist.followup.history import load_history
from core.waitlist.followup.results import record_result
from tests.desktop import named, press
from tests.followups import line_of
from tests.stores import TODAY, refer
from ui.desktop.shared.referral.result_dialog import ask_next_step

LEFT, RIGHT, BOTH = VisitSide.LEFT, VisitSide.RIGHT, VisitSide.BOTH


def with_lump(side, *mass_sides, other=()):
    masses = tuple(Mass(Shape.IRREGULAR, side=one) for one in mass_sides)
    return Findings(age=50, visit=Visit(lump=True, side=side), scan=Scan(masses, other=frozenset(other)))


@pytest.mark.parametrize(
    ("findings", "mammogram", "offered"),
    [
        (with_lump(LEFT), None, LEFT),
        (with_lump(LEFT, Side.LEFT, Side.LEFT), None, LEFT),
        (with_lump(BOTH, Side.LEFT), None, None),
        (with_lump(LEFT, Side.RIGHT), None, None),
        (with_lump(LEFT, Side.LEFT, None), None, None),
        (with_lump(None, Side.LEFT), None, None),
        (with_lump(LEFT, Side.LEFT, other=[next(iter(OtherFinding))]), None, None),
        (with_lump(LEFT, Side.LEFT), ("1", RIGHT), LEFT),
        (with_lump(LEFT, Side.LEFT), ("3", RIGHT), None),
        (with_lump(LEFT, Side.LEFT), ("5", None), None),
        (with_lump(LEFT, Side.LEFT), ("5", RIGHT), RIGHT),
    ],
)
def test_the_findings_give_the_side_only_when_all_are_in_one_breast(store, findings, mammogram, offered):
    number = refer(store, findings=findings).number
    if mammogram:
        birads, side = mammogram
        record_result(store, number, Imaging(TODAY, birads, "Radiologist", side))
    assert side_to_offer(load_history(store, number).entries, findings) == offered


def test_the_offered_side_is_shown_and_can_be_changed(desk, store, dialogs):
    number = refer(store, findings=with_lump(LEFT, Side.LEFT)).number

    def request_the_other_side(dialog):
        named(dialog, "Next step").set_value(Step.BIOPSY)
        side = named(dialog, "Side")
        assert side.isVisible() and side.value() == LEFT
        side.set_value(RIGHT)
        press("Return")

    dialogs.expect(request_the_other_side)
    assert ask_next_step(desk, line_of(store, number))
    assert line_of(store, number).outcome.awaited_side == RIGHT
