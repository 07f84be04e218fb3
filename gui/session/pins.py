"""The runs pinned beside the present one. Loss draws their curves, Landscape their paths."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal

from neuropad.engine.base.formatting import layer_sizes
from neuropad.engine.evaluation.health import hyperparameters_of
from neuropad.engine.project.project import Project
from neuropad.engine.search.comparison import NamedRun, method_name
from neuropad.engine.settings.declarations import DECLARATIONS
from neuropad.engine.training.auto_settings import usual_loss
from neuropad.gui.jobs.refresher import Same
from neuropad.gui.session.document import Document

MAX_PINNED = 6  # by hand; a comparison's runs are extra
# For light and dark, and unlike the colours of the present run, test rows and the selection.
INKS = ("#3b7fe0", "#d6457f", "#c9a100", "#1fb4c4", "#b5602c", "#7f9a2a", "#8c8c8c")


@dataclass(frozen=True)
class Pin:
    name: str
    project: Project
    colour: str

    def repeats(self, project: Project) -> bool:
        """Whether that is this very run, which then need not be drawn twice."""
        ours = self.project
        return ours.run.epoch == project.run.epoch and np.array_equal(ours.weights, project.weights)


class Pins(QObject):
    changed = Signal()
    compared = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._task = document, _task_of(document.project)
        self._by_hand: list[Project] = []
        self._compared: Sequence[NamedRun] = ()
        self._runs: tuple[Pin, ...] = ()
        self._named_for: object = None
        document.changed.connect(self._follow_task)

    @classmethod
    def of(cls, document: Document) -> "Pins":
        return document.findChild(cls) or cls(document)

    @property
    def runs(self) -> tuple[Pin, ...]:
        """Their names depend on the present run too, but are not worked out for each frame."""
        work = self._document.work
        facts = (
            self._by_hand,
            self._compared,
            Same(work.network),
            work.settings,
            work.run.hyperparameters,
        )
        if facts != self._named_for:
            names = _names(self._by_hand, work) if self._by_hand else []
            runs = enumerate([*map(NamedRun, names, self._by_hand), *self._compared])
            self._runs = tuple(Pin(run.name, run.project, INKS[k % len(INKS)]) for k, run in runs)
            self._named_for = facts
        return self._runs

    def holds(self, project: Project) -> bool:
        return any(each.run.history is project.run.history for each in self._by_hand)

    def pin(self, project: Project) -> None:
        self._by_hand = [*self._by_hand, project][-MAX_PINNED:]
        self.changed.emit()

    def show_comparison(self, runs: Sequence[NamedRun]) -> None:
        """In place of the last one."""
        self._compared = runs
        self.changed.emit()
        self.compared.emit()

    def clear(self) -> None:
        self._by_hand, self._compared = [], ()
        self.changed.emit()

    def _follow_task(self) -> None:
        """Losses on another table, or for another target, cannot be compared."""
        if (task := _task_of(self._document.project)) != self._task:
            self._task = task
            self.clear()


def _task_of(project: Project) -> object:
    return project.data.name, project.data.task


def _names(pinned: Sequence[Project], present: Project) -> list[str]:
    """Only what tells them from each other and from the present run, or else their shapes."""
    shapes, *others = zip(*map(_facts, [*pinned, present]), strict=True)
    telling = [facts for facts in (shapes, *others) if len(set(facts) - {""}) > 1]
    names = [
        ", ".join(filter(None, facts)) or shape
        for shape, *facts in zip(shapes, *telling, strict=True)
    ][:-1]
    return [
        f"{name} ({names[: place + 1].count(name)})" if name in names[:place] else name
        for place, name in enumerate(names)
    ]


def _facts(project: Project) -> tuple[str, ...]:
    network, settings = project.network, hyperparameters_of(project)
    sources, targets = network.ends[: len(network.connections)].T
    skips = bool((network.depths[targets] - network.depths[sources] > 1).any())
    return (
        layer_sizes(network.layers) + " + skips" * skips,
        " + ".join(sorted({neuron.activation.label for neuron in network.hidden})),
        method_name(settings),
        DECLARATIONS["loss"].choices[settings.loss or usual_loss(network)].lower(),
        DECLARATIONS["reduction"].choices[settings.reduction].lower(),
    )
