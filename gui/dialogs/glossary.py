"""To be written by lessons."""

from PySide6.QtWidgets import QWidget


def show_glossary(parent: QWidget) -> None:
    pass
