"""What a user asks of a filter layer, as keywords or as text."""

import re
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, NamedTuple

from neuropad.engine.base.errors import NetworkError, SettingError

LARGE_SIDE, STRIDING_SIDE = 16, 10  # of a picture, from which patches are larger and further apart

Asked = int | str | Sequence[int | Sequence[int]] | None


class FilterShape(NamedTuple):
    filters: int
    size: int | None = None  # of a patch's side
    stride: int | None = None

    def on(self, picture: Sequence[int]) -> tuple[int, int]:
        """The size and the stride for a picture of these rows and columns."""
        side = min(picture)
        size = self.size or (4 if side >= LARGE_SIDE else min(3, side))
        if size > side:
            sides = " × ".join(map(str, picture))
            raise NetworkError(f"A filter of {size} × {size} does not fit a picture of {sides}.")
        return size, self.stride or min(2 if side >= STRIDING_SIDE else 1, size)

    def maps(self, picture: Sequence[int]) -> tuple[int, int]:
        """The rows and columns of each feature map."""
        size, stride = self.on(picture)
        return (picture[0] - size) // stride + 1, (picture[1] - size) // stride + 1


def filter_shapes(asked: Asked) -> list[FilterShape]:
    """From [8, 16], or with a size and a stride [(8, 5, 2)], or as text “8:5:2, 16”."""
    if isinstance(asked, str):
        parts = [] if asked.strip() in ("0", "none") else re.findall(r"[^\s,;]+", asked)
        if not all(re.fullmatch(r"[1-9][0-9]{0,8}(:[1-9][0-9]{0,8}){0,2}", p) for p in parts):
            raise SettingError(
                "Give the number of filters in each layer, such as 8 or 8, 16. "
                f"8:5:2 also gives their size and stride. “{asked}” is neither."
            )
        return [FilterShape(*map(int, part.split(":"))) for part in parts]
    layers = [] if asked is None else list(map(_listed, _listed(asked)))
    for layer in layers:
        if not (0 < len(layer) <= 3 and all(isinstance(n, Integral) and int(n) > 0 for n in layer)):
            raise SettingError(
                "“filters” is a list with the number of filters in each layer, such as [8], "
                f"or with their number, size and stride, such as [(8, 5, 2)], not {asked!r}."
            )
    return [FilterShape(*map(int, layer)) for layer in layers]


def _listed(asked: object) -> list[Any]:
    return list(asked) if isinstance(asked, Iterable) else [asked]
