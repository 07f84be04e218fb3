"""The drags of the mouse. Each shows its result as it goes, and edits once, when it finishes."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from itertools import islice, product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtWidgets import QApplication

from neuropad.engine.base.formatting import counted
from neuropad.engine.editing import operations
from neuropad.engine.editing.arranging import shifted
from neuropad.engine.network.graph import Key
from neuropad.engine.network.layout import Positions
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.project import Project
from neuropad.gui.canvas.diagram import Node
from neuropad.gui.canvas.feedback import Feedback
from neuropad.gui.canvas.paint_context import padded
from neuropad.gui.canvas.snapping import snapped
from neuropad.gui.canvas.state import CanvasState
from neuropad.gui.kit import theme

MOST_PREVIEWED = 200  # connections


def snap(
    state: CanvasState, point: QPointF, moving: Collection[int] = ()
) -> tuple[QPointF, list[QLineF]]:
    if QApplication.keyboardModifiers() & Qt.KeyboardModifier.AltModifier:
        return point, []
    others = [
        QPointF(*state.project.positions[n.id]) for n in state.diagram.nodes if n.id not in moving
    ]
    return snapped(point, others, state.slack(8))


def neuron_rect(state: CanvasState, centre: QPointF) -> QRectF:
    rect = QRectF(QPointF(), state.diagram.sizes.neuron)
    rect.moveCenter(centre)
    return rect


def splice_feedback(state: CanvasState, place: int, centre: QPointF) -> Feedback:
    source, target = (
        state.diagram.node_of[end] for end in state.diagram.network.connections[place]
    )
    half = QPointF(state.diagram.sizes.neuron.width() / 2, 0)
    return Feedback(
        wires=[QLineF(source.port, centre - half), QLineF(centre + half, target.inlet)],
        doomed=np.array([place]),
        note=f"Insert between {source.label} and {target.label}",
        note_at=centre,
    )


def say_spliced(state: CanvasState) -> None:
    if not state.project.is_fresh:
        state.document.said.emit(
            "It starts linear, so the output is unchanged. The inspector offers curves."
        )


class Gesture:
    """Points are the canvas's own. A gesture that is dropped unfinished changes nothing."""

    def __init__(self, state: CanvasState, start: QPointF) -> None:
        self.state, self.start = state, start

    def move(self, point: QPointF) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """The button was let go after a drag."""


class Pan(Gesture):
    def move(self, point: QPointF) -> None:
        camera = self.state.camera
        self.state.look_through(camera.bringing(self.start, camera.point(point)))


class Band(Gesture):
    def __init__(self, state: CanvasState, start: QPointF) -> None:
        super().__init__(state, start)
        self._before = state.document.view

    def move(self, point: QPointF) -> None:
        band = padded(QRectF(self.start, point).normalized(), 0.5)
        inside = (node.ids for node in self.state.diagram.nodes_in(band))
        self.state.select(self._before.neurons.union(*inside), self._before.connections)
        self.state.show(Feedback(band=band))


class Cut(Gesture):
    def __init__(self, state: CanvasState, start: QPointF) -> None:
        super().__init__(state, start)
        self._stroke = [start]
        self._cut = np.zeros(len(state.project.network.connections), bool)

    def move(self, point: QPointF) -> None:
        self._cut |= self.state.diagram.crossed(self._stroke[-1], point)
        self._stroke.append(point)
        doomed = np.flatnonzero(self._cut)
        note = f"Cut {counted(len(doomed), 'connection') if len(doomed) else 'across connections'}"
        self.state.show(Feedback(stroke=self._stroke, doomed=doomed, note=note, note_at=point))

    def finish(self) -> None:
        keys = self.state.project.network.connections[self._cut]
        self.state.edit("Cut connections", lambda project: operations.removed(project, cut=keys))


class Move(Gesture):
    """Moves the selection. A lone unconnected hidden neuron can be spliced into a connection."""

    def __init__(self, state: CanvasState, start: QPointF, held: Node) -> None:
        super().__init__(state, start)
        self._held, self._ids = held, state.selected
        self._positions: Positions = {}
        self._splice: Key | None = None

    def move(self, point: QPointF) -> None:
        state, network = self.state, self.state.project.network
        origin = QPointF(*state.project.positions[self._held.id])
        centre, guides = snap(state, origin + point - self.start, self._ids)
        by = (centre.x() - origin.x(), centre.y() - origin.y())
        self._positions = shifted(state.project.positions, self._ids, by)
        feedback, self._splice, only = Feedback(), None, self._held.id
        loose = not network.sources[only] and not network.targets[only]
        loose = loose and len(self._ids) == 1 and self._held.kind is Kind.HIDDEN
        if loose and (place := state.connection_at(point)) is not None:
            feedback = splice_feedback(state, place, centre)
            self._splice = network.connections[place]
        state.hold(self._positions)
        state.show(replace(feedback, guides=guides))

    def finish(self) -> None:
        def moved(project: Project) -> Project:
            project = project.moved(self._positions)
            return (
                operations.spliced(project, self._splice, self._held.id)
                if self._splice
                else project
            )

        if self.state.edit("Insert neuron" if self._splice else "Move", moved) and self._splice:
            say_spliced(self.state)


class Wire(Gesture):
    """From one neuron, a fold or a layer; or from all that are selected in a neuron's layer."""

    def __init__(self, state: CanvasState, start: QPointF, held: Collection[int]) -> None:
        super().__init__(state, start)
        self._layer = state.layer_of(min(held))
        chosen = state.selected.issuperset(held)
        self.sources = state.selected.intersection(self._layer) if chosen else frozenset(held)
        self._partners = state.selected - self.sources if chosen else frozenset()
        self.open = operations.open_targets(state.project.network, self.sources)
        self.targets: Collection[int] = ()
        self._new: QPointF | None = None
        self._plain = Feedback(lit=self.open, sources=self.sources)

    def move(self, point: QPointF) -> None:
        state = self.state
        node, layer = state.diagram.node_at(point, state.slack(6)), self._layer_at(point)
        self.targets, self._new = (), None
        dragged = state.camera.point(point) - state.camera.point(self.start)
        if dragged.manhattanLength() < theme.current().px(24):
            state.show(replace(self._plain, wires=self._wires([point])))
        elif node:
            self.aim(self._partners if node.ids <= self._partners else node.ids, point)
        elif layer:
            self.aim(layer, point, whole=True)
        elif QRectF(state.widget.rect()).contains(state.camera.point(point)):
            self._new, guides = snap(state, point)
            rect = neuron_rect(state, self._new)
            state.show(
                replace(
                    self._plain,
                    wires=self._wires([QPointF(rect.left(), self._new.y())]),
                    ghosts=[(Kind.HIDDEN, rect)],
                    guides=guides,
                    note="New hidden neuron",
                    note_at=point,
                )
            )
        else:
            state.show(self._plain)

    def aim(self, targets: Collection[int], point: QPointF, whole: bool = False) -> None:
        diagram, network = self.state.diagram, self.state.project.network
        self.targets = targets
        gains = {each: self.open[each] for each in targets if each in self.open}
        reason = None if gains else operations.wiring_refusal(network, self.sources, targets)
        reached, count = set(gains or targets), sum(gains.values())
        self.state.show(
            replace(
                self._plain,
                wires=self._wires([node.inlet for node in diagram.nodes_of(reached)]),
                aimed=reached,
                band=padded(diagram.box(targets), 14) if whole else None,
                note=reason or (f"Add {count:,} connections" if count > 1 else ""),
                note_at=point,
                refused=bool(reason),
            )
        )

    def finish(self) -> None:
        sources, targets, new = self.sources, self.targets, self._new
        if targets:
            self.state.edit("Connect", lambda project: operations.wired(project, sources, targets))
        elif new is not None:
            self.state.edit(
                "Add neuron", lambda p: operations.extended(p, sources, (new.x(), new.y()))
            )

    def _layer_at(self, point: QPointF) -> list[int] | None:
        """Another layer, if the point is between its neurons or on its caption."""
        state = self.state
        if found := state.caption_at(state.camera.point(point)):
            return found.layer
        return next((layer for layer, box in self._others if box.contains(point)), None)

    @cached_property
    def _others(self) -> list[tuple[list[int], QRectF]]:
        layers = (layer for layer in self.state.layers if layer != self._layer)
        return [(layer, padded(self.state.diagram.box(layer), 14)) for layer in layers]

    def _wires(self, ends: list[QPointF]) -> list[QLineF]:
        pairs = product(self.state.diagram.nodes_of(self.sources), ends)
        return [QLineF(node.port, end) for node, end in islice(pairs, MOST_PREVIEWED)]
