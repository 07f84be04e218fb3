"""The list of lessons, and the step that the learner is on."""

import re
from collections.abc import Callable
from functools import partial
from html import escape
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QFrame,
    QLabel,
    QProgressBar,
    QPushButton,
    QStackedLayout,
    QWidget,
)

from neuropad.engine.base.errors import FileError
from neuropad.engine.base.progress import Report
from neuropad.engine.lessons.actions import applied
from neuropad.engine.lessons.conditions import without_figures
from neuropad.engine.lessons.format import Lesson
from neuropad.engine.lessons.library import built_in, load_lesson
from neuropad.engine.project.project import Project
from neuropad.gui.docking.panel import Panel
from neuropad.gui.docking.workspace import Workspace
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.kit.file_dialogs import ask_to_open
from neuropad.gui.kit.widgets import Line, button, column, label, row, scroller, set_look
from neuropad.gui.panels.lessons.player import LessonPlayer
from neuropad.gui.session.document import Document

FINISHED = "lessons/finished"


def _finished() -> list[str]:
    return str(theme.preferences().value(FINISHED, "")).split()


class Prose(QLabel):
    """Paragraphs in which **this** is bold, and nothing else is markup."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.RichText)

    def write(self, text: str) -> None:
        marked = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", escape(text.strip()))
        paragraphs = (each.replace("\n", "<br>") for each in marked.split("\n\n"))
        self.setText("".join(f"<p style='line-height: 112%'>{each}</p>" for each in paragraphs))
        self.setVisible(bool(text))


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
        self.setStyleSheet("QPushButton { padding: 0 }")
        policy = self.sizePolicy()
        policy.setHeightForWidth(True)
        policy.setVerticalPolicy(policy.Policy.Minimum)
        self.setSizePolicy(policy)


class LessonPanel(Panel):
    def __init__(
        self, document: Document, workspace: Workspace, spare: Callable[[], Workspace]
    ) -> None:
        """`spare` gives this workspace if it holds no unsaved work, or else a new window's."""
        super().__init__(document)
        self._workspace, self._spare = workspace, spare
        self.player = LessonPlayer(document, workspace)
        self.player.changed.connect(self._show_step)
        self._was_done = False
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
        """Here, or in a new window if this one holds unsaved work."""
        setup = lesson.script.steps[0].setup

        def prepare(report: Report) -> Project:
            for step in lesson.script.steps:
                for name in {*step.panels, step.setup.show, step.show_me.show} - {""}:
                    if name not in self._workspace.places:
                        known = ", ".join(self._workspace.places)
                        raise FileError(f"The lesson asks for a panel “{name}”. Use: {known}.")
            return applied(Project(), setup, lesson, report)

        if project := run_with_progress(self, lesson.script.title, prepare, bool(setup.descend)):
            panel = self._spare().reveal("lesson")
            assert isinstance(panel, LessonPanel)
            panel.player.begin(lesson, project)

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
        self.text, self.task, self.then = Prose(), Prose(), Prose()
        self._box = QFrame()
        self._box.setProperty("look", "notice")
        self._box.setLayout(column(self.task, margin=10))
        self.tick = label("✓ Done", "good")
        self._words = scroller(
            column(self.title, self.text, self._box, self.tick, self.then, None, spacing=10)
        )
        self.back = button("Back", player.back, tip="Do the step before again")
        self.show_me = button("Show me", player.show_me, tip="Have this step done for you")
        self.next = button("Continue", self._go_on, "primary")
        self.leave = button("‹ All lessons", player.end, "link")
        page = QWidget()
        layout = column(row(self.leave, None, self.count), self.name, self.progress, spacing=5)
        layout.addSpacing(6)
        layout.addWidget(self._words, 1)
        layout.addLayout(row(self.back, None, self.show_me, self.next))
        layout.setContentsMargins(10, 0, 10, 8)
        page.setLayout(layout)
        return page

    def _show_step(self) -> None:
        lesson, step, status = self.player.lesson, self.player.step, self.player.status
        self._pages.setCurrentIndex(lesson is not None)
        if not lesson:
            for entry in self.entries:
                if entry.lesson.path.stem in _finished():
                    entry.mark.setText("✓")
                    set_look(entry.mark, "good")
            return
        place, steps = self.player.place, len(lesson.script.steps)
        done = bool(status and status.done)
        self.name.setText(lesson.script.title)
        self.count.setText(f"Step {place + 1} of {steps}" if step else "Finished")
        self.progress.setRange(0, steps)
        self.progress.setValue(place + done)
        self.title.setText(step.title if step else "What you found")
        if status:
            words = (status.text, status.task, status.then)
        elif step:
            words = (without_figures(step.text), without_figures(step.task), "")
        else:
            words = (lesson.script.ending, "", "")
        for prose, text in zip((self.text, self.task, self.then), words, strict=True):
            prose.write(text)
        self._box.setVisible(bool(words[1]))
        self.tick.setVisible(done and bool(step and step.until))
        self.back.setEnabled(place > 0)
        self.show_me.setVisible(bool(step and step.until))
        self.next.setText("Continue" if step else "Next lesson" if self._following() else "Close")
        self.next.setEnabled(done or not step)
        self.next.setToolTip("" if done or not step else "Do the step first, or press Show me")
        if done and not self._was_done:
            QTimer.singleShot(0, self, partial(self._words.ensureWidgetVisible, self.then, 0, 0))
        self._was_done = done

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
