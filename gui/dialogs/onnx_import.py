"""Opening an ONNX network, alone or on the table that is open."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import Role
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.project.project import Project
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit.widgets import message_box, tell
from neuropad.gui.session.document import Document

ALONE = "Open it &alone"


def opened_onnx(data: Dataset, parent: QWidget, path: Path) -> Project | None:
    """Only the user knows whether a table of the right shape is the network's own."""
    found = run_with_progress(parent, f"Opening {path.name}", lambda _: _projects(data, path))
    if not found:
        return None
    return found[ALONE] if len(found) == 1 else _chosen(found, data, parent, path)


def await_table(document: Document, parent: QWidget, path: Path) -> None:
    """A table that comes second would leave only the wiring, so the weights are offered again."""
    work = document.undo_stack

    def notice() -> None:
        if document.undo_stack is not work or len(document.project.data.table):
            document.edited.disconnect(notice)
            QTimer.singleShot(0, parent, offer)  # once the dialog that brought it has closed

    def offer() -> None:
        data = document.project.data
        if document.undo_stack is not work or not document.project.is_fresh:
            return
        found = run_with_progress(parent, f"Opening {path.name}", lambda _: _projects(data, path))
        fitting = {words: each for words, each in (found or {}).items() if words != ALONE}
        if found and not fitting:
            tell(
                parent,
                f"“{path.name}” does not fit the columns of “{data.name}”, so the network starts "
                "from new weights. Undo brings its own back.",
            )
        elif fitting and (project := _chosen(fitting, data, parent, path)):
            document.edit("Load weights", lambda _: project)

    if document.project.data.table.empty:
        document.edited.connect(notice)


def _chosen(
    found: dict[str, Project], data: Dataset, parent: QWidget, path: Path
) -> Project | None:
    box = message_box(
        parent,
        f"“{path.name}” fits the columns of “{data.name}”. Was it trained on that table, with its "
        "columns in this order and its numbers as they are here?",
    )
    answers = {
        box.addButton(words, QMessageBox.ButtonRole.YesRole): each for words, each in found.items()
    }
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    return next((each for button, each in answers.items() if button is box.clickedButton()), None)


def _projects(data: Dataset, path: Path) -> dict[str, Project]:
    """By the words of the button that chooses each."""
    from neuropad.engine.importing.onnx_file import fitted_to, read_onnx  # slow to load

    dense, found = read_onnx(path), {}
    targets = [column.name for column in data.encoding.targets]
    used = [c.name for c in data.columns if c.role is Role.INPUT and c.name in data.table]
    if targets and len(data.table) and not data.encoding.is_autoencoder:
        with suppress(TableError):
            table, target = data.table[used + targets], targets[0] if len(targets) == 1 else targets
            found["&Use it on this table"] = fitted_to(dense, table, target)
            # Most networks are given pixels from 0 to 1, and most tables hold 0 to 255.
            if (image := data.encoding.image) and image.scale > 1:
                divided = fitted_to(dense.dividing_inputs(image.scale), table, target)
                found[f"Use it with the pixels &divided by {image.scale:g}"] = divided
    return found | {ALONE: fitted_to(dense, None, None)}
