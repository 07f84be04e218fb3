"""The loss of the weights that a project has now, and how a loss is written."""

from functools import lru_cache

from neuropad.engine.base.formatting import listed, number, shortened
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.evaluation.health import hyperparameters_of, sample_of
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.kernels.objective import is_in_own_units
from neuropad.engine.network.graph import Network
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.project.split import Split
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.history import History

MOST_ROWS = 20_000
MOST_WORK, MOST_CELLS = 200_000_000, 1_000_000  # rows times parameters, and times inputs
SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"))


def is_on_curve(project: Project) -> bool:
    """Whether the run's curves describe the project as it is, with no edit made since."""
    history = project.run.history
    edited = bool(history.marks) and history.marks[-1][0] == project.run.epoch
    return len(history.epochs) > 0 and not edited


def needs_measuring(project: Project) -> bool:
    """Whether its weights are worth a figure that the curves cannot give."""
    return not (project.is_fresh or is_on_curve(project))


def measured(project: Project) -> History:
    """The one point that the present weights would have on the curves, if they can have one."""
    from neuropad.engine.training.trainer import Trainer  # loads Numba

    if problem(project):
        return History()
    training, validation, test = _samples(
        project.data, project.split, project.network, project.settings
    )
    still = hyperparameters_of(project).changed(optimizer="sgd", rate=0.0, batch=0)
    trainer = Trainer(project.network, project.weights, still, training, validation, test)
    trainer.advance(epochs=0)
    return trainer.run.history


@lru_cache(maxsize=1)  # a drag measures the same rows many times
def _samples(
    data: Dataset, split: Split, network: Network, settings: Settings
) -> list[EncodedRows]:
    affordable = min(
        MOST_WORK // max(len(network.parameters), 1), MOST_CELLS // max(len(network.inputs), 1)
    )
    blank, most = Project(network=network, data=data, settings=settings), min(affordable, MOST_ROWS)
    return [sample_of(blank, rows, most) for rows in (split.training, split.validation, split.test)]


def loss_text(loss: float, digits: int = 4) -> str:
    """A squared price soon has ten digits, so large losses are written as 30.12M or 3.012B."""
    for size, suffix in SUFFIXES:
        if size <= loss < 1000 * size:
            return number(loss / size, digits) + suffix
    return number(loss, digits)


def loss_name(project: Project) -> str:
    """“mean squared error of price”, or nothing for a loss that has no unit, as that of classes."""
    network, settings = project.network, project.settings
    if not network.outputs or not is_in_own_units(network, settings):
        return ""
    total = {"mean": "mean", "sum": "summed", "half_sum": "half the summed"}[settings.reduction]
    targets = listed(feature.column for feature in network.output_features)
    return f"{total} squared error of {shortened(targets, 40)}"
