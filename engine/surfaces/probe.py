"""Passing a table's rows through a network to read its neurons, frame after frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.sampling import sampled
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.kernels.plan import plan_of
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network, reach
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.predictor import CHUNK_CELLS, Predictor
from neuropad.engine.surfaces.axes import Space
from neuropad.engine.surfaces.projections import main_spreads
from neuropad.engine.surfaces.regions import probabilities
from neuropad.engine.surfaces.surface import row_values

GUIDE_ROWS = 600
FEWEST_ROWS = 300  # a network of thousands of neurons is shown fewer rows than others
FARTHEST = 1e30  # a value beyond this has overflowed, and must not reach a picture


@dataclass(frozen=True, eq=False)
class Seen:
    """Some rows, passed through the network."""

    values: Floats  # (rows, the neurons that were asked for), as the network works with them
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


@dataclass(frozen=True)
class Probe:
    """All that does not depend on the weights. Get one from `probe_of`, which keeps it."""

    network: Network = field(compare=False)
    space: Space
    identity: int  # of the network, since hashing it reads all of it

    @cached_property
    def layers(self) -> tuple[tuple[int, ...], ...]:
        """The neurons that count towards an answer, from the inputs to the outputs."""
        live = self.network.live
        layers = (tuple(n.id for n in layer if n.id in live) for layer in self.network.layers)
        return tuple(filter(None, layers))

    @cached_property
    def live_inputs(self) -> list[int]:
        """Their places among the network's inputs."""
        return [k for k, neuron in enumerate(self.network.inputs) if neuron.id in self.network.live]

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Those that the network reads, in the table's order."""
        return self.space.data.encoding.sources(self.network.input_features)

    @cached_property
    def sample(self) -> Sample:
        space, features = self.space, self.network.input_features
        most = max(CHUNK_CELLS // len(self.network.neurons), FEWEST_ROWS)
        chosen = sampled(np.arange(len(space.rows)), most)
        if len(chosen):
            values = np.ascontiguousarray(row_values(space, features)[chosen])
        else:
            known = [space.data.encoding.summaries[each] for each in features]
            noise = np.random.default_rng(0).normal(size=(FEWEST_ROWS, len(features)))
            values = np.array([s.mean for s in known]) + noise * [s.spread or 1 for s in known]
        training = np.flatnonzero(~space.data.is_test[space.rows[chosen]])
        guides = sampled(training if len(training) else np.arange(len(values)), GUIDE_ROWS)
        spreads = main_spreads(values[guides][:, self.live_inputs], 3)
        truth = space.truth[chosen[guides]] if len(chosen) else None
        return Sample(chosen, values, guides, spreads, truth)

    def see(self, predictor: Predictor, features: Floats, ids: Sequence[int] = ()) -> Seen:
        """From values of the network's input features, with a predictor of this network."""
        from neuropad.engine.kernels.evaluate import slot_values  # loads Numba

        network, outputs = self._summing, self._outputs
        slots = plan_of(network).slots[[self._places[each] for each in (*ids, *outputs)]]
        with np.errstate(over="ignore", invalid="ignore"):
            inputs = predictor.scaling.scaled(network.inputs, features)
            values = slot_values(network, predictor.weights, inputs, slots)
        if not -FARTHEST < values.min(initial=0) <= values.max(initial=0) < FARTHEST:
            values = np.nan_to_num(values).clip(-FARTHEST, FARTHEST)
        scores = np.zeros((len(values), len(predictor.encoding.outputs)))
        given = predictor.scaling.unscaled(network.outputs, values[:, len(ids) :])
        scores[:, list(outputs.values())] = given
        if not predictor.classes:
            return Seen(values[:, : len(ids)], scores, scores)
        estimates = probabilities(predictor, scores)
        for place, each in enumerate(ids):
            if each in outputs:
                values[:, place] = estimates[:, outputs[each]]
        return Seen(values[:, : len(ids)], scores, estimates)

    @cached_property
    def _summing(self) -> Network:
        """With classes' outputs that give their sums, which never saturate."""
        if not self.space.data.encoding.classes:
            return self.network
        return self.network.change(self._outputs, activation=Activation.LINEAR)

    @cached_property
    def _outputs(self) -> dict[int, int]:
        """For each output neuron, its place among the classes or targets."""
        offered = {each: place for place, each in enumerate(self.space.data.encoding.outputs)}
        return {n.id: offered[n.feature] for n in self.network.outputs if n.feature}

    @cached_property
    def _places(self) -> dict[int, int]:
        return {each: place for place, each in enumerate(self.network.by_id)}


def probe_of(network: Network, space: Space) -> Probe:
    return _kept(Probe(network, space, id(network)))


@lru_cache(maxsize=2)
def _kept(probe: Probe) -> Probe:
    return probe


@lru_cache(maxsize=4)
def downstream(probe: Probe, ids: tuple[int, ...]) -> tuple[Probe, Ints] | None:
    """The rest of the network with these neurons as its inputs, and where its weights come from.

    None if a path from an input to an output goes round them.
    """
    network = probe.network
    barred = {*ids, *network.by_id.keys() - network.live}
    after = reach((neuron.id for neuron in network.outputs), network.sources, barred)
    if any(network[each].kind is Kind.INPUT or each in ids for each in after):
        return None
    feeds = [(source, each) for each in ids for source in network.sources[each]]
    rest = network.remove(network.by_id.keys() - after - set(ids), feeds).change(
        ids, kind=Kind.INPUT, activation=Activation.LINEAR, feature=Feature(FeatureKind.NUMBER, "")
    )
    return Probe(rest, probe.space, id(rest)), rest.origins(network)
