"""What a view draws, as plain values that a background job can make, each painted in one call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np
from pyqtgraph import arrayToQPath
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPaintEngine, QPainter, QPen, QPixmap

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.markers import class_marker
from neuropad.engine.surfaces.axes import Range, padded
from neuropad.gui.kit import theme
from neuropad.gui.plotting.legend import Shape, paint_symbol
from neuropad.gui.plotting.pictures import ink_image, paint_picture
from neuropad.gui.plotting.shading import class_inks, image_of, pixels_of

ToPixels = Callable[[Floats], Floats]  # for places of shape (..., 2)
Style = tuple[Shape, str] | tuple[Shape, str, int]  # the last is a class's marker
APART = 1.5  # thumbnails' sides between their centres, so that the points still show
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
        # Short segments that only just meet look dashed, so thin solid ones overlap a little.
        overlap = self.width <= 1.5 and self.opacity == 1 and not self.dashed
        cap = Qt.PenCapStyle.SquareCap if overlap else Qt.PenCapStyle.FlatCap
        painter.setPen(QPen(colour, width, style, cap))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.drawLines(*lines.drawargs())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


@dataclass(frozen=True, eq=False)
class Band:
    """The area between two curves."""

    across: Floats
    low: Floats
    high: Floats
    colour: str

    def paint(self, painter: QPainter, to_pixels: ToPixels) -> None:
        lower, upper = (np.column_stack([self.across, each]) for each in (self.low, self.high))
        outline = to_pixels(np.concatenate([lower, upper[::-1]])).clip(-FAR, FAR)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(arrayToQPath(*outline.T), QColor(self.colour))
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
        if _is_vector(painter):
            # SVG would squeeze the whole atlas of stamps into each mark.
            kinds = np.broadcast_to(self.kinds, len(self.places))
            for (x, y), kind in zip(to_pixels(self.places).clip(-FAR, FAR), kinds, strict=True):
                shape, colour, *marker = self.styles[int(kind)]
                at, radius = QPointF(x, y), self.radius * colours.scale
                paint_symbol(painter, shape, colour, at, radius, *marker)
            return
        atlas = _stamps(self.styles, self.radius * colours.scale, density, colours)
        size = atlas.height()
        stamps = PrimitiveArray(QPainter.PixmapFragment, 10)
        stamps.resize(len(self.places))
        fields = stamps.ndarray()  # centre, source rectangle, scale, rotation, opacity
        fields[:] = (0, 0, 0, 0, size, size, 1 / density, 1 / density, 0, 1)
        # A plot may start between two pixels, and a stamp that does so is blurred.
        origin = np.array(painter.transform().map(QPointF()).toTuple())
        pixels = to_pixels(self.places).clip(-FAR, FAR) + origin
        fields[:, :2] = np.rint(pixels * density) / density - origin
        fields[:, 2] = size * self.kinds
        painter.drawPixmapFragments(*stamps.drawargs(), atlas)  # type: ignore[call-arg]


@dataclass(frozen=True, eq=False)
class Thumbnails:
    """As many of the points' pictures as lie apart, the earlier ones first. Zooming shows more."""

    places: Floats
    pictures: Floats  # as ink
    inks: tuple[str, ...]
    kinds: Ints  # each one's position in `inks`
    first: Ints  # the points that are shown whatever their turn
    within: tuple[Range, ...]

    def laid_out(self, to_pixels: ToPixels) -> list[tuple[int, QRectF]]:
        """Each point that is shown, with its box."""
        view = np.sort(to_pixels(np.array(self.within).T), axis=0)
        side = theme.current().px(np.clip(np.ptp(view, axis=0).min() / 14, 18, 32))
        pixels, found = to_pixels(self.places), []
        is_free = ((pixels > view[0] + side / 2) & (pixels < view[1] - side / 2)).all(axis=1)
        waiting = self.first.tolist()
        while is_free.any():
            point = waiting.pop() if waiting else int(is_free.argmax())
            left, top = (pixels[point] - side / 2).clip(-FAR, FAR).tolist()
            found.append((point, QRectF(left, top, side, side)))
            is_free &= np.abs(pixels - pixels[point]).max(axis=1) > APART * side
        return found

    def paint(self, painter: QPainter, to_pixels: ToPixels) -> None:
        colours = theme.current()
        for point, box in self.laid_out(to_pixels):
            frame = colours.selection if point in self.first else self.inks[self.kinds[point]]
            paint_picture(painter, ink_image(self.pictures[point], colours), box, frame)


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


@dataclass(frozen=True, eq=False)
class Tags:
    """Names on small plates, each beside its mark. One that would cover another is left out."""

    places: Floats
    names: Sequence[str]
    styles: tuple[Style, ...]
    within: tuple[Range, ...]  # the view's limits, inside which they are kept

    def paint(self, painter: QPainter, to_pixels: ToPixels) -> None:
        colours, font, taken = theme.current(), painter.font().toString(), list[QRectF]()
        (left, top), (right, bottom) = np.sort(to_pixels(np.array(self.within).T), axis=0).tolist()
        density, places = painter.device().devicePixelRatioF(), to_pixels(self.places).tolist()
        for (x, y), name, style in zip(places, self.names, self.styles, strict=True):
            plate = _plate(name, style, font, density, colours)
            width, height = plate.deviceIndependentSize().toTuple()
            x = max(min(x - width / 2, right - width - 2), left + 2)
            y = max(min(y - height / 2, bottom - height - 2), top + 2)
            box = QRectF(round(x), round(y), width, height)
            if not any(map(box.intersects, taken)):
                taken.append(box)
                if _is_vector(painter):
                    _paint_plate(painter, box, name, style)
                else:
                    painter.drawPixmap(box.topLeft(), plate)


@dataclass(frozen=True, eq=False)
class Faded:
    layers: Sequence["Layer"]
    opacity: float
    moved: Callable[[Floats], Floats] = np.asarray  # from their places to the view's

    def paint(self, painter: QPainter, to_pixels: ToPixels) -> None:
        painter.setOpacity(self.opacity)
        for layer in self.layers:
            layer.paint(painter, lambda places: to_pixels(self.moved(places)))
        painter.setOpacity(1)


Layer = Picture | Strokes | Band | Marks | Thumbnails | Lettering | Tags | Faded


def _is_vector(painter: QPainter) -> bool:
    return painter.paintEngine().type() in (QPaintEngine.Type.SVG, QPaintEngine.Type.Pdf)


@lru_cache(maxsize=128)
def _plate(name: str, style: Style, font: str, density: float, colours: theme.Theme) -> QPixmap:
    face = QFont()
    face.fromString(font)
    width = QFontMetrics(face).horizontalAdvance(_shortened(name, QFontMetrics(face)))
    box = QRectF(0, 0, width + colours.px(22) + 2, colours.px(16) + 2)
    plate = QPixmap((box.size() * density).toSize())
    plate.setDevicePixelRatio(density)
    plate.fill(Qt.GlobalColor.transparent)
    with QPainter(plate) as painter:
        painter.setFont(face)
        _paint_plate(painter, box, name, style)
    return plate


def _shortened(name: str, metrics: QFontMetrics) -> str:
    longest = theme.current().px(84)
    return metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, longest)


def _paint_plate(painter: QPainter, box: QRectF, name: str, style: Style) -> None:
    colours, metrics, plate = theme.current(), painter.fontMetrics(), box.adjusted(1, 1, -1, -1)
    shape, colour, *marker = style
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(colours.line), 1))
    painter.setBrush(QColor(colours.panel))
    painter.drawRoundedRect(plate, plate.height() / 2, plate.height() / 2)
    middle = QPointF(plate.left() + colours.px(9), plate.center().y())
    paint_symbol(painter, shape, colour, middle, 4 * colours.scale, *marker)
    painter.setPen(QColor(colours.text))
    start = middle + QPointF(colours.px(7), metrics.capHeight() / 2)
    painter.drawText(start, _shortened(name, metrics))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


@lru_cache(maxsize=16)
def _stamps(
    styles: tuple[Style, ...], radius: float, density: float, colours: theme.Theme
) -> QPixmap:
    """One square for each style, side by side."""
    size = 2 * ceil(
        (radius * (1.5 if any(any(each[2:]) for each in styles) else 1) + 1.5) * density
    )
    atlas = QPixmap(size * len(styles), size)
    atlas.fill(Qt.GlobalColor.transparent)
    with QPainter(atlas) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(density, density)
        for place, (shape, colour, *marker) in enumerate(styles):
            centre = QPointF(place + 0.5, 0.5) * (size / density)
            paint_symbol(painter, shape, colour, centre, radius, *marker)
    return atlas


def class_styles(count: int, colours: theme.Theme) -> tuple[tuple[Shape, str, int], ...]:
    """The mark of each of so many classes: its own colour and, past two, its own shape."""
    inks = class_inks(count, colours)
    return tuple(("dot", ink, class_marker(place, count)) for place, ink in enumerate(inks))


def class_curve(
    places: Floats, place: int, count: int, colours: theme.Theme, width: float = 1.8
) -> list[Layer]:
    """A line for one of so many classes, with its mark at a few spots that are its own."""
    style = class_styles(count, colours)[place]
    spots = ((np.arange(3) + (place + 0.5) / count) / 3 * len(places)).astype(np.intp)
    return [Strokes(joined(places), style[1], width), Marks(places[spots], (style,), 4.0)]


def grid_picture(colours: Floats, limits: tuple[Range, ...]) -> Picture:
    """Each pixel is centred on its place of the grid."""
    edges = (padded(*each, 0.5 / (n - 1)) for each, n in zip(limits, colours.shape, strict=False))
    return Picture(image_of(pixels_of(colours)), tuple(edges))
