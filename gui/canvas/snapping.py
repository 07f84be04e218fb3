"""Lining a dragged neuron up with the others."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QSizeF

from neuropad.engine.network.layout import ROW_GAP

OVERSHOOT = 45.0  # of a guide, past the neurons that it joins


def snapped(
    point: QPointF, others: Sequence[QPointF], slack: QSizeF
) -> tuple[QPointF, list[QLineF]]:
    """The point in line with a near column or row, or a row's gap from its column's neurons."""

    def nearest(value: float, choices: Sequence[float], reach: float) -> float:
        best = min(choices, key=lambda choice: abs(choice - value), default=value)
        return best if abs(best - value) <= reach else value

    x = nearest(point.x(), [other.x() for other in others], slack.width())
    column = [other.y() for other in others if other.x() == x]
    # The very spot of another neuron is not offered, for that would fold the two together.
    levels = {other.y() for other in others} | {
        y + gap for y in column for gap in (-ROW_GAP, ROW_GAP)
    }
    y = nearest(point.y(), sorted(levels - set(column)), slack.height())
    y += 1 if y in column else 0
    row = [other.x() for other in others if other.y() == y]
    guides = []
    if column:
        guides.append(QLineF(x, min(*column, y) - OVERSHOOT, x, max(*column, y) + OVERSHOOT))
    if row:
        guides.append(QLineF(min(*row, x) - OVERSHOOT, y, max(*row, x) + OVERSHOOT, y))
    return QPointF(x, y), guides
