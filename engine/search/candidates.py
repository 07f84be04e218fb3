"""A candidate is a design at one strength of decay. This is how one is built and trained."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil

import numpy as np

from neuropad.engine.base.arrays import Floats, Ints
from neuropad.engine.base.formatting import number
from neuropad.engine.base.parallel import part_of
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.data.features import Feature, FeatureKind
from neuropad.engine.kernels.encoded_rows import EncodedRows
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network
from neuropad.engine.network.layered import layered
from neuropad.engine.network.layout import has_ramps
from neuropad.engine.network.naming import shape_of
from neuropad.engine.project.project import Project
from neuropad.engine.search import designs
from neuropad.engine.search.designs import REGRESSION, Design
from neuropad.engine.search.ensemble import Member
from neuropad.engine.search.search_rows import SearchRows
from neuropad.engine.settings.declarations import DECLARATIONS, Settings
from neuropad.engine.training import annealing
from neuropad.engine.training.auto_settings import batch_for, choose_hyperparameters
from neuropad.engine.training.default_network import MANY_ROWS, exponential_targets
from neuropad.engine.training.initial_weights import starting_weights
from neuropad.engine.training.run import Run
from neuropad.engine.training.trials import advance, decay_of

USUAL_STRENGTH = 5.0
MANY_CELLS = 30_000  # from which L-BFGS is too slow to try every design with
MANY_COLUMNS, SHORT = 10, 1_500  # columns, and rows
# One round of annealing. Work is rows times parameters, so that no choice depends on the clock.
STEPS, EPOCHS, FEWEST_EPOCHS, MOST_WORK = 1_200, 16, 3, 1e10
RATE, SMALLEST_BATCH = 0.015, 64  # bolder than the default's, as a round is shorter
LBFGS_WORK, LBFGS_EPOCHS, WEAK_EPOCHS = 1e6, 200, 1_000
WEAK = -4  # strides, from which a fit is slow to settle
RELAXED_STRIDES = 1


@dataclass(frozen=True)
class Candidate:
    design: Design
    stride: int = 0  # each makes the decays `annealing.STRIDE` times as strong

    @property
    def strict(self) -> "Candidate":
        """What a relaxed candidate starts from."""
        return Candidate(self.design.changed(is_relaxed=False), self.stride + RELAXED_STRIDES)


@dataclass(frozen=True, eq=False)
class Fit:
    """Its weights are for inputs that have the design's gain."""

    weights: Floats
    run: Run


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """A project, and what the user has fixed about the network."""

    project: Project
    hidden: Sequence[int] | None = None
    activation: Activation | None = None
    skip: bool = False
    _networks: dict[object, Network] = field(default_factory=dict, init=False)
    _methods: dict[Design, Settings] = field(default_factory=dict, init=False)

    @cached_property
    def is_table(self) -> bool:
        """Whether it has the rows and the columns for annealing with column decay."""
        data = self.project.data
        rows = len(data.training_rows)
        is_large = rows >= MANY_ROWS or rows * len(data.encoding.inputs) >= MANY_CELLS
        return is_large or annealing.is_rich(data.encoding.inputs, rows)

    @cached_property
    def designs(self) -> dict[Design, int]:
        """Each with how many strides weaker it is tried. The first finds the strength."""
        columns = len({feature.column for feature in self.project.data.encoding.inputs})
        usual: Sequence[tuple[Design, int]] = designs.FOR_TABLES
        if not self.is_table:
            usual = designs.FOR_FEW_ROWS + designs.FOR_MANY_COLUMNS * (columns >= MANY_COLUMNS)
        elif len(self.project.data.training_rows) < SHORT:
            usual = designs.FOR_TABLES + designs.FOR_SHORT_TABLES
        wanted = (each for each in usual if each[0].hidden or self.activation is None)
        found: dict[Design, int] = {}
        for design, weaker in wanted:
            found.setdefault(self._as_asked(design), weaker)
        return found

    @cached_property
    def rows(self) -> SearchRows:
        encoding = self.project.data.encoding
        read = {feature for design in self.designs for feature in self._inputs(design)}
        inputs = [feature for feature in encoding.offered if feature in read]
        positive = self._positive(next(iter(self.designs)))
        widest = layered(inputs, (), encoding.usual_outputs, positive=positive)
        return SearchRows(replace(self.project, network=widest))

    def network(self, design: Design) -> Network:
        key = (design.hidden, design.activation, design.ramps)
        if key not in self._networks:
            outputs = self.project.data.encoding.usual_outputs
            shape = (design.hidden, outputs, design.activation, self.skip, self._positive(design))
            self._networks.setdefault(key, layered(self._inputs(design), *shape))
        return self._networks[key]

    def unsquashed(self, design: Design) -> Network:
        """Its outputs give their sums, which is what an ensemble averages."""
        if design not in self._networks:
            network = self.network(design)
            ends = [neuron.id for neuron in network.outputs]
            self._networks[design] = network.change(ends, activation=Activation.LINEAR)
        return self._networks[design]

    def shape(self, design: Design) -> str:
        network = self.network(design)
        ramps = f" on {'steep ' * (design.gain > 1)}ramps" * has_ramps(network.inputs)
        return shape_of(network, network.hidden) + ramps

    def training(self, candidate: Candidate) -> str:
        settings = self.settings(candidate, self.rows.folds[0].training)
        decays = {name: getattr(settings, name) or 0 for name in ("decay", "column_decay", "l1")}
        main = "l1" if settings.l1 else max(decays, key=decays.__getitem__)
        method = DECLARATIONS["optimizer"].choices[str(settings.optimizer)]
        name = DECLARATIONS[main].label.replace("W", "w").replace("C", "c")
        return (
            f"{method}, {name} {number(decays[main], 2)}"
            + ", relaxed" * candidate.design.is_relaxed
        )

    def settings(self, candidate: Candidate, rows: EncodedRows) -> Settings:
        """With each decay that the user left open at its strength for these rows."""
        design, asked = candidate.design, self.project.settings
        if asked.decay is not None:
            return self._method(design)
        settings = self._method(design)
        strength = annealing.for_loss(
            USUAL_STRENGTH * annealing.STRIDE**candidate.stride, settings, rows
        )
        shares = {"decay": design.decay, "column_decay": design.column_decay, "l1": design.l1}
        is_open = {"decay": True, "column_decay": asked.column_decay is None, "l1": not asked.l1}
        return settings.changed(
            **{
                n: decay_of(share * strength, settings, rows)
                for n, share in shares.items()
                if is_open[n]
            }
        )

    def goes_on(self, design: Design) -> bool:
        """Whether it learns in rounds, each of which can begin where one on other rows ended."""
        return self._is_open and bool(self._method(design).anneal)

    def fit(
        self,
        candidate: Candidate,
        places: Ints,
        rows: EncodedRows,
        draw: int,
        report: Report,
        earlier: Fit | None = None,
        rounds: int = 1,
    ) -> Fit:
        """One round on the `rows` at these `places` of the table, from the start of this `draw`."""
        from neuropad.engine.training.trainer import Trainer  # loads Numba

        design, network = candidate.design, self.network(candidate.design)
        training, validation = self.seen_by(design, rows), None
        if share := (settings := self._method(design)).validation:
            aside = self.project.data.set_aside(places, share, settings, draw)
            training, validation = (training.take(np.flatnonzero(each)) for each in (~aside, aside))
        settings = self.settings(candidate, training)
        if rounds > 1 and settings.anneal:  # counted from the very start
            settings = settings.changed(anneal=rounds * settings.anneal)
        start = earlier or Fit(starting_weights(network, settings, draw), Run())
        trainer = Trainer(network, start.weights, settings, training, validation, run=start.run)
        trainer.advance(epochs=0)
        is_brief = settings.optimizer == "lbfgs" and candidate.stride > WEAK
        most = settings.anneal or settings.epochs or (LBFGS_EPOCHS if is_brief else WEAK_EPOCHS)
        advance(trainer, report, start.run.epoch + most)
        return Fit(trainer.weights, trainer.run)

    def finished(
        self, candidate: Candidate, draw: int, report: Report, trial: Fit | None, rounds: int = 1
    ) -> Fit:
        """On all the training rows. It goes on from its `trial` on a fold, where it can."""
        rows = (self.project.data.training_rows, self.rows.whole, draw)
        if not self.goes_on(candidate.design):
            return self.fit(candidate, *rows, report)
        first = candidate.strict if candidate.design.is_relaxed else candidate
        trial = trial or self.fit(first, *rows, part_of(report, 0, 0.2))
        return self.fit(
            candidate,
            *rows,
            part_of(report, 0.2, 1),
            trial,
            self._affordable(candidate.design, rounds),
        )

    def seen_by(self, design: Design, rows: EncodedRows) -> EncodedRows:
        rows = self.rows.read_by(self.network(design), rows)
        np.multiply(rows.inputs, self._gains(design), out=rows.inputs)
        return rows

    def member(self, design: Design, fit: Fit) -> Member:
        """With its gain in its weights, so that all members read the very same numbers."""
        network, history = self.network(design), fit.run.history
        gains = by_parameter(network, self._gains(design))
        history = replace(history, checkpoints=history.checkpoints * gains)
        return Member(network, fit.weights * gains, history, history.present_epoch)

    def _affordable(self, design: Design, rounds: int) -> int:
        """One round more, or else enough to count on from the trials' two."""
        work = len(self.rows.whole) * len(self.network(design).parameters)
        rounds = min(rounds, int(MOST_WORK / work / (self._method(design).anneal or 1)))
        return rounds if rounds > 3 else 1

    def _gains(self, design: Design) -> Floats:
        network = self.network(design)
        is_steep = [f.is_flag or f.kind is FeatureKind.RAMP for f in network.input_features]
        return np.where(is_steep, design.gain, 1) * self.rows.reading(network).sizes

    def _as_asked(self, design: Design) -> Design:
        if not self._is_open:
            design = design.changed(is_relaxed=False)
        if not self.project.settings.scaling:
            design = design.changed(ramps=False, gain=1.0)
        if self.hidden is not None:
            design = design.changed(hidden=tuple(self.hidden))
            if not self.hidden:
                return REGRESSION
        elif design.hidden:  # so that many classes meet no bottleneck
            needed = min(2 * len(self.project.data.encoding.outputs), 40)
            design = design.changed(hidden=tuple(max(size, needed) for size in design.hidden))
        if self.hidden is not None or self.activation or self.skip:
            design = design.changed(ramps=design.ramps and self.is_table)
        return design.changed(activation=self.activation) if self.activation else design

    def _inputs(self, design: Design) -> Sequence[Feature]:
        encoding = self.project.data.encoding
        if design.ramps:
            return [f for c in encoding.codings if c.inputs for f in (*c.inputs, *c.ramps)]
        return encoding.inputs_for(bool(design.hidden) and self.project.settings.scaling)

    def _positive(self, design: Design) -> list[Feature]:
        is_treated = bool(design.hidden) or design.ramps
        return self._amounts[is_treated]

    @cached_property
    def _amounts(self) -> list[list[Feature]]:
        project = self.project
        return [exponential_targets(project.data, project.settings, each) for each in (False, True)]

    @cached_property
    def _is_open(self) -> bool:
        """Whether the user has left it to the search how a network learns."""
        asked = self.project.settings
        has_slope = self.activation is None or self.activation.facts.has_slope
        return has_slope and asked.anneal is None and annealing.is_open(asked)

    def _method(self, design: Design) -> Settings:
        """Every choice but the strength of the decays. It is the same on every fold."""
        if design not in self._methods:
            asked, network = self.project.settings, self.network(design)
            count = len(self.project.data.training_rows)
            work = count * len(network.parameters)
            is_affordable = work <= LBFGS_WORK or not self.is_table
            if self._is_open and (design.anneals or not is_affordable):
                batch = asked.batch or batch_for(count, SMALLEST_BATCH)
                epochs = max(ceil(STEPS * batch / (0.8 * count)), EPOCHS)
                epochs = min(epochs, max(int(MOST_WORK / work), FEWEST_EPOCHS))
                asked = asked.changed(
                    optimizer="adam",
                    rate=RATE,
                    batch=batch,
                    anneal=epochs,
                    validation=0.0,
                )
            elif self._is_open and asked.batch is None and not asked.dropout:
                asked = asked.changed(
                    optimizer=asked.optimizer or "lbfgs", anneal=0, validation=0.0
                )
            rows = self.rows.read_by(network, self.rows.folds[0].training)
            unforced = asked.changed(decay=asked.decay or 0.0)
            self._methods[design] = choose_hyperparameters(unforced, network, rows, silent)
        return self._methods[design]


def by_parameter(network: Network, factors: Floats) -> Floats:
    """Each input's factor for the weights that lead out of it, and 1 for the rest."""
    by_id = np.ones(network.next_id)
    by_id[[neuron.id for neuron in network.inputs]] = factors
    return by_id[network.ends[:, 0]]
