"""A panel about a trained network. Until there is one, it says what to do next."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStackedLayout, QWidget

from neuropad.engine.base.formatting import shortened
from neuropad.engine.project.problems import data_problem, network_problem
from neuropad.engine.project.project import Project
from neuropad.gui.dialogs.search import find_network
from neuropad.gui.docking.panel import Panel
from neuropad.gui.jobs.background import Job
from neuropad.gui.jobs.refresher import Refresher
from neuropad.gui.kit.choosers import AnswerChooser
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import button, column, label, row
from neuropad.gui.session.document import Document

PATIENCE_MS = 500  # after which progress takes the place of outdated figures


class TrainedPanel(Panel):
    def __init__(
        self, document: Document, promise: str, show: Callable[[Any], object], per_second: float
    ) -> None:
        """`promise` finishes the sentence “Press Train to see …”."""
        super().__init__(document)
        self._promise = promise
        self.body = QWidget()
        self.message = label(look="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._find = button("Find a good network…", partial(find_network, document, self))
        self._find.setToolTip(rich("Try many networks, and put the best on the canvas"))
        self._find.setObjectName("find a network")
        self._refresher = Refresher(self, show, per_second, self.say)
        self._waiting = QProgressBar()
        self._waiting.setFixedWidth(260)
        self._waiting.hide()
        self._patience = QTimer(self)
        self._patience.timeout.connect(self._show_waiting)
        empty = QWidget()
        parts = (None, self.message, row(None, self._find, self._waiting, None), None)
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
        else:
            self._find.hide()
            return True
        self._refresher.refresh(project, None, lambda: None)
        return False

    def work_out(self, project: Project, choices: object, job: Job[object]) -> None:
        """Give `show` the job's result, with progress meanwhile if it takes long."""
        self._refresher.follow_long(project, (choices, self.document.training), job)
        if not self._patience.isActive():
            self._patience.start(PATIENCE_MS if self._pages.currentIndex() else 50)

    def say(self, text: object) -> None:
        """Show `text` in place of the body, or with "" the body."""
        self._patience.stop()
        self._waiting.hide()
        self.message.setText(str(text))
        self._pages.setCurrentIndex(0 if text else 1)

    def _show_waiting(self) -> None:
        # In training the figures are always a little old, and stay up.
        if not self._refresher.busy or (self.document.training and self._pages.currentIndex()):
            self._patience.stop()
            return
        share, words = self._refresher.progress
        self.say(shortened(words, 60) or "Working it out")
        self._waiting.setValue(round(100 * share))
        self._waiting.show()
        self._patience.start(100)
