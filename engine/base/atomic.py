"""Writing a file so that a full disk or a kill leaves the old one whole."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from neuropad.engine.base.errors import FileError

_PARTIALS = f".{'[0-9a-f]' * 12}.partial"
_own_partials: set[Path] = set()  # on a network drive, a process cannot see its own locks


@contextmanager
def atomic(path: str | Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on the disk."""
    final = Path(path).resolve()  # write through a link, not over it
    try:
        _require_replaceable(path)
        _remove_abandoned(final.parent)
        with _partial_in(final.parent) as (partial, file):
            if final.exists():
                shutil.copymode(final, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
            if sys.platform == "win32":  # it cannot rename an open file
                file.close()
            _replace(partial, final)
    except OSError as error:
        raise FileError(f"Could not write “{path}”: {error.strerror or error}.") from error


def is_read_only(path: str | Path) -> bool:
    """The mode is asked too, because an administrator has access to everything."""
    with suppress(OSError):
        return not (Path(path).stat().st_mode & 0o222 and os.access(path, os.W_OK))
    return False


def file_stamp(path: str | Path) -> str:
    """Changes whenever the file is written, and is "" if there is none."""
    with suppress(OSError):
        found = Path(path).stat()
        return f"{found.st_mtime_ns} {found.st_size} {found.st_ino}"
    return ""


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
    with suppress(OSError):
        _require_replaceable(output)


def _require_replaceable(path: str | Path) -> None:
    if Path(path).exists() and not Path(path).is_file():
        raise FileError(f"“{path}” is not an ordinary file. Choose another name.")
    if is_read_only(path):  # renaming over it would take no notice
        raise FileError(f"“{path}” is read-only. Choose another name, or allow writing to it.")


def _replace(partial: Path, final: Path) -> None:
    try:
        partial.replace(final)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EBUSY):
            raise
        raise FileError(
            f"Could not replace “{final}”. If another program has it open, close it there and "
            "try again, or choose another name."
        ) from error


@contextmanager
def _partial_in(folder: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """A new hidden file, locked for as long as it is in use."""
    while True:
        partial = folder / f".{uuid4().hex[:12]}.partial"
        _own_partials.add(partial)
        try:
            with partial.open("x+b") as file:
                with suppress(OSError):  # where nothing can be locked, nothing is removed either
                    _lock(file, wait=True)
                if partial.exists():  # another process may have removed it before it was locked
                    yield partial, file
                    return
        finally:
            with suppress(OSError):
                partial.unlink()
            _own_partials.discard(partial)


def _remove_abandoned(folder: Path) -> None:
    """A kill leaves a partial file behind, but not its lock."""
    for partial in folder.glob(_PARTIALS):
        with suppress(OSError):
            if partial in _own_partials or not partial.is_file():
                continue
            if sys.platform == "win32":  # it cannot remove an open file
                partial.unlink()
            else:
                with partial.open("r+b") as file:
                    _lock(file, wait=False)
                    partial.unlink()


def _lock(file: BinaryIO, wait: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
