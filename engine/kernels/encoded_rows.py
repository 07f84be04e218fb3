"""Rows as the trainer sees them: numbers, already filled and scaled."""

from dataclasses import dataclass

from neuropad.engine.base.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class EncodedRows:
    inputs: Floats  # (rows, bound inputs), in the order of `Network.inputs`
    targets: Floats  # (rows, bound outputs), in the order of `Network.outputs`
    weights: Floats  # (rows,): how much each row counts, class balance included
    units: Floats | None = None  # (bound outputs,): what a scaled 1 is in each target's own units

    def __len__(self) -> int:
        return len(self.inputs)

    def take(self, rows: Ints) -> "EncodedRows":
        return EncodedRows(self.inputs[rows], self.targets[rows], self.weights[rows], self.units)
