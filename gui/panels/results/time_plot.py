"""Actual and predicted values against time."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import number
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.evaluation.last_season import DAY, YEAR, is_dated
from neuropad.engine.evaluation.metrics import ClassScores
from neuropad.engine.evaluation.verdict import Judgement
from neuropad.engine.project.ranges import Bounds
from neuropad.gui.kit.theme import Theme
from neuropad.gui.plotting.figure import Figure, span, whole_percent
from neuropad.gui.plotting.layers import Layer, Marks, Strokes, joined
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.ranges import range_bars, range_entry

MOST_POINTS = 400
FEW_POINTS = 40  # so few are marked, or one alone would not show
# Up to so many days, the axis has this unit and its ticks this form.
SCALES = (
    (2, DAY / 24, "%H:%M"),
    (370, DAY, "%d %b"),
    (2200, DAY, "%b %Y"),
    (np.inf, YEAR, "%Y"),
)


def time_figure(
    data: Dataset, judgement: Judgement, target: int, colours: Theme, bounds: Bounds | None
) -> Figure:
    """Rows of one time, or of times too close to tell apart, are averaged."""
    scores = judgement.test or judgement.training
    if isinstance(scores, ClassScores):
        name, wording = f"Share of {judgement.classes[scores.positive]}", whole_percent
        lines = [scores.actual == scores.positive, scores.probabilities[:, scores.positive]]
    else:
        name, wording = judgement.targets[target], None
        lines = [scores.actual[:, target], scores.predicted[:, target]]
    times, title, when = _axis(data, data.times[judgement.rows])
    moments, places = np.unique(times, return_inverse=True)
    most = MOST_POINTS if wording is None else int(np.clip(len(times) / 30, 1, FEW_POINTS))
    places //= -(-len(moments) // most)
    places = _without_thin_ends(places)
    counts = np.bincount(places)
    across, actual, predicted = (np.bincount(places, each) / counts for each in (times, *lines))
    is_averaged, written = bool(counts.max() > 1), wording or (lambda value: number(value, 4))

    layers: list[Layer] = []
    key = [Entry("actual", colours.text), Entry("predicted", colours.positive)]
    heights = np.append(actual, predicted)
    if bounds and not is_averaged:  # the range of a row is not that of an average
        layers.append(range_bars(times, bounds.low, bounds.high, colours))
        heights = np.concatenate([heights, bounds.low, bounds.high])
        key.append(range_entry(bounds, colours))
    for line, ink, width in ((actual, colours.text, 1.0), (predicted, colours.positive, 1.5)):
        points = np.column_stack([across, line])
        layers.append(Strokes(joined(points), ink, width))
        layers += [Marks(points, (("dot", ink),), 2.6)] * (len(points) <= FEW_POINTS)
    if is_averaged:
        key.append(Entry(f"means of {np.median(counts):,.0f} rows", shape="text"))

    def describe(point: int) -> str:
        at = point % len(across)
        said = f"actual: {written(actual[at])}\npredicted: {written(predicted[at])}"
        return f"{when(across[at], True)}\n{said}"

    return Figure(
        (title, name),
        (span(across), span(heights)),
        layers,
        key,
        wordings=(lambda place: when(place, False), wording),
        places=np.column_stack([np.tile(across, 2), np.append(actual, predicted)]),
        describe=describe,
        rows=None if is_averaged else np.tile(judgement.rows[np.argsort(places)], 2),
    )


def _without_thin_ends(places: Ints) -> Ints:
    """A period that has only begun joins its neighbour, or January would pass for a bad year."""
    counts = np.bincount(places)
    if len(counts) < 3:
        return places
    first, last = (int(counts[end] < np.median(counts) / 2) for end in (0, -1))
    return np.asarray(places.clip(first, len(counts) - 1 - last) - first)


def _axis(data: Dataset, times: Floats) -> tuple[Floats, str, Callable[[float, bool], str]]:
    """Places whose round numbers are round times, a title, and how to write one, fully or not."""
    if not is_dated(data):
        places = times + (not data.rule.time)
        return places, data.rule.time or "Row", lambda place, _: f"{round(place, 2):.10g}"
    days = np.ptp(times) / DAY
    unit, brief = next((unit, form) for most, unit, form in SCALES if days <= most)
    # Years are counted from the year 0, and a tick falls safely inside its own.
    origin = 20 * DAY - 1970 * YEAR if unit == YEAR else times.min() // DAY * DAY

    def when(place: float, fully: bool) -> str:
        moment = pd.Timestamp(round(origin + place * unit), unit="s")
        full = "%d %b %Y" if days > 3 else "%d %b %Y %H:%M"
        return moment.strftime(full if fully else brief).removeprefix("0" * ("%d" in brief))

    first, last = (pd.Timestamp(round(each), unit="s").year for each in (times.min(), times.max()))
    years = f", {first}" + f" to {last}" * (last > first)
    return (times - origin) / unit, data.rule.time + years * ("%Y" not in brief), when
