"""Finding the column that says when each row happened: a date, a year or an index."""

from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.text import name_words
from neuropad.engine.data.clues import Clues
from neuropad.engine.data.identifiers import TIME_WORDS, has_word
from neuropad.engine.data.split import stretches, time_values

FEWEST_TIMES = 5
FIRST_YEAR, LAST_YEAR = 1500, 2100
STRETCHES = 20
LEAST_DRIFT = 0.02  # of the target's variance, between stretches of time
# Such a date describes the row's subject, and does not say when the row came about.
_PAST_WORDS = {"birth", "born", "dob", "birthday", "birthdate", "yob", "built", "build", "founded"}
_PAST_WORDS |= {"hire", "hired", "joined", "remod", "renovated", "blt", "since", "cohort", "last"}
_INDEX_WORDS = TIME_WORDS | {"instant", "trend"}


@dataclass(frozen=True)
class Time:
    name: str
    is_sure: bool  # whether it is reason enough to split by time
    weight: tuple[object, ...]
    reason: str


def find_times(clues: Clues) -> list[Time]:
    """Every column that could be the time, the likeliest first."""
    found = filter(None, (_as_time(clues, column) for column in clues.columns))
    return sorted(found, key=lambda each: each.weight, reverse=True)


def are_years(values: Floats) -> bool:
    return bool(values.min() >= FIRST_YEAR and values.max() <= LAST_YEAR)


def _as_time(clues: Clues, column: Column) -> Time | None:
    name, cells = column.name, clues.table[column.name]
    is_date = column.kind is ColumnKind.DATE or cells.dtype.kind == "M"
    is_named = has_word(name, _INDEX_WORDS)
    could_be_years = cells.dtype.kind in "if" and not (cells.to_numpy()[:100] < FIRST_YEAR).any()
    if not (is_date or is_named or could_be_years) or cells.isna().mean() > 0.2:
        return None
    values = time_values(cells, column)
    moments = np.unique(values)
    steps = np.diff(values[cells.notna().to_numpy()])
    if len(moments) < 2:
        return None
    is_sorted = bool((steps >= 0).all() or (steps <= 0).all())
    gaps = np.diff(moments)
    is_regular = bool(np.isclose(gaps, np.median(gaps), rtol=0.1).mean() >= 0.8)
    is_number = cells.dtype.kind in "if"
    is_year = is_number and (are_years(values) or _are_months(values)) and is_regular
    if is_number and has_word(name, {"year", "yr"}) and "years" not in name_words(name):
        is_year = are_years(values) or (is_regular and values.min() >= 50 and values.max() < 100)
    elif is_year and not is_named:
        is_year = is_sorted and bool(np.median(gaps) <= 1)
    is_index = is_named and is_sorted and is_regular
    if not (is_date or is_year or is_index):
        return None

    is_past = has_word(name, _PAST_WORDS) or "birth" in name.lower()
    # Each subject's rows may run through time in their turn.
    in_order = bool(max((steps >= 0).mean(), (steps <= 0).mean()) >= 0.85) or is_sorted
    drifts = clues.alike_within(stretches(values, STRETCHES)) >= LEAST_DRIFT
    is_enough = len(moments) >= (FEWEST_TIMES if is_date or is_year else STRETCHES)
    is_sure = is_enough and not is_past and (drifts or (in_order and (is_date or is_year)))
    seen = "the target changes over time" if drifts else "the rows follow one another in time"
    latest = values.max() if is_date and not is_sorted else 0
    is_used = column.role is Role.INPUT or is_sorted
    weight = (not is_past, is_sure, is_used, in_order, is_date, is_year, latest, len(moments))
    return Time(name, is_sure, weight, seen if is_sure else "")


def _are_months(values: Floats) -> bool:
    """Written as 202407."""
    return are_years(values // 100) and bool(np.isin(values % 100, range(1, 13)).all())
