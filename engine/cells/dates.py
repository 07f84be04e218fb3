"""Dates as people write them: 2024-01-31, 31/01/24, Jan 31st, 2024 5:30 pm, 2024-Q1."""

import datetime as dt
import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from neuropad.engine.base.arrays import Floats
from neuropad.engine.cells.notation import FIRST_SHORT_YEAR
from neuropad.engine.cells.numbers import hours

Dates = NDArray[np.datetime64]
DATE_TYPE = "datetime64[us]"

_MONTH_NAMES = (  # English, German, French, Spanish
    "january januar janvier enero",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, start=1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_DAY_AND_TIME = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?P<day>.+?)"
    r"(?:(?:,? +(?:at )?|t)"
    r"(?P<time>[0-9]{1,2}(?::[0-9:.,]+|\.[0-9]{2}\.[0-9]{2})(?: ?[ap]\.?m\.?)?)"
    r" ?(?:z|[a-z]{2,3}t|utc)?(?:[-+][0-9:]{2,5})?)?"
)
_THREE_NUMBERS = re.compile(r"([0-9]{1,4})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{1,4})\.?")
_YEAR_AND_MONTH = re.compile(r"([0-9]{4})[-/]([0-9]{2})|([0-9]{1,2})/([0-9]{4})")
_QUARTER = re.compile(r"([0-9]{4})[- ]?q([1-4])|q([1-4])[- /]([0-9]{4})")
_FILLERS = re.compile(r"(?<=[0-9])(?:st|nd|rd|th)\b|\b(?:of|de)\b")
_EAST_ASIAN = str.maketrans("年月", "--", "日")
_ISO_FORMATS = {10: "%Y-%m-%d", 16: "%Y-%m-%d{}%H:%M", 19: "%Y-%m-%d{}%H:%M:%S"}


def read_dates(texts: Sequence[str], day_first: bool, first_year: int = FIRST_SHORT_YEAR) -> Dates:
    """The date of each text, or NaT. Time zones are dropped: the hour on the clock is kept."""
    cells = np.asarray(texts, dtype=object)
    dates = np.full(len(cells), "NaT", dtype=DATE_TYPE)
    typical = cells[len(cells) // 2] if len(cells) else ""
    if len(typical) in _ISO_FORMATS and typical[4] == "-":
        pattern = _ISO_FORMATS[len(typical)].format("T" if "T" in typical else " ")
        dates[:] = pd.to_datetime(cells, format=pattern, errors="coerce", cache=False)
        # pandas takes "now" and "today" for the present, which no cell gives to the microsecond.
        dates[dates != dates.astype("datetime64[s]")] = np.datetime64("NaT")
    for read in (_read_in_halves, _read_each):
        if (rest := np.isnat(dates)).any():
            dates[rest] = read(cells[rest].tolist(), day_first, first_year)
    return dates


def _read_each(texts: Iterable[str], day_first: bool, first_year: int) -> Dates:
    dates = [read_date(text, day_first, first_year) for text in texts]
    return pd.DatetimeIndex(dates).to_numpy(DATE_TYPE)


def _read_in_halves(texts: list[str], day_first: bool, first_year: int) -> Dates:
    """A million moments have few different days and times, so each of those is read once."""
    day_codes, days = pd.factorize(np.array([text.partition(" ")[0] for text in texts], object))
    time_codes, times = pd.factorize(np.array([text.partition(" ")[2] for text in texts], object))
    on_one_day = _read_each((f"2000-01-01 {time}".strip() for time in times), day_first, first_year)
    since_midnight = on_one_day - np.datetime64("2000-01-01")
    return _read_each(days, day_first, first_year).take(day_codes) + since_midnight.take(time_codes)


def read_date(text: str, day_first: bool, first_year: int = FIRST_SHORT_YEAR) -> dt.datetime | None:
    """A year of two digits falls in the hundred years from `first_year`."""
    found = _DAY_AND_TIME.fullmatch(text.lower()) if len(text) < 60 else None
    day = _read_day(found["day"], day_first, first_year) if found else None
    if found is None or day is None or not found["time"]:
        return day
    time = hours(found["time"])
    return None if math.isnan(time) or time > 24 else day + dt.timedelta(hours=time)


def open_order(texts: Iterable[str]) -> list[tuple[int, int, str]]:
    """The two leading numbers and the year of each date that is written like 01/02/2024."""
    matches = filter(None, map(_THREE_NUMBERS.search, texts))
    return [(int(found[1]), int(found[3]), found[4]) for found in matches if len(found[1]) <= 2]


def shown_day_first(texts: Iterable[str]) -> bool | None:
    """Whether the day comes first, if a number above 12 shows it."""
    dates = open_order(texts)
    days_first = sum(first > 12 >= second for first, second, _ in dates)
    months_first = sum(second > 12 >= first for first, second, _ in dates)
    return days_first >= months_first if days_first or months_first else None


def with_day_and_month_swapped(dates: pd.Series) -> pd.Series:
    """A date whose day cannot be a month stays as it is."""
    parts = pd.DataFrame({"year": dates.dt.year, "month": dates.dt.day, "day": dates.dt.month})
    swapped = pd.to_datetime(parts, errors="coerce") + (dates - dates.dt.normalize())
    return pd.Series(swapped.fillna(dates), dtype=DATE_TYPE, name=dates.name)


def dates_from_numbers(numbers: Floats) -> Dates:
    """20240131, or a spreadsheet's count of days, as a date. Anything else is NaT."""
    dates = np.full(len(numbers), "NaT", dtype=DATE_TYPE)
    compact = (numbers >= 1800_01_01) & (numbers <= 2199_12_31)
    digits = numbers[compact].astype(np.int64).astype(str)
    dates[compact] = pd.to_datetime(digits, format="%Y%m%d", errors="coerce")
    serial = (numbers >= 10_000) & (numbers < 80_000)
    seconds = np.round(numbers[serial] * 86_400).astype("timedelta64[s]")
    dates[serial] = np.datetime64("1899-12-30") + seconds
    return dates


@lru_cache(maxsize=4096)
def _read_day(text: str, day_first: bool, first_year: int) -> dt.datetime | None:
    year, month, day = _year_month_day(text.translate(_EAST_ASIAN), day_first)
    if len(year) not in (2, 4):
        return None
    number = int(year) if len(year) == 4 else first_year + (int(year) - first_year) % 100
    try:
        return dt.datetime(number, month, day) if 1500 <= number < 3000 else None
    except ValueError:
        return None


def _year_month_day(text: str, day_first: bool) -> tuple[str, int, int]:
    """The parts of a date, unchecked. The year is "" if the text is no date."""
    if found := _THREE_NUMBERS.fullmatch(text):
        first, mark, second, last = found.groups()
        if len(first) == 4:
            return first, int(second), int(last)
        is_version = mark == "." and len(text) < 8  # 1.2.10
        day, month = (first, second) if day_first else (second, first)
        return "" if is_version else last, int(month), int(day)
    if found := _YEAR_AND_MONTH.fullmatch(text):
        return found[1] or found[4], int(found[2] or found[3]), 1
    if found := _QUARTER.fullmatch(text):
        return found[1] or found[4], 3 * int(found[2] or found[3]) - 2, 1
    parts = re.findall(r"[0-9]+|[^-0-9/.,' ]+", _FILLERS.sub("", text))
    numbers = [part for part in parts if part.isascii() and part.isdigit()]
    months = [MONTHS[part] for part in parts if part in MONTHS]
    if len(months) == 1 and len(parts) == len(numbers) + 1:
        match numbers:
            case [year] if len(year) == 4 or text.endswith(f"-{year}"):  # Jan 2024, Jan-24
                return year, months[0], 1
            case [year, day] if len(year) == 4 and len(day) <= 2:
                return year, months[0], int(day)
            case [day, year] if len(day) <= 2:
                return year, months[0], int(day)
    return "", 0, 0
