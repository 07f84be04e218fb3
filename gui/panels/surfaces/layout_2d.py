"""A surface laid out for the 2D view: regions over two axes, or a curve over one column."""

from dataclasses import dataclass, replace

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number
from neuropad.engine.surfaces.axes import Direction, Range, padded
from neuropad.engine.surfaces.map_surface import MapSurface
from neuropad.engine.surfaces.surface import Surface
from neuropad.gui.kit.theme import LIGHT, Theme
from neuropad.gui.panels.surfaces.glide import Drawing
from neuropad.gui.panels.surfaces.points import (
    Look,
    class_tags,
    grid_layers,
    point_layers,
    point_legend,
    thumbnails,
)
from neuropad.gui.plotting.layers import (
    Layer,
    Strokes,
    Tags,
    class_curve,
    grid_picture,
    joined,
)
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.ranges import range_band, range_entry
from neuropad.gui.plotting.shading import answer_colours, rgb

LANES = 0.3  # the room under a probability axis for the rows of many classes
UNPAINTED = "No colour: the answer also depends\non directions that are not shown."


@dataclass(frozen=True, eq=False)
class Flat(Drawing):
    up: Direction  # the upright axis
    legend: list[Entry]
    folds: dict[int, Floats]  # segments, by neuron


def flatten(surface: Surface, look: Look) -> Flat:
    if not surface.slice and not surface.classes:  # or a dark theme's middling rows would vanish
        look = replace(look, colours=replace(look.colours, neutral=LIGHT.neutral))
    colours, points = look.colours, surface.points
    legend = point_legend(surface, look)
    if len(surface.axes) == 2:
        limits, up, places = surface.grid.limits, surface.axes[1], points.places
        layers = _regions(surface, colours)
    else:
        title, reach, heights = height_axis(surface)
        up = Direction(title, wording=_probability if surface.classes else None)
        limits, places = (*surface.grid.limits, reach), np.column_stack([points.places, heights])
        layers = _curves(surface, colours)
        if surface.answers is not None and not surface.classes:
            legend.insert(0, Entry("predicted", colours.text))
            if look.residuals:
                ends = np.column_stack([points.places, surface.answers])
                layers.insert(0, Strokes(np.stack([places, ends], axis=1), colours.danger, 1.2))
                legend.append(Entry("residual", colours.danger))
            if bounds := surface.grid_bounds:
                layers.insert(0, range_band(surface.grid.places[:, 0], bounds, colours))
                legend.insert(1, range_entry(bounds, colours))

    folds = {neuron: _segments(mesh.corners) for neuron, mesh in surface.folds.items()}
    for neuron, segments in folds.items():
        chosen = neuron in look.selected
        layers.append(Strokes(segments, colours.selection, *((2, 1) if chosen else (1, 0.6))))
    if folds:
        legend.append(Entry("neuron line", colours.selection))
    if surface.boundary:
        layers.append(Strokes(_segments(surface.boundary.corners), colours.text, 1.2))
    grid, tags = None, list[Layer]()
    if isinstance(surface, MapSurface):
        grid = surface.bent.segments if surface.bent else None
        tags.append(Tags(*class_tags(surface, look), limits))
    moving = grid_layers(surface, grid, look)
    moving += point_layers(surface, places, np.arange(len(places)), look)
    moving += thumbnails(surface, look, limits)
    whole, scenery = [*layers, *moving, *tags], [*layers, *tags]
    return Flat(surface, look, limits, whole, scenery, places, grid, up, legend, folds)


def height_axis(surface: Surface) -> tuple[str, Range, Floats]:
    """For the output drawn as a height: its name, its limits and the height of each point."""
    classes, truth = surface.classes, surface.truth
    if len(classes) == 2:
        return f"P({classes[1]})", (-0.1, 1.1), truth
    if classes:
        return "probability", (-LANES - 0.06, 1.05), -LANES * (truth + 1) / len(classes)
    margin = surface.space.margin + 0.04
    return surface.target_name, padded(*surface.target_range, margin), truth


def describe_place(surface: Surface, place: Floats) -> str:
    """The network's answer at the nearest place where it was worked out."""
    grid, found = surface.grid, surface.painted
    steps = grid.nearest(place[: len(surface.axes)].tolist())
    columns, at = surface.slice.axes if surface.slice else (), grid.at(np.array(steps))
    lines = [f"{axis.name}: {axis.words(each)}" for axis, each in zip(columns, at, strict=False)]
    if not found:
        if isinstance(surface, MapSurface) and surface.is_code:
            return ""
        return "\n".join(lines) if surface.slice else UNPAINTED
    if not surface.classes:
        lines.append(f"predicted {surface.target_name}: {number(found.values[steps], 4)}")
        if surface.grid_bounds:
            lines.append(surface.grid_bounds.words(steps))
    elif found.scores is None or found.estimates is None:
        lines.append(
            f"predicted {surface.target_name}: {surface.classes[int(found.values[steps])]}"
        )
    else:
        likeliest = np.argsort(-found.scores[steps])[:3]
        lines += [f"{surface.classes[k]}: {found.estimates[steps][k]:.1%}" for k in likeliest]
    return "\n".join(lines)


def _probability(value: float) -> str:
    return number(value) if 0 <= value <= 1.001 else ""


def _regions(surface: Surface, colours: Theme) -> list[Layer]:
    if not surface.painted:
        return []
    # Paler than the points, so that they stand out, and paler still on the map, where they crowd.
    if surface.classes:
        shades = answer_colours(surface.painted, surface, colours, 0.5 if surface.slice else 0.34)
    else:
        shades = answer_colours(surface.painted, surface, colours, 0.9)
        if not surface.slice:
            shades = 0.45 * shades + 0.55 * rgb(colours.panel)
    return [grid_picture(shades, surface.grid.limits)]


def _curves(surface: Surface, colours: Theme) -> list[Layer]:
    if surface.estimates is None:
        return []
    count, along = len(surface.classes), surface.grid.places
    curves = [np.column_stack([along, each]) for each in surface.estimates.T]
    layers: list[Layer] = [Strokes(joined(curves[-1]), colours.text, 1.8)]
    if count > 2:
        layers = [
            e for k, curve in enumerate(curves) for e in class_curve(curve, k, count, colours)
        ]
    if count and surface.painted:
        bands = np.repeat(
            answer_colours(surface.painted, surface, colours, 0.3)[:, None], 2, axis=1
        )
        layers.insert(0, grid_picture(bands, (*surface.grid.limits, (-1.0, 2.0))))
    return layers


def _segments(corners: Floats) -> Floats:
    """A boundary's segments. On one axis it is made of points, which become upright lines."""
    if corners.shape[-1] == 2:
        return corners
    across = np.repeat(corners, 2, axis=1)
    return np.concatenate([across, np.broadcast_to([[-1e200], [1e200]], across.shape)], axis=-1)
