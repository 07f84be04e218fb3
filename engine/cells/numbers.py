"""Numbers as people write them: 1.234,5, ($4,533.75), 12 %, 3 kg, 1.38M, <0.01 and 22:20."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats

DURATION = "duration"  # read as minutes
TIME_OF_DAY = "time of day"  # read as hours since midnight
STOPWATCH = "stopwatch time"  # 58:20 and 1:02:10, read as seconds
PER_DAY = {DURATION: 24 * 60, TIME_OF_DAY: 24, STOPWATCH: 24 * 60 * 60}  # each unit of time
ABBREVIATED = "abbreviated"  # the unit of a column in which 1.2m is millions, and not metres
EITHER = "either"  # the decimal mark of 1,234 and of 1.234

_MONEY = (
    r"(?:US|[ACRS]|AU|CA|NZ|HK|MX)?\$|[€£¥₹₩₽₺₪₫₱฿¢]|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?"
    r"|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|ZAR|RUB|KRW"
)
# Single capitals count only after a space: 12A is a seat, and 12 A a current.
UNITS = (
    r"%|‰|° ?[CF]?|[kcmµμn]?m[23²³]?|[kmµμ]?g|[mcd]?[lL]|[mµμn]?s|min|secs?|h|hrs?|lbs?|oz|ft|in|mi"
    r"|km/h|m/s|[km]ph|mpg|kmpl|rpm|bpm|b?hp|cc|CC|[kM]Wh?|[kMG]?Hz|[hkM]?Pa|m?bar|psi|mmHg|pp[mb]"
    r"|[kMGT]B|dB|k?cal|kJ|m[AV]|mAh|Nm|[mµμ]?g/(?:d?[lL]|m[3³]|km)|mmol/[lL]|sq\.? ?ft|ha|pcs"
    r"|years?|yrs?|months?|weeks?|days?|hours?|minutes?|seconds?|miles?|units?|(?<![0-9])[AVWJKNCFt]"
)
# Patterns that list money or units are slow to compile, so `re` does that when they are first used.
_NUMBER = rf"""(?x)(?P<before>[-+( ]*)(?P<money>{_MONEY})?(?P<between>[-+( ]*)
    (?P<digits>[0-9](?:[0-9.,' ]*[0-9])?\.?|[.,][0-9]+)(?P<exponent>[eE][-+]?[0-9]+)?(?:[.,]-)?
    (?P<after>[-) ]*)(?P<unit>{_MONEY}|{UNITS.replace(" ", "[ ]")})?(?P<last>[-) ]*)"""
_ACCOUNTING_ZERO = rf"({_MONEY}) *-|- +({_MONEY})"
_WITH_DECIMAL = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}' ][0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:{re.escape(group)}[0-9]{{2}})+{re.escape(group)}[0-9]{{3}})"  # lakhs
        rf"(?:{re.escape(mark)}[0-9]*)?"
    )
    for mark, group in (".,", ",.")
}
_LOOKALIKES = str.maketrans("−–—’", "---'")
_PLAIN_DIGITS = {
    ".": str.maketrans("", "", ",' "),
    ",": str.maketrans(",", ".", ".' "),
}
_AMOUNT = r"(?:([0-9]+(?:[.,][0-9]+)?) ?(?:{})\.?,? ?)?"
_DURATION = re.compile(
    "-?"
    + "".join(map(_AMOUNT.format, ("days?|d", "hours?|hrs?|h", "minutes?|mins?|m")))
    + _AMOUNT.format("seconds?|secs?|s"),
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"([0-9]{1,3})(?:([:.])([0-5][0-9])(?:\2([0-5][0-9](?:[.,][0-9]+)?))?)? ?(?:([ap])\.?m\.?)?",
    re.IGNORECASE,
)
_STOPWATCH = re.compile(r"(?:([0-9]{1,3}):)?([0-9]{1,3}):([0-5][0-9](?:[.,][0-9]+)?)")
_POWERS = {
    **dict.fromkeys(("k", "K", "thousand"), 3),
    **dict.fromkeys(("m", "M", "mn", "Mio", "Mio.", "million"), 6),
    **dict.fromkeys(("B", "bn", "Bn", "Mrd", "Mrd.", "billion"), 9),
    **dict.fromkeys(("T", "tn", "trillion"), 12),
}
FLAG_LETTERS = "bcdefnprsuz"  # Eurostat's, such as p for provisional
_MARKED = rf"""(?x)(?P<limit>[<>]=?|[≤≥~≈])?[ ]?
    (?P<number>[^0-9]{{0,6}}+(?>[0-9.,'’ ]*[0-9])(?:[eE][-+]?[0-9]+)?)
    (?P<multiple>[ ]?(?:{"|".join(map(re.escape, _POWERS))}))?
    (?P<unit>\)?(?:[ ]?(?:{_MONEY}|{UNITS.replace(" ", "[ ]")}))?)(?P<or_more>\+)?
    (?P<flag>[ ]?(?:[*\#†‡]{{1,3}}|\([a-zA-Z]\)|\[[a-z]\])
    |(?<=[0-9 %])[ ]?[eprPR]|[ ][{FLAG_LETTERS}]{{1,3}})?"""
_DAY_AFTER_TIME = re.compile(r" [0-9]{1,2} [^\W\d]{3,9}$")  # timetables: "01:10 22 Mar"


class WrittenNumber(NamedTuple):
    digits: str  # with its marks
    exponent: str
    negative: bool
    unit: str
    decimal: str  # the mark that its digits show: ".", ",", EITHER or ""
    limit: str = ""  # such as "<", or the "+" of 65+
    multiple: str = ""  # such as "K"
    flag: str = ""  # such as "*" or "p", which leaves the value as it is

    @property
    def is_marked(self) -> bool:
        return bool(self.limit or self.multiple or self.flag)

    @property
    def is_money(self) -> bool:
        return re.fullmatch(_MONEY, self.unit) is not None

    def value(self, decimal: str) -> float:
        """`decimal` settles only what the digits leave open."""
        mark = self.decimal if self.decimal in (".", ",") else decimal or "."
        power = int(self.exponent[1:] or 0) + _POWERS.get(self.multiple, 0) - 2 * (self.unit == "%")
        value = float(f"{self.digits.translate(_PLAIN_DIGITS[mark])}e{power}")
        if self.negative:
            return -value
        # Half the limit is what laboratories put for a trace that is too small to measure.
        return value / 2 if self.limit in ("<", "<=", "≤") else value


def written_number(text: str) -> WrittenNumber | None:
    """Take a number apart, or return None if the text is not one."""
    if len(text) > 400 or text.isalpha():
        return None
    if not text.isascii():
        text = "".join(map(_plain_character, text)).translate(_LOOKALIKES)
    text = text.removeprefix("'")  # a spreadsheet's mark for "keep as text"
    found = re.fullmatch(_NUMBER, text)
    if found is None:
        zero = re.fullmatch(_ACCOUNTING_ZERO, text)
        return WrittenNumber("0", "", False, zero[1] or zero[2], "") if zero else None
    before, money, between, digits, exponent, after, unit, last = found.groups("")
    signs = f"{before}{between}|{after}{last}".replace(" ", "")
    marks = [mark for mark, pattern in _WITH_DECIMAL.items() if pattern.fullmatch(digits)]
    if signs not in ("|", "+|", "-|", "|-", "(|)") or not marks:
        return None
    if len(marks) == 1:
        decimal = marks[0]
    elif exponent:
        decimal = digits.strip("0123456789' ")
    else:
        decimal = EITHER if "." in digits or "," in digits else ""
    return WrittenNumber(digits, exponent, signs not in ("|", "+|"), money or unit, decimal)


def marked_number(text: str, unit: str = "") -> WrittenNumber | None:
    """Like `written_number`, but it may have a limit (<0.01), a multiple (1.38M) or a flag (7*)."""
    plain = written_number(text)
    if (plain and unit != ABBREVIATED) or len(text) > 60:
        return plain
    found = re.fullmatch(_MARKED, " ".join(text.split()))
    if found is None:
        return plain
    limit, bare, multiple, own_unit, or_more, flag = found.groups("")
    number = None if unit == ABBREVIATED else written_number(bare + multiple + own_unit)
    if number:
        multiple = ""  # in <5 m and 300 K*, the letter is a unit
    else:
        number = written_number(bare + own_unit)
    if number is None:
        return plain
    return number._replace(limit=limit or or_more, multiple=multiple.strip(), flag=flag.strip())


def _plain_character(character: str) -> str:
    """Full-width digits and thin spaces as plain ones, but never ² as 2."""
    is_raised = unicodedata.category(character) == "No"
    return character if is_raised else unicodedata.normalize("NFKC", character)


def minutes(text: str) -> float:
    """A duration such as "2h 50m" in minutes, or NaN."""
    found = _DURATION.fullmatch(text)
    if found is None or not any(found.groups()):
        return math.nan
    days, hours, whole, seconds = (float(part.replace(",", ".")) for part in found.groups("0"))
    total = days * 1440 + hours * 60 + whole + seconds / 60
    return -total if text.startswith("-") else total


def hours(text: str) -> float:
    """A time such as "22:20", "18.00.00" or "5 pm" in hours since midnight, or NaN."""
    found = _CLOCK.fullmatch(_DAY_AFTER_TIME.sub("", text))
    if found is None:
        return math.nan
    hour, mark, minute, second, half = found.groups("")
    if not (int(hour) <= 12 if half else mark == ":" or (second and int(hour) <= 24)):
        return math.nan
    whole = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    return whole + int(minute or 0) / 60 + float(second.replace(",", ".") or 0) / 3600


def seconds(text: str) -> float:
    """A stopwatch's "58:20" or "1:02:10", or a duration, in seconds; or NaN."""
    found = _STOPWATCH.fullmatch(text)
    if found is None:
        return minutes(text) * 60
    hour, minute, second = (float(part.replace(",", ".")) for part in found.groups("0"))
    return hour * 3600 + minute * 60 + second


TIME_READERS = {DURATION: minutes, TIME_OF_DAY: hours, STOPWATCH: seconds}


def time_text(value: float, unit: str) -> str:
    """A time as its column writes it, or "" if that would round it or `unit` is no unit of time."""
    steps = round(value * (60 if unit == TIME_OF_DAY else 1), 6)
    if unit not in PER_DAY or steps < 0 or steps % 1:
        return ""
    large, small = divmod(int(steps), 60)
    if unit == STOPWATCH and large >= 60:
        return f"{large // 60}:{large % 60:02}:{small:02}"
    return f"{large}h {small}m" if unit == DURATION else f"{large}:{small:02}"


def read_numbers(texts: Sequence[str], decimal: str = "", unit: str = "") -> Floats:
    """The value of each text: NaN where it has none, or carries another unit than `unit`."""
    cells = np.asarray(texts, dtype=object)
    if decimal == "," or unit:
        values = np.full(len(cells), np.nan)
    else:
        values = np.array(pd.to_numeric(cells, errors="coerce"), dtype=np.float64)
    rest = np.isnan(values)
    # Most cells are written in the column's usual way, which takes far less work.
    mark, sign = decimal or ".", re.escape(unit)
    usual = re.compile(rf"(-?)(?:{sign})?(?=[0-9])({_WITH_DECIMAL[mark].pattern})(?: ?{sign})?")
    exponent = "e-2" if unit == "%" else ""
    values[rest] = [
        float(found[1] + found[2].translate(_PLAIN_DIGITS[mark]) + exponent * ("%" in text))
        if (found := usual.fullmatch(text))
        else _read_number(text, decimal, unit)
        for text in cells[rest]
    ]
    values[np.isinf(values)] = np.nan
    return values


def _read_number(text: str, decimal: str, unit: str) -> float:
    if unit in TIME_READERS and not math.isnan(value := TIME_READERS[unit](text)):
        return value
    number = marked_number(text, unit)
    if number is None:
        return math.nan
    is_other = number.unit and unit not in ("", ABBREVIATED) and not same_unit(number.unit, unit)
    return math.nan if is_other else number.value(decimal)


def same_unit(first: str, second: str) -> bool:
    """Whether two units differ at most as "1 day" and "2 days" do."""
    short, long = sorted((first, second), key=len)
    return short == long or (len(short) > 1 and long == short + "s")
