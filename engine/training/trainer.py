"""Trains one network on one set of rows, a slice at a time."""

from dataclasses import replace
from math import inf, isfinite
from time import perf_counter

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.graph import Network
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.buffers import Buffers
from neuropad.engine.training.history import History
from neuropad.engine.training.run import MAX_EPOCH, Memory, Moments, Reason, Run
from neuropad.engine.training.stopping import cannot_start, stop_of

LONGEST_CALL = 0.1  # seconds, so that Ctrl+C is answered
ENDLESS_BUDGET = 2**62


class Trainer:
    """`weights`, `epoch` and `run` describe the end of the latest whole epoch, except that a run
    which stops by itself may end on the weights of its best epoch.

    The result depends neither on how the work is sliced, nor on whether it passes to a new
    trainer made from those three. A trainer belongs to one thread; several may run at once.
    """

    def __init__(
        self,
        network: Network,
        weights: Floats,
        settings: Settings,
        training: EncodedRows,
        validation: EncodedRows | None = None,
        test: EncodedRows | None = None,
        run: Run = Run(),  # noqa: B008 (it is immutable)
    ) -> None:
        def counted(rows: EncodedRows | None) -> EncodedRows:
            return rows if rows and rows.weights.any() else training.take(np.zeros(0, np.int64))

        self._buffers = Buffers(network, settings, (training, counted(validation), counted(test)))
        self._weights, self._run = np.array(weights, np.float64), _carried(run, settings)
        self._speed = 4e9 / (len(weights) + 30 * len(network.neurons))  # a guess, until measured
        self._go_on()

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
            self._go_on()
        until = MAX_EPOCH if epochs is None else min(self.epoch + epochs, MAX_EPOCH)
        left = allowed = inf if seconds is None else seconds
        began = perf_counter()
        while not self._run.stop and (self.epoch < until or not self._buffers.state.started):
            self._work(min(left, LONGEST_CALL), until)
            left = allowed - (perf_counter() - began)
            if left <= min(allowed, LONGEST_CALL) / 4:  # not worth taking the GIL again for
                break

    def _go_on(self) -> None:
        """From the present weights, past any stop."""
        run, stop = self._run, self._run.stop
        if stop:
            as_left = stop.reason is Reason.EPOCH_LIMIT and stop.best_epoch is None
            self._run = replace(run, stop=None, memory=run.memory if as_left else Memory())
        self._buffers.load(self._weights, self._run, stop is not None)

    def _work(self, seconds: float, until: int) -> None:
        """The loop has no clock, so it is given as much work as should take that long."""
        budget, began = max(1, int(seconds * self._speed)), perf_counter()
        ended = self._buffers.work(budget, until)
        spent = budget - int(self._buffers.state.budget)
        if spent > budget / 4:
            self._speed = min(spent / max(perf_counter() - began, 1e-6), 4 * self._speed)
        if ended:
            self._take_snapshot()

    def _take_snapshot(self) -> None:
        buffers, state, run = self._buffers, self._buffers.state, self._run
        if not isfinite(state.starting_loss):
            self._run = replace(run, stop=cannot_start())
            return
        epoch, stop = int(state.epoch), stop_of(state, buffers.hyperparameters)
        earlier = run.history if epoch else History(marks=run.history.marks)
        history = earlier.followed_by(buffers.history(self._weights))
        if epoch > run.epoch:
            self._weights = buffers.weights(buffers.vectors.settled, self._weights)
        if stop and stop.reason is Reason.DIVERGED:
            self._run = Run(epoch, history, buffers.hyperparameters, stop)
        else:
            self._run = Run(
                epoch, history, buffers.hyperparameters, stop, buffers.moments(), buffers.memory()
            )
        if stop and stop.best_epoch is not None:
            self._restore_best(stop.best_epoch)

    def _restore_best(self, epoch: int) -> None:
        """The epoch is measured again, because the curves may have skipped or averaged it."""
        buffers = self._buffers
        self._weights = buffers.weights(buffers.vectors.best, self._weights)
        buffers.load(self._weights, Run(epoch), stopped=False)
        buffers.work(ENDLESS_BUDGET, epoch)
        history = self._run.history.keeping(buffers.history(self._weights))
        self._run = replace(self._run, history=history)


def _carried(run: Run, settings: Settings) -> Run:
    """Without what was learned under other settings and would mislead under these."""
    before = run.hyperparameters or settings
    if before.optimizer != settings.optimizer:
        run = replace(run, moments=Moments())
    if replace(before, epochs=settings.epochs) != settings:
        run = replace(run, memory=Memory())
    return run
