"""How long a warm start takes, beside a bare PySide6 window that holds one pyqtgraph plot."""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import time

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.live import x_display

ROUNDS = 7

# Prints the time at which each of the named widgets has first been painted, then leaves.
WATCH = """
import os, time
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication

class Watch(QObject):
    def __init__(self, *widgets):
        super().__init__()
        self.waiting = list(widgets)
        for widget in widgets:
            widget.installEventFilter(self)

    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Paint and widget in self.waiting:
            self.waiting.remove(widget)
            QTimer.singleShot(0, self.painted)
        return False

    def painted(self):
        print(time.time(), flush=True)
        if not self.waiting:
            os._exit(0)
"""
BARE = """
import pyqtgraph
app = QApplication([])
plot = pyqtgraph.plot([1, 3, 2])
watch = Watch(plot.viewport())
app.exec()
"""
OURS = """
from neuropad import cli
from neuropad.gui.window import Window

def show(window, show=Window.show):
    window.watch = Watch(window.canvas)
    show(window)

Window.show = show
cli.main()
"""


def seconds(code, environment):
    began = time()
    lines = subprocess.check_output([sys.executable, "-c", WATCH + code], env=environment)
    return float(lines.split()[-1]) - began


def main():
    subprocess.run([sys.executable, "-m", "neuropad.engine.network.cache"], check=True)
    with x_display() as display, tempfile.TemporaryDirectory() as home:
        environment = display | dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), home)
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # a warm start has its bytecode
        rounds = [[seconds(code, environment) for code in (BARE, OURS)] for _ in range(ROUNDS)]
    bare, ours = map(median, zip(*rounds, strict=True))
    print("| Bare window | Neuropad | Ratio |\n|---|---|---|")
    print(f"| {bare:.2f} s | {ours:.2f} s | {ours / bare:.2f} |")


if __name__ == "__main__":
    main()
