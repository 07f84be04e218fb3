"""The licence of everything that is shipped, as one text."""

import re
from collections.abc import Iterable, Iterator
from importlib.metadata import distributions
from pathlib import Path

from installers.folder import System

COMMON = Path("/usr/share/common-licenses")
LGPL = [COMMON / "LGPL-3", COMMON / "GPL-3"]
# These come without the text of the licence under which they are used here.
TEXTS = {
    "arro3-core": [COMMON / "Apache-2.0"],
    "arro3-io": [COMMON / "Apache-2.0"],
    "pyside6-essentials": LGPL,
    "shiboken6": LGPL,
    "libsqlite": [],  # in the public domain
}
PREFACE = """\
Neuropad holds the work of others, each part under its own licence, which is given below.

Qt, PySide6, Shiboken and fpdf2 are used unchanged under the GNU Lesser General Public License,
version 3. They are separate files in the folder neuropad-python, which you may replace. The Qt
Company publishes the source of the first three, and the Python Package Index that of fpdf2.
Qt's documentation lists the code of others that is inside Qt, under "Third-Party Code Used in Qt".
"""


def notices(system: System) -> str:
    resources = system.packages / "neuropad/resources"
    parts = [
        *_python_parts(system),
        *_packages(system),
        ("Inter", "the typeface", [resources / "fonts/OFL.txt"]),
        ("Example tables", "their sources", [resources / "data/README.md"]),
    ]
    return "\n".join([PREFACE, *(_notice(*part) for part in parts)])


def _python_parts(system: System) -> Iterator[tuple[str, str, Iterable[Path]]]:
    for part in system.parts():
        texts = Path(part["extracted_package_dir"]).glob("info/licenses/**/*")
        yield part["name"], f"{part['version']}, {part['license']}", texts


def _packages(system: System) -> Iterator[tuple[str, str, Iterable[Path]]]:
    for package in sorted(distributions(path=[str(system.packages)]), key=lambda p: p.name.lower()):
        about = package.metadata
        links = about.get_all("Project-URL") or about.get_all("Home-page") or []
        facts = [package.version, *about.get_all("License-Expression", []), *links]
        is_notice = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE).search
        files = [f for f in package.files or () if is_notice(str(f)) and f.suffix != ".py"]
        yield package.name, "\n".join(facts), [Path(str(file.locate())) for file in files]


def _notice(name: str, about: str, files: Iterable[Path]) -> str:
    key = name.lower().replace("_", "-")
    files = TEXTS.get(key, sorted(file for file in files if file.is_file()))
    if not files and key not in TEXTS:
        raise SystemExit(f"{name} has no licence text. Give it one in {__file__}.")
    texts = [file.read_text("utf-8", "replace") for file in files if file.suffix != ".docx"]
    return "\n".join(["=" * 79, f"{name} {about}", "=" * 79, *dict.fromkeys(texts), ""])
