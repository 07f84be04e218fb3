"""What is painted around the network: the dots, a gesture's feedback, a row's numbers, tooltips."""

from collections.abc import Collection, Sequence
from heapq import nlargest
from itertools import starmap
from math import ceil, log2

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPen

from neuropad.engine.base.formatting import number
from neuropad.engine.network.neuron import Kind
from neuropad.engine.pictures.geometry import along
from neuropad.engine.pictures.wires import HIDDEN
from neuropad.gui.canvas.connections import FANNED_SHARES, TAG_SHARES, beside_start, curve_path
from neuropad.gui.canvas.diagram import curves
from neuropad.gui.canvas.neurons import outline
from neuropad.gui.canvas.paint_context import Align, PaintContext, font, padded, tint
from neuropad.gui.kit.widgets import LEFT

DOT_GAP = 25.0
MOST_FLOWS = 40
LARGE_PICTURE = 150


def paint_dots(frame: PaintContext) -> None:
    camera, area = frame.camera, frame.area
    gap = DOT_GAP * camera.zoom
    gap *= 2 ** ceil(log2(20 * frame.colours.scale / gap))
    xs = np.arange(camera.x % gap, area.width(), gap).round() + 0.5
    ys = np.arange(camera.y % gap, area.height(), gap).round() + 0.5
    frame.painter.setPen(QPen(tint(frame.colours.muted, 0.45), 1))
    frame.painter.drawPointsNp(np.repeat(xs, len(ys)), np.tile(ys, len(xs)))  # type: ignore[arg-type]


def paint_invitation(frame: PaintContext) -> None:
    """What an empty canvas says."""
    px, middle = frame.colours.px, frame.area.center()
    line = QRectF(px(12), middle.y() - px(16), frame.area.width() - px(24), px(24))
    frame.dashed(frame.colours.muted, 1.2, QColor(frame.colours.panel))
    for step, kind in enumerate(Kind, -1):
        shape = QRectF(middle.x() + step * px(78) - px(18), middle.y() - px(70), px(36), px(36))
        outline(frame.painter, kind, shape)
        if kind is not Kind.OUTPUT:
            y = shape.center().y()
            frame.painter.drawLine(QLineF(shape.right() + 4, y, shape.right() + px(42) - 4, y))
    frame.write(line, "Drag neurons here from the left", 16, bold=True)
    words = "Then drag from a neuron’s dot to another neuron to connect them."
    frame.write(line.translated(0, px(26)), words, 13, frame.colours.muted)


def paint_problem(frame: PaintContext, ids: Collection[int]) -> None:
    radius = frame.colours.px(8 if frame.zoom > 0.4 else 6)
    for node in frame.diagram.nodes_of(ids):
        corner = frame.camera.point(node.rect.topLeft()) + QPointF(2, 2)
        frame.style(frame.colours.panel, 1.5, frame.colours.danger)
        frame.painter.drawEllipse(corner, radius, radius)
        frame.write(padded(QRectF(corner, corner), radius), "!", 11, frame.colours.panel, bold=True)


def paint_flows(frame: PaintContext, progress: float) -> None:
    """The spotlight's numbers, `progress` of the way to where they come to rest."""
    spotlight, network = frame.view.spotlight, frame.diagram.network
    assert spotlight
    flows = nlargest(MOST_FLOWS + 1, spotlight.flows.items(), key=lambda flow: abs(flow[1]))
    known = [(network.index.get(key, len(network.index)), value) for key, value in flows]
    wires = frame.diagram.wires.of_connection
    known = [(p, value) for p, value in known if p < len(wires) and wires[p] != HIDDEN][:MOST_FLOWS]
    controls = frame.camera.points(
        frame.diagram.controls(np.array([p for p, _ in known], np.int64))
    )
    # A weight's gradient stays with its weight. Values and errors travel.
    are_gradients = spotlight.backward and all(
        key[1] == spotlight.neuron for key in spotlight.flows
    )
    roomy = frame.zoom >= 0.55
    size = 11 if roomy else 10
    colour = frame.colours.selection if spotlight.backward else frame.colours.text
    for curve, (_, value) in zip(controls, known, strict=True):
        curve = curve[::-1] if spotlight.backward and not are_gradients else curve
        text = number(value, 3 if roomy else 2)
        if are_gradients:
            text = f"{'gradient' if roomy else 'grad'} {text}"
        else:
            text = f"← {text}" if spotlight.backward else f"{text} →"
        shares = 1 - TAG_SHARES if roomy else FANNED_SHARES
        resting = list(starmap(QPointF, along(curve, shares).tolist()))
        now = list(starmap(QPointF, along(curve, shares * progress).tolist()))
        if not roomy:
            resting.insert(0, beside_start(frame, curve, text, size))
            now.insert(0, resting[0])
        for end, at in zip(resting, now, strict=True):
            if not (rect := frame.free_rect(text, [end], size)):
                continue
            if are_gradients:
                frame.tag(rect, text, frame.sign(value), size, square=True)
            else:
                frame.taken.append(QRectF(rect))
                rect.moveCenter(at)
                frame.tag(rect, text, colour, size, solid=True)
                frame.taken.pop()
            break


def paint_feedback(frame: PaintContext) -> None:
    feedback, colours, camera, painter = frame.feedback, frame.colours, frame.camera, frame.painter
    verdict = colours.danger if feedback.refused else colours.good
    if feedback.band:
        colour = verdict if feedback.aimed else colours.selection
        frame.style(colour, 1, tint(colour, 0.07))
        painter.drawRoundedRect(camera.rect(feedback.band), 4, 4)
    frame.dashed(colours.selection)
    for guide in feedback.guides:
        painter.drawLine(camera.point(guide.p1()), camera.point(guide.p2()))
    if feedback.wires:
        ends = np.array([(w.x1(), w.y1(), w.x2(), w.y2()) for w in feedback.wires])
        width = 2 if len(ends) < 40 else 1
        if feedback.aimed and not feedback.refused:
            frame.style(verdict, width)
        else:
            frame.dashed(verdict if feedback.refused else colours.muted, width)
        for controls in camera.points(curves(ends[:, :2], ends[:, 2:])).tolist():
            painter.drawPath(curve_path(controls))
    if feedback.stroke:
        frame.dashed(colours.danger, 2)
        painter.drawPolyline([camera.point(point) for point in feedback.stroke])
    frame.dashed(colours.selection, 1.5, tint(colours.selection, 0.1))
    for kind, rect in feedback.ghosts:
        ghost = camera.rect(rect)
        outline(painter, kind if abs(ghost.width() - ghost.height()) < 1 else Kind.INPUT, ghost)
    if feedback.note and feedback.note_at is not None:
        _paint_note(frame, feedback.note, camera.point(feedback.note_at), feedback.refused)


def _paint_note(frame: PaintContext, text: str, at: QPointF, refused: bool) -> None:
    colours, px, (face, metrics) = frame.colours, frame.colours.px, font(12)
    flags = Align.AlignLeft | Qt.TextFlag.TextWordWrap
    words = metrics.boundingRect(QRectF(0, 0, px(260), 1000), flags, text)
    box = _beside(
        frame,
        padded(QRectF(at, at), px(8)).translated(0, px(44)),
        words.width() + px(17),
        words.height() + px(10),
    )
    frame.style(None, fill=colours.danger if refused else colours.text)
    frame.painter.drawRoundedRect(box, 6, 6)
    frame.painter.setFont(face)
    frame.painter.setPen(QColor(colours.panel))
    frame.painter.drawText(box.adjusted(px(8), px(5), -px(8), 0), flags, text)


def paint_tooltip(
    frame: PaintContext, about: QRectF, lines: Sequence[str], picture: QImage | None
) -> None:
    """A title, some lines and perhaps a large picture, beside the thing that they describe."""
    colours, px = frame.colours, frame.colours.px
    side = 0 if picture is None else min(px(LARGE_PICTURE), frame.area.height() / 2)
    widest = max(font(12, not n)[1].horizontalAdvance(line) for n, line in enumerate(lines))
    width = max(side, min(widest + 1, px(260)))
    tooltip = _beside(
        frame, about, width + px(20), side + px(18) * len(lines) + px(20 if side else 14)
    )
    frame.style(None, fill=tint("black", 0.08))
    frame.painter.drawRoundedRect(padded(tooltip, 1.5).translated(0, 2), 9, 9)
    frame.style(colours.line, 1, colours.panel)
    frame.painter.drawRoundedRect(tooltip, 8, 8)
    line = QRectF(tooltip.left() + px(10), tooltip.top() + px(7), width, px(18))
    for place, text in enumerate(lines):
        frame.write(line, text, 12, colours.muted if place else "", LEFT, bold=not place)
        line.translate(0, line.height())
    if picture is not None:
        square = QRectF(tooltip.center().x() - side / 2, line.top() + px(3), side, side)
        frame.painter.drawImage(square, picture)


def _beside(frame: PaintContext, about: QRectF, width: float, height: float) -> QRectF:
    """A box to the right of `about` or else to its left, within the view and above its foot."""
    area, gap = frame.area.adjusted(4, 4, -4, -frame.colours.px(28)), frame.colours.px(14)
    left = about.right() + gap
    if left + width > area.right():
        left = max(about.left() - gap - width, area.left())
    top = max(min(about.center().y() - height / 2, area.bottom() - height), area.top())
    return QRectF(left, top, width, height)
