"""Looking at a solid from one side: its skins shaded, and its box and axes around them."""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, cos, radians, sin, sqrt

import numpy as np

from neuropad.engine.base.arrays import Floats, Pixels
from neuropad.engine.base.formatting import shortened
from neuropad.engine.kernels.raster import Depths, rendered
from neuropad.engine.pictures.ticks import round_ticks, tick_text
from neuropad.gui.kit.theme import Theme
from neuropad.gui.panels.surfaces.layout_3d import Edge, Solid
from neuropad.gui.panels.surfaces.points import point_layers
from neuropad.gui.plotting.layers import Layer, Lettering, Picture, Strokes, Words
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
        down = max(self.height - px(26), 20) / 2 / (sqrt(2) * abs(sin(tilt)) + TALL * cos(tilt))
        across = max(self.width - px(84), 20) / 2 / sqrt(2)
        scale = np.array([min(across, 1.6 * down), min(down, across)]) * self.camera.zoom
        centre = np.array([self.width / 2 + px(10), self.height / 2 - px(10)])
        return np.asarray(seen[..., :2] * scale + centre)


@dataclass(frozen=True, eq=False)
class Shot:
    """Its layers are placed in pixels, with the origin at the top left."""

    solid: Solid
    lens: Lens
    layers: list[Layer]
    points: Floats


def shoot(solid: Solid, camera: Camera, width: float, height: float, fine: float) -> Shot:
    """Drawn up to `fine` times as large as it is shown, which smooths its edges."""
    look = solid.look
    lens = Lens(camera, width, height, look.colours)
    fine = min(fine, max(sqrt(MAX_PIXELS / (width * height)), 1.0))
    pixels, depths = _skins(solid, lens, fine)
    seen = lens.seen(in_box(solid.edges, solid.places))
    points = lens.pixels(seen)
    columns, rows = np.clip(points * fine, 0, np.array(depths.shape[::-1]) - 1).astype(int).T
    order = np.argsort(-seen[:, 2])
    hidden = (seen[:, 2] > depths[rows, columns] + SUNK)[order]
    behind, before = (
        point_layers(solid.surface, points, each, look, 0.75)
        for each in (order[hidden], order[~hidden])
    )
    picture = Picture(image_of(pixels), ((0, width), (height, 0)))
    lines, words = _box(solid.edges, lens)
    return Shot(solid, lens, [lines, *behind, picture, *before, words], points)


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
        normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
        facing = np.abs((normals * LIGHT).sum(axis=1)) / (np.linalg.norm(normals, axis=1) + 1e-12)
        around = skin.faces.ravel()
        lit = np.bincount(around, np.repeat(facing, 4), len(seen))
        lit = 0.74 + 0.32 * lit / np.maximum(np.bincount(around, minlength=len(seen)), 1)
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
            titles.append(Words(edge.title, last - [0, colours.px(13)], colours.text, (-0.4, -1)))
        else:
            at = (first + last) / 2 + out * [max(colours.px(44), widest), colours.px(24)]
            titles.append(Words(edge.title, at, colours.text, lean))
    lines = Strokes(lens.pixels(lens.seen(np.array(segments))), colours.line)
    return lines, Lettering([*titles, *words])


def _ticks(edge: Edge, most: float) -> dict[float, str]:
    """The words at each place along an edge, which runs from -1 to 1."""
    low, high = edge.limits
    if edge.names:
        every = ceil(len(edge.names) / max(most, 1))
        texts = {float(k): shortened(edge.names[k], 11) for k in range(0, len(edge.names), every)}
    else:
        values = round_ticks(low, high, most)
        spacing = (high - low) / (len(values) + 1)
        texts = {v: edge.wording(v) if edge.wording else tick_text(v, spacing) for v in values}
    return {2 * (value - low) / (high - low) - 1: text for value, text in texts.items()}
