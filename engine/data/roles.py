"""What each column is good for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_numbers, distinct
from neuropad.engine.cells.notation import Notation, Notations
from neuropad.engine.cells.text import cell_text, name_words, quoted
from neuropad.engine.data.identifiers import ID_WORDS, SERIAL_WORDS, last_word

FEWEST_FILLED = 10
_SAMPLE_ROWS = 4000

# Words that end a column's name.
_CODE_WORDS = {"zip", "zipcode", "postcode", "code", "plz"}
_CLASS_WORDS = {"class", "label", "category", "species", "type", "digit", "cluster", "variety"}
_AXIS_WORDS = {"x", "y", "t", "n", "age", "time", "year", "month", "week", "day", "hour", "step"}
_TARGET_WORDS = (
    {"target", "label", "class", "outcome", "response"},
    {"result", "diagnosis", "species", "survived", "churn", "default", "fraud", "profit"},
    {"price", "sales", "revenue", "value", "quality", "score", "count"},
)


def suggest_columns(
    table: pd.DataFrame,
    targets: Sequence[str] = (),
    task: str | None = None,
    notations: Notations | None = None,
) -> tuple[Column, ...]:
    """A kind, a role and a reason for each column of a tidy table.

    `notations` say how its columns were written, where the table was read from text.
    """
    if unknown := [name for name in targets if name not in table.columns]:
        names = quoted(table.columns, most=10)
        raise TableError(f"There is no column {quoted(unknown)}. Choose among {names}.")
    notations, columns = notations or {}, []
    others = len(table.columns) - len(targets) - 1
    for name, cells in zip(map(str, table.columns), (s for _, s in table.items()), strict=True):
        notation = notations.get(name, Notation())
        column = Column(
            name,
            ColumnKind.CATEGORY
            if notation.is_category
            else _KINDS.get(cells.dtype.kind, ColumnKind.CATEGORY),
            notation=notation,
        )
        if name in targets:
            columns.append(
                _as_target(column, cells, task or ("regression" if targets[1:] else None))
            )
        elif len(table) <= 2 and cells.notna().any():
            columns.append(replace(column, reason="With so few rows, every column is used."))
        else:
            columns.append(_as_input(column, cells, others))
    return tuple(columns)


def likely_target(table: pd.DataFrame, notations: Notations | None = None) -> str:
    """A column that is named like an answer, or else the last that could be one."""

    def could_be(column: Column) -> bool:
        is_number = column.kind is ColumnKind.NUMBER
        is_class = column.kind is ColumnKind.CATEGORY and sample[column.name].nunique() <= 50
        return column.role is Role.INPUT and (is_number or is_class)

    sample = table.iloc[:: len(table) // _SAMPLE_ROWS + 1]
    names = [
        column.name for column in suggest_columns(sample, notations=notations) if could_be(column)
    ]
    if names and names[0].lower() == "y":
        return names[0]
    named = (
        name for words in _TARGET_WORDS for name in reversed(names) if last_word(name) in words
    )
    return next(named, names[-1] if names else str(table.columns[-1]))


_KINDS = {"i": ColumnKind.NUMBER, "f": ColumnKind.NUMBER, "M": ColumnKind.DATE}


def _as_target(column: Column, cells: pd.Series, task: str | None) -> Column:
    kind = column.kind
    if kind is ColumnKind.CATEGORY and task == "regression":
        if np.isnan(as_numbers(cells, column)).mean() > (cells.isna().mean() + 1) / 2:
            raise TableError(
                f"“{column.name}” holds text such as {quoted(cells.dropna().unique()[:2])}, so it "
                "cannot be predicted as a number. Predict it as classes, and as the only target."
            )
        kind = ColumnKind.NUMBER
    elif kind is ColumnKind.NUMBER and (
        task == "classification" or (task is None and _are_classes(column.name, cells))
    ):
        kind = ColumnKind.CATEGORY
    reason = {
        ColumnKind.NUMBER: "The number to predict.",
        ColumnKind.CATEGORY: "The class to predict.",
    }.get(kind, "")
    return replace(column, kind=kind, role=Role.TARGET, reason=reason)


def _are_classes(name: str, cells: pd.Series) -> bool:
    known = cells.dropna()
    values = np.sort(known.unique())
    if len(values) == 2:
        return len(known) > 2 or values.tolist() == [0, 1]
    if not 2 < len(values) <= min(50, len(known) / 2) or (values % 1).any():
        return False
    are_codes = len(values) <= 10 and values[0] == 0 and values[-1] == len(values) - 1
    return last_word(name) in _CLASS_WORDS or (name.lower() == "target" and are_codes)


def _as_input(column: Column, cells: pd.Series, others: int) -> Column:
    """`others` is how many more columns could be inputs."""
    is_text = column.kind is ColumnKind.CATEGORY
    known = cells if is_text else cells.dropna()
    counts = _tally(cells) if is_text else {}
    filled = sum(counts.values()) if is_text else len(known)
    gaps = len(cells) - filled
    if not filled:
        return _left_out(column, "It is empty.")
    if filled < min(FEWEST_FILLED, len(cells) / 10):  # such as remarks beside the table
        return _left_out(column, f"It is empty but for {counted(filled, 'cell')}.")
    if len(counts) == 1 or (not is_text and known.min() == known.max()):
        value = quoted([cell_text(next(iter(counts)) if is_text else known.iloc[0])])
        if gaps < 0.05 * len(cells) or column.kind is ColumnKind.DATE:
            return _left_out(column, f"It is constant: always {value}.")
        return replace(column, kind=ColumnKind.CATEGORY, reason=f"Either {value} or empty.")
    if is_text:
        return _as_text_input(column, counts, gaps)
    filling = f" {counted(gaps, 'gap')} will be filled with the average." if gaps else ""
    if column.kind is ColumnKind.DATE:
        return replace(column, reason=f"Dates, used as parts such as month and weekday.{filling}")
    numbers = known.to_numpy()
    if others and not (numbers[:1000] % 1).any():
        if _is_identifier(column.name, numbers, others):
            return _left_out(column, "It is an identifier: it only tells the rows apart.")
        if last_word(column.name) in ID_WORDS | _CODE_WORDS:
            return _as_text_input(replace(column, kind=ColumnKind.CATEGORY), _tally(cells), gaps)
    return replace(column, reason=f"Numbers.{filling}")


def _is_identifier(name: str, numbers: Floats, others: int) -> bool:
    word = last_word(name)
    if word in ID_WORDS:
        return len(pd.unique(numbers)) > 0.75 * len(numbers)
    counts_up = numbers[1] - numbers[0] == 1 and bool((np.diff(numbers) == 1).all())
    if word in SERIAL_WORDS or name.startswith("Unnamed: "):
        return counts_up or (len(numbers) >= 50 and len(pd.unique(numbers)) == len(numbers))
    is_axis = bool(_AXIS_WORDS & {each.rstrip("s0123456789") for each in name_words(name)})
    return counts_up and numbers[0] in (0, 1) and len(numbers) >= 30 and others > 1 and not is_axis


def _as_text_input(column: Column, counts: dict[object, int], gaps: int) -> Column:
    filled = sum(counts.values())
    some = [str(text) for text, _ in zip(counts, range(200), strict=False)]
    is_prose = sum(len(text.split()) for text in some) >= 4 * len(some)
    is_named = last_word(column.name) in ID_WORDS | {"name"}
    is_unique = len(counts) == filled and (filled >= 10 or is_named or is_prose)
    if is_unique or (filled >= 20 and len(counts) > filled / 2):
        what = "free text" if is_prose else "an identifier"
        how = "every value is different" if is_unique else "most values are different"
        return _left_out(column, f"It looks like {what}: {how}.")
    if len(counts) > 100 and sum(map(len, some)) > 60 * len(some):
        return _left_out(column, "It looks like free text: long, and mostly different.")
    if np.sort(np.fromiter(counts.values(), np.int64))[-50:].sum() < 0.1 * filled:
        return _left_out(column, f"It has {len(counts):,} different values, each of them rare.")
    pooled = " Any rare ones are pooled." if len(counts) > 10 else ""
    empty = " An empty cell is one more." if gaps else ""
    return replace(column, reason=f"{len(counts):,} categories.{empty}{pooled}")


def _tally(cells: pd.Series) -> dict[object, int]:
    codes, found = distinct(cells)
    counts = np.bincount(codes, minlength=len(found)).tolist()
    return {cell: count for cell, count in zip(found, counts, strict=True) if cell is not None}


def _left_out(column: Column, reason: str) -> Column:
    return replace(column, role=Role.IGNORED, reason=reason)
