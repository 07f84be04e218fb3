"""A panel about a trained network. Until there is one, it says what to do next."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QStackedLayout, QWidget

from neuropad.engine.problems import data_problem, network_problem
from neuropad.engine.project import Project
from neuropad.gui.dialogs.search import find_network
from neuropad.gui.document import Document
from neuropad.gui.panel import Panel
from neuropad.gui.text import caption, rich
from neuropad.gui.views.controls import add_choices, menu_button
from neuropad.gui.widgets import button, column, label, row


class TrainedPanel(Panel):
    def __init__(self, document: Document, promise: str) -> None:
        """`promise` finishes the sentence “Press Train to see …”."""
        super().__init__(document)
        self._promise = promise
        self.body = QWidget()
        self.message = label(look="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._find = button("Find a good network…", partial(find_network, document, self))
        self._find.setToolTip(rich("Try many designs, and put the best on the canvas"))
        self._find.setObjectName("find a network")
        empty = QWidget()
        parts = (None, self.message, row(None, self._find, None), None)
        empty.setLayout(column(*parts, spacing=12, margin=24))
        self._pages = QStackedLayout(self)
        self._pages.addWidget(empty)
        self._pages.addWidget(self.body)

        self._answers: tuple[str, ...] = ()
        self.answer = 0  # which of several classes or targets is shown
        self.chooser = menu_button("", "shown answer", "Choose which one is shown", self._fill)

    def is_ready(self, project: Project) -> bool:
        """If not, shows why."""
        found = data_problem(project)
        self._find.setVisible(not found)
        if found := found or network_problem(project):
            self.say(found.message)
        elif project.is_fresh:
            self.say(f"The network has not learned yet. Press Train to see {self._promise}.")
        return not found and not project.is_fresh

    def say(self, text: object) -> None:
        """Show `text` in place of the body, or with "" the body."""
        self.message.setText(str(text))
        self._pages.setCurrentIndex(0 if text else 1)

    def offer(self, answers: tuple[str, ...], first: int = 0) -> None:
        if answers != self._answers:
            self._answers, self.answer = answers, first
        self.chooser.setVisible(len(answers) > 1)
        name = answers[self.answer] if answers else ""
        self.chooser.setText(caption(name if len(name) <= 16 else name[:15] + "…"))

    def _fill(self, menu: QMenu) -> None:
        add_choices(menu, dict(enumerate(self._answers)), self.answer, self._choose)

    def _choose(self, answer: int) -> None:
        self.answer = answer
        self.invalidate()
