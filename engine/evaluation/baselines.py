"""The baselines that a network has to beat. They learn from the training rows alone."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.progress import Report
from neuropad.engine.base.sampling import sampled
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.evaluation.last_season import last_season, season_of
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.layered import layered
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import examples
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.training.pictures import code_layer
from neuropad.engine.training.trials import advance

MOST_CELLS = 4_000_000  # a linear model learns next to nothing from more
EPOCHS = 300

# The window judges a run many times, and the table's linear model stays the same throughout.
_linear: WeakKeyDictionary[object, dict[object, Predictor]] = WeakKeyDictionary()
_seasons: WeakKeyDictionary[object, dict[object, tuple[str, Floats]]] = WeakKeyDictionary()


def guesses(project: Project, rows: int) -> Floats:
    """Estimates for so many rows: always the commonest or cheapest class, or the average."""
    data, predictor = project.data, project.predictor
    weights = data.row_weights[data.training_rows]
    if predictor.classes:
        totals = np.bincount(data.labels[data.training_rows], weights, len(predictor.classes))
        stakes = predictor.costs.by_class(predictor.classes) if predictor.costs else 1
        guess = np.eye(len(predictor.classes))[np.argmax(totals * stakes)]
    else:
        guess = np.average(LabelledRows(data, data.training_rows).truth(predictor), 0, weights)
    return np.tile(guess, (rows, 1))


def last_season_of(project: Project, rows: Ints) -> tuple[str, Floats | None]:
    """Its name and its estimates, for numbers that are predicted at later dates."""
    data, predictor = project.data, project.predictor
    if data.rule.kind != "time" or predictor.classes:
        return "", None
    found = _seasons.setdefault(data, {})
    key = (predictor.targets, rows.tobytes())
    if key not in found:
        truth = LabelledRows(data, data.training_rows).truth(predictor)
        season = season_of(data, truth)
        found[key] = season.name, last_season(data, season, truth, rows)
    return found[key]


def linear_model(project: Project, report: Report) -> Predictor:
    """Linear or logistic regression on all the table's inputs, for the network's targets."""
    fitted = _linear.setdefault(project.data, {})
    layers, rebuilds = project.network.layers, project.data.encoding.is_autoencoder
    code = len(layers[code_layer(layers)]) if rebuilds else 0
    key = (project.network.output_features, project.settings.balance, code)
    if key not in fitted:
        fitted[key] = _principal(project, code) if code else _fit_linear(project, report)
    return fitted[key]


def _principal(project: Project, code: int) -> Predictor:
    """The best linear autoencoder with as narrow a code: the principal components."""
    data, features = project.data, project.network.output_features
    code = min(code, len(features))
    plain = Project(layered(features, [code], features, Activation.LINEAR), data=data)
    rows = examples(plain, sampled(data.training_rows, MOST_CELLS // len(features)))
    mean = np.average(rows.inputs, 0, rows.weights)
    centred = (rows.inputs - mean) * np.sqrt(rows.weights)[:, None]
    axes = np.linalg.eigh(centred.T @ centred)[1][:, -code:]
    network, weights = plain.network, np.zeros(len(plain.network.parameters))
    first, middle, last = (np.array([each.id for each in layer]) for layer in network.layers)
    for sources, targets, values in (
        (first[:, None], middle, axes),
        (BIAS, middle, -mean @ axes),
        (middle, last[:, None], axes),
        (BIAS, last, np.average(rows.targets, 0, rows.weights)),
    ):
        weights[network.parameters.places(Keys.paired(sources, targets))] = values.ravel()
    return replace(plain, weights=weights).predictor


def _fit_linear(project: Project, report: Report) -> Predictor:
    from neuropad.engine.training.trainer import Trainer  # loads Numba

    data = project.data
    network = layered(data.encoding.linear_inputs, [], project.network.output_features)
    plain = Project(network, data=data, settings=Settings(balance=project.settings.balance))
    rows = examples(plain, sampled(data.training_rows, MOST_CELLS // len(network.inputs)))
    # A touch of decay keeps the weights finite where a line separates the classes.
    decay = (0.5 if data.encoding.classes else 0.001) / len(rows)
    settings = Settings(optimizer="lbfgs", decay=decay)
    trainer = Trainer(network, np.zeros(len(network.parameters)), settings, rows)
    advance(
        trainer, lambda share, _: report(share, "Fitting a linear model to compare with"), EPOCHS
    )
    return replace(plain, weights=trainer.weights).predictor
