"""What each of the table's columns adds to a row's answer: Shapley values, by sampling."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.parallel import on_all_cores
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.project.mixed_rows import MixedRows, affordable
from neuropad.engine.project.problems import problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.summed_rows import SummedRows

WALKS = 400
_CANDIDATES = 2_000  # training rows, among which a few are picked to stand for all
_CHUNK_CELLS = 400_000
_CHUNK_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Contributions:
    """`usual` plus all of a row's `pushes` makes its estimate."""

    columns: tuple[str, ...]
    usual: Floats  # the average answer, for each class or target
    pushes: Floats  # (rows, columns, classes or targets)


def class_of_interest(project: Project) -> int:
    """Of two classes the event, such as churn or fraud: the one that has costs, or the rarer."""
    encoding, predictor = project.data.encoding, project.predictor
    if len(predictor.classes) != 2:
        return 0
    if predictor.costs:
        return predictor.classes.index(predictor.costs.positive)
    share = encoding.summaries[encoding.outputs[predictor.positive]].mean
    return predictor.positive if share <= 0.55 else 1 - predictor.positive


def contributions(
    project: Project, table: pd.DataFrame, walks: int = WALKS, report: Report = silent
) -> Contributions:
    """Training rows are turned into each row of `table` one column at a time, in random orders.

    Every row is given the same walks, so its values do not depend on the rows beside it.
    """
    require_none(problem(project))
    predictor = project.predictor
    width = len(predictor.columns)
    walks = min(walks, affordable(predictor, 2 * (width + 1), WALKS))
    typical = project.data.table.iloc[_typical_rows(project, walks)]
    count = len(typical)
    starts = np.tile(np.arange(count), 2 * (walks // count))
    # Each order is also walked backwards, which cancels much of the sampling noise.
    turns = np.random.default_rng(0).random((len(starts) // 2, width)).argsort(axis=1)
    turns = np.concatenate([turns, width - 1 - turns])
    taken = turns[:, None, :] < np.arange(width + 1)[:, None]
    summed = SummedRows.of(predictor, typical)
    cells = summed.width if summed else len(predictor.network.inputs)
    at_once = _CHUNK_CELLS // ((width + 1) * cells) + 1

    def walks_to(rows: pd.DataFrame) -> Callable[[Ints, Ints], Floats]:
        if summed:
            seen = summed.seen(rows)
            return lambda row, walk: summed.walked(starts[walk], turns[walk], seen, row)
        mixed = MixedRows(predictor, typical, rows)
        return lambda row, walk: mixed.with_cells(starts[walk], taken[walk], count + row)

    def pushes_of(rows: pd.DataFrame, report: Report) -> Floats:
        walked, pairs = walks_to(rows), len(rows) * len(starts)
        sums = np.zeros((len(rows), width, len(predictor.classes or predictor.targets)))
        for first in range(0, pairs, at_once):
            report(first / pairs, "")
            row, walk = np.divmod(np.arange(first, min(first + at_once, pairs)), len(starts))
            answers = walked(row, walk)
            steps = np.take_along_axis(np.diff(answers, axis=1), turns[walk, :, None], axis=1)
            own, firsts = np.unique(row, return_index=True)
            sums[own] += np.add.reduceat(steps, firsts)
        return sums / len(starts)

    parts = [table.iloc[k : k + _CHUNK_ROWS] for k in range(0, len(table) or 1, _CHUNK_ROWS)]
    if len(parts) == 1:
        found = [pushes_of(table, report)]
    else:
        found = on_all_cores(
            [partial(pushes_of, each) for each in parts], report, "Finding reasons"
        )
    usual = predictor.estimates(typical).mean(axis=0)
    return Contributions(predictor.columns, usual, np.concatenate(found))


def _typical_rows(project: Project, count: int) -> Ints:
    """Training rows whose inputs and answers average as all of them do (herding).

    A few that were drawn at random would tilt every row's values the same way.
    """
    data, predictor = project.data, project.predictor.trimmed
    if len(data.training_rows) <= count:
        return data.training_rows
    features = predictor.network.input_features
    rows = sampled(data.training_rows, max(min(_CANDIDATES, 200_000 // len(features)), count))
    values = data.encoding.values(data.table.iloc[rows], features)
    answers = predictor.run(values)
    both = np.column_stack([values, answers])
    marks = (both - both.mean(axis=0)) / np.where(both.std(axis=0) > 0, both.std(axis=0), 1)
    marks[:, len(features) :] *= (len(features) / answers.shape[1]) ** 0.5
    costs, picked = np.square(marks).sum(axis=1) / 2, []
    for _ in range(count):
        picked.append(best := int(costs.argmin()))
        costs += np.einsum("ij,j->i", marks, marks[best])
        costs[best] = np.inf
    return np.sort(rows[picked])
