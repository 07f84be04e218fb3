"""How far chance could have moved a score, where rows come in clusters or a few are far out."""

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.student import t_quantile

SURE = 1.96  # standard errors either side of an estimate, for 95% confidence
WIDEST = 7.0  # in logarithms; a range of a thousand times says all that a wider one could


def totals(values: Floats, clusters: Ints | None) -> Floats:
    """Of each cluster. With no clusters, each row is its own."""
    if clusters is None:
        return values
    return np.asarray(np.bincount(np.unique(clusters, return_inverse=True)[1], values))


def reach(sways: Floats) -> float:
    """Half a 95% interval, from how far each cluster sways the estimate.

    Student's t has fewer degrees of freedom where a few sway it most (Satterthwaite).
    """
    error = float(np.hypot.reduce(sways))
    if not 0 < error < np.inf:
        return error
    freedom = min(3 / np.power(sways / error, 4).sum(), max(len(sways) - 1, 1))
    return float(t_quantile(freedom, 0.975)) * error


def likely_ratio(tops: Floats, bottoms: Floats) -> tuple[float, float]:
    """For the ratio of two sums over clusters, by the jackknife on its logarithm.

    Errors have a long tail on one side only, and so has the interval.
    """
    top, bottom, count = tops.sum(), bottoms.sum(), len(tops)
    if not (top > 0 and bottom > 0):
        return 0.0, 0.0
    least = np.exp(-WIDEST)
    without = np.log(np.maximum(1 - tops / top, least) / np.maximum(1 - bottoms / bottom, least))
    half = reach((without - without.mean()) * np.sqrt(1 - 1 / count)) if count > 1 else WIDEST
    factor, ratio = float(np.exp(min(half, WIDEST))), min(float(top) / float(bottom), 1e300)
    return ratio / factor, ratio * factor
