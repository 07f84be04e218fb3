"""The images in the tiles of the pixels, of filter layers and of galleries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtGui import QImage

from neuropad.engine.base.arrays import Floats
from neuropad.engine.network.mosaics import Mosaic, Shows, Tile
from neuropad.engine.pictures import tile_values
from neuropad.engine.pictures.tile_values import WeightPictures
from neuropad.engine.project.project import Project
from neuropad.gui.kit import theme
from neuropad.gui.plotting.shading import image_of, pixels_of, ramp, sign_stops

TileKey = tuple[Shows, int]  # tiles are made afresh whenever a neuron moves
SHARP_SIDE = 150  # pixels, from which smooth scaling no longer blurs the cells


@dataclass(frozen=True, eq=False)
class TileImages:
    images: Mapping[TileKey, QImage] = field(default_factory=dict)
    values: Floats = field(default_factory=lambda: np.zeros(0))  # by id
    row: int | None = None  # that the values are for

    def of(self, tile: Tile) -> QImage | None:
        return self.images.get(_key(tile))

    def value(self, neuron_id: int) -> float | None:
        is_known = neuron_id < len(self.values) and np.isfinite(self.values[neuron_id])
        return float(self.values[neuron_id]) if is_known else None


def for_row(
    project: Project,
    mosaics: Sequence[Mosaic],
    pictures: WeightPictures,
    chosen: int | None,
    colours: theme.Theme,
) -> TileImages:
    """It runs a kernel, so it is not for the UI thread."""
    row = tile_values.shown_row(project, chosen)
    values = tile_values.row_values(project, row)
    images = _of_values(project, mosaics, values, colours)
    for pile in mosaics:
        for tile, signed in tile_values.weight_tiles(pile, pictures, project.weights).items():
            images[_key(tile)] = _image(signed, sign_stops(colours))
    return TileImages(images, values, row)


def for_spotlight(
    project: Project, mosaics: Sequence[Mosaic], lit: Mapping[int, float], colours: theme.Theme
) -> TileImages:
    values = tile_values.by_id(project.network, lit)
    return TileImages(_of_values(project, mosaics, values, colours), values)


def weights_image(signed: Floats, colours: theme.Theme) -> QImage:
    """For a neuron that stands alone, or a tooltip."""
    image = _image(signed, sign_stops(colours))
    side = image.width() * -(-SHARP_SIDE // image.width())
    return image.scaled(side, side)


def _of_values(
    project: Project, mosaics: Sequence[Mosaic], values: Floats, colours: theme.Theme
) -> dict[TileKey, QImage]:
    """Values are ink, as the pixels are, so that they are not taken for weights."""
    ink = (colours.negative, colours.panel, colours.text)
    return {
        _key(tile): _image(signed, ink)
        for pile in mosaics
        for tile, signed in tile_values.value_tiles(project, pile, values).items()
    }


def _key(tile: Tile) -> TileKey:
    return tile.shows, tile.neurons[0]


def _image(signed: Floats, stops: tuple[str, str, str]) -> QImage:
    return image_of(pixels_of(ramp(signed[::-1].T, *stops)))
