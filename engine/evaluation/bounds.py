"""The ranges around the predictions that a judgement holds."""

import numpy as np

from neuropad.engine.base.progress import Report
from neuropad.engine.evaluation.metrics import NumberScores
from neuropad.engine.evaluation.verdict import Judgement
from neuropad.engine.project.amounts import amount
from neuropad.engine.project.conformal import ranged_for_test
from neuropad.engine.project.project import Project
from neuropad.engine.project.ranges import Bounds


def bounds_of(project: Project, judgement: Judgement, target: int, report: Report) -> Bounds | None:
    """None if the model has no ranges. It may take as long as training did."""
    scores, predictor = judgement.test or judgement.training, ranged_for_test(project, report)
    if not (predictor.ranges and isinstance(scores, NumberScores)):
        return None
    found = predictor.bounds(
        predictor.read(project.data.table.iloc[judgement.rows]), scores.predicted
    )
    return found and Bounds(predictor.ranges.name, *(end[:, target] for end in found))


def width_words(project: Project, bounds: Bounds, target: int) -> str:
    """“Its 90% range is usually $40,000 to $95,000 wide.”"""
    predictor = project.predictor
    widths = np.quantile(bounds.high - bounds.low, [0.1, 0.9])
    said = dict.fromkeys(amount(predictor.encoding, predictor.targets[target], w) for w in widths)
    return f"Its {bounds.name} is usually {' to '.join(said)} wide."
