"""A trained project as the Python API hands it out."""

import io
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from neuropad.engine.api import upkeep
from neuropad.engine.api.tables import Table, new_rows, training_table, warn
from neuropad.engine.base.errors import FileError, NetworkError, SettingError
from neuropad.engine.base.formatting import briefly, layer_sizes
from neuropad.engine.cells.convert import TRUTH
from neuropad.engine.cells.text import quoted
from neuropad.engine.data.accounts import notable
from neuropad.engine.data.encoding import TableValues
from neuropad.engine.editing.attempts import named, restored
from neuropad.engine.evaluation.cross_validation import cross_validate
from neuropad.engine.evaluation.probability_checks import calibration_of, gains_of
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.explain.importance import permutation_importance
from neuropad.engine.importing import MODEL_SUFFIXES
from neuropad.engine.network.binding import exponential_outputs
from neuropad.engine.project.conformal import ranged, require_ranges
from neuropad.engine.project.costs import Costs
from neuropad.engine.project.frames import history_frame, weights_frame
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.problems import network_problem, require_none
from neuropad.engine.project.project import Project
from neuropad.engine.project.ranges import checked_level
from neuropad.engine.reading import Reading
from neuropad.engine.scoring.doubts import notes_for, odd_rows, written_cells
from neuropad.engine.scoring.reasons import top_reasons
from neuropad.engine.storage import SUFFIX, is_project_file, project_file
from neuropad.engine.surfaces.row_map import map_frame


@dataclass(frozen=True)
class Model:
    project: Project

    def __repr__(self) -> str:
        network = self.project.network
        sizes = layer_sizes(network.layers)
        targets = briefly(self.project.predictor.targets)
        return f"<Neuropad model of {targets}: {sizes}, {self.project.run.epoch:,} epochs>"

    def __reduce__(self) -> tuple[Callable[[BinaryIO], "Model"], tuple[BinaryIO]]:
        """A pickle holds a project file, so that later versions of Neuropad can open it."""
        file = io.BytesIO()
        self.save(file)
        return load, (file,)

    def predict(self, table: Table) -> np.ndarray:
        """A class or a number for each row; with several targets, shape (rows, targets)."""
        predictor = self._predictor
        estimates = predictor.estimates(self._checked_rows(table))
        if predictor.classes:
            return self._labels[predictor.decide(estimates)]
        return estimates[:, 0] if estimates.shape[1] == 1 else estimates

    def probabilities(self, table: Table) -> pd.DataFrame:
        """One column for each class."""
        predictor = self._predictor
        if not predictor.classes:
            raise NetworkError("This model predicts numbers, so it has no class probabilities.")
        estimates = predictor.estimates(self._checked_rows(table))
        return _indexed_like(table, pd.DataFrame(estimates, columns=self._labels))

    def ranges(self, table: Table, level: float | None = None) -> pd.DataFrame:
        """`low` and `high` for each target, which hold the truth for that share of new rows.

        The level is 0.9, unless the model was given another.
        """
        project = self.project if level is None else self.with_level(level).project
        predictor, values = require_ranges(project), self._checked_rows(table)
        return _indexed_like(table, predictor.bounds_frame(values))

    def answers(self, table: Table, reasons: int = 0) -> pd.DataFrame:
        """What `neuropad predict` adds: predictions, ranges or probabilities, and a warning.

        With `reasons`, each row also gets that many of the cells that move its answer most.
        """
        reading, predictor = self._read(table), ranged(self.project)
        written = written_cells(reading)
        answers = predictor.answers(reading.table, written, reading.notations)
        answers = answers.join(top_reasons(self.project, reading.table, written, reasons))
        if predictor.classes:
            name = predictor.answer_names[0]
            answers[name] = self._as_given(answers[name])
        self._warn(reading)
        if words := upkeep.check_words(self.project, table, reading):
            answers.attrs["check"] = words
        return _indexed_like(table, answers)

    def map(self, table: Table) -> pd.DataFrame:
        """Each row's `x` and `y` on the map of the network, and `shown`, the answer there."""
        places = map_frame(self.project, self._checked_rows(table).table)
        if self._predictor.classes:
            places["shown"] = self._as_given(places["shown"])
        return _indexed_like(table, places)

    @property
    def weights(self) -> pd.DataFrame:
        """One row for each connection or bias, as trained and in the table's own units."""
        return weights_frame(self.project)

    @property
    def treatments(self) -> dict[str, str]:
        """By column, what is done to it on its way to the network. `plain=` turns that off."""
        network, encoding = self.project.network, self.project.data.encoding
        return notable(encoding, network.input_features, exponential_outputs(network))

    @property
    def history(self) -> pd.DataFrame:
        """The loss and accuracy curves, by epoch."""
        return history_frame(self.project)

    @property
    def kept_epoch(self) -> int:
        """The epoch of `history` whose weights it has: the last, unless it stopped early."""
        return self.project.tested.run.history.present_epoch

    def scores(self, table: Table | None = None) -> dict[str, object]:
        """The scores on the test rows beside two baselines, with a verdict in plain words.

        Given new rows that hold the true answers, the same for those, with `then` and `shifted`.
        """
        found = judge(self.project) if table is None else upkeep.checked(self.project, table)
        return found.figures()

    def reloaded(self, path: str | Path | None = None, add: bool = False) -> "Model":
        """The same weights, with the table read again from its file, or from `path`.

        With `add`, that file's new rows join the table. They are test rows until it trains again.
        """
        return Model(upkeep.reloaded(self.project, path, add)[0])

    @property
    def attempts(self) -> pd.DataFrame:
        """The networks that were tried and kept, by name, with their scores."""
        return upkeep.attempts_frame(self.project)

    def with_attempt(self, name: str, model: "Model | None" = None) -> "Model":
        """With itself, or another model of the same table, kept among its attempts."""
        return Model(upkeep.with_attempt(self.project, name, (model or self).project))

    def attempt(self, name: str) -> "Model":
        """The model that was kept under this name."""
        return Model(restored(self.project, named(self.project.attempts, name)))

    def cross_validate(self, folds: int = 5) -> dict[str, object]:
        """As `scores`, but training afresh on each fold."""
        return cross_validate(self.project, folds).figures(judge(self.project))

    def importance(self) -> pd.DataFrame:
        """For each column, how far the score falls when its values are shuffled."""
        return pd.DataFrame(map(asdict, permutation_importance(self.project))).set_index("column")

    def calibration(self) -> pd.DataFrame:
        """The test rows in bins: the `probability` given, and the `share` that came true."""
        if found := calibration_of(self.project, judge(self.project)):
            return found.frame()
        raise NetworkError("This model predicts numbers, so it has ranges and no probabilities.")

    def gains(self) -> pd.DataFrame:
        """The share of a class that is `found` among each share of the likeliest test `rows`."""
        if found := gains_of(self.project, judge(self.project)):
            return found.frame()
        raise NetworkError("Gains are for a model of two classes, with test rows of both.")

    def simplified(self, neurons: int = 16) -> "Model":
        """A model with at most so many hidden neurons that imitates this one."""
        from neuropad.engine.search.simplify import simplified

        return Model(simplified(self.project, neurons))

    def simplifications(self, sizes: Sequence[int] | None = None) -> pd.DataFrame:
        """What each size costs in R² or AUC, by hidden neurons. This model itself comes first."""
        from neuropad.engine.search.size_costs import SIZES, size_costs

        found = size_costs(self.project, SIZES if sizes is None else sizes)
        rows = [(each.neurons, each.score, each.change or 0.0, each.agreement) for each in found]
        names = ["neurons", "score", "change", "agreement"]
        return pd.DataFrame(rows, columns=names).set_index("neurons")

    def with_cutoff(self, cutoff: float) -> "Model":
        """A model that chooses the second of two classes from this probability upwards."""
        if len(self.project.predictor.classes) != 2 or not 0 <= cutoff <= 1:
            raise SettingError("A cut-off is a number from 0 to 1, for a model of two classes.")
        return Model(replace(self.project, cutoff=float(cutoff)))

    def with_costs(self, miss: float, false_alarm: float, positive: object = None) -> "Model":
        """A model with the cheapest cut-off, which is judged by cost.

        A miss is a row of the `positive` class, by default the second, that is given the other.
        """
        predictor = self._predictor
        if len(classes := predictor.classes) != 2:
            raise SettingError("Costs are for a model of two classes, and this is not one.")
        name = classes[predictor.positive] if positive is None else str(positive)
        if name not in classes:
            raise SettingError(f"There is no class “{name}”. The classes are {quoted(classes)}.")
        return Model(self.project.with_costs(Costs(miss, false_alarm, name)))

    def with_level(self, level: float) -> "Model":
        """A model whose ranges, in answers and exports, hold this share of new rows."""
        return Model(replace(self.project, level=checked_level(level)))

    def with_weights(self, path: str | Path) -> "Model":
        """This network with the weights of an exported .json, .csv or .npz."""
        from neuropad.engine.importing.weights import with_weights_from

        return Model(with_weights_from(self.project, path))

    def save(self, path: str | Path | BinaryIO) -> None:
        """Write a project file, which holds the table too."""
        if isinstance(path, str | os.PathLike):
            require_project_name(path)
        project_file.save(self.project, path)

    def export(self, path: str | Path, **options: Any) -> None:
        """Write the model in the format that the extension names."""
        from neuropad.engine.export import export  # loads the libraries of the formats

        export(self.project, path, **options)

    def _read(self, table: Table) -> Reading:
        predictor = self._predictor
        reading = new_rows(table, self.project.data.columns, predictor.columns)
        predictor.require_columns(reading.table)
        return reading

    def _checked_rows(self, table: Table) -> TableValues:
        """For results that have no `warning` column."""
        predictor, reading = self._predictor, self._read(table)
        values = predictor.read(reading.table)
        odd = predictor.oddities(values, written_cells(reading), reading.notations)
        self._warn(reading, values, odd_rows(odd))
        return values

    def _warn(self, reading: Reading, values: TableValues | None = None, first: str = "") -> None:
        """One warning for a call, however much there is to say."""
        doubts = [str(note) for note in notes_for(self._predictor, reading, values) if note.doubt]
        if text := " ".join(filter(None, [first, *doubts])):
            warn(text)

    def _as_given(self, classes: pd.Series) -> np.ndarray:
        return np.asarray(self._labels[pd.Categorical(classes, self._predictor.classes).codes])

    @property
    def _predictor(self) -> Predictor:
        require_none(network_problem(self.project))
        return self.project.predictor

    @property
    def _labels(self) -> np.ndarray:
        """The classes as the training table held them, so that they compare equal to it."""
        data = self.project.data
        (target,), classes = data.encoding.targets, np.array(data.encoding.classes, dtype=object)
        if target.notation.unit == TRUTH:
            return np.asarray(classes == "True")
        numbers = pd.to_numeric(classes, errors="coerce")
        was_text = len(data.table) and data.table[target.name].dtype.kind not in "if"
        return classes if was_text or np.isnan(numbers).any() else np.asarray(numbers)


def _indexed_like(table: Table, results: pd.DataFrame) -> pd.DataFrame:
    return results.set_axis(table.index) if isinstance(table, pd.DataFrame) else results


def require_project_name(path: str | Path) -> None:
    if not is_project_file(path):
        raise FileError(
            f"A project's name ends in {SUFFIX}, and “{path}” does not. "
            "For other formats, export the model."
        )


def load(path: str | Path | BinaryIO) -> Model:
    """Open a project file, a model that was exported as JSON or arrays, or a dense ONNX network."""
    if not isinstance(path, str | os.PathLike) or Path(path).suffix.lower() not in MODEL_SUFFIXES:
        return Model(project_file.load(path))
    from neuropad.engine.export import json_file
    from neuropad.engine.importing.arrays import read_arrays

    if (suffix := Path(path).suffix.lower()) == ".onnx":
        return from_onnx(path)
    if suffix == ".json":
        return Model(json_file.open_model(path))
    with json_file.reading(path):
        return Model(json_file.project_of(read_arrays(path)))


def from_sklearn(estimator: object, table: Table | None = None, target: str | None = None) -> Model:
    """A fitted scikit-learn MLP, bare or after a scaler. With its table it can train further."""
    from neuropad.engine.importing import scikit

    frame = None if table is None else training_table(table).frame
    return Model(scikit.from_sklearn(estimator, frame, target))


def from_onnx(path: str | Path, table: Table | None = None, target: str | None = None) -> Model:
    """A dense network from an ONNX file. With its table it can train further."""
    from neuropad.engine.importing.onnx_file import fitted_to, read_onnx

    frame = None if table is None else training_table(table).frame
    return Model(fitted_to(read_onnx(path), frame, target))
