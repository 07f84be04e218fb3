"""The canvas widget: it hands events to the mouse and keyboard, and painting to the scene."""

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QRectF, Qt, QTimer, QVariantAnimation
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)

from neuropad.engine.base.formatting import counted
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.gui.canvas.cached_layer import LIFETIME_MS
from neuropad.gui.canvas.commands import Commands
from neuropad.gui.canvas.drops import Drop
from neuropad.gui.canvas.footer import Footer
from neuropad.gui.canvas.keyboard import Keyboard
from neuropad.gui.canvas.mouse import Mouse
from neuropad.gui.canvas.paint_context import PaintContext
from neuropad.gui.canvas.painting import Hover, Scene
from neuropad.gui.canvas.state import CanvasState
from neuropad.gui.canvas.thumbnails import NeuronPictures
from neuropad.gui.docking.panel import Panel
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import button, row
from neuropad.gui.session.document import Document
from neuropad.gui.session.view_state import Spotlight

DWELL_MS = 280
TRAVEL_MS = 650

GESTURES = {  # what to do: how, for Help
    "Add neurons": "Drag a tile of the palette, or a column of the data list",
    "Connect": "Drag from a neuron’s dot to a neuron, or to a layer’s caption",
    "Connect many": "Select them, then drag from one’s dot; or drag from a caption’s dot",
    "Add a connected neuron": "Drag from a dot to empty canvas",
    "Insert a neuron into a connection": "Drop a hidden neuron on it",
    "Cut connections": "Ctrl+drag across them",
    "Tie connections, so that they hold one weight": "Shift+click them, then press K",
    "Select several": "Drag a box, Shift+click, or click a layer’s caption",
    "Move without snapping": "Hold Alt while dragging, or press Alt+arrows",
    "Rename, or unfold": "Double-click",
    "Pan": "Drag with the right or middle button, or scroll with two fingers",
    "Zoom": "Turn the wheel, or pinch",
    "Go from neuron to neuron": "Arrows; with Shift they add to the selection",
    "Connect by keyboard": "Enter, arrows, then Enter (Shift+Enter for the whole layer)",
    "Go through a neuron’s connections": "[ and ]",
    "Cancel, select nothing, or restore an enlarged panel": "Esc",
}


class CanvasPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setAcceptDrops(True)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.state = CanvasState(document, self)
        self.scene = Scene(NeuronPictures(self))
        self.scene.pictures.changed.connect(self.update)
        self.commands = commands = Commands(self.state)
        self.edit_actions, self.network_actions = commands.edit, commands.network
        self.view_actions = commands.view
        self.mouse = Mouse(self.state, commands)
        self.keyboard = Keyboard(self.state, self.mouse)
        self.footer = Footer(self.state, commands)
        self._seen = False
        self._spotlight: Spotlight | None = None
        self._checked: tuple[object, ...] = (None, None)  # what `scene.problem` was found for
        self._dwell = QTimer(self, singleShot=True, interval=DWELL_MS)
        self._catch_up_later = QTimer(self, singleShot=True, interval=LIFETIME_MS)
        self._catch_up_later.timeout.connect(self.update)
        self._dwell.timeout.connect(self._show_tooltip)
        self.travel = QVariantAnimation(self, duration=TRAVEL_MS, startValue=0.0, endValue=1.0)
        self.travel.valueChanged.connect(self._move_flows)
        commands.labels.toggled.connect(self.invalidate)
        commands.gradients.toggled.connect(self.invalidate)
        self._add_tools()

    def point_of(self, neuron_id: int) -> QPoint:
        """The middle of a neuron on the screen."""
        return self._on_screen(self.state.diagram.node_of[neuron_id].rect.center())

    def port_of(self, neuron_id: int) -> QPoint:
        """The dot that connections are dragged from, on the screen."""
        return self._on_screen(self.state.diagram.node_of[neuron_id].port)

    def paste(self, data: QMimeData) -> bool:
        """Whether `data` held neurons."""
        return self.commands.paste(data)

    def restyle(self, colours: theme.Theme) -> None:
        self._fit_size()

    def refresh(self, project: Project) -> None:
        scene, view = self.scene, self.document.view
        self.state.catch_up()
        self.mouse.drop_if_stale()
        if self._checked[0] is not project.network or self._checked[1] is not project.data:
            self._checked, scene.problem = (project.network, project.data), problem(project)
            self.footer.show_problem(scene.problem)
            self.commands.offer_pieces()
        if view.spotlight != self._spotlight:
            self._spotlight, scene.progress = view.spotlight, 1.0
            self.travel.stop()
            if view.spotlight and view.spotlight.flows:
                self.travel.start()
                scene.progress = 0.0
        scene.labels = self.commands.labels.isChecked()
        scene.gradients = self.commands.gradients.isChecked()
        large = scene.hover.neuron if scene.hover.neuron in project.network.by_id else None
        wants_gradient = scene.gradients or (scene.dwelling and scene.hover.connection is not None)
        mosaics, large = self.state.diagram.mosaics, large if scene.dwelling else None
        scene.pictures.follow(project, view, large, wants_gradient, mosaics)
        scene.pictures.measure(project, self.state.diagram.wires)
        self._describe(project)
        self.want_height(self.state.comfortable_height)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        state, document = self.state, self.document
        diagram, camera = state.picture()
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            frame = PaintContext(
                painter,
                QRectF(self.rect()),
                theme.current(),
                document.project,
                document.view,
                diagram,
                camera,
                state.feedback,
                document.training,
            )
            self.scene.pace = document.runner.pace
            state.drawn = self.scene.paint(frame, state.layers)
        self.footer.show_zoom()
        if self.scene.is_behind:
            self._catch_up_later.start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self._seen:  # focus given any earlier is lost as the canvas moves into its tab group
            self._seen = True
            self.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_size()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.state.look_through(
                    self.state.camera.zoomed(1 + event.value(), event.position())
                )
            elif event.gestureType() == Qt.NativeGestureType.SmartZoomNativeGesture:
                self.state.fit()
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._hover(Hover())
        self.mouse.press(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._hover(Hover())
        self.mouse.double_click(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.scene.pointer = None
            self.mouse.drag(event.position())
            return
        was_on_caption, self.scene.pointer = self.state.pinned, event.position()
        self._hover(self.mouse.hover(event.position()))
        if was_on_caption or self.state.pinned:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouse.release(event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self.scene.pointer = self.state.pinned = None
        self._hover(Hover())
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._hover(Hover())
        self.mouse.scroll(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        # The mouse's menu waits for the release, because a drag with that button pans.
        if event.reason() != QContextMenuEvent.Reason.Mouse:
            box = self.state.camera.rect(self.state.diagram.box(self.state.selected))
            area = QRectF(self.rect())
            self.commands.offer_menu((box & area if box.intersects(area) else area).center())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._hover(Hover())
        if not self.keyboard.press(event):
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if not isinstance(self.mouse.gesture, Drop):
            self.mouse.begin(None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Anything else, such as a file, is left to the window."""
        event.setAccepted(Drop.takes(event.mimeData()))
        if event.isAccepted():
            self.mouse.begin(Drop(self.state, event.mimeData()))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.setAccepted(isinstance(self.mouse.gesture, Drop))
        if self.mouse.gesture and event.isAccepted():
            self.mouse.gesture.move(self.state.camera.under(event.position()))

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.mouse.begin(None)

    def dropEvent(self, event: QDropEvent) -> None:
        event.setAccepted(Drop.takes(event.mimeData()))
        if event.isAccepted():
            event.setDropAction(Qt.DropAction.CopyAction)
            self.setFocus()
            self.mouse.begin(drop := Drop(self.state, event.mimeData()))
            drop.move(self.state.camera.under(event.position()))
            self.mouse.finish()

    def _add_tools(self) -> None:
        tools = {
            "Build…": ("Build a network…", "Build a whole network for this table"),
            "Connect layers": ("Connect layers", "Connect every neuron to all of the next layer"),
            "Numbers": ("Weight labels", "Write each weight on its connection"),
        }
        buttons = [
            button(text, self.commands.actions[name].trigger, "flat", tip)
            for text, (name, tip) in tools.items()
        ]
        for made, name in zip(
            buttons, ("build network", "connect layers", "weight labels"), strict=True
        ):
            made.setObjectName(name)
        buttons[-1].setCheckable(True)
        self.commands.labels.toggled.connect(buttons[-1].setChecked)
        self.tools.setLayout(row(*buttons, spacing=0))

    def _fit_size(self) -> None:
        self.footer.arrange()
        self.state.catch_up()
        if self.state.fitted:
            self.state.fit(glide=False)

    def _on_screen(self, point: QPointF) -> QPoint:
        return self.mapToGlobal(self.state.camera.point(point).toPoint())

    def _hover(self, hover: Hover) -> None:
        if hover != self.scene.hover:
            self.scene.hover, self.scene.dwelling = hover, False
            self._dwell.stop() if hover == Hover() or hover.port else self._dwell.start()
            self.update()

    def _show_tooltip(self) -> None:
        self.scene.dwelling = True
        self.invalidate()

    def _move_flows(self, share: float) -> None:
        self.scene.progress = 1 - (1 - share) ** 2
        self.update()

    def _describe(self, project: Project) -> None:
        """For screen readers."""
        network, chosen = project.network, sorted(self.document.view.neurons)
        words = f"{counted(len(network.neurons), 'neuron')}."
        if chosen:
            words += f" Selected: {', '.join(network[each].label for each in chosen[:8])}."
        if words != self.accessibleDescription():
            self.setAccessibleDescription(words)
