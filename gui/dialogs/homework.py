"""For a teacher: making the students' copy of homework, and the table of marks."""

from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QFileDialog, QTableWidget, QTableWidgetItem, QWidget

from neuropad.engine.base.formatting import counted, listed, shortened
from neuropad.engine.lessons.format import Lesson
from neuropad.engine.lessons.handout import require_homework, save_handout
from neuropad.engine.lessons.library import load_lesson
from neuropad.engine.lessons.marking import DONE, WRONG, marked, save_marks
from neuropad.engine.storage import SUFFIX
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.kit.file_dialogs import ask_to_open, ask_to_save
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import button, column, label, row, tell

WIDEST_COLUMN, GAP = 220, 16


def hand_out(parent: QWidget) -> None:
    if not (lesson := _ask_for_homework(parent)):
        return
    suggestion = f"{lesson.path.stem} for students.toml"
    if not (path := ask_to_save(parent, "Save the students’ copy", "Lessons (*.toml)", suggestion)):
        return
    if files := run_with_progress(parent, path.name, lambda _: save_handout(lesson, path)):
        names = listed(f"“{each.name}”" for each in files)
        tell(parent, f"Give your students {names}. Keep “{lesson.path.name}” to mark with.")


def mark_homework(parent: QWidget) -> None:
    if not (lesson := _ask_for_homework(parent)):
        return
    kinds = f"Neuropad projects (*{SUFFIX});;All files (*)"
    title, folder = "Choose the projects that were handed in", str(lesson.path.parent)
    if names := QFileDialog.getOpenFileNames(parent, title, folder, kinds)[0]:
        job = partial(marked, lesson, [*map(Path, names)])
        if (table := run_with_progress(parent, "Marking", job, kernels=True)) is not None:
            MarksDialog(parent, lesson, table).open()


def _ask_for_homework(parent: QWidget) -> Lesson | None:
    def read(path: Path, _: object) -> Lesson:
        require_homework(lesson := load_lesson(path))
        return lesson

    path = ask_to_open(parent, "Choose your homework file, with its answers", "Lessons (*.toml)")
    return run_with_progress(parent, path.name, partial(read, path)) if path else None


class MarksDialog(QDialog):
    def __init__(self, parent: QWidget, lesson: Lesson, table: pd.DataFrame) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Marks")
        self._table, self._suggestion = table, f"{lesson.path.stem} marks.csv"
        self.view = _view_of(table)
        title = label(shortened(lesson.script.title, 100), "title", wrap=True)
        self.words = label(
            f"{counted(len(table), 'file')}. Each mark was worked out again from the projects and "
            "the answers. Point at a cell to read all of it.",
            "muted",
            wrap=True,
        )
        foot = row(None, button("Save as CSV…", self._save), button("Close", self.accept))
        self.setLayout(column(title, self.words, self.view, foot, spacing=10, margin=16))
        self.resize(parent.width() * 9 // 10, parent.height() * 2 // 3)

    def _save(self) -> None:
        def write(path: Path, _: object) -> bool:
            save_marks(self._table, path)
            return True

        path = ask_to_save(self, "Save the marks", "Tables (*.csv)", self._suggestion)
        if path and run_with_progress(self, path.name, partial(write, path)):
            self.words.setText(f"Saved {path.name}.")


def _view_of(table: pd.DataFrame) -> QTableWidget:
    colours, view = theme.current(), QTableWidget(*table.shape)
    view.setAccessibleName("Marks")
    view.setEditTriggers(view.EditTrigger.NoEditTriggers)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.verticalHeader().hide()
    inks = {DONE: colours.good, WRONG: colours.danger}
    for place, name in enumerate(table.columns):
        view.setHorizontalHeaderItem(place, _item(name))
        for line, cell in enumerate(table[name]):
            view.setItem(line, place, item := _item(str(cell)))
            if name[0].isdigit():  # a step
                item.setForeground(QColor(inks.get(cell, colours.muted)))
        view.resizeColumnToContents(place)
        if name != "note":
            width = view.columnWidth(place) + colours.px(GAP)
            view.setColumnWidth(place, min(width, colours.px(WIDEST_COLUMN)))
    header = view.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    header.setTextElideMode(Qt.TextElideMode.ElideRight)
    header.setStretchLastSection(True)
    return view


def _item(text: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setToolTip(rich(text) if text else "")
    return item
