"""Settles a column's one unit, and words what its unit and its marks did to its numbers."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from neuropad.engine.cells.numbers import (
    ABBREVIATED,
    DURATION,
    STOPWATCH,
    TIME_OF_DAY,
    TIME_READERS,
    WrittenNumber,
    marked_number,
    same_unit,
)

_EXPLAINED = {
    "%": "holds percentages, read as fractions: 50% is 0.5",
    DURATION: "holds durations, read as minutes",
    TIME_OF_DAY: "holds times, read as hours: 6:30 is 6.5",
    STOPWATCH: "holds minutes and seconds, read as seconds: 6:30 is 390",
}
_TWO_PARTS = re.compile(r"([0-9]+):[0-9]{2}([.,][0-9]+)?")
# But for 05:30:00, which is how a workbook's own time comes among typed ones.
_THREE_PARTS = re.compile(r"(?!0[0-9]:[0-9]{2}:00$)[0-9]+:[0-9]{2}:[0-9.,]+")


def settle_unit(
    texts: Sequence[str], numbers: Sequence[WrittenNumber], dates: int, trained: str
) -> str:
    """What most of `texts` carry beside their number. So many of them could be `dates`."""
    units = Counter(number.unit for number in numbers if number.unit)
    usual = max(units, key=units.__getitem__, default="")
    if trained in (*TIME_READERS, ABBREVIATED) or (trained and usual):
        return trained
    plain = sum(not each.flag and same_unit(each.unit or usual, usual) for each in numbers)
    timed = {
        unit: sum(not math.isnan(TIME_READERS[unit](text)) for text in texts)
        for unit in (DURATION, STOPWATCH if _is_stopwatch(texts) else TIME_OF_DAY)
    }
    best = max(timed, key=timed.__getitem__)
    if timed[best] > max(plain, dates):
        return best
    # Money is never in metres, so $1.2m is millions.
    priced = (marked_number(text, ABBREVIATED) for text in texts if usual and text.endswith("m"))
    if any(each.multiple for each in numbers) or any(each and each.is_money for each in priced):
        return ABBREVIATED
    return usual if usual == "%" or 2 * units.total() >= len(numbers) else ""


def _is_stopwatch(texts: Sequence[str]) -> bool:
    """Whether 19:20 is minutes and seconds, as it is beside 1:23.4 or 1:02:10."""
    short = list(filter(None, map(_TWO_PARTS.fullmatch, texts)))
    if not short or any(text.lower().endswith(("am", "pm")) for text in texts):
        return False
    longest = max(int(found[1]) for found in short)
    hours = [int(text.partition(":")[0]) for text in texts if _THREE_PARTS.fullmatch(text)]
    has_fractions = any(found[2] for found in short)
    return has_fractions or (bool(hours) and (longest > 24 or max(hours) < min(6, longest)))


def unit_remarks(
    unit: str, decimal: str, forms: Sequence[str], texts: Sequence[str], has_bare: bool
) -> Iterator[tuple[str, bool]]:
    """The ends of sentences about a column, each with whether it is a doubt.

    `forms` has each way in which `texts` write a number, however rare.
    """
    if unit in TIME_READERS:
        yield _EXPLAINED[unit], False
        return
    shapes = [number for form in forms if (number := marked_number(form, unit))]

    def example(part: str) -> tuple[str, float] | None:
        mark = next(filter(None, (getattr(shape, part) for shape in shapes)), "")
        cells = ((text, marked_number(text, unit)) for text in texts if mark and mark in text)
        return next(((t, n.value(decimal)) for t, n in cells if n and getattr(n, part)), None)

    carried = sorted({shape.unit for shape in shapes} - {""})
    is_priced = all(shape.is_money for shape in shapes if shape.unit)
    if unit == "%":
        more = ", and the numbers with no % sign were left as they are" if has_bare else ""
        yield _EXPLAINED[unit] + more, has_bare
    elif carried and not same_unit(carried[0], carried[-1]):
        yield f"mixes {' and '.join(carried)}, and nothing was converted", True
    elif has_bare and not is_priced and (found := example("unit")):
        yield (
            (
                f"gives a unit in only some cells: “{found[0]}” was read as {found[1]:,.12g}. "
                "If the others are in another unit, write them all in one"
            ),
            True,
        )
    elif carried:
        yield f"is in {carried[0]}", False
    for part, what in (("limit", "limits"), ("multiple", "abbreviations"), ("flag", "flags")):
        if found := example(part):
            yield f"has numbers with {what}: “{found[0]}” was read as {found[1]:,.12g}", False
