"""Large networks beside JAX when both may use every core, by the clock.

Needs `pip install -e ".[benchmark]"` and a quiet machine. Fashion-MNIST is from Debian's
dataset-fashion-mnist. Each ratio is above 1 where Neuropad is ahead.
"""

import gzip
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import training_peers as peers
from training_workloads import WIDE, Workload

import neuropad
from neuropad.engine.base.parallel import cores
from neuropad.engine.project.train import prepare
from neuropad.engine.training.warm_up import warm_up

FASHION = Path("/usr/share/datasets/fashion-mnist")
ROUNDS = 7
LARGE = (
    Workload("Fashion-MNIST's shape", (784, 128, 10), "relu", 59_904, 128, "adam", rate=0.001),
    Workload("small batch", (784, 128, 10), "relu", 25_600, 32, "adam", rate=0.001),
    Workload("large batch", (784, 256, 10), "relu", 25_600, 512, "adam", rate=0.001),
    Workload("two layers", (784, 512, 512, 10), "relu", 10_240, 128, "adam", rate=0.0003),
    Workload("very wide", (200, 400, 400, 1), "relu", 20_480, 256, "adam", rate=0.0003),
    Workload("many inputs", (1_500, 64, 1), "tanh", 20_480, 64, "momentum", rate=0.001),
    WIDE,
)


def clocked(job: Callable[..., object], *arguments: object) -> float:
    began = perf_counter()
    job(*arguments)
    return perf_counter() - began


def epochs(model: neuropad.Model, rival: peers.Contestant) -> tuple[float, float]:
    """The quickest epoch of each, taking turns."""
    trainer = prepare(model.project.with_settings(epochs=1_000_000))
    turns = [(clocked(trainer.advance, 2) / 2, rival(2) / 2) for _ in range(ROUNDS)]
    ours, theirs = np.min(turns, axis=0)
    return ours, theirs


def dense() -> None:
    square = np.ones((2048, 2048), np.float32)
    peak = 2 * 2048**3 / min(clocked(np.dot, square, square) for _ in range(10))
    print(f"\nNumPy's BLAS peaks at {peak / 1e9:.0f} GFLOP/s in float32 on {cores()} cores.\n")
    print("| Workload | Seconds an epoch | Share of the peak | JAX |\n|---|---|---|---|")
    for work in LARGE:
        rival = peers.jax(work, clocked)
        assert rival, "JAX is not installed"
        ours, theirs = epochs(work.train(0), rival)
        share = work.rows * work.operations / ours / peak
        print(f"| {work.label} | {ours:.3f} | {share:.0%} | {theirs / ours:.2f}x |", flush=True)


def fashion() -> None:
    def numbers(name: str, header: int) -> np.ndarray:
        return np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), np.uint8, -1, header)

    pixels = numbers("train-images-idx3-ubyte.gz", 16).reshape(-1, 784)
    labels = numbers("train-labels-idx1-ubyte.gz", 8)
    table = pd.DataFrame(pixels).add_prefix("pixel").assign(label=labels)

    def start(rows: int, **shape: object) -> neuropad.Model:
        settings = {"optimizer": "adam", "rate": 0.001, "batch": 128, "decay": 0, "holdout": 0}
        return neuropad.train(table[:rows], "label", epochs=0, **settings, **shape)

    print(f"\n| Fashion-MNIST's {pixels.nbytes / 1e6:.0f} MB, to the first epoch | Seconds | MB |")
    print("|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "fashion.csv", index=False)
        ways = {
            "a DataFrame": partial(start, len(table), hidden=[128]),
            "a DataFrame, with the defaults": partial(neuropad.train, table, "label", epochs=0),
            "an array": partial(neuropad.train, pixels, labels, epochs=0),
            "a CSV file": partial(neuropad.train, path, "label", epochs=0),
        }
        for name, way in ways.items():
            wait = min(clocked(way) for _ in range(3))
            tracemalloc.start()
            way()
            print(f"| {name} | {wait:.2f} | {tracemalloc.get_traced_memory()[1] / 1e6:.0f} |")
            tracemalloc.stop()
    rows = 12_800
    rival = peers.jax_convolution(pixels[:rows] / 255, labels[:rows], clocked)
    ours, theirs = epochs(start(rows, filters=[8], hidden=[32]), rival)
    print(
        f"\nWith filters=[8], hidden=[32], an epoch of {rows:,} rows takes {ours:.3f} s: "
        f"{theirs / ours:.2f}x the speed of JAX's convolution."
    )


if __name__ == "__main__":
    warm_up()
    dense()
    if FASHION.exists():
        fashion()
