"""The mean, the spread and the range of features on the training rows."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import TableError
from neuropad.engine.data.curves import without_gaps
from neuropad.engine.data.definitions import ramp
from neuropad.engine.data.encoding import LARGEST, Summary
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.expressions.evaluate import evaluate
from neuropad.engine.expressions.tree import Variable

NUMBER, START, LENGTH = map(Variable, ("number", "start", "length"))
RAMP = ramp(NUMBER, START, LENGTH)


def summary_of(feature: Feature, numbers: Floats) -> Summary:
    known = without_gaps(numbers)
    has_gaps = len(known) < len(numbers)
    if not len(known):
        return Summary(feature, 0.0, 0.0, 0.0, 0.0, has_gaps)
    low, high = float(known.min()), float(known.max())
    if max(-low, high) > LARGEST:
        raise TableError(
            f"“{feature.label}” holds {max(low, high, key=abs):.3g}, which is too large to train "
            f"on (the limit is {LARGEST:.0e}). Correct that cell or leave the column out."
        )
    mean = known.mean(keepdims=True)
    return _summary(feature, mean.item(), float(known.std(mean=mean)), low, high, has_gaps)


def ramp_summaries(
    ramps: Sequence[Feature], knots: Sequence[float], numbers: Floats
) -> list[Summary]:
    """All at once, since a column has many."""
    known, places = without_gaps(numbers), [int(each.detail) - 1 for each in ramps]
    if not len(known):
        return [summary_of(each, numbers) for each in ramps]
    starts, lengths = np.take(knots, places), np.diff(knots)[places]
    given = {NUMBER: known, START: starts[:, None], LENGTH: lengths[:, None]}
    values = evaluate(RAMP, given)
    means = values.mean(axis=1, keepdims=True)
    figures = means[:, 0], values.std(axis=1, mean=means), values.min(axis=1), values.max(axis=1)
    by_ramp = np.transpose(figures).tolist()
    return [
        _summary(feature, mean, spread, low, high, len(known) < len(numbers))
        for feature, (mean, spread, low, high) in zip(ramps, by_ramp, strict=True)
    ]


def _summary(
    feature: Feature, mean: float, spread: float, low: float, high: float, has_gaps: bool
) -> Summary:
    """Rounding in the mean would make a constant seem to vary."""
    return Summary(feature, *((mean, spread) if low < high else (low, 0.0)), low, high, has_gaps)


def flag_summaries(
    name: str, own: list[str], pooled: list[str], counts: Mapping[str, int], rows: int
) -> tuple[Summary, ...]:
    tallies = {Feature(FeatureKind.CATEGORY, name, n): counts.get(n, 0) for n in _in_order(own)}
    if pooled:
        tallies[Feature(FeatureKind.RARE, name)] = sum(counts[each] for each in pooled)
    shares = {feature: count / max(rows, 1) for feature, count in tallies.items()}
    return tuple(Summary(f, p, (p * (1 - p)) ** 0.5, 0.0, 1.0) for f, p in shares.items())


def _in_order(names: list[str]) -> list[str]:
    """Numbers by size, so that 10 follows 9, then text by the alphabet."""
    sizes = pd.to_numeric(pd.Series(names, dtype=object), errors="coerce").fillna(np.inf)
    return [name for _, name in sorted(zip(sizes, names, strict=True))]
