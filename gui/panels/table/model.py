"""A project's table for a view: sorted, with each row's use and the derived inputs."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.cells.columns import ColumnKind, Role
from neuropad.engine.cells.text import cell_texts
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.derived import derived_values
from neuropad.engine.data.typed_cells import sorted_rows
from neuropad.engine.project.split import Split
from neuropad.engine.settings.declarations import Settings
from neuropad.gui.kit import theme
from neuropad.gui.kit.table_view import Index, ItemRole, TableModel
from neuropad.gui.kit.text import rich

USES = ("training", "test", "validation", "skipped")
USE_HEADING = "used for"
BLOCK_ROWS = 4096


class DatasetModel(TableModel):
    """First what each row is used for, then the table's columns and the derived inputs."""

    typed = Signal(int, str, str)  # the table's row, the column's name, the text

    def __init__(self) -> None:
        super().__init__()
        self.dataset = Dataset()
        self.split = Split.of(self.dataset, Settings())
        self.order: Ints | None = None  # the table's row at each place on screen
        self.sorted_by: tuple[int, bool] | None = None  # the column, and whether descending
        self._derived: dict[tuple[int, int], Floats] = {}

    def show_dataset(self, data: Dataset, split: Split) -> None:
        self.dataset, self.split, self._derived = data, split, {}
        ignored = [each.name for each in data.columns if each.role is Role.IGNORED]
        self.show(data.table, [USE_HEADING, *(each.name for each in data.columns)], ignored)

    def table_row(self, place: int) -> int:
        return place if self.order is None else int(self.order[place])

    def table_rows(self, places: range) -> Ints:
        rows = np.arange(places.start, places.stop)
        return rows if self.order is None else self.order[rows]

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
            return USES[_uses(self.dataset, self.split, row)]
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


def _uses(data: Dataset, split: Split, rows: int | slice | Ints) -> np.ndarray:
    """Places in USES."""
    return np.where(data.usable[rows], data.is_test[rows] + 2 * split.is_validation[rows], 3)


def row_order(data: Dataset, split: Split, column: int, descending: bool, _: object) -> Ints:
    if column == 0:
        cells = np.array([2, 0, 1, 3])[_uses(data, split, slice(None))]  # test rows first
    elif (name := data.columns[column - 1].name) in data.table.columns:
        cells = np.asarray(data.table[name])
    else:
        cells = derived_values(name, data.table, data.columns)
    return sorted_rows(cells, descending)


def cell_texts_of(data: Dataset, split: Split, rows: Ints, column: int) -> list[str]:
    if column == 0:
        return [USES[use] for use in _uses(data, split, rows)]
    name = data.columns[column - 1].name
    if name in data.table:
        return cell_texts(data.table[name].iloc[rows].tolist())
    return cell_texts(derived_values(name, data.table.iloc[rows], data.columns).tolist())
