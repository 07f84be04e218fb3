"""Project files, written so that work is never lost."""

from pathlib import Path

SUFFIX = ".neuropad"


def is_project_file(path: str | Path) -> bool:
    return Path(path).suffix.lower() == SUFFIX
