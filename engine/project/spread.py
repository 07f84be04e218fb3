"""Where a model is less sure: a small model of the size of its errors."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.project.ranges import Ramp

MOST_RAMPS = 8  # so that the formula stays short enough to read, and to fit a spreadsheet's cell
KNOTS = (0.01, 0.25, 0.5, 0.75, 0.99)  # quantiles of a value, between which ramps rise
STEPS = 8  # of Fisher scoring
HURDLE = 3.0  # the chi-squared that a ramp of the estimate must pass
OPTIMISM = 5  # each ramp flatters the errors that chose it by this, over their count
WILD = 6.0  # an error of more spreads than this counts as this many


def fit_spread(
    sizes: Floats, estimates: Floats, inputs: Mapping[int, Floats], independent: float
) -> tuple[float, tuple[Ramp, ...], Floats]:
    """A gamma regression of the errors' `sizes` on ramps of the estimates and of the inputs.

    Ramps are added one by one while they clearly help. The rows are worth so many `independent`
    ones. Returns the base, the ramps, and spreads by which these errors look as new ones will.
    """
    usual = float(sizes.mean()) if sizes.any() else 1.0
    sizes = np.maximum(sizes / usual, 1e-3)
    values: dict[int | None, Floats] = {None: estimates} | dict(inputs)
    spans = [(key, *span) for key, cells in values.items() for span in _spans(cells)]
    offered = np.array([values[key].clip(low, high) for key, low, high in spans], ndmin=2)
    design, slopes, chosen = np.ones((len(sizes), 1)), np.zeros(1), list[int]()
    # Among many ramps one fits by luck, so each must beat the best that luck would give.
    hurdles = np.array(
        [
            HURDLE / len(sizes) if key is None else (4 + 2 * np.log(len(spans))) / independent
            for key, _, _ in spans
        ]
    )
    while spans and len(chosen) < MOST_RAMPS:
        basis = np.linalg.qr(design)[0]
        news = offered - offered @ basis @ basis.T
        left = _surprises(sizes, design @ slopes)
        lengths = np.square(news).sum(axis=1)
        is_new = lengths > 0.02 * offered.var(axis=1) * len(sizes)
        gains = np.divide(np.square(news @ left), lengths, np.zeros(len(spans)), where=is_new)
        gains[gains <= hurdles * (left @ left)] = 0
        if not gains.any():
            break
        chosen.append(int(gains.argmax()))
        design = np.column_stack([design, offered[chosen[-1]]])
        slopes, solver = np.append(slopes, 0), np.linalg.pinv(design)
        for _ in range(STEPS):
            slopes += solver @ _surprises(sizes, design @ slopes)
    ramps = tuple(
        Ramp(*spans[k], float(slope)) for k, slope in zip(chosen, slopes[1:], strict=True)
    )
    spreads = usual * np.exp(design @ slopes) / (1 + OPTIMISM * len(ramps) / len(sizes))
    return float(slopes[0] + np.log(usual)), ramps, spreads


def _surprises(sizes: Floats, logs: Floats) -> Floats:
    return np.asarray(np.minimum(sizes * np.exp(-logs), WILD) - 1)


def _spans(cells: Floats) -> list[tuple[float, float]]:
    """The whole of a value's usual span, each half and each quarter."""
    knots = np.quantile(cells, KNOTS, method="nearest").tolist()
    spans = [*pairwise(knots[::4]), *pairwise(knots[::2]), *pairwise(knots)]
    return [(low, high) for low, high in dict.fromkeys(spans) if low < high]
