"""The field that appears over a neuron to rename it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from neuropad.engine.editing import operations
from neuropad.gui.canvas.state import CanvasState
from neuropad.gui.kit import theme


class NameField(QLineEdit):
    """Enter or a click elsewhere keeps the name, and Escape does not. No name is the usual one."""

    def __init__(self, state: CanvasState, neuron_id: int) -> None:
        super().__init__(state.project.network[neuron_id].label, state.widget, maxLength=80)
        self._state, self._id = state, neuron_id
        self.setAccessibleName("Neuron’s name")
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        node = state.diagram.node_of[neuron_id]
        state.reveal(node)
        self.resize(theme.current().px(130), self.sizeHint().height())
        corner = state.camera.point(node.rect.center()).toPoint() - self.rect().center()
        self.move(max(min(corner.x(), state.widget.width() - self.width()), 0), corner.y())
        self.editingFinished.connect(self._finish)
        self.selectAll()
        self.show()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self._finish()
        else:
            super().keyPressEvent(event)
        event.accept()  # or Enter would go on to the canvas, and start a connection

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._finish()

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            name = " ".join(self.text().split())
            self._state.edit("Rename", lambda p: operations.changed(p, [self._id], name=name))
        if self.hasFocus():
            self._state.widget.setFocus()
        self.hide()
        self.deleteLater()
