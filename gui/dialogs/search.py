"""To be written by results."""

from PySide6.QtWidgets import QWidget

from neuropad.gui.document import Document


def find_network(document: Document, parent: QWidget) -> None:
    pass
