"""The part of a plot that paints layers and hears the mouse."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from neuropad.engine.base.arrays import Floats
from neuropad.engine.pictures.geometry import distances
from neuropad.engine.surfaces.axes import Range
from neuropad.gui.kit import theme
from neuropad.gui.plotting.layers import FAR, Layer, Marks
from neuropad.gui.plotting.legend import small_font

MOST_ZOOM = 1e4  # times the usual range, in or out


class PlotArea(pg.ViewBox):
    """Where `movable`, a drag pans it and the wheel zooms it."""

    clicked = Signal(object)  # the pixel
    reset = Signal()  # a double click
    grabbed = Signal()  # a drag that was taken is about to start

    def __init__(self, movable: bool = False) -> None:
        super().__init__(enableMouse=movable, enableMenu=False, defaultPadding=0.0)
        self.disableAutoRange()
        self.layers: Sequence[Layer] = ()
        self.pointed: Floats | None = None  # the place of the mark under the pointer
        self._drag: Callable[[Floats, bool], object] | None = None

    def show_layers(self, layers: Sequence[Layer]) -> None:
        self.layers = layers
        self.update()

    def point_out(self, place: Floats | None) -> None:
        if place is not None or self.pointed is not None:
            self.pointed = place
            self.update()

    def take_drags(
        self,
        drag: Callable[[Floats, bool], object] | None,
        cursor: Qt.CursorShape = Qt.CursorShape.CrossCursor,
    ) -> None:
        """In place of panning, `drag` gets each pixel of a drag and whether it is the first."""
        self._drag = drag
        self.setCursor(cursor if drag else Qt.CursorShape.ArrowCursor)

    @property
    def limits(self) -> tuple[Range, ...]:
        return tuple((low, high) for low, high in self.state["viewRange"])

    def show_limits(self, limits: tuple[Range, ...]) -> None:
        if limits != self.limits:
            across, up = (high - low for low, high in limits)
            self.state["limits"].update(
                xRange=[across / MOST_ZOOM, across * MOST_ZOOM],
                yRange=[up / MOST_ZOOM, up * MOST_ZOOM],
            )
            self.setRange(xRange=limits[0], yRange=limits[1], padding=0)

    def to_pixels(self, places: Floats) -> Floats:
        origin, scale = self._mapping()
        return (places - origin) * scale

    def to_places(self, pixels: Floats) -> Floats:
        origin, scale = self._mapping()
        return pixels / scale + origin

    def gap(self, pixel: Floats, segments: Floats) -> float:
        """How many pixels it is to the nearest of these segments."""
        starts, ends = self.to_pixels(segments).clip(-FAR, FAR).swapaxes(0, 1)
        return float(distances(pixel, starts, ends).min(initial=np.inf))

    def _mapping(self) -> tuple[Floats, Floats]:
        (left, right), (bottom, top) = self.limits
        width, height = max(self.width(), 1), max(self.height(), 1)
        return np.array([left, top]), np.array([width / (right - left), height / (bottom - top)])

    def paint(self, painter: QPainter, option: object, widget: QWidget | None = None) -> None:
        origin, scale = self._mapping()
        painter.save()
        try:
            painter.setClipRect(self.rect().toAlignedRect())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setFont(small_font(self.getViewWidget()))
            layers = list(self.layers)
            if self.pointed is not None:
                layers.append(Marks(self.pointed[None], (("halo", theme.current().text),), 6.5))
            for layer in layers:
                layer.paint(painter, lambda places: (places - origin) * scale)
        finally:
            painter.restore()

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            if event.double():
                self.reset.emit()
            else:
                self.clicked.emit(np.array(event.pos()))

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if not self._drag or axis is not None or event.button() != Qt.MouseButton.LeftButton:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        if event.isStart():
            self.grabbed.emit()
            self._drag(np.array(event.buttonDownPos()), True)
        self._drag(np.array(event.pos()), False)


def nearest(pixels: Floats, pixel: Floats, reach: float = 7.0) -> int | None:
    """Which of `pixels` the pointer is on."""
    gaps = np.linalg.norm(pixels - pixel, axis=1)
    return int(gaps.argmin()) if len(gaps) and gaps.min() <= reach else None
