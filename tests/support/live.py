"""The real application under Xvfb, driven only by real mouse and key events from xdotool.

The application runs in a child process, where this file adds one thing to it: a timer that
answers questions, so that a test can find where to click and see what happened.
"""

import json
import os
import queue
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def x_display(size="1600x1000"):
    """The environment of a new display with a window manager."""
    for program in ("Xvfb", "xdotool", "openbox"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    server = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", f"{size}x24"]
    with ExitStack() as stack:
        xvfb = stack.enter_context(running(server, stdout=subprocess.PIPE))
        display = f":{xvfb.stdout.readline().strip()}"
        environment = {**os.environ, "DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
        ready = ["openbox", "--startup", "echo ready"]
        manager = stack.enter_context(running(ready, env=environment, stdout=subprocess.PIPE))
        manager.stdout.readline()
        yield environment


class LiveApp:
    def __init__(self, process, environment):
        self.process, self._environment = process, environment

    def ask(self, expression):
        """Evaluate with `window`, `document`, `project`, `app` and `spot` in scope."""
        print(expression, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def wait(self, expression, seconds=90):
        deadline = time.monotonic() + seconds
        while not (answer := self.ask(expression)):
            assert time.monotonic() < deadline, f"never became true: {expression}"
            time.sleep(0.05)
        return answer

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self._environment, check=True)

    def spot(self, place, x=0.5, y=0.5):
        """A point on the screen: as given, or in the visible control of that name or text."""
        return self.wait(f"spot({place!r}, {x}, {y})") if isinstance(place, str) else place

    def click(self, place):
        self.xdotool("mousemove", *self.spot(place), "sleep", 0.05, "click", 1)

    def drag(self, start, end):
        (x0, y0), (x1, y1) = self.spot(start), self.spot(end)
        self.xdotool("mousemove", x0, y0, "sleep", 0.05, "mousedown", 1)
        for share in (0.1, 0.3, 0.6, 0.9, 0.98, 1):
            self.xdotool("mousemove", round(x0 + share * (x1 - x0)), round(y0 + share * (y1 - y0)))
            self.ask("None")  # the application has had a turn
        self.xdotool("sleep", 0.1, "mouseup", 1, "sleep", 0.1)

    def key(self, *keys):
        self.xdotool("key", *keys)

    def choose_file(self, path):
        self.wait("type(app.activeWindow()).__name__ == 'QFileDialog'")
        self.key("ctrl+a")
        self.xdotool("type", "--delay", 1, path)
        self.key("Return")
        self.wait("type(app.activeWindow()).__name__ not in ('QFileDialog', 'NoneType')")


@contextmanager
def live_app(environment, home, *arguments):
    folders = {f"XDG_{name}_HOME": str(home / name.lower()) for name in ("CONFIG", "STATE", "DATA")}
    command = [sys.executable, "-P", __file__, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with running(command, env=environment | folders, **pipes) as process:
        app = LiveApp(process, environment)
        app.wait("window.isActiveWindow()")
        yield app
    assert not list(home.rglob("errors.log"))


def _serve():
    from PySide6.QtCore import QPoint, QTimer
    from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu

    from neuropad import cli
    from neuropad.gui.jobs.background import started
    from neuropad.gui.shell.window import Window

    def spot(name, x, y):
        for widget in filter(lambda each: each.isVisible(), QApplication.allWidgets()):
            text = widget.text() if isinstance(widget, QAbstractButton) else ""
            if name in (widget.objectName(), text.replace("&", "").strip()) and widget.isEnabled():
                return widget.mapToGlobal(QPoint(x * widget.width(), y * widget.height()))
            for action in widget.actions() if isinstance(widget, QMenu) else ():
                if action.text().replace("&", "") == name:
                    return widget.mapToGlobal(widget.actionGeometry(action).center())
        return None

    questions = queue.SimpleQueue()
    threading.Thread(target=lambda: [questions.put(q) for q in sys.stdin], daemon=True).start()

    def answer():
        if started.is_set() and not questions.empty():  # until then the panels are still moving
            window = Window.open_windows[0]
            scope = {"app": QApplication, "window": window, "document": window.document}
            found = eval(
                questions.get(), {**scope, "project": window.document.project, "spot": spot}
            )
            print(json.dumps(found, default=lambda point: point.toTuple()), flush=True)

    show = Window.show

    def show_and_listen(window):
        show(window)
        timer = QTimer(window, interval=10)
        timer.timeout.connect(answer)
        timer.start()

    Window.show = show_and_listen
    cli.main()


if __name__ == "__main__":
    _serve()
