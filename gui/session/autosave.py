"""Keeping a copy of unsaved work, to offer back after a crash."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QTimer

from neuropad.engine.base.atomic import atomic
from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.storage import SUFFIX
from neuropad.gui.jobs.background import Latest
from neuropad.gui.session.document import Document

SOONEST_MS = 1_000
RETRY_MS = 10_000
REST = 20  # a large project waits this many times as long as its last copy took


def folder() -> Path:
    from platformdirs import user_state_path  # start-up can skip it

    return user_state_path("neuropad", appauthor=False) / "autosave"


def _folders() -> set[Path]:
    """On Windows, the first release kept its copies in a folder that repeated the name."""
    from platformdirs import user_state_path

    return {folder(), user_state_path("neuropad") / "autosave"}


@dataclass(frozen=True)
class Copy:
    """One window's autosave. While the window lives it holds the lock, so no other takes it."""

    path: Path
    lock: QLockFile

    @classmethod
    def claim(cls, path: Path) -> "Copy | None":
        lock = QLockFile(str(path.with_suffix(".lock")))
        lock.setStaleLockTime(0)  # a lock is stale only when its process has ended
        return cls(path, lock) if lock.tryLock(0) else None

    @property
    def origin(self) -> Path | None:
        """The file that the work came from."""
        name = self._noted[1]
        return Path(name) if name else None

    @property
    def stamp(self) -> str:
        """That file's stamp when the work last agreed with it."""
        return self._noted[0]

    def note_origin(self, origin: Path | None, stamp: str) -> None:
        with atomic(self.path.with_suffix(".origin")) as file:
            file.write(os.fsencode(f"{stamp}\0{origin.resolve() if origin else ''}"))

    @property
    def _noted(self) -> tuple[str, str]:
        with suppress(OSError, ValueError):
            text = os.fsdecode(self.path.with_suffix(".origin").read_bytes())
            return text.rpartition("\0")[::2]
        return "", ""

    def clear(self) -> None:
        for path in (self.path, self.path.with_suffix(".origin")):
            with suppress(OSError):
                path.unlink()


def orphans() -> Iterator[Copy]:
    """The copies that were left by windows which never closed."""
    files = (file for each in _folders() for file in each.glob("[!.]*"))
    paths = {file.with_name(file.name.partition(".")[0] + SUFFIX) for file in files}
    for copy in filter(None, map(Copy.claim, sorted(paths))):
        if copy.path.exists():
            yield copy
        else:  # it was killed before its first copy was whole
            copy.clear()
            copy.lock.unlock()


class Autosave(QObject):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._copy: Copy | None = None
        self._written: object = None  # the project, with its attempts
        self._warned = False
        self._writer = Latest(self, self._finished, self._failed, kernels=False)
        self._timer = QTimer(self, singleShot=True, interval=SOONEST_MS)
        self._timer.timeout.connect(self._save)
        document.changed.connect(self._schedule)
        document.edited.connect(self._schedule)
        document.attempts.changed.connect(self._schedule)

    def adopt(self, copy: Copy) -> None:
        """Go on with the copy from which this window's work was recovered."""
        self._release()
        self._copy = copy

    def close(self) -> None:
        self._timer.stop()
        self._writer.close()
        self._release()

    def _release(self) -> None:
        if self._copy:
            self._copy.clear()
            self._copy.lock.unlock()
        self._copy = self._written = None

    def _schedule(self) -> None:
        if not (self._document.has_unsaved_work or self._writer.busy):
            self._release()  # at once, or a crash could offer back less than was saved
        elif not self._timer.isActive():
            self._timer.start()

    def _save(self) -> None:
        from neuropad.engine.storage import project_file  # loaded once the window is up

        project, origin, stamp = self._document.work, self._document.path, self._document.stamp
        attempts = self._document.attempts
        if self._writer.busy:
            self._schedule()
        elif not self._document.has_unsaved_work:
            self._release()
        elif (project, attempts.kept) != self._written and (copy := self._claim()):
            whole = attempts.joined(project)

            def write(_: object) -> float:
                began = monotonic()
                copy.note_origin(origin, stamp)
                project_file.save(whole, copy.path)
                return monotonic() - began

            self._written = project, attempts.kept
            self._writer.request(write)

    def _claim(self) -> Copy | None:
        if not self._copy:
            with suppress(OSError):
                folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            self._copy = Copy.claim(folder() / f"{uuid4().hex}{SUFFIX}")
        if not self._copy:
            self._failed(NeuropadError(f"Could not write in “{folder()}”."))
        return self._copy

    def _finished(self, seconds: float) -> None:
        self._timer.setInterval(max(SOONEST_MS, round(1000 * REST * seconds)))

    def _failed(self, error: NeuropadError) -> None:
        self._written = None
        self._timer.start(RETRY_MS)
        if not self._warned:
            self._warned = True
            self._document.refused.emit(f"Autosave is not working, so save often. {error}")
