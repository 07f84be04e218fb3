"""Plain words for every term and setting. Tooltips and the Glossary window both read them here."""

import tomllib
from collections.abc import Mapping
from functools import cache

from neuropad.engine.settings.declarations import DECLARATIONS
from neuropad.resources import FOLDER


@cache
def topics() -> Mapping[str, Mapping[str, str]]:
    """Topic: term: meaning."""
    terms = tomllib.loads((FOLDER / "glossary.toml").read_text("utf-8"))
    return terms | {"Settings": {each.label: each.help for each in DECLARATIONS.values()}}


def define(term: str) -> str:
    """The meaning of a term, or of a setting by label or keyword, in any letter case."""
    return _meanings()[_plain(term)]


@cache
def _meanings() -> Mapping[str, str]:
    # Reversed, so that the idea "loss" wins over the setting that has the same label.
    keywords = {name: each.help for name, each in DECLARATIONS.items()}
    return {
        _plain(term): meaning
        for terms in reversed([*topics().values(), keywords])
        for term, meaning in terms.items()
    }


def _plain(term: str) -> str:
    return term.casefold().replace("_", " ")
