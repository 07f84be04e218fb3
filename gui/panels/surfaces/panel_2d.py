"""The 2D view: the network's answers over one or two columns, with the table's rows on top."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.engine.surfaces.axes import FEW_ROWS, Range
from neuropad.engine.surfaces.slices import Slice, flat_slice
from neuropad.engine.surfaces.surface import Surface
from neuropad.gui.jobs.background import Latest, is_compiling
from neuropad.gui.kit.choosers import add_choice, menu_button, switch
from neuropad.gui.kit.widgets import row
from neuropad.gui.panels.surfaces.brush import Brush
from neuropad.gui.panels.surfaces.layout_2d import Flat, describe_place, flatten
from neuropad.gui.panels.surfaces.points import describe_point
from neuropad.gui.panels.surfaces.slice_panel import NO_INPUTS, Request, SlicePanel
from neuropad.gui.plotting.plot import Plot
from neuropad.gui.plotting.plot_area import nearest
from neuropad.gui.session.document import Document

SIDES = {1: (241, 481), 2: (81, 161)}  # of the grid, in training and at rest
ALIKE = 1.25  # the ratio of two ranges


@dataclass(frozen=True)
class Zoom:
    """Limits that the user chose, which hold for as long as the axes mean the same."""

    subject: object
    limits: tuple[Range, ...]


def _subject(project: Project, axes: list[str], target: int) -> object:
    return project.data.name, project.data.columns, axes, target


def _undistorted(cut: Slice, aspect: float) -> tuple[Range, ...]:
    """Two columns of about the same range share a scale, so that a circle is drawn round."""
    if len(cut.axes) != 2 or any(axis.names or axis.is_calendar for axis in cut.axes):
        return cut.limits
    lows, highs = np.array(cut.limits).T
    spans, shape = highs - lows, np.array([aspect, 1.0])
    if spans.max() > ALIKE * spans.min():
        return cut.limits
    extra = ((spans / shape).max() * shape - spans) / 2
    return tuple(zip((lows - extra).tolist(), (highs + extra).tolist(), strict=True))


def _draw(
    project: Project, request: Request, zoom: Zoom | None, residuals: bool, aspect: float
) -> Flat | str:
    cut = flat_slice(project, request.axes, request.held, request.row)
    if not cut.axes:
        return NO_INPUTS
    subject = _subject(project, [axis.name for axis in cut.axes], request.target)
    chosen = zoom.limits if zoom and zoom.subject == subject else None
    limits = (chosen or _undistorted(cut, aspect))[: len(cut.axes)]
    surface, look = request.survey(project, cut, limits, SIDES[len(cut.axes)])
    return flatten(surface, replace(look, residuals=residuals))


class SurfacePanel(SlicePanel):
    def __init__(self, document: Document) -> None:
        self.plot = Plot("surface plot", movable=True)
        self.area = self.plot.area
        super().__init__(document, self.plot, "Neuron lines", per_second=60)
        self.flat: Flat | None = None
        self._zoom: Zoom | None = None
        self._aspect = 1.0  # of the plot: its width over its height
        self._early = Latest(self, self._receive_early, self._receive_early, kernels=False)
        self._few_rows: bool | None = None
        self.residuals = switch(self, "Residuals", define("residual"), self.invalidate)
        self.brush = Brush(document, self.area)
        axes = menu_button("Axes", "surface axes", "Choose the columns to draw", self._fill_axes)
        show = menu_button("Show", "surface options", "Choose what is drawn", self._fill_options)
        self.tools.setLayout(row(axes, show, self.brush.button, spacing=0))
        self.plot.describe = self._describe
        self.area.sigResized.connect(self.invalidate)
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
        choices = (self.request(), self._zoom, self.residuals.isChecked(), self._aspect)
        job = partial(_draw, project, *choices)
        self.refresher.refresh(project, choices, job, self.document.training)
        if is_compiling():  # the rows alone need no kernel, so they need not wait for one
            self._early.request(lambda report: _draw(Project(data=project.data), *choices))

    def present(self, result: object) -> Surface:
        assert isinstance(result, Flat)
        self.flat, self.surface = result, result.surface
        self.brush.follow(result)
        axes = result.surface.slice.axes
        if self._zoom and self._zoom.subject != self._shown_subject():
            self._zoom = None
        if not self._zoom:
            self.area.show_limits(result.limits)
        self.plot.name_axes(axes[0].name, result.up, *(axis.names for axis in axes))
        self.plot.y_axis.wording = _probability if result.surface.classes else None
        for axis, dimension in zip((self.plot.x_axis, self.plot.y_axis), axes, strict=False):
            axis.wording = dimension.words if dimension.is_calendar else None
        self.area.show_layers(result.layers)
        self.plot.show_legend(result.legend)
        self.plot.show_readout()
        return result.surface

    def reset_zoom(self) -> None:
        self._zoom = None
        self.invalidate()

    def _receive_early(self, result: object) -> None:
        if is_compiling():  # or else it could replace the whole surface
            self._receive(result)

    def _shown_subject(self) -> object:
        names = [axis.name for axis in self.surface.slice.axes] if self.surface else []
        return _subject(self.document.project, names, self.target)

    def _keep_limits(self) -> None:
        self._zoom = Zoom(self._shown_subject(), self.area.limits)
        self.invalidate()

    def _describe(self, x: float, y: float) -> str:
        if not self.flat:
            return ""
        place, to_pixels = np.array([x, y]), self.area.to_pixels
        point = nearest(to_pixels(self.flat.places), to_pixels(place), reach=4)
        if point is None:
            return describe_place(self.flat.surface, place)
        return describe_point(self.flat.surface, point)

    def _click(self, pixel: Floats) -> None:
        if not self.flat:
            return
        if self.brush.paint is not None:
            self._keep_limits()
            self.brush.dab(pixel, True)
            return
        point = nearest(self.area.to_pixels(self.flat.places), pixel)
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
        if menus := self.add_axis_menus(menu, ["Across", "Up"]):
            assert self.surface
            across, *others = self.surface.slice.axes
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
        menu.addAction(self.folds)
        if self.surface and len(self.surface.slice.axes) == 1 and not self.surface.classes:
            menu.addAction(self.residuals)


def _probability(value: float) -> str:
    return number(value) if 0 <= value <= 1.001 else ""
