"""A fitted scikit-learn MLP as a project. Nothing here imports scikit-learn."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import NetworkError, TableError
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import TRUTH
from neuropad.engine.cells.notation import Notation
from neuropad.engine.cells.text import cell_text, quoted
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.encoding import Coding, Encoding, Summary
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.network import layout
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.layered import layered
from neuropad.engine.network.naming import numbered
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import Settings

ACTIVATIONS = {
    "identity": Activation.LINEAR,
    "logistic": Activation.SIGMOID,
    "tanh": Activation.TANH,
    "relu": Activation.RELU,
}
USUAL_REACH = 3  # standard deviations, which stand in for a range that was not kept


def from_sklearn(
    estimator: Any, table: pd.DataFrame | None = None, target: str | Sequence[str] | None = None
) -> Project:
    """`estimator` is an MLPClassifier or MLPRegressor, bare or in a pipeline after scalers.

    With a tidy `table`, the project has rows to show and to train on. None are test rows, since
    the estimator may have seen them all.
    """
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
    *scalers, mlp = (step for step in steps if step not in (None, "passthrough"))
    classes = _classes(mlp)
    centre, scale = np.zeros(mlp.n_features_in_), np.ones(mlp.n_features_in_)
    for scaler in scalers:
        shift, stretch = _affine(scaler)
        centre, scale = centre + scale * shift, scale * stretch

    count = 1 if classes else mlp.n_outputs_
    usual = ["target"] if count == 1 else [f"target {n + 1}" for n in range(count)]
    targets = [target] if isinstance(target, str) else list(target or usual)
    if table is None:
        spare = [f"column {n + 1}" for n in range(len(centre))]
    else:
        spare = [name for name in table.columns if name not in targets]
    names = [str(name) for name in getattr(estimator, "feature_names_in_", spare)]
    if (len(names), len(targets)) != (len(centre), count) or {*names} & {*targets}:
        raise TableError(
            f"The estimator has {len(centre)} inputs and {count} target(s), but was given "
            f"{len(names)} other columns and the target {quoted(targets)}. Name the target, and "
            "pass only the columns that it was fitted on."
        )
    inputs = [Feature(FeatureKind.NUMBER, name) for name in names]
    outputs = [Feature(FeatureKind.CATEGORY, targets[0], name) for name in classes]
    outputs = outputs or [Feature(FeatureKind.NUMBER, name) for name in targets]
    columns = [Column(name, ColumnKind.NUMBER) for name in names]
    kind = ColumnKind.CATEGORY if classes else ColumnKind.NUMBER
    unit = TRUTH if classes and mlp.classes_.dtype == bool else ""
    columns += [Column(name, kind, Role.TARGET, notation=Notation(unit=unit)) for name in targets]

    settings = Settings(holdout=0.0)
    if table is None:
        summaries = _summaries(inputs, scalers, centre, scale)
        ranges = [(0.0, 1.0)] * len(outputs) if classes else _answer_ranges(mlp)
        summaries += [Summary(f, 0.0, 1.0, *ends) for f, ends in zip(outputs, ranges, strict=True)]
        codings = (
            Coding(c, tuple(s for s in summaries if s.feature.column == c.name)) for c in columns
        )
        data = Dataset(encoding=Encoding(tuple(codings)), name="scikit-learn")
    else:
        if absent := [column.name for column in columns if column.name not in table]:
            raise TableError(f"The table has no column {quoted(absent)}. Name the target.")
        data = Dataset.of(table[names + targets], columns, settings, "scikit-learn")
        if set(data.encoding.classes) != set(classes):
            raise TableError(f"“{targets[0]}” must hold just the classes {quoted(classes, 10)}.")

    sizes = [len(biases) for biases in mlp.intercepts_[:-1]]
    drawn = outputs[1:] if len(classes) == 2 else outputs
    network = numbered(layered(inputs, sizes, drawn, ACTIVATIONS[mlp.activation]))
    first = mlp.coefs_[0] / scale[:, None]
    parts = [first, *mlp.coefs_[1:], mlp.intercepts_[0] - centre @ first, *mlp.intercepts_[1:]]
    original = np.concatenate([np.ravel(part) for part in parts]).tolist()
    project = Project(network, layout.tidy(network), data, settings).reset()
    return replace(project, provenance=project.provenance.drawn().pretrained()).with_weights(
        dict(zip(network.parameters, original, strict=True)), original=True
    )


def _classes(mlp: Any) -> list[str]:
    if not hasattr(mlp, "coefs_"):
        raise NetworkError(
            f"Only a fitted MLPClassifier or MLPRegressor can be converted, and this "
            f"{type(mlp).__name__} is not one. If it is an MLP, call its fit first."
        )
    if mlp.out_activation_ == "exp" or (mlp.out_activation_ == "logistic" and mlp.n_outputs_ > 1):
        raise NetworkError(
            "Neuropad has no output for a Poisson loss or for several labels at once. "
            "Convert an MLP that predicts numbers by squared error, or one class for each row."
        )
    return [cell_text(each) for each in np.asarray(getattr(mlp, "classes_", [])).tolist()]


def _affine(scaler: Any) -> tuple[Floats | float, Floats | float]:
    """The centre and the scale in (value - centre) / scale."""
    name = type(scaler).__name__
    clips = getattr(scaler, "clip", False)
    if name == "MinMaxScaler" and not clips:
        return -scaler.min_ / scaler.scale_, 1 / scaler.scale_
    if name in ("StandardScaler", "RobustScaler", "MaxAbsScaler") and not clips:
        centred = getattr(scaler, "with_mean", False)
        centre = scaler.mean_ if centred else getattr(scaler, "center_", None)
        return 0.0 if centre is None else centre, 1.0 if scaler.scale_ is None else scaler.scale_
    raise NetworkError(
        f"The pipeline's {name} cannot be folded into weights. Only StandardScaler, MinMaxScaler, "
        "RobustScaler and MaxAbsScaler can, without clip. Convert the MLP alone, and give it "
        "rows that have been through the other steps."
    )


def _answer_ranges(mlp: Any) -> list[tuple[float, float]]:
    """How far each answer goes on made-up rows, so that pictures have a scale."""
    rows = np.random.default_rng(0).normal(size=(200, mlp.n_features_in_))
    names = getattr(mlp, "feature_names_in_", None)
    answers = mlp.predict(rows if names is None else pd.DataFrame(rows, columns=names))
    return [(float(each.min()), float(each.max())) for each in answers.reshape(len(rows), -1).T]


def _summaries(
    inputs: list[Feature], scalers: list[Any], centre: Floats, scale: Floats
) -> list[Summary]:
    """What the scalers kept of the training rows. A bare MLP is taken to read standard scores."""
    low, high = centre - USUAL_REACH * scale, centre + USUAL_REACH * scale
    if scalers and hasattr(scalers[0], "data_min_"):
        low, high = scalers[0].data_min_, scalers[0].data_max_
        centre = (low + high) / 2
    figures = np.column_stack([centre, scale, low, high]).tolist()
    return [Summary(feature, *row) for feature, row in zip(inputs, figures, strict=True)]
