"""What is done to a column on its way to the network, as learned from the training rows."""

from dataclasses import dataclass

Pair = tuple[float, float]


@dataclass(frozen=True)
class Treatment:
    """`Treatment()` does nothing. A number goes through `fences`, `bend` and `limits` in turn."""

    fences: Pair | None = None  # a number outside them is wild, and counts as a gap
    bend: Pair | None = None  # the centre and the width of the stretch that stays nearly straight
    limits: Pair | None = None  # what is left is held between them
    span: Pair | None = None  # of the training rows, without the wild ones
    knots: tuple[float, ...] = ()  # where the ramps meet
    effects: tuple[tuple[float, ...], ...] = ()  # for each effect feature, of each category
