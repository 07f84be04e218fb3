"""Conformal ranges, from the errors on rows that did not train the weights."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.project.ranges import Ranges, Side, TargetRange
from neuropad.engine.project.spread import fit_spread

LEVELS = (0.0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)
FEWEST_ROWS = 19  # a 90% range leaves one row in twenty beyond each end
MOST_ROWS = 5_000


def ranged(project: Project, report: Report = silent) -> Predictor:
    """The project's predictor, with `ranges` if it can have them. Not for the UI thread."""
    return replace(project.predictor, ranges=_ranges(project))


def require_ranges(project: Project) -> Predictor:
    """As `ranged`, but says why if there are no ranges at the project's level."""
    predictor = ranged(project)
    if predictor.classes:
        raise NetworkError("This model predicts classes, so it has probabilities and no ranges.")
    if not predictor.ranges:
        raise NetworkError("This model has no ranges.")
    return predictor


@lru_cache(1)
def _ranges(project: Project) -> Ranges | None:
    data, predictor = project.data, project.predictor.trimmed
    if problem(project) or predictor.classes or len(data.test_rows) < FEWEST_ROWS:
        return None
    table, network = data.table.iloc[sampled(data.test_rows, MOST_ROWS)], predictor.network
    estimates = predictor.estimates(table)
    errors = data.encoding.values(table, network.output_features) - estimates
    seen = predictor.scaling.scaled(
        network.inputs, data.encoding.values(table, network.input_features)
    )
    inputs: dict[int | None, Floats] = dict(
        zip((n.id for n in network.inputs), seen.T, strict=True)
    )
    levels = np.array([each for each in LEVELS if (1 + each) / 2 <= len(table) / (len(table) + 1)])
    targets = []
    for feature, estimate, error in zip(
        network.output_features, estimates.T, errors.T, strict=True
    ):
        base, ramps, spreads = fit_spread(np.abs(error), {None: estimate, **inputs}, len(table))
        below, above = (
            np.quantile(sign * error / spreads, (1 + levels) / 2, method="weibull").clip(0).tolist()
            for sign in (-1, 1)
        )
        least = data.encoding.summaries[feature].low
        sides = Side(base, ramps, tuple(below)), Side(base, ramps, tuple(above))
        targets.append(TargetRange(feature.column, *sides, least / 2 if least >= 0 else None))
    return Ranges(tuple(targets), tuple(levels.tolist()), len(table), ())
