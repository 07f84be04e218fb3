"""The loss over two weights or biases, with the paths that this run and overlaid attempts took."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number
from neuropad.engine.evaluation.present_loss import loss_text
from neuropad.engine.network.graph import BIAS, Key, Network
from neuropad.engine.network.naming import parameter_name
from neuropad.engine.network.ties import free_count
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.engine.surfaces.axes import Range, padded
from neuropad.engine.surfaces.boundary import zero_level
from neuropad.engine.surfaces.landscape import Landscape, landscape, most_moved, path_of
from neuropad.gui.docking.panel import Panel
from neuropad.gui.jobs.refresher import Refresher
from neuropad.gui.kit import theme
from neuropad.gui.kit.choosers import add_choices, menu_button
from neuropad.gui.kit.text import caption
from neuropad.gui.kit.widgets import column, row
from neuropad.gui.plotting.layers import Layer, Marks, Strokes, grid_picture, joined
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.plot import Plot
from neuropad.gui.plotting.shading import named, ramp, rgb, signed_share
from neuropad.gui.session.attempts import Overlay
from neuropad.gui.session.document import Document
from neuropad.gui.session.view_state import ViewState

CONTOURS = 9
MOST_LISTED = 40  # neurons in a menu; the rest are chosen on the canvas


@dataclass(frozen=True, eq=False)
class Drawn:
    land: Landscape
    titles: list[str]
    limits: tuple[Range, ...]
    layers: list[Layer]
    legend: list[Entry]


def _draw(
    project: Project,
    whole: Project,
    overlays: tuple[Overlay, ...],
    keys: tuple[Key, ...],
    original: bool,
    zoom: tuple[Range, ...] | None,
    colours: theme.Theme,
) -> Drawn | str:
    if found := problem(project):
        return f"{define('loss landscape')}\n\n{found.message}"
    overlays = tuple(each for each in overlays if each.project.network == project.network)
    in_view = [whole, *(each.project for each in overlays if not each.project.run.divergence)]
    land = landscape(project, keys, original, zoom and zoom[: len(keys)], in_view)
    titles = [parameter_name(project.network, key) for key in keys]
    limits, paths = land.limits, [land.path]
    paths += [path_of(each.project, project, keys, original) for each in overlays]
    if len(keys) == 2:
        layers, legend = _contour_map(land, colours)
    else:
        along = np.linspace(*limits[0], len(land.losses))
        paths = [np.column_stack([p, np.interp(p[:, 0], along, land.losses)]) for p in paths]
        limits, titles = (*limits, padded(0, float(land.losses.max()), 0.04)), [*titles, "loss"]
        layers = [Strokes(joined(np.column_stack([along, land.losses])), colours.good, 2)]
        legend = [Entry("loss", colours.good)]
    path = paths[0]
    layers += [Strokes(joined(each), colours.panel, 4) for each in paths[1:]]  # sets them off
    layers += [
        Strokes(joined(path), colours.text, 1.3),
        Marks(path[:-1], (("speck", colours.text),), 3.0),
    ]
    for each, way in zip(overlays, paths[1:], strict=True):
        layers += [
            Strokes(joined(way), each.colour, 1.8),
            Marks(way[-1:], (("dot", each.colour),), 4.0),
        ]
        legend.append(Entry(each.name, each.colour))
    layers += [
        Marks(path[:1], (("ring", colours.text),), 4.5),
        Marks(path[-1:], (("dot", colours.selection),), 5.5),
    ]
    legend += [
        Entry("start", colours.text, "ring"),
        Entry("this run" if overlays else "path", colours.text),
    ]
    legend.append(Entry("now", colours.selection, "dot"))
    if free_count(project.network) > len(keys):
        legend.append(Entry("the other weights stay as they are now", shape="text"))
    if land.rows < len(project.split.training):
        legend.append(Entry(f"on {land.rows:,} rows", shape="text"))
    return Drawn(land, titles, limits, layers, legend)


def _two_of(network: Network, keys: tuple[Key, ...]) -> tuple[Key, ...]:
    """The first that still exist. Two that are tied are one weight, and so one axis."""
    found: dict[int, Key] = {}
    for key in keys:
        if key in network.index:
            found.setdefault(network.leaders.item(network.index[key]), key)
    return tuple(found.values())[:2]


def _contour_map(land: Landscape, colours: theme.Theme) -> tuple[list[Layer], list[Entry]]:
    """Shaded by the logarithm of the height, so that the valley floor shows its shape."""
    low, high = float(land.losses.min()), float(land.losses.max())
    depth = np.log(land.losses - low + ((high - low) / 100 or 1.0))
    share = signed_share(depth, (float(depth.min()), float(depth.max())))
    middle = named(0.45 * rgb(colours.good) + 0.55 * rgb(colours.neutral))
    stops = (colours.good, middle, colours.neutral)
    levels = np.linspace(-1, 1, CONTOURS + 2)[1:-1]
    steps = np.concatenate([zero_level(share - level).corners for level in levels])
    lows, highs = np.array(land.limits).T
    contours = lows + steps * (highs - lows) / (len(share) - 1)
    layers: list[Layer] = [
        grid_picture(ramp(share, *stops), land.limits),
        Strokes(contours, colours.text, opacity=0.18),
    ]
    return layers, [Entry(f"loss {loss_text(low, 3)}", stops, "ramp", loss_text(high, 3))]


class LandscapePanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = Plot("landscape plot", grid=False, movable=True)
        self.area = self.plot.area
        self.plot.describe = self._describe
        self.keys: tuple[Key, ...] = ()
        self.land: Landscape | None = None
        self._zoom: tuple[Range, ...] | None = None
        self._view = ViewState()
        document.attempts.changed.connect(self._follow_overlays)
        self._is_chosen = False  # the user picked the axes
        self.plot.legend.most_lines = 4
        self._refresher = Refresher(self, self._present, 15, self._present)
        self.area.sigRangeChangedManually.connect(self._keep_limits)
        self.area.reset.connect(lambda: self.choose(self.keys))
        tip = "Choose the weights to draw the loss over. Selecting them on the canvas works too."
        self.tools.setLayout(row(menu_button("Axes", "landscape axes", tip, self._fill)))
        self.setLayout(column(self.plot))

    def restyle(self, colours: theme.Theme) -> None:
        self.plot.restyle(colours)

    def refresh(self, project: Project) -> None:
        network, view, was = project.network, self.document.view, self._view
        self._view, keys = view, self.keys
        few = len(view.connections) + len(view.neurons) <= 2
        if few and (view.connections, view.neurons) != (was.connections, was.neurons):
            picked = [*sorted(view.connections), *((BIAS, each) for each in sorted(view.neurons))]
            keys, self._is_chosen = (*picked, *reversed(keys)), self._is_chosen or bool(picked)
        keys = _two_of(network, keys)
        overlays = self.document.attempts.overlays
        if len(keys) < min(2, free_count(network)):
            runs = [each.project for each in overlays if each.project.network == network]
            keys = _two_of(network, keys + most_moved(project, runs))
        if keys != self.keys or view.original_units != was.original_units:
            self.keys, self._zoom = keys, None
        choices = (overlays, keys, view.original_units, self._zoom, theme.current())
        work = self.document.work  # past epochs are those of the run that was tested
        job = partial(_draw, project, work if project is work else work.tested, *choices)
        self._refresher.refresh(project, choices, job, self.document.training)

    def choose(self, keys: tuple[Key, ...]) -> None:
        self.keys, self._zoom, self._is_chosen = keys, None, bool(keys)
        self.invalidate()

    def _follow_overlays(self) -> None:
        self.choose(self.keys if self._is_chosen else ())

    def _present(self, drawn: Drawn | str | Exception) -> None:
        self.plot.show_message("" if isinstance(drawn, Drawn) else str(drawn))
        self.land = drawn.land if isinstance(drawn, Drawn) else None
        if isinstance(drawn, Drawn):
            if not self._zoom:
                self.area.show_limits(drawn.limits)
            self.plot.y_axis.wording = loss_text if len(drawn.land.keys) == 1 else None
            self.plot.name_axes(drawn.titles[0], drawn.titles[1])
            self.area.show_layers(drawn.layers)
            self.plot.show_legend(drawn.legend)
            self.plot.show_readout()

    def _keep_limits(self) -> None:
        self._zoom = self.area.limits
        self.invalidate()

    def _describe(self, x: float, y: float) -> str:
        if not self.land:
            return ""
        steps, lines = [], []
        titles = (self.plot.x_axis.title, self.plot.y_axis.title)
        for limits, place, title in zip(self.land.limits, (x, y), titles, strict=False):
            along: Floats = np.linspace(*limits, len(self.land.losses))
            steps.append(np.abs(along - place).argmin())
            lines.append(f"{title}: {number(along[steps[-1]])}")
        return "\n".join([*lines, f"loss: {loss_text(self.land.losses[tuple(steps)])}"])

    def _fill(self, menu: QMenu) -> None:
        project = self.document.project
        network = project.network
        for place, key in enumerate(self.keys):
            title = f"{('Across', 'Up')[place]}: {parameter_name(network, key)}"
            inner = menu.addMenu(caption(title))
            for neuron in network.hidden[:MOST_LISTED] + network.outputs[:MOST_LISTED]:
                into = inner.addMenu(caption(neuron.label))
                into.aboutToShow.connect(partial(self._list, into, network, neuron.id, place))
        menu.addAction("The two that have moved most", partial(self.choose, ()))
        menu.addAction("Fit to the path\tDouble-click", partial(self.choose, self.keys))

    def _list(self, menu: QMenu, network: Network, neuron: int, place: int) -> None:
        def choose(key: Key) -> None:
            other = self.keys[place - 1] if key != self.keys[place - 1] else self.keys[place]
            self.choose((other, key) if place else (key, other))

        menu.clear()
        keys = [(source, neuron) for source in (*network.sources[neuron], BIAS)]
        names = {key: parameter_name(network, key) for key in keys if key in network.index}
        add_choices(menu, names, self.keys[place], choose)
