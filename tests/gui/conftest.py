"""A real window for each test, checked for leaked threads and widgets afterwards."""

import gc
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from neuropad.engine.project.builtin import example
from neuropad.engine.training.warm_up import warm_up
from neuropad.gui.kit import theme
from neuropad.gui.shell.window import Window


@pytest.fixture(scope="session", autouse=True)
def _application(qapp):
    qapp.setStyle("Fusion")
    warm_up()
    gc.freeze()


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "config")
    )
    theme.apply()
    # As in the application, garbage is collected only on the UI thread.
    gc.disable()
    yield
    QApplication.clipboard().clear()  # or a later test would paste what this one copied
    gc.collect()
    gc.enable()


@pytest.fixture
def window(qtbot):
    """On the rings example at full pace. Use `window.document.open` for another project."""
    threads = set(threading.enumerate())
    made = Window(example("rings"))
    made.resize(1440, 880)
    made.document.runner.pace = None
    made.show()
    qtbot.waitExposed(made)
    yield made
    for each in list(Window.open_windows):
        each.document.open(each.document.project)  # so that closing has nothing to ask
        each.close()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert set(threading.enumerate()) <= threads
    assert not [widget for widget in QApplication.allWidgets() if isinstance(widget, Window)]
