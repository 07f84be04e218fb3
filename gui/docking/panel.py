"""What all panels share: they draw the document, and only while they can be seen."""

from time import monotonic

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from neuropad.engine.project.project import Project
from neuropad.gui.kit import theme
from neuropad.gui.session.document import Document

HUGE = 50_000  # weights; from here on, all the panels at once would take a tenth of a second
SLOW, BREATH = 0.010, 0.006  # seconds: after a refresh so slow, input gets so long


class Panel(QWidget):
    room_wanted = Signal()
    _next_turn = 0.0

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.tools = QWidget(self)  # give it a layout, and it is shown beside the panel's tab
        self.tools.hide()
        self.wanted_height = 0
        self._theme: theme.Theme | None = None
        self._stale = True
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._catch_up_in_turn)
        document.changed.connect(self.invalidate)

    def refresh(self, project: Project) -> None:
        """Show `project` and `document.view`. Unchanged parts are the same objects as before."""
        raise NotImplementedError

    def restyle(self, colours: theme.Theme) -> None:
        """Take on a theme. Called before the first `refresh`, and again when the theme changes."""

    def want_height(self, height: int) -> None:
        """Under the canvas, its group borrows that much room for as long as it is in front.

        The canvas itself gets it only in presentation mode, where the groups under it give way.
        Another panel in the canvas's place lends only what it has beyond that height.
        """
        if height != self.wanted_height:
            self.wanted_height = height
            self.room_wanted.emit()

    def invalidate(self) -> None:
        """Refresh once, however many changes come before the next turn of the event loop."""
        self._stale = True
        if self.isVisible():
            self._soon.start(0)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.catch_up()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self.invalidate()

    def _catch_up_in_turn(self) -> None:
        if (began := monotonic()) < Panel._next_turn:
            self._soon.start(round(1000 * BREATH))
            return
        self.catch_up()
        if len(self.document.project.weights) > HUGE and monotonic() - began > SLOW:
            Panel._next_turn = monotonic() + BREATH

    def catch_up(self) -> None:
        if not self._stale or not self.isVisible():
            return
        self._stale = False
        if self._theme is not theme.current():
            self._theme = theme.current()
            self.restyle(self._theme)
        self.refresh(self.document.project)
