"""Matching categories in languages that can trim text and lower its case, but little more."""

from neuropad.engine.cells.text import category_key
from neuropad.engine.export.description import Description, Input, Source

UNSEEN = 0


def code_of(column: Source, neuron: Input) -> int:
    """The code that switches this input on."""
    return column.groups.index(neuron.categories) + 1


def codes(model: Description, column: Source) -> tuple[dict[str, int], dict[str, int]]:
    """The code of each exact category and, failing those, of each lower-case spelling."""
    exact = {text: code for code, group in enumerate(column.groups, 1) for text in group}
    empty = exact.get("", UNSEEN)
    loose = dict.fromkeys(model.empty_words if empty else (), empty)
    spelled = [(marker, empty) for marker in column.missing] + list(exact.items())
    first: dict[str, int] = {}
    for text, code in spelled:
        key = category_key(text)
        code = first.setdefault(key, code)
        whole = [f"{key}.0"] if key.removeprefix("-").isdecimal() else []
        for each in (text.lower(), key, *whole, *["-0.0"] * (key == "0")):
            loose.setdefault(each, code)
    return exact, {text: code for text, code in loose.items() if code != UNSEEN}


def by_code(spelled: dict[str, int]) -> dict[int, list[str]]:
    grouped: dict[int, list[str]] = {}
    for text, code in spelled.items():
        grouped.setdefault(code, []).append(text)
    return grouped
