"""Opening and saving, and asking before anything would be lost."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from neuropad.engine.project.project import Project
from neuropad.engine.storage import project_file
from neuropad.gui.dialogs import commands
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.kit.file_dialogs import TABLE_PATTERNS, TABLES, ask_to_open, ask_to_save
from neuropad.gui.kit.widgets import message_box
from neuropad.gui.session.document import Document

RECENT_FILES = 8
PROJECTS = f"Neuropad projects (*{project_file.SUFFIX})"
ANYTHING = f"Projects and tables (*{project_file.SUFFIX} *.json {TABLE_PATTERNS});;All files (*)"


def holds_a_model(path: Path) -> bool:
    return project_file.is_project_file(path) or path.suffix.lower() == ".json"


def recent_files() -> list[Path]:
    return [Path(name) for name in str(theme.preferences().value("recent", "")).splitlines()]


def _note_recent(path: Path) -> None:
    paths = list(dict.fromkeys([path.resolve(), *recent_files()]))[:RECENT_FILES]
    theme.preferences().setValue("recent", "\n".join(map(str, paths)))


def _stamp(path: Path) -> object:
    with suppress(OSError):
        found = path.stat()
        return found.st_mtime_ns, found.st_size, found.st_ino
    return None


class Files:
    def __init__(self, document: Document, window: QWidget) -> None:
        self._document, self._window = document, window
        self._stamps: dict[Path, object] = {}  # each file as this window last read or wrote it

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
        is_project = project_file.is_project_file(path)
        if not holds_a_model(path):
            commands.import_file(self._document, self._window, path)
        elif self.may_discard():
            from neuropad.engine.api.model import (
                load,  # brings the analysis, which start-up can skip
            )

            model = run_with_progress(self._window, f"Opening {path.name}", lambda _: load(path))
            if model:
                self._stamps[path] = _stamp(path)
                self._document.open(model.project, path if is_project else None)
        if path.exists():
            _note_recent(path)

    def save(self) -> bool:
        path = self._document.path
        if path and path in self._stamps and _stamp(path) not in (None, self._stamps[path]):
            box = message_box(
                self._window,
                f"“{path.name}” has been saved from elsewhere since this window opened it.",
            )
            other = box.addButton("Save &as…", QMessageBox.ButtonRole.AcceptRole)
            replace = box.addButton("&Replace it", QMessageBox.ButtonRole.DestructiveRole)
            box.addButton(QMessageBox.StandardButton.Cancel)
            box.setDefaultButton(other)
            box.exec()
            if box.clickedButton() is not replace:
                return box.clickedButton() is other and self.save_as()
        return self._save_to(path) if path else self.save_as()

    def save_as(self) -> bool:
        suggestion = self._document.title + project_file.SUFFIX
        path = ask_to_save(self._window, "Save the project", PROJECTS, suggestion)
        if path and not project_file.is_project_file(path):  # a name with a dot, such as "rate 0.1"
            path = path.with_name(path.name + project_file.SUFFIX)
            if path.exists():
                self._document.refused.emit(f"“{path.name}” exists. Choose it by its full name.")
                return False
        return path is not None and self._save_to(path)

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

    def _save_to(self, path: Path) -> bool:
        document = self._document
        project = document.settle() if document.training else document.work

        def write(_: object) -> bool:
            project_file.save(project, path)
            return True

        if not run_with_progress(self._window, f"Saving {path.name}", write):
            return False
        self._stamps[path] = _stamp(path)
        document.mark_saved(project, path)
        document.said.emit(f"Saved {path.name}")
        _note_recent(path)
        return True
