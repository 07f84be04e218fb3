"""The colours that are the same in the window and in every export."""

POSITIVE = "#1f73b7"
NEGATIVE = "#e8801e"
# On white: in the light theme and in print.
INK, MUTED, RULE, GRID, PAPER = "#1c2433", "#636b7b", "#d9dce3", "#eceef2", "#ffffff"
GREEN, VIOLET = "#0b8a64", "#7c3aed"

# After the first two, the colour-blind-safe schemes of Okabe and Ito and of Paul Tol.
_CLASSES = (
    *(NEGATIVE, POSITIVE, "#009e73", "#cc79a7", "#c9b718", "#56b4e9"),
    *("#882255", "#6b5bc7", "#8c8c8c", "#117733", "#8c510a", "#44aa99"),
)


def class_colour(place: int) -> str:
    """Of two classes, the first is orange and the second, the positive one, is blue."""
    return _CLASSES[place % len(_CLASSES)]
