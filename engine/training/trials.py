"""Quick trainings on the side, from which settings are chosen. They see training rows only."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf, isfinite
from typing import TYPE_CHECKING

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.parallel import on_all_cores
from neuropad.engine.base.progress import Report
from neuropad.engine.data.split import Fold
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.graph import Network
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.initial_weights import starting_weights
from neuropad.engine.training.run import Run

if TYPE_CHECKING:
    from neuropad.engine.training.trainer import Trainer

# A strength is a decay on the scale of the summed loss, where it depends little on the row count.
POWERS = (2, 1.5, 1, 0.5, 0, -0.5, -1, -1.5, -2, -3, -4)  # of ten: the strengths to try
# Work is counted as rows times parameters times epochs, so that no choice depends on the clock.
WORK_PER_STRENGTH = 8e8
WORK_TO_TRY_ALL = 1e9
FOLDS = 5
LIGHT_STRENGTH, USUAL_STRENGTH = 1e-3, 2.0
MARGIN = 1.07  # on the loss, for each tenfold weakening below a strength of 1


SettingsFor = Callable[[EncodedRows], Settings]  # for the rows that a trial learns from


def decay_of(strength: float, settings: Settings, rows: EncodedRows) -> float:
    """The decay that pulls as hard on these rows, however their losses are added up."""
    weight = float(rows.weights.mean())
    scale = {"mean": 1 / len(rows), "sum": weight, "half_sum": weight / 2}[settings.reduction]
    return min(float(f"{strength * scale:.2g}"), 1e6)


def advance(trainer: "Trainer", report: Report, epoch: int | None = None) -> None:
    """Trains to this epoch or to a stop, and lets `report` cancel."""
    while not trainer.run.stop and (epoch is None or trainer.epoch < epoch):
        trainer.advance(None if epoch is None else epoch - trainer.epoch, seconds=0.05)
        report(trainer.epoch / (epoch or trainer.epoch + 100), "")


@dataclass(frozen=True, eq=False)
class Trials:
    network: Network
    weights: Floats  # where the real training will start
    rows: EncodedRows
    report: Report
    run: Run = field(default_factory=Run)  # that it will go on from, which decides its shuffles
    given_folds: Sequence[Fold] = ()  # if the rows are split by subject or time

    def loss_after(self, settings: Settings, epochs: int) -> float:
        """The training loss that `settings` reaches from the real start."""
        self.report(0, "Choosing settings")
        run = Run(self.run.epoch, moments=self.run.moments)
        return self._loss(settings, self.weights, run, self.rows, self.rows, epochs, self._quietly)

    def best_strength(self, settings: Settings) -> float:
        """By cross-validation, from strong decay to weak until it plainly does harm."""
        size = len(self.rows) * len(self.weights)
        epochs = int(np.clip(WORK_PER_STRENGTH / FOLDS / size, 150, 500))
        folds = self.folds(settings.seed)[: max(int(WORK_PER_STRENGTH / size / epochs), 1)]
        margin = max(MARGIN, 1 + 10 / len(self.rows))  # among few rows, more is luck
        losses: list[float] = []
        for power in POWERS:
            (loss,) = self.cross_validated([partial(_decayed, settings, 10**power)], folds, epochs)
            # Trials stop early, which flatters a weak decay, so it has to win by a margin.
            losses.append(loss * margin ** max(-power, 0))
            # Spirals and the like get worse before they get better, so cheap tables try them all.
            costly = size * epochs * len(folds) * len(losses) > WORK_TO_TRY_ALL
            if costly and len(losses) > 4 and min(losses[-2:]) > 1.03 * min(losses):
                break
        if min(losses) > 0.98 * losses[0] and self._may_be_noise_free():
            return LIGHT_STRENGTH
        # The real run has the rows of one more fold to lean on.
        return float(10 ** lowest_point(POWERS, losses)) * (FOLDS - 1) / FOLDS

    def cross_validated(
        self, tried: Sequence[SettingsFor], folds: Sequence[Fold], epochs: int
    ) -> list[float]:
        """For each of `tried`, the losses on the rows left out, added up over the folds."""
        jobs = [partial(self._fold_loss, each, fold, epochs) for each in tried for fold in folds]
        losses = on_all_cores(jobs, self.report, "Choosing the decay")
        return [sum(losses[k : k + len(folds)]) for k in range(0, len(losses), len(folds))]

    def _may_be_noise_free(self) -> bool:
        """Parity and tight spirals look like noise to cross-validation, and are there to be fitted.

        Between classes of one size a guess is worth nothing, so fitting noise costs no accuracy.
        """
        count, width = len(self.rows), len(self.network.inputs)
        shares = self.rows.targets.mean(axis=0)
        even = np.abs(shares * max(len(shares), 2) - 1).max() < 0.2
        return bool(
            self.network.output_features[0].is_flag and even and count <= 500 and width <= 8
        )

    def folds(self, seed: int) -> Sequence[Fold]:
        """Rows are dealt out in the order of their targets, so that the folds are alike."""
        if self.given_folds:
            return self.given_folds
        shuffled = np.random.default_rng(seed).permutation(len(self.rows))
        order = shuffled[np.lexsort(self.rows.targets[shuffled].T)]
        parts = (order[first::FOLDS] for first in range(FOLDS))
        return [Fold(np.delete(np.arange(len(order)), part), part) for part in parts if len(part)]

    def _fold_loss(
        self, settings_for: SettingsFor, fold: Fold, epochs: int, report: Report
    ) -> float:
        training, validation = self.rows.take(fold.training), self.rows.take(fold.validation)
        settings = settings_for(training)
        # The real weights may have seen these rows already. Only the frozen ones are kept.
        start = starting_weights(self.network, settings, draw=int(fold.validation[0]))
        start = np.where(self.network.is_frozen, self.weights, start)
        return self._loss(settings, start, Run(), training, validation, epochs, report)

    def _loss(
        self,
        settings: Settings,
        start: Floats,
        run: Run,
        training: EncodedRows,
        validation: EncodedRows,
        epochs: int,
        report: Report,
    ) -> float:
        from neuropad.engine.kernels.evaluate import loss  # loads Numba
        from neuropad.engine.training.trainer import Trainer

        trainer = Trainer(self.network, start, settings.changed(epochs=None), training, run=run)
        advance(trainer, report, run.epoch + epochs)
        found = loss(self.network, trainer.weights, validation, settings)
        return found if isfinite(found) and not trainer.run.divergence else inf

    def _quietly(self, share: float, words: str) -> None:
        self.report(share, "Choosing settings")


def _decayed(settings: Settings, strength: float, rows: EncodedRows) -> Settings:
    return settings.changed(decay=decay_of(strength, settings, rows))


def lowest_point(powers: Sequence[float], losses: Sequence[float]) -> float:
    """The power at the bottom of the parabola through the best one and its neighbours.

    Too little decay hurts more sharply than too much, so this leans to the safe side.
    """
    best = int(np.argmin(losses))
    around = slice(best - 1, best + 2)
    if not 0 < best < len(losses) - 1 or not isfinite(sum(losses[around])):
        return powers[best]
    bend, slope, _ = np.polyfit(powers[around], np.divide(losses[around], losses[best - 1]), 2)
    return float(-slope / (2 * bend))
