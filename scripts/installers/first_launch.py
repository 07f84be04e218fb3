"""Run by a packaged Python, presses Space in the new window, and tells when it did and when it saw
the first epoch."""

import os
import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

from neuropad import cli
from neuropad.gui.jobs.background import started
from neuropad.gui.shell.window import Window

show = Window.show
pressed: list[float] = []


def show_and_watch(window: Window) -> None:
    def watch() -> None:
        run = window.document.project.run
        if run and run.epoch:
            print(*pressed, time.time(), flush=True)
            os._exit(0)
        if not window.isActiveWindow():
            window.activateWindow()  # under Wine, a new window does not always get the focus
        elif started.is_set() and not pressed:
            pressed.append(time.time())
            QTest.keyClick(window.windowHandle(), Qt.Key.Key_Space)

    show(window)
    timer = QTimer(window, interval=10)
    timer.timeout.connect(watch)
    timer.start()


Window.show = show_and_watch
cli.main()
