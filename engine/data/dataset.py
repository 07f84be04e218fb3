"""A table with its column choices, its test rows and its fitted encoding."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import well_formed
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_categories, as_numbers
from neuropad.engine.data import formula, split
from neuropad.engine.data.encoding import Coding, Encoding
from neuropad.engine.data.fitting import fit_encoding
from neuropad.engine.data.split import Fold, SplitRule, subject_codes, time_values
from neuropad.engine.settings.declarations import Settings

if TYPE_CHECKING:  # start-up can skip the reader
    from neuropad.engine.data.origin import Origin

FOLD_STREAM = 100  # keeps the folds independent of the test and validation rows


@dataclass(frozen=True, eq=False)
class Dataset:
    """`Dataset()` is no table at all. An imported model has an encoding but no rows."""

    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    encoding: Encoding = field(default_factory=Encoding)
    is_test: Flags = field(default_factory=lambda: np.zeros(0, dtype=bool))
    name: str = ""
    source: object = field(default_factory=object)  # the same for as long as it is the same table
    sampled: tuple[float, int] | None = None  # the noise and the seed of a made-up table
    rule: SplitRule = field(default_factory=SplitRule)
    origin: "Origin | None" = None

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        columns: Sequence[Column],
        settings: Settings,
        name: str = "",
        rule: SplitRule | None = None,
    ) -> "Dataset":
        """Split a tidy table, at random unless there is a `rule`, and fit its encoding."""
        check_roles(columns)
        whole = cls(table, _unfitted(columns), name=well_formed(name), rule=rule or SplitRule())
        return whole.split_again(settings)

    def split_again(self, settings: Settings) -> "Dataset":
        if self.table.empty:
            return self
        rows, share = np.flatnonzero(self.usable), settings.holdout
        if share is None:
            share = split.USUAL_HOLDOUT if len(rows) >= split.FEWEST_TO_SPLIT else 0
        is_test = np.zeros(len(self.table), dtype=bool)
        is_test[rows] = self.set_aside(rows, share, settings)
        return replace(self, is_test=is_test)._fitted()

    @property
    def task(self) -> list[tuple[str, ColumnKind]]:
        """What is to be predicted."""
        return [(column.name, column.kind) for column in self.encoding.targets]

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.encoding.columns

    @cached_property
    def labels(self) -> Ints:
        """Each row's place in `encoding.classes`, or -1 where it has no class."""
        return self.encoding[self.encoding.targets[0].name].codes(self.table)

    @cached_property
    def row_weights(self) -> Floats:
        """How much each row counts. A row with an empty weight does not count."""
        for column in self.columns:
            if column.role is Role.WEIGHT:
                weights = np.nan_to_num(as_numbers(self.table[column.name], column))
                if (weights < 0).any():
                    raise TableError(
                        f"The row weights in “{column.name}” cannot be negative, "
                        f"but row {np.argmax(weights < 0) + 1} holds {weights[weights < 0][0]:g}."
                    )
                return weights
        return np.ones(len(self.table))

    @cached_property
    def usable(self) -> Flags:
        """The rows that have their targets. The rest are skipped."""
        if self.table.empty:
            return np.zeros(len(self.table), dtype=bool)
        usable = self.row_weights > 0
        for column in self.encoding.targets:
            cells = self.table[column.name]
            if column.kind is ColumnKind.CATEGORY:
                usable &= np.asarray(as_categories(cells, column) != "")
            else:
                usable &= ~np.isnan(as_numbers(cells, column))
        return usable

    @cached_property
    def training_rows(self) -> Ints:
        return np.flatnonzero(self.usable & ~self.is_test)

    @cached_property
    def test_rows(self) -> Ints:
        return np.flatnonzero(self.usable & self.is_test)

    @property
    def skipped(self) -> int:
        """How many rows are neither trained nor tested on."""
        return len(self.table) - len(self.training_rows) - len(self.test_rows)

    @cached_property
    def contents(self) -> Ints:
        """A number for each row that only its exact copies share."""
        return pd.util.hash_pandas_object(self.table, index=False).to_numpy().view(np.int64)

    @cached_property
    def groups(self) -> Ints:
        """A number for each row that only the rows of its subject share."""
        if not self.rule.group:
            return split.blocks(len(self.table))
        return subject_codes(self.table[self.rule.group])

    @cached_property
    def times(self) -> Floats:
        """Each row's time, as a number that is greater for a later one."""
        if not self.rule.time:
            return np.arange(len(self.table), dtype=np.float64)
        column = next(column for column in self.columns if column.name == self.rule.time)
        return time_values(self.table[column.name], column)

    def set_aside(self, rows: Ints, share: float, settings: Settings, stream: int = 0) -> Flags:
        """Which of `rows` to set aside: the latest, whole groups, or a stratified random share."""
        if share == 0 or not len(rows):
            return np.zeros(len(rows), dtype=bool)
        if self.rule.kind == "time":
            return split.latest(self.times[rows], share)
        random = np.random.default_rng([settings.seed, stream])
        if self.rule.kind == "group":
            return split.whole_groups(self.groups[rows], self._strata(rows), share, random)
        return split.stratified(self._strata(rows), self.contents[rows], share, random)

    def parts(self, rows: Ints, count: int, seed: int) -> Ints:
        """Each row's part of at most `count`: whole groups, or stretches of time."""
        if self.rule.kind == "time":
            return split.stretches(self.times[rows], count)
        units = self.groups[rows] if self.rule.kind == "group" else split.cases(self.contents[rows])
        random = np.random.default_rng([seed, FOLD_STREAM])
        return split.dealt(units, self._strata(rows), count, random)

    def folds(self, rows: Ints, count: int, seed: int) -> list[Fold]:
        """At most `count` folds, as places in `rows`.

        Over time each learns only from its past, and the latest comes first.
        """
        in_time = self.rule.kind == "time"
        parts = self.parts(rows, count + in_time, seed)
        folds = (
            Fold(
                np.flatnonzero(parts < part if in_time else parts != part),
                np.flatnonzero(parts == part),
            )
            for part in (range(count, 0, -1) if in_time else range(count))
        )
        return [fold for fold in folds if len(fold.training) and len(fold.validation)]

    def _strata(self, rows: Ints) -> Ints:
        for column in self.encoding.targets:
            if column.kind is ColumnKind.CATEGORY:
                return as_categories(self.table[column.name], column).codes[rows].astype(np.int64)
        return np.zeros(len(rows), dtype=np.int64)

    def learning_from(self, rows: Ints) -> "Dataset":
        """With these as the only training rows, and the encoding fitted to them."""
        is_test = np.ones(len(self.table), dtype=bool)
        is_test[rows] = False
        return replace(self, is_test=is_test)._fitted()

    def with_columns(self, columns: Sequence[Column]) -> "Dataset":
        """With other kinds, roles or derived columns, and the same test rows."""
        check_roles(columns)
        changed = replace(self, encoding=_unfitted(columns))
        return changed._fitted(self, {c.name for c in set(columns) - set(self.columns)})

    def with_cells(self, rows: int | Ints, values: Mapping[str, Any]) -> "Dataset":
        """For each column, one value or one for each row: floats, text, timestamps or None."""
        table, rows = self.table.copy(deep=False), np.atleast_1d(rows)
        for name, value in values.items():
            cells = table[name]
            cells = cells.astype(np.float64) if cells.dtype.kind == "i" else cells.copy()
            cells.iloc[rows] = pd.Series(value, rows, cells.dtype).array
            table[name] = cells
        return replace(self, table=table)._fitted(self, values)

    def with_rows(self, rows: pd.DataFrame) -> "Dataset":
        """With more rows, of which the usual share become test rows."""
        table = pd.concat([self.table, rows], ignore_index=True)
        share = self.is_test.mean() if len(self.is_test) else 0.0
        drawn = np.random.default_rng(len(self.table)).random(len(rows)) < share
        return replace(self, table=table, is_test=np.concatenate([self.is_test, drawn]))._fitted()

    def without_rows(self, rows: Ints) -> "Dataset":
        table = self.table.drop(rows).reset_index(drop=True)
        return replace(self, table=table, is_test=np.delete(self.is_test, rows))._fitted()

    def _fitted(self, earlier: "Dataset | None" = None, touched: Collection[str] = ()) -> "Dataset":
        """With the encoding fitted. Of an `earlier` one, all but the `touched` columns are kept."""
        rows, columns = self.training_rows, self.columns
        kept: dict[str, Coding] = {}
        if earlier is not None and np.array_equal(rows, earlier.training_rows):
            kept = {
                coding.column.name: coding
                for coding in earlier.encoding.codings
                if coding.column.name not in touched
                and coding.column.kind is not ColumnKind.FORMULA
            }
        time = self.rule.time if self.rule.kind == "time" else ""
        deal = None if self.rule.kind == "random" else self.parts
        return replace(self, encoding=fit_encoding(self.table, columns, rows, kept, time, deal))


def _unfitted(columns: Sequence[Column]) -> Encoding:
    return Encoding(tuple(Coding(column) for column in columns))


def check_roles(columns: Sequence[Column]) -> None:
    targets = [column for column in columns if column.role is Role.TARGET]
    for column in targets:
        if column.kind in (ColumnKind.DATE, ColumnKind.FORMULA):
            raise TableError(
                f"“{column.name}” is a {column.kind}. Choose a target of numbers or classes."
            )
        if column.kind is ColumnKind.CATEGORY and len(targets) > 1:
            raise TableError(
                f"“{column.name}” holds classes, so it must be the only target. "
                "Only numbers can be predicted several at once."
            )
    if sum(column.role is Role.WEIGHT for column in columns) > 1:
        raise TableError("Only one column can hold the row weights.")
    answers = {column.name for column in targets}
    for column in columns:
        if column.kind is ColumnKind.FORMULA and column.role is not Role.IGNORED:
            if column.role is Role.WEIGHT:
                raise TableError(f"“{column.name}” is derived, so it can only be an input.")
            for name in answers.intersection(formula.parse(column.name).columns):
                raise TableError(
                    f"The input “{column.name}” is worked out from the target “{name}” and "
                    "would give it away. Remove that input or choose another target."
                )
