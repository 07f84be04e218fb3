"""The curves of a run, and of attempts beside it, laid out for the loss plot.

A solid line is always for training rows, and a dashed one for rows that the run did not learn from.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import floor, inf, log10

import numpy as np
from PySide6.QtGui import QPainter

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import percent
from neuropad.engine.evaluation.present_loss import loss_text
from neuropad.engine.pictures.ticks import round_up
from neuropad.engine.project.attempt import Attempt
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Range
from neuropad.engine.training.run import Run
from neuropad.gui.kit.theme import Theme
from neuropad.gui.plotting.layers import Layer, Marks, Strokes, ToPixels, joined
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.session.attempts import Overlay

SMALLEST = 1e-16  # a loss of 0 has no place on a log scale
BAND = 3  # pixels; of the points in each band, only the lowest and highest are drawn
DASH, GAP = 5.0, 3.0  # pixels
FARTHEST = 3_000  # pixels; a loss that has run away must not be cut into endless dashes
ENDS = (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)  # of an axis, times a power of ten
HEADROOM, LOG_HEADROOM = 1.25, 10  # an attempt's loss leaves the plot at this many starts
LEAP = 10  # an untrained loss of so many times the rest is left off the top
THIS_RUN = "this run"


@dataclass(frozen=True, eq=False)
class Curve:
    run: str  # its name, or nothing if it is the only run
    rows: str
    colour: str
    epochs: Ints
    values: Floats
    kept_epoch: int | None = None

    def at(self, epoch: int) -> float | None:
        return (
            float(np.interp(epoch, self.epochs, self.values)) if epoch <= self.epochs[-1] else None
        )


class Dashes(Strokes):
    """One dashed line. Qt would start its pattern again in each of the short segments."""

    def paint(self, painter: QPainter, to_pixels: ToPixels) -> None:
        corners = to_pixels(np.vstack([self.segments[:, 0], self.segments[-1, 1]]))
        corners[:, 1] = corners[:, 1].clip(-FARTHEST, FARTHEST)
        along = np.append(0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum())
        starts = np.arange(0, along[-1], DASH + GAP)
        cuts = np.union1d(along, np.minimum([starts, starts + DASH], along[-1]))
        places = np.column_stack([np.interp(cuts, along, each) for each in corners.T])
        inked = (cuts[:-1] + cuts[1:]) / 2 % (DASH + GAP) < DASH
        Strokes(joined(places)[inked], self.colour, self.width).paint(painter, lambda at: at)


def curves_of(
    project: Project, overlays: Sequence[Overlay], accuracy: bool, colours: Theme
) -> list[Curve]:
    """Beside attempts, a colour stands for a run, and validation rows are left out."""
    history = project.run.history
    inks = {"training": colours.text, "test": colours.good, "validation": colours.negative}
    wanted = [("", rows, ink, history) for rows, ink in inks.items()]
    if overlays:
        runs = [(each.name, each.colour, each.project.tested.run.history) for each in overlays]
        if not any(each.repeats(project) for each in overlays):
            runs.insert(0, (THIS_RUN, colours.text, history))
        wanted = [
            (name, rows, ink, run) for name, ink, run in runs for rows in ("training", "test")
        ]
    measure = "accuracy" if accuracy else "loss"
    return [
        Curve(name, rows, ink, run.epochs, values, run.kept_epoch)
        for name, rows, ink, run in wanted
        if len(values := getattr(run, f"{rows}_{measure}", np.zeros(0)))
    ]


def heights(values: Floats, log: bool) -> Floats:
    return np.log10(np.maximum(values, SMALLEST)) if log else values


def epoch_limits(last: int) -> Range:
    """They grow in steps, as all limits here do, so that the axes stand still between frames."""
    return 0.0, round_up(max(10, last), ENDS)


def log_limits(low: float, high: float) -> Range:
    bottom, top = (log10(max(each, SMALLEST)) for each in (low, high))
    steps = 8 if top - bottom < 1 else 2  # to each power of ten
    return _roomy(floor(steps * bottom) / steps, floor(8 * top + 1) / 8)


def limits_of(curves: Sequence[Curve], accuracy: bool, log: bool) -> tuple[Range, Range]:
    def highest(curve: Curve) -> float:
        leaps = len(curve.values) > 1 and curve.values[0] > LEAP * curve.values[1:].max()
        if (leaps or curve.kept_epoch is not None) and not (curve.run or log):
            return float(curve.values[1:].max())  # the untrained loss would flatten all the rest
        is_attempt, room = curve.run not in ("", THIS_RUN), LOG_HEADROOM if log else HEADROOM
        return float(min(curve.values.max(), room * curve.values[0] if is_attempt else inf))

    across = epoch_limits(max(int(curve.epochs[-1]) for curve in curves))
    low, high = min(float(curve.values.min()) for curve in curves), max(map(highest, curves))
    if accuracy:
        return across, _roomy(min(floor(5 * low) / 5, 0.8), 1.0)
    if log:
        return across, log_limits(low, high)
    top = round_up(high or 1.0, ENDS)
    # Once there are runs or a best epoch to tell apart, the empty foot of the plot is cut off.
    is_close = bool(curves[0].run) or curves[0].kept_epoch is not None
    return across, _roomy(min(floor(20 * low / top), 18) * top / 20 * is_close, top)


def _roomy(bottom: float, top: float) -> Range:
    room = 0.025 * (top - bottom)
    return bottom - room, top + room


def curve_layers(curves: Sequence[Curve], log: bool, epochs_per_pixel: float) -> list[Layer]:
    lines: list[Layer] = []
    rings: list[Layer] = []
    for curve in reversed(curves):  # the present run is on top
        points = np.column_stack([curve.epochs, heights(curve.values, log)])
        places = points[
            outline((curve.epochs / (BAND * epochs_per_pixel)).astype(np.int64), curve.values)
        ]
        places = places if len(places) > 1 else np.vstack([places, places + np.array([0.03, 0])])
        style = Strokes if curve.rows == "training" else Dashes
        lines.append(style(joined(places), curve.colour, 1.5))
        if curve.kept_epoch is not None:
            rings.append(
                Marks(points[curve.epochs == curve.kept_epoch], (("ring", curve.colour),), 4.5)
            )
    return lines + rings


def outline(bands: Ints, values: Floats) -> Ints:
    """Which points keep a curve's look: its ends, and the extremes of each band."""
    order = np.lexsort((values, bands))
    changes = np.flatnonzero(np.diff(bands))
    ends = [0, len(values) - 1]
    return np.unique(np.concatenate([ends, order[ends], order[changes], order[changes + 1]]))


def uprights(epochs: Iterable[float], limits: Range) -> Floats:
    return np.array([[(epoch, end) for end in limits] for epoch in epochs], np.float64)


def legend_of(
    curves: Sequence[Curve], overlays: Sequence[Overlay], run: Run, colours: Theme
) -> list[Entry]:
    styles = {
        c.rows: Entry(
            c.rows,
            colours.muted if overlays else c.colour,
            "line" if c.rows == "training" else "dash",
        )
        for c in curves
    }
    entries = [Entry(THIS_RUN, colours.text, "box")] * (curves[0].run == THIS_RUN)
    entries += [
        Entry(f"{each.name}: {_score(each.attempt)}", each.colour, "box") for each in overlays
    ]
    entries += styles.values()
    if overlays and any(curve.kept_epoch is not None for curve in curves):
        entries.append(Entry("epoch kept", colours.muted, "ring"))
    elif (kept := run.history.kept_epoch) is not None:
        why = "early stopping " if len(run.history.validation_loss) else ""
        entries.append(Entry(f"{why}kept epoch {kept:,}", colours.muted, "ring"))
    return entries


def _score(attempt: Attempt[Project]) -> str:
    return "diverged" if attempt.project.run.divergence else attempt.score.headline


def describe_epoch(curves: Sequence[Curve], epoch: int, accuracy: bool) -> list[str]:
    runs: dict[str, list[str]] = {}
    for curve in curves:
        if (value := curve.at(epoch)) is not None:
            text = percent(value) if accuracy else loss_text(value)
            runs.setdefault(curve.run, []).append(f"{curve.rows}{' ' if curve.run else ': '}{text}")
    lines = runs.pop("", []) + [f"{name}: {', '.join(parts)}" for name, parts in runs.items()]
    return [f"Epoch {epoch:,}", *lines]
