"""Identifiers and codes: which numbers only label things, and which column names a row."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.text import cell_text, name_words

# Words that end a column's name.
ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "key", "identifier"}
CODE_WORDS = {"zip", "zipcode", "postcode", "code", "plz"}
_SERIAL_WORDS = {"index", "idx", "no", "nr", "num", "number", "#", "row", "rownames", "serial"}
_NUMBERED_THINGS = {"parcel", "apn", "pin", "account", "invoice", "order", "ticket", "policy"}
_NUMBERED_THINGS |= {"phone", "ssn", "mrn", "sku", "ean", "upc", "isbn", "ref", "reference"}
_NUMBERED_THINGS |= {"district", "tract", "folio", "permit", "listing", "receipt", "transaction"}
# As in caseid, docno and bcode, but not in words that happen to end so, such as paid and acid.
_JOINED_ENDING = re.compile(r"(id|[^aeiou]no|num|nbr|code?)\d*$")
_PLAIN_WORD = re.compile(r"(paid|^aid|bid|acid|[ao]lid|[lq]uid|[ai]pid|[bg]rid|mid|oid|inum)\d*$")
# Words anywhere in a name.
TIME_WORDS = {"t", "time", "date", "year", "season", "quarter", "month", "week", "day", "hour"}
TIME_WORDS |= {"yr", "period", "minute", "second", "timestamp", "ts", "epoch", "datetime"}
_AXIS_WORDS = TIME_WORDS | {"x", "y", "n", "age", "step"}
_AMOUNT_WORDS = {"price", "cost", "value", "amount", "total", "sale", "revenue", "income", "count"}
_AMOUNT_WORDS |= {"salary", "budget", "volume", "population", "size", "cumulative", "rank"}

_SAMPLE_ROWS = 2000
_LONGEST_NAME = 50  # characters, on average
_FEWEST_NAMES = 10
_MOST_TRIED = 30  # columns; an identifier is among the first
_NEIGHBOURS = 8  # that show how crowded the numbers are around each


def last_word(name: str) -> str:
    return "".join(name_words(name)[-1:])


def has_word(name: str, words: set[str]) -> bool:
    """Also as a plural, or with a number after it."""
    bare = {each.rstrip("0123456789") for each in name_words(name)}
    return bool(words & (bare | {each.removesuffix("s") for each in bare}))


def is_named_as_code(name: str) -> bool:
    """Whether the name suggests labels. Of “index” or “caseid”, the cells must bear that out."""
    word = last_word(name)
    return (
        word in ID_WORDS | CODE_WORDS | _SERIAL_WORDS
        or (word in _NUMBERED_THINGS and "per" not in name_words(name))
        or name_words(name)[:1] == ["id"]
        or name.startswith("Unnamed: ")
        or bool(_JOINED_ENDING.search(word) and not _PLAIN_WORD.search(word))
    )


def are_codes(name: str, numbers: Floats) -> bool:
    """Whether whole numbers stand for categories, such as stores or parcels, and not amounts."""
    if last_word(name) in ID_WORDS | CODE_WORDS:
        return True
    return is_named_as_code(name) and numbers.min() >= max(100_000, numbers.max() / 20)


def are_identifiers(name: str, numbers: Floats, others: int, is_leading: bool) -> bool:
    """Whether whole numbers only tell the rows apart.

    `others` is how many more columns could be inputs; a leading one is among the table's first.
    """
    count, different = len(numbers), len(pd.unique(numbers))
    if last_word(name) in ID_WORDS:
        return different > 0.75 * count
    if different < 0.95 * count:
        return False
    steps = np.diff(numbers)
    counts_up = bool((steps == 1).all())
    if is_named_as_code(name) and (counts_up or count >= 50):
        return counts_up or not has_word(name, _AMOUNT_WORDS | TIME_WORDS)
    if count < 30 or others < 2 or has_word(name, _AXIS_WORDS):
        return False
    if counts_up and numbers[0] in (0, 1):
        return True
    low, high = numbers.min(), numbers.max()
    if has_word(name, _AMOUNT_WORDS) or low < 0 or 1000 <= low <= high <= 2200:  # such as years
        return False
    if low >= 1e7 and 3 * low < high < 10 ** (np.floor(np.log10(low)) + 1):
        return True  # amounts that differ so much would not all have as many digits
    is_listed = is_leading and not counts_up and (steps >= 0).mean() > 0.95
    return bool(is_listed or low >= 10_000) and _were_handed_out(numbers)


def _were_handed_out(numbers: Floats) -> bool:
    """Measures that lay so close together would often be equal, as birthdays are in a crowd."""
    values = np.unique(numbers)
    if np.ptp(np.diff(values)) == 0 and values[1] - values[0] > 1:  # the steps of a scale
        return False
    expected = (_NEIGHBOURS / 2 / (values[_NEIGHBOURS:] - values[:-_NEIGHBOURS])).sum()
    return bool(expected >= 10 and len(numbers) - len(values) <= expected / 10)


def identifier_column(table: pd.DataFrame, columns: Sequence[Column]) -> str | None:
    """The column that best names a row, if any does. It may be an input too, as a date is.

    A key comes first, then a name, then a subject or a date, and last a count of the rows.
    """
    if table.empty:
        return None
    # The first rows show repeats that come in runs, and the others those that lie far apart.
    spread = np.arange(_SAMPLE_ROWS, len(table), len(table) // _SAMPLE_ROWS + 1)
    rows = np.append(np.arange(min(len(table), _SAMPLE_ROWS)), spread)
    ranks = {
        column.name: rank
        for column in islice(filter(_may_name_rows, columns), _MOST_TRIED)
        if (rank := _rank(column, table[column.name].iloc[rows]))
    }
    return min(ranks, key=ranks.__getitem__, default=None)


def _may_name_rows(column: Column) -> bool:
    if column.role in (Role.TARGET, Role.WEIGHT) or column.kind is ColumnKind.FORMULA:
        return False
    return (
        column.role is Role.IGNORED
        or column.kind is not ColumnKind.NUMBER
        or last_word(column.name) in ID_WORDS | {"#"}
    )


def _rank(column: Column, cells: pd.Series) -> int | None:
    known, word = cells.dropna(), last_word(column.name)
    if len(known) <= 0.9 * len(cells):
        return None
    different = known.nunique()
    is_unique = different > 0.9 * len(known)
    if column.kind is ColumnKind.DATE:
        return 5 if is_unique and different >= _FEWEST_NAMES else None
    is_number = known.dtype.kind in "if"
    if is_number and (known % 1).any():
        return None
    if not is_number and np.mean([len(cell_text(c)) for c in known.iloc[:200]]) > _LONGEST_NAME:
        return None
    if not is_unique:
        return 4 if word in ID_WORDS | {"#", "name"} and different >= _FEWEST_NAMES else None
    if word in ID_WORDS:
        return 1
    if not is_number:
        return 2 if column.role is Role.IGNORED or different >= _FEWEST_NAMES else None
    first = known.iloc[:_SAMPLE_ROWS].to_numpy()
    if first[0] in (0, 1) and (np.diff(first) == 1).all():
        return 6
    # A measure that the user left out is no name, however seldom it repeats.
    return 3 if is_named_as_code(column.name) or "identifier" in column.reason else None
