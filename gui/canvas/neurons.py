"""Painting neurons and folds, each with its live picture, its bias and its name."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.formatting import number
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.layout import CELL
from neuropad.engine.network.mosaics import Mosaic
from neuropad.engine.network.neuron import Kind
from neuropad.gui.canvas import mosaics, names
from neuropad.gui.canvas.diagram import Node
from neuropad.gui.canvas.paint_context import PaintContext, blend, brief, font, padded, tint
from neuropad.gui.canvas.thumbnails import NeuronPictures
from neuropad.gui.kit.widgets import RIGHT

ROUNDNESS = {Kind.INPUT: 0.11, Kind.HIDDEN: 0.5, Kind.OUTPUT: 0.26}  # radius over height
DIMMED = 0.62
MOST_DETAILED = 500  # in view at once


def outline(painter: QPainter, kind: Kind, rect: QRectF) -> None:
    radius = ROUNDNESS[kind] * min(rect.width(), rect.height())
    painter.drawRoundedRect(rect, radius, radius)


def paint(frame: PaintContext, pictures: NeuronPictures, hovered: Node | None) -> None:
    camera, seen = frame.camera, padded(frame.area, names.LONGEST)
    area = QRectF(camera.under(seen.topLeft()), camera.under(seen.bottomRight()))
    if len(places := frame.diagram.places_in(area)) > MOST_DETAILED:
        _paint_crowd(frame, places)
        return
    placed = [(node, camera.rect(node.rect)) for node in frame.diagram.nodes_in(area)]
    for node, rect in placed:
        if node.shape.length > 1:
            _paint_capsule(frame, node, rect)
        _paint_body(frame, node, _face(node, rect), pictures)
        if frame.is_dimmed(node) or all(neuron.muted for neuron in node.pile):
            frame.style(None, fill=tint(frame.colours.panel, DIMMED))
            _shape(frame, node, padded(rect, 1))
        _paint_rings(frame, node, rect)
        if node.kind is not Kind.OUTPUT and (rect.height() >= 14 or node is hovered):
            _paint_port(frame, node, rect, hovered is not None and hovered.id == node.id)
        frame.taken.append(rect)
    for node, rect in placed:
        frame.painter.setOpacity(names.DIMMED if frame.is_dimmed(node) else 1)
        _paint_bias(frame, node, rect)
        _paint_state(frame, node, _face(node, rect), pictures)
    frame.painter.setOpacity(1)
    names.paint(frame, placed, None if frame.view.spotlight else pictures.tiles.row)


def _face(node: Node, rect: QRectF) -> QRectF:
    """Where the picture goes: all of a neuron, or the left end of its capsule."""
    return QRectF(rect.left(), rect.top(), rect.width() / node.shape.length, rect.height())


def _paint_crowd(frame: PaintContext, places: Ints) -> None:
    """So many that each is a speck, and is drawn as a plain box."""
    diagram, colours, bright = frame.diagram, frame.colours, frame.bright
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
    frame.taken.append(frame.area)  # a tag anywhere would cover some


def _zoom(frame: PaintContext, node: Node) -> float:
    """Of this node, which may have had room to grow."""
    return node.shape.zoom * frame.camera.down / frame.diagram.sizes.down


def _shape(frame: PaintContext, node: Node, rect: QRectF) -> None:
    if node.cells or node.is_member:
        radius = 8 * _zoom(frame, node)
        frame.painter.drawRoundedRect(rect, radius, radius)
    else:
        outline(frame.painter, node.kind, rect)


def _paint_capsule(frame: PaintContext, node: Node, rect: QRectF) -> None:
    """Tinted by the sign of the number that it holds."""
    colours, shape, side = frame.colours, node.shape, rect.height()
    text, colour = _capsule_number(frame, node) or ("", colours.muted)
    frame.style(blend(colour, colours.panel, 0.7), 1, blend(colour, colours.panel, 0.1))
    _shape(frame, node, rect)
    if text:
        size, margin = shape.type * side / colours.scale, shape.type * side / 2
        room = rect.adjusted(side * (1 + shape.name), 0, -margin, 0)
        size *= min(1, (room.width() + 1) / font(size)[1].horizontalAdvance(text))
        frame.write(room.adjusted(-side, 0, 0, 0), text, size, align=RIGHT)


def _capsule_number(frame: PaintContext, node: Node) -> tuple[str, str] | None:
    """Its text and colour: the bias or, while a row is followed, what the neuron makes of it."""
    if not node.shape.bias:
        return None
    if spotlight := frame.view.spotlight:
        if (value := spotlight.values.get(node.id)) is None:
            return None
        if _shows_delta(frame, node):
            return f"δ {number(value, 2)}", frame.colours.selection
        text = number(value, 2)  # a capsule has no room for 7.7e-07, and the table has it in full
        return "≈ 0" if 0 < abs(value) < 0.001 else f"= {text}", frame.sign(value)
    return _bias(frame, node)


def _bias(frame: PaintContext, node: Node) -> tuple[str, str] | None:
    network, key = frame.diagram.network, (BIAS, node.id)
    if node.is_fold or node.is_member or (place := network.index.get(key)) is None:
        return None
    value = frame.shown_number(place)
    return brief(value), frame.colours.muted if key in network.frozen else frame.sign(value)


def _shows_delta(frame: PaintContext, node: Node) -> bool:
    """On the way back, only the neurons that feed the one in hand still show their values."""
    spotlight = frame.view.spotlight
    return bool(
        spotlight and spotlight.backward and (node.id, spotlight.neuron) not in spotlight.flows
    )


def _paint_body(frame: PaintContext, node: Node, rect: QRectF, pictures: NeuronPictures) -> None:
    colours, painter, first = frame.colours, frame.painter, node.pile[0]
    width = min(1.4, 0.6 + frame.zoom) * colours.scale
    if node.cells or node.is_member:
        frame.style(colours.text, width, colours.field)
        _shape(frame, node, rect)
        if isinstance(node.pile, Mosaic):
            mosaics.paint_tiles(frame, node, pictures)
        elif node.cells:
            _paint_cells(frame, node, pictures)
        return
    if node.is_stack:
        for depth in (2, 1):
            frame.style(colours.muted, 1, colours.field)
            shift = depth * max(0.07 * rect.height(), 1.2)
            _shape(frame, node, rect.translated(-shift, -shift))
    spotlight = frame.view.spotlight
    value = spotlight.values.get(first.id) if spotlight and not node.is_fold else None
    image = None if spotlight else pictures.image_of(node.pile)
    frame.style(None, fill=colours.panel if spotlight else colours.field)
    _shape(frame, node, rect)
    if image is not None:
        paint_picture(frame, image, node.kind, rect)
    fill = tint(frame.sign(value), 0.4 * min(abs(value), 1)) if value else None
    is_delta = value is not None and _shows_delta(frame, node)
    if is_delta:
        fill = tint(colours.selection, 0.16)
    if node.kind is not Kind.HIDDEN and not first.feature:
        frame.dashed(colours.muted, width)
    else:
        frame.style(colours.text, width, fill)
    _shape(frame, node, rect)
    zoom = _zoom(frame, node) / colours.scale
    size = max(9, min(15 * zoom, 13), min(13 * zoom, 20))
    if value is not None and rect.width() >= 20 and not node.shape.bias:
        text = number(value, 3 if rect.width() > 44 and abs(value) >= 0.1 else 2)
        snug = size * (0.8 * rect.width()) / font(size, True)[1].horizontalAdvance(text)
        if snug < 8 and abs(value) < 0.001:  # too long to read, and the table has it in full
            text, snug = "≈0", size
        frame.write(padded(rect, 12), text, max(min(size, snug), 7), bold=True)
        if is_delta and zoom >= 0.65:
            frame.write(rect.translated(0, 0.29 * rect.height()), "δ", 10, colours.selection)
    elif node.is_stack and rect.width() >= 14:
        frame.write(padded(rect, 8), str(len(node.pile)), size, colours.muted)
    painter.setBrush(Qt.BrushStyle.NoBrush)


def _paint_cells(frame: PaintContext, node: Node, pictures: NeuronPictures) -> None:
    step, spotlight = CELL * _zoom(frame, node), frame.view.spotlight
    if step < 3:
        return
    columns, spots = node.columns, list(map(frame.camera.rect, node.cell_rects))
    shown = [column[0] for column in columns]
    blank = []  # drawn in one call, as each call must win the GIL back from the views' threads
    for neuron, column, spot in zip(shown, columns, spots, strict=True):
        image = pictures.image_of(column) or pictures.images.get(neuron.id)
        if image is not None and not (spotlight or neuron.muted):
            frame.painter.drawImage(spot, image)
        elif spotlight and (value := spotlight.values.get(neuron.id)):
            frame.painter.fillRect(spot, tint(frame.sign(value), 0.15 + 0.85 * min(abs(value), 1)))
        else:
            blank.append(spot)
    frame.style(None, fill=frame.colours.line)
    frame.painter.drawRects(blank)
    for neuron, spot in zip(shown, spots, strict=True):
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
    chosen = node.ids & frame.view.neurons  # a mosaic outlines the chosen few by itself
    if worked_out or (chosen == node.ids if isinstance(node.pile, Mosaic) else chosen):
        frame.style(colours.selection, (3 if rect.width() > 24 else 2) * colours.scale)
        _shape(frame, node, rect)


def _paint_port(frame: PaintContext, node: Node, rect: QRectF, hovered: bool) -> None:
    colours = frame.colours
    radius = 6 * colours.scale if hovered else max(2.2, min(0.09 * rect.height(), colours.px(4.6)))
    frame.style(colours.text, 1.1, colours.accent if hovered else colours.panel)
    frame.painter.drawEllipse(frame.camera.point(node.port), radius, radius)


def _paint_bias(frame: PaintContext, node: Node, rect: QRectF) -> None:
    """Under the neuron, unless it is a capsule."""
    if node.shape.length > 1 or not (held := _bias(frame, node)):
        return
    colours, zoom = frame.colours, _zoom(frame, node) / frame.colours.scale
    if zoom < 0.38:  # no room for a number: a bar that grows from the middle
        place = frame.diagram.network.index[BIAS, node.id]
        bias = (frame.project.weights if frame.gradient is None else frame.gradient)[place]
        half, y = rect.width() / 2 * min(0.15 + abs(float(bias)) / 2, 1), rect.bottom() + 3
        frame.style(held[1], 2)
        frame.painter.drawLine(QLineF(rect.center().x() - half, y, rect.center().x() + half, y))
    else:
        (text, colour), size = held, max(9, min(10.5 * zoom + 2, 14))
        tag = frame.tag_rect(text, rect.center(), size)
        tag.moveTop(rect.bottom() + max(0.0, min(6 * zoom - 2, 3)))
        frozen, square = colour == colours.muted, frame.gradient is not None
        frame.tag(tag, text, colour, size, frozen, square)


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
