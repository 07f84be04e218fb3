"""Noticing that neighbouring rows are near copies, as the readings of one recording are."""

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.data.clues import Clues
from neuropad.engine.data.split import SplitKind

FEWEST_ROWS = 100
FEWEST_MEASURES = 2
FARTHEST = 50  # rows; sorting makes rows so far apart about as alike as neighbours are
NEAR = 0.45  # of the distance between rows that are far apart
SORTED, NEARLY_SORTED = 0.02, 0.15  # of the steps, that go the other way
LASTING = 0.7  # of the distance between any two rows


def near_copies(clues: Clues) -> SplitKind:
    """“time” if the rows drift on and on, “group” if they come in runs, and else “random”."""
    if len(clues) < FEWEST_ROWS:
        return "random"
    far = min(len(clues) // 10, FARTHEST)
    answers, is_class = clues.answers, clues.targets[0].kind is ColumnKind.CATEGORY
    anywhere = _apart(answers[np.random.default_rng(0).permutation(len(answers))], 1).mean()
    if _apart(answers, 1).mean() >= LASTING * anywhere:
        return "random"  # their answers differ, so a copy gives nothing away
    is_sorted = any(_is_stepped(each, SORTED) for each in answers.T)
    keys = [each for each in clues.measures.values() if _is_stepped(each, NEARLY_SORTED)]
    measures = [each for each in clues.measures.values() if not _is_stepped(each, NEARLY_SORTED)]
    if len(measures) < FEWEST_MEASURES or (is_sorted and not is_class):
        return "random"
    # What the sort keys explain is no sign of copies.
    inputs, design = np.column_stack(measures), np.column_stack([*keys, np.ones(len(clues))])
    inputs = inputs - design @ np.linalg.lstsq(design, inputs)[0]
    if np.median(_apart(inputs, 1) / _apart(inputs, far)) > NEAR:
        return "random"
    is_lasting = _apart(answers, far).mean() < LASTING * anywhere
    return "time" if is_lasting and not is_sorted else "group"


def _apart(values: Floats, rows: int) -> Floats:
    """For each column, the mean distance between cells that are so many rows apart."""
    return np.asarray(np.abs(values[rows:] - values[:-rows]).mean(axis=0) + 1e-12)


def _is_stepped(values: Floats, exceptions: float) -> bool:
    """Whether it nearly always moves one way, or hardly ever moves, as a sort key does."""
    steps = np.diff(values)
    ups, downs = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(min(ups, downs) <= max(exceptions * (ups + downs), 2))
