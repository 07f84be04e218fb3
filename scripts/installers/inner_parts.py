"""The libraries that are compiled into a package, as its software bill of materials lists them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import Distribution
from pathlib import Path

from installers.folder import QT_MODULES, WORK

# Qt's wheels only refer to Qt's bill. conda-forge's build of the same Qt holds it.
QT = WORK / "qt-notices"
QT_PART = re.compile(rf"({QT_MODULES})(Private)?_Attribution_|QWaylandXdgShell\w+_Attribution_")


@dataclass(frozen=True)
class Part:
    name: str
    licence: str  # an SPDX expression
    credit: str

    @property
    def licences(self) -> set[str]:
        """Without any exception, which only ever permits more."""
        return set(re.findall(r"[\w.+-]+", re.sub(r" WITH [\w.-]+", "", self.licence))) - {
            "AND",
            "OR",
        }

    def __str__(self) -> str:
        return f"{self.name} ({self.licence})\n{self.credit}\n"


# That bill is of a build for Linux which takes PCRE2 from outside.
QT_ALSO = [
    Part("D3D12 Memory Allocator", "MIT", "Copyright (c) Advanced Micro Devices, Inc."),
    Part("PCRE2", "BSD-3-Clause", "Copyright (c) University of Cambridge and Zoltan Herczeg"),
    Part("Wintab", "LicenseRef-Lcs-Telegraphics", "Copyright LCS/Telegraphics"),
]


def parts_of(package: Distribution) -> Iterator[Part]:
    """From the CycloneDX files in a wheel, which name authors but give no copyright lines."""
    for file in package.files or ():
        if file.parent.name == "sboms" and file.match("*.c*dx.json"):
            for part in json.loads(file.read_text("utf-8")).get("components", ()):
                if part.get("scope", "required") == "required" and part.get("licenses"):
                    yield _component(part)


def _component(part: dict) -> Part:
    licences = [each.get("expression") or each["license"]["id"] for each in part["licenses"]]
    authors = part.get("author") or f"the authors of {part['name']}"
    links = [each["url"] for each in part.get("externalReferences", ()) if each["type"] == "vcs"]
    name = f"{part['name']} {part.get('version', '')}".strip()
    return Part(name, " AND ".join(licences), "\n".join([f"Copyright (c) {authors}", *links]))


def qt_parts() -> Iterator[Part]:
    for entry in _qt_bill().split("\nPackageName: "):
        if QT_PART.match(entry):
            name, licence = _field(entry, " +Name"), _field(entry, "PackageLicenseConcluded")
            yield Part(name, licence, _field(entry, "PackageCopyrightText"))
    yield from QT_ALSO


def licence_text(name: str) -> str:
    if name.startswith("LicenseRef-"):
        return _field(_qt_bill().split(f"LicenseID: {name}\n")[1], "ExtractedText")
    own = Path(__file__).with_name("licences")
    common = Path("/usr/share/common-licenses") / re.sub(r"^(GPL-\d)\.0-.*", r"\1", name)
    for file in (own / f"{name}.txt", common):
        if file.exists():
            return file.read_text("utf-8")
    raise SystemExit(f"The licence {name} has no text. Put the one that SPDX gives in {own}.")


def _qt_bill() -> str:
    (bill,) = QT.glob("lib/qt6/sbom/qtbase-*.spdx")
    return bill.read_text("utf-8")


def _field(entry: str, name: str) -> str:
    (text, line), *_ = re.findall(rf"^{name}: (?:<text>((?s:.*?))</text>|(.*))", entry, re.M)
    return text or line
