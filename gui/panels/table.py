"""The table itself: look, sort and edit."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QColor, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from neuropad.engine.arrays import Floats, Ints
from neuropad.engine.data.columns import ColumnKind, Role
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.derived import derived_values
from neuropad.engine.data.editing import sorted_rows, typed_cell
from neuropad.engine.errors import TableError
from neuropad.engine.formatting import counted
from neuropad.engine.project import Project
from neuropad.gui import theme
from neuropad.gui.background import Latest
from neuropad.gui.controls.table_view import Index, ItemRole, PlainTable, TableModel
from neuropad.gui.document import Document
from neuropad.gui.panel import Panel
from neuropad.gui.slow_edits import edit_data
from neuropad.gui.text import rich
from neuropad.gui.widgets import Line, column, label, row

USES = ("training", "test", "skipped")
USE_HEADING = "used for"
BLOCK_ROWS = 4096


class DatasetModel(TableModel):
    """First what each row is used for, then the table's columns and the derived inputs."""

    typed = Signal(int, str, str)  # the table's row, the column's name, the text

    def __init__(self) -> None:
        super().__init__()
        self.dataset = Dataset()
        self.order: Ints | None = None  # the table's row at each place on screen
        self.sorted_by: tuple[int, bool] | None = None  # the column, and whether descending
        self._derived: dict[tuple[int, int], Floats] = {}

    def show_dataset(self, data: Dataset) -> None:
        self.dataset, self._derived = data, {}
        ignored = [each.name for each in data.columns if each.role is Role.IGNORED]
        self.show(data.table, [USE_HEADING, *(each.name for each in data.columns)], ignored)

    def table_row(self, place: int) -> int:
        return place if self.order is None else int(self.order[place])

    def place_of(self, table_row: int) -> int:
        return table_row if self.order is None else int(np.argmax(self.order == table_row))

    def is_stored(self, column: int) -> bool:
        return column > 0 and self.dataset.columns[column - 1].kind is not ColumnKind.FORMULA

    def is_numeric(self, column: int) -> bool:
        return super().is_numeric(column) if self.is_stored(column) else column > 0

    def cell(self, row: int, column: int) -> object:
        row = self.table_row(row)
        if self.is_stored(column):
            return super().cell(row, column)
        if column == 0:
            return USES[_uses(self.dataset, row)]
        # A block at a time: all rows would take too long, and one row nearly as long as a block.
        first = row - row % BLOCK_ROWS
        key = (column, first)
        if key not in self._derived:
            rows = self.dataset.table.iloc[first : first + BLOCK_ROWS]
            self._derived[key] = derived_values(self.names[column], rows, self.dataset.columns)
        return self._derived[key][row - first]

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsEditable if self.is_stored(index.column()) else usual

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> object:
        if role == ItemRole.ForegroundRole and index.column() == 0:
            colours = theme.current()
            return QColor(colours.link if self.cell(index.row(), 0) == "test" else colours.muted)
        return super().data(index, role)

    def setData(self, index: Index, value: object, role: int = ItemRole.EditRole) -> bool:
        if self.is_stored(index.column()) and value != self.data(index, ItemRole.EditRole):
            self.typed.emit(self.table_row(index.row()), self.names[index.column()], str(value))
        return True

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole
    ) -> object:
        if orientation == Qt.Orientation.Vertical:
            shown = self.table_row(section) if section < self.rowCount() else section
            return super().headerData(shown, orientation, role)
        if role == ItemRole.DisplayRole and self.sorted_by and self.sorted_by[0] == section:
            return f"{'▾' if self.sorted_by[1] else '▴'} {self.names[section]}"
        if role == ItemRole.ToolTipRole:
            reason = self.dataset.columns[section - 1].reason if section else ""
            return rich("\n".join(filter(None, [self.names[section], reason, "Click to sort."])))
        if role == ItemRole.ForegroundRole and section:
            is_target = self.dataset.columns[section - 1].role is Role.TARGET
            return QColor(theme.current().link) if is_target else None
        return super().headerData(section, orientation, role)


def _uses(data: Dataset, rows: int | slice) -> np.ndarray:
    """Places in USES."""
    return np.where(data.usable[rows], data.is_test[rows], 2)


def _order(data: Dataset, column: int, descending: bool, _: object) -> Ints:
    if column == 0:
        cells = np.array([1, 0, 2])[_uses(data, slice(None))]  # test rows first
    elif (name := data.columns[column - 1].name) in data.table.columns:
        cells = np.asarray(data.table[name])
    else:
        cells = derived_values(name, data.table, data.columns)
    return sorted_rows(cells, descending)


class TablePanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model = DatasetModel()
        self.view = PlainTable(self.model, "Table")
        self._sorter = Latest(self, self._show_order, kernels=False)
        self._row: int | None = None
        self._counts = Line(look="muted")
        self._empty = label(
            "No table yet. Open one, drop a file here or paste cells.", "muted", wrap=True
        )
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tools.setLayout(row(self._counts))
        self.setLayout(column(self.view, self._empty))
        self.setFocusProxy(self.view)

        # Queued, so that the cell's editor has closed before the table changes under it.
        self.model.typed.connect(self._edit, Qt.ConnectionType.QueuedConnection)
        self.view.horizontalHeader().sectionClicked.connect(self.sort)
        self.view.selectionModel().currentRowChanged.connect(self._look_at)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._offer_commands)
        self._menu = QMenu(self)
        self._add_command("Copy the cell", self._copy, "Ctrl+C")
        self._add_command("Empty the cell", self._empty_cell, "Del")
        self._add_command("Delete the row", self._delete_row, "Ctrl+Del")
        self._add_command("Sort by this column", lambda index: self.sort(index.column()), "Alt+S")

    def restyle(self, colours: theme.Theme) -> None:
        self.view.fit_rows()
        self.view.fit_columns(self.model)

    def refresh(self, project: Project) -> None:
        data, model = project.data, self.model
        if data is not model.dataset:
            self._show_data(data)
        self.view.setVisible(not data.table.empty)
        self._empty.setVisible(data.table.empty)
        chosen = self.document.view.row
        if chosen is not None and chosen != self._row and chosen < model.rowCount():
            at = max(self.view.currentIndex().column(), 0)
            self.view.setCurrentIndex(model.index(model.place_of(chosen), at))
        self._row = chosen

    def sort(self, column: int) -> None:
        """Each call moves on: ascending, descending, then the table's own order."""
        steps = {(column, False): (column, True), (column, True): None}
        self.model.sorted_by = steps.get(self.model.sorted_by or (-1, False), (column, False))
        self._sort_again()
        self.view.scrollToTop()

    def _show_data(self, data: Dataset) -> None:
        model, old = self.model, self.model.dataset
        has_new_columns = [c.name for c in old.columns] != [c.name for c in data.columns]
        has_new_rows = len(old.table) != len(data.table) or old.name != data.name
        scrolled = self.view.verticalScrollBar().value()
        if has_new_columns:
            model.sorted_by = None
        if has_new_columns or has_new_rows:
            model.order = None
        model.show_dataset(data)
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
        skipped = data.skipped
        counts = (
            f"{counted(len(data.training_rows), 'training row')} · {len(data.test_rows):,} test"
        )
        self._counts.setText(
            "" if data.table.empty else counts + f" · {skipped:,} skipped" * bool(skipped)
        )

    def _sort_again(self) -> None:
        self._sorter.cancel()
        if self.model.sorted_by:
            self._sorter.request(partial(_order, self.model.dataset, *self.model.sorted_by))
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

    def _look_at(self, index: QModelIndex) -> None:
        if index.isValid():
            self._row = self.model.table_row(index.row())
            self.document.look(row=self._row)

    def _edit(self, table_row: int, name: str, text: str) -> None:
        data = self.document.project.data
        if data is not self.model.dataset:  # it changed while the cell was being typed
            return
        coding = data.encoding[name]
        try:
            value = typed_cell(data.table[name], coding.column, coding.categories, text)
        except TableError as error:
            self.document.refused.emit(str(error))
        else:
            edit_data(
                self.document, self, "Edit a cell", lambda d: d.with_cell(table_row, name, value)
            )

    def _add_command(self, words: str, act: Callable[[QModelIndex], object], keys: str) -> None:
        action = QAction(words, self.view, shortcut=QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(
            lambda: self.view.currentIndex().isValid() and act(self.view.currentIndex())
        )
        self.view.addAction(action)
        self._menu.addAction(action)

    def _offer_commands(self, point: QPoint) -> None:
        if self.view.currentIndex().isValid():
            self._menu.popup(self.view.viewport().mapToGlobal(point))

    def _copy(self, index: QModelIndex) -> None:
        QApplication.clipboard().setText(str(self.model.data(index, ItemRole.EditRole)))

    def _empty_cell(self, index: QModelIndex) -> None:
        self.model.setData(index, "")

    def _delete_row(self, index: QModelIndex) -> None:
        rows = np.array([self.model.table_row(index.row())])
        if self.model.rowCount() == 1:
            self.document.refused.emit("A table needs at least one row.")
        else:
            edit_data(self.document, self, "Delete a row", lambda data: data.without_rows(rows))
