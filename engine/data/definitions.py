"""What each kind of input is. The engine evaluates these definitions, and every export prints them.

A variable is a column: its own number, a date's whole hours since 1970, a category's place among
the column's categories, or a text as `spaced_words` leaves it.
"""

from collections.abc import Iterable, Sequence
from math import tau
from typing import assert_never

from neuropad.engine.cells.columns import Column, ColumnKind
from neuropad.engine.data import formula
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.treatment import Treatment
from neuropad.engine.expressions.tree import (
    SPACES,
    Expression,
    F,
    Operand,
    Variable,
    call,
    choose,
    equal,
    indicator,
    is_missing,
    labelled,
    look_up,
    replaced,
)

UNSEEN = -1  # the place of a category that training never saw
WORDS = "text"  # how a column is read for its words
TREND = "trend"  # the detail of a date's number
WEEKEND = "weekend"
HOURS = {"day": 24, "week": 168, "month": 730.485, "year": 8765.82}
# A cycle's period, how many waves fit into it, and the wave.
CYCLES = {
    f"{period} {wave}{f' ×{waves}' * (waves > 1)}": (period, waves, wave)
    for period in HOURS
    for waves in (1, 2, 3)
    for wave in (F.SIN, F.COS)
}
# Punctuation parts words, an apostrophe does not, and a currency sign is a word of its own.
WORD_BREAKS = (
    dict.fromkeys([*SPACES[1:5], *'.,;:!?()[]<>/*&#+=_"“”…-'], " ")
    | dict.fromkeys("'’", "")
    | {sign: f" {sign} " for sign in "$£€%"}
)


def define(
    column: Column, features: Sequence[Feature], treatment: Treatment
) -> dict[Feature, Expression]:
    """All the features of one column, in the table's units, and missing at a gap."""
    number = number_of(column)
    sound = without_wild(number, treatment)
    place, hours = Variable(column.name, ColumnKind.CATEGORY), Variable(column.name, "date")
    effects = iter(treatment.effects)

    def definition(at: int, feature: Feature) -> Expression:
        match feature.kind:
            case FeatureKind.NUMBER:
                return number
            case FeatureKind.CURVE:
                curve = bent(sound, treatment)
                return call(F.CLIP, curve, *treatment.limits) if treatment.limits else curve
            case FeatureKind.RAMP:
                low, high = treatment.knots[int(feature.detail) - 1 :][:2]
                return ramp(sound, low, high - low)
            case FeatureKind.GAP:
                return indicator(is_missing(sound))
            case FeatureKind.RARE if treatment.effects:
                return indicator(place >= at)
            case FeatureKind.CATEGORY | FeatureKind.RARE:
                return indicator(equal(place, at))
            case FeatureKind.EFFECT:
                return look_up(place, {float(k): each for k, each in enumerate(next(effects))}, 0)
            case FeatureKind.WORD:
                text = Variable(column.name, WORDS)
                return indicator(call(F.CONTAINS, text, f" {feature.detail} "))
            case FeatureKind.DATE_PART:
                return call(F.DATE_PART, hours, feature.detail)
            case FeatureKind.CYCLE:
                return _cycle(hours, feature.detail)
            case FeatureKind.FORMULA:
                return formula.parse(feature.column).definition
        assert_never(feature.kind)

    return {feature: definition(at, feature) for at, feature in enumerate(features)}


def ramp(number: Expression, start: Operand, length: Operand) -> Expression:
    return call(F.CLIP, (number - start) / length, 0, 1)


def number_of(column: Column) -> Expression:
    if column.kind is ColumnKind.DATE:
        return labelled("years", Variable(column.name, ColumnKind.DATE) / HOURS["year"] + 1970)
    return Variable(column.name)


def without_wild(number: Expression, treatment: Treatment) -> Expression:
    if treatment.fences is None:
        return number
    low, high = treatment.fences
    return labelled("not wild", choose((number >= low) & (number <= high), number))


def bent(number: Expression, treatment: Treatment) -> Expression:
    """Nearly the number itself around the centre, and like its logarithm far from there."""
    if treatment.bend is None:
        return number
    centre, width = treatment.bend
    return labelled("bent", call(F.ASINH, (number - centre) / width) * width + centre)


def _cycle(hours: Expression, name: str) -> Expression:
    if name == WEEKEND:
        weekday = call(F.DATE_PART, hours, "weekday")
        return call(F.CLIP, weekday - 4, 0, 1)
    period, waves, wave = CYCLES[name]
    if period == "month":  # months differ in length, so this one starts again on each first
        return call(wave, (call(F.DATE_PART, hours, "day") - 1) * (tau * waves / 31))
    return call(wave, hours % HOURS[period] * (tau * waves / HOURS[period]))


def spaced_words(text: Expression, words: Iterable[str]) -> Expression:
    """In lower case, with a space on each side of every word."""
    padded = call(F.JOIN, call(F.JOIN, " ", replaced(text, text_changes(words))), " ")
    return labelled("words", call(F.LOWER, padded))


def text_changes(words: Iterable[str]) -> dict[str, str]:
    """Some languages lower only A to Z, so the other letters of `words` are lowered one by one."""
    letters = sorted({letter for word in words for letter in word if not letter.isascii()})
    capitals = {each.upper(): each for each in letters if each.upper().lower() == each}
    return {old: new for old, new in capitals.items() if old != new} | WORD_BREAKS
