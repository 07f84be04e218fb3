"""How long jobs tell their caller where they are, and how the caller stops them."""

from collections.abc import Callable

Report = Callable[[float, str], None]
"""Called with the share done (0 to 1) and a few words. It may raise `Cancelled`."""

COMPILING = "Preparing the engine. This happens only once."


class Cancelled(Exception):
    """Raised from a `Report` to abandon the job."""


def silent(share: float, words: str) -> None:
    """The `Report` of a caller who is not watching."""
