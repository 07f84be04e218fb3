"""The students' copy of homework: the same lesson file, with no solution in it."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from neuropad.engine.base.atomic import atomic, require_other_file
from neuropad.engine.base.errors import FileError
from neuropad.engine.lessons.actions import table_file, table_names
from neuropad.engine.lessons.conditions import names_in
from neuropad.engine.lessons.format import Lesson, Step
from neuropad.engine.lessons.library import lesson_from
from neuropad.engine.lessons.straying import may_change
from neuropad.engine.project.builtin import EXAMPLES


def require_homework(lesson: Lesson) -> None:
    if not lesson.script.homework:
        raise FileError(
            f"“{lesson.path.name}” is not homework, so projects keep no record of it. "
            "Put “homework = true” at its top before you hand it out."
        )


def save_handout(lesson: Lesson, path: Path) -> list[Path]:
    """Writes it, with the tables that it needs beside it, and gives the files to hand out."""
    require_homework(lesson)
    require_other_file(path, lesson.path)
    if path.suffix.lower() != ".toml":
        raise FileError(f"A lesson is a .toml file, which “{path.name}” is not.")
    names = sorted(table_names(lesson) - EXAMPLES.keys())
    files = {path.parent / name: table_file(lesson, name).read_bytes() for name in names}
    for copy, content in files.items():
        if not copy.resolve().is_relative_to(path.parent.resolve()):
            raise FileError(f"Name the table “{copy.name}” by its place in the lesson’s folder.")
        if copy.exists() and copy.read_bytes() != content:
            raise FileError(f"Another “{copy.name}” is in that folder. Choose another folder.")
    for copy, content in files.items():
        if not copy.exists():
            _write(copy, content)
    _write(path, _toml(_without_solutions(lesson)).encode())
    return [path, *files]


def _write(path: Path, content: bytes) -> None:
    with suppress(OSError):  # writing will say what is wrong
        path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as file:
        file.write(content)


def _without_solutions(lesson: Lesson) -> dict[str, Any]:
    source = lesson.source | {"step": [*map(_step, lesson.source["step"], lesson.script.steps)]}
    figures = lesson.source.get("figures", {})
    used = set().union(*map(names_in, lesson_from(source, lesson.path).script.steps))
    return source | {"figures": {n: f for n, f in figures.items() if n in used}}


def _step(written: dict[str, Any], step: Step) -> dict[str, Any]:
    hidden = ("show_me", "then") if step.question else ("show_me",)
    kept = {name: value for name, value in written.items() if name not in hidden}
    if step.question:
        kept["question"] = {n: v for n, v in written["question"].items() if n in ("ask", "choices")}
    return kept | {"may_change": may_change(step)}  # which Show me would have implied


def _toml(source: dict[str, Any]) -> str:
    def lines(table: dict[str, Any]) -> str:
        return "".join(f"{pair}\n" for pair in _pairs(table))

    heading = {name: value for name, value in source.items() if name != "step"}
    return "\n[[step]]\n".join(map(lines, [heading, *source["step"]]))


def _pairs(table: dict[str, Any]) -> list[str]:
    return [
        f"{name if re.fullmatch('[A-Za-z_]+', name) else _value(name)} = {_value(value)}"
        for name, value in table.items()
    ]


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, float):
        return repr(value)
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
