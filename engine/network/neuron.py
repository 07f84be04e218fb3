"""One neuron: what it is, not what it has learned."""

from dataclasses import dataclass
from enum import StrEnum

from neuropad.engine.data.features import Feature
from neuropad.engine.network.activation import Activation


class Kind(StrEnum):
    INPUT = "input"
    HIDDEN = "hidden"
    OUTPUT = "output"


@dataclass(frozen=True)
class Neuron:
    id: int
    kind: Kind
    activation: Activation = Activation.LINEAR
    feature: Feature | None = None  # what an input reads or an output predicts
    name: str = ""
    has_bias: bool = True  # means nothing for an input
    muted: bool = False  # sends 0 along its connections
    member: str = ""  # in an ensemble, the name of the network that a hidden neuron belongs to
    cell: tuple[int, int, int] | None = None  # in a filter layer: its filter, row and column

    @property
    def label(self) -> str:
        if self.name:
            return self.name
        if self.feature:
            return self.feature.label
        if self.cell:
            return "f{}[{},{}]".format(*(place + 1 for place in self.cell))
        return f"h{self.id}" if self.kind is Kind.HIDDEN else f"{self.kind} {self.id}"
