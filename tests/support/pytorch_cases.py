"""Every kind of network and of setting that the PyTorch export has its own code for."""

import ast
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

import neuropad
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS
from neuropad.engine.project.builtin import example, example_table
from support import awkward
from support.ensembles import ensemble_on_ramps

# Nothing is drawn at random or left to be chosen, so that two programs can agree.
STEADY = {"optimizer": "sgd", "rate": 0.05, "batch": 0, "shuffle": False, "decay": 0.0}
STEADY |= {"column_decay": 0.0, "validation": 0.0, "anneal": 0}
ADAM = {"optimizer": "adam", "rate": 0.01, "batch": 16}
PULLED = {**ADAM, "decay": 0.01, "l1": 0.003, "column_decay": 0.02}


@cache
def table():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 70))
    found = pd.DataFrame({"a": 5 + 3 * a, "b": b, "colour": random.choice([*"rgb"], 70)})
    found["size"], found["other"] = 100 + 9 * (a - b + random.normal(size=70)), a * b
    found["count"] = random.poisson(np.exp(a / 2)).astype(float)
    found["kind"] = np.array([*"xyz"])[np.digitize(a + random.normal(size=70), [0.3, 1.2])]
    found["sick"] = np.where(b + random.normal(size=70) > 0.7, "yes", "no")
    found["share"] = random.integers(0, 4, 70).astype(float)
    found.loc[3, "a"] = found.loc[5, ["size", "kind", "sick", "count"]] = np.nan
    return found


def made(rows, target=(), **keywords):
    model = neuropad.train(rows, target, epochs=0, split="random", **STEADY | keywords)
    return model.project.rewound().with_settings(epochs=None)


def on(*targets, hidden=(4,), **keywords):
    used = ["a", "b", "colour", *targets, *filter(None, [keywords.get("row_weights")])]
    return made(table()[used], targets, hidden=hidden, **keywords)


def on_digits(filters, without=(), **keywords):
    rows = example_table("digits")[:60]
    ignore = [rows.columns[each] for each in without]
    return made(rows, rows.columns[-1], filters=filters, hidden=[3], ignore=ignore, **keywords)


def edited(project, change):
    return project.with_network(change(project.network))


def with_outputs(project, *activations):
    for neuron, activation in zip(project.network.outputs, activations, strict=True):
        project = edited(project, lambda n: n.change([neuron.id], activation=activation))  # noqa: B023
    return project


def ids(network, depth):
    return [neuron.id for neuron in network.layers[depth]]


def into(network, depth):
    return [key for key in network.parameters if key[1] in ids(network, depth)]


def tied(network):
    """Across layers, a weight with a bias, two biases, and a frozen tie."""
    first, last, (one, two, three, _) = into(network, 1), into(network, 2), ids(network, 1)
    network = network.tie([first[0], first[5], last[1]]).tie([first[2], (BIAS, one)])
    network = network.tie([(BIAS, two), (BIAS, three)]).tie(last[2:4])
    return network.freeze(last[2:3])


def mixed(network):
    one, two, three, _ = ids(network, 1)
    network = network.change([one, three], activation=Activation.SINE)
    return network.change([two], activation=Activation.THRESHOLD)


def random_graph(seed):
    project = awkward.case(seed)[0]
    random, network = np.random.default_rng(seed), project.network
    keys = list(network.parameters)
    for _ in range(seed % 3):
        network = network.tie(keys[k] for k in random.choice(len(keys), 3))
    network = network.freeze(keys[k] for k in random.choice(len(keys), seed % 4))
    method = {"optimizer": ("adam", "sgd", "momentum")[seed % 3], "rate": 1e-4, "batch": 100}
    more = {"decay_biases": seed % 2 == 0, "balance": seed % 5 == 0}
    return project.with_network(network).with_settings(**STEADY | PULLED | method | more)


def ensemble():
    project = ensemble_on_ramps()
    return replace(project, run=replace(project.run, is_final=False)).with_settings(
        **STEADY | PULLED
    )


EXPONENTIAL = Activation.EXPONENTIAL
CASES = {
    "regression": lambda: on("size", hidden=()),
    "two targets": lambda: on("size", "other", hidden=(4, 3), activation="relu", **ADAM),
    "softmax": lambda: on("kind", optimizer="momentum", momentum=0.7, batch=16),
    "sigmoid": lambda: on("sick", activation="leaky_relu", batch=1),
    "squared classes": lambda: on("kind", loss="squared", activation="sigmoid"),
    "poisson": lambda: with_outputs(on("count", task="regression"), EXPONENTIAL),
    "squared counts": lambda: with_outputs(
        on("count", task="regression", loss="squared"), EXPONENTIAL
    ),
    "mixed outputs": lambda: with_outputs(on("size", "other"), EXPONENTIAL, Activation.TANH),
    "sum": lambda: on("kind", reduction="sum", **PULLED | {"optimizer": "sgd"}),
    "half sum": lambda: on("size", reduction="half_sum", rate=0.002, row_weights="share", l1=0.1),
    "row weights": lambda: on("size", row_weights="share", batch=16, decay=0.1),
    "balance": lambda: on("kind", balance=True, batch=16),
    "balanced weights": lambda: on("sick", balance=True, row_weights="share", batch=16),
    "decayed biases": lambda: on("size", decay_biases=True, **PULLED),
    "column decay": lambda: on("size", column_decay=0.1),
    "annealed": lambda: on("kind", **PULLED | {"anneal": 4}),
    "annealed at once": lambda: on("kind", anneal=4, optimizer="momentum"),
    "unscaled": lambda: on("other", scaling=False, rate=0.001),
    "dropout": lambda: on("kind", hidden=(6, 5), dropout=0.4),
    "skip": lambda: on("kind", skip=True, **PULLED),
    "sparse": lambda: edited(on("size", **PULLED), lambda n: n.remove((), into(n, 1)[:9:2])),
    "mixed": lambda: edited(on("sick"), mixed),
    "no bias": lambda: edited(on("size"), lambda n: n.change(ids(n, 1), has_bias=False)),
    "some biases": lambda: edited(on("kind"), lambda n: n.change(ids(n, 2)[:1], has_bias=False)),
    "muted": lambda: edited(on("size", **PULLED), lambda n: n.change(ids(n, 1)[:1], muted=True)),
    "frozen layer": lambda: edited(on("size", **PULLED), lambda n: n.freeze(into(n, 1))),
    "frozen weights": lambda: edited(on("size", **PULLED), lambda n: n.freeze(into(n, 1)[::3])),
    "all frozen": lambda: edited(on("size"), lambda n: n.freeze(n.parameters)),
    "ties": lambda: edited(on("kind", **PULLED), tied),
    "filters": lambda: on_digits([2], **PULLED),
    "two filter layers": lambda: on_digits([(3, 3, 1), (2, 3, 2)], optimizer="momentum"),
    "filters and skip": lambda: on_digits([(2, 3, 2)], skip=True, **PULLED),
    "filters with a hole": lambda: on_digits([2], without=[20], **PULLED),
    "cut filters": lambda: edited(on_digits([2], **PULLED), lambda n: n.untie(into(n, 1)[:1])),
    "frozen filter": lambda: edited(on_digits([2]), lambda n: n.freeze(into(n, 1)[:2])),
    "autoencoder": lambda: made(table()[["a", "b", "size"]], autoencoder=True, hidden=[2]),
    "rebuilt digits": lambda: made(example_table("digits")[:40], autoencoder=True, hidden=[2]),
    "ensemble": ensemble,
    "left open": lambda: example("digits").with_settings(epochs=3, shuffle=False, rate=None),
    **{f"random {seed}": partial(random_graph, seed) for seed in range(16)},
}


@cache
def case(name):
    return CASES[name]()


def records(rows):
    """As a program would read them from a file."""
    dates = rows.select_dtypes("datetime").columns
    return rows.astype(dict.fromkeys(dates, "str")).to_dict("records")


def state_in(code):
    """The weights that an exported module loads."""
    nodes = (each for each in ast.parse(code).body if isinstance(each, ast.Assign))
    return next(ast.literal_eval(n.value) for n in nodes if ast.unparse(n.targets) == "STATE")
