"""The training thread. One slot leads each way, and the newest value wins."""

from dataclasses import dataclass
from functools import partial
from threading import Event, Thread
from time import monotonic, sleep

from neuropad.engine.base.progress import Cancelled
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import prepare, snapshot
from neuropad.gui.jobs.background import wait_for_kernels

SLICE_SECONDS = 0.013  # under a frame, so that each frame finds news
USUAL_PACE = 16.0
# Most of the learning happens early, so a paced run picks up by its pace every so many epochs.
QUICKENING_EPOCHS = 100


@dataclass(frozen=True, eq=False)
class Job:
    project: Project
    epochs: int | None = None  # so many at full pace, or None to go on until training stops


@dataclass(frozen=True)
class News:
    job: Job
    project: Project | None = None
    words: str = ""  # what is being done before the first snapshot
    finished: bool = False
    error: Exception | None = None
    refit: Project | None = None  # `project`, once it has learned from its test rows too


class TrainingThread:
    def __init__(self) -> None:
        self.pace: float | None = USUAL_PACE  # epochs a second; None is as fast as possible
        self.news: News | None = None
        self._job: Job | None = None
        self._closing = False
        self._wake = Event()
        self._thread = Thread(target=self._serve, name="training", daemon=True)
        self._thread.start()

    def work_on(self, job: Job | None) -> None:
        self._job = job
        self._wake.set()

    def close(self) -> None:
        self._closing = True
        self.work_on(None)
        self._thread.join()

    def _serve(self) -> None:
        while not self._closing:
            self._wake.wait()
            self._wake.clear()
            job = self._job
            if job is None or (self.news and self.news.job is job):
                continue
            try:
                self._train(job)
            except Cancelled:
                pass
            except Exception as error:
                self.news = News(job, finished=True, error=error)

    def _train(self, job: Job) -> None:
        def report(share: float, words: str, project: Project | None = None) -> None:
            if self._job is not job:
                raise Cancelled
            self.news = News(job, project, words)

        wait_for_kernels(report)
        trainer = prepare(job.project, report)
        goal = None if job.epochs is None else trainer.epoch + job.epochs
        pace, paced_from = self.pace, trainer.epoch
        owed, then = 1.0, monotonic()
        while self._job is job:
            before = trainer.epoch
            if self.pace != pace:
                pace, paced_from = self.pace, before
            allowed = None if goal is None else goal - before
            if goal is None and pace is not None:
                speed = pace * (1 + (before - paced_from) / QUICKENING_EPOCHS)
                now = monotonic()
                owed, then = min(owed + speed * (now - then), 1 + speed / 10), now
                if owed < 1:
                    sleep(SLICE_SECONDS / 3)
                    continue
                allowed = int(owed)
            trainer.advance(allowed, SLICE_SECONDS)
            owed = max(owed - (trainer.epoch - before), 0)
            project = snapshot(job.project, trainer)
            finished = project.run.stop is not None or trainer.epoch == goal
            refit = None
            if project.run.stop and project.data.rule.kind != "random":
                from neuropad.engine.project.refit import refitted  # start-up can skip it

                after = refitted(project, partial(report, project=project))
                refit = after if after.is_refitted else None
            self.news = News(job, project, finished=finished, refit=refit)
            if finished:
                return
