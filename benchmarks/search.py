"""The search's processor time beside CatBoost's, and what 16 hidden neurons cost its winner.

Run it as `python benchmarks/search.py [TABLE ...]`. It uses the tables of accuracy.py. Both
learn from the same four fifths of a table, and the scores are R² or AUC on the rest.
"""

import sys
import time

import numpy as np
import pandas as pd
from accuracy import TASKS, catboost

import neuropad
from neuropad.engine.training.warm_up import warm_up


def main() -> None:
    warm_up()
    print(
        "| Table | CatBoost | Search | Hidden neurons | Score | Change at 16 |\n" + "|---" * 6 + "|"
    )
    ratios = []
    for task in (each for each in TASKS if each.name in sys.argv[1:] or not sys.argv[1:]):
        table = pd.concat(next(task.folds()), ignore_index=True)
        began = time.process_time()
        model = neuropad.train(table, task.target, task=task.kind, split="random", auto=True)
        ours, is_test = time.process_time() - began, model.project.data.is_test
        began = time.process_time()
        catboost(task, table[~is_test], table[is_test])
        theirs, sizes = time.process_time() - began, model.simplifications([16])
        ratios.append(ours / theirs)
        scores = f"{sizes.index[0]} | {sizes.score.iloc[0]:.3f} | {sizes.change.iloc[-1]:+.3f}"
        print(f"| {task.name} | {theirs:.1f} s | {ours:.1f} s | {scores} |", flush=True)
    mean = np.exp(np.log(ratios).mean())
    print(f"\nThe search takes {mean:.2f} of CatBoost's time, as a geometric mean.")


if __name__ == "__main__":
    main()
