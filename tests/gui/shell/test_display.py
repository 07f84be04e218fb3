"""A missing display library is named with the package that holds it."""

import ctypes
import sys

import pytest

from neuropad.engine.base.errors import NeuropadError
from neuropad.gui.shell.display import require_display

PACKAGES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libEGL.so.1": "libegl1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems bring their own libraries")
@pytest.mark.parametrize(("library", "package"), PACKAGES.items())
def test_the_message_gives_the_command_that_installs_it(monkeypatch, library, package):
    def load(_):
        raise OSError(f"{library}: cannot open shared object file: No such file or directory")

    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(ctypes, "CDLL", load)
    with pytest.raises(NeuropadError, match=f"“sudo apt install {package}”"):
        require_display()
