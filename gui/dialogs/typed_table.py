"""Typing a small table, such as a truth table, with no file."""

from functools import partial

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.progress import Report
from neuropad.engine.data.import_draft import Choices, Draft
from neuropad.engine.project.builtin import with_own_table
from neuropad.engine.project.project import Project
from neuropad.engine.reading import read_text
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import button, column, label, row
from neuropad.gui.session.document import Document

NAME = "My table"
HOW = (
    "Put the columns’ names on the first line, and then one row on each line, with commas "
    "between. The last column is the one to predict."
)
TOO_SHORT = "Type a line of names, and at least one row under it."
EXAMPLE = "a, b, xor\n0, 0, 0\n0, 1, 1\n1, 0, 1\n1, 1, 0"


def type_table(document: Document, parent: QWidget) -> None:
    TypedTable(document, parent).open()


class TypedTable(QDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self.setWindowTitle("Type a table")
        self.text = QPlainTextEdit(EXAMPLE, tabChangesFocus=True)
        self.text.setAccessibleName("The table")
        self.text.selectAll()  # so that typing replaces the example
        self.fault = label(look="danger", wrap=True)
        self.fault.hide()
        use = button("Use this table", self.accept, "primary")
        buttons = row(None, button("Cancel", self.reject), use)
        how = label(HOW, "muted", wrap=True)
        self.setLayout(column(how, self.text, self.fault, buttons, spacing=10, margin=16))
        self.resize(theme.current().px(440), theme.current().px(340))
        self.finished.connect(self.deleteLater)

    def accept(self) -> None:
        """What looks like a slip is pointed out once, while it can still be put right."""
        self._document.pause()
        text = self.text.toPlainText()
        found = run_with_progress(self, "Reading", partial(_read, self._document.project, text))
        if not found:
            return
        new, doubt = found
        if not new or (doubt and doubt != self.fault.text()):
            self.fault.setText(doubt)
            self.fault.show()
        elif self._document.edit("Type a table", lambda _: new):
            super().accept()


def _read(old: Project, text: str, report: Report) -> tuple[Project | None, str]:
    """The project on that table, if it can be read, and whatever seems wrong with it."""
    if len(text.strip().splitlines()) < 2:
        return None, TOO_SHORT
    try:
        reading = read_text(text, report=report)
        draft = Draft.of(reading, Choices(target=reading.table.columns[-1]))
        columns = draft.with_formulas_of(old.data.columns)
        new = with_own_table(old, reading.table, columns, NAME, draft.rule)
    except NeuropadError as error:
        return None, str(error).removeprefix("Cannot read the pasted text. ")
    doubt = next((note for note in reading.notes if note.doubt), None)
    return new, f"{doubt} Put that right, or press the button again." if doubt else ""
