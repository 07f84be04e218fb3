"""Giving a project a later copy of its table, or more rows for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags
from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_dates, as_numbers, tidy
from neuropad.engine.cells.text import quoted
from neuropad.engine.data import formula
from neuropad.engine.data.carry_over import rule_for
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.fingerprints import Fingerprints, recognised
from neuropad.engine.data.matching import Matching, match_rows
from neuropad.engine.data.origin import Origin
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.project.project import Project, Refit
from neuropad.engine.reading import Reading, read

NEW_COLUMN = "It came when the table was reloaded."


@dataclass(frozen=True, eq=False)
class Update:
    """A table that was read as the project's own was, and how it differs from that."""

    project: Project
    reading: Reading
    name: str
    origin: Origin | None
    matching: Matching

    @classmethod
    def of(cls, project: Project, reading: Reading, name: str, origin: Origin | None) -> "Update":
        targets = [column.name for column in project.data.encoding.targets]
        if absent := [each for each in targets if each not in reading.table]:
            raise TableError(
                f"“{name}” has no column {quoted(absent)}, which is the target. Its columns are "
                f"{quoted(reading.table.columns, most=8)}. Nothing was changed."
            )
        return cls(project, reading, name, origin, match_rows(reading.table, project.data))

    @property
    def lost(self) -> list[str]:
        return [name for name in self.project.data.table.columns if name not in self.reading.table]

    @property
    def is_unchanged(self) -> bool:
        return self._table.equals(self.project.data.table)

    @cached_property
    def _table(self) -> pd.DataFrame:
        return _conformed(self.reading.table, self.project.data)

    @property
    def is_addition(self) -> bool:
        """Whether it holds further rows, and not another copy of the table."""
        rows = int(self.project.data.usable.sum())
        return bool(self._arrivals.any()) and self.matching.lacking > rows / 2

    @cached_property
    def _arrivals(self) -> Flags:
        """Rows with no answer are never matched, so those that were there are told here."""
        data, table = self.project.data, self.reading.table
        shared = [
            column for column in data.columns if column.name in table and column.name in data.table
        ]
        skipped = Fingerprints.of(data.table[~data.usable], shared)
        return self.matching.is_new & ~recognised(table, [skipped])

    def changes(self) -> list[str]:
        table, data, matching = self.reading.table, self.project.data, self.matching
        gained = [name for name in table.columns if name not in data.table]
        new = int(self._arrivals.sum())
        lines = [
            f"“{self.name}” has {counted(len(table), 'row')}, of which {new:,} "
            f"{'is' if new == 1 else 'are'} new."
        ]
        if matching.lacking:
            lines.append(f"It lacks {matching.lacking:,} of the rows in your table.")
        if revised := int((~matching.is_new & ~matching.repeated).sum()):
            lines.append(f"It has other values in {revised:,} of the rows in your table.")
        if self.lost:
            lines.append(f"It has no column {quoted(self.lost)}.")
        if gained:
            lines.append(f"New columns are left out until you use them: {quoted(gained)}.")
        return lines

    def replacing(self) -> Project:
        """The project on this table, with its own column choices."""
        project, table = self.project, self._table
        if self.is_unchanged:
            return with_origin(project, self.origin or project.data.origin)
        rule = rule_for(project.data.rule, table)
        columns = _chosen(project.data.columns, self.reading)
        data = Dataset.of(table, columns, project.settings, self.name, rule)
        is_same = self.name == project.data.name or not self.is_addition
        source = project.data.source if is_same else data.source
        data = replace(data, origin=self.origin, source=source)
        carried = project.carried_to(data, self.matching)
        if not project.is_refitted or len(carried.data.test_rows):
            return carried
        # Only the order or some cells have changed, so its score from before the refit holds.
        return replace(carried, refit=Refit(project.tested.carried_to(data), carried))

    def adding(self) -> Project:
        """The project with the new rows after its own."""
        data = self.project.data
        table = appended(data, self.reading.table[self._arrivals])
        places = np.full(len(table), -1)
        places[: len(data.table)] = np.where(data.usable, np.arange(len(data.table)), -1)
        longer = replace(data, table=table, is_test=np.zeros(len(table), dtype=bool))
        return self.project.carried_to(longer, Matching(places, places >= 0, 0))


def read_again(project: Project, path: Path | None = None, report: Report = silent) -> Update:
    """Its own file, or the one at `path`, read with the same options."""
    earlier = project.data.origin or Origin(None)
    if project.data.table.empty:
        raise TableError("This model came without its table, so there is none to reload.")
    if not (path := path or earlier.path):
        raise TableError("The project does not say where its table's file is. Name the file.")
    origin = Origin.of(path, earlier.options)
    reading = read(path, replace(origin.options, like=project.data.columns), report)
    report(1, "Looking for new rows")
    return Update.of(project, reading, Path(path).name, origin)


def with_origin(project: Project, origin: Origin | None) -> Project:
    return project.with_each_dataset(lambda each: replace(each.data, origin=origin))


def appended(data: Dataset, rows: pd.DataFrame) -> pd.DataFrame:
    """Its table with these rows at the end. A column that they lack is left empty."""
    more = _conformed(rows.reindex(columns=data.table.columns), data)
    return tidy(pd.concat([data.table, more], ignore_index=True))


def _conformed(table: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """With numbers and dates where `data` has them. For a model, classes are read as text."""
    table = table.copy(deep=False)
    for column in (each for each in data.columns if each.name in table and each.name in data.table):
        cells, held = table[column.name], data.table[column.name].dtype.kind
        if held == "M":
            table[column.name] = as_dates(cells, column)
        elif held in "if" and cells.dtype.kind not in "if":
            numbers = as_numbers(cells, column)
            if column.kind is ColumnKind.NUMBER or (np.isnan(numbers) == cells.isna()).all():
                is_whole = held == "i" and (numbers % 1 == 0).all()
                table[column.name] = numbers.astype(np.int64) if is_whole else numbers
    return table


def _chosen(earlier: Sequence[Column], reading: Reading) -> list[Column]:
    """The earlier choices for the columns that are still there. Others are left out."""
    table, known = reading.table, {column.name for column in earlier}

    def is_there(column: Column) -> bool:
        is_derived = column.kind is ColumnKind.FORMULA
        sources = formula.parse(column.name).columns if is_derived else [column.name]
        return all(name in table for name in sources)

    gained = table[[name for name in table if name not in known]]
    others = suggest_columns(gained, notations=reading.notations) if gained.size else ()
    return [
        *filter(is_there, earlier),
        *(replace(column, role=Role.IGNORED, reason=NEW_COLUMN) for column in others),
    ]
