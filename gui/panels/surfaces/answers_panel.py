"""What the 2D and 3D surface panels share: the map or the slice, their menus, and their rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from neuropad.engine.project.problems import map_problem
from neuropad.engine.project.project import Project
from neuropad.engine.project.ranges import Ranges
from neuropad.engine.surfaces.axes import Range, space_of
from neuropad.engine.surfaces.map_surface import MapSurface, map_rows
from neuropad.engine.surfaces.ranged_surface import with_ranges
from neuropad.engine.surfaces.row_map import RowMap, Viewpoint, map_of
from neuropad.engine.surfaces.slices import Grid, Slice, affordable_side, is_wide, slice_of
from neuropad.engine.surfaces.surface import Surface, first_layer, survey
from neuropad.gui.docking.panel import Panel
from neuropad.gui.jobs.refresher import Refresher, Same
from neuropad.gui.kit import theme
from neuropad.gui.kit.choosers import add_choice, add_choices, switch
from neuropad.gui.kit.text import caption, rich
from neuropad.gui.kit.widgets import column
from neuropad.gui.panels.surfaces.glide import Drawing, Glide
from neuropad.gui.panels.surfaces.held_columns import Held
from neuropad.gui.panels.surfaces.layer_bar import (
    AS_AXES,
    LayerBar,
    layer_names,
    selected_axes,
    use_as_axes,
)
from neuropad.gui.panels.surfaces.points import Look, describe_point
from neuropad.gui.plotting.layers import Thumbnails
from neuropad.gui.plotting.plot import Chart
from neuropad.gui.plotting.plot_area import PlotArea, nearest
from neuropad.gui.session.document import Document

NO_INPUTS = "Open a table or pick built-in data to see its rows here, and the network’s answers."


@dataclass(frozen=True)
class Request:
    """All that a surface depends on, besides the project."""

    viewpoint: Viewpoint | None  # of the map; None asks for a slice
    axes: tuple[str, ...]
    held: dict[str, object]
    row: int | None
    selected: frozenset[int]
    all_folds: bool
    target: int
    colours: theme.Theme
    training: bool
    ranges: Ranges | None

    def slice(self, project: Project, count: int) -> Slice:
        return slice_of(project, count, self.axes, self.held, self.row)

    def map(self, project: Project, count: int) -> RowMap:
        assert self.viewpoint
        return map_of(project.predictor, space_of(project.data), self.viewpoint, count)

    def map_rows(self, drawn: RowMap) -> MapSurface:
        return with_ranges(map_rows(drawn, self.row), self.ranges)

    def side(self, project: Project, count: int, sides: tuple[int, int]) -> int:
        """`sides` are the sizes of grid that are wanted in training and at rest."""
        wanted, effort = (sides[0], 1) if self.training else (sides[1], 6)
        return affordable_side(project.network, count, wanted, effort)

    def map_side(self, project: Project, drawn: RowMap, sides: tuple[int, int]) -> int:
        """Only a map over single neurons runs the network to be painted."""
        return sides[not self.training] if drawn.regions else self.side(project, drawn.count, sides)

    def look(self, project: Project, coarse: bool = False) -> Look:
        judged, validating = not project.is_fresh, bool(len(project.split.validation))
        return Look(
            self.colours,
            self.row,
            self.selected,
            coarse=coarse,
            judged=judged,
            validating=validating,
        )

    def survey(
        self, project: Project, cut: Slice, limits: tuple[Range, ...], sides: tuple[int, int]
    ) -> tuple[Surface, Look]:
        side = self.side(project, len(cut.axes), sides)
        neurons = set(first_layer(project.network)) if self.all_folds else self.selected
        surface = survey(project.predictor, Grid(limits, side, cut), self.target, neurons)
        return with_ranges(surface, self.ranges), self.look(project, coarse=side < 0.7 * sides[0])


class AnswersPanel(Panel):
    def __init__(
        self, document: Document, chart: Chart, area: PlotArea, folds: str, per_second: float
    ) -> None:
        super().__init__(document)
        self.chart, self.area = chart, area
        self.surface: Surface | None = None  # the one on screen
        self.target = 0
        self.held, self.layer_bar = Held(document), LayerBar(document)
        self.glide = Glide(self, area)
        tip = "Where the sum of each neuron in the first hidden layer is 0"
        self.folds = switch(self, folds, tip, self.invalidate)
        self.refresher = Refresher(self, self._receive, per_second, self._receive)
        self._ranger = Refresher(self, lambda _: self.invalidate(), per_second, lambda _: None)
        self._ranger.takes_turns = False  # or the picture would wait for it
        layout = column(chart, self.held, self.layer_bar, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        chart.describe = self._describe
        chart.pointed.connect(self._point_out)
        area.sigResized.connect(self.invalidate)

    def restyle(self, colours: theme.Theme) -> None:
        self.chart.restyle(colours)

    def request(self) -> Request:
        view = self.document.view
        mapped = view.shows_map(self.document.project)
        return Request(
            Viewpoint(view.layer, view.neuron_axes, self.target) if mapped else None,
            view.axes,
            {} if mapped else dict(view.held),
            view.row,
            view.neurons,
            self.folds.isChecked(),
            self.target,
            theme.current(),
            self.document.training,
            self._ranges(),
        )

    def _ranges(self) -> Ranges | None:
        """They can take as long as training did, so the picture is drawn again once they come."""
        project = self.document.project
        if self.document.training or project.predictor.classes or project.is_fresh:
            self._ranger.cancel()
            return None
        from neuropad.engine.project.conformal import ranged, ready_ranges

        self._ranger.follow_long(project, Same(project.run), partial(ranged, project), paced=False)
        return ready_ranges(project)

    def present(self, drawing: Drawing) -> None:
        """Put all of a job's result on screen, but its layers."""
        raise NotImplementedError

    def describe_place(self, x: float, y: float) -> str:
        """The read-out where there is no row."""
        return ""

    def _receive(self, result: Drawing | str | Exception) -> None:
        """A job gives words, or raises them, when there is nothing to draw."""
        drawing = result if isinstance(result, Drawing) else None
        self.chart.show_message("" if drawing else str(result))
        self.surface = surface = drawing.surface if drawing else None
        if drawing:
            self.present(drawing)
            self.glide.show(drawing)
            self.chart.show_readout()
        project = self.document.project
        has_map = bool(surface and surface.slice) and is_wide(project) and not map_problem(project)
        self.held.show_slice(surface.slice if surface else None, has_map)
        self.layer_bar.show_map(surface.map if isinstance(surface, MapSurface) else None)

    def point_at(self, pixel: np.ndarray, reach: float = 7.0) -> int | None:
        shown = self.glide.shown
        pictured = [each for each in shown.layers if isinstance(each, Thumbnails)] if shown else []
        for layer in pictured:
            for point, box in layer.laid_out(self.area.to_pixels):
                if box.contains(*pixel.tolist()):
                    return point
        return nearest(self.area.to_pixels(shown.places), pixel, reach) if shown else None

    def _pointed(self) -> int | None:
        at = self.chart.pointer
        return None if at is None else self.point_at(self.area.to_pixels(np.array(at.toTuple())), 5)

    def _point_out(self) -> None:
        point, shown = self._pointed(), self.glide.shown
        self.area.point_out(shown.places[point] if shown and point is not None else None)

    def _describe(self, x: float, y: float) -> str:
        if not self.surface:
            return ""
        point = self._pointed()
        if point is None:
            return self.describe_place(x, y)
        return describe_point(self.surface, point, self.document.project.split)

    def pick_row(self, point: int | None) -> None:
        """Choose a point's row in every panel, or with None let go of it."""
        if point is None or not self.surface:
            self.document.look(row=None)
        elif self.surface.space.data is self.document.project.data:  # else a frame behind
            self.document.look(row=int(self.surface.points.rows[point]), held={})

    def add_map_choices(self, menu: QMenu) -> None:
        """The map or a slice, the map's layer, and selected neurons as its axes."""
        document, mapped = self.document, isinstance(self.surface, MapSurface)
        problem = map_problem(document.project)
        choose = partial(document.look, mapped=True)
        to_map = add_choice(menu, "Map: the rows in each layer", mapped, choose)
        add_choice(menu, "Slice: over columns", not mapped, partial(document.look, mapped=False))
        if isinstance(self.surface, MapSurface):
            drawn = self.surface.map
            names = dict(enumerate(layer_names(len(drawn.layers))))
            chosen = None if drawn.viewpoint.neurons else drawn.layer
            add_choices(menu.addMenu("Layer"), names, chosen, self.layer_bar.step_to)
        in_use = mapped and bool(document.view.neuron_axes)
        as_axes = add_choice(
            menu, "Selected neurons as axes", in_use, partial(use_as_axes, document)
        )
        to_map.setEnabled(not problem)
        to_map.setToolTip(rich(problem or "The rows as the network sees them"))
        as_axes.setEnabled(not problem and bool(selected_axes(document)))
        hint = AS_AXES if as_axes.isEnabled() else "First select two or three neurons on the canvas"
        as_axes.setToolTip(rich(problem or hint))
        menu.addSeparator()

    def add_axis_menus(self, menu: QMenu, titles: Sequence[str]) -> list[QMenu]:
        if not self.surface:
            return []
        cut, menus = self.surface.slice, []
        if cut:
            names = [axis.name for axis in cut.axes]
            columns = {name: name for name in cut.space.dimensions}
            for place, title in enumerate(titles):
                chosen = names[place] if place < len(names) else None
                menus.append(menu.addMenu(caption(f"{title}: {chosen}" if chosen else title)))
                add_choices(menus[-1], columns, chosen, partial(self._choose_axis, names, place))
        targets = self.surface.space.data.encoding.targets
        if len(targets) > 1:
            inner = menu.addMenu(caption(f"Target: {self.surface.target_name}"))
            choices = {place: target.name for place, target in enumerate(targets)}
            add_choices(inner, choices, self.surface.target, self._choose_target)
        if cut:
            automatic = partial(self.document.look, axes=(), mapped=False)
            add_choice(menu, "Most informative columns", not self.document.view.axes, automatic)
        return menus

    def _choose_axis(self, names: list[str], place: int, name: str) -> None:
        """A column that is already on another axis changes places with this one."""
        axes = list(dict.fromkeys([*names, *self.document.view.axes, name]))
        other, place = axes.index(name), min(place, len(axes) - 1)
        axes[place], axes[other] = axes[other], axes[place]
        self.document.look(axes=tuple(axes[:3]))

    def _choose_target(self, target: int) -> None:
        self.target = target
        self.invalidate()
