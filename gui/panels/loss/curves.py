"""A run's curves laid out for the loss plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, log10

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import number
from neuropad.engine.pictures.ticks import round_up
from neuropad.engine.surfaces.axes import Range
from neuropad.engine.training.history import History
from neuropad.gui.kit.theme import Theme
from neuropad.gui.plotting.layers import Layer, Strokes, joined
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.shading import class_inks

SMALLEST = 1e-16  # a loss of 0 has no place on a log scale
BAND = 3  # pixels; of the points in each band, only the lowest and highest are drawn
ENDS = (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)  # of an axis, times a power of ten


@dataclass(frozen=True, eq=False)
class Curve:
    label: str
    colour: str
    epochs: Ints
    values: Floats
    opacity: float = 1.0
    score: str = ""  # where a pinned run ended

    def at(self, epoch: int) -> float | None:
        return (
            float(np.interp(epoch, self.epochs, self.values)) if epoch <= self.epochs[-1] else None
        )


@dataclass(frozen=True, eq=False)
class Pinned:
    shape: str
    method: str
    history: History

    @property
    def score(self) -> str:
        run = self.history
        if len(shares := run.test_accuracy if len(run.test_loss) else run.training_accuracy):
            return f"{shares[-1]:.1%} right"
        return f"loss {number((run.test_loss if len(run.test_loss) else run.training_loss)[-1])}"


def pinned_names(pinned: Sequence[Pinned]) -> list[str]:
    """Their shapes, and only as much else as it takes to tell them apart."""
    methods = len({run.method for run in pinned}) > 1
    names = [f"{run.shape}, {run.method}" if methods else run.shape for run in pinned]
    return [
        f"{name} ({names[: place + 1].count(name)})" if name in names[:place] else name
        for place, name in enumerate(names)
    ]


def curves_of(
    history: History, pinned: Sequence[Pinned], accuracy: bool, colours: Theme
) -> list[Curve]:
    """A pinned run shows its test curve, and its training curve faintly."""
    measure = "accuracy" if accuracy else "loss"
    inks = {"training": colours.text, "test": colours.good, "validation": colours.negative}
    spare = (colours.positive, *class_inks(8, colours)[3:])
    wanted = [(rows, ink, history, rows, 1.0, "") for rows, ink in inks.items()]
    for place, (name, pin) in enumerate(zip(pinned_names(pinned), pinned, strict=True)):
        ink, tested = spare[place % len(spare)], len(pin.history.test_loss) > 0
        wanted.append((name, ink, pin.history, "test" if tested else "training", 1.0, pin.score))
        wanted += [("", ink, pin.history, "training", 0.35, "")] * tested
    return [
        Curve(label, ink, run.epochs, values, opacity, score)
        for label, ink, run, rows, opacity, score in wanted
        if len(values := getattr(run, f"{rows}_{measure}", np.zeros(0)))
    ]


def heights(values: Floats, log: bool) -> Floats:
    return np.log10(np.maximum(values, SMALLEST)) if log else values


def limits_of(curves: Sequence[Curve], accuracy: bool, log: bool) -> tuple[Range, Range]:
    """They grow in steps, so that the axes stand still from one frame to the next."""
    across = (0.0, round_up(max(10, *(int(curve.epochs[-1]) for curve in curves)), ENDS))
    low = min(float(curve.values.min()) for curve in curves)
    high = max(float(curve.values.max()) for curve in curves)
    if accuracy:
        bottom, top = min(floor(5 * low) / 5, 0.8), 1.0
    elif log:
        bottom, top = (log10(max(each, SMALLEST)) for each in (low, high))
        bottom, top = floor(bottom), floor(4 * top + 1) / 4
    else:
        bottom, top = 0.0, round_up(high or 1.0, ENDS)
    room = 0.025 * (top - bottom)
    return across, (bottom - room, top + room)


def curve_layers(curves: Sequence[Curve], log: bool, epochs_per_pixel: float) -> list[Layer]:
    layers: list[Layer] = []
    for curve in sorted(curves, key=lambda each: each.opacity):
        kept = outline((curve.epochs / (BAND * epochs_per_pixel)).astype(np.int64), curve.values)
        places = np.column_stack([curve.epochs[kept], heights(curve.values[kept], log)])
        places = places if len(places) > 1 else np.vstack([places, places + np.array([0.03, 0])])
        layers.append(Strokes(joined(places), curve.colour, 1.5, curve.opacity))
    return layers


def outline(bands: Ints, values: Floats) -> Ints:
    """Which points keep a curve's look: its ends, and the extremes of each band."""
    order = np.lexsort((values, bands))
    changes = np.flatnonzero(np.diff(bands))
    ends = [0, len(values) - 1]
    return np.unique(np.concatenate([ends, order[ends], order[changes], order[changes + 1]]))


def uprights(epochs: Sequence[int], limits: Range) -> Floats:
    return np.array([[(epoch, end) for end in limits] for epoch in epochs], np.float64)


def legend_of(curves: Sequence[Curve]) -> list[Entry]:
    return [
        Entry(f"{curve.label}: {curve.score}" if curve.score else curve.label, curve.colour)
        for curve in curves
        if curve.label
    ]


def describe_epoch(curves: Sequence[Curve], epoch: int, accuracy: bool) -> list[str]:
    lines = [f"Epoch {epoch:,}"]
    for curve in curves:
        if curve.label and (value := curve.at(epoch)) is not None:
            lines.append(f"{curve.label}: {f'{value:.1%}' if accuracy else number(value, 4)}")
    return lines
