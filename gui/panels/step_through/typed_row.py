"""Typing one row, with its target, to step through."""

import pandas as pd
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QScrollArea,
    QWidget,
)

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.cells.columns import ColumnKind
from neuropad.engine.cells.dates import DATE_TYPE
from neuropad.engine.data.typed_cells import typed_cell
from neuropad.engine.project.project import Project
from neuropad.gui.dialogs.import_options import compact_box
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import column, label

MOST_FIELDS = 30


class TypedRow(QDialog):
    """Once accepted, `row` holds what was typed. The fields begin as the row `like` has them."""

    def __init__(self, parent: QWidget, project: Project, like: pd.DataFrame) -> None:
        super().__init__(parent)
        self.setWindowTitle("Type a row")
        self.row = like
        self.fields: dict[str, QComboBox | QLineEdit] = {}
        self._encoding = encoding = project.data.encoding
        holder = QWidget()
        form = QFormLayout(holder)
        needed = encoding.sources(project.network.input_features + encoding.outputs)
        for name in dict.fromkeys([*needed[:MOST_FIELDS], *(c.name for c in encoding.targets)]):
            self.fields[name] = field = self._field(name, like)
            field.setAccessibleName(name)
            is_target = encoding[name].column in encoding.targets
            form.addRow(label(name + " (target)" * is_target), field)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(holder)
        self.fault = label(look="danger", wrap=True)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._kept = like.reindex(columns=[name for name in needed if name not in self.fields])
        others = f" The other {self._kept.shape[1]:,} columns stay as they are." * (
            not self._kept.empty
        )
        hint = label(f"Leave the target empty to go forward only.{others}", "muted", wrap=True)
        px = theme.current().px
        self.resize(px(400), min(holder.sizeHint().height() + px(140), px(600)))
        self.setLayout(column(scroller, hint, self.fault, buttons, margin=12))
        self.finished.connect(self.deleteLater)

    def accept(self) -> None:
        try:
            typed = pd.DataFrame({name: self._cell(name) for name in self.fields})
        except NeuropadError as error:
            self.fault.setText(str(error))
        else:
            self.row = typed.join(self._kept.reset_index(drop=True))
            super().accept()

    def _field(self, name: str, like: pd.DataFrame) -> QComboBox | QLineEdit:
        coding = self._encoding[name]
        given = name in like and not pd.isna(like[name].iloc[0])
        if coding.categories:
            choice = compact_box(name)
            choice.addItems(list(dict.fromkeys([*coding.categories, ""])))
            choice.setCurrentIndex(max(int(coding.codes(like)[0]), 0) if given else 0)
            return choice
        cell = like[name].iloc[0] if given else ""
        return QLineEdit(str(cell).removesuffix(".0"))

    def _cell(self, name: str) -> pd.Series:
        field, declared = self.fields[name], self._encoding[name].column
        if isinstance(field, QComboBox):
            return pd.Series([field.currentText() or None], dtype="str")
        kind = DATE_TYPE if declared.kind is ColumnKind.DATE else "float64"
        cell = typed_cell(pd.Series(dtype=kind), declared, (), field.text())
        return pd.Series([cell], dtype=kind)
