"""A table with each row's use and answers beside its own columns, to be filtered and sorted."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Ints
from neuropad.engine.base.errors import TableError
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.convert import unique_names
from neuropad.engine.cells.notation import Notation
from neuropad.engine.cells.text import cell_texts, quoted
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.derived import derived_values
from neuropad.engine.data.row_filter import Condition, holding, meeting, read_filter
from neuropad.engine.data.typed_cells import sorted_rows
from neuropad.engine.explain.row_answers import (
    Quantity,
    RowAnswers,
    quantity_names,
    subject_of,
)
from neuropad.engine.project.oddities import warnings_for
from neuropad.engine.project.problems import network_problem
from neuropad.engine.project.project import Project
from neuropad.engine.project.split import Split

USES = np.array(["test", "validation", "training", "skipped"], dtype=object)  # as they are sorted
TEST, TRAINING, SKIPPED = 0, 2, 3
ALL = slice(None)


@dataclass(frozen=True)
class Query:
    filter: str = ""
    only_test: bool = False
    sort: str = ""  # a column's name
    descending: bool = False
    by_size: bool = False  # whatever the sign
    most: int | None = None  # rows; those with nothing to be ranked by are then left out


@dataclass(frozen=True, eq=False)
class AnsweredTable:
    data: Dataset
    split: Split
    identifier: str | None = None
    use_name: str = "used for"
    quantities: Mapping[str, Quantity] = field(default_factory=dict)  # by their columns' names
    subject: tuple[str, str] = ("", "")
    answers: RowAnswers | None = None  # until they are worked out, their cells are empty
    is_refitted: bool = False  # the test rows' answers are then those from before the refit

    @classmethod
    def of(
        cls, project: Project, shown: int, identifier: str | None, is_refitted: bool = False
    ) -> "AnsweredTable":
        """A network that has not learned has no answers to show."""
        data = project.data
        has_answers = not (project.is_fresh or data.table.empty or network_problem(project))
        named = quantity_names(project, shown) if has_answers else {}
        own = [column.name for column in data.columns]
        use_name, *names = unique_names([*own, cls.use_name, *named.values()])[len(own) :]
        subject = subject_of(project, shown) if has_answers else ("", "")
        quantities = dict(zip(names, named, strict=True))
        return cls(
            data, project.split, identifier, use_name, quantities, subject, None, is_refitted
        )

    def with_answers(self, answers: RowAnswers | None) -> "AnsweredTable":
        """Those from before a cell was edited stand in until the new ones come."""
        fits = answers and (answers.subject, len(answers.table)) == (self.subject, self.rows)
        return replace(self, answers=answers if fits else None)

    @property
    def rows(self) -> int:
        return len(self.data.table)

    @cached_property
    def names(self) -> list[str]:
        """The true answer moves up beside the network's. The identifier, which heads each row
        anyway, makes room for them."""
        own = [column.name for column in self.data.columns]
        if not self.quantities:
            return [self.use_name, *own]
        own.sort(key=lambda name: name == self.identifier)
        truth = () if self.data.encoding.is_autoencoder else self.subject[:1]
        return list(dict.fromkeys([self.use_name, *truth, *self.quantities, *own]))

    @property
    def names_to_hand_on(self) -> list[str]:
        """Without the rows' headings, the identifier has to come first."""
        return sorted(self.names, key=lambda name: name != self.identifier)

    def name_of(self, quantity: Quantity) -> str:
        return next((name for name, each in self.quantities.items() if each is quantity), "")

    def is_probability(self, name: str) -> bool:
        is_number = self.quantities.get(name, Quantity.PREDICTED) is not Quantity.PREDICTED
        return is_number and bool(self.subject[1])

    def cells(self, name: str, rows: slice | Ints = ALL) -> pd.Series:
        """A column of text stays as it is stored: to unpack all of it would stall the window."""
        if name in self.data.table:
            return self.data.table[name].iloc[rows]
        found = self._worked_out(name, rows)
        return pd.Series(found, dtype=found.dtype, copy=False)

    def _worked_out(self, name: str, rows: slice | Ints) -> np.ndarray:
        data = self.data
        if name == self.use_name:
            return np.asarray(USES[self._uses(rows)])
        if quantity := self.quantities.get(name):
            found = self.answers.quantities.get(quantity) if self.answers else None
            is_class = self.subject[1] and quantity is Quantity.PREDICTED
            nothing = np.broadcast_to(np.array(None if is_class else np.nan), self.rows)
            return (nothing if found is None else found)[rows]
        return derived_values(name, data.table.iloc[rows], data.columns)

    def texts(self, name: str, rows: Ints) -> list[str]:
        return cell_texts(self.cells(name, rows).tolist())

    def warnings(self, rows: Ints) -> np.ndarray:
        """What scoring would put in their `warning` column."""
        return warnings_for(self.answers.oddities if self.answers else (), rows)

    def arranged(self, query: Query, report: Report = silent) -> Ints:
        """The rows that the query leaves, in its order."""
        kept = self._uses(ALL) == TEST if query.only_test else np.ones(self.rows, dtype=bool)
        for condition in read_filter(query.filter, self.names):
            kept &= self._meeting(condition, report)
        rows = np.flatnonzero(kept)
        if not query.sort:
            return rows
        is_use = query.sort == self.use_name
        cells = pd.Series(self._uses(rows)) if is_use else self.cells(query.sort, rows)
        order = sorted_rows(cells.abs() if query.by_size else cells, query.descending)
        if query.most:
            order = order[: query.most][cells.iloc[order[: query.most]].notna().to_numpy()]
        return rows[order]

    def follows_training(self, query: Query) -> bool:
        """Whether it may leave other rows, or another order, once the network has changed."""
        changing = {self.use_name, *self.quantities}
        try:
            named = {each.name for each in read_filter(query.filter, self.names)}
        except TableError:
            return False
        return query.only_test or not changing.isdisjoint({query.sort, *named})

    def described(self, query: Query, order: Ints | None) -> str:
        """What a query has left, and how much of that the network learned from; "" if all."""
        if order is None or len(order) == self.rows:
            return ""
        if not len(order):
            is_waiting = self.quantities and not self.answers
            return "Working out the answers…" if is_waiting else "No row is left."
        words, quantity = f"{len(order):,} of {self.rows:,} rows", self.quantities.get(query.sort)
        if query.most and quantity is Quantity.ERROR:
            words += ", the largest errors first"
        elif query.most and self.subject[1]:
            words += f", the likeliest to be {quoted(self.subject[1:])} first"
        elif query.most:
            words += ", the highest predictions first"
        if not self.quantities:
            return f"{words}."
        if self.is_refitted and query.only_test:
            return f"{words}, as answered before the network went on to learn from them too."
        learned = int((self._uses(order) == TRAINING).sum())
        share = "all" if learned == len(order) else f"{learned:,}" if learned else "none"
        return f"{words}. The network learned from {share} of them."

    def _uses(self, rows: slice | Ints) -> Ints:
        """Places in USES."""
        learned = np.where(self.data.is_test[rows], TEST, TRAINING - self.split.is_validation[rows])
        return np.where(self.data.usable[rows], learned, SKIPPED)

    def _meeting(self, condition: Condition, report: Report) -> Flags:
        if condition.name:
            return meeting(condition, self.cells(condition.name), self._column(condition.name))
        found = np.zeros(self.rows, dtype=bool)
        for name, dtype in self.data.table.dtypes.items():
            report(0, "")
            if dtype.kind == "O" or name == self.identifier:
                found |= holding(condition.value, self.cells(str(name)))
        return found

    def _column(self, name: str) -> Column:
        """By whose notation a value for it is typed."""
        if name == self.use_name or self.is_probability(name):
            return Column(name, ColumnKind.NUMBER, notation=Notation(unit="%"))
        if name in self.quantities and self.data.encoding.is_autoencoder:
            return Column(name, ColumnKind.NUMBER)
        source = self.subject[0] if name in self.quantities else name
        return replace(self.data.encoding[source].column, name=name)
