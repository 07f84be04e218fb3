"""What a filter layer gains on 12,000 rows of Fashion-MNIST, with the default settings.

It needs Debian's `dataset-fashion-mnist`.
"""

import numpy as np
from digits import fashion, timed

from neuropad.engine.network.ties import free_count
from neuropad.engine.training.warm_up import warm_up

ROWS, SEEDS = 12_000, 5
SHAPES = ({"hidden": [32]}, {"filters": [8], "hidden": [32]})


def main():
    warm_up()
    table, later, accuracies = fashion("train")[:ROWS], fashion("t10k"), []
    print("| Network | Numbers to learn | Its test rows | The 10,000 test pictures | Seconds |")
    for shape in SHAPES:
        runs = [timed(table, "label", seed=seed, **shape) for seed in range(SEEDS)]
        found = [(m.scores()["score"], np.mean(m.predict(later) == later.label)) for m, _ in runs]
        accuracies.append(np.array(found))
        (own, unseen), seconds = np.mean(found, axis=0), np.mean([each for _, each in runs])
        count = free_count(runs[0][0].project.network)
        print(f"| {shape} | {count:,} | {own:.1%} | {unseen:.1%} | {seconds:.1f} |", flush=True)
    gains = 100 * (accuracies[1] - accuracies[0])
    for name, each in zip(("its test rows", "the test pictures"), gains.T, strict=True):
        print(f"Gain on {name}: {each.mean():.1f} points ({each.min():.1f} to {each.max():.1f})")


if __name__ == "__main__":
    main()
