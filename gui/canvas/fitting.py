"""Fitting a network to its room: how far apart its neurons stand, and how large each is drawn.

Each axis is fitted on its own. Then each layer's neurons grow as far as their neighbours allow,
and those of a crowded layer carry their names and biases beside them, if there is the width.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.network.layout import COLUMN_GAP, NEURON_SIZE, ROW_GAP
from neuropad.engine.network.mosaics import Mosaic
from neuropad.engine.network.neuron import Kind
from neuropad.gui.canvas.camera import LEAST_ZOOM, Camera
from neuropad.gui.canvas.diagram import Diagram, Node, Shape, Sizes
from neuropad.gui.canvas.paint_context import font
from neuropad.gui.kit import theme

Layers = Sequence[list[int]]

BLANK = QRectF(-0.5 * COLUMN_GAP, -2.5 * ROW_GAP, 3 * COLUMN_GAP, 5 * ROW_GAP)
MOST_SIZED = 300  # of more nodes, all are drawn alike
MOST_STRETCH = 3.0  # of one axis against the other
FOR_FRAMES = 16  # pixels, for the tab of an ensemble's open member
# Zooms:
LARGEST = 1.15
COMFORTABLE = 0.6  # a layer that cannot reach it, with its biases underneath, is crowded
CRAMPED = 0.45  # and below this, a name and a bias no longer fit above and under a neuron
WORTH_PRESENTING = 0.38
BESIDE_CROWDED = 0.7  # the most that other neurons then grow to
# Gaps between neurons, in the canvas's units:
FOR_BIASES, CLOSE = ROW_GAP - NEURON_SIZE, 6.0
# Capsules:
WIDEST = 0.7  # over the distance to the next layer
SMALLEST_TYPE, SMALL_TYPE, LARGEST_TYPE = 8, 11, 12  # pixels
LONGEST_NAME = 90
LONG_BIAS, SHORT_NAME = "−0.088", "h888"


def fitted(diagram: Diagram, layers: Layers, room: QRectF) -> tuple[Camera, Sizes]:
    bounds, scale = _bounds(diagram), theme.current().scale
    if any(node.pile[0].member and not node.is_member for node in diagram.nodes):
        room = room.adjusted(0, FOR_FRAMES * scale, 0, 0)
    wanted = (room.width() / bounds.width(), room.height() / bounds.height())
    across, down = (max(LEAST_ZOOM, min(each, LARGEST * scale)) for each in wanted)
    least = min(across, down)
    if not 0 < len(diagram.nodes) <= MOST_SIZED:
        return Camera(least, least, least).bringing(bounds.center(), room.center()), Sizes()

    down, xs = min(down, MOST_STRETCH * least), diagram.centres[:, 0]
    across = min(across, MOST_STRETCH * least)
    # The outermost neurons may come out wider than they were reckoned, and need that room.
    sizes = _sized(diagram, layers, across, down)
    left, right = _overhangs(diagram, sizes)
    if span := float(np.ptp(xs)):
        across = max(LEAST_ZOOM, min(across, (room.width() - left - right) / span))
        sizes = _sized(diagram, layers, across, down)
    middle = QPointF(float(xs.min()) + span / 2 + (right - left) / 2 / across, bounds.center().y())
    return Camera(sizes.usual.zoom, across, down).bringing(middle, room.center()), sizes


def resized(diagram: Diagram, layers: Layers) -> Sizes:
    """For an edited network, at the spacing that it was last fitted with."""
    sizes = diagram.sizes
    if not 0 < len(diagram.nodes) <= MOST_SIZED:
        return Sizes(sizes.across, sizes.down, Shape(min(sizes.across, sizes.down)), sizes.most)
    if sizes.most <= min(sizes.across, sizes.down):  # no neuron has room to grow
        return replace(sizes, shapes={})
    return _sized(diagram, layers, sizes.across, sizes.down, sizes.most)


def comfortable_height(diagram: Diagram) -> float:
    """The pixels that the network needs for no layer to be small, outside presentation mode."""
    return _bounds(diagram).height() * WORTH_PRESENTING if diagram.nodes else 0


def _bounds(diagram: Diagram) -> QRectF:
    """Around the neurons at their plain size, with half a gap above and below."""
    if not diagram.nodes:
        return BLANK
    halves = (diagram.extents + np.array([0, FOR_BIASES])) / 2
    corners = (diagram.centres - halves).min(axis=0), (diagram.centres + halves).max(axis=0)
    return QRectF(*(QPointF(*corner) for corner in corners))


def _overhangs(diagram: Diagram, sizes: Sizes) -> tuple[float, float]:
    """The pixels by which neurons reach past the leftmost and the rightmost centre."""
    xs = diagram.centres[:, 0] * sizes.across
    shapes = [sizes.of(node.id) for node in diagram.nodes]
    halves = diagram.extents[:, 0] * [shape.zoom * shape.length for shape in shapes] / 2
    return float(xs.min() - (xs - halves).min()), float((xs + halves).max() - xs.max())


def _sized(
    diagram: Diagram, layers: Layers, across: float, down: float, most: float | None = None
) -> Sizes:
    scale, least = theme.current().scale, min(across, down)
    gaps = _Gaps(diagram, across, down)
    close = gaps.zooms(CLOSE).clip(least)
    inputs = [node.kind is Kind.INPUT and not node.cells for node in diagram.nodes]
    loose = np.where(inputs, close, gaps.zooms(FOR_BIASES).clip(least))
    members = [diagram.places_of(layer) for layer in layers]
    if most is None:
        smallest = min(float(np.median(loose[places])) for places in members)
        is_crowded = smallest < COMFORTABLE * scale - 1e-9
        most = BESIDE_CROWDED * scale if is_crowded else min(smallest, LARGEST * scale)

    shapes: dict[int, Shape] = {}
    for places in members:
        nodes = [diagram.nodes[place] for place in places.tolist()]
        shape, limits = Shape(min(float(np.median(loose[places])), most)), loose
        if nodes[0].kind is not Kind.INPUT and shape.zoom < min(COMFORTABLE * scale, most) - 1e-9:
            closer = Shape(min(float(np.median(close[places])), most))
            width = WIDEST * gaps.beside(places, closer.zoom)
            capsule = _capsule(nodes, closer.zoom, width)
            if capsule.bias or (capsule.name and shape.zoom < CRAMPED * scale):
                shape, limits = capsule, close
        for node, place in zip(nodes, places.tolist(), strict=True):
            if node.is_fold or node.is_member:
                shapes[node.id] = Shape(min(shape.zoom, float(loose[place])))
            else:
                shapes[node.id] = replace(shape, zoom=min(shape.zoom, float(limits[place])))
    return Sizes(across, down, Shape(min(each.zoom for each in shapes.values())), most, shapes)


def _capsule(nodes: Sequence[Node], zoom: float, width: float) -> Shape:
    """The fullest that fits in so many pixels: with name and bias, with the name, or bare."""
    colours, height = theme.current(), zoom * NEURON_SIZE
    largest = min(round(0.62 * height), colours.px(LARGEST_TYPE))
    if largest < SMALLEST_TYPE or all(node.is_fold or node.is_member for node in nodes):
        return Shape(zoom)
    labels = [node.label for node in nodes if node.kind is Kind.HIDDEN and not node.is_fold]
    sizes = range(largest, min(largest, SMALL_TYPE) - 1, -1)
    for has_bias, size in product((True, False) if labels else (True,), sizes):
        measure = font(size / colours.scale, bold=True)[1].horizontalAdvance
        bias = (measure(LONG_BIAS) + size / 2) * has_bias
        name = max((measure(label) + 0.7 * size for label in labels), default=0)
        room = min(width - height - bias, colours.px(LONGEST_NAME))
        if room >= min(name, measure(SHORT_NAME) + 0.7 * size):
            return Shape(zoom, min(name, room) / height, bias / height, size / height)
    return _capsule(nodes, 0.9 * zoom, width) if labels else Shape(zoom)


class _Gaps:
    """The pixels between each two nodes."""

    def __init__(self, diagram: Diagram, across: float, down: float) -> None:
        xs, ys = diagram.centres.T
        bounds = _bounds(diagram)
        self._widths, self._heights = diagram.extents.T
        are_wide = [isinstance(node.pile, Mosaic) for node in diagram.nodes]
        self._bulges = np.where(are_wide, (self._widths - NEURON_SIZE) / 2, 0)
        self._xs, self._ys = abs(xs[:, None] - xs) * across, abs(ys[:, None] - ys) * down
        np.fill_diagonal(self._xs, np.inf)
        self._to_edge = np.minimum(ys - bounds.top(), bounds.bottom() - ys) * down

    def zooms(self, gap: float) -> Floats:
        """For each node, the most that leaves such a gap under it, and a neuron's width aside."""
        sideways = self._xs / ((self._widths[:, None] + self._widths) / 2 + NEURON_SIZE)
        upright = self._ys / ((self._heights[:, None] + self._heights) / 2 + gap)
        between = np.maximum(sideways, upright).min(axis=1)
        return np.asarray(np.minimum(between, 2 * self._to_edge / (self._heights + gap)))

    def beside(self, places: Ints, zoom: float) -> float:
        """From these nodes to the nearest that is not above or below them in their own layer."""
        stacked = np.zeros_like(self._ys[places], bool)
        stacked[:, places] = self._ys[np.ix_(places, places)] >= zoom * NEURON_SIZE
        return float(np.where(stacked, np.inf, self._xs[places] - self._bulges * zoom).min())
