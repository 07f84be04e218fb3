"""Boiling scores down to a scorecard."""

from functools import partial

import numpy as np

from neuropad.engine.base.formatting import decimal, number, percent, shortened
from neuropad.engine.data.encoding import Encoding
from neuropad.engine.evaluation.cost_scores import CostScores
from neuropad.engine.evaluation.metrics import ClassScores, Scores
from neuropad.engine.project.amounts import amount
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.scorecard import Scorecard

MISS = "Average miss"


def scorecard(scores: Scores, predictor: Predictor, are_unseen: bool = True) -> Scorecard:
    targets, miss = predictor.targets, partial(_miss, predictor.encoding)
    if isinstance(scores, ClassScores):
        figures = {"Accuracy": percent(scores.accuracy), "AUC": decimal(scores.auc)}
        badness = 1 - scores.accuracy
        if isinstance(scores, CostScores):
            figures, badness = {"Cost per row": number(scores.cost), **figures}, scores.cost
    elif len(targets) == 1:
        figures = {MISS: miss(targets[0], scores.mae[0]), "R²": decimal(scores.score)}
        badness = scores.mae[0]
    elif scores.are_pixels:
        badness = float(np.mean(scores.mae))
        figures = {MISS: number(badness), "R²": decimal(scores.score)}
    else:  # misses in different units cannot be averaged
        misses = zip(targets, scores.mae, strict=True)
        figures = {"Mean R²": decimal(scores.score)}
        figures |= {f"{MISS} in {shortened(name, 30)}": miss(name, size) for name, size in misses}
        badness = 1 - (scores.score or 0)
    return Scorecard(len(scores.weights), are_unseen, figures, float(np.nan_to_num(badness)))


def _miss(encoding: Encoding, target: str, size: float) -> str:
    """With its unit, unless that would round it to fewer than two digits."""
    written = amount(encoding, target, size)
    return written if len("".join(filter(str.isdigit, written)).lstrip("0")) > 1 else number(size)
