"""What a column holds and what it is used for."""

from dataclasses import dataclass
from enum import StrEnum


class ColumnKind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    FORMULA = "formula"  # not in the table: its name is a formula over number columns


class Role(StrEnum):
    INPUT = "input"
    TARGET = "target"
    WEIGHT = "weight"  # how much each row counts in the loss
    IGNORED = "ignored"


@dataclass(frozen=True)
class Column:
    name: str
    kind: ColumnKind
    role: Role = Role.INPUT
    reason: str = ""  # why Neuropad chose this role, in plain words
    # How the training file wrote it, so that a second file is read the same way.
    missing: tuple[str, ...] = ()  # cells that stand for "no value", such as "-200"
    decimal: str = ""  # "." or ",", where the file showed it
    day_first: bool | None = None  # whether 01/02/2024 is in February
    unit: str = ""  # what its cells carry beside the number: "%", "kg", "duration", "time of day"
    encoding: str = ""  # of the file's text, if the user had to choose it
