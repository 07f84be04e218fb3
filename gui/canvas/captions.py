"""The caption over each layer, which is also the handle that selects, resizes and wires it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from statistics import median

from PySide6.QtCore import QLineF, QPointF, QRectF

from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.gui.canvas.camera import Camera
from neuropad.gui.canvas.diagram import Diagram
from neuropad.gui.canvas.paint_context import PaintContext, font, tint
from neuropad.gui.kit import theme

SIZE = 12
BUTTON = 19
REACH = 100  # from the middle of the widest caption


@dataclass(frozen=True)
class Caption:
    layer: list[int]
    kind: Kind
    text: str
    rect: QRectF
    resizes: bool

    @property
    def parts(self) -> dict[str, QRectF]:
        """Its buttons and its dot, by name."""
        rect, side = self.rect, theme.current().px(BUTTON)
        parts = {}
        if self.kind is not Kind.OUTPUT:
            parts["port"] = QRectF(rect.right() - 2, rect.top(), side - 4, rect.height())
        if self.resizes:
            parts["−"] = QRectF(rect.left(), rect.top(), side, rect.height())
            parts["+"] = QRectF(rect.right() - side - 2, rect.top(), side, rect.height())
        return parts

    def part_at(self, pixel: QPointF) -> str | None:
        found = next((name for name, rect in self.parts.items() if rect.contains(pixel)), None)
        return found or ("text" if self.rect.contains(pixel) else None)


def captions(
    diagram: Diagram, camera: Camera, layers: Sequence[list[int]], right: float
) -> list[Caption]:
    """Left to right. Where they are short of room they get shorter, and at last are left out."""
    px, metrics = theme.current().px, font(SIZE)[1]
    middles = [median(diagram.positions[each][0] for each in layer) for layer in layers]
    xs = [x * camera.across + camera.x for x in middles]
    stops = [-inf, *sorted(set(xs)), inf]
    found: list[Caption] = []
    for x, layer in sorted(zip(xs, layers, strict=True)):
        if not -px(REACH) < x < right + px(REACH) or (found and x < found[-1].rect.right()):
            continue
        neurons = [diagram.network[each] for each in layer]
        kind, place = neurons[0].kind, bisect_left(stops, x)
        room = min(x - stops[place - 1], stops[place + 1] - x) - px(14)
        is_ensemble = len({neuron.member for neuron in neurons}) > 1
        resizes = kind is Kind.HIDDEN and not is_ensemble
        extra = 2 * px(BUTTON) + 4 if resizes else px(16)
        texts = _texts(neurons)
        if is_ensemble:
            texts = [f"Ensemble · average of {len(diagram.network.members)}", "Ensemble"]
        text = next((t for t in texts if metrics.horizontalAdvance(t) + extra <= room), texts[-1])
        width = metrics.horizontalAdvance(text) + extra
        rect = QRectF(x - width / 2, px(5), width, px(22))
        if not found or found[-1].rect.right() < rect.left():
            found.append(Caption(layer, kind, text, rect, resizes))
    return found


def _texts(neurons: Sequence[Neuron]) -> list[str]:
    kind, plural = neurons[0].kind, "s" * (len(neurons) > 1)
    if kind is Kind.INPUT:
        return [f"Input{plural}"]
    activations = {neuron.activation for neuron in neurons}
    activation = activations.pop().label if len(activations) == 1 else "mixed"
    if kind is Kind.HIDDEN and all(neuron.cell for neuron in neurons):
        return [f"Filters · {activation}", "Filters"]
    if kind is Kind.HIDDEN:
        return [f"Hidden · {activation}", activation]
    return [f"Output{plural} · {activation}", f"Output{plural}"]


def paint(frame: PaintContext, shown: Sequence[Caption], pointer: QPointF | None) -> None:
    colours, painter = frame.colours, frame.painter
    for caption in shown:
        part = caption.part_at(pointer) if pointer else None
        chosen = frame.view.neurons.issuperset(caption.layer)
        radius = caption.rect.height() / 2
        frame.style(
            colours.line if part else None, 1, colours.hover if part else tint(colours.panel, 0.9)
        )
        painter.drawRoundedRect(caption.rect, radius, radius)
        frame.write(
            caption.rect, caption.text, SIZE, colours.selection if chosen else colours.muted
        )
        frame.taken.append(caption.rect)
        for name, rect in caption.parts.items():
            centre, arm = rect.center(), colours.px(4)
            if name == "port" and part:
                frame.style(colours.text, 1.1, colours.accent if part == name else colours.panel)
                painter.drawEllipse(centre, arm + 1, arm + 1)
            elif name != "port" and frame.on_screen:
                frame.style(
                    colours.link if part == name else colours.muted, 1.8 if part == name else 1.2
                )
                for step in (QPointF(arm, 0), QPointF(0, arm))[: 1 + (name == "+")]:
                    painter.drawLine(QLineF(centre - step, centre + step))
