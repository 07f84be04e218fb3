"""A network lowered to arrays of numbers, which is all that the kernels see of it.

Wiring is data, so rewiring never recompiles. Each neuron has a slot for its value: slot 0 always
holds 1, which makes a bias one more weight, and the inputs come next. Neurons with the same sources
and activation form a block with one matrix of weights. A full layer is one block and a sparse graph
is many small ones, so time and memory follow the number of connections.
"""

import weakref
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuropad.engine.base.arrays import Flags, Floats, Ints, aligned
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.kernels import processor
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Network
from neuropad.engine.network.neuron import Kind, Neuron

Reals = NDArray[Any]  # float32 or float64

CODES = {activation: code for code, activation in enumerate(Activation)}
LINEAR, SIGMOID, TANH, RELU, LEAKY_RELU, SINE, THRESHOLD, SOFTMAX, EXPONENTIAL = CODES.values()
MUTED = len(CODES)

MAX_PACKS = 8  # how many packs of rows go through the network between sums over the rows
LAYER = 8  # neurons; fewer gain nothing from `input_gradient.py`
VECTOR_WIDTH = 8  # how many of a neuron's sources are taken at once if there is only one row

Block = Any  # one record of BLOCK
BLOCK = np.dtype(
    [
        ("activation", np.int64),
        ("is_output", np.int64),
        ("members", np.int64),  # where the slots of its neurons start in `Wiring.slots`
        ("size", np.int64),
        ("sources", np.int64),  # where the slots of its sources start
        ("fan_in", np.int64),
        ("stride", np.int64),  # `fan_in`, rounded up to whole vectors in a plan for one row
        ("given", np.int64),  # so many sources come first and need no delta: the bias and inputs
        ("weights", np.int64),  # where its (size, stride) matrix starts among the weights
        ("gathered", np.int64),  # where its sources' values start in `Signals.gathered`
        ("reads_rows", np.int64),  # a layer whose sources are the bias and a whole row of the table
    ]
)


class Wiring(NamedTuple):
    blocks: Any  # BLOCK records, each after all that feed it
    slots: Ints
    outputs: Ints
    softmax: bool
    exponential: bool  # whether all the outputs are
    classes: bool  # whether the outputs are classes, so that an answer is right or wrong


class Signals(NamedTuple):
    """Working space. A pack is as many rows as there are lanes."""

    values: Reals  # (packs, slots, lanes)
    inputs: Reals  # `values` again, unless each thread loads the rows for itself
    deltas: Reals  # (packs, slots, lanes): d loss / d sum
    sums: Reals  # (1, slots, lanes), of the latest pack
    slopes: Reals  # (1, slots, lanes)
    targets: Reals  # (1, outputs + 1, lanes): the last holds how much each row counts
    gathered: Reals  # for one row only: the values of each block's sources, side by side
    units: Reals  # (outputs,): as shares of the largest, so that float32 can hold their squares
    kept: Reals  # (slots,): what dropout multiplies each neuron by in this step; or empty


@dataclass(frozen=True, eq=False)
class Plan:
    wiring: Wiring
    slots: Ints  # for each of the network's neurons
    places: Ints  # for each of the network's parameters, where the kernels keep it
    live: Flags  # parameters that can affect an output; of a tie, only the first
    free: Flags  # those of them that are not frozen
    ties: Ints  # (followers, 2): where the kernels keep a tied parameter, and the first in its tie
    is_bias: Flags
    one_row: bool  # whether a pack is one row; then each block's sources come in whole vectors
    length: int  # of the blocks' matrices, end to end

    def lowered(self, numbers: NDArray[Any], dtype: str = "float64") -> Reals:
        """From (..., parameters) in the network's order to the kernels' order and padding."""
        if numbers.shape[-1:] != self.places.shape:
            raise ValueError(f"expected {len(self.places)} weights, not {numbers.shape}")
        laid = self.vectors(*numbers.shape[:-1], dtype=dtype)
        with np.errstate(over="ignore"):
            laid[..., self.places] = numbers
        return laid

    def raised(self, laid: Reals) -> Floats:
        """The reverse of `lowered`, as a new array."""
        return laid.take(self.places, axis=-1).astype(np.float64, copy=False)

    def vectors(self, *shape: int, dtype: str = "float64") -> Reals:
        """Zeros, with room for a number per parameter along the last axis."""
        lanes = lane_count(dtype)
        return aligned((*shape, (self.length // lanes + 1) * lanes), dtype)

    def signals(self, packs: int, dtype: str = "float64", units: Floats | None = None) -> Signals:
        """`units` are those of the rows' targets, for their metric."""
        lanes = (1, 1) if self.one_row else (lane_count(dtype),)  # see `simd.simd_at`

        def room(packs: int, slots: int) -> Reals:
            # An odd number of slots keeps the packs from competing for the same cache sets.
            return aligned((packs, slots | 1, *lanes), dtype)

        slots = 1 + len(self.slots) + self.one_row * VECTOR_WIDTH
        values, deltas, sums, slopes = (room(n, slots) for n in (packs, packs, 1, 1))
        values[:, BIAS] = 1
        gathered = aligned((self.wiring.blocks["stride"].sum() if self.one_row else 0,), dtype)
        outputs = len(self.wiring.outputs)
        shares = np.empty(outputs, dtype)
        shares[:] = 1 if units is None else units / units.max()
        targets, all_kept = room(1, outputs + 1), np.zeros(0, dtype)
        return Signals(values, values, deltas, sums, slopes, targets, gathered, shares, all_kept)


@cache
def has_wide_registers() -> bool:
    return "avx512f" in processor.features()


def lane_count(dtype: str) -> int:
    """Enough numbers to fill two vector registers."""
    return (128 if has_wide_registers() else 64) // np.dtype(dtype).itemsize


_plans: dict[tuple[int, bool], Plan] = {}  # by identity, since hashing a network reads all of it
_lowering = Lock()  # after an edit every view asks at once, and one can do the work for all


def plan_of(network: Network, one_row: bool = False) -> Plan:
    key = id(network), one_row
    with _lowering:
        if key not in _plans:
            _plans[key] = _lower(network, one_row)
            weakref.finalize(network, _plans.pop, key, None)
        return _plans[key]


def _lower(network: Network, one_row: bool) -> Plan:
    unbound = (neuron for neuron in network.layers[0] if not neuron.feature)
    ordered = [*network.inputs, *unbound, *chain.from_iterable(network.layers[1:])]
    given = 1 + len(network.layers[0])

    # Each parameter's two ends as slots, then each slot's sources in order.
    ids = np.array([BIAS, *(neuron.id for neuron in ordered)], np.int64)
    slot_of = np.zeros(ids.max() + 1, np.int64)
    slot_of[ids] = np.arange(len(ids))
    sources, targets = slot_of[network.ends].T
    by_target = np.argsort(targets * len(ids) + sources)
    feeds = sources[by_target]
    spans = list(pairwise(np.searchsorted(targets[by_target], np.arange(len(ids) + 1)).tolist()))

    # A block's first member comes after all of its sources, so the blocks are in order too.
    groups: dict[tuple[int, bool, bytes], list[int]] = {}
    for place, neuron in enumerate(ordered, 1):
        if neuron.kind is not Kind.INPUT or neuron.muted:
            is_output = neuron.kind is Kind.OUTPUT and neuron.feature is not None
            key = (_code(neuron), is_output, feeds[slice(*spans[place])].tobytes())
            groups.setdefault(key, []).append(place)

    is_table_whole = all(neuron.feature and not neuron.muted for neuron in network.layers[0])
    blocks, slots, length, gathered = [], list[int](), 0, 0
    shifts = np.zeros(len(ids), np.int64)  # from a slot's place in `feeds` to its row of a matrix
    for (code, is_output, _), members in groups.items():
        feed = feeds[slice(*spans[members[0]])].tolist()
        start, size, fixed = len(slots), len(members), bisect_left(feed, given)
        fan_in = len(feed)
        if one_row:  # the slots after the last neuron's always hold 0
            feed += range(len(ids), len(ids) + -len(feed) % VECTOR_WIDTH)
        is_layer = size >= LAYER and members[-1] - members[0] == size - 1
        reads_rows = is_layer and is_table_whole and fan_in == fixed == given and not one_row
        where = (start, size, start + size, fan_in, len(feed), fixed, length, gathered)
        blocks.append((code, is_output, *where, reads_rows))
        slots += members + feed
        gathered += len(feed)
        for member in members:
            shifts[member] = length - spans[member][0]
            length += len(feed)
    places = shifts[targets]
    places[by_target] += np.arange(len(places))

    is_live = np.array([True, *(neuron.id in network.live for neuron in ordered)])
    live = network.with_tied(is_live[sources] & is_live[targets]) & ~network.is_follower
    ties = np.column_stack([places, places[network.leaders]])[network.is_follower]
    ties = ties[np.argsort(ties[:, 0])].astype(np.int32)
    free = live & ~network.is_frozen
    wiring = Wiring(
        np.array(blocks, BLOCK),
        np.array(slots, np.int64),
        slot_of[[neuron.id for neuron in network.outputs]],
        _is_softmax(network),
        all(neuron.activation is Activation.EXPONENTIAL for neuron in network.outputs),
        bool(network.outputs) and all(feature.is_flag for feature in network.output_features),
    )
    own = slot_of[list(network.by_id)]
    return Plan(wiring, own, places, live, free, ties, sources == BIAS, one_row, length)


def _code(neuron: Neuron) -> int:
    if neuron.kind is not Kind.OUTPUT:
        return MUTED if neuron.muted else CODES[neuron.activation]
    left_out = neuron.activation is Activation.SOFTMAX and not neuron.feature
    return MUTED if left_out else CODES[neuron.activation]


def _is_softmax(network: Network) -> bool:
    shared = {neuron.activation is Activation.SOFTMAX for neuron in network.outputs}
    if len(shared) > 1:
        raise NetworkError("Softmax is shared by all the outputs: give it to all of them or none.")
    return True in shared
