"""Painting connections: colour for the sign, thickness for the size."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from itertools import chain, starmap
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainterPath, QPen

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import number
from neuropad.engine.network.keys import Keys
from neuropad.engine.pictures.geometry import along
from neuropad.engine.pictures.wires import Bundles, Wires
from neuropad.gui.canvas.cached_layer import CachedLayer
from neuropad.gui.canvas.diagram import Diagram
from neuropad.gui.canvas.paint_context import PaintContext, brief, font, tint
from neuropad.gui.kit.widgets import LEFT, RIGHT

Many = TypeVar("Many", Keys, Ints)

MOST_DRAWN = 2_000  # past this, only the strongest are drawn
STRONGEST = 600
FEW = 30  # of more, the dimmed are hairlines
MOST_BOLD = 120  # of more, the weak ones fade
MOST_THICK = 150  # hairlines cost a fraction as much
MOST_BROUGHT_OUT = 300
DIMMED = 0.25
MOST_LABELS = 120
LEVELS = 12
ZOOM_CONTROLS = 180  # their width; they share the foot with the legend, and come first
# Where along a connection a number may go. Connections cross halfway, so that comes late.
TAG_SHARES = np.array([0.32, 0.68, 0.24, 0.76, 0.41, 0.59, 0.5, 0.17, 0.83, 0.11, 0.89])
FANNED_SHARES = np.array([0.2, 0.27, 0.34, 0.42, 0.5, 0.6])


@dataclass(frozen=True)
class Strengths:
    """What the wires show: their weights or their gradients, and for a bundle its size."""

    name: str
    values: Floats  # one for each connection
    limit: float  # the size that is drawn thickest
    worth_drawing: Ints  # the places of all wires or, of very many, the strongest
    wires: Wires
    unsigned: Ints  # the places of bundles that push both ways

    @classmethod
    def of(
        cls, name: str, wires: Wires, numbers: Floats, least: float, bundles: Bundles | None = None
    ) -> "Strengths":
        network, unsigned = wires.network, wires.bundles
        values = numbers[: len(network.connections)]
        if wires.joined:
            bundles = bundles or wires.summed(values)
            values = np.where(wires.of_connection == np.arange(len(values)), values, 0.0)
            values[wires.bundles] = np.where(bundles.signs < 0, -bundles.sizes, bundles.sizes)
            unsigned = wires.bundles[bundles.signs == 0]
        limit = float(max(values.max(initial=least), -values.min(initial=0)))
        if not np.isfinite(limit):
            values = np.nan_to_num(values, posinf=0.0, neginf=0.0)
            limit = float(np.abs(values).max(initial=least))
        few = len(wires.places) <= MOST_DRAWN
        drawn = wires.places if few else wires.carrying(_strongest(wires, values))
        return cls(name, values, limit, drawn, wires, unsigned)

    def written(self, place: int) -> str:
        """A bundle's size, with its direction."""
        text = brief(float(self.values[place]))
        return text.replace("+", "±") if place in self.unsigned else text


def _strongest(wires: Wires, values: Floats) -> Ints:
    """As many into each layer. They lie in its strongest runs, so only those are sorted."""
    starts, lengths, layers = wires.runs
    peaks = np.maximum(np.maximum.reduceat(values, starts), -np.minimum.reduceat(values, starts))
    each = max(STRONGEST // int(layers.max()), 1)
    chosen = np.sort(_greatest(peaks, layers, each))
    starts, lengths = starts[chosen], lengths[chosen]
    places: Ints = (starts + lengths - lengths.cumsum()).repeat(lengths) + np.arange(lengths.sum())
    return places[_greatest(np.abs(values[places]), layers[chosen].repeat(lengths), each)]


def _greatest(sizes: Floats, groups: NDArray[np.int16], each: int) -> Ints:
    """The places of so many sizes from each group."""
    order = np.argsort(-sizes)
    order = order[groups[order].argsort(kind="stable")]
    return order[np.arange(len(order)) - groups[order].searchsorted(groups[order]) < each]


def thinned(many: Many) -> Many:
    """An even sample, small enough to draw."""
    return many[:: len(many) // MOST_DRAWN + 1]


def touching(diagram: Diagram, ids: Collection[int]) -> Ints:
    """The wires of these neurons."""
    chosen = diagram.network.marking(ids)
    theirs = chosen[diagram.keys[:, 0]] | chosen[diagram.keys[:, 1]]
    return diagram.wires.carrying(np.flatnonzero(theirs))


def strongest(strengths: Strengths, places: Ints, most: int) -> Ints:
    """Of these connections."""
    if len(places) <= most:
        return places
    return places[np.argpartition(-np.abs(strengths.values[places]), most)[:most]]


def curve_path(controls: list[list[float]]) -> QPainterPath:
    start, first, second, end = controls
    path = QPainterPath(QPointF(*start))
    path.cubicTo(*first, *second, *end)
    return path


def thickness(frame: PaintContext, share: float) -> float:
    count = len(frame.diagram.wires.places)
    widest = 6.5 if count <= 60 else 4.5 if frame.diagram.curved else 2.6
    return 0.9 + (widest * min(max(frame.zoom, 0.6), 1.5) - 0.9) * share * frame.colours.scale


def paint(
    frame: PaintContext,
    strengths: Strengths,
    places: Ints,
    dimmed: bool = False,
    hairlines: CachedLayer | None = None,
) -> None:
    """The weak first, so that the strong lie on top. Those that look alike share a pen."""
    network, diagram = frame.diagram.network, frame.diagram
    values = strengths.values[places]
    levels = np.rint(np.abs(values) / strengths.limit * LEVELS).astype(np.int64)
    silent = network.marking(neuron.id for neuron in network.neurons if neuron.muted)
    is_grey = silent[diagram.keys[places, 0]] | np.isin(places, strengths.unsigned)
    signs = np.where(is_grey, 0, np.sign(values)).astype(np.int64)
    styles = (levels * 3 + signs + 1) * 2 + network.is_frozen[places]
    crowded = len(places) > MOST_BOLD
    thin = np.sort(levels)[-min(MOST_THICK, len(places) // 2)] if crowded else -1
    opacity = DIMMED if dimmed else 1.0
    if dimmed and len(places) > FEW:
        thin = LEVELS
    colours = (frame.colours.negative, frame.colours.muted, frame.colours.positive)
    controls = _on_screen(frame, places)
    hair, bold = list[tuple[Floats, QPen]](), list[tuple[Floats, QPen]]()
    for style in np.unique(styles).tolist():
        level, sign = divmod(style // 2, 3)
        share = level / LEVELS
        # In a crowd the weak fade right back, or they would add up to mud.
        faded = 0.2 + 0.75 * share if diagram.curved else 0.08 + 0.8 * share**1.6
        alpha = opacity * (faded if crowded else min(0.4 + 0.7 * share, 0.9))
        pen = QPen(tint(colours[sign], alpha), 0 if level <= thin else thickness(frame, share))
        if style % 2:
            pen.setDashPattern(
                [max(5 / max(pen.widthF(), 1), 1.5), max(3 / max(pen.widthF(), 1), 0.7)]
            )
        (hair if level <= thin else bold).append((controls[styles == style], pen))

    def stroke(strokes: list[tuple[Floats, QPen]], frame: PaintContext) -> None:
        for each in strokes:
            _stroke(frame, *each)

    if hairlines and hair:
        hairlines.paint(frame, None, partial(stroke, hair))
    else:
        stroke(hair, frame)
    stroke(bold, frame)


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
    if not len(places := frame.diagram.wires.carrying(places)):
        return
    few = len(places) <= MOST_THICK
    pen = QPen(tint(colour, 0.4 if few else 0.7), thickness(frame, 1) + 4 if few else 0)
    _stroke(frame, _on_screen(frame, thinned(places)), pen)


def paint_labels(
    frame: PaintContext, strengths: Strengths, places: Ints, hub: Collection[int] = ()
) -> None:
    """Numbers on the strongest connections, wherever there is room.

    Those that meet at the `hub` neurons have them near their far ends, where they fan out.
    """
    order = places[np.argsort(-np.abs(strengths.values[places]))][:MOST_LABELS]
    controls = _on_screen(frame, order)
    if hub:
        leaving = frame.diagram.network.marking(hub)[frame.diagram.keys[order, 0]]
        controls[leaving] = controls[leaving, ::-1]
    spots = along(controls, FANNED_SHARES if hub else TAG_SHARES).tolist()
    for place, curve, points in zip(order.tolist(), controls, spots, strict=True):
        text, colour = brief(value := frame.shown_number(place)), frame.sign(value)
        if place in strengths.wires.bundles:
            text, colour = strengths.written(place), frame.sign(strengths.values[place])
            colour = frame.colours.muted if place in strengths.unsigned else colour
        first = [beside_start(frame, curve, text, 10)] if hub else []
        if rect := frame.free_rect(text, chain(first, starmap(QPointF, points)), 10):
            frame.tag(rect, text, colour, 10, square=frame.gradient is not None)


def beside_start(frame: PaintContext, curve: Floats, text: str, size: float) -> QPointF:
    """A tag's place level with the neuron that a curve starts at, so that it is plainly its own."""
    (x, y), end = curve[0].tolist(), curve[-1, 0]
    reach = frame.tag_rect(text, QPointF(), size).width() / 2 + frame.colours.px(6)
    return QPointF(x + reach if end > x else x - reach, y)


def paint_legend(frame: PaintContext, strengths: Strengths, drawn: int) -> None:
    """One line, of as many parts as there is room for."""
    colours, px, measure = frame.colours, frame.colours.px, font(11)[1].horizontalAdvance
    scaled = frame.view.original_units and frame.project.scaling.by_neuron
    name = f"scaled {strengths.name}" if scaled else strengths.name
    if strengths.wires.name == "influence" and frame.gradient is None:
        name = "influence"
    low, high = number(-strengths.limit, 2), number(strengths.limit, 2, signed=True)
    step, gap, end = px(17), px(5), frame.area.right() - px(ZOOM_CONTROLS)
    area = QRectF(px(12), frame.area.bottom() - px(23), 0, px(18))
    area.setWidth(sum(map(measure, (name, low, high))) + 5 * step + 4 * gap)
    if area.right() > end:
        return
    frame.style(None, fill=tint(colours.panel, 0.9))
    frame.painter.drawRoundedRect(area.adjusted(-6, 0, 6, 0), 6, 6)
    y, scale = area.center().y(), area.adjusted(measure(name) + 2 * gap, 0, 0, 0)
    for place, share in enumerate((-1, -0.5, 0, 0.5, 1)):
        colour = frame.sign(share) if share else colours.muted
        frame.painter.setPen(
            QPen(tint(colour, 0.9), thickness(frame, abs(share)), c=Qt.PenCapStyle.FlatCap)
        )
        left = scale.left() + measure(low) + gap + place * step
        frame.painter.drawLine(QLineF(left + 1, y, left + step - 1, y))
    frame.write(area, name, 11, colours.muted, LEFT)
    frame.write(scale, low, 11, colours.muted, LEFT)
    frame.write(area, high, 11, colours.muted, RIGHT)
    frame.taken.append(area)
    count, beside = len(strengths.wires.places), area.right() + px(14)
    notes = {
        "grey: both ways": len(strengths.unsigned) and frame.gradient is None,
        f"strongest {drawn:,} of {count:,}": drawn < count,
    }
    for words in (words for words, applies in notes.items() if applies):
        if beside + measure(words) <= end:
            room = QRectF(QPointF(beside, area.top()), QPointF(end, area.bottom()))
            frame.write(room, words, 11, colours.muted, LEFT)
            beside += measure(words) + px(14)
