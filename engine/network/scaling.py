"""The scale on which a network sees its numbers, and its weights in the table's own units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import hypot, isclose
from typing import TypeVar

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.data.encoding import Encoding, Summary
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.data.treatment import Pair
from neuropad.engine.expressions.tree import Expression
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Network
from neuropad.engine.network.neuron import Neuron
from neuropad.engine.network.ties import scaled_alike

UNSCALED = (0.0, 1.0)
RAMP_SCALE, CYCLE_SCALE, SPREADS_BESIDE_RAMPS = 1.5, 2.0, 2.0
Value = TypeVar("Value", Floats, Expression)  # whole matrices in the engine, trees in an export


def scaled(value: Value, centre: Value, scale: Value) -> Value:
    shifted: Value = value - centre
    shifted /= scale
    return shifted


def unscaled(value: Value, centre: Value, scale: Value) -> Value:
    return value * scale + centre


@dataclass(frozen=True)
class Scaling:
    """An input sees (value - centre) / scale. An output gives value * scale + centre."""

    by_neuron: Mapping[int, tuple[float, float]]  # id: (centre, scale), where it is scaled

    @classmethod
    def of(cls, network: Network, encoding: Encoding) -> "Scaling":
        """Standard scores, except for categories, pixels, inputs of 0 and 1, and squashed outputs.

        Centring shifts a sum just as a bias does, so it is done only where a bias can undo it:
        a bias that is missing, frozen or tied then stays so in the table's units too.
        An exponential output gives multiples of its target's mean.
        """
        uncentred = _uncentred(network)
        inputs = (
            n for n in network.inputs if n.feature and not is_bit(encoding.summaries[n.feature])
        )
        linear = (n for n in network.outputs if n.activation is Activation.LINEAR)
        by_neuron = {
            neuron.id: _standard(encoding.summaries[neuron.feature], neuron.id not in uncentred)
            for neuron in (*inputs, *linear)
            if neuron.feature and not neuron.feature.is_flag
        }
        multiples = {
            neuron.id: (0.0, abs(encoding.summaries[neuron.feature].mean) or 1.0)
            for neuron in _exponential(network)
            if neuron.feature and neuron.has_bias
        }
        by_neuron |= _ramped(network, by_neuron) | _pixels(network, encoding)
        return cls((_shared(network, by_neuron) if network.ties else by_neuron) | multiples)

    @classmethod
    def off(cls, network: Network, encoding: Encoding) -> "Scaling":
        """With scaling turned off, a sigmoid still has to reach the brightest pixel."""
        squashed = [n.id for n in network.outputs if n.activation is Activation.SIGMOID]
        pixels = _pixels(network, encoding) if squashed else {}
        return cls({each: pixels[each] for each in squashed if each in pixels})

    def arrays(self, neurons: Sequence[Neuron]) -> tuple[Floats, Floats]:
        """The centres and the scales of these neurons."""
        centres, scales = self._table.take([neuron.id for neuron in neurons], 1, mode="clip")
        return centres, scales

    @cached_property
    def _table(self) -> Floats:
        """Centres and scales by id. The last stands for all higher ids."""
        table = np.tile(UNSCALED, (max(self.by_neuron, default=0) + 2, 1))
        table[list(self.by_neuron)] = np.reshape(list(self.by_neuron.values()), (-1, 2))
        return table.T.copy()

    def scaled(self, neurons: Sequence[Neuron], values: Floats) -> Floats:
        """`values`, shape (rows, neurons), as these neurons see them."""
        return scaled(values, *self.arrays(neurons))

    def unscaled(self, neurons: Sequence[Neuron], values: Floats) -> Floats:
        return unscaled(values, *self.arrays(neurons))

    def to_original(self, network: Network, weights: Floats) -> Floats:
        """The weights that do the same job with no scaling. Leading axes are kept."""
        factors, shifts = self._conversion(network)
        original = weights * factors
        biases = original[..., len(network.connections) :]
        biases[:] = biases + shifts - self._through_centres(network, original)
        return original

    def from_original(self, network: Network, original: Floats) -> Floats:
        factors, shifts = self._conversion(network)
        shifted = np.array(original, np.float64)
        biases = shifted[..., len(network.connections) :]
        biases[:] = biases + self._through_centres(network, original) - shifts
        shifted /= factors
        return shifted

    def _conversion(self, network: Network) -> tuple[Floats, Floats]:
        """Each parameter's unit in the table's units, and for each bias its output's centre."""
        centres, scales = self._by_id(network)
        powers = [neuron.id for neuron in _exponential(network)]
        centres[powers], scales[powers] = np.log(scales[powers]), 1  # a factor is a shift there
        # No weight can stretch a sigmoid, so a rebuilt pixel stays a share of the brightest.
        scales[[n.id for n in network.outputs if n.activation is Activation.SIGMOID]] = 1
        sources, targets = network.ends.T
        factors = scales[targets]
        factors /= scales[sources]
        return factors, centres[targets[len(network.connections) :]]

    def _through_centres(self, network: Network, original: Floats) -> Floats:
        """Per bias: what the inputs' centres add to its neuron's sum."""
        centres, _ = self._by_id(network)
        centres[[neuron.id for neuron in network.inputs if neuron.muted]] = 0
        sources, targets = network.ends.T
        sums = np.zeros((network.next_id, *original.shape[:-1]))
        np.add.at(sums, targets, (original * centres[sources]).T)
        return np.asarray(sums[targets[len(network.connections) :]].T)

    def _by_id(self, network: Network) -> tuple[Floats, Floats]:
        centres, scales = self._table.take(np.arange(network.next_id), 1, mode="clip")
        return centres, scales


def _shared(
    network: Network, own: dict[int, tuple[float, float]]
) -> dict[int, tuple[float, float]]:
    """Neurons at the ends of tied connections get one scale, or 1 if any of them has none."""
    group, scales = scaled_alike(network), np.full(network.next_id, np.nan)
    scales[list(own)] = [scale for _, scale in own.values()]
    largest = np.zeros(network.next_id)
    with np.errstate(invalid="ignore"):
        np.maximum.at(largest, group, scales)
    shared = np.nan_to_num(largest, nan=1.0)[group].tolist()
    return {each: (centre, shared[each]) for each, (centre, _) in own.items()}


def _ramped(network: Network, standard: Mapping[int, Pair]) -> dict[int, Pair]:
    """Ramps keep their shape. Like the numbers and cycles, they shrink so as not to drown flags."""
    features = {n.id: n.feature for n in network.inputs if n.feature and n.id in standard}
    if all(each.kind is not FeatureKind.RAMP for each in features.values()):
        return {}
    found = {}
    for neuron, feature in features.items():
        centre, scale = standard[neuron]
        if feature.kind is FeatureKind.RAMP:
            found[neuron] = centre, RAMP_SCALE
        elif feature.kind is FeatureKind.CYCLE:
            found[neuron] = centre, CYCLE_SCALE
        elif feature.kind is FeatureKind.CURVE:
            found[neuron] = centre, SPREADS_BESIDE_RAMPS * scale
    return found


def _pixels(network: Network, encoding: Encoding) -> dict[int, Pair]:
    """They share one scale, so that a picture stays a picture and its paper stays 0."""
    if not (image := encoding.image):
        return {}
    pixels, ends = set(image.features), network.inputs + network.outputs
    ranging = (n for n in ends if n.activation in (Activation.LINEAR, Activation.SIGMOID))
    return {each.id: (0.0, image.scale) for each in ranging if each.feature in pixels}


def _exponential(network: Network) -> list[Neuron]:
    return [neuron for neuron in network.outputs if neuron.activation is Activation.EXPONENTIAL]


def _uncentred(network: Network) -> set[int]:
    """The neurons whose shift no bias could undo."""
    unbiased = [neuron.id for neuron in network.neurons if not neuron.has_bias]
    if not (unbiased or network.frozen or network.ties):
        return set()
    (sources, targets), frozen = network.ends.T, network.is_frozen
    fixed = network.marking(targets[frozen & (sources == BIAS)])
    unbiased += targets[network.is_tied & (sources == BIAS)].tolist()
    shifting = sources[network.marking(unbiased)[targets] | (fixed[targets] & ~frozen)]
    ends = (each for each in unbiased if not network.targets[each])
    return {*np.bincount(shifting).nonzero()[0].tolist(), *ends}


def is_bit(summary: Summary) -> bool:
    """Between 0 and 1, only values that are all 0 or 1 can spread this widely."""
    widest = summary.mean * (1 - summary.mean)
    return (summary.low, summary.high) == (0, 1) and isclose(summary.spread**2, widest)


def _standard(summary: Summary, centred: bool) -> tuple[float, float]:
    if centred:
        return summary.mean, summary.spread or 1.0
    return 0.0, hypot(summary.mean, summary.spread) or 1.0
