"""A panel about a trained network. Until there is one, it says what to do next."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedLayout, QWidget

from neuropad.engine.problems import data_problem, network_problem
from neuropad.engine.project import Project
from neuropad.gui.controls.choosers import AnswerChooser
from neuropad.gui.dialogs.search import find_network
from neuropad.gui.document import Document
from neuropad.gui.panel import Panel
from neuropad.gui.text import rich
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

        self.answers = AnswerChooser(self.invalidate)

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
