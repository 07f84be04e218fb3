"""Reasons for a picture's answer. One pixel says nothing, so they name ninths of the picture."""

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.progress import Report
from neuropad.engine.project.pixel_pushes import pixel_pushes
from neuropad.engine.project.predictor import Predictor

PARTS = (
    *("at the top left", "at the top", "at the top right"),
    *("on the left", "in the middle", "on the right"),
    *("at the bottom left", "at the bottom", "at the bottom right"),
)
STEPS = 16
_CHUNK_CELLS = 1_000_000


def reads_only_pixels(predictor: Predictor) -> bool:
    image = predictor.encoding.image
    return bool(image and set(image.features).issuperset(predictor.trimmed.network.input_features))


def part_pushes(
    predictor: Predictor, table: pd.DataFrame, shown: Ints, report: Report
) -> tuple[Floats, Floats]:
    """For each row and part: what it adds to the answer, and its ink beyond the average's."""
    predictor, image = predictor.trimmed, predictor.encoding.image
    assert image
    down, across = (((np.arange(side) + 0.5) * 3 / side).astype(int) for side in image.shape)
    members = np.eye(len(PARTS))[(3 * down[:, None] + across).ravel()]
    values, read = predictor.read(table), predictor.network.input_features
    size = _CHUNK_CELLS // (STEPS * len(predictor.network.neurons)) + 1
    pushes, inks = np.zeros((2, len(table), len(PARTS)))
    average = image.rebuilt(read, np.array([predictor.encoding.summaries[f].mean for f in read]))
    for first in range(0, len(table), size):
        report(first / len(table), "Finding reasons")
        rows = slice(first, first + size)
        features = values.features(read, rows=rows)
        found = pixel_pushes(predictor, features, shown[rows], STEPS)
        pushes[rows] = found.reshape(len(found), -1) @ members
        inks[rows] = (image.rebuilt(read, features) - average).reshape(len(found), -1) @ members
    return pushes, inks
