"""When a view changes layer, each row glides from its old place to its new one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import monotonic

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer

from neuropad.engine.base.arrays import Floats
from neuropad.engine.surfaces.axes import Range
from neuropad.engine.surfaces.map_surface import MapSurface
from neuropad.engine.surfaces.surface import Surface
from neuropad.gui.panels.surfaces.points import Look, grid_layers, point_layers
from neuropad.gui.plotting.layers import Faded, Layer
from neuropad.gui.plotting.plot_area import PlotArea
from neuropad.gui.session.document import FRAME_MS

SECONDS = 0.6


@dataclass(frozen=True, eq=False)
class Drawing:
    """A surface as a view shows it, in its `layers`, and again in the parts that a glide needs."""

    surface: Surface
    look: Look
    limits: tuple[Range, ...]
    layers: Sequence[Layer]
    scenery: Sequence[Layer]  # all that neither is a row nor moves with them
    places: Floats  # of the points
    segments: Floats | None  # of the bent grid


def between(old: Drawing, new: Drawing, share: float) -> Drawing:
    """So far along the way, within the limits of `new`."""
    (was, had), (low, high) = np.array(old.limits).T, np.array(new.limits).T

    def moved(places: Floats) -> Floats:
        return np.asarray(low + (places - was) * (high - low) / (had - was))

    rows = old.surface.points.rows, new.surface.points.rows
    _, before, after = np.intersect1d(*rows, assume_unique=True, return_indices=True)
    places, segments = new.places.copy(), new.segments
    places[after] += (1 - share) * (moved(old.places[before]) - places[after])
    if segments is not None and old.segments is not None:
        segments = segments + (1 - share) * (moved(old.segments) - segments)
    scenery = [Faded(old.scenery, max(1 - 2 * share, 0), moved), Faded(new.scenery, share**2)]
    layers = [
        *scenery,
        *grid_layers(new.surface, segments, new.look),
        *point_layers(new.surface, places, np.arange(len(places)), new.look),
    ]
    return replace(new, layers=layers, scenery=scenery, places=places, segments=segments)


class Glide(QObject):
    """Puts drawings on a plot area."""

    def __init__(self, parent: QObject, area: PlotArea) -> None:
        super().__init__(parent)
        self._area = area
        self.shown: Drawing | None = None
        self._start: Drawing | None = None
        self._goal: Drawing | None = None
        self._began = 0.0
        self._timer = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._step)

    @property
    def is_moving(self) -> bool:
        return self._start is not None

    def show(self, drawing: Drawing) -> None:
        last, self._goal = self.shown, drawing
        if not last or last.surface.space is not drawing.surface.space:
            self._start = None
        elif _viewpoint(last.surface) != _viewpoint(drawing.surface):
            # A glide that is cut short leaves its scenery behind, or each would draw all before it.
            self._start = replace(last, scenery=()) if self.is_moving else last
            self._began = monotonic()
            self._timer.start()
        self._step()

    def _step(self) -> None:
        assert self._goal
        time = (monotonic() - self._began) / SECONDS
        if self._start and time < 1:
            self.shown = between(self._start, self._goal, time**2 * (3 - 2 * time))
        else:
            self._start, self.shown = None, self._goal
            self._timer.stop()
        self._area.show_layers(self.shown.layers)


def _viewpoint(surface: Surface) -> object:
    if not isinstance(surface, MapSurface):
        return None
    return surface.map.viewpoint, surface.map.count
