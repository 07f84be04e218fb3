"""The loss curve and the decision surface, as pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.colours import (
    GREEN,
    GRID,
    INK,
    MUTED,
    NEGATIVE,
    PAPER,
    POSITIVE,
    RULE,
    VIOLET,
    class_colour,
)
from neuropad.engine.evaluation.present_loss import loss_text
from neuropad.engine.pictures.fonts import width_of
from neuropad.engine.pictures.shapes import (
    Box,
    Line,
    Picture,
    Shape,
    Text,
    channels,
    line,
    one_line,
)
from neuropad.engine.pictures.ticks import round_ticks, tick_text
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Dimension, Range, padded
from neuropad.engine.surfaces.slices import Grid, affordable_side, slice_of
from neuropad.engine.surfaces.surface import Surface
from neuropad.engine.training.history import History

CURVES = {"training": INK, "validation": VIOLET, "test": GREEN}
MOST_POINTS = 600
LEFT, TOP, RIGHT, BOTTOM = 58, 30, 14, 42


@dataclass(frozen=True)
class _Axes:
    width: float
    height: float
    limits: tuple[Range, Range]

    def at(self, places: Floats) -> Floats:
        lows, highs = np.array(self.limits).T
        shares = np.clip((places - lows) / (highs - lows), 0, 1)
        sizes = (self.width - LEFT - RIGHT, TOP + BOTTOM - self.height)
        return np.asarray(shares * sizes + (LEFT, self.height - BOTTOM))

    def area(self, image: Image.Image | None = None) -> Box:
        (left, low), (right, high) = self.at(np.array(self.limits).T).tolist()
        middle = (left + right) / 2, (low + high) / 2
        return Box(*middle, right - left, low - high, edge=RULE, image=image)

    def labels(
        self,
        names: Sequence[str],
        ticks: Sequence[dict[float, str]],
        legend: Sequence[tuple[str, str]],
    ) -> list[Shape]:
        (left, _), (low, _) = self.limits
        shapes: list[Shape] = [
            Text(self.area().x, self.height - 10, one_line(names[0]), 12, MUTED),
            title := Text(4, 12, one_line(names[1], 22), 12, MUTED, "start"),
        ]
        for value, words in ticks[0].items():
            x, y = self.at(np.array([value, low]))
            shapes.append(Text(x, y + 13, words, 11, MUTED))
        for value, words in ticks[1].items():
            x, y = self.at(np.array([left, value]))
            shapes.append(Text(x - 6, y, words, 11, MUTED, "end"))
        x = self.width - RIGHT
        for words, colour in reversed(legend):
            text = Text(x, 12, one_line(words, 16), 11, INK, "end")
            x -= width_of(text) + 24
            if x < width_of(title):
                break
            shapes += [text, Box(x + 15, 12, 9, 9, 4.5, colour, colour)]
        return shapes


def loss_chart(history: History, width: float, height: float, until: int | None = None) -> Picture:
    """The axes fit the whole run, even if the curves are drawn only `until` an epoch."""
    curves = {name: curve for name in CURVES if len(curve := getattr(history, f"{name}_loss"))}
    highest = max(float(curve.max()) for curve in curves.values())
    axes = _Axes(width, height, ((0, max(int(history.epochs[-1]), 1)), (0, 1.05 * highest or 1)))
    ticks = [_ticks(axes.limits[0], whole=True), {v: loss_text(v) for v in _ticks(axes.limits[1])}]
    shapes: list[Shape] = [
        Line(axes.at(np.array([(0, value), (axes.limits[0][1], value)])), GRID)
        for value in ticks[1]
    ]
    shown = history.epochs <= (history.epochs[-1] if until is None else until)
    for name, curve in curves.items():
        points = axes.at(np.column_stack([history.epochs, curve])[shown])
        x, y = points[-1]
        colour = CURVES[name]
        shapes += [
            line(*points, (x, y), colour=colour, width=1.6),
            Box(x, y, 5, 5, 2.5, colour, colour),
        ]
        for x, y in points[history.epochs[shown] == history.kept_epoch]:
            shapes.append(Box(x, y, 8, 8, 4, PAPER, colour, 1.5))
    shapes += axes.labels(("epoch", "loss"), ticks, [(name, CURVES[name]) for name in curves])
    return Picture(width, height, shapes, "The loss at each epoch")


def surface_grid(project: Project) -> Grid | None:
    """Over the two most telling columns, or the only one. None where a picture would be empty."""
    cut = slice_of(project, 2)
    if not cut.axes:
        return None
    return Grid(cut, cut.limits, affordable_side(project.network, len(cut.axes), 120))


def surface_chart(surface: Surface, width: float, height: float, with_rows: bool) -> Picture:
    """For pictures made of pixels. Other columns are held at their usual values."""
    assert surface.estimates is not None
    along, classes = surface.slice.axes, surface.classes
    legend = [(name, class_colour(place)) for place, name in enumerate(classes)]
    names, ticks = [axis.name for axis in along], [_axis_ticks(axis) for axis in along]
    places, truth = surface.points.places, surface.truth
    low, high = surface.shading_range if not classes else (0, 1)

    def shade(values: Floats) -> Floats:
        signed = np.clip(2 * (values[..., None] - low) / (high - low or 1) - 1, -1, 1)
        ends = np.where(signed < 0, channels(NEGATIVE), channels(POSITIVE))
        return np.asarray(255 + np.abs(signed) * (ends - 255))

    if len(along) == 1:
        up = (-0.05, 1.05) if classes else padded(*surface.target_range, 0.1)
        axes = _Axes(width, height, (along[0].limits, up))
        names.append("probability" if classes else surface.target_name)
        ticks.append(_ticks(up))
        places = np.column_stack([places, truth > 0 if classes else truth])
        shapes: list[Shape] = [axes.area()]
        for place, curve in enumerate(surface.estimates.T):
            points = axes.at(np.column_stack([surface.grid.places, curve]))
            shapes.append(Line(points, class_colour(place) if classes else POSITIVE, 2.5))
    else:
        axes = _Axes(width, height, (along[0].limits, along[1].limits))
        if surface.scores is None:
            colours = shade(surface.estimates[..., 0])
            legend = [(f"low {surface.target_name}", NEGATIVE), ("high", POSITIVE)]
        else:
            palette = np.array([channels(colour) for _, colour in legend])
            sure = surface.certainty[..., None]
            colours = 255 + sure * (palette[surface.scores.argmax(axis=-1)] - 255)
        paler = (255 + 0.55 * (colours - 255)).astype(np.uint8)
        shapes = [axes.area(Image.fromarray(np.rot90(paler)))]

    shown = slice(0, len(places) if with_rows else 0, 1 + len(places) // MOST_POINTS)
    for (x, y), value in zip(axes.at(places[shown]).tolist(), truth[shown], strict=True):
        own = "#" + bytes(shade(np.array(value)).astype(np.uint8)).hex()
        fill, edge = (class_colour(int(value)), PAPER) if classes else (own, MUTED)
        shapes.append(Box(x, y, 7, 7, 3.5, fill, edge, 0.6))
    return Picture(width, height, shapes + axes.labels(names, ticks, legend))


def _ticks(limits: Range, whole: bool = False) -> dict[float, str]:
    values = round_ticks(*limits, 5, whole)
    return {value: tick_text(value, (limits[1] - limits[0]) / 10) for value in values}


def _axis_ticks(axis: Dimension) -> dict[float, str]:
    if axis.names:
        places = range(0, len(axis.names), 1 + len(axis.names) // 6)
        return {place: axis.names[place][:8] for place in places}
    ticks = _ticks(axis.limits)
    if axis.is_calendar:
        return {place: axis.words(place)[:7] for place in ticks}
    return ticks
