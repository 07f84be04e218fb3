"""Rows whose answers are known, ready for a model to be tried on them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.evaluation.cost_scores import CostScores
from neuropad.engine.evaluation.metrics import ClassScores, NumberScores, Scores
from neuropad.engine.project.predictor import Predictor


@dataclass(frozen=True, eq=False)
class LabelledRows:
    data: Dataset
    rows: Ints

    @property
    def table(self) -> pd.DataFrame:
        return self.data.table.iloc[self.rows]

    def truth(self, predictor: Predictor) -> Floats:
        """What a perfect `predictor` would estimate."""
        if predictor.classes:
            return np.eye(len(predictor.classes))[self.data.labels[self.rows]]
        targets = self.data.table[list(predictor.targets)].iloc[self.rows]
        return self.data.encoding.values(targets, predictor.network.output_features)

    def scores(self, predictor: Predictor, estimates: Floats | None = None) -> Scores:
        """Of the predictor's own estimates, or of others that are laid out and decided alike."""
        if estimates is None:
            estimates = predictor.estimates(self.table)
        weights = self.data.row_weights[self.rows]
        if not predictor.classes:
            are_pixels = all(column.pixel for column in self.data.encoding.targets)
            return NumberScores(self.truth(predictor), estimates, weights, are_pixels=are_pixels)
        return class_scores(predictor, self.data.labels[self.rows], estimates, weights)


def class_scores(
    predictor: Predictor, labels: Ints, probabilities: Floats, weights: Floats
) -> ClassScores:
    """At the predictor's cut-off, and by its costs if it has any."""
    facts = (labels, predictor.decide(probabilities), probabilities, weights, predictor.positive)
    if predictor.costs:
        return CostScores(*facts, costs=predictor.costs, classes=predictor.classes)
    return ClassScores(*facts)
