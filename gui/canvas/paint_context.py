"""One painting of the canvas: what all its painters share, and the tags that they all write."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPaintEngine, QPainter, QPen
from PySide6.QtWidgets import QApplication

from neuropad.engine.base.formatting import number
from neuropad.engine.project.project import Project
from neuropad.gui.canvas.camera import Camera
from neuropad.gui.canvas.diagram import Diagram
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
    taken: list[QRectF] = field(default_factory=list)  # what a tag must not cover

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

    def style(
        self, line: str | QColor | None, width: float = 1, fill: str | QColor | None = None
    ) -> None:
        self.painter.setPen(QPen(QColor(line), width) if line else Qt.PenStyle.NoPen)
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
        face, metrics = font(size, bold)
        self.painter.setFont(face)
        self.painter.setPen(QColor(colour or self.colours.text))
        line = metrics.elidedText(
            " ".join(text.split()), Qt.TextElideMode.ElideMiddle, rect.width() + 1
        )
        self.painter.drawText(rect, align | Qt.TextFlag.TextDontClip, line)

    def tag_rect(self, text: str, centre: QPointF, size: float = 10.5) -> QRectF:
        width = font(size)[1].horizontalAdvance(text) + self.colours.px(size)
        rect = QRectF(0, 0, width, self.colours.px(size + 4.5))
        rect.moveCenter(centre)
        return rect

    def tag(
        self, rect: QRectF, text: str, colour: str, size: float = 10.5, solid: bool = False
    ) -> None:
        self.style(colour, 1, colour if solid else self.colours.panel)
        self.painter.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2)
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
