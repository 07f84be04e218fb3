"""Works out what divides a text file's cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.numbers import written_number
from neuropad.engine.reading.header import RULE, is_value

SPACES = " "
ONE_COLUMN = "\x1f"  # a separator that no file holds

Splitter = Callable[[str], list[str]]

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
        scores[separator] = _score(list(reader))
    aligned = max((list(map(split, lines)) for split in _SPLITTERS), key=_score)
    has_values = sum(any(map(is_value, row)) for row in aligned) >= len(aligned) / 2
    if has_values or len({len(row) for row in aligned}) == 1:
        scores[SPACES] = _score(aligned) - 0.15  # spaces are common inside cells too
    return max(scores, key=scores.__getitem__)


def aligned_to_tabs(lines: Sequence[str], top: int) -> list[str]:
    """Space-aligned lines with one tab between cells, judging by the first `top` lines."""
    sample = _content(lines[:top])
    split = max(_SPLITTERS, key=lambda split: _score(list(map(split, sample))))
    rows = list(map(split, lines))
    for row in rows[:top]:
        if len(row) > 1 and row[0] == "#":  # a comment, or numpy.savetxt's header
            row[:2] = [f"# {row[1]}"]
    widths = np.array(
        [len(row) * (not RULE.fullmatch(line)) for row, line in zip(rows, lines, strict=True)]
    )
    usual = _usual_width([len(split(line)) for line in sample])
    full = np.flatnonzero(widths == usual)
    if not len(full):
        return list(map("\t".join, rows))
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
    return list(map("\t".join, rows))


_SPLITTERS: tuple[Splitter, ...] = (
    _PHRASES.findall,
    lambda line: _WORDS.findall(line) if '"' in line else line.split(),
)


def _content(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line.strip() and not RULE.fullmatch(line.strip())]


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
