"""A surface laid out in 3D: the output as a height over two axes, or a boundary among three."""

from dataclasses import dataclass, replace

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import number
from neuropad.engine.surfaces.axes import Direction, Range
from neuropad.engine.surfaces.boundary import Mesh, zero_level
from neuropad.engine.surfaces.map_surface import MapSurface
from neuropad.engine.surfaces.relief import Relief, heights_of, on_petals, petals, relief
from neuropad.engine.surfaces.surface import Surface, placed
from neuropad.gui.kit.theme import LIGHT
from neuropad.gui.panels.surfaces.layout_2d import height_axis
from neuropad.gui.panels.surfaces.points import Look, class_tags, point_legend
from neuropad.gui.plotting.layers import Style
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.shading import answer_colours, class_inks, rgb


@dataclass(frozen=True)
class Edge:
    """One of the three axes."""

    direction: Direction
    limits: Range


@dataclass(frozen=True, eq=False)
class Skin:
    vertices: Floats  # (vertices, 3), in real units
    faces: Ints  # (faces, 4)
    colours: Floats  # (vertices, 3), or one for all
    opacity: float = 1.0
    slopes: Floats | None = None  # as in `Relief`


@dataclass(frozen=True, eq=False)
class Solid:
    surface: Surface
    look: Look
    edges: tuple[Edge, ...]
    places: Floats  # of the points, (points, 3)
    skins: list[Skin]
    legend: list[Entry]
    segments: Floats | None = None  # of the bent grid
    tags: tuple[Floats, list[str], tuple[Style, ...]] | None = None
    boxed: bool = True  # a wheel has no axes to draw


def solidify(surface: Surface, look: Look) -> Solid:
    # Shading needs light.
    look = replace(look, colours=replace(look.colours, neutral=LIGHT.neutral), size=0.75)
    colours, edges = look.colours, tuple(map(Edge, surface.axes, surface.grid.limits))
    solid = Solid(surface, look, edges, surface.points.places, [], point_legend(surface, look))
    if isinstance(surface, MapSurface) and surface.wheel and len(edges) == 2:
        solid = _with_petals(solid, surface)
    elif len(edges) == 2:
        solid = _with_relief(solid)
    else:
        solid = _with_walls(solid)

    for neuron, mesh in surface.folds.items():
        vertices, faces = _upright(mesh, solid.edges[2].limits)
        opacity = 0.45 if neuron in look.selected else 0.16
        solid.skins.append(Skin(vertices, faces, rgb(colours.selection), opacity))
    if surface.folds:
        solid.legend.append(Entry("neuron plane", colours.selection, "box"))
    return solid


def _with_relief(solid: Solid) -> Solid:
    """The output as a height. On the map, a row of a class lies on the surface itself."""
    surface, count = solid.surface, len(solid.surface.classes)
    title, limits, heights = height_axis(surface)
    if count > 2:
        title, limits, heights = "P(likeliest class)", (1 / count, 1.0), np.ones(len(heights))
    limits, segments = (0.0, 1.0) if count == 2 else limits, None
    if isinstance(surface, MapSurface):
        heights = heights_of(surface.row_estimates) if count else heights
        if bent := surface.bent:
            segments = np.dstack([bent.segments, heights_of(bent.estimates).clip(*limits)])
    skins = [_skin(relief(surface), solid, limits)] if surface.painted else []
    edges, places = (*solid.edges, Edge(Direction(title), limits)), [solid.places, heights]
    return replace(
        solid, edges=edges, places=np.column_stack(places), skins=skins, segments=segments
    )


def _with_petals(solid: Solid, surface: MapSurface) -> Solid:
    """The wheel as a flower: further out is also higher up."""
    assert surface.wheel
    radius, (rim, names, styles) = surface.grid.limits[0][1], class_tags(surface, solid.look)
    across = Edge(Direction(""), (-radius, radius))
    up = Edge(Direction(""), (-2.3 * radius**2, 3.9 * radius**2))
    solid.legend.append(Entry("further out: surer", shape="text"))
    return replace(
        solid,
        edges=(across, across, up),
        boxed=False,
        places=on_petals(solid.places),
        skins=[_skin(petals(surface.wheel, 0.92 * radius), solid, up.limits)],
        segments=on_petals(surface.bent.segments) if surface.bent else None,
        tags=(on_petals(1.04 * rim), names, styles),
    )


def _with_walls(solid: Solid) -> Solid:
    """The boundaries between classes, or where a number is midway through its range."""
    surface, colours, skins = solid.surface, solid.look.colours, solid.skins
    if (mesh := surface.boundary) and len(surface.classes) == 2:
        skins.append(Skin(mesh.vertices, mesh.faces, rgb(colours.good), 0.42))
        solid.legend.append(Entry("boundary", colours.good, "box"))
    elif mesh:
        inks = np.array([rgb(each) for each in class_inks(len(surface.classes), colours)])
        between = np.zeros((len(mesh.vertices), 3))
        between[mesh.faces] = inks[mesh.sides].mean(axis=1)[:, None]
        skins.append(Skin(mesh.vertices, mesh.faces, between, 0.36))
    elif surface.estimates is not None:
        middle = sum(surface.target_range) / 2
        mesh = placed(zero_level(surface.estimates[..., 0] - middle), surface.grid)
        skins.append(Skin(mesh.vertices, mesh.faces, rgb(colours.good), 0.42))
        solid.legend.append(Entry(f"predicts {number(middle)}", colours.good, "box"))
    elif isinstance(surface, MapSurface) and surface.wheel:  # its walls would hide each other
        floor = solid.edges[2].limits[0]
        skins.append(
            _skin(petals(surface.wheel, solid.edges[0].limits[1]), solid, (-np.inf, np.inf))
        )
        skins[0].vertices[:, 2] = floor
    bent = surface.bent if isinstance(surface, MapSurface) else None
    return replace(solid, segments=bent.segments if bent else None)


def _skin(ground: Relief, solid: Solid, limits: Range) -> Skin:
    """What lies wholly beyond the limits is cut away."""
    vertices, faces, surface = ground.vertices.copy(), ground.faces, solid.surface
    beyond = (vertices[:, 2] < limits[0]).astype(int) - (vertices[:, 2] > limits[1])
    if beyond.any():
        faces = faces[np.abs(beyond[faces].sum(axis=1)) < 4]
    vertices[:, 2] = vertices[:, 2].clip(*limits)
    strength = 0.85 if surface.slice else 0.5  # the map's rows lie thick on it
    shades = answer_colours(ground.answers, surface, solid.look.colours, strength)
    if surface.slice or surface.classes:
        return Skin(vertices, faces, shades, 1.0, ground.slopes)
    # Half of the rows lie under a number's plane, so they must show through, and so must it.
    return Skin(vertices, faces, 0.88 * shades, 0.62)


def _upright(mesh: Mesh, limits: Range) -> tuple[Floats, Ints]:
    """A neuron's line on the floor becomes a wall. A plane stays as it is."""
    if mesh.vertices.shape[1] == 3:
        return mesh.vertices, mesh.faces
    count = len(mesh.vertices)
    vertices = np.column_stack([np.tile(mesh.vertices, (2, 1)), np.repeat(limits, count)])
    return vertices, np.column_stack([mesh.faces, mesh.faces[:, ::-1] + count])
