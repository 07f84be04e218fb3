"""Why a network answers as it does: which columns matter, in which direction, and for one row.

All of it is measured on training rows, so acting on it does not spoil the test score.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuropad.engine.analysis.cases import Cases
from neuropad.engine.arrays import Floats, Ints
from neuropad.engine.data.columns import ColumnKind
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.data.values import as_categories, as_dates, as_numbers
from neuropad.engine.predictor import Predictor
from neuropad.engine.problems import problem, require_none
from neuropad.engine.progress import Report, silent
from neuropad.engine.project import Project
from neuropad.engine.sampling import sampled

SHUFFLES = 5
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
    data, predictor = project.data, project.predictor
    width = len(predictor.columns)
    cases = Cases(data, sampled(data.training_rows, _affordable(predictor, width, 2_000)))
    pool, truth, count = _Pool(predictor, cases.table), cases.truth(predictor), len(cases.rows)
    shares = data.row_weights[cases.rows] / data.row_weights[cases.rows].sum()
    variances = shares @ np.square(truth - shares @ truth)
    wholes = np.full(len(variances), variances.mean()) if predictor.classes else variances

    def missed(picks: Ints) -> float:
        errors = shares @ np.square(pool.estimates(picks) - truth)
        return float(np.mean(errors / np.where(wholes > 0, wholes, 1)))

    intact = np.tile(np.arange(count)[:, None], width)
    before, random, found = missed(intact), np.random.default_rng(project.settings.seed), []
    for place, name in enumerate(predictor.columns):
        report(place / width, f"Shuffling {name}")
        picks, falls = intact.copy(), []
        for _ in range(SHUFFLES):
            picks[:, place] = random.permutation(count)
            falls.append(missed(picks) - before)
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
    picks = np.tile(np.arange(count)[:, None], (len(values), len(predictor.columns)))
    picks[:, predictor.columns.index(column)] = np.repeat(np.arange(len(values)), count)
    picks[:, predictor.columns.index(column)] += count
    answers = _Pool(predictor, table, varied).estimates(picks).reshape(-1, count, width)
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
    reached = turns[:, None, :] < np.arange(width + 1)[None, :, None]
    picks = np.where(reached, count, starts[:, None, None]).reshape(-1, width)
    answers = _Pool(predictor, others, row).estimates(picks).reshape(len(starts), width + 1, -1)
    steps = np.take_along_axis(np.diff(answers, axis=1), turns[:, :, None], axis=1)
    return Contributions(
        predictor.columns, answers[:, 0].mean(axis=0), steps.mean(axis=0), answers[0, -1]
    )


class _Pool:
    """Rows that are encoded once, so that new rows can be put together from their cells."""

    def __init__(self, predictor: Predictor, *tables: pd.DataFrame) -> None:
        self._predictor = predictor = predictor.trimmed
        features, encoding = predictor.network.input_features, predictor.encoding
        self._values = np.concatenate([encoding.values(table, features) for table in tables])
        places = {name: place for place, name in enumerate(predictor.columns)}
        self._owners = [places.get(feature.column, 0) for feature in features]
        self._derived = [k for k, each in enumerate(features) if each.kind is FeatureKind.FORMULA]
        self._numbers = {
            name: (
                places[name],
                np.concatenate([as_numbers(t[name], encoding[name].column) for t in tables]),
            )
            for name in encoding.sources(features[k] for k in self._derived)
        }

    def estimates(self, picks: Ints) -> Floats:
        """`picks`, shape (new rows, `predictor.columns`), says which row each cell comes from."""
        values = np.take_along_axis(self._values, picks[:, self._owners], axis=0)
        if self._derived:
            cells = {name: each[picks[:, place]] for name, (place, each) in self._numbers.items()}
            formulas = [self._predictor.network.input_features[k] for k in self._derived]
            values[:, self._derived] = self._predictor.encoding.values(
                pd.DataFrame(cells), formulas
            )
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
