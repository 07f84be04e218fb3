"""The round numbers along an axis."""

from collections.abc import Sequence
from math import floor, log10

from neuropad.engine.base.formatting import number

Ticks = tuple[tuple[float, str], ...]  # places and their words, the most wanted first


def spaced(ticks: Ticks, low: float, high: float, most: float) -> dict[float, str]:
    """Those that are in the range, and as far apart as `most` even ones would be."""
    kept: dict[float, str] = {}
    for place, words in ticks:
        if low <= place <= high and all(abs(place - each) * most >= high - low for each in kept):
            kept[place] = words
    return kept


def round_up(value: float, steps: Sequence[float] = (1, 2, 5, 10)) -> float:
    """To one of `steps` times a power of ten."""
    unit = 10.0 ** floor(log10(value))
    return next(step * unit for step in steps if step * unit >= value)


def round_ticks(low: float, high: float, most: float, whole: bool = False) -> list[float]:
    """About `most` values at most, in steps of 1, 2 or 5 times a power of ten."""
    rough = (high - low) / max(most, 2)
    if not 0 < rough < float("inf"):
        return []
    step = max(round_up(rough), int(whole))
    return [k * step for k in range(-floor(-low / step), floor(high / step) + 1)]


def tick_text(value: float, spacing: float) -> str:
    """With enough digits to tell it from neighbours `spacing` away."""
    needed = floor(log10(abs(value))) - floor(log10(spacing)) + 1 if value else 1
    return number(value, min(max(needed, 3), 15))
