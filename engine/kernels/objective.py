"""What training makes small: the rows' losses, added up as the settings say, plus decay."""

from typing import NamedTuple

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import NetworkError, SettingError, TrainingError
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.kernels.plan import Plan, Reals, plan_of
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network
from neuropad.engine.settings.declarations import Settings

SOFTENING = 1e-4  # added to a column's squared weights, so that their root has a slope at 0


class Rows(NamedTuple):
    """EncodedRows whose shapes have been checked, since the kernels check nothing."""

    inputs: Reals  # (rows, inputs), or (inputs, rows) if `by_column`
    by_column: bool  # quicker to read in order, but not shuffled
    targets: Reals  # (rows, outputs + 1), ending with the row's weight; or no columns at all


def input_rows(network: Network, inputs: Floats) -> Rows:
    """With nothing to score against. The inputs are not copied if that can be helped."""
    _require_shape(inputs, len(inputs), len(network.inputs))
    return _rows(inputs, np.zeros((len(inputs), 0)), "float64", inputs.flags.f_contiguous)


def scored_rows(
    network: Network, examples: EncodedRows, dtype: str = "float64", by_column: bool | None = None
) -> Rows:
    if not network.outputs:
        raise NetworkError("The network has no output. Add one and choose what it predicts.")
    _require_shape(examples.inputs, len(examples), len(network.inputs))
    _require_shape(examples.targets, len(examples), len(network.outputs))
    _require_shape(examples.weights, len(examples))
    targets = np.column_stack([examples.targets, examples.weights])
    by_column = examples.inputs.flags.f_contiguous if by_column is None else by_column
    return _rows(examples.inputs, targets, dtype, by_column)


def _require_shape(numbers: Floats, *shape: int) -> None:
    if numbers.shape != shape:
        raise ValueError(f"expected an array of shape {shape}, not {numbers.shape}")


def _rows(inputs: Floats, targets: Floats, dtype: str, by_column: bool) -> Rows:
    def fixed(numbers: Floats) -> Reals:
        """Always the same kind of array, since a kernel is compiled for only one."""
        with np.errstate(over="ignore"):
            view = np.require(numbers, dtype, ["C", "A", "E"]).view()
        view.flags.writeable = False
        return view

    return Rows(fixed(inputs.T if by_column else inputs), by_column, fixed(targets))


def usual_loss(network: Network) -> str:
    outputs = network.outputs
    if all(n.feature and n.feature.is_flag and n.activation.facts.is_probability for n in outputs):
        return "cross_entropy"
    return "poisson" if all(n.activation is Activation.EXPONENTIAL for n in outputs) else "squared"


def uses_cross_entropy(network: Network, settings: Settings) -> bool:
    """Of classes or, as Poisson's deviance, of counts. Otherwise the loss is squared error."""
    loss, usual = settings.loss or usual_loss(network), usual_loss(network)
    if loss == "poisson" != usual:
        raise SettingError(
            "Poisson deviance needs exponential outputs, for targets that are never negative. "
            "Change the outputs' activation, or set the loss to squared error."
        )
    possible = all(neuron.activation.facts.is_probability for neuron in network.outputs)
    if loss == "cross_entropy" and not possible:
        raise SettingError(
            "Cross-entropy needs sigmoid or softmax outputs. "
            "Change the outputs' activation, or set the loss to squared error."
        )
    return loss != "squared"


def loss_scale(rows: EncodedRows, settings: Settings) -> float:
    """What the sum of the rows' weighted losses is multiplied by."""
    weight = float(rows.weights.sum())
    if not weight > 0:
        raise TrainingError(
            "There are no rows that count. Add rows, or give some a weight above 0."
        )
    return {"mean": 1 / weight, "sum": 1.0, "half_sum": 0.5}[settings.reduction]


def is_in_own_units(network: Network, settings: Settings) -> bool:
    """Whether the loss is shown as the squared error of numbers, in the targets' units."""
    are_classes = all(feature.is_flag for feature in network.output_features)
    return not are_classes and settings.loss != "cross_entropy"


def own_units_scale(rows: EncodedRows, settings: Settings) -> float:
    """What the sum of the rows' metrics is multiplied by. A mean is over the targets too."""
    units = np.ones(rows.targets.shape[1]) if rows.units is None else rows.units
    largest, targets = float(units.max()), len(units) if settings.reduction == "mean" else 1
    return loss_scale(rows, settings) * largest * largest / targets


def decay_strengths(plan: Plan, settings: Settings) -> tuple[Floats, Floats]:
    """For each parameter, the strength of L2 and of L1 decay."""
    decayed = (plan.live & (settings.decay_biases | ~plan.is_bias)).astype(np.float64)
    return (settings.decay or 0.0) * decayed, settings.l1 * decayed


def column_groups(network: Network) -> Ints:
    """For each parameter, which of the table's columns it leads out of, from 1; otherwise 0."""
    numbers: dict[str, int] = {}
    by_source = np.zeros(network.next_id, np.int64)
    by_source[[neuron.id for neuron in network.inputs]] = [
        numbers.setdefault(feature.column, len(numbers) + 1) for feature in network.input_features
    ]
    return by_source[network.ends[:, 0]] * plan_of(network).live


def column_penalty(network: Network, weights: Floats, strength: float) -> tuple[float, Floats]:
    """What column decay, a group lasso, adds to the loss, and the gradient of that."""
    groups = column_groups(network)
    sizes = np.sqrt(np.bincount(groups, weights * weights, 1) + SOFTENING)
    added = strength * float((sizes[1:] - SOFTENING**0.5).sum())
    return added, np.where(groups > 0, strength * weights / sizes[groups], 0.0)
