"""The question that decides the test rows: what will the model be asked about?"""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from neuropad.engine.cells.columns import Column, ColumnKind, Role
from neuropad.engine.data.split import USES, SplitRule
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Choice, column, label, take_any_width

NO_COLUMN = {"group": "Runs of neighbouring rows", "time": "The table’s own order"}
TIP = (
    "A score holds only for the use that was tested. New subjects are such as patients or stores "
    "that are not in this table. Changing the answer starts training again."
)


class SplitChooser(QWidget):
    chosen = Signal(str, object)  # a kind of split, and its column or None to have one found

    def __init__(self, brief: bool = False) -> None:
        """If `brief`, the reason is left to a tooltip."""
        super().__init__()
        self._shown: object = None
        self.use, self.by, self.why = Choice(), Choice(), label(look="muted", wrap=True)
        for kind, words in USES.items():
            self.use.addItem(words.capitalize(), kind)
        for box, name in ((self.use, "Predict for"), (self.by, "Column that splits the rows")):
            box.setAccessibleName(name)
            box.setObjectName(name.lower())
            take_any_width(box)
        self.use.setToolTip(rich(TIP))
        self.use.activated.connect(lambda: self._choose(None))
        self.by.activated.connect(lambda: self._choose(self.by.currentData()))
        self.setLayout(column(self.use, self.by, self.why, spacing=4))
        self.why.setVisible(not brief)

    def show_rule(self, rule: SplitRule, columns: Sequence[Column]) -> None:
        if self._shown == (rule, columns):
            return
        self._shown = rule, columns
        self.use.setCurrentIndex(self.use.findData(rule.kind))
        self.why.setText(rule.words)
        self.by.setToolTip(rich(rule.words))
        self.by.setVisible(rule.kind != "random")
        self.by.clear()
        self.by.addItem(NO_COLUMN.get(rule.kind, ""), "")
        for each in columns:
            if each.role is not Role.TARGET and each.kind is not ColumnKind.FORMULA:
                self.by.addItem(f"By {each.name}", each.name)
        self.by.setCurrentIndex(self.by.findData(rule.time if rule.kind == "time" else rule.group))

    def _choose(self, name: str | None) -> None:
        self._shown = None  # the choice may be refused, and the old one must then show again
        self.chosen.emit(self.use.currentData(), name)
