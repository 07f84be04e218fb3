"""The map: where each row lies as a layer of the network sees it.

A place is a function of the project and the row alone, and is continuous in the weights.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.project.predictor import CHUNK_CELLS, Predictor
from neuropad.engine.project.problems import map_problem
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Direction, Space, space_of
from neuropad.engine.surfaces.probe import Probe, Sample, Seen, downstream, probe_of
from neuropad.engine.surfaces.projections import (
    Projection,
    regression,
    shadow,
    standard,
)
from neuropad.engine.surfaces.regions import Regions, Wheel, regions_of
from neuropad.engine.surfaces.surface import JITTER, Answers, answers_from
from neuropad.engine.training.pictures import code_layer

MOST_READ = 48  # of a wide layer's neurons stand for it in the directions that outputs ignore


@dataclass(frozen=True)
class Viewpoint:
    """By default, the layer that the outputs read, or an autoencoder's code."""

    layer: int | None = None  # its place in `Probe.layers`
    neurons: tuple[int, ...] = ()  # these are the axes, whatever the layer
    target: int = 0  # which of several number targets


def map_frame(project: Project, table: pd.DataFrame) -> pd.DataFrame:
    """Each row of a tidy table: `x` and `y` on the map, and `shown`, the answer painted there."""
    if problem := map_problem(project):
        raise NetworkError(problem)
    drawn, predictor = RowMap(project.predictor, space_of(project.data)), project.predictor
    predictor.require_columns(table)
    features = project.network.input_features
    read = drawn.probe.live_inputs  # a stray input's column may be absent, and cannot move a row
    size, parts = max(CHUNK_CELLS // len(project.network.neurons), 1), [np.zeros((0, 2))]
    for first in range(0, len(table), size):
        rows = table.iloc[first : first + size]
        values = np.zeros((len(rows), len(features)))
        values[:, read] = predictor.encoding.values(rows, [features[k] for k in read])
        parts.append(drawn.places(drawn.see(values)))
    places = np.concatenate(parts)
    if not drawn.paint:  # an autoencoder's map is its code, and has no one answer to show
        return pd.DataFrame(places, table.index, ["x", "y"])
    shown = drawn.paint(places).values
    named = np.array(predictor.classes, object)[shown.astype(int)] if predictor.classes else shown
    return pd.DataFrame({"x": places[:, 0], "y": places[:, 1], "shown": named}, index=table.index)


@dataclass(frozen=True, eq=False)
class RowMap:
    """Along `count` axes, for the predictor of a project that has no `map_problem`.

    The first axes are exact: single neurons, or the directions that the outputs read. Any others
    spread the rows out by what else the layer knows of them.
    """

    predictor: Predictor
    space: Space
    viewpoint: Viewpoint = Viewpoint()
    count: int = 2

    @cached_property
    def probe(self) -> Probe:
        return probe_of(self.predictor.network, self.space)

    @property
    def layers(self) -> tuple[tuple[int, ...], ...]:
        return self.probe.layers

    @property
    def layer(self) -> int:
        last, asked = len(self.layers) - 1, self.viewpoint.layer
        if asked is None and self.predictor.encoding.is_autoencoder:
            return code_layer(self.layers)
        return last - 1 if asked is None else min(asked, last)

    @cached_property
    def target(self) -> int:
        """The one that was asked for, if the network predicts it."""
        targets = [column.name for column in self.predictor.encoding.targets]
        drawn = [targets.index(name) for name in self.predictor.targets]
        return self.viewpoint.target if self.viewpoint.target in drawn else min(drawn)

    @cached_property
    def neurons(self) -> tuple[int, ...]:
        """Those that are axes: the chosen ones, or all of a small layer."""
        if self.viewpoint.neurons:
            return self.viewpoint.neurons[: self.count]
        layer, ahead = self.layers[self.layer], len(self.layers) - 1 - self.layer
        if not ahead or len(layer) > self.count:
            return ()
        if self.predictor.encoding.is_autoencoder:
            return layer
        if ahead == 1 and (len(layer) == 1 or not downstream(self.probe, layer)):
            return ()  # the outputs' own view says more
        return layer

    @cached_property
    def regions(self) -> Regions | None:
        """Set where the outputs give the first axes."""
        ahead = len(self.layers) - 1 - self.layer
        if self.neurons or ahead > 1 or self.predictor.encoding.is_autoencoder:
            return None
        return regions_of(self.predictor, self.target, squashed=not ahead)

    @property
    def shows_truth(self) -> bool:
        """A lone output has only one direction, so the true answer is drawn against it."""
        is_last = self.layer == len(self.layers) - 1 and len(self.space.rows) > 0
        return is_last and self.regions is not None and len(self.regions.axes) == 1

    @cached_property
    def axes(self) -> tuple[Direction, ...]:
        network, encoding = self.predictor.network, self.predictor.encoding
        if self.regions:
            exact = self.regions.axes
        elif self.neurons:
            exact = tuple(Direction(network[each].label) for each in self.neurons)
        else:
            words = ("one direction in this layer", "a second direction", "a third")
            return tuple(Direction(each, ticks=()) for each in words[: self.count])
        if self.shows_truth:
            exact += (Direction(f"true {encoding.targets[self.target].name}", encoding.classes),)
        others = (Direction(each, ticks=()) for each in ("how else rows differ", "and how else"))
        return (*exact, *others)[: self.count]

    @cached_property
    def paint(self) -> Callable[[Floats], Answers] | None:
        """The answers at places of shape (..., axes). None unless a place settles the answer."""
        if self.regions:
            return self.regions.answers
        is_settled = self.neurons and not self.predictor.encoding.is_autoencoder
        found = downstream(self.probe, self.neurons) if is_settled else None
        if not found:
            return None
        rest, origins = found
        predictor = replace(
            self.predictor, network=rest.network, weights=self.predictor.weights[origins]
        )
        order = [self.neurons.index(neuron.id) for neuron in rest.network.inputs]

        def answers(places: Floats) -> Answers:
            estimates = rest.see(predictor, places[..., order].reshape(-1, len(order))).estimates
            return self.answers(estimates.reshape(*places.shape[:-1], -1))

        return answers

    @cached_property
    def own(self) -> Seen:
        return self.see(self.probe.sample.features)

    def see(self, features: Floats) -> Seen:
        """From values of the network's input features."""
        return self.probe.see(self.predictor, features, (*self.neurons, *self._projected))

    def answers(self, estimates: Floats) -> Answers:
        predictor = self.predictor
        own = estimates if predictor.classes else estimates[..., [self.target]]
        return answers_from(predictor, own)

    def places(self, seen: Seen, truth: Floats | None = None) -> Floats:
        """Shape (rows, axes). `truth`, as in `Surface`, is needed only if it `shows_truth`."""
        parts = [self._exact(seen)]
        if self.shows_truth:
            assert truth is not None
            spread = JITTER * bool(self.predictor.classes)
            parts.append(truth + np.random.default_rng(0).uniform(-spread, spread, len(truth)))
        if self._projection:
            parts.append(self._projection(seen.values[:, len(self.neurons) :]))
        return np.column_stack(parts)

    def _exact(self, seen: Seen) -> Floats:
        if self.regions:
            is_last = self.layer == len(self.layers) - 1
            return self.regions.places(seen.estimates if is_last else seen.scores)
        neurons = [self.predictor.network[each] for each in self.neurons]
        return self.predictor.scaling.unscaled(neurons, seen.values[:, : len(neurons)])

    @cached_property
    def exact_axes(self) -> int:
        return len(self.regions.axes) if self.regions else len(self.neurons)

    @property
    def _left_over(self) -> int:
        return self.count - self.exact_axes - self.shows_truth

    @cached_property
    def _projected(self) -> tuple[int, ...]:
        """The neurons that give the axes that are not exact."""
        if not self._left_over:
            return ()
        layer = self.layers[min(self.layer, len(self.layers) - 2)]
        if not (self.regions or self.neurons):
            return layer
        pool = layer if len(layer) >= self.count else (*layer, *self.layers[0])
        return pool[:: -(-len(pool) // MOST_READ)]

    @cached_property
    def _projection(self) -> Projection | None:
        if not self._left_over:
            return None
        sample = self.probe.sample
        exact = self._exact(self.own)[sample.guides]
        values = self.own.values[sample.guides, len(self.neurons) :]
        if not exact.shape[1]:
            return shadow(values, self._steering(sample))
        # The second spread goes first: with two inputs, what was up stays up.
        spreads = _widened(np.roll(sample.spreads[:, :2], 1, axis=1), self._left_over)
        return regression(values, spreads - regression(exact, spreads)(exact))

    def _steering(self, sample: Sample) -> Floats:
        """Guides that keep a layer's view turned like the inputs' and like the outputs'."""
        steering = _widened(sample.spreads, self.count)
        if sample.truth is None or self.predictor.encoding.is_autoencoder:
            return steering
        regions = regions_of(self.predictor, self.target)
        answer = standard(regions.places(sample.truth))
        if sample.spreads.shape[1] < self.count:  # the answer can have the last axis to itself
            steering[:, -1] = answer[:, 0]
            return steering
        used = steering[:, : answer.shape[1]]
        if sample.spreads.shape[1] > 2:  # a principal component's sign is ours to choose
            used *= np.where((used * answer).sum(axis=0) < 0, -1, 1)
        used += answer * (2 if isinstance(regions, Wheel) else 1)
        return steering


@lru_cache(maxsize=3)
def map_of(predictor: Predictor, space: Space, viewpoint: Viewpoint, count: int) -> RowMap:
    """Kept, so that the views of one moment share the work."""
    return RowMap(predictor, space, viewpoint, count)


def _widened(columns: Floats, count: int) -> Floats:
    """A copy with so many columns, of which any new ones are 0."""
    return np.pad(columns, [(0, 0), (0, max(count - columns.shape[1], 0))])[:, :count]
