"""One picture with a caption under it."""

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.plotting.legend import small_font
from neuropad.gui.plotting.pictures import fitted, paint_picture


class PictureView(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.image: QImage | None = None

    def show_picture(self, image: QImage | None, caption: str = "", tip: str = "") -> None:
        self.image = image
        self.setAccessibleName(caption)
        self.setToolTip(rich(tip) if tip else "")
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(40, 40)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image is None:
            return
        colours = theme.current()
        line = colours.px(17)
        box = fitted(QSizeF(self.image.size()), QRectF(self.rect()).adjusted(0, 0, 0, -line))
        with QPainter(self) as painter:
            paint_picture(painter, self.image, box)
            painter.setFont(small_font(self))
            painter.setPen(QColor(colours.muted))
            cut, under = Qt.TextElideMode.ElideRight, QRectF(0, box.bottom(), self.width(), line)
            caption = painter.fontMetrics().elidedText(self.accessibleName(), cut, self.width())
            painter.drawText(under, Qt.AlignmentFlag.AlignCenter, caption)
