"""The file that a table was read from, so that it can be read again.

A folder's name can give away a person or a client, so no saved file holds it.
"""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from zlib import crc32

from neuropad.engine.reading import ReadOptions


@dataclass(frozen=True)
class Origin:
    path: Path | None  # None once a project that was saved in another folder is opened
    options: ReadOptions = field(default_factory=ReadOptions)
    mark: int = 0  # enough to pick the path from a few known ones, and too little to reveal it

    @classmethod
    def of(cls, path: str | os.PathLike[str], options: ReadOptions | None = None) -> "Origin":
        # The table's columns know their own kinds, and some may be gone by the next reading.
        general = replace(options or ReadOptions(), kinds={}, like=())
        whole = Path(path).parent.resolve() / Path(path).name  # the file may be a changing link
        return cls(whole, general, crc32(os.fsencode(whole)) % 2**12)

    def stored(self, folder: Path | None) -> "StoredOrigin":
        """For a project file in that folder."""
        is_beside = self.path is not None and self.path.parent == folder
        return StoredOrigin(is_beside, self.options, self.mark)


@dataclass(frozen=True)
class StoredOrigin:
    is_beside: bool  # in the project's own folder
    options: ReadOptions
    mark: int

    def opened(self, folder: Path | None, name: str) -> Origin:
        path = folder / Path(name).name if folder and self.is_beside else None
        return Origin(path, self.options, self.mark)
