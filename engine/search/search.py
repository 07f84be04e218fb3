"""“Find a good network”: candidates compete by cross-validation on the training rows.

Networks that err on different rows cancel each other's errors, so the winner is often an
ensemble: the average of several, merged into one network.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from threading import Event

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import NetworkError, TrainingError
from neuropad.engine.base.formatting import counted
from neuropad.engine.base.parallel import on_all_cores, part_of
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.base.sampling import sampled
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.problems import data_problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.refit import refitted
from neuropad.engine.project.train import trained
from neuropad.engine.search.adoption import adopted
from neuropad.engine.search.candidates import Candidate, Fit, SearchSpace, by_parameter
from neuropad.engine.search.ensemble import Ensemble
from neuropad.engine.search.leaderboard import Candidates
from neuropad.engine.search.model_selection import ModelSelection, OnLeaderboard
from neuropad.engine.training.auto_settings import FEW_ROWS

STARTS = 5  # for a winner that is a single small network
CLEAN, CLEAN_ROUNDS = 0.15, 6  # under this error there is little noise, and detail takes time
PRUNING_ROWS = 5_000

Trials = Callable[[Candidate, int], Fit | None]


@dataclass(frozen=True)
class Choice:
    ensemble: Candidates
    outcome: str  # in words
    rounds: int = 1  # how long the winner learns


def search(
    project: Project,
    report: Report = silent,
    on_leaderboard: OnLeaderboard | None = None,
    *,
    hidden: Sequence[int] | None = None,
    activation: Activation | None = None,
    skip: bool = False,
    accepted: Event | None = None,
) -> Project:
    """The project with the winning network in place of its own, trained on all training rows.

    The project's settings, `hidden`, `activation` and `skip` are used as given. Once `accepted` is
    set, the best of the candidates that have been tried so far wins.
    """
    project = project.reset()  # which also frees the test rows from what old weights have seen
    require_none(data_problem(project))
    if project.data.encoding.is_autoencoder:
        raise NetworkError("The widest autoencoder would always win. Choose its layers yourself.")
    if len(project.data.training_rows) >= FEW_ROWS:
        space = SearchSpace(project, hidden, activation, skip)
        selection = ModelSelection(space, on_leaderboard, accepted := accepted or Event())
        if ensemble := selection.decide(part_of(report, 0, 0.75)):
            is_clean = selection.board.error(ensemble) < CLEAN and not accepted.is_set()
            choice = Choice(
                ensemble, _outcome(space, selection, ensemble), CLEAN_ROUNDS if is_clean else 1
            )
            return _handed_on(space, choice, part_of(report, 0.75, 1), selection.trial)
    # The rows cannot tell candidates apart, so the usual network is as good as any.
    return refitted(trained(project.built(hidden, activation, skip), report), report)


def trained_candidates(project: Project, candidates: Candidates, report: Report) -> Project:
    """A row of the project's leaderboard as a model of its own."""
    choice = Choice(candidates, "Trained as chosen from the search’s leaderboard.")
    return _handed_on(SearchSpace(project.reset()), choice, report)


def _handed_on(
    space: SearchSpace,
    choice: Choice,
    report: Report,
    trials: Trials | None = None,
) -> Project:
    def again(whole: Project, report: Report) -> Project:
        return _winner(replace(space, project=whole), choice, report)

    share = 1 if space.project.data.rule.kind == "random" else 0.4
    won = _winner(space, choice, part_of(report, 0, share), trials)
    return refitted(won, part_of(report, share, 1), again)


def _winner(
    space: SearchSpace,
    choice: Choice,
    report: Report,
    trials: Trials | None = None,
) -> Project:
    """Trained on all training rows. A lone candidate may keep the best of several starts."""
    whole, ensemble, first = space.rows.whole, choice.ensemble, choice.ensemble[0]
    has_starts = not (ensemble[1:] or space.is_table) and first.design.hidden
    jobs = []
    for draw, each in enumerate(ensemble := [first] * STARTS if has_starts else ensemble):
        trial = trials(each, ensemble[:draw].count(each)) if trials else None
        jobs.append(partial(space.finished, each, draw, trial=trial, rounds=choice.rounds))
    fits = on_all_cores(jobs, report, "Training the winner on all the training rows")
    for fit in fits:
        if fit.run.divergence:
            raise TrainingError(fit.run.divergence)
    if has_starts:
        fits = [min(fits, key=partial(_objective, space, first))]
    members = [space.member(each.design, fit) for each, fit in zip(ensemble, fits, strict=False)]
    merged = Ensemble(members, space.rows.inputs)
    if space.hidden is None:
        sample = whole.take(sampled(np.arange(len(whole)), PRUNING_ROWS))
        merged = merged.pruned(lambda network: space.rows.read_by(network, sample).inputs)
    settings = space.settings(first, space.seen_by(first.design, whole))
    network = merged.network
    sizes = by_parameter(network, space.rows.reading(network).sizes)

    def weights_at(epoch: int) -> Floats:
        return merged.weights_at(epoch) / sizes

    return adopted(
        space.project, network, weights_at, merged.epoch, settings, choice.outcome, report
    )


def _objective(space: SearchSpace, candidate: Candidate, fit: Fit) -> float:
    from neuropad.engine.kernels.evaluate import loss, penalty  # loads Numba

    network, rows = (
        space.network(candidate.design),
        space.seen_by(candidate.design, space.rows.whole),
    )
    settings = space.settings(candidate, rows)
    return loss(network, fit.weights, rows, settings) + float(
        penalty(network, fit.weights, settings)
    )


def _outcome(space: SearchSpace, selection: ModelSelection, ensemble: Candidates) -> str:
    winner = f"an ensemble of {len(ensemble)} networks"
    if not ensemble[1:]:
        winner = space.shape(ensemble[0].design)
        winner = winner.replace("No hidden layer", "a network with no hidden layer")
        if sum(ensemble[0].design.hidden) < sum(selection.board.ranked()[0].design.hidden):
            winner += ", as larger ones were hardly better"
    tried = counted(len(selection.board.ranked(1)), "candidate")
    return f"The search tried {tried} and chose {winner}."
