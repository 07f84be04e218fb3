"""A real Python in a folder that can be moved, with Neuropad and no more than it needs.

A freezer would not do: Neuropad starts `sys.executable`, hashes its sources and imports by name.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from subprocess import check_call

ROOT = Path(__file__).parents[2]
WORK = ROOT / "build/package"
PIP = [sys.executable, "-m", "pip", "--quiet"]

# What conda-forge's Python brings for building, for Tk and for its prompt.
UNUSED_PARTS = {"_openmp_mutex", "ld_impl_linux-64", "libgcc", "libgomp", "libpython", "ncurses"}
UNUSED_PARTS |= {"pip", "readline", "tk", "vc", "vcomp14", "zstd"}
UNUSED_AT_THE_TOP = "Library Scripts Tools etc include libs share/man lib/pkgconfig lib/cmake"
UNUSED_IN_THE_LIBRARY = "config-* ensurepip idlelib pydoc_data test tkinter turtledemo venv"
UNUSED_IN_PACKAGES = (
    "bin share **/tests onnx/backend pyqtgraph/examples neuropad-*/direct_url.json "
    "shiboken6/include"
)
UNUSED_KINDS = {".a", ".c", ".cc", ".cpp", ".h", ".lib", ".pdb", ".pyc", ".pyi", ".pyx", ".pxd"}
QT_MODULES = "Core|DBus|Gui|OpenGL|OpenGLWidgets|Svg|Test|Widgets|WaylandClient|XcbQpa"
QT_KEPT = re.compile(
    rf"(Qt/lib/)?(lib)?Qt6?({QT_MODULES})\..*"
    r"|Qt/lib/libicu.*|(lib)?pyside6\.abi3\..*|(msvcp|vcruntime)140.*|(support/)?\w+\.py"
    r"|(Qt/)?plugins/(iconengines|platformthemes|styles|wayland-decoration-client)/.*"
    r"|(Qt/)?plugins/\w+/(lib)?(q(gif|ico|jpeg|svg|offscreen|wayland|windows|xcb)\.|compose|ibus).*"
    r"|Qt/plugins/wayland-shell-integration/libxdg-shell.so"
)


@dataclass(frozen=True)
class System:
    platform: str  # as conda names it
    executable: str
    library: str
    extensions: str
    pip_arguments: tuple[str, ...] = ()

    @property
    def conda(self) -> Path:
        return WORK / f"python-{self.platform}"

    @property
    def folder(self) -> Path:
        return WORK / self.platform / "neuropad"

    @property
    def prefix(self) -> Path:
        return self.folder / "neuropad-python"

    @property
    def python(self) -> Path:
        return self.prefix / self.executable

    @property
    def packages(self) -> Path:
        return self.prefix / self.library / "site-packages"

    def parts(self) -> list[dict]:
        """conda's record of each package that is shipped."""
        return [part for part in conda_records(self.conda) if part["name"] not in UNUSED_PARTS]

    def fill(self, wheel: Path) -> None:
        self._copy_python()
        options = ["--no-compile", "--only-binary=:all:", "--root-user-action=ignore"]
        options += ["--constraint", ROOT / "constraints.txt", "--target", self.packages]
        check_call([*PIP, "install", *options, *self.pip_arguments, wheel])
        self._prune()
        self._isolate()
        # Installing changes the files' dates, which would make the usual byte code stale.
        options = ["-q", "-j0", "--invalidation-mode=unchecked-hash", "-s", self.prefix]
        check_call([sys.executable, "-m", "compileall", *options, self.prefix / self.library])

    def _copy_python(self) -> None:
        for name in (name for part in self.parts() for name in part["files"]):
            # Beside python.exe, Windows finds a library with no conda on the PATH.
            place = re.sub(r"^Library/bin/(?=.*\.dll$)", "", name)
            if (self.conda / name).is_file() and (name == self.executable or name[:4] != "bin/"):
                (self.prefix / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self.conda / name, self.prefix / place, follow_symlinks=False)

    def _prune(self) -> None:
        for folder, patterns in (
            (self.prefix, UNUSED_AT_THE_TOP),
            (self.prefix / self.library, UNUSED_IN_THE_LIBRARY),
            (self.prefix / self.extensions, "_curses* _test* _tkinter* readline*"),
            (self.packages, UNUSED_IN_PACKAGES),
        ):
            _remove(path for pattern in patterns.split() for path in folder.glob(pattern))
        _remove(
            path
            for path in self.prefix.rglob("*")
            if path.suffix in UNUSED_KINDS and not path.is_relative_to(self.packages / "neuropad")
        )
        qt = self.packages / "PySide6"
        _remove(
            path
            for path in qt.rglob("*")
            if path.is_file() and not QT_KEPT.fullmatch(str(path.relative_to(qt)))
        )
        for path in sorted(self.prefix.rglob("*"), reverse=True):
            if path.is_dir() and not path.is_symlink() and not any(path.iterdir()):
                path.rmdir()

    def _isolate(self) -> None:
        """With this file, neither Python nor its children see another Python's packages."""
        places = self.prefix / self.library, self.prefix / self.extensions, self.packages
        lines = [f"{place.relative_to(self.python.parent, walk_up=True)}\n" for place in places]
        name = "python313._pth" if self.python.suffix == ".exe" else f"{self.python.name}._pth"
        self.python.with_name(name).write_text("".join(lines))


def conda_records(prefix: Path) -> list[dict]:
    return [json.loads(path.read_text()) for path in sorted(prefix.glob("conda-meta/*.json"))]


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


LINUX = System("linux-64", "bin/python3.13", "lib/python3.13", "lib/python3.13/lib-dynload")
# pip reads "only on Windows" as of the system that it runs on, so it must be told of those two.
WINDOWS = System(
    "win-64", "python.exe", "Lib", "DLLs", ("--platform=win_amd64", "colorama", "tzdata")
)
