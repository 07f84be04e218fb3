"""Starting and playing lessons in tests."""

import re
from pathlib import Path

from neuropad.engine.lessons.actions import applied
from neuropad.engine.lessons.library import built_in, for_student
from neuropad.engine.lessons.names import key_named
from neuropad.engine.project.project import Project
from neuropad.engine.storage import project_file
from support.learner import Learner


def starting_project(number):
    lesson = built_in()[number - 1]
    return applied(Project(), lesson.script.steps[0].setup, lesson)


def manuals_homework(folder):
    """The example in docs/homework.md, written out with its table."""
    manual = (Path(__file__).parents[2] / "docs" / "homework.md").read_text("utf-8")
    for kind, text in re.findall(r"```(toml|csv)\n(.*?)```", manual, re.DOTALL):
        (folder / f"taxi.{kind}").write_text(text, "utf-8")
    return folder / "taxi.toml"


def set_weight(learner, value):
    learner.edit(lambda p: p.with_weights({key_named(p.network, "km > fare"): value}))


def worked(lesson, name, path, slip=0.0, steps=3):
    """A student's file of that homework, with answers worked out by hand."""
    own = for_student(lesson, name)
    learner, start, far = Learner(own), own.numbers["price"], own.numbers["far"]
    moves = [
        lambda: learner.answer(f"€{3 + start * far:.2f}"),
        lambda: learner.answer(str(start - 0.1 * 2 * (2 * start + 3 - 7) * 2 + slip)),
        lambda: set_weight(learner, 2),
    ]
    for move in moves[:steps]:
        move()
        learner.go_on()
    project_file.save(learner.project, path)
    return path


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
