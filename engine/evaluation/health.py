"""How a network's neurons and weights are faring on the training rows."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.sampling import sampled
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.graph import Network
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.project.split import Split
from neuropad.engine.project.train import examples
from neuropad.engine.settings.declarations import Settings

MAX_ROWS = 5_000
MAX_CELLS = 600_000  # rows times neurons
FLAT = 0.98  # of the way from the middle of its curve to either end
NEARLY_ALL = 0.98


def ailments(project: Project) -> dict[int, str]:
    """The hidden neurons that are "dead" or "saturated"."""
    from neuropad.engine.kernels.evaluate import values  # loads Numba

    network = project.network
    if not network.hidden or problem(project):
        return {}
    seen = values(network, project.weights, training_sample(project).inputs)
    suspects = {neuron.id for neuron in network.hidden if neuron.id in network.live}
    # Column decay switches off the neurons that a table does not need, and that is no fault.
    found, is_pruning = {}, bool(hyperparameters_of(project).column_decay)
    for place, neuron in enumerate(network.neurons):
        if neuron.id not in suspects:
            continue
        facts, given = neuron.activation.facts, seen[:, place]
        if facts.ailment == "dead" and not given.any() and not is_pruning:
            found[neuron.id] = facts.ailment
        elif facts.ailment == "saturated" and facts.bounds:
            centred = np.interp(given, facts.bounds, (-1, 1))
            if np.count_nonzero(np.abs(centred) > FLAT) >= NEARLY_ALL * len(given):
                found[neuron.id] = facts.ailment
    if not (found and network.ties):
        return found
    # Weights that are tied to those of a healthy neuron go on learning.
    targets = network.ends[:, 1]
    helped = targets[network.with_tied(~network.marking(found)[targets])]
    return {each: found[each] for each in np.setdiff1d(list(found), helped).tolist()}


def gradient(project: Project) -> Floats | None:
    """Of what training makes small, or None if the project cannot be trained yet."""
    from neuropad.engine.kernels.evaluate import trace  # loads Numba

    if problem(project):
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        rows = training_sample(project)
        found = trace(project.network, project.weights, rows, hyperparameters_of(project)).gradient
    return found if np.isfinite(found).all() else None


def hyperparameters_of(project: Project) -> Settings:
    """The settings that training goes by, as far as they have been chosen."""
    settings = project.run.hyperparameters
    return replace(settings, loss=project.settings.loss) if settings else project.settings


def training_sample(project: Project, most: int = MAX_ROWS) -> EncodedRows:
    """The training rows, or of many a sample that is weighted to stand for them all."""
    most = min(most, max(MAX_CELLS // len(project.network.neurons), 100))
    return _sample(project.data, project.split, project.network, project.settings, most)


@lru_cache(maxsize=4)
def _sample(
    data: Dataset, split: Split, network: Network, settings: Settings, most: int
) -> EncodedRows:
    return sample_of(Project(network=network, data=data, settings=settings), split.training, most)


def sample_of(project: Project, rows: Ints, most: int) -> EncodedRows:
    """At most so many of these rows, weighted to stand for them all."""
    found = examples(project, sampled(rows, most))
    return replace(found, weights=found.weights * (len(rows) / max(len(found), 1)))
