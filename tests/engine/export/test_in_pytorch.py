"""The PyTorch export in real PyTorch. NEUROPAD_TORCH names a Python that has it."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import support
from neuropad.engine.export import export
from neuropad.engine.project.train import trained
from neuropad.engine.training import buffers
from neuropad.engine.training.dropout import sitting_out
from neuropad.engine.training.run import Run
from support import consumers
from support.projects import after
from support.pytorch_cases import CASES, case, on, records, state_in

PYTHON = os.environ.get("NEUROPAD_TORCH") or (find_spec("torch") and sys.executable)
pytestmark = pytest.mark.skipif(not PYTHON, reason="needs PyTorch: see docs/architecture.md")

# Each has one best answer, which any way down must reach.
CONVEX = {
    "L-BFGS": lambda: on("size", hidden=(), optimizer="lbfgs", decay=0.05, column_decay=0.05),
    "L-BFGS classes": lambda: on("sick", hidden=(), optimizer="lbfgs", decay=0.05, balance=True),
    "shuffled": lambda: on("size", hidden=(), shuffle=True, batch=8, anneal=300, decay=0.05),
}


def epochs_of(project):
    return 1 if project.settings.dropout else 3


def kept(project):
    """For each hidden layer, which neurons stay in the first step."""
    stays = ~sitting_out(project.network, project.settings, 0)
    sizes = [len(layer) for layer in project.network.layers[1:-1]]
    return [part.tolist() for part in np.split(stays, np.cumsum(sizes)[:-1])]


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pytorch")
    projects = {name: case(name) for name in CASES} | {n: make() for n, make in CONVEX.items()}
    for name, project in projects.items():
        export(project, folder / f"{name}.py", torch=True)
        table = project.data.table
        job = {
            "rows": records(table),
            "training": records(table[~project.data.is_test]),
            "epochs": [] if name in CONVEX else [epochs_of(project)],
            "kept": kept(project),
        }
        (folder / f"{name}.json").write_text(json.dumps(job))
    runner = Path(support.__file__).with_name("in_pytorch.py")
    subprocess.run([PYTHON, "-I", "-W", "error::UserWarning", runner, folder], check=True)

    def of(name):
        found = json.loads((folder / f"{name}.out").read_text())
        assert "error" not in found, found["error"]
        return projects[name], found

    return of


@pytest.mark.parametrize("name", CASES)
def test_it_gives_the_same_answers(name, outcome):
    project, found = outcome(name)
    consumers.assert_answers(pd.DataFrame(found["before"]), project, project.data.table)


@pytest.mark.parametrize("name", CASES)
def test_training_gives_the_same_weights(name, outcome, tmp_path, monkeypatch):
    monkeypatch.setattr(buffers, "SINGLE_PRECISION_FROM", np.inf)
    monkeypatch.setattr(buffers, "OR_WITH_MANY_ROWS_FROM", np.inf)
    project, found = outcome(name)
    weights = after(replace(project, run=Run()), epochs_of(project)).weights
    assert (weights != project.weights).any() != (name == "all frozen")
    export(replace(project, weights=weights), tmp_path / "after.py", torch=True)
    expected = state_in((tmp_path / "after.py").read_bytes())
    assert found["state"].keys() == expected.keys()
    for key, numbers in expected.items():
        np.testing.assert_allclose(found["state"][key], numbers, 1e-9, 1e-9, err_msg=key)


@pytest.mark.parametrize("name", CONVEX)
def test_steps_that_cannot_match_end_in_the_same_place(name, outcome):
    project, found = outcome(name)
    expected = trained(project).predictor.answers(project.data.table).select_dtypes(float)
    given = pd.DataFrame(found["after"])[expected.columns]
    np.testing.assert_allclose(given, expected, atol=0.01 * expected.std().min())
