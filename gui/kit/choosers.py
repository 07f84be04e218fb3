"""Menus of choices, and the buttons in a group's header that open them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from neuropad.engine.base.formatting import shortened
from neuropad.gui.kit.text import caption, rich
from neuropad.gui.kit.widgets import button

T = TypeVar("T")


def menu_button(text: str, name: str, tip: str, fill: Callable[[QMenu], object]) -> QPushButton:
    """Its menu is filled each time that it opens, so it costs nothing while closed."""
    made = button(text, look="flat", tip=tip)
    made.setObjectName(name)
    made.setAccessibleName(name.capitalize())
    made.setProperty("menu", True)
    menu = QMenu(made, toolTipsVisible=True)
    made.setMenu(menu)

    def refill() -> None:
        for inner in menu.findChildren(QMenu):
            inner.deleteLater()
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return made


def switch(parent: QWidget, text: str, tip: str, toggled: Callable[[], object]) -> QAction:
    action = QAction(text, parent, checkable=True, toolTip=rich(tip))
    action.setObjectName(text.lower())
    action.toggled.connect(lambda: toggled())
    return action


def add_choice(menu: QMenu, text: str, ticked: bool, choose: Callable[[], object]) -> QAction:
    action = menu.addAction(caption(text), choose)
    action.setCheckable(True)
    action.setChecked(ticked)
    return action


def add_choices(
    menu: QMenu, choices: Mapping[T, str], chosen: object, choose: Callable[[T], object]
) -> None:
    for value, text in choices.items():
        add_choice(menu, text, value == chosen, partial(choose, value))


class AnswerChooser:
    """Which of several classes or targets a panel shows."""

    def __init__(self, changed: Callable[[], object]) -> None:
        self._changed = changed
        self._answers: tuple[str, ...] = ()
        self.chosen = 0
        self.button = menu_button("", "shown answer", "Choose which one is shown", self._fill)

    def offer(self, answers: tuple[str, ...], first: int = 0) -> None:
        if answers != self._answers:
            self._answers, self.chosen = answers, first
        self.button.setVisible(len(answers) > 1)
        name = answers[self.chosen] if answers else ""
        self.button.setText(caption(shortened(name, 16)))

    def choose(self, place: int) -> None:
        self.chosen = place
        self._changed()

    def _fill(self, menu: QMenu) -> None:
        add_choices(menu, dict(enumerate(self._answers)), self.chosen, self.choose)
