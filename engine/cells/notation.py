"""How a file wrote a column, so that a second file, and every export, reads it the same way."""

from collections.abc import Mapping
from dataclasses import dataclass

FIRST_SHORT_YEAR = 1950


@dataclass(frozen=True)
class Notation:
    missing: tuple[str, ...] = ()  # cells that stand for "no value", such as "-200"
    decimal: str = ""  # "." or ",", where the file showed it
    day_first: bool | None = None  # whether 01/02/2024 is in February
    unit: str = ""  # what its cells carry beside the number: "%", "kg", "duration", "time of day"
    # Each way in which it wrote a number, other than plainly, with 1 for every digit: "($1,111)".
    forms: tuple[str, ...] = ()
    first_year: int = FIRST_SHORT_YEAR  # two-digit years fall in the hundred years from here
    time_zone: str = ""  # whose clocks its dates show, if they were given with one
    offsets: tuple[int, ...] = ()  # from UTC, in minutes, that its dates were written with
    encoding: str = ""  # of the file's text, if the user had to choose it
    order_guessed: bool = False  # `day_first` was only a guess
    is_category: bool = False  # it was declared so, though its cells may be numbers


Notations = Mapping[str, Notation]  # by column
