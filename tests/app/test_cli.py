import json
import os
import shutil
import signal
import subprocess
import sys
import time
import warnings
from types import SimpleNamespace

import click
import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad import cli
from neuropad.engine.project.builtin import example
from neuropad.engine.storage.project_file import save
from neuropad.resources import FOLDER
from support.customers import customers
from support.projects import after

COMMAND = [sys.executable, "-m", "neuropad"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds penguins.csv, and gives (exit code, out, err)."""
    shutil.copy(FOLDER / "data" / "penguins.csv", tmp_path)
    monkeypatch.chdir(tmp_path)

    def command(line):
        monkeypatch.setattr(sys, "argv", ["neuropad", *line.split()])
        code = 0
        with warnings.catch_warnings():
            try:
                cli.main()
            except SystemExit as stop:
                code = stop.code
        return code, *capsys.readouterr()

    return command


def test_train_predict_and_export(run, tmp_path):
    code, out, _ = run("train penguins.csv --target species -o p.neuropad --json")
    assert code == 0
    assert json.loads(out)["scores"]["score"] > 0.95
    expected = neuropad.train("penguins.csv", "species")
    assert neuropad.load("p.neuropad").weights.equals(expected.weights)

    assert run("predict p.neuropad penguins.csv -o scored.csv")[0] == 0
    scored, original = pd.read_csv("scored.csv"), pd.read_csv("penguins.csv")
    assert scored[original.columns].equals(original)
    assert list(scored.columns[8:]) == [
        "predicted species",
        *(f"probability {name}" for name in ("Adelie", "Chinstrap", "Gentoo")),
        "warning",
    ]
    assert list(scored["predicted species"]) == list(expected.predict(original))

    assert run("export p.neuropad p.json")[0] == 0
    assert run("predict p.json penguins.csv -o again.csv")[0] == 0
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "scored.csv").read_bytes()


def test_options_mirror_the_keywords(run):
    options = "--hidden 3,2 --skip --activation relu --optimizer sgd --rate 0.1 --epochs 4"
    assert (
        run(f"train penguins.csv --target sex --ignore year --no-shuffle {options} -o p.neuropad")[
            0
        ]
        == 0
    )
    expected = neuropad.train(
        "penguins.csv", "sex", ignore=["year"], shuffle=False, hidden=[3, 2], skip=True,
        activation="relu", optimizer="sgd", rate=0.1, epochs=4,
    )  # fmt: skip
    assert neuropad.load("p.neuropad").weights.equals(expected.weights)


def test_a_drawn_project_is_trained_as_it_stands(run):
    save(example("xor"), "drawn.neuropad")
    assert run("train drawn.neuropad --epochs 9 -o p.neuropad")[0] == 0
    weights = neuropad.load("p.neuropad").project.weights
    np.testing.assert_array_equal(weights, after(example("xor"), 9).weights)


def test_inspect(run):
    found = json.loads(run("inspect penguins.csv --json --kind year=category")[1])
    columns = {column["name"]: column for column in found["columns"]}
    assert (found["rows"], columns["body_mass_g"]["missing"]) == (344, 2)
    assert columns["year"]["kind"] == "category"
    printed = run("inspect penguins.csv")[1]
    assert "2,700 to 6,300" in printed and "2007 to 2009" in printed and " \n" not in printed


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train absent.csv --target y -o p.neuropad", "absent.csv"),
        ("train penguins.csv -o p.neuropad", "Name the target"),
        ("train penguins.csv --target specis -o p.neuropad", "Did you mean “species”"),
        ("train penguins.csv --target species -o penguins.csv", "being read"),
        ("train penguins.csv --target species -o no/p.neuropad", "does not exist"),
        ("train penguins.csv --target species --hidden big -o p.neuropad", "such as 8,4"),
        ("train penguins.csv --target species --rate fast -o p.neuropad", "--rate"),
        (
            "train penguins.csv --target body_mass_g --optimizer sgd --rate 99 -o p.neuropad",
            "diverged",
        ),
        ("export penguins.csv p.json", "not a Neuropad project"),
        ("trian penguins.csv", "trian|penguins"),
    ],
)
def test_bad_input_gives_one_message_and_writes_nothing(run, tmp_path, line, cause):
    code, out, err = run(line)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert any(words in err for words in cause.split("|"))
    assert [path.name for path in tmp_path.iterdir()] == ["penguins.csv"]
    assert (tmp_path / "penguins.csv").read_bytes() == (FOLDER / "data/penguins.csv").read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":9876"}])
def test_with_no_display_the_window_says_so(display):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    result = subprocess.run(COMMAND, env=environment | display, capture_output=True, text=True)
    assert result.returncode == 2
    assert "display" in result.stderr
    assert "neuropad train" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="uses the Linux loader's search path")
def test_with_a_broken_qt_library_the_window_names_it(tmp_path):
    (tmp_path / "libxcb-cursor.so.0").write_text("not a library")
    changes = {"LD_LIBRARY_PATH": str(tmp_path), "DISPLAY": ":9876", "QT_QPA_PLATFORM": "xcb"}
    result = subprocess.run(COMMAND, env=os.environ | changes, capture_output=True, text=True)
    assert result.returncode == 2
    assert "libxcb-cursor" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_cleanly(tmp_path):
    table, output = FOLDER / "data" / "iris.csv", tmp_path / "p.neuropad"
    endless = ["--target", "species", "--optimizer", "adam", "--epochs", "1000000000"]
    with subprocess.Popen(
        [*COMMAND, "train", table, *endless, "-o", output],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        time.sleep(3)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].strip() == "Stopped. No file was changed."
    assert process.returncode == 130
    assert not output.exists()


def test_arguments_are_taken_as_typed_on_windows(run, tmp_path, monkeypatch):
    monkeypatch.setattr(click.core, "os", SimpleNamespace(name="nt", environ={}, path=os.path))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "t.csv").write_text("town,n\na,1\n*,2\nb,3\n")
    code, out, _ = run("inspect ~/t.csv --missing * --json")
    assert (code, json.loads(out)["columns"][0]["missing"]) == (0, 1)


def test_piped_errors_are_utf_8(tmp_path):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run([*COMMAND, tmp_path / "名.csv"], env=environment, capture_output=True)
    assert "名.csv”" in result.stderr.decode()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take only Unicode names")
def test_names_that_are_not_utf_8(run, tmp_path):
    name = os.fsdecode(b"caf\xe9")
    (tmp_path / "penguins.csv").rename(f"{name}.csv")
    code, out, _ = run(f"train {name}.csv --target species --epochs 1 -o {name}.neuropad")
    assert (code, out.splitlines()[-1]) == (0, "Saved caf\ufffd.neuropad")
    assert neuropad.load(f"{name}.neuropad").project.data.name == "caf\ufffd.csv"
    assert run(f"predict {name}.neuropad {name}.csv -o {name}.tsv")[0] == 0
    for suffix in ("json", "py", "sql", "onnx", "html", "xlsx", "svg"):
        assert run(f"export {name}.neuropad {name}.{suffix}")[0] == 0
    assert run(f"inspect {name}.absent")[0] == 2


def test_new_rows_are_checked_reloaded_and_scored(run):
    customers(300).to_csv("old.csv", index=False)
    customers(100, 1, backwards=True).to_csv("new.csv", index=False)
    run("train old.csv --target left --hidden 0 -o m.neuropad")
    assert json.loads(run("check m.neuropad new.csv --json")[1])["change"] == "worse"
    for line in ("predict m.neuropad new.csv -o s.csv", "reload m.neuropad new.csv -o n.neuropad"):
        assert "On 100 new rows" in run(line)[1]
    assert "of which 0 are new" in run("reload m.neuropad -o n.neuropad")[1]


def test_attempts_are_listed_and_one_can_be_gone_back_to(run):
    first, second = (
        neuropad.train("penguins.csv", "species", hidden=[size], epochs=3) for size in (2, 4)
    )
    first.save("none.neuropad")
    assert run("attempts none.neuropad")[:2] == (0, "This project has no attempts.\n")
    second.with_attempt("small", first).save("p.neuropad")
    code, out, _ = run("attempts p.neuropad")
    assert code == 0 and "small" in out and f"{first.scores()['score']:.1%}" in out
    assert run("attempts p.neuropad --use small -o back.neuropad")[0] == 0
    assert neuropad.load("back.neuropad").weights.equals(first.weights)
    for line, words in (("--use small", "-o FILE"), ("--use big -o b.neuropad", "“small”")):
        code, _, err = run(f"attempts p.neuropad {line}")
        assert code and words in err
