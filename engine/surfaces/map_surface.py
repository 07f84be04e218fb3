"""The map as a surface: its rows, its limits, the answers painted on it and the bent input grid."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.data.rebuilding import Groups, groups_of
from neuropad.engine.surfaces.axes import Dimension, Range, Space, padded, to_one_scale
from neuropad.engine.surfaces.probe import Probe, Seen
from neuropad.engine.surfaces.regions import NumberLine, Simplex, Wheel
from neuropad.engine.surfaces.row_map import RowMap
from neuropad.engine.surfaces.slices import Lattice, Slice
from neuropad.engine.surfaces.surface import Points, Surface, truth_of, with_answers

LINES, STEPS = 13, 36  # of the input grid: its lines each way, and the pieces of each line
STRETCH = 1.4  # the most that a wheel is widened by, to use its room
RIM = 1.22  # the wheel's radius, as a multiple of its farthest row's


@dataclass(frozen=True, eq=False)
class BentGrid:
    segments: Floats  # (segments, 2 ends, axes)
    answers: Floats  # the network's, for each segment
    estimates: Floats  # (segments, 2 ends, classes or 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class MapSurface(Surface):
    map: RowMap
    row_estimates: Floats  # for each point: each class's probability, or the number
    bent: BentGrid | None  # where the network reads two columns of numbers

    @property
    def is_code(self) -> bool:
        """Of an autoencoder, whose rows have no one answer to be coloured by."""
        return self.space.data.encoding.is_autoencoder

    @property
    def groups(self) -> Groups | None:
        return _groups(self.space)

    @cached_property
    def pictures(self) -> Floats | None:
        """As ink, for each point, if the rows are pictures."""
        return _pictures(self.space, self.points.rows.astype(np.int64).tobytes())

    @property
    def wheel(self) -> Wheel | None:
        return self.map.regions if isinstance(self.map.regions, Wheel) else None

    @property
    def in_view(self) -> Flags:
        lows, highs = np.array(self.grid.limits).T
        return np.asarray(
            ((self.points.places >= lows) & (self.points.places <= highs)).all(axis=1)
        )

    def cells(self, row: int, most: int) -> list[tuple[Dimension, object]]:
        """A row's values in the most informative columns."""
        if self.space.data.encoding.image:  # a few pixels say nothing
            return []
        read = filter(set(self.map.probe.columns).__contains__, self.space.ranking)
        cells = ((name, self.space.data.table[name].iloc[row]) for name in islice(read, most))
        return [(self.space.dimensions[name], None if pd.isna(c) else c) for name, c in cells]

    def name_places(self) -> tuple[Ints, Floats]:
        """The classes to be named on a flat map, and where: in their regions, clear of the rows,
        or with no regions and many classes, amid their rows."""
        count, (lows, highs) = len(self.classes), np.array(self.grid.limits)[:2].T
        if not (self.map.regions and count):
            named = np.unique(self.truth).astype(np.int64) if count > 3 else np.zeros(0, np.int64)
            centres = [np.median(self.points.places[self.truth == k, :2], axis=0) for k in named]
            return named, np.reshape(centres, (-1, 2))
        if self.wheel:
            radii = np.full(count, 0.95 * np.abs([lows, highs]).max(axis=0).min())
            places = self.wheel.at(np.arange(count, dtype=np.float64), radii).clip(lows, highs)
        elif count == 2:
            places = np.array([[lows[0], highs[1]], highs])
        else:
            places = np.array([lows, [highs[0], lows[1]], [0, highs[1]]]).clip(lows, highs)
        # After a zoom, a class's usual spot may lie in another's region.
        named = np.flatnonzero(self.map.regions.answers(places).values == np.arange(count))
        return named, places[named]

    def limits_for(self, aspect: float) -> tuple[Range, ...]:
        """In a picture `aspect` times as wide as it is high. A wheel stays nearly round."""
        unused = aspect / min(max(aspect, 1 / STRETCH), STRETCH)
        return to_one_scale(self.grid.limits, unused) if self.wheel else self.grid.limits


@lru_cache(maxsize=2)
def _groups(space: Space) -> Groups | None:
    return groups_of(space.data)


@lru_cache(maxsize=2)
def _pictures(space: Space, rows: bytes) -> Floats | None:
    """Kept, since each frame of training shows the same rows."""
    image, table = space.data.encoding.image, space.data.table
    return image.pictures(table, np.frombuffer(rows, np.int64)) if image and len(table) else None


def map_rows(drawn: RowMap, row: int | None = None) -> MapSurface:
    """With nothing painted yet. A `row` of the table is shown even if the sample lacks it."""
    space, chosen = drawn.space, drawn.probe.sample.chosen
    rows, known, seen = space.rows[chosen], space.truth[chosen], drawn.own
    if row is not None and space.data.usable[row] and row not in rows:
        table, encoding = space.data.table.iloc[[row]], space.data.encoding
        extra = drawn.see(encoding.values(table, drawn.predictor.network.input_features))
        seen = Seen(*map(np.vstack, zip(vars(seen).values(), vars(extra).values(), strict=True)))
        rows = np.append(rows, row)
        known = np.vstack([known, encoding.values(table, encoding.outputs)])
    truth = truth_of(known, space, drawn.target)
    places, bent = drawn.places(seen, truth), _bent(drawn)
    found = drawn.answers(seen.estimates[: len(rows)])
    assert found.estimates is not None
    points = Points(rows, places[: len(rows)], space.data.is_test[rows])
    grid = Lattice(map_limits(drawn, places, bent), 2)
    bare = (drawn.predictor, space, drawn.axes, grid, drawn.target, points, truth, found.values)
    if not space.data.encoding.image:
        _ = space.ranking  # for `cells`, which a window asks for and must not wait on
    return MapSurface(*bare, map=drawn, row_estimates=found.estimates, bent=bent)


def coloured(surface: MapSurface, limits: tuple[Range, ...], side: int) -> MapSurface:
    """Over these limits, with the answers wherever a place settles them."""
    wheel, paint = surface.wheel, surface.map.paint
    if wheel and len(limits) == 2:  # thin sectors need a finer grid
        side = max(side, min(13 * wheel.count, 400))
    grid = Lattice(limits, side)
    surface = replace(surface, grid=grid)
    if not paint or (wheel and len(limits) == 3):
        return surface
    return with_answers(surface, paint(grid.places.reshape(*grid.shape, -1)))


def map_limits(drawn: RowMap, places: Floats, bent: BentGrid | None = None) -> tuple[Range, ...]:
    """Around the rows, but not a few wild ones, and never so tight that noise fills the picture."""
    ordered = np.sort(places, axis=0)
    low, high = ordered[len(places) // 50], ordered[-1 - len(places) // 50]
    fence = np.where(high > low, 1.5 * (high - low), np.inf)
    lows, highs = np.maximum(ordered[0], low - fence), np.minimum(ordered[-1], high + fence)
    if bent:
        ends = bent.segments.reshape(-1, len(lows))
        lows, highs = np.minimum(lows, ends.min(axis=0)), np.maximum(highs, ends.max(axis=0))
    regions, exact, margin = drawn.regions, drawn.exact_axes, drawn.space.margin
    lows[exact:], highs[exact:] = np.minimum(lows[exact:], -0.2), np.maximum(highs[exact:], 0.2)
    if isinstance(regions, Wheel):
        reach = 1.0 if regions.squashed else np.hypot(*places[:, :2].T).max(initial=2.5)
        lows[:2], highs[:2] = -RIM * reach / (1 + 2 * margin), RIM * reach / (1 + 2 * margin)
    elif isinstance(regions, Simplex):
        least = 1.0 if regions.squashed else 2.5
        lows[:exact] = np.minimum(lows[:exact], -least * np.array([1, 0.6])[:exact])
        highs[:exact] = np.maximum(highs[:exact], least)
        lows[1], highs[1] = padded(lows[1], highs[1], 0.06)  # room for the classes' names
    elif isinstance(regions, NumberLine):
        smallest, largest = drawn.space.target_range(drawn.target)
        lows[0], highs[0] = min(lows[0], smallest), max(highs[0], largest)
    return tuple(
        (-0.5, len(axis.names) - 0.5) if axis.names else padded(first, last, margin)
        for axis, first, last in zip(drawn.axes, lows.tolist(), highs.tolist(), strict=True)
    )


def _bent(drawn: RowMap) -> BentGrid | None:
    lines = _input_grid(drawn.probe)
    if lines is None or drawn.shows_truth:
        return None
    seen = drawn.see(lines)
    found = drawn.answers(seen.estimates)
    assert found.estimates is not None
    starts = np.arange(len(lines)).reshape(2 * LINES, -1)[:, :-1].ravel()
    ends = np.column_stack([starts, starts + 1])
    return BentGrid(drawn.places(seen)[ends], found.values[starts], found.estimates[ends])


@lru_cache(maxsize=2)
def _input_grid(probe: Probe) -> Floats | None:
    """What the inputs read along the lines of a square grid over the rows."""
    space, names = probe.space, probe.columns
    if len(names) != 2 or any(space.dimensions[name].names for name in names):
        return None
    axes = tuple(space.dimensions[name] for name in names)
    shares = np.stack(np.meshgrid(np.linspace(0, 1, STEPS + 1), np.linspace(0, 1, LINES)), -1)
    lows, highs = np.array([(axis.low, axis.high) for axis in axes]).T
    places = lows + (highs - lows) * np.vstack([shares, shares[..., ::-1]]).reshape(-1, 2)
    return Slice(space, axes).values(places, probe.network.input_features)
