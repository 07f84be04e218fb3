"""Marking homework. Every mark is worked out again, from the projects and answers handed in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from neuropad.engine.base.atomic import atomic
from neuropad.engine.base.errors import FileError, NeuropadError
from neuropad.engine.base.formatting import shortened, well_formed
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.evaluation.present_loss import measured
from neuropad.engine.lessons.conditions import names_in_conditions
from neuropad.engine.lessons.course import lesson_of
from neuropad.engine.lessons.format import Lesson, Script, Step
from neuropad.engine.lessons.handout import require_homework
from neuropad.engine.lessons.measures import Scene, window_figures
from neuropad.engine.lessons.students import LONGEST_NAME
from neuropad.engine.lessons.visit import Status, Visit
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import prepare, snapshot
from neuropad.engine.scoring.spreadsheets import as_text
from neuropad.engine.storage import SUFFIX, project_file
from neuropad.engine.training.history import History

DONE, WRONG, UNDONE, UNREACHED = "done", "wrong answer", "not done", "not reached"
MORE_EPOCHS = 100  # for which a run that is said to have stopped by itself is tried further
SETTLED = 0.05  # of its starting loss: the most that it may then gain


@dataclass(frozen=True)
class Marks:
    """One file's row of the table."""

    file: str
    student: str = ""
    steps: tuple[str, ...] = ()  # empty if the file could not be marked
    note: str = ""


def marked(lesson: Lesson, paths: Iterable[Path], report: Report = silent) -> pd.DataFrame:
    """A row for each file, and for each project in a folder, with a column for each marked step."""
    headings = _headings(lesson)
    files = list(dict.fromkeys(_files(paths)))
    names = _short_names(files)
    rows: list[Marks] = []
    earlier: dict[int, list[tuple[str, object]]] = {}  # by seed: the files, and the work in them
    for path, name in zip(files, names, strict=True):
        report(len(rows) / len(files), name)
        rows.append(_row(lesson, path, name, earlier))
    cells = [
        (r.student, r.file, *(r.steps or [""] * len(headings)), r.steps.count(DONE), r.note)
        for r in rows
    ]
    return pd.DataFrame(cells, columns=["student", "file", *headings, "marks", "note"])


def save_marks(table: pd.DataFrame, path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise FileError(f"Marks are saved as a .csv file, which “{path.name}” is not.")
    safe = table.map(lambda cell: as_text(cell) if isinstance(cell, str) else cell)
    with atomic(path) as file:
        file.write(safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig"))


def _headings(lesson: Lesson) -> list[str]:
    script, name = lesson.script, lesson.path.name
    require_homework(lesson)
    if any(step.question and step.question.answer == "" for step in script.steps):
        raise FileError(f"“{name}” is the students’ copy. Mark with the one that has the answers.")
    steps = enumerate(_without_window(script).steps, 1)
    return [f"{place}. {step.title}" for place, step in steps if _counts(step)]


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        yield from (path.is_dir() and sorted(path.rglob(f"*{SUFFIX}"))) or [path]


def _short_names(files: Sequence[Path]) -> list[str]:
    """With their folders only where two have the same name."""
    names = [path.name for path in files]
    return [well_formed(str(p) if names.count(p.name) > 1 else p.name) for p in files]


def _row(
    lesson: Lesson, path: Path, name: str, earlier: dict[int, list[tuple[str, object]]]
) -> Marks:
    student = ""
    try:
        project = project_file.load(path)
        if handin := project.handin:
            student = shortened(" ".join(handin.student.split()), LONGEST_NAME)
        own = lesson_of(lesson, project)
        assert handin
        left = (*handin.left[: handin.place], project, *handin.left[handin.place + 1 :])
        work = (handin.answers, [each.weights.tobytes() for each in left])
        same = earlier.setdefault(own.seed, [])
        for other in (other for other, theirs in same if theirs == work):
            raise FileError(f"A copy of {other}, which has been marked.")
        note = f"The same student as {same[0][0]}." if same else ""
        same.append((name, work))
        return Marks(name, student, _steps(own, left, handin.answers), note)
    except NeuropadError as error:
        return Marks(name, student, note=well_formed(str(error).replace(f"“{path}”", "The file")))


def _steps(lesson: Lesson, left: Sequence[Project], answers: dict[int, str]) -> tuple[str, ...]:
    """Each step begins as the lesson says, not as the file does, so other numbers earn nothing."""
    lesson = msgspec.structs.replace(lesson, script=_without_window(lesson.script))
    visit, results = Visit.first(lesson), []
    for place, step in enumerate(lesson.script.steps):
        result = UNREACHED
        if place < len(left):
            answer, scene = answers.get(place, ""), _checked(left[place])
            # A question is about the step as it began, whatever was tried afterwards.
            result = _result(
                visit.status(scene if step.until else Scene(visit.began), answer), answer
            )
            visit = visit.following(scene)
        results += [result] * _counts(step)
    return tuple(results)


def _result(status: Status, answer: str) -> str:
    if status.done:
        return DONE
    return WRONG if answer and status.question and not status.question.is_accepted else UNDONE


def _counts(step: Step) -> bool:
    return bool(step.until or step.question)


def _without_window(script: Script) -> Script:
    """What was on a student's screen could only be taken on trust, so it earns nothing."""
    unsaved = window_figures(script)

    def is_saved(*conditions: str) -> bool:
        return unsaved.isdisjoint(names_in_conditions(conditions))

    steps = tuple(
        msgspec.structs.replace(
            step,
            until=tuple(filter(is_saved, step.until)),
            slips=tuple(slip for slip in step.slips if is_saved(*slip.when)),
        )
        for step in script.steps
    )
    return msgspec.structs.replace(script, steps=steps)


class _Measured(Scene):
    """Its losses come from the weights, never from the stored curves."""

    @cached_property
    def curves(self) -> History:
        return measured(self.project)


def _checked(project: Project) -> Scene:
    """Without its note that training stopped, unless its weights bear that out."""
    if project.run.stop and (problem(project) or not _has_stopped(project)):
        project = replace(project, run=replace(project.run, stop=None))
    return _Measured(project)


def _has_stopped(project: Project) -> bool:
    run, limit = project.run, project.settings.epochs
    first, last = _loss(replace(project, weights=project.start)), _loss(project)
    if run.divergence:
        return not last <= first or not np.isfinite(first)
    if not run.epoch or (limit and run.epoch % limit == 0):
        return bool(run.epoch)
    trainer = prepare(project)
    trainer.advance(MORE_EPOCHS)
    return not _loss(snapshot(project, trainer)) < last - SETTLED * first


def _loss(project: Project) -> float:
    """The one that training watches."""
    point = measured(project)
    found = (point.present(name) for name in ("validation_loss", "training_loss"))
    return next((each for each in found if each is not None), np.inf)
