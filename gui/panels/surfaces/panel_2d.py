"""The 2D view: the map, or the network's answers over one or two columns, with the rows on top."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from neuropad.engine.base.arrays import Floats
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.engine.surfaces.axes import FEW_ROWS, Direction, Range, to_one_scale
from neuropad.engine.surfaces.map_surface import MapSurface, coloured
from neuropad.engine.surfaces.slices import Slice, flat_slice
from neuropad.engine.surfaces.surface import Surface
from neuropad.gui.jobs.background import Latest, is_compiling
from neuropad.gui.kit.choosers import add_choice, menu_button, switch
from neuropad.gui.kit.widgets import row
from neuropad.gui.panels.surfaces.answers_panel import NO_INPUTS, AnswersPanel, Request
from neuropad.gui.panels.surfaces.brush import Brush
from neuropad.gui.panels.surfaces.glide import Drawing
from neuropad.gui.panels.surfaces.layout_2d import Flat, describe_place, flatten
from neuropad.gui.plotting.plot import Plot
from neuropad.gui.session.document import Document

SIDES = {1: (241, 481), 2: (81, 161)}  # of the grid, in training and at rest
MAP_SIDES = (71, 201)
ALIKE = 1.25  # the ratio of two ranges


@dataclass(frozen=True)
class Zoom:
    """Limits that the user chose, which hold for as long as the axes mean the same."""

    subject: object
    limits: tuple[Range, ...]


def _subject(surface: Surface) -> object:
    layer = surface.map.layer if isinstance(surface, MapSurface) else None
    return _about(surface.space.data, surface.axes, surface.target, layer)


def _about(data: Dataset, axes: Sequence[Direction], target: int, layer: int | None) -> object:
    return data.name, data.columns, [axis.name for axis in axes], target, layer


def _undistorted(cut: Slice, aspect: float) -> tuple[Range, ...]:
    """Two columns of about the same range share a scale, so that a circle is drawn round."""
    if len(cut.axes) != 2 or any(axis.names or axis.is_calendar for axis in cut.axes):
        return cut.limits
    spans = np.ptp(cut.limits, axis=1)
    return cut.limits if spans.max() > ALIKE * spans.min() else to_one_scale(cut.limits, aspect)


def _draw(
    project: Project, request: Request, zoom: Zoom | None, residuals: bool, aspect: float
) -> Flat | str:
    if request.viewpoint:
        rows = request.map_rows(request.map(project, 2))
        chosen = zoom.limits if zoom and zoom.subject == _subject(rows) else None
        side = request.map_side(project, rows.map, MAP_SIDES)
        return flatten(
            coloured(rows, chosen or rows.limits_for(aspect), side), request.look(project)
        )
    cut = flat_slice(project, request.axes, request.held, request.row)
    if not cut.axes:
        return NO_INPUTS
    target = request.target if request.target < len(project.data.encoding.targets) else 0
    subject = _about(project.data, [axis.direction for axis in cut.axes], target, None)
    chosen = zoom.limits if zoom and zoom.subject == subject else None
    limits = (chosen or _undistorted(cut, aspect))[: len(cut.axes)]
    surface, look = request.survey(project, cut, limits, SIDES[len(cut.axes)])
    return flatten(surface, replace(look, residuals=residuals))


class SurfacePanel(AnswersPanel):
    def __init__(self, document: Document) -> None:
        self.plot = Plot("surface plot", movable=True)
        super().__init__(document, self.plot, self.plot.area, "Neuron lines", per_second=60)
        self.flat: Flat | None = None
        self._zoom: Zoom | None = None
        self._aspect = 1.0  # of the plot: its width over its height
        self._early = Latest(self, self._receive_early, self._receive_early, kernels=False)
        self._few_rows: bool | None = None
        self.residuals = switch(self, "Residuals", define("residual"), self.invalidate)
        self.brush = Brush(document, self.area)
        axes = menu_button("Axes", "surface axes", "Choose what to draw along", self._fill_axes)
        show = menu_button("Show", "surface options", "Choose what is drawn", self._fill_options)
        self.tools.setLayout(row(axes, show, self.brush.button, spacing=0))
        self.area.clicked.connect(self._click)
        self.area.reset.connect(self._double_click)
        self.area.sigRangeChangedManually.connect(self._keep_limits)
        self.area.grabbed.connect(self._keep_limits)
        # At once, or it would undo the choice of a lesson that has just opened its table.
        document.changed.connect(self._suit_residuals)
        self._suit_residuals()

    def _suit_residuals(self) -> None:
        few_rows = len(self.document.project.data.table) <= FEW_ROWS
        if few_rows != self._few_rows and self.brush.paint is None:
            self._few_rows = few_rows
            self.residuals.setChecked(few_rows)

    def refresh(self, project: Project) -> None:
        aspect = self.area.width() / max(self.area.height(), 1)
        # Only a clear change counts, since new limits may themselves change the axes' widths.
        if abs(aspect / self._aspect - 1) > 0.03:
            self._aspect = min(max(aspect, 0.25), 4.0)
        request, choices = self.request(), (self._zoom, self.residuals.isChecked(), self._aspect)
        job = partial(_draw, project, request, *choices)
        self.refresher.refresh(project, (request, choices), job, self.document.training)
        if is_compiling():  # the rows alone need no kernel, so they need not wait for one
            bare = (
                Project(data=project.data),
                replace(request, viewpoint=None, ranges=None),
                *choices,
            )
            self._early.request(lambda report: _draw(*bare))

    def present(self, drawing: Drawing) -> None:
        assert isinstance(drawing, Flat)
        self.flat = drawing
        self.brush.follow(drawing)
        if self._zoom and self._zoom.subject != _subject(drawing.surface):
            self._zoom = None
        if not self._zoom:
            self.area.show_limits(drawing.limits)
        self.plot.x_axis.show_direction(drawing.surface.axes[0])
        self.plot.y_axis.show_direction(drawing.up)
        self.plot.show_legend(drawing.legend)

    def describe_place(self, x: float, y: float) -> str:
        return describe_place(self.surface, np.array([x, y])) if self.surface else ""

    def reset_zoom(self) -> None:
        self._zoom = None
        self.invalidate()

    def _receive_early(self, result: Drawing | str | Exception) -> None:
        if is_compiling():  # or else it could replace the whole surface
            self._receive(result)

    def _keep_limits(self) -> None:
        self._zoom = Zoom(_subject(self.surface), self.area.limits) if self.surface else None
        self.invalidate()

    def _click(self, pixel: Floats) -> None:
        if not self.flat:
            return
        if self.brush.paint is not None:
            self._keep_limits()
            self.brush.dab(pixel, True)
            return
        point = self.point_at(pixel)
        gaps = {n: self.area.gap(pixel, segments) for n, segments in self.flat.folds.items()}
        if point is None and min(gaps.values(), default=np.inf) < 6:
            neuron = min(gaps, key=gaps.__getitem__)
            self.document.look(neurons=frozenset([neuron]), connections=frozenset())
        else:
            self.pick_row(point)

    def _double_click(self) -> None:
        if self.brush.paint is None:
            self.reset_zoom()

    def _fill_axes(self, menu: QMenu) -> None:
        if isinstance(self.surface, MapSurface):
            self.add_map_choices(menu)
        if menus := self.add_axis_menus(menu, ["Across", "Up"]):
            assert self.surface
            across, *others = self.surface.axes
            menus[1].addSeparator()
            choose = partial(self.document.look, axes=(across.name,))
            add_choice(menus[1], "The prediction, as a curve", not others, choose)
        menu.addSeparator()
        menu.addAction("Zoom out\tScroll", partial(self._scale, 2.0))
        menu.addAction("Zoom in\tScroll", partial(self._scale, 0.5))
        menu.addAction("Fit to the rows\tDouble-click", self.reset_zoom)

    def _scale(self, factor: float) -> None:
        self.area.scaleBy((factor, factor))
        self._keep_limits()

    def _fill_options(self, menu: QMenu) -> None:
        self.add_map_choices(menu)
        if self.surface and self.surface.slice:
            menu.addAction(self.folds)
            if len(self.surface.axes) == 1 and not self.surface.classes:
                menu.addAction(self.residuals)
