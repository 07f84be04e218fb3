"""A file dragged out of another program with the real mouse."""

import subprocess
import sys

from neuropad.resources import FOLDER
from support.live import live_app, running, x_display

FILE_MANAGER = """
import sys
from PySide6.QtCore import QMimeData, Qt, QTimer, QUrl
from PySide6.QtGui import QDrag
from PySide6.QtWidgets import QApplication, QWidget

class Icon(QWidget):
    def mouseMoveEvent(self, event):
        drag, data = QDrag(self), QMimeData()
        data.setUrls([QUrl.fromLocalFile(sys.argv[1])])
        drag.setMimeData(data)
        QTimer.singleShot(0, lambda: print("dragging", flush=True))
        drag.exec(Qt.DropAction.CopyAction | Qt.DropAction.MoveAction)

app = QApplication()
icon = Icon(None, Qt.WindowType.X11BypassWindowManagerHint)
icon.setGeometry(0, 0, 40, 40)
icon.show()
app.sync()
print("ready", flush=True)
app.exec()
"""
DIALOG = "type(app.activeModalWidget()).__name__ == 'ImportDialog' and app.activeModalWidget()"


def test_a_table_dropped_on_any_part_of_the_window_is_opened(tmp_path):
    command = [sys.executable, "-c", FILE_MANAGER, FOLDER / "data" / "penguins.csv"]
    with (
        x_display() as environment,
        live_app(environment, tmp_path) as app,
        running(command, env=environment, stdout=subprocess.PIPE) as other,
    ):
        assert other.stdout.readline() == "ready\n"
        for part in ("window.canvas", "window.workspace.panel('surface')", "window.header"):
            x, y = app.wait(f"{part}.isVisible() and {part}.mapToGlobal({part}.rect().center())")
            app.xdotool("mousemove", 10, 10, "mousedown", 1, "mousemove", 30, 30)
            assert other.stdout.readline() == "dragging\n"
            app.drag((x - 20, y), (x, y))
            assert app.wait(f"{DIALOG}.size_line.text()") == "344 rows · 8 columns"
            app.click("Cancel")
            app.wait("app.activeModalWidget() is None")
