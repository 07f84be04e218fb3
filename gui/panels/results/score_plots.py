"""The ROC curve, and predictions against the truth, laid out in the background."""

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import decimal, number
from neuropad.engine.base.sampling import sampled
from neuropad.engine.evaluation.metrics import ClassScores, NumberScores, Roc
from neuropad.engine.evaluation.verdict import Judgement
from neuropad.engine.project.ranges import Bounds
from neuropad.engine.surfaces.axes import MAX_POINTS, Range
from neuropad.gui.kit.theme import Theme
from neuropad.gui.plotting.figure import Figure, span, whole_percent
from neuropad.gui.plotting.layers import (
    Layer,
    Marks,
    Strokes,
    Style,
    class_curve,
    class_styles,
    joined,
)
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.ranges import range_bars, range_entry
from neuropad.gui.plotting.shading import MAX_LISTED

CURVE_POINTS = 300


def roc_figure(judgement: Judgement, colours: Theme) -> Figure:
    scores, linear = judgement.test or judgement.training, judgement.linear
    assert isinstance(scores, ClassScores)
    if not scores.rocs:
        return Figure(message="An ROC curve needs rows of two classes, and these are all of one.")
    layers: list[Layer] = [diagonal((0, 1), colours)]
    if len(judgement.classes) > 2:
        count = len(judgement.classes)
        legend, styles = [], class_styles(count, colours)
        for place, roc in list(scores.rocs.items())[:MAX_LISTED]:
            shape, ink, marker = styles[place]
            layers += class_curve(_corners(roc), place, count, colours, 1.5)
            legend.append(Entry(judgement.classes[place], ink, shape, marker=marker))
        axes = ("False positive rate, class against rest", "Recall")
        return Figure(axes, layers=layers, legend=legend, wordings=(whole_percent, whole_percent))

    roc, legend = scores.rocs[scores.positive], [Entry("network", colours.positive)]
    if isinstance(linear, ClassScores):
        layers.append(Strokes(joined(_corners(linear.rocs[scores.positive])), colours.muted))
        legend.append(Entry("linear", colours.muted))
    place = roc.place(judgement.cutoff)
    here = np.array([[roc.false_positive_rate[place], roc.recall[place]]])
    layers.append(Strokes(joined(_corners(roc)), colours.positive, 2))
    layers.append(Marks(here, (("dot", colours.text),), 4.5))
    words = (
        f"Recall {here[0, 1]:.1%}\nFalse positive rate {here[0, 0]:.1%}\nAUC {decimal(roc.area)}"
    )
    return Figure(
        ("False positive rate (ROC)", "Recall"),
        layers=layers,
        legend=[
            *legend,
            Entry("chance", colours.muted, "dash"),
            Entry("cut-off", colours.text, "dot"),
        ],
        wordings=(whole_percent, whole_percent),
        places=here,
        describe=lambda _: words,
    )


def prediction_figure(
    judgement: Judgement, target: int, colours: Theme, bounds: Bounds | None
) -> Figure:
    """Predicted against actual."""
    dots = _Dots(judgement, target, colours, bounds)
    places = np.column_stack([dots.actual, dots.predicted])
    both, key = span(places), dots.key(judgement.rows_name if judgement.test else "training row")
    axes = (f"Actual {judgement.targets[target]}", "Predicted")
    return dots.figure(axes, places, (both, both), [], diagonal(both, colours), key)


def residual_figure(
    judgement: Judgement, target: int, colours: Theme, bounds: Bounds | None
) -> Figure:
    """Residuals against predicted, each in front of its range."""
    dots = _Dots(judgement, target, colours, bounds)
    predicted, missed = dots.predicted, dots.actual - dots.predicted
    across, heights, behind = span(predicted), missed, list[Layer]()
    key = dots.key(judgement.rows_name if judgement.test else "training row")
    if dots.bounds:
        ends = np.array([dots.bounds.low, dots.bounds.high]) - predicted
        heights, behind = (
            np.append(missed, ends),
            [range_bars(predicted, ends[0], ends[1], colours)],
        )
        key = [range_entry(dots.bounds, colours), Entry("outside it", colours.negative, "dot")]
    level = Strokes(np.array([[[across[0], 0], [across[1], 0]]]), colours.muted, dashed=True)
    axes, places = (f"Predicted {judgement.targets[target]}", "Residual"), (predicted, missed)
    limits = (across, span(np.append(heights, -heights)))
    return dots.figure(axes, np.column_stack(places), limits, behind, level, key)


class _Dots:
    """The judged rows, or a sample of many. Those outside their range are marked."""

    def __init__(
        self, judgement: Judgement, target: int, colours: Theme, bounds: Bounds | None
    ) -> None:
        scores = judgement.test or judgement.training
        assert isinstance(scores, NumberScores)
        shown = sampled(np.arange(len(scores.actual)), MAX_POINTS)
        self.actual, self.predicted = scores.actual[shown, target], scores.predicted[shown, target]
        self.bounds = bounds and Bounds(bounds.name, bounds.low[shown], bounds.high[shown])
        self._rows, self._count, self._colours = judgement.rows[shown], len(scores.actual), colours

    def key(self, kind: str) -> list[Entry]:
        colours = self._colours
        key = [Entry(kind, colours.positive, "dot"), Entry("perfect", colours.muted, "dash")]
        if len(self._rows) < self._count:
            key.append(Entry(f"{len(self._rows):,} of {self._count:,}", shape="text"))
        return key

    def figure(
        self,
        axes: tuple[str, str],
        places: Floats,
        limits: tuple[Range, Range],
        behind: list[Layer],
        line: Layer,
        key: list[Entry],
    ) -> Figure:
        styles: tuple[Style, ...] = ("dot", self._colours.positive), ("dot", self._colours.negative)
        outside = self.bounds.misses(self.actual).astype(np.int64) if self.bounds and behind else 0
        dots = Marks(places, styles, 3.4 if len(places) < 300 else 2.4, outside)
        layers = [*behind, dots, line]
        return Figure(axes, limits, layers, key, places=places, describe=self._say, rows=self._rows)

    def _say(self, point: int) -> str:
        actual, predicted = self.actual[point], self.predicted[point]
        said = (number(each, 4) for each in (actual, predicted, actual - predicted))
        words = "actual: {}\npredicted: {}\nresidual: {}".format(*said)
        if bounds := self.bounds:
            words += f"\n{bounds.words(point)}"
        return f"Row {self._rows[point] + 1:,}\n{words}"


def diagonal(ends: Range, colours: Theme) -> Layer:
    return Strokes(np.array([[[end, end] for end in ends]], float), colours.muted, dashed=True)


def _corners(roc: Roc) -> Floats:
    kept = np.unique(np.linspace(0, len(roc.cutoffs) - 1, CURVE_POINTS).round().astype(int))
    return np.column_stack([roc.false_positive_rate[kept], roc.recall[kept]])
