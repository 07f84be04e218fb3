"""A pad to draw on with the mouse, and beside it what the network makes of the drawing."""

import numpy as np
from PySide6.QtCore import QCoreApplication, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import percent
from neuropad.engine.explain.pad import PadAnswer
from neuropad.gui.controls.figure_table import Bar, FigureTable
from neuropad.gui.controls.picture_view import PictureView
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Line, column, label, row, take_any_width
from neuropad.gui.plotting.pictures import ink_image, paint_picture, signed_image

PEN = 0.045  # of the pad's side
DROPPING = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents
BESIDE = 260  # the height that the answer and its two pictures can use
LINE = 19  # of a class and its bar
SEEN_TIP = "A drawing is centred, set upright, sized and thickened as the training pictures are."
PUSHES_TIP = (
    "Blue pixels speak for this answer and orange ones against it, compared with the average "
    "picture. A pixel can count because it has ink, or because it has none."
)


class Pad(QWidget):
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("pad")
        self.setAccessibleName("Drawing pad")
        self.setAccessibleDescription("Draw with the mouse. A right click clears it.")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.strokes: tuple[Floats, ...] = ()  # of points (down, across), in shares of its side
        self.is_drawing = False
        self._drops_moves = QCoreApplication.testAttribute(DROPPING)
        self.picture: QImage | None = None  # a row's, which shows while nothing is drawn

    def clear(self) -> None:
        self.strokes, self.picture = (), None
        self._set_drawing(False)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.strokes = (*self.strokes, self._point(event))
            self._set_drawing(True)
        else:
            self.clear()
        self.update()
        self.drawn.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.is_drawing:
            self.strokes = (*self.strokes[:-1], np.vstack([self.strokes[-1], self._point(event)]))
            self.update()
            self.drawn.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._set_drawing(False)
        self.drawn.emit()

    def _set_drawing(self, is_drawing: bool) -> None:
        """A busy window drops moves of the mouse, which would cut a stroke's corners."""
        self.is_drawing = is_drawing
        QCoreApplication.setAttribute(DROPPING, self._drops_moves and not is_drawing)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, box, side = theme.current(), QRectF(self.rect()), self._side
        with QPainter(self) as painter:
            if self.picture is not None and not self.strokes:
                paint_picture(painter, self.picture, box)
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.line))
            painter.setBrush(QColor(colours.field))
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            if not self.strokes:
                painter.setPen(QColor(colours.muted))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "Draw here")
            pen = QPen(QColor(colours.text), PEN * side, c=Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            for stroke in self.strokes:
                points = [QPointF(across, down) for down, across in (stroke * side).tolist()]
                painter.drawPoint(points[0])
                painter.drawPolyline(points)

    @property
    def _side(self) -> int:
        return max(min(self.width(), self.height()), 1)

    def _point(self, event: QMouseEvent) -> Floats:
        """A stroke that leaves the pad runs along its edge."""
        across, down = event.position().toTuple()
        return np.asarray(np.clip([[down, across]], 0, self._side) / self._side)


class PadPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pad = Pad()
        self.headline = Line(look="title")
        self.headline.setObjectName("pad answer")
        take_any_width(self.headline)
        self.classes = FigureTable("likeliest classes", (1, 3), LINE)
        self.classes.horizontalHeader().hide()
        self.classes.verticalHeader().setMinimumSectionSize(LINE)
        self.classes.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.seen, self.other = PictureView("seen picture"), PictureView("driving pixels")
        self.words = label(look="small", wrap=True)
        self.words.setObjectName("pad words")
        self.words.setAlignment(Qt.AlignmentFlag.AlignTop)
        beside = column(self.headline, self.classes, row(self.seen, self.other), spacing=2)
        beside.setStretch(2, 1)
        self._both = row(self.pad, beside, spacing=10)
        self._both.setAlignment(self.pad, Qt.AlignmentFlag.AlignCenter)
        self._both.setStretch(1, 1)
        layout = column(self._both, self.words, spacing=4)
        layout.setSizeConstraint(QBoxLayout.SizeConstraint.SetNoConstraint)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The pad is square, and nothing that the answer says can move it under the mouse."""
        self.words.setFixedHeight(theme.current().px(30))
        width, height = self.width(), self.height() - self.words.height() - 4
        is_tall = height > 1.3 * width
        ways = QBoxLayout.Direction
        self._both.setDirection(ways.TopToBottom if is_tall else ways.LeftToRight)
        side = min(width, height // 2) if is_tall else min(height, width // 2)
        self.pad.setFixedSize(max(side, 40), max(side, 40))
        # Height to spare goes under the words, so that the answer stays beside the pad.
        used = (
            side + theme.current().px(BESIDE) if is_tall else max(side, theme.current().px(BESIDE))
        )
        self.setContentsMargins(0, 0, 0, max(height - used, 0))

    def show_answer(self, found: PadAnswer | None, is_row: bool = False) -> None:
        colours = theme.current()
        seen = ink_image(found.seen, colours) if found else None
        self.pad.picture = seen if is_row else None
        self.pad.update()
        self.seen.show_picture(seen, "What it sees", SEEN_TIP)
        if found and found.pushes is not None:
            self.other.show_picture(signed_image(found.pushes, colours), "Why", PUSHES_TIP)
        elif found and found.rebuilt is not None:
            self.other.show_picture(ink_image(found.rebuilt, colours), "Rebuilt")
        else:
            self.other.show_picture(None)
        self.headline.setText(found.headline if found else "")
        self.headline.setToolTip(rich(found.headline) if found else "")
        likeliest = found.likeliest if found else ()
        self.classes.fill([(name, Bar(percent(share), 0, share)) for name, share in likeliest])
        self.classes.setFixedHeight(colours.px(LINE) * len(likeliest) + 2)
        self.classes.setVisible(bool(likeliest))
        words = found.words if found else "Draw with the mouse, or pick a row of the table."
        if found and found.pushes is not None and not words:
            words = "Blue pixels speak for the answer and orange against. A right click clears."
        self.words.setText(words)
