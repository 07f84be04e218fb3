"""Projects of every shape that a surface must fit, and what `predict` says on their slices."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from neuropad.engine.api.model import Model
from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import Settings
from support.projects import after

KINDS = {"f": ColumnKind.NUMBER, "i": ColumnKind.NUMBER, "M": ColumnKind.DATE}


def drawn_on(table, targets, hidden=(4,), skip=False, derived=()):
    """Every column is used, whatever Neuropad would have suggested."""
    columns = [
        Column(
            name,
            KINDS.get(table[name].dtype.kind, ColumnKind.CATEGORY),
            Role.TARGET if name in targets else Role.INPUT,
        )
        for name in table
    ] + [Column(text, ColumnKind.FORMULA) for text in derived]
    settings = Settings(optimizer="adam", rate=0.05, decay=0.0, validation=0.0)
    data = Dataset.of(table, columns, settings, "table.csv")
    return Project(data=data, settings=settings).built(hidden, skip=skip)


def _table(rows=200):
    """Columns of unlike ranges, and targets with no symmetry, so that swapped axes show."""
    random = np.random.default_rng(0)
    a, b, c, d = random.uniform(-1, 1, (4, rows))
    kind = random.integers(3, size=rows)
    score = 1.5 * a - b + 0.6 * c + 0.3 * kind
    return pd.DataFrame(
        {
            "noise": d,
            "a": 50 + 10 * a,
            "b": 0.01 * b,
            "c": c - 3,
            "kind": pd.Series(np.array(["<=50K", "R&D", "z"])[kind], dtype="str"),
            "day": pd.Timestamp("2021-01-01") + pd.to_timedelta((c * 150).round() + 150, "D"),
            "size": 1000 + 100 * score,
            "cost": b - 0.3 * a,
            "pair": pd.Series(np.where(score > 0.5, "yes", "no"), dtype="str"),
            "trio": pd.Series(
                np.array(["l", "m", "h"])[np.digitize(score, [-0.3, 0.9])], dtype="str"
            ),
            "ten": pd.Series(
                np.digitize(score, np.linspace(-1.2, 1.8, 9)).astype(str), dtype="str"
            ),
        }
    )


CASES = {  # inputs, targets, the rest
    "one input": ("a", "size", {}),
    "one input, classes": ("a", "pair", {}),
    "two inputs": ("a b", "pair", {}),
    "ten classes": ("a b", "ten", {}),
    "heat map": ("a b", "size", {}),
    "several targets": ("a b", "size cost", {}),
    "three inputs": ("a b c", "trio", {}),
    "many inputs": ("noise a b c kind", "trio", {}),
    "category input": ("kind a", "pair", {}),
    "date input": ("day a", "size", {}),
    "derived input": ("a b", "pair", {"derived": ["a * b"]}),
    "skip links": ("a b", "trio", {"skip": True, "hidden": (3, 2)}),
    "no hidden layer": ("a b", "pair", {"hidden": ()}),
}


@cache
def case(name):
    inputs, targets, more = CASES[name]
    project = after(drawn_on(_table()[f"{inputs} {targets}".split()], targets.split(), **more), 30)
    return replace(project, cutoff=0.7) if name == "two inputs" else project


def clouds(classes, rows=400, seed=0):
    """Overlapping classes in six columns, or with no classes a number."""
    random = np.random.default_rng(seed)
    kinds = np.arange(rows) % max(classes, 1)
    cells = 1.3 * np.random.default_rng(0).normal(size=(max(classes, 1), 6))[kinds]
    table = pd.DataFrame(cells + random.normal(size=(rows, 6)), columns=list("abcdef"))
    number = 50 + 10 * np.sin(table["a"]) + 4 * table["b"] * table["c"]
    return table.assign(answer=pd.Series([f"k{k:02}" for k in kinds]) if classes else number)


@cache
def wide(classes, hidden=(8, 6), skip=False, epochs=25):
    project = drawn_on(clouds(classes), ["answer"], hidden, skip)
    return after(project, epochs) if epochs else project


def rows_at(project, cut, places):
    """Built from the axes' names alone, as a user would read them off the plot."""
    cells = {}
    for axis, along in zip(cut.axes, np.transpose(places), strict=True):
        if axis.names:
            cells[axis.name] = np.array(axis.names)[np.rint(along).astype(int).clip(0, 2)]
        elif project.data.table[axis.name].dtype.kind == "M":
            cells[axis.name] = pd.to_datetime(along, unit="D").round("s")
        else:
            cells[axis.name] = along
    return pd.DataFrame(cells | {each.name: cell for each, cell in cut.held})


def predicted(project, cut, places):
    """Shape (places, classes or targets)."""
    model, rows = Model(project), rows_at(project, cut, places)
    if project.data.encoding.classes:
        return model.probabilities(rows).to_numpy()
    return model.predict(rows).reshape(len(rows), -1)
