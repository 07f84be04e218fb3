"""Choosing rows to set aside: at random, as whole groups, or the latest."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.convert import as_categories, as_dates, as_numbers, distinct

USUAL_HOLDOUT = 0.2
FEWEST_TO_SPLIT = 25  # a smaller table cannot spare rows, and they would prove nothing

SplitKind = Literal["random", "group", "time"]
USES = {"random": "more rows like these", "group": "new subjects", "time": "later dates"}


@dataclass(frozen=True)
class SplitRule:
    """What a table's model will be asked, and so how rows are set aside to try it."""

    kind: SplitKind = "random"
    group: str = ""  # the column of subjects; with none, a group is a run of neighbouring rows
    time: str = ""  # the column of times; with none, the table's order counts
    reason: str = ""  # what Neuropad saw in the table, if the choice was its own

    @property
    def use(self) -> str:
        """What will be predicted."""
        return USES[self.kind]

    @property
    def test_rows(self) -> str:
        if self.kind == "time":
            return f"the latest by “{self.time}”" if self.time else "the table’s last"
        if self.kind == "group":
            return f"whole subjects, by “{self.group}”" if self.group else "whole runs of rows"
        return "drawn at random"

    @property
    def words(self) -> str:
        because = f", because {self.reason}" if self.reason else ""
        return f"The test rows are {self.test_rows}{because}."


@dataclass(frozen=True, eq=False)
class Fold:
    training: Ints
    validation: Ints


def subject_codes(cells: pd.Series) -> Ints:
    """A number for each different cell. A row that names no subject stands alone."""
    codes, found = distinct(cells)
    return np.where(cells.isna(), len(found) + np.arange(len(cells)), codes)


def blocks(rows: int) -> Ints:
    """A number for each run of neighbouring rows. They are long, so few rows are near an end."""
    return np.arange(rows) * min(max(rows // 50, 10), 40) // max(rows, 1)


def time_values(cells: pd.Series, column: Column) -> Floats:
    """Seconds for dates, and the order of the alphabet for text. A gap counts as the earliest."""
    if column.kind is ColumnKind.DATE or cells.dtype.kind == "M":
        times = (as_dates(cells, column).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(
            1, "s"
        )
    elif cells.dtype.kind in "if":
        times = as_numbers(cells, column)
    else:
        times = as_categories(cells, column).codes.astype(np.float64)
    return np.where(np.isnan(times), np.nan_to_num(np.fmin.reduce(times)), times)


def cases(contents: Ints) -> Ints:
    """A number for each row, which its exact copies share, or the test would be one of memory.

    But where most rows are copies, they are cases that truly recur, as in a table of counts.
    """
    units, different = pd.factorize(contents)
    return units if len(different) > len(contents) / 2 else np.arange(len(contents))


def stratified(groups: Ints, contents: Ints, share: float, random: np.random.Generator) -> Flags:
    """A random `share` of each group of rows. No group gives up its last row."""
    units = cases(contents)
    sizes = np.bincount(units)
    group_of, chosen = np.empty(len(sizes), np.int64), np.zeros(len(sizes), dtype=bool)
    group_of[units] = groups
    owed = 0.0  # rounding is carried from group to group, so that the total comes out right
    for group in np.flatnonzero(np.bincount(groups)):
        members = np.flatnonzero(group_of == group)
        owed += share * sizes[members].sum()
        wanted = max(round(owed), 0)
        taken = random.choice(members, min(wanted, len(members) - 1), replace=False, shuffle=False)
        if sizes[taken].sum() > wanted:
            random.shuffle(taken)
            taken = taken[np.cumsum(sizes[taken]) <= wanted]
        chosen[taken] = True
        owed -= sizes[taken].sum()
    return chosen.take(units)


def whole_groups(groups: Ints, strata: Ints, share: float, random: np.random.Generator) -> Flags:
    """About `share` of the rows, as whole groups: at least one of them, and never all."""
    places, sizes = _spread(groups, strata, random)
    if len(sizes) < 2:
        return np.zeros(len(groups), dtype=bool)
    chosen, owed = np.zeros(len(sizes), dtype=bool), 0.0
    for place, size in enumerate(sizes.tolist()):
        owed += share * size
        if owed >= size / 2:
            chosen[place], owed = True, owed - size
    if chosen.all() or not chosen.any():
        chosen[sizes.argmax() if chosen.all() else sizes.argmin()] ^= True
    return chosen.take(places)


def dealt(groups: Ints, strata: Ints, count: int, random: np.random.Generator) -> Ints:
    """Each row's part, of `count` that are alike in size and strata and that split no group."""
    places, sizes = _spread(groups, strata, random)
    if sizes.max() == sizes.min() or len(sizes) > 1000 * count:
        return places % count
    parts, filled = np.empty(len(sizes), np.int64), [0] * count
    for place, size in enumerate(sizes.tolist()):
        parts[place] = emptiest = filled.index(min(filled))
        filled[emptiest] += size
    return parts.take(places)


def _spread(groups: Ints, strata: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Lines the groups up by stratum, and at random within one: each row's place, and the sizes."""
    codes, names = pd.factorize(groups)
    stratum = np.empty(len(names), np.int64)
    stratum[codes] = strata
    order = random.permutation(len(names))
    places = np.argsort(order[np.argsort(stratum[order], kind="stable")]).take(codes)
    return places, np.bincount(places)


def latest(times: Floats, share: float) -> Flags:
    """About the last `share` of the rows, never all. Rows of one time stay together if they can."""
    order = np.argsort(times, kind="stable")
    kept = max(len(times) - round(share * len(times)), 1)
    starts = np.flatnonzero(np.diff(times[order])) + 1
    if len(starts) and kept < len(times):
        kept = starts[np.abs(starts - kept).argmin()]
    chosen = np.ones(len(times), dtype=bool)
    chosen[order[:kept]] = False
    return chosen


def stretches(times: Floats, count: int) -> Ints:
    """Each row's part, of at most `count` that follow one another in time."""
    parts, rest = np.zeros(len(times), np.int64), np.arange(len(times))
    for part in range(count - 1, 0, -1):
        if times[rest].min() == times[rest].max() and len(rest) < len(times):
            break
        taken = latest(times[rest], 1 / (part + 1))
        parts[rest[taken]], rest = part, rest[~taken]
    return np.unique(parts, return_inverse=True)[1]
