"""Walking, nudging and wiring the network with the keys alone."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from neuropad.engine.editing.arranging import shifted
from neuropad.engine.network.neuron import Kind
from neuropad.gui.canvas.connections import touching
from neuropad.gui.canvas.diagram import Node
from neuropad.gui.canvas.gestures import Wire
from neuropad.gui.canvas.mouse import Mouse
from neuropad.gui.canvas.state import CanvasState

Key, Modifier = Qt.Key, Qt.KeyboardModifier
DIRECTIONS: dict[int, QPointF] = {
    Key.Key_Left: QPointF(-1, 0),
    Key.Key_Right: QPointF(1, 0),
    Key.Key_Up: QPointF(0, -1),
    Key.Key_Down: QPointF(0, 1),
}
NUDGE = 10.0


class Keyboard:
    def __init__(self, state: CanvasState, mouse: Mouse) -> None:
        self.state, self.mouse = state, mouse
        self._cursor = 0  # the neuron that the arrows last reached
        self._nudging: tuple[frozenset[int], object] = (frozenset(), None)

    def press(self, event: QKeyEvent) -> bool:
        """Whether the key meant something here."""
        self.mouse.drop_if_stale()
        key, shift = event.key(), bool(event.modifiers() & Modifier.ShiftModifier)
        wire = self.mouse.gesture if isinstance(self.mouse.gesture, Wire) else None
        view = self.state.document.view
        if key == Key.Key_Escape and self.mouse.gesture:
            self.mouse.begin(None)
        elif key == Key.Key_Escape and (view.neurons or view.connections):
            self.state.select()
        elif key in DIRECTIONS and event.modifiers() & Modifier.AltModifier:
            self._nudge(DIRECTIONS[key] * NUDGE)
        elif key in DIRECTIONS:
            self._walk(DIRECTIONS[key], shift, wire)
        elif key in (Key.Key_Return, Key.Key_Enter):
            self._connect(wire, shift)
        elif key in (Key.Key_BracketLeft, Key.Key_BracketRight):
            self._next_connection(1 if key == Key.Key_BracketRight else -1)
        else:
            return False
        return True

    def _current(self) -> Node | None:
        view, nodes = self.state.document.view, self.state.diagram.node_of
        ends = view.neurons or {end for key in view.connections for end in key}
        return nodes.get(self._cursor if self._cursor in ends else max(ends, default=0))

    def _walk(self, direction: QPointF, adding: bool, wire: Wire | None) -> None:
        state, diagram = self.state, self.state.diagram
        here = diagram.node_of.get(self._cursor) if wire else self._current()
        first = min(diagram.nodes, key=lambda node: node.rect.left(), default=None)
        node = (diagram.neighbour(here, direction) or here) if here else first
        if not node:
            return
        self._cursor = node.id
        state.reveal(node)
        if wire:
            wire.aim(node.ids, node.port)
        else:
            state.select(state.selected | node.ids if adding else node.ids)

    def _nudge(self, by: QPointF) -> None:
        ids = self.state.selected
        if ids != self._nudging[0]:
            self._nudging = (ids, object())
        if ids:
            self.state.document.edit(
                "Move",
                lambda p: p.moved(shifted(p.positions, ids, (by.x(), by.y()))),
                self._nudging[1],
            )

    def _connect(self, wire: Wire | None, whole_layer: bool) -> None:
        state, node = self.state, self._current()
        if wire:
            if whole_layer and wire.targets:
                wire.targets = state.layer_of(min(wire.targets))
            self.mouse.finish()
        elif node and node.kind is Kind.OUTPUT:
            state.document.refused.emit(
                f"{node.label} is an output. Start from what should feed it."
            )
        elif node:
            wire = Wire(state, node.port, node.ids)
            self.mouse.begin(wire)
            self._cursor = node.id
            self._walk(DIRECTIONS[Key.Key_Right], False, wire)
            state.document.said.emit(
                "Arrows choose, Enter connects, Shift+Enter takes the whole layer"
            )

    def _next_connection(self, step: int) -> None:
        """Through the connections of the neuron that was last selected."""
        state, node = self.state, self._current()
        if not node:
            return
        self._cursor = node.id
        wires = touching(state.diagram, node.ids)
        keys = state.project.network.connections[wires]
        chosen = keys.among(state.document.view.connections)
        place = int(chosen.argmax()) + step if chosen.any() else min(step, 0)
        if keys:
            state.select((), state.keys_at(wires[place % len(keys)]))
