"""A network that has to give its inputs back through a narrow layer, the code."""

from dataclasses import replace

from neuropad.engine.base.errors import TableError
from neuropad.engine.data.rebuilding import with_inputs_as_targets
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import Settings


def as_autoencoder(project: Project) -> Project:
    """With the inputs as the targets, and a new network for that."""
    project = project.tested
    if project.data.table.empty:
        raise TableError("There are no inputs yet. Open a table or pick built-in data.")
    # What was chosen for another task would not suit this one.
    settings = Settings(holdout=project.settings.holdout, seed=project.settings.seed)
    data = project.data.with_columns(with_inputs_as_targets(project.data.columns))
    new = Project(data=data.split_again(settings), settings=settings).built()
    return replace(new, attempts=project.attempts, handin=project.handin)
