"""Training a project. The window, the command line and the API all come this way."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.data.cross_fitting import TrainingValues
from neuropad.engine.data.features import FeatureKind
from neuropad.engine.data.unknown_subjects import with_unknown_subjects
from neuropad.engine.kernels.encoded_rows import EncodedRows, Order, PendingRows
from neuropad.engine.kernels.objective import usual_loss
from neuropad.engine.project.problems import problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.seen import seen_by
from neuropad.engine.project.split import Split
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.auto_settings import choose_hyperparameters
from neuropad.engine.training.pictures import picture_settings, rebuilding_loss
from neuropad.engine.training.trials import FOLDS

if TYPE_CHECKING:
    from neuropad.engine.training.trainer import Trainer

MANY_CELLS = 4_000_000  # of inputs. Fewer are encoded once, for all the trials to share.


def examples(project: Project, rows: Ints, learning: Ints | None = None) -> EncodedRows:
    """These rows of the table as the network sees them, when it learns from the `learning` rows."""
    return _pending(project, rows, learning).laid_out("float64", "F")


def _for_training(project: Project, rows: Ints, learning: Ints | None = None) -> EncodedRows:
    is_large = len(rows) * len(project.network.inputs) > MANY_CELLS
    return (_pending if is_large else examples)(project, rows, learning)


def _pending(project: Project, rows: Ints, learning: Ints | None) -> PendingRows:
    data, network, scaling = project.data, project.network, project.scaling
    weights = data.row_weights[rows]
    if project.settings.balance and data.encoding.classes:
        known = data.training_rows
        totals = np.bincount(
            data.labels[known], data.row_weights[known], len(data.encoding.classes)
        )
        fair_share = totals.sum() / np.count_nonzero(totals)
        weights = weights * (fair_share / np.where(totals, totals, fair_share))[data.labels[rows]]
    given, features = TrainingValues(data, learning), network.input_features

    def inputs(some: Ints, dtype: str, order: Order) -> Floats:
        if not len(some):
            return np.zeros((0, len(features)), dtype)
        values = with_unknown_subjects(given.each(some, features), data, some, features, learning)
        return seen_by(network.inputs, scaling, values, len(some), dtype, order)

    answers = given.each(rows, network.output_features)
    targets = seen_by(network.outputs, scaling, answers, len(rows))
    units = scaling.arrays(network.outputs)[1]
    return PendingRows(inputs, rows, EncodedRows(targets[:, :0], targets, weights, units))


def hyperparameters_for(
    project: Project, training: EncodedRows, report: Report = silent
) -> Settings:
    """The concrete settings: those that the run already has, or a new choice."""
    if project.run.hyperparameters is None:
        data, settings, folds = project.data, project.settings, []
        if data.rule.kind != "random":
            folds = data.folds(data.training_rows, FOLDS, settings.seed)
        settings = picture_settings(settings, data.encoding, project.network, training)
        return choose_hyperparameters(
            settings, project.network, training, report, project.weights, project.run, folds
        )
    # An edit may have changed the outputs since the choice was made.
    loss = project.settings.loss or rebuilding_loss(project.data.encoding, project.network)
    return project.run.hyperparameters.changed(loss=loss or usual_loss(project.network))


def prepare(project: Project, report: Report = silent) -> "Trainer":
    """A trainer that goes on from where the project stands."""
    from neuropad.engine.training.trainer import Trainer  # loads Numba

    require_none(problem(project))
    data = project.data
    training = _for_training(project, data.training_rows)
    settings = hyperparameters_for(project, training, report)
    aside = Split.of(data, settings).is_validation[data.training_rows]
    validation = None
    if aside.any():
        has_effects = any(f.kind is FeatureKind.EFFECT for f in project.network.input_features)
        if has_effects or data.rule.kind == "group":
            training = _for_training(project, data.training_rows, data.training_rows[~aside])
        validation = training.take(np.flatnonzero(aside))
        training = training.take(np.flatnonzero(~aside))
    test = _for_training(project, data.test_rows) if len(data.test_rows) else None
    return Trainer(
        project.network, project.weights, settings, training, validation, test, project.run
    )


def snapshot(project: Project, trainer: "Trainer") -> Project:
    return replace(project, weights=trainer.weights, run=trainer.run)


def trained(project: Project, report: Report = silent) -> Project:
    """The project once its training has stopped."""
    project = project.admitting_new_rows()
    trainer = prepare(project, report)
    first, limit = project.run.epoch, project.settings.epochs
    if limit == 0 and first:
        return project
    while True:
        trainer.advance(seconds=0.1)
        if trainer.run.stop:
            return snapshot(project, trainer)
        done = trainer.epoch - first
        report(
            trainer.epoch % limit / limit if limit else done / (done + 100),
            f"Epoch {trainer.epoch:,}",
        )
