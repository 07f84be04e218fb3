"""The foot of the canvas: what blocks training, with its fix, and the zoom controls."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRect
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QWidget

from neuropad.engine.cells.columns import Role
from neuropad.engine.editing.column_roles import with_role
from neuropad.engine.project.problems import Problem
from neuropad.gui.canvas.commands import Commands
from neuropad.gui.canvas.state import CanvasState
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import caption
from neuropad.gui.kit.widgets import button, label, row


class Footer:
    def __init__(self, state: CanvasState, commands: Commands) -> None:
        self._state = state
        self._problem: Problem | None = None
        self.message = label(wrap=True)
        self.fix = button("Fix it", self._mend, "primary")
        self.fix.setObjectName("fix problem")
        self._menu = QMenu(self.fix)
        self.banner = QFrame(state.widget)
        self.banner.setProperty("look", "notice")
        layout = row(spacing=8)
        layout.addWidget(self.message, 1)
        layout.addWidget(self.fix)
        layout.setContentsMargins(10, 4, 4, 4)
        self.banner.setLayout(layout)
        self.banner.hide()

        def control(text: str, name: str, run: Callable[[], object] | None = None) -> QPushButton:
            made = button(text, run or commands.actions[name].trigger, "flat", name)
            made.setObjectName(name.lower())
            made.setAccessibleName(name)
            return made

        self.percent = control(
            "100%", "Actual size", lambda: state.zoom(theme.current().scale / state.camera.zoom)
        )
        self.controls = QWidget(state.widget)
        zoom = (control("−", "Zoom out"), self.percent, control("+", "Zoom in"))
        self.controls.setLayout(
            row(*zoom, control("Fit", "Zoom to fit"), control("Tidy", "Tidy"), spacing=0)
        )

    def show_problem(self, problem: Problem | None) -> None:
        said = self.message.text()
        self._problem = problem
        self.message.setText(problem.message if problem else "")
        if problem and problem.message != said:
            self.fix.setText(caption(problem.remedy or self._choice()[0]))
            self.arrange()
        self.banner.setVisible(problem is not None)

    def show_zoom(self) -> None:
        text = f"{self._state.camera.zoom / theme.current().scale:.0%}"
        if text != self.percent.text():
            self.percent.setText(text)

    def arrange(self) -> None:
        area, px = self._state.widget.rect(), theme.current().px
        self.percent.setFixedWidth(px(50))
        self.controls.adjustSize()
        self.controls.move(
            area.right() - self.controls.width() - 4, area.bottom() - self.controls.height() - px(1)
        )
        beside = self.controls.x() - 12 >= px(400)
        width = (self.controls.x() if beside else area.width()) - 12
        natural = self.message.fontMetrics().horizontalAdvance(self.message.text()) + 30
        width = min(width, natural + self.fix.sizeHint().width())
        height = max(self.banner.heightForWidth(width), px(34))
        foot = area.bottom() - 3 if beside else self.controls.y() - 4
        self.banner.setGeometry(QRect(6, foot - height, width, height))

    def _mend(self) -> None:
        if self._problem and self._problem.fix:
            self._state.document.edit(self._problem.remedy, self._problem.fix)
            self._state.widget.setFocus()
        else:
            self._choice()[1]().popup(self.fix.mapToGlobal(self.fix.rect().bottomLeft()))

    def _choice(self) -> tuple[str, Callable[[], QMenu]]:
        """What is wrong with the data takes a choice that only the user can make."""
        data = self._state.project.data
        chooser = self._state.widget.window().findChild(QPushButton, "choose data")
        if data.table.empty and chooser:
            return "Choose data", chooser.menu
        if data.encoding.targets and not data.encoding.inputs:
            return "Choose an input", partial(self._columns, Role.INPUT)
        return "Choose the target", partial(self._columns, Role.TARGET)

    def _columns(self, role: Role) -> QMenu:
        def use(name: str) -> None:
            self._state.document.edit(
                f"Choose {role}", lambda p: p.with_columns(with_role(p, name, role))
            )

        self._menu.clear()
        for column in self._state.project.data.columns:
            if column.role is not Role.TARGET:
                self._menu.addAction(caption(column.name), partial(use, column.name))
        return self._menu
