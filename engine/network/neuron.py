"""One neuron: what it is, not what it has learned."""

from dataclasses import dataclass
from enum import StrEnum

from neuropad.engine.data.features import Feature
from neuropad.engine.network.activation import Activation

Cell = tuple[int, int, int]
"""A filter, a row and a column. The pixels count as filter 0."""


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
    cell: Cell | None = None  # of a pixel, or in a filter layer

    @property
    def label(self) -> str:
        if self.name:
            return self.name
        if self.feature:
            return self.feature.label
        if self.cell and self.kind is Kind.HIDDEN:
            return "f{}[{},{}]".format(*(place + 1 for place in self.cell))
        return f"h{self.id}" if self.kind is Kind.HIDDEN else f"{self.kind} {self.id}"
