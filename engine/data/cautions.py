"""What the user should know about a table before trusting a model of it."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import counted, listed
from neuropad.engine.base.sampling import sampled
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_categories, as_numbers
from neuropad.engine.cells.text import cell_text, quoted
from neuropad.engine.data.fitting import Fitting
from neuropad.engine.data.leakage import gives_away, terms_of

FEWEST_IN_CLASS = 10
FEWEST_FOR_WILD = 20  # rows
MOST_NAMED = 3  # columns, and cells of each
_SAMPLE_ROWS = 4000


def cautions(table: pd.DataFrame, columns: Sequence[Column], skipped: bool = True) -> list[str]:
    """What may make a model of this table misleading, and with `skipped`, the rows it loses."""
    targets = [each for each in columns if each.role is Role.TARGET and each.name in table.columns]
    about = [text for each in targets for text in _cautions_about(each, table, columns, skipped)]
    return [*about, *_wild_cells(table, columns, targets)] if targets else []


def _wild_cells(
    table: pd.DataFrame, columns: Sequence[Column], targets: Sequence[Column]
) -> Iterator[str]:
    known = np.ones(len(table), dtype=bool)
    for target in (each for each in targets if each.kind is ColumnKind.NUMBER):
        known &= ~np.isnan(as_numbers(table[target.name], target))
    if known.sum() < FEWEST_FOR_WILD or any(each.kind is ColumnKind.DATE for each in targets):
        return
    fitting = Fitting(table, columns, np.flatnonzero(known))
    found = [
        (column, rows)
        for column in columns
        if column.role in (Role.INPUT, Role.TARGET)
        and column.kind in (ColumnKind.NUMBER, ColumnKind.DATE)
        and not column.pixel
        and len(rows := fitting.wild_rows(column))
    ]
    for column, rows in found[:MOST_NAMED]:
        cells = table[column.name].iloc[rows[:MOST_NAMED]]
        named = [
            f"{cell_text(cell)} in row {row + 1:,}" for row, cell in zip(rows, cells, strict=False)
        ]
        more = [f"{len(rows) - MOST_NAMED:,} more"] * (len(rows) > MOST_NAMED)
        yield (
            f"“{column.name}” has {counted(len(rows), 'wild cell')}, far from all the others: "
            f"{listed(named + more)}. Correct or empty any that are mistakes."
        )
    if rest := [column.name for column, _ in found[MOST_NAMED:]]:
        yield f"There are also wild cells in {quoted(rest)}."


def _cautions_about(
    target: Column, table: pd.DataFrame, columns: Sequence[Column], tell_skipped: bool
) -> Iterator[str]:
    answers: Floats | Ints
    if target.kind is ColumnKind.CATEGORY:
        classes = as_categories(table[target.name], target)
        answers, known = classes.codes.astype(np.int64), np.asarray(classes != "")
        counts = np.bincount(answers[known], minlength=len(classes.categories))
        small = (counts > 0) & (counts < FEWEST_IN_CLASS)
        if small.sum() == 1:
            yield (
                f"The class {quoted(classes.categories[small])} has only "
                f"{counted(counts[small][0], 'row')}: too few to learn or judge it well."
            )
        elif small.any():
            yield (
                f"The classes {quoted(classes.categories[small])} have fewer than "
                f"{FEWEST_IN_CLASS} rows each: too few to learn or judge them well."
            )
    else:
        answers = as_numbers(table[target.name], target)
        known = ~np.isnan(answers)
    if tell_skipped and (skipped := int((~known).sum())):
        verb = "is" if skipped == 1 else "are"
        yield f"{counted(skipped, 'row')} with no value for “{target.name}” {verb} skipped."

    rows = sampled(np.flatnonzero(known), _SAMPLE_ROWS)
    sample, answers = table.iloc[rows], answers[rows]
    inputs = [each for each in columns if each.role is Role.INPUT and not each.pixel]
    if len(inputs) < 2:  # a lone input that fits perfectly is an exercise, not a leak
        return
    numbers = {c.name: as_numbers(sample[c.name], c) for c in inputs if c.kind is ColumnKind.NUMBER}
    codes = {
        c.name: as_categories(sample[c.name], c).codes.astype(np.int64)
        for c in inputs
        if c.kind is ColumnKind.CATEGORY
    }
    with np.errstate(all="ignore"):
        alone = [name for name, cells in (numbers | codes).items() if gives_away(cells, answers)]
        terms = (
            [] if alone or answers.dtype.kind == "i" else terms_of(answers.astype(float), numbers)
        )
    for name in alone:
        yield (
            f"“{name}” gives “{target.name}” away: it predicts it almost perfectly by itself. "
            "Leave it out unless it is known before the answer is."
        )
    if 0 < len(terms) < len(inputs):
        yield (
            f"{quoted(terms, most=6)} give “{target.name}” away: it can be added up from them "
            "exactly. Leave them out unless they are known before the answer is."
        )
