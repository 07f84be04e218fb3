"""What training makes small: the rows' losses, added up as the settings say, plus decay."""

from typing import NamedTuple

import numpy as np

from neuropad.engine.arrays import Floats
from neuropad.engine.errors import NetworkError, SettingError, TrainingError
from neuropad.engine.network.graph import Network
from neuropad.engine.network.neuron import Activation
from neuropad.engine.network.plan import Plan
from neuropad.engine.training.examples import Examples
from neuropad.engine.training.settings import Settings


class Rows(NamedTuple):
    """Examples whose shapes have been checked, since the kernels check nothing."""

    inputs: Floats
    targets: Floats  # no columns if there is nothing to score
    weights: Floats


def input_rows(network: Network, inputs: Floats) -> Rows:
    count = len(inputs)
    fixed = _fixed(inputs, count, len(network.inputs))
    return Rows(fixed, _fixed(np.zeros((count, 0)), count, 0), _fixed(np.zeros(0), 0))


def scored_rows(network: Network, examples: Examples) -> Rows:
    if not network.outputs:
        raise NetworkError("The network has no output. Add one and choose what it predicts.")
    count = len(examples)
    return Rows(
        _fixed(examples.inputs, count, len(network.inputs)),
        _fixed(examples.targets, count, len(network.outputs)),
        _fixed(examples.weights, count),
    )


def _fixed(numbers: Floats, *shape: int) -> Floats:
    """Always the same kind of array, or Numba would compile once for each kind."""
    if np.shape(numbers) != shape:
        raise ValueError(f"expected an array of shape {shape}, not {np.shape(numbers)}")
    view = np.require(numbers, np.float64, ["C", "A", "E"]).view()
    view.flags.writeable = False
    return view


def uses_cross_entropy(network: Network, recipe: Settings) -> bool:
    """If the loss is left open: whenever the outputs are probabilities of classes."""
    shaped = (Activation.SIGMOID, Activation.SOFTMAX)
    possible = all(neuron.activation in shaped for neuron in network.outputs)
    if recipe.loss is None:
        return possible and all(feature.is_flag for feature in network.output_features)
    if recipe.loss == "cross_entropy" and not possible:
        raise SettingError(
            "Cross-entropy needs sigmoid or softmax outputs. "
            "Change the outputs' activation, or set the loss to squared error."
        )
    return recipe.loss == "cross_entropy"


def loss_scale(rows: Rows, recipe: Settings) -> float:
    """What the sum of the rows' weighted losses is multiplied by."""
    weight = float(rows.weights.sum())
    if not weight > 0:
        raise TrainingError(
            "There are no rows that count. Add rows, or give some a weight above 0."
        )
    return {"mean": 1 / weight, "sum": 1.0, "half_sum": 0.5}[recipe.reduction]


def pulls(plan: Plan, recipe: Settings) -> tuple[Floats, Floats]:
    """For each parameter, the strength of L2 and of L1 decay."""
    decayed = (plan.live & (recipe.decay_biases | ~plan.is_bias)).astype(np.float64)
    return (recipe.decay or 0.0) * decayed, recipe.l1 * decayed
