"""How new rows are unlike the training rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import as_categories, is_written
from neuropad.engine.cells.notation import Notations
from neuropad.engine.cells.text import span
from neuropad.engine.data.definitions import UNSEEN
from neuropad.engine.data.encoding import Summary, TableValues
from neuropad.engine.data.features import Feature
from neuropad.engine.expressions.tree import Variable

FAR = 0.25  # a value is unusual once it is this share of the training range beyond that range

Oddity = tuple[Flags, str]  # some rows, and what is odd about them


def usual_range(summary: Summary) -> tuple[float, float]:
    margin = FAR * (summary.high - summary.low)
    return summary.low - margin, summary.high + margin


def oddities(
    values: TableValues, features: Sequence[Feature], written: pd.DataFrame, notations: Notations
) -> Iterator[Oddity]:
    used = defaultdict(list)
    for feature in features:
        used[feature.column].append(feature)
    for name, own in used.items():
        if values.encoding[name].column.kind is ColumnKind.CATEGORY:
            found = _of_categories(values, name)
        else:
            found = _of_numbers(values, own, written, notations)
        yield from ((rows, words) for rows, words in found if rows.any())


def _of_categories(values: TableValues, name: str) -> Iterator[Oddity]:
    unseen = values.column(Variable(name, ColumnKind.CATEGORY)) == UNSEEN
    if unseen.any():
        empty = np.asarray(as_categories(values.table[name], values.encoding[name].column) == "")
        yield unseen & empty, f"No value for {name}"
        yield unseen & ~empty, f"Unseen category in {name}"


def _of_numbers(
    values: TableValues, features: list[Feature], written: pd.DataFrame, notations: Notations
) -> Iterator[Oddity]:
    name, summaries = features[0].column, values.encoding.summaries
    numbers = values.features(features, fill=False)
    gaps = np.isnan(numbers[:, 0])
    if gaps.any():
        notation, unread = values.encoding[name].column.notation, np.zeros_like(gaps)
        if name in written:
            markers = notation.missing + notations.get(name, notation).missing
            unread[gaps] = is_written(written[name][gaps], markers, notation.decimal)
            yield unread, f"Unreadable value in {name}"
        if not summaries[features[0]].has_gaps:
            yield gaps & ~unread, f"No value for {name}"
    for feature, cells in zip(features, numbers.T, strict=True):
        low, high = usual_range(summary := summaries[feature])
        if (far := (cells < low) | (cells > high)).any():
            trained = span(summary.low, summary.high)
            yield far, f"Far outside the training range of {feature.label} ({trained})"
