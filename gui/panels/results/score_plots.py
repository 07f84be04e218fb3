"""The ROC curve, and predictions against the truth, laid out in the background."""

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import decimal, number
from neuropad.engine.base.sampling import sampled
from neuropad.engine.evaluation.metrics import ClassScores, NumberScores, Roc
from neuropad.engine.evaluation.verdict import Judgement
from neuropad.engine.surfaces.axes import MAX_POINTS, Range
from neuropad.gui.kit.theme import Theme
from neuropad.gui.plotting.figure import Figure, span, whole_percent
from neuropad.gui.plotting.layers import Layer, Marks, Strokes, class_curve, class_styles, joined
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.shading import MAX_LISTED

CURVE_POINTS = 300


def roc_figure(judgement: Judgement, colours: Theme) -> Figure:
    scores, linear = judgement.test or judgement.training, judgement.linear
    assert isinstance(scores, ClassScores)
    if not scores.rocs:
        return Figure(message="An ROC curve needs rows of two classes, and these are all of one.")
    layers: list[Layer] = [_diagonal((0, 1), colours)]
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


def miss_figures(judgement: Judgement, target: int, colours: Theme) -> tuple[Figure, Figure]:
    """Predicted against actual, and residuals against predicted."""
    scores, name = judgement.test or judgement.training, judgement.targets[target]
    assert isinstance(scores, NumberScores)
    shown = sampled(np.arange(len(scores.actual)), MAX_POINTS)
    actual, predicted = scores.actual[shown, target], scores.predicted[shown, target]
    rows, missed = judgement.rows[shown], actual - predicted
    kind = judgement.rows_name if judgement.test else "training row"
    key = [Entry(kind, colours.positive, "dot"), Entry("perfect", colours.muted, "dash")]
    if len(shown) < len(scores.actual):
        key.append(Entry(f"{len(shown):,} of {len(scores.actual):,}", shape="text"))

    def describe(point: int) -> str:
        said = (number(each[point], 4) for each in (actual, predicted, missed))
        return "Row {:,}\nactual: {}\npredicted: {}\nresidual: {}".format(rows[point] + 1, *said)

    def figure(axes: tuple[str, str], places: Floats, x: Range, y: Range, line: Layer) -> Figure:
        dots = Marks(places, (("dot", colours.positive),), 3.4 if len(places) < 700 else 2.4)
        return Figure(axes, (x, y), [dots, line], key, places=places, describe=describe, rows=rows)

    both, across = span(np.append(actual, predicted)), span(predicted)
    level = Strokes(np.array([[[across[0], 0], [across[1], 0]]]), colours.muted, dashed=True)
    against, residuals = np.column_stack([actual, predicted]), np.column_stack([predicted, missed])
    reach = span(np.append(missed, -missed))
    return (
        figure((f"Actual {name}", "Predicted"), against, both, both, _diagonal(both, colours)),
        figure((f"Predicted {name}", "Residual"), residuals, across, reach, level),
    )


def _diagonal(ends: Range, colours: Theme) -> Layer:
    return Strokes(np.array([[[end, end] for end in ends]], float), colours.muted, dashed=True)


def _corners(roc: Roc) -> Floats:
    kept = np.unique(np.linspace(0, len(roc.cutoffs) - 1, CURVE_POINTS).round().astype(int))
    return np.column_stack([roc.false_positive_rate[kept], roc.recall[kept]])
