"""A pyqtgraph plot in the house style: named axes, a legend, a read-out and an empty state."""

from collections.abc import Callable, Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from neuropad.engine.base.formatting import number
from neuropad.engine.pictures.ticks import Ticks, round_ticks, spaced, tick_text
from neuropad.engine.surfaces.axes import Direction
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import column, label
from neuropad.gui.plotting.legend import Entry, Legend, small_font
from neuropad.gui.plotting.plot_area import PlotArea

MOST_TICKS = 12


class Axis(pg.AxisItem):
    """Round numbers as people write them, or names at 0, 1, 2 and so on."""

    def __init__(self, side: str) -> None:
        self.title, self._written = "", 0.0  # and the length that it was last cut to
        super().__init__(side, maxTickLength=0)
        self.names: tuple[str, ...] = ()
        self.marks: Ticks | None = None  # in place of round numbers
        self.whole = False  # ticks only at whole numbers
        self.name_room = 72  # pixels, for each name down the side
        self.wording: Callable[[float], str] | None = None
        self.apart = 26 if side == "left" else 46  # the fewest pixels between ticks
        self.enableAutoSIPrefix(False)
        self.setStyle(hideOverlappingLabels=False, tickTextOffset=3, maxTextLevel=0)
        self.label.document().setDocumentMargin(1)

    def name(self, title: str, names: Sequence[str] = ()) -> None:
        if (title, tuple(names)) != (self.title, self.names):
            self.title, self.names = title, tuple(names)
            self.write_title()

    def show_direction(self, direction: Direction) -> None:
        self.name(direction.name, direction.names)
        self.wording = direction.wording
        if direction.ticks != self.marks:
            self.marks = direction.ticks
            self.setStyle(showValues=self.marks != ())

    def write_title(self) -> None:
        """Cut in the middle where it is longer than the axis."""
        room = self.height() if self.orientation == "left" else self.width()
        cut, metrics = Qt.TextElideMode.ElideMiddle, QFontMetrics(self.label.font())
        title = metrics.elidedText(" ".join(self.title.split()), cut, max(round(room) + 20, 120))
        self.setLabel(rich(title) if title else None)
        self._written = room
        super().resizeEvent()  # which centres it

    def resizeEvent(self, event: object = None) -> None:
        super().resizeEvent(event)
        room = self.height() if self.orientation == "left" else self.width()
        if self.title and abs(room - self._written) > 8:
            self.write_title()

    def boundingRect(self) -> QRectF:
        """With room for a tick at either end, which pyqtgraph would otherwise leave out."""
        rect: QRectF = super().boundingRect()
        return rect.adjusted(0, -8, 0, 8) if self.orientation == "left" else rect

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        apart = theme.current().px(self.apart)
        if self.marks is not None:
            return [(1, list(spaced(self.marks, low, high, size / apart)))]
        if self.names:
            # Names side by side need room to be read, once some must be left out anyway.
            is_crowded = self.orientation == "bottom" and len(self.names) * apart / 2 > size
            step = int(len(self.names) * apart * (1.5 if is_crowded else 0.5) / max(size, 1)) + 1
            return [(step, [k for k in range(0, len(self.names), step) if low <= k <= high])]
        if self.orientation == "bottom":
            texts = self.tickStrings(round_ticks(low, high, 4), 1, (high - low) / 4 or 1.0)
            apart = max(apart, theme.current().px(7 * max(map(len, texts), default=0) + 16))
        apart = max(apart, round(size / MOST_TICKS))
        whole = self.whole or (self.logMode and high > low + 2)
        ticks = round_ticks(low, high, size / apart, whole)
        if len(ticks) < 2:  # one number alone gives no scale
            finer = round_ticks(low, high, 6, whole)
            ticks = finer[::2] if len(finer) > 2 else finer
        return [(ticks[1] - ticks[0] if len(ticks) > 1 else high - low or 1.0, ticks)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.marks is not None:
            return [dict(self.marks)[value] for value in values]
        if self.names:
            room = (
                self.name_room
                if self.orientation == "left"
                else self.width() / max(len(values), 1) - 4
            )
            metrics, cut = QFontMetrics(self.style["tickFont"]), Qt.TextElideMode.ElideMiddle
            return [metrics.elidedText(self.names[int(k)], cut, int(room)) for k in values]
        if self.wording:
            return [self.wording(value) for value in values]
        if self.logMode:
            return [number(10**value, 2 if spacing > 0.05 else 4) for value in values]
        return [tick_text(value, spacing) for value in values]


class Chart(QWidget):
    """A pyqtgraph view under a legend, or in their place a message that says what to do next.

    `describe(x, y)` gives the read-out for the place under the pointer.
    """

    pointed = Signal()  # the read-out was brought up to date

    def __init__(self, name: str, graphics: pg.GraphicsView) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setAccessibleName(name)
        self.graphics = graphics
        self.legend = Legend()
        self.message = label(look="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(12)
        self.message.hide()
        graphics.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        graphics.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        layout = column(self.legend, graphics, self.message, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.describe: Callable[[float, float], str] | None = None
        self.pointer: QPointF | None = None  # in the plot's units
        self.readout = label(look="small")
        self.readout.setParent(self)
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.readout.hide()
        self._pixel = QPoint()
        graphics.viewport().installEventFilter(self)

    def show_legend(self, entries: Sequence[Entry]) -> None:
        self.legend.show_entries(entries)

    def show_message(self, text: str) -> None:
        """Show `text` in place of the plot, or with "" the plot again."""
        if text != self.message.text():
            self.message.setText(text)
            self.message.setVisible(bool(text))
            self.legend.setHidden(bool(text))
            self.graphics.setHidden(bool(text))

    def restyle(self, colours: theme.Theme) -> None:
        self.graphics.setBackground(colours.panel)
        self.legend.updateGeometry()
        self.readout.setStyleSheet(
            f"background: {colours.panel}; color: {colours.text}; padding: 3px;"
            f"border: 1px solid {colours.line}; border-radius: 4px"
        )

    def show_readout(self) -> None:
        """Bring the read-out up to date, as after the plot has changed under a still pointer."""
        at = self.pointer
        text = self.describe(at.x(), at.y()) if at is not None and self.describe else ""
        self.readout.setVisible(bool(text))
        self.pointed.emit()
        if text:
            self.readout.setText(text)
            self.readout.adjustSize()
            size, pointer = self.readout.size(), self._pixel + self.graphics.pos()
            left, top = pointer.x() + 14, pointer.y() - size.height() - 10
            if left + size.width() > self.width():
                left = max(pointer.x() - size.width() - 14, 0)
            if top < 0:
                top = min(pointer.y() + 18, self.height() - size.height())
            self.readout.move(left, top)
            self.readout.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseMove and isinstance(event, QMouseEvent):
            self._pixel = event.position().toPoint()
            at = self.graphics.mapToScene(self._pixel)
            self.pointer = None if event.buttons() else self._place_at(at)
            self.show_readout()
        elif event.type() == QEvent.Type.Leave:
            self.pointer = None
            self.show_readout()
        return False

    def _place_at(self, pixel: QPointF) -> QPointF | None:
        return pixel


class Plot(Chart):
    """Give layers and limits to `area`, and call `restyle` from the panel's."""

    def __init__(self, name: str, grid: bool = True, movable: bool = False) -> None:
        self.x_axis, self.y_axis = Axis("bottom"), Axis("left")
        self.area = PlotArea(movable)
        axes = {"bottom": self.x_axis, "left": self.y_axis}
        item = pg.PlotItem(viewBox=self.area, axisItems=axes, enableMenu=False)
        item.hideButtons()
        item.layout.setContentsMargins(5, 6, 16, 4)
        graphics = pg.GraphicsView()
        graphics.setCentralItem(item)
        super().__init__(name, graphics)
        self.y_axis.setGrid(255 if grid else False)
        for axis in axes.values():
            axis.setStyle(tickAlpha=255)
            axis.setZValue(self.area.zValue() - 1)  # the grid goes behind what is drawn
        self.restyle(theme.current())

    def name_axes(
        self, x: str, y: str, x_names: Sequence[str] = (), y_names: Sequence[str] = ()
    ) -> None:
        """An axis that is given names shows them at 0, 1, 2 and so on, in place of numbers."""
        self.x_axis.name(x, x_names)
        self.y_axis.name(y, y_names)

    def restyle(self, colours: theme.Theme) -> None:
        super().restyle(colours)
        for axis in (self.x_axis, self.y_axis):
            axis.setPen(colours.line if axis is self.x_axis else None)
            axis.setTickPen(colours.grid)
            axis.setTextPen(colours.muted)
            axis.setTickFont(small_font(self))
            axis.label.setFont(small_font(self))
            axis.write_title()

    def _place_at(self, pixel: QPointF) -> QPointF | None:
        inside = self.area.sceneBoundingRect().contains(pixel)
        return self.area.mapSceneToView(pixel) if inside else None
