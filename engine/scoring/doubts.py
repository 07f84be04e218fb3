"""What deserves a look when a model is given new rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
import pandas as pd

from neuropad.engine.base.formatting import counted
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.text import quoted
from neuropad.engine.data.encoding import TableValues
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.expressions.tree import Variable
from neuropad.engine.project.oddities import Oddity
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.reading import Note, Reading
from neuropad.engine.reading.sentinels import find_sentinels, may_be_sentinel

MOST_CAUSES = 3


def written_cells(reading: Reading) -> pd.DataFrame:
    """The cells as they were saved, under the model's names for their columns."""
    return reading.verbatim().set_axis(reading.table.columns, axis=1)


def odd_rows(oddities: Sequence[Oddity]) -> str:
    """A count of the rows that have a warning, with the commonest; "" if none has."""
    if not oddities:
        return ""
    flagged = reduce(np.logical_or, (rows for rows, _ in oddities))
    causes, total = Counter({words: int(rows.sum()) for rows, words in oddities}), flagged.sum()
    commonest = [
        f"{cause}: {counted(count, 'row')}." for cause, count in causes.most_common(MOST_CAUSES)
    ]
    return (
        f"{total:,} of {counted(len(flagged), 'row')} "
        f"{'is' if total == 1 else 'are'} unlike the training rows, so the answers "
        f"may be wrong. {' '.join(commonest)} answers() marks each such row."
    )


def notes_for(
    predictor: Predictor, reading: Reading, values: TableValues | None = None
) -> list[Note]:
    """What was done to columns that the model does not use changes no answer, and is left out."""
    used = predictor.columns
    notes = [n for n in reading.notes if not n.column or (n.doubt and n.column in used)]
    return [*notes, *_unknown_markers(predictor, values or predictor.read(reading.table))]


def _unknown_markers(predictor: Predictor, values: TableValues) -> Iterator[Note]:
    """Numbers such as -999, which the training table did not hold or did not say were gaps."""
    columns = {}
    for name in predictor.columns:
        column = predictor.encoding[name].column
        known = predictor.encoding.summaries.get(Feature(FeatureKind.NUMBER, name))
        if column.kind is ColumnKind.NUMBER and known:
            numbers = values.column(Variable(name))
            lowest = np.fmin.reduce(numbers, initial=known.low)
            if lowest < known.low and may_be_sentinel(lowest):
                columns[name] = np.append([known.low, known.high], numbers)
    for marker, names in find_sentinels(columns).items():
        if holders := [name for name in names if float(marker) in columns[name]]:
            yield Note(
                f"{marker} in {quoted(holders)} was used as a number, but lies far below every "
                "training value. If it means “missing”, add it to the missing markers.",
                doubt=True,
            )
