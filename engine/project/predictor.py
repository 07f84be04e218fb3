"""From raw rows to answers in real units. Every view, score and export starts here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.notation import Notations
from neuropad.engine.cells.text import quoted
from neuropad.engine.data.encoding import Encoding, TableValues
from neuropad.engine.expressions.evaluate import evaluate, evaluate_each, evaluate_parts
from neuropad.engine.expressions.tree import Expression, Variable, variables
from neuropad.engine.network.graph import Network
from neuropad.engine.network.neuron import Neuron
from neuropad.engine.network.scaling import Scaling
from neuropad.engine.project.answers import Answer, Answering, value_of
from neuropad.engine.project.costs import Costs
from neuropad.engine.project.oddities import Oddity, oddities, warnings_for
from neuropad.engine.project.ranges import Ranges
from neuropad.engine.project.seen import seen_by

CHUNK_CELLS = 2_000_000  # rows are encoded in pieces, so that memory stays bounded


@dataclass(frozen=True, eq=False)
class Predictor:
    """A network with all it needs to predict, and none of the user's rows."""

    network: Network
    weights: Floats
    encoding: Encoding
    scaling: Scaling
    cutoff: float = 0.5
    costs: Costs | None = None  # by which its answers are judged
    ranges: Ranges | None = None  # `conformal.ranged` adds them

    @cached_property
    def trimmed(self) -> "Predictor":
        """The same answers, without stray or muted neurons."""
        network = self.network.remove(self.network.by_id.keys() - self.network.live)
        return replace(self, network=network, weights=self.weights[network.origins(self.network)])

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns that a table must have."""
        return self.encoding.sources(self.trimmed.network.input_features)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.encoding.classes

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(feature.column for feature in self.network.output_features))

    @cached_property
    def answering(self) -> Answering:
        classes = self.encoding.outputs if self.classes else ()
        return Answering(self.network.outputs, classes, self.scaling, self.cutoff, self.ranges)

    @property
    def positive(self) -> int:
        return self.answering.positive

    def run(self, features: Floats) -> Floats:
        """From values of `network.input_features` in real units, shape (rows, inputs), to one
        probability per class, or one number per target in its own units."""
        return self.run_scaled(self.scaling.scaled(self.network.inputs, features))

    def run_scaled(self, seen: Floats) -> Floats:
        """As `run`, from what the input neurons hold."""
        from neuropad.engine.kernels.evaluate import outputs  # loads Numba

        network = self.network
        names = (value_of(neuron.id) for neuron in network.outputs)
        given = dict(zip(names, outputs(network, self.weights, seen).T, strict=True))
        found = evaluate_parts(estimates := self.answering.estimates, given)
        return np.column_stack([found[id(each)] for each in estimates])

    def neuron_values(self, features: Floats) -> Floats:
        """As `run`, but every neuron's own value, shape (rows, neurons)."""
        from neuropad.engine.kernels.evaluate import values  # loads Numba

        return values(
            self.network, self.weights, self.scaling.scaled(self.network.inputs, features)
        )

    def decide(self, probabilities: Floats) -> Ints:
        """Each row's place in `classes`."""
        choice = self.answering.choice(self._estimates)
        return evaluate(choice, _by_place(probabilities)).astype(np.int64)

    def require_columns(self, table: pd.DataFrame, where: str = "the table") -> None:
        absent = [name for name in self.columns if name not in table.columns]
        if len(absent) == len(self.columns) > 8:
            raise TableError(
                f"The model needs {quoted(absent, most=3)}, and {where} has none of them. Its "
                f"columns are {quoted(table.columns, most=3)}. Is it the right table?"
            )
        if absent:
            raise TableError(
                f"The model needs {quoted(absent, most=20)}, which {where} does not have. Its "
                f"columns are {quoted(table.columns, most=8)}. Add or rename what is missing."
            )

    def read(self, table: pd.DataFrame) -> TableValues:
        """For `estimates` and `warnings` to share."""
        self.require_columns(table)
        return TableValues(self.encoding, table)

    def estimates(self, table: pd.DataFrame | TableValues) -> Floats:
        """`run`, on the rows of a tidy table."""
        values = self.read(table) if isinstance(table, pd.DataFrame) else table
        trimmed = self.trimmed
        neurons = trimmed.network.inputs
        size = max(CHUNK_CELLS // max(len(neurons), 8), 1)
        chunks = (slice(first, first + size) for first in range(0, len(values.table) or 1, size))
        seen = (self.input_values(values, neurons, rows) for rows in chunks)
        with np.errstate(over="ignore", invalid="ignore"):
            found = np.concatenate(list(map(trimmed.run_scaled, seen)))
        if not np.isfinite(found).all():
            row = np.argmin(np.isfinite(found).all(axis=1)) + 1
            raise TableError(f"Row {row} makes the network's sums overflow. Check its values.")
        return found

    def bounds(self, values: TableValues, estimates: Floats) -> tuple[Floats, Floats] | None:
        """The low and the high ends of the ranges around these rows' `estimates`, if it has any."""
        if not self.ranges:
            return None
        answers = self.answering.bounds(self._estimates)
        ends = np.column_stack(self._worked_out(answers, values, estimates))
        return ends[:, ::2], ends[:, 1::2]

    def bounds_frame(self, values: TableValues) -> pd.DataFrame:
        """The same, as the columns that `answers` has for them."""
        ends = self.answering.bounds(self._estimates)
        found = self._worked_out(ends, values, self.estimates(values))
        return pd.DataFrame({end.name: cells for end, cells in zip(ends, found, strict=True)})

    def input_values(
        self, values: TableValues, neurons: Sequence[Neuron], rows: slice = slice(None)
    ) -> Floats:
        """What these input neurons hold, shape (rows, neurons)."""
        features = [neuron.feature for neuron in neurons if neuron.feature]
        count = len(range(len(values.table))[rows])
        return seen_by(neurons, self.scaling, values.each(features, rows=rows), count)

    def _worked_out(
        self, answers: Sequence[Answer], values: TableValues, estimates: Floats
    ) -> list[np.ndarray]:
        definitions = [each.definition for each in answers]
        needed = set(variables(*definitions))
        read = [neuron for neuron in self.network.inputs if value_of(neuron.id) in needed]
        given = _by_place(estimates)
        for neuron, cells in zip(read, self.input_values(values, read).T, strict=True):
            given[value_of(neuron.id)] = cells
        given |= {column: values.column(column) for column in needed - given.keys()}
        return list(evaluate_each(definitions, given.__getitem__))

    @cached_property
    def _estimates(self) -> list[Expression]:
        """Variables for the columns of `estimates`."""
        return [_estimate(place) for place in range(len(self.answering.features))]

    @cached_property
    def answer_columns(self) -> list[Answer]:
        """The columns of `answers` before `warning`."""
        return self.answering.answers(self._estimates)

    @property
    def answer_names(self) -> list[str]:
        return [answer.name for answer in self.answer_columns]

    def answers(
        self,
        table: pd.DataFrame,
        written: pd.DataFrame | None = None,
        notations: Notations | None = None,
    ) -> pd.DataFrame:
        """What scoring adds to a table: predictions, ranges or probabilities, and `warning`."""
        values = self.read(table)
        found = self._worked_out(self.answer_columns, values, self.estimates(values))
        named = dict(zip(self.answer_names, found, strict=True))
        flags = warnings_for(self.oddities(values, written, notations), np.arange(len(table)))
        return pd.DataFrame({**named, "warning": pd.array(flags, "str")}, index=table.index)

    def warning(self, row: pd.DataFrame) -> str:
        """What `answers` says of a table of one row."""
        return "; ".join(words for _, words in self.oddities(self.read(row)))

    def oddities(
        self,
        values: TableValues,
        written: pd.DataFrame | None = None,
        notations: Notations | None = None,
    ) -> list[Oddity]:
        """How rows are unlike the training rows.

        `written` has the cells as a file held them, which tells an unreadable one from a gap, and
        `notations` has that file's own markers for a gap.
        """
        cells = values.table if written is None else written
        return list(oddities(values, self.trimmed.network.input_features, cells, notations or {}))


def _estimate(place: int) -> Variable:
    return Variable(str(place), "estimate")


def _by_place(estimates: Floats) -> dict[Variable, Floats]:
    return {_estimate(place): cells for place, cells in enumerate(estimates.T)}
