"""Neuropad as scikit-learn estimators, for pipelines, grid searches and cross-validation."""

from dataclasses import fields, make_dataclass
from inspect import Parameter, signature
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from neuropad.engine.api.train import train
from neuropad.engine.settings.declarations import Settings

_DEFAULTS = {
    **{
        name: each.default
        for name, each in signature(train).parameters.items()
        if each.kind is Parameter.KEYWORD_ONLY and name not in ("task", "report")
    },
    **{each.name: each.default for each in fields(Settings)},
    "holdout": 0.0,  # scikit-learn keeps the test rows itself
}
# scikit-learn reads an estimator's parameters off the signature of its `__init__`.
_Keywords: Any = make_dataclass(
    "_Keywords",
    [(name, Any, default) for name, default in _DEFAULTS.items()],
    repr=False,
    eq=False,
    kw_only=True,
)


class _Estimator(_Keywords, BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _train(self, rows: Any, targets: np.ndarray, task: str) -> Self:
        keywords = self.get_params(deep=False)
        is_told = any(keywords[name] for name in ("split", "group", "time"))
        if not (is_told or hasattr(self, "feature_names_in_")):
            keywords["split"] = "random"  # an array's columns are not subjects or times
        self.model_ = train(rows, targets, task=task, **keywords)
        return self

    def _rows(self, X: Any, y: Any = "no_validation") -> Any:
        """A DataFrame stays one, since Neuropad reads text and dates itself."""
        is_fitting = not isinstance(y, str)
        if not is_fitting:
            check_is_fitted(self)
        if not isinstance(X, pd.DataFrame):
            X = check_array(
                X,
                accept_sparse="csr",
                ensure_all_finite="allow-nan",
                ensure_min_samples=1 + is_fitting,
                estimator=self,
            )
            X = X if isinstance(X, np.ndarray) else X.toarray()
        validate_data(self, X, y, reset=is_fitting, skip_check_array=True)
        check_consistent_length(X, y if is_fitting else None)
        # These are scikit-learn's names. Neuropad never takes such a column for an identifier.
        unnamed = [f"x{place}" for place in range(self.n_features_in_)]
        names = getattr(self, "feature_names_in_", unnamed)
        return pd.DataFrame(X).set_axis(names, axis=1)


class NeuropadClassifier(ClassifierMixin, _Estimator):
    """Takes the keywords of `neuropad.train`. Once fitted, `model_` is its `Model`."""

    def fit(self, X: Any, y: Any) -> Self:
        rows = self._rows(X, y)
        labels = column_or_1d(check_array(y, ensure_2d=False, dtype=None), warn=True)
        check_classification_targets(labels)
        self.classes_, places = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("A classifier needs two classes or more, and y holds one class.")
        return self._train(rows, places, "classification")

    def predict(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return np.asarray(self.classes_[self.model_.predict(rows)])

    def predict_proba(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.model_.probabilities(rows).to_numpy(copy=True)


class NeuropadRegressor(RegressorMixin, _Estimator):
    """Takes the keywords of `neuropad.train`. Once fitted, `model_` is its `Model`."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        rows = self._rows(X, y)
        return self._train(rows, check_array(y, ensure_2d=False, dtype=np.float64), "regression")

    def predict(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.model_.predict(rows)
