"""A read-only table of values, which fetches its rows a page at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Generic, TypeVar

from PySide6.QtCore import (
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QSignalBlocker,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView, QStackedWidget, QTableView

from ui.desktop.kit.icons import icon
from ui.desktop.kit.notices import EmptyState
from ui.desktop.theme import colour, scaled

T = TypeVar("T")
_Index = QModelIndex | QPersistentModelIndex
_PAGE = 60
_ROWS_MEASURED = 60
# Selecting all fetches the rest of a long list, up to about this many rows.
_MOST_SELECTED = 1000


@dataclass(frozen=True)
class Column(Generic[T]):
    """`emphasis` names a theme colour for a cell, which is then bold too, or gives None. `wide` takes spare room.

    A click on the heading of a column that has a `sort` asks the table's owner to sort by that.
    `mark` names an icon for a cell that is to stand out in red even when it is selected, or gives None.
    """

    title: str
    text: Callable[[T], str]
    emphasis: Callable[[T], str | None] | None = None
    wide: bool = False
    sort: str = ""
    mark: Callable[[T], str | None] | None = None


class _Model(QStandardItemModel, Generic[T]):
    """Qt holds the cells. Were it to ask Python for each as it paints, it would wait on any background work."""

    def __init__(self, columns: Sequence[Column[T]], parent: QObject) -> None:
        super().__init__(parent)
        self.columns = columns
        self.rows: list[T] = []
        self._fetch: Callable[[int, int], Sequence[T]] | None = None
        self._bold = QFont()
        self._bold.setBold(True)
        self.setHorizontalHeaderLabels([one.title for one in columns])

    def reset(self, fetch: Callable[[int, int], Sequence[T]], wanted: int) -> None:
        rows = list(fetch(0, wanted))  # first, so that a failure leaves the old rows in place
        self.beginResetModel()
        with QSignalBlocker(self):
            self.setRowCount(0)
            self.rows, self._fetch = [], fetch if len(rows) == wanted else None
            self._append(rows)
        self.endResetModel()

    def canFetchMore(self, parent: _Index) -> bool:
        return self._fetch is not None and not parent.isValid()

    def fetchMore(self, parent: _Index) -> None:
        more = self._fetch(len(self.rows), _PAGE) if self._fetch else []
        if len(more) < _PAGE:
            self._fetch = None
        self._append(more)

    def _append(self, rows: Sequence[T]) -> None:
        self.rows += rows
        for value in rows:
            self.appendRow([self._cell(one, value) for one in self.columns])

    def _cell(self, column: Column[T], value: T) -> QStandardItem:
        text = column.text(value)
        cell = QStandardItem(text)
        if column.wide and text:
            # Such a column is cut short when room is lacking. Qt would read a tip as markup if it looked like any.
            cell.setToolTip(f"<qt>{escape(text)}</qt>")
        if column.emphasis and (name := column.emphasis(value)):
            cell.setFont(self._bold)
            cell.setForeground(colour(name))
        if column.mark and (name := column.mark(value)):
            cell.setIcon(icon(name, "urgent"))
        return cell


class _View(QTableView):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.doubleClicked.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def selectAll(self) -> None:
        if self.selectionMode() is QAbstractItemView.SelectionMode.SingleSelection:
            return
        model = self.model()
        while model.canFetchMore(QModelIndex()) and model.rowCount() < _MOST_SELECTED:
            model.fetchMore(QModelIndex())
        super().selectAll()


class Table(QStackedWidget, Generic[T]):
    """`opened` (Enter or a double click) carries the row's value. With no rows, the empty state shows instead."""

    opened = Signal(object)
    selection_changed = Signal()
    sorting_changed = Signal()

    def __init__(self, name: str, columns: Sequence[Column[T]], when_empty: EmptyState, *, many: bool = False) -> None:
        super().__init__()
        self._model = _Model(columns, self)
        self._natural: list[int] = []
        self.when_empty = when_empty
        self.view = view = _View()
        view.setAccessibleName(name)
        view.setModel(self._model)
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        modes = QAbstractItemView.SelectionMode
        view.setSelectionMode(modes.ExtendedSelection if many else modes.SingleSelection)
        view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        view.setTabKeyNavigation(False)
        view.setIconSize(QSize(scaled(15), scaled(15)))
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(scaled(30))
        view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        view.horizontalHeader().setHighlightSections(False)
        view.horizontalHeader().setStretchLastSection(True)
        view.doubleClicked.connect(lambda index: self.opened.emit(self._model.rows[index.row()]))
        view.selectionModel().selectionChanged.connect(self.selection_changed)
        self.addWidget(when_empty)
        self.addWidget(view)
        self.setFocusProxy(view)

    def show_rows(self, rows: Sequence[T]) -> None:
        self.show_pages(lambda offset, limit: rows[offset : offset + limit])

    def show_pages(self, fetch: Callable[[int, int], Sequence[T]], *, keep_depth: bool = False) -> None:
        """`fetch(offset, limit)` runs again as the user scrolls. `keep_depth` reloads as many rows as are shown."""
        self._model.reset(fetch, max(_PAGE, len(self._model.rows) if keep_depth else 0))
        self.setCurrentWidget(self.view if self._model.rows else self.when_empty)
        # Tab would stop for ever before a view that is hidden, since it is the focus proxy.
        self.view.setFocusPolicy(Qt.FocusPolicy.StrongFocus if self._model.rows else Qt.FocusPolicy.NoFocus)
        self._measure()
        self.selection_changed.emit()

    def rows(self) -> list[T]:
        """The rows fetched so far."""
        return self._model.rows

    def selected(self) -> T | None:
        chosen = self.view.selectionModel().selectedRows()
        return self._model.rows[chosen[0].row()] if chosen else None

    def all_selected(self) -> list[T]:
        """In the order of the list."""
        numbers = sorted(index.row() for index in self.view.selectionModel().selectedRows())
        return [self._model.rows[number] for number in numbers]

    def select_row(self, number: int) -> None:
        """Only this row. Qt's own selectRow would add to the selection while Ctrl is still down after a shortcut."""
        flags = QItemSelectionModel.SelectionFlag
        self.view.selectionModel().setCurrentIndex(self._model.index(number, 0), flags.ClearAndSelect | flags.Rows)

    def allow_sorting(self) -> None:
        """A first click on a heading sorts, a second reverses, and a third goes back to the list's own order."""
        header = self.view.horizontalHeader()
        self.stop_sorting()
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)

    def sorting(self) -> tuple[str, bool] | None:
        """The `sort` of the chosen column, and whether it is reversed."""
        header = self.view.horizontalHeader()
        if not header.isSortIndicatorShown() or header.sortIndicatorSection() < 0:
            return None
        column = self._model.columns[header.sortIndicatorSection()]
        return column.sort, header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder

    def stop_sorting(self) -> None:
        self.view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def _sort(self, section: int) -> None:
        if section >= 0 and not self._model.columns[section].sort:
            self.stop_sorting()
        else:
            self.sorting_changed.emit()

    def select(self, wanted: Callable[[T], bool]) -> bool:
        found = next((number for number, value in enumerate(self._model.rows) if wanted(value)), None)
        if found is not None:
            self.select_row(found)
        return found is not None

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _measure(self) -> None:
        plain, bold = QFontMetrics(self.font()), QFont(self.font())
        bold.setBold(True)
        sample = range(min(self._model.rowCount(), _ROWS_MEASURED))
        self._natural = []
        for number, one in enumerate(self._model.columns):
            width = (QFontMetrics(bold) if one.emphasis else plain).horizontalAdvance
            texts = (self._model.item(at, number).text() for at in sample)
            widest = min(max(map(width, texts), default=0), scaled(420))
            if any(not self._model.item(at, number).icon().isNull() for at in sample):
                widest += scaled(22)
            heading = QFontMetrics(bold).horizontalAdvance(one.title)
            self._natural.append(max(widest, heading) + scaled(22))
        self._share_width()

    def _share_width(self) -> None:
        """The wide columns share the spare room. When there is too little, the last of them gives way first."""
        widths = list(self._natural)
        wide = [number for number, one in enumerate(self._model.columns[: len(widths)]) if one.wide]
        spare = self.width() - scaled(16) - sum(widths)
        if spare >= 0:
            growing = wide or range(len(widths))
            for number in growing:
                widths[number] += spare // len(growing)
        else:
            for number in reversed(wide):
                given_up = min(-spare, max(widths[number] - scaled(150), 0))
                widths[number] -= given_up
                spare += given_up
        for number, width in enumerate(widths):
            self.view.setColumnWidth(number, width)
