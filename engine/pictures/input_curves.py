"""The curve that an input neuron shows, if its column does not reach it as it is."""

from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number
from neuropad.engine.base.sampling import sampled
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.data.definitions import HOURS
from neuropad.engine.data.encoding import Coding
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.treatment import Pair
from neuropad.engine.expressions.evaluate import evaluate
from neuropad.engine.expressions.tree import Variable
from neuropad.engine.network.layout import Pile, by_column, is_one_input
from neuropad.engine.project.project import Project

POINTS = 33
MOST_ROWS, FEWEST_ROWS = 48, 4  # over which an answer is averaged
WORK = 2e9  # rows times points times parameters times columns
OF_THE_NUMBER = (FeatureKind.NUMBER, FeatureKind.CURVE, FeatureKind.RAMP)


@dataclass(frozen=True, eq=False)
class Curve:
    heights: Floats  # at even steps from left to right
    words: str  # what they are, and what runs across


def own_curve(project: Project, feature: Feature) -> Curve | None:
    """What is done to the column to make this input. None for a plain one."""
    coding = project.data.encoding[feature.column]
    treatment = coding.treatment
    if feature.kind is FeatureKind.EFFECT:
        own = [each for each in coding.features if each.kind is FeatureKind.EFFECT]
        effects = treatment.effects[own.index(feature)]
        words = f"The effects of its {len(effects):,} categories, from lowest to highest"
        return Curve(np.quantile(effects, np.linspace(0, 1, POINTS)), words)
    if feature.kind is FeatureKind.CYCLE:
        period = next((each for each in HOURS if feature.detail.startswith(each)), "week")
        hours = np.linspace(0, HOURS[period], POINTS, endpoint=False)
        hours += 4 * HOURS["day"] * (period == "week")  # 1970 began on a Thursday
        heights = evaluate(coding.filled[feature], {Variable(feature.column, "date"): hours})
        return Curve(heights, f"Its value through one {period}")
    is_bent = feature.kind is FeatureKind.CURVE and treatment.bend
    if treatment.span and (is_bent or feature.kind is FeatureKind.RAMP):
        span = treatment.span if is_bent else (treatment.knots[0], treatment.knots[-1])
        return Curve(_along(coding, feature, span), f"Its value as {_runs(coding, span)}")
    return None


def learned_curves(project: Project) -> dict[str, Curve]:
    """For each column that is read through ramps, how the average answer moves with it."""
    columns = [pile for pile in by_column(project.network.inputs) if is_one_input(pile)]
    if not (columns and project.network.outputs and len(project.data.training_rows)):
        return {}
    count = np.clip(
        WORK / (POINTS * len(project.weights) * len(columns) + 1), FEWEST_ROWS, MOST_ROWS
    )
    table = project.data.table.iloc[sampled(project.data.training_rows, int(count))]
    rows = project.data.encoding.values(table, project.network.input_features)
    return dict(_learned(project, pile, rows) for pile in columns)


def _learned(project: Project, pile: Pile, rows: Floats) -> tuple[str, Curve]:
    from neuropad.engine.kernels.evaluate import outputs  # loads Numba

    network, scaling = project.network, project.scaling
    features = [n.feature for n in pile if n.feature and n.feature.kind in OF_THE_NUMBER]
    coding = project.data.encoding[features[0].column]
    span = coding.treatment.knots[0], coding.treatment.knots[-1]
    inputs = np.tile(rows, (POINTS, 1))
    for feature in features:
        place = network.input_features.index(feature)
        inputs[:, place] = _along(coding, feature, span).repeat(len(rows))
    given = outputs(network, project.weights, scaling.scaled(network.inputs, inputs))
    given = scaling.unscaled(network.outputs, given).reshape(POINTS, len(rows), -1).mean(axis=1)
    most = int(np.ptp(given, axis=0).argmax())
    answer = network.output_features[most]
    what = f"chance of {answer.label}" if answer.is_flag else answer.label
    low, high = (number(float(end(given[:, most])), 3) for end in (np.min, np.max))
    words = f"The average {what}, between {low} and {high}, as {_runs(coding, span)}"
    return coding.column.name, Curve(given[:, most], words)


def _along(coding: Coding, feature: Feature, span: Pair) -> Floats:
    numbers, name = np.linspace(*span, POINTS), coding.column.name
    if coding.column.kind is ColumnKind.DATE:
        hours = (numbers - 1970) * HOURS["year"]
        return evaluate(coding.filled[feature], {Variable(name, "date"): hours})
    return evaluate(coding.filled[feature], {Variable(name): numbers})


def _runs(coding: Coding, span: Pair) -> str:
    def written(end: float) -> str:
        if coding.column.kind is not ColumnKind.DATE:
            return number(end, 4)
        return str(np.datetime64(round((end - 1970) * HOURS["year"]), "h").astype("datetime64[D]"))

    return "{} runs from {} to {}".format(coding.column.name, *map(written, span))
