"""The table's view, and what can be done to the cells that are selected in it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.editing.cell_clipboard import MOST_COPIED, block_text, read_block, with_block
from neuropad.engine.explain.answered_table import USES
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.kit.table_view import PlainTable
from neuropad.gui.kit.widgets import Line
from neuropad.gui.panels.table.model import DatasetModel
from neuropad.gui.panels.table.row_header import RowHeader
from neuropad.gui.session.document import Document

MEASURED_ROWS = 30


class CellsView(PlainTable):
    def __init__(self, document: Document, model: DatasetModel) -> None:
        self._corner: Line | None = None
        super().__init__(model, "Table", RowHeader(model))
        self._document, self._model = document, model
        self._corner = Line(look="muted")
        self._corner.setParent(self)
        # Queued, so that the cell's editor has closed before the table changes under it.
        model.typed.connect(self._edit, Qt.ConnectionType.QueuedConnection)
        self.setSelectionMode(PlainTable.SelectionMode.ContiguousSelection)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer_commands)
        self.menu = QMenu(self)
        self.add_command("Copy", self._copy, "Ctrl+C")
        self.add_command("Paste here\tCtrl+V", self._paste, "")
        self.add_command("Empty", self._empty_cells, "Del")
        self.add_command("Delete the rows", self._delete_rows, "Ctrl+Del")

    @property
    def is_editing(self) -> bool:
        return self.state() == PlainTable.State.EditingState

    def selected(self) -> tuple[range, range] | None:
        """The places of the selected rows and columns."""
        selection = self.selectionModel().selection()
        parts = [selection.at(place) for place in range(selection.count())]
        if not parts:
            return None
        return (
            range(min(each.top() for each in parts), max(each.bottom() for each in parts) + 1),
            range(min(each.left() for each in parts), max(each.right() for each in parts) + 1),
        )

    def select_row(self, table_row: int) -> None:
        """Or nothing, if it is filtered out."""
        if (place := self._model.place_of(table_row)) is None:
            self.selectionModel().clear()
            return
        index = self._model.index(place, max(self.currentIndex().column(), 0))
        flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
        self.selectionModel().setCurrentIndex(index, flag)

    def redraw(self) -> None:
        """With room for the rows' names, uses and answers, which change with the order."""
        model, px, width_of = self._model, theme.current().px, self.fontMetrics().horizontalAdvance
        places = range(min(model.rowCount(), MEASURED_ROWS))
        for column, name in enumerate(model.names[: len(model.table.quantities) + 2]):
            if name == model.table.use_name or name in model.table.quantities:
                texts = [model.text(place, column) for place in places] if column else USES
                needed = min(max(map(width_of, ["", *texts])) + px(16), px(210))
                self.setColumnWidth(column, max(self.columnWidth(column), needed))
        names = [f"{model.table.rows:,}0"]
        if model.table.identifier:
            names = [*map(model.row_name, places)]
            names.append(model.table.identifier[:12])
        width = max(map(width_of, names)) + px(20)
        if model.table.data.encoding.image:
            width += self.verticalHeader().defaultSectionSize()
        self.verticalHeader().setFixedWidth(width)
        self.updateGeometries()
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        if self._corner:
            inset = self.frameWidth() + theme.current().px(8)
            width, height = self.verticalHeader().width(), self.horizontalHeader().height()
            self._corner.setText(self._model.table.identifier or "")
            self._corner.setGeometry(inset, self.frameWidth(), width - inset, height)

    def event(self, event: QEvent) -> bool:
        """Over selected cells Ctrl+V pastes into them. Anywhere else it opens a new table."""
        is_paste = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)
        if not is_paste or not (selected := self.selected()):
            return super().event(event)
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self._paste(*selected)
        return True

    def add_command(self, words: str, act: Callable[[range, range], object], keys: str) -> None:
        action = QAction(words, self, shortcut=QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: (selected := self.selected()) and act(*selected))
        self.addAction(action)
        self.menu.addAction(action)

    def _offer_commands(self, point: QPoint) -> None:
        if self.selected():
            self.menu.popup(self.viewport().mapToGlobal(point))

    def _edit(self, table_row: int, name: str, text: str) -> None:
        self._change(
            "Edit a cell", lambda d: with_block(d, np.array([table_row]), [name], [[text]])
        )

    def _change(self, words: str, change: Callable[[Dataset], Dataset]) -> None:
        # Otherwise the table changed during the typing.
        if self._document.project.data.table is self._model.table.data.table:
            self._document.edit(words, lambda old: old.with_data(change(old.data)))

    def _copy(self, places: range, columns: range) -> None:
        model, count = self._model, len(places) * len(columns)
        if count > MOST_COPIED:
            self._document.refused.emit(f"At most {MOST_COPIED:,} cells can be copied at once.")
            return
        table, rows = model.table, model.table_rows(places)
        is_whole = count == model.rowCount() * model.columnCount()
        names = table.names[columns.start : columns.stop]
        names = table.names_to_hand_on if is_whole and table.quantities else names

        def written(report: Report) -> str:
            texts = []
            for done, each in enumerate(names):
                report(done / len(columns), "")
                texts.append(table.texts(each, rows))
            return block_text([*[names] * is_whole, *zip(*texts, strict=True)])

        if (text := run_with_progress(self, "Copying", written)) is not None:
            QApplication.clipboard().setText(text)
            self._document.said.emit(f"Copied {counted(count, 'cell')}")

    def _paste(self, places: range, columns: range) -> None:
        if not (text := QApplication.clipboard().text()):
            return
        model = self._model
        # The order may change while a long paste is at work.
        below = model.table_rows(range(places.start, model.rowCount()))
        beside = model.names[columns.start :]

        def pasted(data: Dataset) -> Dataset:
            block, down, across = read_block(text), len(places), len(columns)
            if len(block) * len(block[0]) > 1:
                down, across = len(block), len(block[0])
            if down > len(below) or across > len(beside):
                raise TableError("The copied cells reach past the edge of the table.")
            return with_block(data, below[:down], beside[:across], block)

        def explained(data: Dataset) -> Dataset:
            try:
                return pasted(data)
            except TableError as error:
                raise TableError(f"{error} Edit > Paste opens them as a new table.") from None

        self._change("Paste cells", explained)

    def _empty_cells(self, places: range, columns: range) -> None:
        model = self._model
        rows = model.table_rows(places)
        if names := [model.names[each] for each in columns if model.is_stored(each)]:
            self._change("Empty cells", lambda data: with_block(data, rows, names, [[""]]))

    def _delete_rows(self, places: range, _: range) -> None:
        rows = self._model.table_rows(places)
        if len(rows) == self._model.table.rows:
            self._document.refused.emit("A table needs at least one row.")
        else:
            self._change("Delete rows", lambda data: data.without_rows(rows))
