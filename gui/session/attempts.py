"""The attempts of the open project. They stand apart from undo, which would otherwise lose them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from weakref import WeakSet

from PySide6.QtCore import QObject, Signal

from neuropad.engine.editing.attempts import (
    Attempts,
    added,
    is_of,
    overlaid,
    without_overlays,
)
from neuropad.engine.project.attempt import Attempt
from neuropad.engine.project.project import Project
from neuropad.engine.training.run import Run
from neuropad.gui.jobs.background import Latest

if TYPE_CHECKING:
    from neuropad.gui.session.document import Document

# For light and dark, and unlike the colours of the present run, test rows and the selection.
COLOURS = ("#3b7fe0", "#d6457f", "#c9a100", "#1fb4c4", "#b5602c", "#7f9a2a", "#8c8c8c")


@dataclass(frozen=True)
class Overlay:
    """An attempt drawn beside the present run: on Loss its curves, on Landscape its path."""

    attempt: Attempt[Project]
    colour: str

    @property
    def name(self) -> str:
        return self.attempt.name

    @property
    def project(self) -> Project:
        return self.attempt.project

    def repeats(self, project: Project) -> bool:
        """Whether that is this very run, which then need not be drawn twice."""
        tested, other = replace(self.attempt, project=self.project.tested), project.tested
        return tested.project.run.epoch == other.run.epoch and is_of(tested, other)


class AttemptList(QObject):
    changed = Signal()
    compared = Signal()

    def __init__(self, document: "Document") -> None:
        super().__init__(document)
        self._document = document
        self._scorer = Latest(self, self._scored, lambda _: self._scored(None))
        self._start()
        document.opened.connect(self._start)
        document.changed.connect(self._follow)

    @property
    def kept(self) -> Attempts:
        return self._of_table.get(self._document.project.data.source, ())

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    @property
    def overlays(self) -> tuple[Overlay, ...]:
        """Losses for another target cannot be compared."""
        task = self._document.project.data.task
        return tuple(
            Overlay(each, COLOURS[each.ink % len(COLOURS)])
            for each in self.kept
            if each.ink is not None and each.project.data.task == task
        )

    def joined(self, project: Project) -> Project:
        """As it is saved."""
        return replace(project, attempts=self._of_table.get(project.data.source, ()))

    def keep(self, project: Project, name: str = "") -> None:
        """Score it off the UI thread, and list it. One with a `name` is the user's own choice."""
        self._met.add(project.run)
        self._waiting.append((project, name))
        if len(self._waiting) == 1:
            self._score_next()

    def change(self, change: Callable[[Attempts], Attempts]) -> None:
        """As the user asks, so that there is something to save."""
        if (attempts := change(self.kept)) != self.kept:
            self._of_table[self._document.project.data.source] = attempts
            self._document.mark_unsaved()
            self.changed.emit()

    def show_comparison(self, compared: Sequence[Attempt[Project]]) -> None:
        """Overlaid in place of any others."""
        attempts = without_overlays(self.kept)
        for each in compared:
            attempts = added(attempts, each)
            attempts = overlaid(
                attempts, next(a.name for a in attempts if a.project is each.project)
            )
        self.change(lambda _: attempts)
        self.compared.emit()

    def _start(self) -> None:
        project = self._document.project
        self._scorer.cancel()
        self._of_table = {project.data.source: project.attempts}
        self._waiting: list[tuple[Project, str]] = []
        self._met: WeakSet[Run] = WeakSet()
        self._data, self._was_training = project.data, False
        if project.run.epoch and not any(is_of(each, project) for each in project.attempts):
            self.keep(project)
        self._met.add(project.run)
        self.changed.emit()

    def _follow(self) -> None:
        """Each run is kept when it ends or is paused."""
        document, project, before = self._document, self._document.project, self._data
        if project.data.source not in self._of_table:  # they go along with the weights
            is_carried = project.has_learned and project.data.task == before.task
            self._of_table[project.data.source] = self._of_table[before.source] * is_carried
        has_ended = self._was_training or project.run.stop is not None
        self._data, self._was_training = project.data, document.training
        if document.training or project is not document.settled or project.run in self._met:
            return
        if has_ended and project.run.epoch and not project.run.divergence:
            self.keep(project)

    def _score_next(self) -> None:
        project, name = self._waiting[0]
        earlier = self._of_table.get(project.data.source, ())

        def score(_: object) -> tuple[Project, Attempt[Project]]:
            from neuropad.engine.search.keeping import attempt_of  # too slow for the UI thread

            return project, attempt_of(project, earlier, name)

        self._scorer.request(score)

    def _scored(self, found: tuple[Project, Attempt[Project]] | None) -> None:
        if not self._waiting or (found and found[0] is not self._waiting[0][0]):
            return  # another project was opened meanwhile
        project, name = self._waiting.pop(0)
        if found:
            source = project.data.source
            self._of_table[source] = added(self._of_table.get(source, ()), found[1])
            if name:
                self._document.mark_unsaved()
            self.changed.emit()
        if self._waiting:
            self._score_next()
