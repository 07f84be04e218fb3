"""A table's pictures on the screen. Any thread may make them."""

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from neuropad.engine.base.arrays import Floats
from neuropad.gui.kit import theme
from neuropad.gui.plotting.shading import diverging, image_of, pixels_of, rgb


def ink_image(ink: Floats, colours: theme.Theme) -> QImage:
    """From (rows, columns) of 0 for paper to 1 for full ink."""
    paper = rgb(colours.panel)
    return _image(paper + ink[..., None] * (rgb(colours.text) - paper))


def signed_image(values: Floats, colours: theme.Theme) -> QImage:
    """Blue above 0 and orange below. A few large values do not wash the others out."""
    sizes = np.abs(values[values != 0])
    return _image(diverging(values / (np.quantile(sizes, 0.97) if len(sizes) else 1), colours))


def fitted(size: QSizeF, room: QRectF) -> QRectF:
    """As large as fits, in the middle, and on whole pixels."""
    box = QRectF(room.topLeft(), size.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    box.moveCenter(room.center())
    return QRectF(box.toRect())


def paint_picture(painter: QPainter, image: QImage, room: QRectF, frame: str = "") -> None:
    """Enlarged, its pixels stay square, so that they can be counted."""
    box = fitted(QSizeF(image.size()), room)
    painter.save()
    painter.setRenderHint(
        QPainter.RenderHint.SmoothPixmapTransform, box.width() < 2 * image.width()
    )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.drawImage(box, image)
    painter.setPen(QColor(frame or theme.current().line))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box.adjusted(0, 0, -1, -1))
    painter.restore()


def _image(colours: Floats) -> QImage:
    return image_of(pixels_of(colours[::-1].swapaxes(0, 1)))
