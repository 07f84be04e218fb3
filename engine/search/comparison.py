"""The present network trained again from its start, with one thing changed each time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from neuropad.engine.base.errors import NetworkError
from neuropad.engine.base.formatting import number
from neuropad.engine.base.parallel import on_all_cores, part_of
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.problems import problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import examples, hyperparameters_for, prepare, snapshot
from neuropad.engine.settings.declarations import DECLARATIONS, Settings
from neuropad.engine.training.run import Run
from neuropad.engine.training.trials import advance

RATE_FACTORS = (0.1, 0.3, 1, 3, 10)
ACTIVATIONS = (Activation.SIGMOID, Activation.TANH, Activation.RELU)
USUAL_EPOCHS, FEWEST_EPOCHS, MOST_EPOCHS = 200, 20, 2_000
WORK = 2e10  # rows times parameters times epochs, for one run


@dataclass(frozen=True, eq=False)
class NamedRun:
    name: str  # what sets it apart from the runs beside it
    project: Project


Variants = Callable[[Project, Report], list[NamedRun]]
"""From a project at its start, with every setting chosen, to the projects to train."""


def compare(project: Project, variants: Variants, report: Report = silent) -> list[NamedRun]:
    """Each variant, after the same number of epochs or an earlier stop of its own."""
    require_none(problem(project))
    weights = np.where(project.network.is_frozen, project.weights, project.start)
    start = replace(project, weights=weights, run=Run(hyperparameters=project.run.hyperparameters))
    choosing = part_of(report, 0, 0)
    runs, epochs = variants(_chosen(start, choosing), choosing), _epochs(project)

    def train(run: NamedRun, report: Report) -> NamedRun:
        trainer = prepare(run.project, report)
        advance(trainer, report, epochs)
        return replace(run, project=snapshot(run.project, trainer))

    jobs = [partial(train, run) for run in runs]
    return on_all_cores(jobs, report, f"Training {len(runs)} runs of up to {epochs:,} epochs")


def each_method(start: Project, report: Report) -> list[NamedRun]:
    """A rate that suits one method ruins another, so each of the others has its own chosen."""
    runs = (_by(start, method, report) for method in DECLARATIONS["optimizer"].choices)
    return [NamedRun(method_name(_hyperparameters(each)), each) for each in runs]


def each_rate(start: Project, report: Report) -> list[NamedRun]:
    """Around the present rate. L-BFGS has none, so gradient descent takes its place."""
    if _hyperparameters(start).optimizer == "lbfgs":
        start = _by(start, "sgd", report)
    usual = _hyperparameters(start).rate or 0.01
    rates = (
        min(float(f"{usual * factor:.3g}"), DECLARATIONS["rate"].high) for factor in RATE_FACTORS
    )
    return [NamedRun(f"rate {number(r)}", _with(start, rate=r)) for r in dict.fromkeys(rates)]


def each_activation(start: Project, report: Report) -> list[NamedRun]:
    """In every hidden neuron."""
    hidden = [neuron.id for neuron in start.network.hidden]
    if not hidden:
        raise NetworkError("This network has no hidden neurons to give an activation. Add some.")
    return [
        NamedRun(each.label, replace(start, network=start.network.change(hidden, activation=each)))
        for each in ACTIVATIONS
    ]


COMPARISONS: Mapping[str, Variants] = {
    "methods": each_method,
    "learning rates": each_rate,
    "activations": each_activation,
}


def method_name(settings: Settings) -> str:
    """“Adam 0.01”: the method with its learning rate, as far as they have been chosen."""
    method = DECLARATIONS["optimizer"].choices.get(settings.optimizer or "", "")
    rate = number(settings.rate) if settings.rate and settings.optimizer != "lbfgs" else ""
    return f"{method} {rate}".strip()


def _epochs(project: Project) -> int:
    """As many as were asked for, or as the user's own run took, if they can be afforded."""
    work = len(project.data.training_rows) * max(len(project.weights), 1)
    wanted = min(max(project.run.epoch, USUAL_EPOCHS), MOST_EPOCHS, int(WORK / work))
    return project.settings.epochs or max(wanted, FEWEST_EPOCHS)


def _by(start: Project, method: str, report: Report) -> Project:
    """With another method, and the same loss, weight decay and validation rows."""
    used = _hyperparameters(start)
    if method == used.optimizer:
        return start
    asked = used.changed(optimizer=method, rate=None, batch=start.settings.batch)
    return _chosen(replace(start, settings=asked, run=Run()), report)


def _chosen(start: Project, report: Report) -> Project:
    rows = examples(start, start.data.training_rows)
    chosen = hyperparameters_for(start, rows, report)
    return replace(start, run=Run(hyperparameters=chosen.changed(epochs=chosen.epochs or None)))


def _with(start: Project, **changes: object) -> Project:
    return replace(start, run=Run(hyperparameters=_hyperparameters(start).changed(**changes)))


def _hyperparameters(start: Project) -> Settings:
    assert start.run.hyperparameters
    return start.run.hyperparameters
