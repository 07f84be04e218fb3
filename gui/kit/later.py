"""Importing a panel or a dialog when it is first used, so that the window need not wait for it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def later(name: str, *arguments: object) -> Callable[[], Any]:
    """As `partial`, for a name under neuropad.gui such as "dialogs.score.score_file"."""
    module, _, member = f"neuropad.gui.{name}".rpartition(".")
    return lambda: getattr(import_module(module), member)(*arguments)
