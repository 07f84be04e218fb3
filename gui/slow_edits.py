"""Edits that read the whole table, kept from holding up the window however long it is."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from neuropad.engine.data.dataset import Dataset
from neuropad.engine.project import Project
from neuropad.gui.background import run_with_progress
from neuropad.gui.document import Document

QUICK_CELLS = 200_000


def edit_slowly(
    document: Document, parent: QWidget, label: str, change: Callable[[Project], Project]
) -> bool:
    """As `Document.edit`, but with progress and Cancel on a large table."""
    old = document.project
    if old.data.table.size <= QUICK_CELLS:
        return document.edit(label, change)

    def changed(_: object) -> Project:
        new = change(old)
        _ = new.data.training_rows, new.data.test_rows  # worked out here, and kept
        return new

    new = run_with_progress(parent, label, changed)
    return new is not None and document.edit(label, lambda _: new)


def edit_data(
    document: Document, parent: QWidget, label: str, change: Callable[[Dataset], Dataset]
) -> bool:
    return edit_slowly(document, parent, label, lambda old: old.with_data(change(old.data)))
