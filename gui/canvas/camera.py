"""Which part of the canvas is on screen."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF

from neuropad.engine.base.arrays import Floats

LEAST_ZOOM, MOST_ZOOM = 0.02, 4.0


@dataclass(frozen=True)
class Camera:
    """A point of the canvas is at `point * (across, down) + (x, y)` on screen.

    The two axes have their own scales, so that a network can fill a room of any shape.
    """

    zoom: float = 1.0  # of the smallest neurons
    across: float = 1.0
    down: float = 1.0
    x: float = 0.0
    y: float = 0.0

    def point(self, point: QPointF) -> QPointF:
        return QPointF(point.x() * self.across + self.x, point.y() * self.down + self.y)

    def rect(self, rect: QRectF) -> QRectF:
        left, top = rect.left() * self.across + self.x, rect.top() * self.down + self.y
        return QRectF(left, top, rect.width() * self.across, rect.height() * self.down)

    def points(self, points: Floats) -> Floats:
        return points * (self.across, self.down) + (self.x, self.y)

    def under(self, pixel: QPointF) -> QPointF:
        return QPointF((pixel.x() - self.x) / self.across, (pixel.y() - self.y) / self.down)

    def panned(self, by: QPointF) -> "Camera":
        return replace(self, x=self.x + by.x(), y=self.y + by.y())

    def bringing(self, point: QPointF, pixel: QPointF) -> "Camera":
        """Panned so that this point of the canvas is at that pixel."""
        return self.panned(pixel - self.point(point))

    def zoomed(self, factor: float, about: QPointF) -> "Camera":
        factor = max(LEAST_ZOOM, min(self.zoom * factor, MOST_ZOOM)) / self.zoom
        nearer = Camera(self.zoom * factor, self.across * factor, self.down * factor)
        return nearer.bringing(self.under(about), about)

    def towards(self, other: "Camera", share: float) -> "Camera":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Camera(*(mine + (theirs - mine) * share for mine, theirs in pairs))
