"""Opening an ONNX network, alone or on the table that is open."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from neuropad.engine.base.errors import TableError
from neuropad.engine.cells.columns import Role
from neuropad.engine.data.dataset import Dataset
from neuropad.engine.project.project import Project
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit.widgets import message_box


def opened_onnx(data: Dataset, parent: QWidget, path: Path) -> Project | None:
    """Only the user knows whether a table of the right shape is the network's own."""
    found = run_with_progress(parent, f"Opening {path.name}", lambda _: _projects(data, path))
    if not found:
        return None
    alone, on_table = found
    if not on_table:
        return alone
    box = message_box(
        parent,
        f"“{path.name}” fits the columns of “{data.name}”. Was it trained on that table, with its "
        "columns in this order and its numbers as they are here?",
    )
    answers = {
        box.addButton("&Use it on this table", QMessageBox.ButtonRole.YesRole): on_table,
        box.addButton("Open it &alone", QMessageBox.ButtonRole.NoRole): alone,
    }
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    return next((each for button, each in answers.items() if button is box.clickedButton()), None)


def _projects(data: Dataset, path: Path) -> tuple[Project, Project | None]:
    from neuropad.engine.importing.onnx_file import fitted_to, read_onnx  # slow to load

    dense, on_table = read_onnx(path), None
    targets = [column.name for column in data.encoding.targets]
    used = [c.name for c in data.columns if c.role is Role.INPUT and c.name in data.table]
    if targets and len(data.table):
        with suppress(TableError):
            table = data.table[used + targets]
            on_table = fitted_to(dense, table, targets[0] if len(targets) == 1 else targets)
    return fitted_to(dense, None, None), on_table
