"""Why a network answers as it does: which columns matter, and in which direction.

All of it is measured on training rows, so acting on it does not spoil the test score.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import as_categories, as_dates, as_numbers
from neuropad.engine.data.image import Image
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.project.mixed_rows import MixedRows, affordable
from neuropad.engine.project.problems import problem, require_none
from neuropad.engine.project.project import Project

SHUFFLES = 5
SHORTLIST = 40  # columns
FEWEST_ROWS = 200  # that a shortlist is judged on
PATCHES = 8  # along a picture, at most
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
    values: pd.Series  # numbers, dates, categories, or texts of one word
    mean: Floats  # (values, classes or targets), like `Predictor.estimates`
    low: Floats  # eight rows in ten lie between these
    high: Floats


def permutation_importance(project: Project, report: Report = silent) -> list[Importance]:
    """How much worse the answers get when a column of the table is shuffled, largest first."""
    require_none(problem(project))
    groups = _groups(project)
    if len(groups) <= 2 * SHORTLIST:
        return _shuffled(project, groups, SHUFFLES, report)
    # Few rows can be afforded for so many columns, so those that stand out get a second look.
    rough = _shuffled(project, groups, 1, lambda share, words: report(0.6 * share, words))
    ranks = {each.column: place for place, each in enumerate(rough)}
    best = sorted(groups, key=lambda group: ranks[group[0]])[:SHORTLIST]
    exact = _shuffled(
        project, best, SHUFFLES, lambda share, words: report(0.6 + 0.4 * share, words)
    )
    both = {each.column: each for each in rough + exact}
    return sorted(both.values(), key=lambda each: -each.fall)


def patch_side(image: Image) -> int:
    """Of the squares of pixels that are shuffled together. Alone, one would hardly be missed."""
    return ceil(max(image.shape) / PATCHES)


def _groups(project: Project) -> list[list[str]]:
    encoding, groups = project.data.encoding, defaultdict[object, list[str]](list)
    side = patch_side(encoding.image) if encoding.image else 1
    for name in project.predictor.columns:
        pixel = encoding[name].column.pixel
        groups[(pixel[0] // side, pixel[1] // side) if pixel else name].append(name)
    return list(groups.values())


def _shuffled(
    project: Project, groups: Sequence[list[str]], shuffles: int, report: Report
) -> list[Importance]:
    data, predictor = project.data, project.predictor
    fewest = FEWEST_ROWS if len(groups) <= SHORTLIST or data.encoding.image else 0
    most = max(affordable(predictor, len(groups), 2_000), fewest)
    cases = LabelledRows(data, sampled(data.training_rows, most))
    pool, truth, count = MixedRows(predictor, cases.table), cases.truth(predictor), len(cases.rows)
    shares = data.row_weights[cases.rows] / data.row_weights[cases.rows].sum()
    variances = shares @ np.square(truth - shares @ truth)
    are_alike = predictor.classes or all(each.pixel for each in data.encoding.targets)
    wholes = np.full(len(variances), variances.mean()) if are_alike else variances
    rows = np.arange(count)

    def missed(names: list[str], order: Ints) -> float:
        errors = shares @ np.square(pool.with_columns(rows, names, order) - truth)
        return float(np.mean(errors / np.where(wholes > 0, wholes, 1)))

    before, random, found = missed([], rows), np.random.default_rng(project.settings.seed), []
    for done, names in enumerate(groups):
        report(done / len(groups), f"Shuffling {names[0]}")
        falls = [missed(names, random.permutation(count)) - before for _ in range(shuffles)]
        found += [Importance(name, float(np.mean(falls)), float(np.std(falls))) for name in names]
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
    most = affordable(predictor, max(len(values), CURVE_POINTS), 300)
    table = data.table.iloc[sampled(data.training_rows, most)]
    count, width = len(table), len(predictor.classes or predictor.targets)
    varied = table.iloc[[0] * len(values)].assign(**{column: values.array})
    rows, others = np.tile(np.arange(count), len(values)), np.arange(len(values)).repeat(count)
    answers = MixedRows(predictor, table, varied).with_columns(rows, [column], count + others)
    answers = answers.reshape(-1, count, width)
    if data.encoding[column].words:  # the empty text, and the words that differ most from it
        changes = np.abs(answers.mean(axis=1) - answers[0].mean(axis=0)).max(axis=1)
        kept = np.union1d([0], np.argsort(-changes, kind="stable")[: MOST_CATEGORIES - 1])
        values, answers = values.iloc[kept].reset_index(drop=True), answers[kept]
    low, high = np.quantile(answers, [0.1, 0.9], axis=1)
    return Effect(column, values, answers.mean(axis=1), low, high)


def _typical_values(project: Project, name: str) -> pd.Series:
    data = project.data
    column = data.encoding[name].column
    cells = data.table[name].iloc[sampled(data.training_rows, 20_000)]
    if words := data.encoding[name].words:
        return pd.Series(["", *words])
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
