"""The foot of the window, and the notice that says why something was not done."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from neuropad.engine.base.formatting import counted
from neuropad.engine.network.ties import free_count
from neuropad.engine.project.project import Project
from neuropad.gui.docking.panel import Panel
from neuropad.gui.docking.workspace import Workspace
from neuropad.gui.jobs.background import COMPILING, is_compiling
from neuropad.gui.kit import theme
from neuropad.gui.kit.widgets import RIGHT, Line, button, label, row, take_any_width
from neuropad.gui.session.document import Document

SAID_MS = 8_000
HINT = "Drag from a neuron’s dot to wire it"


class Status(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.summary, self.message = Line(look="muted"), Line(HINT, "muted")
        self.message.setAlignment(RIGHT)
        take_any_width(self.message)
        layout = row(self.summary, spacing=24)
        layout.addWidget(self.message, 1)
        layout.setContentsMargins(12, 0, 12, 6)
        self.setLayout(layout)
        self._expiry = QTimer(self, singleShot=True)
        self._expiry.timeout.connect(self._rest)
        document.said.connect(self._say)
        document.opened.connect(self._rest)
        self._rest()

    def refresh(self, project: Project) -> None:
        data, network = project.data, project.network
        parts = ["Training"] if self.document.training else []
        parts += [
            counted(len(network.neurons), "neuron"),
            counted(len(network.connections), "connection"),
        ]
        if network.ties:
            parts.append(f"{counted(free_count(network), 'number')} to learn")
        if not data.table.empty:
            parts.append(project.tested.split.words + ", then all learned" * project.is_refitted)
        if skipped := data.skipped:
            parts.append(f"{counted(skipped, 'row')} with no target skipped")
        self.summary.setText(" · ".join(parts))

    def _say(self, words: str) -> None:
        self.message.setText(words)
        self._expiry.start(SAID_MS if words else 0)

    def _rest(self) -> None:
        if is_compiling():
            self.message.setText(COMPILING)
            self._expiry.start(250)
        else:
            self.message.setText(HINT)


class Notice(QFrame):
    """Floats over the top of the middle panel until it has been read."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.setObjectName("notice")
        self.text = label(wrap=True)
        close = button("×", self.hide, "flat")
        close.setAccessibleName("Dismiss")
        layout = row(margin=10)
        layout.addWidget(self.text, 1)
        layout.addWidget(close)
        self.setLayout(layout)
        self.hide()
        self._expiry = QTimer(self, singleShot=True)
        self._expiry.timeout.connect(self.hide)

    def say(self, words: str) -> None:
        self.text.setText(words)
        self.ensurePolished()
        room = self._workspace.middle_span
        width = min(self.fontMetrics().horizontalAdvance(words) + 80, theme.current().px(560))
        width = min(width, max(len(room) - 16, theme.current().px(300)))
        left = max(room.start + (len(room) - width) // 2, 0)
        self.setGeometry(left, 48, width, self.heightForWidth(width))
        self.show()
        self.raise_()
        self._expiry.start(4_000 + 60 * len(words))
