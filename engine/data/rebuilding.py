"""The columns of an autoencoder, whose inputs are its targets too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_categories
from neuropad.engine.data.dataset import Dataset

WAS_TARGET = "It was the target"
MOST_GROUPS = 12


@dataclass(frozen=True, eq=False)
class Groups:
    """Classes that an autoencoder never sees, by which its code can be judged."""

    column: str
    names: tuple[str, ...]
    codes: Ints  # each row's place in `names`


def with_inputs_as_targets(columns: Sequence[Column]) -> list[Column]:
    """Only numbers are rebuilt, and of a picture only its pixels. The rest is left out."""
    has_pixels = any(column.pixel for column in columns)

    def changed(column: Column) -> Column:
        if column.role is Role.TARGET:
            return replace(column, role=Role.IGNORED, reason=WAS_TARGET)
        if column.role is not Role.INPUT:
            return column
        if column.kind is ColumnKind.NUMBER and (column.pixel or not has_pixels):
            return replace(column, rebuilt=True, reason="It is both an input and a target.")
        reason = f"The autoencoder rebuilds only {'pixels' if has_pixels else 'numbers'}."
        return replace(column, role=Role.IGNORED, reason=reason)

    found = list(map(changed, columns))
    if sum(each.rebuilt and each.role is Role.INPUT for each in found) < 2:
        raise TableError("An autoencoder needs at least two columns of numbers as inputs.")
    return found


def groups_of(data: Dataset) -> Groups | None:
    """The former target, or else the first column of a few categories that is left out."""
    if not data.encoding.is_autoencoder:
        return None
    unseen = [c for c in data.columns if c.role is Role.IGNORED and c.kind is ColumnKind.CATEGORY]
    for column in sorted(unseen, key=lambda each: each.reason != WAS_TARGET):
        found = as_categories(data.table[column.name], column)
        if 1 < len(found.categories) <= MOST_GROUPS:
            order = np.argsort(found.categories)
            names = tuple(each or "(empty)" for each in found.categories[order])
            return Groups(column.name, names, order.argsort()[found.codes])
    return None
