"""“Find a good network”: a live leaderboard, and the winner on the canvas as one undo step."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from neuropad.engine.base.errors import TrainingError
from neuropad.engine.base.formatting import decimal, percent
from neuropad.engine.base.progress import Report
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.project.problems import data_problem
from neuropad.engine.project.project import Project
from neuropad.engine.search.model_selection import LeaderboardRow
from neuropad.engine.search.search import search
from neuropad.engine.settings.declarations import DECLARATIONS
from neuropad.gui.controls.figure_table import FigureTable
from neuropad.gui.docking.workspace import reveal
from neuropad.gui.jobs.background import Latest
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import button, column, label, row, set_look
from neuropad.gui.session.document import Document

TITLE = "Find a good network"


def find_network(document: Document, parent: QWidget) -> None:
    if found := data_problem(document.project):
        document.refused.emit(found.message)
        return
    document.pause()
    SearchDialog(document, parent.window()).open()


class SearchDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("search")
        self.setWindowTitle(TITLE)
        self._document, self._project = document, document.project
        self._entries: list[LeaderboardRow] = []  # the search leaves its newest leaderboard here
        self._shown = self._entries

        self.words = label("Starting", "heading", wrap=True)
        self.progress = QProgressBar(maximum=1000)
        self.board = FigureTable("leaderboard", (12, 13, 4, 5, 5))
        measure = "Accuracy" if self._project.data.encoding.classes else "R²"
        self.board.name_columns("Hidden neurons", "Training", "Error", measure, "In winner")
        self.note = label(_explanation(self._project), "muted", wrap=True)
        self.leave = button("Cancel", self.reject)
        self.leave.setObjectName("leave search")
        self.results = button("See the results", self.accept, "primary")
        self.results.hide()
        self.accepted.connect(partial(reveal, "results", parent))
        foot = row(None, self.leave, self.results)
        parts = (self.words, self.progress, self.board, self.note, foot)
        self.setLayout(column(*parts, spacing=10, margin=16))
        self.resize(theme.current().px(720), theme.current().px(460))

        self._worker = Latest(self, self._finish, self._end)
        self._worker.request(self._search)
        self.finished.connect(self._worker.cancel)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._watch)
        self._timer.start()

    def _search(self, report: Report) -> tuple[Project, str]:
        won = search(self._project, report, self._note)
        if won.run.divergence:
            raise TrainingError(won.run.divergence)
        return won, judge(won, lambda _, words: report(1, words)).verdict

    def _note(self, entries: list[LeaderboardRow]) -> None:
        self._entries = entries

    def _watch(self) -> None:
        if self._worker.busy:
            share, words = self._worker.progress
            self.progress.setValue(max(round(1000 * share), self.progress.value()))
            self.words.setText(words or self.words.text())
        elif not self.isVisible():  # only now can it go without waiting for its thread
            self.deleteLater()
        if self._entries is not self._shown:
            self._shown = self._entries
            written = percent if self._project.data.encoding.classes else decimal
            self.board.fill(
                [
                    (e.network, e.training, decimal(e.error), written(e.score), e.part)
                    for e in self._shown
                ]
            )

    def _finish(self, found: tuple[Project, str]) -> None:
        won, verdict = found
        if not self.isVisible() or self._document.project is not self._project:
            self.reject()
            return
        self._document.edit(TITLE, lambda _: won)
        self._document.said.emit("")  # any advice to press Train is past
        if self._entries and won.run.stop:
            self._end(f"{won.run.stop.message} It is on the canvas.")
        else:
            self._end("The rows cannot tell networks apart, so the usual network is on the canvas.")
        self.note.setText(verdict)
        set_look(self.note, "")
        self.results.show()
        self.results.setDefault(True)

    def _end(self, words: object) -> None:
        self._watch()
        self.words.setText(str(words))
        self.progress.hide()
        self.leave.setText("Close")
        self.leave.setDefault(True)


def _explanation(project: Project) -> str:
    tunable = ("optimizer", "rate", "batch", "decay", "epochs")
    given = [DECLARATIONS[n].label for n in tunable if getattr(project.settings, n) is not None]
    return (
        "Each candidate is cross-validated on the training rows; the test rows take no part. "
        "An error of 1 is no better than guessing, and 0 is perfect. Ramps cut a number into "
        "straight pieces, so that a network can bend sharply."
    ) + f" Kept as set under Training: {', '.join(given)}." * bool(given)
