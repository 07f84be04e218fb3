"""One painting of the canvas: what all its painters share, and the tags that they all write."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from functools import cache, lru_cache
from math import ceil

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPaintEngine, QPainter, QPen
from PySide6.QtWidgets import QApplication

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number
from neuropad.engine.project.project import Project
from neuropad.gui.canvas.camera import Camera
from neuropad.gui.canvas.diagram import Diagram, Node
from neuropad.gui.canvas.feedback import Feedback
from neuropad.gui.kit import theme
from neuropad.gui.session.view_state import ViewState

Align = Qt.AlignmentFlag
CENTRE = Align.AlignCenter


@cache
def _font(pixels: int, bold: bool) -> tuple[QFont, QFontMetricsF]:
    font = QApplication.font()
    font.setPixelSize(pixels)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font, QFontMetricsF(font)


def font(size: float, bold: bool = False) -> tuple[QFont, QFontMetricsF]:
    return _font(theme.current().px(size), bold)


@lru_cache(maxsize=2048)
def _elided(text: str, pixels: int, bold: bool, width: int) -> str:
    line = " ".join(text.split())
    return _font(pixels, bold)[1].elidedText(line, Qt.TextElideMode.ElideMiddle, width)


@cache
def _unclipped(align: Align) -> int:
    return align.value | Qt.TextFlag.TextDontClip.value


@lru_cache(maxsize=256)
def _pen(colour: str, width: float) -> QPen:
    return QPen(QColor(colour), width)


@cache
def blend(colour: str, ground: str, share: float) -> str:
    """Opaque, which is quicker to paint than a tint and hides what lies under it."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(ground[1:]), strict=True)
    return "#" + bytes(round(under + (over - under) * share) for over, under in pairs).hex()


def tint(colour: str, alpha: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(alpha)
    return made


def padded(rect: QRectF, by: float) -> QRectF:
    return rect.adjusted(-by, -by, by, by)


def brief(value: float) -> str:
    """A signed number short enough for a tag."""
    if 0.095 <= abs(value) < 10:
        return f"{value:+.2f}".replace("-", "−")
    return number(value, 3 if abs(value) >= 10 else 1 + (abs(value) >= 0.01), signed=True)


@dataclass
class PaintContext:
    painter: QPainter
    area: QRectF
    colours: theme.Theme
    project: Project
    view: ViewState
    diagram: Diagram
    camera: Camera
    feedback: Feedback
    is_training: bool = False
    taken: list[QRectF] = field(default_factory=list)  # what a tag must not cover
    gradient: Floats | None = None  # of each parameter, if it is shown in place of its value
    bright: Set[int] | None = None  # if given, the other neurons are dimmed

    @property
    def zoom(self) -> float:
        """As the user sees it: presentation mode's enlargement does not count."""
        return self.camera.zoom / self.colours.scale

    @property
    def on_screen(self) -> bool:
        """False when the canvas is being rendered into a drawing or a document."""
        return self.painter.paintEngine().type() == QPaintEngine.Type.Raster

    def sign(self, value: float) -> str:
        return self.colours.positive if value >= 0 else self.colours.negative

    def shown_weight(self, place: int) -> float:
        """Scaled beside a spotlight, whose values are."""
        original = self.view.original_units and not self.view.spotlight
        return float((self.project.original_weights if original else self.project.weights)[place])

    def shown_number(self, place: int) -> float:
        """What is written on a connection or under a neuron."""
        return self.shown_weight(place) if self.gradient is None else float(self.gradient[place])

    def is_dimmed(self, node: Node) -> bool:
        return self.bright is not None and node.ids.isdisjoint(self.bright)

    def style(
        self, line: str | QColor | None, width: float = 1, fill: str | QColor | None = None
    ) -> None:
        if isinstance(line, str):
            self.painter.setPen(_pen(line, width))
        else:
            self.painter.setPen(QPen(line, width) if line else Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)

    def dashed(self, line: str | QColor, width: float = 1, fill: QColor | None = None) -> None:
        self.style(None, fill=fill)
        self.painter.setPen(QPen(QColor(line), width, Qt.PenStyle.DashLine))

    def write(
        self,
        rect: QRectF,
        text: str,
        size: float = 12,
        colour: str = "",
        align: Align = CENTRE,
        bold: bool = False,
    ) -> None:
        """One line, shortened in the middle if it does not fit."""
        pixels = self.colours.px(size)
        self.painter.setFont(_font(pixels, bold)[0])
        self.painter.setPen(_pen(colour or self.colours.text, 1))
        line = _elided(text, pixels, bold, ceil(rect.width()) + 1)
        self.painter.drawText(rect, _unclipped(align), line)

    def tag_rect(self, text: str, centre: QPointF, size: float = 10.5) -> QRectF:
        width = font(size)[1].horizontalAdvance(text) + self.colours.px(size)
        rect = QRectF(0, 0, width, self.colours.px(size + 4.5))
        rect.moveCenter(centre)
        return rect

    def tag(
        self,
        rect: QRectF,
        text: str,
        colour: str,
        size: float = 10.5,
        solid: bool = False,
        square: bool = False,
    ) -> None:
        """Only a gradient's is square."""
        self.style(colour, 1, colour if solid else self.colours.panel)
        radius = 1 if square else rect.height() / 2
        self.painter.drawRoundedRect(rect, radius, radius)
        self.write(rect, text, size, self.colours.panel if solid else "")
        self.taken.append(rect)

    def free_rect(self, text: str, centres: Iterable[QPointF], size: float = 10.5) -> QRectF | None:
        """A tag's place at the first of these centres where it would cover nothing."""
        rect = self.tag_rect(text, QPointF(), size)
        for centre in centres:
            rect.moveCenter(centre)
            if self.area.contains(rect) and not any(map(padded(rect, 1).intersects, self.taken)):
                return rect
        return None
