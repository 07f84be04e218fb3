"""Finding out whether a window can open before Qt tries: Qt aborts, and Python cannot catch it."""

import builtins
import ctypes
import os
import re
import sys
from pathlib import Path
from types import ModuleType

from neuropad.engine.base.errors import NeuropadError

NO_WINDOW = (
    "Without a window you can still use “neuropad train”, “predict” and “export”: "
    "see “neuropad --help”."
)


def require_display() -> None:
    qt = _import_qt()
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if sys.platform != "linux" or platform not in ("", "xcb", "wayland"):
        return
    wayland = Path(os.environ.get("XDG_RUNTIME_DIR", "")) / os.environ.get("WAYLAND_DISPLAY", "")
    if platform != "xcb" and wayland.is_socket():
        return
    if platform == "wayland" or not os.environ.get("DISPLAY"):
        raise NeuropadError(f"There is no display to open a window on. {NO_WINDOW}")
    try:
        ctypes.CDLL(str(Path(str(qt.__file__)).parent / "Qt/plugins/platforms/libqxcb.so"))
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as error:
        raise _missing(error) from error
    xcb.xcb_connect.restype = ctypes.c_void_p
    # The connection stays open: an X server resets when its last client leaves.
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        raise NeuropadError(f"The display “{os.environ['DISPLAY']}” does not answer. {NO_WINDOW}")


def _import_qt() -> ModuleType:
    """Without PySide's import hook, which reads the source of every module imported after it.

    The hook serves only `from __feature__ import`, which Neuropad does not use.
    """
    plain_import = builtins.__import__
    try:
        from PySide6 import QtWidgets

        return QtWidgets
    except ImportError as error:
        raise _missing(error) from error
    finally:
        builtins.__import__ = plain_import


def _missing(error: Exception) -> NeuropadError:
    advice = ""
    if library := re.match(r"(lib[\w.+-]+)\.so\.(\d+): cannot open", str(error)):
        package = _debian_package(*library.groups())
        advice = f"On Debian or Ubuntu, “sudo apt install {package}” installs it. "
    return NeuropadError(
        f"The window needs a system library that is missing ({error}). {advice}{NO_WINDOW}"
    )


def _debian_package(library: str, version: str) -> str:
    """Debian names a library's package after it, except that all of GLib is one package."""
    if library.endswith("-2.0"):
        return "libglib2.0-0"
    return f"{library.lower()}{'-' if library[-1].isdigit() else ''}{version}"
