"""How a table's rows look on a surface, in 2D and in 3D, and the legend that explains it."""

from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.base.formatting import number
from neuropad.engine.surfaces.axes import FEW_ROWS
from neuropad.engine.surfaces.surface import Surface
from neuropad.gui.kit.theme import Theme
from neuropad.gui.plotting.layers import Layer, Marks, Style
from neuropad.gui.plotting.legend import Entry, Shape
from neuropad.gui.plotting.shading import (
    MAX_LISTED,
    class_inks,
    diverging,
    named,
    sign_stops,
    signed_share,
)

LEVELS = 17  # of colour, for the points of a number target


@dataclass(frozen=True)
class Look:
    """How a surface is to be shown."""

    colours: Theme
    row: int | None = None  # the one that was clicked
    selected: frozenset[int] = frozenset()
    residuals: bool = False
    coarse: bool = False
    judged: bool = True  # weights drawn at random make mistakes that are not worth marking


def point_layers(
    surface: Surface, places: Floats, shown: Ints, look: Look, size: float = 1.0
) -> list[Layer]:
    """The points that `shown` picks, in its order. `places` has one for every point."""
    count, colours = len(surface.truth), look.colours
    radius = size * (6.0 if count <= FEW_ROWS else 3.7 if count <= 700 else 2.8)
    inks, levels = _inks(surface, colours)
    looks = np.where(_off_slice(surface), 2, surface.points.is_test)
    shapes = _shapes(surface)
    styles: tuple[Style, ...] = tuple((shape, ink) for shape in shapes for ink in inks)
    wrong = shown[surface.mistakes[shown] & look.judged]
    clicked = shown[surface.points.rows[shown] == look.row]
    return [
        Marks(places[shown], styles, radius, (looks * len(inks) + levels)[shown]),
        Marks(places[wrong], (("cross", colours.text),), 0.62 * radius),
        Marks(places[clicked], (("halo", colours.selection),), radius + 3.5),
    ]


def point_legend(surface: Surface, look: Look) -> list[Entry]:
    entries, colours = [], look.colours
    if surface.classes:
        classes, inks = surface.classes, class_inks(MAX_LISTED, colours)
        if max(map(len, classes)) < 5:  # “0” and “1” do not explain themselves
            entries.append(Entry(f"{surface.target_name}:", shape="text"))
        entries += [Entry(*each, "dot") for each in zip(classes, inks, strict=False)]
        if len(classes) > MAX_LISTED:
            entries.append(Entry(f"and {len(classes) - MAX_LISTED} more", shape="text"))
    elif _is_heat(surface):
        low, high = map(number, surface.shading_range)
        entries.append(Entry(f"{surface.target_name}: {low}", sign_stops(colours), "ramp", high))
    training, test, off = _shapes(surface)
    ink = colours.neutral if _is_heat(surface) else colours.positive
    ink = colours.muted if surface.classes else ink
    if len(surface.truth) and not surface.classes:
        entries.append(Entry("training", ink, training))
    if surface.points.is_test.any():
        entries.append(Entry("test row" if surface.classes else "test", ink, test))
    if surface.answers is not None and len(surface.truth):
        if surface.classes and look.judged:
            entries.append(Entry("mistake", colours.text, "cross"))
        if surface.slice.held:
            entries.append(Entry("off this slice", colours.muted, off))
    usable = int(surface.slice.space.data.usable.sum())
    if len(surface.truth) < usable:
        entries.append(Entry(f"{len(surface.truth):,} of {usable:,} rows", shape="text"))
    if look.coarse and surface.estimates is not None:
        entries.append(Entry("detail reduced", shape="text"))
    return entries


def describe_point(surface: Surface, point: int) -> str:
    def said(value: float) -> str:
        return surface.classes[int(value)] if surface.classes else number(value, 4)

    points, axes = surface.points, surface.slice.axes
    lines = [f"Row {points.rows[point] + 1:,} ({'test' if points.is_test[point] else 'training'})"]
    lines += [f"{a.name}: {a.words(p)}" for a, p in zip(axes, points.places[point], strict=True)]
    if surface.target_name:
        lines.append(f"{surface.target_name}: {said(surface.truth[point])}")
    if surface.answers is not None:
        lines.append(f"predicted: {said(surface.answers[point])}")
    if _off_slice(surface)[point]:
        lines.append("Off this slice: click to cut through it")
    return "\n".join(lines)


def _off_slice(surface: Surface) -> Flags:
    return np.zeros(len(surface.truth), bool) if surface.off_slice is None else surface.off_slice


def _is_heat(surface: Surface) -> bool:
    return bool(surface.target_name) and not surface.classes and len(surface.slice.axes) > 1


def _shapes(surface: Surface) -> tuple[Shape, Shape, Shape]:
    """For training rows, test rows and rows off the slice."""
    return ("bead", "tile", "speck") if _is_heat(surface) else ("dot", "ring", "speck")


def _inks(surface: Surface, colours: Theme) -> tuple[tuple[str, ...], Ints]:
    if surface.classes:
        return class_inks(len(surface.classes), colours), surface.truth.astype(np.int64)
    if not _is_heat(surface):
        return (colours.positive,), np.zeros(len(surface.truth), np.int64)
    share = signed_share(surface.truth, surface.shading_range)
    inks = tuple(map(named, diverging(np.linspace(-1, 1, LEVELS), colours)))
    return inks, np.rint((share + 1) * (LEVELS - 1) / 2).astype(np.int64)
