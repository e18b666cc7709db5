"""The manual, offline: the project's own docs pages, opened at the page for the screen in front."""

import re
from collections.abc import Iterator
from functools import cache

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QShowEvent, QTextBlock, QTextCursor, QTextDocument
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTextBrowser

from core import RESOURCES
from core.base.faults import LOG_NAME
from core.base.files import write_whole
from core.base.i18n import ENGLISH, N_, _, language
from core.records.folder import data_folder
from ui.desktop.desk import Desk
from ui.desktop.kit.controls import button, line_edit
from ui.desktop.kit.dialogs import Dialog
from ui.desktop.kit.layout import add, column, row
from ui.desktop.kit.places import file_to_save
from ui.desktop.kit.text import Text
from ui.desktop.pages import PAGES
from ui.desktop.theme import colour, scaled

DOCS = RESOURCES.parent / "docs"
# Every page of the manual, in the order of the list of topics. Staff need only the pages of tasks.
TASKS: dict[str, tuple[str, ...]] = {
    N_("Daily tasks"): (
        "user-guide",
        "assessing",
        "visits",
        "booking",
        "messages",
        "follow-up",
        "slips",
        "hand-off",
        "trouble",
    ),
    N_("Other tasks"): (
        "dashboard",
        "install",
        "records",
        "import",
        "analysers",
        "screening",
        "export",
        "evidence",
        "models",
    ),
}
TOPICS = TASKS | {
    N_("For looking up"): (
        "glossary",
        "keys",
        "follow-up-rules",
        "papers",
        "hand-off-rules",
        "written-findings",
        "spreadsheets",
        "import-rules",
        "analyser-formats",
        "export-formats",
        "evidence-reports",
        "commands",
    ),
    N_("How it works"): (
        "clinical-method",
        "booking-method",
        "screening-method",
        "dashboard-method",
        "training-method",
        "statistics",
        "safety",
        "protection",
    ),
    N_("For programmers"): ("performance", "architecture", "building"),
}
_MARGIN = 18


def anchor_of(heading: str) -> str:
    """What a link calls this heading, by the rule that GitHub uses."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


class _Reader(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Qt shows a picture at its own size, so one that is wider than the page is made smaller here."""
        resource = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or not resource:
            return resource
        picture = QImage.fromData(resource)
        room = self.width() - self.verticalScrollBar().sizeHint().width() - scaled(3 * _MARGIN)
        return picture.scaledToWidth(min(picture.width(), room), Qt.TransformationMode.SmoothTransformation)

    def space_out(self) -> None:
        """Qt sets Markdown with no room between its paragraphs and tables."""
        editing = QTextCursor(self.document())
        editing.beginEditBlock()
        for block in self._blocks():
            cursor, shape = QTextCursor(block), block.blockFormat()
            if shape.nonBreakableLines():
                shape.setNonBreakableLines(False)  # a long command wraps, or the whole page would scroll sideways
            elif not cursor.currentTable():
                shape.setTopMargin(scaled(18 if shape.headingLevel() else 3 if block.textList() else 8))
                shape.setBottomMargin(scaled(3 if block.textList() else 8))
            cursor.setBlockFormat(shape)
        for table in self.document().rootFrame().childFrames():
            outline = table.frameFormat()
            outline.setTopMargin(scaled(10))
            outline.setBottomMargin(scaled(6))
            table.setFrameFormat(outline)
        editing.endEditBlock()
        self.document().size()  # lays the whole page out, or it could not yet be scrolled to a place far down

    def show_section(self, anchor: str) -> None:
        for block in self._blocks():
            if block.blockFormat().headingLevel() and anchor_of(block.text()) == anchor:
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(round(top))
                return

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.document().findBlockByNumber, range(self.document().blockCount()))


class _Topics(QListWidget):
    """The pages by their titles, under the headings of their groups."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Topics"))
        self.setWordWrap(True)
        self.ensurePolished()  # or the rows are laid out without the theme's padding
        self._items: dict[str, QListWidgetItem] = {}
        bold = self.font()
        bold.setBold(True)
        for group, pages in TOPICS.items():
            heading = QListWidgetItem(_(group), self)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(bold)
            heading.setForeground(colour("brand"))
            for page in pages:
                item = QListWidgetItem("   " + _title(page), self)
                item.setData(Qt.ItemDataRole.UserRole, page)
                self._items[page] = item

    def choose(self, page: str) -> None:
        if page in self._items:
            self.setCurrentItem(self._items[page])

    def narrow_to(self, words: str) -> list[str]:
        """Show only the pages that hold these words, and give their names."""
        found = []
        for page, item in self._items.items():
            has_words = not words or words.casefold() in _words_of(page)
            item.setHidden(not has_words)
            if has_words:
                found.append(page)
        return found


class Manual(Dialog):
    """`topic` is a page's name, which may be followed by `#` and the anchor of a section."""

    def __init__(self, desk: Desk, topic: str) -> None:
        super().__init__(desk.window, _("Manual"), accept=_("Close"), cancel="")
        self._desk, self._topic = desk, topic
        self._topics, self.reader = _Topics(), _Reader()
        self._topics.currentItemChanged.connect(self._open)
        self.reader.setAccessibleName(_("Manual"))
        self.reader.setOpenLinks(False)
        self.reader.anchorClicked.connect(self._follow_link)
        self.reader.document().setDocumentMargin(scaled(_MARGIN))
        self._page = ""
        self._pages_found: list[str] = []
        self._places_left: list[tuple[str, int]] = []  # the page, and how far down it, where each link was followed
        self._search = line_edit(_("Search the manual"), _("Search the manual"))
        self._search.textEdited.connect(self._find_first)
        add(self.body, (row((column(self._search, self._topics), 1), (self.reader, 3)), 1))
        self._back = button(_("Back"), self._go_back)
        self._back.setEnabled(False)
        add(self.extra, self._back, button(_("Print the quick guide"), self._quick_guide))
        self._fault_log = data_folder() / LOG_NAME
        if self._fault_log.exists():
            add(self.extra, button(_("Copy the fault log…"), self._copy_fault_log))
        if language() != ENGLISH:
            add(
                self.extra,
                Text(_("The manual is in English. The quick guide is in your language."), "muted", wrap=False),
            )
        self.accept_button.setDefault(False)
        self._search.returnPressed.connect(self._find_next)
        self.resize(desk.window.size() * 0.92)

    def showEvent(self, event: QShowEvent) -> None:
        """The first page is opened only now, when the width for its pictures is known."""
        super().showEvent(event)
        if not event.spontaneous():
            self._show(QUrl(self._topic))

    def _follow_link(self, link: QUrl) -> None:
        self._places_left.append((self._page, self.reader.verticalScrollBar().value()))
        self._back.setEnabled(True)
        self._end_search()
        self._show(link)

    def _go_back(self) -> None:
        page, how_far_down = self._places_left.pop()
        self._back.setEnabled(bool(self._places_left))
        self._end_search()
        self._topics.choose(page)
        self.reader.verticalScrollBar().setValue(how_far_down)

    def _show(self, link: QUrl) -> None:
        """Only links between the manual's own pages lead anywhere."""
        self._topics.choose(link.path().removesuffix(".md"))
        if link.hasFragment():
            self.reader.show_section(link.fragment())
        else:
            self.reader.verticalScrollBar().setValue(0)

    def _open(self, topic: QListWidgetItem) -> None:
        self._page = topic.data(Qt.ItemDataRole.UserRole)
        self.reader.setSource(
            QUrl.fromLocalFile(DOCS / f"{self._page}.md"), QTextDocument.ResourceType.MarkdownResource
        )
        self.reader.space_out()
        self._find_from_the_top()

    def _find_first(self) -> None:
        """On the open page if it has the words, or else on the first page that does."""
        self._pages_found = self._topics.narrow_to(self._search.text())
        if self._pages_found and self._page not in self._pages_found:
            self._topics.choose(self._pages_found[0])
        self._find_from_the_top()

    def _find_next(self) -> None:
        """After a page's last match comes the next page's first."""
        if not self._search.text() or self.reader.find(self._search.text()):
            return
        if self._page in self._pages_found:
            following = (self._pages_found.index(self._page) + 1) % len(self._pages_found)
            self._topics.choose(self._pages_found[following])
        self._find_from_the_top()

    def _find_from_the_top(self) -> None:
        self.reader.moveCursor(QTextCursor.MoveOperation.Start)
        self.reader.find(self._search.text())

    def _end_search(self) -> None:
        """A link may lead to a page that the search had hidden."""
        self._search.clear()
        self._topics.narrow_to("")

    def _copy_fault_log(self) -> None:
        copy = file_to_save(self, _("Copy the fault log…"), "mammoqueue-faults.txt")
        if copy and self._desk.attempt(lambda: write_whole(copy, self._fault_log.read_bytes())):
            self._desk.notify(_("Saved {file}.").format(file=copy))
            self.accept()

    def _quick_guide(self) -> None:
        from core.documents.paper import Paper
        from core.documents.quick_guide import quick_guide_pdf

        store = self._desk.store
        self.accept()
        self._desk.show_pdf(
            _("Quick guide"),
            "quick-guide.pdf",
            lambda _progress: quick_guide_pdf(store.models().rules, Paper(store.clinic.paper)),
        )


def _title(page: str) -> str:
    return (DOCS / f"{page}.md").read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")


@cache
def _words_of(page: str) -> str:
    """The page as it reads, in small letters, without its pictures, the targets of its links and its other marks."""
    text = (DOCS / f"{page}.md").read_text(encoding="utf-8")
    text = re.sub(r"!\[.*\)|\]\([^)]*\)|[\[*`]", "", text)
    return " ".join(text.casefold().split())


def show_manual(desk: Desk, page: str) -> None:
    Manual(desk, PAGES[page].topic).ask()
