"""Which part of the canvas is on screen."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF

from neuropad.engine.base.arrays import Floats

LEAST_ZOOM, MOST_ZOOM = 0.02, 4.0


@dataclass(frozen=True)
class Camera:
    """A point of the canvas is at `point * zoom + (x, y)` on screen."""

    zoom: float = 1.0
    x: float = 0.0
    y: float = 0.0

    @classmethod
    def framing(cls, shown: QRectF, room: QRectF, most: float) -> "Camera":
        zoom = min(room.width() / shown.width(), room.height() / shown.height(), most)
        zoom = max(zoom, LEAST_ZOOM)
        offset = room.center() - shown.center() * zoom
        return cls(zoom, offset.x(), offset.y())

    def point(self, point: QPointF) -> QPointF:
        return QPointF(point.x() * self.zoom + self.x, point.y() * self.zoom + self.y)

    def rect(self, rect: QRectF) -> QRectF:
        return QRectF(self.point(rect.topLeft()), rect.size() * self.zoom)

    def points(self, points: Floats) -> Floats:
        return points * self.zoom + (self.x, self.y)

    def under(self, pixel: QPointF) -> QPointF:
        return QPointF((pixel.x() - self.x) / self.zoom, (pixel.y() - self.y) / self.zoom)

    def panned(self, by: QPointF) -> "Camera":
        return Camera(self.zoom, self.x + by.x(), self.y + by.y())

    def zoomed(self, factor: float, about: QPointF) -> "Camera":
        zoom = max(LEAST_ZOOM, min(self.zoom * factor, MOST_ZOOM))
        offset = about - self.under(about) * zoom
        return Camera(zoom, offset.x(), offset.y())

    def towards(self, other: "Camera", share: float) -> "Camera":
        pairs = ((self.zoom, other.zoom), (self.x, other.x), (self.y, other.y))
        return Camera(*(mine + (theirs - mine) * share for mine, theirs in pairs))
