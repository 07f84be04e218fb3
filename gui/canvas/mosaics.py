"""Painting the pixels, filter layers and galleries, and the patch that a filter's neuron sees."""

from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from neuropad.engine.base.formatting import counted, number
from neuropad.engine.network.filters import patches_seen
from neuropad.engine.network.graph import Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.mosaics import Mosaic, Shows, Tile
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.pictures.tile_values import reach_of
from neuropad.gui.canvas.diagram import Node
from neuropad.gui.canvas.paint_context import PaintContext, padded, tint
from neuropad.gui.canvas.thumbnails import NeuronPictures

MOST_OUTLINED = 40  # selected neurons in one feature map
MOST_RAYS = 300
UNLIT = 0.2  # the opacity of a neuron's weights while a row gives it nothing


def paint_tiles(frame: PaintContext, node: Node, pictures: NeuronPictures) -> None:
    assert isinstance(node.pile, Mosaic)
    painter, colours, network = frame.painter, frame.colours, frame.diagram.network
    lit = pictures.lit(frame.project, frame.view.spotlight, colours)
    reach = reach_of(node.pile, lit.values) if lit else 1.0
    painter.save()
    for tile in node.pile.tiles:
        rect, first = frame.camera.rect(node.rect_of(tile.box)), tile.neurons[0]
        image = (lit if lit and tile.shows is Shows.VALUES else pictures.tiles).of(tile)
        value = (lit.value(first) or 0.0) / reach if lit and tile.shows is Shows.WEIGHTS else None
        if image is not None:
            is_small = rect.width() * painter.device().devicePixelRatioF() < 2 * image.width()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, is_small)
            share = 0.0 if tile.shows is not Shows.VALUES and network[first].muted else value
            painter.setOpacity(1 if share is None else UNLIT + (1 - UNLIT) * abs(share) ** 0.5)
            painter.drawImage(rect, image)
            painter.setOpacity(1)
        if value:
            frame.style(tint(frame.sign(value), 0.3 + 0.7 * abs(value)), 1 + 2 * abs(value))
        else:
            frame.style(colours.muted if tile.shows is Shows.FILTER else colours.line, 1)
        painter.drawRect(rect)
        if not lit and _is_dead(tile, pictures):
            frame.style(colours.danger, 1.5)
            painter.drawLine(rect.bottomLeft(), rect.topRight())
        if not node.ids <= frame.view.neurons:
            _outline(frame, node, tile, frame.view.neurons)
    painter.restore()


def _is_dead(tile: Tile, pictures: NeuronPictures) -> bool:
    return tile.shows is not Shows.VALUES and all(map(pictures.ailments.get, tile.neurons))


def _outline(frame: PaintContext, node: Node, tile: Tile, chosen: Collection[int]) -> None:
    if not (ids := [each for each in tile.neurons if each in chosen] if chosen else []):
        return
    frame.style(frame.colours.selection, 2)
    if len(ids) == len(tile.neurons):
        frame.painter.drawRect(frame.camera.rect(node.rect_of(tile.box)))
    elif tile.shows is Shows.VALUES:
        frame.painter.drawRects([_on_screen(frame, [each]) for each in ids[:MOST_OUTLINED]])


def paint_patch(frame: PaintContext, neuron_id: int) -> None:
    """A filter's neuron with its own connections, and what it sees in each layer before it."""
    network, colours = frame.diagram.network, frame.colours
    own = _on_screen(frame, [neuron_id])
    if _is_filtering(network[neuron_id]):
        sources = network.sources[neuron_id][:MOST_RAYS]
        weights = frame.project.weights[network.parameters.places(Keys.paired(sources, neuron_id))]
        shares = np.nan_to_num(np.abs(weights) / (np.abs(weights).max(initial=0) or 1))
        for source, weight, share in zip(sources, weights.tolist(), shares.tolist(), strict=True):
            frame.style(tint(frame.sign(weight), 0.2 + 0.6 * share), 0.6 + share)
            frame.painter.drawLine(QLineF(_on_screen(frame, [source]).center(), own.center()))
        for patch in patches_seen(network, neuron_id):
            _ring(frame, _on_screen(frame, patch), colours.selection)
    if isinstance(frame.diagram.node_of[neuron_id].pile, Mosaic):
        _ring(frame, padded(own, 0.5), colours.selection)


def _ring(frame: PaintContext, rect: QRectF, colour: str) -> None:
    """On a rim of the background, so that it shows on ink too."""
    for ink, width in ((frame.colours.panel, 4), (colour, 2)):
        frame.style(ink, width)
        frame.painter.drawRect(rect)


def _on_screen(frame: PaintContext, ids: Collection[int]) -> QRectF:
    around = QRectF()
    for each in ids:
        around |= frame.diagram.rect_of(each)
    return frame.camera.rect(around)


def _is_filtering(neuron: Neuron) -> bool:
    return neuron.kind is Kind.HIDDEN and neuron.cell is not None


def about_neuron(network: Network, neuron: Neuron, value: float | None) -> list[str]:
    """Lines for a tooltip."""
    lines = [] if value is None else [f"value {number(value, 3)}"]
    if _is_filtering(neuron) and (patches := patches_seen(network, neuron.id)):
        cells = np.array([network[each].cell for each in patches[-1]])
        (top, left), (bottom, right) = cells[:, 1:].min(axis=0) + 1, cells[:, 1:].max(axis=0) + 1
        lines.append(f"Sees rows {top}–{bottom}, columns {left}–{right}")
        place = network.index[network.sources[neuron.id][0], neuron.id]
        if others := np.count_nonzero(network.leaders == network.leaders[place]) - 1:
            lines.append(f"Shares these weights with {others:,} more")
    return lines


def about_filter(network: Network, ids: Collection[int]) -> list[str]:
    first = network[min(ids)]
    assert first.cell
    weights = counted(max(len(network.sources[each]) for each in ids), "weight")
    tied = network.is_tied[network.marking(ids)[network.ends[:, 1]]].all()
    return [
        f"Filter {first.cell[0] + 1}",
        f"{counted(len(ids), 'neuron')} share these {weights}" if tied else "Not all tied",
        "Beside it are their values: its feature map",
    ]
