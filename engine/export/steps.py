"""Expressions in the JSON export."""

from collections.abc import Mapping
from itertools import chain
from math import isnan
from typing import NamedTuple

from msgspec import Struct

from neuropad.engine.data.definitions import text_changes
from neuropad.engine.data.encoding import Coding
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.expressions.tree import (
    Call,
    Expression,
    F,
    Number,
    Table,
    Text,
    Variable,
    look_up,
)


class Step(Struct):
    """A function or an operator, applied to numbers, columns or neurons (by name) and other steps.

    "missing" takes nothing. "text" takes one text, as it is, and "table" keys and values in turn.
    Among neurons, "column" takes a column's name.
    """

    apply: str
    to: tuple["float | str | Step", ...]


Operand = float | str | Step


class PlainInput(NamedTuple):
    categories: tuple[str, ...] = ()
    part: str = ""


def plain_input(definition: Expression, coding: Coding) -> PlainInput | None:
    """Its short form, if it is just a cell, a flag for categories or a part of a date."""
    name = coding.column.name
    match definition:
        case Variable(column, "number") if column == name:
            return PlainInput()
        case Call(F.DATE_PART, (Variable(column), Text(part))) if column == name:
            return PlainInput(part=part)
        case Call(
            F.INDICATOR,
            (
                Call(F.EQUAL, (Variable(_, "category"), Number(place)))
                | Call(F.AT_MOST, (Number(place), Variable(_, "category"))),
            ),
        ):
            own = coding.features[int(place)]
            return PlainInput(coding.rare if own.kind is FeatureKind.RARE else (own.detail,))
    return None


def input_steps(definition: Expression, coding: Coding) -> Operand:
    """A category is looked up by its name, and one step parts a text into words."""
    match definition:
        case Call(F.LOOK_UP, (Variable(_, "category") as cell, Table(entries), otherwise)):
            named = dict(zip(coding.categories, entries.values(), strict=True))
            return steps_of(look_up(cell, named, otherwise))
        case Call(F.INDICATOR, (Call(F.CONTAINS, (Variable(name), word)),)):
            changes = Step("table", tuple(chain(*text_changes(coding.words).items())))
            words = Step("words", (name, changes))
            return Step(F.INDICATOR.value, (Step(F.CONTAINS.value, (words, steps_of(word))),))
    return steps_of(definition)


def steps_of(root: Expression, names: Mapping[Variable, str] | None = None) -> Operand:
    """Where there are `names` of neurons, a column is marked, since one may be named alike."""
    match root:
        case Number(value):
            return Step("missing", ()) if isnan(value) else value
        case Text(text):
            return Step("text", (text,))
        case Table(entries):
            return Step("table", tuple(each for pair in entries.items() for each in pair))
        case Variable(name):
            return name if names is None else names.get(root, Step("column", (name,)))
        case Call(F.FINITE, (number,)):  # the format says so of every step
            return steps_of(number, names)
        case Call(function, arguments):
            return Step(function.value, tuple(steps_of(each, names) for each in arguments))
    raise NotImplementedError(f"JSON cannot hold {type(root).__name__}")
