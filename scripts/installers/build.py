"""Builds the Linux archive and the Windows installer. scripts/package starts it."""

import argparse
import io
import os
import shutil
import tomllib
from pathlib import Path
from subprocess import check_call, check_output, run
from zipfile import ZipFile

from installers.folder import LINUX, PIP, ROOT, WINDOWS, WORK, System
from installers.notices import notices
from installers.wine import wine

HERE = Path(__file__).parent
DIST = ROOT / "dist"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
ICON = ROOT / "resources/icons/neuropad.svg"


def wheel() -> Path:
    """From a copy of the sources, since setuptools would pack whatever an old build left."""
    source = _emptied(WORK / "source")
    listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in check_output(listed, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    check_call([*PIP, "wheel", "--no-deps", "--wheel-dir", source / "dist", source])
    return next(source.glob("dist/*.whl"))


def gather(system: System, product: Path) -> None:
    _emptied(system.folder)
    system.fill(product)
    shutil.copy(ROOT / "LICENSE", system.folder / "Neuropad licence.txt")
    (system.folder / "Neuropad notices.txt").write_text(notices(system), "utf-8")
    tutorial = system.folder / "Neuropad tutorial"
    tutorial.mkdir()
    shutil.copy(ROOT / "resources/data/penguins.csv", tutorial)


def linux_archive(is_fast: bool) -> Path:
    check_call([LINUX.python, "-B", HERE / "kernels.py"])
    shutil.copytree(HERE / "linux", LINUX.folder, dirs_exist_ok=True)
    shutil.copy(ICON, LINUX.folder)
    archive = DIST / f"neuropad-{VERSION}-linux-x86_64.tar.xz"
    options = ["--owner=0", "--group=0", f"--use-compress-program=xz -T0 -{0 if is_fast else 6}"]
    check_call(["tar", *options, "-cf", archive, "-C", LINUX.folder.parent, LINUX.folder.name])
    return archive


def windows_installer(is_fast: bool) -> Path:
    with wine(WORK / "wine", WINDOWS.packages, os.environ) as environment:
        command = ["wine", WINDOWS.python, "-B", HERE / "kernels.py"]
        # Under Wine, Python starts with pipes for its streams, but not with files.
        done = run(command, env=environment, input="", capture_output=True, errors="replace")
    if done.returncode:
        raise SystemExit(f"The kernels did not compile under Wine.\n{done.stdout}{done.stderr}")
    check_call([LINUX.python, "-B", HERE / "icon.py", ICON, WINDOWS.folder / "neuropad.ico"])
    shutil.copy(HERE / "windows/user_path.py", WINDOWS.python.parent)
    (WINDOWS.folder / "neuropad.exe").write_bytes(_command())
    installer = DIST / f"neuropad-{VERSION}-windows-x64.exe"
    names = {"VERSION": VERSION, "FOLDER": WINDOWS.folder, "INSTALLER": installer}
    names["COMPRESSOR"] = "zlib" if is_fast else "lzma"
    defined = [f"-D{name}={value}" for name, value in names.items()]
    check_call(["makensis", "-V2", *defined, HERE / "windows/installer.nsi"])
    return installer


def _command() -> bytes:
    """The launcher that pip gives to commands. A batch file would lose the ^ of `--derive x^2`."""
    launcher = WINDOWS.conda / WINDOWS.library / "site-packages/pip/_vendor/distlib/t64.exe"
    program = io.BytesIO()
    with ZipFile(program, "w") as archive:
        archive.write(ROOT / "app/__main__.py", "__main__.py")
    python = rb"#!<launcher_dir>\neuropad-python\python.exe"
    return launcher.read_bytes() + python + b"\r\n" + program.getvalue()


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser("scripts/package")
    parser.add_argument("--fast", action="store_true", help="compress less")
    is_fast = parser.parse_args().fast
    DIST.mkdir(exist_ok=True)
    product = wheel()
    for system, pack in ((LINUX, linux_archive), (WINDOWS, windows_installer)):
        print(f"Building for {system.platform} ...", flush=True)
        gather(system, product)
        made = pack(is_fast)
        print(f"{made.relative_to(ROOT)}: {made.stat().st_size / 1e6:.0f} MB", flush=True)
