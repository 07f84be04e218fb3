"""How a model did on new rows, beside how it did when it was made."""

from dataclasses import dataclass
from typing import Literal

from neuropad.engine.base.formatting import counted
from neuropad.engine.cells.text import quoted
from neuropad.engine.data.drift import Shift
from neuropad.engine.project.scorecard import Scorecard

Change = Literal["worse", "same", "better", "unknown"]
MOST_LISTED = 8


@dataclass(frozen=True)
class Check:
    verdict: str
    change: Change  # by more than chance explains
    then: Scorecard | None  # on its test rows, if it had any
    now: Scorecard | None  # None if it has learned from every row
    shifts: tuple[Shift, ...] | None  # None if there was nothing to compare
    notes: tuple[str, ...]  # which rows were left out, and the like
    answerer: int = 0  # a digest of the weights, the cut-off and the costs that it holds for

    @property
    def drift(self) -> str:
        if not self.shifts:
            return "" if self.shifts is None else "No column has clearly shifted."
        subject = counted(len(self.shifts), "column has", "columns have")
        return f"{subject} shifted: {quoted(shift.column for shift in self.shifts)}."

    @property
    def table(self) -> list[tuple[str, str, str]]:
        """The name of each figure, with its value then and now."""
        then, now = (
            {"Rows": f"{card.rows:,}", **card.figures} if card else {}
            for card in (self.then, self.now)
        )
        return [(name, then.get(name, "–"), figure) for name, figure in now.items()]

    def lines(self) -> list[str]:
        listed = [f"  {shift}" for shift in (self.shifts or ())[:MOST_LISTED]]
        return list(filter(None, [self.verdict, *self.notes, self.drift, *listed]))
