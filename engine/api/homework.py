"""Handing out homework and marking it, from Python."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from neuropad.engine.base.progress import Report, silent


def hand_out(lesson: str | Path, path: str | Path) -> list[Path]:
    """Write the students' copy of a lesson file, without its solutions. Gives the files to send."""
    from neuropad.engine.lessons.handout import save_handout
    from neuropad.engine.lessons.library import load_lesson

    return save_handout(load_lesson(Path(lesson)), Path(path))


def mark(
    lesson: str | Path, files: str | Path | Iterable[str | Path], report: Report = silent
) -> pd.DataFrame:
    """Who did which step: a row for each saved project. A folder stands for those in it."""
    from neuropad.engine.lessons.library import load_lesson
    from neuropad.engine.lessons.marking import marked

    paths = [files] if isinstance(files, str | Path) else files
    return marked(load_lesson(Path(lesson)), map(Path, paths), report)
