"""Times that are written with their offset from UTC, such as 2024-07-01 09:00-04:00."""

import datetime as dt
import re
from collections.abc import Sequence
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from neuropad.engine.cells.dates import Dates
from neuropad.engine.cells.time_zones import on_clocks_of, zone_name

_OFFSET = re.compile(
    r":[0-9.,]+(?: ?[ap]m)? ?(?:z|utc|gmt|(?:utc|gmt)?([-+])([01]?[0-9]):?([0-5][0-9])?)$",
    re.IGNORECASE,
)
_SAMPLE = 400


def zone_shown(texts: Sequence[str], dates: Dates) -> str:
    """A zone whose clocks showed all these `dates`; "" if they have no offsets or none did."""
    offsets = _offsets(texts)
    known = ~np.isnat(dates - offsets)
    dates, offsets = dates[known], offsets[known]
    if len(np.unique(offsets)) < 2:
        return zone_name(dt.timezone(offsets[0].item())) if len(offsets) else ""
    instants = pd.Series(dates - offsets).dt.tz_localize("UTC")
    tried = [(instants[at].to_pydatetime(), offsets[at].item()) for at in _first_of_each(offsets)]
    for name in sorted(name for name in available_timezones() if "/" in name):
        may_fit = all(moment.astimezone(ZoneInfo(name)).utcoffset() == by for moment, by in tried)
        if may_fit and (on_clocks_of(name, instants) == dates).all():
            return name
    return ""


def in_zone(zone: str, texts: Sequence[str], dates: Dates) -> Dates:
    """The `dates` of these texts, with those that have an offset moved to the clocks of `zone`."""
    instants = pd.Series(dates - _offsets(texts)).dt.tz_localize("UTC")
    return np.where(instants.isna(), dates, on_clocks_of(zone, instants))


def _offsets(texts: Sequence[str]) -> np.ndarray:
    minutes = np.full(len(texts), np.nan)
    if any(map(_OFFSET.search, texts[:: len(texts) // _SAMPLE + 1])):
        for at, found in enumerate(map(_OFFSET.search, texts)):
            if found:
                sign, hours, more = found.groups("0")
                minutes[at] = (60 * int(hours) + int(more)) * (-1 if sign == "-" else 1)
    return minutes.astype("timedelta64[m]")


def _first_of_each(offsets: np.ndarray) -> list[int]:
    return [int(at) for at in np.unique(offsets, return_index=True)[1]]
