"""Changing the table without holding up the window, however long the table is."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from neuropad.engine.data.dataset import Dataset
from neuropad.gui.background import run_with_progress
from neuropad.gui.document import Document


def edit_data(
    document: Document, parent: QWidget, label: str, change: Callable[[Dataset], Dataset]
) -> bool:
    """One undo step. Training goes on meanwhile, and then with the changed table."""
    old = document.project.data

    def changed(_: object) -> tuple[Dataset, int]:
        new = change(old)
        return new, len(new.training_rows) + len(new.test_rows)  # worked out here, and kept

    done = run_with_progress(parent, label, changed)
    return done is not None and document.edit(label, lambda project: project.with_data(done[0]))
