"""A lesson under way: it sets up each step, points, watches the learner and shows how."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial

import msgspec
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.editing.undo import UndoStack
from neuropad.engine.lessons.actions import table_file, table_titles
from neuropad.engine.lessons.course import Course
from neuropad.engine.lessons.format import Actions, Lesson, Step
from neuropad.engine.lessons.measures import Scene
from neuropad.engine.lessons.names import neuron_named
from neuropad.engine.lessons.visit import Status
from neuropad.engine.project.project import Project
from neuropad.gui.dialogs.import_table import import_file
from neuropad.gui.docking.workspace import Arrangement, Workspace
from neuropad.gui.jobs.background import Latest, run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.panels.lessons.pointer import Controls
from neuropad.gui.session.document import Document

TICK_MS = 100
PATIENCE_MS = 3_000  # for a control to appear
TYPED_ROW = -1  # in Step through, which is none of the table's
INSPECTOR_HEIGHT = 215


class LessonPlayer(QObject):
    changed = Signal()

    def __init__(self, document: Document, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.document, self.workspace = document, workspace
        self.controls = Controls(workspace)
        self.course: Course | None = None
        self.status: Status | None = None
        self._usual: Arrangement | None = None
        self._found: dict[int, dict[str, bool | str]] = {}  # the controls as each step found them
        self._turn = object()  # a judgement made for an earlier one is dropped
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
    def lesson(self) -> Lesson | None:
        return self.course.visit.lesson if self.course else None

    @property
    def place(self) -> int:
        """One past the last step is the ending."""
        return self.course.visit.place if self.course else 0

    @property
    def step(self) -> Step | None:
        return self.course.visit.step if self.course else None

    @property
    def settled(self) -> bool:
        """Whether `status` describes what is on screen."""
        return not self._pending and not self._worker.busy and self._judged == self._facts()

    def begin(self, course: Course) -> None:
        """Its project takes the open one's place, unless it goes on with the open homework."""
        if course.project is None:
            self.end()
        else:
            self.document.open(course.project, saved=not course.is_homework)
        self.course, self._usual, self._found = course, self.workspace.arrangement(), {}
        self.controls.borrow("pace")
        self._enter()

    def end(self) -> None:
        usual, self._usual, self.course = self._usual, None, None
        self._enter()
        if usual:
            self.controls.give_back()
            self.workspace.restore(usual)

    def next(self, skip: bool = False) -> None:
        """The step is judged once more, as it is left: training may have moved on."""
        if not (self.course and self.step):
            return
        self.document.pause()
        job = partial(self.course.onward, self._scene(), skip)
        if course := run_with_progress(self.workspace, "Continue", job, kernels=True):
            self._move(course, "Go on a step")

    def back(self) -> None:
        if self.course:
            self.document.pause()
            self._move(self.course.back(self.document.project), "Go back a step")

    def start_again(self) -> None:
        """The way back for a learner who has strayed. Their answer is kept."""
        if self.course:
            self.document.pause()
            self._move(self.course.again(), "Start the step again")

    def answer(self, answer: str) -> None:
        if not self.course or answer == self.course.answer:
            return
        self.course = course = self.course.answering(answer)
        if course.is_homework:
            self.document.edit("Answer", course.stamped)
        self._notice()

    def show_me(self) -> None:
        """From where the step began, so that it works whatever has been tried since."""
        course, step = self.course, self.step
        if not (course and step):
            return
        self.document.pause()
        job = partial(course.shown, self.document.project)
        if shown := run_with_progress(self.workspace, "Show me", job, kernels=True):
            self._move(shown, "Show me", step.show_me)

    def _is_play(self, project: Project) -> bool:
        return bool(self.lesson and project.data.name in table_titles(self.lesson))

    def _move(self, course: Course, label: str, then: Actions | None = None) -> None:
        project, is_same_step = course.project, course.visit.place == self.place
        is_play = not course.is_homework
        if project and not self.document.edit(label, lambda _: project, play=is_play):
            return
        if course.is_homework and not is_same_step:
            self.document.undo_stack = UndoStack()  # or Undo would take away a step's record
        self.course = course
        self._enter(then)

    def _enter(self, then: Actions | None = None) -> None:
        self.status, self._turn = None, object()
        self._pending.clear()
        self.controls.presses.clear()
        self.controls.point_at(())
        if isinstance(notice := self.controls.find("notice"), QWidget):
            notice.hide()  # it was about the step before, and may cover this one's control
        course, step = self.course, self.step
        # Homework, and what is made after the last step, is the learner's own and worth saving.
        self.document.is_play = (
            self._is_play if course and step and not course.is_homework else None
        )
        if course and step:
            found = self._found.get(self.place, {})
            self._pending += [partial(self.controls.set, *each) for each in found.items()]
            setup = course.visit.setup
            self._perform(msgspec.structs.replace(setup, open="") if then else setup)
            if then:
                self._perform(then)
        self.changed.emit()

    def _arrange(self) -> None:
        assert self.course
        panels = self.course.visit.panels
        self.workspace.show_only([*panels, "lesson"])
        if "inspector" in panels:
            self.workspace.make_room(theme.current().px(INSPECTOR_HEIGHT))

    def _perform(self, actions: Actions) -> None:
        """The actions on the window. Each waits its turn, so that the panels have caught up."""
        document, controls, lesson = self.document, self.controls, self.lesson
        assert lesson
        self._pending += [partial(controls.set, *each) for each in actions.controls.items()]
        if actions.row:  # in the place of a typed one
            self._pending.append(partial(controls.leave_typed_row, actions.row))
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
        if actions.map_layer is not None:
            last = max(len(self.document.project.network.layers) - 1, 0)
            view = replace(view, mapped=True, layer=min(actions.map_layer, last), neuron_axes=())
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
        elif self.course and self.step:
            self.course = self.course.following(self.document.project)
            if not self._timer.isActive():
                self._timer.start()
            if not self.document.training:
                self._judge()

    def _tick(self) -> None:
        """It never rests during a step, because no signal tells of a control."""
        if self._pending:
            turn, action = self._turn, self._pending.popleft()
            self._waited += TICK_MS
            if action() is False and self._waited < PATIENCE_MS and turn is self._turn:
                self._pending.appendleft(action)
        step, status = self.step, self.status
        is_asking = status and status.question and not status.question.is_accepted
        is_to_do = step and status and not (status.done or status.trouble or is_asking)
        self.controls.point_at(step.point_at if step and is_to_do else ())
        self._judge()
        if not step:
            self._timer.stop()

    def _facts(self) -> tuple[object, ...]:
        answer = self.course.answer if self.course else ""
        scene = self._scene()
        return self._turn, answer, *(getattr(scene, each.name) for each in fields(scene))

    def _scene(self) -> Scene:
        figures = self.lesson.script.figures.values() if self.lesson else ()
        read = {f.of: self.controls.read(f.of) for f in figures if f.measure == "control"}
        view = self.document.view
        row = TYPED_ROW if self.controls.read("row to follow") == "Typed" else view.row
        project = self.document.project
        layer = max(len(project.network.layers) - 2, 0) if view.layer is None else view.layer
        shown = layer if view.shows_map(project) and not view.neuron_axes else None
        return Scene(project, view.neurons, row, view.held, read, view.original_units, shown)

    def _judge(self) -> None:
        course = self.course
        if not (course and self.step) or self._pending or (facts := self._facts()) == self._judged:
            return
        self._judged, turn, scene = facts, self._turn, self._scene()
        found = self._found.setdefault(self.place, {})
        for name in scene.controls:
            if (setting := self.controls.setting(name)) is not None:
                found.setdefault(name, setting)
        self._worker.request(lambda _: (turn, course.status(scene)))

    def _receive(self, result: tuple[object, Status]) -> None:
        turn, status = result
        if turn is self._turn and status != self.status:
            self.status = status
            self.changed.emit()
