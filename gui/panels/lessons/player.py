"""A lesson under way: it sets up each step, points, watches the learner and shows how."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.lessons.actions import applied, table_file, table_titles
from neuropad.engine.lessons.conditions import Figures, Status
from neuropad.engine.lessons.format import Actions, Lesson, Step
from neuropad.engine.lessons.measures import Scene, Value
from neuropad.engine.lessons.names import neuron_named
from neuropad.engine.project.project import Project
from neuropad.gui.dialogs.import_table import import_file
from neuropad.gui.docking.workspace import Arrangement, Workspace
from neuropad.gui.jobs.background import Latest, run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.panels.lessons.pointer import Controls
from neuropad.gui.session.document import Document

TICK_MS = 100
PATIENCE_MS = 3_000  # for a control to appear
USUAL_PANELS = ("network", "loss", "inspector", "surface")
INSPECTOR_HEIGHT = 215


class LessonPlayer(QObject):
    changed = Signal()

    def __init__(self, document: Document, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.document, self.workspace = document, workspace
        self.controls = Controls(workspace)
        self.lesson: Lesson | None = None
        self.place = 0  # one past the last step is the ending
        self.status: Status | None = None
        self._usual: Arrangement | None = None
        self._began: dict[int, Project] = {}  # the project as each step found it
        self._remembered: dict[str, Value] = {}
        self._visit = object()
        self._judged: tuple[object, ...] = ()
        self._pending: deque[Callable[[], object]] = deque()
        self._waited = 0
        self._worker = Latest(self, self._receive)
        self._timer = QTimer(self, interval=TICK_MS)
        self._timer.timeout.connect(self._tick)
        document.changed.connect(self._notice)
        document.opened.connect(self.end)
        workspace.rearranged.connect(self._notice)

    @property
    def step(self) -> Step | None:
        steps = self.lesson.script.steps if self.lesson else ()
        return steps[self.place] if self.place < len(steps) else None

    @property
    def settled(self) -> bool:
        """Whether `status` describes what is on screen."""
        return not self._pending and not self._worker.busy and self._judged == self._facts()

    def begin(self, lesson: Lesson, project: Project) -> None:
        """`project` is what the first step's setup makes. It takes the open one's place."""
        self.document.open(project)
        self.lesson, self._usual = lesson, self.workspace.arrangement()
        self._began, self._remembered = {0: project}, {}
        self.controls.borrow("pace")
        self._enter(0)

    def end(self) -> None:
        usual, self._usual, self.lesson = self._usual, None, None
        self._enter(0)
        if usual:
            self.controls.give_back()
            self.workspace.restore(usual)

    def next(self) -> None:
        if not self.lesson:
            return
        self.document.pause()
        for step in self.lesson.script.steps[self.place + 1 : self.place + 2]:
            if not self._edit(step.title, step.setup, self.document.project):
                return
        self._began[self.place + 1] = self.document.project
        self._enter(self.place + 1)

    def back(self) -> None:
        """To the step before, as it began. The user's own table is left as it is."""
        self.document.pause()
        if self._is_play(self.document.project):
            self.document.edit("Go back a step", lambda _: self._began[self.place - 1], play=True)
        self._enter(self.place - 1)

    def show_me(self) -> None:
        """From where the step began, so that it works whatever has been tried since."""
        self.document.pause()
        project, step = self.document.project, self.step
        start = self._began[self.place] if self._is_play(project) else project
        if step and self._edit("Show me", step.show_me, start):
            self._perform(step.show_me)

    def _is_play(self, project: Project) -> bool:
        return bool(self.lesson and project.data.name in table_titles(self.lesson))

    def _edit(self, label: str, actions: Actions, start: Project) -> bool:
        assert self.lesson
        job = partial(applied, start, actions, self.lesson)
        new = run_with_progress(self.workspace, label, job, kernels=bool(actions.descend))
        return new is not None and self.document.edit(label, lambda _: new, play=True)

    def _enter(self, place: int) -> None:
        self.place, self.status, self._visit = place, None, object()
        self._pending.clear()
        self.controls.presses.clear()
        self.controls.point_at(())
        if isinstance(notice := self.controls.find("notice"), QWidget):
            notice.hide()  # it was about the step before, and may cover this one's control
        # What is made after the last step is the learner's own, and worth asking to save.
        self.document.is_play = self._is_play if self.step else None
        if self.step:
            self._perform(self.step.setup)
        self.changed.emit()

    def _arrange(self) -> None:
        assert self.lesson
        named = [step.panels for step in self.lesson.script.steps[: self.place + 1] if step.panels]
        panels = named[-1] if named else USUAL_PANELS
        self.workspace.show_only([*panels, "lesson"])
        if "inspector" in panels:
            self.workspace.make_room(theme.current().px(INSPECTOR_HEIGHT))

    def _perform(self, actions: Actions) -> None:
        """The actions on the window. Each waits its turn, so that the panels have caught up."""
        document, controls, lesson = self.document, self.controls, self.lesson
        assert lesson
        self._pending += [partial(controls.set, *each) for each in actions.controls.items()]
        if actions.press:
            self._pending.append(partial(controls.press, actions.press))
        if actions.open:
            path = table_file(lesson, actions.open)
            self._pending.append(partial(import_file, document, self.workspace, path))
        if actions.train:
            self._pending.append(document.train)
        # Only now: each of these has the step judged, unless something is still waiting.
        self._arrange()
        self._look(actions)
        if actions.show:
            self.workspace.reveal(actions.show)
        self._waited = 0
        self._timer.start()

    def _look(self, actions: Actions) -> None:
        view = self.document.view
        if actions.table:  # three columns fit in space as they are, where a neuron is a plane
            project = self.document.project
            columns = project.data.encoding.sources(project.network.input_features)
            view = replace(view, mapped=False if len(columns) == 3 else None)
        if actions.original_units is not None:
            view = replace(view, original_units=actions.original_units)
        if actions.select is not None:
            view = replace(view, neurons=frozenset(), connections=frozenset())
            with suppress(NetworkError):  # "" names no neuron, and the learner may have removed it
                chosen = neuron_named(self.document.project.network, actions.select)
                view = replace(view, neurons=frozenset([chosen]))
        if actions.row and actions.row <= len(self.document.project.data.table):
            view = replace(view, row=actions.row - 1)
        self.document.look(**vars(replace(view, held={**view.held, **actions.what_if})))

    def _notice(self) -> None:
        if self.lesson and "lesson" not in self.workspace.offered:
            self.end()
            self.workspace.offer(self.workspace.offered - {"lesson"})
        elif self.step:
            if not self._timer.isActive():
                self._timer.start()
            if not self.document.training:
                self._judge()

    def _tick(self) -> None:
        if self._pending:
            visit, action = self._visit, self._pending.popleft()
            self._waited += TICK_MS
            if action() is False and self._waited < PATIENCE_MS and visit is self._visit:
                self._pending.appendleft(action)
        step, done = self.step, bool(self.status and self.status.done)
        self.controls.point_at(step.point_at if step and not done else ())
        self._judge()
        if not step or (done and not self.document.training and self.settled):
            self._timer.stop()

    def _facts(self) -> tuple[object, ...]:
        view = self.document.view
        # No signal tells of a control, and the timer that looks at them stops once a step is done.
        controls = None if self.status and self.status.done else self._read()
        return self._visit, self.document.project, view.neurons, view.row, view.held, controls

    def _read(self) -> dict[str, Value]:
        figures = self.lesson.script.figures.values() if self.lesson else ()
        return {
            each.of: self.controls.read(each.of) for each in figures if each.measure == "control"
        }

    def _judge(self) -> None:
        step, view = self.step, self.document.view
        if not (self.lesson and step) or self._pending or (facts := self._facts()) == self._judged:
            return
        self._judged, visit = facts, self._visit
        scene = Scene(self.document.project, view.neurons, view.row, view.held, self._read())
        figures = Figures(self.lesson.script, scene, self._remembered)
        self._worker.request(lambda _: (visit, figures.status(step)))

    def _receive(self, result: tuple[object, Status]) -> None:
        visit, status = result
        if visit is not self._visit:
            return
        if self.status and self.status.done and not status.done:
            # Once done, always done: the learner may go on playing.
            status = replace(self.status, text=status.text, task=status.task)
        self.status = status
        self._remembered |= status.remembered
        self.changed.emit()
