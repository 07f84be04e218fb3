"""Where neurons stand on the canvas.

Neurons of one kind that stand on the very same spot are a fold, and are drawn as one. So folding
is only moving: it is saved, undone and animated as any other move is.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from math import ceil, floor, sqrt

from neuropad.engine.data.features import FeatureKind
from neuropad.engine.network.graph import Network
from neuropad.engine.network.mosaics import Mosaic, as_mosaic, as_raster
from neuropad.engine.network.neuron import Kind, Neuron

Point = tuple[float, float]
Positions = Mapping[int, Point]
Pile = tuple[Neuron, ...]
"""A fold, or a neuron that stands alone."""

NEURON_SIZE = 54.0
MEMBER_WIDTH = 210.0
MEMBER_MARGIN = 45.0  # above and below an open one, for its frame
CELL = 20.0  # one neuron inside a block
COLUMN_GAP = 200.0
BESIDE_PICTURES, FAN = 150.0, 380.0  # the gap, and the least distance: pictures need the width
ROW_GAP = 90.0
CLOSE_ROW_GAP = 72.0
ASPECT = 1.2  # the least width of a tidy network, over its height
SPREAD_FROM = 6 * ROW_GAP
MOST_SPREAD = 3
MANY_INPUTS = 12  # past this, each category's inputs fold
TALLEST = {Kind.INPUT: 32, Kind.HIDDEN: 24, Kind.OUTPUT: 24}  # past this, the whole layer folds
MOST_READERS = 4  # of a picture; more fold into a gallery, where their weights are drawn larger


class ClosedMember(Pile):
    """A fold that holds one whole member of an ensemble, and is drawn as a box with its name."""


def piles(
    network: Network, positions: Positions, neurons: Iterable[Neuron] | None = None
) -> list[Pile]:
    """Its neurons, or some of them, as they are drawn, from top to bottom."""
    found: dict[tuple[Kind, Point], list[Neuron]] = {}
    for neuron in network.neurons if neurons is None else neurons:
        found.setdefault((neuron.kind, positions[neuron.id]), []).append(neuron)

    def folded(pile: list[Neuron]) -> Pile:
        is_whole = tuple(pile) == network.members.get(pile[0].member)
        return ClosedMember(pile) if is_whole else as_mosaic(network, tuple(pile)) or tuple(pile)

    return sorted(map(folded, found.values()), key=lambda pile: positions[pile[0].id][1])


def by_column(neurons: Iterable[Neuron]) -> list[Pile]:
    """The inputs that read one column of the table together, and other neurons alone."""
    found: dict[str | int, list[Neuron]] = {}
    for neuron in neurons:
        column = neuron.feature.column if neuron.feature and neuron.kind is Kind.INPUT else None
        found.setdefault(neuron.id if column is None else column, []).append(neuron)
    return list(map(tuple, found.values()))


def has_ramps(neurons: Iterable[Neuron]) -> bool:
    return any(n.feature and n.feature.kind is FeatureKind.RAMP for n in neurons)


def is_one_input(pile: Pile) -> bool:
    """A column's ramps are one way of reading it, so together they are drawn as one neuron."""
    return has_ramps(pile) and len(by_column(pile)) == 1


def usual_piles(layer: Sequence[Neuron]) -> list[Pile]:
    """A layer, folded as far as it must be to stay legible."""
    if pictured := tuple(neuron for neuron in layer if neuron.cell):
        return [as_raster(pictured) or pictured, *usual_piles([n for n in layer if not n.cell])]
    found: list[Pile] = []
    for pile in by_column(layer):
        found += [pile] if is_one_input(pile) else [(neuron,) for neuron in pile]
    if len(found) > MANY_INPUTS:
        found = by_column(layer)
    else:
        places = {neuron.id: place for place, neuron in enumerate(layer)}
        found.sort(key=lambda pile: places[pile[0].id])
    return [tuple(layer)] if layer and len(found) > TALLEST[layer[0].kind] else found


def grid(pile: Pile) -> tuple[int, int] | None:
    """A block's cells across and down, of which a column has one. None if it is not a block."""
    if isinstance(pile, Mosaic):
        return 1, len(pile.tiles)
    if len(pile) == 1 or isinstance(pile, ClosedMember) or (cells := len(by_column(pile))) == 1:
        return None
    across = max(2, ceil(sqrt(cells / 5)))
    return across, max(2, ceil(cells / across))


def extent(pile: Pile) -> Point:
    if isinstance(pile, ClosedMember):
        return MEMBER_WIDTH, NEURON_SIZE
    if isinstance(pile, Mosaic):
        return pile.extent
    cells = grid(pile)
    return (CELL * (cells[0] + 0.5), CELL * (cells[1] + 0.5)) if cells else (NEURON_SIZE,) * 2


def _heights(column: Sequence[Pile]) -> list[float]:
    """The room that each pile takes. Inputs have no bias beneath them, so many can close up."""
    close = len(column) > MANY_INPUTS and column[0][0].kind is Kind.INPUT
    return [
        extent(pile)[1] + (CLOSE_ROW_GAP if close else ROW_GAP) - NEURON_SIZE for pile in column
    ]


def stack(
    column: Sequence[Pile], x: float, middle: float = 0.0, tallest: float = 0.0
) -> dict[int, Point]:
    """Beside a much taller column it spreads out, so that its neurons can be drawn larger."""
    heights = _heights(column)
    if column and tallest > SPREAD_FROM:
        factor = max(1, min(tallest / sum(heights), MOST_SPREAD))
        heights = [float(floor(height * factor)) for height in heights]
    top = middle - sum(heights) / 2
    placed: dict[int, Point] = {}
    for pile, height in zip(column, heights, strict=True):
        placed |= {neuron.id: (x, top + height / 2) for neuron in pile}
        top += height
    return placed


def restacked(column: Sequence[Pile], old: Collection[int], positions: Positions) -> Positions:
    """The column in the place of the `old` neurons."""
    return stack(column, *centre(positions[each] for each in old), _height_without(old, positions))


def _height_without(ids: Collection[int], positions: Positions) -> float:
    ys = [positions[each][1] for each in positions.keys() - ids]
    return max(ys) - min(ys) + ROW_GAP if ys else 0.0


def centre(points: Iterable[Point]) -> Point:
    """The middle of the box around the points."""
    xs, ys = zip(*points, strict=True)
    return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2


def side_by_side(columns: Sequence[Sequence[Pile]]) -> dict[int, Point]:
    """Tall columns stand further apart, so that the whole keeps the shape of a screen."""
    columns = [column for column in columns if column]
    height = max((sum(_heights(column)) for column in columns), default=0)
    widest = max((extent(pile)[0] for column in columns for pile in column), default=0)
    gap = max(COLUMN_GAP - NEURON_SIZE + widest, round(ASPECT * height / max(len(columns) - 1, 1)))
    gaps = [gap] * len(columns[1:])
    if any(isinstance(pile, Mosaic) for column in columns for pile in column):
        widths = (max(extent(pile)[0] for pile in column) for column in columns)
        gaps = [max(round((a + b) / 2) + BESIDE_PICTURES, FAN) for a, b in pairwise(widths)]
    return {
        neuron_id: point
        for x, column in zip(accumulate(gaps, initial=0.0), columns, strict=False)
        for neuron_id, point in stack(column, x, tallest=height).items()
    }


def in_bands(
    inputs: Sequence[Pile], members: Sequence[Sequence[Sequence[Pile]]], outputs: Sequence[Pile]
) -> dict[int, Point]:
    """An ensemble: its members one above the other, each with its own columns side by side."""
    heights = [
        max(sum(_heights(column)) for column in columns)
        + (0 if isinstance(columns[0][0], ClosedMember) else 2 * MEMBER_MARGIN)
        for columns in members
    ]
    tallest, deepest = max(sum(heights), sum(_heights(inputs))), max(map(len, members))
    width = max(round(ASPECT * tallest), (deepest + 1) * COLUMN_GAP + MEMBER_WIDTH)
    spread = min(tallest / sum(heights), MOST_SPREAD / 2)
    placed = stack(inputs, 0.0, tallest=tallest) | stack(outputs, width, tallest=tallest)
    top = -spread * sum(heights) / 2
    for columns, height in zip(members, heights, strict=True):
        for depth, column in enumerate(columns):
            x = width * (0.5 + (depth - (len(columns) - 1) / 2) / (deepest + 2))
            placed |= stack(column, float(round(x)), round(top + spread * height / 2))
        top += spread * height
    return placed


def tidy(
    network: Network, fold: bool = True, inputs: Sequence[Pile] | None = None
) -> dict[int, Point]:
    """One column for each layer, left to right. Without `fold`, no two neurons share a spot."""

    def folded(layer: Pile) -> list[Pile]:
        is_many = len(layer) > MOST_READERS and layer[0].kind is Kind.HIDDEN
        gallery = is_many and as_mosaic(network, layer)
        return [gallery] if gallery else usual_piles(layer)

    columns = [folded(layer) if fold else [(n,) for n in layer] for layer in network.layers]
    first = columns[0] if inputs is None else inputs
    if fold and network.members and all(neuron.member for neuron in network.hidden):
        closed = [[[ClosedMember(neurons)]] for neurons in network.members.values()]
        return in_bands(first, closed, columns[-1])
    return side_by_side([first, *columns[1:]])


def completed(network: Network, positions: Positions) -> Positions:
    """A position for each neuron and no other. A layer with unplaced neurons is restacked."""
    if positions.keys() == network.by_id.keys():
        return positions
    result = {n.id: positions[n.id] for n in network.neurons if n.id in positions}
    if not result:
        return tidy(network)
    x = min(x for x, _ in result.values()) - 2 * COLUMN_GAP
    for layer in filter(None, network.layers):
        known = [result[neuron.id] for neuron in layer if neuron.id in result]
        x = max((x for x, _ in known), default=x + COLUMN_GAP)
        if len(known) < len(layer):
            tallest = _height_without([neuron.id for neuron in layer], result)
            result |= stack(usual_piles(layer), x, centre(known)[1] if known else 0.0, tallest)
    return result
