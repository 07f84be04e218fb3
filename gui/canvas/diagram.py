"""The shapes of a network on the canvas, and what lies under a point. Nothing here paints."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.network import layout
from neuropad.engine.network.graph import Network
from neuropad.engine.network.neuron import Kind
from neuropad.engine.pictures.geometry import along, distances, port_offset

MOST_CURVED = 300  # more connections than this are drawn straight
BOWS = (0.0, -30.0, 30.0, -60.0, 60.0, -90.0, 90.0)  # tried in turn


@dataclass(frozen=True)
class Node:
    """A neuron, or a fold of several."""

    pile: layout.Pile
    rect: QRectF
    cells: tuple[int, int] | None  # of a block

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
    def port(self) -> QPointF:
        return QPointF(self.rect.right(), self.rect.center().y())

    @property
    def inlet(self) -> QPointF:
        return QPointF(self.rect.left(), self.rect.center().y())

    @property
    def label(self) -> str:
        first = self.pile[0]
        if self.cells:
            return f"{len(self.pile):,} {'neuron' if self.kind is Kind.HIDDEN else self.kind}s"
        return first.feature.column if self.is_fold and first.feature else first.label


class Diagram:
    def __init__(self, network: Network, positions: layout.Positions) -> None:
        self.network, self.positions = network, positions
        self.nodes: list[Node] = []
        boxes: list[float] = []
        ids, levels, sizes = list[int](), list[float](), list[int]()
        for pile in layout.piles(network.neurons, positions):
            (x, y), (width, height) = positions[pile[0].id], layout.extent(pile)
            left, top = x - width / 2, y - height / 2
            self.nodes.append(Node(pile, QRectF(left, top, width, height), layout.grid(pile)))
            boxes += (left, top, left + width, top + height)
            sizes.append(len(pile))
            for place, neuron in enumerate(pile):
                ids.append(neuron.id)
                levels.append(y + port_offset(place, len(pile), height))
        self.boxes = np.array(boxes).reshape(-1, 4)  # each node's left, top, right and bottom
        self.bounds = _around(self.boxes)
        self._places = np.zeros(network.next_id, np.int64)  # by id, among the nodes
        self._places[ids] = np.arange(len(sizes)).repeat(sizes)
        inlets, outlets = np.zeros((2, network.next_id, 2))
        inlets[ids, 0], outlets[ids, 0] = self.boxes[self._places[ids], ::2].T
        inlets[ids, 1] = outlets[ids, 1] = levels
        self.node_of = {neuron.id: node for node in self.nodes for neuron in node.pile}
        self.keys = network.ends[: len(network.connections)]
        self.curved = len(self.keys) <= MOST_CURVED
        self._inlets, self._outlets = inlets, outlets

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

    def box(self, ids: Collection[int]) -> QRectF:
        return _around(self.boxes[self.places_of(ids)])

    def node_at(self, point: QPointF, slack: float = 0.0) -> Node | None:
        near = self._near(point, slack)
        return min(near, key=lambda n: (n.rect.center() - point).manhattanLength(), default=None)

    def _near(self, point: QPointF, slack: float) -> list[Node]:
        """The one drawn on top comes first."""
        reach = slack + 0.5
        return self.nodes_in(QRectF(point, point).adjusted(-reach, -reach, reach, reach))[::-1]

    def port_at(self, point: QPointF, slack: float) -> Node | None:
        """The middle of a neuron is never its port, however small it is drawn."""
        for node in self._near(point, slack):
            away = point - node.port
            inside = min(slack, node.rect.width() / 4)
            if node.kind is not Kind.OUTPUT and -inside <= away.x() <= slack >= abs(away.y()):
                return node
        return None

    def neighbour(self, node: Node, towards: QPointF) -> Node | None:
        """The nearest node in a direction, with a liking for those straight ahead."""
        away = self.centres - (node.rect.center().x(), node.rect.center().y())
        ahead, aside = away @ (towards.x(), towards.y()), abs(away @ (towards.y(), -towards.x()))
        costs = np.where(ahead > 20, ahead + aside * (4 if towards.y() else 0.5), np.inf)
        return self.nodes[costs.argmin()] if np.isfinite(costs.min()) else None

    @property
    def centres(self) -> Floats:
        return np.asarray((self.boxes[:, :2] + self.boxes[:, 2:]) / 2)

    def controls(self, places: Ints) -> Floats:
        """The four Bézier points of these connections, shape (connections, 4, 2)."""
        starts, ends = self._outlets[self.keys[places, 0]], self._inlets[self.keys[places, 1]]
        if not self.curved:
            return np.linspace(starts, ends, 4, axis=1)
        return curves(starts, ends, self._bows[places])

    def outlines(self, places: Ints) -> Floats:
        """Points along these connections, shape (connections, points, 2)."""
        return along(self.controls(places), np.linspace(0, 1, 17 if self.curved else 2))

    def connection_at(self, point: QPointF, places: Ints, slack: float) -> int | None:
        if not len(places):
            return None
        outlines, at = self.outlines(places), np.array([point.x(), point.y()])
        gaps = distances(at, outlines[:, :-1], outlines[:, 1:]).min(axis=1)
        return int(places[gaps.argmin()]) if gaps.min() <= slack else None

    def crossed(self, start: QPointF, end: QPointF) -> Flags:
        """Which connections a straight stroke cuts, whether they are drawn or not."""
        origin, (x, y) = (start.x(), start.y()), (end.x() - start.x(), end.y() - start.y())

        def seen(points: Floats) -> Floats:
            """How far to one side of the stroke they lie, and how far along it."""
            return np.moveaxis((points - origin) @ [[y, x], [-x, y]], -1, 0).copy()

        if self.curved:
            outlines = seen(self.outlines(np.arange(len(self.keys))))
            cut = _cuts(outlines[..., :-1], outlines[..., 1:], x * x + y * y)
            return np.asarray(cut.any(axis=1))
        outlets, inlets = seen(self._outlets), seen(self._inlets)
        # A part at a time stays in the processor's cache.
        parts = np.array_split(self.keys, len(self.keys) // 20_000 + 1)
        return np.concatenate(
            [
                _cuts(outlets.take(part[:, 0], 1), inlets.take(part[:, 1], 1), x * x + y * y)
                for part in parts
            ]
        )

    @cached_property
    def _bows(self) -> Floats:
        """How far each connection bends to pass the neurons in its way, as a skip link must."""
        starts, ends = self._outlets[self.keys[:, 0]], self._inlets[self.keys[:, 1]]
        centres, bows = self.centres, np.zeros(len(starts))
        between = (starts[:, :1] < centres[:, 0]) & (centres[:, 0] < ends[:, :1])
        for place in np.flatnonzero(between.any(axis=1)):
            copies = np.full(len(BOWS), place)
            tries = curves(starts[copies], ends[copies], BOWS)
            points = along(tries, np.linspace(0, 1, 25))[:, :, None] - centres[between[place]]
            clearance = np.hypot(points[..., 0], points[..., 1]).min(axis=(1, 2))
            bows[place] = BOWS[np.minimum(clearance, layout.NEURON_SIZE / 2 + 8).argmax()]
        return bows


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
