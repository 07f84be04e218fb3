"""From raw rows to answers in real units. Every view, score and export starts here."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Floats, Ints
from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.convert import is_written
from neuropad.engine.cells.notation import Notations
from neuropad.engine.cells.text import quoted, span
from neuropad.engine.data.encoding import Encoding
from neuropad.engine.expressions.evaluate import evaluate, evaluate_parts
from neuropad.engine.expressions.tree import Expression, Variable
from neuropad.engine.network.graph import Network
from neuropad.engine.network.scaling import Scaling
from neuropad.engine.project.answers import Answer, Answering, value_of

CHUNK_CELLS = 2_000_000  # rows are encoded in pieces, so that memory stays bounded
FAR = 0.25  # a value is unusual once it is this share of the training range beyond that range


@dataclass(frozen=True, eq=False)
class Predictor:
    """A network with all it needs to predict, and none of the user's rows."""

    network: Network
    weights: Floats
    encoding: Encoding
    scaling: Scaling
    cutoff: float = 0.5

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
        return Answering(self.network.outputs, classes, self.scaling, self.cutoff)

    @property
    def positive(self) -> int:
        return self.answering.positive

    def run(self, features: Floats) -> Floats:
        """From values of `network.input_features` in real units, shape (rows, inputs), to one
        probability per class, or one number per target in its own units."""
        from neuropad.engine.kernels.evaluate import outputs  # loads Numba

        network = self.network
        seen = self.scaling.scaled(network.inputs, features)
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
        if absent := [name for name in self.columns if name not in table.columns]:
            raise TableError(
                f"The model needs {quoted(absent, most=20)}, which {where} does not have. Its "
                f"columns are {quoted(table.columns, most=8)}. Add or rename what is missing."
            )

    def estimates(self, table: pd.DataFrame) -> Floats:
        """`run`, on the rows of a tidy table."""
        trimmed = self.trimmed
        features = trimmed.network.input_features
        with np.errstate(over="ignore", invalid="ignore"):
            found = np.concatenate(
                [trimmed.run(self.encoding.values(rows, features)) for rows in self._chunks(table)]
            )
        if not np.isfinite(found).all():
            row = np.argmin(np.isfinite(found).all(axis=1)) + 1
            raise TableError(f"Row {row} makes the network's sums overflow. Check its values.")
        return found

    @cached_property
    def _estimates(self) -> list[Expression]:
        """Variables for the columns of `estimates`."""
        return [Variable(str(place)) for place in range(len(self.answering.features))]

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
        """What scoring adds to a table: predictions, probabilities and `warning`."""
        estimates = _by_place(self.estimates(table))
        named = {each.name: evaluate(each.definition, estimates) for each in self.answer_columns}
        return pd.DataFrame(
            {**named, "warning": self.warnings(table, written, notations)}, index=table.index
        )

    def warnings(
        self,
        table: pd.DataFrame,
        written: pd.DataFrame | None = None,
        notations: Notations | None = None,
    ) -> list[str]:
        """For each row, how it is unlike the training rows; "" where it is not.

        `written` has the cells as a file held them, which tells an unreadable one from a gap, and
        `notations` has that file's own markers for a gap.
        """
        found = [""] * len(table)
        for rows, words in self._oddities(
            table, table if written is None else written, notations or {}
        ):
            for row in np.flatnonzero(rows).tolist():
                found[row] += f"; {words}" if found[row] else words
        return found

    def _oddities(
        self, table: pd.DataFrame, written: pd.DataFrame, notations: Notations
    ) -> Iterator[tuple[Flags, str]]:
        used = defaultdict(list)
        for feature in self.trimmed.network.input_features:
            used[feature.column].append(feature)
        for name, features in used.items():
            coding = self.encoding[name]
            column = coding.column
            if column.kind is ColumnKind.CATEGORY:
                unseen, empty = coding.codes(table) < 0, table[name].isna().to_numpy()
                yield unseen & empty, f"No value for {name}"
                yield unseen & ~empty, f"Unseen category in {name}"
                continue
            values = self.encoding.values(table, features, fill=False)
            gaps, unread = np.isnan(values[:, 0]), np.zeros(len(table), dtype=bool)
            if name in written and gaps.any():
                markers = column.notation.missing + notations.get(name, column.notation).missing
                unread[gaps] = is_written(written[name][gaps], markers, column.notation.decimal)
                yield unread, f"Unreadable value in {name}"
            if not self.encoding.summaries[features[0]].has_gaps:
                yield gaps & ~unread, f"No value for {name}"
            for feature, cells in zip(features, values.T, strict=True):
                low, high = (s := self.encoding.summaries[feature]).low, s.high
                margin = FAR * (high - low)
                yield (
                    (cells < low - margin) | (cells > high + margin),
                    f"Far outside the training range of {feature.label} ({span(low, high)})",
                )

    def _chunks(self, table: pd.DataFrame) -> Iterator[pd.DataFrame]:
        self.require_columns(table)
        size = max(CHUNK_CELLS // max(len(self.network.inputs), 8), 1)
        for first in range(0, max(len(table), 1), size):
            yield table.iloc[first : first + size]


def _by_place(estimates: Floats) -> dict[Variable, Floats]:
    return {Variable(str(place)): cells for place, cells in enumerate(estimates.T)}
