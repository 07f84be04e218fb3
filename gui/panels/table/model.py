"""A project's table for a view: the rows that a query leaves, with their use and answers."""

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import percent, shortened
from neuropad.engine.cells.columns import Role
from neuropad.engine.cells.text import cell_text
from neuropad.engine.explain.answered_table import AnsweredTable, Query
from neuropad.engine.explain.row_answers import Quantity
from neuropad.engine.project.amounts import amount
from neuropad.engine.project.project import Project
from neuropad.gui.kit import theme
from neuropad.gui.kit.table_view import NO_INDEX, Index, ItemRole, TableModel
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import LEFT

BLOCK_ROWS, PICTURE_ROWS = 256, 128
LONGEST_NAME = 22  # of a row
USE_TIP = (
    "The network learns from the training rows, so its answers for them flatter it. Validation "
    "rows only say when to stop, and test rows are kept from it. A row with no target is skipped."
)
RANGE_TIP = "An end of the range. It is worked out while training is paused, given enough rows."
TIPS = {
    Quantity.PREDICTED: "The network's answer. ⚠ marks one to doubt; point at it to see why.",
    Quantity.CONFIDENCE: "The probability of the predicted class.",
    Quantity.PROBABILITY: "The probability that the network gives this class.",
    Quantity.LOW: RANGE_TIP,
    Quantity.HIGH: RANGE_TIP,
    Quantity.ERROR: "The prediction less the true value. It is red where the range misses.",
}
REBUILDING_TIP = "How far the rebuilt row is from this one: the RMSE of its scaled values."
CLASS_ERROR_TIP = "The probability given to wrong classes. It is red where the answer is wrong."


class DatasetModel(TableModel):
    """A row is headed by its identifier, which so never scrolls out of sight, or by its number."""

    typed = Signal(int, str, str)  # the table's row, the column's name, the text

    def __init__(self) -> None:
        super().__init__()
        self.table = AnsweredTable.of(Project(), 0, None)
        self.query = Query()
        self.order: Ints | None = None  # the table's row at each place on screen
        self._blocks: dict[tuple[int, int], np.ndarray] = {}
        self._pictures: dict[int, Floats] = {}  # by block

    def show_table(self, table: AnsweredTable, order: Ints | None) -> None:
        """Where the shape stays the same, so do the selection and the place scrolled to."""
        shape = (table.names, table.rows if order is None else len(order))
        if is_new := shape != (self.names, self.rowCount()):
            self.beginResetModel()
        if table.data is not self.table.data or order is not self.order:
            self._pictures = {}
        self.table, self.order, self.names, self._blocks = table, order, table.names, {}
        self.faded = {each.name for each in table.data.columns if each.role is Role.IGNORED}
        if is_new:
            self.endResetModel()

    def table_row(self, place: int) -> int:
        return place if self.order is None else int(self.order[place])

    def table_rows(self, places: range) -> Ints:
        rows = np.arange(places.start, places.stop)
        return rows if self.order is None else self.order[rows]

    def place_of(self, table_row: int) -> int | None:
        if self.order is None:
            return table_row if table_row < self.table.rows else None
        return next(map(int, np.flatnonzero(self.order == table_row)), None)

    def row_name(self, place: int) -> str:
        if not (identifier := self.table.identifier):
            return ""
        cell = self.cell(place, self.names.index(identifier))
        return shortened(" ".join(cell_text(cell).split()), LONGEST_NAME)

    def picture(self, place: int) -> Floats | None:
        data, (block, at) = self.table.data, divmod(place, PICTURE_ROWS)
        if not data.encoding.image or place >= self.rowCount():
            return None
        if block not in self._pictures:
            places = range(self.rowCount())[block * PICTURE_ROWS :][:PICTURE_ROWS]
            self._pictures = dict([*self._pictures.items()][-1:])  # a screen shows two at most
            self._pictures[block] = data.encoding.image.pictures(
                data.table, self.table_rows(places)
            )
        return np.asarray(self._pictures[block][at])

    def is_stored(self, column: int) -> bool:
        return self.names[column] in self.table.data.table

    def is_numeric(self, column: int) -> bool:
        return self._block(0, column).dtype.kind in "if"

    def cell(self, row: int, column: int) -> object:
        cell = self._block(row // BLOCK_ROWS, column)[row % BLOCK_ROWS]
        return pd.Timestamp(cell) if isinstance(cell, np.datetime64) else cell

    def warning(self, row: int, column: int) -> str:
        """Why to doubt the prediction in this cell, or ""."""
        if self.table.quantities.get(self.names[column]) is not Quantity.PREDICTED:
            return ""
        return str(self.table.warnings(self.table_rows(range(row, row + 1)))[0])

    def text(self, row: int, column: int) -> str:
        return "⚠ " * bool(self.warning(row, column)) + self._written(row, column)

    def _written(self, row: int, column: int) -> str:
        table, name = self.table, self.names[column]
        cell, quantity = self.cell(row, column), table.quantities.get(name)
        if (
            quantity in (Quantity.LOW, Quantity.HIGH)
            and table.answers
            and table.answers.awaits_ranges
        ):
            return "…"
        if not (quantity and isinstance(cell, float) and np.isfinite(cell)):
            return super().text(row, column)
        if table.is_probability(name):
            return percent(cell)
        if table.data.encoding.is_autoencoder:
            return f"{cell:.3f}"
        return amount(table.data.encoding, table.subject[0], cell, quantity is Quantity.ERROR)

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return self.table.rows if self.order is None else len(self.order)

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        is_editable = index.isValid() and self.is_stored(index.column())
        return usual | Qt.ItemFlag.ItemIsEditable if is_editable else usual

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> object:
        table, colours = self.table, theme.current()
        if role == ItemRole.ForegroundRole and index.column() == 0:
            return QColor(colours.link if self.cell(index.row(), 0) == "test" else colours.muted)
        quantity = table.quantities.get(self.names[index.column()])
        if role == ItemRole.ToolTipRole and (warning := self.warning(index.row(), index.column())):
            return rich(f"Do not rely on this answer.\n{warning}.")
        if role == ItemRole.BackgroundRole and quantity:
            return QColor(colours.field)
        if role == ItemRole.ForegroundRole and quantity is Quantity.ERROR and table.answers:
            is_miss = table.answers.is_miss[self.table_row(index.row())]
            return QColor(colours.danger if is_miss else colours.text)
        return super().data(index, role)

    def setData(self, index: Index, value: object, role: int = ItemRole.EditRole) -> bool:
        if self.is_stored(index.column()) and value != self.data(index, ItemRole.EditRole):
            self.typed.emit(self.table_row(index.row()), self.names[index.column()], str(value))
        return True

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole
    ) -> object:
        if orientation == Qt.Orientation.Vertical:
            return self._row_heading(section, role) if section < self.rowCount() else None
        name = self.names[section]
        if role == ItemRole.DisplayRole and name == self.query.sort:
            return f"{'▾' if self.query.descending else '▴'} {name}"
        if role == ItemRole.ToolTipRole:
            return rich("\n".join(filter(None, [name, self._about(name), "Click to sort."])))
        if role == ItemRole.ForegroundRole:
            is_target = any(each.name == name for each in self.table.data.encoding.targets)
            return QColor(theme.current().link) if is_target else None
        return super().headerData(section, orientation, role)

    def _row_heading(self, place: int, role: int) -> object:
        row = self.table_row(place)
        if role == ItemRole.ToolTipRole:
            return f"Row {row + 1:,}"
        if self.table.identifier and role == ItemRole.DisplayRole:
            return self.row_name(place)
        if self.table.identifier and role == ItemRole.TextAlignmentRole:
            return LEFT
        return super().headerData(row, Qt.Orientation.Vertical, role)

    def _about(self, name: str) -> str:
        table = self.table
        if quantity := table.quantities.get(name):
            if table.data.encoding.is_autoencoder:
                return REBUILDING_TIP
            is_class_error = quantity is Quantity.ERROR and table.subject[1]
            return CLASS_ERROR_TIP if is_class_error else TIPS[quantity]
        return USE_TIP if name == table.use_name else table.data.encoding[name].column.reason

    def _block(self, block: int, column: int) -> np.ndarray:
        """To work out all rows would take too long, and one row nearly as long as a block."""
        if (block, column) not in self._blocks:
            places = slice(block * BLOCK_ROWS, (block + 1) * BLOCK_ROWS)
            rows = places if self.order is None else self.order[places]
            self._blocks[block, column] = np.asarray(self.table.cells(self.names[column], rows))
        return self._blocks[block, column]
