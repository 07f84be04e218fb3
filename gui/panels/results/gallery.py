"""The gallery of mistakes: the pictures that the network gets wrong."""

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from neuropad.engine.explain.gallery import Gallery, Mistake
from neuropad.gui.kit import theme
from neuropad.gui.kit.table_view import Index
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import column, label
from neuropad.gui.plotting.legend import small_font
from neuropad.gui.plotting.pictures import ink_image, paint_picture

SIDE, CAPTION, MARGIN, WIDEST = 42, 15, 4, 120


class GalleryView(QWidget):
    picked = Signal(int)  # a row of the table

    def __init__(self) -> None:
        super().__init__()
        self.mistakes: list[Mistake] = []
        self.title = label(look="small", wrap=True)
        self.list = QListWidget()
        self.list.setObjectName("mistakes")
        self.list.setAccessibleName("Mistakes")
        self.list.setFlow(QListWidget.Flow.LeftToRight)
        self.list.setWrapping(True)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setUniformItemSizes(True)
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setItemDelegate(_Tiles(self))
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for chosen in (self.list.clicked, self.list.activated):
            chosen.connect(lambda index: self.picked.emit(self.mistakes[index.row()].row))
        layout = column(self.title, self.list, spacing=2)
        layout.setContentsMargins(8, 0, 0, 0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_gallery(self, gallery: Gallery) -> None:
        """The items are kept, and with them the place scrolled to."""
        self.title.setText(gallery.title)
        while self.list.count() > len(gallery.mistakes):
            self.list.takeItem(self.list.count() - 1)
        self.mistakes = gallery.mistakes
        self.list.addItems([""] * (len(self.mistakes) - self.list.count()))
        for place, each in enumerate(self.mistakes):
            if (item := self.list.item(place)).text() != each.tip:
                item.setText(each.tip)
                item.setToolTip(rich(each.tip))
        self.list.reset()


class _Tiles(QStyledItemDelegate):
    def __init__(self, view: GalleryView) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        mistakes, px = self._view.mistakes, theme.current().px
        height, width = mistakes[0].picture.shape
        caption = max((each.caption for each in mistakes), key=len)
        wide = max(px(SIDE) * width / height, 0.85 * option.fontMetrics.horizontalAdvance(caption))
        across, down = min(round(wide), px(WIDEST)), px(SIDE + CAPTION * bool(caption))
        return QSize(across + 2 * MARGIN, down + 2 * MARGIN)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        mistake, colours = self._view.mistakes[index.row()], theme.current()
        room = QRectF(option.rect).adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        under = room.adjusted(-MARGIN, colours.px(SIDE), MARGIN, 0)
        room.setHeight(colours.px(SIDE))
        frame = colours.selection if option.state & QStyle.StateFlag.State_Selected else ""
        paint_picture(painter, ink_image(mistake.picture, colours), room, frame)
        painter.setFont(small_font(self._view))
        painter.setPen(QColor(colours.text))
        cut = Qt.TextElideMode.ElideMiddle
        caption = painter.fontMetrics().elidedText(mistake.caption, cut, round(under.width()))
        painter.drawText(under, Qt.AlignmentFlag.AlignCenter, caption)
