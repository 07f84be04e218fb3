"""The loss of the weights that a project has now, and how a loss is written."""

from neuropad.engine.base.formatting import listed, number, shortened
from neuropad.engine.evaluation.health import hyperparameters_of, sample_of
from neuropad.engine.kernels.objective import is_in_own_units
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.training.history import History

MOST_ROWS = 20_000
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
    split, settings = project.split, hyperparameters_of(project)
    training, validation, test = (
        sample_of(project, rows, MOST_ROWS)
        for rows in (split.training, split.validation, split.test)
    )
    still = settings.changed(optimizer="sgd", rate=0.0, batch=0)
    trainer = Trainer(project.network, project.weights, still, training, validation, test)
    trainer.advance(epochs=0)
    return trainer.run.history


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
