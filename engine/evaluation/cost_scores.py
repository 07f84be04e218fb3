"""Scores of two classes when a miss and a false alarm have their prices."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number
from neuropad.engine.evaluation.metrics import ClassScores, likely_saved
from neuropad.engine.project.costs import Costs


@dataclass(frozen=True, eq=False)
class CostScores(ClassScores):
    """As with R², the score is 1 for perfect answers and 0 for the best guess that never varies."""

    costs: Costs = field(kw_only=True)
    classes: tuple[str, ...] = field(kw_only=True)

    measure = "the cost saved"

    @cached_property
    def stakes(self) -> Floats:
        """What a wrong answer would cost, for each row."""
        return np.asarray(self.costs.by_class(self.classes)[self.actual])

    @property
    def misses(self) -> Floats:
        return np.where(self.actual != self.predicted, self.stakes, 0.0)

    @property
    def cost(self) -> float:
        """For the average row."""
        return self._mean(self.misses)

    @cached_property
    def guess_costs(self) -> list[float]:
        """Of always answering each class."""
        return [self._mean(self.stakes * (self.actual != place)) for place in range(2)]

    @property
    def score(self) -> float:
        return 1 - self.cost / self.guess_costs[self._guess]

    @property
    def likely(self) -> tuple[float, float]:
        return likely_saved(self, self.stakes * (self.actual != self._guess))

    @property
    def words(self) -> str:
        first, second = (
            f"{number(cost)} for always “{name}”"
            for cost, name in zip(self.guess_costs, self.classes, strict=True)
        )
        return (
            f"With {self.costs.words}, a row costs {number(self.cost)} on average, "
            f"against {first} and {second}."
        )

    def written(self, score: float | None) -> str:
        return super().written(score).replace("-", "−")

    def figures(self) -> dict[str, object]:
        return {**super().figures(), "cost": self.cost, "cost_saved": self.score}

    @property
    def _guess(self) -> int:
        """The cheaper class to guess. Where that is free, nothing could be saved on it."""
        return int(np.argmin([cost or np.inf for cost in self.guess_costs]))

    def _mean(self, cells: Floats) -> float:
        return float(np.average(cells, weights=self.weights))
