"""The training loop. It runs without the GIL, and can pause after any few hundred rows.

An epoch is a pass that learns from the training rows, then a pass over the validation rows, a
decision whether to stop and, if the epoch is to be recorded, passes that measure the rest.
If a batch is all the rows, the epoch takes its step first. Its one pass then gives both its own
loss and the next epoch's gradient.
"""

from math import inf
from typing import Any

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.kernels.load_rows import AHEAD
from neuropad.engine.kernels.plan import Reals, Signals, Wiring
from neuropad.engine.kernels.simd import full_like, inline, numbers_at, simd_at, width
from neuropad.engine.training.descent import (
    cooled,
    copy,
    copy_tied_weights,
    penalty,
    size_step,
    sum_tied_gradients,
    vector_count,
    weigh_columns,
)
from neuropad.engine.training.dropout import chance
from neuropad.engine.training.history import CURVE_DIGITS, is_kept
from neuropad.engine.training.initial_weights import mix
from neuropad.engine.training.lbfgs import choose_direction, review_step, try_step
from neuropad.engine.training.loop_state import (
    CLOSED,
    CONVERGED,
    DIVERGED,
    EARLY_STOPPING,
    EPOCH_LIMIT,
    GROWN,
    LBFGS,
    LEARNING,
    TEST,
    TRAINING,
    VALIDATION,
    Board,
    LbfgsVectors,
    Log,
    State,
    Vectors,
)
from neuropad.engine.training.stages import Tables, role, rows_of, run_stages, take_step
from neuropad.engine.training.tasks import await_posting

LEARNING_COST = 3  # learning from a row is about this many times the work of measuring it
RUNAWAY = 1e6  # a loss this many times the starting loss has diverged
LARGEST_WEIGHTS = 1e30
BETTER = 1 - 1e-4  # a validation loss must fall below this share of the best to count as a gain
JUMP, UNSEEN = 1.25, 100  # the objective has jumped at this multiple of its best, plus these floors

inline(chance)
inline(is_kept)
inline(mix)


def train(
    wiring: Wiring,
    signals: Signals,
    tables: Tables,
    order: Ints,
    hidden: Ints,
    vectors: Vectors,
    lbfgs: LbfgsVectors | None,
    log: Log,
    states: Any,
    board: Board,
    thread: int,
) -> bool:
    """Trains until `budget` is spent, or epoch `until`, or a stop.

    True means that it returns at the end of an epoch, the last in `log`. False means that the
    budget ran out before any epoch ended. Without `lbfgs`, that method is not even compiled.

    Thread 0 does everything. Any others only take some of its tasks.
    """
    state, lanes = states[0], width(simd_at(signals.values, 0)[0])
    thread = role(board, signals, thread)
    leads, may_pause, posted, loaded, ends_batch = thread <= 0, True, 0, -1, False
    while True:
        if leads:
            if state.budget <= 0 and may_pause:
                return False
            if state.row == 0:
                state.count = len(rows_of(state, tables).targets)
                begin_pass(state, vectors, lbfgs)
            ends_batch = choose_rows(state, order, len(signals.values), lanes)
            if state.dropout and state.row == state.batch_start:
                drop_out(state, hidden, signals.kept)
        else:
            posted = await_posting(board, posted)
            if posted == CLOSED:
                return False

        loaded = run_stages(wiring, signals, tables, order, vectors, state, board, thread, loaded)
        steps = ends_batch and not state.direct_rate
        if steps:
            begin_step(state, vectors)
        if steps or not leads:
            take_step(vectors, state, board, thread)
        if steps:
            copy_tied_weights(vectors)

        if leads:
            end_rows(state, board, ends_batch)
            if state.row == state.count and end_pass(state, tables, vectors, lbfgs, log):
                if state.leaving:
                    return True
                may_pause = False


@inline
def choose_rows(state: State, order: Ints, packs: int, lanes: int) -> bool:
    """Chooses the next rows and what to do with them. True if they are the last of a batch."""
    count, learning = state.count, state.phase == LEARNING
    if learning and state.steps_first and state.has_gradient:
        state.chunk_end = state.packs = state.has_gradient = 0
        state.factor = 0.0
        return True
    looks_ahead = state.steps_first or state.method == LBFGS
    descending = learning and state.started and not looks_ahead
    end = min(state.batch_start + state.batch, count) if descending else count
    state.chunk_end = stop = min(state.row + packs * lanes, end)
    state.packs, state.chunks = (stop - state.row + lanes - 1) // lanes, state.chunks + 1
    state.shuffled = count if descending and state.shuffle else 0
    if state.shuffled and state.drawn < min(stop + packs * lanes + AHEAD, count):
        drawn, state.drawn = state.drawn, min(stop + packs * lanes + 8 * AHEAD, count)
        shuffle(order, drawn, state.drawn, state.seed, state.epoch)
    state.factor = 1.0 if descending or (learning and looks_ahead) else 0.0
    if learning and stop == count:
        state.has_gradient = 1
    if descending and state.direct_rate:
        state.factor = -cooled(state, state.direct_rate)
    return bool(descending and stop == end)


@inline
def drop_out(state: State, hidden: Ints, kept: Reals) -> None:
    """Those that stay are scaled up, so that sums are as large as when none sits out."""
    for k in range(len(hidden)):
        stays = chance(state.seed, state.epoch, state.row, np.uint64(k)) >= state.dropout
        kept[hidden[k]] = stays / (1 - state.dropout)


@inline
def begin_step(state: State, vectors: Vectors) -> None:
    sum_tied_gradients(vectors)
    share = 1.0 if state.steps_first else (state.chunk_end - state.batch_start) / state.count
    if state.is_mean:  # each batch stands for all the rows
        size_step(state, state.scales[TRAINING] / share, 1.0)
    else:
        size_step(state, state.scales[TRAINING], share)


@inline
def end_rows(state: State, board: Board, ends_batch: bool) -> None:
    for pack in range(state.packs):
        state.loss += numbers_at(board.scores, pack)[0]
        state.metric += numbers_at(board.scores, pack)[1]
    state.budget -= (state.chunk_end - state.row) * (LEARNING_COST if state.factor else 1)
    state.row = state.chunk_end
    if ends_batch:
        state.batch_start = state.row


@inline
def begin_pass(state: State, vectors: Vectors, lbfgs: LbfgsVectors | None) -> None:
    state.loss, state.metric, state.batch_start, state.drawn = 0.0, 0.0, 0, 0
    if lbfgs is not None and state.phase == LEARNING:
        gradient = simd_at(vectors.gradient, 0)
        for i in range(vector_count(vectors.gradient)):
            gradient[i] = full_like(gradient[i], 0.0)
        if state.started:
            if not state.trials:
                choose_direction(state, vectors, lbfgs)
            try_step(state, vectors, lbfgs)
    if state.phase == LEARNING and state.column_decay:
        weigh_columns(state, vectors)


@inline
def end_pass(
    state: State,
    tables: Tables,
    vectors: Vectors,
    lbfgs: LbfgsVectors | None,
    log: Log,
) -> bool:
    """Takes in what a pass found, and chooses the next. True if that ends the epoch."""
    phase, state.row = state.phase, 0
    if phase == LEARNING:
        loss = state.scales[TRAINING] * state.loss
        if lbfgs is None:
            settle(state, vectors, loss)
        elif review_step(state, vectors, lbfgs, loss):
            state.epoch += state.started
        else:
            return False
        copy(vectors.settled, 0, vectors.weights)
        if not state.started and state.starting_loss == inf:
            state.starting_loss = loss
        if len(tables[VALIDATION].targets):
            state.phase = VALIDATION
            return False
    else:
        state.losses[phase], state.metrics[phase] = state.scales[phase] * state.loss, state.metric

    if phase == LEARNING or phase == VALIDATION:  # noqa: SIM109 (plain tests compile best)
        decide_stop(state, vectors)
        cost = (LEARNING_COST + 1) * len(tables[TRAINING].targets)
        cost += len(tables[VALIDATION].targets) + len(tables[TEST].targets)
        full = state.points + 1 == len(log.epochs) or state.checkpoints + 1 == len(log.checkpoints)
        due = state.epoch >= state.until or state.budget <= cost
        state.leaving = state.stop or full or due or not state.started
        if not (state.leaving or is_kept(state.epoch, CURVE_DIGITS)):
            state.phase = LEARNING
            return True
        if state.exact and state.started:
            state.phase = TRAINING
            return False
    if phase != TEST and len(tables[TEST].targets):
        state.phase = TEST
        return False
    record(state, vectors, log)
    state.phase, state.started = LEARNING, 1
    return True


@inline
def settle(state: State, vectors: Vectors, loss: float) -> None:
    """Accepts an epoch of descent or, if it ran away, goes back to the weights before it."""
    added, size = penalty(vectors)
    met = state.losses[TRAINING] if state.steps_first else loss  # by the steps, as they were taken
    sound = met <= RUNAWAY * max(state.starting_loss, state.baseline) and size < LARGEST_WEIGHTS
    if sound or not state.started:
        state.epoch += state.started
        state.objective = loss + added + state.column_rest
        state.losses[TRAINING], state.metrics[TRAINING] = loss, state.metric
    else:
        copy(vectors.weights, 0, vectors.settled)
        state.stop = DIVERGED


@inline
def decide_stop(state: State, vectors: Vectors) -> None:
    """Decides whether to stop."""
    if not state.started or state.stop == DIVERGED:
        return
    epoch, checked = (
        state.epoch,
        state.losses[VALIDATION] if state.early_stopping else state.objective,
    )
    if state.window and checked < state.best_loss * BETTER:
        state.best_loss, state.best_epoch = checked, epoch
        copy(vectors.best, 0, vectors.weights)
    if state.objective < state.lowest * (1 - state.tolerance) - state.floor:
        state.lowest, state.lowest_epoch = state.objective, epoch

    if state.early_stopping and epoch - max(state.best_epoch, state.cooled_epoch) >= state.patience:
        state.stop = EARLY_STOPPING
    elif state.window and epoch - state.lowest_epoch >= state.window:
        state.stop = CONVERGED
    # Large steps jitter about the lowest point, and smaller ones settle into it.
    if state.stop and state.cooling < 1 and not state.cooled_epoch:
        state.stop, state.cooled_epoch, state.lowest_epoch = 0, epoch, epoch
    if not state.stop and epoch >= state.limit:
        state.stop = EPOCH_LIMIT
    if state.stop and state.window and state.best_epoch < epoch:
        state.restore_best = is_best_wanted(state)


@inline
def is_best_wanted(state: State) -> bool:
    """A run ends on its best weights if validation rows chose them, or the loss has jumped."""
    jumped = state.objective > JUMP * state.best_loss + UNSEEN * state.floor
    ran_away = state.losses[TRAINING] > GROWN * max(state.starting_loss, state.baseline)
    return bool((state.early_stopping or jumped) and not ran_away)


@inline
def record(state: State, vectors: Vectors, log: Log) -> None:
    # A run that diverges goes back to an epoch that it may have recorded already.
    if not (state.points and log.epochs[state.points - 1] == state.epoch):
        log.epochs[state.points] = state.epoch
        for k in range(3):
            log.scores[state.points, k] = state.losses[k]
            log.scores[state.points, 3 + k] = state.metrics[k]
        state.points += 1
    stored = state.checkpoints and log.checkpoint_epochs[state.checkpoints - 1] == state.epoch
    if not stored and (state.leaving or is_kept(state.epoch, state.checkpoint_digits)):
        log.checkpoint_epochs[state.checkpoints] = state.epoch
        copy(log.checkpoints, state.checkpoints, vectors.weights)
        state.checkpoints += 1


@inline
def shuffle(order: Ints, start: int, stop: int, seed: int, epoch: int) -> None:
    """Draws the rows for places `start` to `stop` (Fisher and Yates), by seed and epoch alone."""
    places = numbers_at(order, 0)
    if start == 0:
        for i in range(len(order)):
            places[i] = i
    stream = mix(mix(np.uint64(seed)) + np.uint64(epoch))
    for i in range(start, stop):
        chance = mix(stream + np.uint64(i)) >> np.uint64(32)
        j = i + np.int64((chance * np.uint64(len(order) - i)) >> np.uint64(32))
        places[i], places[j] = places[j], places[i]
