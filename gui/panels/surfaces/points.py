"""How a table's rows look on a surface, in 2D and in 3D, and the legend that explains it."""

from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.base.formatting import number, percent, shortened
from neuropad.engine.base.markers import class_marker
from neuropad.engine.data.rebuilding import Groups
from neuropad.engine.project.split import Split
from neuropad.engine.surfaces.axes import FEW_ROWS, Range, place_of
from neuropad.engine.surfaces.map_surface import MapSurface
from neuropad.engine.surfaces.surface import Surface
from neuropad.gui.kit.theme import Theme
from neuropad.gui.plotting.layers import Layer, Marks, Strokes, Style, Thumbnails, class_styles
from neuropad.gui.plotting.legend import Entry, Shape
from neuropad.gui.plotting.shading import (
    MAX_LISTED,
    class_inks,
    diverging,
    named,
    sign_stops,
    signed_share,
)

CROWD = 700  # rows
LEVELS = 17  # of colour, for the points of a number target
MOST_CELLS = 4  # of a row, in its read-out on the map


@dataclass(frozen=True)
class Look:
    """How a surface is to be shown."""

    colours: Theme
    row: int | None = None  # the one that was clicked
    selected: frozenset[int] = frozenset()
    residuals: bool = False
    coarse: bool = False
    size: float = 1.0  # of the points, as a share of the usual
    judged: bool = True  # weights drawn at random make mistakes that are not worth marking
    validating: bool = False  # some of the rows that are no test rows are validation rows


def point_layers(surface: Surface, places: Floats, shown: Ints, look: Look) -> list[Layer]:
    """The points that `shown` picks, in its order. `places` has one for every point."""
    count, colours = len(surface.truth), look.colours
    radius = look.size * (6.0 if count <= FEW_ROWS else 3.7 if count <= CROWD else 2.8)
    if len(_names(surface)) > 2:  # a shape needs some room to be known by
        radius = max(radius, 3.3)
    inks, levels = _inks(surface, colours)
    looks = np.where(_off_slice(surface), 2, surface.points.is_test)
    shapes: tuple[Shape, ...] = _shapes(surface)
    is_wrong = surface.mistakes & look.judged
    if count > CROWD:
        # On top, hundreds of crosses would hide the rest, so they take their turn with the others.
        # Of two classes, the colour of a bare cross says enough.
        many = len(surface.classes) > 2
        shapes = tuple("grain" if each == "dot" else each for each in shapes)
        shapes += ("crossed dot", "crossed ring", "crossed dot") if many else ("cross",) * 3
        looks, is_wrong = looks + 3 * is_wrong, np.zeros(count, bool)
    markers = [class_marker(place, len(_names(surface))) for place in range(len(inks))]
    styles = tuple((shape, *each) for shape in shapes for each in zip(inks, markers, strict=True))
    clicked = shown[surface.points.rows[shown] == look.row]
    return [
        Marks(places[shown], styles, radius, (looks * len(inks) + levels)[shown]),
        Marks(places[shown[is_wrong[shown]]], (("cross", colours.text),), 0.7 * radius),
        Marks(places[clicked], (("halo", colours.selection),), radius + 3.5),
    ]


def thumbnails(surface: Surface, look: Look, limits: tuple[Range, ...]) -> list[Layer]:
    if not isinstance(surface, MapSurface) or surface.pictures is None:
        return []
    points, (inks, kinds) = surface.points, _inks(surface, look.colours)
    clicked = np.flatnonzero(points.rows == look.row)
    return [Thumbnails(points.places, surface.pictures, inks, kinds, clicked, limits)]


def grid_layers(
    surface: Surface, segments: Floats | None, look: Look, shown: Flags | slice = slice(None)
) -> list[Layer]:
    """The input grid as the layers have bent it, in the colours of the network's answers."""
    if segments is None or not isinstance(surface, MapSurface) or not surface.bent:
        return []
    if not surface.classes:
        return [Strokes(segments[shown], look.colours.muted, 1.0, 0.55)]
    inks, answers = class_inks(len(surface.classes), look.colours), surface.bent.answers[shown]
    return [Strokes(segments[shown][answers == k], ink, 1.0, 0.65) for k, ink in enumerate(inks)]


def class_tags(surface: MapSurface, look: Look) -> tuple[Floats, list[str], tuple[Style, ...]]:
    """Where on the map the classes are named, with their names and their marks."""
    named, places = surface.name_places()
    styles = class_styles(len(surface.classes), look.colours)
    return places, [surface.classes[k] for k in named], tuple(styles[k] for k in named)


def point_legend(surface: Surface, look: Look) -> list[Entry]:
    entries, colours = [], look.colours
    groups, classes = _groups(surface), _names(surface)
    if classes:
        styles = class_styles(len(classes), colours)
        if max(map(len, classes)) < 5:  # “0” and “1” do not explain themselves
            entries.append(
                Entry(f"{groups.column if groups else surface.target_name}:", shape="text")
            )
        entries += [
            Entry(name, ink, shape, marker=marker)
            for name, (shape, ink, marker) in zip(classes[:MAX_LISTED], styles, strict=False)
        ]
        if len(classes) > MAX_LISTED:
            entries.append(Entry(f"and {len(classes) - MAX_LISTED} more", shape="text"))
    elif _is_heat(surface):
        low, high = map(number, surface.shading_range)
        entries.append(Entry(f"{surface.target_name}: {low}", sign_stops(colours), "ramp", high))
    training, test, off = _shapes(surface)
    ink = colours.neutral if _is_heat(surface) else colours.positive
    ink = colours.muted if classes else ink
    if len(surface.truth) and not classes:
        entries.append(
            Entry("training or validation" if look.validating else "training", ink, training)
        )
    if surface.points.is_test.any():
        entries.append(Entry("test row" if classes else "test", ink, test))
    if surface.answers is not None and len(surface.truth):
        if surface.classes and look.judged:
            entries.append(Entry("mistake", colours.text, "cross"))
        if surface.slice and surface.slice.held:
            entries.append(Entry("off this slice", colours.muted, off))
    if isinstance(surface, MapSurface) and surface.bent:
        entries.append(Entry("input grid", colours.muted))
    usable = int(surface.space.data.usable.sum())
    if len(surface.truth) < usable:
        entries.append(Entry(f"{len(surface.truth):,} of {usable:,} rows", shape="text"))
    if isinstance(surface, MapSurface) and (far := int((~surface.in_view).sum())):
        entries.append(Entry(f"{far:,} out of view", shape="text"))
    if look.coarse and surface.estimates is not None:
        entries.append(Entry("detail reduced", shape="text"))
    return entries


def describe_point(surface: Surface, point: int, split: Split) -> str:
    def said(value: float) -> str:
        return surface.classes[int(value)] if surface.classes else number(value, 4)

    points, row = surface.points, int(surface.points.rows[point])
    use = (
        "test" if points.is_test[point] else "validation" if row in split.validation else "training"
    )
    lines = [f"Row {row + 1:,} ({use})"]
    if isinstance(surface, MapSurface):
        cells = [(each, place_of(each, cell)) for each, cell in surface.cells(row, MOST_CELLS)]
    else:
        assert surface.slice
        cells = list(zip(surface.slice.axes, points.places[point], strict=True))
    lines += [f"{shortened(axis.name, 32)}: {axis.words(place)}" for axis, place in cells]
    if groups := _groups(surface):
        lines.append(f"{shortened(groups.column, 32)}: {groups.names[groups.codes[row]]}")
    if _is_code(surface):
        return "\n".join(lines)
    if surface.target_name:
        lines.append(f"{shortened(surface.target_name, 32)}: {said(surface.truth[point])}")
    if surface.answers is not None:
        lines.append(f"predicted: {said(surface.answers[point])}")
    if isinstance(surface, MapSurface) and surface.classes and surface.answers is not None:
        lines[-1] += f" ({percent(surface.row_estimates[point, int(surface.answers[point])])})"
    if surface.row_bounds:
        lines.append(surface.row_bounds.words(point))
    if _off_slice(surface)[point]:
        lines.append("Off this slice: click to cut through it")
    return "\n".join(lines)


def _off_slice(surface: Surface) -> Flags:
    return np.zeros(len(surface.truth), bool) if surface.off_slice is None else surface.off_slice


def _is_code(surface: Surface) -> bool:
    return isinstance(surface, MapSurface) and surface.is_code


def _groups(surface: Surface) -> Groups | None:
    return surface.groups if isinstance(surface, MapSurface) else None


def _names(surface: Surface) -> tuple[str, ...]:
    """Of the classes that the points are coloured by."""
    return groups.names if (groups := _groups(surface)) else surface.classes


def _is_heat(surface: Surface) -> bool:
    if _is_code(surface):
        return False
    return bool(surface.target_name) and not surface.classes and len(surface.axes) > 1


def _shapes(surface: Surface) -> tuple[Shape, Shape, Shape]:
    """For training rows, test rows and rows off the slice."""
    return ("bead", "tile", "speck") if _is_heat(surface) else ("dot", "ring", "speck")


def _inks(surface: Surface, colours: Theme) -> tuple[tuple[str, ...], Ints]:
    if groups := _groups(surface):
        return class_inks(len(groups.names), colours), groups.codes[surface.points.rows]
    if surface.classes:
        return class_inks(len(surface.classes), colours), surface.truth.astype(np.int64)
    if not _is_heat(surface):
        return (colours.positive,), np.zeros(len(surface.truth), np.int64)
    share = signed_share(surface.truth, surface.shading_range)
    inks = tuple(map(named, diverging(np.linspace(-1, 1, LEVELS), colours)))
    return inks, np.rint((share + 1) * (LEVELS - 1) / 2).astype(np.int64)
