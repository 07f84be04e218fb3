"""Plain gradient descent in a few steps, whatever the project's own method."""

from dataclasses import replace

from neuropad.engine.base.progress import Report, silent
from neuropad.engine.kernels.objective import usual_loss
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import prepare, snapshot
from neuropad.engine.settings.declarations import DECLARATIONS, Settings

USUAL_RATE = 0.1
NO_LIMIT = int(DECLARATIONS["epochs"].high)


def plain_descent(project: Project) -> Settings:
    """The project's loss, decay and rate, for gradient descent on all rows at once."""
    settings = project.settings
    return (project.run.hyperparameters or settings).changed(
        optimizer="sgd",
        rate=_safe_rate(project) if settings.rate is None else settings.rate,
        batch=0,
        anneal=0,
        epochs=NO_LIMIT,
        loss=settings.loss or usual_loss(project.network),
    )


def _safe_rate(project: Project) -> float:
    """The more numbers a neuron adds up, the further one step moves its sum."""
    widest = max(map(len, project.network.sources.values()), default=0)
    rows = 1 if project.settings.reduction == "mean" else max(len(project.data.training_rows), 1)
    return float(f"{min(USUAL_RATE, 0.5 / (widest + 1)) / rows:.1g}")


def descended(project: Project, steps: int, report: Report = silent) -> Project:
    """After so many steps. Each looks at all the training rows, so each is an epoch."""
    run = project.run
    trainer = prepare(
        replace(project, run=replace(run, hyperparameters=plain_descent(project))), report
    )
    while (done := trainer.epoch - run.epoch) < steps:
        report(done / steps, f"Step {done:,} of {steps:,}")
        trainer.advance(steps - done, seconds=0.1)
        if trainer.run.stop:
            break
    after = snapshot(project, trainer)
    return replace(after, run=replace(after.run, hyperparameters=run.hyperparameters))
