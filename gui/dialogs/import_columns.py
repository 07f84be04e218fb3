"""The import dialog's list of columns: how each is read, what it is used for, and why."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QMenu

from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.settings.glossary import define
from neuropad.gui.kit import theme
from neuropad.gui.kit.choosers import add_choice
from neuropad.gui.kit.table_view import NO_INDEX, Index, ItemRole, PlainTable
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import LEFT

HEADINGS = ("Column", "Read as", "Use", "Why")
NAME, KIND, USE, WHY = range(4)
KINDS = {ColumnKind.NUMBER: "Number", ColumnKind.CATEGORY: "Category", ColumnKind.DATE: "Date"}
USES = {
    Role.INPUT: "Input",
    Role.TARGET: "Target",
    Role.WEIGHT: "Row weights",
    Role.IGNORED: "Left out",
}
# The glossary has the rest.
MEANINGS = {
    "Number": "An amount, which gets one input neuron.",
    "Date": "Its trend, and its place in the day, the week and the year, become inputs.",
    "Left out": "Kept in the table, but never shown to the network.",
}


def _meaning(term: str) -> str:
    return MEANINGS.get(term) or define(term)


class _Model(QAbstractTableModel):
    columns: Sequence[Column] = ()

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return len(self.columns)

    def columnCount(self, parent: Index = NO_INDEX) -> int:
        return len(HEADINGS)

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> object:
        column, place = self.columns[index.row()], index.column()
        text = (column.name, KINDS[column.kind], USES[column.role], column.reason)[place]
        if role == ItemRole.DisplayRole:
            return f"{text} ▾" if place in (KIND, USE) else text
        if role == ItemRole.ToolTipRole:
            return rich(f"{_meaning(text)}\nClick to change it." if place in (KIND, USE) else text)
        if role == ItemRole.ForegroundRole and (place == WHY or column.role is Role.IGNORED):
            return QColor(theme.current().muted)
        if role == ItemRole.ForegroundRole and column.role is Role.TARGET:
            return QColor(theme.current().link)
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole
    ) -> object:
        if orientation == Qt.Orientation.Horizontal and role == ItemRole.DisplayRole:
            return HEADINGS[section]
        return None


class ColumnChoices(PlainTable):
    kind_chosen = Signal(str, object)
    role_chosen = Signal(str, object)

    def __init__(self) -> None:
        self._model = _Model()
        super().__init__(self._model, "Column choices")
        self.menu = QMenu(self, toolTipsVisible=True)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setDefaultAlignment(LEFT)
        for place, width in ((KIND, 90), (USE, 105)):
            self.setColumnWidth(place, theme.current().px(width))
        self.clicked.connect(self._offer)

    def show_columns(self, columns: Sequence[Column]) -> None:
        is_new = len(columns) != len(self._model.columns)
        if is_new:
            self._model.beginResetModel()
        self._model.columns = columns
        if is_new:
            self._model.endResetModel()
            widest = max(self.fontMetrics().horizontalAdvance(each.name) for each in columns)
            px = theme.current().px
            self.setColumnWidth(NAME, min(max(widest + px(20), px(130)), px(260)))
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_F2):
            self._offer(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _offer(self, index: QModelIndex) -> None:
        if index.column() not in (KIND, USE):
            return
        column, is_kind = self._model.columns[index.row()], index.column() == KIND
        chosen = self.kind_chosen if is_kind else self.role_chosen
        self.menu.clear()
        for value, words in (KINDS if is_kind else USES).items():
            ticked = value in (column.kind, column.role)
            action = add_choice(self.menu, words, ticked, partial(chosen.emit, column.name, value))
            action.setToolTip(rich(_meaning(words)))
            # There is always one target: to change it, give that use to another column.
            action.setVisible(is_kind or column.role is not Role.TARGET or value is Role.TARGET)
            action.setEnabled(value is not Role.WEIGHT or column.kind is ColumnKind.NUMBER)
        self.menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
