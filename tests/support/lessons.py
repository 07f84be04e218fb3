"""Starting and playing lessons in tests."""

from neuropad.engine.lessons.actions import applied
from neuropad.engine.lessons.library import built_in
from neuropad.engine.project.project import Project


def starting_project(number):
    lesson = built_in()[number - 1]
    return applied(Project(), lesson.script.steps[0].setup, lesson)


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
