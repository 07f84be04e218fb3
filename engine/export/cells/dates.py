"""A cell's date as whole hours since 1970, and the parts of that, by arithmetic alone.

No two databases share a date function, and ONNX has none.
"""

from calendar import monthrange
from collections.abc import Mapping

from neuropad.engine.cells.dates import MONTHS
from neuropad.engine.cells.notation import Notation
from neuropad.engine.export.cells.categories import lower_cases
from neuropad.engine.export.cells.numbers import ODD_SPACES
from neuropad.engine.export.cells.time_zones import on_training_clocks
from neuropad.engine.expressions.tree import (
    MISSING,
    Expression,
    F,
    call,
    choose,
    equal,
    first_present,
    in_set,
    indicator,
    is_missing,
    labelled,
    like,
    look_up,
    replaced,
)

# Years are counted from March, which puts the leap day last.
MARCH_TO_1970 = 719_468  # days, from 1 March of the year 0
SERIAL_OF_1970 = 25_569  # as a spreadsheet counts days
_SEPARATORS = dict.fromkeys([*"-/.,'年月日", " of ", " de ", " at "], " ") | {":": ": ", "q": " q"}
_ORDINALS = dict.fromkeys(("st", "nd", "rd", "th"), "")
_SHORT_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH_NUMBERS = {
    spelling: float(month)
    for name, month in (MONTHS | {"q1": 1, "q2": 4, "q3": 7, "q4": 10}).items()
    for spelling in (*lower_cases(name), *lower_cases(name.upper()))
}


def date_hours(notation: Notation, text: Expression) -> Expression:
    lower = labelled("lower", call(F.LOWER, replaced(text, ODD_SPACES)))
    *day_words, hour_word, minute_word = _words(lower)
    number = labelled("number", call(F.NUMBER, text))
    is_text = is_missing(number)
    compact = choose((number >= 1800_01_01) & (number <= 2199_12_31), number)  # 20240131
    year, month, day = (
        labelled(name, choose(is_text, written, packed))
        for name, written, packed in zip(
            ("year", "month", "day"),
            _year_month_day(notation, lower, *day_words),
            (compact // 10_000, compact // 100 % 100, compact % 100),
            strict=True,
        )
    )
    hour = labelled("hour", choose(is_text, _hour(lower, hour_word, minute_word), 0))
    is_serial = (number >= 10_000) & (number < 80_000)
    serial = (number * 86_400 + 0.5) // 3600 - 24 * SERIAL_OF_1970
    hours = labelled("hours", choose(is_serial, serial, 24 * _days(year, month, day) + hour))
    return on_training_clocks(notation, lower, year, hours)


def date_parts(hours: Expression) -> Mapping[str, Expression]:
    """Each of `DATE_PARTS`, by Fliegel and Van Flandern's way of counting centuries and years."""
    days = labelled("days", hours // 24)
    count = labelled("count", days + MARCH_TO_1970)
    century = labelled("century", (4 * count + 3) // 146_097)
    of_century = labelled("day of century", count - 146_097 * century // 4)
    year = labelled("year of century", (4 * of_century + 3) // 1461)
    of_year = labelled("day from March", of_century - 1461 * year // 4)
    month = labelled("month from March", (5 * of_year + 2) // 153)
    return {
        "year": 100 * century + year + indicator(month >= 10),
        "month": month + choose(month >= 10, -9, 3),
        "day": of_year - (153 * month + 2) // 5 + 1,
        "weekday": (days + 3) % 7,
        "hour": hours - 24 * days,
    }


def _words(lower: Expression) -> list[Expression]:
    """Three for the day and two for the time, after any weekday."""
    glued = replaced(lower, {month: f" {month} " for month in _SHORT_MONTHS})  # 25nov2022
    apart = choose(like(lower, "* *", "*-*", "*/*", "*.*"), lower, glued)
    apart = choose(like(lower, "????-??-??t*"), replaced(lower, {"t": " "}), apart)
    spaced = labelled("spaced", call(F.SQUEEZE, replaced(apart, _SEPARATORS)))
    words = [call(F.WORD, spaced, place) for place in range(6)]
    weekdays = sorted({name[:length] for name in _WEEKDAYS for length in (3, 4, 5, None)})
    has_weekday = labelled("has weekday", in_set(words[0], weekdays))
    return [labelled("word", choose(has_weekday, words[k + 1], words[k])) for k in range(5)]


def _year_month_day(
    notation: Notation, lower: Expression, a: Expression, b: Expression, c: Expression
) -> tuple[Expression, Expression, Expression]:
    """From a date's first three words. Each is missing unless they make one."""
    first, second, third = (call(F.DIGITS, replaced(word, _ORDINALS)) for word in (a, b, c))
    first_name, second_name = (look_up(word, _MONTH_NUMBERS) for word in (a, b))
    is_year_first, has_no_day = first >= 1000, in_set(c, [""])

    # Where the training file did not show its order, 01/02/2024 gets no answer.
    may_be_day_first = (first > 12) | equal(first, second)
    is_day_first = {
        True: is_missing(first_name),
        False: second_name > 0,
        None: (second_name > 0) | may_be_day_first,
    }[notation.day_first]
    day = (
        second
        if notation.day_first is not None
        else choose((second > 12) | (first_name > 0), second)
    )
    day = choose(has_no_day, 1, choose(is_year_first, third, choose(is_day_first, first, day)))
    is_month_second = is_year_first | (is_day_first & like(c, "?*"))
    month = choose(
        is_month_second, first_present(second_name, second), first_present(first_name, first)
    )

    word = labelled("year word", choose(is_year_first, a, choose(has_no_day, b, c)))
    year, start = call(F.DIGITS, word), notation.first_year
    may_be_short = like(c, "?*") | ((first_name > 0) & like(lower, "*-??"))  # Jan 24 may be a day
    short = choose(like(word, "??") & may_be_short, (year - start) % 100 + start)
    return choose((year >= 1500) & (year < 3000), year, short), month, day


def _hour(lower: Expression, word: Expression, next_word: Expression) -> Expression:
    hour = call(F.DIGITS, replaced(word, {":": ""}))
    is_afternoon, is_morning = like(lower, "*pm*", "*p.m*"), like(lower, "*am*", "*a.m*")
    of_twelve = choose(hour <= 12, hour % 12 + choose(is_afternoon, 12, 0))
    is_time = like(word, "*:") | like(lower, "* ?.??.??*", "* ??.??.??*")
    found = choose(is_afternoon | is_morning, of_twelve, choose(hour <= 24, hour))
    return choose(in_set(word, [""]), 0, choose(is_time & like(next_word, "??*"), found))


def _days(year: Expression, month: Expression, day: Expression) -> Expression:
    """Since 1970, or missing if there is no such day."""
    is_leap = equal(year % 4, 0) & ((year % 100 > 0) | equal(year % 400, 0))
    lengths = {float(each): float(monthrange(2001, each)[1]) for each in range(1, 13)}
    length = look_up(month, lengths) + indicator(equal(month, 2) & is_leap)
    is_early = indicator(month < 3)
    years = labelled("years from March", year - is_early)
    of_year = (153 * (month + 12 * is_early - 3) + 2) // 5 + day - 1
    days = 365 * years + years // 4 - years // 100 + years // 400 + of_year - MARCH_TO_1970
    return choose((day >= 1) & (day <= length), days, MISSING)
