"""A table's dates are times on the clocks of one zone, which its notation names."""

import datetime as dt
from contextlib import suppress
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from neuropad.engine.base.errors import TableError


def zone_name(zone: dt.tzinfo) -> str:
    """Such as "America/New_York" or "UTC+05:30". For a zone that has no such name, "UTC"."""
    name = str(dt.timezone(zone.utcoffset(None)) if isinstance(zone, dt.timezone) else zone)
    with suppress(TableError):
        return str(zone_named(name))
    return "UTC"


def zone_named(name: str) -> dt.tzinfo:
    try:
        if name.startswith("UTC"):
            return dt.datetime.strptime(name[3:] or "Z", "%z").tzinfo or dt.UTC
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise TableError(
            f"This computer does not know the time zone “{name}”. Install the package tzdata."
        ) from None


def on_clocks_of(zone: str, dates: pd.Series, own_zone: str = "") -> pd.Series:
    """What the clocks of `zone` showed. Dates in no known zone are taken to show that already."""
    if dates.dt.tz is None:
        if own_zone in ("", zone):
            return dates
        is_summer = np.ones(len(dates), dtype=bool)  # for the hour that comes twice
        dates = dates.dt.tz_localize(zone_named(own_zone), is_summer, "shift_forward")
    return pd.Series(dates.dt.tz_convert(zone_named(zone)).dt.tz_localize(None))
