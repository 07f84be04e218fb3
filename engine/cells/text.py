"""The text of single cells: how it is tidied, compared, and known to mean "no value"."""

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from neuropad.engine.base.formatting import listed, number, shortened

# Never a category.
MISSING = frozenset(
    {"", "?", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "(null)", "<na>", "\\n"}
    | {"(blank)", "#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# Among numbers and dates these are gaps too. Among text they may be North America or a real answer.
MISSING_NUMBER = MISSING | frozenset(
    {"na", "none", "nil", "missing", "unknown", "nd", "n.d.", "n/d", "k.a.", "tbd", "??"}
    | {"-", "--", "---", "–", "—", ".", "..", "...", "…", "*", ":"}
    | {"inf", "-inf", "+inf", "infinity", "-infinity", "∞", "-∞"}
)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff")) | {0xA0: " ", 0x202F: " "}


def cell_text(cell: object) -> str:
    """Any cell as tidy text. A missing one is "", and the number 1.0 is "1"."""
    if isinstance(cell, str):
        if not cell.isascii():
            cell = unicodedata.normalize("NFC", cell).translate(_INVISIBLE)
        return cell.strip()
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, float | np.floating):
        return str(cell + 0.0).removesuffix(".0") if math.isfinite(cell) else ""
    if isinstance(cell, dt.datetime):
        return cell.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds()), 6), 60)
        sign = "-" if cell < dt.timedelta() else ""
        return f"{sign}{minutes // 60:.0f}h {minutes % 60:.0f}m {seconds:g}s"
    if isinstance(cell, bytes):
        return cell_text(cell.decode(errors="replace"))
    return str(cell)


def cell_texts(cells: Sequence[Any]) -> list[str]:
    """`cell_text` of each, and quickly where all are plain text."""
    if set(map(type, cells)) == {str} and all(map(str.isascii, cells)):
        return list(map(str.strip, cells))
    return [cell_text(cell) for cell in cells]


@lru_cache(maxsize=2**15)  # a model's categories are looked up for every table
def category_key(text: str) -> str:
    """The same for spellings that people mean alike: "Yes", " YES" and "yes.", or 1 and 1.0."""
    text = re.sub(r"^'(?=[-=+@])", "", text)  # as a scored file marks text
    key = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
    whole, _, fraction = key.partition(".")
    if (whole.removeprefix("-") + fraction).isdecimal():
        sign = "-" if whole.startswith("-") else ""
        return f"{sign}{whole.lstrip('-0') or 0}.{fraction.rstrip('0')}".removesuffix(".")
    return key.rstrip(".") or key


def name_words(name: str) -> list[str]:
    """The words of a column's name, in lower case: PassengerId has "passenger" and "id"."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def quoted(texts: Iterable[str], most: int = 3) -> str:
    """A few cells or names, as they are put in a sentence."""
    every = list(texts)
    shown = [f"“{shortened(text, 60)}”" for text in every[:most]]
    if len(every) > most:
        shown.append(f"{len(every) - most:,} more")
    return listed(shown)


def span(low: float, high: float) -> str:
    """“3 to 16,305”, but with no thousands mark in what may be years: “2007 to 2009”."""
    words = f"{number(low, 6)} to {number(high, 6)}"
    return words.replace(",", "") if low >= 1000 and high <= 2200 else words
