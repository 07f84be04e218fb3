"""The window's controls by their object names, for a lesson to point at, read and work."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QObject, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QLabel,
    QScrollArea,
    QSlider,
    QSpinBox,
    QTabBar,
    QWidget,
)

from neuropad.engine.lessons.measures import Value
from neuropad.gui.docking.workspace import Workspace
from neuropad.gui.kit import theme

RING_MARGIN = 5


class Ring(QWidget):
    """Drawn around a control. Clicks pass through it."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = QColor(theme.current().selection)
        outline = QRectF(self.rect()).adjusted(3, 3, -3, -3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for width, opacity in ((6, 0.22), (2, 1)):
                painter.setOpacity(opacity)
                painter.setPen(QPen(colour, width))
                painter.drawRoundedRect(outline, 8, 8)


class Controls(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._window = workspace, workspace.window()
        self.ring = Ring(self._window)
        self.pointed = ""  # the name of the control that has the ring
        self.presses: Counter[str] = Counter()
        self._borrowed: dict[str, Callable[[], object]] = {}  # how to put each back as it was

    def find(self, name: str) -> QObject | None:
        """An action, or a control or dialog that can be seen. What dialogs hold is out of reach."""
        for found in self._window.findChildren(QObject, name):
            if isinstance(found, QAction):
                return found
            if not (isinstance(found, QWidget) and found.isVisible()):
                continue
            if isinstance(found, QDialog) or found.window() is self._window:
                return found
        return None

    def read(self, name: str) -> Value:
        """Whether a panel or dialog shows or a box is ticked, some text, or a button's presses."""
        found = self.find(name)
        if (setting := _setting(found)) is not None:
            return setting
        if isinstance(found, QSpinBox | QLabel):
            return found.text()
        if isinstance(found, QDialog):  # it must be closed before the learner can go on
            self.presses[name] = 1
        if isinstance(found, QAbstractButton):
            found.pressed.connect(self._count, Qt.ConnectionType.UniqueConnection)
            return self.presses[name]
        return self.presses[name] or found is not None

    def setting(self, name: str) -> bool | str | None:
        """What `set` would need to put it back as it is."""
        return _setting(self.find(name))

    def leave_typed_row(self, row: int) -> None:
        if isinstance(found := self.find("row to follow"), QSpinBox):
            found.setValue(row)

    def set(self, name: str, value: bool | str) -> bool:
        """False if there is no such control or choice yet."""
        found = self.find(name)
        self.borrow(name)
        if isinstance(found, QComboBox) and (place := found.findText(str(value))) >= 0:
            found.setCurrentIndex(place)
            found.activated.emit(place)
            return True
        if isinstance(found, QAction) and found.actionGroup() and not value:
            found.setChecked(False)  # which a press on one of a group would not do
        if isinstance(found, QAbstractButton | QAction) and found.isCheckable():
            return found.isChecked() == value or self.press(name)
        return False

    def borrow(self, name: str) -> None:
        """Note how a slider or a menu's tick stands, so that one lesson does not spoil the next."""
        found = self.find(name)
        if isinstance(found, QSlider):
            self._borrowed.setdefault(name, partial(found.setValue, found.value()))
        elif isinstance(found, QAction):
            self._borrowed.setdefault(name, partial(self.set, name, found.isChecked()))

    def give_back(self) -> None:
        for put_back in list(self._borrowed.values()):
            put_back()
        self._borrowed.clear()

    def press(self, name: str) -> bool:
        found = self.find(name)
        if not (isinstance(found, QAbstractButton | QAction) and found.isEnabled()):
            return False
        self.read(name)  # so that this press is counted
        found.trigger() if isinstance(found, QAction) else found.click()
        return True

    def point_at(self, names: Iterable[str]) -> None:
        """Ring the first of them that can be seen. A panel behind a tab has its tab ringed."""
        for name in names:
            if area := self._area(name):
                self.pointed = name
                margins = (-RING_MARGIN, -RING_MARGIN, RING_MARGIN, RING_MARGIN)
                self.ring.setGeometry(area.adjusted(*margins))
                if self.ring.isHidden():
                    self.ring.show()
                    self.ring.raise_()
                return
        self.pointed = ""
        self.ring.hide()

    def _count(self) -> None:
        self.presses[self.sender().objectName()] += 1

    def _area(self, name: str) -> QRect | None:
        found = self.find(name)
        if isinstance(found, QWidget):
            if name != self.pointed:
                _scroll_to(found)
            return self._on_window(found, found.visibleRegion().boundingRect())
        place = self._workspace.places.get(name)
        for tabs in self._workspace.findChildren(QTabBar) if place else ():
            for index in range(tabs.count()):
                if place and tabs.isVisible() and tabs.tabText(index) == place.title:
                    return self._on_window(tabs, tabs.tabRect(index).adjusted(-4, 0, -8, 0))
        return None

    def _on_window(self, widget: QWidget, area: QRect) -> QRect | None:
        return None if area.isEmpty() else area.translated(widget.mapTo(self._window, QPoint()))


def _setting(found: QObject | None) -> bool | str | None:
    if isinstance(found, QComboBox):
        return found.currentText()
    if isinstance(found, QAbstractButton | QAction) and found.isCheckable():
        return found.isChecked()
    return None


def _scroll_to(widget: QWidget) -> None:
    parent = widget.parentWidget()
    while parent:
        if isinstance(parent, QScrollArea):
            parent.ensureWidgetVisible(widget, 0, 12)
        parent = parent.parentWidget()
