"""The compact controls that sit in a card's header."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from neuropad.gui.text import caption, rich
from neuropad.gui.widgets import button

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


def add_choices(
    menu: QMenu, choices: Mapping[T, str], chosen: object, choose: Callable[[T], object]
) -> None:
    for value, text in choices.items():
        action = menu.addAction(caption(text), partial(choose, value))
        action.setCheckable(True)
        action.setChecked(value == chosen)
