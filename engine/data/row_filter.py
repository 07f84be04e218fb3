"""Filtering rows by typed conditions, such as `tenure < 12 and Contract = Two year`."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags
from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import Column
from neuropad.engine.cells.convert import distinct
from neuropad.engine.cells.text import category_key, cell_text, quoted
from neuropad.engine.data.typed_cells import typed_cell

EMPTY = "(empty)"
_SIZES: dict[str, Callable[..., object]] = {"<=": operator.le, "≤": operator.le}
_SIZES |= {">=": operator.ge, "≥": operator.ge}
_SIZES |= {"<": operator.lt, ">": operator.gt}
_UNEQUAL = ("!=", "<>", "≠")
_SIGNS = "|".join([*_UNEQUAL, *_SIZES, "==?"])


@dataclass(frozen=True)
class Condition:
    name: str  # of a column; with "", `value` is looked for in all the text
    sign: str
    value: str


def read_filter(text: str, names: Sequence[str]) -> list[Condition]:
    """A column may go by the start of its name. “and” inside a name or a value stays there."""
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = rf"(?:^|\s+and\s+)({known}|(?:(?!\sand\s)[^<>=!≠≤≥])+?)\s*({_SIGNS})"
    words, *parts = re.split(pattern, text.strip(), flags=re.IGNORECASE)
    found = [Condition("", "", words)] * bool(words)
    for name, sign, value in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if not value.strip():
            raise TableError(f"Type a value after “{name} {sign}”, or {EMPTY}.")
        found.append(Condition(_meant(name, names), sign, value.strip()))
    return found


def _meant(typed: str, names: Sequence[str]) -> str:
    key = typed.casefold()
    found = (
        [name for name in names if name == typed]
        or [name for name in names if name.casefold() == key]
        or [name for name in names if name.casefold().startswith(key)]
    )
    if not found:
        raise TableError(f"There is no column {quoted([typed])}.")
    if len(found) > 1:
        raise TableError(f"More than one column starts with {quoted([typed])}: {quoted(found)}.")
    return found[0]


def meeting(condition: Condition, cells: pd.Series, column: Column) -> Flags:
    """The rows whose cells meet it. A value is typed as it would be into a cell."""
    sign, text, is_text = condition.sign, condition.value, cells.dtype.kind == "O"
    if sign in _SIZES and (is_text or text == EMPTY):
        what = f"“{column.name}” holds text" if is_text else "An empty cell has no size"
        raise TableError(f"{what}, so compare with = or !=.")
    if is_text:
        key = "" if text == EMPTY else category_key(text)
        is_equal = _where(cells, lambda each: category_key(each) == key)
    elif text == EMPTY or (value := typed_cell(cells.iloc[:1], column, (), text)) is None:
        is_equal = cells.isna().to_numpy()
    elif sign in _SIZES:
        return np.asarray(_SIZES[sign](cells, value))
    else:
        is_equal = np.asarray(cells == value)
    return ~is_equal if sign in _UNEQUAL else is_equal


def holding(words: str, cells: pd.Series) -> Flags:
    """The rows whose cells have these words in them."""
    key = words.casefold()
    return _where(cells, lambda each: key in each.casefold())


def _where(cells: pd.Series, test: Callable[[str], bool]) -> Flags:
    codes, found = distinct(cells)
    return np.array([test(cell_text(cell)) for cell in found], dtype=bool)[codes]
