"""What the tiles of a mosaic show, as numbers from -1 to 1. The canvas and print share them."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from math import ceil, sqrt

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.encoding import TableValues
from neuropad.engine.data.features import Feature
from neuropad.engine.network.graph import Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.mosaics import Mosaic, Shows, Tile
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.project import Project

CLIPPED = 70  # one weight in so many lies beyond the full colour
FAINTEST = 0.25  # of the strongest picture beside it; a weaker one is not stretched to full colour


class WeightPictures:
    """A neuron's weights, each at the place in a picture that it reads."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._places: dict[int, Ints] = {}

    def of(self, neuron_id: int, weights: Floats) -> Floats:
        return self.of_each([neuron_id], weights)[0]

    def of_each(self, ids: list[int], weights: Floats) -> list[Floats]:
        """Squares. A few large weights do not wash the others out."""
        held = np.append(np.nan_to_num(weights), 0.0)  # the last is for places with no weight
        found = [held[self.places(each)] for each in ids]
        reaches = [np.sort(np.abs(each), None)[-1 - each.size // CLIPPED] for each in found]
        least = FAINTEST * max(reaches, default=0.0)
        pairs = zip(found, reaches, strict=True)
        return [
            (each / (max(reach, least) or np.abs(each).max() or 1.0)).clip(-1, 1)
            for each, reach in pairs
        ]

    def places(self, neuron_id: int) -> Ints:
        """Among the parameters, or -1. Several maps that it reads lie side by side."""
        if neuron_id not in self._places:
            self._places[neuron_id] = self._arranged(neuron_id)
        return self._places[neuron_id]

    def speaking_for(self, tile: Tile) -> int:
        """A filter's neurons share their weights, and this one has lost the fewest."""
        ids = np.array(tile.neurons)
        return int(ids[self._fan_in[ids].argmax()])

    def _arranged(self, neuron_id: int) -> Ints:
        sources = np.array(self.network.sources[neuron_id], np.int64)
        sources = sources[self._cells[sources, 0] >= 0]
        if not len(sources):
            return np.full((1, 1), -1)
        maps, rows, columns = self._cells[sources].T
        if self.network[neuron_id].cell:
            rows, columns = rows - rows.min(), columns - columns.min()
            height, width = rows.max() + 1, columns.max() + 1
        else:
            height, width = self._picture
        maps = np.unique(maps, return_inverse=True)[1]
        down, across = np.divmod(maps, ceil(sqrt(maps.max() + 1)))
        top, left = down * (height + 1), across * (width + 1)
        shape = np.array([top.max() + height, left.max() + width])
        places, (above, before) = np.full((shape.max(),) * 2, -1), (shape.max() - shape) // 2
        keys = Keys.paired(sources, neuron_id)
        places[above + top + rows, before + left + columns] = self.network.parameters.places(keys)
        return places

    @cached_property
    def _cells(self) -> Ints:
        cells = np.full((self.network.next_id, 3), -1)
        for neuron in self.network.neurons:
            cells[neuron.id] = neuron.cell or -1
        return cells

    @cached_property
    def _picture(self) -> Ints:
        return np.asarray(self._cells[:, 1:].max(axis=0) + 1)

    @cached_property
    def _fan_in(self) -> Ints:
        return np.bincount(self.network.connections.targets, minlength=self.network.next_id)


def weight_tiles(pile: Mosaic, pictures: WeightPictures, weights: Floats) -> dict[Tile, Floats]:
    tiles = [tile for tile in pile.tiles if tile.shows is not Shows.VALUES]
    found = pictures.of_each([pictures.speaking_for(tile) for tile in tiles], weights)
    return dict(zip(tiles, found, strict=True))


def value_tiles(project: Project, pile: Mosaic, values: Floats) -> dict[Tile, Floats]:
    """From `values` by id. Pixels are ink, and a layer's feature maps share one scale."""
    tiles = [tile for tile in pile.tiles if tile.shows is Shows.VALUES]
    shown, image = np.append(values, np.nan), project.data.encoding.image  # the last is for holes
    if image and pile[0].kind is not Kind.HIDDEN:
        ids = [neuron.id for neuron in pile]
        real = project.scaling.unscaled(pile, values[ids])
        shown[ids] = ((real - image.blank) / image.stroke).clip(0, 1)
        reach = 1.0
    else:
        reach = reach_of(pile, values)
    return {tile: np.nan_to_num(shown[tile.ids] / reach).clip(-1, 1) for tile in tiles}


def reach_of(pile: Mosaic, values: Floats) -> float:
    sizes = np.abs(values[[neuron.id for neuron in pile]])
    return float(sizes.max(initial=0, where=np.isfinite(sizes))) or 1.0


def shown_row(project: Project, chosen: int | None = None) -> int | None:
    """Until a row is chosen, the first that the network learns from."""
    if chosen is not None and chosen < len(project.data.table):
        return chosen
    rows = project.data.training_rows
    return int(rows.min()) if len(rows) else None


def row_values(project: Project, row: int | None) -> Floats:
    """By id, every neuron's value for this row of the table."""
    network = project.network
    if row is None or not network.inputs:
        return by_id(network, {})
    with np.errstate(over="ignore", invalid="ignore"):
        found = project.predictor.neuron_values(_read(project.data, network.input_features, row))
    return by_id(network, dict(zip(network.by_id, found[0].tolist(), strict=True)))


def by_id(network: Network, values: Mapping[int, float]) -> Floats:
    found = np.full(network.next_id, np.nan)
    found[list(values)] = list(values.values())
    return found


@lru_cache(maxsize=2)
def _read(data: Dataset, features: tuple[Feature, ...], row: int) -> Floats:
    return TableValues(data.encoding, data.table.iloc[[row]]).features(features)
