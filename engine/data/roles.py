"""What each column is good for."""

from collections.abc import Sequence

import pandas as pd

from neuropad.engine.data.columns import Column, ColumnKind, Role


def suggest_columns(
    table: pd.DataFrame, targets: Sequence[str] = (), task: str | None = None
) -> tuple[Column, ...]:
    columns = []
    for name, series in table.items():
        kinds = {"i": ColumnKind.NUMBER, "f": ColumnKind.NUMBER, "M": ColumnKind.DATE}
        kind, role = kinds.get(series.dtype.kind, ColumnKind.CATEGORY), Role.INPUT
        if name in targets:
            role = Role.TARGET
            if task == "classification" or (task is None and series.nunique() == 2):
                kind = ColumnKind.CATEGORY
        elif kind is ColumnKind.CATEGORY and series.nunique() > max(20, len(series) / 2):
            role = Role.IGNORED
        columns.append(Column(str(name), kind, role))
    return tuple(columns)


def likely_target(table: pd.DataFrame) -> str:
    return str(table.columns[-1])


def cautions(table: pd.DataFrame, columns: Sequence[Column]) -> list[str]:
    return []
