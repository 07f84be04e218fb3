"""How long a warm start takes, beside a bare PySide6 window that holds one pyqtgraph plot."""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import sleep, time

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.live import x_display

ROUNDS = 15

# Prints the time at which a widget's first paint has reached the screen, then leaves.
WATCH = """
import os, time
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

class Watch(QObject):
    def __init__(self, widget):
        super().__init__(widget)
        widget.installEventFilter(self)
        widget.update()

    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Paint:
            QApplication.postEvent(self, QEvent(QEvent.Type.User), 1)  # ahead of what else waits
        return False

    def customEvent(self, event):
        print(time.time(), flush=True)
        os._exit(0)
"""
BARE = f"""
import pyqtgraph
{WATCH}
app = QApplication([])
plot = pyqtgraph.plot([1, 3, 2])
Watch(plot.viewport())
app.exec()
"""
OURS = f"""
import gc
from neuropad import cli
from neuropad.gui.shell.display import require_display
gc.disable()
require_display()  # these two as the command does before it imports the window
from neuropad.gui.shell.window import Window
{WATCH}
def show(window, show=Window.show):
    {{}}
    show(window)

Window.show = show
cli.main()
"""
STAGES = {
    "A bare window with one plot": BARE,
    "Neuropad, with its network drawn": OURS.format("Watch(window.canvas)"),
    "Neuropad, with all its panels": OURS.format(
        "window.workspace.filled.connect(lambda: Watch(window.workspace.panel('loss')))"
    ),
}
LEARNING = OURS.format(
    "timer = QTimer(window, interval=10); timer.start(); timer.timeout.connect(lambda: "
    "window.document.project.run.epoch and (timer.stop(), Watch(window.canvas))); "
    "window.workspace.filled.connect(window.document.train)"
).replace("import gc", "import gc\nfrom PySide6.QtCore import QTimer")


def seconds(code, environment):
    began = time()
    lines = subprocess.check_output([sys.executable, "-c", code], env=environment, timeout=60)
    return float(lines.split()[-1]) - began


def first_launch(environment):
    with tempfile.TemporaryDirectory() as cache:
        taken = seconds(LEARNING, environment | {"XDG_CACHE_HOME": cache})
        sleep(7)  # for the compiles that are still under way
    return taken


def main():
    subprocess.run([sys.executable, "-m", "neuropad.engine.training.warm_up"], check=True)
    with x_display() as display, tempfile.TemporaryDirectory() as home:
        environment = display | dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), home)
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # a warm start has its bytecode
        first = median(first_launch(environment) for _ in range(3))
        rounds = [[seconds(code, environment) for code in STAGES.values()] for _ in range(ROUNDS)]
    times = [*map(median, zip(*rounds, strict=True))]
    print("| Until the screen shows | Time | Ratio |\n|---|---|---|")
    for name, taken in zip(STAGES, times, strict=True):
        print(f"| {name} | {taken:.2f} s | {taken / times[0]:.2f} |")
    print(f"| The first example learning, from an empty cache | {first:.2f} s | |")


if __name__ == "__main__":
    main()
