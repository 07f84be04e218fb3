"""The jobs that the training benchmark gives to Neuropad and to its peers alike."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import neuropad
from neuropad.engine.base.arrays import Flags, Floats

DENSITY = 0.1  # of a sparse network


@dataclass(frozen=True)
class Workload:
    name: str
    sizes: tuple[int, ...]  # one output is a number; several are classes
    activation: str
    rows: int
    batch: int
    optimizer: str
    wiring: str = "layers"  # or "sparse", or "cascade": each layer is fed by all before it
    rate: float = 0.003

    @property
    def label(self) -> str:
        shape = "-".join(map(str, self.sizes))
        if self.wiring == "cascade":
            shape = f"{self.sizes[0]} inputs, {len(self.sizes) - 2} hidden"
        return f"{self.name}: {shape} {self.activation}, batch {self.batch:,}, {self.optimizer}"

    @property
    def has_classes(self) -> bool:
        return self.sizes[-1] > 1

    @cached_property
    def inputs(self) -> Floats:
        return np.random.default_rng(0).normal(size=(self.rows, self.sizes[0]))

    @cached_property
    def target(self) -> NDArray[np.generic]:
        """A smooth function of the inputs, with noise that keeps the gradients from vanishing."""
        random, inputs = np.random.default_rng(1), self.sizes[0]
        mixed = np.sin(2 * self.inputs @ random.normal(size=(inputs, self.sizes[-1])) / inputs**0.5)
        mixed += 0.2 * random.normal(size=mixed.shape)
        return np.asarray(mixed.argmax(axis=1) if self.has_classes else mixed[:, 0] / mixed.std())

    @cached_property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.inputs).add_prefix("x").assign(y=self.target)

    @cached_property
    def masks(self) -> list[Flags]:
        """For each layer, which of its possible (source, neuron) connections exist."""
        if self.wiring == "cascade":
            fans = np.cumsum(self.sizes)
            return [np.ones(shape, bool) for shape in zip(fans, self.sizes[1:], strict=False)]
        masks = [np.ones(shape, bool) for shape in pairwise(self.sizes)]
        if self.wiring == "sparse":
            random = np.random.default_rng(2)
            for mask in masks[:-1]:  # the output keeps all of its sources, so none is a stray
                mask &= random.random(mask.shape) < DENSITY
        return masks

    @property
    def connections(self) -> int:
        return sum(int(mask.sum()) for mask in self.masks)

    @property
    def operations(self) -> int:
        """Floating-point operations for one row: forward, the gradient, and back to the hidden."""
        return 6 * self.connections - 2 * int(self.masks[0].sum())

    @cached_property
    def drawing(self) -> neuropad.Drawing:
        drawing = neuropad.Drawing()
        sources = [drawing.input(f"x{k}") for k in range(self.sizes[0])]
        for mask in self.masks:
            last = mask is self.masks[-1]
            layer = [
                drawing.output("y") if last else drawing.hidden(self.activation) for _ in mask.T
            ]
            for source, neuron in zip(*np.nonzero(mask), strict=True):
                drawing.connect(sources[source], layer[neuron])
            sources = sources + layer if self.wiring == "cascade" else layer
        return drawing

    def train(self, epochs: int, decay: float = 0, seed: int = 0) -> neuropad.Model:
        """Through the public API, with shuffling and the loss history on."""
        layered = self.wiring == "layers"
        return neuropad.train(
            self.table,
            target="y",
            task="classification" if self.has_classes else "regression",
            network=None if layered else self.drawing,
            hidden=self.sizes[1:-1] if layered else None,
            activation=self.activation if layered else None,
            optimizer=self.optimizer,
            rate=self.rate,
            batch=self.batch,
            epochs=epochs,
            decay=decay,
            holdout=0,
            seed=seed,
        )


TABLE = Workload("table", (30, 32, 16, 1), "relu", 20_000, 32, "adam")
WIDE = Workload("wide", (64, 128, 64, 1), "relu", 20_480, 256, "adam")
MAIN = (
    Workload("tiny", (2, 4, 2, 1), "tanh", 250, 10, "sgd"),
    Workload("spiral", (2, 8, 8, 8, 1), "tanh", 250, 10, "sgd"),
    TABLE,
    WIDE,
)
OTHERS = (
    Workload("odd sizes", (7, 13, 5, 1), "sigmoid", 1_000, 20, "momentum"),
    Workload("plain descent", (13, 21, 1), "relu", 5_000, 50, "sgd"),
    Workload("middling", (20, 50, 50, 1), "tanh", 10_000, 100, "adam"),
    Workload("very wide", (200, 400, 400, 1), "relu", 4_096, 256, "adam", rate=0.0003),
    Workload("tiny, one row", (2, 4, 2, 1), "tanh", 250, 1, "sgd"),
    Workload("table, one row", (30, 32, 16, 1), "relu", 20_000, 1, "sgd"),
    Workload("full batch", (30, 32, 16, 1), "relu", 20_000, 20_000, "adam"),
    Workload("softmax", (30, 32, 16, 10), "relu", 20_000, 32, "adam"),
    Workload("cascade", (10, *[1] * 20, 1), "tanh", 2_048, 32, "adam", "cascade"),
    Workload("10% sparse", (64, 128, 64, 1), "relu", 20_480, 32, "adam", "sparse"),
)
SMALL_TABLES = (
    Workload("Iris-sized", (4, 16, 3), "sigmoid", 150, 150, "lbfgs"),
    Workload("concrete-sized", (8, 16, 1), "sigmoid", 1_000, 1_000, "lbfgs"),
    Workload("credit-sized", (60, 16, 1), "sigmoid", 1_000, 1_000, "lbfgs"),
)


def two_spirals() -> pd.DataFrame:
    """Lang and Witbrock's 194 points."""
    step = np.arange(97)
    angle, radius = step * np.pi / 16, 6.5 * (104 - step) / 104
    arm = pd.DataFrame({"x": radius * np.sin(angle), "y": radius * np.cos(angle)})
    return pd.concat([arm.assign(arm="a"), (-arm).assign(arm="b")], ignore_index=True)
