"""A project's columns after the user changes the use of one, for `Project.with_columns`."""

from dataclasses import replace

import pandas as pd

from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_numbers
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.project.project import Project


def with_role(project: Project, name: str, role: Role, also: bool = False) -> list[Column]:
    """A new target or weight column takes over from the old, unless it is `also` a target."""
    columns = {column.name: column for column in project.data.columns}
    if role is columns[name].role:
        return list(columns.values())
    if role is Role.TARGET:  # an autoencoder ends here
        columns = {each.name: replace(each, rebuilt=False) for each in columns.values()}
    if role in (Role.TARGET, Role.WEIGHT) and not also:
        for old in [column for column in columns.values() if column.role is role]:
            # A former target is often another measure of the new one, and would give it away.
            columns[old.name] = replace(old, role=Role.IGNORED, reason=f"It was the {role}")
    kind = columns[name].kind
    if role is Role.TARGET and not also and kind is ColumnKind.NUMBER:
        numbers = as_numbers(project.data.table[name], columns[name])  # they may be held as text
        kind = suggest_columns(pd.DataFrame({name: numbers}), [name])[0].kind
    columns[name] = replace(columns[name], kind=kind, role=role, reason="")
    return list(columns.values())


def with_kind(project: Project, name: str, kind: ColumnKind) -> list[Column]:
    return [replace(c, kind=kind) if c.name == name else c for c in project.data.columns]


def without_formula(project: Project, name: str) -> list[Column]:
    return [column for column in project.data.columns if column.name != name]
