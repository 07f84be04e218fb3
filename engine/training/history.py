"""What a run has been through: its curves, the user's changes, and weights to go back to.

Both curves and checkpoints keep an epoch only if its number has few significant binary digits.
That is every epoch at first, then a fixed number for each doubling, whatever the pace.
"""

# ruff: noqa: RUF009 (`empty` returns a dataclass field)

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from neuropad.engine.base.arrays import Flags, Floats, Ints

CURVES = ("training_loss", "validation_loss", "test_loss", "training_accuracy", "test_accuracy")
CURVE_DIGITS = 9  # every epoch up to 512, and about 3,300 of the first million
CHECKPOINT_DIGITS = 5  # every epoch up to 32, and about 270 of the first million
CHECKPOINT_BYTES = 4_000_000  # the first and the latest are kept even if they take more
MAX_MARKS = 200


def empty(*shape: int, dtype: type = np.float64) -> Any:
    """A dataclass field whose default is an array with nothing in it."""
    return field(default_factory=lambda: np.zeros(shape, dtype))


@dataclass(frozen=True, eq=False)
class History:
    """Each curve is aligned with `epochs`, or empty if it does not apply.

    Losses omit decay. That of number targets is in their own units, so no rescaling changes it.
    """

    epochs: Ints = empty(0, dtype=np.int64)
    training_loss: Floats = empty(0)
    validation_loss: Floats = empty(0)
    test_loss: Floats = empty(0)
    training_accuracy: Floats = empty(0)
    test_accuracy: Floats = empty(0)
    marks: tuple[tuple[int, str], ...] = ()  # (epoch, what the user changed)
    checkpoint_epochs: Ints = empty(0, dtype=np.int64)
    checkpoints: Floats = empty(0, 0)  # (checkpoints, parameters)
    kept_epoch: int | None = None  # set if the run ended by going back to this epoch's weights

    @property
    def present_epoch(self) -> int:
        """The epoch whose weights the run ended on."""
        latest = int(self.epochs[-1]) if len(self.epochs) else 0
        return latest if self.kept_epoch is None else self.kept_epoch

    def present(self, name: str) -> float | None:
        """A curve's value at `present_epoch`."""
        curve = getattr(self, name)
        return float(curve[self.epochs.searchsorted(self.present_epoch)]) if len(curve) else None

    def keeping(self, best: "History") -> "History":
        """Ended on the weights of an earlier epoch, which is the one point of `best`."""
        epoch = int(best.epochs[0])

        def placed(name: str, epochs: Ints) -> Any:
            values = getattr(self, name)
            return np.concatenate(
                [values[epochs < epoch], getattr(best, name), values[epochs > epoch]]
            )

        points = {n: placed(n, self.epochs) for n in ("epochs", *CURVES) if len(getattr(self, n))}
        stored = {
            n: placed(n, self.checkpoint_epochs) for n in ("checkpoint_epochs", "checkpoints")
        }
        return replace(self, **points, **stored, kept_epoch=epoch)

    def marked(self, label: str) -> "History":
        """With a mark at the latest epoch. Changes made at one epoch share a mark."""
        if not len(self.epochs):
            return self
        epoch, marks = int(self.epochs[-1]), self.marks
        if marks and marks[-1][0] == epoch:
            earlier = [each for each in marks[-1][1].split("; ") if each != label]
            marks, label = marks[:-1], "; ".join([*earlier, label])
        return replace(self, marks=(*marks, (epoch, label))[-MAX_MARKS:])

    def until(self, epoch: int) -> "History":
        marks = tuple(mark for mark in self.marks if mark[0] <= epoch)
        cut = self._only(self.epochs <= epoch, self.checkpoint_epochs <= epoch)
        return replace(cut, marks=marks, kept_epoch=None)

    def followed_by(self, later: "History") -> "History":
        """With the points of `later` that lie past its own, thinned."""
        if len(self.epochs):
            later = later._only(*(each > self.epochs[-1] for each in later._all_epochs))
        if not len(later.epochs):
            return self
        marked = (
            self if self.kept_epoch is None else self.marked(f"Back to epoch {self.kept_epoch:,}")
        )
        curves: dict[str, Any] = {
            name: _joined(getattr(self, name), getattr(later, name), len(self.epochs))
            for name in CURVES
        }
        stored = [each.checkpoints for each in (self, later) if len(each.checkpoints)]
        return History(
            np.concatenate([self.epochs, later.epochs]),
            **curves,
            marks=marked.marks,
            checkpoint_epochs=np.concatenate([self.checkpoint_epochs, later.checkpoint_epochs]),
            checkpoints=np.concatenate(stored),
        )._thinned()

    def check(self, parameters: int) -> None:
        """Raise ValueError unless the arrays fit each other and the network."""
        for epochs in self._all_epochs:
            if epochs.ndim != 1 or epochs.dtype != np.int64 or (np.diff(epochs) <= 0).any():
                raise ValueError("the history's epochs are not in order")
        if (self.epochs < 0).any() or not np.isin(self.checkpoint_epochs, self.epochs).all():
            raise ValueError("the history's epochs do not match")
        if self.kept_epoch is not None and self.kept_epoch not in self.checkpoint_epochs.tolist():
            raise ValueError("the epoch that was kept is not in the history")
        for name in CURVES:
            check_array(name, getattr(self, name), len(self.epochs))
        check_array("checkpoints", self.checkpoints, len(self.checkpoint_epochs), parameters)
        if len(self.training_loss) != len(self.epochs):
            raise ValueError("the history has no training loss")
        if len(self.checkpoints) != len(self.checkpoint_epochs):
            raise ValueError("the history's checkpoints are missing")

    @property
    def _all_epochs(self) -> tuple[Ints, Ints]:
        return self.epochs, self.checkpoint_epochs

    def _thinned(self) -> "History":
        latest = int(self.epochs[-1])
        points = is_kept(self.epochs, CURVE_DIGITS) | (self.epochs == latest)
        points |= np.isin(self.epochs, [epoch for epoch, _ in self.marks])
        digits = checkpoint_digits(latest, self.checkpoints.shape[1])
        stored = is_kept(self.checkpoint_epochs, digits) | (self.checkpoint_epochs == latest)
        return self._only(points, stored)

    def _only(self, points: Flags, stored: Flags) -> "History":
        curves = {name: curve[points] for name in CURVES if len(curve := getattr(self, name))}
        return replace(
            self,
            epochs=self.epochs[points],
            checkpoint_epochs=self.checkpoint_epochs[stored],
            checkpoints=self.checkpoints[stored],
            **curves,
        )


def checkpoint_digits(epoch: int, parameters: int) -> int:
    """The finest thinning at which the checkpoints up to `epoch` fit in their bytes."""
    room = CHECKPOINT_BYTES // (8 * max(parameters, 1))
    for digits in range(CHECKPOINT_DIGITS, 0, -1):
        doublings = max(epoch.bit_length() - digits, 0)
        if 2**digits + doublings * 2 ** (digits - 1) < room:
            return digits
    return 0


def check_array(name: str, array: Floats, *shape: int) -> None:
    """Raise ValueError unless `array` is empty, or has this shape and only finite numbers."""
    fits = array.shape == shape or (array.ndim == len(shape) and not len(array))
    if not (fits and array.dtype == np.float64 and np.isfinite(array).all()):
        raise ValueError(f"the run's array “{name}” does not fit the network")


def is_kept(epoch: Any, digits: int) -> Any:
    """Whether an epoch, or each of an array, has at most so many significant binary digits."""
    lowest_bit = epoch & -epoch
    return (epoch == 0) | (epoch >> digits < lowest_bit)


def _joined(earlier: Floats, later: Floats, points: int) -> Floats:
    """A curve that stops applying is dropped. One that starts late is level until it starts."""
    if not len(later):
        return later
    return np.concatenate([earlier if len(earlier) else np.full(points, later[0]), later])
