"""Settles what one cell leaves open: is 1,234 a thousand, and is 01/02/2024 in February?

The user's word comes first, then the column's other cells, the file's other columns and the
training file. Only then is there a guess, and a guess is always told.
"""

import datetime as dt
import operator
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from neuropad.engine.cells.dates import Dates, open_order, read_date, with_day_and_month_swapped
from neuropad.engine.cells.notation import FIRST_SHORT_YEAR, Notation
from neuropad.engine.cells.numbers import EITHER, WrittenNumber
from neuropad.engine.cells.text import name_words

T = TypeVar("T")
_DOTTED = re.compile(r"[0-9]{1,2}\.")
_FULL_YEAR = re.compile(r"(?:^|[-/. ])(?:19|20)[0-9]{2}\b")
_BIRTH = re.compile(r"birth|born|^dob$|^bday$|geb(urt|oren|$)|naissance|nacimiento|nascita")
_AHEAD = re.compile(r"due$|end|expir|matur|until|deadline|forecast|renew|retire")


@dataclass(frozen=True)
class Habits:
    """What the whole file shows of the way that it was written."""

    separator: str | None
    decimal: str | None
    day_first: bool | None
    gaps_as_na: bool  # its number columns write NA for a missing value
    decimals: Counter[str]  # how many columns show each mark
    pads_numbers: bool  # it writes 043.4, as instruments do

    def contradict(self, decimal: str) -> bool:
        """Whether the other columns speak against a column that shows this mark."""
        lead = self.decimals[decimal] - self.decimals["," if decimal == "." else "."]
        likelier = "," if self.separator == ";" else "."
        return len(self.decimals) > 1 and (lead < 0 or (lead == 0 and decimal != likelier))


def agreed(shown: Iterable[T | None]) -> T | None:
    """What all say, of those that say anything."""
    answers = {answer for answer in shown if answer is not None}
    return answers.pop() if len(answers) == 1 else None


def shown_decimal(numbers: Sequence[WrittenNumber]) -> str | None:
    marks = Counter(number.decimal for number in numbers if number.decimal in (".", ","))
    return marks.most_common(1)[0][0] if marks else None


def settle_decimal(
    numbers: Sequence[WrittenNumber], habits: Habits, training: Notation
) -> tuple[str, bool]:
    """The decimal mark of a column, and whether it is a guess."""
    unclear, trained = [each for each in numbers if each.decimal == EITHER], training.decimal
    if (shown := shown_decimal(numbers)) or not unclear:
        return shown or habits.decimal or trained, False
    mark, other = ".," if "." in unclear[0].digits else ",."
    # Nobody writes three decimals for money, or for 1,500 while writing none for 950.
    bare = [each.digits for each in numbers if each.digits.isdigit() and each.digits.strip("9")]
    hundreds = any(len(digits) > 1 for digits in bare)
    keeps_zeros = any(number.digits.endswith("0") for number in unclear)
    if mark == "." and habits.separator == ",":
        if trained:  # decimal commas would not have come along into such a file
            is_grouped = bool(training.forms) and "," not in "".join(training.forms)
            return trained if is_grouped else ".", False
        is_grouped = keeps_zeros and any(len(each) == 3 and each != "100" for each in bare)
        return other if is_grouped else mark, hundreds
    if habits.decimal == mark and hundreds and not trained:
        return other if keeps_zeros else mark, True
    if habits.decimal or trained:
        return habits.decimal or trained, False
    if unclear[0].is_money or (
        hundreds and (mark == "," or habits.separator == ";" or keeps_zeros)
    ):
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


def short_years(texts: Sequence[str], day_first: bool) -> list[int]:
    """The years that are written with two digits."""
    texts = [text for text in texts if not _FULL_YEAR.search(text)]
    dates = ((read_date(text, day_first, 2000), read_date(text, day_first, 1600)) for text in texts)
    return [late.year % 100 for late, early in dates if late and late != early]


def settle_first_year(name: str, years: Sequence[int]) -> int:
    """The start of the hundred years in which two-digit years lie closest together.

    Nobody is born in the future, and other dates are seldom far ahead unless they are deadlines.
    """
    now, words = dt.date.today().year, name_words(name)
    past, ahead = now - 99, now - 20
    if any(map(_BIRTH.search, words)):
        return past

    is_deadline = any(map(_AHEAD.match, words))

    def oddness(first: int) -> tuple[int, bool]:
        full = [first + (year - first) % 100 for year in years] or [now]
        return max(full) - min(full), max(full) > now + 10 and not is_deadline

    return min((FIRST_SHORT_YEAR, ahead if is_deadline else past, ahead), key=oddness)


def mend_swapped(texts: Sequence[str], dates: Dates) -> tuple[Dates, int | None]:
    """The dates, and the place of one whose day and month a spreadsheet seems to have swapped.

    One that is set for the other order turns 02/03 into a date, wrongly, but leaves 13/03 as text.
    Where no such text is left to prove it, the dates stay as they are.
    """
    known = np.flatnonzero(~np.isnat(dates[:2000]))
    given = dates[known].astype("datetime64[D]")
    months, years = given.astype("datetime64[M]"), given.astype("datetime64[Y]")
    day, month = (given - months).astype(int), (months - years).astype(int)  # from 0
    is_fixed, moves = day >= 12, (day < 12) & (day != month)
    if not is_fixed.any() or moves.sum() < 2:
        return dates, None
    swapped = np.where(moves, (months + day - month).astype("datetime64[D]") + month, given)
    before, after = (np.abs(np.diff(each).astype(int)).sum() for each in (given, swapped))
    example = int(known[np.argmax(moves)])
    is_text = (bool(open_order([texts[at]])) for at in known.tolist())
    if all(map(operator.eq, is_text, is_fixed)):
        is_no_chance = min(moves.sum(), is_fixed.sum()) >= 8 and after < 2 * before
        if after < before / 2 or is_no_chance:
            return with_day_and_month_swapped(pd.Series(dates)).to_numpy(copy=True), example
    is_suspect = after < before / 4 and 2 * is_fixed.sum() >= moves.sum() >= 4
    return dates, example if is_suspect else None
