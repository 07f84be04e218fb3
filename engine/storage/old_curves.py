"""The curves of a version 1 project, which need its table and network to be brought up to date.

Their losses were of the scaled numbers, and their last point was that of the weights kept.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.sampling import sampled
from neuropad.engine.kernels.objective import is_in_own_units, loss_scale
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import examples
from neuropad.engine.training.history import CURVES, History

MOST_ROWS = 20_000


def with_present_curves(project: Project) -> Project:
    run = project.run
    if not len(run.history.checkpoints):
        return project
    history = _in_own_units(project)
    if run.stop and run.stop.best_epoch is not None and 0 <= run.stop.best_epoch < run.epoch:
        history = _with_kept_epoch(history, run.stop.best_epoch, project.weights)
    return replace(project, run=replace(run, history=history))


def _with_kept_epoch(history: History, epoch: int, weights: Floats) -> History:
    """The last epoch's own figures and weights were lost, so the curves end level."""
    curves: dict[str, Any] = {
        name: curve for name in CURVES if len(curve := getattr(history, name))
    }
    at = np.array([epoch], np.int64)
    best = History(at, checkpoint_epochs=at, checkpoints=weights[None])
    best = replace(best, **{name: curve[-1:] for name, curve in curves.items()})
    level: dict[str, Any] = {
        name: np.append(curve[:-1], curve[-2:-1]) for name, curve in curves.items()
    }
    lost = history.checkpoint_epochs == history.epochs[-1]
    stored = {n: getattr(history, n)[~lost] for n in ("checkpoint_epochs", "checkpoints")}
    return replace(history, **level, **stored).keeping(best)


def _in_own_units(project: Project) -> History:
    """The scaling can have changed wherever the curves have a mark, so each stretch is its own."""
    history, split = project.run.history, project.split
    if problem(project) or not is_in_own_units(project.network, project.settings):
        return history
    marks = [epoch for epoch, _ in history.marks]
    stretches, curves = np.searchsorted(marks, history.epochs), {}
    for name, rows in [
        ("training", split.training),
        ("validation", split.validation),
        ("test", split.test),
    ]:
        if len(curve := getattr(history, f"{name}_loss")):
            rows = rows if len(rows) else split.training
            factors = np.ones(len(marks) + 1)
            for stretch in np.unique(stretches):
                last = np.flatnonzero(stretches == stretch)[-1]
                factors[stretch] = _factor(project, rows, history.epochs[last], curve[last])
            curves[f"{name}_loss"] = np.fmin(curve * factors[stretches], np.finfo(float).max)
    return replace(history, **curves)


def _factor(project: Project, rows: Ints, epoch: int, recorded: float) -> float:
    """What turns the loss that was recorded at an epoch into the targets' own units."""
    from neuropad.engine.kernels.evaluate import outputs  # loads Numba

    network, history = project.network, project.run.history
    units = project.scaling.arrays(network.outputs)[1]
    if len(units) == 1 and not history.marks:
        return float(units[0] ** 2)
    weights = history.checkpoints[history.checkpoint_epochs.searchsorted(epoch, "right") - 1]
    seen = examples(project, sampled(rows, MOST_ROWS))
    misses = (outputs(network, weights, seen.inputs) - seen.targets) * units
    errors = loss_scale(seen, project.settings) * (seen.weights @ np.square(misses)) + 1e-300

    # A target was scaled as it is now, not at all, or by its spread about the mean or about 0.
    summaries = [project.data.encoding.summaries[each] for each in network.output_features]
    means, spreads = np.array([(each.mean, each.spread or 1.0) for each in summaries]).T
    scales = [units, np.ones(len(units)), spreads, np.hypot(means, spreads)]
    possible = (errors / np.square(scales[: 4 if history.marks else 1])).sum(axis=1)
    scaled = possible[np.abs(np.log(possible / max(recorded, 1e-300))).argmin()]
    return float((errors.mean() if project.settings.reduction == "mean" else errors.sum()) / scaled)
