"""Learning from the test rows last: the latest dates and the last subjects are too good to lose.

The score stays that of the network that had not seen them, which `Project.tested` gives back.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from neuropad.engine.base.arrays import Ints
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.project.held_out import can_be_repeated
from neuropad.engine.project.project import Project, Refit
from neuropad.engine.project.train import trained

Learner = Callable[[Project, Report], Project]
WORDS = "Learning from the test rows too"


def wants_refit(project: Project) -> bool:
    """A random test holds nothing that the training rows lack."""
    data = project.data
    is_apart = data.rule.kind != "random" and len(data.test_rows) > 0
    return is_apart and project.settings.refit and can_be_repeated(project)


def refitted(project: Project, report: Report = silent, learn: Learner | None = None) -> Project:
    """Trained once more on all its rows, in the same way or else by `learn`, if that is wanted."""
    if not wants_refit(project) or (project.run.is_final and not learn):
        return project

    def saying(share: float, _: str) -> None:
        report(share, WORDS)

    saying(0, "")
    rows = np.flatnonzero(project.data.usable)
    after = learn(_on(project, rows), saying) if learn else repeated_on(project, rows, saying)
    return project if after.run.divergence else with_refit(project, after)


def with_refit(tested: Project, after: Project) -> Project:
    """`tested`, with what `after` learned."""
    learned = {n: getattr(after, n) for n in ("network", "data", "weights", "start", "run")}
    both = replace(tested, **learned, positions=after.placed_like(tested), refit=None)
    return replace(both, refit=Refit(replace(tested, refit=None), both))


def repeated_on(tested: Project, rows: Ints, report: Report) -> Project:
    """From the same start, for as long. With no rows to say when to stop, the test's run does."""
    run, chosen = tested.run, tested.run.hyperparameters or tested.settings
    settings, last = chosen.changed(validation=0.0), run.history.present_epoch
    stages = [settings if chosen.optimizer == "lbfgs" else settings.changed(epochs=max(last, 1))]
    if (cooled := run.memory.cooled_epoch) and chosen.rate and chosen.cooling:
        warm = max(min(cooled, last), 1)
        slower = settings.changed(rate=chosen.rate * chosen.cooling)
        stages = [
            settings.changed(epochs=warm),
            slower.changed(epochs=max(last, warm + 1)),
        ]
    whole = _on(tested, rows)
    done = whole.rewound()
    for stage in stages:
        going_on = replace(done.run, stop=None, hyperparameters=stage)
        done = trained(replace(done, settings=stage, run=going_on), report)
        if done.run.divergence:
            return done
    history = replace(whole.run.history, marks=run.history.marks)  # the user changed nothing
    return replace(
        whole, weights=done.weights, run=replace(whole.run, stop=run.stop, history=history)
    )


def _on(tested: Project, rows: Ints) -> Project:
    return tested.with_data(tested.data.learning_from(rows))
