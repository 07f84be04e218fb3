"""A ring around whatever has the keyboard's focus, be it a button, a table or a whole plot."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QApplication, QWidget

from neuropad.gui.kit import theme

OUTSET, BAND, RADIUS = 2, 5, 7
LARGE = 120  # around anything taller, the ring is quieter
MOVES = {QEvent.Type.Move, QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide}


class FocusRing(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._watcher: _Watcher | None = None
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._follow)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._watch)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(0.45 if self.height() > LARGE else 1)
            painter.setPen(QPen(QColor(theme.current().link), 2))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), RADIUS, RADIUS)

    def _watch(self) -> None:
        """The focused widget moves on screen when it or anything that holds it does."""
        if self._watcher:
            self._watcher.deleteLater()  # which takes it off all that it watched
        self._watcher, widget = _Watcher(self._soon), self._focused()
        while widget and not widget.isWindow():
            widget.installEventFilter(self._watcher)
            widget = widget.parentWidget()
        self._soon.start()

    def _focused(self) -> QWidget | None:
        focus = QApplication.focusWidget()
        return focus if focus and focus.window() is self.window() else None

    def _follow(self) -> None:
        focus = self._focused()
        area = _seen(focus) if focus and focus.isVisible() else QRect()
        # A whole panel is framed only for someone who moves the focus with keys.
        by_keys = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        self.setVisible(not area.isEmpty() and (by_keys or area.height() <= LARGE))
        if not area.isEmpty():
            outset = 1 if area.height() > LARGE else OUTSET
            self.setGeometry(area.adjusted(-outset, -outset, outset, outset))
            # Only its band, so that it takes no part in painting what is inside.
            inside = self.rect().adjusted(BAND, BAND, -BAND, -BAND)
            self.setMask(QRegion(self.rect()).subtracted(QRegion(inside)))
            self.raise_()


class _Watcher(QObject):
    def __init__(self, timer: QTimer) -> None:
        super().__init__(timer)
        self._start = timer.start

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in MOVES:
            self._start()
        return False


def _seen(widget: QWidget) -> QRect:
    """The part of it that is not scrolled out of sight, in its window."""
    window, holder = widget.window(), widget.parentWidget()
    area = QRect(widget.mapTo(window, QPoint()), widget.size())
    while holder and holder is not window:
        area &= QRect(holder.mapTo(window, QPoint()), holder.size())
        holder = holder.parentWidget()
    return area
