"""Reading tables as people save them."""

import io
from pathlib import Path

import pandas as pd

from neuropad.engine.data.reading.options import Note, Reading, ReadOptions
from neuropad.engine.data.values import tidy
from neuropad.engine.progress import Report, silent

__all__ = ["Note", "ReadOptions", "Reading", "read", "read_table", "read_text"]


def read_table(
    path: str | Path, options: ReadOptions | None = None, report: Report = silent
) -> pd.DataFrame:
    return read(path, options, report).table


def read(path: str | Path, options: ReadOptions | None = None, report: Report = silent) -> Reading:
    return read_text(Path(path).read_text("utf-8"), options, report)


def read_text(text: str, options: ReadOptions | None = None, report: Report = silent) -> Reading:
    return Reading(tidy(pd.read_csv(io.StringIO(text), sep=None, engine="python")))
