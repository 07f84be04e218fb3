"""Small controls in the house style. A `look` is one that resources/style.qss names."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCursor, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMainWindow,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from neuropad.gui.kit.text import caption, rich

Part = QWidget | QLayout | None
"""In a row or column, None is stretchy space."""
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """A label that shows any text as it is."""
    made = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    made.setProperty("look", look)
    return made


class Line(QLabel):
    """One line of plain text that ends in … where it does not fit."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", look)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = " ".join(self.text().split())
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), shown)


class Readout(Line):
    """A line that changes on every frame. A label would lay the window out again each time."""

    def __init__(self, look: str = "") -> None:
        super().__init__(" ", look)

    def text(self) -> str:
        return self.accessibleName()

    def setText(self, text: str) -> None:
        if text != self.text():
            self.setAccessibleName(text)
            self.update()


class Button(QPushButton):
    def paintEvent(self, event: QPaintEvent) -> None:
        # Qt does not tell a button that the pointer left it while a menu or dialog was open.
        if self.underMouse() and not self.rect().contains(self.mapFromGlobal(QCursor.pos())):
            self.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
        super().paintEvent(event)


def button(
    text: str, pressed: Callable[[], object] | None = None, look: str = "", tip: str = ""
) -> QPushButton:
    made = Button(caption(text), autoDefault=False)
    made.setProperty("look", look)
    made.setToolTip(rich(tip) if tip else "")
    # A click leaves the focus where it was, so Space still starts and pauses training.
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.pressed.connect(finish_typing)
    if pressed:
        made.clicked.connect(lambda: pressed())
    return made


class Choice(QComboBox):
    """For a column that scrolls: the wheel must not change whatever passes under the pointer."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QSlider):
    """Likewise."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def finish_typing() -> None:
    """Take what is typed in a field of the main window, as Enter would, before a command acts."""
    focus = QApplication.focusWidget()
    if isinstance(focus, QLineEdit | QAbstractSpinBox) and isinstance(focus.window(), QMainWindow):
        focus.clearFocus()


def set_look(widget: QWidget, look: str) -> None:
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().polish(widget)


def take_any_width(widget: QWidget) -> None:
    """It gets the width that is left, so that long text never widens its panel."""
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)


def make_clearable(field: QLineEdit) -> None:
    """Its clear button comes with the first text: before the stylesheet, Qt hunts for an icon."""
    field.textChanged.connect(lambda: field.setClearButtonEnabled(True))


def make_slim(field: QWidget) -> None:
    """Low enough for a group's header or a list."""
    field.setStyleSheet("padding-top: 1px; padding-bottom: 1px")


def row(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def message_box(parent: QWidget | None, text: str) -> QMessageBox:
    """A box with no buttons yet, which shows any text as it is and deletes itself."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Neuropad", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.finished.connect(box.deleteLater)
    return box


def tell(parent: QWidget | None, text: str) -> None:
    """Show a message that must not be missed, without waiting for it to be closed."""
    message_box(parent, text).open()


def scroller(layout: QLayout | None = None) -> QScrollArea:
    """A column of controls that scrolls up and down, and never sideways."""
    made = QScrollArea(widgetResizable=True)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    if layout is not None:
        content = QWidget()
        content.setLayout(layout)
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        made.setWidget(content)
    return made
