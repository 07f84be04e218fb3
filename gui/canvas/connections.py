"""Painting connections: colour for the sign, thickness for the size."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainterPath, QPen

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import number
from neuropad.engine.network.graph import Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.pictures.geometry import along
from neuropad.gui.canvas.diagram import Diagram
from neuropad.gui.canvas.paint_context import PaintContext, brief, tint
from neuropad.gui.kit.widgets import LEFT, RIGHT

Many = TypeVar("Many", Keys, Ints)

MOST_DRAWN = 2_000  # past this, only the strongest are drawn
STRONGEST = 600
RUN = 64  # connections in a row into one layer
MOST_THICK = 150  # of straight connections; hairlines cost a fraction as much
MOST_LABELS = 120
LEVELS = 12
ZOOM_CONTROLS = 180  # their width; they share the foot with the legend, and come first
# Where along a connection a number may go. Connections cross halfway, so that comes late.
TAG_SHARES = np.array([0.32, 0.68, 0.24, 0.76, 0.41, 0.59, 0.5, 0.17, 0.83, 0.11, 0.89])


@dataclass(frozen=True)
class Strengths:
    """What the connections show: their weights, or their gradients."""

    name: str
    values: Floats  # one for each connection
    limit: float  # the size that is drawn thickest
    worth_drawing: Ints  # the places of all connections or, of very many, the strongest

    @classmethod
    def of(cls, name: str, network: Network, numbers: Floats, least: float) -> "Strengths":
        values = numbers[: len(network.connections)]
        limit = float(max(values.max(initial=least), -values.min(initial=0)))
        if not np.isfinite(limit):
            return cls.of(name, network, np.nan_to_num(values, posinf=0.0, neginf=0.0), least)
        drawn = np.arange(len(values)) if len(values) <= MOST_DRAWN else _strongest(network, values)
        return cls(name, values, limit, drawn)


def _strongest(network: Network, values: Floats) -> Ints:
    """As many into each layer. They lie in its strongest runs, so only those are sorted."""
    into = network.depths.astype(np.int16)[network.ends[: len(values), 1]]
    begins = np.append(True, into[1:] != into[:-1])
    begins[::RUN] = True
    starts = np.flatnonzero(begins)
    peaks = np.maximum(np.maximum.reduceat(values, starts), -np.minimum.reduceat(values, starts))
    each = max(STRONGEST // int(into.max()), 1)
    chosen = np.zeros(len(starts), bool)
    chosen[_greatest(peaks, into[starts], each)] = True
    places = np.flatnonzero(chosen.repeat(np.diff(starts, append=len(values))))
    return places[_greatest(np.abs(values[places]), into[places], each)]


def _greatest(sizes: Floats, groups: NDArray[np.int16], each: int) -> Ints:
    """The places of so many sizes from each group."""
    order = np.argsort(-sizes)
    order = order[groups[order].argsort(kind="stable")]
    return order[np.arange(len(order)) - groups[order].searchsorted(groups[order]) < each]


def thinned(many: Many) -> Many:
    """An even sample, small enough to draw."""
    return many[:: len(many) // MOST_DRAWN + 1]


def touching(diagram: Diagram, ids: Collection[int]) -> Ints:
    chosen = diagram.network.marking(ids)
    return np.flatnonzero(chosen[diagram.keys[:, 0]] | chosen[diagram.keys[:, 1]])


def curve_path(controls: list[list[float]]) -> QPainterPath:
    start, first, second, end = controls
    path = QPainterPath(QPointF(*start))
    path.cubicTo(*first, *second, *end)
    return path


def thickness(frame: PaintContext, share: float) -> float:
    count = len(frame.diagram.keys)
    widest = 6.5 if count <= 60 else 4.5 if frame.diagram.curved else 2.6
    return 0.9 + (widest * min(max(frame.zoom, 0.6), 1.5) - 0.9) * share * frame.colours.scale


def paint(frame: PaintContext, strengths: Strengths, places: Ints, opacity: float = 1.0) -> None:
    """The weak first, so that the strong lie on top. Those that look alike share a pen."""
    network, diagram = frame.diagram.network, frame.diagram
    values = strengths.values[places]
    levels = np.rint(np.abs(values) / strengths.limit * LEVELS).astype(np.int64)
    silent = network.marking(neuron.id for neuron in network.neurons if neuron.muted)
    signs = np.where(silent[diagram.keys[places, 0]], 0, np.sign(values)).astype(np.int64)
    styles = (levels * 3 + signs + 1) * 2 + network.is_frozen[places]
    crowded = len(places) > MOST_THICK and not diagram.curved
    thin = np.sort(levels)[-MOST_THICK] if crowded else -1
    colours = (frame.colours.negative, frame.colours.muted, frame.colours.positive)
    controls = _on_screen(frame, places)
    for style in np.unique(styles).tolist():
        level, sign = divmod(style // 2, 3)
        share = level / LEVELS
        # In a crowd the weak fade right back, or they would add up to mud.
        alpha = opacity * (0.07 + 0.7 * share**2.5 if crowded else min(0.4 + 0.7 * share, 0.9))
        pen = QPen(tint(colours[sign], alpha), 0 if level <= thin else thickness(frame, share))
        if style % 2:
            pen.setDashPattern(
                [max(5 / max(pen.widthF(), 1), 1.5), max(3 / max(pen.widthF(), 1), 0.7)]
            )
        _stroke(frame, controls[styles == style], pen)


def _on_screen(frame: PaintContext, places: Ints) -> Floats:
    return frame.camera.points(frame.diagram.controls(places))


def _stroke(frame: PaintContext, controls: Floats, pen: QPen) -> None:
    painter = frame.painter
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if frame.diagram.curved:
        for each in controls.tolist():
            painter.drawPath(curve_path(each))
    else:
        painter.drawLines([QLineF(*ends) for ends in controls[:, ::3].reshape(-1, 4).tolist()])


def highlight(frame: PaintContext, places: Ints, colour: str) -> None:
    """A halo, to go under these connections."""
    if not len(places):
        return
    few = len(places) <= MOST_THICK
    pen = QPen(tint(colour, 0.4 if few else 0.7), thickness(frame, 1) + 4 if few else 0)
    _stroke(frame, _on_screen(frame, thinned(places)), pen)


def paint_labels(frame: PaintContext, strengths: Strengths, places: Ints) -> None:
    """Numbers on the strongest connections, wherever there is room."""
    order = places[np.argsort(-np.abs(strengths.values[places]))][:MOST_LABELS]
    spots = frame.camera.points(along(frame.diagram.controls(order), TAG_SHARES)).tolist()
    for place, centres in zip(order.tolist(), spots, strict=True):
        weights = strengths.name == "weight"
        value = frame.shown_weight(place) if weights else float(strengths.values[place])
        text = brief(value)
        if rect := frame.free_rect(text, (QPointF(*centre) for centre in centres), 10):
            frame.tag(rect, text, frame.sign(value), 10)


def paint_legend(frame: PaintContext, strengths: Strengths, drawn: int) -> None:
    colours, px = frame.colours, frame.colours.px
    area = QRectF(px(14), frame.area.bottom() - px(38), px(170), px(34))
    if area.right() + px(ZOOM_CONTROLS) > frame.area.right():
        return
    frame.style(None, fill=tint(colours.panel, 0.9))
    frame.painter.drawRoundedRect(area.adjusted(-6, 0, 6, 0), 6, 6)
    step, y = area.width() / 5, area.top() + px(9)
    for place, share in enumerate((-1, -0.5, 0, 0.5, 1)):
        colour = frame.sign(share) if share else colours.muted
        frame.painter.setPen(
            QPen(tint(colour, 0.9), thickness(frame, abs(share)), c=Qt.PenCapStyle.FlatCap)
        )
        left = area.left() + place * step
        frame.painter.drawLine(QLineF(left + 2, y, left + step - 2, y))
    words = area.adjusted(2, px(16), -2, 0)
    scaled = frame.view.original_units and frame.project.scaling.by_neuron
    name = f"scaled {strengths.name}" if scaled else strengths.name
    frame.write(words, number(-strengths.limit, 2), 11, colours.muted, LEFT)
    frame.write(words, name, 11, colours.muted)
    frame.write(words, number(strengths.limit, 2, signed=True), 11, colours.muted, RIGHT)
    frame.taken.append(area)
    if drawn < len(strengths.values):
        beside = QRectF(area.right() + px(16), area.top(), frame.area.width() - px(400), px(17))
        frame.write(beside, f"Showing the strongest {drawn:,}", 11, colours.muted, LEFT)
        total = f"of {len(strengths.values):,} connections"
        frame.write(beside.translated(0, px(16)), total, 11, colours.muted, LEFT)
