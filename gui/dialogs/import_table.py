"""To be written by reader."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from neuropad.gui.document import Document


def import_file(document: Document, parent: QWidget, path: Path) -> None:
    pass


def import_text(document: Document, parent: QWidget, text: str) -> None:
    pass
