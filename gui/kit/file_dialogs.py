"""Asking for a file's name, starting from the folder last used."""

import os
from pathlib import Path

from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QFileDialog, QWidget

from neuropad.gui.kit import theme

TABLE_PATTERNS = (
    "*.csv *.tsv *.txt *.data *.dat *.gz *.xlsx *.xlsm *.xls *.ods *.arff "
    "*.parquet *.sav *.zsav *.dta"
)
TABLES = f"Tables ({TABLE_PATTERNS});;All files (*)"


def ask_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, _last_folder(), kinds)
    return _remember_folder(Path(name)) if name else None


def ask_to_save(parent: QWidget, title: str, kinds: str, suggestion: str) -> Path | None:
    """A name typed with no extension gets the suggestion's, before the question of overwriting."""
    dialog = QFileDialog(parent, title, _last_folder(), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(suggestion).suffix)
    dialog.selectFile(suggestion)
    path = _remember_folder(Path(dialog.selectedFiles()[0])) if dialog.exec() else None
    dialog.deleteLater()
    return path


def recent(key: str) -> list[Path]:
    """They are kept as bytes, because Qt's strings cannot hold a name that is not UTF-8."""
    kept = theme.preferences().value(key, "")
    names = os.fsdecode(bytes(kept.data())) if isinstance(kept, QByteArray) else str(kept)
    return [Path(name) for name in names.splitlines()]


def note_recent(key: str, path: Path, most: int) -> None:
    paths = list(dict.fromkeys([path, *recent(key)]))[:most]
    theme.preferences().setValue(key, QByteArray(b"\n".join(map(os.fsencode, paths))))


def _last_folder() -> str:
    return str(theme.preferences().value("folder", ""))


def _remember_folder(path: Path) -> Path:
    theme.preferences().setValue("folder", str(path.parent))
    return path
