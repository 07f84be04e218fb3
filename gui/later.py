"""Importing a panel or a dialog when it is first used, so that the window need not wait for it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def later(name: str, *arguments: object) -> Callable[[], Any]:
    """As `functools.partial`, for a name under neuropad.gui such as "panels.loss.LossPanel"."""
    module, _, member = f"{__package__}.{name}".rpartition(".")
    return lambda: getattr(import_module(module), member)(*arguments)
