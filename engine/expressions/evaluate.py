"""The engine's own reading of an expression, on NumPy arrays. A missing number is NaN."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.expressions.phrases import Phrases
from neuropad.engine.expressions.tree import (
    DATE_PARTS,
    DIGITS_PATTERN,
    NUMBER_PATTERN,
    SPACES,
    Call,
    Expression,
    F,
    Function,
    Number,
    Table,
    Text,
    Variable,
    walk,
)

Values = Mapping[Variable, np.ndarray]  # texts are arrays of objects


def evaluate(expression: Expression, variables: Values) -> np.ndarray:
    return evaluate_parts([expression], variables)[id(expression)]


def evaluate_parts(roots: Sequence[Expression], variables: Values) -> dict[int, np.ndarray]:
    """The value of every part, by its `id`. One that uses no variable has no axis."""
    return _values(walk(roots), variables.__getitem__)


def evaluate_each(
    roots: Iterable[Expression], value_of: Callable[[Variable], np.ndarray]
) -> Iterator[np.ndarray]:
    """One at a time, so that their steps need not be in memory together."""
    return (_values(root.parts, value_of)[id(root)] for root in roots)


@np.errstate(all="ignore")
def _values(
    parts: Iterable[Expression], value_of: Callable[[Variable], np.ndarray]
) -> dict[int, Any]:
    found: dict[int, Any] = {}
    for part in parts:
        if isinstance(part, Call):
            value = _FUNCTIONS[part.function](*[found[id(each)] for each in part.arguments])
        elif isinstance(part, Variable):
            value = value_of(part)
        elif isinstance(part, Number | Text):
            value = np.array(part.value, object if isinstance(part, Text) else np.float64)
        else:
            value = part  # a table
        found[id(part)] = value
    return found


def _each(function: Callable[..., object], dtype: type = object) -> Callable[..., np.ndarray]:
    return lambda *texts: np.asarray(np.frompyfunc(function, len(texts), 1)(*texts), dtype)


def _value_if(pattern: str) -> Callable[..., np.ndarray]:
    return _each(lambda text: float(text) if re.fullmatch(pattern, text) else np.nan, float)


def _places(keys: np.ndarray, table: Table) -> np.ndarray:
    return pd.Index(list(table.entries)).get_indexer(pd.Index(keys.ravel())).reshape(keys.shape)


def _look_up(keys: np.ndarray, table: Table, otherwise: np.ndarray) -> np.ndarray:
    places = _places(keys, table)
    values = np.array(list(table.entries.values()), object if table.type is str else np.float64)
    return np.where(places < 0, otherwise, values[places])


def _contains(texts: np.ndarray, part: np.ndarray) -> np.ndarray:
    wanted = part.item()
    if isinstance(texts, Phrases) and re.fullmatch(" [^ ]+ ", wanted):
        return texts.holding(wanted[1:-1])
    found = [wanted in text for text in texts.ravel().tolist()]
    return np.array(found, bool).reshape(texts.shape)


def _replace(texts: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Most texts lack most of the marks that are replaced, and so are left alone."""
    changed, has = texts.copy(), _contains(texts, old)
    changed[has] = _each(str.replace)(texts[has], old, new)
    return changed


def _first_present(first: Floats, second: Floats) -> Floats:
    gaps = np.isnan(first)
    return np.where(gaps, second, first) if gaps.any() or np.ndim(second) else first


def _date_part(hours: Floats, part: np.ndarray) -> Floats:
    dates = pd.DatetimeIndex((hours * 3600).astype("datetime64[s]"))
    return np.asarray(getattr(dates, DATE_PARTS[part.item()]), np.float64)


_FUNCTIONS: Mapping[Function, Callable[..., Any]] = {
    F.ADD: np.add,
    F.SUBTRACT: np.subtract,
    F.MULTIPLY: np.multiply,
    F.DIVIDE: np.divide,
    F.POWER: lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, a**b),  # NumPy has NaN⁰ = 1
    F.NEGATIVE: np.negative,
    F.SIN: np.sin,
    F.COS: np.cos,
    F.TAN: np.tan,
    F.TANH: np.tanh,
    F.ASINH: np.arcsinh,
    F.SIGMOID: lambda z: np.exp(-np.logaddexp(0, -z)),
    F.EXP: np.exp,
    F.LOG: np.log,
    F.LOG10: np.log10,
    F.SQRT: np.sqrt,
    F.ABS: np.abs,
    F.FLOOR: np.floor,
    F.MAX: np.maximum,
    F.CLIP: np.clip,
    F.FINITE: lambda x: np.where(np.isfinite(x), x, np.nan),
    F.LESS: np.less,
    F.AT_MOST: np.less_equal,
    F.EQUAL: np.equal,
    F.AND: np.logical_and,
    F.OR: np.logical_or,
    F.IS_MISSING: np.isnan,
    F.IN_SET: lambda keys, table: _places(keys, table) >= 0,
    F.LIKE: _each(fnmatchcase, bool),
    F.CONTAINS: _contains,
    F.INDICATOR: lambda truth: np.asarray(truth, np.float64),
    F.CHOOSE: np.where,
    F.FIRST_PRESENT: _first_present,
    F.LOOK_UP: _look_up,
    F.ARG_MAX: lambda *numbers: np.argmax(numbers, axis=0).astype(np.float64),
    F.DATE_PART: _date_part,
    F.TRIM: _each(lambda text: text.strip(SPACES)),
    F.SQUEEZE: _each(lambda text: " ".join(filter(None, text.split(" ")))),
    F.LOWER: _each(str.lower),
    F.REPLACE: _replace,
    F.JOIN: _each(str.__add__),
    F.WORD: _each(lambda text, place: "".join(text.split(" ")[int(place) :][:1])),
    F.NUMBER: _value_if(NUMBER_PATTERN),
    F.DIGITS: _value_if(DIGITS_PATTERN),
}
