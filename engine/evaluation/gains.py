"""How much of a class is found by going through the rows from the likeliest down."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.evaluation.metrics import ClassScores

STEPS = np.linspace(0, 1, 101)
QUOTED = 0.2  # the share of rows that `words` is about


@dataclass(frozen=True, eq=False)
class Gains:
    name: str  # of the class
    found: Floats  # its share among the first rows, for each share of all rows in `STEPS`
    share: float  # of all rows that are of it
    chosen: tuple[float, float]  # the share of rows that the cut-off gives it, and what that finds

    @classmethod
    def of(cls, scores: ClassScores, classes: tuple[str, ...], place: int) -> "Gains | None":
        """None unless the rows are of two classes."""
        if len(classes) != 2 or not (roc := replace(scores, positive=place).rocs.get(place)):
            return None
        taken, counts = roc.true_positives + roc.false_positives, scores.confusion
        whole, own = float(counts.sum()), float(counts[place].sum())
        chosen = float(counts[:, place].sum() / whole), float(counts[place, place] / own)
        return cls(classes[place], np.interp(STEPS, taken / whole, roc.recall), own / whole, chosen)

    @property
    def curve(self) -> Floats:
        return np.column_stack([STEPS, self.found])

    @property
    def perfect(self) -> Floats:
        """The curve of a model that puts all of the class first."""
        return np.array([[0, 0], [self.share, 1], [1, 1]])

    @property
    def words(self) -> str:
        return (
            f"The likeliest {QUOTED:.0%} of rows hold {np.interp(QUOTED, STEPS, self.found):.0%} "
            f"of all “{self.name}”. The cut-off picks {self.chosen[0]:.0%} of rows, and finds "
            f"{self.chosen[1]:.0%}."
        )

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({"rows": STEPS, "found": self.found})
