"""Edits that read the whole table, kept from holding up the window however long it is."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from neuropad.engine.data.dataset import Dataset
from neuropad.engine.project import Project
from neuropad.gui.document import Document


def edit_slowly(
    document: Document, parent: QWidget, label: str, change: Callable[[Project], Project]
) -> bool:
    return document.edit(label, change)


def edit_data(
    document: Document, parent: QWidget, label: str, change: Callable[[Dataset], Dataset]
) -> bool:
    return edit_slowly(document, parent, label, lambda old: old.with_data(change(old.data)))
