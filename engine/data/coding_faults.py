"""What can be wrong with a column's coding that came from a file."""

from collections.abc import Iterator
from itertools import pairwise
from math import isfinite

from neuropad.engine.cells.columns import ColumnKind, Role
from neuropad.engine.data.definitions import CYCLES, TREND, WEEKEND
from neuropad.engine.data.encoding import Coding
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.data.pixels import LONGEST_SIDE
from neuropad.engine.data.words import WORD
from neuropad.engine.expressions.tree import DATE_PARTS


def faults(coding: Coding) -> Iterator[str]:
    features, treatment = coding.features, coding.treatment
    kinds = [feature.kind for feature in features]
    if len(set(features)) < len(features):
        yield "a feature is there twice"
    if features and coding.column.role not in (Role.INPUT, Role.TARGET):
        yield "a spare column is in use"
    if not all(0 <= each < LONGEST_SIDE for each in coding.column.pixel or ()):
        yield "a pixel is outside any picture"
    if not all(_fits(feature, coding) for feature in features):
        yield "a feature does not fit its column"
    ranges = [(each.low, each.high) for each in coding.summaries]
    ranges += filter(None, (treatment.fences, treatment.limits, treatment.span))
    if any(not low <= high for low, high in ranges) or any(s.spread < 0 for s in coding.summaries):
        yield "a range is upside down"
    order = [FeatureKind.CATEGORY, FeatureKind.RARE, FeatureKind.EFFECT]
    if set(kinds) & set(order) and not (
        set(kinds) <= set(order) and kinds == sorted(kinds, key=order.index)
    ):
        yield "a pool is out of place"
    effects = treatment.effects
    if (
        [len(each) for each in effects]
        != [len(coding.categories)] * kinds.count(FeatureKind.EFFECT)
        or (treatment.bend and not (isfinite(sum(treatment.bend)) and treatment.bend[1] > 0))
        or any(not low < high for low, high in pairwise(treatment.knots))
    ):
        yield "a treatment does not fit its column"


def _fits(feature: Feature, coding: Coding) -> bool:
    column, detail = coding.column, feature.detail
    of_target = feature.kind in (FeatureKind.NUMBER, FeatureKind.CATEGORY)
    if feature.column != column.name or (column.role is Role.TARGET and not of_target):
        return False
    match column.kind, feature.kind:
        case ColumnKind.NUMBER, FeatureKind.NUMBER | FeatureKind.CURVE:
            return not detail
        case ColumnKind.DATE, FeatureKind.NUMBER | FeatureKind.CURVE:
            return detail == TREND
        case ColumnKind.NUMBER | ColumnKind.DATE, FeatureKind.RAMP:
            return detail in map(str, range(1, len(coding.treatment.knots)))
        case ColumnKind.NUMBER | ColumnKind.DATE, FeatureKind.GAP:
            return not detail
        case ColumnKind.DATE, FeatureKind.DATE_PART:
            return detail in DATE_PARTS
        case ColumnKind.DATE, FeatureKind.CYCLE:
            return detail in (*CYCLES, WEEKEND)
        case ColumnKind.CATEGORY, FeatureKind.CATEGORY | FeatureKind.RARE | FeatureKind.EFFECT:
            return True
        case ColumnKind.CATEGORY, FeatureKind.WORD:
            return bool(WORD.fullmatch(detail))
        case ColumnKind.FORMULA, FeatureKind.FORMULA:
            return not detail
    return False
