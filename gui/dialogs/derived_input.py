"""Adding an input that is worked out from other columns."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from neuropad.engine.base.errors import TableError
from neuropad.engine.base.formatting import number
from neuropad.engine.cells.columns import Column, Role
from neuropad.engine.data import formula
from neuropad.engine.data.derived import derived_column, derived_values, formula_sources
from neuropad.gui.dialogs.import_options import compact_box
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import button, column, label, row, set_look
from neuropad.gui.session.document import Document

SAMPLE_ROWS = 20_000  # tried at every key press
HELP = f"Use + − * / ^, brackets, and {', '.join(formula.FUNCTIONS)}."


def add_derived_input(document: Document, parent: QWidget) -> None:
    data = document.project.data
    if data.table.empty:
        document.refused.emit("A derived input needs a table. Open one, or pick built-in data.")
    elif not formula_sources(data.columns):
        document.refused.emit("A derived input needs a number column that is not the target.")
    else:
        DerivedInputDialog(document, parent).open()


class DerivedInputDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, data = document, document.project.data
        self._columns = data.columns
        self._sample = data.table.iloc[:: len(data.table) // SAMPLE_ROWS + 1]
        self._derived: Column | None = None

        self.field = QLineEdit(placeholderText="such as x^2, x*y or log(x)")
        self.field.setAccessibleName("Formula")
        self.field.textChanged.connect(self._try)
        self.verdict = label(wrap=True)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.verdict.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.add_button = button("Add input", self.accept, "primary")
        self.add_button.setDefault(True)
        insert = compact_box("Column")
        insert.setPlaceholderText("Column")
        insert.setToolTip(rich("Put a column’s name into the formula"))
        insert.addItems(list(formula_sources(data.columns)))
        insert.textActivated.connect(self._insert)
        insert.activated.connect(
            lambda: insert.setCurrentIndex(-1), Qt.ConnectionType.QueuedConnection
        )
        ideas = (
            button(self._short(text), partial(self.field.setText, text), tip=text)
            for text in self._ideas()
        )

        self.setWindowTitle("Derived input")
        self.setMinimumWidth(theme.current().px(480))
        self.setLayout(
            column(
                label("A new input, worked out from other columns", "heading"),
                row(self.field, insert),
                row(*ideas, None),
                self.verdict,
                row(None, button("Cancel", self.reject), self.add_button),
                spacing=10,
                margin=16,
            )
        )
        self.field.setFocus()
        self.finished.connect(self.deleteLater)
        self._try("")

    def accept(self) -> None:
        new = self._derived
        if new and self._document.edit(
            "Add a derived input", lambda old: old.with_columns([*old.data.columns, new])
        ):
            super().accept()

    def _insert(self, name: str) -> None:
        self.field.insert(formula.spelled_name(name))
        self.field.setFocus()

    def _ideas(self) -> list[str]:
        sources = formula_sources([c for c in self._columns if c.role is Role.INPUT])
        # The square or logarithm of a column of 0s and 1s would be no example to follow.
        sources = sorted(sources, key=lambda name: self._sample[name].iloc[:200].nunique() <= 2)
        names = [formula.spelled_name(name) for name in sources[:2]]
        ideas = [f"{name}²" for name in names] + ["·".join(names)] * (len(names) == 2)
        ideas += [f"{function}({name})" for function in ("sin", "log") for name in names[:1]]
        taken = {each.name for each in self._columns}
        return [idea for idea in ideas if idea not in taken]

    def _short(self, text: str) -> str:
        room = theme.current().px(120)
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room)

    def _try(self, text: str) -> None:
        self._derived, words, look = None, HELP, "muted"
        try:
            if text.strip():
                derived = derived_column(text, self._columns)
                self._derived, words, look = derived, self._describe(derived.name), ""
        except TableError as error:
            words, look = str(error), "danger"
        self.verdict.setText(words)
        set_look(self.verdict, look)
        self.add_button.setEnabled(self._derived is not None)

    def _describe(self, name: str) -> str:
        values = derived_values(name, self._sample, self._columns)
        known = values[~np.isnan(values)]
        if not len(known):
            raise TableError(f"{name} has no value in any row. Change the formula.")
        words = f"{name} runs from {number(known.min())} to {number(known.max())}."
        if gaps := 1 - len(known) / len(values):
            words += f" In {number(100 * gaps, 2)}% of rows it has no value, and gets the average."
        return words
