"""The shapes of a network on the canvas, and what lies under a point. Nothing here paints."""

from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import starmap

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.network import layout
from neuropad.engine.network.graph import Network
from neuropad.engine.network.mosaics import Box, Mosaic
from neuropad.engine.network.neuron import Kind
from neuropad.engine.pictures.geometry import along, distances, port_offset
from neuropad.engine.pictures.wires import HIDDEN, Wires

MOST_CURVED = 300  # more wires than this are drawn straight
BOWS = (0.0, -30.0, 30.0, -60.0, 60.0, -90.0, 90.0)  # tried in turn
NO_SLACK = QSizeF(0, 0)


@dataclass(frozen=True)
class Shape:
    """How large a neuron is drawn. With a name or a bias it is a capsule, which holds them too."""

    zoom: float = 1.0
    # Over its height:
    name: float = 0.0  # the width for its name
    bias: float = 0.0  # the width for its bias
    type: float = 0.0  # the size of their letters

    @property
    def length(self) -> float:
        return 1 + self.name + self.bias


@dataclass(frozen=True)
class Sizes:
    """The neurons' shapes, as a camera with these scales across and down shows them."""

    across: float = 1.0
    down: float = 1.0
    usual: Shape = Shape()
    most: float = 1.0  # the zoom that no neuron grows past
    shapes: Mapping[int, Shape] = field(default_factory=dict)  # by the id of a node

    def of(self, node_id: int) -> Shape:
        return self.shapes.get(node_id, self.usual)

    @property
    def neuron(self) -> QSizeF:
        """Of a new one, on the canvas."""
        return QSizeF(1 / self.across, 1 / self.down) * layout.NEURON_SIZE * self.usual.zoom


PLAIN = Sizes()


@dataclass(frozen=True)
class Node:
    """A neuron, or a fold of several."""

    pile: layout.Pile
    rect: QRectF
    cells: tuple[int, int] | None  # of a block
    shape: Shape

    @cached_property
    def ids(self) -> frozenset[int]:
        return frozenset(neuron.id for neuron in self.pile)

    @property
    def id(self) -> int:
        return self.pile[0].id

    @property
    def kind(self) -> Kind:
        return self.pile[0].kind

    @property
    def is_fold(self) -> bool:
        return len(self.pile) > 1

    @property
    def is_member(self) -> bool:
        """A whole member of an ensemble."""
        return isinstance(self.pile, layout.ClosedMember)

    @property
    def is_stack(self) -> bool:
        """A column's inputs, drawn one behind another."""
        return self.is_fold and not (self.cells or self.is_member or layout.is_one_input(self.pile))

    @property
    def port(self) -> QPointF:
        return QPointF(self.rect.right(), self.rect.center().y())

    @property
    def inlet(self) -> QPointF:
        return QPointF(self.rect.left(), self.rect.center().y())

    def rect_of(self, box: Box) -> QRectF:
        """Of a box that is measured from its corner, at a zoom of 1."""
        (width, height), rect = self._extent, self.rect
        across, down = rect.width() / width, rect.height() / height
        left, top = rect.left() + box[0] * across, rect.top() + box[1] * down
        return QRectF(left, top, box[2] * across, box[3] * down)

    @cached_property
    def _extent(self) -> layout.Point:
        return layout.extent(self.pile)

    def neurons_at(self, point: QPointF) -> frozenset[int]:
        """In a mosaic, the neuron or the filter that is drawn here."""
        if not isinstance(self.pile, Mosaic):
            return frozenset()
        (width, height), within = self._extent, point - self.rect.topLeft()
        x, y = within.x() * width / self.rect.width(), within.y() * height / self.rect.height()
        return frozenset(self.pile.neurons_at(x, y))

    @cached_property
    def columns(self) -> list[layout.Pile]:
        """What each cell of a block holds."""
        return layout.by_column(self.pile) if self.cells else []

    @cached_property
    def cell_rects(self) -> list[QRectF]:
        return [self.rect_of(self.boxes[column[0].id]) for column in self.columns]

    @cached_property
    def boxes(self) -> Mapping[int, Box]:
        """Where the neurons of a mosaic or of a block are drawn. A column's share one cell."""
        if isinstance(self.pile, Mosaic):
            return self.pile.boxes
        found, side = dict[int, Box](), layout.CELL
        for place, column in enumerate(self.columns):
            down, across = divmod(place, (self.cells or (1,))[0])
            box = ((across + 0.32) * side, (down + 0.32) * side, 0.86 * side, 0.86 * side)
            found |= {neuron.id: box for neuron in column}
        return found

    @property
    def label(self) -> str:
        first = self.pile[0]
        if isinstance(self.pile, Mosaic):
            return self.pile.label
        if self.is_member:
            return first.member
        if self.cells:
            count = len(self.columns)
            noun = "neuron" if self.kind is Kind.HIDDEN else self.kind
            return f"{count:,} {noun if count == len(self.pile) else 'column'}s"
        return first.feature.column if self.is_fold and first.feature else first.label


class Diagram:
    def __init__(
        self,
        network: Network,
        positions: layout.Positions,
        sizes: Sizes = PLAIN,
        earlier: Wires | None = None,
    ) -> None:
        self.network, self.positions = network, positions
        self._piles = piles = layout.piles(network, positions)
        self.wires = Wires.of(network, piles, earlier)
        self.mosaics = tuple(pile for pile in piles if isinstance(pile, Mosaic))
        self._cells = list(map(layout.grid, piles))
        self.centres = np.array([positions[pile[0].id] for pile in piles], float).reshape(-1, 2)
        self.extents = np.array(list(map(layout.extent, piles))).reshape(-1, 2)  # at a zoom of 1
        self._ids = np.array([neuron.id for pile in piles for neuron in pile], np.int64)
        self._places = np.zeros(network.next_id, np.int64)  # by id, among the nodes
        self._places[self._ids] = np.arange(len(piles)).repeat(list(map(len, piles)))
        self.keys = network.ends[: len(network.connections)]
        self.curved = len(self.wires.places) <= MOST_CURVED
        self._lay_out(sizes)

    def sized(self, sizes: Sizes) -> "Diagram":
        if sizes == self.sizes:
            return self
        twin = copy(self)
        twin._lay_out(sizes)
        return twin

    def _lay_out(self, sizes: Sizes) -> None:
        self.sizes = sizes
        shapes = [sizes.of(pile[0].id) for pile in self._piles]
        zooms = np.array([(shape.zoom * shape.length, shape.zoom) for shape in shapes])
        spans = self.extents * zooms.reshape(-1, 2) / (sizes.across, sizes.down)
        corners = self.centres - spans / 2
        self.boxes = np.hstack([corners, corners + spans])  # left, top, right and bottom
        self.bounds = _around(self.boxes)
        rects = starmap(QRectF, np.hstack([corners, spans]).tolist())
        self.nodes = list(map(Node, self._piles, rects, self._cells, shapes))
        self.node_of = {neuron.id: node for node in self.nodes for neuron in node.pile}
        ids = self._ids[self.wires.ports[self._ids] == self._ids]  # one for each port
        places = self._places[ids]
        counts = np.bincount(places)
        within = np.arange(len(ids), dtype=float) - (counts.cumsum() - counts)[places]
        offsets = port_offset(within, counts[places].astype(float), spans[places, 1])
        inlets, outlets = np.zeros((2, self.network.next_id, 2))
        inlets[ids, 0], outlets[ids, 0] = self.boxes[places, ::2].T
        inlets[ids, 1] = outlets[ids, 1] = self.centres[places, 1] + offsets
        self._inlets, self._outlets = inlets[self.wires.ports], outlets[self.wires.ports]
        self._bows: Floats | None = None

    def places_of(self, ids: Collection[int]) -> Ints:
        """Where these neurons are among `nodes`."""
        return np.unique(self._places[[each for each in ids if each in self.node_of]])

    def places_in(self, area: QRectF) -> Ints:
        left, top, right, bottom = self.boxes.T
        across = (left < area.right()) & (area.left() < right)
        return np.flatnonzero(across & (top < area.bottom()) & (area.top() < bottom))

    def nodes_of(self, ids: Collection[int]) -> list[Node]:
        return [self.nodes[place] for place in self.places_of(ids).tolist()]

    def nodes_in(self, area: QRectF) -> list[Node]:
        return [self.nodes[place] for place in self.places_in(area).tolist()]

    def rect_of(self, neuron_id: int) -> QRectF:
        """Of one neuron, even inside a block."""
        node = self.node_of[neuron_id]
        return node.rect_of(node.boxes[neuron_id]) if node.cells else node.rect

    def box(self, ids: Collection[int]) -> QRectF:
        return _around(self.boxes[self.places_of(ids)])

    def node_at(self, point: QPointF, slack: QSizeF = NO_SLACK) -> Node | None:
        near = self._near(point, slack)
        inside = [node for node in near if node.rect.contains(point)] or near
        return min(inside, key=lambda n: (n.rect.center() - point).manhattanLength(), default=None)

    def _near(self, point: QPointF, slack: QSizeF) -> list[Node]:
        """The one drawn on top comes first."""
        x, y = slack.width() + 0.5, slack.height() + 0.5
        return self.nodes_in(QRectF(point, point).adjusted(-x, -y, x, y))[::-1]

    def port_at(self, point: QPointF, slack: QSizeF) -> Node | None:
        """The middle of a neuron is never its port, however small it is drawn."""

        def is_reached(node: Node) -> bool:
            away, inside = point - node.port, min(slack.width(), node.rect.width() / 4)
            return -inside <= away.x() <= slack.width() and abs(away.y()) <= slack.height()

        near = (n for n in self._near(point, slack) if n.kind is not Kind.OUTPUT and is_reached(n))
        return min(near, key=lambda node: abs(node.port.y() - point.y()), default=None)

    def neighbour(self, node: Node, towards: QPointF) -> Node | None:
        """The nearest node in a direction, with a liking for those straight ahead."""
        away = self.centres - (node.rect.center().x(), node.rect.center().y())
        ahead, aside = away @ (towards.x(), towards.y()), abs(away @ (towards.y(), -towards.x()))
        costs = np.where(ahead > 20, ahead + aside * (4 if towards.y() else 0.5), np.inf)
        return self.nodes[costs.argmin()] if np.isfinite(costs.min()) else None

    def controls(self, places: Ints) -> Floats:
        """The four Bézier points of these connections, shape (connections, 4, 2)."""
        starts, ends = self._outlets[self.keys[places, 0]], self._inlets[self.keys[places, 1]]
        if not self.curved:
            return np.linspace(starts, ends, 4, axis=1)
        if self._bows is None:
            self._bows = self._find_bows()
        return curves(starts, ends, self._bows[places])

    def outlines(self, places: Ints) -> Floats:
        """Points along these connections, shape (connections, points, 2)."""
        return along(self.controls(places), np.linspace(0, 1, 17 if self.curved else 2))

    def connection_at(self, point: QPointF, places: Ints, slack: QSizeF) -> int | None:
        if not len(places):
            return None
        reach = np.array([slack.width(), slack.height()])
        outlines, at = self.outlines(places) / reach, np.array([point.x(), point.y()]) / reach
        gaps = distances(at, outlines[:, :-1], outlines[:, 1:]).min(axis=1)
        return int(places[gaps.argmin()]) if gaps.min() <= 1 else None

    def crossed(self, start: QPointF, end: QPointF) -> Flags:
        """Which connections a straight stroke cuts, whether they are drawn or not."""
        origin, (x, y) = (start.x(), start.y()), (end.x() - start.x(), end.y() - start.y())

        def seen(points: Floats) -> Floats:
            """How far to one side of the stroke they lie, and how far along it."""
            return np.moveaxis((points - origin) @ [[y, x], [-x, y]], -1, 0).copy()

        if self.curved:
            outlines = seen(self.outlines(self.wires.places))
            cut = _cuts(outlines[..., :-1], outlines[..., 1:], x * x + y * y)
            return np.isin(self.wires.of_connection, self.wires.places[cut.any(axis=1)])
        outlets, inlets = seen(self._outlets), seen(self._inlets)
        # A part at a time stays in the processor's cache.
        parts = np.array_split(self.keys, len(self.keys) // 20_000 + 1)
        cuts = [
            _cuts(outlets.take(part[:, 0], 1), inlets.take(part[:, 1], 1), x * x + y * y)
            for part in parts
        ]
        return np.asarray(np.concatenate(cuts) & (self.wires.of_connection != HIDDEN))

    def _find_bows(self) -> Floats:
        """How far each connection bends to pass the neurons in its way, as a skip link must."""
        wires = self.wires.places
        starts, ends = self._outlets[self.keys[wires, 0]], self._inlets[self.keys[wires, 1]]
        centres, bows = self.centres, np.zeros(len(starts))
        spans = self.boxes[:, 2:] - self.boxes[:, :2]
        between = (starts[:, :1] < centres[:, 0]) & (centres[:, 0] < ends[:, :1])
        for place in np.flatnonzero(between.any(axis=1)):
            copies = np.full(len(BOWS), place)
            tries = curves(starts[copies], ends[copies], BOWS)
            points = along(tries, np.linspace(0, 1, 25))[:, :, None] - centres[between[place]]
            points *= self.extents[between[place]] / spans[between[place]]
            clearance = np.hypot(points[..., 0], points[..., 1]).min(axis=(1, 2))
            bows[place] = BOWS[np.minimum(clearance, layout.NEURON_SIZE / 2 + 8).argmax()]
        return np.append(bows, 0.0)[wires.searchsorted(self.wires.of_connection)]


def _cuts(starts: Floats, ends: Floats, length: float) -> Flags:
    """Whether each segment changes sides between a stroke's start and its end."""
    (side, ahead), (next_side, next_ahead) = starts, ends
    with np.errstate(divide="ignore", invalid="ignore"):
        meeting = (side * next_ahead - next_side * ahead) / (side - next_side)
    return np.asarray(((side > 0) != (next_side > 0)) & (meeting >= 0) & (meeting <= length))


def _around(boxes: Floats) -> QRectF:
    if not len(boxes):
        return QRectF()
    return QRectF(QPointF(*boxes[:, :2].min(axis=0)), QPointF(*boxes[:, 2:].max(axis=0)))


def curves(starts: Floats, ends: Floats, bows: Floats | tuple[float, ...] = (0.0,)) -> Floats:
    """Bézier points of curves that leave to the right and arrive from the left."""
    pull = np.zeros_like(starts)
    pull[:, 0] = np.maximum(np.abs(ends[:, 0] - starts[:, 0]) / 2, 36)
    bend = np.outer(bows, (0, 1))
    return np.stack([starts, starts + pull + bend, ends - pull + bend, ends], axis=1)
