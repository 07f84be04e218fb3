"""The commands that open dialogs. Each imports its own, so that start-up need not wait for it."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from neuropad.gui.docking.workspace import Workspace
from neuropad.gui.session.document import Document


def type_table(document: Document, parent: QWidget) -> None:
    from neuropad.gui.dialogs.typed_table import type_table

    type_table(document, parent)


def resample(document: Document, parent: QWidget) -> None:
    from neuropad.gui.dialogs.sample import resample

    resample(document, parent)


def add_derived_input(document: Document, parent: QWidget) -> None:
    from neuropad.gui.dialogs.derived_input import add_derived_input

    add_derived_input(document, parent)


def make_autoencoder(document: Document) -> None:
    from neuropad.engine.project.autoencoder import as_autoencoder

    document.edit("Use the inputs as targets", as_autoencoder)


def score_file(document: Document, parent: QWidget) -> None:
    from neuropad.gui.dialogs.score import score_file

    score_file(document, parent)


def check_file(document: Document, parent: QWidget) -> None:
    from neuropad.gui.dialogs.new_rows import check_file

    check_file(document, parent)


def reload_table(document: Document, parent: QWidget) -> None:
    from neuropad.gui.dialogs.new_rows import reload_table

    reload_table(document, parent)


def find_network(document: Document, parent: QWidget) -> None:
    from neuropad.gui.dialogs.search import find_network

    find_network(document, parent)


def simplify(document: Document, parent: QWidget) -> None:
    from neuropad.gui.dialogs.simplify import simplify

    simplify(document, parent)


def ask_before_training(document: Document, parent: QWidget, epochs: int | None) -> None:
    from neuropad.gui.dialogs.train_further import ask_before_training

    ask_before_training(document, parent, epochs)


def import_file(document: Document, parent: QWidget, path: Path) -> None:
    from neuropad.gui.dialogs.import_table import import_file

    import_file(document, parent, path)


def import_text(document: Document, parent: QWidget, text: str) -> None:
    from neuropad.gui.dialogs.import_table import import_text

    import_text(document, parent, text)


def export_model(document: Document, workspace: Workspace) -> None:
    from neuropad.gui.dialogs.export import export_model

    export_model(document, workspace)


def copy_picture(document: Document, workspace: Workspace) -> None:
    from neuropad.gui.dialogs.export import copy_picture

    copy_picture(document, workspace)


def load_weights(document: Document, parent: QWidget) -> None:
    from neuropad.gui.dialogs.export import load_weights

    load_weights(document, parent)


def show_glossary(parent: QWidget) -> None:
    from neuropad.gui.dialogs.glossary import show_glossary

    show_glossary(parent)
