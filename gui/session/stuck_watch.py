"""Telling the user, once for each run, that a small network is stuck."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

from neuropad.engine.project.project import Project
from neuropad.gui.jobs.background import Latest
from neuropad.gui.session.document import Document

LOOK_MS = 3_000


class StuckWatch(QObject):
    """It looks now and then while training runs, and when it ends. A lesson speaks for itself."""

    def __init__(self, document: Document, say: Callable[[str], object]) -> None:
        super().__init__(document)
        self._document, self._say = document, say
        self._was_training = self._has_told = False
        self._worker = Latest(self, self._receive, lambda _: None)
        self._timer = QTimer(self, interval=LOOK_MS)
        self._timer.timeout.connect(self._look)
        document.changed.connect(self._follow)

    def _follow(self) -> None:
        is_training = self._document.training
        if is_training == self._was_training:
            return
        self._was_training = is_training
        if is_training:
            self._has_told = False
            self._timer.start()
        else:
            self._timer.stop()
            self._look()

    def _look(self) -> None:
        document, project = self._document, self._document.project.tested

        def advise(_: object) -> tuple[Project, str]:
            from neuropad.engine.evaluation.stuck import stuck_advice  # start-up can skip it

            return project, stuck_advice(project)

        if not (document.is_play or project.handin) and (project.run.stop or not self._has_told):
            self._worker.request(advise)

    def _receive(self, result: tuple[Project, str]) -> None:
        (judged, advice), now = result, self._document.project.tested
        is_same_run = now.network is judged.network and now.start is judged.start
        if advice and is_same_run and now.run.epoch >= judged.run.epoch:
            self._has_told = True
            self._say(advice)
