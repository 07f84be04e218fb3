"""Choosing, from the training rows, whatever the user left open. docs/training.md has the rule."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.progress import Report
from neuropad.engine.data.split import Fold
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.kernels.objective import usual_loss
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training import annealing
from neuropad.engine.training.default_network import MANY_ROWS
from neuropad.engine.training.initial_weights import starting_weights
from neuropad.engine.training.run import Run
from neuropad.engine.training.trials import (
    LIGHT_STRENGTH,
    USUAL_STRENGTH,
    WORK_TO_TRY_ALL,
    Trials,
    decay_of,
)

FEW_ROWS, FEW_NUMBERS = 20, 8
MOST_WORK = 3e7  # rows times parameters; beyond this a pass is too slow to make just one step
FITTED = 0.02  # of the loss that the untrained network has
TRIAL_ROWS = 1_000
TRIAL_STEPS = 1_000


def choose_hyperparameters(
    settings: Settings,
    network: Network,
    rows: EncodedRows,
    report: Report,
    weights: Floats | None = None,
    run: Run | None = None,
    folds: Sequence[Fold] = (),
) -> Settings:
    """`settings` with every choice made, except that `epochs` may stay open.

    `weights` and `run` are where training will start, if not at the beginning. `folds` are for
    rows that must not be dealt out at random.
    """
    chosen = settings_by_size(settings, network, len(rows))
    is_set = settings.rate is not None or settings.optimizer == "lbfgs"
    if settings.decay is not None and is_set:
        return chosen
    start = starting_weights(network, settings) if weights is None else weights
    trials = Trials(network, start, rows, report, run or Run(), folds)
    is_open = settings.decay != 0 and None in (settings.decay, settings.column_decay)
    if is_open and chosen.optimizer == "adam" and annealing.suits(network, len(rows)):
        if chosen.anneal:
            return annealing.tuned(settings, chosen, trials)
        if is_large(network, len(rows)):
            return annealing.with_strength(annealing.UNTRIED_STRENGTH, settings, chosen, rows)
    if settings.decay is None:
        chosen = chosen.changed(decay=decay_of(_strength(chosen, trials), chosen, rows))
    if settings.rate is None and chosen.optimizer in ("sgd", "momentum"):
        chosen = chosen.changed(rate=_steady_rate(chosen, trials))
    if settings.rate is None and _is_tiny(trials) and not _is_linear(network):
        return _one_that_fits(settings, chosen, trials)
    return chosen


def settings_by_size(settings: Settings, network: Network, rows: int) -> Settings:
    """The choices that follow from sizes alone. An open decay is 0 here."""
    batch = batch_for(rows, annealing.SMALLEST_BATCH)
    settings = annealing.annealed(settings, network, rows, batch) or settings
    large = is_large(network, rows) and not (_is_linear(network) and rows < 100 * MANY_ROWS)
    needs_steps = any((settings.batch, settings.dropout, settings.anneal))
    in_steps = large or _has_steps(network) or settings.rate is not None or needs_steps
    optimizer = settings.optimizer or ("adam" if in_steps else "lbfgs")
    validation = settings.validation
    if validation is None:
        stops_early = large and rows >= 10 * FEW_ROWS and settings.epochs is None
        validation = min(0.1, round(20_000 / rows, 3)) if stops_early else 0.0
    chosen = {
        "optimizer": optimizer,
        "rate": 0.006 if large else 0.01 if rows >= FEW_ROWS else 0.05,
        "batch": 0 if optimizer == "lbfgs" else batch_for(rows - round(validation * rows)),
        "decay": 0.0,
        "column_decay": 0.0,
        "anneal": 0,
        "loss": settings.loss or usual_loss(network),
        "validation": validation,
        "patience": int(np.clip(750_000 // rows, 6, 30)),
        "cooling": 0.1 if settings.rate is None else 1.0,
    }
    return settings.changed(**{k: v for k, v in chosen.items() if getattr(settings, k) is None})


def is_large(network: Network, rows: int) -> bool:
    return rows >= MANY_ROWS or rows * len(network.parameters) > MOST_WORK


def batch_for(rows: int, smallest: int = 32) -> int:
    """About a hundredth of the rows. A last batch of two or three would jolt every epoch's end."""
    usual = int(np.clip(2 ** round(np.log2(max(rows, 1) / 100)), smallest, 512))
    return max(range(usual, usual * 3 // 4, -1), key=lambda size: (rows - 1) % size >= size // 2)


def _activations(network: Network) -> set[Activation]:
    return {network[each].activation for each in network.live}


def _is_linear(network: Network) -> bool:
    """Whether it is linear or logistic regression, which has just one best answer."""
    bent = (n for n in network.hidden if n.id in network.live and n.activation != Activation.LINEAR)
    return not any(bent) and not _has_steps(network)


def _has_steps(network: Network) -> bool:
    """A threshold neuron makes the loss a staircase, on which L-BFGS finds no way down."""
    return not all(each.facts.has_slope for each in _activations(network))


def _is_tiny(trials: Trials) -> bool:
    """A truth table or a handful of points is too small to tell a pattern from noise."""
    rows = trials.rows
    return len(rows) < FEW_ROWS and len(np.unique(rows.targets)) < FEW_NUMBERS


def _strength(settings: Settings, trials: Trials) -> float:
    network, count = trials.network, len(trials.rows)
    least_squares = _activations(network) == {Activation.LINEAR}
    if _has_steps(network) or (least_squares and count >= 3 * len(network.inputs)):
        return 0.0
    if _is_tiny(trials):
        return LIGHT_STRENGTH if settings.loss == "cross_entropy" else 0.0
    if is_large(network, count):
        return USUAL_STRENGTH
    return trials.best_strength(settings.changed(optimizer="lbfgs", l1=0.0, dropout=0.0))


def _steady_rate(settings: Settings, trials: Trials) -> float:
    """For plain descent the safe rate depends on the table, so several are tried on a sample."""
    rows = trials.rows
    sample = rows.take(np.random.default_rng(0).permutation(len(rows))[:TRIAL_ROWS])
    batch = min(settings.batch or len(rows), len(rows))
    tried = min(batch, len(sample))
    # The loss curves about as sharply as a row of inputs is long, and a sum as its rows are many.
    curvature = 1 + float(np.square(sample.inputs).mean(axis=1).mean())
    summed = settings.reduction != "mean"
    curvature *= tried * float(sample.weights.mean()) if summed else 1
    steps = min(TRIAL_STEPS, 2e8 / (tried * len(trials.weights)))
    epochs = max(round(steps * tried / len(sample)), 1)
    rates = [float(f"{3.0**-step / curvature:.1g}") for step in range(-1, 8)]
    on_sample = Trials(trials.network, trials.weights, sample, trials.report)
    losses = [on_sample.loss_after(settings.changed(rate=rate), epochs) for rate in rates]
    # A rate next to one that runs away is too near the edge for a long run.
    safe = [k for k in range(1, len(rates)) if np.isfinite(losses[k - 1])] or [len(rates) - 1]
    rate = rates[min(safe, key=losses.__getitem__)]
    return rate * tried / batch if summed else rate


def _one_that_fits(settings: Settings, chosen: Settings, trials: Trials) -> Settings:
    """A small network can stick on a table like XOR's, where another way down gets through."""
    methods = ["adam", "momentum"] if settings.optimizer is None else [settings.optimizer]
    batches = [0, 1, 2] if settings.batch is None else [settings.batch]
    others = (
        chosen.changed(optimizer=method, rate=rate, batch=batch)
        for rate in (0.03, 0.1, 0.3, 0.5, 0.01, 0.2, 1.0, 0.7, 1.5, 2.0)
        for batch in batches
        for method in methods
        if method != "lbfgs"
    )
    enough, losses = FITTED * trials.loss_after(chosen, 0), {}
    work = 2 * TRIAL_STEPS * len(trials.rows) * len(trials.weights)
    for each in (chosen, *islice(others, int(WORK_TO_TRY_ALL / work))):
        losses[each] = trials.loss_after(each, 2 * TRIAL_STEPS)
        if losses[each] <= enough:
            return each
    best = min(losses, key=losses.__getitem__)
    return best if losses[best] < 0.8 * losses[chosen] else chosen
