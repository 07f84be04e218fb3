"""Showing a table of any length. Only the cells on screen are ever looked at."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from neuropad.engine.cells.text import cell_text
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import LEFT, RIGHT

Index = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole
NO_INDEX = QModelIndex()
LONGEST_SHOWN = 200

Cells = np.ndarray | pd.api.extensions.ExtensionArray


class TableModel(QAbstractTableModel):
    """Columns of cells, to be read only."""

    def __init__(self) -> None:
        super().__init__()
        self.names: Sequence[str] = ()
        self.faded: Collection[str] = ()
        self._table = pd.DataFrame()
        self._columns: dict[int, Cells] = {}
        self._rows = 0

    def show(self, table: pd.DataFrame, names: Sequence[str], faded: Collection[str]) -> None:
        """Where the shape stays the same, so do the selection and the place scrolled to."""
        is_new = (list(names), len(table)) != (list(self.names), self._rows)
        if is_new:
            self.beginResetModel()
        self._table, self._rows, self._columns = table, len(table), {}
        self.names, self.faded = names, faded
        if is_new:
            self.endResetModel()
        else:
            self.redraw()

    def redraw(self) -> None:
        last = self.index(self._rows - 1, len(self.names) - 1)
        if last.isValid():
            self.dataChanged.emit(self.index(0, 0), last)

    def cells(self, column: int) -> Cells:
        if column not in self._columns:
            cells = self._table[self.names[column]]
            # Arrow's texts are slow to take out all at once.
            self._columns[column] = cells.array if cells.dtype == "str" else np.asarray(cells)
        return self._columns[column]

    def is_numeric(self, column: int) -> bool:
        return self.cells(column).dtype.kind in "if"

    def cell(self, row: int, column: int) -> object:
        cell = self.cells(column)[row]
        return pd.Timestamp(cell) if isinstance(cell, np.datetime64) else cell

    def text(self, row: int, column: int) -> str:
        cell = self.cell(row, column)
        if isinstance(cell, float) and np.isfinite(cell):
            return f"{cell:.6g}" if abs(cell) < 1000 else cell_text(round(cell, 2))
        return " ".join(cell_text(cell)[:LONGEST_SHOWN].split())

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return self._rows

    def columnCount(self, parent: Index = NO_INDEX) -> int:
        return len(self.names)

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> object:
        if role == ItemRole.DisplayRole:
            return self.text(index.row(), index.column())
        if role == ItemRole.TextAlignmentRole:
            return RIGHT if self.is_numeric(index.column()) else LEFT
        if role == ItemRole.ForegroundRole and self.names[index.column()] in self.faded:
            return QColor(theme.current().muted)
        if role in (ItemRole.EditRole, ItemRole.ToolTipRole):
            whole = cell_text(self.cell(index.row(), index.column()))
            return whole if role == ItemRole.EditRole else rich(whole[:2000] or "No value")
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole
    ) -> object:
        if orientation == Qt.Orientation.Vertical:
            return {
                ItemRole.DisplayRole: f"{section + 1:,}",
                ItemRole.TextAlignmentRole: RIGHT,
            }.get(ItemRole(role))
        if role == ItemRole.DisplayRole:
            return self.names[section]
        if role == ItemRole.ToolTipRole:
            return rich(self.names[section])
        if role == ItemRole.TextAlignmentRole:
            return RIGHT if self.is_numeric(section) else LEFT
        return None


class PlainTable(QTableView):
    """A view with rows of one height, which asks its model about no row that is out of sight."""

    def __init__(
        self, model: QAbstractTableModel, name: str, rows: QHeaderView | None = None
    ) -> None:
        super().__init__()
        if rows is not None:
            self.setVerticalHeader(rows)
        model.setParent(self)
        self.setModel(model)
        self.setObjectName(name.lower())
        self.setAccessibleName(name)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setCornerWidget(QWidget())  # Fusion draws a stray frame there
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            # Or to draw a heading it asks the model about every selected cell in that column.
            header.setSelectionModel(QItemSelectionModel(model, header))
        self.fit_rows()

    def fit_rows(self) -> None:
        self.verticalHeader().setDefaultSectionSize(theme.current().px(25))

    def fit_columns(self, model: TableModel) -> None:
        """By the first few rows and columns, so that a wide table takes no longer."""
        metrics, px = self.fontMetrics(), theme.current().px
        self.horizontalHeader().setDefaultSectionSize(px(100))
        rows = range(min(model.rowCount(), 30 if len(model.names) <= 20 else 10))
        for column, name in enumerate(model.names[:60]):
            texts = {model.text(row, column) for row in rows}
            widest = max(map(metrics.horizontalAdvance, [f"{name} ▾", *texts]))
            self.setColumnWidth(column, min(max(widest + px(16), px(56)), px(210)))
