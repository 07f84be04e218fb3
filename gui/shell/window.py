"""The main window: it puts the parts together and holds no logic of theirs."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QMainWindow, QWidget

from neuropad.engine.project.project import Project
from neuropad.gui.canvas.panel import CanvasPanel
from neuropad.gui.dialogs import commands
from neuropad.gui.docking.panel import Panel
from neuropad.gui.docking.workspace import Workspace
from neuropad.gui.jobs.background import Latest
from neuropad.gui.kit import theme
from neuropad.gui.kit.focus_ring import FocusRing
from neuropad.gui.kit.widgets import column
from neuropad.gui.session.autosave import Autosave
from neuropad.gui.session.document import Document
from neuropad.gui.session.stuck_watch import StuckWatch
from neuropad.gui.shell.files import Files
from neuropad.gui.shell.header import Header
from neuropad.gui.shell.menus import fill_menus
from neuropad.gui.shell.places import places
from neuropad.gui.shell.status import Notice, Status
from neuropad.gui.shell.welcome import Welcome

USUAL_SIZE = QSize(1440, 880)
TITLE_BAR = QSize(2, 32)  # about what a window manager adds
WAYLAND_BARS = 120  # for the title and the desktop's panels, whose height Wayland does not tell


class Window(QMainWindow):
    open_windows: ClassVar[list["Window"]] = []  # a window with no reference would vanish

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.open_windows.append(self)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptDrops(True)
        self.document = document = Document(project, self)
        self.files = Files(document, self)
        self.autosave = Autosave(document)
        self.canvas = CanvasPanel(document)
        self.workspace = Workspace(
            places(document, self.canvas, self.files.choose_table, self._lessons)
        )
        self.header = Header(document, partial(commands.export_model, document, self.workspace))
        self.status = Status(document)
        self.notice = Notice(self.workspace)
        self.welcome = Welcome(
            {
                "Open my table": self.files.choose_table,
                "Empty canvas": partial(self.files.start, Project()),
                "Lessons": partial(self.workspace.reveal, "lesson"),
            }
        )
        layout = column(self.header, self.welcome, self.workspace, self.status, spacing=0)
        layout.setStretch(2, 1)
        central = QWidget()
        central.setLayout(layout)
        self.setCentralWidget(central)
        fill_menus(self)
        self.focus_ring = FocusRing(self)

        self.header.scores_wanted.connect(partial(self.workspace.reveal, "results"))
        document.refused.connect(self.notice.say)
        document.hesitated.connect(partial(commands.ask_before_training, document, self))
        self.stuck_watch = StuckWatch(document, self.notice.say)
        document.opened.connect(self.welcome.hide)
        document.edited.connect(self.notice.hide)
        document.edited.connect(self._show_title)
        self._show_title()
        self.workspace.fit_theme()
        self.workspace.recall(theme.preferences())
        geometry = theme.preferences().value("layout/window")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize() - TITLE_BAR
            self.resize(room.boundedTo(USUAL_SIZE))
        spare = self.screen().availableSize().height() - self.height()
        if QApplication.platformName() == "wayland" and spare < WAYLAND_BARS:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _lessons(self) -> Panel:
        from neuropad.gui.panels.lessons.panel import LessonPanel  # start-up can skip it

        return LessonPanel(self.document, self.workspace, self._spare_space, self.files.save_as)

    def _spare_space(self) -> Workspace:
        return self.spare().workspace

    def spare(self) -> "Window":
        """This window if it holds no unsaved work, and otherwise a new one."""
        return self.another() if self.document.has_unsaved_work else self

    def another(self) -> "Window":
        window = Window(Project())
        window.show()
        return window

    def paste(self) -> None:
        """Neurons go to the canvas, files are opened, and other text is read as a table."""
        data = QApplication.clipboard().mimeData()
        if data and not self.canvas.paste(data):  # an empty clipboard may give None
            self._receive(data)

    def _receive(self, data: QMimeData) -> None:
        paths = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
        # Later, so that the program the data came from is not kept waiting on a dialog.
        if paths:
            QTimer.singleShot(0, self, partial(self.files.open, paths[0]))
        elif data.text().strip():
            QTimer.singleShot(
                0, self, partial(commands.import_text, self.document, self, data.text())
            )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._receive(event.mimeData())

    def event(self, event: QEvent) -> bool:
        # Space presses a button that was reached with Tab. Anywhere else it starts training.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            focus = self.focusWidget()
            tabbed = self.testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
            if event.key() == Qt.Key.Key_Space and tabbed and isinstance(focus, QAbstractButton):
                event.accept()
                return True
        # When two dialogs close together, the window manager may leave no window with the keys.
        if event.type() == QEvent.Type.WindowUnblocked and QApplication.activeWindow():
            self.activateWindow()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (event.key() == Qt.Key.Key_Escape and self.workspace.restore_enlarged()):
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.isVisible():
            self.workspace.fit_theme()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        self.workspace.remember(theme.preferences())
        theme.preferences().setValue("layout/window", self.saveGeometry())
        self.document.close()
        for worker in self.findChildren(Latest):
            worker.close()
        self.autosave.close()
        self.open_windows.remove(self)

    def _show_title(self) -> None:
        if self.document.has_unsaved_work:
            self.welcome.hide()
        unsaved = " •" if self.document.has_unsaved_work else ""
        self.setWindowTitle(f"{self.document.title}{unsaved} – Neuropad".replace("[*]", "[*][*]"))
