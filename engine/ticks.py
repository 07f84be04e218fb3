"""The round numbers along an axis."""

from math import floor, log10

from neuropad.engine.formatting import number


def round_ticks(low: float, high: float, most: float, whole: bool = False) -> list[float]:
    """About `most` values at most, in steps of 1, 2 or 5 times a power of ten."""
    rough = (high - low) / max(most, 2)
    if not 0 < rough < float("inf"):
        return []
    unit = 10.0 ** floor(log10(rough))
    step = max(next(k * unit for k in (1, 2, 5, 10) if k * unit >= rough), int(whole))
    return [k * step for k in range(-floor(-low / step), floor(high / step) + 1)]


def tick_text(value: float, spacing: float) -> str:
    """With enough digits to tell it from neighbours `spacing` away."""
    needed = floor(log10(abs(value))) - floor(log10(spacing)) + 1 if value else 1
    return number(value, min(max(needed, 3), 15))
