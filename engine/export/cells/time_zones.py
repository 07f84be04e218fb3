"""Moments on other clocks than the training rows', as when a database shows its own zone."""

import numpy as np
import pandas as pd

from neuropad.engine.cells.notation import Notation
from neuropad.engine.cells.time_zones import zone_named
from neuropad.engine.expressions.tree import (
    MISSING,
    Expression,
    F,
    call,
    choose,
    in_set,
    is_missing,
    labelled,
    like,
    look_up,
    replaced,
)

YEARS = range(1970, 2061)  # whose changes of the clocks an export knows


def on_training_clocks(
    notation: Notation, lower: Expression, year: Expression, hours: Expression
) -> Expression:
    """`hours` is what the cell's own clock shows. An ISO date may end in its offset from UTC."""
    if not notation.time_zone and not notation.offsets:
        return hours
    signs = {" ": "", "utc": "z", "z": "+00", "+": " +", "-": " -"}
    words = labelled("zone words", replaced(lower, signs))
    word = labelled("zone", call(F.WORD, words, 3))
    digits = choose(like(lower, "????-??-??*"), call(F.NUMBER, replaced(word, {":": ""})))
    size = call(F.ABS, digits)
    size = choose(like(word, "???"), 60 * size, size - 40 * (size // 100))
    offset = labelled("offset", choose(digits < 0, 0 - size, size))
    minute = call(F.DIGITS, call(F.WORD, replaced(call(F.WORD, words, 2), {":": " "}), 1))
    moment = labelled("moment", 60 * hours + minute - offset)

    if notation.time_zone:
        return choose(is_missing(offset), hours, _shown(notation.time_zone, year, moment) // 60)
    # A file's offsets name no zone, so where it had several, only those can be placed.
    moved = (moment + notation.offsets[0]) // 60 if len(notation.offsets) == 1 else MISSING
    return choose(is_missing(offset) | in_set(offset, map(float, notation.offsets)), hours, moved)


def _shown(zone: str, year: Expression, moment: Expression) -> Expression:
    """What the zone's clocks showed. Both that and `moment`, in UTC, are minutes since 1970."""
    grid = pd.date_range(f"{YEARS[0]}", f"{YEARS[-1] + 1}", freq="30min", unit="s", tz="UTC")
    minutes = grid.tz_localize(None).to_numpy("datetime64[m]").view(np.int64)
    local = grid.tz_convert(zone_named(zone)).tz_localize(None).to_numpy("datetime64[m]")
    offsets = local.view(np.int64) - minutes
    changes = np.flatnonzero(np.diff(offsets)) + 1
    if not len(changes):
        return moment + float(offsets[0])
    starts = np.searchsorted(grid.year, YEARS)
    rules = {}
    for each, start in zip(YEARS, starts.tolist(), strict=True):
        own = changes[grid[changes].year == each].tolist()
        if len(own) <= 2:
            first, second = [start, start, *own][-2:]
            rules[float(each)] = (*minutes[[first, second]], *offsets[[start, first, second]])
    first_change, second_change, before, between, after = (
        look_up(year, {each: float(rule[place]) for each, rule in rules.items()})
        for place in range(5)
    )
    later = choose(moment < second_change, between, after)
    return moment + choose(moment < first_change, before, later)
