"""The training loss over two weights or biases, with the others left as they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.evaluation.health import hyperparameters_of, training_sample
from neuropad.engine.network.graph import BIAS, Key
from neuropad.engine.network.ties import free_count
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Range, padded
from neuropad.engine.surfaces.surface import finite

SIDE = 49
MAX_ROWS = 400
WORK = 60_000_000  # multiplications for one landscape
MAX_CELLS = 3_000_000  # trials times parameters


@dataclass(frozen=True, eq=False)
class Landscape:
    """With one key there is one axis. `losses` is indexed by axis, from low to high."""

    keys: tuple[Key, ...]
    limits: tuple[Range, ...]
    losses: Floats
    path: Floats  # (steps, axes): where descent has been, ending at the present weights
    loss: float  # at the present weights
    rows: int  # how many training rows it was worked out on


def landscape(
    project: Project,
    keys: tuple[Key, ...],
    original: bool = False,
    limits: tuple[Range, ...] | None = None,
    runs: Sequence[Project] = (),
) -> Landscape:
    """In the table's own units if `original`. Limits left out take in the paths of `runs` too."""
    from neuropad.engine.kernels.evaluate import shown_losses  # loads Numba

    network, scaling = project.network, project.scaling
    places = [network.index[key] for key in keys]
    moving = np.equal.outer(network.leaders[places], network.leaders)  # a tie moves as one

    path = path_of(project, project, keys, original)
    present = project.original_weights if original else project.weights
    if limits is None:
        units = np.ones(len(keys))  # a step of 1 in the scaled weight is the least that is shown
        if original:
            nudged = project.weights + moving
            units = np.abs(scaling.to_original(network, nudged) - present)[:, places].max(axis=0)
        paths = [path, *(path_of(each, project, keys, original) for each in runs)]
        limits = tuple(map(_around, np.vstack(paths).T, units))

    count, settings = len(present), hyperparameters_of(project)
    rows = training_sample(project, min(max(WORK // (400 * count), 32), MAX_ROWS))
    affordable = min(WORK / (len(rows) * count), MAX_CELLS / count)
    side = max(min(int(affordable ** (1 / len(keys))), SIDE if len(keys) == 2 else 161), 3)
    ticks = np.meshgrid(*(np.linspace(*each, side) for each in limits), indexing="ij")
    # The last is left as it is. Unlike `tile`, a copy lets other threads run.
    trials = np.broadcast_to(present, (ticks[0].size + 1, count)).copy()
    for tie, values in zip(moving, ticks, strict=True):
        trials[:-1, tie] = values.reshape(-1, 1)
    with np.errstate(over="ignore", invalid="ignore"):
        trials = scaling.from_original(network, trials) if original else trials
        found = shown_losses(network, trials, rows, settings)
        if len(rows) < len(project.split.training) and found[-1] > 0:
            # So few rows give the shape but not the height, which must agree with the loss curve.
            level = shown_losses(network, project.weights, training_sample(project), settings)
            found *= level / found[-1]
        found = finite(found)
    heights = found[:-1].reshape(ticks[0].shape)
    return Landscape(keys, limits, heights, path, float(found[-1]), len(rows))


def path_of(run: Project, on: Project, keys: tuple[Key, ...], original: bool) -> Floats:
    """From a run's start to the weights that it has now, on the landscape of the project `on`.

    The two must have the same network.
    """
    network, history = on.network, run.run.history
    earlier = history.checkpoints[history.checkpoint_epochs <= history.present_epoch]
    steps = np.vstack([*earlier, run.weights])
    if original or run.scaling != on.scaling:
        steps = run.scaling.to_original(network, steps)
        steps = steps if original else on.scaling.from_original(network, steps)
    return steps[:, [network.index[key] for key in keys]]


def most_moved(project: Project, others: Sequence[Project] = ()) -> tuple[Key, ...]:
    """The two parameters that training has moved most, or before training the last two.

    `others` are more runs of the same network. Each run that did not diverge has an equal say.
    """
    network = project.network
    runs = [project, *(each for each in others if not each.run.divergence)]
    moves = (np.abs(each.weights - each.start) for each in runs)
    moved = np.sum([each / (each.max(initial=0) or 1) for each in moves], axis=0)
    live, (sources, targets) = network.marking([BIAS, *network.live]), network.ends.T
    moved[~(live[sources] & live[targets]) | network.is_follower] = -1
    places = []
    for _ in range(min(2, free_count(network))):
        places.append(len(moved) - 1 - int(moved[::-1].argmax()))
        moved[places[-1]] = -2
    return tuple(network.parameters[place] for place in sorted(places))


def _around(values: Floats, unit: float) -> Range:
    """Limits with room to spare, in whole steps so that they seldom move during training."""
    low, high = padded(float(values.min()) - unit / 2, float(values.max()) + unit / 2, 0.25)
    step = 2.0 ** np.floor(np.log2((high - low) / 4))
    return float(np.floor(low / step) * step), float(np.ceil(high / step) * step)
