"""How far the truth may lie from a predicted number. `conformal.py` learns it."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from neuropad.engine.base.arrays import Flags, Floats
from neuropad.engine.base.errors import SettingError
from neuropad.engine.base.formatting import number
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.expressions.tree import Variable

USUAL_LEVEL, HIGHEST_LEVEL = 0.9, 0.999
# Both are in stretches of time as long as the test's.
HEAD_START = 0.25  # a model's level is already somewhat off on its last day
USUAL_AHEAD = 0.5  # for a row whose time is not known


def checked_level(level: object) -> float:
    if not (isinstance(level, Real) and 0 < float(level) <= HIGHEST_LEVEL):
        raise SettingError(
            f"A range’s level is a share above 0 and up to {HIGHEST_LEVEL}, such as "
            f"{USUAL_LEVEL}, not {level!r}."
        )
    return float(level)


def level_name(level: float) -> str:
    """“90% range”."""
    return f"{100 * level:.4g}% range"


@dataclass(frozen=True)
class Ramp:
    """Adds `slope` times a value, held between `low` and `high`, to the log of the spread."""

    neuron: int | None  # the input whose value it reads, or None for the prediction
    low: float
    high: float
    slope: float


@dataclass(frozen=True)
class Clock:
    """Tells how far a row lies past the training rows. A date counts in hours since 1970."""

    column: str
    is_date: bool
    last: float
    stretch: float  # how far ahead the test went

    def __post_init__(self) -> None:
        if not self.stretch > 0:
            raise ValueError("a range has no stretch of time")

    @property
    def variable(self) -> Variable:
        return Variable(self.column, ColumnKind.DATE if self.is_date else ColumnKind.NUMBER)


@dataclass(frozen=True)
class TargetRange:
    """Each end lies some multiple of the spread, exp(base + ramps), from the prediction."""

    target: str
    base: float
    ramps: tuple[Ramp, ...]
    below: tuple[float, ...]  # the multiple for each of `Ranges.levels`
    above: tuple[float, ...]
    floor: float | None = None  # for a target that is never negative
    # Over time, the multiples for a stretch of wandering. Their squares add to those above.
    wander_below: tuple[float, ...] = ()
    wander_above: tuple[float, ...] = ()


@dataclass(frozen=True)
class Ranges:
    """What a model knows of its own errors. It holds none of the rows."""

    targets: tuple[TargetRange, ...]
    levels: tuple[float, ...]  # rising, as far as the rows can vouch for
    rows: int  # how many rows' errors it was learned from
    probes: tuple[float, ...]  # the network's answers to made-up rows, which tell if it has changed
    level: float = USUAL_LEVEL  # the share of new rows that a range should hold
    clock: Clock | None = None

    def __post_init__(self) -> None:
        sizes = {len(side) for each in self.targets for side in (each.below, each.above)}
        wanders = ((each.wander_below, each.wander_above) for each in self.targets)
        sizes |= {len(side) for sides in wanders if any(sides) for side in sides}
        if not self.levels or sizes != {len(self.levels)}:
            raise ValueError("a range does not have a multiple for each level")

    def __getitem__(self, target: str) -> TargetRange:
        return next(each for each in self.targets if each.target == target)

    def at_level(self, multiples: tuple[float, ...]) -> float:
        return float(np.interp(self.level, self.levels, multiples))

    @property
    def name(self) -> str:
        return level_name(self.level)


@dataclass(frozen=True, eq=False)
class Bounds:
    """Of one target, for some rows or the places of a grid."""

    name: str  # “90% range”
    low: Floats
    high: Floats

    def misses(self, actual: Floats) -> Flags:
        return (actual < self.low) | (actual > self.high)

    def words(self, at: int | tuple[int, ...]) -> str:
        return f"{self.name}: {number(self.low[at], 4)} to {number(self.high[at], 4)}"
