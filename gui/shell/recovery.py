"""Offering back the work of windows that crashed, and reporting unexpected errors."""

import logging
import sys
import traceback
from contextlib import suppress
from datetime import datetime
from logging.handlers import RotatingFileHandler
from types import TracebackType

from platformdirs import user_log_path
from PySide6.QtWidgets import QApplication, QMessageBox

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.storage import project_file
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit.widgets import message_box, tell
from neuropad.gui.session.autosave import Copy, orphans
from neuropad.gui.shell.window import Window

Role = QMessageBox.ButtonRole


def offer_back(window: Window) -> None:
    for copy in orphans():
        _offer(copy, window)


def _offer(copy: Copy, window: Window) -> None:
    when = datetime.fromtimestamp(copy.path.stat().st_mtime)
    moment = f"{when.day} {when:%B, %H:%M}"
    name = f"on “{copy.origin.name}” " if copy.origin else ""
    box = message_box(
        window,
        f"Neuropad did not close properly. It kept your work {name}from {moment}.",
    )
    recover = box.addButton("&Recover it", Role.AcceptRole)
    discard = box.addButton("&Discard it", Role.DestructiveRole)
    box.addButton("&Later", Role.RejectRole)
    box.setDefaultButton(recover)
    box.exec()
    clicked = box.clickedButton()
    if clicked is discard:
        copy.clear()
    elif clicked is recover:
        project = run_with_progress(window, "Recovering", lambda _: project_file.load(copy.path))
        if project:
            home = window.another() if window.document.path else window.spare()
            home.document.open(project, copy.origin, saved=False, stamp=copy.stamp)
            home.autosave.adopt(copy)
            return
    copy.lock.unlock()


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
        box.addButton("Copy details", Role.ActionRole).clicked.connect(
            lambda: QApplication.clipboard().setText(details)
        )
        box.open()


def _logged(details: str) -> str:
    with suppress(OSError):
        path = user_log_path("neuropad", ensure_exists=True) / "errors.log"
        log = RotatingFileHandler(path, maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        log.emit(logging.makeLogRecord({"msg": f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{details}"}))
        log.close()
        return f"The details are in {path}."
    return ""
