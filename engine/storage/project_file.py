"""The .neuropad file: a zip of one JSON document and plain arrays. See docs/formats.md."""

import io
import os
import zlib
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
import numpy as np
import pandas as pd

from neuropad.engine.base.arrays import Flags, Floats
from neuropad.engine.base.atomic import atomic
from neuropad.engine.base.errors import FileError, NeuropadError
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.data.encoding import Encoding
from neuropad.engine.data.origin import Origin, StoredOrigin
from neuropad.engine.data.split import SplitRule
from neuropad.engine.project.attempt import Attempt, slimmed
from neuropad.engine.project.conformal import known_ranges
from neuropad.engine.project.costs import Costs
from neuropad.engine.project.handin import Handin
from neuropad.engine.project.project import Project, Refit
from neuropad.engine.project.provenance import Provenance
from neuropad.engine.project.ranges import USUAL_LEVEL, Ranges, checked_level
from neuropad.engine.settings.declarations import Settings
from neuropad.engine.storage.migrations import migrated
from neuropad.engine.storage.stored_network import StoredNetwork
from neuropad.engine.storage.validation import check_project, checked_attempt
from neuropad.engine.training.run import Run

VERSION = 2
DOCUMENT = "project.json"
MAX_BYTES = 8 * 2**30  # unpacked
MAX_DOCUMENT_BYTES = 2**30

DAMAGE = (
    BadZipFile,
    zlib.error,
    msgspec.MsgspecError,
    NeuropadError,
    ValueError,
    LookupError,
    EOFError,
    MemoryError,  # an array's header can claim any size
    OverflowError,
    RuntimeError,  # an encrypted zip, or JSON nested too deeply
    SyntaxError,  # from an array's header
)


@dataclass(frozen=True)
class _Header:
    format: str
    version: int


@dataclass(frozen=True)
class _StoredColumn:
    name: str
    cells: np.ndarray
    texts: list[str] | None = None  # if given, `cells` holds places in it, and -1 for empty


@dataclass(frozen=True)
class _Stored(_Header):
    network: StoredNetwork
    positions: dict[int, tuple[float, float]]
    settings: Settings
    weights: Floats
    start: Floats
    run: Run
    cutoff: float
    draw: int
    provenance: Provenance
    table_name: str
    encoding: Encoding
    is_test: Flags
    table: list[_StoredColumn] = field(default_factory=list)
    costs: Costs | None = None
    level: float = USUAL_LEVEL
    exported_ranges: Ranges | None = None
    rule: SplitRule = field(default_factory=SplitRule)
    tested: "_Stored | None" = None  # before it learned from its test rows too; it has no table
    handin: "_StoredHandin | None" = None
    origin: StoredOrigin | None = None
    attempts: "list[Attempt[_Stored]]" = field(default_factory=list)


@dataclass(frozen=True)
class _StoredHandin:
    lesson: str
    student: str
    seed: int
    place: int
    answers: dict[int, str]
    left: list[_Stored]


def save(project: Project, path: str | Path | BinaryIO) -> None:
    """Nothing is replaced or handed over until the new file has been opened again."""
    if isinstance(path, str | os.PathLike):
        with atomic(path) as file:
            _write_and_check(project, file, _folder_of(path))
    else:
        _write_and_check(project, buffer := io.BytesIO(), None)
        path.write(buffer.getvalue())


def load(path: str | Path | BinaryIO) -> Project:
    name = f"“{path}”" if isinstance(path, str | os.PathLike) else "The file"
    try:
        return _read(path).prepared()
    except OSError as error:
        raise FileError(f"{name} could not be opened: {error.strerror or error}.") from error
    except FileError as error:
        raise FileError(f"{name} {error}") from None
    except DAMAGE as error:
        raise FileError(
            f"{name} is damaged or is not a Neuropad project ({str(error)[:200]})."
        ) from error


def _folder_of(file: str | Path | BinaryIO) -> Path | None:
    return Path(file).parent.resolve() if isinstance(file, str | os.PathLike) else None


def _write_and_check(project: Project, file: BinaryIO, folder: Path | None) -> None:
    try:
        _write(project, file, folder)
        _read(file)
    except (*DAMAGE, TypeError) as error:
        cause = f"it {error}" if isinstance(error, FileError) else f"{str(error)[:200]}."
        raise FileError(
            f"Nothing was saved, because the file could not have been opened again: {cause}"
        ) from error


def _without_table(project: Project) -> _Stored:
    data = project.data
    return _Stored(
        format="neuropad",
        version=VERSION,
        network=StoredNetwork.of(project.network),
        positions=dict(project.positions),
        settings=project.settings,
        weights=project.weights,
        start=project.start,
        run=project.run,
        cutoff=project.cutoff,
        costs=project.costs,
        level=project.level,
        exported_ranges=known_ranges(project),
        draw=project.draw,
        provenance=project.provenance,
        table_name=data.name,
        encoding=data.encoding,
        is_test=data.is_test,
        rule=data.rule,
        tested=_without_table(project.tested) if project.is_refitted else None,
    )


def _with_table(project: Project) -> _Stored:
    table = project.data.table
    return replace(_without_table(project), table=[_stored(n, table[n]) for n in table.columns])


def _slim(stored: _Stored) -> _Stored:
    return replace(stored, run=slimmed(stored.run), tested=stored.tested and _slim(stored.tested))


def _write(project: Project, file: BinaryIO, folder: Path | None) -> None:
    stored = _with_table(project)
    if handin := project.handin:
        fields: dict[str, Any] = {**vars(handin), "left": [*map(_with_table, handin.left)]}
        stored = replace(stored, handin=_StoredHandin(**fields))
    attempts = [each.holding(_slim(_without_table(each.project))) for each in project.attempts]
    origin = project.data.origin.stored(folder) if project.data.origin else None
    stored = replace(stored, origin=origin, attempts=attempts)
    names: dict[object, str] = {}  # attempts share many arrays
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:

        def put(value: Any) -> object:
            if isinstance(value, np.generic):
                return value.item()
            key = (value.dtype, value.shape, sha256(value.tobytes()).digest())
            if key not in names:
                names[key] = f"arrays/{len(names)}.npy"
                with archive.open(names[key], "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, value, allow_pickle=False)
            return names[key]

        archive.writestr(DOCUMENT, msgspec.json.encode(stored, enc_hook=put))


def _read(file: str | Path | BinaryIO) -> Project:
    with ZipFile(file) as archive:
        stored = _unpacked(archive)
    origin = stored.origin.opened(_folder_of(file), stored.table_name) if stored.origin else None
    project = _on_its_table(stored, origin)
    if handin := stored.handin:
        fields: dict[str, Any] = {**vars(handin), "left": tuple(map(_on_its_table, handin.left))}
        project = replace(project, handin=Handin(**fields))
    attempts = (each.holding(_project(each.project, Dataset())) for each in stored.attempts)
    project = replace(project, attempts=tuple(map(checked_attempt, attempts)))
    if stored.version > 1:
        return project
    from neuropad.engine.storage.old_curves import with_present_curves  # start-up can skip it

    return with_present_curves(project)


def _on_its_table(stored: _Stored, origin: Origin | None = None) -> Project:
    table = pd.DataFrame({column.name: _cells(column) for column in stored.table})
    return _project(stored, Dataset(table, name=stored.table_name, origin=origin))


def _project(stored: _Stored, data: Dataset) -> Project:
    project = Project(
        network=stored.network.network(),
        positions=stored.positions,
        data=replace(data, encoding=stored.encoding, is_test=stored.is_test, rule=stored.rule),
        settings=stored.settings,
        weights=stored.weights,
        start=stored.start,
        run=stored.run,
        cutoff=stored.cutoff,
        costs=stored.costs,
        level=checked_level(stored.level),
        exported_ranges=stored.exported_ranges,
        draw=stored.draw,
        provenance=stored.provenance,
    )
    check_project(project)
    if stored.tested is None:
        return project
    return replace(project, refit=Refit(_project(stored.tested, data), project))


def _unpacked(archive: ZipFile) -> _Stored:
    """A FileError from here is a sentence that lacks its subject, the file."""
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    if sum(sizes.values()) > MAX_BYTES or sizes.get(DOCUMENT, 0) > MAX_DOCUMENT_BYTES:
        raise FileError(
            f"is too large to open. The limit is {MAX_BYTES // 2**30} GB unpacked, "
            f"of which {MAX_DOCUMENT_BYTES // 2**30} GB may be text."
        )
    document = archive.read(DOCUMENT)
    header = msgspec.json.decode(document, type=_Header)
    if header.format != "neuropad":
        raise ValueError(f"its format is {header.format!r}")
    if header.version > VERSION:
        raise FileError(
            f"was saved by a newer Neuropad (format {header.version}; this one reads "
            f"up to {VERSION}). Update Neuropad to open it."
        )

    @cache  # each array is read once, so the size limit holds
    def array(name: str) -> np.ndarray:
        with archive.open(name) as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    return msgspec.json.decode(
        migrated(document, header.version), type=_Stored, dec_hook=lambda _, name: array(name)
    )


def _stored(name: str, cells: pd.Series) -> _StoredColumn:
    if cells.dtype.kind in "fiM":
        return _StoredColumn(name, cells.to_numpy())
    places, texts = pd.factorize(cells)
    return _StoredColumn(name, places.astype(np.int32), texts.tolist())


def _cells(column: _StoredColumn) -> pd.Series:
    if column.cells.ndim != 1 or column.cells.dtype.kind not in "fiM":
        raise ValueError(f"the column {column.name!r} holds neither numbers, dates nor text")
    if column.texts is None:
        return pd.Series(column.cells)
    return pd.Series(np.array([*column.texts, None], dtype=object)[column.cells], dtype="str")
