"""A run laid out as the arrays that the compiled loop works on, and read back from them."""

from collections.abc import Callable
from math import inf

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import SettingError
from neuropad.engine.kernels.cache import Kernel
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.kernels.objective import (
    Rows,
    column_groups,
    decay_strengths,
    is_in_own_units,
    loss_scale,
    own_units_scale,
    scored_rows,
    uses_cross_entropy,
)
from neuropad.engine.kernels.plan import MAX_PACKS, Reals, Signals, lane_count, plan_of
from neuropad.engine.network.graph import Network
from neuropad.engine.network.neuron import Kind
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.helpers import Helpers
from neuropad.engine.training.history import History, checkpoint_digits
from neuropad.engine.training.loop_state import (
    ADAM,
    LBFGS,
    LEARNING,
    METHODS,
    MOMENTUM,
    SGD,
    STATE,
    TEST,
    TRAINING,
    VALIDATION,
    Board,
    LbfgsVectors,
    Log,
    State,
    Vectors,
)
from neuropad.engine.training.run import Memory, Moments, Run, most_pairs
from neuropad.engine.training.stopping import (
    PATIENCE,
    annealed_epochs,
    convergence_rule,
    epoch_limit,
)

SINGLE_PRECISION_FROM = 500  # parameters; smaller networks gain little from float32
OR_WITH_MANY_ROWS_FROM, MANY_ROWS = 100, 500
EXACT_LOSS_UP_TO = 1_000  # rows; above this, mini-batches report their running loss
LOG_POINTS = 1024
LARGEST_LOSS = 1e300


def _train() -> Callable[..., object]:
    from neuropad.engine.training.loop import train

    return train


TRAIN = Kernel("train", _train)


class Buffers:
    def __init__(
        self,
        network: Network,
        settings: Settings,
        examples: tuple[EncodedRows, EncodedRows, EncodedRows],
    ) -> None:
        """`examples` are the training, validation and test rows. The last two may be empty."""
        if settings.optimizer is None or (settings.rate is None and settings.optimizer != "lbfgs"):
            raise ValueError("the settings must name the method and the rate")
        if settings.dropout and settings.optimizer == "lbfgs":
            raise SettingError(
                "L-BFGS needs the same network in every step, so it cannot use dropout. "
                "Choose another method, or set dropout to 0."
            )
        self.network, self.hyperparameters = network, settings
        training, method = examples[TRAINING], METHODS[settings.optimizer]
        rows, descends = len(training), method != LBFGS
        self._states = np.zeros(1, STATE)
        self.state: State = self._states.view(np.recarray)[0]
        state = self.state
        self._counted = [np.count_nonzero(each.weights) for each in examples]
        state.scales[:] = [
            loss_scale(each, settings) if each is training or len(each) else 0 for each in examples
        ]
        self._unit_scales: Floats | None = None  # what turns each set's metric into its shown loss
        if is_in_own_units(network, settings):
            scales = [own_units_scale(each, settings) if len(each) else 0 for each in examples]
            self._unit_scales = np.reshape(scales, (3, 1))
        state.method, state.rate, state.momentum = method, settings.rate or 0.0, settings.momentum
        state.batch = batch = min(settings.batch or rows, rows) if descends else rows
        state.shuffle, state.seed = settings.shuffle and batch < rows, settings.seed
        state.cross_entropy = uses_cross_entropy(network, settings)
        state.is_mean = settings.reduction == "mean"
        state.has_l1, state.has_decay = settings.l1 > 0, settings.has_decay
        state.column_decay = settings.column_decay or 0.0
        state.anneal = annealed_epochs(settings)
        state.dropout = settings.dropout
        state.steps_first = descends and batch == rows and not state.dropout
        is_measured = rows <= EXACT_LOSS_UP_TO or state.dropout > 0
        state.exact = descends and is_measured and not state.steps_first
        self._set_stopping(training, len(examples[VALIDATION]) > 0)

        one_row = batch == 1 < rows
        self.plan = plan_of(network, one_row)
        state.has_fixed = not self.plan.free.all()
        if one_row and method == SGD and not state.has_decay and not state.has_fixed:
            state.direct_rate = state.rate * state.scales[TRAINING] * (rows if state.is_mean else 1)
        in_range = settings.scaling and 1e-9 < training.weights.max() < 1e9
        is_busy = rows >= MANY_ROWS and batch > lane_count("float64")
        fewest = OR_WITH_MANY_ROWS_FROM if is_busy else SINGLE_PRECISION_FROM
        large = len(self.plan.places) >= fewest
        self._dtype = "float32" if descends and large and in_range and not one_row else "float64"
        self._kernel = "one-row" if one_row else self._dtype if descends else "lbfgs"
        signals = self.plan.signals(1 if one_row else MAX_PACKS, self._dtype, training.units)
        if settings.dropout:
            signals = signals._replace(kept=np.ones(signals.values.shape[1], self._dtype))
        self._helpers = Helpers(self.plan, signals, batch)
        self._hidden = self.plan.slots[[n.kind is Kind.HIDDEN for n in network.neurons]]
        self._order = np.zeros(rows if state.shuffle else 0, np.int64)
        self._tables = tuple(
            self._table(each, by_column=place != TRAINING or not state.shuffle)
            for place, each in enumerate(examples)
        )

    def _table(self, examples: EncodedRows, by_column: bool) -> Rows:
        ready = examples.laid_out(self._dtype, "F" if by_column else "C")
        return scored_rows(self.network, ready, self._dtype, by_column)

    def _set_stopping(self, training: EncodedRows, has_validation: bool) -> None:
        state, by_itself = self.state, self.hyperparameters.epochs is None
        self._rule = rule = convergence_rule(
            self.network, self.hyperparameters, len(training) / state.batch
        )
        state.window, state.tolerance = rule.window if by_itself else 0, rule.tolerance
        state.early_stopping = by_itself and has_validation
        state.patience = self.hyperparameters.patience or PATIENCE
        state.cooling = (
            self.hyperparameters.cooling or 1
            if state.early_stopping and state.method != LBFGS
            else 1
        )
        # The squared errors of answering 0, and of answering the mean.
        weight = state.scales[TRAINING] * training.weights.sum()
        state.baseline = weight * (np.square(training.targets).mean(axis=0).sum() or 1)
        state.floor = weight * training.targets.var(axis=0).sum() * rule.floor

    def load(self, weights: Floats, run: Run, stopped: bool) -> None:
        """Readies the loop to measure these weights, then go on from them."""
        state, plan, dtype = self.state, self.plan, self._dtype
        memory, moments = run.memory, run.moments
        state.epoch, state.limit = (
            run.epoch,
            epoch_limit(run.epoch, stopped, self.hyperparameters, self._rule),
        )
        state.phase, state.row, state.started, state.stop, state.trials = LEARNING, 0, 0, 0, 0
        state.first_share, state.second_share = moments.first_share, moments.second_share
        state.starting_loss = _or_infinity(memory.starting_loss)
        state.lowest, state.best_loss = _or_infinity(memory.lowest), _or_infinity(memory.best_loss)
        state.lowest_epoch = run.epoch if memory.lowest is None else memory.lowest_epoch
        state.best_epoch = run.epoch if memory.best_loss is None else memory.best_epoch
        state.cooled_epoch, state.restore_best, state.has_gradient = memory.cooled_epoch, 0, 0

        def laid(numbers: Floats) -> Reals:
            return plan.lowered(numbers, dtype) if len(numbers) else plan.vectors(dtype=dtype)

        l2, l1 = decay_strengths(plan, self.hyperparameters)
        groups = np.zeros(0, np.int64)
        if state.column_decay:
            groups = plan.lowered(column_groups(self.network), dtype).astype(np.int64)
        self.vectors = Vectors(
            weights=plan.lowered(weights, dtype),
            gradient=plan.vectors(dtype=dtype),
            settled=laid(weights),
            best=laid(memory.best_weights),
            free=laid(plan.free.astype(np.float64)),
            l2=laid(l2),
            weight_decay=laid(l2),
            groups=groups,
            sizes=np.zeros(groups.max(initial=0) + 1),
            l1=laid(l1),
            first=laid(moments.first),
            second=laid(moments.second),
            ties=plan.ties,
        )
        self.vectors.first[self.vectors.free == 0] = 0  # what is frozen now must not coast on

        ring = most_pairs(len(weights)) + 1 if state.method == LBFGS else 0
        gradient, steepest, direction = plan.vectors(3, dtype=dtype)
        moves, turns = plan.vectors(2, ring, dtype=dtype)
        curvatures, shares = np.zeros((2, ring))
        self._lbfgs = LbfgsVectors(gradient, steepest, direction, moves, turns, curvatures, shares)
        state.pairs = pairs = len(memory.curvatures) if ring else 0
        state.newest = max(pairs - 1, 0)
        if pairs:
            moves[:pairs], turns[:pairs] = laid(memory.moves), laid(memory.turns)
            curvatures[:pairs] = memory.curvatures

        room = 2 ** (checkpoint_digits(0, len(weights)) + 1)
        epochs, scores = np.zeros(LOG_POINTS, np.int64), np.zeros((LOG_POINTS, 6))
        self._log = Log(epochs, scores, np.zeros(room, np.int64), plan.vectors(room, dtype=dtype))

    def work(self, budget: int, until: int) -> bool:
        """Runs the loop once. True if it returned at the end of an epoch."""
        state = self.state
        state.budget, state.until, state.points, state.checkpoints = budget, until, 0, 0
        state.checkpoint_digits = checkpoint_digits(int(state.epoch), len(self.plan.places))
        lbfgs = self._lbfgs if state.method == LBFGS else None
        shared = (self._tables, self._order, self._hidden, self.vectors, lbfgs, self._log)

        def loop(signals: Signals, board: Board, thread: int) -> bool:
            arguments = (self.plan.wiring, signals, *shared, self._states, board, thread)
            return bool(TRAIN.run(self._kernel, *arguments))

        return self._helpers.run(loop, state)

    def weights(self, laid: Reals, before: Floats) -> Floats:
        """Weights that may not change keep every digit, even if the loop runs in float32."""
        return np.where(self.network.with_tied(self.plan.free), self.plan.raised(laid), before)

    def history(self, before: Floats) -> History:
        """What the latest call recorded."""
        points, stored, log = self.state.points, self.state.checkpoints, self._log
        losses, metrics = log.scores[:points, :3].T, log.scores[:points, 3:].T
        if self._unit_scales is not None:
            with np.errstate(over="ignore", invalid="ignore"):
                losses = metrics * self._unit_scales
        losses = np.fmin(losses, LARGEST_LOSS)  # a wild test row must not give NaN

        def loss(rows: int) -> Floats:
            return losses[rows] if self._counted[rows] else np.zeros(0)

        def accuracy(rows: int) -> Floats:
            applies = self._counted[rows] and self.plan.wiring.classes
            return metrics[rows] / self._counted[rows] if applies else np.zeros(0)

        return History(
            epochs=log.epochs[:points],
            training_loss=loss(TRAINING),
            validation_loss=loss(VALIDATION),
            test_loss=loss(TEST),
            training_accuracy=accuracy(TRAINING),
            test_accuracy=accuracy(TEST),
            checkpoint_epochs=log.checkpoint_epochs[:stored],
            checkpoints=self.weights(log.checkpoints[:stored], before),
        )

    def moments(self) -> Moments:
        state, vectors = self.state, self.vectors
        if state.method not in (MOMENTUM, ADAM):
            return Moments()
        first, second = self.plan.raised(vectors.first), self.plan.raised(vectors.second)
        shares = float(state.first_share), float(state.second_share)
        return Moments(first, np.fmin(second, LARGEST_LOSS), *shares)

    def memory(self) -> Memory:
        state, lbfgs, raised = self.state, self._lbfgs, self.plan.raised
        pairs = np.arange(state.newest - state.pairs + 1, state.newest + 1)
        return Memory(
            starting_loss=float(state.starting_loss),
            lowest=_or_none(state.lowest),
            lowest_epoch=int(state.lowest_epoch),
            best_loss=_or_none(state.best_loss),
            best_epoch=int(state.best_epoch) if state.best_loss < inf else 0,
            best_weights=raised(self.vectors.best) if state.best_loss < inf else np.zeros(0),
            cooled_epoch=int(state.cooled_epoch),
            moves=raised(lbfgs.moves[pairs]),
            turns=raised(lbfgs.turns[pairs]),
            curvatures=lbfgs.curvatures[pairs],
        )


def _or_infinity(loss: float | None) -> float:
    return inf if loss is None else loss


def _or_none(loss: float) -> float | None:
    return float(loss) if loss < inf else None
