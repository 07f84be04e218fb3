"""Trains one network on one set of rows, a slice at a time."""

import time
from dataclasses import replace
from math import inf, isfinite

import numpy as np

from neuropad.engine.arrays import Floats
from neuropad.engine.network.cache import run_kernel
from neuropad.engine.network.graph import Network
from neuropad.engine.network.objective import loss_scale, pulls, scored_rows, uses_cross_entropy
from neuropad.engine.network.plan import MAX_PACKS, plan_of
from neuropad.engine.training import state as codes
from neuropad.engine.training.examples import Examples
from neuropad.engine.training.history import CURVE_DIGITS, History, checkpoint_digits
from neuropad.engine.training.run import MAX_EPOCH, MAX_PAIRS, Memory, Moments, Reason, Run
from neuropad.engine.training.settings import Settings
from neuropad.engine.training.state import Log, Search, State, Vectors
from neuropad.engine.training.stopping import (
    PATIENCE,
    cannot_start,
    convergence_rule,
    epoch_limit,
    explained,
)

SINGLE_PRECISION_FROM = 500  # parameters; smaller networks gain little from float32
EXACT_LOSS_UP_TO = 1_000  # rows; above this, mini-batches report their running loss
LONGEST_CALL = 0.1  # seconds, so that Ctrl+C is answered
LOG_POINTS = 1024
LARGEST_LOSS = 1e300
REASONS = {
    codes.EPOCH_LIMIT: Reason.EPOCH_LIMIT,
    codes.CONVERGED: Reason.CONVERGED,
    codes.NO_GAIN: Reason.NO_GAIN,
    codes.DIVERGED: Reason.DIVERGED,
}


class Trainer:
    """`weights`, `epoch` and `run` always describe the end of the latest whole epoch.

    The result depends neither on how the work is sliced, nor on whether it passes to a new
    trainer made from those three. A trainer belongs to one thread; several may run at once.
    """

    def __init__(
        self,
        network: Network,
        weights: Floats,
        recipe: Settings,
        training: Examples,
        validation: Examples | None = None,
        test: Examples | None = None,
        run: Run = Run(),  # noqa: B008 (it is immutable)
    ) -> None:
        if recipe.optimizer is None or (recipe.rate is None and recipe.optimizer != "lbfgs"):
            raise ValueError("the recipe must name the method and the rate")
        self._network, self._recipe = network, recipe
        self._plan = plan = plan_of(network)
        single = recipe.scaling and len(plan.places) >= SINGLE_PRECISION_FROM
        self._dtype = "float32" if single and recipe.optimizer != "lbfgs" else "float64"
        nothing = training.take(np.zeros(0, np.int64))
        others = (each if each and each.weights.any() else nothing for each in (validation, test))
        self._tables = tuple(scored_rows(network, each) for each in (training, *others))
        self._counted = [np.count_nonzero(rows.weights) for rows in self._tables]
        self._signals = plan.signals(MAX_PACKS, self._dtype)
        self._order = np.zeros(len(training), np.int64)
        self._rows_per_second = 1e9 / (len(plan.places) + 10 * plan.slot_count)  # until measured
        self._begin(np.array(weights, np.float64), _carried(run, recipe))

    @property
    def weights(self) -> Floats:
        return self._weights.copy()

    @property
    def epoch(self) -> int:
        return self._run.epoch

    @property
    def run(self) -> Run:
        return self._run

    def advance(self, epochs: int | None = None, seconds: float | None = None) -> None:
        """Trains for so many more epochs, for about so long, or to a stop: whichever is first."""
        if self._run.stop and epochs != 0:
            self._begin(self._weights, self._run)
        state = self._state
        state.until = until = MAX_EPOCH if epochs is None else min(self.epoch + epochs, MAX_EPOCH)
        deadline = time.perf_counter() + (inf if seconds is None else seconds)
        left = inf if seconds is None else seconds
        while not self._run.stop and (self.epoch < until or not state.started):
            self._work(min(left, LONGEST_CALL))
            left = deadline - time.perf_counter()
            if seconds is not None and left <= 0.2 * min(seconds, LONGEST_CALL):
                break

    def _work(self, seconds: float) -> None:
        state = self._state
        state.budget = budget = max(1, int(seconds * self._rows_per_second))
        state.points = state.checkpoints = 0
        state.checkpoint_digits = checkpoint_digits(self.epoch, len(self._weights))
        arguments = (self._plan.wiring, self._signals, self._tables, self._order, self._vectors)
        began = time.perf_counter()
        ended = run_kernel("train", self._dtype, *arguments, self._search, self._log, self._states)
        # Passes that only measure are quicker, so the estimate may rise only by steps.
        measured = (budget - state.budget) / max(time.perf_counter() - began, 1e-6)
        if 4 * state.budget < 3 * budget:
            self._rows_per_second = min(measured, 4 * self._rows_per_second)
        if ended:
            self._take_snapshot()

    def _begin(self, weights: Floats, run: Run) -> None:
        """Sets the loop going from these weights, past any stop."""
        plan, dtype, recipe = self._plan, self._dtype, self._recipe
        self._states = np.zeros(1, codes.STATE)
        self._state: State = self._states.view(np.recarray)[0]
        self._set_rules(run)
        if run.stop:
            pause = run.stop.reason is Reason.EPOCH_LIMIT and run.stop.best_epoch is None
            run = replace(run, stop=None, memory=run.memory if pause else Memory())
        self._weights, self._run = weights, run

        state, memory, moments = self._state, run.memory, run.moments
        state.epoch, state.phase = run.epoch, codes.LEARNING
        state.first_share, state.second_share = moments.first_share, moments.second_share
        state.starting_loss = _or_infinity(memory.starting_loss)
        state.lowest, state.best_loss = _or_infinity(memory.lowest), _or_infinity(memory.best_loss)
        state.lowest_epoch = run.epoch if memory.lowest is None else memory.lowest_epoch
        state.best_epoch = run.epoch if memory.best_loss is None else memory.best_epoch

        def laid(numbers: Floats) -> Floats:
            with np.errstate(over="ignore"):
                return plan.lowered(numbers, dtype) if len(numbers) else plan.vectors(dtype=dtype)

        l2, l1 = pulls(plan, recipe)
        self._vectors = Vectors(
            weights=plan.lowered(weights, dtype),
            gradient=plan.vectors(dtype=dtype),
            settled=laid(weights),
            best=laid(memory.best_weights),
            free=laid(plan.free.astype(np.float64)),
            l2=laid(l2),
            l1=laid(l1),
            first=laid(moments.first),
            second=laid(moments.second),
        )
        self._vectors.first[:] *= self._vectors.free  # what is frozen now must not coast on

        ring = MAX_PAIRS + 1 if recipe.optimizer == "lbfgs" else 0
        gradient, steepest, direction = plan.vectors(3, dtype=dtype)
        moves, turns = plan.vectors(2, ring, dtype=dtype)
        curvatures, shares = np.zeros((2, ring))
        self._search = Search(gradient, steepest, direction, moves, turns, curvatures, shares)
        if ring and (pairs := len(memory.curvatures)):
            moves[:pairs], turns[:pairs] = laid(memory.moves), laid(memory.turns)
            curvatures[:pairs], state.pairs, state.newest = memory.curvatures, pairs, pairs - 1

        room = 2 ** (checkpoint_digits(0, len(weights)) + 1)
        self._log = Log(
            np.zeros(LOG_POINTS, np.int64),
            np.zeros((LOG_POINTS, 6)),
            np.zeros(room, np.int64),
            plan.vectors(room, dtype=dtype),
        )

    def _set_rules(self, run: Run) -> None:
        state, recipe, (training, validation, _) = self._state, self._recipe, self._tables
        rows = len(training.inputs)
        state.scales[codes.TRAINING] = scale = loss_scale(training, recipe)
        for place in (codes.VALIDATION, codes.TEST):
            if self._counted[place]:
                state.scales[place] = loss_scale(self._tables[place], recipe)
        state.method = codes.METHODS[str(recipe.optimizer)]
        state.batch = batch = min(recipe.batch or rows, rows)
        state.shuffle, state.seed = recipe.shuffle and batch < rows, recipe.seed
        state.rate, state.momentum = recipe.rate or 0.0, recipe.momentum
        state.cross_entropy = uses_cross_entropy(self._network, recipe)
        state.is_mean, state.has_l1 = recipe.reduction == "mean", recipe.l1 > 0
        state.exact = state.method != codes.LBFGS and (batch == rows or rows <= EXACT_LOSS_UP_TO)
        state.curve_digits = CURVE_DIGITS

        rule, by_itself = (
            convergence_rule(self._network, recipe, -(-rows // batch)),
            recipe.epochs is None,
        )
        squares = np.einsum("r,rk,rk->", training.weights, training.targets, training.targets)
        state.baseline = scale * (squares or training.weights.sum())
        state.limit, state.window = epoch_limit(run, recipe, rule), rule.window * by_itself
        state.tolerance, state.floor = rule.tolerance, rule.floor * state.baseline
        state.watching = by_itself and len(validation.inputs) > 0
        state.patience = recipe.patience or PATIENCE

    def _take_snapshot(self) -> None:
        state, vectors, run = self._state, self._vectors, self._run
        if not isfinite(state.starting_loss):
            self._run = replace(run, stop=cannot_start())
            return
        epoch, reason = int(state.epoch), self._reason()
        earlier = (
            run.history if epoch > run.epoch or run.epoch else History(marks=run.history.marks)
        )
        history = earlier.followed_by(self._logged())
        back = reason and state.best_loss < inf and state.best_epoch < epoch
        best_epoch = int(state.best_epoch) if back and reason is not Reason.DIVERGED else None
        if epoch > run.epoch or best_epoch is not None:
            self._weights = self._raised(vectors.settled if best_epoch is None else vectors.best)
        stop = explained(reason, epoch, best_epoch, self._recipe) if reason else None
        self._run = Run(epoch, history, self._recipe, stop)
        if reason is not Reason.DIVERGED:
            self._run = replace(self._run, moments=self._moments(), memory=self._memory())

    def _reason(self) -> Reason | None:
        state = self._state
        reason = REASONS.get(
            int(state.stop), Reason.EPOCH_LIMIT if state.epoch >= state.limit else None
        )
        # A run may also end before its loss has had time to run far away.
        margin = 10 if reason is Reason.EPOCH_LIMIT else 2
        worse = not state.losses[codes.TRAINING] <= margin * max(
            state.starting_loss, state.baseline
        )
        return Reason.DIVERGED if reason and worse and state.method != codes.LBFGS else reason

    def _raised(self, laid: Floats) -> Floats:
        """Weights that may not change keep every digit, even if the loop runs in float32."""
        return np.where(self._plan.free, self._plan.raised(laid), self._weights)

    def _logged(self) -> History:
        points, stored, log = self._state.points, self._state.checkpoints, self._log
        scores = np.fmin(log.scores[:points].T, LARGEST_LOSS)  # a wild test row must not show NaN
        classes, none = self._plan.wiring.classes, np.zeros(0)
        losses = [scores[k] if count else none for k, count in enumerate(self._counted)]
        shares = [
            scores[3 + k] / count if count and classes else none
            for k, count in enumerate(self._counted)
        ]
        return History(
            epochs=log.epochs[:points],
            training_loss=losses[codes.TRAINING],
            validation_loss=losses[codes.VALIDATION],
            test_loss=losses[codes.TEST],
            training_accuracy=shares[codes.TRAINING],
            test_accuracy=shares[codes.TEST],
            checkpoint_epochs=log.checkpoint_epochs[:stored],
            checkpoints=self._raised(log.checkpoints[:stored]),
        )

    def _moments(self) -> Moments:
        state, vectors = self._state, self._vectors
        if state.method not in (codes.MOMENTUM, codes.ADAM):
            return Moments()
        first, second = (
            np.nan_to_num(self._plan.raised(v)) for v in (vectors.first, vectors.second)
        )
        return Moments(first, second, float(state.first_share), float(state.second_share))

    def _memory(self) -> Memory:
        state, search, raised = self._state, self._search, self._plan.raised
        pairs = np.arange(state.newest - state.pairs + 1, state.newest + 1)
        return Memory(
            starting_loss=float(state.starting_loss),
            lowest=_or_none(state.lowest),
            lowest_epoch=int(state.lowest_epoch),
            best_loss=_or_none(state.best_loss),
            best_epoch=int(state.best_epoch),
            best_weights=raised(self._vectors.best) if state.best_loss < inf else np.zeros(0),
            moves=raised(search.moves[pairs]),
            turns=raised(search.turns[pairs]),
            curvatures=search.curvatures[pairs],
        )


def _carried(run: Run, recipe: Settings) -> Run:
    """Without what was learned under other settings and would mislead under these."""
    before = run.recipe or recipe
    if before.optimizer != recipe.optimizer:
        run = replace(run, moments=Moments())
    if replace(before, epochs=recipe.epochs) != recipe:
        run = replace(run, memory=Memory())
    return run


def _or_infinity(loss: float | None) -> float:
    return inf if loss is None else loss


def _or_none(loss: float) -> float | None:
    return float(loss) if loss < inf else None
