"""What a column holds and what it is used for."""

from dataclasses import dataclass, field
from enum import StrEnum

from neuropad.engine.cells.notation import Notation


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
    notation: Notation = field(default_factory=Notation)
    plain: bool = False  # whether the user turned its treatment off
    pixel: tuple[int, int] | None = None  # its row and column, if it is part of a picture
    rebuilt: bool = False  # whether, as an input, it is a target too, as in an autoencoder
