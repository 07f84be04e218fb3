"""What the user should know about a table before trusting a model of it."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.sampling import sampled
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_categories, as_numbers
from neuropad.engine.cells.text import quoted
from neuropad.engine.data.leakage import gives_away, terms_of

FEWEST_IN_CLASS = 10
_SAMPLE_ROWS = 4000


def cautions(table: pd.DataFrame, columns: Sequence[Column], skipped: bool = True) -> list[str]:
    """What may make a model of this table misleading, and with `skipped`, the rows it loses."""
    return [
        caution
        for target in columns
        if target.role is Role.TARGET and target.name in table.columns
        for caution in _cautions_about(target, table, columns, skipped)
    ]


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
    inputs = [each for each in columns if each.role is Role.INPUT]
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
