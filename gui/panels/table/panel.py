"""The table itself: look, sort and edit."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, QObject, QPoint, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.editing.cell_clipboard import MOST_COPIED, block_text, read_block, with_block
from neuropad.engine.project.project import Project
from neuropad.engine.project.split import Split
from neuropad.gui.docking.panel import Panel
from neuropad.gui.jobs.background import Latest, run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.kit.table_view import PlainTable
from neuropad.gui.kit.widgets import Line, column, label, row
from neuropad.gui.panels.table.model import DatasetModel, cell_texts_of, row_order
from neuropad.gui.session.document import Document


class TablePanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model = DatasetModel()
        self.view = PlainTable(self.model, "Table")
        self._sorter = Latest(self, self._show_order, kernels=False)
        self._row: int | None = None
        self._counts = Line(look="muted")
        self._empty = label(
            "No table yet. Open or type one from the File menu, drop a file here or paste cells.",
            "muted",
            wrap=True,
        )
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tools.setLayout(row(self._counts))
        self.setLayout(column(self.view, self._empty))
        self.setFocusProxy(self.view)

        # Queued, so that the cell's editor has closed before the table changes under it.
        self.model.typed.connect(self._edit, Qt.ConnectionType.QueuedConnection)
        self.view.horizontalHeader().sectionClicked.connect(self.sort)
        self.view.setSelectionMode(PlainTable.SelectionMode.ContiguousSelection)
        self.view.selectionModel().selectionChanged.connect(self._look_at_selection)
        self.view.installEventFilter(self)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._offer_commands)
        self._menu = QMenu(self)
        self._add_command("Copy", self._copy, "Ctrl+C")
        self._add_command("Paste here\tCtrl+V", self._paste, "")
        self._add_command("Empty", self._empty_cells, "Del")
        self._add_command("Delete the rows", self._delete_rows, "Ctrl+Del")
        self._add_command("Sort by this column", lambda _, at: self.sort(at.start), "Alt+S")

    def restyle(self, colours: theme.Theme) -> None:
        self.view.fit_rows()
        self.view.fit_columns(self.model)

    def refresh(self, project: Project) -> None:
        data, model = project.data, self.model
        if data is not model.dataset:
            self._show_data(data, project.split)
        elif project.split is not model.split:
            model.split = project.split
            model.redraw()
            needed = self.view.fontMetrics().horizontalAdvance("validation") + theme.current().px(
                16
            )
            self.view.setColumnWidth(0, max(self.view.columnWidth(0), needed))
        skipped = f" · {data.skipped:,} skipped" * bool(data.skipped)
        self._counts.setText("" if data.table.empty else project.split.words + skipped)
        self.view.setVisible(not data.table.empty)
        self._empty.setVisible(data.table.empty)
        chosen = self.document.view.row
        if chosen is not None and chosen != self._row and chosen < model.rowCount():
            at = max(self.view.currentIndex().column(), 0)
            self.view.selectionModel().setCurrentIndex(
                model.index(model.place_of(chosen), at),
                QItemSelectionModel.SelectionFlag.ClearAndSelect,
            )
        self._row = chosen

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Over selected cells Ctrl+V pastes into them. Anywhere else it opens a new table."""
        is_paste = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)
        if not is_paste or not (selected := self._selected()):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self._paste(*selected)
        return True

    def sort(self, column: int) -> None:
        """Each call moves on: ascending, descending, then the table's own order."""
        steps = {(column, False): (column, True), (column, True): None}
        self.model.sorted_by = steps.get(self.model.sorted_by or (-1, False), (column, False))
        self._sort_again()
        self.view.scrollToTop()

    def _show_data(self, data: Dataset, split: Split) -> None:
        model, old = self.model, self.model.dataset
        has_new_columns = [c.name for c in old.columns] != [c.name for c in data.columns]
        has_new_rows = len(old.table) != len(data.table) or old.name != data.name
        scrolled = self.view.verticalScrollBar().value()
        if has_new_columns:
            model.sorted_by = None
        if has_new_columns or has_new_rows:
            model.order = None
        model.show_dataset(data, split)
        # After a cell is edited its row stays where it is, under the user's eyes.
        if has_new_columns or has_new_rows:
            self._sort_again()
        if has_new_columns:
            self.view.fit_columns(model)
        elif old.name == data.name:
            self.view.updateGeometries()
            self.view.verticalScrollBar().setValue(scrolled)
        digits = self.view.fontMetrics().horizontalAdvance(f"{len(data.table):,}0")
        self.view.verticalHeader().setFixedWidth(digits + theme.current().px(14))

    def _sort_again(self) -> None:
        self._sorter.cancel()
        if self.model.sorted_by:
            model = self.model
            self._sorter.request(
                partial(row_order, model.dataset, model.split, *self.model.sorted_by)
            )
        else:
            self._show_order(None)

    def _show_order(self, order: Ints | None) -> None:
        is_outdated = self._sorter.busy or self.model.sorted_by is None
        if order is not None and is_outdated:
            return
        self.model.order = order
        self.view.selectionModel().clear()
        self.model.redraw()
        for header in (self.view.horizontalHeader(), self.view.verticalHeader()):
            header.viewport().update()

    def _selected(self) -> tuple[range, range] | None:
        """The places of the selected rows and columns."""
        selection = self.view.selectionModel().selection()
        parts = [selection.at(place) for place in range(selection.count())]
        if not parts:
            return None
        return (
            range(min(each.top() for each in parts), max(each.bottom() for each in parts) + 1),
            range(min(each.left() for each in parts), max(each.right() for each in parts) + 1),
        )

    def _look_at_selection(self) -> None:
        selected = self._selected()
        if selected and len(selected[0]) == 1:
            self._row = self.model.table_row(selected[0].start)
            self.document.look(row=self._row)

    def _edit(self, table_row: int, name: str, text: str) -> None:
        self._change(
            "Edit a cell", lambda d: with_block(d, np.array([table_row]), [name], [[text]])
        )

    def _change(self, words: str, change: Callable[[Dataset], Dataset]) -> None:
        if self.document.project.data is self.model.dataset:  # else it changed during the typing
            self.document.edit(words, lambda old: old.with_data(change(old.data)))

    def _add_command(self, words: str, act: Callable[[range, range], object], keys: str) -> None:
        action = QAction(words, self.view, shortcut=QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: (selected := self._selected()) and act(*selected))
        self.view.addAction(action)
        self._menu.addAction(action)

    def _offer_commands(self, point: QPoint) -> None:
        if self._selected():
            self._menu.popup(self.view.viewport().mapToGlobal(point))

    def _copy(self, places: range, columns: range) -> None:
        model, count = self.model, len(places) * len(columns)
        if count > MOST_COPIED:
            self.document.refused.emit(f"At most {MOST_COPIED:,} cells can be copied at once.")
            return
        data, rows = model.dataset, model.table_rows(places)
        headings = [model.names] * (count == model.rowCount() * model.columnCount())

        def written(report: Report) -> str:
            texts = []
            for done, each in enumerate(columns):
                report(done / len(columns), "")
                texts.append(cell_texts_of(data, self.model.split, rows, each))
            return block_text([*headings, *zip(*texts, strict=True)])

        if (text := run_with_progress(self, "Copying", written)) is not None:
            QApplication.clipboard().setText(text)
            self.document.said.emit(f"Copied {counted(count, 'cell')}")

    def _paste(self, places: range, columns: range) -> None:
        if not (text := QApplication.clipboard().text()):
            return
        model = self.model

        def pasted(data: Dataset) -> Dataset:
            block, down, across = read_block(text), places, columns
            if len(block) * len(block[0]) > 1:
                down = range(places.start, places.start + len(block))
                across = range(columns.start, columns.start + len(block[0]))
            if down.stop > len(data.table) or across.stop > len(data.columns) + 1:
                raise TableError("The copied cells reach past the edge of the table.")
            names = ["", *(each.name for each in data.columns)][across.start : across.stop]
            return with_block(data, model.table_rows(down), names, block)

        def explained(data: Dataset) -> Dataset:
            try:
                return pasted(data)
            except TableError as error:
                raise TableError(f"{error} Edit > Paste opens them as a new table.") from None

        self._change("Paste cells", explained)

    def _empty_cells(self, places: range, columns: range) -> None:
        rows = self.model.table_rows(places)
        if names := [self.model.names[each] for each in columns if self.model.is_stored(each)]:
            self._change("Empty cells", lambda data: with_block(data, rows, names, [[""]]))

    def _delete_rows(self, places: range, _: range) -> None:
        rows = self.model.table_rows(places)
        if len(rows) == self.model.rowCount():
            self.document.refused.emit("A table needs at least one row.")
        else:
            self._change("Delete rows", lambda data: data.without_rows(rows))
