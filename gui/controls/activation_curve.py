"""A small plot of an activation function, with an optional marked point."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number
from neuropad.engine.base.progress import Report
from neuropad.engine.network.activation import Activation
from neuropad.gui.jobs.background import Latest
from neuropad.gui.kit import theme

REACH = 4.0  # of the sums drawn, unless the marked point lies further out
Curve = tuple[Activation, float]
_curves: dict[Curve, Floats] = {}


def _sums(reach: float) -> Floats:
    return np.linspace(-reach, reach, 161)


class ActivationCurve(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.curve: Curve = (Activation.LINEAR, REACH)
        self.point: tuple[float, float] | None = None
        self._worker = Latest(self, self._keep)

    def show_curve(self, activation: Activation, point: tuple[float, float] | None = None) -> None:
        """`point` is (sum, value)."""
        reach = REACH
        while point and reach < abs(point[0]) < 1e300:
            reach *= 2
        curve = (activation, reach)
        self.setAccessibleName(f"The curve of {activation.label}")

        def work(report: Report) -> tuple[Curve, Floats]:
            from neuropad.engine.kernels.evaluate import activate

            return curve, activate(activation, _sums(reach))

        if curve not in _curves and (curve != self.curve or not self._worker.busy):
            self._worker.request(work)
        self.curve, self.point = curve, point
        self.update()

    @property
    def values(self) -> Floats | None:
        """None until they have been worked out."""
        return _curves.get(self.curve)

    def sizeHint(self) -> QSize:
        return QSize(theme.current().px(120), theme.current().px(70))

    def paintEvent(self, event: QPaintEvent) -> None:
        values, colours, reach = self.values, theme.current(), self.curve[1]
        if values is None:
            return
        area = QRectF(self.rect()).adjusted(4, 4, -4, -4)
        low, high = min(float(values.min()), 0.0), float(values.max())

        def place(x: float, y: float) -> QPointF:
            across, up = (x + reach) / (2 * reach), (y - low) / (high - low)
            return QPointF(area.left() + across * area.width(), area.bottom() - up * area.height())

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.line), 1))
            painter.drawLine(place(-reach, 0), place(reach, 0))
            painter.drawLine(place(0, low), place(0, high))
            if self.height() >= colours.px(56):
                font = self.font()
                font.setPixelSize(colours.px(10))
                painter.setFont(font)
                painter.setPen(QColor(colours.muted))
                left = QRectF(area.topLeft(), place(0, low)).adjusted(0, -3, -4, 0)
                painter.drawText(left, Qt.AlignmentFlag.AlignRight, number(high, 1))
                # On the side that the point's dashed line leaves free.
                is_taken = self.point and self.point[0] > 0
                side = Qt.AlignmentFlag.AlignLeft if is_taken else Qt.AlignmentFlag.AlignRight
                above = QRectF(area.topLeft(), place(reach, 0))
                painter.drawText(above, side | Qt.AlignmentFlag.AlignBottom, "sum")
            painter.setPen(QPen(QColor(colours.positive), 1.8))
            painter.drawPolyline([place(x, y) for x, y in zip(_sums(reach), values, strict=True)])
            if self.point:
                x, y = self.point
                painter.setPen(QPen(QColor(colours.selection), 1, Qt.PenStyle.DashLine))
                painter.drawPolyline([place(x, 0), place(x, y), place(0, y)])
                painter.setPen(QPen(QColor(colours.panel), 1.5))
                painter.setBrush(QColor(colours.selection))
                painter.drawEllipse(place(x, y), 4, 4)

    def _keep(self, result: tuple[Curve, Floats]) -> None:
        _curves[result[0]] = result[1]
        self.update()
