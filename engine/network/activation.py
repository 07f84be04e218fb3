"""The activations, and every fact about each. kernels/activations.py has them compiled."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.expressions.tree import Expression, F, call, indicator

LEAK = 0.01  # the slope of leaky ReLU below zero
LARGEST_POWER = 40.0  # an exponential is level beyond ± this, so that it is finite and above 0


class Activation(StrEnum):
    LINEAR = "linear"
    SIGMOID = "sigmoid"
    TANH = "tanh"
    RELU = "relu"
    LEAKY_RELU = "leaky_relu"
    SINE = "sine"
    THRESHOLD = "threshold"
    SOFTMAX = "softmax"  # shared by all the outputs of a class target
    EXPONENTIAL = "exponential"  # for an output whose target is never negative

    @property
    def facts(self) -> "Facts":
        return FACTS[self]

    @property
    def label(self) -> str:
        return self.facts.label


@dataclass(frozen=True)
class Facts:
    label: str
    formula: Callable[[Expression], Expression]  # of its sum; softmax is finished over its layer
    bounds: tuple[float, float] | None  # of its values
    # A starting weight's variance times its neuron's number of sources. It keeps the sums of one
    # layer about as spread out as those of the layer before (LeCun's rule, and He's for ReLU).
    gain: float
    ailment: str = ""  # "dead" if it can stick at 0, or "saturated" if at its bounds
    is_probability: bool = False  # cross-entropy can train it
    has_slope: bool = True  # if not, training borrows the sigmoid's


FACTS: Mapping[Activation, Facts] = {
    Activation.LINEAR: Facts("linear", lambda z: z, None, 1),
    Activation.SIGMOID: Facts(
        "sigmoid", lambda z: call(F.SIGMOID, z), (0, 1), 2, "saturated", is_probability=True
    ),
    Activation.TANH: Facts("tanh", lambda z: call(F.TANH, z), (-1, 1), 1, "saturated"),
    Activation.RELU: Facts("ReLU", lambda z: call(F.MAX, z, 0), None, 2, "dead"),
    Activation.LEAKY_RELU: Facts("leaky ReLU", lambda z: call(F.MAX, z, LEAK * z), None, 2),
    Activation.SINE: Facts("sine", lambda z: call(F.SIN, z), (-1, 1), 1),
    Activation.THRESHOLD: Facts(
        "threshold", lambda z: indicator(z > 0), (0, 1), 1, has_slope=False
    ),
    Activation.SOFTMAX: Facts("softmax", lambda z: z, (0, 1), 1, is_probability=True),
    Activation.EXPONENTIAL: Facts(
        "exponential",
        lambda z: call(F.EXP, call(F.CLIP, z, -LARGEST_POWER, LARGEST_POWER)),
        None,
        1,
    ),
}
OUTPUT_ONLY = (Activation.SOFTMAX, Activation.EXPONENTIAL)
HIDDEN_ACTIVATIONS = tuple(each for each in Activation if each not in OUTPUT_ONLY)


def activation_named(name: str) -> Activation:
    if name not in HIDDEN_ACTIVATIONS:
        choices = ", ".join(HIDDEN_ACTIVATIONS)
        raise NetworkError(f"There is no activation {name!r}. Choose from: {choices}.")
    return Activation(name)
