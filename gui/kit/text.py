"""Keeping users' text as text wherever Qt or pyqtgraph would read markup in it."""

import html


def rich(text: str) -> str:
    """For tooltips, pyqtgraph's labels and legends, and anything else that parses HTML."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>"


def caption(text: str) -> str:
    """For menus, buttons and tabs, where & would mark a shortcut."""
    return " ".join(text.replace("&", "&&").split())
