"""Opening and saving, and asking before anything would be lost."""

from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from neuropad.engine.base.atomic import file_stamp, is_read_only
from neuropad.engine.importing import MODEL_SUFFIXES
from neuropad.engine.project.project import Project
from neuropad.engine.storage import SUFFIX, is_project_file
from neuropad.gui.dialogs import commands
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit.file_dialogs import (
    TABLE_PATTERNS,
    TABLES,
    ask_to_open,
    ask_to_save,
    note_recent,
    recent,
)
from neuropad.gui.kit.widgets import message_box
from neuropad.gui.session.document import Document

RECENT_FILES = 8
PROJECTS = f"Neuropad projects (*{SUFFIX})"
ANYTHING = f"Projects and tables (*{SUFFIX} *.json *.onnx {TABLE_PATTERNS});;All files (*)"


def holds_a_model(path: Path) -> bool:
    return is_project_file(path) or path.suffix.lower() in MODEL_SUFFIXES


def recent_files() -> list[Path]:
    return recent("recent")


def _note_recent(path: Path) -> None:
    note_recent("recent", path.resolve(), RECENT_FILES)


class Files:
    def __init__(self, document: Document, window: QWidget) -> None:
        self._document, self._window = document, window

    def start(self, project: Project) -> None:
        if self.may_discard():
            self._document.open(project)

    def choose(self, title: str = "Open", kinds: str = ANYTHING) -> None:
        if path := ask_to_open(self._window, title, kinds):
            self.open(path)

    def choose_table(self) -> None:
        self.choose("Open a table", TABLES)

    def open(self, path: Path) -> None:
        """A project or exported model takes the open one's place; a table is brought into it."""
        is_project = is_project_file(path)
        if not holds_a_model(path):
            commands.import_file(self._document, self._window, path)
        elif path.suffix.lower() == ".onnx":
            from neuropad.gui.dialogs.onnx_import import await_table, opened_onnx  # not at start-up

            project = opened_onnx(self._document.project.data, self._window, path)
            if project and self.may_discard():
                self._document.open(project)
                await_table(self._document, self._window, path)
        elif self.may_discard():
            from neuropad.engine.api.model import (
                load,  # brings the analysis, which start-up can skip
            )

            stamp = file_stamp(path)
            model = run_with_progress(self._window, f"Opening {path.name}", lambda _: load(path))
            if model:
                self._document.open(model.project, path if is_project else None, stamp=stamp)
        if path.exists():
            _note_recent(path)

    def save(self) -> bool:
        path = self._document.path
        if path is None:
            return self.save_as()
        if is_read_only(path):
            return self._ask_where(path, "is read-only. Save your work under another name.", False)
        if file_stamp(path) not in ("", self._document.stamp):
            trouble = "has been saved from elsewhere since this work was opened."
            return self._ask_where(path, f"{trouble} Replacing it would lose those changes.", True)
        return self._save_to(path)

    def save_as(self, title: str = "") -> bool:
        named = Path((title or self._document.title) + SUFFIX)
        return self._save_as(self._document.path.absolute() if self._document.path else named)

    def may_discard(self) -> bool:
        """Offer to save unsaved work. False if the user would rather keep it open."""
        if not self._document.has_unsaved_work:
            return True
        self._document.pause()
        choice = QMessageBox.StandardButton
        box = message_box(self._window, f"Save your changes to “{self._document.title}”?")
        box.setStandardButtons(choice.Save | choice.Discard | choice.Cancel)
        box.button(choice.Discard).setText("&Don’t save")
        box.setDefaultButton(choice.Save)
        answer = box.exec()
        return answer == choice.Discard or (answer == choice.Save and self.save())

    def _save_as(self, suggestion: Path) -> bool:
        path = ask_to_save(self._window, "Save the project", PROJECTS, str(suggestion))
        if path and not is_project_file(path):  # a name with a dot, such as "rate 0.1"
            path = path.with_name(path.name + SUFFIX)
            if path.exists():
                self._document.refused.emit(f"“{path.name}” exists. Choose it by its full name.")
                return False
        return path is not None and self._save_to(path)

    def _ask_where(self, path: Path, trouble: str, may_replace: bool) -> bool:
        box = message_box(self._window, f"“{path.name}” {trouble}")
        other = box.addButton("Save &as…", QMessageBox.ButtonRole.AcceptRole)
        if may_replace:
            box.addButton("&Replace it", QMessageBox.ButtonRole.DestructiveRole)
        cancel = box.addButton(QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(other)
        box.exec()
        if box.clickedButton() is other:
            return self._save_as(path.absolute().with_stem(f"{path.stem} copy"))
        return box.clickedButton() not in (cancel, None) and self._save_to(path)

    def _save_to(self, path: Path) -> bool:
        from neuropad.engine.storage import project_file  # loaded once the window is up

        document = self._document
        project = document.settle() if document.training else document.work
        whole = document.attempts.joined(project)

        def write(_: object) -> bool:
            project_file.save(whole, path)
            return True

        if not run_with_progress(self._window, f"Saving {path.name}", write):
            return False
        document.mark_saved(project, path)
        document.said.emit(f"Saved {path.name}")
        _note_recent(path)
        return True
