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
    course = panel.course
    qtbot.waitUntil(
        lambda: not course.step or (course.settled and not course.document.training),
        timeout=60_000,
    )
