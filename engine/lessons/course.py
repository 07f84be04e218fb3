"""A learner's way through a lesson, as one immutable value. A move returns the next."""

from dataclasses import dataclass, field, replace

from neuropad.engine.base.errors import FileError
from neuropad.engine.base.formatting import shortened
from neuropad.engine.base.progress import Report, silent
from neuropad.engine.lessons.actions import applied, table_titles
from neuropad.engine.lessons.format import Lesson
from neuropad.engine.lessons.library import for_student
from neuropad.engine.lessons.measures import Scene
from neuropad.engine.lessons.straying import strayed
from neuropad.engine.lessons.students import LONGEST_NAME
from neuropad.engine.lessons.visit import Status, Visit
from neuropad.engine.project.handin import Handin
from neuropad.engine.project.project import Project


@dataclass(frozen=True, eq=False)
class Course:
    visits: tuple[Visit, ...]  # from the first step to the present one
    project: Project | None = None  # what the last move puts on screen; None leaves it as it is
    answers: dict[int, str] = field(default_factory=dict)
    left: tuple[Project, ...] = ()  # of homework: as each step was left, later ones included

    @classmethod
    def begun(cls, lesson: Lesson, report: Report = silent) -> "Course":
        first = Visit.first(lesson, report)
        return cls((first,))._showing(first.began)

    @classmethod
    def resumed(cls, lesson: Lesson, project: Project, report: Report = silent) -> "Course":
        """At the step on which this homework was saved."""
        lesson, handin = lesson_of(lesson, project), project.handin
        assert handin
        visits = [Visit.first(lesson, report)]
        for left in handin.left[: handin.place]:
            visits.append(visits[-1].following(Scene(left), report))
        return cls(tuple(visits), None, handin.answers, handin.left)

    @property
    def visit(self) -> Visit:
        return self.visits[-1]

    @property
    def answer(self) -> str:
        return self.answers.get(self.visit.place, "")

    @property
    def is_homework(self) -> bool:
        return self.visit.lesson.script.homework

    def status(self, scene: Scene) -> Status:
        return self.visit.status(scene, self.answer, self.is_homework)

    def answering(self, answer: str) -> "Course":
        return replace(self, answers=self.answers | {self.visit.place: answer})

    def following(self, project: Project) -> "Course":
        """With the answers that homework holds, which Undo may have changed."""
        handin = project.handin
        is_ours = self.is_homework and handin and handin.seed == self.visit.lesson.seed
        return replace(self, answers=handin.answers) if handin and is_ours else self

    def onward(self, scene: Scene, skip: bool = False, report: Report = silent) -> "Course | None":
        """None if the step is neither done nor skipped. Earlier homework on the next is kept."""
        if not (skip or self.status(scene).done):
            return None
        coming = self.visit.following(scene, report)
        course = replace(self._leaving(scene.project), visits=(*self.visits, coming))
        for earlier in course.left[coming.place : coming.place + 1]:
            if coming.step and not strayed(coming.step, coming.began, earlier):
                return course._showing(earlier)
        return course._showing(coming.began)

    def back(self, now: Project) -> "Course":
        """To the step before as it began, or homework as it was left. An own table is kept."""
        course = replace(self._leaving(now), visits=self.visits[:-1])
        if self.is_homework:
            return course._showing(course.left[course.visit.place])
        return replace(course, project=None) if self._is_own(now) else course.again()

    def again(self) -> "Course":
        return self._showing(self.visit.began)

    def shown(self, now: Project, report: Report = silent) -> "Course":
        """After Show me: from where the step began, unless the learner has a table of their own."""
        visit, step = self.visit, self.visit.step
        assert step
        start = now if self._is_own(now) else visit.began
        question = visit.status(Scene(visit.began)).question
        course = self.answering(question.solution) if question else self
        return course._showing(applied(start, step.show_me, visit.lesson, report))

    def stamped(self, project: Project) -> Project:
        """Homework carries its record in the project, so that every way of saving keeps it."""
        if not self.is_homework:
            return project
        lesson = self.visit.lesson
        about = (lesson.script.title, lesson.student, lesson.seed, self.visit.place)
        return replace(project, handin=Handin(*about, self.answers, self.left))

    def _showing(self, project: Project) -> "Course":
        return replace(self, project=self.stamped(project))

    def _leaving(self, project: Project) -> "Course":
        if not (self.is_homework and self.visit.step):
            return self
        place, bare = self.visit.place, replace(project, handin=None)
        return replace(self, left=(*self.left[:place], bare, *self.left[place + 1 :]))

    def _is_own(self, now: Project) -> bool:
        visit = self.visit
        is_foreign = not now.data.table.empty and now.data.name not in table_titles(visit.lesson)
        return is_foreign and not (visit.step and strayed(visit.step, visit.began, now))


def lesson_of(lesson: Lesson, project: Project) -> Lesson:
    """With the numbers of the student whose homework this is."""
    if not (handin := project.handin):
        raise FileError("This project was not saved from homework.")
    if handin.lesson != lesson.script.title:
        raise FileError(f"This is other homework: “{shortened(handin.lesson, LONGEST_NAME)}”.")
    own = for_student(lesson, handin.student)
    if own.seed != handin.seed:
        raise FileError("This work was done under another name.")
    if not 0 <= handin.place <= min(len(handin.left), len(own.script.steps)):
        raise FileError("This work has other steps than the lesson.")
    return own
