"""Reading lesson files, and checking them before a learner meets their faults."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec

from neuropad.engine.base.errors import FileError, NeuropadError
from neuropad.engine.lessons.actions import settings_in, table_file
from neuropad.engine.lessons.conditions import names_in
from neuropad.engine.lessons.format import Actions, Lesson, Script, Step
from neuropad.engine.lessons.measures import MEASURES, PLAIN
from neuropad.engine.lessons.migrations import migrated
from neuropad.engine.project.builtin import EXAMPLES
from neuropad.engine.settings.declarations import Settings
from neuropad.resources import FOLDER

LARGEST_FILE = 200_000  # bytes


@cache
def built_in() -> tuple[Lesson, ...]:
    return tuple(map(_read, sorted((FOLDER / "lessons").glob("*.toml"))))


def load_lesson(path: Path) -> Lesson:
    try:
        lesson = _read(path)
        _check(lesson)
    except OSError as error:
        raise FileError(f"Could not read “{path}”: {error.strerror or error}.") from error
    except (ValueError, RecursionError, msgspec.ValidationError, NeuropadError) as error:
        reason = str(error).rstrip(".")
        raise FileError(f"“{path.name}” cannot be used as a lesson. {reason}.") from error
    return lesson


def _read(path: Path) -> Lesson:
    if path.stat().st_size > LARGEST_FILE or not path.is_file():
        raise FileError(f"A lesson is a text file of at most {LARGEST_FILE // 1000} kB.")
    script = msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), Script)
    return Lesson(migrated(script), path)


def _check(lesson: Lesson) -> None:
    script = lesson.script
    for name, figure in script.figures.items():
        if figure.measure not in MEASURES:
            raise FileError(f"The measure of “{name}” must be one of: {', '.join(MEASURES)}.")
    known = {*PLAIN, *script.figures}
    for place, step in enumerate(script.steps, 1):
        try:
            _check_step(lesson, step, known)
        except NeuropadError as error:
            raise FileError(f"Step {place}: {error}") from error
        known.update(step.remember)


def _check_step(lesson: Lesson, step: Step, known: set[str]) -> None:
    for name in sorted(names_in(step) - known):
        raise FileError(f"There is no figure called “{name}”. Declare it under [figures].")
    if step.until and step.show_me == Actions():
        raise FileError("A step with “until” needs a “show_me”, or a learner could be stuck.")
    for actions in (step.setup, step.show_me):
        Settings().changed(**settings_in(actions))
        if actions.table and actions.table not in EXAMPLES:
            table_file(lesson, actions.table)
        if actions.open:
            table_file(lesson, actions.open)
