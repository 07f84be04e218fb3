"""What a learner has changed since a step began, and whether the step leaves that to them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import listed, shortened
from neuropad.engine.cells.columns import Role
from neuropad.engine.lessons.format import Actions, Step
from neuropad.engine.network.graph import BIAS, Key, Network
from neuropad.engine.network.neuron import Neuron
from neuropad.engine.project.project import SPLIT_SETTINGS, Project
from neuropad.engine.settings.declarations import DECLARATIONS

ANYTHING = "anything"
FIXED = ("table", "test rows")  # unless a step says otherwise
FREE = (
    *("columns", "neurons", "connections", "activations"),
    *("settings", "weights", "freezing", "muting", "ties", "training", "cut-off"),
)
PRESSES = {
    **dict.fromkeys(("train", "step", "rewind", "1 step", "10 steps", "100 steps"), ("training",)),
    "apply step": ("training", "weights"),
    "randomise": ("weights",),
    "add a bias": ("connections",),
}
MOST_NAMED = 3


class Change(NamedTuple):
    words: str
    names: tuple[str, ...]  # any of these in `may_change` allows it


def is_changeable(name: str) -> bool:
    """Whether it means something in `may_change`."""
    known = (ANYTHING, *FIXED, *FREE, *DECLARATIONS)
    return name in known or " > " in name or name.startswith("column ")


def may_change(step: Step) -> tuple[str, ...]:
    """Left out, it is what Show me changes; with no Show me, a task may be done in any way."""
    shown = step.show_me
    if step.may_change is not None:
        return step.may_change
    if shown.table or shown.open or shown.targets or step.setup.open:
        return (ANYTHING,)
    presses = {shown.press, step.setup.press} - {"", "nudge"}
    if (step.until and shown == Actions()) or not presses <= PRESSES.keys():
        return FREE
    return (
        *(f"column {name}" for name in shown.use + shown.ignore),
        *shown.settings,
        *("test rows",) * bool(shown.split),
        *shown.weights,
        *shown.connect,
        *shown.cut,
        *("freezing",) * bool(shown.freeze),
        *(name for press in sorted(presses) for name in PRESSES[press]),
        *("neurons", "connections", "activations") * (shown.hidden is not None),
        *("neurons",) * bool(shown.names),
        *("activations",) * bool(shown.activations),
        *("weights",) * shown.restart,
        *("training",) * bool(shown.train or shown.descend or shown.restart or step.setup.train),
    )


def strayed(step: Step, began: Project, now: Project) -> str:
    """What has changed that should not have, as a sentence, or nothing."""
    allowed, now = set(may_change(step)), now.tested
    if ANYTHING in allowed or now is began:
        return ""
    for find in (_table, _network, _learning):  # one change of an earlier kind brings many later
        found = [each.words for each in find(began, now) if allowed.isdisjoint(each.names)]
        if found := list(dict.fromkeys(found)):
            named = found[:MOST_NAMED] + ["more"] * (len(found) > MOST_NAMED)
            return f"You have {listed(named)}, which is not part of this step."
    return ""


def _table(began: Project, now: Project) -> Iterator[Change]:
    old, new = began.data, now.data
    if not (new.table is old.table or new.table.equals(old.table)):
        yield Change("changed the table", ("table",))
        return
    if new.task != old.task:
        yield Change("changed the target", ("table",))
        return
    changed = [n for n in DECLARATIONS if getattr(began.settings, n) != getattr(now.settings, n)]
    for name in changed:
        kind = "test rows" if name in SPLIT_SETTINGS else "settings"
        yield Change(f"changed “{DECLARATIONS[name].label}”", (kind, name))
    if new.rule != old.rule or not np.array_equal(new.is_test, old.is_test):
        causes = SPLIT_SETTINGS.intersection(changed)
        yield Change("changed the test rows", ("test rows", *causes))
    before, after = _uses(began), _uses(now)
    for name in sorted(before.keys() | after.keys()):
        if before.get(name) != after.get(name):
            yield Change(f"changed the use of {_quoted(name)}", ("columns", f"column {name}"))
    if now.cutoff != began.cutoff or now.costs != began.costs:
        yield Change("changed the cut-off", ("cut-off",))


def _uses(project: Project) -> dict[str, object]:
    """How each column is read, and how many neurons stand for it. A curve is still its number."""
    features = project.network.input_features + project.network.output_features
    read = {feature.untreated for feature in features}
    return {
        each.name: (each.role, each.kind, sum(f.column == each.name for f in read))
        for each in project.data.columns
        if each.role is not Role.IGNORED
    }


def _network(began: Project, now: Project) -> Iterator[Change]:
    if now.network is began.network:
        return
    old, new = ({_identity(n): n for n in each.network.neurons} for each in (began, now))
    usual = {neuron.activation for neuron in began.network.hidden}
    for identity in [*old, *new]:
        before, after = old.get(identity), new.get(identity)
        if after and after.muted != bool(before and before.muted):
            verb = "muted" if after.muted else "unmuted"
            yield Change(f"{verb} {_quoted(after.label)}", ("muting",))
        if before and after:
            name = _quoted(before.label)
            if before.activation != after.activation:
                yield Change(f"changed the activation of {name}", ("activations",))
            if before.label != after.label:
                yield Change(f"renamed {name}", ("neurons",))
        elif isinstance(identity, str):
            yield Change("changed the neurons", ("neurons",))
            if after and usual and after.activation not in usual:
                yield Change("added a neuron of another activation", ("activations",))
    if _tied(began.network) != _tied(now.network) and old.keys() == new.keys():
        yield Change("changed which weights are tied", ("ties",))
    common = old.keys() & new.keys()
    wired, rewired = _wiring(began.network, common), _wiring(now.network, common)
    for ends, name in (rewired | wired).items():
        if ends not in wired or ends not in rewired:
            verb = "cut" if ends in wired else "added"
            yield Change(f"{verb} {_worded(name, 'connection')}", ("connections", name))
    was_frozen, is_frozen = (
        {_name(each, key) for key in each.frozen} for each in (began.network, now.network)
    )
    for name in sorted(is_frozen ^ (was_frozen & set(rewired.values()))):
        verb = "frozen" if name in is_frozen else "unfrozen"
        yield Change(f"{verb} {_worded(name, 'weight')}", ("freezing",))


def _learning(began: Project, now: Project) -> Iterator[Change]:
    old, new = began.run, now.run
    is_same_run = new.epoch == old.epoch and (
        not new.epoch or np.array_equal(new.history.training_loss, old.history.training_loss)
    )
    if not is_same_run:
        # A new network starts a new run.
        words = "trained the network" if new.epoch >= old.epoch else "gone back in training"
        yield Change(words, ("training", *("neurons",) * (not new.epoch)))
    if now.draw != began.draw or (began.provenance.is_given and not now.provenance.is_given):
        was_random = not began.provenance.is_given
        yield Change("drawn new weights", ("weights", "neurons", *("training",) * was_random))
    moved = _moved(began, began.start, now, now.start) if now.provenance.is_given else []
    if is_same_run and new.epoch:
        moved += _moved(began, began.weights, now, now.weights)
    elif set(_edits(now)).difference(_edits(began)):
        yield Change("set weights by hand", ("weights",))
    mates = {name: tie for tie in _tied(now.network) for name in tie} if moved else {}
    for name in moved:
        tie = mates.get(name, {name})
        yield Change(f"changed {_worded(min(tie), 'weight')}", ("weights", *tie))


def _edits(project: Project) -> list[int]:
    """The epochs at which weights were set by hand."""
    return [at for at, words in project.run.history.marks if "Weights" in words.split("; ")]


def _moved(began: Project, old: Floats, now: Project, new: Floats) -> list[str]:
    """Scaling changes either a weight or what it is in the table's units, and never both."""
    if new is old:
        return []
    before, after = _weights(began, old), _weights(now, new)
    return [
        name
        for name, values in before.items()
        if name in after and not np.isclose(values, after[name], 1e-6, 1e-9).any()
    ]


def _weights(project: Project, weights: Floats) -> dict[str, tuple[float, float]]:
    network = project.network
    pairs = zip(weights, project.scaling.to_original(network, weights), strict=True)
    return {_name(network, key): pair for key, pair in zip(network.parameters, pairs, strict=True)}


def _identity(neuron: Neuron) -> object:
    """What a neuron is known by, even after its network has been built again."""
    return (neuron.kind, neuron.feature.untreated) if neuron.feature else neuron.label


def _wiring(network: Network, among: set[object]) -> dict[object, str]:
    """The name of each parameter between those neurons."""
    known = {n.id: _identity(n) for n in network.neurons if _identity(n) in among} | {BIAS: BIAS}
    keys = (key for key in network.parameters if key[0] in known and key[1] in known)
    return {(known[key[0]], known[key[1]]): _name(network, key) for key in keys}


def _tied(network: Network) -> set[frozenset[str]]:
    return {frozenset(_name(network, key) for key in tie) for tie in network.ties}


def _name(network: Network, key: Key) -> str:
    return f"{'bias' if key[0] == BIAS else network[key[0]].label} > {network[key[1]].label}"


def _worded(name: str, noun: str) -> str:
    source, _, target = name.partition(" > ")
    start = "the bias of" if source == "bias" else f"the {noun} from {_quoted(source)} to"
    return f"{start} {_quoted(target)}"


def _quoted(name: str) -> str:
    return f"“{shortened(name, 30)}”"
