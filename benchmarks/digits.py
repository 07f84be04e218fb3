"""The default network on pictures, and how many drawn digits the pad reads right.

Fashion-MNIST comes from Debian's `dataset-fashion-mnist`, and is skipped without it.
"""

import gzip
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import neuropad
from neuropad.engine.explain.pad import pad_answer
from neuropad.engine.project.builtin import example_table
from neuropad.engine.training.warm_up import warm_up

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.handwriting import drawings

FASHION = Path("/usr/share/datasets/fashion-mnist")


def fashion(part):
    def read(name, offset):
        data = gzip.decompress((FASHION / f"{part}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(data, np.uint8, offset=offset)

    pixels = pd.DataFrame(read("images-idx3", 16).reshape(-1, 784)).add_prefix("pixel")
    return pixels.assign(label=read("labels-idx1", 8))


def timed(table, target, **settings):
    start = time.process_time()
    return neuropad.train(table, target, **settings), time.process_time() - start


def main():
    warm_up()
    found = []
    for seed in range(5):
        model, seconds = timed(example_table("digits"), "digit", seed=seed)
        read = [pad_answer(model.project, s).likeliest[0][0] == d for d, s in drawings(10, seed)]
        found.append((model.scores()["score"], seconds, np.mean(read)))
    print("8 x 8 digits: {:.1%} in {:.1f} s; drawn digits: {:.1%}".format(*np.mean(found, axis=0)))
    if FASHION.exists():
        (model, seconds), test = timed(fashion("train"), "label"), fashion("t10k")
        right = np.asarray(model.predict(test)).astype(int) == test.label
        print(f"Fashion-MNIST: {right.mean():.1%} in {seconds:.1f} s")


if __name__ == "__main__":
    main()
