"""Keeping a picture up to date without taking the processor from training."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from time import monotonic, thread_time
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.progress import Report
from neuropad.engine.project.project import Project
from neuropad.gui.jobs.background import Job, Latest

SHARE = 0.15  # of one core: the most that a picture's jobs may take while training runs
MANY_INPUTS, MANY_WEIGHTS = 40, 10_000
REDRAW_MS = 60  # after an edit of a large project, the window has the GIL to itself for so long

_turn = Lock()


def _in_turn(job: Job[object]) -> Job[object]:
    """On a wide table a job is mostly Python, and several at once keep the GIL from the window."""

    def run(report: Report) -> object:
        while not _turn.acquire(timeout=0.05):
            report(0, "")
        try:
            return job(report)
        finally:
            _turn.release()

    return run


@dataclass(frozen=True, eq=False)
class Same:
    """Equal only to another around the very same object."""

    thing: object

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.thing is self.thing


class Refresher(Latest):
    """Works out a picture only if what it shows has changed, and in training only so often."""

    def __init__(
        self,
        parent: QObject,
        deliver: Callable[[Any], object],
        per_second: float,
        failed: Callable[[NeuropadError], object] | None = None,
    ) -> None:
        super().__init__(parent, deliver, failed)
        self.per_second = per_second
        self.takes_turns = True  # a light job that the hand waits for need not
        self._facts: tuple[object, ...] = ()
        self._weights: object = None
        self._job: Job[object] = lambda _: None
        self._started = self._cost = 0.0
        self._rest = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._rest.timeout.connect(self._begin)

    @property
    def busy(self) -> bool:
        return self.is_working or self._rest.isActive()

    @property
    def is_working(self) -> bool:
        return super().busy

    def refresh(
        self, project: Project, choices: object, job: Callable[[], object], paced: bool = True
    ) -> None:
        """`choices` is all that `job` depends on besides the project's network and data.

        If `paced`, new weights alone wait their turn. All else is shown at once.
        """
        self.follow_long(project, choices, lambda _: job(), paced)

    def follow_long(
        self, project: Project, choices: object, job: Job[object], paced: bool = True
    ) -> None:
        """The same for a job that reports its progress, and so can be dropped when outdated."""
        parts = (project.network, project.data, project.settings)
        facts = (*map(Same, parts), project.cutoff, project.costs, project.level, choices)
        if facts == self._facts and project.weights is self._weights:
            return
        wait = self._started + max(1 / self.per_second, self._cost / SHARE) - monotonic()
        if facts != self._facts:
            self.cancel()
        urgent = facts != self._facts or not paced
        is_edit = facts[:2] != self._facts[:2]
        self._facts, self._weights = facts, project.weights
        is_wide = len(project.network.inputs) > MANY_INPUTS
        self._job = _in_turn(job) if is_wide and self.takes_turns else job
        if is_edit and (is_wide or len(project.weights) > MANY_WEIGHTS):
            self._rest.start(REDRAW_MS)
        elif urgent or wait < 0.004:
            self._begin()
        elif not self._rest.isActive():
            self._rest.start(round(1000 * wait))

    def _begin(self) -> None:
        self._rest.stop()
        self._started, job = monotonic(), self._job

        def timed(report: Report) -> object:
            before = thread_time()
            result = job(report)
            # One slow job, such as the first, must not hold up those after it.
            self._cost = min(thread_time() - before, 2 * self._cost + 0.002)
            return result

        self.request(timed)
