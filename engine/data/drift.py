"""Which columns of new rows have shifted from the rows that a model was made on.

Each column is asked plain questions, such as “is it above 70?”. It has shifted if the share of
rows that say yes has moved by enough to matter, and by more than chance explains.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp, lgamma

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.base.formatting import number, shortened
from neuropad.engine.cells.categories import match_categories
from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.convert import as_categories, as_dates, as_numbers

FALSE_ALARMS = 0.001  # the chance that any column of an unshifted table is named
SMALLEST_SHIFT = 0.1  # in the share of rows
SMALLEST_OF_RARE = 0.03  # if that at least doubles or halves the share
QUANTILES = (0.01, *np.arange(1, 10) / 10, 0.99)
MOST_CATEGORIES = 20

Question = tuple[str, Flags, Flags]  # its words, and the answers then and now


@dataclass(frozen=True)
class Shift:
    column: str
    what: str  # which rows the shares count: "above 70"
    then: float
    now: float

    @property
    def size(self) -> float:
        return abs(self.now - self.then)

    def __str__(self) -> str:
        return f"“{self.column}” is {self.what} in {self.now:.0%} of rows, against {self.then:.0%}."


def shifts(
    then: pd.DataFrame,
    now: pd.DataFrame,
    columns: Sequence[Column],
    units: tuple[Ints, Ints] | None = None,
) -> list[Shift]:
    """The largest first. Rows that share one of `units`, such as a subject, count as fewer."""
    found = []
    for column in columns:
        questions = list(_questions(column, then[column.name], now[column.name]))
        chance = FALSE_ALARMS / len(columns) / len(questions)
        moved = [
            shift
            for what, before, after in questions
            if _matters(shift := Shift(column.name, what, before.mean(), after.mean()))
            and _chance_of(*_counts((before, after), units)) < chance
        ]
        found += sorted(moved, key=lambda shift: -round(shift.size, 2))[:1]
    plain = (Shift(each.column, each.what, float(each.then), float(each.now)) for each in found)
    return sorted(plain, key=lambda shift: -shift.size)


def _matters(shift: Shift) -> bool:
    low, high = sorted((shift.then, shift.now))
    is_steep = high >= 2 * low or 1 - low >= 2 * (1 - high)
    return shift.size >= (SMALLEST_OF_RARE if is_steep else SMALLEST_SHIFT)


def _questions(column: Column, then: pd.Series, now: pd.Series) -> Iterator[Question]:
    if column.kind is ColumnKind.NUMBER:
        return _of_numbers(as_numbers(then, column), as_numbers(now, column))
    if column.kind is ColumnKind.DATE:  # later dates are no news
        gaps = (np.asarray(as_dates(cells, column).isna()) for cells in (then, now))
        return iter([("empty", next(gaps), next(gaps))])
    return _of_categories(as_categories(then, column), as_categories(now, column))


def _of_numbers(then: Floats, now: Floats) -> Iterator[Question]:
    yield "empty", np.isnan(then), np.isnan(now)
    if np.isnan(then).all() or np.isnan(now).all():
        return
    quantiles = np.nanquantile(then, QUANTILES, method="nearest").tolist()
    edges = {float(f"{edge:.3g}") for edge in quantiles}
    if len(edges) < len(set(quantiles)):  # as years, which need all their digits
        edges = {float(f"{edge:.12g}") for edge in quantiles}
    for edge in sorted(edges):
        words = number(edge, 12).replace(",", "" if 1000 <= edge <= 2200 else ",")
        for side, is_on_side in (("above", np.greater), ("below", np.less)):
            before, after = is_on_side(then, edge), is_on_side(now, edge)
            if after.mean() > before.mean():  # says where the rows went, not what they left
                yield f"{side} {words}", before, after


def _of_categories(then: pd.Categorical, now: pd.Categorical) -> Iterator[Question]:
    then = then.remove_unused_categories()
    names = list(then.categories)
    places = match_categories(list(now.categories), names).take(now.codes)
    counts = np.bincount(then.codes, minlength=len(names))
    pooled = counts / len(then) + np.bincount(places[places >= 0], minlength=len(names)) / len(now)
    commonest = np.argsort(-pooled, kind="stable")[:MOST_CATEGORIES].tolist()
    for place in sorted(commonest, key=lambda at: counts[at] / len(then) * 2 - pooled[at]):
        words = f"“{shortened(names[place], 40)}”" if names[place] else "empty"
        yield words, then.codes == place, places == place
    is_empty = np.asarray(now == "") if "" in now.categories else np.zeros(len(now), dtype=bool)
    if "" not in names:
        yield "empty", np.zeros(len(then), dtype=bool), is_empty
    # A value that occurs only once would have been unknown too, had its row come later.
    yield "a value not met before", counts.take(then.codes) == 1, (places < 0) & ~is_empty


def _counts(answers: tuple[Flags, Flags], units: tuple[Ints, Ints] | None) -> list[int]:
    """Yes and no, then and now, as so many independent rows would have given them."""
    likeness, sizes = 0.0, [1.0, 1.0]
    if units is not None:  # Kish's design effect
        codes = [pd.factorize(each)[0] for each in units]
        sizes = [float(np.square(np.bincount(each)).sum() / len(each)) for each in codes]
        likeness = max(map(_likeness, answers, codes))
    counts = []
    for flags, size in zip(answers, sizes, strict=True):
        worth = 1 + (size - 1) * likeness
        counts += [round(flags.sum() / worth), round((~flags).sum() / worth)]
    return counts


def _likeness(flags: Flags, units: Ints) -> float:
    """The share of the variance that lies between units."""
    means = np.bincount(units, flags) / np.bincount(units)
    return float(means.take(units).var() / flags.var()) if flags.var() else 0.0


def _chance_of(yes: int, no: int, later_yes: int, later_no: int) -> float:
    """Of shares so far apart, if both came from the same rows (Fisher's exact test)."""

    def ways(total: int, chosen: int) -> float:
        return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)

    if later_yes * no < yes * later_no:
        return _chance_of(no, yes, later_no, later_yes)
    ayes, noes, later = yes + later_yes, no + later_no, later_yes + later_no
    every, tail = ways(ayes + noes, later), 0.0
    for count in range(later_yes, min(ayes, later) + 1):
        tail += (term := exp(ways(ayes, count) + ways(noes, later - count) - every))
        if term <= 1e-6 * tail:
            break
    return 2 * tail
