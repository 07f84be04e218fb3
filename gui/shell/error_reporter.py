"""Telling the user of an unexpected error, and logging it."""

import logging
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from types import TracebackType

from PySide6.QtWidgets import QApplication, QMessageBox

from neuropad.engine.base.errors import NeuropadError
from neuropad.gui.kit.widgets import message_box, tell
from neuropad.gui.shell.window import Window


class ErrorReporter:
    """Stands in for `sys.excepthook`. The project is immutable, so a fault cannot spoil it."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def __call__(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        window = QApplication.activeWindow() or next(iter(Window.open_windows), None)
        if isinstance(error, NeuropadError):
            tell(window, str(error))
            return
        # A fault in drawing would otherwise open a box on every frame.
        place = "".join(traceback.format_tb(trace))
        if place in self._seen:
            return
        self._seen.add(place)
        details = "".join(traceback.format_exception(kind, error, trace))
        print(details, file=sys.stderr)
        box = message_box(
            window,
            "Something went wrong inside Neuropad. Your work is intact, and you can save it."
            f"\n\n{kind.__name__}: {str(error)[:300]}\n\n{_logged(details)}".strip(),
        )
        box.setDetailedText(details)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Close))
        box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole).clicked.connect(
            lambda: QApplication.clipboard().setText(details)
        )
        box.open()


def _logged(details: str) -> str:
    from logging.handlers import RotatingFileHandler  # start-up can skip these

    from platformdirs import user_log_path

    with suppress(OSError):
        path = user_log_path("neuropad", appauthor=False, ensure_exists=True) / "errors.log"
        log = RotatingFileHandler(path, maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        log.emit(logging.makeLogRecord({"msg": f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{details}"}))
        log.close()
        return f"The details are in {path}."
    return ""
