"""The map: where each row lies as a layer of the network sees it.

A place is a function of the project and the row alone, and is continuous in the weights.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.base.sampling import sampled
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network, reach
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.project.predictor import CHUNK_CELLS, Predictor
from neuropad.engine.project.problems import network_problem
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Direction, Space, space_of
from neuropad.engine.surfaces.projections import (
    Projection,
    main_spreads,
    regression,
    shadow,
    standard,
)
from neuropad.engine.surfaces.regions import Regions, Wheel, probabilities, regions_of
from neuropad.engine.surfaces.surface import JITTER, Answers, answers_from, row_values

GUIDE_ROWS = 600
FEWEST_ROWS = 300  # a network of thousands of neurons is shown fewer rows than others
MOST_READ = 48  # of a wide layer's neurons stand for it in the directions that outputs ignore
FARTHEST = 1e30  # a value beyond this has overflowed, and must not reach the projections


@dataclass(frozen=True)
class Viewpoint:
    """By default, the layer that the outputs read."""

    layer: int | None = None  # its place in `layers_of`
    neurons: tuple[int, ...] = ()  # these are the axes, whatever the layer
    target: int = 0  # which of several number targets


@dataclass(frozen=True, eq=False)
class Seen:
    """Some rows, passed through the network."""

    values: Floats  # (rows, neurons), as the network works with them
    scores: Floats  # for each class the sum of its output, or for each target its prediction
    estimates: Floats  # the probabilities, or again the predictions


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that a map draws. Some of its training rows guide the axes that are not exact."""

    chosen: Ints  # among `Space.rows`
    features: Floats  # of those rows, or with none, of made-up rows like the ones once trained on
    guides: Ints  # among `features`
    spreads: Floats  # for each guide: the main ways in which the inputs differ
    truth: Floats | None  # for each guide, as `Space.truth`


@lru_cache(maxsize=4)
def layers_of(network: Network) -> tuple[tuple[int, ...], ...]:
    """The neurons that count towards an answer, from the inputs to the outputs."""
    live = (tuple(n.id for n in layer if n.id in network.live) for layer in network.layers)
    return tuple(filter(None, live))


def map_problem(project: Project) -> str | None:
    """Why there is no map: it needs a network that gives a whole answer."""
    if found := network_problem(project):
        return found.message
    if len(project.data.encoding.classes) == 1:
        return "There is only one class, so there is nothing to tell apart."
    return None


def map_frame(project: Project, table: pd.DataFrame) -> pd.DataFrame:
    """Each row of a tidy table: `x` and `y` on the map, and `shown`, the answer painted there."""
    if problem := map_problem(project):
        raise NetworkError(problem)
    drawn, predictor = RowMap(project.predictor, space_of(project.data)), project.predictor
    predictor.require_columns(table)
    features = project.network.input_features
    read = drawn.live_inputs  # a stray input's column may be absent, and cannot move a row
    size, parts = max(CHUNK_CELLS // len(project.network.neurons), 1), [np.zeros((0, 2))]
    for first in range(0, len(table), size):
        rows = table.iloc[first : first + size]
        values = np.zeros((len(rows), len(features)))
        values[:, read] = predictor.encoding.values(rows, [features[k] for k in read])
        parts.append(drawn.places(drawn.see(values)))
    places = np.concatenate(parts)
    assert drawn.paint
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
    def layers(self) -> tuple[tuple[int, ...], ...]:
        return layers_of(self.predictor.network)

    @property
    def live_inputs(self) -> tuple[int, ...]:
        """Their places among the network's inputs."""
        network = self.predictor.network
        return tuple(k for k, neuron in enumerate(network.inputs) if neuron.id in network.live)

    @property
    def layer(self) -> int:
        last, asked = len(self.layers) - 1, self.viewpoint.layer
        return last - 1 if asked is None else min(asked, last)

    @property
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
        if ahead == 1 and (len(layer) == 1 or not _downstream(self.predictor.network, layer)):
            return ()  # the outputs' own view says more
        return layer

    @cached_property
    def regions(self) -> Regions | None:
        """Set where the outputs give the first axes."""
        ahead = len(self.layers) - 1 - self.layer
        if self.neurons or ahead > 1:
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
        found = _downstream(self.predictor.network, self.neurons) if self.neurons else None
        if not found:
            return None
        head, origins = found
        rest = replace(self.predictor, network=head, weights=self.predictor.weights[origins])
        order = [self.neurons.index(neuron.id) for neuron in head.inputs]

        def answers(places: Floats) -> Answers:
            estimates = _passed(rest, places[..., order].reshape(-1, len(order))).estimates
            return self.answers(estimates.reshape(*places.shape[:-1], -1))

        return answers

    @cached_property
    def sample(self) -> Sample:
        network = self.predictor.network
        most = max(CHUNK_CELLS // len(network.neurons), FEWEST_ROWS)
        return _sample(self.space, network.input_features, self.live_inputs, most)

    @cached_property
    def own(self) -> Seen:
        return self.see(self.sample.features)

    def see(self, features: Floats) -> Seen:
        """From values of the network's input features."""
        return _passed(self.predictor, features)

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
            parts.append(self._projection(seen.values[:, self._projected]))
        return np.column_stack(parts)

    def values(self, seen: Seen, neurons: Sequence[Neuron], rows: slice = slice(None)) -> Floats:
        """What these neurons give, as the network works with it. Shape (rows, neurons)."""
        values = seen.values[rows][:, self._columns([neuron.id for neuron in neurons])]
        for place, neuron in enumerate(neurons if self.predictor.classes else ()):
            if neuron.kind is Kind.OUTPUT and neuron.feature:
                own = self.predictor.encoding.outputs.index(neuron.feature)
                values[:, place] = seen.estimates[rows, own]
        return values

    def _exact(self, seen: Seen) -> Floats:
        if self.regions:
            is_last = self.layer == len(self.layers) - 1
            return self.regions.places(seen.estimates if is_last else seen.scores)
        neurons = [self.predictor.network[each] for each in self.neurons]
        return self.predictor.scaling.unscaled(neurons, self.values(seen, neurons))

    @cached_property
    def _projected(self) -> list[int]:
        """The columns of `Seen.values` that give the axes that are not exact."""
        layer = self.layers[min(self.layer, len(self.layers) - 2)]
        if not (self.regions or self.neurons):
            return self._columns(layer)
        pool = layer if len(layer) >= self.count else (*layer, *self.layers[0])
        return self._columns(pool[:: -(-len(pool) // MOST_READ)])

    @cached_property
    def _projection(self) -> Projection | None:
        sample = self.sample
        exact = self._exact(self.own)[sample.guides]
        wanted = self.count - exact.shape[1] - self.shows_truth
        if not wanted:
            return None
        values = self.own.values[sample.guides[:, None], self._projected]
        if not exact.shape[1]:
            return shadow(values, self._steering(sample))
        # The second spread goes first: with two inputs, what was up stays up.
        spreads = _widened(np.roll(sample.spreads[:, :2], 1, axis=1), wanted)
        return regression(values, spreads - regression(exact, spreads)(exact))

    def _steering(self, sample: Sample) -> Floats:
        """Guides that keep a layer's view turned like the inputs' and like the outputs'."""
        steering = _widened(sample.spreads, self.count)
        if sample.truth is None:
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

    def _columns(self, ids: Sequence[int]) -> list[int]:
        places = {neuron: place for place, neuron in enumerate(self.predictor.network.by_id)}
        return [places[each] for each in ids]


@lru_cache(maxsize=3)
def map_of(predictor: Predictor, space: Space, viewpoint: Viewpoint, count: int) -> RowMap:
    """Kept, so that the views of one moment share the work."""
    return RowMap(predictor, space, viewpoint, count)


def _widened(columns: Floats, count: int) -> Floats:
    """A copy with so many columns, of which any new ones are 0."""
    return np.pad(columns, [(0, 0), (0, max(count - columns.shape[1], 0))])[:, :count]


def _passed(predictor: Predictor, features: Floats) -> Seen:
    network, outputs = predictor.network, predictor.encoding.outputs
    probe, columns = _summing(network)
    with np.errstate(over="ignore", invalid="ignore"):
        values = replace(predictor, network=probe).neuron_values(features)
    if not -FARTHEST < values.min(initial=0) <= values.max(initial=0) < FARTHEST:
        values = np.nan_to_num(values).clip(-FARTHEST, FARTHEST)
    scores = np.zeros((len(values), len(outputs)))
    order = [outputs.index(feature) for feature in network.output_features]
    scores[:, order] = predictor.scaling.unscaled(network.outputs, values[:, columns])
    return Seen(values, scores, probabilities(predictor, scores) if predictor.classes else scores)


@lru_cache(maxsize=4)
def _summing(network: Network) -> tuple[Network, list[int]]:
    """With classes' outputs that give their sums, which never saturate, and where they are."""
    classes = [n.id for n in network.outputs if n.feature and n.feature.is_flag]
    columns = [k for k, n in enumerate(network.neurons) if n.kind is Kind.OUTPUT and n.feature]
    return network.change(classes, activation=Activation.LINEAR) if classes else network, columns


@lru_cache(maxsize=4)
def _downstream(network: Network, ids: tuple[int, ...]) -> tuple[Network, Ints] | None:
    """The rest of the network with these neurons as its inputs, and where its weights come from.

    None if a path from an input to an output goes round them.
    """
    barred = {*ids, *network.by_id.keys() - network.live}
    after = reach((neuron.id for neuron in network.outputs), network.sources, barred)
    if any(network[each].kind is Kind.INPUT or each in ids for each in after):
        return None
    feeds = [(source, each) for each in ids for source in network.sources[each]]
    head = network.remove(network.by_id.keys() - after - set(ids), feeds).change(
        ids, kind=Kind.INPUT, activation=Activation.LINEAR, feature=Feature(FeatureKind.NUMBER, "")
    )
    return head, head.origins(network)


@lru_cache(maxsize=2)
def _sample(
    space: Space, features: tuple[Feature, ...], live: tuple[int, ...], most: int
) -> Sample:
    chosen = sampled(np.arange(len(space.rows)), most)
    if len(chosen):
        values = np.ascontiguousarray(row_values(space, features)[chosen])
    else:
        summaries = [space.data.encoding.summaries[each] for each in features]
        noise = np.random.default_rng(0).normal(size=(FEWEST_ROWS, len(features)))
        values = np.array([s.mean for s in summaries]) + noise * [s.spread or 1 for s in summaries]
    training = np.flatnonzero(~space.data.is_test[space.rows[chosen]])
    guides = sampled(training if len(training) else np.arange(len(values)), GUIDE_ROWS)
    truth = space.truth[chosen[guides]] if len(chosen) else None
    return Sample(chosen, values, guides, main_spreads(values[guides][:, live], 3), truth)
