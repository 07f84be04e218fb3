"""A what-if question: one row's answer, with its reasons in words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import listed, number, percent
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.cells.convert import as_categories
from neuropad.engine.cells.numbers import time_text
from neuropad.engine.cells.text import cell_text
from neuropad.engine.data.encoding import Encoding
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.explain.row_answers import naming_column
from neuropad.engine.project.amounts import amount, class_name, points
from neuropad.engine.project.conformal import ranged
from neuropad.engine.project.contributions import class_of_interest, contributions
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.problems import data_problem
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Dimension
from neuropad.engine.surfaces.slices import slice_of
from neuropad.engine.training.pictures import code_layer

MOST_CODES = 4
UNTRAINED = "The network has not learned yet, so this is a random answer. Press Train"


@dataclass(frozen=True)
class Field:
    dimension: Dimension
    text: str
    push: float = 0.0  # what this value adds to the answer, compared with the average row
    push_text: str = ""


@dataclass(frozen=True, eq=False)
class Answer:
    fields: list[Field]  # the strongest push first
    row: int | None
    title: str  # which row it is
    headline: str
    range: str
    reason: str
    push_name: str
    warning: str
    neuron_values: Mapping[int, float]
    weights: Floats  # that it was worked out with


def answer(
    project: Project,
    typed: Mapping[str, object],
    row: int | None = None,
    target: int = 0,
    with_range: bool = True,
    report: Report = silent,
) -> Answer:
    """Columns that were not typed are as in `row` of the table, or else at their usual value.

    Of several targets, the range and the reasons are for the one in place `target`.
    """
    predictor = ranged(project, report) if with_range else project.predictor
    classes, encoding = predictor.classes, predictor.encoding
    cells = slice_of(project, 0, held=typed, row=row).held
    if project.data.table.empty:  # its usual values are then means, with every digit
        cells = tuple(
            (each, cell if each.name in typed else _rounded(cell)) for each, cell in cells
        )
    table = pd.DataFrame({dimension.name: [cell] for dimension, cell in cells})
    values = predictor.read(table)
    estimates, span = predictor.estimates(values), ""
    neuron_values = _neuron_values(project, table)
    written: Callable[[float], str]
    if classes:
        said = int(predictor.decide(estimates)[0])
        shown = class_of_interest(project) if len(classes) == 2 else said
        headline, written = f"{predictor.targets[0]}: {classes[said]}", points
        push_name = f"% points to {class_name(encoding, shown)}"
    else:
        shown, name = target, predictor.targets[target]
        pairs = zip(predictor.targets, estimates[0], strict=True)
        headline = ", ".join(f"{each}: {amount(encoding, each, value)}" for each, value in pairs)
        if encoding.is_autoencoder:
            headline = code_words(project, neuron_values)
        push_name, written = f"Adds to {name}", partial(amount, encoding, name, signed=True)
        if predictor.ranges and (bounds := predictor.bounds(values, estimates)):
            low, high = (amount(encoding, name, each[0, target]) for each in bounds)
            span = f"{predictor.ranges.name}: {low} to {high}"

    fields = [Field(dimension, _text(dimension, table)) for dimension, _ in cells]
    usual, causes = None, ""
    if encoding.is_autoencoder:
        rebuilt, push_name = dict(zip(predictor.targets, estimates[0], strict=True)), "Rebuilt"
        fields = [_with_rebuilt(each, encoding, rebuilt) for each in fields]
    elif not data_problem(project):  # an imported model has no rows to compare with
        found = contributions(project, table)
        pushes = dict(zip(found.columns, found.pushes[0, :, shown].tolist(), strict=True))
        fields = [
            Field(each.dimension, each.text, push, written(push))
            for each in fields
            for push in [pushes.get(each.dimension.name, 0.0)]
        ]
        fields.sort(key=lambda each: -abs(each.push))
        usual = found.usual[shown]
        causes = _main_causes(pushes, estimates[0, shown] - usual)
    sentences = _account(predictor, shown, estimates[0, shown], usual, causes)
    if row is not None and not typed and project.data.usable[row] and not encoding.is_autoencoder:
        sentences.append(truth_words(project, row))
    if project.is_fresh:
        sentences = [UNTRAINED]
    return Answer(
        fields,
        row,
        row_title(project, row, [each.name for each, _ in cells if each.name in typed]),
        headline,
        span,
        " ".join(f"{sentence}." for sentence in sentences if sentence),
        push_name,
        predictor.warning(table),
        neuron_values,
        project.weights,
    )


def code_words(project: Project, neuron_values: Mapping[int, float]) -> str:
    """What an autoencoder's narrowest layer holds."""
    code = project.network.layers[code_layer(project.network.layers)]
    shown = [number(round(neuron_values[each.id], 2)) for each in code[:MOST_CODES]]
    return f"Code: {', '.join(shown + ['…'] * (len(code) > MOST_CODES))}"


def _with_rebuilt(field: Field, encoding: Encoding, rebuilt: Mapping[str, float]) -> Field:
    """Its bar shows where the rebuilt value lies in the column's range."""
    if (name := field.dimension.name) not in rebuilt:
        return field
    own = encoding[name].summaries[0]
    share = (rebuilt[name] - own.low) / (own.high - own.low or 1)
    return Field(field.dimension, field.text, share, amount(encoding, name, rebuilt[name]))


def row_title(project: Project, row: int | None, typed: Sequence[str] = ()) -> str:
    data, words = project.data, "A typical row"
    if row is not None:
        identifier = naming_column(data)
        name = identifier and cell_text(data.table[identifier].iloc[row])
        words = f"{identifier} {name}" if name else f"Row {row + 1:,}"
    if len(typed) > 2:
        return f"{words}, with {len(typed)} values changed"
    return f"{words}, with {listed(typed)} changed" if typed else words


def _account(
    predictor: Predictor, shown: int, estimate: float, usual: float | None, causes: str
) -> list[str]:
    """Sentences that begin with what drove the answer."""
    classes = predictor.classes
    if not classes:
        if usual is None:
            return []
        average = amount(predictor.encoding, predictor.targets[shown], usual)
        return [causes and f"It is {causes}", f"The average row gets about {average}"]
    subject = f"The probability of “{class_name(predictor.encoding, shown)}”"
    size = f"{'It' if causes else subject} is {percent(estimate)}"
    if usual is not None:
        size += f", against {percent(usual)} for the average row"
    if len(classes) == 2:
        whose = "" if shown == predictor.positive else f" for “{classes[predictor.positive]}”"
        size += f"; the cut-off{whose} is {number(100 * predictor.cutoff)}%"
    return [causes and f"{subject} is {causes}", size]


def _rounded(cell: object) -> object:
    return float(f"{cell:.6g}") if isinstance(cell, float) else cell


def _text(dimension: Dimension, table: pd.DataFrame) -> str:
    cells = table[dimension.name]
    if dimension.names:
        return str(as_categories(cells, dimension.column)[0])
    cell = cells.iloc[0]
    if pd.isna(cell):
        return ""
    if dimension.is_date:
        return str(cell).removesuffix(" 00:00:00")
    # As the file wrote it, which is how it will be typed.
    unit = dimension.column.notation.unit
    if unit == "%":
        return f"{100 * cell:.10g}%"
    return time_text(cell, unit) or f"{cell:.10g}"


def _main_causes(pushes: Mapping[str, float], change: float) -> str:
    along = {name: push * np.sign(change) for name, push in pushes.items()}
    first = sorted(along, key=lambda name: -along[name])[:2]
    names = [name for name in first if along[name] > along[first[0]] / 4]
    if not names:
        return ""
    way, other_way = ("raised", "lowered") if change > 0 else ("lowered", "raised")
    against = min(along, key=along.__getitem__)
    but = f", but {other_way} by {against}" * bool(-along[against] > along[first[0]] / 2)
    return f"{way} most by {listed(names)}{but}"


def truth_words(project: Project, row: int) -> str:
    predictor = project.predictor
    truth = LabelledRows(project.data, np.array([row])).truth(predictor)[0]
    really = (
        f"“{predictor.classes[truth.argmax()]}”"
        if predictor.classes
        else listed(map(partial(amount, predictor.encoding), predictor.targets, truth))
    )
    if project.tested.data.is_test[row]:
        return f"This test row{', learned since,' * project.is_refitted} is really {really}"
    use = "validation" if project.split.is_validation[row] else "training"
    return f"This {use} row is really {really}"


def _neuron_values(project: Project, table: pd.DataFrame) -> dict[int, float]:
    network = project.network
    features = project.data.encoding.values(table, network.input_features)
    found = project.predictor.neuron_values(features)
    return dict(zip(network.by_id, np.nan_to_num(found[0]).tolist(), strict=True))
