"""What each of many categories adds to the targets: target encoding, as a mixed model fits it.

An effect is what the category's rows have left over after the table's other columns. It shrinks
towards 0 as far as those rows are few, so a category that was never seen has none.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints

SWEEPS = 4


@dataclass(frozen=True, eq=False)
class EffectRows:
    codes: Mapping[str, Ints]  # by column: each row's category, or -1
    counts: Mapping[str, int]  # how many categories each column has
    others: Floats  # standard scores of the table's numbers, shape (rows, numbers)
    answers: Floats  # (rows, effects of each category)

    def fit(self, rows: Ints) -> dict[str, Floats]:
        """By backfitting on these rows. The last row of each column's effects is for code -1."""
        width = self.answers.shape[1]
        effects = {name: np.zeros((count + 1, width)) for name, count in self.counts.items()}
        if not len(rows):
            return effects
        codes = {name: each[rows] % len(effects[name]) for name, each in self.codes.items()}
        others = self.others[rows] - self.others[rows].mean(axis=0)
        # The ridge keeps a table of many numbers from explaining everything away.
        ridge = np.linalg.inv(others.T @ others + others.shape[1] * np.eye(others.shape[1]))
        rest = self.answers[rows] - self.answers[rows].mean(axis=0)
        line = np.zeros_like(rest)
        for _ in range(SWEEPS):
            for name, own in codes.items():
                rest += effects[name][own]
                effects[name] = np.column_stack(
                    [_shrunk(own, r, len(effects[name])) for r in rest.T]
                )
                effects[name][-1] = 0
                rest -= effects[name][own]
            rest += line
            line = others @ (ridge @ (others.T @ rest))
            rest -= line
        return effects

    def cross_fitted(self, learning: Ints, folds: Ints) -> dict[str, Floats]:
        """Each row's effects, from the `learning` rows outside its own one of their `folds`."""
        found = {name: each[self.codes[name]] for name, each in self.fit(learning).items()}
        for fold in np.unique(folds):
            inside = learning[folds == fold]
            for name, each in self.fit(learning[folds != fold]).items():
                found[name][inside] = each[self.codes[name][inside]]
        return found


def _shrunk(codes: Ints, values: Floats, count: int) -> Floats:
    """Each category's mean, by empirical Bayes with a one-way analysis of variance."""
    values = values - values.mean()
    sizes, sums = np.bincount(codes, minlength=count), np.bincount(codes, values, count)
    rows, groups = len(codes), np.count_nonzero(sizes)
    if not 1 < groups < rows:
        return np.zeros(count)
    explained = (sums**2 / np.maximum(sizes, 1)).sum()
    within = max((values**2).sum() - explained, 0) / (rows - groups)
    between = (explained - (groups - 1) * within) / (rows - (sizes**2).sum() / rows)
    # The floor keeps effects that are all but noise on one scale from fold to fold.
    pull = within / max(between, within / 200, 1e-300)
    return np.asarray(sums / np.maximum(sizes + pull, 1))
