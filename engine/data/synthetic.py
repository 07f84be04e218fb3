"""Made-up tables to play with. The last column of each is its target."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.random import Generator

from neuropad.engine.base.arrays import Floats, Ints

USUAL_NOISE = 0.05

Shape = Callable[[int, Generator], tuple[Floats, pd.Series]]
"""Gives noise-free points, shape (rows, inputs), and their named target."""


def _classes(name: str, labels: Sequence[str], codes: Ints) -> pd.Series:
    return pd.Series(np.array(list(labels))[codes], name=name, dtype="str")


def _polar(radius: Floats, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _xor(rows: int, random: Generator) -> tuple[Floats, pd.Series]:
    signs = np.column_stack([np.arange(rows) % 2, np.arange(rows) // 2 % 2])
    points = (2 * signs - 1) * random.uniform(0.15, 2, (rows, 2))
    return points, _classes("signs", ["same", "differ"], signs[:, 0] ^ signs[:, 1])


def _rings(rows: int, random: Generator) -> tuple[Floats, pd.Series]:
    outer = np.arange(rows) % 2
    radius = np.where(outer, random.uniform(1.35, 2, rows), 0.85 * np.sqrt(random.random(rows)))
    points = _polar(radius, random.uniform(0, 2 * np.pi, rows))
    return points, _classes("ring", ["inner", "edge"], outer)


def _blobs(rows: int, random: Generator) -> tuple[Floats, pd.Series]:
    blob = np.arange(rows) % 3
    centres = _polar(np.full(rows, 1.2), np.pi / 2 + blob * 2 * np.pi / 3)
    return centres + random.normal(0, 0.35, (rows, 2)), _classes("blob", "ABC", blob)


def _moons(rows: int, random: Generator) -> tuple[Floats, pd.Series]:
    lower = np.arange(rows) % 2
    arc = _polar(np.full(rows, 1.3), random.uniform(0, np.pi, rows)) - [0.65, 0.3]
    return arc * (1 - 2 * lower)[:, None], _classes("moon", ["upper", "lower"], lower)


def _spirals(rows: int, random: Generator) -> tuple[Floats, pd.Series]:
    arm = np.arange(rows) % 2
    along = np.sqrt(np.linspace(0.01, 1, rows))
    return _polar(2 * along, np.pi * (3.5 * along + arm)), _classes("arm", "AB", arm)


def _checkerboard(rows: int, random: Generator) -> tuple[Floats, pd.Series]:
    points = random.uniform(-2, 2, (rows, 2))
    odd = np.floor(points).sum(axis=1).astype(np.int64) % 2
    return points, _classes("square", ["dark", "light"], odd)


def _clusters(rows: int, random: Generator) -> tuple[Floats, pd.Series]:
    centres = np.array([[0, 0, 0], [1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) * 1.2
    cluster = np.arange(rows) % 5
    return centres[cluster] + random.normal(0, 0.3, (rows, 3)), _classes(
        "cluster", "ABCDE", cluster
    )


def _curve(rows: int, random: Generator) -> tuple[Floats, pd.Series]:
    x = random.uniform(-3, 3, rows)
    return x[:, None], pd.Series(np.sin(2 * x) + 0.4 * x, name="y")


def _saddle(rows: int, random: Generator) -> tuple[Floats, pd.Series]:
    points = random.uniform(-1.3, 1.3, (rows, 2))
    return points, pd.Series(points[:, 0] ** 4 - points[:, 1] ** 2, name="z")


SHAPES: Mapping[str, Shape] = {
    "xor": _xor,
    "rings": _rings,
    "blobs": _blobs,
    "moons": _moons,
    "spiral": _spirals,
    "checkerboard": _checkerboard,
    "clusters": _clusters,
    "curve": _curve,
    "saddle": _saddle,
}


def sample(shape: str, rows: int = 360, noise: float = USUAL_NOISE, seed: int = 0) -> pd.DataFrame:
    """`noise` is the spread added to a number target, or else to the points."""
    random = np.random.default_rng(seed)
    points, target = SHAPES[shape](rows, random)
    if target.dtype.kind == "f":
        target = target + random.normal(0, noise, rows)
    else:
        points = points + random.normal(0, noise, points.shape)
    table = pd.DataFrame(points, columns=list("xyz"[: points.shape[1]]))
    return table.join(target).round(4)
