"""A DataFrame's index, where it holds the rows' dates or subjects."""

import pandas as pd

from neuropad.engine.api.tables import Table


def with_index_as_columns(table: Table) -> tuple[Table, list[str]]:
    """The table, and the names of the columns that it gained. They are not meant as inputs."""
    if not isinstance(table, pd.DataFrame):
        return table, []
    found = {}
    for level in map(table.index.get_level_values, range(table.index.nlevels)):
        cells = level.to_timestamp() if isinstance(level, pd.PeriodIndex) else level
        is_dated = isinstance(cells, pd.DatetimeIndex)
        name = "date" if level.name is None else str(level.name)
        if (is_dated or level.name is not None) and name not in map(str, table.columns):
            found[name] = cells
    return (table.assign(**found) if found else table), list(found)
