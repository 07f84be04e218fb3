"""A surface laid out in 3D: the output over two columns, or a boundary among three."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import number
from neuropad.engine.surfaces.axes import Range
from neuropad.engine.surfaces.boundary import Mesh, vertex_means, zero_level
from neuropad.engine.surfaces.surface import Surface, placed
from neuropad.gui.kit.theme import LIGHT
from neuropad.gui.panels.surfaces.layout_2d import height_axis
from neuropad.gui.panels.surfaces.points import Look, point_legend
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.shading import class_inks, rgb, surface_colours


@dataclass(frozen=True)
class Edge:
    """One of the three axes."""

    title: str
    limits: Range
    names: tuple[str, ...] = ()
    wording: Callable[[float], str] | None = None


@dataclass(frozen=True, eq=False)
class Skin:
    vertices: Floats  # (vertices, 3), in real units
    faces: Ints  # (faces, 4)
    colours: Floats  # (vertices, 3), or one for all
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Solid:
    surface: Surface
    look: Look
    edges: tuple[Edge, ...]
    places: Floats  # of the points, (points, 3)
    skins: list[Skin]
    legend: list[Entry]


def solidify(surface: Surface, look: Look) -> Solid:
    # Shading needs light.
    look = replace(look, colours=replace(look.colours, neutral=LIGHT.neutral))
    colours, places = look.colours, surface.points.places
    legend = point_legend(surface, look)
    edges = [
        Edge(axis.name, limits, axis.names, axis.words if axis.is_calendar else None)
        for axis, limits in zip(surface.slice.axes, surface.grid.limits, strict=True)
    ]
    skins = []
    if len(edges) == 2:
        title, limits, heights = height_axis(surface)
        if len(surface.classes) > 2:
            title, heights = "P(likeliest class)", np.ones(len(places))
            limits = (1 / len(surface.classes), 1.0)
        edges.append(Edge(title, (0.0, 1.0) if len(surface.classes) == 2 else limits))
        places = np.column_stack([places, heights])
        if surface.estimates is not None:
            skins.append(_relief(surface, look, edges[2].limits))
    elif surface.boundary:
        inks = np.array([rgb(each) for each in class_inks(len(surface.classes), colours)])
        mesh = surface.boundary
        between = (
            rgb(colours.good)
            if len(inks) == 2
            else vertex_means(mesh.faces, inks[mesh.sides].mean(axis=1))
        )
        skins.append(Skin(mesh.vertices, mesh.faces, between, 0.42))
    elif surface.estimates is not None:
        middle = sum(surface.target_range) / 2
        mesh = placed(zero_level(surface.estimates[..., 0] - middle), surface.grid)
        skins.append(Skin(mesh.vertices, mesh.faces, rgb(colours.good), 0.42))
        legend.append(Entry(f"predicts {number(middle)}", colours.good, "box"))
    if len(surface.slice.axes) == 3 and surface.boundary and len(surface.classes) == 2:
        legend.append(Entry("boundary", colours.good, "box"))

    for neuron, mesh in surface.folds.items():
        vertices, faces = _upright(mesh, edges[2].limits)
        opacity = 0.45 if neuron in look.selected else 0.16
        skins.append(Skin(vertices, faces, rgb(colours.selection), opacity))
    if surface.folds:
        legend.append(Entry("neuron plane", colours.selection, "box"))
    return Solid(surface, look, tuple(edges), places, skins, legend)


def _relief(surface: Surface, look: Look, limits: Range) -> Skin:
    """The output as a height. What lies wholly beyond the limits is cut away."""
    assert surface.estimates is not None
    estimates = surface.estimates.reshape(-1, surface.estimates.shape[-1])
    heights = estimates.max(axis=1) if len(surface.classes) > 2 else estimates[:, -1]
    faces = _squares(surface.grid.side)
    beyond = (heights < limits[0]).astype(int) - (heights > limits[1])
    if beyond.any():
        faces = faces[np.abs(beyond[faces].sum(axis=1)) < 4]
    vertices = np.column_stack([surface.grid.places, heights.clip(*limits)])
    return Skin(vertices, faces, surface_colours(surface, look.colours, 0.85).reshape(-1, 3))


@cache
def _squares(side: int) -> Ints:
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    return np.asarray(corners + np.array([0, side, side + 1, 1]))


def _upright(mesh: Mesh, limits: Range) -> tuple[Floats, Ints]:
    """A neuron's line on the floor becomes a wall. A plane stays as it is."""
    if mesh.vertices.shape[1] == 3:
        return mesh.vertices, mesh.faces
    count = len(mesh.vertices)
    vertices = np.column_stack([np.tile(mesh.vertices, (2, 1)), np.repeat(limits, count)])
    return vertices, np.column_stack([mesh.faces, mesh.faces[:, ::-1] + count])
