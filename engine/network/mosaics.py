"""Folds that are drawn as pictures: the pixels, a filter layer, and neurons that read pixels.

Lengths are the canvas's own, from a fold's top left corner.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from math import ceil, sqrt

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.formatting import counted
from neuropad.engine.network.graph import Network
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.network.pixels import HOLE

Box = tuple[float, float, float, float]  # left, top, width and height

PICTURE, FEATURE_MAP, FILTER, WEIGHTS = 300.0, 150.0, 70.0, 90.0  # their longer sides
GAP = 10.0
TALLNESS = 2.5  # of a grid of pictures, over its width
SPARSEST = 4  # places for each neuron; with more, they no longer make a picture


class Shows(Enum):
    VALUES = auto()  # of its neurons, for one row
    FILTER = auto()  # the weights that its neurons share
    WEIGHTS = auto()  # of its one neuron


@dataclass(frozen=True, eq=False)
class Tile:
    box: Box
    shows: Shows
    ids: Ints  # (rows, columns)

    @cached_property
    def neurons(self) -> list[int]:
        return list(self.ids[self.ids != HOLE].tolist())

    def box_at(self, row: int, column: int) -> Box:
        (left, top, width, height), (rows, columns) = self.box, self.ids.shape
        across, down = width / columns, height / rows
        return left + column * across, top + row * down, across, down


class Mosaic(tuple[Neuron, ...]):
    """A fold of tiles."""

    @cached_property
    def tiles(self) -> list[Tile]:
        return list(self._tiles())

    def _tiles(self) -> Iterator[Tile]:
        raise NotImplementedError

    @property
    def label(self) -> str:
        return counted(len(self), "neuron")

    @cached_property
    def extent(self) -> tuple[float, float]:
        boxes = np.array([tile.box for tile in self.tiles])
        width, height = (boxes[:, :2] + boxes[:, 2:]).max(axis=0) + GAP
        return float(width), float(height)

    @cached_property
    def boxes(self) -> dict[int, Box]:
        """Where each neuron is drawn."""
        return {
            int(each): tile.box_at(row, column)
            for tile in self.tiles
            if tile.shows is not Shows.FILTER
            for (row, column), each in np.ndenumerate(tile.ids)
            if each != HOLE
        }

    def neurons_at(self, x: float, y: float) -> list[int]:
        """The one that is drawn here, or all those of a filter."""
        for tile in self.tiles:
            (left, top, width, height), (rows, columns) = tile.box, tile.ids.shape
            if left <= x < left + width and top <= y < top + height:
                if tile.shows is Shows.FILTER:
                    return tile.neurons
                row, column = int((y - top) / height * rows), int((x - left) / width * columns)
                return [each] if (each := tile.ids.item(row, column)) != HOLE else []
        return []


class Raster(Mosaic):
    """Neurons with a place in a picture: its pixels, or the feature maps of some filters."""

    @cached_property
    def maps(self) -> Ints:
        """Their ids, (maps, rows, columns)."""
        cells = np.array([neuron.cell for neuron in self])
        cells[:, 0] = np.unique(cells[:, 0], return_inverse=True)[1]
        maps = np.full(cells.max(axis=0) + 1, HOLE)
        maps[tuple(cells.T)] = [neuron.id for neuron in self]
        return maps

    @property
    def label(self) -> str:
        count, rows, columns = self.maps.shape
        if self[0].kind is not Kind.HIDDEN:
            return f"{rows} × {columns} pixels"
        return counted(count, "filter") if count > 1 else f"Filter {(self[0].cell or (0,))[0] + 1}"

    def _tiles(self) -> Iterator[Tile]:
        count, rows, columns = self.maps.shape
        is_filtered = self[0].kind is Kind.HIDDEN
        step = (FEATURE_MAP if is_filtered else PICTURE) / max(rows, columns)
        width, height = columns * step, rows * step
        before, tall = (FILTER + GAP / 3, max(height, FILTER)) if is_filtered else (0.0, height)
        for ids, (left, top) in zip(self.maps, _corners(count, before + width, tall), strict=True):
            if is_filtered:
                yield Tile((left, top + (tall - FILTER) / 2, FILTER, FILTER), Shows.FILTER, ids)
            yield Tile((left + before, top + (tall - height) / 2, width, height), Shows.VALUES, ids)


class Gallery(Mosaic):
    """Neurons that read the whole picture, so that their weights make pictures too."""

    def _tiles(self) -> Iterator[Tile]:
        for neuron, corner in zip(self, _corners(len(self), WEIGHTS, WEIGHTS), strict=True):
            yield Tile((*corner, WEIGHTS, WEIGHTS), Shows.WEIGHTS, np.array([[neuron.id]]))


def as_mosaic(network: Network, pile: tuple[Neuron, ...]) -> Mosaic | None:
    is_gallery = len(pile) > 1 and all(reads_pixels(network, neuron) for neuron in pile)
    return Gallery(pile) if is_gallery else as_raster(pile)


def as_raster(pile: tuple[Neuron, ...]) -> Raster | None:
    """If these neurons fill enough of their picture, each in a place of its own."""
    if len(pile) < 2 or not all(neuron.cell for neuron in pile):
        return None
    distinct = {neuron.cell for neuron in pile}
    cells = np.array(list(distinct), float)
    places = len(np.unique(cells[:, 0])) * np.prod(cells[:, 1:].max(axis=0) + 1)
    fills = cells.min() >= 0 and places <= SPARSEST * len(pile) and len(distinct) == len(pile)
    return Raster(pile) if fills else None


def reads_pixels(network: Network, neuron: Neuron) -> bool:
    """Whether it is in the first layer, and looks at the picture."""
    if neuron.cell or not network.has_pixels or network.depths[neuron.id] != 1:
        return False
    return any(network[source].cell for source in network.sources[neuron.id])


def shows_weights(network: Network, neuron: Neuron) -> bool:
    """Whether its weights make a picture."""
    return bool(neuron.cell and neuron.kind is Kind.HIDDEN) or reads_pixels(network, neuron)


def _corners(count: int, width: float, height: float) -> Iterator[tuple[float, float]]:
    across = ceil(sqrt(count * height / width / TALLNESS))
    for place in range(count):
        row, column = divmod(place, across)
        yield GAP + column * (width + GAP), GAP + row * (height + GAP)
