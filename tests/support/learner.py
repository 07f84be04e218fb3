"""A learner with no window, who makes the moves that the window offers, right and wrong."""

from dataclasses import replace

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.editing import operations
from neuropad.engine.explain.pad import has_pad, pad_answer
from neuropad.engine.explain.walkthrough import Walkthrough
from neuropad.engine.lessons.actions import applied, table_file
from neuropad.engine.lessons.course import Course
from neuropad.engine.lessons.format import Actions
from neuropad.engine.lessons.measures import Scene
from neuropad.engine.lessons.names import neuron_named
from neuropad.engine.network.activation import Activation
from neuropad.engine.project.builtin import with_example
from neuropad.engine.project.manual_steps import descended
from neuropad.engine.project.problems import problem
from neuropad.engine.project.train import prepare, snapshot

MOST_EPOCHS = 1_000  # of one press of Train


def train(project, epochs=MOST_EPOCHS):
    trainer = prepare(project)
    trainer.advance(epochs)
    return snapshot(project, trainer)


class Learner:
    def __init__(self, lesson, course=None, project=None):
        course = course or Course.begun(lesson)
        self.scene = Scene(project or course.project, controls={"stage": "Start"})
        self._arrived = {}
        self._enter(course)

    @property
    def project(self):
        return self.scene.project

    @property
    def step(self):
        return self.course.visit.step

    @property
    def status(self):
        return self.course.status(self.scene)

    def edit(self, change):
        self.scene = replace(self.scene, project=change(self.project))

    def answer(self, answer):
        self.course = self.course.answering(answer)
        self.edit(self.course.stamped)

    def obey(self):
        """Do the task from wherever the learner is, which Show me would not."""
        actions, lesson = self.step.show_me, self.course.visit.lesson
        self.edit(lambda project: applied(project, actions, lesson))
        self._perform(actions)

    def try_to_obey(self):
        try:
            self.obey()
        except NeuropadError:  # what the task names has gone
            return "could not obey"
        return "obeyed"

    def show_me(self):
        self._enter(self.course.shown(self.project))
        self._perform(self.step.show_me)

    def start_again(self):
        self._enter(self.course.again())

    def go_on(self, skip=False):
        course = self.course.onward(self.scene, skip)
        self._arrived.pop(course.visit.place, None)
        self._enter(course)

    def back(self):
        self._enter(self.course.back(self.project))

    def blunder(self, random):
        """One move that nobody asked for. Gives its name."""
        name = random.choice(sorted(BLUNDERS))
        try:
            self.edit(lambda project: BLUNDERS[name](project, random))
        except (NeuropadError, IndexError):  # the window would refuse, or has nothing to click
            return f"{name} (refused)"
        return name

    def _enter(self, course):
        self.course = course
        found = self._arrived.setdefault(course.visit.place, self.scene.controls)
        controls = {name: value for name, value in found.items() if isinstance(value, str)}
        self.scene = replace(self.scene, project=course.project or self.project, controls=controls)
        if self.step:
            self._perform(course.visit.setup)

    def _perform(self, actions):
        scene, lesson = self.scene, self.course.visit.lesson
        used = {name: 1.0 for name in (actions.press, actions.show) if name}
        used |= {"export dialog": 1.0} if actions.press == "export" else {}
        view = {
            "controls": {**scene.controls, **actions.controls, **used},
            "what_if": {**scene.what_if, **actions.what_if},
            "row": actions.row - 1 if actions.row else scene.row,
        }
        if actions.row and has_pad(scene.project):
            view["controls"]["pad answer"] = pad_answer(scene.project, (), view["row"]).headline
        if actions.map_layer is not None:
            view["map_layer"] = actions.map_layer
        if actions.select is not None:
            names = filter(None, [actions.select])
            view["selected"] = frozenset(neuron_named(scene.project.network, n) for n in names)
        self.scene = replace(scene, **view)
        if actions.open:
            assert table_file(lesson, actions.open)
            opened = Actions(table=actions.open, targets=("species",))
            self.edit(lambda project: applied(project, opened, lesson))
        if actions.press.endswith(("step", "steps")) and not problem(self.project):
            count = actions.press.split()[0]
            self.edit(lambda p: descended(p, int(count)) if count.isdigit() else _applied_step(p))
        if actions.train and not problem(self.project):
            self.edit(train)


def _applied_step(project):
    return Walkthrough(project, int(project.data.training_rows[0])).applied()


def _dragged(project, random):
    key = random.choice(list(project.network.parameters))
    return project.with_weights({key: random.choice([-3, -0.43, 0.3, 1.65])}, original=True)


def _neuron(project, random):
    return [random.choice(project.network.hidden + project.network.outputs).id]


def _layer(project):
    return [project.network.hidden[0].id, *(n.id for n in project.network.layers[1][1:])]


BLUNDERS = {
    "train": lambda p, r: train(p, 300),
    "step": lambda p, r: train(p, 1),
    "ten steps": lambda p, r: descended(p, 10),
    "rewind": lambda p, r: p.rewound(),
    "randomise": lambda p, r: p.randomised(),
    "drag a weight": _dragged,
    "rate": lambda p, r: p.with_settings(rate=r.choice([0.0001, 0.3, 5.0])),
    "decay": lambda p, r: p.with_settings(decay=r.choice([0.01, 1.0])),
    "scaling": lambda p, r: p.with_settings(scaling=not p.settings.scaling),
    "seed": lambda p, r: p.with_settings(seed=7),
    "delete": lambda p, r: operations.removed(p, [r.choice(p.network.neurons).id]),
    "cut": lambda p, r: operations.removed(p, cut=[r.choice(list(p.network.connections))]),
    "grow": lambda p, r: operations.grown(p, _layer(p)),
    "activation": lambda p, r: operations.changed(p, _neuron(p, r), activation=Activation.SINE),
    "mute": lambda p, r: operations.changed(p, [r.choice(p.network.neurons).id], muted=True),
    "freeze": lambda p, r: operations.frozen(p, [r.choice(list(p.network.parameters))], True),
    "other table": lambda p, r: with_example(p, "blobs"),
}
