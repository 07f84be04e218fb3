"""A network's answer for every row of its own table, and how far each is from the truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.cells.convert import as_numbers
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.encoding import TableValues
from neuropad.engine.data.identifiers import identifier_column
from neuropad.engine.project.conformal import ranged
from neuropad.engine.project.oddities import Oddity
from neuropad.engine.project.project import Project


class Quantity(Enum):
    PREDICTED = auto()
    CONFIDENCE = auto()  # the probability of the predicted class
    PROBABILITY = auto()  # of the class that is shown
    LOW = auto()
    HIGH = auto()
    ERROR = auto()  # the prediction less the truth; of classes, the probability of the wrong ones


@dataclass(frozen=True, eq=False)
class RowAnswers:
    table: pd.DataFrame  # that they are for
    subject: tuple[str, str]  # the target, and the class that is shown or ""
    quantities: Mapping[Quantity, np.ndarray]  # without LOW and HIGH if there is no range
    is_miss: Flags  # the wrong class, or a truth outside the range
    oddities: Sequence[Oddity]
    awaits_ranges: bool = False


def naming_column(data: Dataset) -> str | None:
    """The identifier, or else the column of subjects or times that the table is split by."""
    return identifier_column(data.table, data.columns) or data.rule.group or data.rule.time or None


def subject_of(project: Project, shown: int) -> tuple[str, str]:
    """`shown` is the place of a class, or of one of the targets."""
    targets, classes = project.predictor.targets, project.predictor.classes
    return (targets[0], classes[shown]) if classes else (targets[shown], "")


def quantity_names(project: Project, shown: int) -> dict[Quantity, str]:
    classes, level = project.predictor.classes, f"{100 * project.level:g}%"
    if project.data.encoding.is_autoencoder:
        return {Quantity.ERROR: "error"}
    if not classes:
        middle = {Quantity.LOW: f"low {level}", Quantity.HIGH: f"high {level}"}
    else:
        middle = {Quantity.CONFIDENCE: "confidence"} if len(classes) > 2 else {}
        middle[Quantity.PROBABILITY] = f"probability {classes[shown]}"
    return {Quantity.PREDICTED: "predicted", **middle, Quantity.ERROR: "error"}


def row_answers(
    project: Project, values: TableValues, shown: int, with_ranges: bool, report: Report = silent
) -> RowAnswers:
    """`values` is the project's table, which need not be read again for each epoch."""
    data, subject = project.data, subject_of(project, shown)
    predictor = ranged(project, report) if with_ranges else project.predictor
    estimates, odd = predictor.estimates(values), predictor.oddities(values)
    if predictor.classes:
        said, truth, rows = predictor.decide(estimates), data.labels, np.arange(len(estimates))
        quantities = {
            Quantity.PREDICTED: np.array(predictor.classes, dtype=object)[said],
            Quantity.CONFIDENCE: estimates[rows, said],
            Quantity.PROBABILITY: estimates[:, shown].copy(),
            Quantity.ERROR: np.where(truth < 0, np.nan, 1 - estimates[rows, truth]),
        }
        return RowAnswers(data.table, subject, quantities, (truth >= 0) & (said != truth), odd)
    if data.encoding.is_autoencoder:
        misses = estimates - values.features(predictor.network.output_features)
        misses /= predictor.scaling.arrays(predictor.network.outputs)[1]
        errors = {Quantity.ERROR: np.sqrt(np.square(misses).mean(axis=1))}
        return RowAnswers(data.table, subject, errors, np.zeros(len(misses), dtype=bool), odd)
    actual = as_numbers(data.table[subject[0]], data.encoding[subject[0]].column)
    quantities = {
        Quantity.PREDICTED: estimates[:, shown],
        Quantity.ERROR: estimates[:, shown] - actual,
    }
    is_miss = np.zeros(len(actual), dtype=bool)
    if bounds := predictor.bounds(values, estimates):
        low, high = (each[:, shown] for each in bounds)
        quantities |= {Quantity.LOW: low, Quantity.HIGH: high}
        is_miss = (actual < low) | (actual > high)
    return RowAnswers(data.table, subject, quantities, is_miss, odd, not (with_ranges or bounds))
