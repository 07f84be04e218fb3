"""What each kind of input is. The engine evaluates these definitions, and every export prints them.

A variable is a column, as a number: its own, a date's whole hours since 1970, or a category's place
among the column's features.
"""

from collections.abc import Sequence
from typing import assert_never

from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.data import formula
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.expressions.tree import (
    DATE_PARTS,
    Expression,
    F,
    Variable,
    call,
    equal,
    indicator,
)

UNSEEN = -1  # the place of a category that training never saw


def number_features(column: Column) -> list[Feature]:
    """What a column offers beside the flags of its categories, which depend on the rows."""
    match column.kind:
        case ColumnKind.NUMBER:
            return [Feature(FeatureKind.NUMBER, column.name)]
        case ColumnKind.DATE:
            return [Feature(FeatureKind.DATE_PART, column.name, part) for part in DATE_PARTS]
        case ColumnKind.FORMULA:
            return [Feature(FeatureKind.FORMULA, column.name)]
        case ColumnKind.CATEGORY:
            return []
    assert_never(column.kind)


def define(feature: Feature, offered: Sequence[Feature]) -> Expression:
    """In the table's units, and missing at a gap. `offered` are all the features of its column."""
    match feature.kind:
        case FeatureKind.NUMBER:
            return Variable(feature.column)
        case FeatureKind.CATEGORY | FeatureKind.RARE:
            place = Variable(feature.column, ColumnKind.CATEGORY)
            return indicator(equal(place, offered.index(feature)))
        case FeatureKind.DATE_PART:
            return call(F.DATE_PART, Variable(feature.column, ColumnKind.DATE), feature.detail)
        case FeatureKind.FORMULA:
            return formula.parse(feature.column).definition
    assert_never(feature.kind)
