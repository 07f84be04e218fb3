"""The list of lessons, and the step that the learner is on."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QInputDialog,
    QProgressBar,
    QPushButton,
    QStackedLayout,
    QWidget,
)

from neuropad.engine.base.errors import FileError
from neuropad.engine.base.progress import Report
from neuropad.engine.lessons.conditions import without_figures
from neuropad.engine.lessons.course import Course
from neuropad.engine.lessons.format import Actions, Lesson, Step
from neuropad.engine.lessons.library import built_in, for_student, load_lesson
from neuropad.engine.lessons.students import LONGEST_NAME
from neuropad.engine.project.project import Project
from neuropad.gui.docking.panel import Panel
from neuropad.gui.docking.workspace import Workspace
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.kit.file_dialogs import ask_to_open
from neuropad.gui.kit.widgets import Line, button, column, label, row, scroller, set_look
from neuropad.gui.panels.lessons.player import LessonPlayer
from neuropad.gui.panels.lessons.prose import Prose, boxed
from neuropad.gui.panels.lessons.question import QuestionBox, wrapping
from neuropad.gui.session.document import Document

FINISHED = "lessons/finished"
LAYOUT_MS = 30  # for new words to find their height
HAND_IN = "Save the project, and give that file to your teacher. Use **Back** to change a step."


def _finished() -> list[str]:
    return str(theme.preferences().value(FINISHED, "")).split()


class Entry(QPushButton):
    """One lesson in the list."""

    def __init__(self, place: int, lesson: Lesson) -> None:
        super().__init__()
        self.lesson, script = lesson, lesson.script
        self.setProperty("look", "flat")
        self.setAccessibleName(f"Lesson {place}: {script.title}")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.mark = label(str(place), "muted")
        self.mark.setFixedWidth(theme.current().px(22))
        self.mark.setAlignment(Qt.AlignmentFlag.AlignTop)
        words = column(
            Line(script.title, "heading"), label(script.summary, "small", True), spacing=0
        )
        self.setLayout(row(self.mark, words, spacing=0, margin=5))
        wrapping(self)


class LessonPanel(Panel):
    def __init__(
        self,
        document: Document,
        workspace: Workspace,
        spare: Callable[[], Workspace],
        save_as: Callable[[str], object],
    ) -> None:
        """`spare` gives this workspace if it holds no unsaved work, or else a new window's."""
        super().__init__(document)
        self._workspace, self._spare, self._save_as = workspace, spare, save_as
        self.player = LessonPlayer(document, workspace)
        self.player.changed.connect(self._show_step)
        self._stage: object = None
        close = button("×", self._put_away, "flat", "Close the lessons")
        close.setAccessibleName("Close the lessons")
        self.tools.setLayout(row(close))
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._make_list())
        self._pages.addWidget(self._make_step())
        self._show_step()

    def refresh(self, project: Project) -> None:
        """The player tells the panel when its words change."""

    def start(self, lesson: Lesson) -> None:
        """Here, or in a new window if this one holds unsaved work other than this homework."""
        project, script = self.document.work, lesson.script
        is_begun = bool(
            script.homework and project.handin and project.handin.lesson == script.title
        )
        student = self._ask_for_name(lesson) if script.homework and not is_begun else ""
        if student is None:
            return

        def prepare(report: Report) -> Course:
            for step in script.steps:
                for name in {*step.panels, step.setup.show, step.show_me.show} - {""}:
                    if name not in self._workspace.places:
                        known = ", ".join(self._workspace.places)
                        raise FileError(f"The lesson asks for a panel “{name}”. Use: {known}.")
            if is_begun:
                return Course.resumed(lesson, project, report)
            return Course.begun(for_student(lesson, student) if student else lesson, report)

        kernels = is_begun or bool(script.steps[0].setup.descend)
        if course := run_with_progress(self, script.title, prepare, kernels):
            panel = self if is_begun else self._spare().reveal("lesson")
            assert isinstance(panel, LessonPanel)
            panel.player.begin(course)

    def _ask_for_name(self, lesson: Lesson) -> str | None:
        words = (
            "Type your full name. Your numbers are drawn from it, and your teacher will see it.\n"
            "To go on with saved homework, cancel, and open its project first."
        )
        while True:
            name, is_given = QInputDialog.getText(self, "Homework", words)
            if not is_given or name.strip():
                return " ".join(name.split())[:LONGEST_NAME] if is_given else None

    def open_file(self, path: Path | None = None) -> None:
        path = path or ask_to_open(self, "Open a lesson", "Lessons (*.toml)")
        if path and (lesson := run_with_progress(self, path.name, lambda _: load_lesson(path))):
            self.start(lesson)

    def _make_list(self) -> QWidget:
        self.entries = [Entry(place, lesson) for place, lesson in enumerate(built_in(), 1)]
        for entry in self.entries:
            entry.clicked.connect(partial(self._start_entry, entry))
        own = button("Open a lesson file…", self.open_file, "link", "A lesson that a teacher wrote")
        return scroller(column(*self.entries, row(own, margin=5), None, spacing=0, margin=4))

    def _start_entry(self, entry: Entry) -> None:
        self.start(entry.lesson)

    def _make_step(self) -> QWidget:
        player = self.player
        self.name, self.count = Line(look="muted"), label(look="small")
        self.progress = QProgressBar()
        self.title = label(look="title", wrap=True)
        self.text, self.task, self.then, self.trouble = Prose(), Prose(), Prose(), Prose()
        self.question = QuestionBox()
        self.question.answered.connect(player.answer)
        self._box = boxed(self.task)
        self.tick = label("✓ Done", "good")
        set_look(self.trouble, "danger")
        self.again = button("Start this step again", player.start_again, tip="Undo can reverse it")
        self.hand_in = button("Save to hand in…", self._hand_in, "primary")
        parts = (self.title, self.text, self.question, self._box, self.tick, self.then)
        self._words = scroller(column(*parts, None, spacing=10))
        self.back = button("Back", player.back, tip="Go to the step before")
        self.show_me = button("Show me", player.show_me, tip="Have this step done for you")
        self.skip = button("Skip", partial(player.next, True), tip="Go on, with this step not done")
        self.next = button("Continue", self._go_on, "primary")
        self.leave = button("‹ All lessons", player.end, "link")
        page = QWidget()
        layout = column(row(self.leave, None, self.count), self.name, self.progress, spacing=5)
        layout.addSpacing(6)
        layout.addWidget(self._words, 1)
        for part in (self.trouble, self.again, self.hand_in):  # never scrolled out of sight
            layout.addWidget(part)
        layout.addLayout(row(self.back, None, self.show_me, self.skip, self.next))
        layout.setContentsMargins(10, 0, 10, 8)
        page.setLayout(layout)
        return page

    def _show_step(self) -> None:
        course, step, status = self.player.course, self.player.step, self.player.status
        self._pages.setCurrentIndex(course is not None)
        if not course:
            for entry in self.entries:
                if entry.lesson.path.stem in _finished():
                    entry.mark.setText("✓")
                    set_look(entry.mark, "good")
            return
        lesson, is_homework = course.visit.lesson, course.is_homework
        place, steps = self.player.place, len(lesson.script.steps)
        done = bool(status and status.done)
        self.name.setText(" · ".join(filter(None, [lesson.script.title, lesson.student])))
        self.count.setText(f"Step {place + 1} of {steps}" if step else "Finished")
        self.progress.setRange(0, steps)
        self.progress.setValue(place + done)
        self.title.setText(
            step.title if step else "Hand it in" if is_homework else "What you found"
        )
        if not status:
            self._show_words(*self._first_words(lesson, step))
            self.question.clear()
        elif question := status.question:
            self.question.show_question(question, course.answer, is_homework)
            self.question.setVisible(not status.is_strayed)
            is_due = question.is_accepted or is_homework
            self._show_words(status.text, status.task if is_due else "", status.then)
        else:
            self._show_words(status.text, status.task, status.then)
        self.trouble.write(status.trouble if status else "")
        self.again.setVisible(bool(status and status.trouble))
        self.tick.setVisible(done and bool(step and step.until))
        self.back.setEnabled(place > 0)
        has_work = bool(step and (step.until or step.question))
        can_show = bool(step and not is_homework and (step.show_me != Actions() or not step.until))
        self.show_me.setVisible(has_work and can_show)
        self.skip.setVisible(has_work and not can_show and not done)
        self.hand_in.setVisible(is_homework and not step)
        self.next.setText("Continue" if step else "Next lesson" if self._following() else "Close")
        self.next.setEnabled(done or not step)
        set_look(self.next, "" if is_homework and not step else "primary")
        other = "Show me" if can_show else "Skip"
        self.next.setToolTip("" if done or not step else f"Do the step first, or press {other}")
        stage = (done, status and status.question)
        if stage != self._stage and (done or course.answer):
            QTimer.singleShot(LAYOUT_MS, self, self._show_the_end)
        self._stage = stage

    def _first_words(self, lesson: Lesson, step: Step | None) -> tuple[str, str, str]:
        if step:
            return (
                without_figures(step.text),
                "" if step.question else without_figures(step.task),
                "",
            )
        return lesson.script.ending, HAND_IN * lesson.script.homework, ""

    def _show_words(self, text: str, task: str, then: str) -> None:
        for prose, words in ((self.text, text), (self.task, task), (self.then, then)):
            prose.write(words)
        self._box.setVisible(bool(task))

    def _show_the_end(self) -> None:
        bar = self._words.verticalScrollBar()
        bar.setValue(bar.maximum())

    def _hand_in(self) -> None:
        if lesson := self.player.lesson:
            self._save_as(re.sub(r"[^\w .-]", "", f"{lesson.student} - {lesson.script.title}"))

    def _following(self) -> Lesson | None:
        return next((b for a, b in pairwise(built_in()) if a is self.player.lesson), None)

    def _go_on(self) -> None:
        player = self.player
        if player.step:
            player.next()
            self._words.verticalScrollBar().setValue(0)
            if not player.step and player.lesson and player.lesson in built_in():
                names = {*_finished(), player.lesson.path.stem}
                theme.preferences().setValue(FINISHED, " ".join(sorted(names)))
        elif following := self._following():
            self.start(following)
        else:
            player.end()

    def _put_away(self) -> None:
        self._workspace.offer(self._workspace.offered - {"lesson"})
