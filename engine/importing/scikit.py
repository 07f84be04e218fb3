"""A fitted scikit-learn MLP as a project. Nothing here imports scikit-learn."""

from typing import Any

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.cells.convert import TRUTH
from neuropad.engine.cells.notation import Notation
from neuropad.engine.cells.text import cell_text
from neuropad.engine.importing.dense import DenseNetwork, Layer, Targets
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.project import Project

ACTIVATIONS = {
    "identity": Activation.LINEAR,
    "logistic": Activation.SIGMOID,
    "tanh": Activation.TANH,
    "relu": Activation.RELU,
}


def from_sklearn(
    estimator: Any, table: pd.DataFrame | None = None, target: Targets = None
) -> Project:
    """`estimator` is an MLPClassifier or MLPRegressor, bare or in a pipeline after scalers."""
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
    *scalers, mlp = (step for step in steps if step not in (None, "passthrough"))
    classes = _classes(mlp)
    centre, scale = np.zeros(mlp.n_features_in_), np.ones(mlp.n_features_in_)
    for scaler in scalers:
        shift, stretch = _affine(scaler)
        centre, scale = centre + scale * shift, scale * stretch

    first = mlp.coefs_[0] / scale[:, None]
    matrices = [first, *mlp.coefs_[1:]]
    biases = [mlp.intercepts_[0] - centre @ first, *mlp.intercepts_[1:]]
    activations = [ACTIVATIONS[mlp.activation]] * (len(matrices) - 1) + [Activation.LINEAR]
    bounds = None
    if scalers and hasattr(scalers[0], "data_min_"):
        bounds = scalers[0].data_min_, scalers[0].data_max_
        centre = (bounds[0] + bounds[1]) / 2
    return DenseNetwork(
        name="scikit-learn",
        layers=[Layer({k: matrices[k]}, biases[k], each) for k, each in enumerate(activations)],
        input_names=[str(name) for name in getattr(estimator, "feature_names_in_", ())],
        classes=classes,
        notation=Notation(unit=TRUTH if classes and mlp.classes_.dtype == bool else ""),
        centre=centre,
        spread=scale,  # a bare MLP is taken to read standard scores
        bounds=bounds,
        answers=_some_answers(mlp),
    ).as_project(table, target)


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


def _some_answers(mlp: Any) -> Floats:
    """Its answers to made-up rows, so that pictures have a scale."""
    rows = np.random.default_rng(0).normal(size=(200, mlp.n_features_in_))
    names = getattr(mlp, "feature_names_in_", None)
    answer = getattr(mlp, "predict_proba", mlp.predict)
    answers = answer(rows if names is None else pd.DataFrame(rows, columns=names))
    return np.reshape(answers, (len(rows), -1))
