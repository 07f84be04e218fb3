"""Installs, uses and removes each build in dist/ as a user would. scripts/test-installers runs it.

The tests of one system run in order, and the last uninstalls.
"""

import os
import runpy
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from PIL import ImageGrab

import neuropad
from installers.build import DIST, HERE, VERSION
from installers.folder import LINUX, ROOT, WINDOWS
from installers.wine import add_missing_libraries, wine
from neuropad.engine.kernels import processor
from support.live import running, x_display

PLACE = "Zoë Müller"  # a space and an accent
TABLE = ROOT / "resources/data/penguins.csv"
EXPORTS = "csv gif html json npz onnx pdf png py safetensors sql svg xlsx"
PICTURES = ROOT / "build/package/screenshots"
PATIENCE = 180  # seconds


def built(ending):
    path = DIST / f"neuropad-{VERSION}-{ending}"
    assert path.exists(), "Run scripts/package first."
    return path


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return answer


class Installed:
    def __init__(self, home, folder, environment):
        self.home, self.folder, self.environment = home, folder, environment
        self.work = home / PLACE / "Données"
        self.work.mkdir(parents=True)
        self.install()
        shutil.copy(folder / "Neuropad tutorial" / TABLE.name, self.work)
        self.beside = {folder / "mine.neuropad", folder / "Neuropad tutorial/scored.csv"}
        for path in self.beside:
            path.write_text("saved beside the program")

    def run(self, *command, check=True, **variables):
        options = {"cwd": self.work, "env": self.environment | variables, "timeout": PATIENCE}
        done = subprocess.run(command, input="", capture_output=True, errors="replace", **options)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout

    def neuropad(self, *arguments, **variables):
        return self.run(*self.command, *arguments, **variables)

    def own_files(self):
        return {path: path.read_bytes() for path in (*self.beside, *self.work.iterdir())}

    def has_compiled_or_failed(self):
        return [*self.home.rglob("machine-code"), *self.home.rglob("errors.log")]


class Linux(Installed):
    def install(self):
        self.run("tar", "-xf", built("linux-x86_64.tar.xz"), "-C", self.folder.parent)
        self.run(self.folder / "menu-entry", "add")
        self.command = [self.home / ".local/bin/neuropad"]
        self.python = [self.folder / "neuropad-python" / LINUX.executable]
        self.entry = self.home / ".local/share/applications/neuropad.desktop"
        self.opener = ["gio", "launch", self.entry]

    def uninstall(self):
        self.run(self.folder / "menu-entry", "remove")
        assert not self.command[0].is_symlink()
        assert not list(self.home.glob(".local/share/**/*neuropad.*"))


class Windows(Installed):
    def install(self):
        self.run("wine", "reg", "add", r"HKCU\Environment", "/v", "Path", "/d", r"C:\mine", "/f")
        self.run_installer()
        add_missing_libraries(self.home, self.folder / "neuropad-python/Lib/site-packages")
        self.command = ["wine", self.folder / "neuropad.exe"]
        self.python = ["wine", self.folder / "neuropad-python" / WINDOWS.executable]
        (self.entry,) = self.home.glob("drive_c/users/**/Start Menu/Programs/Neuropad.lnk")
        # Windows looks for file types in both places, and Wine 8 only in the second.
        self.run(
            "wine", "reg", "copy", r"HKCU\Software\Classes", r"HKLM\Software\Classes", "/s", "/f"
        )
        self.opener = ["wine", "start", "/unix"]

    def run_installer(self, check=True):
        # NSIS takes the rest of the line for the folder, and wants no quotes around it.
        folder = rf"/D=C:\{PLACE}\neuropad".split()
        self.run("wine", built("windows-x64.exe"), "/S", *folder, check=check)

    def registry(self, key):
        return self.run("wine", "reg", "query", rf"HKCU\{key}", "/s", check=False)

    def uninstall(self):
        self.run("wine", self.folder / "Uninstall Neuropad.exe", "/S")
        listing = r"Software\Microsoft\Windows\CurrentVersion\Uninstall"
        wait_until(lambda: "Neuropad" not in self.registry(listing))
        assert {path for path in self.folder.rglob("*") if path.is_file()} == self.beside
        assert "Neuropad" not in self.registry(r"Software\Classes")
        assert "C:\\mine\n" in self.registry("Environment")


@pytest.fixture(scope="module")
def display():
    with x_display("1280x720") as environment:
        yield environment


@pytest.fixture(scope="module", params=["linux", "windows"])
def app(request, tmp_path_factory, display):
    home = tmp_path_factory.mktemp(request.param)
    # Another Python's packages must not matter.
    (home / "numpy.py").write_text("raise SystemExit('This is not the packaged NumPy.')")
    bare = {"PATH": os.defpath, "HOME": str(home), "PYTHONPATH": str(home), "LANG": "C.UTF-8"}
    bare["DISPLAY"] = display["DISPLAY"]
    if request.param == "linux":
        yield Linux(home, home / PLACE / "neuropad", bare)
    else:
        with wine(home, None, bare) as environment:
            yield Windows(home, home / "drive_c" / PLACE / "neuropad", environment)
    shutil.rmtree(home)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """What the checkout answers on Linux, with kernels of its own."""
    folder = tmp_path_factory.mktemp("checkout")
    for words in (
        ["train", TABLE, "--target", "species", "-o", "model.neuropad"],
        ["predict", "model.neuropad", TABLE, "-o", "scored.csv"],
    ):
        subprocess.run([sys.executable, "-m", "neuropad", *words], cwd=folder, check=True)
    return pd.read_csv(folder / "scored.csv")


def test_space_trains_on_the_first_launch_with_nothing_to_compile(app, capsys):
    began = time.time()
    pressed, trained = map(float, app.run(*app.python, HERE / "first_launch.py").split())
    assert not app.has_compiled_or_failed()
    with capsys.disabled():
        print(
            f"\n{type(app).__name__}: the window was ready after {pressed - began:.2f} s, "
            f"and showed an epoch {trained - pressed:.2f} s after Space."
        )


def test_it_names_its_version_and_the_licences(app):
    assert VERSION in app.neuropad("--version")
    notices = (app.folder / "Neuropad notices.txt").read_text("utf-8")
    for words in ("GNU LESSER GENERAL PUBLIC", "PYTHON SOFTWARE FOUNDATION", "NumPy Developers"):
        assert words in notices
    for inner_part in ("TinyCBOR (MIT)", "harfbuzz inside Qt", "Libraries inside python-calamine"):
        assert inner_part in notices
    assert "\0" not in notices


@pytest.mark.parametrize("level", processor.LEVELS)
def test_shipped_kernels_give_the_answers_of_the_checkout(app, expected, level):
    if not processor.LEVELS[level] <= processor.features():
        pytest.skip(f"this processor is not {level}")
    chosen = {} if level == processor.level() else {"NUMBA_CPU_NAME": level}
    app.neuropad("train", TABLE.name, "--target", "species", "-o", "modèle.neuropad", **chosen)
    app.neuropad("predict", "modèle.neuropad", TABLE.name, "-o", "scored.csv", **chosen)
    pd.testing.assert_frame_equal(pd.read_csv(app.work / "scored.csv"), expected, atol=1e-6)
    assert not app.has_compiled_or_failed()


def export_all(app, model):
    for words in (*EXPORTS.split(), "torch.py --torch", "spark.sql --spark", "loss.csv --history"):
        name, *options = f"export.{words}".split()
        (app.work / name).unlink(missing_ok=True)
        app.neuropad("export", model, name, *options)
        assert (app.work / name).stat().st_size > 200


def test_it_exports(app):
    export_all(app, "modèle.neuropad")
    assert onnxruntime.InferenceSession(app.work / "export.onnx").get_outputs()
    assert "predict" in runpy.run_path(app.work / "export.py")


def test_it_reads_each_kind_of_table(app):
    table = pd.read_csv(TABLE)
    table.to_excel(app.work / "table.xlsx", index=False)
    table.to_parquet(app.work / "table.parquet")
    table.to_stata(app.work / "table.dta", write_index=False)
    for kind in ("xlsx", "parquet", "dta"):
        assert f"{len(table)} rows" in app.neuropad("inspect", f"table.{kind}")


@pytest.mark.parametrize(("split", "column"), [("time", "day"), ("group", "shop")])
def test_it_forecasts_a_number_with_ranges_and_reasons(app, split, column):
    """This reaches more code, which may need a package that only the checkout has."""
    random, row = np.random.default_rng(0), np.arange(400)
    days, shops = pd.date_range("2024-01-01", periods=len(row)), [f"s{i // 10}" for i in row]
    price = random.uniform(1, 9, len(row))
    table = pd.DataFrame({column: days if split == "time" else shops, "price": price})
    table["sales"] = 90 - 5 * price + row / 20 + random.normal(size=len(row))
    table[:300].to_parquet(app.work / "sales.parquet")
    table[300:].to_excel(app.work / "sales.xlsx", index=False)
    options = ["--target", "sales", "--split", split, f"--{split}", column, "-o", "sales.neuropad"]
    assert "test rows" in app.neuropad("train", "sales.parquet", *options)
    assert "On 100 new rows" in app.neuropad("check", "sales.neuropad", "sales.xlsx")
    app.neuropad("predict", "sales.neuropad", "sales.xlsx", "--reasons", "1", "-o", "sales.csv")
    scored = pd.read_csv(app.work / "sales.csv")
    assert (scored["low sales"] < scored["high sales"]).all()
    assert "price" in scored.filter(like="reason").to_csv(header=False)
    if split == "time":
        export_all(app, "sales.neuropad")
    assert "test rows" in app.run(*app.python, HERE / "results.py", "sales.neuropad")
    assert not app.has_compiled_or_failed()


@contextmanager
def a_project_to_train(app, name):
    """Gives its path. The block opens it, and then it is trained with Space and saved."""
    path = app.work / f"{name}.neuropad"
    options = ["--target", "species", "--optimizer", "adam", "--epochs", "1", "--hidden", "4"]
    app.neuropad("train", TABLE.name, *options, "-o", path.name)
    before = neuropad.load(path).project.run.epoch
    yield path

    def has_trained():
        # Ctrl+S asks for a name if the project is not open yet, and Escape takes that back.
        keys = "key Escape mousemove 640 300 click 1 sleep 1 key space sleep 3 key ctrl+s sleep 2"
        app.run("xdotool", *keys.split())
        return neuropad.load(path).project.run.epoch > before

    try:
        wait_until(has_trained)
    finally:
        PICTURES.mkdir(parents=True, exist_ok=True)
        ImageGrab.grab(xdisplay=app.environment["DISPLAY"]).save(PICTURES / f"{name}.png")
    assert not app.has_compiled_or_failed()


def test_a_double_click_opens_the_window_and_space_trains(app):
    name = type(app).__name__

    def window():
        return app.run("xdotool", "search", "--onlyvisible", "--name", f"^{name}", check=False)

    with a_project_to_train(app, name) as path:
        subprocess.run([*app.opener, path], env=app.environment, check=True, timeout=PATIENCE)
        wait_until(window)
    if isinstance(app, Windows):  # an upgrade must not take files from under an open window
        (old := app.folder / "neuropad-python/old.txt").touch()
        app.run_installer(check=False)
        assert old.exists()
    app.run("xdotool", "key", "ctrl+s", "sleep", "2", "key", "ctrl+q")
    wait_until(lambda: not window())


def test_the_window_trains_under_wayland(app, tmp_path):
    if isinstance(app, Windows):
        pytest.skip("Wayland is Linux's")
    wayland = {"XDG_RUNTIME_DIR": str(tmp_path), "WAYLAND_DISPLAY": "wayland-1"}
    weston = "weston -Bx11-backend.so --use-pixman --width=1280 --height=690 --socket=wayland-1"
    with running(weston.split(), env=app.environment | wayland):
        wait_until((tmp_path / "wayland-1").exists)
        without_x11 = app.environment | wayland | {"DISPLAY": ""}
        without_x11["WAYLAND_DEBUG"] = "client"  # lists what the window tells the desktop
        with ExitStack() as stack, a_project_to_train(app, "Wayland") as path:
            log = stack.enter_context((tmp_path / "log").open("w"))
            stack.enter_context(running([*app.command, path], env=without_x11, stderr=log))
    told = (tmp_path / "log").read_text(errors="replace")
    assert f'set_app_id("{app.entry.stem}")' in told
    assert "set_maximized" in told  # on so small a screen, its foot would otherwise be cut off


def test_an_upgrade_replaces_the_older_copy(app):
    if isinstance(app, Linux):
        pytest.skip("an archive is upgraded by unpacking another")
    (old := app.folder / "neuropad-python/old.txt").touch()
    kept = app.own_files()
    app.run_installer()
    assert not old.exists()
    assert app.own_files() == kept
    assert app.registry("Environment").count(r"\neuropad") == 1
    assert VERSION in app.neuropad("--version")


def test_uninstalling_leaves_the_users_files(app):
    kept = app.own_files()
    app.uninstall()
    assert not app.entry.exists()
    assert app.own_files() == kept
