"""A student's homework, as it is saved with their project. It holds no marks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from neuropad.engine.project.project import Project


@dataclass(frozen=True, eq=False)
class Handin:
    lesson: str  # its title
    student: str
    seed: int  # that the student's numbers were drawn from
    place: int  # the step that the project around this is on; one past the last is the end
    answers: dict[int, str]  # by step, as typed or chosen
    left: tuple["Project", ...] = ()  # as each step was left
