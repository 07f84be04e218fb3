"""How fluid the real window is, with its default panels open, under an Xvfb of its own.

python benchmarks/window.py [SECONDS FOR EACH MEASUREMENT]
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from time import perf_counter, process_time, thread_time
from unittest.mock import patch

import numpy as np
import pandas as pd
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from sklearn.datasets import load_digits

from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.data.synthetic import sample
from neuropad.engine.project.builtin import example
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import prepare
from neuropad.engine.training.warm_up import warm_up
from neuropad.gui.shell import launch, recovery
from neuropad.gui.shell.window import Window

SECONDS = float(sys.argv[1]) if len(sys.argv) > 1 else 4.0
TICK_MS = 5
LEFT = Qt.MouseButton.LeftButton

Row = tuple[str, str]  # what was measured, and the figure


@dataclass(frozen=True)
class Measured:
    frames: dict[str, float]  # a second, by view
    delays: np.ndarray  # of the event loop, in milliseconds
    epochs: float  # a second
    cores: float  # of processor time
    frame_ms: float  # of the UI thread's processor time, which a busy machine does not stretch


class Paints(QObject):
    """Counts the paints of each view. In training, the canvas counts only with new weights."""

    def __init__(self, window: Window) -> None:
        super().__init__()
        self.counts: Counter[str] = Counter()
        self._document, self._project = window.document, None
        panel = window.workspace.panel
        self._names = {
            window.canvas: "canvas",
            panel("surface").chart.graphics.viewport(): "2D",
            panel("surface 3d").chart.graphics.viewport(): "3D",
            panel("loss").plot.graphics.viewport(): "loss",
        }
        for widget in self._names:
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            name = self._names[watched]
            if name == "canvas" and self._document.training:
                if self._document.project is self._project:
                    return False
                self._project = self._document.project
            self.counts[name] += 1
        return False


def wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def measure(window: Window, tick: Callable[[], object] | None = lambda: None) -> Measured:
    """A timer's lateness is how long a key or a click would have waited."""
    paints, moments = Paints(window), [perf_counter()]
    timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
    if tick:
        timer.timeout.connect(lambda: (moments.append(perf_counter()), tick()))
        timer.start()
    epoch, used, own = window.document.project.run.epoch, process_time(), thread_time()
    wait(SECONDS)
    timer.stop()
    moments.append(perf_counter())
    spent = moments[-1] - moments[0]
    # Input is as likely at any moment, and then waits for the end of the gap that it falls in.
    arrivals = np.linspace(moments[0], moments[-1], 10_000, endpoint=False)
    delays = np.take(moments, np.searchsorted(moments, arrivals)) - arrivals
    return Measured(
        {name: paints.counts[name] / spent for name in ("canvas", "2D", "3D", "loss")},
        1000 * delays,
        (window.document.project.run.epoch - epoch) / spent,
        (process_time() - used) / spent,
        1000 * (thread_time() - own) / max(paints.counts["canvas"], 1),
    )


def spiral(*hidden: int, rows: int = 0) -> Project:
    project = example("spiral").with_settings(epochs=10**9)
    if rows:
        table = sample("spiral", rows)
        project = project.with_data(Dataset.of(table, project.data.columns, project.settings))
    return project.built(hidden) if hidden else project


def on_table(table: pd.DataFrame, target: str) -> Project:
    """With the network that a user would get, and settings under which training never ends."""
    settings = example("spiral").settings.changed(epochs=10**9)
    columns = suggest_columns(table, [target], "classification")
    return Project(data=Dataset.of(table, columns, settings, target), settings=settings).built()


def customers(rows: int = 7_000) -> Project:
    """Like a table of churn: a few numbers, many categories, and classes that overlap."""
    random = np.random.default_rng(0)
    numbers, plans = random.normal(size=(rows, 4)), random.integers(3, size=(rows, 14))
    table = pd.DataFrame(numbers).add_prefix("amount ")
    table = table.join(pd.DataFrame(np.array(["basic", "plus", "none"])[plans]).add_prefix("plan "))
    odds = numbers[:, 0] - numbers[:, 1] * numbers[:, 2] + (plans[:, :3] == 0).sum(axis=1) - 2
    table["leaves"] = np.where(odds > random.logistic(size=rows), "yes", "no")
    return on_table(table, "leaves")


def digits() -> Project:
    return on_table(load_digits(as_frame=True).frame, "target")


def training(window: Window, project: Project) -> Measured:
    window.document.open(project)
    window.document.train()
    wait(1.0)
    found = measure(window)
    if not window.document.training:
        raise RuntimeError("Training stopped during the measurement.")
    window.document.pause()
    return found


def headless_speed(project: Project) -> float:
    trainer = prepare(project)
    trainer.advance(seconds=1.0)
    epoch, began = trainer.epoch, perf_counter()
    trainer.advance(seconds=SECONDS)
    return (trainer.epoch - epoch) / (perf_counter() - began)


def dragging(window: Window, project: Project) -> Measured:
    window.document.open(project)
    wait(1.0)
    canvas, neuron = window.canvas, project.network.hidden[5].id
    start, steps = canvas.mapFromGlobal(canvas.point_of(neuron)), count()

    def move() -> None:
        angle = next(steps) / 5
        QTest.mouseMove(
            canvas, start + QPoint(round(70 * np.cos(angle)), round(70 * np.sin(angle)))
        )

    QTest.mousePress(canvas, LEFT, pos=start)
    found = measure(window, move)
    QTest.mouseRelease(canvas, LEFT, pos=start + QPoint(50, 50))
    if window.document.project.positions[neuron] == project.positions[neuron]:
        raise RuntimeError("The drag did not move the neuron.")
    return found


def frame_rates(found: Measured) -> str:
    rates = ", ".join(f"{name} {rate:.0f}" for name, rate in found.frames.items() if rate >= 1)
    return f"{rates} ({found.frame_ms:.1f} ms of work a frame)" if rates else "0"


def figures(window: Window) -> Iterator[Row]:
    def size(project: Project) -> str:
        return f"{len(project.network.connections):,} connections"

    window.resize(1440, 880)
    window.document.runner.pace = None
    small, medium, large = spiral(12, 13), spiral(37, 38), spiral(125, 125)
    for project in (spiral(), small, medium):
        found = training(window, project)
        yield f"Frames a second, training {size(project)}", frame_rates(found)
    for name, project in (("7,000 rows", customers()), ("digits", digits())):
        found = training(window, project)
        if not window.document.view.shows_map(project):
            raise RuntimeError("The map was not shown.")
        measured = f"the map of {name}, {size(project)}"
        yield f"Frames a second, training with {measured}", frame_rates(found)
        yield f"Longest wait for input, {measured}", f"{found.delays.max():.0f} ms"
        delay = np.percentile(found.delays, 95)
        yield f"95th-percentile delay, {measured}", f"{delay:.0f} ms"
        pairs = [(headless_speed(project), training(window, project)) for _ in range(3)]
        share = np.median([found.epochs / alone for alone, found in pairs])
        yield f"Share of headless training speed, {measured}", f"{share:.0%}"
    found = dragging(window, medium)
    yield (f"Frames a second, dragging a neuron, {size(medium)}", frame_rates(found))
    for name, project in ((size(large), large), ("500,000 rows", spiral(rows=500_000))):
        found = training(window, project)
        yield f"Longest wait for input, training {name}", f"{found.delays.max():.0f} ms"

    pairs = [(headless_speed(spiral()), training(window, spiral())) for _ in range(7)]
    share = np.median([found.epochs / alone for alone, found in pairs])
    delay = np.percentile([found.delays for _, found in pairs], 95)
    yield "Share of headless training speed, spiral", f"{share:.0%}"
    yield "95th-percentile delay of the event loop, spiral", f"{delay:.0f} ms"

    wait(1.0)
    yield "Processor use of the idle window", f"{measure(window, None).cores:.1%}"
    window.workspace.offer(["palette"])
    found = training(window, spiral())
    yield "Frames a second, training with the views hidden", frame_rates(found)
    yield (
        "Processor use beyond the training thread, views hidden",
        f"{max(found.cores - 1, 0):.0%}",
    )


def report(window: Window) -> None:
    try:
        print("| Measure | Figure |\n|---|---|")
        for each in figures(window):
            print(f"| {' | '.join(each)} |", flush=True)
    except Exception:
        sys.excepthook = sys.__excepthook__
        raise
    finally:
        window.document.open(Project())
        window.close()


def main() -> None:
    warm_up()
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server,
    ):
        try:
            os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
            os.environ["QT_QPA_PLATFORM"] = "xcb"
            os.environ.update({f"XDG_{kind}_HOME": folder for kind in ("CONFIG", "STATE", "DATA")})
            # The application starts as it does for a user, and its last step is to measure.
            with patch.object(recovery, "offer_back", report):
                launch.launch(example_name="spiral")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
