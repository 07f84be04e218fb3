"""Writing a model in formats that other programs read. See docs/exports.md."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from neuropad.engine.base.atomic import atomic, require_folder
from neuropad.engine.base.errors import FileError, SettingError
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.export.formats import FORMATS, PYTORCH, Format, Options
from neuropad.engine.export.writers import writer_of
from neuropad.engine.project.conformal import ranged
from neuropad.engine.project.project import Project


def export(project: Project, path: str | Path, report: Report = silent, **options: Any) -> None:
    """Write the format that the extension names. `Options` lists the options."""
    given = {name: value for name, value in options.items() if value}
    chosen = format_of(path, given)
    for name in given.keys() - chosen.options:
        takers = ", ".join(each.suffix for each in FORMATS if name in each.options)
        known = ", ".join(dict.fromkeys(option for each in FORMATS for option in each.options))
        hint = f"It is for {takers}." if takers else f"The options are {known}."
        raise SettingError(f"A {chosen.suffix} export has no option “{name}”. {hint}")
    if "keep" in given:
        given["keep"] = (given["keep"],) if isinstance(given["keep"], str) else (*given["keep"],)
    if chosen is PYTORCH and Path(path).stem == "torch":
        raise FileError("A file called torch.py would hide PyTorch itself. Choose another name.")
    require_folder(path)
    if chosen.has_ranges:
        ranged(project, report)  # here, where it shows progress and can be cancelled
    content = writer_of(chosen)(project, Options(**given, report=report))
    report(1, "Writing the file")
    with atomic(path) as file:
        file.write(content)


def format_of(path: str | Path, options: Collection[str] = ()) -> Format:
    """Of two formats with one extension, the first, unless the options are the other's."""
    if fitting := [each for each in FORMATS if each.suffix == Path(path).suffix.lower()]:
        return max(fitting, key=lambda each: any(name in options for name in each.options))
    suffixes = ", ".join(dict.fromkeys(each.suffix for each in FORMATS))
    raise FileError(f"“{path}” does not end in a format that Neuropad writes. Use: {suffixes}.")
