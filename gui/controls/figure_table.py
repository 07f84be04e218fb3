"""Small tables for figures: plain to look at, quick to refill, and able to hold bars."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from neuropad.gui.kit import theme
from neuropad.gui.kit.table_view import Index
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import LEFT, RIGHT
from neuropad.gui.plotting.legend import small_font

BAR = Qt.ItemDataRole.UserRole
REACH = 120  # lines each way, more than a screen holds; the rest are filled when scrolled to


@dataclass(frozen=True)
class Bar:
    text: str
    zero: float  # both as shares of the cell's room
    tip: float


def bars(values: Sequence[float], texts: Sequence[str]) -> list[Bar]:
    """On one scale, with zero as far left as the negative values allow."""
    low, high = min([0.0, *values]), max([0.0, *values])
    span = high - low or 1.0
    return [Bar(t, -low / span, (v - low) / span) for v, t in zip(values, texts, strict=True)]


class FigureTable(QTableWidget):
    """Its columns share the width as `shares` says."""

    def __init__(self, name: str, shares: Sequence[int], height: int = 24) -> None:
        super().__init__(0, len(shares))
        self.setObjectName(name)
        self.setAccessibleName(name.capitalize())
        self._shares, self._height = shares, height
        self._rows: Sequence[Sequence[str | Bar]] = ()
        self.text_room = 0  # beside the bars
        self.inert: Collection[int] = ()  # the columns that Tab and clicks pass by
        self.verticalScrollBar().valueChanged.connect(self._fill_near_sight)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Cells(self))
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        header.setDefaultAlignment(LEFT)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)

    def name_columns(self, *names: str) -> None:
        for place, name in enumerate(names):
            item = QTableWidgetItem(name)
            item.setToolTip(rich(name))
            self.setHorizontalHeaderItem(place, item)

    def fill(self, rows: Sequence[Sequence[str | Bar]]) -> None:
        self.verticalHeader().setDefaultSectionSize(theme.current().px(self._height))
        self._rows = rows
        texts = [cell.text for line in rows for cell in line if isinstance(cell, Bar)]
        widest = QFontMetrics(small_font(self)).horizontalAdvance(max(texts, key=len, default=""))
        self.text_room = max(theme.current().px(50), widest + theme.current().px(6))
        self.setRowCount(len(rows))
        self._fill_near_sight()

    def cell(self, line: int, place: int) -> QTableWidgetItem:
        if (item := self.item(line, place)) is None:
            self.setItem(line, place, item := QTableWidgetItem())
            if place in self.inert:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
        return item

    def updateGeometries(self) -> None:
        super().updateGeometries()
        for place, share in enumerate(self._shares):
            self.setColumnWidth(place, self.viewport().width() * share // sum(self._shares))

    def _fill_near_sight(self) -> None:
        top = max(self.rowAt(0), 0)
        for line in range(max(top - REACH, 0), min(top + REACH, len(self._rows), self.rowCount())):
            for place, cell in enumerate(self._rows[line]):
                self._put(line, place, cell)

    def _put(self, line: int, place: int, cell: str | Bar) -> None:
        item = self.cell(line, place)
        text, ends = (cell.text, (cell.zero, cell.tip)) if isinstance(cell, Bar) else (cell, None)
        if item.text() != text:  # setting it anew would reset an editor that is open on it
            item.setText(text)
            item.setToolTip(rich(text))
        if ends or item.data(BAR):
            item.setData(BAR, ends)


class _Cells(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not (ends := index.data(BAR)):
            super().paint(painter, option, index)
            return
        table, colours = self.parent(), theme.current()
        assert isinstance(table, FigureTable)
        if table.selectionModel().isSelected(index):
            painter.fillRect(option.rect, QColor(colours.hover))
        area = QRectF(option.rect).adjusted(4, 0, -4, 0)
        zero, tip = (area.left() + end * (area.width() - table.text_room) for end in ends)
        thickness = colours.px(11)
        bar = QRectF(zero, area.center().y() - thickness / 2, tip - zero, thickness).normalized()
        painter.fillRect(bar, QColor(colours.positive if tip > zero else colours.negative))
        painter.fillRect(QRectF(zero, area.top(), 1, area.height()), QColor(colours.line))
        painter.save()
        painter.setFont(small_font(table))
        painter.setPen(QColor(colours.muted))
        painter.drawText(area, RIGHT, index.data())
        painter.restore()
