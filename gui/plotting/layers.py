"""What a view draws, as plain values that a background job can make, each painted in one call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QImage, QPaintEngine, QPainter, QPen, QPixmap

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.surfaces.axes import Range, padded
from neuropad.gui.kit import theme
from neuropad.gui.plotting.legend import Shape, paint_symbol
from neuropad.gui.plotting.shading import image_of, pixels_of

ToPixels = Callable[[Floats], Floats]  # for places of shape (..., 2)
Style = tuple[Shape, str]
FAR = 30_000  # pixels; Qt is slow with lines that reach far out of sight


@dataclass(frozen=True, eq=False)
class Picture:
    image: QImage
    limits: tuple[Range, ...]  # of its outer edges

    def paint(self, painter: QPainter, to_pixels: ToPixels) -> None:
        (left, bottom), (right, top) = to_pixels(np.array(self.limits).T).tolist()
        painter.drawImage(QRectF(left, top, right - left, bottom - top), self.image)


@dataclass(frozen=True, eq=False)
class Strokes:
    segments: Floats  # (segments, 2 ends, 2)
    colour: str
    width: float = 1.0
    opacity: float = 1.0
    dashed: bool = False

    def paint(self, painter: QPainter, to_pixels: ToPixels) -> None:
        if not len(self.segments):
            return
        lines = PrimitiveArray(QLineF, 4)
        lines.resize(len(self.segments))
        lines.ndarray()[:] = to_pixels(self.segments).reshape(-1, 4).clip(-FAR, FAR)
        colour = QColor(self.colour)
        colour.setAlphaF(self.opacity)
        style = Qt.PenStyle.DashLine if self.dashed else Qt.PenStyle.SolidLine
        width = self.width * theme.current().scale
        painter.setPen(QPen(colour, width, style, Qt.PenCapStyle.FlatCap))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.drawLines(*lines.drawargs())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def joined(places: Floats) -> Floats:
    """The segments of a line through these places."""
    return np.stack([places[:-1], places[1:]], axis=1)


@dataclass(frozen=True, eq=False)
class Marks:
    places: Floats  # (marks, 2)
    styles: tuple[Style, ...]
    radius: float
    kinds: Ints | int = 0  # each mark's position in `styles`

    def paint(self, painter: QPainter, to_pixels: ToPixels) -> None:
        if not len(self.places):
            return
        density, colours = painter.device().devicePixelRatioF(), theme.current()
        if painter.paintEngine().type() in (QPaintEngine.Type.SVG, QPaintEngine.Type.Pdf):
            # SVG would squeeze the whole atlas of stamps into each mark.
            kinds = np.broadcast_to(self.kinds, len(self.places))
            for (x, y), kind in zip(to_pixels(self.places).clip(-FAR, FAR), kinds, strict=True):
                shape, colour = self.styles[int(kind)]
                paint_symbol(painter, shape, colour, QPointF(x, y), self.radius * colours.scale)
            return
        atlas = _stamps(self.styles, self.radius * colours.scale, density, colours)
        size = atlas.height()
        stamps = PrimitiveArray(QPainter.PixmapFragment, 10)
        stamps.resize(len(self.places))
        fields = stamps.ndarray()  # centre, source rectangle, scale, rotation, opacity
        fields[:] = (0, 0, 0, 0, size, size, 1 / density, 1 / density, 0, 1)
        fields[:, :2] = np.rint(to_pixels(self.places).clip(-FAR, FAR) * density) / density
        fields[:, 2] = size * self.kinds
        painter.drawPixmapFragments(*stamps.drawargs(), atlas)  # type: ignore[call-arg]


@dataclass(frozen=True, eq=False)
class Words:
    text: str
    place: Floats  # in pixels
    colour: str
    lean: tuple[float, float] = (0, 0)  # which way it lies from `place`: -1 is left or above


@dataclass(frozen=True, eq=False)
class Lettering:
    """Its words are kept inside the view, and any that would run into earlier ones are left out."""

    words: Sequence[Words]

    def laid_out(self, metrics: QFontMetrics, room: QSize) -> list[tuple[str, QRectF, str]]:
        """Each text with its box, down to the baseline, and its colour."""
        placed: list[tuple[str, QRectF, str]] = []
        cut, longest = Qt.TextElideMode.ElideMiddle, theme.current().px(150)
        for each in self.words:
            text = metrics.elidedText(" ".join(each.text.split()), cut, longest)
            (x, y), (across, down) = each.place.tolist(), each.lean
            width, height = metrics.horizontalAdvance(text), metrics.capHeight()
            left = max(min(x + (across - 1) * width / 2, room.width() - width - 6), 2)
            top = max(min(y + (down - 1) * height / 2, room.height() - height - 4), 2)
            box = QRectF(left, top, width, height)
            if not any(box.adjusted(-2, -2, 2, 2).intersects(other) for _, other, _ in placed):
                placed.append((text, box, each.colour))
        return placed

    def paint(self, painter: QPainter, to_pixels: ToPixels) -> None:
        for text, box, colour in self.laid_out(painter.fontMetrics(), painter.window().size()):
            painter.setPen(QColor(colour))
            painter.drawText(box.bottomLeft(), text)


Layer = Picture | Strokes | Marks | Lettering


@lru_cache(maxsize=16)
def _stamps(
    styles: tuple[Style, ...], radius: float, density: float, colours: theme.Theme
) -> QPixmap:
    """One square for each style, side by side."""
    size = 2 * ceil((radius + 1) * density)
    atlas = QPixmap(size * len(styles), size)
    atlas.fill(Qt.GlobalColor.transparent)
    with QPainter(atlas) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(density, density)
        for place, (shape, colour) in enumerate(styles):
            centre = QPointF(place + 0.5, 0.5) * (size / density)
            paint_symbol(painter, shape, colour, centre, radius)
    return atlas


def grid_picture(colours: Floats, limits: tuple[Range, ...]) -> Picture:
    """Each pixel is centred on its place of the grid."""
    edges = (padded(*each, 0.5 / (n - 1)) for each, n in zip(limits, colours.shape, strict=False))
    return Picture(image_of(pixels_of(colours)), tuple(edges))
