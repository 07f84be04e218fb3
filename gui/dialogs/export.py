"""The Export dialog, copying a picture, and loading weights."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from neuropad.engine.base.atomic import atomic, require_other_file
from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.progress import Report
from neuropad.engine.export import export, format_of
from neuropad.engine.export.formats import FORMATS, HISTORY, PYTORCH, Format
from neuropad.engine.project.problems import network_problem
from neuropad.gui.dialogs import panel_picture
from neuropad.gui.docking.workspace import SIDEBAR, Workspace
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.kit.file_dialogs import ask_to_open, ask_to_save
from neuropad.gui.kit.widgets import Line, button, column, label, row, set_look, tell
from neuropad.gui.session.document import Document

WEIGHT_FILES = "Exported weights (*.json *.csv *.npz);;All files (*)"
NO_ROWS = "This file holds none of your rows. A saved project does hold them."


def export_model(document: Document, workspace: Workspace) -> None:
    ExportDialog(document, workspace).open()


def copy_picture(document: Document, workspace: Workspace) -> None:
    """Copy the panel that has the keyboard's focus, or else the network."""
    focus = QApplication.focusWidget()
    chain = []
    while focus:
        chain.append(focus.objectName())
        focus = focus.parentWidget()
    name = next((name for name in reversed(chain) if name in _panels(workspace)), "network")
    if image := panel_picture.taken(workspace, name, panel_picture.image):
        QApplication.clipboard().setImage(image)
        document.said.emit(f"Copied a picture of {workspace.places[name].title}")


def load_weights(document: Document, parent: QWidget) -> None:
    from neuropad.engine.importing.weights import with_weights_from

    if path := ask_to_open(parent, "Load weights", WEIGHT_FILES):
        document.pause()
        project = document.project
        loaded = run_with_progress(
            parent, f"Reading {path.name}", lambda _: with_weights_from(project, path)
        )
        if loaded and document.edit("Load weights", lambda _: loaded):
            document.said.emit(f"Loaded the weights in {path.name}")


def _panels(workspace: Workspace) -> dict[str, str]:
    return {name: place.title for name, place in workspace.places.items() if place.group != SIDEBAR}


class ExportDialog(QDialog):
    def __init__(self, document: Document, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._document, self._workspace = document, workspace
        self.setObjectName("export dialog")
        self.setWindowTitle("Export")
        self.finished.connect(self.deleteLater)

        self._formats = self._list_formats()
        self._rows = QCheckBox("Include rows of my table")
        self._table = QLineEdit("data")
        self._keep = QLineEdit(placeholderText="A key or other columns, with commas between")
        self._spark = QCheckBox("For Spark, not SQLite, DuckDB or PostgreSQL")
        self._panel = QComboBox()
        self._panel.addItem("The network’s diagram, for print")
        for name, title in _panels(workspace).items():
            if name in workspace.offered:
                self._panel.addItem(f"{title}, as on screen", name)
        self._note = label(look="muted", wrap=True)
        self._copy = button("Copy picture", self._copy_picture)
        self._save = button("Export…", self._export, "primary")
        self._save.setDefault(True)
        self._form = QFormLayout()
        self._fields: dict[str, QWidget] = {
            "rows": self._rows,
            "table": self._table,
            "keep": self._keep,
            "spark": self._spark,
            "panel": self._panel,
        }
        self._form.addRow(self._rows)
        self._form.addRow("Table", self._table)
        self._form.addRow("Also return", self._keep)
        self._form.addRow(self._spark)
        self._form.addRow("Picture of", self._panel)
        others = {"formats": self._formats, "copy": self._copy, "save": self._save}
        for name, control in (self._fields | others).items():
            control.setObjectName(f"export {name}")

        choices = QWidget()  # of a steady height, so that the list stays still
        choices.setLayout(column(self._form, None, self._note))
        choices.setMinimumHeight(theme.current().px(134))
        buttons = row(self._copy, None, button("Cancel", self.reject), self._save)
        layout = column(self._formats, choices, buttons, spacing=10, margin=16)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        wanted = QSize(theme.current().px(660), theme.current().px(28 * len(FORMATS) + 220))
        self.resize(wanted.boundedTo(self.screen().availableSize()))

        self._formats.currentRowChanged.connect(self._show_choices)
        self._formats.itemDoubleClicked.connect(self._save.click)
        self._rows.toggled.connect(self._show_choices)
        self._panel.currentIndexChanged.connect(self._show_choices)
        titles, last = [each.title for each in FORMATS], theme.preferences().value("export")
        self._formats.setCurrentRow(titles.index(last) if last in titles else 0)

    def _list_formats(self) -> QListWidget:
        formats, px = QListWidget(), theme.current().px
        formats.setAccessibleName("Format")
        formats.setStyleSheet("::item:hover:!selected { background: transparent; }")
        for each in FORMATS:
            item = QListWidgetItem(formats)
            item.setSizeHint(QSize(0, px(28)))
            words = f"{each.title}, {each.suffix}: {each.purpose}"
            item.setData(Qt.ItemDataRole.AccessibleTextRole, words)
            title, suffix = Line(each.title, "heading"), Line(each.suffix, "muted")
            title.setFixedWidth(px(116))
            suffix.setFixedWidth(px(88))
            line, layout = QWidget(), row(title, suffix, Line(each.purpose))
            layout.setContentsMargins(px(8), 0, 0, 0)
            line.setLayout(layout)
            formats.setItemWidget(item, line)
        return formats

    @property
    def _format(self) -> Format:
        return FORMATS[self._formats.currentRow()]

    @property
    def _pictured(self) -> str | None:
        """The panel to take a picture of, if that is what was chosen."""
        return self._panel.currentData() if self._format.is_picture else None

    def _show_choices(self) -> None:
        chosen = self._format
        for name, field in self._fields.items():
            wanted = chosen.is_picture if name == "panel" else name in chosen.options
            self._form.setRowVisible(field, wanted)
        self._copy.setVisible(chosen.is_picture)
        obstacle = self._obstacle()
        self._save.setEnabled(not obstacle)
        self._copy.setEnabled(not obstacle)
        self._note.setText(obstacle or self._contents())
        set_look(self._note, "danger" if obstacle else "muted")

    def _obstacle(self) -> str:
        project, chosen = self._document.project, self._format
        if chosen is HISTORY or chosen.suffix == ".gif":
            return "" if project.run.epoch else "There is no run yet. Train the network first."
        if chosen.is_picture and (self._pictured or project.network.neurons):
            return ""
        found = network_problem(project)
        return found.message if found else ""

    def _contents(self) -> str:
        if self._pictured:
            return "The picture shows all that the panel does, including any of your rows."
        asked = "rows" in self._format.options and self._rows.isChecked()
        words = "Anyone who gets this file will see rows of your table." if asked else NO_ROWS
        if self._document.project.is_fresh and not self._document.training:
            words += "\nThe network is untrained, and will be labelled so."
        return words

    def _options(self, chosen: Format) -> dict[str, Any]:
        options = {
            "rows": self._rows.isChecked() and "rows" in self._format.options,
            "history": True,
            "torch": True,
            "spark": self._spark.isChecked(),
            "table": self._table.text().strip(),
            "keep": [name.strip() for name in self._keep.text().split(",") if name.strip()],
        }
        return {name: options[name] for name in chosen.options}

    def _export(self) -> None:
        chosen, document = self._format, self._document
        ending = {HISTORY.title: "history", "Weights": "weights", PYTORCH.title: "net"}
        stem = f"{document.title} {ending.get(chosen.title, 'model')}"
        stem = "_".join(stem.lower().split()) if chosen.suffix == ".py" else stem
        kinds = f"{chosen.title} (*{chosen.suffix})"
        path = ask_to_save(self, "Export", kinds, stem + chosen.suffix)
        try:
            if path and self._write(path):
                theme.preferences().setValue("export", chosen.title)
                document.said.emit(f"Exported {path.name}")
                self.accept()
        except NeuropadError as error:
            tell(self, str(error))

    def _write(self, path: Path) -> bool:
        document = self._document
        chosen = format_of(path, self._format.options)  # a typed extension wins
        if document.path:
            require_other_file(path, document.path)
        if self._pictured and chosen.is_picture:
            content = panel_picture.taken(
                self._workspace, self._pictured, lambda p: panel_picture.encoded(p, chosen.suffix)
            )
            if content:
                with atomic(path) as file:
                    file.write(content)
            return bool(content)
        # A project never changes, so training can go on while this one is written.
        project = document.settle() if document.training else document.project
        options = self._options(chosen)

        def write(report: Report) -> bool:
            export(project, path, report, **options)
            return True

        return bool(run_with_progress(self, f"Exporting {path.name}", write, chosen.runs_network))

    def _copy_picture(self) -> None:
        if self._pictured:
            image = panel_picture.taken(self._workspace, self._pictured, panel_picture.image)
        else:
            image = panel_picture.diagram(self._document.project, self)
        if image:
            QApplication.clipboard().setImage(image)
            self._document.said.emit("Copied the picture")
            self.accept()
