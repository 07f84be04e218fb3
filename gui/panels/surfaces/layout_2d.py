"""A surface laid out for the 2D view: a map over two columns, or a curve over one."""

from dataclasses import dataclass, field

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number
from neuropad.engine.surfaces.axes import Range, padded
from neuropad.engine.surfaces.surface import Surface
from neuropad.gui.kit.theme import Theme
from neuropad.gui.panels.surfaces.points import Look, point_layers, point_legend
from neuropad.gui.plotting.layers import Layer, Strokes, grid_picture, joined
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.shading import class_inks, surface_colours

LANES = 0.3  # the room under a probability axis for the rows of many classes


@dataclass(frozen=True, eq=False)
class Flat:
    surface: Surface
    limits: tuple[Range, ...]
    up: str  # the name of the upright axis
    places: Floats  # of the points
    layers: list[Layer]
    legend: list[Entry]
    folds: dict[int, Floats] = field(default_factory=dict)  # segments, by neuron


def flatten(surface: Surface, look: Look) -> Flat:
    colours, points = look.colours, surface.points
    legend = point_legend(surface, look)
    if len(surface.slice.axes) == 2:
        limits, up, places = surface.grid.limits, surface.slice.axes[1].name, points.places
        layers = _map(surface, colours)
    else:
        up, reach, heights = height_axis(surface)
        limits, places = (*surface.grid.limits, reach), np.column_stack([points.places, heights])
        layers = _curves(surface, colours)
        if surface.answers is not None and not surface.classes:
            legend.insert(0, Entry("predicted", colours.text))
            if look.residuals:
                ends = np.column_stack([points.places, surface.answers])
                layers.insert(0, Strokes(np.stack([places, ends], axis=1), colours.danger, 1.2))
                legend.append(Entry("residual", colours.danger))

    folds = {neuron: _segments(mesh.corners) for neuron, mesh in surface.folds.items()}
    for neuron, segments in folds.items():
        chosen = neuron in look.selected
        layers.append(Strokes(segments, colours.selection, *((2, 1) if chosen else (1, 0.6))))
    if folds:
        legend.append(Entry("neuron line", colours.selection))
    if surface.boundary:
        layers.append(Strokes(_segments(surface.boundary.corners), colours.text, 1.2))
    layers += point_layers(surface, places, np.arange(len(places)), look)
    return Flat(surface, limits, up, places, layers, legend, folds)


def height_axis(surface: Surface) -> tuple[str, Range, Floats]:
    """For the output drawn as a height: its name, its limits and the height of each point."""
    classes, truth = surface.classes, surface.truth
    if len(classes) == 2:
        return f"P({classes[1]})", (-0.1, 1.1), truth
    if classes:
        return "probability", (-LANES - 0.06, 1.05), -LANES * (truth + 1) / len(classes)
    margin = surface.slice.space.margin + 0.04
    return surface.target_name, padded(*surface.target_range, margin), truth


def describe_place(surface: Surface, place: Floats) -> str:
    """The network's answer at the nearest place where it was worked out."""
    grid, axes = surface.grid, surface.slice.axes
    steps = grid.nearest(place[: len(axes)].tolist())
    at = grid.at(np.array(steps))
    lines = [f"{axis.name}: {axis.words(each)}" for axis, each in zip(axes, at, strict=True)]
    if surface.estimates is None:
        return "\n".join(lines)
    found = surface.estimates[steps]
    if surface.scores is None:
        lines.append(f"predicted {surface.target_name}: {number(found[0], 4)}")
    else:
        likeliest = np.argsort(-surface.scores[steps])[:3]
        lines += [f"{surface.classes[each]}: {found[each]:.1%}" for each in likeliest]
    return "\n".join(lines)


def _map(surface: Surface, colours: Theme) -> list[Layer]:
    if surface.estimates is None:
        return []
    strength = 0.5 if surface.classes else 0.9  # paler than the points, so that they stand out
    return [grid_picture(surface_colours(surface, colours, strength), surface.grid.limits)]


def _curves(surface: Surface, colours: Theme) -> list[Layer]:
    if surface.estimates is None:
        return []
    count, along = len(surface.classes), surface.grid.places
    inks = class_inks(count, colours) if count > 2 else (colours.text,)
    curves = surface.estimates.T[-len(inks) :]
    layers: list[Layer] = [
        Strokes(joined(np.column_stack([along, curve])), ink, 1.8)
        for curve, ink in zip(curves, inks, strict=True)
    ]
    if count:
        bands = np.repeat(surface_colours(surface, colours, 0.3)[:, None], 2, axis=1)
        layers.insert(0, grid_picture(bands, (*surface.grid.limits, (-1.0, 2.0))))
    return layers


def _segments(corners: Floats) -> Floats:
    """A boundary's segments. On one axis it is made of points, which become upright lines."""
    if corners.shape[-1] == 2:
        return corners
    across = np.repeat(corners, 2, axis=1)
    return np.concatenate([across, np.broadcast_to([[-1e200], [1e200]], across.shape)], axis=-1)
