"""Writing a file so that a full disk or a kill leaves the old one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from neuropad.engine.base.errors import FileError


@contextmanager
def atomic(path: str | Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on the disk."""
    final = Path(path).resolve()  # write through a link, not over it
    partial = final.parent / f".{uuid4().hex[:12]}.partial"
    try:
        if final.exists() and not final.is_file():
            raise FileError(f"“{path}” is not an ordinary file. Choose another name.")
        with partial.open("x+b") as file:
            if final.exists():
                shutil.copymode(final, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(final)
    except OSError as error:
        raise FileError(f"Could not write “{path}”: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def require_other_file(output: str | Path, source: str | Path) -> None:
    """Refuse to write over the file that is being read."""
    with suppress(OSError):  # a file that does not exist is no other file's twin
        if Path(output).samefile(source):
            raise FileError(
                f"“{output}” is the file being read. Choose another name for the result."
            )


def require_folder(output: str | Path) -> None:
    """Refuse early what could only fail after the work is done."""
    if not Path(output).resolve().parent.is_dir():
        raise FileError(f"Could not write “{output}”: its folder does not exist.")
