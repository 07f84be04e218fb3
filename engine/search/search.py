"""“Find a good network”: candidates compete by cross-validation on the training rows.

Networks that err on different rows cancel each other's errors, so the winner is often an
ensemble: the average of several, merged into one network.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from neuropad.engine.base.errors import TrainingError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.parallel import on_all_cores, part_of
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.network import layout
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.problems import data_problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import examples, trained
from neuropad.engine.search.candidates import Candidate, SearchSpace
from neuropad.engine.search.ensemble import Ensemble, Member
from neuropad.engine.search.model_selection import MOST_ROWS, Leaderboard, ModelSelection
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.auto_settings import FEW_ROWS
from neuropad.engine.training.run import Reason, Run, Stop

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
                sample = sampled(project.data.training_rows, PRUNING_ROWS)
                merged = merged.pruned(space.examples(sample).inputs)
            return _adopted(
                project, merged, ensemble[0].hyperparameters, _outcome(selection, ensemble), report
            )
    # The rows cannot tell candidates apart, so the usual network is as good as any.
    return trained(project.built(hidden, activation, skip), report)


def _trained(space: SearchSpace, ensemble: list[Candidate], report: Report) -> Ensemble:
    """Trained on all training rows. A lone candidate keeps the best of several starts."""
    from neuropad.engine.kernels.evaluate import loss, penalty  # loads Numba

    rows, alone = space.project.data.training_rows, len(ensemble) == 1

    def train(candidate: Candidate, draw: int, report: Report) -> Member:
        trainer = space.train(candidate, rows, draw, report)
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
        return Ensemble(members)
    seen, settings = space.examples(rows), ensemble[0].hyperparameters

    def objective(each: Member) -> float:
        decay = float(penalty(each.network, each.weights, settings))
        return loss(each.network, each.weights, seen, settings) + decay

    return Ensemble([min(members, key=objective)])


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


def _adopted(
    project: Project, merged: Ensemble, settings: Settings, outcome: str, report: Report
) -> Project:
    """With the ensemble as its network, and a run that shows how that ensemble learned."""
    from neuropad.engine.training.trainer import Trainer  # loads Numba

    network, data = project.named(merged.network), project.data
    winner = replace(project, network=network, positions=layout.tidy(network))
    training = examples(winner, sampled(data.training_rows, MOST_ROWS))
    test = examples(winner, data.test_rows) if len(data.test_rows) else None
    last, run = max(member.epoch for member in merged.members), Run()
    marks = {whole << shift for whole in range(4) for shift in range(last.bit_length())}
    for epoch in sorted({each for each in marks if each < last} | {last}):
        report(1, "Drawing its learning curve")
        weights = merged.weights_at(epoch)
        trainer = Trainer(network, weights, settings, training, None, test, Run(epoch, run.history))
        trainer.advance(epochs=0)
        run = Run(epoch, trainer.run.history, settings)
    stop, start = Stop(Reason.CONVERGED, outcome), merged.weights_at(0)
    return replace(
        winner,
        weights=weights,
        start=start,
        run=replace(run, stop=stop),
        provenance=winner.provenance.built(),
    )
