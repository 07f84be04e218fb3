"""Letters typed in the menus choose their entries, though the canvas has the same ones as keys."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget


class MenuKeys(QObject):
    """Qt would run the canvas's shortcuts first, though a menu is open."""

    def __init__(self, *menus: QWidget) -> None:
        super().__init__(menus[0])
        for menu in menus:
            menu.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.modifiers()
            in (Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier)
        ):
            event.accept()
            return True
        return False
