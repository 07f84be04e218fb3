"""The wheel is complete, and it and a git URL do the main job outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[2]
HOMES = {"app": "neuropad", **{name: f"neuropad/{name}" for name in ("engine", "gui", "resources")}}
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]

MAIN_JOB = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
import neuropad
from neuropad.gui.kit import theme
from neuropad.gui.shell.window import Window
from neuropad.resources import FOLDER

assert FOLDER.is_relative_to(sys.argv[1])
model = neuropad.train(FOLDER / "data" / "iris.csv", "species")
model.export("iris.html")
model.save("iris.neuropad")
app = QApplication([])
theme.apply()
window = Window(neuropad.load("iris.neuropad").project)
window.show()
for name in window.workspace.places:
    window.workspace.reveal(name)
assert window.close()
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the sources, so that building leaves nothing in the checkout."""
    copy = tmp_path_factory.mktemp("source")
    for name in HOMES:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Sources"]):
        subprocess.run([*git, *command], cwd=copy, check=True)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", folder, source], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_source_and_resource(source, wheel):
    expected = {
        f"{home}/{path.relative_to(source / name).as_posix()}"
        for name, home in HOMES.items()
        for path in (source / name).rglob("*")
        if path.is_file()
    }
    with ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if "dist-info" not in name} == expected


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_outside_the_checkout_does_the_main_job(source, wheel, tmp_path, way):
    what, site = wheel if way == "wheel" else f"git+{source.as_uri()}", tmp_path / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, what], check=True)
    # -S leaves out the editable install, and PYTHONPATH brings back only its dependencies.
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"), str(tmp_path))
    environment = {**os.environ, **folders, "PYTHONPATH": path}
    subprocess.run(
        [sys.executable, "-S", "-c", MAIN_JOB, site], cwd=tmp_path, env=environment, check=True
    )
    assert "setosa" in (tmp_path / "iris.html").read_text("utf-8")
    assert list(site.glob("*/neuropad*"))  # the command
