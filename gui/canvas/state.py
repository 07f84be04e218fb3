"""The canvas's own state: its diagram, its camera and the glide from one picture to the next."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF, QRectF, QSizeF, QVariantAnimation
from PySide6.QtWidgets import QWidget

from neuropad.engine.base.arrays import Ints
from neuropad.engine.network.graph import Key
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.layout import Positions
from neuropad.engine.project.problems import columns_on_canvas
from neuropad.engine.project.project import Project
from neuropad.gui.canvas import fitting, names
from neuropad.gui.canvas.camera import Camera
from neuropad.gui.canvas.captions import Caption, captions
from neuropad.gui.canvas.diagram import Diagram, Node, Sizes
from neuropad.gui.canvas.feedback import Feedback
from neuropad.gui.kit import theme
from neuropad.gui.session.document import Document

GLIDE_MS = 260
MOST_GLIDING = 600  # neurons
TOP, FOOT = 32, 27  # the room kept for the captions and the legend
BLOCK_LABEL = 18


class CanvasState:
    """`diagram` and `camera` are the truth, which the mouse meets. `picture` may lag behind it."""

    def __init__(self, document: Document, widget: QWidget) -> None:
        self.document, self.widget = document, widget
        self.camera = Camera()
        self.fitted = True  # the user has not panned or zoomed, so the whole is kept in view
        self.pinned: QPointF | None = None  # the caption under the pointer, which must stay there
        self.layers: list[list[int]] = columns_on_canvas(document.project)
        self.drawn: Ints = np.zeros(0, np.int64)  # places of the connections last painted
        self.feedback = Feedback()
        self._diagram = Diagram(document.project.network, document.project.positions)
        self._held: Diagram | None = None
        self._from: tuple[Positions, Camera] = ({}, self.camera)
        self._glide = QVariantAnimation(widget, duration=GLIDE_MS, startValue=0.0, endValue=1.0)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._glide.valueChanged.connect(lambda: widget.update())

    @property
    def project(self) -> Project:
        return self.document.project

    @property
    def diagram(self) -> Diagram:
        self.catch_up()
        return self._diagram

    def catch_up(self) -> None:
        project, old = self.project, self._diagram
        if project.network is old.network and project.positions is old.positions:
            return
        document = self.document
        opened = not document.undo_stack.done and not document.undo_stack.undone
        rebuilt = project.network is not old.network and not project.provenance.is_drawn
        placed_by_hand = self._held is not None
        if opened or rebuilt:
            self._glide.stop()
        else:
            self._start_glide()
        self._diagram = Diagram(project.network, project.positions, old.sizes, old.wires)
        self._held = None
        self.layers = columns_on_canvas(project)
        if self._diagram.wires is not old.wires:
            self.drawn = self.drawn[:0]
        if opened or rebuilt or not project.network.neurons:
            self.fit(glide=False)
            return
        self._diagram = self._diagram.sized(fitting.resized(self._diagram, self.layers))
        if not placed_by_hand:
            self._keep_in_view(old)

    def picture(self) -> tuple[Diagram, Camera]:
        """What to paint just now."""
        diagram = self.diagram
        if self._held or self._glide.state() != QVariantAnimation.State.Running:
            return self._held or diagram, self.camera
        (before, camera), share = self._from, self._glide.currentValue()
        camera = camera.towards(self.camera, share)
        if len(before) > MOST_GLIDING:
            return diagram, camera
        # The neurons stay round while the two scales change.
        sizes = replace(diagram.sizes, across=diagram.sizes.down * camera.across / camera.down)
        if before is not diagram.positions:
            between = {}
            for each, (x, y) in diagram.positions.items():
                old_x, old_y = before.get(each, (x, y))
                between[each] = (old_x + (x - old_x) * share, old_y + (y - old_y) * share)
            gliding = Diagram(diagram.network, between, sizes, diagram.wires)
            # A fold that is opening or closing has no wires of its own on the way.
            return gliding if gliding.wires is diagram.wires else diagram.sized(sizes), camera
        return diagram.sized(sizes), camera

    def hold(self, positions: Positions | None) -> None:
        """Show neurons where a drag has them, without telling the document yet."""
        diagram = self.diagram
        self._held = None
        if positions:
            moved = {**diagram.positions, **positions}
            self._held = Diagram(diagram.network, moved, diagram.sizes, diagram.wires)
        self.widget.update()

    def show(self, feedback: Feedback) -> None:
        self.feedback = feedback
        self.widget.update()

    def slack(self, pixels: float) -> QSizeF:
        """So many pixels across and down, as lengths on the canvas."""
        return QSizeF(1 / self.camera.across, 1 / self.camera.down) * theme.current().px(pixels)

    def layer_of(self, neuron_id: int) -> list[int]:
        self.catch_up()
        return next(layer for layer in self.layers if neuron_id in layer)

    def keys_at(self, place: int) -> Keys:
        """The connection at this place, with any that share its wire."""
        return self.diagram.wires.keys_of(place)

    def connection_at(self, point: QPointF) -> int | None:
        return self.diagram.connection_at(point, self.drawn, self.slack(6))

    @property
    def captions(self) -> list[Caption]:
        return captions(self.diagram, self.camera, self.layers, self.widget.width())

    def caption_at(self, pixel: QPointF) -> Caption | None:
        if pixel.y() > theme.current().px(TOP):
            return None
        return next((caption for caption in self.captions if caption.part_at(pixel)), None)

    @property
    def selected(self) -> frozenset[int]:
        return self.document.view.neurons

    def select(self, neurons: Collection[int] = (), connections: Collection[Key] = ()) -> None:
        self.document.look(neurons=frozenset(neurons), connections=frozenset(connections))

    def edit(self, label: str, change: Callable[[Project], Project], slow: bool = False) -> bool:
        """Make an edit, and select any neurons that it adds."""
        before = self.project.network.by_id.keys()
        done = self.document.edit(label, change, slow=slow)
        if new := self.project.network.by_id.keys() - before:
            self.select(new)
        self.catch_up()
        return done

    def look_through(self, camera: Camera) -> None:
        self._glide.stop()
        self.camera, self.fitted = camera, False
        self.widget.update()

    def zoom(self, factor: float) -> None:
        self._start_glide()
        self.camera, self.fitted = self.camera.zoomed(factor, self._room().center()), False

    def fit(self, glide: bool = True) -> None:
        if glide:
            self._glide_on()
        (self.camera, sizes), self.fitted = self._whole(), True
        self._diagram = self._diagram.sized(sizes)
        self.widget.update()

    def _keep_in_view(self, old: Diagram) -> None:
        """After an edit the picture stays still, unless that would hide what has changed."""
        diagram, before = self._diagram, self.camera
        room, shown = self._room().adjusted(-12, -2, 12, 2), before.rect(diagram.bounds)
        dwindled = len(diagram.nodes) < len(old.nodes) and before.down < 0.6 * self._whole()[0].down
        if not room.intersects(shown) or (self.fitted and (dwindled or not room.contains(shown))):
            self.fit()
            if self.pinned is not None:
                drift = self.camera.point(before.under(self.pinned)).x() - self.pinned.x()
                self.camera = self.camera.panned(QPointF(-drift, 0))
        elif new := [node for node in diagram.nodes if node.id not in old.node_of]:
            self.reveal(new[-1])

    def reveal(self, node: Node) -> None:
        rect, room = self.camera.rect(node.rect), self._room()
        if not room.adjusted(-20, -20, 20, 20).contains(rect.center()):
            self._glide_on()
            self.camera, self.fitted = self.camera.panned(room.center() - rect.center()), False

    @property
    def comfortable_height(self) -> int:
        return round(fitting.comfortable_height(self.diagram)) + TOP + FOOT

    def _whole(self) -> tuple[Camera, Sizes]:
        return fitting.fitted(self._diagram, self.layers, self._room())

    def _room(self) -> QRectF:
        colours, whole = theme.current(), QRectF(self.widget.rect())
        left, right = names.margins(self._diagram, whole.width())
        foot = FOOT + BLOCK_LABEL * any(node.cells for node in self._diagram.nodes)
        room = whole.adjusted(left, colours.px(TOP), -right, -colours.px(foot))
        return room if min(room.width(), room.height()) > 40 else whole

    def _glide_on(self) -> None:
        """Glide to the next camera, as part of the glide that is under way if there is one."""
        if self._glide.state() != QVariantAnimation.State.Running:
            self._start_glide()

    def _start_glide(self) -> None:
        if self.widget.isVisible():
            self._from = ((self._held or self._diagram).positions, self.camera)
            self._glide.stop()
            self._glide.start()
