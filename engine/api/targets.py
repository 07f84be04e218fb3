"""`train(X, y)`: targets that are given as values beside a table, and not by name."""

from collections.abc import Iterable, Sized
from dataclasses import dataclass
from typing import Any

import pandas as pd

from neuropad.engine.api.foreign import as_columns, as_frame
from neuropad.engine.api.tables import Table, is_file, read_table
from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import counted
from neuropad.engine.cells.convert import match_names, tidy_names, unique_names

MOST_LABELS = 20  # so few different integers are classes, as they are to scikit-learn


@dataclass(frozen=True, eq=False)
class Labelled:
    table: Table
    targets: Any  # by name
    task: str | None = None  # where the values show it


def labelled(table: Table, target: Any) -> Labelled:
    """The table, with the target's values as columns if they are not in it yet."""
    if isinstance(target, str) or not isinstance(target, Iterable):
        return Labelled(table, target)
    target = target if isinstance(target, Sized) else list(target)
    if is_file(table) and not len(target):
        return Labelled(table, target)
    frame = read_table(table) if is_file(table) else as_frame(table)
    if _are_names(target, frame):
        return Labelled(frame, target)
    values = as_columns(target)
    if len(values) != len(frame):
        raise TableError(
            f"The table has {counted(len(frame), 'row')}, but the target has "
            f"{counted(len(values), 'value')}. Give one for each row, or a column’s name."
        )
    values = values.set_axis(frame.index)
    names = tidy_names(frame)
    frame, targets = frame.set_axis(names, axis=1), []
    for number, (own, cells) in enumerate(values.items(), start=1):
        usual = "target" if values.shape[1] == 1 else f"target {number}"
        name = own if isinstance(own, str) else usual
        if name not in frame or not frame[name].equals(cells):
            name = unique_names([*frame.columns, name])[-1]
            frame[name] = cells
        targets.append(name)
    return Labelled(frame, targets, "classification" if _are_labels(values) else None)


def _are_names(target: Any, frame: pd.DataFrame) -> bool:
    if hasattr(target, "to_frame") and not isinstance(target, pd.Index):  # a Series
        return False
    if len(getattr(target, "shape", ())) > 1 or len(target) > max(frame.shape[1], 1):
        return False
    if len(target) != len(frame):
        return True
    texts = {each for each in target if isinstance(each, str)}
    return len(texts) == len(target) and bool(match_names(tidy_names(frame), texts) or not texts)


def _are_labels(values: pd.DataFrame) -> bool:
    if values.shape[1] != 1 or values.dtypes.iloc[0].kind not in "iu":
        return False
    return values.iloc[:, 0].nunique() <= min(MOST_LABELS, len(values) / 2)
