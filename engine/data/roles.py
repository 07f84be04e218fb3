"""What each column is good for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_numbers, distinct
from neuropad.engine.cells.notation import Notation, Notations
from neuropad.engine.cells.text import cell_text, name_words, quoted
from neuropad.engine.data.curves import without_gaps
from neuropad.engine.data.identifiers import (
    ID_WORDS,
    TIME_WORDS,
    are_codes,
    are_identifiers,
    is_named_as_code,
    last_word,
)
from neuropad.engine.data.pixels import Places, find_pixels, shape_of

FEWEST_FILLED = 10
FEWEST_TEXTS = 50
MOST_LABELS = 62  # digits and letters
_SAMPLE_ROWS = 4000

# Words that end a column's name.
_CLASS_WORDS = {"class", "label", "category", "species", "type", "digit", "cluster", "variety"}
# Names of answers, the surest first.
_TARGET_WORDS = (
    {"target", "label", "outcome", "response"},
    {"result", "diagnosis", "survived", "churn", "churned", "attrition", "fraud", "profit"},
    {"price", "sales", "revenue"},
    {"class", "species", "default", "salary", "wage", "rent"},
    {"value", "quality", "score", "count", "y"},
)
# These are as often an input's name, such as a ticket's class, unless they close the table.
_CLOSING_WORDS = {"class", "species", "default", "y"}
_WHEN_AND_WHERE = TIME_WORDS - {"time"} | {"lat", "latitude", "lon", "lng", "long", "longitude"}
_LEADING_COLUMNS = 3


def suggest_columns(
    table: pd.DataFrame,
    targets: Sequence[str] = (),
    task: str | None = None,
    notations: Notations | None = None,
    pixels: Places | None = None,
) -> tuple[Column, ...]:
    """A kind, a role and a reason for each column of a tidy table.

    `notations` say how its columns were written, where the table was read from text. `pixels` are
    recognised unless they are given.
    """
    if unknown := [name for name in targets if name not in table.columns]:
        names = quoted(table.columns, most=10)
        raise TableError(f"There is no column {quoted(unknown)}. Choose among {names}.")
    notations, columns = notations or {}, []
    pixels = find_pixels(table, others=targets) if pixels is None else pixels
    shape = shape_of(pixels.values()) if pixels else (0, 0)
    others = len(table.columns) - len(targets) - 1
    for place, (name, cells) in enumerate((str(n), each) for n, each in table.items()):
        notation = notations.get(name, Notation())
        column = Column(
            name,
            ColumnKind.CATEGORY
            if notation.is_category
            else _KINDS.get(cells.dtype.kind, ColumnKind.CATEGORY),
            notation=notation,
            pixel=pixels.get(name),
        )
        if name in targets:
            usual = "regression" if targets[1:] or column.pixel else None
            if pixels and not usual and _are_labels(cells):
                usual = "classification"
            columns.append(_as_target(column, cells, task or usual))
        elif column.pixel:  # a blank one stays too, or the picture would have holes
            reason = f"A pixel of a picture of {shape[0]} × {shape[1]}."
            columns.append(replace(column, kind=ColumnKind.NUMBER, reason=reason))
        elif len(table) <= 2 and cells.notna().any():
            columns.append(replace(column, reason="With so few rows, every column is used."))
        else:
            columns.append(_as_input(column, cells, others, place < _LEADING_COLUMNS))
    return tuple(columns)


def likely_target(table: pd.DataFrame, notations: Notations | None = None) -> str:
    """A column that is named like an answer, or else the last that is no code, time or place."""

    def could_be(column: Column) -> bool:
        is_number = column.kind is ColumnKind.NUMBER
        is_class = column.kind is ColumnKind.CATEGORY and sample[column.name].nunique() <= 50
        return column.role is Role.INPUT and not column.pixel and (is_number or is_class)

    sample = table.iloc[:: len(table) // _SAMPLE_ROWS + 1]
    names = [
        column.name for column in suggest_columns(sample, notations=notations) if could_be(column)
    ]
    if not names:
        return str(table.columns[-1])

    def doubt(name: str) -> tuple[int, bool, bool]:
        if (rank := _name_rank(name, names)) is not None:
            return rank, name not in (names[0], names[-1]), len(name_words(name)) > 1
        is_code = is_named_as_code(name) and sample[name].nunique() > 2
        return len(_TARGET_WORDS), is_code or last_word(name) in _WHEN_AND_WHERE, False

    return min(reversed(names), key=doubt)


def _name_rank(name: str, names: Sequence[str]) -> int | None:
    """How surely it is an answer's name, as a place in `_TARGET_WORDS`."""
    word, words = last_word(name), name_words(name)
    if words == ["y"] and name == names[0]:
        return 0
    if word in _CLOSING_WORDS and name != names[-1] and len(words) > 1:
        return None  # a building's class is a code
    if word in _CLOSING_WORDS and name == names[-1] and len(words) == 1:
        is_coordinate = word == "y" and "x" in map(str.lower, names)
        return len(_TARGET_WORDS) - 1 if is_coordinate else 1
    rank = next((place for place, each in enumerate(_TARGET_WORDS) if word in each), None)
    # As in “saleprice” or “price per room”. Of several, none stands out.
    if rank is None and "price" in name.lower() and sum("price" in n.lower() for n in names) == 1:
        return _name_rank("price", names)
    return rank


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
    if cells.iloc[:1000].nunique() > 50:
        return False
    known = cells.dropna()
    values = np.sort(known.unique())
    if len(values) == 2:
        return len(known) > 2 or values.tolist() == [0, 1]
    if not 2 < len(values) <= min(50, len(known) / 2) or (values % 1).any():
        return False
    count_from_0 = len(values) <= 10 and values[0] == 0 and values[-1] == len(values) - 1
    return last_word(name) in _CLASS_WORDS or (name.lower() == "target" and count_from_0)


def _are_labels(cells: pd.Series) -> bool:
    """Whole numbers beside a picture name what it shows, whatever their column is called."""
    values = cells.dropna().unique()
    are_whole = cells.dtype.kind in "if" and not (values % 1).any()
    return are_whole and 1 < len(values) <= min(MOST_LABELS, len(cells) / 2)


def _as_input(column: Column, cells: pd.Series, others: int, is_leading: bool) -> Column:
    """`others` is how many more columns could be inputs."""
    is_text = column.kind is ColumnKind.CATEGORY
    counts = _tally(cells) if is_text else {}
    known = np.zeros(0) if is_text else without_gaps(cells.to_numpy())  # far quicker than dropna
    filled = sum(counts.values()) + len(known)
    gaps = len(cells) - filled
    if not filled:
        return _left_out(column, "It is empty.")
    if filled < min(FEWEST_FILLED, len(cells) / 10):  # such as remarks beside the table
        return _left_out(column, f"It is empty but for {counted(filled, 'cell')}.")
    if len(counts) == 1 or (not is_text and known.min() == known.max()):
        value = quoted([cell_text(next(iter(counts)) if is_text else cells.dropna().iloc[0])])
        if gaps < 0.05 * len(cells) or column.kind is ColumnKind.DATE:
            return _left_out(column, f"It is constant: always {value}.")
        return replace(column, kind=ColumnKind.CATEGORY, reason=f"Either {value} or empty.")
    if is_text:
        return _as_text_input(column, counts, gaps)
    filling = f" {counted(gaps, 'gap')} will be filled with the average." if gaps else ""
    if column.kind is ColumnKind.DATE:
        return replace(column, reason=f"Dates.{filling}")
    if others and not (known[:1000] % 1).any():
        if are_identifiers(column.name, known, others, is_leading):
            return _left_out(column, "It is an identifier: it only tells the rows apart.")
        if are_codes(column.name, known):
            return _as_text_input(replace(column, kind=ColumnKind.CATEGORY), _tally(cells), gaps)
    return replace(column, reason=f"Numbers.{filling}")


def _as_text_input(column: Column, counts: dict[object, int], gaps: int) -> Column:
    filled = sum(counts.values())
    some = [str(text) for text, _ in zip(counts, range(200), strict=False)]
    length = sum(len(text.split()) for text in some) / len(some)  # in words
    is_named = last_word(column.name) in ID_WORDS | {"name"}
    is_prose = length >= (5 if is_named else 3)
    if is_prose and filled >= FEWEST_TEXTS and len(counts) > filled / 2:
        return replace(column, reason="Short text.")
    is_unique = len(counts) == filled and (filled >= 10 or is_named or length >= 4)
    if is_unique or (filled >= 20 and len(counts) > filled / 2):
        what = "free text, with too few rows to learn words from" if is_prose else "an identifier"
        how = "every value is different" if is_unique else "most values are different"
        return _left_out(column, f"It looks like {what}: {how}.")
    if is_named_as_code(column.name) and len(counts) > max(filled / 4, 50):
        return _left_out(column, "It looks like an identifier: few rows share each value.")
    empty = " An empty cell is one more." if gaps else ""
    return replace(column, reason=f"{len(counts):,} categories.{empty}")


def _tally(cells: pd.Series) -> dict[object, int]:
    codes, found = distinct(cells)
    counts = np.bincount(codes, minlength=len(found)).tolist()
    return {cell: count for cell, count in zip(found, counts, strict=True) if cell is not None}


def _left_out(column: Column, reason: str) -> Column:
    return replace(column, role=Role.IGNORED, reason=reason)
