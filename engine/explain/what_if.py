"""A what-if question: one row's answer, with its reasons in words."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number, percent
from neuropad.engine.cells.convert import as_categories
from neuropad.engine.cells.numbers import time_text
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.explain.importance import contributions
from neuropad.engine.project.problems import data_problem
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Dimension
from neuropad.engine.surfaces.slices import slice_of


@dataclass(frozen=True)
class Field:
    dimension: Dimension
    text: str
    push: float = 0.0  # what this value adds to the answer, compared with the average row
    push_text: str = ""


@dataclass(frozen=True, eq=False)
class Answer:
    fields: list[Field]  # the strongest push first
    headline: str
    reason: str
    push_name: str
    warning: str
    neuron_values: Mapping[int, float]
    weights: Floats  # that it was worked out with


def answer(
    project: Project, typed: Mapping[str, object], row: int | None = None, target: int = 0
) -> Answer:
    """Columns that were not typed are as in `row` of the table, or else at their usual value.

    Of several targets, the reasons are for the one in place `target`.
    """
    predictor, classes = project.predictor, project.predictor.classes
    cells = slice_of(project, 0, held=typed, row=row).held
    table = pd.DataFrame({dimension.name: [cell] for dimension, cell in cells})
    estimates = predictor.estimates(table)
    if classes:
        said = int(predictor.decide(estimates)[0])
        shown = predictor.positive if len(classes) == 2 else said
        headline, subject = f"{predictor.targets[0]}: {classes[said]}", classes[shown]
        reason = f"The probability of “{subject}” is {percent(estimates[0, shown])}"
        if len(classes) == 2:
            side = "which reaches" if said == shown else "below"
            reason += f", {side} the cut-off of {number(100 * project.cutoff)}%"
    else:
        shown, subject, reason = target, predictor.targets[target], ""
        pairs = zip(predictor.targets, estimates[0], strict=True)
        headline = ", ".join(f"{name}: {number(value, 4)}" for name, value in pairs)

    def written(push: float) -> str:
        return f"{100 * push:+z.1f}".replace("-", "−") if classes else number(push, signed=True)

    fields = [Field(dimension, _text(dimension, table)) for dimension, _ in cells]
    sentences = [reason] * bool(reason)
    if not data_problem(project):  # an imported model has no rows to compare with
        found = contributions(project, table)
        pushes = dict(zip(found.columns, found.pushes[:, shown].tolist(), strict=True))
        fields = [
            Field(each.dimension, each.text, push, written(push))
            for each in fields
            for push in [pushes.get(each.dimension.name, 0.0)]
        ]
        fields.sort(key=lambda each: -abs(each.push))
        usual = found.usual[shown]
        moved = _main_causes(pushes, estimates[0, shown] - usual)
        sentences.append(
            f"The average row gets about {percent(usual) if classes else number(usual)}"
        )
        sentences[-1] += f"; {moved}" if moved else ""
    if row is not None and not typed and project.data.usable[row]:
        sentences.append(_truth(project, row))
    if project.is_fresh:
        sentences = ["The network has not learned yet, so this is a random answer. Press Train"]
    return Answer(
        fields,
        headline,
        "".join(f"{sentence}. " for sentence in sentences).strip(),
        f"Push to {subject}" if classes else f"Push on {subject}",
        predictor.warning(table),
        _neuron_values(project, table),
        project.weights,
    )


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
    return f"this one is {'raised' if change > 0 else 'lowered'} most by {' and '.join(names)}"


def _truth(project: Project, row: int) -> str:
    predictor = project.predictor
    truth = LabelledRows(project.data, np.array([row])).truth(predictor)[0]
    really = (
        f"“{predictor.classes[truth.argmax()]}”"
        if predictor.classes
        else ", ".join(number(each, 5) for each in truth)
    )
    return f"This {'test' if project.data.is_test[row] else 'training'} row is really {really}"


def _neuron_values(project: Project, table: pd.DataFrame) -> dict[int, float]:
    network = project.network
    features = project.data.encoding.values(table, network.input_features)
    found = project.predictor.neuron_values(features)
    return dict(zip(network.by_id, np.nan_to_num(found[0]).tolist(), strict=True))
