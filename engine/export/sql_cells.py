"""A database's cell, of whatever type, as the text and the number that the reading starts from.

No function that tells a type is shared by SQLite, DuckDB and PostgreSQL. But a constant that is
given a column's type comes back in that type's spelling, which tells enough.
"""

import pandas as pd

from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.cells.convert import as_dates
from neuropad.engine.cells.numbers import PER_DAY
from neuropad.engine.export.cells import NUMBER, TEXT
from neuropad.engine.export.sql_printer import double
from neuropad.engine.export.sql_query import Query
from neuropad.engine.expressions.tree import Variable


def cell_of(
    query: Query, cell: str, column: Column, kind: str, table: pd.DataFrame
) -> dict[Variable, str]:
    notation = column.notation
    text = f"COALESCE(CAST({cell} AS VARCHAR), '')"
    if kind == ColumnKind.DATE:
        text = _in_iso_style(query, cell, query.let(text, "text"))
        return {TEXT: _unswapped(query, cell, text) if _is_monthly(column, table) else text}
    if notation.decimal != "," or notation.unit in PER_DAY:
        return {TEXT: text}
    # The text 1.234 is a thousand here, but the number is not. SQLite puts numbers before any text.
    is_number = f"COALESCE({cell}, NULL) < '\t0' OR {_in_type_of(cell, '01')} <> '01'"
    is_finite = f"LOWER({text}) NOT LIKE '%n%' AND {text} <> ''"
    number = f"CASE WHEN ({is_number}) AND {is_finite} THEN {double(text)} END"
    return {TEXT: text, NUMBER: query.let(number, "typed")}


def _in_type_of(cell: str, constant: str) -> str:
    return f"CAST(COALESCE(NULLIF({cell}, {cell}), '{constant}') AS VARCHAR)"


def _in_iso_style(query: Query, cell: str, text: str) -> str:
    """PostgreSQL spells a true date as its DateStyle says."""
    is_iso = "CAST(CAST('2001-02-03' AS DATE) AS VARCHAR) IN ('2001-02-03', '2001')"
    style = f"CASE WHEN {is_iso} THEN '' ELSE {_in_type_of(cell, '20010203')} END"
    style = query.let(style, "style")
    cases = "".join(
        f"\n      WHEN {style} LIKE '{known}%' THEN SUBSTR({text}, 7, 4) || '-' || "
        f"SUBSTR({text}, {month}, 2) || '-' || SUBSTR({text}, {day}, 2) || SUBSTR({text}, 11)"
        for known, month, day in (("03_02_2001", 4, 1), ("02_03_2001", 1, 4))
    )
    return f"CASE WHEN {text} = '' THEN ''{cases}\n      ELSE {text} END"


def _is_monthly(column: Column, table: pd.DataFrame) -> bool:
    """Whether it held only firsts of months, written so that they could be days of January."""
    if not column.notation.order_guessed or column.name not in table:
        return False
    return bool((as_dates(table[column.name], column).dropna().dt.day == 1).all())


def _unswapped(query: Query, cell: str, text: str) -> str:
    """A loader has to guess the order of 6/1/2023 too, and DuckDB's makes it 6 January."""
    text = query.let(text, "text")
    is_date = query.let(f"{_in_type_of(cell, '2001-2-3')} <> '2001-2-3'", "is_date")
    swapped = f"SUBSTR({text}, 1, 5) || SUBSTR({text}, 9, 2) || '-01' || SUBSTR({text}, 11)"
    is_swapped = f"{is_date} AND {text} LIKE '____-01-%' AND SUBSTR({text}, 9, 2) <= '12'"
    return f"CASE WHEN {is_swapped} THEN {swapped} ELSE {text} END"
