"""Offering back the work of windows that crashed."""

from datetime import datetime

from PySide6.QtWidgets import QMessageBox

from neuropad.engine.storage import project_file
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit.widgets import message_box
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
