"""A plot that is laid out in the background as one plain value, and the widget that shows it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.surfaces.axes import Range, padded
from neuropad.gui.plotting.layers import Layer
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.plot import Plot
from neuropad.gui.plotting.plot_area import nearest

SHARES: Range = (-0.03, 1.03)


@dataclass(frozen=True, eq=False)
class Figure:
    axes: tuple[str, str] = ("", "")
    limits: tuple[Range, Range] = (SHARES, SHARES)
    layers: Sequence[Layer] = ()
    legend: Sequence[Entry] = ()
    y_names: Sequence[str] = ()
    wordings: tuple[Callable[[float], str] | None, Callable[[float], str] | None] = (None, None)
    places: Floats | None = None  # the points that have a read-out
    describe: Callable[[int], str] = str
    rows: Ints | None = None  # of the table, for each of `places`
    message: str = ""  # shown in place of all that


class FigurePlot(Plot):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.figure = Figure()
        self.describe = self._describe

    def show_figure(self, figure: Figure) -> None:
        self.figure = figure
        self.show_message(figure.message)
        self.x_axis.wording, self.y_axis.wording = figure.wordings
        self.name_axes(*figure.axes, y_names=figure.y_names)
        self.show_legend(figure.legend)
        self.area.show_limits(figure.limits)
        self.area.show_layers(figure.layers)
        self.show_readout()

    def point_at(self, pixel: Floats) -> int | None:
        places = self.figure.places
        return None if places is None else nearest(self.area.to_pixels(places), pixel, 12)

    def _describe(self, x: float, y: float) -> str:
        point = self.point_at(self.area.to_pixels(np.array([x, y])))
        return "" if point is None else self.figure.describe(point)


def whole_percent(share: float) -> str:
    return f"{share:.0%}"


def span(values: Floats) -> Range:
    return padded(float(values.min()), float(values.max()), 0.05)
