"""One step of a lesson under way. The window and the marker both judge it here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import msgspec

from neuropad.engine.base.progress import Report, silent
from neuropad.engine.evaluation.stuck import stuck_advice
from neuropad.engine.explain.walkthrough import Walkthrough
from neuropad.engine.lessons.actions import applied
from neuropad.engine.lessons.conditions import Figures, names_in, parts_of
from neuropad.engine.lessons.format import Actions, Lesson, Step
from neuropad.engine.lessons.measures import Scene, Value
from neuropad.engine.lessons.questions import Asked, asked
from neuropad.engine.lessons.straying import may_change, strayed
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.settings.declarations import Settings

USUAL_PANELS = ("network", "loss", "inspector", "surface")


@dataclass(frozen=True)
class Status:
    """A step as the learner sees it at one moment. Nothing in it carries over to the next."""

    text: str
    task: str
    question: Asked | None = None
    done: bool = False
    then: str = ""
    trouble: str = ""  # how the learner has strayed, if they have
    is_strayed: bool = False  # the project is no longer the one that the question is about


@dataclass(frozen=True, eq=False)
class Visit:
    lesson: Lesson
    place: int  # one past the last step is the ending
    began: Project
    remembered: Mapping[str, Value] = field(default_factory=dict)

    @classmethod
    def first(cls, lesson: Lesson, report: Report = silent) -> "Visit":
        blank = Project(settings=Settings(seed=lesson.seed))
        return cls(lesson, 0, applied(blank, lesson.script.steps[0].setup, lesson, report))

    @property
    def step(self) -> Step | None:
        steps = self.lesson.script.steps
        return steps[self.place] if self.place < len(steps) else None

    @property
    def panels(self) -> tuple[str, ...]:
        return next((step.panels for step in self._so_far if step.panels), USUAL_PANELS)

    @cached_property
    def setup(self) -> Actions:
        """The step's own, with the row and the units that its panels' numbers still depend on."""
        step = self.step
        assert step
        if self.lesson.script.format == 1:
            return step.setup
        earlier = [each for s in self._so_far for each in (s.show_me, s.setup)][1:]
        on_this_table = earlier[: next((k + 1 for k, a in enumerate(earlier) if a.table), None)]
        row = next((each.row for each in on_this_table if each.row), None)
        units = next((a.original_units for a in earlier if a.original_units is not None), None)
        row = row if "step through" in self.panels else step.setup.row
        return msgspec.structs.replace(step.setup, row=row, original_units=units)

    def figures(self, scene: Scene) -> Figures:
        return Figures(self.lesson.script, scene, {**self.lesson.numbers, **self.remembered})

    def status(self, scene: Scene, answer: str = "", is_hidden: bool = False) -> Status:
        """`is_hidden` keeps from a student whether their answer is right."""
        step, figures = self.step, self.figures(scene)
        assert step
        question = asked(step.question, self._opening, answer, is_hidden) if step.question else None
        trouble = strayed(step, self.began, scene.project)
        text, task = figures.filled(step.text), figures.filled(step.task)
        status = Status(text, task, question, is_strayed=bool(trouble))
        slips = (slip.say for slip in step.slips if all(map(figures.holds, slip.when)))
        if trouble := trouble or figures.filled(next(slips, "")) or self._looked_away(step, scene):
            return replace(status, trouble=trouble)
        if not all(map(figures.holds, step.until)):
            return replace(status, trouble=self._overshot(step, scene) or self._dead_end(scene))
        if question and not question.is_accepted:
            return status
        then = "" if question and is_hidden else figures.filled(step.then)
        return replace(status, done=True, then=then)

    def following(self, scene: Scene, report: Report = silent) -> "Visit":
        """The next step, from where this one is left. What was not part of this one is undone."""
        step, lesson = self.step, self.lesson
        assert step
        if strayed(step, self.began, scene.project):
            scene = Scene(self.began)
        figures, project = self.figures(scene), replace(scene.project, handin=None)
        kept = {name: figures.value(source) for name, source in step.remember.items()}
        for coming in lesson.script.steps[self.place + 1 : self.place + 2]:
            project = applied(project, coming.setup, lesson, report)
        return Visit(lesson, self.place + 1, project, {**self.remembered, **kept})

    @property
    def _so_far(self) -> tuple[Step, ...]:
        """The latest first."""
        return self.lesson.script.steps[self.place :: -1]

    @cached_property
    def _opening(self) -> Figures:
        """Questions are about the step as it began, so that their answers hold still."""
        return self.figures(Scene(self.began))

    def _looked_away(self, step: Step, scene: Scene) -> str:
        """The words are about one row, or about weights in one kind of units."""
        if self.lesson.script.format == 1:
            return ""
        wanted, shown = self.setup.row, step.show_me
        is_followed = "step through" in self.panels and not (shown.row or "row" in names_in(step))
        if wanted and is_followed and scene.row not in (None, wanted - 1):
            return f"This step is about row {wanted}, and you have chosen another."
        units = self.setup.original_units
        matters = "by hand" in self.panels and scene.project.scaling.by_neuron
        if matters and shown.original_units is None and {units, scene.original_units} == {0, 1}:
            return f"This step’s weights need **Original units** {'ticked' if units else 'off'}."
        return ""

    def _overshot(self, step: Step, scene: Scene) -> str:
        figures, project = self.lesson.script.figures, scene.project
        for name, sign, goal in map(parts_of, step.until):
            figure = figures.get(name)
            if sign == "is" and figure and figure.of == "stage" and not problem(project):
                walk = Walkthrough(project, int(project.data.training_rows[0]))
                titles = [*map(walk.title, walk.stages)]
                if (
                    goal in titles
                    and scene.controls.get("stage") in titles[titles.index(goal) + 1 :]
                ):
                    return f"You have gone past **{goal}**. Press **Back** in Step through."
        return ""

    def _dead_end(self, scene: Scene) -> str:
        project = scene.project
        assert self.step
        stop, is_new = project.run.stop, project.run.epoch != self.began.run.epoch
        if not stop or stop is self.began.run.stop or not may_change(self.step):
            return ""
        if project.run.divergence:
            return "Training ran away, and this step is not done."
        advice = stuck_advice(project) if is_new else ""
        return f"Training has stopped, and this step is not done yet. {advice}".strip()
