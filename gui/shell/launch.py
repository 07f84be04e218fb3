"""Starting the application."""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from neuropad.engine.project.builtin import FIRST, example
from neuropad.engine.project.project import Project
from neuropad.gui.jobs.background import is_compiling, started
from neuropad.gui.jobs.garbage import Collector
from neuropad.gui.kit import theme
from neuropad.gui.shell.error_reporter import ErrorReporter
from neuropad.gui.shell.files import holds_a_model
from neuropad.gui.shell.window import Window
from neuropad.resources import FOLDER


def launch(path: Path | None = None, example_name: str | None = None) -> int:
    # A table gets a network of its own only in place of an example's: an empty canvas stays empty.
    is_replaced = path and holds_a_model(path) and not example_name
    project = Project() if is_replaced else example(example_name or FIRST)
    app = QApplication(["neuropad"])
    app.setDesktopFileName("neuropad")  # Wayland finds the icon through the menu entry
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(FOLDER / "icons" / "neuropad.svg")))
    theme.choose()
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply(theme.is_presenting()))
    sys.excepthook = ErrorReporter()
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, app.closeAllWindows))
    # A repaint takes the GIL back hundreds of times, and waits this long at each if a job has it.
    sys.setswitchinterval(0.0001)

    started.clear()
    window = Window(project)
    theme.style_widgets()  # only now, since a styled widget is styled again at each new parent
    window.welcome.setVisible(not path and not example_name)

    def begin() -> None:
        # With it comes all that a save needs, which an upgrade cannot then take away.
        from neuropad.gui.shell.recovery import offer_back

        started.set()  # only now, as the jobs' own imports would slow that one several times over
        is_compiling()  # which starts any compile that is needed
        Collector(app)
        window.document.said.emit("")  # the status line looks again at whether the engine is ready
        window.document.changed.emit()
        if path:
            window.files.open(path)
        offer_back(window)

    window.workspace.fill_after_first_paint()
    window.workspace.filled.connect(lambda: QTimer.singleShot(0, window, begin))
    window.show()
    return app.exec()
