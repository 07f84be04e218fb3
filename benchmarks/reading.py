"""Time and memory for reading a table, beside plain `pandas.read_csv`.

python benchmarks/reading.py [ROWS]
python benchmarks/reading.py shapes     short numbers, in long and in wide tables
"""

import gc
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import neuropad

REPEATS = 3


def tables(rows: int) -> dict[str, tuple[pd.DataFrame, dict[str, Any]]]:
    """Each table, and the marks that it is saved with. Only pandas is told about those."""
    random = np.random.default_rng(0)
    numbers = pd.DataFrame(random.normal(size=(rows, 8)).round(4)).add_prefix("x")
    start = np.datetime64("2020-01-01T00:00:00")
    mixed = numbers.iloc[:, :5].assign(
        count=random.integers(1000, size=rows),
        age=np.where(random.random(rows) < 0.1, np.nan, random.integers(18, 90, size=rows)),
        city=random.choice(["Lyon", "New York", "Zürich", "Lagos", "Paris, TX"], rows),
        day=start + random.integers(1500, size=rows).astype("timedelta64[D]"),
        label=random.choice(["good", "bad"], rows),
    )
    words = (numbers * 3).round().astype(int).map("level {}".format)
    unique = mixed.assign(
        key=[f"C{number:08}" for number in range(rows)],
        day=start + np.arange(rows).astype("timedelta64[m]"),
    )
    return {
        "numbers": (numbers, {}),
        "the same, Windows line ends": (numbers, {"lineterminator": "\r\n"}),
        "numbers, text and dates": (mixed, {}),
        "the same, decimal commas": (mixed, {"sep": ";", "decimal": ","}),
        "only categories": (words, {}),
        "a key and a time per row": (unique, {}),
    }


def shapes() -> dict[str, tuple[pd.DataFrame, dict[str, Any]]]:
    random = np.random.default_rng(0)
    cells = {
        "1,000,000 × 7 short decimals": random.uniform(0, 10, (1_000_000, 7)).round(1),
        "1,000 × 2,000 decimals": random.normal(size=(1_000, 2_000)).round(3),
        "5,000 × 2,000 decimals": random.normal(size=(5_000, 2_000)).round(3),
        "12,000 × 784 bytes": random.integers(256, size=(12_000, 784)),
    }
    return {name: (pd.DataFrame(each).add_prefix("x"), {}) for name, each in cells.items()}


def seconds(read: Callable[[], object]) -> float:
    gc.collect()
    start = time.process_time()
    read()
    return time.process_time() - start


def peak_bytes(read: Callable[[], object]) -> int:
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main(wanted: str = "1000000") -> None:
    pd.set_option("mode.string_storage", "python")  # tracemalloc cannot see Arrow's memory
    title = "Rows × columns" if wanted == "shapes" else f"{int(wanted):,} rows"
    chosen = shapes() if wanted == "shapes" else tables(int(wanted))
    print(f"{title:32}{'Neuropad':>8}{'pandas':>9}{'time':>8}{'memory':>8}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, (table, marks) in chosen.items():
            table.to_csv(path, index=False, **marks)
            marks.pop("lineterminator", None)
            readers = (partial(neuropad.read_table, path), partial(pd.read_csv, path, **marks))
            ours, theirs = np.min([list(map(seconds, readers)) for _ in range(REPEATS)], axis=0)
            memory = peak_bytes(readers[0]) / peak_bytes(readers[1])
            print(f"{name:32}{ours:6.2f} s{theirs:7.2f} s{ours / theirs:7.2f}×{memory:7.2f}×")


if __name__ == "__main__":
    main(*sys.argv[1:])
