"""Work off the UI thread. Jobs never touch Qt: a timer collects what they leave."""

import os
import sys
from collections.abc import Callable
from threading import Event, Thread
from time import sleep
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.progress import COMPILING as COMPILING
from neuropad.engine.base.progress import Cancelled, Report
from neuropad.gui.jobs.compiling import compilers
from neuropad.gui.jobs.type_ahead import TypeAhead
from neuropad.gui.kit.widgets import label, tell

T = TypeVar("T")
Job = Callable[[Report], T]

NICENESS = 10
BLINK_MS = 10  # a job this quick is simply waited for
GRACE_MS = 100  # and one this slow gets a dialog

# Cleared while the application starts: loading Numba would take the GIL from the first paint.
started = Event()
started.set()


def is_compiling() -> bool:
    """Whether work has to wait for a kernel."""
    return started.is_set() and compilers.are_awaited()


def wait_for_kernels(report: Report) -> None:
    while not started.wait(0.05):
        report(0, "")
    while is_compiling():
        report(0, COMPILING)
        sleep(0.05)


class Task(Generic[T]):
    """One job on a thread of its own."""

    def __init__(self, job: Job[T], kernels: bool) -> None:
        self.progress = (0.0, "")
        self._cancelled = Event()
        self._outcome: list[T] = []
        self._error: Exception | None = None
        self._thread = Thread(target=self._run, args=(job, kernels), daemon=True)
        self._thread.start()

    @property
    def done(self) -> bool:
        return not self._thread.is_alive()

    def result(self) -> T:
        """What the finished job returned. What it raised is raised here."""
        if self._error:
            raise self._error
        return self._outcome[0]

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def join(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def _report(self, share: float, words: str) -> None:
        if self._cancelled.is_set():
            raise Cancelled
        self.progress = (share, words)

    def _run(self, job: Job[T], kernels: bool) -> None:
        try:
            if kernels:
                wait_for_kernels(self._report)
            self._outcome.append(job(self._report))
        except Exception as error:
            self._error = error


class Latest(QObject):
    """Runs one job at a time and keeps only the newest request waiting, so nothing queues.

    `deliver` gets each result on the UI thread, and `failed` each NeuropadError.
    """

    def __init__(
        self,
        parent: QObject,
        deliver: Callable[[Any], object],
        failed: Callable[[NeuropadError], object] | None = None,
        kernels: bool = True,
    ) -> None:
        super().__init__(parent)
        self._deliver, self._failed, self._kernels = deliver, failed, kernels
        self._task: Task[Any] | None = None
        self._waiting: Job[Any] | None = None
        self._closed = False
        self._timer = QTimer(self, interval=3, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._collect)

    @property
    def busy(self) -> bool:
        return self._task is not None

    @property
    def progress(self) -> tuple[float, str]:
        return self._task.progress if self._task else (0.0, "")

    def request(self, job: Job[Any], interrupt: bool = False) -> None:
        """With `interrupt`, a running job is cancelled at its next report."""
        if interrupt:
            self.cancel()
        self._waiting = job
        if not self._task:
            self._start_waiting()

    def cancel(self) -> None:
        self._waiting = None
        if self._task:
            self._task.cancel()

    def close(self) -> None:
        """Stop for good. The window calls this on every `Latest` inside it."""
        self._closed = True
        self.cancel()
        if self._task:
            self._task.join()
        self._start_waiting()

    def _start_waiting(self) -> None:
        job, self._waiting = self._waiting, None
        self._task = Task(_giving_way(job), self._kernels) if job and not self._closed else None
        if self._task:
            self._timer.start()
        else:
            self._timer.stop()

    def _collect(self) -> None:
        task = self._task
        if not task or not task.done:
            return
        self._start_waiting()
        try:
            result = task.result()
        except Cancelled:
            return
        except NeuropadError as error:
            if not self._failed:
                raise
            self._failed(error)
        else:
            self._deliver(result)


def _giving_way(job: Job[T]) -> Job[T]:
    """After an edit every view starts work at once, and the window must not queue behind them."""

    def run(report: Report) -> T:
        if sys.platform == "linux":  # elsewhere a priority is the whole process's
            os.nice(NICENESS)
        return job(report)

    return run


def run_with_progress(parent: QWidget, title: str, job: Job[T], kernels: bool = False) -> T | None:
    """`wait_for`, but None if it was cancelled, or raised a NeuropadError, which is then shown."""
    try:
        return wait_for(parent, title, job, kernels)
    except Cancelled:
        return None
    except NeuropadError as error:
        tell(parent, str(error))
        return None


def wait_for(
    parent: QWidget | None, title: str, job: Job[T], kernels: bool = False, keep_keys: bool = False
) -> T:
    """Wait for `job` while the window stays drawn, with progress and Cancel if it takes a while.

    With `keep_keys`, keys that are pressed meanwhile reach `parent`, a window, afterwards.
    """
    task = Task(job, kernels)
    task.join(BLINK_MS / 1000)
    if not task.done:
        _watch(task, parent, title, keep_keys)
    if task.cancelled:
        raise Cancelled
    return task.result()


def _watch(task: Task[Any], parent: QWidget | None, title: str, keep_keys: bool) -> None:
    dialog = QProgressDialog(parent, minimum=0, maximum=0, minimumDuration=10**9)
    dialog.setWindowTitle("Neuropad")
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    dialog.setLabel(label(title))
    dialog.setMinimumWidth(380)
    dialog.canceled.connect(task.cancel)
    keys = None
    if keep_keys and parent and parent.isVisible() and not QApplication.activeModalWidget():
        keys = parent.findChild(TypeAhead) or TypeAhead(parent)
        keys.hold(dialog)
    loop, timer = QEventLoop(), QTimer(dialog, interval=10)

    def watch() -> None:
        if task.done:
            loop.quit()
        elif dialog.isVisible():
            share, words = task.progress
            dialog.setLabelText(f"{title}\n{words}")
            if share:  # until then the bar just shows that it is busy
                dialog.setMaximum(1000)
                dialog.setValue(min(round(1000 * share), 999))

    timer.timeout.connect(watch)
    timer.start()
    # Until the dialog is up to keep clicks from the window, they wait their turn.
    grace = QTimer(dialog, singleShot=True, interval=GRACE_MS - BLINK_MS)
    grace.timeout.connect(loop.quit)
    grace.start()
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    grace.stop()
    if not task.done:
        dialog.show()
        dialog.canceled.connect(loop.quit)
        loop.exec()
    if not task.done:  # cancelled, and the window must not change until the job has let go
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    timer.stop()
    if keys:
        keys.release()
    dialog.reset()  # which hides it, and stops the timer by which it would show itself
    dialog.deleteLater()
    task.join()
