"""How far training has got, and all that it must remember to go on exactly as it would have."""

# ruff: noqa: RUF009 (`empty` returns a dataclass field)

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.history import History, check_array, empty

MAX_EPOCH = 2**53


def most_pairs(parameters: int) -> int:
    """How many of its latest steps L-BFGS remembers. More need fewer epochs, but more memory."""
    return min(max(100_000 // max(parameters, 1), 10), 30)


class Reason(StrEnum):
    EPOCH_LIMIT = "epoch_limit"
    CONVERGED = "converged"
    EARLY_STOPPING = "no_gain"  # as project files have it
    DIVERGED = "diverged"


@dataclass(frozen=True)
class Stop:
    reason: Reason
    message: str
    best_epoch: int | None = None  # set if the weights went back to those of an earlier epoch


@dataclass(frozen=True, eq=False)
class Moments:
    """The running averages of Adam, or the speed of the momentum method."""

    first: Floats = empty(0)  # (parameters,)
    second: Floats = empty(0)
    first_share: float = 0.0  # how much of each average is made of real steps: 1 - beta ** steps
    second_share: float = 0.0


@dataclass(frozen=True, eq=False)
class Memory:
    """What holds only while the weights, rows and settings are left alone."""

    starting_loss: float | None = None
    lowest: float | None = None  # the objective when it last fell by enough to count
    lowest_epoch: int = 0
    best_loss: float | None = None  # on the validation rows or, with none, the objective
    best_epoch: int = 0
    best_weights: Floats = empty(0)
    cooled_epoch: int = 0  # at which the rate was cut; 0 until then
    moves: Floats = empty(0, 0)  # (pairs, parameters): the latest steps of L-BFGS, oldest first
    turns: Floats = empty(0, 0)  # how the gradient changed over each
    curvatures: Floats = empty(0)  # (pairs,): move · turn


@dataclass(frozen=True, eq=False)
class Run:
    epoch: int = 0
    history: History = field(default_factory=History)
    hyperparameters: Settings | None = None  # as last trained with, with nothing left open
    stop: Stop | None = None
    moments: Moments = field(default_factory=Moments)
    memory: Memory = field(default_factory=Memory)
    # The search or Simplify made the weights, in a way that ordinary training would not repeat.
    is_final: bool = False

    @property
    def divergence(self) -> str:
        """What to tell the user if training ran away, and otherwise nothing."""
        return self.stop.message if self.stop and self.stop.reason is Reason.DIVERGED else ""

    def disturbed(self, label: str) -> "Run":
        """After the user has changed the weights, the rows or the settings."""
        return replace(self, history=self.history.marked(label), stop=None, memory=Memory())

    def rewired(self, origins: Ints) -> "Run":
        """For a changed network. `origins` is from `Network.origins`; new parameters get 0."""

        def carried(rows: Floats) -> Floats:
            if not len(rows):
                return rows
            zero = np.zeros((*rows.shape[:-1], 1))  # what an origin of -1 picks
            return np.concatenate([rows, zero], axis=-1).take(origins, axis=-1)

        old = self.moments
        moments = replace(old, first=carried(old.first), second=carried(old.second))
        return replace(self.rescaled(carried), moments=moments)

    def rescaled(self, convert: Callable[[Floats], Floats]) -> "Run":
        """With `convert` applied to the checkpoints, an array of (checkpoints, parameters)."""
        history = self.history
        if len(history.checkpoints):
            history = replace(history, checkpoints=convert(history.checkpoints))
        return replace(self, history=history, memory=Memory())

    def at(self, checkpoint: int) -> tuple["Run", Floats]:
        """The run cut back to one of its checkpoints, and the weights that it had there."""
        epoch = int(self.history.checkpoint_epochs[checkpoint])
        earlier = Run(epoch, self.history.until(epoch), self.hyperparameters)
        return earlier, self.history.checkpoints[checkpoint].copy()

    def check(self, parameters: int) -> None:
        """Raise ValueError unless training can safely go on from here with so many parameters."""
        history, moments, memory = self.history, self.moments, self.memory
        history.check(parameters)
        latest = history.epochs[-1] if len(history.epochs) else 0
        epochs = (self.epoch, memory.lowest_epoch, memory.best_epoch, memory.cooled_epoch)
        if self.epoch != latest or not all(0 <= each <= MAX_EPOCH for each in epochs):
            raise ValueError("the run's epoch does not match its history")

        used = self.hyperparameters
        if used and (used.optimizer is None or (used.rate is None and used.optimizer != "lbfgs")):
            raise ValueError("the run has no method or no rate")

        for vector in (moments.first, moments.second):
            check_array("moments", vector, parameters)
        shares = (moments.first_share, moments.second_share)
        if (moments.second < 0).any() or not all(0 <= each <= 1 for each in shares):
            raise ValueError("the run's moments are out of range")

        check_array("best weights", memory.best_weights, parameters)
        losses = (memory.starting_loss, memory.lowest, memory.best_loss)
        if not np.isfinite([each or 0.0 for each in losses]).all():
            raise ValueError("the run's losses are not numbers")
        if memory.best_loss is not None and len(memory.best_weights) != parameters:
            raise ValueError("the run's best weights are missing")

        pairs = memory.curvatures.size
        check_array("curvatures", memory.curvatures, pairs)
        check_array("moves", memory.moves, pairs, parameters)
        check_array("turns", memory.turns, pairs, parameters)
        if not len(memory.moves) == len(memory.turns) == pairs <= most_pairs(parameters):
            raise ValueError("the run's L-BFGS steps do not match")
