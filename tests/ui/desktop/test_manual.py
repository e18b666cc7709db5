"""F1, the manual's links, and the quick guide."""

import itertools
import re

import pytest
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtGui import QTextDocument

from core.base.i18n import language_codes, speaking
from core.documents.paper import Paper
from core.documents.quick_guide import quick_guide_pdf
from tests.desktop import ROOM, click, fill, named, press
from tests.pdfs import pages_of, text_of
from ui.desktop.manual import DOCS, TASKS, TOPICS, anchor_of
from ui.desktop.pages import PAGES

ROOT = DOCS.parent


def test_f1_opens_the_page_for_the_screen_in_front_and_its_links_lead_on(desk, dialogs):
    def read(manual):
        reader = manual.reader
        assert reader.toPlainText().startswith("Follow-up")
        reader.anchorClicked.emit(QUrl("#record-a-mammograms-result"))
        assert reader.verticalScrollBar().value() > 0
        reader.anchorClicked.emit(QUrl("glossary.md"))
        fill(manual, "Search the manual", "descriptor")
        assert (reader.toPlainText()[:8], reader.textCursor().selectedText()) == ("Glossary", "Descriptor")
        press("Return")
        assert manual.isVisible()
        click(manual, "Close")

    desk.go("worklist")
    dialogs.expect(read)
    press("F1")


def test_back_returns_to_the_place_where_a_link_was_followed(desk, dialogs):
    def read(manual):
        reader = manual.reader
        left_at = reader.verticalScrollBar().value()
        assert left_at > 0 and not named(manual, "Back").isEnabled()
        reader.anchorClicked.emit(QUrl("trouble.md#restore-a-backup"))
        assert reader.toPlainText().startswith("When something goes wrong")
        click(manual, "Back")
        assert reader.toPlainText().startswith("Setting up")
        assert reader.verticalScrollBar().value() == left_at
        manual.reject()

    desk.go("audit")
    dialogs.expect(read)
    press("F1")


def test_the_search_goes_through_every_page_that_has_the_words(desk, dialogs):
    def read(manual):
        reader, topics, titles = manual.reader, named(manual, "Topics"), []
        fill(manual, "Search the manual", "openmrs")
        for _match in range(4):
            assert reader.textCursor().selectedText() == "OpenMRS"
            titles.append(reader.toPlainText().partition("\n")[0])
            press("Return")
        assert titles == ["Export", "Export formats", "Export formats", "Export"]
        rows = [topics.item(row) for row in range(topics.count())]
        assert [row.text().strip() for row in rows if row.flags() and not row.isHidden()] == titles[:2]
        reader.anchorClicked.emit(QUrl("glossary.md"))
        assert not any(row.isHidden() for row in rows)
        manual.reject()

    dialogs.expect(read)
    press("F1")


def test_every_page_fits_the_width_of_the_clinics_screen_and_shows_its_pictures(desk, dialogs):
    def read(manual):
        reader = manual.reader
        for page in itertools.chain(*TOPICS.values()):
            reader.anchorClicked.emit(QUrl(f"{page}.md"))
            assert reader.source().fileName() == f"{page}.md"
            assert reader.document().size().width() <= reader.viewport().width(), page
            pictures = re.findall(r"\((images/.+)\)", (DOCS / f"{page}.md").read_text(encoding="utf-8"))
            for picture in pictures:
                assert reader.document().resource(QTextDocument.ImageResource, QUrl(picture)).width() > 300
        manual.reject()

    desk.window.resize(*ROOM)
    dialogs.expect(read)
    press("F1")


def test_the_manual_prints_the_quick_guide(desk, dialogs, settle):
    guides = []
    dialogs.expect(
        lambda manual: click(manual, "Print the quick guide"),
        lambda preview: (guides.append(preview.pdf), preview.reject()),
    )
    press("F1")
    settle(desk)
    assert "Hard or fixed lump" in text_of(guides[0])


def test_a_fault_in_slow_work_is_logged_and_the_log_is_copied_from_the_manual(
    desk, dialogs, settle, tmp_path, monkeypatch
):
    told = []
    desk.run(lambda _progress: int("Amina Yusuf"), print, failed=told.append)
    settle(desk)
    copy = tmp_path / "stick.txt"
    monkeypatch.setattr("ui.desktop.manual.file_to_save", lambda *_asked: copy)
    dialogs.expect(lambda manual: click(manual, "Copy the fault log…"))
    press("F1")
    assert "builtins.ValueError\n  ui.desktop.kit.tasks:" in copy.read_text()
    assert "Amina" not in copy.read_text() + str(told[0])


@pytest.mark.parametrize("paper", [Paper.A4, Paper.LETTER])
@pytest.mark.parametrize("language", language_codes())
def test_the_quick_guide_is_one_page(store, language, paper):
    with speaking(language):
        assert len(pages_of(quick_guide_pdf(store.models().rules, paper))) == 1


def links_in(file):
    """Each link and picture, as the file that it leads to and the anchor there."""
    text = file.read_text(encoding="utf-8")
    for markdown, html in re.findall(r'\]\(([^):]+)\)|src="([^":]+)"', text):
        path, _mark, anchor = (markdown or html).partition("#")
        yield (file.parent / path if path else file), anchor


def anchors_in(file):
    headings = re.findall(r"^#+ (.+)", file.read_text(encoding="utf-8"), re.MULTILINE)
    return {anchor_of(heading) for heading in headings}


def test_every_screen_and_every_link_leads_to_a_page_and_a_heading_that_exist():
    links = set()
    for page in PAGES.values():
        name, _mark, anchor = page.topic.partition("#")
        links.add((DOCS / f"{name}.md", anchor))
    for file in [*ROOT.glob("*.md"), *DOCS.glob("*.md")]:
        links.update(links_in(file))
    assert [target for target, _anchor in links if not target.exists()] == []
    assert [(target.name, anchor) for target, anchor in links if anchor and anchor not in anchors_in(target)] == []
    assert set((DOCS / "images").iterdir()) - {target for target, _anchor in links} == set()


def test_every_page_is_among_the_topics_and_in_the_readme():
    pages = sorted(DOCS.glob("*.md"))
    assert sorted(DOCS / f"{page}.md" for group in TOPICS.values() for page in group) == pages
    assert set(pages) - {target for target, _anchor in links_in(ROOT / "README.md")} == set()


def test_f1_opens_at_the_screens_own_section_with_its_picture_fitted_to_the_page(desk, dialogs):
    def read(manual):
        reader = manual.reader
        at_the_top = reader.cursorForPosition(QPoint(40, 10)).block()
        assert at_the_top.text() == "Copy a backup to a USB stick"
        assert reader.horizontalScrollBar().maximum() == 0
        picture = reader.document().resource(QTextDocument.ImageResource, QUrl("images/backup.png"))
        assert 0.8 * reader.width() < picture.width() < reader.viewport().width()
        manual.reject()

    desk.go("backup")
    dialogs.expect(read)
    press("F1")


def words_of_the_program():
    """Every message, and also its start, up to a blank, a colon or a comma."""
    catalogue = (ROOT / "resources" / "locale" / "th.po").read_text(encoding="utf-8").replace('"\n"', "")
    messages = set(re.findall(r'^msgid "(.+)"$', catalogue, re.MULTILINE))
    return messages | {re.split(r"[:,{]", message)[0].strip() for message in messages}


def test_the_task_pages_name_only_buttons_and_lists_that_exist():
    """Bold type is for words on the screen, or for a whole sentence. The installer's words are Windows' own."""
    known = words_of_the_program() | {"More info", "Run anyway", "Apps", "MammoQueue"}
    unknown = []
    for page in itertools.chain(*TASKS.values()):
        text = " ".join((DOCS / f"{page}.md").read_text(encoding="utf-8").split())
        for bold in re.findall(r"\*\*(.+?)\*\*", text):
            if not bold.endswith(".") and bold not in known:
                unknown.append((page, bold))
    assert unknown == []


def test_the_safety_page_names_tests_that_exist():
    named = set(re.findall(r"`(test_\w+)`", (DOCS / "safety.md").read_text(encoding="utf-8")))
    source = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "tests").rglob("test_*.py"))
    assert named
    assert named - set(re.findall(r"def (test_\w+)", source)) == set()
