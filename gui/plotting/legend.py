"""The key above a plot. It is painted, not parsed, so any text stays text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QLinearGradient,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from neuropad.engine.base.markers import OUTLINES
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import take_any_width

Shape = Literal[
    "line", "dash", "dot", "ring", "bead", "tile", "halo", "cross", "speck", "box", "ramp", "text",
    "grain",  # a dot in a crowd, where rims would hide the colours
    "crossed dot", "crossed ring",
]  # fmt: skip


@dataclass(frozen=True)
class Entry:
    """A "ramp" runs through several colours, from `label` on its left to `end` on its right."""

    label: str
    colour: str | tuple[str, ...] = ""
    shape: Shape = "line"
    end: str = ""
    marker: int = 0  # the outline of a "dot" or a "ring"


def small_font(widget: QWidget) -> QFont:
    font = QFont(widget.font())
    font.setPixelSize(theme.current().px(11))
    return font


def paint_symbol(
    painter: QPainter, shape: Shape, colour: str, at: QPointF, radius: float, marker: int = 0
) -> None:
    """The same marks serve plots and their legends."""
    ink, panel = QColor(colour), QColor(theme.current().panel)
    across, down = QPointF(radius, 0), QPointF(0, radius)
    if shape in ("line", "dash"):
        style = Qt.PenStyle.SolidLine if shape == "line" else Qt.PenStyle.DotLine
        painter.setPen(QPen(ink, 2, style, Qt.PenCapStyle.FlatCap))
        painter.drawLine(at - across * 2.0, at + across * 2.0)
    elif shape == "cross":
        reach = max(round(radius), 2)  # in whole pixels, so that its strokes meet their centres
        painter.setPen(QPen(ink, 0.7 + 0.22 * reach, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap))
        for end in (QPointF(reach, reach), QPointF(reach, -reach)):
            painter.drawLine(at - end, at + end)
    elif shape in ("crossed dot", "crossed ring"):
        paint_symbol(painter, "grain" if "dot" in shape else "ring", colour, at, radius, marker)
        paint_symbol(painter, "cross", theme.current().text, at, 0.6 * radius)
    elif shape == "box":
        painter.fillRect(QRectF(at - (across + down) * 1.3, at + (across + down) * 1.3), ink)
    elif shape != "text":
        faint = QColor(theme.current().text)
        faint.setAlphaF(0.5)
        edge = QPen(faint, 0.7)
        pen, fill, size = {
            "ring": (QPen(ink, 1.3), panel, 0.8),
            "grain": (QPen(panel, 0.45), ink, 1.0),
            "bead": (edge, ink, 0.9),
            "tile": (edge, ink, 0.8),
            "halo": (QPen(ink, 2), QColor(0, 0, 0, 0), 1.0),
            "speck": (QPen(Qt.PenStyle.NoPen), ink, 0.55),
        }.get(shape, (QPen(panel, 0.9), ink, 1.0))
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.setBrush(fill)
        square = QRectF(at - (across + down) * size, at + (across + down) * size)
        if marker:
            painter.drawPolygon([at + QPointF(*xy) for xy in OUTLINES[marker] * size * radius])
        else:
            (painter.drawRect if shape == "tile" else painter.drawEllipse)(square)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: tuple[Entry, ...] = ()
        self.most_lines = 2
        self._lines = 0
        self.setAccessibleName("Legend")
        take_any_width(self)

    def show_entries(self, entries: Sequence[Entry]) -> None:
        if tuple(entries) != self.entries:
            self.entries = tuple(entries)
            words = ", ".join(f"{e.label} to {e.end}" if e.end else e.label for e in entries)
            self.setToolTip(rich(words))
            self.setAccessibleDescription(words)
            self._fit()

    def sizeHint(self) -> QSize:
        return QSize(0, self._lines * theme.current().px(16))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(small_font(self))
            for entry, text, left, line in self._placed():
                middle = colours.px(16) * (line + 0.5)
                if isinstance(entry.colour, tuple):
                    self._write(painter, text, left, middle)
                    left += painter.fontMetrics().horizontalAdvance(text) + 4
                    bar = QRectF(left, middle - 4, colours.px(52), 8)
                    ramp = QLinearGradient(bar.topLeft(), bar.topRight())
                    for place, colour in enumerate(entry.colour):
                        ramp.setColorAt(place / (len(entry.colour) - 1), QColor(colour))
                    painter.fillRect(bar, ramp)
                    self._write(painter, entry.end, bar.right() + 4, middle)
                else:
                    room = _room(entry)
                    at = QPointF(left + room / 2 - 2, middle)
                    radius = colours.px(8 if entry.shape == "dot" else 7) / 2
                    paint_symbol(painter, entry.shape, entry.colour, at, radius, entry.marker)
                    self._write(painter, text, left + room, middle)

    def _write(self, painter: QPainter, text: str, left: float, middle: float) -> None:
        painter.setPen(QColor(theme.current().muted))
        painter.drawText(QPointF(left, middle + painter.fontMetrics().capHeight() / 2), text)

    def _fit(self) -> None:
        placed = self._placed()
        lines = placed[-1][3] + 1 if placed else 0
        if lines != self._lines:
            self._lines = lines
            self.updateGeometry()
        self.update()

    def _placed(self) -> list[tuple[Entry, str, float, int]]:
        """Each entry with its text, left edge and line. Names are cut until all entries fit."""
        metrics = QFontMetrics(small_font(self))
        placed: list[tuple[Entry, str, float, int]] = []
        for longest in (320, 120, 80, 56):
            placed, left, line = [], 8.0, 0
            for entry in self.entries:
                text = " ".join(entry.label.split())
                room = theme.current().px(320 if entry.shape == "text" else longest)
                text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room)
                width = _room(entry) + metrics.horizontalAdvance(text + entry.end)
                if placed and left + width > self.width():
                    left, line = 8.0, line + 1
                placed.append((entry, text, left, line))
                left += width + 9
            if line < self.most_lines:
                return placed
        return [each for each in placed if each[3] <= self.most_lines]


def _room(entry: Entry) -> int:
    return theme.current().px({"ramp": 60, "line": 19, "dash": 19, "text": 0}.get(entry.shape, 13))
