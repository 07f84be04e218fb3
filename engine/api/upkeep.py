"""What `Model` does a month later, and with its attempts."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from neuropad.engine.api.foreign import as_frame
from neuropad.engine.api.tables import Table, is_file, new_rows, warn
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import match_names, tidy_names
from neuropad.engine.editing.attempts import added, basis_of, basis_words, is_of
from neuropad.engine.evaluation.checking import Checked, check, check_of_new_rows, with_check
from neuropad.engine.project.problems import network_problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.reloading import read_again
from neuropad.engine.reading import Note, Reading
from neuropad.engine.scoring.doubts import notes_for
from neuropad.engine.search.keeping import attempt_of


def checked(project: Project, table: Table, report: Report = silent) -> Checked:
    return checked_reading(project, _read(project, table), report)


def checked_reading(project: Project, reading: Reading, report: Report = silent) -> Checked:
    require_none(network_problem(project))
    project.predictor.require_columns(reading.table)
    found = check(project, reading.table, report)
    _warn_of(notes_for(project.predictor, reading))
    return found


def check_words(project: Project, table: Table, reading: Reading) -> str:
    """For a table that is being scored, if it holds new answers. Bad news is also a warning."""
    if not is_file(table):  # `reading` has only the inputs
        targets = [column.name for column in project.data.encoding.targets]
        if not match_names(tidy_names(as_frame(table)), targets):
            return ""
        reading = _read(project, table)
    if not (found := check_of_new_rows(project, reading.table)):
        return ""
    if found.change == "worse":
        warn(f"{found.verdict} {found.drift}".strip())
    return "\n".join(found.lines())


def reloaded(
    project: Project, path: str | Path | None, add: bool, report: Report = silent
) -> tuple[Project, list[str]]:
    """With sentences on what changed, and on how the model does on the new rows."""
    update = read_again(project, None if path is None else Path(path), report)
    found = check_of_new_rows(project, update.reading.table, report, update.matching)
    _warn_of(update.reading.notes)
    taken = with_check(update.adding() if add else update.replacing(), found)
    return taken, update.changes() + (found.lines() if found else [])


def with_attempt(project: Project, name: str, other: Project) -> Project:
    """With the network of `other`, which may be the project itself, among its attempts."""
    attempts = project.attempts
    return replace(project, attempts=added(attempts, attempt_of(other, attempts, name)))


def attempts_frame(project: Project) -> pd.DataFrame:
    """Scores are comparable only between rows that have the same `basis`."""
    present, attempts = basis_of(project), project.attempts
    bases = list(dict.fromkeys([present, *(attempt.basis for attempt in attempts)]))
    lines = [
        {
            "score": attempt.score.words,
            "scored on": basis_words(attempt, present),
            "basis": bases.index(attempt.basis),
            "present": is_of(attempt, project),
        }
        for attempt in attempts
    ]
    names = pd.Index([attempt.name for attempt in attempts], name="attempt", dtype="str")
    return pd.DataFrame(lines, names, ["score", "scored on", "basis", "present"])


def _read(project: Project, table: Table) -> Reading:
    """With every column, since an identifier tells a new row from one that only looks alike."""
    columns = project.data.columns
    stored = [column.name for column in columns if column.kind is not ColumnKind.FORMULA]
    return new_rows(table, columns, stored)


def _warn_of(notes: Iterable[Note]) -> None:
    if doubts := [str(note) for note in notes if note.doubt]:
        warn(" ".join(doubts))
