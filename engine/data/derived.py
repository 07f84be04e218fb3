"""Derived inputs among a table's columns: which are allowed, and their values."""

from collections.abc import Sequence

import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import as_numbers
from neuropad.engine.data import formula


def formula_sources(columns: Sequence[Column]) -> list[str]:
    """The columns that a derived input may use: numbers, but never a target."""
    return [c.name for c in columns if c.kind is ColumnKind.NUMBER and c.role is not Role.TARGET]


def derived_column(text: str, columns: Sequence[Column]) -> Column:
    """The derived input that `text` spells, if it is a new one that these columns allow."""
    names = [column.name for column in columns if column.kind is not ColumnKind.FORMULA]
    expression, sources = formula.parse(text, names), formula_sources(columns)
    for column in columns:
        if column.name in expression.columns and column.name not in sources:
            why = (
                "the target, which it would give away"
                if column.role is Role.TARGET
                else "not a number column"
            )
            raise TableError(f"“{column.name}” is {why}. Use other columns.")
    if expression.is_column or expression.text in {c.name for c in columns}:
        raise TableError(f"“{expression.text}” is a column already. Do something with it.")
    return Column(expression.text, ColumnKind.FORMULA, reason="You derived it from other columns.")


def derived_values(name: str, table: pd.DataFrame, columns: Sequence[Column]) -> Floats:
    expression = formula.parse(name)
    used = (column for column in columns if column.name in expression.columns)
    return expression.evaluate({c.name: as_numbers(table[c.name], c) for c in used})
