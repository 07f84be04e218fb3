"""What the 2D and 3D surface panels share: the slice, its menu and its held columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QMenu

from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Range
from neuropad.engine.surfaces.slices import Grid, Slice, affordable_side, slice_of
from neuropad.engine.surfaces.surface import Surface, first_layer, survey
from neuropad.gui.docking.panel import Panel
from neuropad.gui.jobs.refresher import Refresher
from neuropad.gui.kit import theme
from neuropad.gui.kit.choosers import add_choice, add_choices, switch
from neuropad.gui.kit.text import caption
from neuropad.gui.kit.widgets import column
from neuropad.gui.panels.surfaces.held_columns import Held
from neuropad.gui.panels.surfaces.points import Look
from neuropad.gui.plotting.plot import Chart
from neuropad.gui.session.document import Document

NO_INPUTS = "Open a table or pick built-in data to see its rows here, and the network’s answers."


@dataclass(frozen=True)
class Request:
    """All that a surface depends on, besides the project."""

    axes: tuple[str, ...]
    held: dict[str, object]
    row: int | None
    selected: frozenset[int]
    all_folds: bool
    target: int
    colours: theme.Theme
    training: bool

    def slice(self, project: Project, count: int) -> Slice:
        return slice_of(project, count, self.axes, self.held, self.row)

    def survey(
        self, project: Project, cut: Slice, limits: tuple[Range, ...], sides: tuple[int, int]
    ) -> tuple[Surface, Look]:
        """`sides` are the sizes of grid that are wanted in training and at rest."""
        network, count = project.network, len(cut.axes)
        side = affordable_side(network, count, sides[not self.training], 1 if self.training else 6)
        neurons = set(first_layer(network)) if self.all_folds else self.selected
        surface = survey(project.predictor, Grid(cut, limits, side), self.target, neurons)
        coarse, judged = side < 0.7 * sides[0], not project.is_fresh
        return surface, Look(self.colours, self.row, self.selected, coarse=coarse, judged=judged)


class SlicePanel(Panel):
    def __init__(self, document: Document, chart: Chart, folds: str, per_second: float) -> None:
        super().__init__(document)
        self.chart = chart
        self.surface: Surface | None = None  # the one on screen
        self.target = 0
        self.held = Held(document)
        tip = "Where the sum of each neuron in the first hidden layer is 0"
        self.folds = switch(self, folds, tip, self.invalidate)
        self.refresher = Refresher(self, self._receive, per_second, self._receive)
        layout = column(chart, self.held, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def restyle(self, colours: theme.Theme) -> None:
        self.chart.restyle(colours)

    def request(self) -> Request:
        view = self.document.view
        return Request(
            view.axes,
            dict(view.held),
            view.row,
            view.neurons,
            self.folds.isChecked(),
            self.target,
            theme.current(),
            self.document.training,
        )

    def present(self, result: object) -> Surface:
        """Put a job's result on screen."""
        raise NotImplementedError

    def _receive(self, result: object) -> None:
        """A job gives words, or raises them, when there is nothing to draw."""
        drawn = not isinstance(result, str | Exception)
        self.chart.show_message("" if drawn else str(result))
        self.surface = self.present(result) if drawn else None
        self.held.show_slice(self.surface.slice if self.surface else None)

    def pick_row(self, point: int | None) -> None:
        """Cut through a point's row, or with None let go of it."""
        if point is None or not self.surface:
            self.document.look(row=None)
        elif self.surface.slice.space.data is self.document.project.data:  # else a frame behind
            self.document.look(row=int(self.surface.points.rows[point]), held={})

    def add_axis_menus(self, menu: QMenu, titles: Sequence[str]) -> list[QMenu]:
        if not self.surface:
            return []
        cut = self.surface.slice
        names = [axis.name for axis in cut.axes]
        columns = {name: name for name in cut.space.dimensions}
        menus = []
        for place, title in enumerate(titles):
            chosen = names[place] if place < len(names) else None
            menus.append(menu.addMenu(caption(f"{title}: {chosen}" if chosen else title)))
            add_choices(menus[-1], columns, chosen, partial(self._choose_axis, names, place))
        targets = cut.space.data.encoding.targets
        if len(targets) > 1:
            inner = menu.addMenu(caption(f"Target: {self.surface.target_name}"))
            choices = {place: target.name for place, target in enumerate(targets)}
            add_choices(inner, choices, self.surface.target, self._choose_target)
        automatic = partial(self.document.look, axes=())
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
