"""Finds where a table ends, when another table or a summary stands under it."""

import re

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.reading.grid import CellGrid
from neuropad.engine.reading.header import RULE, is_reading, is_value, is_word

_PAGE_BREAK = re.compile(r"^#|\bpage [0-9]|\bcontinued\b|^\([0-9]+ rows?\)", re.IGNORECASE)
_STATISTIC = re.compile(
    r"(totals?|sum|mean|average|median|min(imum)?|max(imum)?|count|sd|st\.? ?dev|std)\.?:?",
    re.IGNORECASE,
)
_MOST_BREAKS = 100  # that are looked at for the start of another table
_SUMMARY_ROWS = 20


def second_table(grid: CellGrid, blank: Ints, repeated: list[Ints]) -> tuple[int, int] | None:
    """Where another table starts, and its row of names.

    Those are new names after a blank row, or the same names under a caption. The same names alone
    start the next page or the next file of one table. `repeated` has the rows like each heading.
    """
    count = len(grid.columns[0])
    same = repeated[0][:_MOST_BREAKS].tolist() if repeated else []
    breaks = np.setdiff1d(blank + 1, blank)[:_MOST_BREAKS].tolist()
    if len(grid.columns) < 2 or not (same or breaks):
        return None
    is_known = np.zeros(count, dtype=bool)
    is_known[np.concatenate([blank, *repeated])] = True

    def is_alone(row: int) -> bool:
        texts = list(filter(None, grid.row(row)))
        return len(texts) < 2 and (not texts or is_word(texts[0]) or row in breaks)

    def is_caption(row: int) -> bool:
        return is_alone(row) or (row in breaks and not any(map(is_reading, grid.row(row))))

    top = np.flatnonzero(~is_known)[:10].tolist()
    starts = (next((r for r in range(at, count)[:10] if not is_alone(r)), 0) for at in breaks)
    for names in sorted({*same, *starts} - {0, count - 1}):
        start = names
        while start > max(0, names - 10) and (is_known[start - 1] or is_caption(start - 1)):
            start -= 1
        captions = [row for row in range(start, names) if not is_known[row]]
        above = [grid.row(row) for row in top if row < start]
        if names in same:
            texts = map(grid.row_text, captions)
            is_new = any(not (_PAGE_BREAK.search(text) or RULE.fullmatch(text)) for text in texts)
        else:
            is_new = not is_known[names] and _are_names(grid.row(names), above, bool(captions))
            is_new = is_new and any(map(is_reading, grid.row(names + 1)))
        if above and is_new:
            return ([row for row in captions if row in breaks] or captions or [names])[0], names
    return None


def summary_rows(grid: CellGrid, rows: Ints, blank: Ints) -> Ints:
    """The last few of `rows`, if they are set apart and have labels such as Mean and Max."""
    gaps = blank[blank < rows[-1]] if len(rows) else rows
    if not len(gaps) or gaps[-1] < rows[0]:
        return rows[:0]
    foot = rows[rows > gaps[-1]]
    if len(foot) > _SUMMARY_ROWS:
        return rows[:0]
    labels = [next(filter(None, grid.row(row)), "") for row in foot]
    statistics = {label for label in labels if _STATISTIC.fullmatch(label)}
    is_summary = all(map(is_word, labels)) and len(statistics) > max(1, len(labels) / 3)
    return foot if is_summary else rows[:0]


def _are_names(row: list[str], above: list[list[str]], has_caption: bool) -> bool:
    """Whether a row has different words where those above have values, beyond a single slip."""
    valued = [2 * sum(map(is_value, cells)) > len(cells) for cells in zip(*above, strict=True)]
    there = [cell for cell, has_values in zip(row, valued, strict=False) if has_values and cell]
    if not there or not all(map(is_word, there)) or any(map(is_reading, there)):
        return False
    is_other_width = all(list(map(bool, row)) != list(map(bool, other)) for other in above)
    return len(set(there)) > 1 or (len(there) == 1 and (has_caption or is_other_width))
