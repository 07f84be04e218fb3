"""What each press, move and release of the mouse means on the canvas."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QInputDevice, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from neuropad.gui.canvas.commands import Commands
from neuropad.gui.canvas.feedback import Feedback
from neuropad.gui.canvas.gestures import Band, Cut, Gesture, Move, Pan, Wire
from neuropad.gui.canvas.painting import Hover
from neuropad.gui.canvas.state import Stage

Button, Modifier, Cursor = Qt.MouseButton, Qt.KeyboardModifier, Qt.CursorShape
PORT_REACH = 11
CAPTION_TIPS = {
    "−": "Take a neuron from this layer",
    "+": "Add a neuron to this layer",
    "port": "Drag to connect this whole layer",
    "text": "Click to select this layer, or drag to move it",
}


class Mouse:
    def __init__(self, stage: Stage, commands: Commands) -> None:
        self.stage, self.commands = stage, commands
        self.gesture: Gesture | None = None
        self._network = stage.project.network  # that the gesture began on
        self._pressed = QPointF()
        self._dragged = False
        self._click: Callable[[], object] | None = None  # if the press does not become a drag

    def begin(self, gesture: Gesture | None) -> None:
        """Drop whatever is under way, leaving the project as it was, and start another."""
        self.gesture, self._network = gesture, self.stage.project.network
        self._dragged, self._click = False, None
        self.stage.hold(None)
        self.stage.show(Feedback())

    def finish(self) -> None:
        self.drop_if_stale()
        if self.gesture:
            self.gesture.finish()
        self.begin(None)

    def drop_if_stale(self) -> None:
        """An undo or a key can rewire the network in the middle of a drag."""
        if self.gesture and self._network is not self.stage.project.network:
            self.begin(None)

    def press(self, event: QMouseEvent) -> None:
        stage, pixel = self.stage, event.position()
        self.begin(None)
        self._pressed, point = pixel, stage.camera.under(pixel)
        if event.button() != Button.LeftButton:
            self.gesture = Pan(stage, point)
            if event.button() == Button.RightButton:
                self._click = partial(self._offer_menu, pixel)
            return
        adding = bool(event.modifiers() & (Modifier.ShiftModifier | Modifier.ControlModifier))
        diagram = stage.diagram
        if caption := stage.caption_at(pixel):
            part = caption.part_at(pixel)
            if part in ("+", "−"):
                self.commands.resize(caption.layer, 1 if part == "+" else -1)
            elif part == "port":
                self.gesture = Wire(stage, point, caption.layer)
            else:
                self._take(frozenset(caption.layer), point, adding)
        elif node := diagram.port_at(point, stage.slack(PORT_REACH)):
            self.gesture, self._click = (
                Wire(stage, point, node.ids),
                partial(stage.select, node.ids),
            )
        elif node := diagram.node_at(point, stage.slack(2)):
            self._take(node.ids, point, adding)
        else:
            self._click = partial(self._pick_connection, point, adding)
            if event.modifiers() & Modifier.ControlModifier:
                self.gesture = Cut(stage, point)
            elif event.modifiers() & Modifier.AltModifier:
                self.gesture = Pan(stage, point)
            else:
                if not adding:
                    stage.select()
                self.gesture = Band(stage, point)

    def drag(self, pixel: QPointF) -> None:
        self.drop_if_stale()
        far = (pixel - self._pressed).manhattanLength() >= QApplication.startDragDistance() / 2
        if self.gesture and (far or self._dragged):
            self._dragged = True
            self.gesture.move(self.stage.camera.under(pixel))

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
        stage, pixel = self.stage, event.position()
        node = stage.diagram.node_at(stage.camera.under(pixel))
        on_port = stage.diagram.port_at(stage.camera.under(pixel), stage.slack(PORT_REACH))
        if event.button() != Button.LeftButton or stage.caption_at(pixel) or on_port or not node:
            self.press(event)
        else:
            stage.select(node.ids)
            self.commands.fold() if node.is_fold else self.commands.rename()

    def scroll(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a trackpad pan, as Shift with the wheel does sideways."""
        camera, turn = self.stage.camera, event.angleDelta()
        fingers = event.phase() != Qt.ScrollPhase.NoScrollPhase or (
            event.deviceType() == QInputDevice.DeviceType.TouchPad
        )
        if event.modifiers() & Modifier.ShiftModifier and not fingers:
            camera = camera.panned(QPointF((turn.x() + turn.y()) / 2, 0))
        elif event.modifiers() & Modifier.ControlModifier or not (fingers or turn.x()):
            camera = camera.zoomed(1.15 ** (turn.y() / 120), event.position())
        else:
            camera = camera.panned(QPointF(event.pixelDelta() or turn / 2))
        self.stage.look_through(camera)

    def hover(self, pixel: QPointF) -> Hover:
        """What lies under the pointer. The cursor and the tooltip say what a press would do."""
        stage, found, cursor = self.stage, Hover(), Cursor.ArrowCursor
        point, caption = stage.camera.under(pixel), stage.caption_at(pixel)
        part = caption.part_at(pixel) if caption else None
        if part:
            cursor = Cursor.CrossCursor if part == "port" else Cursor.PointingHandCursor
        elif node := stage.diagram.port_at(point, stage.slack(PORT_REACH)):
            found, cursor = Hover(node.id, port=True), Cursor.CrossCursor
        elif node := stage.diagram.node_at(point, stage.slack(2)):
            found, cursor = Hover(node.id), Cursor.OpenHandCursor
        elif (place := stage.connection_at(point)) is not None:
            found = Hover(connection=stage.diagram.network.connections[place])
        stage.widget.setCursor(cursor)
        stage.widget.setToolTip(CAPTION_TIPS.get(part or "", ""))
        stage.pinned = caption.rect.center() if caption else None
        return found

    def _take(self, ids: frozenset[int], point: QPointF, adding: bool) -> None:
        """Select these, and be ready to move the selection."""
        stage, view = self.stage, self.stage.document.view
        if ids <= view.neurons:
            rest = (view.neurons - ids, view.connections) if adding else (ids, frozenset())
            self._click = partial(stage.select, *rest)
        elif adding:
            stage.select(view.neurons | ids, view.connections)
        else:
            stage.select(ids)
        self.gesture = Move(stage, point, stage.diagram.node_of[min(ids)])

    def _pick_connection(self, point: QPointF, adding: bool) -> None:
        stage, view = self.stage, self.stage.document.view
        if (place := stage.connection_at(point)) is not None:
            key = stage.diagram.network.connections[place]
            if adding:
                stage.select(view.neurons, view.connections ^ {key})
            else:
                stage.select((), [key])

    def _offer_menu(self, pixel: QPointF) -> None:
        stage, view = self.stage, self.stage.document.view
        hover, caption = self.hover(pixel), stage.caption_at(pixel)
        if caption:
            stage.select(caption.layer)
        elif hover.neuron and hover.neuron not in view.neurons:
            stage.select(stage.diagram.node_of[hover.neuron].ids)
        elif not hover.neuron and hover.connection not in view.connections:
            stage.select((), [hover.connection] if hover.connection else [])
        self.commands.offer_menu(pixel)
