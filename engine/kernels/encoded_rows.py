"""Rows as the trainer sees them: numbers, already filled and scaled."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from neuropad.engine.base.arrays import Floats, Ints

Order = Literal["C", "F"]  # row after row, or column after column


@dataclass(frozen=True, eq=False)
class EncodedRows:
    inputs: Floats  # (rows, bound inputs), in the order of `Network.inputs`
    targets: Floats  # (rows, bound outputs), in the order of `Network.outputs`
    weights: Floats  # (rows,): how much each row counts, class balance included
    units: Floats | None = None  # (bound outputs,): what a scaled 1 is in each target's own units

    def __len__(self) -> int:
        return len(self.targets)

    def take(self, rows: Ints) -> "EncodedRows":
        return EncodedRows(self.inputs[rows], self.targets[rows], self.weights[rows], self.units)

    def laid_out(self, dtype: str, order: Order) -> "EncodedRows":
        """For a kernel that wants its inputs so. It converts any that are not."""
        return self


class PendingRows(EncodedRows):
    """Rows whose inputs are encoded only when they are needed, and straight as they are wanted."""

    _encode: Callable[[Ints, str, Order], Floats]
    _rows: Ints
    _rest: EncodedRows

    def __init__(
        self, encode: Callable[[Ints, str, Order], Floats], rows: Ints, rest: EncodedRows
    ) -> None:
        """`encode` gives the inputs of some of `rows` in a dtype. `rest` has all but the inputs."""
        vars(self).update(_encode=encode, _rows=rows, _rest=rest)  # it is frozen
        vars(self).update(targets=rest.targets, weights=rest.weights, units=rest.units)

    @cached_property
    def inputs(self) -> Floats:
        return self._encode(self._rows, "float64", "F")

    def take(self, rows: Ints) -> "PendingRows":
        return PendingRows(self._encode, self._rows[rows], self._rest.take(rows))

    def laid_out(self, dtype: str, order: Order) -> EncodedRows:
        return replace(self._rest, inputs=self._encode(self._rows, dtype, order))
