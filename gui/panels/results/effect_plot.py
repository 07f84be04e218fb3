"""An effect curve, laid out in the background."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number, percent
from neuropad.engine.base.markers import class_marker
from neuropad.engine.explain.importance import Effect
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Range, space_of
from neuropad.gui.kit.theme import Theme
from neuropad.gui.plotting.figure import Figure, span, whole_percent
from neuropad.gui.plotting.layers import Layer, Marks, Strokes, joined
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.shading import class_inks, named, rgb

T = TypeVar("T")
MOST_CLASSES = 6  # that are drawn together
FEW_VALUES = 12  # so few get a dot each
FAINT = 0.4  # the share of the ink in a band's colour


def effect_figure(project: Project, found: Effect, answer: int, colours: Theme) -> Figure:
    """The chosen class or target has a band for its rows. A few other classes go beside it."""
    name, classes = found.column, project.predictor.classes
    dimension = space_of(project.data).dimensions[name]
    if dimension.names:  # they go down the side, where there is room to name them, highest on top
        order = np.argsort(found.mean[:, answer], kind="stable")
        labels = [found.values.iloc[place] or "(empty)" for place in order]
        found = replace(found, mean=found.mean[order], low=found.low[order], high=found.high[order])
        across = np.arange(len(labels), dtype=np.float64)
    else:
        labels, across = [], dimension.places(found.values.to_frame(name))
    if not len(across):
        return Figure(message=f"No training row has a value for “{name}”.")
    together = 2 < len(classes) <= MOST_CLASSES
    inks = dict(enumerate(class_inks(len(classes), colours)))
    inks = inks if together else {answer: inks.get(answer, colours.positive)}
    markers = {place: class_marker(place, len(classes)) if together else 0 for place in inks}

    def turned(column: T, answers: T) -> tuple[T, T]:
        return (answers, column) if labels else (column, answers)

    def points(answers: Floats) -> Floats:
        return np.column_stack(turned(across, answers))

    faint = named(FAINT * rgb(inks[answer]) + (1 - FAINT) * rgb(colours.panel))
    edges = [points(each[:, answer]) for each in (found.low, found.high)]
    layers: list[Layer] = (
        [Strokes(np.stack(edges, axis=1), faint, 5)]
        if labels
        else [Strokes(joined(edge), faint) for edge in edges]
    )
    for place, ink in inks.items():
        line = points(found.mean[:, place])
        if not labels:
            layers.append(Strokes(joined(line), ink, 2.4 if place == answer else 1.3))
        if together or len(line) <= FEW_VALUES:
            step = 1 if labels else len(line) // FEW_VALUES + 1
            layers.append(Marks(line[::step], (("dot", ink, markers[place]),), 4.5))
    legend = [
        Entry(
            classes[place] if together else "average over rows",
            ink,
            "dot" if labels or together else "line",
            marker=markers[place],
        )
        for place, ink in inks.items()
    ]
    title = f"Probability of {classes[answer]}" if classes else project.predictor.targets[answer]

    def describe(point: int) -> str:
        value = labels[point] if labels else dimension.words(across[point])
        mean = found.mean[point, answer]
        return f"{name}: {value}\n{title}: {percent(mean) if classes else number(mean)}"

    return Figure(
        axes=turned(name, "Probability" if together else title),
        limits=turned(
            (-0.5, len(labels) - 0.5) if labels else span(across),
            _heights(project, found, answer, together),
        ),
        layers=layers,
        legend=[*legend, Entry("8 rows in 10", faint)],
        y_names=labels,
        wordings=turned(
            dimension.words if dimension.is_calendar else None, whole_percent if classes else None
        ),
        places=points(found.mean[:, answer]),
        describe=describe,
    )


def _heights(project: Project, found: Effect, answer: int, together: bool) -> Range:
    """Much the same for every column, so that a weak effect looks weak."""
    encoding = project.data.encoding
    features = encoding.outputs if encoding.classes else project.network.output_features
    summary = encoding.summaries[features[answer]]
    if encoding.classes:
        usual = [0.0, 1.0 if together else min(max(4 * summary.mean, 0.1), 1.0)]
    else:
        reach = 2 * summary.spread
        usual = [max(summary.mean - reach, summary.low), min(summary.mean + reach, summary.high)]
    drawn = (each[:, answer] for each in (found.low, found.mean, found.high))
    return span(np.concatenate([usual, *drawn]))
