"""How close some answers came to the truth. Each row counts by its weight."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import numpy as np

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.base.formatting import decimal, percent
from neuropad.engine.evaluation.chance import SURE as SURE
from neuropad.engine.evaluation.chance import likely_ratio, reach, totals


@dataclass(frozen=True, eq=False)
class Roc:
    """What each cut-off would catch, from the highest cut-off down."""

    cutoffs: Floats
    true_positives: Floats  # how many rows of the class are at or above the cut-off
    false_positives: Floats  # and how many other rows

    @property
    def recall(self) -> Floats:
        return self.true_positives / float(self.true_positives[-1])

    @property
    def false_positive_rate(self) -> Floats:
        return self.false_positives / float(self.false_positives[-1])

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.recall, self.false_positive_rate))

    def place(self, cutoff: float) -> int:
        """The point of the curve that this cut-off gives."""
        return len(self.cutoffs) - 1 - int(np.searchsorted(self.cutoffs[::-1], cutoff))


@dataclass(frozen=True, eq=False)
class ClassScores:
    actual: Ints  # places among the classes
    predicted: Ints
    probabilities: Floats  # (rows, classes)
    weights: Floats
    positive: int = 1  # of two classes, the one that the cut-off applies to
    clusters: Ints | None = None  # rows that share one tend to be missed alike

    measure = "accuracy"

    @cached_property
    def confusion(self) -> Floats:
        """(actual class, predicted class): how many rows."""
        size = self.probabilities.shape[1]
        counts = np.bincount(self.actual * size + self.predicted, self.weights, size * size)
        return counts.astype(np.float64).reshape(size, size)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def score(self) -> float:
        return self.accuracy

    @property
    def precision(self) -> list[float | None]:
        """For each class, how often predicting it was right. None if it was never predicted."""
        return _shares(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> list[float | None]:
        """For each class, the share of its rows that were found. None if it had none."""
        return _shares(self.confusion.diagonal(), self.confusion.sum(axis=1))

    @cached_property
    def rocs(self) -> dict[int, Roc]:
        """For the positive class, or each of several against the rest, where both sides occur."""
        size = self.probabilities.shape[1]
        present = np.unique(self.actual).tolist()
        wanted = [] if len(present) < 2 else [self.positive] if size == 2 else present
        return {place: self._roc(place) for place in wanted}

    @property
    def auc(self) -> float | None:
        return float(np.mean([roc.area for roc in self.rocs.values()])) if self.rocs else None

    @property
    def ranks_well(self) -> bool:
        """Whether the AUC is above 0.5 by more than chance explains (Mann and Whitney's test)."""
        if self.auc is None:
            return False
        ours = np.bincount(self.actual)[list(self.rocs)]
        variances = (len(self.actual) + 1) / (12 * ours * (len(self.actual) - ours))
        return self.auc > 0.5 + SURE * sqrt(variances.mean())

    @property
    def misses(self) -> Floats:
        return np.asarray(self.actual != self.predicted, np.float64)

    @property
    def likely(self) -> tuple[float, float]:
        """Wilson's interval, which stays sensible for few rows and near 100%."""
        pull = SURE**2 * float(np.square(self.weights / self.weights.sum()).sum())
        spread = self.accuracy * (1 - self.accuracy)
        if self.clusters is not None:  # they are worth fewer rows (Korn and Graubard)
            sways = totals((self.misses - 1 + self.accuracy) * self.weights, self.clusters)
            widened = reach(sways / self.weights.sum()) ** 2 * len(sways) / max(len(sways) - 1, 1)
            pull = max(pull, widened / spread if spread else SURE**2 / len(sways))
        half, centre = sqrt(pull * spread + pull**2 / 4), self.accuracy + pull / 2
        return max(centre - half, 0) / (1 + pull), min((centre + half) / (1 + pull), 1)

    def on(self, rows: Flags) -> "ClassScores":
        names = ("actual", "predicted", "probabilities", "weights")
        return replace(self, clusters=None, **{name: getattr(self, name)[rows] for name in names})

    def written(self, score: float | None) -> str:
        return percent(score)

    def figures(self) -> dict[str, object]:
        return {
            "accuracy": self.accuracy,
            "auc": self.auc,
            "precision": self.precision,
            "recall": self.recall,
            "confusion": [
                [int(n) if n % 1 == 0 else n for n in r] for r in self.confusion.tolist()
            ],
        }

    def _roc(self, place: int) -> Roc:
        order = np.argsort(-self.probabilities[:, place])
        chances, weights = self.probabilities[order, place], self.weights[order]
        belongs = self.actual[order] == place
        ends = np.append(np.diff(chances) != 0, True)  # tied rows pass a cut-off together
        return Roc(
            np.append(np.inf, chances[ends]),
            np.append(0, np.cumsum(weights * belongs)[ends]),
            np.append(0, np.cumsum(weights * ~belongs)[ends]),
        )


@dataclass(frozen=True, eq=False)
class NumberScores:
    actual: Floats  # (rows, targets)
    predicted: Floats
    weights: Floats
    clusters: Ints | None = None
    are_pixels: bool = False  # then they count as one target, or a nearly blank one would rule

    measure = "R²"

    @cached_property
    def residuals(self) -> Floats:
        return self.actual - self.predicted

    @cached_property
    def rmse(self) -> list[float]:
        """For each target."""
        return list(np.sqrt(self._mean(self._squares)).tolist())

    @property
    def mse(self) -> float:
        """The mean squared error, averaged over the targets."""
        return float(np.mean(np.square(self.rmse)))

    @cached_property
    def mae(self) -> list[float]:
        return list(self._mean(np.abs(self.residuals)).tolist())

    @cached_property
    def r2(self) -> list[float | None]:
        """None for a target that has the same value in all these rows."""
        missed = _shares(self._mean(self._squares), self._variances)
        return [None if share is None else 1 - min(share, 1e300) for share in missed]

    @property
    def score(self) -> float | None:
        if self.are_pixels and self._variances.any():
            return 1 - float(np.average(self.misses, weights=self.weights))
        known = [each for each in self.r2 if each is not None]
        return float(np.mean(known)) if known else None

    @cached_property
    def misses(self) -> Floats:
        """Each row's squared error, on the scale where always guessing the average makes 1."""
        return self._relative(self._squares)

    @property
    def likely(self) -> tuple[float, float]:
        return likely_saved(self, self._relative(self._deviations))

    @property
    def shared_error(self) -> float:
        """The share of the squared error that whole clusters have in common, beyond chance."""
        if self.clusters is None or not self.misses.any():
            return 0.0
        codes = np.unique(self.clusters, return_inverse=True)[1]
        sizes, rows = np.maximum(np.bincount(codes, self.weights), 1e-300), len(codes)
        errors = np.clip(self.residuals, -1e150, 1e150)
        levels = np.column_stack([np.bincount(codes, e * self.weights) / sizes for e in errors.T])
        own = self._relative(np.square(errors - levels[codes])) @ self.weights
        own *= rows / max(rows - len(sizes), 1)
        return max(1 - float(own / (self.misses @ self.weights)), 0.0)

    def on(self, rows: Flags) -> "NumberScores":
        parts = self.actual[rows], self.predicted[rows], self.weights[rows]
        return NumberScores(*parts, are_pixels=self.are_pixels)

    def written(self, score: float | None) -> str:
        return decimal(score)

    def figures(self) -> dict[str, object]:
        """With several targets, each figure is a list."""
        lists: dict[str, list[float] | list[float | None]]
        lists = {"r2": self.r2, "rmse": self.rmse, "mae": self.mae}
        return {name: each[0] if len(each) == 1 else each for name, each in lists.items()}

    @property
    def _squares(self) -> Floats:
        return np.square(np.clip(self.residuals, -1e150, 1e150))

    @property
    def _deviations(self) -> Floats:
        # Shifted, so that a constant has exactly none.
        shifted = self.actual - self.actual[self.weights.argmax()]
        return np.asarray(np.square(shifted - self._mean(shifted)))

    @cached_property
    def _variances(self) -> Floats:
        return self._mean(self._deviations)

    def _relative(self, squares: Floats) -> Floats:
        if self.are_pixels:
            return np.asarray(squares.sum(axis=1) / (self._variances.sum() or 1.0))
        varied = self._variances > 0
        shares = squares[:, varied] / self._variances[varied]
        return np.asarray(shares.sum(axis=1) / max(varied.sum(), 1))

    def _mean(self, cells: Floats) -> Floats:
        return np.asarray(np.einsum("r,rt->t", self.weights / self.weights.sum(), cells))


Scores = ClassScores | NumberScores


def likely_saved(scores: Scores, guessed: Floats) -> tuple[float, float]:
    """For a score that is the share saved of what guessing would miss, row by row."""
    shares = scores.weights / scores.weights.sum()
    low, high = likely_ratio(
        *(totals(e * shares, scores.clusters) for e in (scores.misses, guessed))
    )
    return 1 - high, 1 - low


def advantage(ours: Scores, theirs: Scores) -> int:
    """1 if `ours` is better by more than chance explains, -1 if worse, and otherwise 0.

    Both answered the same rows, so they are compared row by row (for classes, McNemar's test).
    """
    gains = (theirs.misses - ours.misses) * ours.weights
    if ours.clusters is None:
        return is_clear(gains) - is_clear(-gains)
    gains = totals(gains, ours.clusters)
    margin = reach(gains - gains.mean()) * sqrt(len(gains) / max(len(gains) - 1, 1))
    return int(gains.sum() > margin) - int(gains.sum() < -margin)


def is_clear(gains: Floats) -> bool:
    """Whether the rows' gains add up to more than they would if their signs were random."""
    return bool(gains.sum() > SURE * np.hypot.reduce(gains))


def _shares(parts: Floats, wholes: Floats) -> list[float | None]:
    return [p / w if w > 0 else None for p, w in zip(parts.tolist(), wholes.tolist(), strict=True)]
