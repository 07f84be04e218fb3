"""A cut through the inputs: some columns vary along axes while the others are held."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.network.graph import Network
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Dimension, Range, Space, space_of

WORK = 12_000_000  # multiplications for one picture; a large network gets a coarser grid


@dataclass(frozen=True)
class Slice:
    space: Space
    axes: tuple[Dimension, ...]
    held: tuple[tuple[Dimension, object], ...] = ()  # the other columns that the network reads

    @property
    def limits(self) -> tuple[Range, ...]:
        return tuple(axis.limits for axis in self.axes)

    def table(self, places: Floats) -> pd.DataFrame:
        """The rows at these places, shape (rows, axes)."""
        along = {a.name: a.cells(p).array for a, p in zip(self.axes, places.T, strict=True)}
        return pd.DataFrame({**along, **{each.name: cell for each, cell in self.held}})

    def values(self, places: Floats, features: Sequence[Feature]) -> Floats:
        """What the inputs read at these places. Derived inputs follow their columns."""
        return self.space.data.encoding.values(self.table(places), features)


@dataclass(frozen=True)
class Lattice:
    """Evenly spaced places. Arrays over it are indexed by axis: [x, y, z]."""

    limits: tuple[Range, ...]
    side: int

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.side,) * len(self.limits)

    def at(self, steps: Floats) -> Floats:
        """The places that lie so many steps along each axis, shape (..., axes)."""
        lows, highs = np.array(self.limits).T
        return np.asarray(lows + steps * ((highs - lows) / (self.side - 1)))

    def nearest(self, place: Sequence[float]) -> tuple[int, ...]:
        lows, highs = np.array(self.limits).T
        steps = np.rint((np.array(place) - lows) / (highs - lows) * (self.side - 1))
        return tuple(np.clip(steps, 0, self.side - 1).astype(int).tolist())

    @property
    def steps(self) -> Floats:
        return np.indices(self.shape, np.float64).reshape(len(self.limits), -1).T

    @property
    def places(self) -> Floats:
        return self.at(self.steps)


@dataclass(frozen=True)
class Grid(Lattice):
    """A lattice on a slice."""

    slice: Slice


def slice_of(
    project: Project,
    count: int,
    axes: Sequence[str] = (),
    held: Mapping[str, object] | None = None,
    row: int | None = None,
) -> Slice:
    """Over at most `count` columns: the chosen `axes`, then the most informative.

    Other columns are at their value in `held`, else in `row`, else at their usual value.
    """
    data = project.data
    space = space_of(data)
    dimensions = space.dimensions
    used = data.encoding.sources(project.network.input_features)
    offered = used or tuple(dimensions)
    if len(dimensions) == 2 and data.encoding.classes:
        offered = tuple(dimensions)  # the picture stays put while a network is being drawn
    if len(offered) > count:
        wanted = set(offered)
        offered = tuple(name for name in space.ranking if name in wanted)
    names = [name for name in dict.fromkeys([*axes, *offered]) if name in dimensions][:count]

    def cell(name: str) -> object:
        if held and name in held:
            found = held[name]
        elif row is not None:
            found = data.table[name].iloc[row]
        else:
            found = dimensions[name].usual_cell
        return None if pd.isna(found) else found

    others = (name for name in offered if name in used and name not in names)
    return Slice(
        space,
        tuple(dimensions[name] for name in names),
        tuple((dimensions[name], cell(name)) for name in others),
    )


def flat_slice(
    project: Project, axes: Sequence[str], held: Mapping[str, object], row: int | None
) -> Slice:
    """The slice of the 2D view and of the neurons' pictures. A lone chosen axis means a curve."""
    return slice_of(project, 1 if len(axes) == 1 else 2, axes, held, row)


def is_wide(project: Project) -> bool:
    """Whether the network reads more columns than a flat slice can show."""
    encoding, found = project.data.encoding, set[str]()
    for feature in project.network.input_features:  # asked on every frame, so it stops early
        is_derived = feature.kind is FeatureKind.FORMULA
        found.update(encoding.sources([feature]) if is_derived else [feature.column])
        if len(found) > 2 or feature.kind is FeatureKind.WORD:  # a text is many columns in one
            return True
    return False


def affordable_side(network: Network, axes: int, wanted: int, effort: float = 1.0) -> int:
    places = effort * WORK / (len(network.parameters) + 10 * len(network.inputs) + 1)
    return max(min(int(places ** (1 / axes)), wanted), min(wanted, 8))


@lru_cache(maxsize=6)
def grid_values(grid: Grid, features: tuple[Feature, ...]) -> Floats:
    """Kept, since only the weights change from one frame to the next."""
    return np.ascontiguousarray(grid.slice.values(grid.places, features))
