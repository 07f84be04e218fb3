"""The foot of the canvas: what blocks training, with its fix, and the zoom controls."""

from collections.abc import Callable

from PySide6.QtCore import QRect
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from neuropad.engine.problems import Problem
from neuropad.gui import theme
from neuropad.gui.canvas.commands import Commands
from neuropad.gui.canvas.stage import Stage
from neuropad.gui.widgets import button, label, row


class Footer:
    def __init__(self, stage: Stage, commands: Commands) -> None:
        self._stage = stage
        self._problem: Problem | None = None
        self.message = label(wrap=True)
        self.fix = button("", self._mend, "primary")
        self.fix.setObjectName("fix problem")
        self.banner = QFrame(stage.widget)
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
            "100%", "Actual size", lambda: stage.zoom(theme.current().scale / stage.camera.zoom)
        )
        self.controls = QWidget(stage.widget)
        zoom = (control("−", "Zoom out"), self.percent, control("+", "Zoom in"))
        self.controls.setLayout(
            row(*zoom, control("Fit", "Zoom to fit"), control("Tidy", "Tidy"), spacing=0)
        )

    def show_problem(self, problem: Problem | None) -> None:
        said = self.message.text()
        self._problem = problem
        self.message.setText(problem.message if problem else "")
        if problem and problem.message != said:
            self.fix.setText(problem.remedy)
            self.fix.setVisible(problem.fix is not None)
            self.arrange()
        self.banner.setVisible(problem is not None)

    def show_zoom(self) -> None:
        text = f"{self._stage.camera.zoom / theme.current().scale:.0%}"
        if text != self.percent.text():
            self.percent.setText(text)

    def arrange(self) -> None:
        area, px = self._stage.widget.rect(), theme.current().px
        self.percent.setFixedWidth(px(50))
        self.controls.adjustSize()
        self.controls.move(
            area.right() - self.controls.width() - 4, area.bottom() - self.controls.height() - px(6)
        )
        beside = self.controls.x() - 12 >= px(400)
        width = (self.controls.x() if beside else area.width()) - 12
        natural = self.message.fontMetrics().horizontalAdvance(self.message.text()) + 30
        width = min(width, natural + self.fix.sizeHint().width() * (not self.fix.isHidden()))
        height = max(self.banner.heightForWidth(width), px(34))
        foot = area.bottom() - 3 if beside else self.controls.y() - 4
        self.banner.setGeometry(QRect(6, foot - height, width, height))

    def _mend(self) -> None:
        if self._problem and self._problem.fix:
            self._stage.document.edit(self._problem.remedy, self._problem.fix)
            self._stage.widget.setFocus()
