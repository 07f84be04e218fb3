"""A month later: reloading the table, and checking the model on rows that it has not met."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from neuropad.engine.base.progress import Report
from neuropad.engine.data.origin import Origin
from neuropad.engine.evaluation.checking import check, check_of_new_rows, with_check
from neuropad.engine.project.check import Check
from neuropad.engine.project.problems import network_problem
from neuropad.engine.project.project import Project
from neuropad.engine.project.reloading import Update, read_again, with_origin
from neuropad.engine.reading import Reading, ReadOptions, read
from neuropad.engine.scoring.doubts import notes_for
from neuropad.gui.dialogs.check import CheckDialog, Offers
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit.file_dialogs import TABLES, ask_to_open, note_recent, recent
from neuropad.gui.session.document import Document

TABLE_FILES, MOST_REMEMBERED = "tables", 200
WAITING = "The new rows are test rows until you press Train."


@dataclass(frozen=True)
class Arrival:
    """A project on a table that has just come."""

    project: Project
    update: Update | None = None  # if it is a later table for the same model
    check: Check | None = None

    @classmethod
    def of(cls, update: Update, project: Project, report: Report) -> "Arrival":
        found = check_of_new_rows(update.project, update.reading.table, report, update.matching)
        return cls(with_check(project, found).prepared(), update, found)

    @classmethod
    def opened(
        cls, old: Project, new: Project, reading: Reading, origin: Origin | None, report: Report
    ) -> "Arrival":
        """By the import dialog."""
        new = with_origin(new, origin)
        if not (new.has_learned and new.data.task == old.data.task and len(old.data.table)):
            return cls(new)
        return cls.of(Update.of(old, reading, new.data.name, origin), new, report)

    def announce(self, document: Document, parent: QWidget) -> None:
        """Once the project is the document's."""
        origin, update = self.project.data.origin, self.update
        if origin and origin.path:
            note_recent(TABLE_FILES, origin.path, MOST_REMEMBERED)
        if update is None:
            return
        lines, doubts = update.changes(), [str(n) for n in update.reading.notes if n.doubt]
        waiting = [WAITING] * bool(self.check and self.project.provenance.has_new_rows)
        document.said.emit(" ".join(lines[:1] + waiting))
        if self.check or update.is_addition or update.lost:
            add = partial(_add, document, update, self.check)
            offers: Offers = {"Keep my earlier rows too": add} if update.is_addition else {}
            CheckDialog(parent, self.check, lines + waiting + doubts, offers).open()


def reload_table(document: Document, parent: QWidget) -> None:
    document.pause()
    old = document.project
    if old.data.table.empty or (old.data.sampled and not old.data.origin):
        document.refused.emit("There is no table from a file to reload. Open one first.")
        return
    path = _table_file(document) or ask_to_open(parent, f"Where is “{old.data.name}” now?", TABLES)
    if path is None:
        return

    def job(report: Report) -> Arrival:
        update = read_again(old, path, report)
        return Arrival.of(update, update.replacing(), report)

    arrival = run_with_progress(parent, f"Reloading {path.name}", job, kernels=True)
    if not (arrival and arrival.update) or document.project is not old:
        return
    if arrival.update.is_unchanged:
        if arrival.project.data.origin != old.data.origin:
            document.edit("Reload the table", lambda _: arrival.project)
        Arrival(arrival.project).announce(document, parent)
        document.said.emit(f"“{path.name}” has not changed.")
    elif document.edit("Reload the table", lambda _: arrival.project):
        arrival.announce(document, parent)


def check_file(document: Document, parent: QWidget) -> None:
    if not (project := trained_project(document)):
        return
    if not (path := ask_to_open(parent, "Choose new rows that hold the true answers", TABLES)):
        return

    def job(report: Report) -> tuple[Update, Check, list[str]]:
        reading = read(path, ReadOptions(like=project.data.columns), report)
        project.predictor.require_columns(reading.table, f"“{path.name}”")
        found = check(project, reading.table, report).check
        doubts = [str(note) for note in notes_for(project.predictor, reading) if note.doubt]
        return Update.of(project, reading, path.name, None), found, doubts

    if result := run_with_progress(parent, f"Checking on {path.name}", job, kernels=True):
        update, found, doubts = result
        offers: Offers = {}
        if len(project.data.table) and update.matching.is_new.any():
            offers["Add the new rows to my table"] = partial(_add, document, update, found)
        CheckDialog(parent, found, doubts, offers).open()


def trained_project(document: Document) -> Project | None:
    """Or None, having said why it cannot answer."""
    document.pause()
    project = document.project
    if problem := network_problem(project):
        document.refused.emit(problem.message)
    elif project.is_fresh:
        document.refused.emit("The network has not learned anything yet. Train it first.")
    else:
        return project
    return None


def _add(document: Document, update: Update, found: Check | None) -> None:
    if document.edit("Add rows", lambda _: with_check(update.adding(), found), slow=True):
        rows = f"The table now has {len(document.project.data.table):,} rows."
        document.said.emit(f"{rows} {WAITING * document.project.provenance.has_new_rows}")


def _table_file(document: Document) -> Path | None:
    """A saved project names no folder, so this computer remembers where its tables were."""
    data = document.project.data
    origin = data.origin or Origin(None)
    known = (
        path
        for path in recent(TABLE_FILES)
        if path.name == data.name and Origin.of(path).mark == origin.mark
    )
    return next((path for path in (origin.path, *known) if path and path.is_file()), None)
