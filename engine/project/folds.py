"""Training a project's network afresh on a part of its training rows."""

from neuropad.engine.base.errors import TrainingError
from neuropad.engine.base.progress import Report
from neuropad.engine.data.split import Fold
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import trained


def folds_of(project: Project, count: int) -> list[Fold]:
    """The folds of the training rows, as rows of the table."""
    rows = project.data.training_rows
    folds = project.data.folds(rows, count, project.settings.seed)
    return [Fold(rows[fold.training], rows[fold.validation]) for fold in folds]


def trained_on(project: Project, fold: Fold, report: Report) -> Project:
    """The encoding, the automatic settings and the weights all come from `fold.training`."""
    fresh = project.randomised() if project.network.frozen else project.reset()
    done = trained(fresh.with_data(project.data.learning_from(fold.training)), report)
    if done.run.divergence:
        raise TrainingError(done.run.divergence)
    return done
