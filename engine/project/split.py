"""What each row of a table is used for: training, validation or the test."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from neuropad.engine.base.arrays import Flags, Ints
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.settings.declarations import Settings

VALIDATION_STREAM = 1  # keeps the validation rows independent of the choice of test rows
STRETCHES = 10  # of time, or of neighbouring rows

# Every frame of a run asks again, and drawing the rows of a long table is slow.
_drawn: WeakKeyDictionary[Dataset, dict[object, "Split"]] = WeakKeyDictionary()


def clusters_of(data: Dataset, rows: Ints) -> Ints | None:
    """A number that rows share if they are likely to be missed alike. None if no rows are."""
    rule = data.rule
    if rule.kind == "random":
        return None
    if rule.kind == "group" and rule.group:
        return data.groups[rows]
    order = np.argsort(data.times[rows] if rule.kind == "time" else rows, kind="stable")
    return np.argsort(order) * STRETCHES // len(rows)


@dataclass(frozen=True, eq=False)
class Split:
    """`Dataset.training_rows` are all that the test leaves: `training` and `validation` here."""

    training: Ints  # rows of the table, which the weights are fitted to
    validation: Ints  # which only say when to stop
    test: Ints
    is_validation: Flags  # for each row of the table

    @classmethod
    def of(cls, data: Dataset, settings: Settings) -> "Split":
        known, share = _drawn.setdefault(data, {}), settings.validation or 0
        key = (share, settings.seed) if share else None
        if key not in known:
            rows, flags = data.training_rows, np.zeros(len(data.table), dtype=bool)
            flags[rows] = aside = data.set_aside(rows, share, settings, VALIDATION_STREAM)
            known[key] = cls(rows[~aside] if share else rows, rows[aside], data.test_rows, flags)
        return known[key]

    @property
    def words(self) -> str:
        """“720 training, 80 validation and 200 test rows”."""
        validation = f", {len(self.validation):,} validation" if len(self.validation) else ""
        return f"{len(self.training):,} training{validation} and {len(self.test):,} test rows"
