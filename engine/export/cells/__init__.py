"""Reading a raw cell, in steps so plain that SQL, Excel, ONNX and Python can all take them.

These are written once, from the training file's notation. They read fewer spellings than the app's
own reader, but never another value: a cell that they cannot read is flagged.
"""

from dataclasses import dataclass

from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.text import MISSING as EMPTY_WORDS
from neuropad.engine.cells.text import MISSING_NUMBER
from neuropad.engine.data.definitions import WORDS, spaced_words
from neuropad.engine.data.encoding import Coding
from neuropad.engine.export.cells.categories import category_place, lower_cases
from neuropad.engine.export.cells.dates import date_hours
from neuropad.engine.export.cells.numbers import unmarked, written_number
from neuropad.engine.expressions.tree import (
    MISSING,
    Expression,
    F,
    Variable,
    call,
    choose,
    first_present,
    in_set,
    is_missing,
    labelled,
)

# What a consumer knows of a cell. In TEXT, a typed cell is spelled as in 1.5, true or 2024-01-31.
TEXT = Variable("text", "text")
NUMBER = Variable("number")  # missing unless the consumer holds the cell as a number


@dataclass(frozen=True)
class CellReading:
    value: Expression  # the column's variable in the definitions of inputs
    unreadable: Expression | None = None  # 1 where the cell is neither a value nor a gap, else 0

    @property
    def parts(self) -> list[Expression]:
        return [self.value] if self.unreadable is None else [self.value, self.unreadable]


def cell_reading(coding: Coding, kind: str, typed: Expression = NUMBER) -> CellReading:
    """`typed` is MISSING for a consumer whose numbers all come back from their text."""
    notation, text = coding.column.notation, labelled("trimmed", call(F.TRIM, TEXT))
    if kind == ColumnKind.CATEGORY:
        return CellReading(category_place(coding, text, typed))
    if kind == WORDS:
        empty = sorted(EMPTY_WORDS.union(*map(lower_cases, notation.missing)))
        said = choose(in_set(call(F.LOWER, text), empty), "", text)
        return CellReading(spaced_words(said, coding.words))
    gaps = sorted(MISSING_NUMBER.union(*map(lower_cases, notation.missing)))

    def is_gap() -> Expression:  # made anew for each use, so that SQL tests it only where it must
        return in_set(call(F.LOWER, text), gaps)

    if kind == ColumnKind.DATE:
        found = date_hours(notation, text)
        value = choose(is_gap(), MISSING, found) if notation.missing else found
    else:
        found = labelled("found", first_present(typed, written_number(notation, text)))
        value = unmarked(notation, found)
    return CellReading(value, choose(is_missing(found), choose(is_gap(), 0, 1), 0))
