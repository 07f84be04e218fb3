"""Which of several classes or targets a panel shows."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu

from neuropad.gui.text import caption
from neuropad.gui.views.controls import add_choices, menu_button


class AnswerChooser:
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
        self.button.setText(caption(name if len(name) <= 16 else name[:15] + "…"))

    def choose(self, place: int) -> None:
        self.chosen = place
        self._changed()

    def _fill(self, menu: QMenu) -> None:
        add_choices(menu, dict(enumerate(self._answers)), self.chosen, self.choose)
