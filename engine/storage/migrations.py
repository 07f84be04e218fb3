"""Bringing the document of an earlier project file up to the present format."""

from collections.abc import Callable
from typing import Any

import msgspec

Document = dict[str, Any]


def migrated(text: bytes, version: int) -> bytes:
    """`version` is the one that wrote `text`."""
    if version > len(_UPGRADES):
        return text
    document = msgspec.json.decode(text, type=Document)
    try:
        for upgrade in _UPGRADES[version - 1 :]:
            upgrade(document)
    except (TypeError, AttributeError) as error:
        raise ValueError(f"it is not laid out as version {version} is") from error
    return msgspec.json.encode(document)


def _from_version_1(document: Document) -> None:
    document["provenance"] = {
        "is_drawn": document.pop("drawn"),
        "is_given": document.pop("by_hand"),
        "is_pretrained": document.pop("pretrained"),
    }
    document["run"]["hyperparameters"] = document["run"].pop("recipe")
    outcome = (document["run"].get("stop") or {}).get("message", "")
    document["run"]["is_final"] = outcome.startswith("The search tried")
    if document["settings"].pop("split") == "time":
        columns = (coding["column"] for coding in document["encoding"]["codings"])
        dated = next((column["name"] for column in columns if column["kind"] == "date"), "")
        document["rule"] = {"kind": "time", "time": dated}
    for coding in document["encoding"]["codings"]:
        column = coding["column"]
        names = {"missing", "decimal", "day_first", "unit", "encoding"} & column.keys()
        column["notation"] = {name: column.pop(name) for name in names}


_UPGRADES: tuple[Callable[[Document], None], ...] = (_from_version_1,)
