"""How a file wrote its columns. It travels with the DataFrame, in its `attrs`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

_KEY = "neuropad.notation"


@dataclass(frozen=True)
class Notation:
    """The fields that `Column` shares, and two that it does not need."""

    missing: tuple[str, ...] = ()
    decimal: str = ""
    day_first: bool | None = None
    unit: str = ""
    encoding: str = ""
    order_guessed: bool = False  # `day_first` was only a guess
    is_category: bool = False  # a DataFrame declared it so, though its cells may be numbers


def remember(table: pd.DataFrame, notations: Mapping[str, Notation]) -> None:
    # One string, because pandas deep-copies `attrs` at every step.
    table.attrs[_KEY] = json.dumps({name: vars(each) for name, each in notations.items()})


def recall(data: pd.DataFrame | pd.Series) -> dict[str, Notation]:
    return {
        name: Notation(**fields | {"missing": tuple(fields["missing"])})
        for name, fields in json.loads(data.attrs.get(_KEY, "{}")).items()
    }
