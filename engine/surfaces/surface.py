"""What a network answers over a slice, and how the table's rows lie beside that."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TypeVar

import numpy as np

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.data.encoding import LARGEST
from neuropad.engine.data.features import Feature
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.ranges import Bounds
from neuropad.engine.surfaces.axes import Direction, Range, Space
from neuropad.engine.surfaces.boundary import Mesh, boundary, zero_level
from neuropad.engine.surfaces.slices import Grid, Lattice, Slice, grid_values

MAX_FOLDS = 24
JITTER = 0.3  # rows of one category are spread so far to each side, so that they can be told apart
NEAR = 0.05  # of the target's range: a row is on the slice if the slice answers so nearly alike


@dataclass(frozen=True, eq=False)
class Points:
    """The rows that have a place on the axes."""

    rows: Ints  # in the table
    places: Floats  # (points, axes)
    is_test: Flags


@dataclass(frozen=True, eq=False)
class Answers:
    """What the network says at some places. Each array starts with their shape."""

    values: Floats  # a class's position, or a number
    estimates: Floats | None = None  # each class's probability, or the number
    scores: Floats | None = None  # for classes: like `estimates`, and highest for the one chosen
    certainty: Floats | None = None  # 0 where two classes tie, and towards 1 as one leads


def answers_from(predictor: Predictor, estimates: Floats) -> Answers:
    if not predictor.classes:
        return Answers(estimates[..., 0], estimates)
    scores = np.log(np.maximum(estimates, 1e-16))
    if len(predictor.classes) == 2:
        odds = max(predictor.cutoff, 1e-16) / max(1 - predictor.cutoff, 1e-16)
        scores[..., predictor.positive] -= np.log(odds) - 1e-12  # a tie goes to the positive
    rivals = np.moveaxis(scores, -1, 0)
    best, second = rivals[0], np.full(rivals[0].shape, -np.inf)
    for each in rivals[1:]:
        best, second = np.maximum(best, each), np.maximum(second, np.minimum(best, each))
    chosen = scores.argmax(axis=-1).astype(np.float64)
    return Answers(chosen, estimates, scores, np.tanh((best - second) / 2))


@dataclass(frozen=True, eq=False)
class Surface:
    """A network with no output for the target leaves everything after `truth` as None."""

    predictor: Predictor
    space: Space
    axes: tuple[Direction, ...]
    grid: Lattice
    target: int  # which of several number targets
    points: Points
    truth: Floats  # for each point: its class's position, or its target's value
    answers: Floats | None = None  # the same, as the network answers for the row's own values
    off_slice: Flags | None = None  # the slice gives another answer where the point is drawn
    painted: Answers | None = None  # over the grid
    boundary: Mesh | None = None
    folds: Mapping[int, Mesh] = field(default_factory=dict)  # by neuron: where its sum is 0
    row_bounds: Bounds | None = None  # around `answers`; `with_ranges` adds both
    grid_bounds: Bounds | None = None  # around `painted`

    @property
    def slice(self) -> Slice | None:
        """None on the map."""
        return self.grid.slice if isinstance(self.grid, Grid) else None

    @property
    def estimates(self) -> Floats | None:
        """(*grid, classes) of probabilities, or (*grid, 1)."""
        return self.painted.estimates if self.painted else None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.space.data.encoding.classes

    @property
    def target_name(self) -> str:
        targets = self.space.data.encoding.targets
        return targets[self.target].name if targets else ""

    @property
    def target_range(self) -> Range:
        return self.space.target_range(self.target) if self.target_name else (0.0, 0.0)

    @property
    def shading_range(self) -> Range:
        return self.space.shading_range(self.target)

    @property
    def mistakes(self) -> Flags:
        if self.answers is None or not self.classes:
            return np.zeros(len(self.truth), dtype=bool)
        return np.asarray(self.answers != self.truth)


AnySurface = TypeVar("AnySurface", bound=Surface)


def truth_of(known: Floats, space: Space, target: int) -> Floats:
    """From rows like `Space.truth` to one number each."""
    if space.data.encoding.classes:
        return np.asarray(known.argmax(axis=1), np.float64)
    return known[:, target] if known.shape[1] else np.zeros(len(known))


def rows_only(predictor: Predictor, grid: Grid, target: int = 0) -> Surface:
    """The table's rows with no answers, which needs no kernel."""
    space, points = grid.slice.space, points_on(grid.slice)
    target = target if target < len(space.data.encoding.targets) else 0
    axes = tuple(axis.direction for axis in grid.slice.axes)
    truth = truth_of(space.truth[space.among(points.rows)], space, target)
    return Surface(predictor, space, axes, grid, target, points, truth)


def survey(
    predictor: Predictor, grid: Grid, target: int = 0, neurons: Collection[int] = ()
) -> Surface:
    """With the folds of those of `neurons` that read only inputs."""
    space, features = grid.slice.space, predictor.network.input_features
    classes, targets = predictor.classes, predictor.encoding.outputs
    bare = replace(rows_only(predictor, grid, target), folds=_folds(predictor, grid, neurons))
    target, points = bare.target, bare.points
    drawn = predictor.network.output_features
    if not drawn or len(classes) == 1 or not (classes or targets[target] in drawn):
        return bare

    def estimate(values: Floats) -> Floats:
        found = _estimates(predictor, values)
        return found if classes else found[:, [drawn.index(targets[target])]]

    def answer(values: Floats) -> Floats:
        found = estimate(values)
        return predictor.decide(found).astype(np.float64) if classes else found[:, 0]

    answers = answer(row_values(space, features)[space.among(points.rows)])
    off_slice = np.zeros(len(answers), dtype=bool)
    if grid.slice.held:
        low, high = (0.0, 0.0) if classes else bare.target_range
        on_slice = answer(_slice_values(grid.slice, features))
        off_slice = np.abs(on_slice - answers) > NEAR * (high - low)
    estimates = estimate(grid_values(grid, features)).reshape(*grid.shape, -1)
    found = replace(bare, answers=answers, off_slice=off_slice)
    return with_answers(found, answers_from(predictor, estimates))


def with_answers(surface: AnySurface, painted: Answers) -> AnySurface:
    """With these answers over its grid, and the boundary between them."""
    mesh = None if painted.scores is None else placed(boundary(painted.scores), surface.grid)
    return replace(surface, painted=painted, boundary=mesh)


def placed(mesh: Mesh, grid: Lattice) -> Mesh:
    return replace(mesh, vertices=grid.at(mesh.vertices))


def first_layer(network: Network) -> list[int]:
    """The hidden neurons that read inputs and nothing else."""
    layer = network.layers[1] if network.hidden else ()
    return [neuron.id for neuron in layer if network.sources[neuron.id]]


def finite(values: Floats) -> Floats:
    """Far beyond the data a network's sums can overflow, which must not reach a picture."""
    kept = values.clip(-LARGEST, LARGEST)
    kept[np.isnan(kept)] = 0
    return kept


@lru_cache(maxsize=4)
def points_on(cut: Slice) -> Points:
    space = cut.space
    places = np.zeros((0, len(cut.axes)))
    if len(space.rows):
        places = np.column_stack([axis.places(space.table) for axis in cut.axes])
    spread = [JITTER * bool(axis.names) for axis in cut.axes]
    places = places + spread * np.random.default_rng(0).uniform(-1, 1, places.shape)
    chosen = np.flatnonzero(~np.isnan(places).any(axis=1))
    rows = space.rows[chosen]
    return Points(rows, places[chosen], space.data.is_test[rows])


@lru_cache(maxsize=2)
def row_values(space: Space, features: tuple[Feature, ...]) -> Floats:
    if not len(space.rows):
        return np.zeros((0, len(features)))
    return space.data.encoding.values(space.table, features)


@lru_cache(maxsize=2)
def _slice_values(cut: Slice, features: tuple[Feature, ...]) -> Floats:
    return cut.values(points_on(cut).places, features)


def _estimates(predictor: Predictor, values: Floats) -> Floats:
    """`Predictor.run`, but also for a network that still lacks the outputs of some classes."""
    from neuropad.engine.kernels.evaluate import outputs  # loads Numba

    network, classes = predictor.network, predictor.classes
    with np.errstate(over="ignore", invalid="ignore"):
        if len(classes) <= max(len(network.outputs), 2):
            return finite(predictor.run(values))
        given = outputs(
            network, predictor.weights, predictor.scaling.scaled(network.inputs, values)
        )
    rest = (1 - given.sum(axis=1, keepdims=True)) / (len(classes) - len(network.outputs))
    found = np.repeat(rest, len(classes), axis=1)
    found[:, [classes.index(feature.detail) for feature in network.output_features]] = given
    return finite(found)


def _folds(predictor: Predictor, grid: Grid, neurons: Collection[int]) -> dict[int, Mesh]:
    from neuropad.engine.kernels.evaluate import values  # loads Numba

    network = predictor.network
    shown = tuple(each for each in first_layer(network) if each in neurons)[:MAX_FOLDS]
    if not shown:
        return {}
    probe, origins = _sums_of(network, shown)
    coarse = replace(grid, side=min(grid.side, (200, 40, 10)[len(grid.limits) - 1]))
    inputs = predictor.scaling.scaled(network.inputs, grid_values(coarse, network.input_features))
    sums = finite(values(probe, predictor.weights[origins], inputs))
    return {
        neuron.id: placed(zero_level(each.reshape(coarse.shape)), coarse)
        for neuron, each in zip(probe.neurons, sums.T, strict=True)
        if neuron.id in shown
    }


@lru_cache(maxsize=2)
def _sums_of(network: Network, shown: tuple[int, ...]) -> tuple[Network, Ints]:
    """A network of just these neurons, which give their sums, and where its weights come from."""
    others = network.by_id.keys() - {neuron.id for neuron in network.layers[0]} - set(shown)
    probe = network.remove(others).change(shown, activation=Activation.LINEAR, muted=False)
    return probe, probe.origins(network)
