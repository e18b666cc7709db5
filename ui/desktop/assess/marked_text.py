"""A written report or note, with the words marked by what the reader made of them."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from core.base.i18n import _
from core.reading.reports.result import Report, Span
from core.reading.text import quoted
from ui.desktop.theme import colour

_Underline = QTextCharFormat.UnderlineStyle
_MOST_LISTED = 6
# Qt counts each of these, such as an emoji, as two characters.
_COUNTED_TWICE = re.compile("[\U00010000-\U0010ffff]")


class MarkedText(QPlainTextEdit):
    """The marks differ by their underline as well as by colour."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)

    def mark(self, report: Report) -> None:
        used = [fact.span for fact in report.facts]
        set_aside = [*report.negated, *report.of_others, *report.in_the_past]
        self.setExtraSelections(
            [
                *self._marks(set_aside, "hairline", "muted", _Underline.NoUnderline),
                *self._marks(used, "routine_tint", "routine", _Underline.SingleUnderline),
                *self._marks(report.unaccounted, "semi_fill", "ink", _Underline.WaveUnderline),
                *self._marks(report.worrying, "urgent", "paper", _Underline.DashUnderline),
            ]
        )

    def _marks(self, spans: Iterable[Span], fill: str, ink: str, line: _Underline) -> list[QTextEdit.ExtraSelection]:
        look = QTextCharFormat()
        look.setBackground(colour(fill))
        look.setForeground(colour(ink))
        look.setUnderlineStyle(line)
        doubles = [found.start() for found in _COUNTED_TWICE.finditer(self.toPlainText())]
        marks = []
        for span in dict.fromkeys(spans):
            cursor = QTextCursor(self.document())
            cursor.setPosition(span.start + bisect_left(doubles, span.start))
            cursor.setPosition(span.end + bisect_left(doubles, span.end), QTextCursor.MoveMode.KeepAnchor)
            mark = QTextEdit.ExtraSelection()
            mark.cursor, mark.format = cursor, look
            marks.append(mark)
        return marks


def left_over(text: str, report: Report) -> list[str]:
    """The words that need a person, in lines that a screen reader can say."""
    lines = []
    if report.worrying:
        lines.append(_("Worrying: {words}").format(words=_listed(text, report.worrying)))
    if report.unaccounted:
        lines.append(_("Not understood: {words}").format(words=_listed(text, report.unaccounted)))
    return lines


def _listed(text: str, spans: Iterable[Span]) -> str:
    words = list(dict.fromkeys(quoted(span.of(text)) for span in spans))
    if len(words) > _MOST_LISTED:
        words[_MOST_LISTED:] = ["…"]
    return ", ".join(words)
