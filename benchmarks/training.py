"""Training speed beside JAX, FANN, scikit-learn and R's nnet, one thread each.

    python benchmarks/training.py [SECTION ...]

Needs `pip install -e ".[benchmark]"`, and Debian's libfann-dev and r-cran-nnet. A peer that is
missing, or cannot do a job, gets a dash. Each ratio is above 1 where Neuropad is ahead.
"""

import os

# The libraries read these settings as they load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", JAX_PLATFORMS="cpu")
os.environ["XLA_FLAGS"] = (
    "--xla_cpu_multi_thread_eigen=false "
    # Lets XLA make a whole loop one native function, which is up to three times as fast.
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=100000000"
)
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import argparse
import tracemalloc
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import median

import numpy as np
import pandas as pd
import training_peers as peers
from threadpoolctl import threadpool_info
from training_peers import Contestant, seconds
from training_workloads import MAIN, OTHERS, SMALL_TABLES, TABLE, WIDE, Workload, two_spirals

import neuropad
from neuropad.engine.kernels import cache, evaluate
from neuropad.engine.project.train import prepare
from neuropad.engine.training.warm_up import warm_up

PEERS = {"JAX": peers.jax, "FANN": peers.fann, "scikit-learn": peers.scikit_learn}
ROUNDS = 3
TURN = 0.3  # seconds; Neuropad's is longer, because each turn includes reading the table
OWN_TURN = 1.0


def show(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def quickest(job: Callable[..., object], *arguments: object) -> float:
    return min(seconds(job, *arguments) for _ in range(ROUNDS))


def peak_megabytes(job: Callable[..., object], *arguments: object) -> float:
    tracemalloc.start()
    job(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def epochs_to_fill(contestant: Contestant, turn: float) -> int:
    """So many that the epochs alone, without any set-up, take about `turn` seconds."""
    epochs, first = 4, contestant(1)
    if first > turn:
        return 1
    while (more := contestant(epochs) - first) < turn / 4:
        epochs *= 4
    return max(1, round((epochs - 1) * turn / more))


def race(work: Workload) -> Mapping[str, float]:
    """Rows a second: each contestant's best turn, with the turns interleaved."""
    field: dict[str, Contestant] = {"Neuropad": lambda epochs: seconds(work.train, epochs)}
    field |= {name: entered for name, peer in PEERS.items() if (entered := peer(work))}
    epochs = {
        name: epochs_to_fill(contestant, OWN_TURN if name == "Neuropad" else TURN)
        for name, contestant in field.items()
    }
    turns = [{name: run(epochs[name]) for name, run in field.items()} for _ in range(ROUNDS)]
    return {name: work.rows * epochs[name] / min(turn[name] for turn in turns) for name in field}


def show_races(title: str, workloads: Sequence[Workload]) -> dict[Workload, float]:
    own: dict[Workload, float] = {}

    def line(work: Workload) -> list[str]:
        speeds = dict(race(work))
        own[work] = ours = speeds.pop("Neuropad")
        ratios = [f"{ours / speeds[name]:.1f}x" if name in speeds else "–" for name in PEERS]
        least = f"**{ours / max(speeds.values()):.2f}x**" if speeds else "–"
        return [work.label, f"{ours / 1e6:.3g}", *ratios, least]

    heads = ["Workload", "Million rows a second", *PEERS, "Fastest peer"]
    show(title, heads, map(line, workloads))
    return own


def speed() -> None:
    own = show_races("Rows a second, as a multiple of each peer's", MAIN)
    square = np.ones((1024, 1024), np.float32)
    peak = 2 * 1024**3 / min(seconds(np.dot, square, square) for _ in range(10))
    reached = own[WIDE] * WIDE.operations
    blas = next(each for each in threadpool_info() if each["user_api"] == "blas")
    print(
        f"\nwide runs at {reached / 1e9:.0f} GFLOP/s: {reached / peak:.0%} of the float32 peak of "
        f"NumPy's BLAS ({blas['internal_api']}, {blas.get('architecture', 'own')} kernels)."
    )


def general() -> None:
    show_races("Other sizes, batches and wirings", OTHERS)


def lbfgs() -> None:
    """Each minimises summed loss plus decay, as nnet does. nnet's method is full BFGS."""
    iterations, decay = 300, 0.01

    def line(work: Workload) -> list[str]:
        def train() -> neuropad.Model:
            return neuropad.train(
                work.table,
                target="y",
                task="classification" if work.has_classes else "regression",
                hidden=work.sizes[1],
                activation="sigmoid",
                optimizer="lbfgs",
                reduction="sum",
                decay=decay,
                decay_biases=True,
                epochs=iterations,
                holdout=0,
            )

        ours, model = quickest(train), train()
        objective = model.history["training loss"].iloc[-1]
        objective += decay * (model.weights["weight"] ** 2).sum()
        rival = peers.scikit_learn_model(work, iterations, alpha=decay * (1 + work.has_classes))
        theirs = quickest(rival.fit, work.inputs, work.target) * iterations / rival.n_iter_
        r = peers.nnet(work, iterations, decay)
        against_r = [f"{r[0] / ours:.1f}x", f"{objective:.4g} / {r[1]:.4g}"] if r else ["–", "–"]
        shape = f"{work.name}: {'-'.join(map(str, work.sizes))}, {work.rows:,} rows"
        return [shape, f"{ours * 1e3:.0f}", f"{theirs / ours:.1f}x", *against_r]

    heads = ["Workload", "Milliseconds", "scikit-learn", "R nnet", "Objective: Neuropad / nnet"]
    show(f"{iterations} iterations of L-BFGS", heads, map(line, SMALL_TABLES))


def spirals() -> None:
    table, epochs = two_spirals(), 3_000
    work = Workload("spirals", (2, 16, 16, 2), "tanh", len(table), len(table), "adam", rate=0.01)
    points = table[["x", "y"]]
    points = ((points - points.mean()) / points.std()).to_numpy()

    def ours(seed: int) -> bool:
        model = neuropad.train(
            table, "arm", hidden=[16, 16], activation="tanh", optimizer="adam", rate=work.rate,
            batch=0, epochs=epochs, decay=0, holdout=0, seed=seed,
        )  # fmt: skip
        return bool((model.predict(table) == table["arm"]).all())

    def theirs(seed: int) -> bool:
        model = peers.scikit_learn_model(work, epochs, random_state=seed)
        return bool(model.fit(points, table["arm"]).score(points, table["arm"]) == 1)

    results: dict[Callable[[int], bool], list[bool]] = {ours: [], theirs: []}
    times = [
        [seconds(lambda s=seed, f=solve: results[f].append(f(s))) for solve in results]
        for seed in range(10)
    ]
    own, other = map(median, zip(*times, strict=True))
    show(
        f"Two spirals: 2-16-16-1 tanh, Adam at {work.rate}, full batch, {epochs:,} epochs",
        ["Seeds solved, of 10", "by scikit-learn", "Milliseconds a seed", "scikit-learn"],
        [
            [
                *(str(sum(each)) for each in results.values()),
                f"{own * 1e3:.0f}",
                f"{other / own:.1f}x",
            ]
        ],
    )


def rewiring() -> None:
    project = TABLE.train(1).project
    network, row = project.network, np.zeros((1, len(project.network.inputs)))

    def rewire(cut: tuple[int, int]) -> None:
        changed = network.remove(connections=[cut])
        evaluate.outputs(changed, project.weights[changed.origins(network)], row)

    compiles: list[str] = []
    cache.when_missing.append(compiles.append)
    took = median(seconds(rewire, cut) for cut in network.connections[::30])
    show(
        "Rewiring: cut a connection, carry the weights over and predict",
        ["Connections", "Milliseconds", "Compilations"],
        [[f"{len(network.connections):,}", f"{took * 1e3:.1f}", str(len(compiles))]],
    )


def prediction() -> None:
    def line(work: Workload) -> list[str]:
        # Rows like those that it learned from, which call for no warning.
        rows = np.random.default_rng(0).integers(work.rows, size=1_000_000)
        model, table = work.train(1), pd.DataFrame(work.inputs[rows]).add_prefix("x")
        rival = peers.scikit_learn_model(work, 1).fit(work.table.drop(columns="y"), work.target)
        ours, theirs = (quickest(each.predict, table) for each in (model, rival))
        memory = [f"{peak_megabytes(each.predict, table):.0f}" for each in (model, rival)]
        return [work.label.split(",")[0], f"{ours * 1e3:.0f}", f"{theirs / ours:.1f}x", *memory]

    heads = ["Network", "Milliseconds", "scikit-learn", "Peak MB", "scikit-learn's"]
    show("Predicting a million rows", heads, map(line, MAIN))


def growth() -> None:
    def costs(work: Workload) -> tuple[float, float]:
        return quickest(work.train, 20), peak_megabytes(work.train, 1)

    usual = costs(TABLE)
    larger = {
        "10x the rows": replace(TABLE, rows=10 * TABLE.rows),
        "10x the connections": replace(TABLE, sizes=(30, 128, 88, 1)),
    }
    show(
        "The table workload made larger, as a multiple of its usual cost",
        ["Change", "Time", "Peak memory"],
        (
            [name, *(f"{a / b:.1f}x" for a, b in zip(costs(work), usual, strict=True))]
            for name, work in larger.items()
        ),
    )

    one_row = replace(MAIN[0], rows=10).train(0).project.with_settings(epochs=1_000_000_000)
    trainer = prepare(one_row)

    def line(epochs: int) -> list[str]:
        trainer.advance(epochs - trainer.epoch)
        history = trainer.run.history
        size = sum(getattr(each, "nbytes", 0) for each in vars(history).values())
        counts = (trainer.epoch, len(history.epochs), len(history.checkpoints), size // 1000)
        return [f"{count:,}" for count in counts]

    heads = ["Epochs", "Points", "Checkpoints", "kB"]
    show("The history of a long run", heads, map(line, (1_000, 100_000, 10_000_000)))


SECTIONS = {
    each.__name__: each for each in (speed, general, lbfgs, spirals, rewiring, prediction, growth)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Training speed beside its peers, as Markdown.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    chosen = parser.parse_args().sections or list(SECTIONS)
    if not SECTIONS.keys() >= set(chosen):
        parser.error(f"the sections are {', '.join(SECTIONS)}")
    warm_up()
    MAIN[0].train(1)
    for name in chosen:
        SECTIONS[name]()
