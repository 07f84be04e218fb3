"""Painting neurons and folds, each with its live picture, its bias and its name."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.formatting import number
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.layout import CELL
from neuropad.engine.network.neuron import Kind
from neuropad.gui.canvas.diagram import Diagram, Node
from neuropad.gui.canvas.paint_context import PaintContext, brief, font, padded, tint
from neuropad.gui.canvas.thumbnails import NeuronPictures
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import LEFT, RIGHT

ROUNDNESS = {Kind.INPUT: 0.11, Kind.HIDDEN: 0.5, Kind.OUTPUT: 0.26}  # radius over width
LONGEST_LABEL = 170
DIMMED = 0.7
MOST_DETAILED = 500  # in view at once


def outline(painter: QPainter, kind: Kind, rect: QRectF) -> None:
    radius = ROUNDNESS[kind] * rect.width()
    painter.drawRoundedRect(rect, radius, radius)


def side_label(diagram: Diagram, node: Node) -> str:
    """What is written left of an input or right of an output. A lone output's name is above it."""
    first = node.pile[0]
    if node.cells or node.kind is Kind.HIDDEN:
        return ""
    if node.kind is Kind.INPUT:
        return node.label
    if len(diagram.network.layers[-1]) == 1:
        return ""
    return (
        first.feature.detail
        if not first.name and first.feature and first.feature.detail
        else first.label
    )


def label_margins(diagram: Diagram, width: float) -> tuple[float, float]:
    """The pixels that names need to the left and to the right of the neurons."""
    px, metrics = theme.current().px, font(_label_size(diagram), bold=True)[1]

    def margin(kind: Kind) -> float:
        nodes = [node for node in diagram.nodes if node.kind is kind][:100]
        needs = (
            metrics.horizontalAdvance(side_label(diagram, n))
            or metrics.horizontalAdvance(n.label) / 2 - px(20)
            for n in nodes
        )
        return max(min(max(needs, default=0), px(LONGEST_LABEL), width / 4) + px(22), px(50))

    return margin(Kind.INPUT), margin(Kind.OUTPUT)


def _label_size(diagram: Diagram) -> float:
    return 13 if len(diagram.nodes) <= 24 else 11


def paint(
    frame: PaintContext,
    pictures: NeuronPictures,
    bright: Collection[int] | None,
    hovered: Node | None,
) -> None:
    """Neurons outside `bright`, if it is given, are dimmed."""
    camera, seen = frame.camera, padded(frame.area, LONGEST_LABEL)
    area = QRectF(camera.under(seen.topLeft()), camera.under(seen.bottomRight()))
    if len(places := frame.diagram.places_in(area)) > MOST_DETAILED:
        _paint_crowd(frame, places, bright)
        return
    placed = [(node, camera.rect(node.rect)) for node in frame.diagram.nodes_in(area)]
    for node, rect in placed:
        _paint_body(frame, node, rect, pictures)
        faded = all(neuron.muted for neuron in node.pile)
        if faded or (bright is not None and node.ids.isdisjoint(bright)):
            frame.style(None, fill=tint(frame.colours.panel, DIMMED))
            _shape(frame, node, padded(rect, 1.5))
        _paint_rings(frame, node, rect)
        if node.kind is not Kind.OUTPUT and (rect.height() >= 16 or node is hovered):
            _paint_port(
                frame, frame.camera.point(node.port), hovered is not None and hovered.id == node.id
            )
        frame.taken.append(rect)
    for node, rect in placed:
        _paint_bias(frame, node, rect)
        _paint_name(frame, node, rect, pictures)
        _paint_state(frame, node, rect, pictures)


def _paint_crowd(frame: PaintContext, places: Ints, bright: Collection[int] | None) -> None:
    """So many that each is a speck, and is drawn as a plain box."""
    diagram, colours = frame.diagram, frame.colours
    muted = [neuron.id for neuron in diagram.network.neurons if neuron.muted]
    inks = np.full(len(diagram.nodes), 0 if bright is None else 1)
    marked = (bright or (), muted, frame.view.neurons, frame.feedback.aimed)
    for ink, ids in enumerate(marked):
        inks[diagram.places_of(ids)] = ink
    verdict = colours.danger if frame.feedback.refused else colours.good
    frame.painter.save()
    frame.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for ink, colour in enumerate((colours.muted, colours.line, colours.selection, verdict)):
        corners = frame.camera.points(diagram.boxes[places[inks[places] == ink]].reshape(-1, 2, 2))
        corners[:, 1] -= corners[:, 0]
        frame.style(None, fill=colour)
        frame.painter.drawRects([QRectF(*box) for box in corners.reshape(-1, 4).tolist()])
    frame.painter.restore()


def _shape(frame: PaintContext, node: Node, rect: QRectF) -> None:
    if node.cells:
        frame.painter.drawRoundedRect(rect, 8 * frame.camera.zoom, 8 * frame.camera.zoom)
    else:
        outline(frame.painter, node.kind, rect)


def _paint_body(frame: PaintContext, node: Node, rect: QRectF, pictures: NeuronPictures) -> None:
    colours, painter, first = frame.colours, frame.painter, node.pile[0]
    width = min(1.4, 0.6 + frame.zoom) * colours.scale
    if node.cells:
        frame.style(colours.text, width, colours.field)
        _shape(frame, node, rect)
        _paint_cells(frame, node, rect, pictures)
        return
    if node.is_fold:  # a stack
        for depth in (2, 1):
            frame.style(colours.muted, 1, colours.field)
            shift = depth * max(4 * frame.camera.zoom, 1.5)
            _shape(frame, node, rect.translated(-shift, -shift))
    spotlight = frame.view.spotlight
    value = spotlight.values.get(first.id) if spotlight and not node.is_fold else None
    image = None if spotlight or node.is_fold else pictures.images.get(first.id)
    frame.style(None, fill=colours.panel if spotlight else colours.field)
    _shape(frame, node, rect)
    if image is not None:
        paint_picture(frame, image, node.kind, rect)
    fill = tint(frame.sign(value), 0.4 * min(abs(value), 1)) if value else None
    # On the way back, only the neurons that feed the one in hand still show their values.
    blamed = (
        spotlight and spotlight.backward and (first.id, spotlight.neuron) not in spotlight.flows
    )
    if blamed and value is not None:
        fill = tint(colours.selection, 0.16)
    if node.kind is not Kind.HIDDEN and not first.feature:
        frame.dashed(colours.muted, width)
    else:
        frame.style(colours.text, width, fill)
    _shape(frame, node, rect)
    size = max(9, min(13 * frame.zoom, 20))
    if value is not None and rect.width() >= 20:
        text = number(value, 3 if rect.width() > 44 and abs(value) >= 0.1 else 2)
        snug = size * (rect.width() - 12) / font(size, True)[1].horizontalAdvance(text)
        if snug < 8 and abs(value) < 0.001:  # too long to read, and the table has it in full
            text, snug = "≈0", size
        frame.write(padded(rect, 12), text, max(min(size, snug), 7), bold=True)
        if blamed and frame.zoom >= 0.75:
            frame.write(rect.translated(0, 0.25 * rect.height()), "δ", 9, colours.selection)
    elif node.is_fold and rect.width() >= 15:
        frame.write(padded(rect, 8), str(len(node.pile)), size, colours.muted)
    elif image is None and node.kind is Kind.HIDDEN and not first.name and rect.width() >= 26:
        frame.write(rect, first.label, size - 1, colours.muted)
    painter.setBrush(Qt.BrushStyle.NoBrush)


def _paint_cells(frame: PaintContext, node: Node, rect: QRectF, pictures: NeuronPictures) -> None:
    assert node.cells
    step, spotlight = CELL * frame.camera.zoom, frame.view.spotlight
    if step < 3:
        return
    cell = QRectF(rect.left() + 0.32 * step, rect.top() + 0.32 * step, 0.86 * step, 0.86 * step)
    places = (divmod(place, node.cells[0]) for place in range(len(node.pile)))
    spots = [cell.translated(across * step, down * step) for down, across in places]
    blank = []  # drawn in one call, as each call must win the GIL back from the views' threads
    for neuron, spot in zip(node.pile, spots, strict=True):
        image = None if spotlight or neuron.muted else pictures.images.get(neuron.id)
        if image is not None:
            frame.painter.drawImage(spot, image)
        elif spotlight and (value := spotlight.values.get(neuron.id)):
            frame.painter.fillRect(spot, tint(frame.sign(value), 0.15 + 0.85 * min(abs(value), 1)))
        else:
            blank.append(spot)
    frame.style(None, fill=frame.colours.line)
    frame.painter.drawRects(blank)
    for neuron, spot in zip(node.pile, spots, strict=True):
        if not spotlight and neuron.id in pictures.ailments:
            frame.style(frame.colours.danger, 1.5)
            frame.painter.drawLine(spot.bottomLeft(), spot.topRight())


def paint_picture(frame: PaintContext, image: QImage, kind: Kind, rect: QRectF) -> None:
    pixels = 64 if rect.width() * frame.painter.device().devicePixelRatioF() <= 72 else 192
    frame.painter.drawImage(rect, _cut_out(_Picture(image), kind, pixels))


class _Picture:
    """An image as the key of a cache."""

    def __init__(self, image: QImage) -> None:
        self.image = image

    def __hash__(self) -> int:
        return self.image.cacheKey()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Picture) and other.image.cacheKey() == self.image.cacheKey()


@lru_cache(maxsize=256)
def _cut_out(picture: _Picture, kind: Kind, pixels: int) -> QImage:
    """The picture in its neuron's shape. A clip would have jagged edges, and be lost in SVG."""
    cut = QImage(pixels, pixels, QImage.Format.Format_ARGB32_Premultiplied)
    cut.fill(0)
    smooth = Qt.TransformationMode.SmoothTransformation
    with QPainter(cut) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QBrush(picture.image.scaled(pixels, pixels, mode=smooth)))
        outline(painter, kind, QRectF(cut.rect()))
    return cut


def _paint_rings(frame: PaintContext, node: Node, rect: QRectF) -> None:
    colours, feedback, spotlight = frame.colours, frame.feedback, frame.view.spotlight
    worked_out = spotlight is not None and spotlight.neuron in node.ids
    if not node.ids.isdisjoint(feedback.aimed):
        frame.style(colours.danger if feedback.refused else colours.good, 3)
        _shape(frame, node, padded(rect, 3))
    elif feedback.lit and not node.ids.isdisjoint(feedback.lit):
        frame.style(tint(colours.good, 0.45), 3)
        _shape(frame, node, padded(rect, 3))
    if worked_out:
        frame.style(tint(colours.selection, 0.25), 7)
        _shape(frame, node, padded(rect, 4))
    if worked_out or not node.ids.isdisjoint(frame.view.neurons):
        frame.style(colours.selection, (3 if rect.width() > 24 else 2) * colours.scale)
        _shape(frame, node, rect)


def _paint_port(frame: PaintContext, centre: QPointF, hovered: bool) -> None:
    colours = frame.colours
    radius = (6 if hovered else max(2, min(4.2 * frame.zoom + 0.6, 4.6))) * colours.scale
    frame.style(colours.text, 1.1, colours.accent if hovered else colours.panel)
    frame.painter.drawEllipse(centre, radius, radius)


def _paint_bias(frame: PaintContext, node: Node, rect: QRectF) -> None:
    network, colours = frame.diagram.network, frame.colours
    place = network.index.get((BIAS, node.id))
    if place is None or node.is_fold:
        return
    if frame.zoom < 0.38:  # no room for a number: a bar that grows from the middle
        bias = float(frame.project.weights[place])
        half, y = rect.width() / 2 * min(0.15 + abs(bias) / 2, 1), rect.bottom() + 3
        frame.style(frame.sign(bias), 2)
        frame.painter.drawLine(QLineF(rect.center().x() - half, y, rect.center().x() + half, y))
        return
    bias, size = frame.shown_weight(place), max(9, min(10.5 * frame.zoom + 1, 14))
    text = brief(bias)
    tag = frame.tag_rect(text, rect.center(), size)
    tag.moveTop(rect.bottom() + max(0.0, min(6 * frame.zoom - 2, 3)))
    frozen = (BIAS, node.id) in network.frozen
    frame.tag(tag, text, colours.muted if frozen else frame.sign(bias), size, solid=frozen)


def _paint_name(frame: PaintContext, node: Node, rect: QRectF, pictures: NeuronPictures) -> None:
    colours, first, px = frame.colours, node.pile[0], frame.colours.px
    size = min(_label_size(frame.diagram), 68 * frame.zoom) + max(4 * (frame.zoom - 1), 0)
    if node.cells:
        above = QRectF(rect.center().x() - px(60), rect.bottom() + 2, px(120), px(18))
        frame.write(above, node.label, 12, bold=True)
        frame.taken.append(above)
        return
    if size < 7:
        return
    colour = colours.text if first.feature or first.name else colours.muted
    longest = min(px(LONGEST_LABEL), frame.area.width() / 4) * max(frame.zoom, 1)
    if text := side_label(frame.diagram, node):
        width = min(font(size, True)[1].horizontalAdvance(text) + 1, longest)
        gap = px(10 if frame.zoom > 0.5 or node.is_fold else 8)
        left = rect.left() - gap - width if node.kind is Kind.INPUT else rect.right() + gap
        beside = QRectF(left, rect.center().y() - px(8), width, px(16))
        frame.write(beside, text, size, colour, RIGHT if node.kind is Kind.INPUT else LEFT, True)
        frame.taken.append(beside)
    elif node.kind is Kind.OUTPUT:
        width = min(font(size, True)[1].horizontalAdvance(first.label) + 1, longest)
        above = QRectF(
            rect.center().x() - width / 2, rect.top() - px(size + 6), width, px(size + 4)
        )
        frame.style(None, fill=tint(colours.panel, 0.8))
        frame.painter.drawRoundedRect(above.adjusted(-2, 1, 2, -1), 4, 4)
        frame.write(above, first.label, size, colour, bold=True)
        frame.taken.append(above)
    elif first.name:  # on its rim, because the bias of the neuron above takes the gap
        name = font(10)[1].elidedText(first.name, Qt.TextElideMode.ElideRight, px(110))
        frame.tag(
            frame.tag_rect(name, QPointF(rect.center().x(), rect.top() + 2), 10),
            name,
            colours.text,
            10,
        )
    elif not node.is_fold and _wants_label(frame, node, rect, pictures):
        rim = frame.tag_rect(first.label, QPointF(rect.center().x(), rect.top()), 9)
        frame.tag(rim, first.label, colours.line, 9)


def _wants_label(frame: PaintContext, node: Node, rect: QRectF, pictures: NeuronPictures) -> bool:
    """Whether a value or a picture has taken its place, and there is room for it on the rim."""
    if spotlight := frame.view.spotlight:
        return node.id in spotlight.values and rect.width() >= 26
    return node.id in pictures.images and rect.width() >= 38


def _paint_state(frame: PaintContext, node: Node, rect: QRectF, pictures: NeuronPictures) -> None:
    if node.is_fold or frame.view.spotlight:
        return
    muted = node.pile[0].muted
    state = "muted" if muted else pictures.ailments.get(node.id)
    if not state:
        return
    colour = frame.colours.muted if muted else frame.colours.danger
    if rect.width() >= 30:
        frame.tag(frame.tag_rect(state, rect.center(), 9), state, colour, 9)
    else:
        frame.style(colour, 1.5)
        frame.painter.drawLine(rect.bottomLeft(), rect.topRight())
