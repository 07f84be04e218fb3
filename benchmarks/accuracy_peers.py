"""Accuracy or R² on real tables with no tuning, beside scikit-learn and R's nnet.

Run it as `python benchmarks/accuracy_peers.py [--others] [--seeds N] [--shuffle] [TABLE ...]`.
The tables are read from ../shared/data. A row's fold is its number modulo 5, unless the rows are
shuffled; large tables are scored on fold 0 only.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets, ensemble, linear_model, neural_network
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import accuracy_score, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import neuropad
from neuropad.engine.training.warm_up import warm_up

FOLDER = Path(__file__).parents[2] / "shared" / "data"
FOLDS, LARGE = 5, 5_000
NNET = """
files <- commandArgs(TRUE); set.seed(as.integer(files[5]))
x <- as.matrix(read.csv(files[1])); y <- as.matrix(read.csv(files[2])); classes <- ncol(y) > 1
if (ncol(y) == 2) y <- y[, 2, drop = FALSE]
took <- system.time(model <- nnet::nnet(x, y, size = 10, decay = 0.1, MaxNWts = 1e5,
    linout = !classes, entropy = classes && ncol(y) == 1, softmax = ncol(y) > 1, trace = FALSE))
answers <- predict(model, as.matrix(read.csv(files[3])))
if (classes && ncol(y) == 1) answers <- cbind(1 - answers, answers)
write.csv(answers, files[4], row.names = FALSE); cat(took[["elapsed"]])
"""


@dataclass(frozen=True)
class Task:
    source: str | Callable[..., Any]  # a file, or one of scikit-learn's loaders
    target: str | int
    classes: bool = False
    unread: tuple[
        str, ...
    ] = ()  # by the peers; Neuropad has to see for itself that they are no use

    def load(self) -> tuple[pd.DataFrame, str]:
        if isinstance(self.source, str):
            table = neuropad.read_table(FOLDER / self.source)
        else:
            table = self.source(as_frame=True).frame
        return table, self.target if isinstance(self.target, str) else table.columns[self.target]


TASKS = {
    "iris": Task("iris.data", 4, True),
    "penguins": Task("penguins.csv", "species", True),
    "titanic": Task(
        "titanic_train.csv", "Survived", True, ("PassengerId", "Name", "Ticket", "Cabin")
    ),
    "credit-g": Task("credit-g.arff", "class", True),
    "wine quality": Task("winequality-red.csv", "quality"),
    "auto-mpg": Task("auto-mpg.data", 0, unread=("column 9",)),
    "concrete": Task("Concrete_Data.xls", -1),
    "california": Task("california_housing.csv", "median_house_value"),
}
OTHERS = {
    "diamonds": Task("diamonds.csv", "price"),
    "seoul bikes": Task("SeoulBikeData.csv", "Rented Bike Count"),
    "flight fares": Task("flight_fares_Data_Train.xlsx", "Price"),
    "cultivars": Task(datasets.load_wine, "target", True),
    "breast cancer": Task(datasets.load_breast_cancer, "target", True),
    "diabetes": Task(datasets.load_diabetes, "target"),
    "digits": Task(datasets.load_digits, "target", True),
}


@dataclass(frozen=True)
class Fold:
    task: Task
    target: str
    training: pd.DataFrame
    test: pd.DataFrame
    seed: int

    def encoded(self) -> list[np.ndarray]:
        """For the peers: gaps filled with the mean, standard scores, and one-hot columns."""
        frames = [
            _with_date_parts(rows.drop(columns=[self.target, *self.task.unread]))
            for rows in (self.training, self.test)
        ]
        numbers = list(frames[0].select_dtypes("number"))
        encoder = make_column_transformer(
            (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
            remainder=OneHotEncoder(
                handle_unknown="ignore", sparse_output=False, max_categories=50
            ),
        ).fit(frames[0])
        return [encoder.transform(frame) for frame in frames]


Outcome = tuple[np.ndarray, float]  # the answers, and the seconds that training took


def ours(auto: bool, fold: Fold) -> Outcome:
    began = time.perf_counter()
    task = "classification" if fold.task.classes else None
    model = neuropad.train(
        fold.training, fold.target, task=task, holdout=0, split="random", auto=auto, seed=fold.seed
    )
    seconds = time.perf_counter() - began
    return model.predict(fold.test), seconds


def scikit(classifier: Callable[..., Any], regressor: Callable[..., Any], fold: Fold) -> Outcome:
    training, test = fold.encoded()
    model = classifier() if fold.task.classes else regressor()
    if "random_state" in model.get_params():
        model.set_params(random_state=fold.seed)
    if not fold.task.classes:
        model = TransformedTargetRegressor(model, transformer=StandardScaler())
    began = time.perf_counter()
    model.fit(training, fold.training[fold.target].to_numpy())
    seconds = time.perf_counter() - began
    return model.predict(test), seconds


def nnet(fold: Fold) -> Outcome:
    (training, test), truth = fold.encoded(), fold.training[fold.target]
    if fold.task.classes:
        wanted = pd.get_dummies(truth, dtype=int)
    else:
        wanted = ((truth - truth.mean()) / truth.std()).to_frame()
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("x", "y", "test", "answers", "script.R")]
        for rows, file in zip((training, wanted.to_numpy(), test), files, strict=False):
            pd.DataFrame(rows).to_csv(file, index=False)
        files[4].write_text(NNET)
        command = ["Rscript", files[4], *files[:4], str(fold.seed)]
        seconds = float(subprocess.run(command, check=True, capture_output=True).stdout)
        answers = pd.read_csv(files[3]).to_numpy()
    if fold.task.classes:
        return wanted.columns[answers.argmax(axis=1)].to_numpy(), seconds
    return answers[:, 0] * truth.std() + truth.mean(), seconds


RIVALS: dict[str, Callable[[Fold], Outcome]] = {
    "Linear": partial(
        scikit, partial(linear_model.LogisticRegression, max_iter=1000), linear_model.Ridge
    ),
    "scikit-learn MLP": partial(scikit, neural_network.MLPClassifier, neural_network.MLPRegressor),
    **({"nnet": nnet} if shutil.which("Rscript") else {}),
    "Boosted trees": partial(
        scikit, ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor
    ),
    "Neuropad": partial(ours, False),
    "Neuropad, auto": partial(ours, True),
}


def _with_date_parts(rows: pd.DataFrame) -> pd.DataFrame:
    dates = rows.select_dtypes("datetime")
    parts = {
        f"{name} {part}": getattr(dates[name].dt, part)
        for name in dates
        for part in ("year", "month", "day", "weekday", "hour")
    }
    return rows.drop(columns=list(dates)).assign(**parts)


def measure(
    task: Task, rival: Callable[[Fold], Outcome], seeds: int, shuffle: bool
) -> tuple[float, float]:
    """The mean score and the mean seconds over the seeds and folds."""
    table, target = task.load()
    score, found = accuracy_score if task.classes else r2_score, []
    for seed, number in product(range(seeds), range(1 if len(table) > LARGE else FOLDS)):
        is_test = np.arange(len(table)) % FOLDS == number
        if shuffle:
            np.random.default_rng(seed).shuffle(is_test)
        answers, seconds = rival(Fold(task, target, table[~is_test], table[is_test], seed))
        found.append((score(table[target][is_test].tolist(), answers.tolist()), seconds))
    return tuple(np.mean(found, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TASKS | OTHERS))
    parser.add_argument("--others", action="store_true", help="seven more tables")
    parser.add_argument("--seeds", type=int, default=1, help="the mean over so many seeds")
    parser.add_argument("--shuffle", action="store_true", help="deal the folds anew for each seed")
    options = parser.parse_args()
    names = options.tables or list(OTHERS if options.others else TASKS)
    for name in set(names) - (TASKS | OTHERS).keys():
        parser.error(f"there is no table {name!r}")
    warnings.simplefilter("ignore")  # the peers run with their defaults, converged or not
    warm_up()

    print("Accuracy or R², and the seconds for one fit.\n")
    print("| Table |", " | ".join(RIVALS), "|\n|" + "---|" * (1 + len(RIVALS)))
    scores = []
    for name in names:
        task = (TASKS | OTHERS)[name]
        found = [measure(task, each, options.seeds, options.shuffle) for each in RIVALS.values()]
        scores.append([score for score, _ in found])
        print(f"| {name} |", *(f"{s:.3f} ({took:.2f} s) |" for s, took in found), flush=True)
    print("| Mean |", *(f"{score:.3f} |" for score in np.mean(scores, axis=0)))


if __name__ == "__main__":
    main()
