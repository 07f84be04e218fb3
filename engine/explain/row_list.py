"""Saving the rows that a query leaves, as a list to act on."""

from pathlib import Path

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.atomic import atomic
from neuropad.engine.base.errors import FileError
from neuropad.engine.base.parallel import part_of
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.cells.convert import unique_names
from neuropad.engine.explain.answered_table import AnsweredTable
from neuropad.engine.project.project import Project
from neuropad.engine.scoring.reasons import USUAL_REASONS, top_reasons

MOST_EXPLAINED = 1_000  # rows


def save_rows(
    project: Project, table: AnsweredTable, rows: Ints, path: Path, report: Report = silent
) -> None:
    """A short list also gets each row's reasons beside its answers, and any list its warnings."""
    from neuropad.engine.scoring.score_file import write_delimited  # slow to load

    if path.suffix.lower() != ".csv":
        raise FileError(f"The rows are saved as .csv, and “{path.name}” does not end so.")
    names = table.names_to_hand_on
    columns = [np.array(table.texts(name, rows), dtype=object) for name in names]
    if table.quantities and len(rows) <= MOST_EXPLAINED and not table.data.encoding.is_autoencoder:
        own = table.data.table.iloc[rows]
        reasons = top_reasons(project, own, own, USUAL_REASONS, part_of(report, 0, 0.9))
        at = max(map(names.index, table.quantities)) + 1
        names[at:at] = unique_names([*names, *reasons.columns])[len(names) :]
        columns[at:at] = [np.asarray(reasons[name]) for name in reasons.columns]
    if table.quantities and any(warnings := table.warnings(rows)):
        at = max(map(names.index, table.quantities)) + 1
        names.insert(at, unique_names([*names, "warning"])[-1])
        columns.insert(at, warnings)
    with atomic(path) as file:
        write_delimited(file, names, columns, ",", report)
