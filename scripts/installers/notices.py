"""The licence of everything that is shipped, as one text."""

import re
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

from installers.folder import System, conda_records
from installers.inner_parts import QT, licence_text, parts_of, qt_parts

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

This software is based in part on the work of the Independent JPEG Group and of the FreeType Team
(freetype.org). It includes Apache Arrow, Apache Parquet and other software developed at The Apache
Software Foundation (apache.org). The packages written in Rust hold Rust's standard library, which
is by the Rust Project Developers, under MIT OR Apache-2.0.

A library inside a package is listed with its licence's SPDX name. Those licences' texts come last.
"""
# Pillow's own notice covers its libraries, and PySide's bills list only PySide.
WITHOUT_INNER_PARTS = {"pillow", "pyside6-essentials", "shiboken6"}


def notices(system: System) -> str:
    resources = system.packages / "neuropad/resources"
    packages = sorted(distributions(path=[str(system.packages)]), key=lambda p: _key(p.name))
    in_qt = [record for record in conda_records(QT) if record["name"] != "qt6-main"]
    wholes = [
        *(_conda_part(part, part["version"]) for part in system.parts()),
        *map(_package, packages),
        ("Inter", "the typeface", [resources / "fonts/OFL.txt"]),
        ("Example tables", "their sources", [resources / "data/README.md"]),
        *(_conda_part(record, "inside Qt") for record in in_qt),
    ]
    return "\n".join([PREFACE, *(_notice(*whole) for whole in wholes), *_inner_parts(packages)])


def _conda_part(record: dict, about: str) -> tuple[str, str, Iterable[Path]]:
    texts = Path(record["extracted_package_dir"]).glob("info/licenses/**/*")
    return record["name"], f"{about}, {record['license']}", texts


def _package(package: Distribution) -> tuple[str, str, Iterable[Path]]:
    about = package.metadata
    links = about.get_all("Project-URL") or about.get_all("Home-page") or []
    facts = [package.version, *about.get_all("License-Expression", []), *links]
    is_notice = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE).search
    files = [f for f in package.files or () if is_notice(str(f)) and f.suffix != ".py"]
    return package.name, "\n".join(facts), [Path(str(file.locate())) for file in files]


def _inner_parts(packages: list[Distribution]) -> Iterator[str]:
    inside = {
        p.name: list(parts_of(p)) for p in packages if _key(p.name) not in WITHOUT_INNER_PARTS
    }
    inside["Qt"] = list(qt_parts())
    for name, parts in inside.items():
        if parts:
            yield _section(f"Libraries inside {name}", map(str, parts))
    licences = {name for parts in inside.values() for part in parts for name in part.licences}
    for name in sorted(licences):
        yield _section(f"The licence {name}", [licence_text(name)])


def _notice(name: str, about: str, files: Iterable[Path]) -> str:
    files = TEXTS.get(_key(name), sorted(file for file in files if file.is_file()))
    if not files and _key(name) not in TEXTS:
        raise SystemExit(f"{name} has no licence text. Give it one in {__file__}.")
    plain = [file for file in files if file.suffix.lower() not in (".docx", ".rtf")]
    return _section(f"{name} {about}", [file.read_text("utf-8", "replace") for file in plain])


def _section(title: str, texts: Iterable[str]) -> str:
    return "\n".join(["=" * 79, title, "=" * 79, *dict.fromkeys(texts), ""])


def _key(name: str) -> str:
    return name.lower().replace("_", "-")
