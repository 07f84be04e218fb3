"""Asking what a miss and a false alarm cost."""

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from neuropad.engine.base.errors import SettingError
from neuropad.engine.base.formatting import number, shortened, typed_number
from neuropad.engine.project.contributions import class_of_interest
from neuropad.engine.project.costs import Costs
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import column, label, set_look
from neuropad.gui.session.document import Document


class CostsDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, project = document, document.project
        self._classes, costs = project.predictor.classes, project.predictor.costs
        self._costs: Costs | None = None
        self.setWindowTitle("What mistakes cost")
        self.setMinimumWidth(theme.current().px(440))
        self.sought = QComboBox()
        self.sought.addItems([shortened(name, 40) for name in self._classes])
        self.sought.setCurrentIndex(class_of_interest(project))
        self.miss, self.false_alarm = (
            QLineEdit(number(cost, 12))
            for cost in ((costs.miss, costs.false_alarm) if costs else (1, 1))
        )
        self._meanings = label(look="small", wrap=True), label(look="small", wrap=True)
        form = QFormLayout()
        form.addRow("Looking for", self.sought)
        form.addRow("A miss costs", column(self.miss, self._meanings[0], spacing=2))
        form.addRow("A false alarm costs", column(self.false_alarm, self._meanings[1], spacing=2))
        self.outcome = label(wrap=True)
        self.outcome.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 4)

        buttons, roles = QDialogButtonBox(), QDialogButtonBox.ButtonRole
        buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        self.use = buttons.addButton("Judge by cost", roles.AcceptRole)
        self.remove = buttons.addButton("Remove the costs", roles.ResetRole)
        self.remove.setVisible(bool(costs))
        self.remove.clicked.connect(self._remove)
        self.setLayout(column(form, self.outcome, buttons, spacing=10, margin=14))
        self.sought.setAccessibleName("Looking for")
        self.sought.currentIndexChanged.connect(self._preview)
        for name, field in (("miss", self.miss), ("false alarm", self.false_alarm)):
            field.setObjectName(name)
            field.setAccessibleName(f"Cost of a {name}")
            field.textChanged.connect(self._preview)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._finish)
        self._preview()
        self.miss.setFocus()
        self.miss.selectAll()

    def _preview(self) -> None:
        project, place = self._document.project, self.sought.currentIndex()
        sought, other = (f"“{shortened(self._classes[k], 24)}”" for k in (place, 1 - place))
        self._meanings[0].setText(f"It says {other}, and the row is really {sought}.")
        self._meanings[1].setText(f"It says {sought}, and the row is really {other}.")
        try:
            prices = (typed_number(field.text()) for field in (self.miss, self.false_alarm))
            self._costs = Costs(next(prices), next(prices), self._classes[place])
            cutoff = self._costs.cutoff(project.data, place, project.settings.balance)
            words = f"It is cheapest to say {sought} from a probability of {number(100 * cutoff)}%."
        except SettingError as error:
            is_blank = not (self.miss.text().strip() and self.false_alarm.text().strip())
            self._costs, words = None, "Give both costs, in any unit." if is_blank else str(error)
        self.outcome.setText(words)
        set_look(self.outcome, "" if self._costs else "danger")
        self.use.setEnabled(bool(self._costs))

    def _remove(self) -> None:
        self._costs = None
        self.accept()

    def _finish(self, accepted: int) -> None:
        if accepted:
            costs = self._costs
            self._document.edit("Costs", lambda project: project.with_costs(costs))
        self.deleteLater()
