"""The headings of the table's rows, with a thumbnail where a row is a picture."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView

from neuropad.gui.kit import theme
from neuropad.gui.panels.table.model import DatasetModel
from neuropad.gui.plotting.pictures import ink_image, paint_picture


class RowHeader(QHeaderView):
    def __init__(self, model: DatasetModel) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._model = model
        self.setSectionsClickable(True)

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        ink = self._model.picture(place)
        side = 0 if ink is None else rect.height()
        painter.save()
        super().paintSection(painter, rect.adjusted(0, 0, -side, 0), place)
        painter.restore()
        if ink is not None:
            room = QRectF(rect.right() - side + 1, rect.top(), side, side).adjusted(0, 1, -2, -1)
            paint_picture(painter, ink_image(ink, theme.current()), room)
