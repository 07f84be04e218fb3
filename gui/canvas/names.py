"""Painting the names of neurons, and the room that they need."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF

from neuropad.engine.base.abbreviation import Abbreviator
from neuropad.engine.network.mosaics import Raster
from neuropad.engine.network.neuron import Kind
from neuropad.gui.canvas import members
from neuropad.gui.canvas.diagram import Diagram, Node
from neuropad.gui.canvas.paint_context import PaintContext, font, tint
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import LEFT, RIGHT

LONGEST = 170
LONGEST_ABOVE = 130  # a lone output's, which takes room from both sides
DIMMED = 0.5  # the opacity of words
SMALLEST_TYPE = 7
TYPE_SHARE = 0.85  # of a small neuron's height
RIM_FROM = 22  # pixels; a smaller neuron would be hidden by a name on its rim


def margins(diagram: Diagram, width: float) -> tuple[float, float]:
    """The pixels that names need to the left and to the right of the neurons."""
    px, measure = theme.current().px, font(_type_size(diagram), bold=True)[1].horizontalAdvance

    def margin(kind: Kind) -> float:
        nodes = [node for node in diagram.nodes if node.kind is kind][:100]
        needs = (
            measure(_beside(diagram, node))
            or min(measure(node.label), px(LONGEST_ABOVE)) / 2 - px(20)
            for node in nodes
        )
        return max(min(max(needs, default=0), px(LONGEST), width / 4) + px(20), px(50))

    return margin(Kind.INPUT), margin(Kind.OUTPUT)


def paint(frame: PaintContext, placed: Sequence[tuple[Node, QRectF]], row: int | None) -> None:
    """Of these nodes, at these places on screen. The pixels say which `row` they show."""
    texts = [_beside(frame.diagram, node) or node.label for node, _ in placed]
    among = {
        kind: _abbreviator(
            tuple(text for (n, _), text in zip(placed, texts, strict=True) if n.kind is kind)
        )
        for kind in Kind
    }
    for (node, rect), text in zip(placed, texts, strict=True):
        frame.painter.setOpacity(DIMMED if frame.is_dimmed(node) else 1)
        if node.is_member:
            members.paint_name(frame, node, rect)
        elif node.cells:
            _paint_under(frame, node, rect, row)
        elif node.kind is Kind.HIDDEN:
            _paint_on(frame, node, rect, among[node.kind])
        else:
            _paint_outside(frame, node, rect, text, among[node.kind])
    frame.painter.setOpacity(1)


def paint_sought(frame: PaintContext) -> None:
    """The name of the neuron that other panels are speaking of, where it is folded or too small."""
    spotlight, chosen = frame.view.spotlight, frame.view.neurons
    sought = spotlight.neuron if spotlight else min(chosen) if len(chosen) == 1 else None
    if not (sought and (node := frame.diagram.node_of.get(sought))):
        return
    rect = frame.camera.rect(node.rect)
    least = RIM_FROM if node.kind is Kind.HIDDEN else SMALLEST_TYPE / TYPE_SHARE
    if node.is_fold or (rect.height() < least and not node.shape.name):
        rect = frame.camera.rect(frame.diagram.rect_of(sought)) if node.pile[0].cell else rect
        name = frame.diagram.network[sought].label
        tag = frame.tag_rect(name, rect.center(), 11)
        tag.moveBottom(rect.top() - 2)
        frame.tag(tag, name, frame.colours.selection, 11)


def _beside(diagram: Diagram, node: Node) -> str:
    """What is written left of an input or right of an output. A lone output's name is above it."""
    first = node.pile[0]
    if node.cells or node.kind is Kind.HIDDEN:
        return ""
    if node.kind is Kind.INPUT:
        return node.label
    if len(diagram.network.layers[-1]) == 1:
        return ""
    return first.name or (first.feature and first.feature.detail) or first.label


def _type_size(diagram: Diagram) -> float:
    return 13 if len(diagram.nodes) <= 24 else 12


def _paint_under(frame: PaintContext, node: Node, rect: QRectF, row: int | None) -> None:
    px = frame.colours.px
    under = QRectF(rect.center().x() - px(70), rect.bottom() + 2, px(140), px(18))
    words = node.label
    if isinstance(node.pile, Raster) and node.kind is Kind.HIDDEN:
        words += " and maps" * (len(node.pile.maps) > 1)
        network = frame.diagram.network
        if len(node.pile) < len(network.layers[network.depths[node.id]]):  # others stand under it
            under.moveCenter(rect.center())
            under.moveRight(rect.left() - px(4))
            frame.write(under, words, 10, align=RIGHT)
            return
    frame.write(under, words, 12, bold=True)
    if row is not None and node.kind is Kind.INPUT and isinstance(node.pile, Raster):
        frame.write(under.translated(0, px(15)), f"row {row + 1:,}", 11, frame.colours.muted)
    frame.taken.append(under)


def _paint_on(frame: PaintContext, node: Node, rect: QRectF, among: Abbreviator) -> None:
    """In its capsule, or on its rim, because the bias of the neuron above takes the gap."""
    colours, side = frame.colours, rect.height()
    if node.shape.name:
        size, margin = node.shape.type * side / colours.scale, node.shape.type * side / 3
        room = QRectF(
            rect.left() + side + margin, rect.top(), node.shape.name * side - margin, side
        )
        name = _fitted(among, node.label, round(room.width()), size, colours.scale)
        frame.write(room.adjusted(0, 0, side, 0), name, size, align=LEFT, bold=True)
    elif side >= RIM_FROM:
        size = 10 if side >= colours.px(44) else 9
        name = _fitted(among, node.label, colours.px(100), size, colours.scale)
        rim = frame.tag_rect(name, QPointF(rect.center().x(), rect.top() + 2), size)
        frame.tag(rim, name, colours.line, size)


def _paint_outside(
    frame: PaintContext, node: Node, rect: QRectF, text: str, among: Abbreviator
) -> None:
    colours, first, px = frame.colours, node.pile[0], frame.colours.px
    size = min(_type_size(frame.diagram), TYPE_SHARE * rect.height() / colours.scale)
    size += max(4 * (frame.zoom - 1), 0)
    if size * colours.scale < SMALLEST_TYPE:
        return
    is_above = not _beside(frame.diagram, node)
    longest = min(px(LONGEST_ABOVE if is_above else LONGEST), frame.area.width() / 4)
    text = _fitted(among, text, round(longest * max(frame.zoom, 1)), size, colours.scale)
    width, gap = font(size, True)[1].horizontalAdvance(text) + 1, px(9)
    box, align = QRectF(0, 0, width, px(size + 3)), RIGHT if node.kind is Kind.INPUT else LEFT
    box.moveCenter(rect.center())
    if is_above:
        box.moveBottom(rect.top() - px(2))
        frame.style(None, fill=tint(colours.panel, 0.8))
        frame.painter.drawRoundedRect(box.adjusted(-2, 1, 2, -1), 4, 4)
    elif node.kind is Kind.INPUT:
        box.moveRight(rect.left() - gap)
    else:
        box.moveLeft(rect.right() + gap)
    colour = colours.text if first.feature or first.name else colours.muted
    frame.write(box, text, size, colour, align, bold=True)
    frame.taken.append(box)


@lru_cache(maxsize=16)
def _abbreviator(names: tuple[str, ...]) -> Abbreviator:
    return Abbreviator(names)


@lru_cache(maxsize=1024)
def _fitted(among: Abbreviator, name: str, width: int, size: float, scale: float) -> str:
    """`scale` is the theme's, on which the font depends."""
    measure = font(size, bold=True)[1].horizontalAdvance
    return among.fitted(name, lambda text: measure(text) <= width + 1)
