"""Which targets are amounts or counts: never negative, with a long tail of large values.

Inputs tend to multiply such a target, and its errors grow with it, so an exponential output fits
it better than a linear one, and cannot go below 0.
"""

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.sampling import sampled
from neuropad.engine.cells.convert import as_numbers
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.features import Feature
from neuropad.engine.data.fitting import FEWEST_ROWS, SAMPLE_ROWS
from neuropad.engine.data.telling import standard

SKEWED = 0.7  # the skewness of a bell curve is 0, and that of waiting times 2
TAIL = 0.005  # the share of the rows on each side that cannot make a target skewed by itself


def never_negative(data: Dataset) -> list[Feature]:
    summaries = data.encoding.summaries
    numbers = (feature for feature in data.encoding.outputs if not feature.is_flag)
    return [each for each in numbers if 0 <= summaries[each].low < summaries[each].high]


def amounts(data: Dataset) -> list[Feature]:
    """Judged on the training rows, and without the targets that the user keeps plain."""
    if len(data.training_rows) < FEWEST_ROWS:
        return []
    rows, found = sampled(data.training_rows, SAMPLE_ROWS), []
    for feature in never_negative(data):
        column = data.encoding[feature.column].column
        if not column.plain and _is_skewed(as_numbers(data.table[column.name].iloc[rows], column)):
            found.append(feature)
    return found


def _is_skewed(numbers: Floats) -> bool:
    low, high = np.quantile(numbers, [TAIL, 1 - TAIL], method="nearest")
    sound = numbers.clip(low, high) if low < high else numbers
    return bool(np.mean(standard(sound) ** 3) > SKEWED)
