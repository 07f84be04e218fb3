"""Everything the user has made, as one immutable value. An edit returns the next project."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import NetworkError
from neuropad.engine.cells.columns import Column
from neuropad.engine.data import carry_over
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.fitting import shaped_like
from neuropad.engine.data.matching import Matching, match_rows
from neuropad.engine.data.split import SplitRule
from neuropad.engine.network import binding, layout, ties
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.filter_shapes import FilterShape
from neuropad.engine.network.graph import Key, Network
from neuropad.engine.network.naming import numbered
from neuropad.engine.network.pixels import with_cells
from neuropad.engine.network.scaling import Scaling
from neuropad.engine.project.attempt import Attempt
from neuropad.engine.project.costs import Costs
from neuropad.engine.project.handin import Handin
from neuropad.engine.project.kept_weights import brought_along
from neuropad.engine.project.predictor import Predictor
from neuropad.engine.project.provenance import Provenance
from neuropad.engine.project.ranges import USUAL_LEVEL, Ranges
from neuropad.engine.project.split import Split
from neuropad.engine.settings.declarations import DECLARATIONS, Settings
from neuropad.engine.training.auto_settings import settings_by_size
from neuropad.engine.training.default_network import default_network, following_targets
from neuropad.engine.training.initial_weights import starting_weights
from neuropad.engine.training.run import Run

SPLIT_SETTINGS = {"holdout", "seed"}
START_SETTINGS = {"start", "start_range"}
NETWORK_MARK = "Network"  # on the curves, where the wiring or a neuron was changed
_LEARNED = ("network", "data", "weights")  # a score holds for as long as these are left alone


@dataclass(frozen=True, eq=False)
class Refit:
    """A project before and after it learned from its test rows too."""

    before: "Project"
    after: "Project"


@dataclass(frozen=True, eq=False)
class Project:
    network: Network = field(default_factory=Network)
    positions: layout.Positions = field(default_factory=dict)
    data: Dataset = field(default_factory=Dataset)
    settings: Settings = field(default_factory=Settings)
    weights: Floats = field(default_factory=lambda: np.zeros(0))  # as `network.parameters`
    start: Floats = field(default_factory=lambda: np.zeros(0))  # what Rewind goes back to
    run: Run = field(default_factory=Run)
    cutoff: float = 0.5
    draw: int = 0  # how often the starting weights were randomised
    provenance: Provenance = field(default_factory=Provenance)
    names_by_id: bool = False  # of new hidden neurons, while a lesson of format 1 counts on it
    costs: Costs | None = None  # they set the cut-off, and judge any other
    level: float = USUAL_LEVEL  # the share of new rows that a range should hold
    exported_ranges: Ranges | None = None  # of a model that came with no rows to learn them from
    refit: Refit | None = None
    handin: Handin | None = None  # while it is a student's homework
    attempts: tuple[Attempt["Project"], ...] = ()

    @cached_property
    def scaling(self) -> Scaling:
        if not self.settings.scaling:
            return Scaling.off(self.network, self.data.encoding)
        return Scaling.of(self.network, self.data.encoding)

    @cached_property
    def predictor(self) -> Predictor:
        encoding = self.data.encoding
        costs = self.costs if self.costs and self.costs.fits(encoding.classes) else None
        return Predictor(self.network, self.weights, encoding, self.scaling, self.cutoff, costs)

    @cached_property
    def original_weights(self) -> Floats:
        """The weights in the table's own units."""
        return self.scaling.to_original(self.network, self.weights)

    @cached_property
    def split(self) -> Split:
        """There are validation rows once a run has set them aside, or the user has asked for it."""
        chosen, rows = self.run.hyperparameters, len(self.data.training_rows)
        if len(self.run.history.validation_loss) and rows:
            return Split.of(
                self.data, chosen or settings_by_size(self.settings, self.network, rows)
            )
        return Split.of(self.data, Settings() if chosen else self.settings)

    @property
    def is_refitted(self) -> bool:
        """Whether it has learned from its test rows too, and has not been changed since."""
        refit = self.refit
        return bool(refit and all(getattr(self, n) is getattr(refit.after, n) for n in _LEARNED))

    @property
    def tested(self) -> "Project":
        """As it was when its test rows were still unseen. Scores are taken from this."""
        return self._before_refit if self.is_refitted else self

    @cached_property
    def _before_refit(self) -> "Project":
        assert self.refit
        before = self.refit.before
        parts = {name: getattr(before, name) for name in (*_LEARNED, "start", "run", "provenance")}
        return replace(self, **parts, positions=before.placed_like(self), refit=None)

    def placed_like(self, other: "Project") -> layout.Positions:
        """Its neurons where the other has them, unless the same ids mean other neurons there."""
        if self.network.layers[1:] != other.network.layers[1:]:
            return self.positions
        return {n: other.positions.get(n, place) for n, place in self.positions.items()}

    @property
    def is_fresh(self) -> bool:
        """Whether the weights hold nothing worth keeping."""
        return self.run.epoch == 0 and not self.provenance.is_given

    @property
    def has_learned(self) -> bool:
        """Whether the weights may have seen the training rows, which must then stay such."""
        return self.run.epoch > 0 or self.provenance.is_pretrained

    def prepared(self) -> "Project":
        """With what a window first asks of it worked out and kept, which a thread can see to."""
        network, data = self.network, self.data
        _ = data.training_rows, data.test_rows, self.split, self.scaling
        _ = network.depths, network.live, network.targets, network.is_frozen
        network.parameters.places(())  # sorts them
        return self

    def moved(self, positions: layout.Positions) -> "Project":
        return replace(self, positions={**self.positions, **positions})

    def named(self, network: Network, earlier: Network | None = None) -> Network:
        """With names for its new hidden neurons."""
        return network if self.names_by_id else numbered(network, earlier)

    def with_network(self, network: Network, placed: layout.Positions | None = None) -> "Project":
        """Rewired, keeping what was learned. `placed` gives the positions of new neurons."""
        network = binding.settled(self.named(network, self.network), self.data.encoding)
        if self.is_fresh and self.settings.scaling:
            network = binding.suited(network, self.network, self.data.encoding)
        positions = {**self.positions, **(placed or {})}
        drawn = self.provenance.drawn()
        return self._become(NETWORK_MARK, network=network, positions=positions, provenance=drawn)

    def built(
        self,
        hidden: Sequence[int] | None = None,
        activation: Activation | None = None,
        skip: bool = False,
        filters: Sequence[FilterShape] = (),
    ) -> "Project":
        """With a new, fully connected network for the table. What is left out is chosen."""
        if self.is_refitted:
            return self.tested.built(hidden, activation, skip, filters)
        if not self.data.encoding.targets:
            raise NetworkError("There is nothing to predict yet. Open a table and pick a target.")
        shape = (hidden, activation, skip, filters)
        network = self.named(default_network(self.data, self.settings, *shape))
        network = with_cells(network, self.data.encoding.image)
        positions, built = layout.tidy(network), self.provenance.built()
        return replace(self, network=network, positions=positions, provenance=built).reset()

    def with_table(
        self,
        table: pd.DataFrame,
        columns: Sequence[Column],
        name: str,
        rule: SplitRule | None = None,
    ) -> "Project":
        """On another table. A network that the user drew is kept, as far as it fits."""
        data = Dataset.of(table, columns, self.settings, name, rule)
        fits = {f.untreated for f in self.network.input_features} & set(data.encoding.offered)
        same_targets = data.task == self.data.task
        was, now = self.data.encoding.image, data.encoding.image
        has_filters = any(neuron.cell for neuron in self.network.hidden)
        # Filters mean nothing on anything but pictures of their own size.
        is_useless = has_filters and not (was and now and was.shape == now.shape)
        is_own = self.provenance.is_drawn and not is_useless
        if fits and (is_own or same_targets) and not (self.is_fresh or is_useless):
            return self.carried_to(data)
        blank = replace(self._forgotten(), attempts=())
        if self.network.neurons and not is_own and data.encoding.targets:
            return replace(blank, data=data, cutoff=0.5, costs=None).built()
        return blank.with_data(data)

    def carried_to(self, data: Dataset, matching: Matching | None = None) -> "Project":
        """With these weights on a later table, none of whose test rows they have seen."""
        if not self.has_learned:
            return self.with_data(data.split_again(self.settings))
        earlier, was = self.data, self.provenance
        matching = matching or match_rows(data.table, earlier)
        unseen = carry_over.unseen_rows(data.table, earlier, matching, was.departed)
        data, waiting = carry_over.carried_over(data, earlier, unseen, self.settings)
        keeps = data.task == earlier.task
        moved = self._on(carry_over.read_through(data, earlier.encoding) if keeps else data)
        departed = was.departed + carry_over.departures(earlier, data.table)
        arrived = was.arrived + carry_over.arrivals(data, matching.is_new) if waiting else ()
        provenance = replace(
            moved.provenance.carried(arrived), departed=departed, is_unfitted=keeps
        )
        return replace(moved, provenance=provenance)

    def admitting_new_rows(self) -> "Project":
        """Ready to learn from the rows that have waited since the table was reloaded."""
        was, shared = self.provenance, self
        if not (was.has_new_rows or was.check or was.is_unfitted):
            return self
        if was.has_new_rows:
            shared = self.with_data(carry_over.admitted(self.data, was.arrived, self.settings))
        elif was.is_unfitted:
            shared = self.with_data(self.data.learning_from(np.flatnonzero(~self.data.is_test)))
        return replace(shared, provenance=shared.provenance.carried(()))

    def with_each_dataset(self, dataset: Callable[["Project"], Dataset]) -> "Project":
        """With nothing but its dataset replaced, and that of the project that it was tested as."""
        changed = replace(self, data=dataset(self), refit=None)
        if not self.is_refitted:
            return changed
        before = replace(self.tested, data=dataset(self.tested), attempts=())
        return replace(changed, refit=Refit(before, changed))

    def with_columns(self, columns: Sequence[Column]) -> "Project":
        """With other kinds, roles or derived inputs."""
        if self.is_refitted:
            return self.tested.with_columns(columns)
        data = self.data.with_columns(columns)
        if {data.rule.group, data.rule.time} & {name for name, _ in data.task}:
            return self.with_split(SplitRule()).with_columns(columns)  # a target splits nothing
        if data.task != self.data.task and not self.has_learned:
            data = data.split_again(self.settings)
        return self.with_data(data)

    def with_data(self, data: Dataset) -> "Project":
        if not self.is_fresh and data.task == self.data.task:
            # Weights that are worth keeping count on the inputs that they were given.
            kept = shaped_like(self.data.encoding, data.encoding, data.table, data.training_rows)
            data = data if kept is data.encoding else replace(data, encoding=kept)
        return self._on(data)

    def _on(self, data: Dataset) -> "Project":
        network = binding.adapted(self.network, self.data.encoding, data.encoding)
        network = following_targets(network, self.data, data, self.settings)
        changed = self._become("Data", data=data, network=network)
        if self.has_learned and len(data.table) < len(self.data.table):
            gone = carry_over.departures(self.data, data.table)
            changed = replace(changed, provenance=changed.provenance.leaving(gone))
        if data.task == self.data.task:
            return changed
        # The old curve measured another task, so a new run starts from what was learned.
        begun = replace(changed, run=Run(), start=changed.weights, cutoff=0.5, costs=None)
        begun = begun if self.is_fresh else begun._starting_from(changed.weights)
        return begun._pretrained() if self.has_learned else begun

    def with_settings(self, **changes: object) -> "Project":
        settings = self.settings.changed(**changes)
        names = [n for n in changes if getattr(settings, n) != getattr(self.settings, n)]
        if not names:
            return self
        if self.is_refitted:
            return self.tested.with_settings(**changes)
        label = DECLARATIONS[names[0]].label
        changed = self._become(
            label, settings=settings, run=replace(self.run, hyperparameters=None)
        )
        if "balance" in names and changed.predictor.costs:
            changed = changed.with_costs(changed.costs)
        if SPLIT_SETTINGS.intersection(names) and not self.data.table.empty:
            changed = changed.with_split(self.data.rule)
        return (
            changed._with_frozen(changed.reset()) if START_SETTINGS.intersection(names) else changed
        )

    def with_costs(self, costs: Costs | None) -> "Project":
        """With the cut-off that these costs call for, or with none the usual one."""
        if costs is None:
            return replace(self, costs=None, cutoff=0.5)
        cutoff = costs.cutoff(self.data, self.predictor.positive, self.settings.balance)
        return replace(self, costs=costs, cutoff=cutoff)

    def with_split(self, rule: SplitRule) -> "Project":
        """Training starts again, or rows that it has seen could become test rows."""
        back = self.rewound()
        back = back._forgotten() if back.provenance.is_pretrained else back
        return back.with_data(replace(self.data, rule=rule).split_again(self.settings))

    def with_weights(self, values: Mapping[Key, float], original: bool = False) -> "Project":
        """With these parameters set by hand, in the table's own units if `original`."""
        return self.with_weights_at(values, list(values.values()), original)

    def with_weights_at(
        self, keys: Iterable[Key], values: ArrayLike, original: bool = False
    ) -> "Project":
        """As `with_weights`, with a value for each key or one for them all."""
        places = self.network.parameters.places(keys)
        if (places < 0).any():
            raise NetworkError("That weight is no longer in the network.")
        weights = (self.original_weights if original else self.weights).copy()
        weights[places] = values
        given = np.bincount(places, None, len(weights)) > 0
        if original and np.isfinite(weights).all():  # so that each bias allows for its tied weight
            weights = ties.agreed(self.network, weights, given)
        if original:
            weights = self.scaling.from_original(self.network, weights)
        if not np.isfinite(weights).all():
            raise NetworkError("A weight must be a finite number.")
        weights = ties.agreed(self.network, weights, given)
        if self.run.epoch == 0:
            return self._starting_from(weights)
        return replace(self, weights=weights, run=self.run.disturbed("Weights"))

    def as_pretrained(self) -> "Project":
        """For weights from elsewhere. They may have seen any row, so none can be a test row."""
        data = replace(self.data, is_test=np.zeros_like(self.data.is_test))
        return replace(self, data=data)._pretrained()

    def rewound(self) -> "Project":
        """Back at the starting weights. Frozen ones stay as they are."""
        if self.is_refitted:
            return self.tested.rewound()
        back = replace(self, weights=self.start, run=Run())
        return self._with_frozen(
            back.reset() if back.is_fresh and back.provenance.is_pretrained else back
        )

    def randomised(self) -> "Project":
        """Untrained, with other starting weights. Frozen ones stay as they are."""
        return self.tested._with_frozen(replace(self.tested, draw=self.draw + 1).reset())

    def reset(self) -> "Project":
        """Untrained, with the starting weights and the test rows that the seed gives."""
        if self.is_refitted:
            return self.tested.reset()
        data = self.data.split_again(self.settings) if self.provenance.is_pretrained else self.data
        network, positions = self.network, self.positions
        if data.encoding is not self.data.encoding:  # other training rows have other categories
            network = binding.adapted(network, self.data.encoding, data.encoding)
            positions = layout.completed(network, positions)
        start = starting_weights(network, self.settings, self.draw)
        untrained = replace(self, network=network, positions=positions, data=data, refit=None)
        provenance = self.provenance.reset()
        return replace(untrained, weights=start, start=start, run=Run(), provenance=provenance)

    def _starting_from(self, weights: Floats) -> "Project":
        given = self.provenance.given()
        return replace(self, weights=weights, start=weights, run=Run(), provenance=given)

    def _pretrained(self) -> "Project":
        return replace(self, provenance=self.provenance.pretrained())

    def _forgotten(self) -> "Project":
        """Reset, with nothing left frozen at a random value."""
        return replace(self, network=self.network.freeze(self.network.frozen, False)).reset()

    def _with_frozen(self, untrained: "Project") -> "Project":
        """`untrained` with our frozen values, and so with the test rows that they have not seen."""
        if not self.network.frozen:
            return untrained
        frozen = self.network.is_frozen
        values = self.weights[frozen]
        learned = bool((values != self.start[frozen]).any())
        kept = replace(untrained, data=self.data)
        if kept.network.parameters != self.network.parameters:  # for another split's categories
            start = starting_weights(self.network, kept.settings, kept.draw)
            kept = replace(kept, weights=start, start=start)
        kept = replace(kept, network=self.network, positions=self.positions)
        kept = kept.with_weights_at(self.network.parameters[frozen], values)
        return kept._pretrained() if self.provenance.is_pretrained or learned else kept

    def _become(self, mark: str, **changes: object) -> "Project":
        """With these fields changed, and the positions, weights and run brought along."""
        new = replace(self, **changes)  # type: ignore[arg-type]
        network = with_cells(new.network, new.data.encoding.image)
        new = replace(new, network=network, positions=layout.completed(network, new.positions))
        if self.is_fresh and not new.network.frozen:
            return new.reset()

        drawn = starting_weights(new.network, new.settings, new.draw)
        weights, start, run = brought_along(self, new, drawn)
        if run.epoch == 0:
            return new._starting_from(weights)
        start = start if self.provenance.is_given else drawn
        return replace(new, weights=weights, start=start, run=run.disturbed(mark))
