"""Settles what one cell leaves open: is 1,234 a thousand, and is 01/02/2024 in February?

The user's word comes first, then the column's other cells, the file's other columns and the
training file. Only then is there a guess, and a guess is always told.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from neuropad.engine.cells.dates import open_order
from neuropad.engine.cells.numbers import EITHER, WrittenNumber

T = TypeVar("T")
_DOTTED = re.compile(r"[0-9]{1,2}\.")


@dataclass(frozen=True)
class Habits:
    """What the whole file shows of the way that it was written."""

    separator: str | None
    decimal: str | None
    day_first: bool | None
    gaps_as_na: bool  # its number columns write NA for a missing value


def agreed(shown: Iterable[T | None]) -> T | None:
    """What all say, of those that say anything."""
    answers = {answer for answer in shown if answer is not None}
    return answers.pop() if len(answers) == 1 else None


def shown_decimal(numbers: Sequence[WrittenNumber]) -> str | None:
    marks = Counter(number.decimal for number in numbers if number.decimal in (".", ","))
    return marks.most_common(1)[0][0] if marks else None


def settle_decimal(
    numbers: Sequence[WrittenNumber], habits: Habits, trained: str
) -> tuple[str, bool]:
    """The decimal mark of a column, and whether it is a guess."""
    unclear = [number for number in numbers if number.decimal == EITHER]
    if (shown := shown_decimal(numbers)) or not unclear:
        return shown or habits.decimal or trained, False
    mark, other = ".," if "." in unclear[0].digits else ",."
    if mark == "." and habits.separator == ",":
        return ".", False
    # Nobody writes three decimals for money, or for 1,500 while writing none for 950.
    hundreds = any(number.digits.isdigit() and len(number.digits) > 1 for number in numbers)
    if habits.decimal == mark and hundreds and not trained:
        return other if any(number.digits.endswith("0") for number in unclear) else mark, True
    if habits.decimal or trained:
        return habits.decimal or trained, False
    if unclear[0].is_money or (hundreds and (mark == "," or habits.separator == ";")):
        return other, True
    if mark == ".":
        return ".", habits.separator == ";" or hundreds
    return "," if habits.separator == ";" else ".", True


def guess_day_first(texts: Sequence[str], habits: Habits) -> bool:
    dates = open_order(texts)
    firsts, seconds, years = (set(part) for part in zip(*dates, strict=True))
    # Over several years, or in twelve steps, the number that stays at 1 is the day.
    if {1} in (firsts, seconds) and (len(years) > 1 or len(firsts | seconds) == 12):
        return firsts == {1}
    is_european = habits.decimal == "," or habits.separator == ";"
    return is_european or any(_DOTTED.match(text) for text in texts)
