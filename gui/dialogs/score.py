"""To be written by reader."""

from PySide6.QtWidgets import QWidget

from neuropad.gui.document import Document


def score_file(document: Document, parent: QWidget) -> None:
    pass
