"""Starting and playing lessons in tests."""

import re
from pathlib import Path

from neuropad.engine.lessons.actions import applied
from neuropad.engine.lessons.library import built_in
from neuropad.engine.project.project import Project


def starting_project(number):
    lesson = built_in()[number - 1]
    return applied(Project(), lesson.script.steps[0].setup, lesson)


def manuals_homework(folder):
    """The example in docs/homework.md, written out with its table."""
    manual = (Path(__file__).parents[2] / "docs" / "homework.md").read_text("utf-8")
    for kind, text in re.findall(r"```(toml|csv)\n(.*?)```", manual, re.DOTALL):
        (folder / f"taxi.{kind}").write_text(text, "utf-8")
    return folder / "taxi.toml"


def started(qtbot, window, number):
    """The Lessons panel, after a click on that lesson in its list."""
    panel = window.workspace.reveal("lesson")
    panel.entries[number - 1].click()
    settle(qtbot, panel)
    return panel


def settle(qtbot, panel):
    player = panel.player
    qtbot.waitUntil(
        lambda: not player.step or (player.settled and not player.document.training),
        timeout=60_000,
    )
