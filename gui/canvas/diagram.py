"""The shapes of a network on the canvas, and what lies under a point. Nothing here paints."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from neuropad.engine.arrays import Flags, Floats, Ints
from neuropad.engine.geometry import along, distances, port_offset
from neuropad.engine.network import layout
from neuropad.engine.network.graph import Network
from neuropad.engine.network.neuron import Kind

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
        self.bounds = QRectF()
        inlets, outlets = np.zeros((2, network.next_id, 2))
        for pile in layout.piles(network.neurons, positions):
            (x, y), (width, height) = positions[pile[0].id], layout.extent(pile)
            rect = QRectF(x - width / 2, y - height / 2, width, height)
            self.nodes.append(Node(pile, rect, layout.grid(pile)))
            self.bounds |= rect
            for place, neuron in enumerate(pile):
                level = y + port_offset(place, len(pile), height)
                inlets[neuron.id], outlets[neuron.id] = (rect.left(), level), (rect.right(), level)
        self.node_of = {neuron.id: node for node in self.nodes for neuron in node.pile}
        self.keys = network.ends[: len(network.connections)]
        self.curved = len(self.keys) <= MOST_CURVED
        self._inlets, self._outlets = inlets, outlets

    def nodes_of(self, ids: Collection[int]) -> list[Node]:
        return [node for node in self.nodes if not node.ids.isdisjoint(ids)]

    def box(self, ids: Collection[int]) -> QRectF:
        box = QRectF()
        for node in self.nodes_of(ids):
            box |= node.rect
        return box

    def node_at(self, point: QPointF, slack: float = 0.0) -> Node | None:
        area = QRectF(point, point).adjusted(-slack - 0.5, -slack - 0.5, slack + 0.5, slack + 0.5)
        near = (node for node in reversed(self.nodes) if node.rect.intersects(area))
        return min(near, key=lambda n: (n.rect.center() - point).manhattanLength(), default=None)

    def port_at(self, point: QPointF, slack: float) -> Node | None:
        """The middle of a neuron is never its port, however small it is drawn."""
        for node in reversed(self.nodes):
            away = point - node.port
            inside = min(slack, node.rect.width() / 4)
            if node.kind is not Kind.OUTPUT and -inside <= away.x() <= slack >= abs(away.y()):
                return node
        return None

    def neighbour(self, node: Node, towards: QPointF) -> Node | None:
        """The nearest node in a direction, with a liking for those straight ahead."""

        def costs() -> list[tuple[float, int]]:
            found = []
            for other in self.nodes:
                away = other.rect.center() - node.rect.center()
                ahead = QPointF.dotProduct(away, towards)
                aside = abs(away.x() * towards.y() - away.y() * towards.x())
                if ahead > 20:
                    found.append((ahead + aside * (4 if towards.y() else 0.5), other.id))
            return found

        return self.node_of[min(found)[1]] if (found := costs()) else None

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
            return np.moveaxis((points - origin) @ [[y, x], [-x, y]], -1, 0)

        if self.curved:
            outlines = seen(self.outlines(np.arange(len(self.keys))))
            (side, ahead), (next_side, next_ahead) = outlines[..., :-1], outlines[..., 1:]
        else:
            side, ahead = (each[self.keys[:, :1]] for each in seen(self._outlets))
            next_side, next_ahead = (each[self.keys[:, 1:]] for each in seen(self._inlets))
        with np.errstate(divide="ignore", invalid="ignore"):
            meeting = (side * next_ahead - next_side * ahead) / (side - next_side)
        passes = ((side > 0) != (next_side > 0)) & (meeting >= 0) & (meeting <= x * x + y * y)
        return np.asarray(passes.any(axis=1))

    @cached_property
    def _bows(self) -> Floats:
        """How far each connection bends to pass the neurons in its way, as a skip link must."""
        starts, ends = self._outlets[self.keys[:, 0]], self._inlets[self.keys[:, 1]]
        centres = np.array([(n.rect.center().x(), n.rect.center().y()) for n in self.nodes])
        centres, bows = centres.reshape(-1, 2), np.zeros(len(starts))
        between = (starts[:, :1] < centres[:, 0]) & (centres[:, 0] < ends[:, :1])
        for place in np.flatnonzero(between.any(axis=1)):
            copies = np.full(len(BOWS), place)
            tries = curves(starts[copies], ends[copies], BOWS)
            points = along(tries, np.linspace(0, 1, 25))[:, :, None] - centres[between[place]]
            clearance = np.hypot(points[..., 0], points[..., 1]).min(axis=(1, 2))
            bows[place] = BOWS[np.minimum(clearance, layout.NEURON_SIZE / 2 + 8).argmax()]
        return bows


def curves(starts: Floats, ends: Floats, bows: Floats | tuple[float, ...] = (0.0,)) -> Floats:
    """Bézier points of curves that leave to the right and arrive from the left."""
    pull = np.zeros_like(starts)
    pull[:, 0] = np.maximum(np.abs(ends[:, 0] - starts[:, 0]) / 2, 36)
    bend = np.outer(bows, (0, 1))
    return np.stack([starts, starts + pull + bend, ends - pull + bend, ends], axis=1)
