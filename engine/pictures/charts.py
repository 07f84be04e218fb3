"""The loss curve, the decision surface and curves of shares, as pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from PIL import Image

from neuropad.engine.base.arrays import Flags, Floats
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
from neuropad.engine.base.markers import OUTLINES, class_marker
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
from neuropad.engine.pictures.ticks import round_ticks, spaced, tick_text
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Direction, Range, padded
from neuropad.engine.surfaces.map_surface import MapSurface, coloured, map_rows
from neuropad.engine.surfaces.row_map import RowMap
from neuropad.engine.surfaces.slices import Grid, affordable_side, slice_of
from neuropad.engine.surfaces.surface import Surface, survey
from neuropad.engine.training.history import History

CURVES = {"training": INK, "validation": VIOLET, "test": GREEN}
MOST_POINTS, MOST_NAMED = 900, 24
FEWEST_OUTLINED = 10  # rows: the outline of fewer could give them away
THIRDS = (NEGATIVE, MUTED, POSITIVE)
LINE = 16
LEFT, TOP, RIGHT, BOTTOM = 58, 30, 14, 42


Key = tuple[str, str, int]  # in a legend: words, a colour and a marker


@dataclass(frozen=True)
class _Axes:
    width: float
    height: float
    limits: tuple[Range, ...]
    top: float = TOP
    left: float = LEFT

    def at(self, places: Floats) -> Floats:
        lows, highs = np.array(self.limits).T
        shares = np.clip((places - lows) / (highs - lows), 0, 1)
        sizes = (self.width - self.left - RIGHT, self.top + BOTTOM - self.height)
        return np.asarray(shares * sizes + (self.left, self.height - BOTTOM))

    def area(self, image: Image.Image | None = None) -> Box:
        (left, low), (right, high) = self.at(np.array(self.limits).T).tolist()
        middle = (left + right) / 2, (low + high) / 2
        return Box(*middle, right - left, low - high, edge=RULE, image=image)

    def labels(self, names: Sequence[str], ticks: Sequence[dict[float, str]]) -> list[Shape]:
        (left, _), (low, _) = self.limits
        shapes: list[Shape] = [
            Text(self.area().x, self.height - 10, one_line(names[0], 52), 12, MUTED),
            _title(names[1], self.top - TOP),
        ]
        for value, words in ticks[0].items():
            x, y = self.at(np.array([value, low]))
            shapes.append(Text(x, y + 13, words, 11, MUTED))
        for value, words in ticks[1].items():
            x, y = self.at(np.array([left, value]))
            shapes.append(Text(x - 6, y, words, 11, MUTED, "end"))
        return shapes

    def tag(self, place: Floats, key: Key) -> list[Shape]:
        """A name and its mark on a plate, inside the area."""
        area, text = self.area(), Text(0, 0, one_line(key[0], 16), 11, INK, "start")
        size = np.array([width_of(text) + 26, 17])
        reach = (np.array([area.width, area.height]) - size) / 2 - 3
        x, y = np.clip(self.at(place) - (area.x, area.y), -reach, reach) + np.array(
            [area.x, area.y]
        )
        left = x - size[0] / 2
        plate = Box(x, y, size[0], size[1], 8, PAPER, RULE)
        return [plate, _mark(left + 10, y, 4, *key[1:]), replace(text, x=left + 19, y=y)]


def _title(words: str, down: float = 0) -> Text:
    return Text(4, 12 + down, one_line(words, 28), 12, MUTED, "start")


def _mark(x: float, y: float, radius: float, fill: str, marker: int, edge: str = PAPER) -> Shape:
    if not marker:
        return Box(x, y, 2 * radius, 2 * radius, radius, fill, edge, 0.6)
    outline = OUTLINES[marker] * radius + (x, y)
    return Line(np.vstack([outline, outline[:1]]), edge, 0.6, fill=fill)


def _legend(keys: Sequence[Key], title: str, width: float) -> tuple[list[Shape], float]:
    """To the right of the upright axis's title, on as many lines as it takes, and the room that
    they need at the top."""
    lines: list[list[tuple[Text, Key]]] = [[]]
    for key in keys:
        text = Text(0, 0, one_line(key[0], 16), 11, INK, "start")
        taken = sum(width_of(each) + 24 for each, _ in [*lines[-1], (text, key)])
        if lines[-1] and taken > width - RIGHT - width_of(_title(title)):
            lines.append([])
        lines[-1].append((text, key))
    shapes: list[Shape] = []
    for down, entries in enumerate(lines):
        x, y = width - RIGHT, 12 + LINE * down
        for text, (_, colour, marker) in reversed(entries):
            x -= width_of(text) + 24
            shapes += [_mark(x + 15, y, 4.5, colour, marker), replace(text, x=x + 24, y=y)]
    return shapes, TOP + LINE * (len(lines) - 1)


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
    shapes += axes.labels(("epoch", "loss"), ticks)
    shapes += _legend([(name, CURVES[name], 0) for name in curves], "loss", width)[0]
    return Picture(width, height, shapes, "The loss at each epoch")


def share_chart(
    curves: Mapping[str, tuple[Floats, str]],
    dots: Floats,
    names: tuple[str, str],
    width: float,
    height: float,
) -> Picture:
    """Named and coloured curves of one share against another. The `dots` lie on top."""
    shapes, top = _legend([(name, c, 0) for name, (_, c) in curves.items()], names[1], width)
    axes = _Axes(width, height, ((-0.02, 1.02), (-0.02, 1.02)), top)
    ticks = {share: f"{share:.0%}" for share in (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)}
    shapes += [Line(axes.at(np.array([(0, share), (1, share)])), GRID) for share in ticks]
    for places, colour in reversed(list(curves.values())):
        points = axes.at(places)
        shapes.append(line(*points, points[-1], colour=colour, width=1.8))
    shapes += [_mark(x, y, 4, INK, 0) for x, y in axes.at(dots).tolist()]
    return Picture(
        width, height, shapes + axes.labels(names, [ticks] * 2), " by ".join(names[::-1])
    )


def surface_grid(project: Project) -> Grid | None:
    """Over the two most telling columns, or the only one. None where a picture would be empty."""
    cut = slice_of(project, 2)
    if not cut.axes or project.data.encoding.is_autoencoder:
        return None
    return Grid(cut.limits, affordable_side(project.network, len(cut.axes), 120), cut)


def surface_chart(
    predictor: Predictor, grid: Grid, width: float, height: float, with_rows: bool
) -> Picture:
    """For pictures made of pixels. A slice that has to hold columns gives way to the map."""
    assert grid.slice
    surface: Surface
    if grid.slice.held:
        rows = map_rows(RowMap(predictor, grid.slice.space))
        surface = coloured(rows, rows.limits_for(width / height), 240)
    else:
        surface = survey(predictor, grid)
    classes, found = surface.classes, surface.painted
    assert found
    keys = [
        (name, class_colour(k), class_marker(k, len(classes))) for k, name in enumerate(classes)
    ]
    along, limits = list(surface.axes), surface.grid.limits
    places, truth = surface.points.places, surface.truth
    is_map, legend = isinstance(surface, MapSurface), keys[:MOST_NAMED]
    if len(along) == 1:
        along.append(Direction("probability" if classes else surface.target_name))
        limits += ((-0.05, 1.05) if classes else padded(*surface.target_range, 0.1),)
        places = np.column_stack([places, truth > 0 if classes else truth])
    elif not classes:
        legend = [
            ("low" if is_map else f"low {surface.target_name}", NEGATIVE, 0),
            ("high", POSITIVE, 0),
        ]
    shapes, top = _legend([] if is_map and classes else legend, along[1].name, width)
    axes = _Axes(width, height, limits, top, RIGHT if is_map and along[1].ticks == () else LEFT)

    if len(surface.axes) == 1:
        assert found.estimates is not None
        shapes.append(axes.area())
        for place, curve in enumerate(found.estimates.T):
            points = axes.at(np.column_stack([surface.grid.places, curve]))
            shapes.append(Line(points, class_colour(place) if classes else POSITIVE, 2.5))
            if len(classes) > 2:
                x, y = points[curve.argmax()]
                shapes.append(_mark(x, y, 5, *keys[place][1:]))
    else:
        colours = _shades(surface, found.values)
        if found.certainty is not None:
            colours = 255 + (found.certainty ** (0.5 if is_map else 1))[..., None] * (colours - 255)
        paler = (255 + (0.4 if is_map else 0.55) * (colours - 255)).astype(np.uint8)
        shapes.append(axes.area(Image.fromarray(np.rot90(paler))))

    inside = surface.in_view if isinstance(surface, MapSurface) else np.ones(len(truth), bool)
    if with_rows:
        shown = np.flatnonzero(inside)[:: 1 + len(places) // MOST_POINTS]
        for (x, y), value in zip(axes.at(places[shown]).tolist(), truth[shown], strict=True):
            style = keys[int(value)][1:] if classes else (_colour(surface, value), 0, MUTED)
            shapes.append(_mark(x, y, 3.5, *style))
    elif is_map:
        shapes += _outlines(surface, inside, axes)
    if isinstance(surface, MapSurface):
        for k, place in islice(zip(*surface.name_places(), strict=True), MOST_NAMED):
            shapes += axes.tag(place, keys[k])
    ticks = [_axis_ticks(*each) for each in zip(along, limits, strict=True)]
    return Picture(width, height, shapes + axes.labels([each.name for each in along], ticks))


def _shades(surface: Surface, values: Floats) -> Floats:
    """For classes' positions or for numbers, with channels from 0 to 255."""
    if surface.classes:
        palette = np.array([channels(class_colour(k)) for k in range(len(surface.classes))])
        return np.asarray(palette[values.astype(np.intp)])
    low, high = surface.shading_range
    signed = np.clip(2 * (values[..., None] - low) / (high - low or 1) - 1, -1, 1)
    ends = np.where(signed < 0, channels(NEGATIVE), channels(POSITIVE))
    return np.asarray(255 + np.abs(signed) * (ends - 255))


def _colour(surface: Surface, value: float) -> str:
    return "#" + bytes(_shades(surface, np.array(value)).astype(np.uint8)).hex()


def _outlines(surface: Surface, inside: Flags, axes: _Axes) -> list[Shape]:
    """In place of the rows: an oval around most of each class, or of each third of a number."""
    places, groups = surface.points.places[inside], surface.truth[inside]
    turns = np.linspace(0, 2 * np.pi, 61)
    if not surface.classes:
        groups = np.asarray(np.argsort(np.argsort(groups)) * 3 // max(len(groups), 1), np.float64)
    shapes: list[Shape] = []
    for group in np.unique(groups):
        own = places[groups == group]
        if len(own) >= FEWEST_OUTLINED:
            sizes, directions = np.linalg.eigh(np.cov(own.T))
            circle = np.column_stack([np.cos(turns), np.sin(turns)])
            oval = axes.at(own.mean(axis=0) + 2 * (circle * np.sqrt(sizes.clip(0))) @ directions.T)
            middle = axes.at(own.mean(axis=0))
            colour = class_colour(int(group)) if surface.classes else THIRDS[int(group)]
            marker = class_marker(int(group), len(surface.classes))
            shapes += [Line(oval, colour, 1.8), _mark(middle[0], middle[1], 4.5, colour, marker)]
    return shapes


def _ticks(limits: Range, whole: bool = False) -> dict[float, str]:
    values = round_ticks(*limits, 5, whole)
    return {value: tick_text(value, (limits[1] - limits[0]) / 10) for value in values}


def _axis_ticks(axis: Direction, limits: Range) -> dict[float, str]:
    if axis.ticks is not None:
        return spaced(axis.ticks, *limits, 8)
    if axis.names:
        places = range(0, len(axis.names), 1 + len(axis.names) // 6)
        return {place: axis.names[place][:8] for place in places}
    ticks = _ticks(limits)
    return {place: axis.wording(place)[:7] for place in ticks} if axis.wording else ticks
