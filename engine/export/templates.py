"""Filling the files in resources/templates."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from neuropad.resources import FOLDER

_TEMPLATES = Environment(
    loader=FileSystemLoader(FOLDER / "templates"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["repr"] = repr


def filled(template: str, /, **values: object) -> bytes:
    return _TEMPLATES.get_template(template).render(values).encode()
