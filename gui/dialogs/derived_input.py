"""To be written by reader."""

from PySide6.QtWidgets import QWidget

from neuropad.gui.document import Document


def add_derived_input(document: Document, parent: QWidget) -> None:
    pass
