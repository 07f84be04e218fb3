"""A network that was tried, as a project keeps it. `editing/attempts.py` has what can be done."""

from dataclasses import dataclass, replace
from typing import Generic, TypeVar, cast

import numpy as np

from neuropad.engine.base.arrays import Flags
from neuropad.engine.data.fingerprints import Fingerprints
from neuropad.engine.project.scorecard import Scorecard
from neuropad.engine.training.run import Memory, Moments, Run

CHECKPOINT_BYTES = 16_000
MOST_POINTS = 400  # on each curve

P = TypeVar("P")
Other = TypeVar("Other")


@dataclass(frozen=True)
class Basis:
    """What a score was taken on. Two scores can be compared only if this is the same."""

    targets: tuple[str, ...]
    costs: str
    rows: int  # a digest of them, whatever their order


@dataclass(frozen=True, eq=False)
class Attempt(Generic[P]):
    name: str
    project: P  # without its table; in the project file, in that file's own form
    score: Scorecard
    basis: Basis
    rows: Fingerprints  # of its whole table
    is_test: Flags  # for each of those, when it was scored
    was_seen: Flags  # and whether its weights have learned from it
    ink: int | None = None  # which colour its curves have, while they are overlaid
    is_chosen: bool = False  # the user kept or named it, so it never makes way for a newer one

    def holding(self, project: Other) -> "Attempt[Other]":
        return replace(cast(Attempt[Other], self), project=project)


def slimmed(run: Run) -> Run:
    """As an attempt's is saved: the curves, with few past weights and no optimiser."""
    history = run.history
    stored, points = history.checkpoint_epochs, history.epochs
    room = CHECKPOINT_BYTES // (8 * max(history.checkpoints.shape[1], 1))
    is_stored = _spaced(len(stored), room) | (stored == history.present_epoch)
    needed = [*stored[is_stored], *(epoch for epoch, _ in history.marks)]
    is_drawn = _spaced(len(points), MOST_POINTS) | np.isin(points, needed)
    thinned = history._only(is_drawn, is_stored)
    return replace(run, history=thinned, moments=Moments(), memory=Memory())


def _spaced(count: int, most: int) -> Flags:
    """At most so many of `count` places, evenly spread from the first to the last."""
    return np.isin(np.arange(count), np.linspace(0, count - 1, min(count, most)).round())
