"""A part of the canvas that, during training, is painted afresh less often than the weights."""

from collections.abc import Callable
from dataclasses import replace
from time import monotonic, thread_time

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from neuropad.gui.canvas.paint_context import PaintContext
from neuropad.gui.jobs.refresher import SHARE, Same

LIFETIME_MS = 125  # at most; one that is quick to paint is kept for less


class CachedLayer:
    def __init__(self) -> None:
        self.is_behind = False  # it was last painted from an earlier frame
        self._image = QImage()
        self._taken: list[QRectF] = []
        self._facts: object = None
        self._expires = 0.0

    def paint(
        self, frame: PaintContext, choices: object, paint: Callable[[PaintContext], None]
    ) -> None:
        """`choices` is what `paint` depends on besides the frame. Only new weights may wait."""
        self.is_behind = False
        if not (frame.is_training and frame.on_screen):
            self._image, self._facts = QImage(), None
            paint(frame)
            return
        density = frame.painter.device().devicePixelRatioF()
        facts = (
            *map(Same, (frame.diagram, frame.view, frame.feedback, frame.colours)),
            *(frame.camera, frame.area, density, frame.bright, frame.gradient is None, choices),
        )
        if facts != self._facts:  # while the user is at work, a picture would never be used again
            self._facts, self._expires = facts, 0.0
            paint(frame)
            return
        self.is_behind = monotonic() < self._expires
        if not self.is_behind:
            self._make(frame, density, paint)
        frame.painter.drawImage(QPointF(), self._image)
        frame.taken += self._taken

    def _make(
        self, frame: PaintContext, density: float, paint: Callable[[PaintContext], None]
    ) -> None:
        size = (frame.area.size() * density).toSize()
        self._image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        self._image.setDevicePixelRatio(density)
        self._image.fill(0)
        before, self._taken = thread_time(), []
        with QPainter(self._image) as painter:
            painter.setRenderHints(frame.painter.renderHints())
            paint(replace(frame, painter=painter, taken=self._taken))
        self._expires = monotonic() + min((thread_time() - before) / SHARE, LIFETIME_MS / 1000)
