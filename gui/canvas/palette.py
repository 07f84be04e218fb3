"""The tiles that are dragged onto the canvas. A click or Enter adds one too."""

from PySide6.QtCore import QMimeData, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QDrag,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
)
from PySide6.QtWidgets import QAbstractButton, QApplication, QSizePolicy

from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.gui.canvas.drops import PIECE, PIECES, add_piece
from neuropad.gui.canvas.neurons import outline
from neuropad.gui.canvas.panel import CanvasPanel
from neuropad.gui.docking.panel import Panel
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import LEFT, column, label, row
from neuropad.gui.session.document import Document


class Tile(QAbstractButton):
    def __init__(self, name: str, canvas: CanvasPanel) -> None:
        super().__init__()
        self.name, self.piece, self._canvas = name, PIECES[name], canvas
        self._small = self.piece.many and self.piece.kind is not Kind.HIDDEN
        self._pressed = QPoint()
        self.setText("All" if self._small else name.capitalize())
        self.setObjectName(f"palette {name}")
        self.setAccessibleName(f"Add {name}")
        kind = self.piece.kind
        meaning = f"Every {kind} that is not yet on the canvas." if self._small else define(name)
        how = f"Drag it, click it, or press {self.piece.key} on the canvas."
        self.setToolTip(rich(f"{meaning}\n{how}"))
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Fixed if self._small else policy.Expanding, policy.Fixed)
        self.clicked.connect(self._add)

    def sizeHint(self) -> QSize:
        return QSize(theme.current().px(56 if self._small else 100), theme.current().px(33))

    def mime_data(self) -> QMimeData:
        data = QMimeData()
        data.setData(PIECE, self.name.encode())
        return data

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, area = theme.current(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.accent if self.hasFocus() else colours.line))
            painter.setBrush(QColor(colours.hover if self.underMouse() else colours.field))
            painter.drawRoundedRect(area, 6, 6)
            icon = QRectF(0, 0, colours.px(28 if self._small else 38), area.height() + 1)
            self._paint_icon(painter, icon)
            painter.drawText(
                area.adjusted(icon.right() - 2 * self._small, 0, 0, 0), LEFT, self.text()
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved = (event.position().toPoint() - self._pressed).manhattanLength()
        if (
            event.buttons() & Qt.MouseButton.LeftButton
            and moved >= QApplication.startDragDistance()
        ):
            self.setDown(False)
            drag = QDrag(self)
            drag.setMimeData(self.mime_data())
            drag.setPixmap(self._icon())
            drag.setHotSpot(QPoint(self.height(), self.height()) / 2)
            drag.exec(Qt.DropAction.CopyAction)
            self.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)  # the drag hid its leaving
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def _add(self) -> None:
        add_piece(self._canvas.state, self.name)
        if not self.hasFocus():
            self._canvas.setFocus()

    def _icon(self) -> QPixmap:
        side, ratio = self.height(), self.devicePixelRatioF()
        picture = QPixmap(QSize(side, side) * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_icon(painter, QRectF(0, 0, side, side))
        return picture

    def _paint_icon(self, painter: QPainter, area: QRectF) -> None:
        colours = theme.current()
        painter.setPen(QPen(QColor(colours.text), 1.2))
        painter.setBrush(QColor(colours.panel))
        if self.piece.filters:  # a patch in a picture
            picture = QRectF(0, 0, colours.px(20), colours.px(20))
            picture.moveCenter(area.center())
            painter.drawRect(picture)
            painter.setBrush(QColor(colours.positive))
            painter.drawRect(picture.adjusted(*map(colours.px, (3, 3, -9, -9))))
            return
        side = colours.px(6 if self.piece.many else 18)
        for step in (-1, 0, 1) if self.piece.many else (0,):
            shape = QRectF(0, 0, side, side)
            shape.moveCenter(area.center())
            outline(painter, self.piece.kind, shape.translated(0, step * colours.px(8.5)))


class Palette(Panel):
    def __init__(self, document: Document, canvas: CanvasPanel) -> None:
        super().__init__(document)
        self.tiles = tiles = {name: Tile(name, canvas) for name in PIECES}
        tiles["filter layer"].hide()
        self.setLayout(
            column(
                label("Drag onto the canvas", "heading"),
                row(tiles["input"], tiles["all inputs"], spacing=4),
                tiles["hidden neuron"],
                tiles["hidden layer"],
                tiles["filter layer"],
                row(tiles["output"], tiles["all outputs"], spacing=4),
                spacing=4,
            )
        )

    def restyle(self, colours: theme.Theme) -> None:
        for tile in self.tiles.values():
            tile.updateGeometry()

    def refresh(self, project: Project) -> None:
        for tile in self.tiles.values():
            tile.setVisible(tile.piece.suits(project))
