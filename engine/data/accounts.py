"""What was done to each column on its way to a network, in words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import isnan
from typing import NamedTuple

import pandas as pd

from neuropad.engine.base.formatting import counted, listed
from neuropad.engine.cells.columns import ColumnKind, Role
from neuropad.engine.cells.text import quoted, span
from neuropad.engine.data.definitions import CYCLES, WEEKEND
from neuropad.engine.data.encoding import Coding, Encoding
from neuropad.engine.data.features import Feature, FeatureKind

_HELD = (FeatureKind.CURVE, FeatureKind.RAMP)


class Done(NamedTuple):
    word: str  # for a narrow list; "" if the training rows reach the network as they are
    sentence: str


_AMOUNT = Done("amount", "It is predicted as e to the power of a sum, and so is never negative.")


def treatments(
    encoding: Encoding, features: Iterable[Feature], amounts: Iterable[Feature] = ()
) -> dict[str, list[Done]]:
    """For each column that a network reads, or predicts as an amount, in any but the plain way."""
    read = defaultdict(list)
    for feature in features:
        read[feature.column].append(feature)
    found = {name: list(_done(encoding[name], own)) for name, own in read.items()}
    found |= {each.column: [_AMOUNT] for each in amounts}
    for coding in encoding.codings:
        if coding.column.role is Role.INPUT and not coding.features:
            found[coding.column.name] = [Done("unused", "Nothing in it tells about the target.")]
    return {name: done for name, done in found.items() if done}


def notable(
    encoding: Encoding, features: Iterable[Feature], amounts: Iterable[Feature] = ()
) -> dict[str, str]:
    """By column, the sentences about what changes the training rows. Mere ramps come last."""
    found = treatments(encoding, features, amounts)
    worded = {name: [each for each in done if each.word] for name, done in found.items()}
    names = sorted(filter(worded.get, worded), key=lambda name: worded[name][0].word == "ramps")
    return {name: " ".join(each.sentence for each in worded[name]) for name in names}


def is_bent(encoding: Encoding, feature: Feature | None) -> bool:
    if not feature or feature.kind is not FeatureKind.CURVE:
        return False
    return encoding[feature.column].treatment.bend is not None


def readings(
    encoding: Encoding, row: pd.DataFrame, features: Sequence[Feature], n: Callable[[float], str]
) -> list[str]:
    """How each feature comes by its number in one row. `n` writes a number."""
    cells = encoding.values(row, [each.untreated for each in features], fill=False)[0]
    treated, filled = (encoding.values(row, features, fill)[0] for fill in (False, True))

    def reading(feature: Feature, cell: float, known: float, value: float) -> str:
        if isnan(known):
            gap = "no number" if feature.kind is FeatureKind.RAMP else "empty"  # it may be wild
            return f"{gap if isnan(cell) else f'{n(cell)} is wild'}, so the average, {n(value)}"
        if n(cell) == n(value):
            return n(value)
        return f"{n(cell)}, {'bent to' if is_bent(encoding, feature) else 'held at'} {n(value)}"

    return list(map(reading, features, cells, treated, filled))


def _done(coding: Coding, read: Sequence[Feature]) -> Iterator[Done]:
    def details(kind: FeatureKind) -> list[str]:
        return [each.detail for each in read if each.kind is kind]

    is_held = any(each.kind in _HELD for each in read)
    if words := details(FeatureKind.WORD):
        named = quoted(words, most=4)
        yield Done("words", f"Read as {counted(len(words), 'telling word')}: {named}.")
    if details(FeatureKind.EFFECT):
        yield Done(
            "effects",
            f"Each of its {len(coding.categories):,} categories has its own effect on the target. "
            "An unseen one counts as average.",
        )
    if coding.column.kind is ColumnKind.DATE:
        yield from _of_dates(coding, details(FeatureKind.CYCLE), is_held)
    elif is_held:
        yield from _of_numbers(coding)
    if details(FeatureKind.GAP):
        yield Done("gaps", "Its gaps tell something, so they have an input of their own.")
    if ramps := details(FeatureKind.RAMP):
        yield Done("ramps", f"It has {counted(len(ramps), 'ramp')}, each for a part of its range.")


def _of_numbers(coding: Coding) -> Iterator[Done]:
    treatment, whole = coding.treatment, coding.summaries[0]
    sound = coding.without_wild(whole)
    if treatment.fences:
        wild = whole.high if whole.high > sound.high else whole.low
        yield Done("wild", f"Its wild cells, such as {wild:.10g}, count as gaps.")
    if treatment.bend:
        yield Done("bent", "It has a long tail, which is bent in like a logarithm.")
    yield Done("", f"A number far outside {span(sound.low, sound.high)} is held near that range.")


def _of_dates(coding: Coding, cycles: Sequence[str], is_held: bool) -> Iterator[Done]:
    if is_held and coding.treatment.fences:
        yield Done("wild", "A few dates lie far from all the others, and have no trend.")
    if periods := dict.fromkeys("week" if c == WEEKEND else CYCLES[c][0] for c in cycles):
        yield Done("cycles", f"Read as its place in {listed(f'the {each}' for each in periods)}.")
    if is_held:
        yield Done("trend", "Its trend stays level after the last training date.")
    elif cycles and not coding.treatment.span:
        yield Done("cycles", "It has no trend, since the other inputs say as much.")
