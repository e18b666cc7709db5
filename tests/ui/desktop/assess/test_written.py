"""Written reports, notes, typical masses and the further details, on the form."""

import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QApplication

from core.records.referrals import load_referral
from core.records.saving import save_assessment
from core.slips.qr_payload import decode
from core.triage.findings import Findings, Scan, Visit
from core.triage.lexicon import Echo, Shape, Side, Sign, Tier, VisitSide
from core.triage.patient import Patient
from core.triage.typical import SIMPLE_CYST
from tests.desktop import access_faults, click, fill, named, press, texts, type_text
from tests.pdfs import scanned, slip_pdf, text_of
from tests.stores import refer
from ui.desktop.assess.typed import Typed

WHO = {"name": "Amina Yusuf", "birth": "38", "sex": "female"}
CANCER = "🙂 Left breast lump. Irregular hypoechoic mass in the left breast, 28x19x22 mm, spiculated, zorbly."
CYST = "Simple cyst in the left breast, 12 mm."


@pytest.fixture
def form(desk, monkeypatch):
    monkeypatch.setattr(desk, "show_slip", lambda *_which: None)
    shown = desk.window.screen_in_front.form
    shown.show_typed(Typed(WHO))
    return shown


@pytest.fixture
def save(desk, settle):
    def save():
        press("F9")
        settle(desk)
        rows = desk.store.rows("SELECT number FROM referrals ORDER BY id")
        return load_referral(desk.store, rows[-1][0]) if rows else None

    return save


def paste(form, text):
    press("Ctrl+W", "Ctrl+A")
    QApplication.clipboard().setText(text)
    press("Ctrl+V")
    form.report.catch_up()


def test_a_pasted_report_lights_the_pictures_marks_its_words_and_is_kept_once_confirmed(form, save):
    paste(form, CANCER)
    assert named(form, "Margin: Spiculated").isChecked()
    marks = form.report.box.extraSelections()
    looks = {mark.cursor.selectedText(): mark.format.underlineStyle() for mark in marks}
    assert looks["spiculated"] == looks["Irregular"] != looks["zorbly"]
    assert access_faults(form.window()) == []

    assert save() is None
    assert "Confirm or discard the written report" in texts(form.panel)
    press("Ctrl+Return")
    findings = save().assessment.findings
    (mass,) = findings.scan.masses
    assert (mass.shape, mass.side, mass.size_mm) == (Shape.IRREGULAR, Side.LEFT, 28)
    assert (findings.visit.lump, findings.visit.side, findings.report) == (True, VisitSide.LEFT, CANCER)
    assert form.typed() == Typed()
    assert form.report.box.toPlainText() == ""


def test_a_changed_or_discarded_report_takes_back_its_own_findings_only(form):
    press("F2", "1")
    paste(form, CANCER)
    click(form, "Red flags: Hard or fixed lump")
    paste(form, CYST)
    assert [mass.echo for mass in form.follow().findings.scan.masses] == [Echo.ANECHOIC]
    click(form, "Discard")
    assert form.follow().findings == Findings(age=38, visit=Visit(True, frozenset({Sign.HARD_LUMP})))


def test_a_reports_cyst_explains_a_lump_but_hides_no_mass_that_was_entered(form):
    press("F2", "1")
    paste(form, CYST)
    assert form.decision.tier is Tier.ROUTINE
    click(form, "Discard")
    press("F3", "3", "3", "5")
    paste(form, CYST)
    assert (len(form.typed().masses), form.decision.tier) == (2, Tier.URGENT)


def test_an_unconfirmed_report_comes_back_from_a_draft_unconfirmed(form):
    press("F2", "1")
    paste(form, CYST)
    form.show_typed(form.draft())
    assert (len(form.typed().masses), form.checked()) == (1, None)
    click(form, "Discard")
    assert form.decision.tier is Tier.URGENT


@pytest.mark.parametrize(
    ("note", "answer", "tier", "signs"),
    [
        ("blood from left nipple", "Add it and save", Tier.URGENT, {Sign.NIPPLE_DISCHARGE}),
        ("blood from left nipple", "Save as it is", Tier.ROUTINE, set()),
        ("looks suspicious", "Save as urgent", Tier.URGENT, set()),
        ("zorbly", "Save as it is", Tier.ROUTINE, set()),
        ("no nipple discharge", None, Tier.ROUTINE, set()),
    ],
)
def test_a_note_that_may_matter_is_raised_before_saving(form, save, dialogs, note, answer, tier, signs):
    press("F2", "3")
    fill(form, "Note", note)
    if answer:
        dialogs.expect(lambda dialog: click(dialog, "Cancel"), lambda dialog: click(dialog, answer))
        assert save() is None
    saved = save()
    assert (saved.tier, saved.assessment.findings.visit.signs, saved.assessment.findings.note) == (tier, signs, note)


def test_one_key_fills_a_typical_mass_to_confirm_and_replaces_nothing(form, dialogs):
    press("F2", "1")
    dialogs.expect(lambda dialog: click(dialog, "Cancel"))
    press("F11")
    assert (form.typed().masses, form.decision.tier) == ((), Tier.URGENT)
    dialogs.expect(lambda dialog: press("Return"))
    press("F11")
    assert (form.follow().findings.scan.masses, form.decision.tier) == ((SIMPLE_CYST,), Tier.ROUTINE)

    form.show_typed(Typed(WHO, ({"shape": "irregular"},)))
    said = []
    dialogs.expect(lambda dialog: (said.append(texts(dialog)), press("Return")))
    press("F12")
    assert "This mass differs from the typical one" in said[0]
    (mass,) = form.follow().findings.scan.masses
    assert (mass.shape, mass.echo) == (Shape.IRREGULAR, Echo.HYPOECHOIC)


def test_the_form_says_how_three_dimensions_and_minutes_are_kept(form):
    fill(form, "Size, mm", "19x28x22")
    fill(form, "Clock position", "10:30")
    assert "“19x28x22” is kept as its largest dimension, 28 mm" in texts(form.panel)
    assert "“10:30” is kept as the whole hour, 10 o'clock" in texts(form.panel)


def test_the_last_size_of_the_same_mass_shows_beside_todays(form, store):
    masses = (replace(SIMPLE_CYST, side=Side.LEFT, size_mm=12), replace(SIMPLE_CYST, side=Side.RIGHT, size_mm=7))
    earlier = refer(store, findings=Findings(age=38, scan=Scan(masses)))
    form.show_typed(Typed(masses=({"side": "left", "size_mm": "15"},), patient_id=earlier.patient_id))
    assert "Size, mm (last 12)" in texts(form)
    assert "15 mm today, and 12 mm on 2 Mar 2026 (+25%)" in texts(form.panel)


def test_the_further_details_are_saved_come_back_in_a_new_version_and_can_be_edited(form, desk, save, dialogs):
    refer(desk.store, "Somebody Else", referred_from="Ban Mai")

    def give_village(village, button):
        def answer(dialog):
            fill(dialog, "Address or village", village)
            click(dialog, "Wants no text messages")
            click(dialog, button)

        return answer

    dialogs.expect(give_village("Alto", "OK"))
    press("Ctrl+D", "F2", "1")
    named(form, "Side of the lump or sign").setFocus()
    type_text("B")
    fill(form, "Scanned by", "Noi")
    fill(form, "Referring centre", "ban mai")
    completer = named(form, "Referring centre").completer()
    assert completer.currentCompletion() == "Ban Mai"
    completer.popup().hide()
    saved = save()
    findings = saved.assessment.findings
    assert (saved.patient.address, saved.patient.no_messages, saved.referred_from) == ("Alto", True, "Ban Mai")
    assert (findings.visit.side, findings.scan.scanned_by) == (VisitSide.BOTH, "Noi")

    desk.assess(number=saved.number)
    dialogs.expect(give_village("Baixo", "Save"))
    click(form, "Edit the patient's details")
    again = save()
    assert (again.patient.address, again.patient.no_messages, again.referred_from) == ("Baixo", False, "Ban Mai")
    assert (again.assessment.version, again.assessment.findings) == (2, findings)


def test_her_record_shows_the_further_details(desk):
    findings = Findings(visit=Visit(True, side=VisitSide.LEFT), scan=Scan(scanned_by="Noi"), report="Lump felt")
    saved = save_assessment(desk.store, Patient("Amina", address="Alto"), findings, referred_from="Ban Mai")
    desk.open_record(saved.number)
    for words in ("Address or village: Alto", "Referring centre: Ban Mai", "Side: left", "Noi", "Lump felt"):
        assert words in texts(desk.window.screen_in_front)


def test_the_side_is_on_the_slip_and_the_report_is_not_in_its_code(store):
    findings = Findings(visit=Visit(True, side=VisitSide.BOTH), report="Lumps felt")
    pdf = slip_pdf(store, [refer(store, findings=findings).number])
    assert "Side: both sides" in text_of(pdf)
    assert decode(scanned(pdf)).findings == replace(findings, report="")
