"""Writing a model in formats that other programs read."""

from pathlib import Path
from typing import Any

from neuropad.engine.project import Project


def export(project: Project, path: str | Path, **options: Any) -> None:
    raise NotImplementedError
