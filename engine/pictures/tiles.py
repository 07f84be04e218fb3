"""The pixels, filter layers and galleries of a network, for print."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil

import numpy as np
from PIL import Image

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.colours import INK, MUTED, NEGATIVE, PAPER, POSITIVE, RULE
from neuropad.engine.network import mosaics
from neuropad.engine.network.filters import patches_seen
from neuropad.engine.network.layout import NEURON_SIZE, Pile
from neuropad.engine.network.mosaics import Mosaic, Raster, Shows, reads_pixels
from neuropad.engine.network.neuron import Kind
from neuropad.engine.pictures import tile_values
from neuropad.engine.pictures.shapes import Box, Shape, Text, channels, line
from neuropad.engine.project.project import Project

SHARP_SIDE = 200  # pixels, from which a viewer's smooth scaling no longer blurs the cells
INSIDE = 0.7 * NEURON_SIZE  # the side of a square that fits in a round neuron


def tiled(project: Project, piles: Sequence[Pile], zoom: float) -> Iterator[Shape]:
    """What goes over the neurons' boxes. The values are those of the first training row."""
    network = project.network
    if not network.has_pixels:
        return
    row, pictures = tile_values.shown_row(project), tile_values.WeightPictures(network)
    values, boxes = tile_values.row_values(project, row), dict[int, Box]()
    for pile in piles:
        (x, y), first = project.positions[pile[0].id], pile[0]
        if not isinstance(pile, Mosaic):
            if not pile[1:] and reads_pixels(network, first):
                image = _image(pictures.of(first.id, project.weights), POSITIVE)
                yield Box(x, y, INSIDE, INSIDE, edge=RULE, image=image)
            continue
        corner = x - pile.extent[0] / 2, y - pile.extent[1] / 2
        shown = tile_values.value_tiles(project, pile, values)
        shown |= tile_values.weight_tiles(pile, pictures, project.weights)
        for tile, signed in shown.items():
            image = _image(signed, INK if tile.shows is Shows.VALUES else POSITIVE)
            yield _box(corner, tile.box, MUTED if tile.shows is Shows.FILTER else RULE, image)
        boxes |= {each: _box(corner, box) for each, box in pile.boxes.items()}
        of_row = f" · row {row + 1:,}" if row is not None and first.kind is Kind.INPUT else ""
        yield Text(x, y + pile.extent[1] / 2 + 12 * zoom, pile.label + of_row, 12 * zoom, bold=True)
    for pile in piles:
        if isinstance(pile, Raster) and pile[0].kind is Kind.HIDDEN:
            # Paper has no pointer, so the first map's most active neuron stands for them all.
            ids = pile.tiles[0].neurons
            yield from _patch(project, ids[np.nan_to_num(values[ids]).argmax()], boxes, zoom)


def _patch(
    project: Project, neuron_id: int, boxes: Mapping[int, Box], zoom: float
) -> Iterator[Shape]:
    own, sources = boxes[neuron_id], set(project.network.sources[neuron_id])
    seen = (p for p in patches_seen(project.network, neuron_id) if p[0] in sources)
    for patch in ([neuron_id], *(each for each in seen if boxes.keys() >= set(each))):
        corners = np.array([boxes[each].corner for each in patch])
        left, top = corners.min(axis=0)
        right, bottom = corners.max(axis=0) + boxes[patch[0]].width
        around = ((right, top), (left, top), (left, bottom), (right, bottom), (right, top))
        yield line(*around, colour=NEGATIVE, width=1.5 * zoom)
        if patch[0] != neuron_id:
            yield line(
                (right, top), (own.x, own.y), (right, bottom), colour=NEGATIVE, width=zoom / 2
            )


def _box(
    corner: tuple[float, float],
    box: mosaics.Box,
    edge: str = RULE,
    image: Image.Image | None = None,
) -> Box:
    left, top, width, height = box
    x, y = corner[0] + left + width / 2, corner[1] + top + height / 2
    return Box(x, y, width, height, edge=edge, image=image)


def _image(signed: Floats, positive: str) -> Image.Image:
    inks = np.where(signed[..., None] < 0, channels(NEGATIVE), channels(positive))
    colours = channels(PAPER) + np.abs(signed)[..., None] * (inks - channels(PAPER))
    times = ceil(SHARP_SIDE / max(signed.shape))
    return Image.fromarray(colours.round().astype(np.uint8).repeat(times, 0).repeat(times, 1))
