"""Reading tables as people save them.

A file is cut into a `CellGrid` of cells by the module for its format, which finds the header with
`header`. From there all formats share one way: `trimming`, then `interpreting`. Formats that store
each column's type go by `typed_files` and `frames` instead. Those modules load with the first
table, since every project needs `ReadOptions` and few need more.
"""

import gzip
import io
import os
import re
import zlib
from dataclasses import replace
from pathlib import Path
from typing import IO

import pandas as pd

from neuropad.engine.base.errors import TableError
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.reading import limits
from neuropad.engine.reading.grid import CellGrid
from neuropad.engine.reading.options import Note, Reading, ReadOptions

__all__ = ["Note", "ReadOptions", "Reading", "Source", "read", "read_table", "read_text"]

Source = str | Path | IO[str] | IO[bytes]  # a path, or a file that is open for reading

# Old code pages cannot be told apart reliably, so only the commonest is ever guessed.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_ACCENTED = re.compile(rb'[^\s,;|"]{0,20}[\x80-\xff][^\s,;|"]{0,20}')
_LONE_RETURN = re.compile(rb"\r[^\n]")
_OTHER_FORMATS = {
    "JSON": re.compile(rb'\s*(\[\s*[\[{]|\{\s*")'),
    "a web page or XML": re.compile(rb"\s*<(\?xml|!doctype|html|table)", re.IGNORECASE),
    "a PDF document": re.compile(rb"%PDF-"),
    "a pointer to a file kept in Git LFS": re.compile(rb"version https://git-lfs"),
}
_SAVE_AGAIN = "Save the table as CSV, xlsx, xls, ods, ARFF or Parquet."


def read_table(
    source: Source, options: ReadOptions | None = None, report: Report = silent
) -> pd.DataFrame:
    return read(source, options, report).table


def read(source: Source, options: ReadOptions | None = None, report: Report = silent) -> Reading:
    """Read a table file, with a note of everything that was skipped, assumed or changed."""
    from neuropad.engine.reading.typed_files import is_typed_file, read_typed_file

    options = options or ReadOptions()
    try:
        data = _load(source)
        if isinstance(data, bytes) and is_typed_file(data):
            return read_typed_file(data, options, report)
        grid = _file_grid(data, options, report)
        del data  # unless the grid needs them, its bytes can be freed
        return _interpreted(grid, options, report)
    except TableError as error:
        raise TableError(f"Cannot read {_name_of(source)}. {error}") from None


def read_text(text: str, options: ReadOptions | None = None, report: Report = silent) -> Reading:
    """Read pasted cells."""
    options = options or ReadOptions()
    try:
        limits.check_bytes(len(text))
        grid = _grid(text.encode(errors="replace"), options, report)
        return _interpreted(grid, options, report)
    except TableError as error:
        raise TableError(f"Cannot read the pasted text. {error}") from None


def _interpreted(grid: CellGrid, options: ReadOptions, report: Report) -> Reading:
    from neuropad.engine.reading.interpreting import interpret
    from neuropad.engine.reading.trimming import trim

    return interpret(trim(grid), options, report)


def _name_of(source: Source) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return f"“{Path(path).name or path}”" if isinstance(path, str | os.PathLike) else "the file"


def _file_grid(data: bytes | str, options: ReadOptions, report: Report) -> CellGrid:
    from neuropad.engine.reading.workbook import is_workbook, workbook_grid

    if isinstance(data, str):
        return _grid(data.encode(errors="replace"), options, report)
    if is_workbook(data):
        return workbook_grid(data, options, report)
    encoding, notes = options.encoding or _encoding_of(data), tuple[Note, ...]()
    if encoding == "cp1252" and not options.encoding:
        chosen = options.like[0].notation.encoding if options.like else ""  # for the training file
        encoding, notes = (chosen, ()) if chosen else (encoding, (_encoding_doubt(data),))
    try:
        data = data if encoding == "utf-8" else data.decode(encoding).encode()
        grid = _grid(data, options, report)
    except UnicodeError:
        raise TableError(f"Its text is not {encoding}. Choose its encoding.") from None
    return replace(grid, found=replace(grid.found, encoding=encoding), notes=grid.notes + notes)


def _load(source: Source) -> bytes | str:
    try:
        if isinstance(source, str | os.PathLike):
            data: bytes | str = _bytes_at(Path(source))
        else:
            data = source.read(limits.MAX_BYTES + 1)
        if isinstance(data, bytes) and data.startswith(b"\x1f\x8b"):
            limits.check_bytes(int.from_bytes(data[-4:], "little"))  # its stated size
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_BYTES + 1)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise TableError("It is damaged or cut short. Fetch or save it again.") from None
    except UnicodeError:
        raise TableError("It was opened with the wrong encoding. Give its path instead.") from None
    except ValueError:
        raise TableError("It is not open for reading. Give its path instead.") from None
    except OSError as error:
        raise TableError(f"{error.strerror}. Choose a file that you can open.") from None
    limits.check_bytes(len(data))
    return data


def _bytes_at(path: Path) -> bytes:
    try:
        limits.check_bytes(path.stat().st_size)
    except FileNotFoundError:
        raise TableError(
            f"There is no such file in {path.absolute().parent}. Check the name."
        ) from None
    with path.open("rb") as file:
        return file.read() if path.is_file() else file.read(limits.MAX_BYTES + 1)  # a pipe


def _encoding_of(data: bytes) -> str:
    import chardet

    most = 200_000 if data.isascii() else limits.MAX_BYTES  # the rest would tell it nothing new
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=most, compat_names=False)
    if found["encoding"] is None:
        raise TableError(f"It is neither text nor a workbook. {_SAVE_AGAIN}")
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]


def _encoding_doubt(data: bytes) -> Note:
    word = _ACCENTED.search(data, 0, 100_000)
    example = f", which gives “{word[0].decode('cp1252', 'replace')}”" if word else ""
    return Note(
        f"Its encoding was guessed to be Western (cp1252){example}. If letters look wrong, choose "
        "another encoding, such as Central European (cp1250).",
        doubt=True,
    )


def _grid(data: bytes, options: ReadOptions, report: Report) -> CellGrid:
    from neuropad.engine.reading.arff import arff_grid, is_arff
    from neuropad.engine.reading.delimited import text_grid

    data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\0", b"").removesuffix(b"\x1a")
    if b"\r" in data and _LONE_RETURN.search(data):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    for name, start in _OTHER_FORMATS.items():
        if start.match(data):
            raise TableError(f"It holds {name}. {_SAVE_AGAIN}")
    return arff_grid(data, report) if is_arff(data) else text_grid(data, options, report)
