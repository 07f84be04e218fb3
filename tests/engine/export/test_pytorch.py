"""The PyTorch export, as far as it can be checked without PyTorch. See also test_in_pytorch.py."""

import ast
import runpy
import sys
from unittest.mock import MagicMock

import numpy as np
import pytest
from click.testing import CliRunner

from neuropad.cli import neuropad as command
from neuropad.engine.api.model import Model
from neuropad.engine.base.errors import FileError, SettingError
from neuropad.engine.export import export, pytorch_layers
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.train import examples
from support.projects import after
from support.pytorch_cases import case, on, records, state_in, table


@pytest.fixture
def code(tmp_path):
    def of(project, torch=True):
        export(project, tmp_path / "net.py", torch=torch)
        return (tmp_path / "net.py").read_text("utf-8")

    return of


def parts(code):
    """Each function and each assignment at the top level, by its name."""
    named = (n for n in ast.parse(code).body if isinstance(n, ast.FunctionDef | ast.Assign))
    return {getattr(n, "name", "") or ast.unparse(n.targets): ast.unparse(n) for n in named}


@pytest.mark.parametrize(
    ("name", "modules"),
    [
        ("softmax", "nn.Linear(5, 4), nn.Tanh(), nn.Linear(4, 3)"),
        ("squared classes", "nn.Linear(5, 4), nn.Sigmoid(), nn.Linear(4, 3), nn.Softmax(dim=1)"),
        ("no bias", "nn.Linear(5, 4, bias=False), nn.Tanh(), nn.Linear(4, 1)"),
        ("muted", "nn.Linear(5, 3), nn.Tanh(), nn.Linear(3, 1)"),
        ("sparse", "Sparse(5, 4), nn.Tanh(), nn.Linear(4, 1)"),
        ("ties", "Tied(5, 4, shared), nn.Tanh(), Tied(4, 3, shared)"),
        ("filters", "nn.Unflatten(1, (1, 8, 8)), nn.Conv2d(1, 2, kernel_size=3), nn.ReLU()"),
        ("cut filters", "Tied(64, 72, shared), nn.ReLU()"),
    ],
)
def test_a_layered_network_is_a_sequence(name, modules, code):
    assert parts(code(case(name)))["model"].startswith(f"model = nn.Sequential({modules}")


def test_skip_connections_make_a_module(code):
    assert "return self.outputs(torch.cat([inputs, hidden1], dim=1))" in code(case("skip"))


def test_every_activation_has_a_module():
    assert set(pytorch_layers.MODULES) == set(Activation)


def test_the_weights_are_laid_out_as_linear_layers_hold_them(code):
    project = case("two targets")
    state = {name: np.array(each) for name, each in state_in(code(project)).items()}
    values = examples(project, project.data.training_rows).inputs
    for place in (0, 2, 4):
        sums = values @ state[f"{place}.weight"].T + state[f"{place}.bias"]
        values = np.maximum(sums, 0)
    expected = project.predictor.estimates(project.data.table.iloc[project.data.training_rows])
    np.testing.assert_allclose(project.scaling.unscaled(project.network.outputs, sums), expected)


@pytest.mark.parametrize("name", ["row weights", "balanced weights", "poisson", "autoencoder"])
def test_the_examples_are_those_that_neuropad_trains_on(name, code, tmp_path, monkeypatch):
    torch, project = MagicMock(tensor=lambda numbers, dtype=None: numbers), case(name)
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setitem(sys.modules, "torch.nn", torch.nn)
    code(project)
    rows = records(project.data.table[~project.data.is_test])
    inputs, targets, *counts = runpy.run_path(tmp_path / "net.py")["examples"](rows)
    expected = examples(project, project.data.training_rows)
    np.testing.assert_allclose(inputs, expected.inputs)
    np.testing.assert_allclose(targets, expected.targets)
    np.testing.assert_allclose(
        counts[0] if counts else 1, expected.weights / expected.weights.mean()
    )


@pytest.mark.parametrize("seed", range(4))
def test_cells_and_answers_are_the_python_exports_and_names_stay_text(seed, code):
    project = case(f"random {seed}")
    ours, plain = parts(code(project)), parts(code(project, torch=False))
    for name in ("predict", "read", "encode", "answer", "COLUMNS", "ANSWERS"):
        assert ours[name] == plain[name]
    assert ast.literal_eval(ours["COLUMNS"].partition("= ")[2]) == [*project.predictor.columns]


def test_the_loop_comes_early_and_has_what_the_run_chose(code):
    project = after(on("kind", optimizer="momentum", rate=None, batch=16, shuffle=True), 7)
    opening = "\n".join(code(project).splitlines()[:50])
    assert "def train(rows, epochs=7)" in opening
    assert f"lr={project.run.hyperparameters.rate}, momentum=0.9)" in opening
    assert "not the order that Neuropad draws" in opening
    assert "optimizer.step()" in opening


def test_it_holds_no_rows(code):
    text = code(case("two targets"))
    assert not any(f"{cell:.6f}"[:-1] in text for cell in table()["size"].dropna())


def test_a_model_with_no_table_is_exported_from_the_command_line(tmp_path):
    Model(case("softmax")).export(tmp_path / "model.json")
    arguments = ["export", str(tmp_path / "model.json"), str(tmp_path / "net.py"), "--torch"]
    assert CliRunner().invoke(command, arguments).exit_code == 0
    assert "torch.optim." in parts((tmp_path / "net.py").read_bytes())["train"]


def test_mistakes_are_named(tmp_path, monkeypatch):
    model = Model(case("softmax"))
    with pytest.raises(SettingError, match=r"no option “torch”. It is for \.py"):
        model.export(tmp_path / "net.onnx", torch=True)
    with pytest.raises(FileError, match="would hide PyTorch"):
        model.export(tmp_path / "torch.py", torch=True)
    monkeypatch.setattr(pytorch_layers, "MAX_WEIGHTS", 10)
    with pytest.raises(FileError, match="needs 32 weights"):
        model.export(tmp_path / "net.py", torch=True)
