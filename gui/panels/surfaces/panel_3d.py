"""The 3D view, which turns with the mouse."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu

from neuropad.engine.base.arrays import Floats
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.map_surface import MapSurface, coloured
from neuropad.gui.jobs.background import COMPILING, is_compiling
from neuropad.gui.jobs.refresher import Same
from neuropad.gui.kit.choosers import add_choices, menu_button
from neuropad.gui.kit.widgets import row
from neuropad.gui.panels.surfaces.answers_panel import NO_INPUTS, AnswersPanel, Request
from neuropad.gui.panels.surfaces.camera import Camera, Shot, shoot
from neuropad.gui.panels.surfaces.glide import Drawing
from neuropad.gui.panels.surfaces.layout_3d import Solid, solidify
from neuropad.gui.plotting.plot import Chart
from neuropad.gui.plotting.plot_area import PlotArea
from neuropad.gui.session.document import Document

SIDES = {2: (41, 71), 3: (17, 29)}  # of the grid, in training and at rest
DEGREES = 0.55  # for each pixel that the mouse moves
ONE_INPUT = "A surface needs two input columns.\nThe curve over one is in Surface 2D."
ARROWS = {
    Qt.Key.Key_Left: (-10, 0),
    Qt.Key.Key_Right: (10, 0),
    Qt.Key.Key_Up: (0, -10),
    Qt.Key.Key_Down: (0, 10),
}


def _build(project: Project, request: Request, count: int | None) -> Solid | str:
    """Left to itself, a slice shows classes among three columns and a number over two."""
    if request.viewpoint:
        drawn, deeper = request.map(project, 2), request.map(project, 3)
        # Heights need answers to be painted, and a third neuron is too good an axis to leave out.
        usual = 3 if len(deeper.neurons) == 3 or drawn.shows_truth else 2
        drawn = drawn if drawn.paint and (count or usual) == 2 else deeper
        rows, side = (
            request.map_rows(drawn),
            request.map_side(project, drawn, SIDES[drawn.count]),
        )
        return solidify(coloured(rows, rows.grid.limits, side), request.look(project))
    cut = request.slice(project, count or (3 if project.data.encoding.classes else 2))
    if len(cut.axes) < 2:
        return ONE_INPUT if cut.axes else NO_INPUTS
    return solidify(*request.survey(project, cut, cut.limits, SIDES[len(cut.axes)]))


class Viewport(PlotArea):
    """A plot area whose places are pixels, and on which the wheel only tells of its turns."""

    scrolled = Signal(float)  # notches

    def _mapping(self) -> tuple[Floats, Floats]:
        return np.zeros(2), np.ones(2)

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        self.scrolled.emit(event.delta() / 120)


class Surface3DPanel(AnswersPanel):
    def __init__(self, document: Document) -> None:
        chart, viewport = Chart("3d plot", pg.GraphicsView()), Viewport()
        super().__init__(document, chart, viewport, "Neuron planes", 20)
        viewport.scrolled.connect(self._scroll)
        self.camera = Camera()
        self.count: int | None = None  # how many axes are not the output, if the user chose
        self.shot: Shot | None = None
        self.chart.graphics.setCentralItem(self.area)
        self.area.take_drags(self._turn, Qt.CursorShape.OpenHandCursor)
        self.area.reset.connect(self.reset_camera)
        self.area.clicked.connect(self._click)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._grip = np.zeros(2)
        self._subject: object = None
        self._solid: Callable[[], Solid | str] = lambda: NO_INPUTS
        options = menu_button("Show", "3d options", "Choose the axes and what is drawn", self._fill)
        self.tools.setLayout(row(options))

    def refresh(self, project: Project) -> None:
        request, size = self.request(), self.area.size()
        parts = (project.network, project.data, project.weights, project.settings)
        subject = (*map(Same, parts), project.cutoff, request, self.count)
        if subject != self._subject:  # turning it does not run the network again
            self._subject = subject
            self._solid = cache(partial(_build, project, request, self.count))
        solid = self._solid
        fine = self.devicePixelRatioF() + (0.3 if request.training else 1.0)
        view = (self.camera, max(size.width(), 1), max(size.height(), 1), fine)

        def job() -> Shot | str:
            built = solid()
            return built if isinstance(built, str) else shoot(built, *view)

        self.refresher.refresh(project, (request, self.count, view), job, request.training)
        if is_compiling():
            self.chart.show_message(COMPILING)

    def present(self, drawing: Drawing) -> None:
        assert isinstance(drawing, Shot)
        self.shot = drawing
        self.chart.show_legend(drawing.solid.legend)

    def aim(self, camera: Camera) -> None:
        self.camera = camera
        self.invalidate()

    def reset_camera(self) -> None:
        self.aim(Camera())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(Qt.Key(event.key())):
            self.aim(self.camera.turned(*step))
        else:
            super().keyPressEvent(event)

    def _scroll(self, notches: float) -> None:
        self.aim(self.camera.zoomed(1.12**notches))

    def _turn(self, pixel: Floats, first: bool) -> None:
        if not first:
            self.aim(self.camera.turned(*(DEGREES * (pixel - self._grip)).tolist()))
        self._grip = pixel

    def _click(self, pixel: Floats) -> None:
        if (point := self.point_at(pixel)) is not None:
            self.pick_row(point)

    def _fill(self, menu: QMenu) -> None:
        shown = len(self.surface.axes) if self.surface else 0
        self.add_map_choices(menu)
        if isinstance(self.surface, MapSurface):
            kinds = {2: "The answer as a height", 3: "The rows along three axes"}
            add_choices(menu, kinds, shown, self._choose_count)
            menu.addSeparator()
        elif self.surface and len(self.surface.space.dimensions) > 2:
            kinds = {2: "The output over two columns", 3: "The rows among three columns"}
            add_choices(menu, kinds, shown, self._choose_count)
            menu.addSeparator()
        self.add_axis_menus(menu, ["Across", "Away", "Up"][:shown])
        menu.addSeparator()
        if self.surface and self.surface.slice:
            menu.addAction(self.folds)
        menu.addSeparator()
        menu.addAction("Turn\tDrag", lambda: self.aim(self.camera.turned(30, 0)))
        menu.addAction("Zoom in\tScroll", lambda: self.aim(self.camera.zoomed(1.25)))
        menu.addAction("Zoom out\tScroll", lambda: self.aim(self.camera.zoomed(0.8)))
        menu.addAction("Reset the view\tDouble-click", self.reset_camera)

    def _choose_count(self, count: int) -> None:
        self.count = count
        self.invalidate()
