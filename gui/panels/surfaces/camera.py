"""Looking at a solid from one side: its skins shaded, and its box and axes around them."""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, cos, radians, sin, sqrt

import numpy as np

from neuropad.engine.base.arrays import Flags, Floats, Pixels
from neuropad.engine.base.formatting import shortened
from neuropad.engine.kernels.raster import Depths, rendered
from neuropad.engine.pictures.ticks import round_ticks, spaced, tick_text
from neuropad.engine.surfaces.map_surface import MapSurface
from neuropad.gui.kit.theme import Theme
from neuropad.gui.panels.surfaces.glide import Drawing
from neuropad.gui.panels.surfaces.layout_3d import Edge, Skin, Solid
from neuropad.gui.panels.surfaces.points import grid_layers, point_layers
from neuropad.gui.plotting.layers import Layer, Lettering, Picture, Strokes, Tags, Words
from neuropad.gui.plotting.shading import image_of

TALL = 0.72  # the box's height, as a share of its width
LIGHT = np.array([-0.45, -0.62, -0.64])  # from the left, from above and from in front
MAX_PIXELS = 2_000_000
SUNK = 0.3  # a point this little behind a skin still counts as lying on it


@dataclass(frozen=True)
class Camera:
    turn: float = 32.0  # degrees around the upright axis
    tilt: float = 30.0  # degrees above the floor
    zoom: float = 1.0

    def turned(self, across: float, down: float) -> "Camera":
        tilt = min(max(self.tilt + down, -30.0), 90.0)
        return replace(self, turn=(self.turn + across) % 360, tilt=tilt)

    def zoomed(self, factor: float) -> "Camera":
        return replace(self, zoom=min(max(self.zoom * factor, 0.4), 6.0))


@dataclass(frozen=True)
class Lens:
    """From the box, which runs from -1 to 1 along each axis, to a view of so many pixels."""

    camera: Camera
    width: float
    height: float
    colours: Theme
    boxed: bool = True  # if not, it holds only a flat, round thing, which needs less room

    def seen(self, places: Floats) -> Floats:
        """To the right, downwards and away from the eye."""
        turn, tilt = radians(self.camera.turn), radians(self.camera.tilt)
        right, away = np.array([cos(turn), -sin(turn), 0]), np.array([sin(turn), cos(turn), 0])
        up = np.array([0, 0, TALL])
        rows = [right, -away * sin(tilt) - up * cos(tilt), away * cos(tilt) - up * sin(tilt)]
        return np.asarray(np.einsum("...i,ji->...j", places, rows))

    def pixels(self, seen: Floats) -> Floats:
        """The scale does not depend on the turn, so that the box stays steady in the hand."""
        tilt, px = radians(self.camera.tilt), self.colours.px
        if not self.boxed:
            down = max(self.height - px(16), 20) / 2 / (abs(sin(tilt)) + 0.06)
            across = max(self.width - px(40), 20) / 2
            scale = np.array([min(across, 1.6 * down), min(down, across * 1.3)]) * self.camera.zoom
            return np.asarray(seen[..., :2] * scale + np.array([self.width, self.height]) / 2)
        down = max(self.height - px(26), 20) / 2 / (sqrt(2) * abs(sin(tilt)) + TALL * cos(tilt))
        across = max(self.width - px(84), 20) / 2 / sqrt(2)
        scale = np.array([min(across, 1.6 * down), min(down, across)]) * self.camera.zoom
        centre = np.array([self.width / 2 + px(10), self.height / 2 - px(10)])
        return np.asarray(seen[..., :2] * scale + centre)


@dataclass(frozen=True, eq=False)
class Shot(Drawing):
    """All in it is placed in pixels, with the origin at the top left."""

    solid: Solid
    lens: Lens


def shoot(solid: Solid, camera: Camera, width: float, height: float, fine: float) -> Shot:
    """Drawn up to `fine` times as large as it is shown, which smooths its edges."""
    surface, look = solid.surface, solid.look
    lens = Lens(camera, width, height, look.colours, solid.boxed)
    fine = min(fine, max(sqrt(MAX_PIXELS / (width * height)), 1.0))
    pixels, depths = _skins(solid, lens, fine)

    def sighted(places: Floats) -> tuple[Floats, Floats, Flags]:
        """Their pixels, their depths, and which lie behind a skin."""
        seen = lens.seen(in_box(solid.edges, places))
        at = lens.pixels(seen)
        spots = np.clip(at * fine, 0, np.array(depths.shape[::-1]) - 1).astype(int)
        return at, seen[..., 2], seen[..., 2] > depths[spots[..., 1], spots[..., 0]] + SUNK

    points, away, hidden = sighted(solid.places)
    order = np.argsort(-away)
    if isinstance(surface, MapSurface):
        order = order[surface.in_view[order]]
    behind = point_layers(surface, points, order[hidden[order]], look)
    before = point_layers(surface, points, order[~hidden[order]], look)
    segments, limits = None, ((0.0, width), (0.0, height))
    if solid.segments is not None:
        segments, _, covered = sighted(solid.segments)
        behind[:0] = grid_layers(surface, segments, look, covered[:, 0])
        before[:0] = grid_layers(surface, segments, look, ~covered[:, 0])
    picture = Picture(image_of(pixels), ((0, width), (height, 0)))
    frame: list[Layer] = list(_box(solid.edges, lens)) if solid.boxed else []
    box, labels = frame[:1], frame[1:]
    if solid.tags:
        labels.append(Tags(sighted(solid.tags[0])[0], *solid.tags[1:], limits))
    layers, scenery = [*box, *behind, picture, *before, *labels], [*box, picture, *labels]
    return Shot(surface, look, limits, layers, scenery, points, segments, solid, lens)


def in_box(edges: tuple[Edge, ...], places: Floats) -> Floats:
    lows, highs = np.array([edge.limits for edge in edges]).T
    return np.asarray(2 * (places - lows) / (highs - lows) - 1)


def _skins(solid: Solid, lens: Lens, fine: float) -> tuple[Pixels, Depths]:
    vertices, faces, ranks, count = (
        [np.zeros((0, 7))],
        [np.zeros((0, 4), np.int64)],
        [np.zeros(0)],
        0,
    )
    for skin in solid.skins:
        seen = lens.seen(in_box(solid.edges, skin.vertices))
        corners = seen[skin.faces]
        lit = 0.74 + 0.32 * _facing(skin, corners, solid.edges, lens)
        opacity = np.full(len(seen), skin.opacity)
        shaded = np.minimum(skin.colours * lit[:, None], 1)
        vertices.append(np.column_stack([lens.pixels(seen) * fine, seen[:, 2], shaded, opacity]))
        faces.append(skin.faces + count)
        # Opaque faces go first, and the rest from the back to the front.
        ranks.append(
            -corners[..., 2].sum(axis=1) if skin.opacity < 1 else np.full(len(corners), -np.inf)
        )
        count += len(seen)
    ordered = np.concatenate(faces)[np.argsort(np.concatenate(ranks), kind="stable")]
    triangles = ordered[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    width, height = (max(round(each * fine), 1) for each in (lens.width, lens.height))
    return rendered(np.concatenate(vertices), triangles, width, height)


def _facing(skin: Skin, corners: Floats, edges: tuple[Edge, ...], lens: Lens) -> Floats:
    """How squarely the light falls on each vertex, from 0 to 1."""
    if skin.slopes is None:
        normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    else:
        spans = np.ptp([edge.limits for edge in edges], axis=1)
        rises = TALL * skin.slopes * spans[:2] / spans[2]
        normals = lens.seen(np.column_stack([-rises, np.full(len(rises), 1 / TALL)]))
    facing = np.abs((normals * LIGHT).sum(axis=1)) / (np.linalg.norm(normals, axis=1) + 1e-12)
    if skin.slopes is not None:
        return np.asarray(facing)
    around, count = skin.faces.ravel(), len(skin.vertices)
    total = np.bincount(around, np.repeat(facing, 4), count)
    return np.asarray(total / np.maximum(np.bincount(around, minlength=count), 1))


@lru_cache(maxsize=2)
def _box(edges: tuple[Edge, ...], lens: Lens) -> tuple[Strokes, Lettering]:
    """The grid on the floor and the two far walls, and the ticks and titles along near edges."""
    colours, unit = lens.colours, np.eye(3)
    rightwards, _, away = lens.seen(unit).T
    far = np.array([*np.where(away[:2] >= 0, 1.0, -1.0), -1.0])
    leftmost = np.array([*np.where(rightwards[:2] >= 0, -1.0, 1.0), 0.0])
    segments, titles, words = [], [], []
    for axis, edge in enumerate(edges):
        along = unit[axis]
        middle = leftmost if axis == 2 else np.array([-far[0], -far[1], -1.0]) * (1 - along)
        first, last = lens.pixels(lens.seen(np.array([middle - along, middle + along])))
        length = float(np.linalg.norm(last - first))
        ticks = _ticks(edge, max(length / colours.px(22 if axis == 2 else 34), 3))
        widest = colours.px(6 * max(map(len, ticks.values()), default=0) + 4)
        room = max(abs(last[0] - first[0]) / widest, abs(last[1] - first[1]) / colours.px(12))
        if len(ticks) > room:
            ticks = _ticks(edge, room)
        for step in (-1.0, 1.0, *ticks):
            corner = far * (1 - along) + step * along
            segments += [(corner, corner * (1 - 2 * unit[k])) for k in range(3) if k != axis]
        if length < colours.px(24):
            continue  # seen end on
        out = np.array([first[1] - last[1], last[0] - first[0]]) / length
        out *= np.sign(out @ ((first + last) / 2 - lens.pixels(np.zeros(3)))) or 1
        lean = (float(np.clip(1.6 * out[0], -1, 1)), float(np.clip(1.6 * out[1], -1, 1)))
        for step, text in ticks.items():
            at = first + (last - first) * (step + 1) / 2 + out * colours.px(5)
            if 0 < at[0] < lens.width and 0 < at[1] < lens.height:
                words.append(Words(text, at, colours.muted, lean))
        if axis == 2:
            titles.append(
                Words(edge.direction.name, last - [0, colours.px(13)], colours.text, (-0.4, -1))
            )
        else:
            gap = (
                np.array([max(colours.px(44), widest), colours.px(24)]) if ticks else colours.px(8)
            )
            at = (first + last) / 2 + out * gap
            titles.append(Words(edge.direction.name, at, colours.text, lean))
    lines = Strokes(lens.pixels(lens.seen(np.array(segments))), colours.line)
    return lines, Lettering([*titles, *words])


def _ticks(edge: Edge, most: float) -> dict[float, str]:
    """The words at each place along an edge, which runs from -1 to 1."""
    (low, high), axis = edge.limits, edge.direction
    if axis.ticks is not None:
        texts = spaced(axis.ticks, low, high, most)
    elif axis.names:
        every = ceil(len(axis.names) / max(most, 1))
        texts = {float(k): shortened(axis.names[k], 11) for k in range(0, len(axis.names), every)}
    else:
        values = round_ticks(low, high, most)
        spacing = (high - low) / (len(values) + 1)
        texts = {v: axis.wording(v) if axis.wording else tick_text(v, spacing) for v in values}
    return {2 * (value - low) / (high - low) - 1: text for value, text in texts.items()}
