"""What each press, move and release of the mouse means on the canvas."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QInputDevice, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from neuropad.engine.network.neuron import Kind
from neuropad.gui.canvas import members
from neuropad.gui.canvas.commands import Commands
from neuropad.gui.canvas.feedback import Feedback
from neuropad.gui.canvas.gestures import Band, Cut, Gesture, Move, Pan, Wire
from neuropad.gui.canvas.painting import Hover
from neuropad.gui.canvas.state import CanvasState

Button, Modifier, Cursor = Qt.MouseButton, Qt.KeyboardModifier, Qt.CursorShape
PORT_REACH = 11
CAPTION_TIPS = {
    "−": "Take a neuron from this layer",
    "+": "Add a neuron to this layer",
    "port": "Drag to connect this whole layer",
    "text": "Click to select this layer, or drag to move it",
}


class Mouse:
    def __init__(self, state: CanvasState, commands: Commands) -> None:
        self.state, self.commands = state, commands
        self.gesture: Gesture | None = None
        self._network = state.project.network  # that the gesture began on
        self._pressed = QPointF()
        self._dragged = False
        self._click: Callable[[], object] | None = None  # if the press does not become a drag

    def begin(self, gesture: Gesture | None) -> None:
        """Drop whatever is under way, leaving the project as it was, and start another."""
        self.gesture, self._network = gesture, self.state.project.network
        self._dragged, self._click = False, None
        self.state.hold(None)
        self.state.show(Feedback())

    def finish(self) -> None:
        self.drop_if_stale()
        if self.gesture:
            self.gesture.finish()
        self.begin(None)

    def drop_if_stale(self) -> None:
        """An undo or a key can rewire the network in the middle of a drag."""
        if self.gesture and self._network is not self.state.project.network:
            self.begin(None)

    def press(self, event: QMouseEvent) -> None:
        state, pixel = self.state, event.position()
        self.begin(None)
        self._pressed, point = pixel, state.camera.under(pixel)
        if event.button() != Button.LeftButton:
            self.gesture = Pan(state, point)
            if event.button() == Button.RightButton:
                self._click = partial(self._offer_menu, pixel)
            return
        adding = bool(event.modifiers() & (Modifier.ShiftModifier | Modifier.ControlModifier))
        diagram = state.diagram
        if caption := state.caption_at(pixel):
            part = caption.part_at(pixel)
            if part in ("+", "−"):
                self.commands.resize(caption.layer, 1 if part == "+" else -1)
            elif part == "port":
                self.gesture = Wire(state, point, caption.layer)
            else:
                self._take(frozenset(caption.layer), point, adding)
        elif member := members.tab_at(diagram, state.camera, pixel):
            self.commands.close(member)
        elif node := diagram.port_at(point, state.slack(PORT_REACH)):
            self.gesture, self._click = (
                Wire(state, point, node.ids),
                partial(state.select, node.ids),
            )
        elif node := diagram.node_at(point, state.slack(2)):
            before = state.selected
            self._take(node.ids, point, adding)
            if node.kind is Kind.HIDDEN and (inside := node.neurons_at(point)):
                self._click = partial(state.select, before ^ inside if adding else inside)
        else:
            self._click = partial(self._pick_connection, point, adding)
            if event.modifiers() & Modifier.ControlModifier:
                self.gesture = Cut(state, point)
            elif event.modifiers() & Modifier.AltModifier:
                self.gesture = Pan(state, point)
            else:
                if not adding:
                    state.select()
                self.gesture = Band(state, point)

    def drag(self, pixel: QPointF) -> None:
        self.drop_if_stale()
        far = (pixel - self._pressed).manhattanLength() >= QApplication.startDragDistance() / 2
        if self.gesture and (far or self._dragged):
            self._dragged = True
            self.gesture.move(self.state.camera.under(pixel))

    def release(self, pixel: QPointF) -> None:
        self.drag(pixel)
        click = self._click
        if self._dragged:
            self.finish()
        else:
            self.begin(None)
            if click:
                click()

    def double_click(self, event: QMouseEvent) -> None:
        state, pixel = self.state, event.position()
        node = state.diagram.node_at(state.camera.under(pixel))
        on_port = state.diagram.port_at(state.camera.under(pixel), state.slack(PORT_REACH))
        if event.button() != Button.LeftButton or state.caption_at(pixel) or on_port or not node:
            self.press(event)
        else:
            state.select(node.ids)
            self.commands.fold() if node.is_fold or node.is_member else self.commands.rename()

    def scroll(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a trackpad pan, as Shift with the wheel does sideways."""
        camera, turn = self.state.camera, event.angleDelta()
        fingers = event.phase() != Qt.ScrollPhase.NoScrollPhase or (
            event.deviceType() == QInputDevice.DeviceType.TouchPad
        )
        if event.modifiers() & Modifier.ShiftModifier and not fingers:
            camera = camera.panned(QPointF((turn.x() + turn.y()) / 2, 0))
        elif event.modifiers() & Modifier.ControlModifier or not (fingers or turn.x()):
            camera = camera.zoomed(1.15 ** (turn.y() / 120), event.position())
        else:
            camera = camera.panned(QPointF(event.pixelDelta() or turn / 2))
        self.state.look_through(camera)

    def hover(self, pixel: QPointF) -> Hover:
        """What lies under the pointer. The cursor and the tooltip say what a press would do."""
        state, found, cursor = self.state, Hover(), Cursor.ArrowCursor
        point, caption = state.camera.under(pixel), state.caption_at(pixel)
        part = caption.part_at(pixel) if caption else None
        if part:
            cursor = Cursor.CrossCursor if part == "port" else Cursor.PointingHandCursor
        elif members.tab_at(state.diagram, state.camera, pixel):
            cursor = Cursor.PointingHandCursor
        elif node := state.diagram.port_at(point, state.slack(PORT_REACH)):
            found, cursor = Hover(node.id, port=True), Cursor.CrossCursor
        elif node := state.diagram.node_at(point, state.slack(2)):
            inside = node.neurons_at(point)
            found = Hover(min(inside, default=node.id), inside=inside)
            cursor = Cursor.CrossCursor if node.pile[0].cell and inside else Cursor.OpenHandCursor
        elif (place := state.connection_at(point)) is not None:
            found = Hover(connection=state.diagram.network.connections[place])
        state.widget.setCursor(cursor)
        tip = CAPTION_TIPS.get(part or "", "")
        is_filters = caption and state.project.network[caption.layer[0]].cell
        state.widget.setToolTip(tip.replace("neuron", "filter") if is_filters else tip)
        state.pinned = caption.rect.center() if caption else None
        return found

    def _take(self, ids: frozenset[int], point: QPointF, adding: bool) -> None:
        """Select these, and be ready to move the selection."""
        state, view = self.state, self.state.document.view
        if ids <= view.neurons:
            rest = (view.neurons - ids, view.connections) if adding else (ids, frozenset())
            self._click = partial(state.select, *rest)
        elif adding:
            state.select(view.neurons | ids, view.connections)
        else:
            state.select(ids)
        self.gesture = Move(state, point, state.diagram.node_of[min(ids)])

    def _pick_connection(self, point: QPointF, adding: bool) -> None:
        state, view = self.state, self.state.document.view
        if (place := state.connection_at(point)) is not None:
            keys = state.keys_at(place)
            if adding:
                state.select(view.neurons, view.connections ^ frozenset(keys))
            else:
                state.select((), keys)

    def _offer_menu(self, pixel: QPointF) -> None:
        state, view = self.state, self.state.document.view
        hover, caption = self.hover(pixel), state.caption_at(pixel)
        if caption:
            state.select(caption.layer)
        elif hover.neuron and hover.neuron not in view.neurons:
            state.select(hover.inside or state.diagram.node_of[hover.neuron].ids)
        elif not hover.neuron and hover.connection not in view.connections:
            place = state.connection_at(state.camera.under(pixel))
            state.select((), () if place is None else state.keys_at(place))
        self.commands.offer_menu(pixel)
