"""Crossing out the neurons that dropout leaves out of a step."""

from itertools import compress

from PySide6.QtCore import QLineF, QRectF

from neuropad.engine.network.mosaics import Mosaic
from neuropad.engine.project.project import Project
from neuropad.gui.canvas.neurons import outline
from neuropad.gui.canvas.paint_context import PaintContext, font, padded, tint

SLOW_PACE = 4.0  # epochs a second; any faster, and the crosses would only flicker
CROSSED_FROM = 9  # pixels


def sitting_out(project: Project) -> list[int]:
    """The ids of those that miss the first step of the epoch that is under way."""
    from neuropad.engine.training import dropout  # start-up can skip it

    flags = dropout.sitting_out(project.network, project.settings, project.run.epoch)
    return [neuron.id for neuron in compress(project.network.hidden, flags)]


def paint(frame: PaintContext, pace: float | None) -> None:
    project, colours = frame.project, frame.colours
    if not (frame.is_training and project.settings.dropout and project.network.hidden):
        return
    words = "Slow the pace to see dropout"
    if pace is not None and pace <= SLOW_PACE:
        out = sitting_out(project)
        _cross_out(frame, out)
        words = f"Dropout: {len(out):,} of {len(project.network.hidden):,} sit out this step"
    width = font(11)[1].horizontalAdvance(words) + colours.px(12)
    room = QRectF(colours.px(6), frame.area.bottom() - colours.px(42), width, colours.px(18))
    frame.style(None, fill=tint(colours.panel, 0.9))
    frame.painter.drawRoundedRect(room, 6, 6)
    frame.write(room, words, 11, colours.muted)


def _cross_out(frame: PaintContext, ids: list[int]) -> None:
    diagram, painter, crosses = frame.diagram, frame.painter, []
    frame.style(None, fill=tint(frame.colours.panel, 0.85))
    for each in ids:
        node = diagram.node_of[each]
        if node.is_member:
            continue
        rect = frame.camera.rect(diagram.rect_of(each))
        if isinstance(node.pile, Mosaic) or node.cells:
            painter.drawRect(rect)
        else:
            outline(painter, node.kind, padded(rect, 1))
        if rect.height() >= CROSSED_FROM:
            cross = QRectF(0, 0, rect.height() / 2, rect.height() / 2)
            cross.moveCenter(rect.center())
            crosses += [
                QLineF(cross.topLeft(), cross.bottomRight()),
                QLineF(cross.bottomLeft(), cross.topRight()),
            ]
    frame.style(frame.colours.text, 1.6)
    painter.drawLines(crosses)
