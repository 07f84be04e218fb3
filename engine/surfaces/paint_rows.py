"""Adding and removing rows by pointing at a slice."""

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import MAX_POINTS
from neuropad.engine.surfaces.slices import Slice


def refusal(project: Project) -> str:
    """Why points cannot be painted, or ""."""
    data = project.data
    if not len(data.training_rows) or not data.encoding.targets:
        return "Points can be painted once there is a table with a target."
    if len(data.table) >= MAX_POINTS:
        return f"Points can be painted only in a table of fewer than {MAX_POINTS:,} rows."
    return ""


def painted(project: Project, cut: Slice, places: Floats, target: int, value: float) -> Project:
    """With rows at these places, of the class at position `value` or with that target value.

    Inputs that are not on the slice, and other targets, get their usual values.
    """
    if reason := refusal(project):
        raise TableError(reason)
    data, encoding = project.data, project.data.encoding
    usual: dict[str, object] = {
        name: each.cell(each.usual) for name, each in cut.space.dimensions.items()
    }
    usual |= {column.name: 1 for column in data.columns if column.role is Role.WEIGHT}
    if encoding.classes:
        usual[encoding.targets[0].name] = encoding.classes[int(value)]
    else:
        usual |= {each.column: encoding.summaries[each].mean for each in encoding.outputs}
        usual[encoding.targets[target].name] = value
    rows = cut.table(places)
    rows = rows.assign(**{name: cell for name, cell in usual.items() if name not in rows})  # type: ignore[arg-type]
    columns = {column.name: column for column in data.columns}
    alike = {name: _like(data.table[name], rows[name], columns[name]) for name in rows.columns}
    return project.with_data(data.with_rows(pd.DataFrame(alike)))


def erased(project: Project, rows: Ints) -> Project:
    """Without these rows, except that each class keeps a training row, and so its output."""
    data = project.data
    training = data.training_rows
    groups = data.labels[training] if data.encoding.classes else np.zeros(len(training))
    doomed = np.isin(training, rows)
    for group in np.setdiff1d(groups, groups[~doomed]):
        rows = np.setdiff1d(rows, training[groups == group][:1])
    return project.with_data(data.without_rows(rows)) if len(rows) else project


def _like(existing: pd.Series, cells: pd.Series, column: Column) -> pd.Series:
    """New cells of the type that the column already has."""
    if existing.dtype.kind in "if":
        return pd.to_numeric(cells, errors="coerce")
    if existing.dtype.kind == "M":
        return pd.to_datetime(cells)
    text = cells.astype("str")
    return (
        text.str.replace(".", column.notation.decimal or ".")
        if column.kind is ColumnKind.NUMBER
        else text
    )
