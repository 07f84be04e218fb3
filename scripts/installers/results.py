"""Run by a packaged Python, opens a project and prints Results once its ranges are worked out."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLabel

from neuropad.gui.jobs.background import started
from neuropad.gui.shell import launch


def watch() -> None:
    (window,) = launch.Window.open_windows
    if started.is_set() and window.document.path:
        panel = window.workspace.reveal("results")
        text = "\n".join(label.text() for label in panel.findChildren(QLabel))
        if "90%" in text and not panel.progress.isVisible():
            print(ascii(text), flush=True)
            os._exit(0)


class Watched(launch.Window):
    def show(self) -> None:
        super().show()
        QTimer(self, interval=200, timeout=watch).start()


launch.Window = Watched
launch.launch(Path(sys.argv[1]))
