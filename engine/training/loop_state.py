"""The arrays that the trainer shares with its compiled loop."""

from typing import Any, NamedTuple

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.kernels.plan import Reals
from neuropad.engine.training.run import Reason

METHODS = {"sgd": 0, "momentum": 1, "adam": 2, "lbfgs": 3}
SGD, MOMENTUM, ADAM, LBFGS = METHODS.values()
TRAINING, VALIDATION, TEST, LEARNING = range(4)  # passes: three only measure their rows
REASONS = dict(enumerate(Reason, 1))
EPOCH_LIMIT, CONVERGED, EARLY_STOPPING, DIVERGED = REASONS

FIRST_LAYER, PACKS, GRADIENT, STEP = range(1, 5)  # see `stages.py`; also their tickets
DONE, TAKEN = 0, -1  # what else a ticket can be
CLOSED = -1

GROWN = 2  # a run that ends on this many times its starting loss was running away

State = Any  # one record of STATE


def _fields(kind: object, *names: str) -> list[tuple[str, object]]:
    return [(name, kind) for name in names]


STATE = np.dtype(
    [
        # The hyperparameters.
        *_fields(np.int64, "method", "batch", "shuffle", "seed", "cross_entropy", "is_mean"),
        *_fields(np.float64, "rate", "momentum", "dropout", "column_decay"),
        ("anneal", np.int64),  # the epochs over which the rate falls to 0; or 0
        ("column_rest", np.float64),  # what column decay adds to the loss, beside `Vectors.l2`
        *_fields(np.int64, "has_decay", "has_l1", "has_fixed"),
        ("direct_rate", np.float64),  # if set, a row's gradient goes straight into the weights
        ("exact", np.int64),  # measure the training loss after the epoch, not during it
        *_fields(np.int64, "steps_first", "has_gradient"),
        ("scales", np.float64, 3),  # for each set of rows, what its summed loss is multiplied by
        # When to stop.
        *_fields(np.int64, "limit", "early_stopping", "patience", "window", "stop"),
        *_fields(np.float64, "tolerance", "baseline", "floor", "starting_loss", "cooling"),
        *_fields(np.float64, "lowest", "best_loss"),
        *_fields(np.int64, "lowest_epoch", "best_epoch"),
        ("cooled_epoch", np.int64),  # at which the rate was cut; 0 until then
        ("restore_best", np.int64),  # the run is to end on the weights of `best_epoch`
        # This call.
        ("budget", np.int64),  # work left, in rows measured
        ("until", np.int64),  # the epoch at which to return
        *_fields(np.int64, "leaving", "points", "checkpoints", "checkpoint_digits"),
        # Where the loop is.
        *_fields(np.int64, "epoch", "started", "phase", "row", "batch_start", "drawn"),
        *_fields(np.float64, "loss", "metric", "objective"),
        ("count", np.int64),  # the rows in this pass
        ("chunk_end", np.int64),  # the rows from `row` to here go through the network together
        ("packs", np.int64),  # which they fill
        ("chunks", np.int64),  # how often rows have been chosen
        ("shuffled", np.int64),  # how many rows are in a shuffled order: all or none
        ("factor", np.float64),  # of their gradient; 0 if they are only measured
        *_fields(np.float64, "step_scale", "step_share", "step_rate", "epsilon"),
        ("losses", np.float64, 3),
        ("metrics", np.float64, 3),  # summed over each set of rows: see `backprop.score`
        # Adam.
        *_fields(np.float64, "first_share", "second_share"),
        # L-BFGS and its line search.
        *_fields(np.int64, "pairs", "newest", "trials"),
        *_fields(np.float64, "slope", "step", "too_short", "too_long"),
    ]
)

# A stretch of the weights, as pieces and as vectors. The last of each is the next share's first.
SHARE = np.dtype(_fields(np.int64, "is_first", "piece", "last_piece", "vector", "last_vector"))


class Vectors(NamedTuple):
    """A number for each parameter, in the kernels' order."""

    weights: Reals
    gradient: Reals
    settled: Reals  # the weights at the end of the last epoch
    best: Reals
    free: Reals  # 1 or 0
    l2: Reals  # `weight_decay`, plus the L2 decay that pulls as column decay now does
    weight_decay: Reals
    groups: Ints  # see `objective.column_groups`
    sizes: Floats  # working space, for each group
    l1: Reals
    first: Reals
    second: Reals
    ties: Ints  # see `Plan.ties`


class Board(NamedTuple):
    """Where the loop's threads meet. See `tasks.py`."""

    threads: int
    posting: Ints  # how many stages have been posted, or CLOSED; the latest; its number of tasks
    tickets: Ints  # a row for each task
    scores: Floats  # a row for each pack: its loss and its metric
    pieces: Any  # BLOCK records, which together cover every weight
    shares: Any  # SHARE records, one for each task
    first_blocks: int  # so many are shared out by neuron
    held_lock: int  # see `atomics.nap`


class LbfgsVectors(NamedTuple):
    """What L-BFGS keeps. The pairs are a ring, with one place spare."""

    gradient: Reals  # of the smooth part of the objective, at the settled weights
    steepest: Reals  # the same with L1 decay
    direction: Reals
    moves: Reals  # (pairs, parameters)
    turns: Reals
    curvatures: Floats  # (pairs,)
    shares: Floats


class Log(NamedTuple):
    """What the loop has recorded in one call."""

    epochs: Ints
    scores: Floats  # (points, 6): `losses`, then `metrics`
    checkpoint_epochs: Ints
    checkpoints: Reals
