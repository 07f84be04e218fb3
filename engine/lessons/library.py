"""Reading lesson files, and checking them before a learner meets their faults."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from neuropad.engine.base.errors import FileError, NeuropadError
from neuropad.engine.lessons.actions import settings_in, table_file
from neuropad.engine.lessons.conditions import names_in, names_in_question
from neuropad.engine.lessons.format import Lesson, Question, Range, Script, Step
from neuropad.engine.lessons.measures import MEASURES, PLAIN, window_figures
from neuropad.engine.lessons.migrations import migrated
from neuropad.engine.lessons.straying import ANYTHING, FIXED, FREE, is_changeable
from neuropad.engine.lessons.students import drawn, seed_of, with_numbers
from neuropad.engine.project.builtin import EXAMPLES
from neuropad.engine.settings.declarations import Settings
from neuropad.resources import FOLDER

LARGEST_FILE = 200_000  # bytes
NUMBERED = ("setup", "show_me")  # the parts of a step whose values may be a student's numbers


class _Heading(msgspec.Struct):
    """What must be known before a student's numbers can be put in."""

    title: str
    step: list[dict[str, Any]]
    homework: bool = False
    numbers: dict[str, Range] = {}
    figures: dict[str, Any] = {}


@cache
def built_in() -> tuple[Lesson, ...]:
    return tuple(map(_read, sorted((FOLDER / "lessons").glob("*.toml"))))


def load_lesson(path: Path) -> Lesson:
    with _explaining(path):
        _check(lesson := _read(path))
    return lesson


def for_student(lesson: Lesson, student: str) -> Lesson:
    """With that student's numbers."""
    with _explaining(lesson.path):
        return lesson_from(lesson.source, lesson.path, student)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"Could not read “{path}”: {error.strerror or error}.") from error
    except (ValueError, RecursionError, msgspec.ValidationError, NeuropadError) as error:
        reason = str(error).rstrip(".")
        raise FileError(f"“{path.name}” cannot be used as a lesson. {reason}.") from error


def _read(path: Path) -> Lesson:
    if path.stat().st_size > LARGEST_FILE or not path.is_file():
        raise FileError(f"A lesson is a text file of at most {LARGEST_FILE // 1000} kB.")
    return lesson_from(tomllib.loads(path.read_text("utf-8-sig")), path)


def lesson_from(source: dict[str, Any], path: Path, student: str = "") -> Lesson:
    heading = msgspec.convert(source, _Heading)
    seed = seed_of(heading.title, student) if heading.homework else 0
    numbers = drawn(heading.numbers, seed)
    steps = [
        step | {part: with_numbers(step[part], numbers) for part in NUMBERED if part in step}
        for step in heading.step
    ]
    own = source | {"step": steps, "figures": with_numbers(heading.figures, numbers)}
    return Lesson(migrated(msgspec.convert(own, Script)), path, source, student, seed, numbers)


def _check(lesson: Lesson) -> None:
    script = lesson.script
    for name, figure in script.figures.items():
        if figure.measure not in MEASURES:
            raise FileError(f"The measure of “{name}” must be one of: {', '.join(MEASURES)}.")
    for name in sorted(script.numbers.keys() & {*PLAIN, *script.figures}):
        raise FileError(f"“{name}” is already a figure. Give the number another name.")
    known = {*PLAIN, *script.figures, *script.numbers}
    for place, step in enumerate(script.steps, 1):
        try:
            _check_step(lesson, step, known)
        except NeuropadError as error:
            raise FileError(f"Step {place}: {error}") from error
        known.update(step.remember)


def _check_step(lesson: Lesson, step: Step, known: set[str]) -> None:
    for name in sorted(names_in(step) - known):
        raise FileError(f"There is no figure called “{name}”. Declare it under [figures].")
    for name in step.may_change or ():
        if not is_changeable(name):
            raise FileError(
                f"“may_change” cannot hold “{name}”. Use a setting, a connection, “column NAME” "
                f"or one of: {', '.join((*FREE, *FIXED, ANYTHING))}."
            )
    if step.question:
        _check_question(lesson.script, step.question)
    for actions in (step.setup, step.show_me):
        Settings().changed(**settings_in(actions))
        if actions.table and actions.table not in EXAMPLES:
            table_file(lesson, actions.table)
        if actions.open:
            table_file(lesson, actions.open)


def _check_question(script: Script, question: Question) -> None:
    if question.answer == "" and not script.homework:
        raise FileError("Its question needs an “answer”.")
    for name in sorted(names_in_question(question) & window_figures(script)):
        raise FileError(f"A question cannot use “{name}”, which is read from the window.")
    for answer in (question.answer, *question.hints) if question.choices else ():
        if answer not in ("", *question.choices) and "{" not in str(answer):
            raise FileError(f"“{answer}” is not one of its question’s choices.")
