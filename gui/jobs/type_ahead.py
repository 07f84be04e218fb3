"""Keeping the keys that are pressed during a slow edit, which a modal dialog would swallow."""

from collections import deque
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAction, QDropEvent, QInputEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

Type = QEvent.Type


class TypeAhead(QObject):
    """Shuts a window to the mouse, and plays its keys afterwards. Esc cancels, and drops them."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._keys: deque[Callable[[], object]] = deque()
        self._dialog: QProgressDialog | None = None
        self._clicked = self._playing = False

    def hold(self, dialog: QProgressDialog) -> None:
        """For a dialog that is not yet shown. The window keeps the focus, and so its shortcuts."""
        self._dialog, self._clicked = dialog, False
        dialog.setWindowModality(Qt.WindowModality.NonModal)
        dialog.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
        dialog.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        dialog.canceled.connect(self._keys.clear)
        for each in self._receivers():
            each.installEventFilter(self)

    def release(self) -> None:
        if self._dialog and self._dialog.isActiveWindow():  # not every platform heeds the flag
            self._window.activateWindow()
        self._dialog = None
        for each in self._receivers():
            each.removeEventFilter(self)
        QTimer.singleShot(0, self, self._play)  # once the command that was waiting has finished

    def eventFilter(self, receiver: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == Type.Shortcut and isinstance(receiver, QAction):
            self._keys.append(receiver.trigger)
        elif kind == Type.KeyPress and isinstance(event, QKeyEvent):
            if event.key() == Qt.Key.Key_Escape and self._dialog:
                self._dialog.canceled.emit()
            elif not event.isAutoRepeat():
                copy = QKeyEvent(kind, event.key(), event.modifiers(), event.text())
                self._keys.append(partial(QApplication.sendEvent, receiver, copy))
        elif kind == Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(event.isAutoRepeat())  # a key that is held down must not pile up
            return event.isAccepted()
        elif kind == Type.MouseButtonRelease:  # one that was pressed earlier must come up
            return self._clicked
        elif kind == Type.Close or isinstance(event, QInputEvent | QDropEvent):
            self._clicked |= kind == Type.MouseButtonPress
            event.ignore()
        else:
            return False
        return True

    def _receivers(self) -> list[QObject]:
        return [self._window.windowHandle(), *self._window.findChildren(QAction)]

    def _play(self) -> None:
        if self._playing or self._dialog:  # an earlier key, or another edit, is still at work
            return
        self._playing = True
        while self._keys:
            self._keys.popleft()()
        self._playing = False
