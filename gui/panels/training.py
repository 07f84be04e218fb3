"""The training settings, as a form made from their declarations."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from neuropad.engine.base.errors import SettingError
from neuropad.engine.base.formatting import number, typed_number
from neuropad.engine.data.split import SplitKind
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import DECLARATIONS, Settings
from neuropad.gui.docking.panel import Panel
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Choice, button, column, label, take_any_width
from neuropad.gui.session.document import Document

if TYPE_CHECKING:
    from neuropad.gui.controls.split_chooser import SplitChooser

FIRST = ("optimizer", "rate", "batch", "decay")
# A longer name wraps, and leaves its field room.
LABEL_WIDTH = 72
Field = QCheckBox | QComboBox | QLineEdit


class TrainingPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.fields: dict[str, Field] = {}
        self._long_titles: list[QWidget] = []
        self._shown: tuple[Settings, Settings | None] | None = None
        self.split: SplitChooser | None = None
        self._more = QWidget()
        self._more.hide()
        self._toggle = button(
            "More settings", self._toggle_more, "link", "Show or hide the other settings"
        )
        self._toggle.setObjectName("more settings")
        self.setLayout(
            column(label("Training", "heading"), self._form(FIRST), self._toggle, self._more)
        )

    def restyle(self, colours: theme.Theme) -> None:
        for title in self._long_titles:
            title.setFixedWidth(colours.px(LABEL_WIDTH))
            title.setMinimumHeight(title.heightForWidth(title.width()))

    def refresh(self, project: Project) -> None:
        if self.split:
            self.split.show_rule(project.data.rule, project.data.columns)
            self.split.setEnabled(not project.data.table.empty)
        if self._shown == (project.settings, project.run.hyperparameters):
            return
        settings, hyperparameters = self._shown = project.settings, project.run.hyperparameters
        for name, field in self.fields.items():
            value, chosen = getattr(settings, name), getattr(hyperparameters, name, None)
            why_not = _why_unused(name, hyperparameters or settings)
            tip = why_not or DECLARATIONS[name].help
            if isinstance(field, QCheckBox):
                field.setChecked(value)
            elif isinstance(field, QComboBox):
                if field.itemData(0) is None:
                    picked = DECLARATIONS[name].choices.get(str(chosen)) if value is None else ""
                    field.setItemText(0, f"auto: {picked}" if picked else "auto")
                field.setCurrentIndex(max(field.findData(value), 0))
            else:
                if not field.isModified():
                    field.setText("" if value is None else number(value, 10))
                grey = number(chosen, 2) if chosen and value is None and not why_not else ""
                field.setPlaceholderText(grey or "auto")
                tip += "\nThe grey number was chosen for you." * bool(grey)
            field.setEnabled(not why_not)
            field.setToolTip(rich(tip))

    def _toggle_more(self) -> None:
        if self._more.layout() is None:  # made only now, so that the window need not wait for it
            from neuropad.gui.controls.split_chooser import SplitChooser

            self.split = SplitChooser(brief=True)
            self.split.chosen.connect(self._choose_split)
            others = self._form(n for n in DECLARATIONS if n not in FIRST)
            self._more.setLayout(column(label("Predict for", "muted"), self.split, others))
            self.restyle(theme.current())
            self._show_again()
        self._more.setVisible(self._more.isHidden())
        self._toggle.setText("More settings" if self._more.isHidden() else "Fewer settings")

    def _form(self, names: Iterable[str]) -> QWidget:
        holder = QWidget()
        form = QFormLayout(holder, horizontalSpacing=8, verticalSpacing=4)
        form.setContentsMargins(0, 0, 0, 0)
        for name in names:
            declared = DECLARATIONS[name]
            self.fields[name] = field = self._field(name)
            field.setObjectName(f"setting {name}")
            field.setAccessibleName(declared.label)
            take_any_width(field)
            if isinstance(field, QCheckBox):
                form.addRow(field)
            else:
                wraps = len(declared.label) > 9 and not (declared.choices or name in FIRST)
                title = label(declared.label, "muted", wrap=wraps)
                if wraps:
                    self._long_titles.append(title)
                title.setToolTip(rich(declared.help))
                if declared.choices:  # their words need the whole width
                    form.addRow(column(title, field, spacing=2))
                else:
                    form.addRow(title, field)
        return holder

    def _field(self, name: str) -> Field:
        declared = DECLARATIONS[name]
        if declared.type is bool:
            box = QCheckBox(declared.label)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.clicked.connect(lambda checked: self._set(name, checked))
            return box
        if declared.choices:
            choice = Choice()
            choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            if getattr(Settings(), name) is None:
                choice.addItem("auto", None)
            for value, text in declared.choices.items():
                choice.addItem(text, value)
            choice.view().setMinimumWidth(choice.sizeHint().width() + 20)
            choice.activated.connect(lambda: self._set(name, choice.currentData()))
            return choice
        line = QLineEdit()
        line.editingFinished.connect(lambda: self._typed(name, line))
        line.returnPressed.connect(line.clearFocus)  # so that Space trains
        return line

    def _typed(self, name: str, line: QLineEdit) -> None:
        if not line.isModified():
            return
        line.setModified(False)
        text = line.text().strip()
        try:
            value = getattr(Settings(), name) if text in ("", "auto") else typed_number(text)
        except SettingError as error:
            self.document.refused.emit(str(error))
            self._show_again()
        else:
            self._set(name, int(value) if value is not None and value == int(value) else value)

    def _set(self, name: str, value: object) -> None:
        label = f"Change {DECLARATIONS[name].label.lower()}"
        self.document.edit(label, lambda p: p.with_settings(**{name: value}))
        self._show_again()  # it may have been refused

    def _choose_split(self, kind: SplitKind, name: str | None) -> None:
        from neuropad.engine.data.split_choice import choose_split

        def change(project: Project) -> Project:
            data, named = project.data, (name, None) if kind == "group" else (None, name)
            return project.with_split(choose_split(data.table, data.columns, kind, *named))

        self.document.pause()
        self.document.edit("Change the test rows", change)
        self.invalidate()

    def _show_again(self) -> None:
        self._shown = None
        self.invalidate()


def _why_unused(name: str, settings: Settings) -> str:
    if name in ("rate", "batch", "shuffle") and settings.optimizer == "lbfgs":
        return "L-BFGS looks at all rows at once and finds its own step size."
    if name == "momentum" and settings.optimizer != "momentum":
        return "Only the momentum method uses this."
    if name == "start_range" and settings.start != "range":
        return "Only used when the starting weights are in a range."
    return ""
