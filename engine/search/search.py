"""“Find a good network”: designs compete by cross-validation on the training rows.

Networks that err on different rows cancel each other's errors, so the winner is often an
average of several, merged into one.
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
from neuropad.engine.network.neuron import Activation
from neuropad.engine.project.problems import data_problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import examples, trained
from neuropad.engine.search.candidates import Design, Workshop
from neuropad.engine.search.ensemble import Average, Member
from neuropad.engine.search.model_selection import MOST_ROWS, Contest, Leaderboard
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
        workshop = Workshop(project, hidden, activation, skip)
        contest = Contest(workshop, on_leaderboard or (lambda _: None), part_of(report, 0, 0.8))
        if team := contest.decide():
            average = _trained(workshop, team, part_of(report, 0.8, 1))
            if hidden is None:
                sample = sampled(project.data.training_rows, PRUNING_ROWS)
                average = average.pruned(workshop.examples(sample).inputs)
            return _adopted(project, average, team[0].recipe, _account(contest, team), report)
    # The rows cannot tell designs apart, so the usual network is as good as any.
    return trained(project.built(hidden, activation, skip), report)


def _trained(workshop: Workshop, team: list[Design], report: Report) -> Average:
    """The team, trained on all training rows. A lone design keeps the best of several starts."""
    from neuropad.engine.kernels.evaluate import loss, penalty  # loads Numba

    rows, alone = workshop.project.data.training_rows, len(team) == 1

    def train(design: Design, draw: int, report: Report) -> Member:
        trainer = workshop.train(design, rows, draw, report)
        stop = trainer.run.stop
        if trainer.run.divergence:
            raise TrainingError(trainer.run.divergence)
        epoch = trainer.epoch if not stop or stop.best_epoch is None else stop.best_epoch
        return Member(design.network, trainer.weights, trainer.run.history, epoch)

    jobs = [partial(train, each, k) for k, each in enumerate(team * STARTS if alone else team)]
    members = on_all_cores(jobs, report, "Training the winner on all the training rows")
    if not alone:
        return Average(members)
    seen, recipe = workshop.examples(rows), team[0].recipe

    def objective(each: Member) -> float:
        pull = float(penalty(each.network, each.weights, recipe))
        return loss(each.network, each.weights, seen, recipe) + pull

    return Average([min(members, key=objective)])


def _account(contest: Contest, team: list[Design]) -> str:
    best = team[0]
    winner = f"an average of {len(team)} networks" if team[1:] else best.shape.replace("No", "no")
    if len(best.network.hidden) < len(contest.ranked[0].network.hidden) and not team[1:]:
        winner += ", as larger ones were hardly better"
    return f"The search tried {counted(len(contest.tried), 'design')} and chose {winner}."


def _adopted(
    project: Project, average: Average, recipe: Settings, account: str, report: Report
) -> Project:
    """With the average as its network, and a run that shows how that average learned."""
    from neuropad.engine.training.trainer import Trainer  # loads Numba

    network, data = average.network, project.data
    won = replace(project, network=network, positions=layout.tidy(network))
    training = examples(won, sampled(data.training_rows, MOST_ROWS))
    test = examples(won, data.test_rows) if len(data.test_rows) else None
    last, run = max(member.epoch for member in average.members), Run()
    marks = {whole << shift for whole in range(4) for shift in range(last.bit_length())}
    for epoch in sorted({each for each in marks if each < last} | {last}):
        report(1, "Drawing its learning curve")
        weights = average.weights_at(epoch)
        trainer = Trainer(network, weights, recipe, training, None, test, Run(epoch, run.history))
        trainer.advance(epochs=0)
        run = Run(epoch, trainer.run.history, recipe)
    stop, start = Stop(Reason.CONVERGED, account), average.weights_at(0)
    return replace(
        won, weights=weights, start=start, run=replace(run, stop=stop), by_hand=False, drawn=False
    )
