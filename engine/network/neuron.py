"""One neuron: what it is, not what it has learned."""

from dataclasses import dataclass
from enum import StrEnum

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.data.features import Feature


class Kind(StrEnum):
    INPUT = "input"
    HIDDEN = "hidden"
    OUTPUT = "output"


class Activation(StrEnum):
    LINEAR = "linear"
    SIGMOID = "sigmoid"
    TANH = "tanh"
    RELU = "relu"
    LEAKY_RELU = "leaky_relu"
    SINE = "sine"
    THRESHOLD = "threshold"  # 1 where the sum is above 0, otherwise 0
    SOFTMAX = "softmax"  # shared by all the outputs of a class target

    @property
    def label(self) -> str:
        return self.value.replace("_", " ").replace("relu", "ReLU")


HIDDEN_ACTIVATIONS = tuple(each for each in Activation if each is not Activation.SOFTMAX)
LEAK = 0.01  # the slope of leaky ReLU below zero


def activation_named(name: str) -> Activation:
    if name not in HIDDEN_ACTIVATIONS:
        choices = ", ".join(HIDDEN_ACTIVATIONS)
        raise NetworkError(f"There is no activation {name!r}. Choose from: {choices}.")
    return Activation(name)


@dataclass(frozen=True)
class Neuron:
    id: int
    kind: Kind
    activation: Activation = Activation.LINEAR
    feature: Feature | None = None  # what an input reads or an output predicts
    name: str = ""
    has_bias: bool = True  # means nothing for an input
    muted: bool = False  # sends 0 along its connections

    @property
    def label(self) -> str:
        if self.name:
            return self.name
        if self.feature:
            return self.feature.label
        return f"h{self.id}" if self.kind is Kind.HIDDEN else f"{self.kind} {self.id}"
