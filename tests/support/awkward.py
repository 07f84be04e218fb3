"""Random graphs on random tables, with every kind of input and the names that break things."""

from dataclasses import replace

import numpy as np
import pandas as pd

from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.cells.convert import tidy
from neuropad.engine.cells.notation import Notation
from neuropad.engine.data import formula
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.network.activation import HIDDEN_ACTIVATIONS, Activation
from neuropad.engine.network.graph import Network
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.problems import network_problem
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import Settings

NAMES = [
    *("R&D", "=1+1", 'it\'s "x"', "two\nlines", "温度", "Größe", "a\\", "<r><t>x</t></r>", "_0"),
    *("'); DROP TABLE data; --", '"""+exit()+"""', "<script>x</script>", "{0}", "neuron9", "§"),
]
TEXTS = [
    "<=50K",
    ">50K",
    "it's",
    '"q"',
    "=A1",
    "Éclair",
    "東京",
    "a*",
    "a.b",
    "x\\y",
    "NA",
    "1",
    "2.5",
]
FORMULAS = [
    *("{a}*{b}", "{a}^2 - {b}", "log({a})", "sqrt({b})/{a}", "{a}^{b}", "tanh(-{a}) + abs({b})"),
    *("exp({a})", "log10({a})^0", "sin(tanh({a})) + cos(tanh({b}))", "tan(tanh({a})) * (1/2)"),
]
TASKS = ("softmax", "lone", "pair", "numbers")
ROWS = 16  # to predict


def case(seed):
    """A project, and new rows for it: gaps, unseen and misspelled categories, extreme values."""
    random = np.random.default_rng(seed)
    a, b, kind, when, target, other = map(str, random.permutation(NAMES)[:6])
    task, texts = TASKS[seed % len(TASKS)], random.permutation(TEXTS).tolist()

    def rows(count, categories):
        hours = pd.to_timedelta(random.integers(0, 900_000, count), unit="h")
        table = pd.DataFrame(
            {
                a: random.normal(1, 2, count).round(3),
                b: random.integers(-3, 4, count).astype(float),
                kind: random.choice(categories, count),
                when: pd.Timestamp("1950-01-01") + hours,
            }
        )
        return table.mask(random.random(table.shape) < 0.1)

    table = rows(420, [*texts[:4], "Yes", "yes", "No"])
    table.loc[:2, kind] = texts[4:7]  # rare
    columns = [
        Column(a, ColumnKind.NUMBER, notation=Notation(missing=("-200",))),
        Column(b, ColumnKind.NUMBER),
        Column(kind, ColumnKind.CATEGORY, notation=Notation(missing=("gone",))),
        Column(when, ColumnKind.DATE),
    ]
    spelled = {"a": formula.spelled_name(a), "b": formula.spelled_name(b)}
    for text in (FORMULAS[(3 * seed + step) % len(FORMULAS)] for step in range(3)):
        columns.append(Column(formula.parse(text.format(**spelled)).text, ColumnKind.FORMULA))
    if task == "numbers":
        table[target], table[other] = random.normal(500, 90, (2, len(table)))
        columns += [Column(name, ColumnKind.NUMBER, Role.TARGET) for name in (other, target)]
    else:
        table[target] = random.choice(texts[-5:] if task == "softmax" else texts[-2:], len(table))
        columns.append(Column(target, ColumnKind.CATEGORY, Role.TARGET))
    settings = Settings(holdout=0.0, scaling=seed % 7 != 6)
    project = Project(data=Dataset.of(tidy(table), columns, settings), settings=settings)

    new = rows(ROWS, [*texts[:7], "Yes", "yes"])
    new.loc[:5, kind] = ["never seen", " NO ", "YES", "Gone", "n/a", " yes"]
    new.loc[:4, a], new.loc[:4, b] = [-200, 0, -2, 3e4, -1e5], [1, 0, 0.5, 0, 1]
    new.loc[:2, when] = pd.to_datetime(["2024-02-29", "2000-01-01", "2100-03-01"])
    while network_problem(wired := _wired(project, task, random)):
        pass
    return replace(wired, cutoff=float(random.uniform(0.2, 0.8))), new


def _wired(project, task, random):
    encoding, network = project.data.encoding, Network()
    for feature in random.permutation(encoding.inputs):
        if random.random() < 0.9:
            network = network.add(Kind.INPUT, feature=feature)
    # Sine only follows a squashed neuron: of a huge sum, no two programs agree on its digits.
    for activation in random.permutation(len(HIDDEN_ACTIVATIONS))[: random.choice([0, 4, 7, 7])]:
        options = {"has_bias": bool(random.random() < 0.8), "muted": bool(random.random() < 0.05)}
        network = network.add(Kind.HIDDEN, HIDDEN_ACTIVATIONS[activation], **options)
    ending = {
        "lone": [Activation.SIGMOID] * 3 + [Activation.THRESHOLD],
        "numbers": [Activation.LINEAR, Activation.LINEAR, Activation.RELU, Activation.TANH],
    }.get(task, [Activation.SOFTMAX])
    for feature in random.permutation(encoding.outputs)[: 1 if task == "lone" else None]:
        network = network.add(Kind.OUTPUT, ending[random.integers(len(ending))], feature=feature)
    bounded = (Activation.TANH, Activation.SIGMOID, Activation.THRESHOLD)
    pairs = [
        (source.id, target.id)
        for source in network.neurons
        for target in network.neurons
        if source.id < target.id
        and not network.refusal(source.id, target.id)
        and (target.activation is not Activation.SINE or source.activation in bounded)
        and random.random() < 0.6
    ]
    wired = project.with_network(network.connect(pairs))
    return wired.with_weights({key: random.normal(0, 0.6) for key in wired.network.parameters})
