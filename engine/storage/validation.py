"""Checking a project that came from a file, before any kernel sees it."""

import numpy as np

from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.data import formula
from neuropad.engine.data.coding_faults import faults
from neuropad.engine.data.dataset import Dataset, check_roles
from neuropad.engine.network import binding
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import Network, check_size
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.attempt import Attempt
from neuropad.engine.project.project import Project

MAX_ID = 10_000_000  # arrays are indexed by id
FARTHEST = 1e8  # on the canvas


def check_project(project: Project) -> None:
    """Raise ValueError or a NeuropadError unless the parts are sound and fit each other."""
    network = project.network
    _check_network(network)
    _check_data(project.data)
    _require(binding.settled(network, project.data.encoding) == network, "neurons fit no column")
    for weights in (project.weights, project.start):
        fits = weights.dtype == np.float64 and weights.shape == (len(network.parameters),)
        _require(fits and bool(np.isfinite(weights).all()), "the weights do not fit the network")
        _require(np.array_equal(weights, weights[network.leaders]), "tied weights differ")
    _require(project.positions.keys() == network.by_id.keys(), "a neuron has no position")
    reachable = all(abs(x) + abs(y) < FARTHEST for x, y in project.positions.values())
    _require(reachable, "a neuron is off the canvas")
    _require(0 <= project.cutoff <= 1 and 0 <= project.draw < 2**31, "a setting is out of range")
    project.run.check(len(network.parameters))


def checked_attempt(attempt: Attempt[Project]) -> Attempt[Project]:
    hashes, flags = attempt.rows.hashes, (attempt.is_test, attempt.was_seen)
    fits = all(each.dtype == np.bool_ and each.shape == hashes.shape for each in flags)
    _require(fits and hashes.ndim == 1 and bool(attempt.score.figures), "an attempt is incomplete")
    return attempt


def _check_network(network: Network) -> None:
    ids = network.by_id.keys()
    _require(len(ids) == len(network.neurons), "two neurons share an id")
    _require(0 < network.next_id < MAX_ID, "an id is out of range")
    _require(all(0 < each < network.next_id for each in ids), "an id is out of range")
    ends = network.ends[: len(network.connections)]
    joined = (ends < network.next_id).all() and network.marking(ids)[ends].all()
    _require(bool(joined), "a connection leads to no neuron")
    check_size(len(ids), len(ends))
    network.check_wiring()
    _require(network.parameters.distinct() == network.parameters, "a connection is there twice")
    _require(network.is_frozen.sum() == len(network.frozen), "a frozen weight does not exist")
    tied = Keys.joined(network.ties)
    _require(network.parameters.among(tied).sum() == len(tied), "a tied weight does not exist")
    _require(all(len(tie) > 1 for tie in network.ties), "a weight is tied to nothing")
    _require(network.freeze(network.frozen) == network or not tied, "a tie is partly frozen")
    for neuron in network.neurons:
        _require(neuron.kind is not Kind.HIDDEN or not neuron.feature, "a hidden neuron is bound")
        plain = neuron.kind is not Kind.INPUT or neuron.activation is Activation.LINEAR
        _require(plain, "an input has an activation")


def _check_data(data: Dataset) -> None:
    fits = data.is_test.dtype == np.bool_ and data.is_test.shape == (len(data.table),)
    _require(fits, "the test rows do not fit the table")
    names = [column.name for column in data.columns]
    _require(len(set(names)) == len(names), "two columns share a name")
    stored = {column.name for column in data.columns if column.kind is not ColumnKind.FORMULA}
    _require(data.table.columns.empty or stored == set(data.table.columns), "a column is missing")
    _require({data.rule.group, data.rule.time} <= stored | {""}, "the split's column is missing")
    check_roles(data.columns)
    for coding in data.encoding.codings:
        for fault in faults(coding):
            raise ValueError(fault)
        if coding.column.kind is ColumnKind.FORMULA:
            known = stored.issuperset(formula.parse(coding.column.name).columns)
            _require(known, "a formula uses a column that is not there")
    if data.encoding.classes and not data.table.empty:
        _require(bool((data.labels[data.training_rows] >= 0).all()), "a row's class is unknown")


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
