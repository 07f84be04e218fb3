"""“Find a good network”: candidates compete by cross-validation on the training rows.

Networks that err on different rows cancel each other's errors, so the winner is often an
ensemble: the average of several, merged into one network.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from neuropad.engine.base.errors import TrainingError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.parallel import on_all_cores, part_of
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.problems import data_problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import trained
from neuropad.engine.search.adoption import adopted
from neuropad.engine.search.candidates import Candidate, SearchSpace
from neuropad.engine.search.ensemble import Ensemble, Member
from neuropad.engine.search.model_selection import Leaderboard, ModelSelection
from neuropad.engine.training.auto_settings import FEW_ROWS

STARTS = 5  # for a winner that is a single network
PRUNING_ROWS = 20_000


def search(
    project: Project,
    report: Report = silent,
    on_leaderboard: Leaderboard | None = None,
    *,
    hidden: Sequence[int] | None = None,
    activation: Activation | None = None,
    skip: bool = False,
) -> Project:
    """The project with the winning network in place of its own, trained on all training rows.

    The project's settings, `hidden`, `activation` and `skip` are used as given.
    """
    project = project.reset()  # which also frees the test rows from what old weights have seen
    require_none(data_problem(project))
    if len(project.data.training_rows) >= FEW_ROWS:
        space = SearchSpace(project, hidden, activation, skip)
        selection = ModelSelection(
            space, on_leaderboard or (lambda _: None), part_of(report, 0, 0.8)
        )
        if ensemble := selection.decide():
            merged = _trained(space, ensemble, part_of(report, 0.8, 1))
            if hidden is None:
                sample = space.rows.take(sampled(np.arange(len(space.rows)), PRUNING_ROWS))
                merged = merged.pruned(lambda network: space.read_by(network, sample).inputs)
            last, settings = max(m.epoch for m in merged.members), ensemble[0].hyperparameters
            outcome = _outcome(selection, ensemble)
            return adopted(
                project, merged.network, merged.weights_at, last, settings, outcome, report
            )
    # The rows cannot tell candidates apart, so the usual network is as good as any.
    return trained(project.built(hidden, activation, skip), report)


def _trained(space: SearchSpace, ensemble: list[Candidate], report: Report) -> Ensemble:
    """Trained on all training rows. A lone candidate keeps the best of several starts."""
    from neuropad.engine.kernels.evaluate import loss, penalty  # loads Numba

    rows, alone = space.project.data.training_rows, len(ensemble) == 1

    def train(candidate: Candidate, draw: int, report: Report) -> Member:
        trainer = space.train(candidate, rows, space.rows, draw, report)
        stop = trainer.run.stop
        if trainer.run.divergence:
            raise TrainingError(trainer.run.divergence)
        epoch = trainer.epoch if not stop or stop.best_epoch is None else stop.best_epoch
        return Member(candidate.network, trainer.weights, trainer.run.history, epoch)

    jobs = [
        partial(train, each, k) for k, each in enumerate(ensemble * STARTS if alone else ensemble)
    ]
    members = on_all_cores(jobs, report, "Training the winner on all the training rows")
    if not alone:
        return Ensemble(members, space.inputs)
    seen, settings = space.read_by(ensemble[0].network, space.rows), ensemble[0].hyperparameters

    def objective(each: Member) -> float:
        decay = float(penalty(each.network, each.weights, settings))
        return loss(each.network, each.weights, seen, settings) + decay

    return Ensemble([min(members, key=objective)], space.inputs)


def _outcome(selection: ModelSelection, ensemble: list[Candidate]) -> str:
    best = ensemble[0]
    winner = (
        f"an ensemble of {len(ensemble)} networks"
        if ensemble[1:]
        else best.shape.replace("No", "no")
    )
    if len(best.network.hidden) < len(selection.ranked[0].network.hidden) and not ensemble[1:]:
        winner += ", as larger ones were hardly better"
    return f"The search tried {counted(len(selection.tried), 'candidate')} and chose {winner}."
