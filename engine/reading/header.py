"""Finds the header and the first row of data among titles, units and blank rows."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.cells.dates import read_date
from neuropad.engine.cells.numbers import (
    UNITS,
    hours,
    marked_number,
    read_numbers,
    seconds,
    written_number,
)
from neuropad.engine.cells.text import MISSING_NUMBER, cell_texts, quoted
from neuropad.engine.reading.limits import check_columns
from neuropad.engine.reading.options import Note, ReadOptions

TOP_ROWS = 200  # the header is looked for among these
_TOP_CELLS = 10_000  # and among fewer rows where they are wide
_LONG_RUN = 16  # cells that count up from 0, which chance does not explain
RULE = re.compile(r"[-=_+|:~ ]{3,}|```\w*")  # a drawn line, or a code fence
_BARE_NUMBER = re.compile(r"-?[0-9]{1,20}(\.[0-9]{1,20})?")
_YEAR = re.compile(r"(19|20)[0-9]{2}")
_UNIT = re.compile(rf"[(\[].*[)\]]|(?:in )?(?:{UNITS}|[$€£]|EUR|USD|GBP|deg\w*|-)")
_DESCRIPTION = re.compile(r"\{.*\}|.*\w\?")  # what a survey puts under its names
_NO_PART = ("", "Response", "Open-Ended Response")  # and under a question that has no parts

Row = list[str]


@dataclass(frozen=True)
class Layout:
    header: int | None  # index of the row of names
    start: int  # index of the first row of data
    names: Row  # "" where the header gives none
    headings: tuple[Row, ...]  # the header, then units and titles, to know them if they come again
    notes: tuple[Note, ...]


def find_layout(top: Sequence[Sequence[object]], options: ReadOptions) -> Layout:
    """`top` is the first rows of a file or sheet, blank ones too."""
    top = top[: (options.header or 0) + 30 + _TOP_CELLS // max([1, *map(len, top)])]
    rows = [[" ".join(text.split()) for text in cell_texts(row)] for row in top]
    check_columns(max(map(_filled, rows), default=0))
    if not any(map(_filled, rows)):
        raise TableError("It is empty. Choose a file that holds a table.")
    if options.header and not any(map(_filled, rows[options.header - 1 : options.header])):
        raise TableError(f"Row {options.header} is empty, so it is no header. Choose another row.")
    shape = _Top(rows)
    if options.header is None:
        header = shape.header_with({column.name.casefold() for column in options.like})
    else:
        header = options.header - 1 if options.header else None
    if header is None:
        start = shape.first_data_row()
        notes = _skipped(rows[:start])
        if options.header is None:
            text = "No row holds names for all the columns, so they are called column 1 and so on."
            notes.append(Note(text, doubt=start > 0 and shape.filled[start - 1] > 1))
        return Layout(None, start, [], (), tuple(notes))

    notes = _skipped(rows[:header])
    if options.header is None and shape.has_only_values(header):
        notes.append(Note(f"The numbers in row {header + 1} were taken as names.", doubt=True))
    names, start, headings = shape.names(header), header + 1, [rows[header]]
    if shape.is_split_below(header):
        names, start = _joined(names, shape.rows[header + 1]), header + 2
        headings.append(rows[header + 1])
        notes.append(Note(f"Rows {header + 1} and {header + 2} together give the names."))
    for at in range(start, min(header + 4, len(rows))):
        if shape.is_subheading(at):
            cells = quoted(filter(None, rows[at]))
            text = f"Row {at + 1} holds units or remarks ({cells}) and was skipped."
            is_rival = options.header is None and _could_be_names(rows[at])
            notes.append(Note(text + " Choose it if it is the header." * is_rival, doubt=is_rival))
            headings.append(rows[at])
        elif _filled(rows[at]):
            break
        start = at + 1
    titles = filter(_filled, rows[:header])
    return Layout(header, start, names, (*headings, *titles), tuple(notes))


@lru_cache(maxsize=4096)
def is_value(text: str) -> bool:
    """Whether a cell is a number, a date or a time, and not a word."""
    if _BARE_NUMBER.fullmatch(text):  # most cells of a wide table
        return True
    return any(map(str.isdigit, text[:40])) and bool(
        written_number(text)
        or read_date(text, True)
        or read_date(text, False)
        or not math.isnan(hours(text))
        or not math.isnan(seconds(text))
    )


def is_reading(text: str) -> bool:
    """Whether a cell under the header is a value. In the header, <18 or 2019* would be a name."""
    return is_value(text) or marked_number(text) is not None


def is_word(text: str) -> bool:
    return text.lower() not in MISSING_NUMBER and not is_value(text)


def are_units(row: Row) -> bool:
    return sum(bool(_UNIT.fullmatch(cell)) for cell in row) > _filled(row) / 2


def _could_be_names(row: Row) -> bool:
    is_plain = all(map(str.isidentifier, row)) and not are_units(row)
    return is_plain and len(set(row)) == len(row)


def _filled(row: Row) -> int:
    cells = list(filter(None, row))
    is_rule = all(map(RULE.fullmatch, cells))
    return 0 if is_rule else len(cells)


def _joined(groups: Row, parts: Row) -> Row:
    """“Spring” over “Units” and “Price” gives “Spring Units” and “Spring Price”."""
    spread: Iterator[str] = accumulate(groups, lambda before, group: group or before)
    return [
        f"{group} {part}".strip() if part not in _NO_PART else own
        for own, group, part in zip(groups, spread, parts, strict=True)
    ]


def _skipped(rows: list[Row]) -> list[Note]:
    titles = [" ".join(filter(None, row)) for row in rows if _filled(row)]
    text = f"Skipped {counted(len(titles), 'row')} above the table: {quoted(titles)}."
    return [Note(text)] if titles else []


class _Top:
    """The first rows, and which of their columns hold values."""

    def __init__(self, rows: list[Row]) -> None:
        self.lengths = list(map(len, rows))
        width = max(self.lengths)
        self.rows = rows = [row + [""] * (width - len(row)) for row in rows]
        self.filled = [_filled(row) for row in rows]
        half = max(self.filled) / 2
        self.wide = [at for at, count in enumerate(self.filled) if count > half]
        below = [row for row in rows[self.wide[0] + 1 :] if any(row)] or [rows[self.wide[0]]]
        lowest = below[-max(10, 4000 // len(rows[0])) :]
        self.valued = [
            column
            for column, cells in enumerate(zip(*lowest, strict=True))
            if all(map(_BARE_NUMBER.fullmatch, cells))
            or sum(map(is_value, cells)) >= max(1, sum(map(is_word, cells)))
        ]

    def header_with(self, expected: set[str]) -> int | None:
        """The header: the row with most of the `expected` names, or else the likeliest."""
        if expected:
            hits = {at: len(expected & set(map(str.casefold, self.rows[at]))) for at in self.wide}
            best = max(hits, key=hits.__getitem__)
            if hits[best] > len(expected) / 2:
                return best
        if not self.valued and "column 1" in expected:
            return None
        found = self._header_over_values() if self.valued else self._header_over_words()
        return self._header_with_gaps() if found is None else found

    def has_only_values(self, at: int) -> bool:
        return not self.is_heading(at) and any(is_value(self.rows[at][c]) for c in self.valued)

    def is_heading(self, at: int) -> bool:
        """Whether a row has words where the values belong, beyond one slip among numbers."""
        cells = [self.rows[at][column] for column in self.valued]
        words, values = sum(map(is_word, cells)), list(filter(is_value, cells))
        rising = len(values) > 2 and bool((np.diff(read_numbers(values)) > 0).all())  # a scale
        return words > 0 and (words >= len(values) or rising or all(map(_YEAR.fullmatch, values)))

    def is_subheading(self, at: int) -> bool:
        """Whether a row under the header has units or remarks where the values belong."""
        row = self.rows[at]
        cells = [row[column] for column in self.valued]
        words = list(filter(is_word, cells))
        if set(row) - {""} == {"-"}:  # "no unit"
            return True
        if not self.filled[at] or not words or any(map(is_reading, cells)):
            return False
        if any(map(_DESCRIPTION.fullmatch, words)):
            return True
        only_there = self.filled[at] == len(list(filter(None, cells))) < max(self.filled)
        return only_there or len(set(words)) > 1 or all(map(_UNIT.fullmatch, words))

    def is_split_below(self, header: int) -> bool:
        """Whether the header names groups of columns, which the next row tells apart."""
        if header + 1 == len(self.rows):
            return False
        groups, parts = self.rows[header], self.rows[header + 1]
        fills_gaps = not parts[0] and not any(map(is_reading, parts))
        fills_gaps = fills_gaps and all(map(any, zip(groups, parts, strict=True)))
        if not (fills_gaps or self.is_subheading(header + 1)):
            return False
        has_wide_group = any(
            groups[at - 1] and not groups[at] and parts[at - 1] and parts[at]
            for at in range(1, len(groups))
        )
        return has_wide_group and not are_units(parts)

    def first_data_row(self) -> int:
        def is_data(at: int) -> bool:
            row = self.rows[at]
            if row[0].startswith("# "):
                return False
            return at in self.wide or any(is_value(row[column]) for column in self.valued[1:])

        return next(filter(is_data, range(len(self.rows))), self.wide[0])

    def names(self, header: int) -> Row:
        """The header's cells, completed from a row of group names where they are not enough."""
        names = list(self.rows[header])
        names[0] = re.sub(r"^# (?!of )", "", names[0])  # numpy.savetxt
        if header and names[0][:1] == self.rows[header - 1][0][:1] in tuple("#;%!"):
            names[0] = names[0][1:].lstrip()  # it is the last of the comments
        if header == 0 or self.filled[header - 1] < 2:
            return names
        repeats, group = Counter(names), ""
        for column, above in enumerate(self.rows[header - 1]):
            group = above or group
            if not names[column] or (
                above and not self.rows[header][0] and names[column] in _NO_PART
            ):
                names[column] = above
            elif repeats[names[column]] > 1:
                names[column] = f"{group} {names[column]}".strip()
        return names

    def _header_over_values(self) -> int | None:
        candidates: list[int] = []
        for at in self.wide:
            if self._is_remark(at):
                continue
            is_new = all(self.rows[at] != self.rows[other] for other in candidates)
            if self.is_heading(at) or (not candidates and self._counts_along(at)):
                is_no_fuller = candidates and self.filled[at] <= self.filled[candidates[-1]]
                if is_no_fuller and any(is_reading(self.rows[at][c]) for c in self.valued):
                    break
                candidates += [at] * is_new
            elif not self._is_detail(at):
                break
        return max(candidates, key=self._likeliness, default=None)

    def _likeliness(self, at: int) -> tuple[bool, int, int, int]:
        cells = list(filter(None, self.rows[at]))
        follows_heading = at - 1 in self.wide and self.filled[at - 1] >= len(cells)
        is_wordy = len("".join(cells)) > 3 * len("".join(self.rows[at - 1]))
        is_described = is_wordy or any(map(_DESCRIPTION.fullmatch, cells))
        is_second = follows_heading and (are_units(cells) or is_described)
        # One name may come twice. Where most do, they are the names of groups.
        named = len(cells) if len(set(cells)) > 0.6 * len(cells) else len(set(cells))
        return not is_second, named, self.filled[:at].count(0), -at

    def _header_with_gaps(self) -> int | None:
        """The row of words right over the data, if it has one name for each group of columns."""
        at = self.first_data_row() - 1
        if at < 0 or self.filled[at] < 2 or self.lengths[at] < len(self.rows[at]):
            return None
        row = self.rows[at]
        return None if row[0].endswith(":") or any(map(is_value, row)) else at

    def _is_remark(self, at: int) -> bool:
        """A comment or a "Label:" line, unless the data or its units start right under it."""
        first = self.rows[at][0]
        following = next((row for row in self.wide if row > at), None)
        if following is None or not (first.startswith("#") or first.endswith(":")):
            return False
        more_heading = self.is_heading(following) and not are_units(self.rows[following])
        return more_heading or self.rows[following][0].endswith(":")

    def _is_detail(self, at: int) -> bool:
        """Whether "Exported, 2024-01-31" is in a block above the table, and no row of data."""
        gap = next((row for row in range(at, len(self.rows)) if not self.filled[row]), None)
        below = [row for row in self.wide if gap is not None and row > gap]
        if len(below) < 2:
            return False
        # Rows under a header that are all alike, and are more than pairs, are a table already.
        kinds = {tuple(map(is_value, row)) for row in self.rows[at:gap]}
        is_table = len(kinds) == 1 and at > 0 and self.is_heading(at - 1) and at + 1 != gap
        return (
            is_word(self.rows[at][0])
            and not (is_table and self.filled[at] >= min(3, self.filled[below[0]]))
            and below[0] - at < 12
            and self.is_heading(below[0])
            and not any(map(is_value, self.rows[below[0]]))
            and self.rows[below[0]] not in self.rows[:at]
        )

    def _counts_along(self, at: int) -> bool:
        """Whether a row's numbers are names: 2019, 2020, 2021 or 0, 1, 2, unlike those below."""

        def is_run(row: Row) -> bool:
            cells = [row[column] for column in self.valued if row[column]]
            if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
                return False
            steps = {int(second) - int(first) for first, second in pairwise(cells)}
            are_years = 1900 <= int(cells[0]) < int(cells[-1]) <= 2100 and len(steps) == 1
            return are_years or (
                cells[0] == "0" and steps == {1} and (len(cells) > 2 or not row[0])
            )

        row, below = self.rows[at], self.rows[at + 1 :]
        # A short first row of 0, 1, 2 is data where the rows below hold only whole numbers too.
        is_short = len(self.valued) < _LONG_RUN
        is_usual = (
            is_short
            and row[self.valued[0]] == "0"
            and all(
                other[column].isdecimal()
                for other in below
                for column in self.valued
                if other[column]
            )
        )
        return is_run(row) and not is_usual and not any(map(is_run, below))

    def _header_over_words(self) -> int | None:
        """In a table of words, the first full row is a header unless its words come again."""
        fullest = max(self.filled)
        first = next(at for at in self.wide if self.filled[at] >= max(fullest - 1, min(fullest, 3)))
        top = self.rows[first]
        below = [row for row in self.rows[first + 1 :] if row != top]
        recurring = sum(
            any(row[column] == cell for row in below) for column, cell in enumerate(top) if cell
        )
        return None if recurring >= self.filled[first] / 2 else first
