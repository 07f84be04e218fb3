"""What the two kinds of mistake cost, and the cut-off that follows from that."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import SettingError
from neuropad.engine.base.formatting import number
from neuropad.engine.data.dataset import Dataset

CHEAPEST, DEAREST = 1e-9, 1e12


@dataclass(frozen=True)
class Costs:
    miss: float  # of a row of the positive class that is given the other
    false_alarm: float
    positive: str

    def __post_init__(self) -> None:
        for name, cost in (("a miss", self.miss), ("a false alarm", self.false_alarm)):
            if not (isinstance(cost, Real) and CHEAPEST <= cost <= DEAREST):
                raise SettingError(
                    f"The cost of {name} is a number above 0 and up to {DEAREST:.0e}, not {cost!r}."
                )
        # NumPy's numbers pass, and JSON could not hold them.
        object.__setattr__(self, "miss", float(self.miss))
        object.__setattr__(self, "false_alarm", float(self.false_alarm))

    def fits(self, classes: tuple[str, ...]) -> bool:
        return len(classes) == 2 and self.positive in classes

    def by_class(self, classes: tuple[str, ...]) -> Floats:
        """What it costs to be wrong about a row of each class."""
        return np.array([self.miss if c == self.positive else self.false_alarm for c in classes])

    def cutoff(self, data: Dataset, place: int, is_balanced: bool) -> float:
        """The probability of the class in that `place` at which both answers cost the same.

        It is tuned on no rows. Balanced training makes the classes seem equally common, which
        their true shares undo.
        """
        stakes = self.by_class(data.encoding.classes)
        if is_balanced:
            stakes = stakes * _shares(data)
        return float(stakes[1 - place] / stakes.sum())

    @property
    def words(self) -> str:
        miss, false_alarm = number(self.miss, 6), number(self.false_alarm, 6)
        return f"a missed “{self.positive}” at {miss} and a false alarm at {false_alarm}"


def _shares(data: Dataset) -> Floats:
    if len(rows := data.training_rows):
        return np.asarray(np.bincount(data.labels[rows], data.row_weights[rows], 2), np.float64)
    return np.array([data.encoding.summaries[each].mean for each in data.encoding.outputs])
