"""Why a network answers as it does: which columns matter, in which direction, and for one row.

All of it is measured on training rows, so acting on it does not spoil the test score.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import as_categories, as_dates, as_numbers
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.project.predictor import CHUNK_CELLS, Predictor
from neuropad.engine.project.problems import problem, require_none
from neuropad.engine.project.project import Project

SHUFFLES = 5
SHORTLIST = 40  # columns
FEWEST_ROWS = 200  # that a shortlist is judged on
CURVE_POINTS = 32
MOST_CATEGORIES = 12  # on an effect curve


@dataclass(frozen=True)
class Importance:
    column: str
    fall: float  # in R²; for classes, in the R² of the probabilities
    spread: float  # its standard deviation from shuffle to shuffle


@dataclass(frozen=True, eq=False)
class Effect:
    """The answer as one column is varied and the others keep their values in real rows."""

    column: str
    values: pd.Series  # numbers, dates or categories
    mean: Floats  # (values, classes or targets), like `Predictor.estimates`
    low: Floats  # eight rows in ten lie between these
    high: Floats


@dataclass(frozen=True, eq=False)
class Contributions:
    """`usual` plus all the `pushes` makes `estimate`. Each is per class or target."""

    columns: tuple[str, ...]
    usual: Floats  # the average answer
    pushes: Floats  # (columns, classes or targets)
    estimate: Floats


def permutation_importance(project: Project, report: Report = silent) -> list[Importance]:
    """How much worse the answers get when a column of the table is shuffled, largest first."""
    require_none(problem(project))
    names = project.predictor.columns
    if len(names) <= 2 * SHORTLIST:
        return _shuffled(project, names, SHUFFLES, report)
    # Few rows can be afforded for so many columns, so those that stand out get a second look.
    rough = _shuffled(project, names, 1, lambda share, words: report(0.6 * share, words))
    best = [each.column for each in rough[:SHORTLIST]]
    exact = _shuffled(
        project, best, SHUFFLES, lambda share, words: report(0.6 + 0.4 * share, words)
    )
    return sorted(exact + rough[SHORTLIST:], key=lambda each: -each.fall)


def _shuffled(
    project: Project, names: Sequence[str], shuffles: int, report: Report
) -> list[Importance]:
    data, predictor = project.data, project.predictor
    fewest = FEWEST_ROWS if len(names) <= SHORTLIST else 0
    affordable = max(_affordable(predictor, len(names), 2_000), fewest)
    cases = LabelledRows(data, sampled(data.training_rows, affordable))
    pool, truth, count = _Pool(predictor, cases.table), cases.truth(predictor), len(cases.rows)
    shares = data.row_weights[cases.rows] / data.row_weights[cases.rows].sum()
    variances = shares @ np.square(truth - shares @ truth)
    wholes = np.full(len(variances), variances.mean()) if predictor.classes else variances
    rows = np.arange(count)

    def missed(name: str, order: Ints) -> float:
        errors = shares @ np.square(pool.with_column(rows, name, order) - truth)
        return float(np.mean(errors / np.where(wholes > 0, wholes, 1)))

    before, random, found = missed(names[0], rows), np.random.default_rng(project.settings.seed), []
    for done, name in enumerate(names):
        report(done / len(names), f"Shuffling {name}")
        falls = [missed(name, random.permutation(count)) - before for _ in range(shuffles)]
        found.append(Importance(name, float(np.mean(falls)), float(np.std(falls))))
    return sorted(found, key=lambda each: -each.fall)


def path_products(project: Project) -> Floats:
    """Olden's measure, shape (`network.inputs`, `network.outputs`): the weights multiplied along
    each path from an input to an output, and added up over the paths."""
    network, weights = project.network, project.weights
    outputs = np.eye(len(network.outputs))
    onward = {neuron.id: np.zeros(len(outputs)) for neuron in network.neurons}
    onward.update(zip((neuron.id for neuron in network.outputs), outputs, strict=True))
    for layer in reversed(network.layers[:-1]):
        for neuron in layer:
            targets = network.targets[neuron.id]
            if targets and not neuron.muted:
                places = [network.index[neuron.id, target] for target in targets]
                onward[neuron.id] = weights[places] @ np.array([onward[each] for each in targets])
    found = [onward[neuron.id] for neuron in network.inputs]
    return np.array(found).reshape(len(found), len(outputs))


def effect(project: Project, column: str) -> Effect:
    """The partial dependence on one of `predictor.columns`, over the values seen in training."""
    require_none(problem(project))
    data, predictor = project.data, project.predictor
    values = _typical_values(project, column)
    table = data.table.iloc[sampled(data.training_rows, _affordable(predictor, CURVE_POINTS, 300))]
    count, width = len(table), len(predictor.classes or predictor.targets)
    varied = table.iloc[[0] * len(values)].assign(**{column: values.array})
    rows, others = np.tile(np.arange(count), len(values)), np.arange(len(values)).repeat(count)
    answers = _Pool(predictor, table, varied).with_column(rows, column, count + others)
    answers = answers.reshape(-1, count, width)
    low, high = np.quantile(answers, [0.1, 0.9], axis=1)
    return Effect(column, values, answers.mean(axis=1), low, high)


def contributions(project: Project, row: pd.DataFrame) -> Contributions:
    """What each column of a one-row table adds to its answer (Shapley values, by sampling).

    Training rows are turned into this row one column at a time, in random orders.
    """
    require_none(problem(project))
    data, predictor = project.data, project.predictor
    width = len(predictor.columns)
    walks = _affordable(predictor, 2 * (width + 1), 400)
    others = data.table.iloc[sampled(data.training_rows, walks)]
    count = len(others)
    starts = np.tile(np.arange(count), 2 * (walks // count))
    # Each order is also walked backwards, which cancels much of the sampling noise.
    turns = np.random.default_rng(0).random((len(starts) // 2, width)).argsort(axis=1)
    turns = np.concatenate([turns, width - 1 - turns])
    pool, stages = _Pool(predictor, others, row), np.arange(width + 1)[:, None]
    at_once = CHUNK_CELLS // ((width + 1) * len(predictor.network.inputs)) + 1
    parts = (slice(first, first + at_once) for first in range(0, len(starts), at_once))
    answers = np.concatenate(
        [pool.with_cells(starts[part], turns[part, None, :] < stages, count) for part in parts]
    )
    steps = np.take_along_axis(np.diff(answers, axis=1), turns[:, :, None], axis=1)
    return Contributions(
        predictor.columns, answers[:, 0].mean(axis=0), steps.mean(axis=0), answers[0, -1]
    )


class _Pool:
    """Rows that are encoded once, so that new rows can be put together from their cells."""

    def __init__(self, predictor: Predictor, *tables: pd.DataFrame) -> None:
        self._predictor = predictor = predictor.trimmed
        features, encoding = predictor.network.input_features, predictor.encoding
        encoded = np.concatenate([encoding.values(table, features) for table in tables])
        self._values = np.ascontiguousarray(encoded)
        self._places = {name: place for place, name in enumerate(predictor.columns)}
        self._owners = np.array([self._places.get(feature.column, 0) for feature in features])
        self._derived = [k for k, each in enumerate(features) if each.kind is FeatureKind.FORMULA]
        self._numbers = {
            name: np.concatenate([as_numbers(t[name], encoding[name].column) for t in tables])
            for name in encoding.sources(features[k] for k in self._derived)
        }

    def with_column(self, rows: Ints, column: str, others: Ints) -> Floats:
        """Estimates for `rows`, with the cells of one column taken from `others`."""
        values, own = self._values[rows], np.flatnonzero(self._owners == self._places[column])
        values[:, own] = self._values[np.ix_(others, own)]
        return self._run(values, lambda name: others if name == column else rows)

    def with_cells(self, rows: Ints, taken: Flags, other: int) -> Floats:
        """Estimates for variants of each of `rows`, shape (rows, variants, classes or targets).

        `taken`, shape (rows, variants, columns), marks the cells that come from the row `other`.
        """
        theirs = taken.take(self._owners, axis=2)
        values = np.where(theirs, self._values[other], self._values[rows, None])
        found = self._run(
            values.reshape(-1, len(self._owners)),
            lambda name: np.where(taken[:, :, self._places[name]], other, rows[:, None]).ravel(),
        )
        return found.reshape(*taken.shape[:2], -1)

    def _run(self, values: Floats, rows_of: Callable[[str], Ints]) -> Floats:
        """Derived inputs follow their columns."""
        if self._derived:
            cells = pd.DataFrame(
                {name: each[rows_of(name)] for name, each in self._numbers.items()}
            )
            formulas = [self._predictor.network.input_features[k] for k in self._derived]
            values[:, self._derived] = self._predictor.encoding.values(cells, formulas)
        return self._predictor.run(values)


def _affordable(predictor: Predictor, passes: int, wanted: int) -> int:
    """How many rows to use if each goes through the network so many times."""
    network = predictor.network
    cost = passes * (len(network.inputs) + len(network.parameters) / 50)
    return int(min(max(5e6 // cost, wanted // 50), wanted))


def _typical_values(project: Project, name: str) -> pd.Series:
    data = project.data
    column = data.encoding[name].column
    cells = data.table[name].iloc[sampled(data.training_rows, 20_000)]
    if column.kind is ColumnKind.CATEGORY:
        counts = pd.Series(as_categories(cells, column)).value_counts()
        common = set(counts[counts > 0].index[:MOST_CATEGORIES])
        return pd.Series([each for each in data.encoding[name].categories if each in common])
    if column.kind is ColumnKind.DATE:
        dates = as_dates(cells, column).dropna().drop_duplicates().sort_values()
        return dates.iloc[:: len(dates) // (4 * CURVE_POINTS) + 1].reset_index(drop=True)
    numbers = as_numbers(cells, column)
    numbers = numbers[~np.isnan(numbers)]
    distinct = np.unique(numbers)
    if len(distinct) <= CURVE_POINTS:
        return pd.Series(distinct)
    low, high = np.quantile(numbers, [0.01, 0.99])  # a few wild values must not fill the plot
    ends = (low, high) if low < high else (distinct[0], distinct[-1])
    return pd.Series(np.linspace(*ends, CURVE_POINTS))
