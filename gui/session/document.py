"""The open project: its edits, its undo steps and its training."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from neuropad.engine.base.atomic import file_stamp
from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.progress import Cancelled
from neuropad.engine.editing.after_refit import keeping_test_rows
from neuropad.engine.editing.undo import UndoStack, UndoStep
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.gui.jobs.background import wait_for
from neuropad.gui.jobs.training_thread import Job, News, TrainingThread
from neuropad.gui.session.attempts import AttemptList
from neuropad.gui.session.view_state import ViewState

FRAME_MS = 16
QUICK_NEURONS = 250  # so few cannot be given many connections
QUICK_CELLS = 200_000


class Document(QObject):
    changed = Signal()  # `project`, `view` or `training` is new
    edited = Signal()  # the undo steps or the file are new
    opened = Signal()  # another project has taken this one's place
    said = Signal(str)  # something for the status bar
    refused = Signal(str)  # why something was not done, or went wrong
    hesitated = Signal(object)  # with its epochs, when `train` could spoil a finished network

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project  # on screen: a snapshot while training, a past epoch in a preview
        self.settled = project  # after the last undo step
        self.view = ViewState()
        self._file: tuple[Path | None, object] = (None, None)  # and the source of the table in it
        self.stamp = ""  # of that file, when this work was read from it or written to it
        self.runner = TrainingThread()
        self.undo_stack = UndoStack()
        self.is_play: Callable[[Project], bool] | None = None  # a lesson's test for its own edits
        self._saved: Project | None = project
        self._only_played = True
        self._job: Job | None = None
        self._news: News | None = None
        self._queue: list[Callable[[], bool]] | None = None  # edits that wait on a slow one
        self._timer = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._collect)
        self.attempts = AttemptList(self)

    def open(
        self, project: Project, path: Path | None = None, saved: bool = True, stamp: str = ""
    ) -> None:
        """Start afresh on another project, with no undo steps."""
        self._work_on(None)
        self.stamp = stamp
        self.undo_stack = UndoStack()
        self.view, self.is_play, self._file = ViewState(), None, _file_of(project, path)
        self._saved, self._only_played = project if saved else None, saved
        self._settle_on(project)
        self.opened.emit()

    def mark_saved(self, project: Project, path: Path) -> None:
        self._saved, self._file, self.stamp = project, _file_of(project, path), file_stamp(path)
        self.edited.emit()

    def mark_unsaved(self) -> None:
        """For a change that is no edit of the project, such as the name of an attempt."""
        self._saved = None
        self.edited.emit()

    @property
    def path(self) -> Path | None:
        """Where Save writes. Another table makes it another project, which leaves that file be."""
        path, table = self._file
        return path if table in (None, self.project.data.source) else None

    @property
    def title(self) -> str:
        return (self.path or Path(self.project.data.name)).stem or "Untitled"

    @property
    def work(self) -> Project:
        """What to save: the project on screen, or the whole run while a past epoch is shown."""
        return self.project if self.training else self.settled

    @property
    def has_unsaved_work(self) -> bool:
        """Merely running the built-in examples is not work: it can be repeated exactly."""
        return self.work is not self._saved and not (self._only_played and self.path is None)

    def look(self, **changes: Any) -> None:
        """Change fields of `view`."""
        view = replace(self.view, **changes)
        if view != self.view:
            self.view = view
            self.changed.emit()

    def edit(
        self,
        label: str,
        change: Callable[[Project], Project],
        gesture: object = None,
        play: bool = False,
        slow: bool = False,
    ) -> bool:
        """Apply `change` as one undo step, or say why not. Training goes on with the result.

        Edits in a row that pass the same `gesture` object, such as those of one drag, are one
        step. `play` marks an edit that is not worth asking to save.

        If the project is large, or `slow` says that it may become so, `change` runs on another
        thread, with progress and Cancel. A gesture's never does: a dialog would end the drag.
        """
        if self._queue is not None:  # from a timer, say
            self._queue.append(partial(self.edit, label, change, gesture, play, slow))
            return True
        change = partial(keeping_test_rows, change)
        old, queue = self.project, list[Callable[[], bool]]()
        try:
            if gesture is None and (slow or _is_large(old)):
                new = self._wait_for(label, change, queue)
            else:
                new = change(old)
            self._take(UndoStep(label, old, new, gesture), play)
        except NeuropadError as error:
            self.refused.emit(str(error))
            return False
        except Cancelled:
            return False
        finally:
            for waiting in queue:
                waiting()
        return True

    def _wait_for(
        self, label: str, change: Callable[[Project], Project], queue: list[Callable[[], bool]]
    ) -> Project:
        old, self._queue = self.project, queue
        try:
            window = cast(QWidget, self.parent())
            new = wait_for(window, label, lambda _: change(old).prepared(), keep_keys=True)
        finally:
            self._queue = None
        if self.project is not old:  # another was opened meanwhile
            raise Cancelled
        return new

    def _take(self, step: UndoStep, play: bool) -> None:
        old, new = step.before, step.after
        if new is old:
            return
        if not self.undo_stack.continues(step.gesture):
            self.settle()
        self.undo_stack.push(step)
        self._only_played &= play or bool(self.is_play and self.is_play(new))
        self._settle_on(new)
        if self._job and not _trains_alike(old, new):
            self._work_on(self._job_on(new, None) if self._job.epochs is None else None)
            self.changed.emit()

    def preview(self, project: Project | None) -> None:
        """Show a past epoch, or with None the present. An edit or a run adopts it."""
        if self.training:
            self.pause()
        self._show(project or self.settled)

    def settle(self) -> Project:
        """Fold what is on screen into the project as one undo step, and return it."""
        if self.project is not self.settled:
            label = "Train" if self.training else f"Go back to epoch {self.project.run.epoch:,}"
            self.undo_stack.push(UndoStep(label, self.settled, self.project))
            self.settled = self.project
            self.edited.emit()
        return self.project

    def undo(self) -> None:
        self.pause()
        if project := self.undo_stack.undo():
            self._settle_on(project)

    def redo(self) -> None:
        self.pause()
        if project := self.undo_stack.redo():
            self._settle_on(project)

    @property
    def training(self) -> bool:
        return self._job is not None

    def train(self, epochs: int | None = None, anyway: bool = False) -> None:
        """Train until paused or stopped, or for so many epochs."""
        if self.project.run.is_final and not (anyway or self.training):
            self.hesitated.emit(epochs)
            return
        if self.project.is_refitted:  # so that its test rows can go on judging it
            self.edit("Set the test rows aside", lambda project: project.tested)
        if self.project.provenance.has_new_rows or self.project.provenance.check:
            self.edit("Take in the new rows", Project.admitting_new_rows)
        if epochs and self._job and self._job.epochs:  # quick presses of Step all count
            epochs += self._job.project.run.epoch + self._job.epochs - self.project.run.epoch
        self._work_on(self._job_on(self.settle(), epochs))
        self.changed.emit()

    def pause(self) -> None:
        if self.training:
            self.settle()
            self._work_on(None)
            self.changed.emit()

    def toggle(self) -> None:
        if self.training:
            self.pause()
        else:
            self.train()

    def close(self) -> None:
        self.pause()
        self.runner.close()

    def _job_on(self, project: Project, epochs: int | None) -> Job | None:
        if found := problem(project):
            self.refused.emit(found.message)
            return None
        return Job(project, epochs)

    def _work_on(self, job: Job | None) -> None:
        self._job = job
        self.runner.work_on(job)
        if job:
            self._timer.start()
        else:
            self._timer.stop()

    def _collect(self) -> None:
        news = self.runner.news
        if news is None or news is self._news or news.job is not self._job:
            return
        if self._queue is not None:  # the project must stay as the slow edit found it
            return
        self._news = news
        if news.project:
            if self.project.run is news.job.project.run:
                self.said.emit("")  # why the last run stopped, or what was being chosen, is past
            if news.project.run is not self.project.run:
                self._show(
                    replace(self.project, weights=news.project.weights, run=news.project.run)
                )
        if news.refit:
            from neuropad.engine.project.refit import with_refit  # start-up can skip it

            self._show(with_refit(self.project, news.refit))
        elif news.words:
            self.said.emit(news.words)
        if not news.finished:
            return
        self.pause()
        if isinstance(news.error, NeuropadError):
            self.refused.emit(str(news.error))
        elif news.error:
            raise news.error
        elif divergence := self.project.run.divergence:
            self.refused.emit(divergence)
        elif stop := self.project.run.stop:
            self.said.emit(f"{stop.message} Results has the verdict.")

    def _settle_on(self, project: Project) -> None:
        self.settled = project
        self._show(project)
        self.edited.emit()

    def _show(self, project: Project) -> None:
        self.view = self.view.following(self.project, project)
        self.project = project
        self.changed.emit()


def _is_large(project: Project) -> bool:
    return len(project.network.neurons) > QUICK_NEURONS or project.data.table.size > QUICK_CELLS


def _file_of(project: Project, path: Path | None) -> tuple[Path | None, object]:
    return path, None if project.data.table.empty else project.data.source


def _trains_alike(old: Project, new: Project) -> bool:
    """True of an edit, such as moving a neuron, that the running job need not hear of."""
    parts = ("network", "data", "settings", "weights", "run")
    return all(getattr(old, part) is getattr(new, part) for part in parts)
