"""Working the canvas as a user does, with mouse, drag and key events."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier


class Hand:
    """Points are pixels of the canvas. `gestures` counts the clicks, drags and drops."""

    def __init__(self, window):
        self.window, self.canvas, self.document = window, window.canvas, window.document
        self.state, self.gestures = window.canvas.state, 0
        window.activateWindow()
        self.canvas.setFocus()
        self.look()

    @property
    def network(self):
        return self.document.project.network

    def look(self):
        """Let the window catch up, and paint the canvas."""
        QApplication.processEvents()
        QApplication.processEvents()
        self.canvas.repaint()

    def at(self, neuron_id):
        return self.canvas.mapFromGlobal(self.canvas.point_of(neuron_id))

    def port(self, neuron_id):
        return self.canvas.mapFromGlobal(self.canvas.port_of(neuron_id))

    def spot(self, x, y):
        return self.state.camera.point(QPointF(x, y)).toPoint()

    def on(self, key):
        """The middle of a connection."""
        outline = self.state.diagram.outlines([self.network.index[key]])[0]
        return self.spot(*outline[len(outline) // 2])

    def caption(self, neuron_id, part=None):
        caption = next(each for each in self.state.captions if neuron_id in each.layer)
        return (caption.parts[part] if part else caption.rect).center().toPoint()

    def move(self, point, buttons=NO_BUTTON, keys=PLAIN):
        where = QPointF(point)
        event = QMouseEvent(
            QMouseEvent.Type.MouseMove,
            where,
            self.canvas.mapToGlobal(where),
            NO_BUTTON,
            buttons,
            keys,
        )
        QApplication.sendEvent(self.canvas, event)

    def hold(self, start, end, keys=PLAIN, button=LEFT):
        self.gestures += 1
        self.move(start)
        QTest.mousePress(self.canvas, button, keys, start)
        for step in (1, 2, 3):
            self.move(start + (end - start) * (step / 3), button, keys)
        self.look()

    def release(self, point, keys=PLAIN, button=LEFT):
        QTest.mouseRelease(self.canvas, button, keys, point)
        self.look()

    def drag(self, start, end, keys=PLAIN, button=LEFT):
        self.hold(start, end, keys, button)
        self.release(end, keys, button)

    def click(self, point, keys=PLAIN, button=LEFT):
        self.drag(point, point, keys, button)

    def press(self, button):
        self.gestures += 1
        QTest.mouseClick(button, LEFT)
        self.look()

    def drop(self, data, point):
        """`data` is mime data, or the name of a palette tile. Returns the feedback last shown."""
        self.gestures += 1
        if isinstance(data, str):
            data = self.window.workspace.panel("palette").tiles[data].mime_data()
        rest = (Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        QApplication.sendEvent(self.canvas, QDragEnterEvent(QPointF(5, 60), *rest))
        QApplication.sendEvent(self.canvas, QDragMoveEvent(QPointF(point), *rest))
        self.look()
        shown = self.state.feedback
        QApplication.sendEvent(self.canvas, QDropEvent(QPointF(point), *rest))
        self.look()
        return shown

    def keys(self, *sequences):
        """Typed at whatever has the focus."""
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget(), sequence)
            self.look()


def hand_on(window, project):
    """With the slower panels out of the way."""
    window.workspace.offer({"palette", "data", "training", "network", "inspector"})
    window.document.open(project)
    return Hand(window)
