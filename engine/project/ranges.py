"""How far the truth may lie from a predicted number. `conformal.py` learns it."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from neuropad.engine.base.errors import SettingError

USUAL_LEVEL, HIGHEST_LEVEL = 0.9, 0.999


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
class TargetRange:
    """Each end lies some multiple of the spread, exp(base + ramps), from the prediction."""

    target: str
    base: float
    ramps: tuple[Ramp, ...]
    below: tuple[float, ...]  # the multiple for each of `Ranges.levels`
    above: tuple[float, ...]
    floor: float | None = None  # for a target that is never negative


@dataclass(frozen=True)
class Ranges:
    """What a model knows of its own errors. It holds none of the rows."""

    targets: tuple[TargetRange, ...]
    levels: tuple[float, ...]  # rising, as far as the rows can vouch for
    rows: int  # how many rows' errors it was learned from
    probes: tuple[float, ...]  # the network's answers to made-up rows, which tell if it has changed
    level: float = USUAL_LEVEL  # the share of new rows that a range should hold

    def __post_init__(self) -> None:
        sizes = {len(side) for each in self.targets for side in (each.below, each.above)}
        if not self.levels or sizes != {len(self.levels)}:
            raise ValueError("a range does not have a multiple for each level")

    def __getitem__(self, target: str) -> TargetRange:
        return next(each for each in self.targets if each.target == target)

    def at_level(self, multiples: tuple[float, ...]) -> float:
        return float(np.interp(self.level, self.levels, multiples))

    @property
    def name(self) -> str:
        return level_name(self.level)
