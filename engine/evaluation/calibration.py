"""Whether probabilities can be believed: what was said beside what happened."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.evaluation.metrics import SURE, ClassScores

MOST_BINS, FEWEST_BINS, ROWS_IN_BIN = 10, 3, 25
FEWEST_ROWS = 50  # to say anything in words
# An average gap matters from 5 points, or for a rare event from a quarter of its share.
CLOSE, CLOSE_SHARE = 0.05, 0.25


@dataclass(frozen=True, eq=False)
class Calibration:
    """Rows in bins of about one size, from the lowest probability up."""

    said: Floats  # each bin's average probability
    happened: Floats  # the share of its rows for which that came true
    rows: Floats  # how many it has, or with row weights how many they are worth
    event: str  # what the probabilities are of

    @classmethod
    def of(cls, scores: ClassScores, classes: tuple[str, ...], place: int) -> "Calibration":
        """Of two classes, for the one in that `place`. Of more, for whichever was predicted."""
        is_pair, kept = len(classes) == 2, scores.on(scores.weights > 0)
        asked = np.full(len(kept.actual), place) if is_pair else kept.predicted
        said, weights = kept.probabilities[np.arange(len(asked)), asked], kept.weights
        count = np.clip(len(said) // ROWS_IN_BIN, FEWEST_BINS, MOST_BINS)
        edges = np.quantile(said, np.arange(1, count) / count)
        bins = np.unique(np.searchsorted(edges, said), return_inverse=True)[1]
        totals = np.bincount(bins, weights)
        return cls(
            np.bincount(bins, weights * said) / totals,
            np.bincount(bins, weights * (kept.actual == asked)) / totals,
            np.square(totals) / np.bincount(bins, np.square(weights)),
            f"“{classes[place]}”" if is_pair else "the answer",
        )

    @property
    def likely(self) -> tuple[Floats, Floats]:
        """Where each bin's true share may lie (Wilson's interval)."""
        pull = SURE**2 / self.rows
        reach = np.sqrt(pull * self.happened * (1 - self.happened).clip(0) + pull**2 / 4)
        centre = self.happened + pull / 2
        return (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)

    @property
    def gap(self) -> float:
        """The expected calibration error."""
        return float(np.average(np.abs(self.happened - self.said), weights=self.rows))

    @property
    def is_off(self) -> bool:
        """By enough to matter, and by more than chance explains (Hosmer and Lemeshow's test)."""
        # Half a row more, or one surprise in a bin of near certainties would decide it.
        variances = (self.said * (1 - self.said) + 0.5 / self.rows) / self.rows
        surprise, bins = np.sum(np.square(self.happened - self.said) / variances), len(self.rows)
        return bool(self._matters and surprise > bins + 3 * np.sqrt(2 * bins))

    @property
    def summary(self) -> str:
        if self.rows.sum() < FEWEST_ROWS:
            return "too few rows to tell"
        return f"off by {100 * self.gap:.1f} points" if self.is_off else "can be believed"

    @property
    def words(self) -> str:
        if self.rows.sum() < FEWEST_ROWS:
            return "There are too few rows to tell whether its probabilities can be believed."
        gap = f"on average they are {100 * self.gap:.1f} points from what happened"
        if not self.is_off:
            chance = ", which chance could explain" * self._matters
            return f"Its probabilities can be believed: {gap}{chance}."
        worst = np.abs(self.happened - self.said).argmax()
        return (
            f"Do not take its probabilities at face value: {gap}. Where it gave {self.event} "
            f"{self.said[worst]:.0%}, that was right for {self.happened[worst]:.0%} of rows."
        )

    @property
    def _matters(self) -> bool:
        share = float(np.average(self.happened, weights=self.rows))
        return self.gap > min(CLOSE, CLOSE_SHARE * min(share, 1 - share))

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({"probability": self.said, "share": self.happened, "rows": self.rows})
