"""Works out what divides a text file's cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.cells.numbers import written_number
from neuropad.engine.cells.text import MISSING_NUMBER, quoted
from neuropad.engine.reading.header import RULE, are_units, is_reading, is_value
from neuropad.engine.reading.options import Note

SPACES = " "
ONE_COLUMN = "\x1f"  # a separator that no file holds

Splitter = Callable[[str], list[str]]

_SPACES_HANDICAP = 0.15  # spaces are common inside cells too
_NOT_QUOTE_OR_LINE = bytes(set(range(256)) - set(b'"\n'))
_YEAR = re.compile(r"(?<= )(19|20)[0-9]{2}\b")
_WORDS = re.compile(r'"[^"]*"|\S+')
_PHRASES = re.compile(r'"[^"]*"|\S+(?: \S+)*')
# What is left in a cell when a line is cut at the wrong character.
_UNCUT = re.compile(r'[\t;|]|,\S|^"[^"]*$|^[^"]*"$|(?:^|\s)[-0-9.,]*[0-9]\.?\s+[-0-9.,]+(?:\s|$)')


def find_separator(lines: Sequence[str]) -> str:
    """The one that cuts most lines into the same number of clean cells."""
    lines = _content(lines)
    lines = [line for line in lines if not line.startswith("#")] or lines
    if len(lines) > 1 and "," not in lines[0] and all(is_value(line.strip()) for line in lines[1:]):
        return ONE_COLUMN if len(_PHRASES.findall(lines[0])) == 1 else SPACES
    scores = {ONE_COLUMN: 0.2}
    for separator in "\t;|,":
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        scores[separator] = _score(list(reader)) if any(separator in each for each in lines) else 0
    if max(scores.values()) > 1 - _SPACES_HANDICAP:
        return max(scores, key=scores.__getitem__)
    aligned = max((list(map(split, lines)) for split in _SPLITTERS), key=_score)
    has_values = sum(any(map(is_value, row)) for row in aligned) >= len(aligned) / 2
    body = _rows_of_values(lines) if scores["\t"] else []
    is_tabbed = bool(body) and all(line.strip("\r\n").split("\t") == line.split() for line in body)
    if (has_values or len({len(row) for row in aligned}) == 1) and not is_tabbed:
        scores[SPACES] = _score(aligned) - _SPACES_HANDICAP
    return max(scores, key=scores.__getitem__)


def quotes_are_text(data: bytes, separator: str) -> bool:
    """Whether some lines leave a quotation mark open though each is a whole row by itself.

    CSV has rules for them, so there such a line is a fault. Tab-separated text need have none.
    """
    if separator in (",", SPACES, ONE_COLUMN) or b'"' not in data:
        return False
    if b'"' not in data.translate(None, _NOT_QUOTE_OR_LINE).replace(b'""', b""):
        return False
    rows = [line.strip(b"\r").split(separator.encode()) for line in data.split(b"\n")]
    usual = _usual_width(list(map(len, rows)))
    quoting = [row for row in rows if any(b'"' in cell for cell in row)]
    opening = [cell for row in quoting for cell in row if cell.startswith(b'"')]
    closed = sum(cell.endswith(b'"') and cell.count(b'"') % 2 == 0 for cell in opening)
    return (
        all(len(row) == usual for row in quoting)
        and any(cell.count(b'"') % 2 for cell in opening)
        and closed < len(rows) / 2
    )


def aligned_to_tabs(lines: Sequence[str], top: int) -> tuple[list[str], tuple[Note, ...]]:
    """Space-aligned lines with one tab between cells, judging by the first `top` lines."""
    sample = _content(lines[:top])
    body = _rows_of_values(sample) or sample
    split = max(
        _SPLITTERS, key=lambda split: [_score(list(map(split, each))) for each in (body, sample)]
    )
    rows = list(map(split, lines))
    for row in rows[:top]:
        if len(row) > 1 and row[0] == "#":  # a comment, or numpy.savetxt's header
            row[:2] = [f"# {row[1]}"]
    usual = _usual_width([len(split(line)) for line in body])
    prose = {*range(_preface(lines[:top], rows, usual)), *_prose(lines, rows, usual, top)}
    for at in prose:
        rows[at] = [" ".join(rows[at]).lstrip('"')]
    lines, notes = _without_remarks(lines, rows, usual)
    widths = np.array(
        [len(row) * (not RULE.fullmatch(line)) for row, line in zip(rows, lines, strict=True)]
    )
    widths[list(prose)] = 0
    full = np.flatnonzero(widths == usual)
    if not len(full):
        return list(map("\t".join, rows)), notes
    # The header may be a cell short or have spaces in its names, so it is judged with the rest.
    first = full[0] - int(full[0] > 0 and widths[full[0] - 1] > usual / 2)
    table = [
        at
        for at in range(first, len(lines))
        if widths[at] and (at <= full[-1] or any(map(is_value, rows[at][1:])))
    ]
    odd = [at for at in table if widths[at] != usual and not lines[at].startswith("#")]
    has_row_names = odd == [first] and widths[first] == usual - 1 and lines[first][0] != " "
    spans = _spans([lines[at] for at in table]) if odd and not has_row_names else []
    for at in range(full[0] - has_row_names):
        rows[at] = [" ".join(rows[at])]  # a title, unless it lines up with the columns
    cut = {at: [lines[at].expandtabs()[span].strip() for span in spans] for at in table if spans}
    if sum(cut.get(at) == rows[at] for at in full.tolist()) > 0.9 * len(full) or len(spans) > usual:
        rows = [cut.get(at, row) for at, row in enumerate(rows)]
    elif odd := [at for at in odd if at > full[0]]:
        raise TableError(
            f"Line {odd[0] + 1:,} has {widths[odd[0]]} values where most lines have {usual}, so "
            "it is unclear which column each belongs to. Write ? for a missing value, and put "
            "quotation marks around text with spaces."
        )
    return list(map("\t".join, rows)), notes


def _preface(lines: Sequence[str], rows: Sequence[list[str]], usual: int) -> int:
    """How many lines of free text stand above the block that holds the names and the data."""
    fits = [len(row) == usual and any(map(is_value, row)) for row in rows[: len(lines)]]
    start = next((at for at in range(len(fits) - 4) if all(fits[at : at + 5])), 0)
    has_names = False
    while start:
        line, row = lines[start - 1], rows[start - 1]
        is_prose = len(row) != usual and len(_PHRASES.findall(line)) == 1
        if (is_prose and not RULE.fullmatch(line)) or (has_names and not row):
            break
        has_names |= bool(row) and not any(map(is_value, row)) and not RULE.fullmatch(line)
        start -= 1
    return start if has_names and 4 * sum(fits[:start]) < len(_content(lines[:start])) else 0


def _prose(lines: Sequence[str], rows: Sequence[list[str]], usual: int, top: int) -> list[int]:
    """The titles above the names, which by chance may have one word for each column, and the
    captions further down."""
    names, run, first = 0, 0, None  # `run` counts the rows of data since the names
    for at, row in enumerate(rows[:top]):
        if len(row) != usual or RULE.fullmatch(lines[at]):
            continue
        if any(map(is_reading, row)):
            first, run = first if run else at, run + 1
        elif not are_units(row) and row != rows[names] and not MISSING_NUMBER & {*row}:
            names, run = at, 0
        if run == 3:
            break
    if first is None or not run:
        return []
    captions = [
        at
        for at in range(first + 1, len(rows))
        if not rows[at - 1] and len(rows[at]) not in (0, usual)
        if not any(map(is_value, _YEAR.sub("", lines[at]).split()))
    ]
    return [at for at in range(names) if len(_PHRASES.findall(lines[at])) == 1] + captions


def _without_remarks(
    lines: Sequence[str], rows: list[list[str]], usual: int
) -> tuple[list[str], tuple[Note, ...]]:
    """Takes words such as "Provisional" off the end of the few rows of numbers that have them."""
    first = next((at for at, row in enumerate(rows) if len(row) == usual), 0)
    remarked = [
        at
        for at, row in enumerate(rows)
        if len(row) > usual
        and at > first
        and all(is_reading(cell) or cell.lower() in MISSING_NUMBER for cell in row[1:usual])
        and not any(map(is_reading, row[usual:]))
    ]
    kept = list(lines)
    # A header that is longer too has a name for them.
    if not remarked or (first and len(rows[first - 1]) > usual and any(map(is_value, rows[first]))):
        return kept, ()
    remarks = dict.fromkeys(" ".join(rows[at][usual:]) for at in remarked)
    for at in remarked:
        kept[at] = lines[at].rsplit(None, len(" ".join(rows[at][usual:]).split()))[0]
        del rows[at][usual:]
    text = f"Skipped remarks at the end of {counted(len(remarked), 'line')}: {quoted(remarks)}."
    return kept, (Note(text),)


_SPLITTERS: tuple[Splitter, ...] = (
    _PHRASES.findall,
    lambda line: _WORDS.findall(line) if '"' in line else line.split(),
)


def _content(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line.strip() and not RULE.fullmatch(line.strip())]


def _rows_of_values(lines: Sequence[str]) -> list[str]:
    """The lines that are mostly values, unless those are few. No title is among them."""
    lines = lines[-40:]
    words = (line.split()[:30] for line in lines)
    rich = [len(each) > 1 and 2 * sum(map(is_reading, each)) > len(each) for each in words]
    return list(compress(lines, rich)) if sum(rich) > max(1, len(lines) / 4) else []


def _usual_width(widths: Sequence[int]) -> int:
    counts = Counter(width for width in widths if width > 1)
    return max(counts, key=lambda width: (counts[width], width), default=1)


def _score(rows: list[list[str]]) -> float:
    widths = [len(row) for row in rows]
    usual = _usual_width(widths)
    if usual == 1:
        return 0.0
    cells = [cell.strip() for row in rows[-30:] for cell in row[:30]]
    inner = [cell[1:-1] if cell[:1] == cell[-1:] == '"' else cell for cell in cells]
    uncut = sum(bool(_UNCUT.search(cell[:200])) and not written_number(cell) for cell in inner)
    regular = (widths.count(usual) + len(widths) - widths.count(1)) / (2 * len(widths))
    return regular * (1 - 0.9 * uncut / len(cells))


def _spans(lines: list[str]) -> list[slice]:
    """The stretches of characters between the gutters that run down all the lines."""
    inked = 0
    for line in lines:
        inked |= int(re.sub(r"[^ ]", "1", line.expandtabs()).replace(" ", "0")[::-1], 2)
    return [slice(*found.span()) for found in re.finditer("1+", f"{inked:b}"[::-1])]
