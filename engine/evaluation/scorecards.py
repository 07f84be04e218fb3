"""Boiling scores down to a scorecard."""

import numpy as np

from neuropad.engine.base.formatting import decimal, number, percent, shortened
from neuropad.engine.evaluation.cost_scores import CostScores
from neuropad.engine.evaluation.metrics import ClassScores, Scores
from neuropad.engine.project.scorecard import Scorecard

MISS = "Average miss"


def scorecard(scores: Scores, targets: tuple[str, ...], are_unseen: bool = True) -> Scorecard:
    if isinstance(scores, ClassScores):
        figures = {"Accuracy": percent(scores.accuracy), "AUC": decimal(scores.auc)}
        badness = 1 - scores.accuracy
        if isinstance(scores, CostScores):
            figures, badness = {"Cost per row": number(scores.cost), **figures}, scores.cost
    elif len(targets) == 1:
        figures = {MISS: number(scores.mae[0]), "R²": decimal(scores.score)}
        badness = scores.mae[0]
    else:  # misses in different units cannot be averaged
        misses = zip(targets, scores.mae, strict=True)
        figures = {"Mean R²": decimal(scores.score)}
        figures |= {f"{MISS} in {shortened(name, 30)}": number(miss) for name, miss in misses}
        badness = 1 - (scores.score or 0)
    return Scorecard(len(scores.weights), are_unseen, figures, float(np.nan_to_num(badness)))
