"""A state machine that uses the real window at random. NEUROPAD_SESSIONS=500 runs it for long."""

import gc
import os
import threading
from contextlib import suppress
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.progress import silent
from neuropad.engine.cells.columns import Role
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.data.split import USES
from neuropad.engine.data.split_choice import choose_split
from neuropad.engine.editing import filtering, operations, tying
from neuropad.engine.editing.column_roles import with_role
from neuropad.engine.export import export
from neuropad.engine.export.formats import FORMATS
from neuropad.engine.lessons.course import Course
from neuropad.engine.lessons.library import for_student, load_lesson
from neuropad.engine.network.activation import HIDDEN_ACTIVATIONS
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.autoencoder import as_autoencoder
from neuropad.engine.project.builtin import example, with_example, with_own_table
from neuropad.engine.project.costs import Costs
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.project.refit import refitted
from neuropad.engine.project.reloading import read_again
from neuropad.engine.project.train import trained
from neuropad.engine.search.search import search
from neuropad.engine.search.simplify import simplified
from neuropad.engine.storage.validation import check_project
from neuropad.gui.dialogs.new_rows import Arrival
from neuropad.gui.shell.header import randomise, rewind
from neuropad.gui.shell.window import Window
from support.lessons import manuals_homework
from support.pixels import on_digits
from support.projects import assert_same
from support.shops import shops
from support.windows import caught_up

SESSIONS = int(os.environ.get("NEUROPAD_SESSIONS", "6"))
IS_LONG = "NEUROPAD_SESSIONS" in os.environ  # only then is there time for digits and the search
EXAMPLES = ["rings", "iris", "penguins", "curve", "clusters", "saddle", *["digits"] * IS_LONG]
TARGETS = ["sales", "sold out"]  # of `shops`
SUFFIXES = [".csv", *[".parquet"] * IS_LONG]
TABLES = st.sampled_from(EXAMPLES + TARGETS * 3)
CHOICE = st.integers(0, 9_999)
SETTINGS = [
    *(("optimizer", name) for name in ("sgd", "momentum", "adam", "lbfgs", None)),
    *[("rate", 0.1), ("rate", 1e5), ("batch", 0), ("batch", 1), ("decay", 0.01), ("l1", 0.01)],
    *[("epochs", 3), ("scaling", False), ("scaling", True), ("holdout", 0), ("seed", 3)],
    *[("validation", 0.2), ("balance", True), ("start", "zeros"), ("loss", "squared")],
    *[("dropout", 0.3), ("refit", False)],
]


def on_table(project, name):
    if name in EXAMPLES:
        return with_example(project, name)
    table = shops(name)
    columns = suggest_columns(table, [name])
    rule = choose_split(table, columns, "time", time="day")
    return with_own_table(project, table, columns, "shops.csv", rule)


def briefly_trained(project):
    project = project.tested.admitting_new_rows().with_settings(epochs=3)
    return refitted(trained(project))


def pick(things, choice):
    things = list(things)
    return things[choice % len(things)]


def has_neurons(session):
    return session.project.network.neurons


class Session(RuleBasedStateMachine):
    steps = 0

    def __init__(self, qtbot, folder):
        super().__init__()
        self.qtbot, self.path = qtbot, folder / "session.neuropad"
        self.threads, self.widgets = set(threading.enumerate()), len(QApplication.allWidgets())
        self.first = Project()
        self.window = Window(self.first)
        self.document = self.window.document
        self.window.resize(1280, 720)
        self.window.show()

    @property
    def project(self):
        return self.document.project

    def edit(self, change):
        self.document.edit("Edit", change)

    def neuron(self, choice):
        return pick(self.project.network.by_id, choice)

    @initialize(name=TABLES, other=st.sampled_from([""] * 6 + ["filters", "homework"] * IS_LONG))
    def begin(self, name, other):
        if other == "homework":
            lesson = for_student(load_lesson(manuals_homework(self.path.parent)), "Student")
            self.window.workspace.reveal("lesson").player.begin(Course.begun(lesson, silent))
        elif other == "filters":
            self.document.open(on_digits(dropout=0.2))
        elif name in TARGETS:
            self.document.open(briefly_trained(on_table(Project(), name).built()))
        else:
            self.document.open(example(name))
        self.first = self.project

    @rule(kind=st.sampled_from(Kind), many=st.booleans())
    def add(self, kind, many):
        self.edit(lambda project: operations.added(project, kind, many=many))

    @precondition(has_neurons)
    @rule(source=CHOICE, goal=CHOICE, from_port=st.booleans(), astray=st.booleans())
    def drag(self, source, goal, from_port, astray):
        canvas = self.window.workspace.reveal("network")
        QApplication.processEvents()
        start = (canvas.port_of if from_port else canvas.point_of)(self.neuron(source))
        end = canvas.point_of(self.neuron(goal)) + QPoint(61, 37) * astray
        start, end = canvas.mapFromGlobal(start), canvas.mapFromGlobal(end)
        QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=start)
        for point in ((start + end) / 2, end):
            QTest.mouseMove(canvas, point)
        QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=end)

    @precondition(has_neurons)
    @rule(choices=st.lists(CHOICE, max_size=3), command=CHOICE)
    def use_a_menu_command(self, choices, command):
        self.document.look(neurons=frozenset(map(self.neuron, choices)))
        QApplication.processEvents()
        canvas = self.window.canvas
        actions = canvas.edit_actions + canvas.network_actions + canvas.view_actions
        pick((a for a in actions if "…" not in a.text() and not a.menu()), command).trigger()

    @rule()
    def paste(self):
        if data := QApplication.clipboard().mimeData():
            self.window.canvas.paste(data)

    @precondition(has_neurons)
    @rule(
        choice=CHOICE,
        activation=st.sampled_from(HIDDEN_ACTIVATIONS),
        flags=st.tuples(*[st.booleans()] * 2),
    )
    def change_a_neuron(self, choice, activation, flags):
        neuron = self.neuron(choice)
        fields = dict(zip(("muted", "has_bias"), flags, strict=True))
        if activation in operations.activations_for(self.project, [neuron]):
            fields["activation"] = activation
        self.edit(lambda project: operations.changed(project, [neuron], **fields))

    @precondition(lambda session: session.project.network.parameters)
    @rule(choice=CHOICE, value=st.floats(-50, 50), original=st.booleans(), freeze=st.booleans())
    def set_a_weight(self, choice, value, original, freeze):
        key = pick(self.project.network.parameters, choice)
        self.edit(
            lambda p: operations.frozen(p.with_weights({key: value}, original), [key], freeze)
        )

    @rule(setting=st.sampled_from(SETTINGS))
    def change_a_setting(self, setting):
        self.edit(lambda project: project.with_settings(**dict([setting])))

    @rule(choice=CHOICE, role=st.sampled_from(Role))
    def change_a_role(self, choice, role):
        name = pick(self.project.data.columns, choice).name
        self.edit(lambda project: project.with_columns(with_role(project, name, role)))

    @rule(row=CHOICE, column=CHOICE)
    def empty_a_cell(self, row, column):
        table = self.project.data.table
        name = pick(table.columns, column)
        self.edit(lambda p: p.with_data(p.data.with_cells(row % len(table), {name: None})))

    @rule(name=TABLES)
    def change_the_table(self, name):
        self.edit(lambda project: on_table(project, name))

    @rule(kind=st.sampled_from(list(USES)), choice=st.none() | CHOICE)
    def change_the_split(self, kind, choice):
        data = self.project.data
        named = {} if choice is None else {kind: pick(data.table, choice)}
        named.pop("random", None)
        self.edit(lambda p: p.with_split(choose_split(data.table, data.columns, kind, **named)))

    @rule(miss=st.sampled_from([None, 0.2, 5]), choice=CHOICE, level=st.sampled_from([0.5, 0.99]))
    def set_costs_or_the_level(self, miss, choice, level):
        if len(classes := self.project.predictor.classes) == 2:
            self.edit(lambda p: p.with_costs(miss and Costs(miss, 1, pick(classes, choice))))
        else:
            self.edit(lambda project: replace(project, level=level))

    @rule(choice=CHOICE)
    def keep_a_column_plain(self, choice):
        columns = self.project.data.columns
        chosen = pick(columns, choice)
        turned = [replace(c, plain=not c.plain) if c is chosen else c for c in columns]
        self.edit(lambda project: project.with_columns(turned))

    @rule(choice=CHOICE, go_back=st.booleans())
    def use_an_attempt(self, choice, go_back):
        # A precondition must not depend on the timing of a thread.
        if not self.document.attempts.kept:
            return
        name = pick(self.document.attempts.kept, choice).name
        panel = self.window.workspace.reveal("attempts")
        if go_back:
            panel.go_back(name)
        else:
            panel.overlay(name, True)

    @rule(
        how=st.sampled_from(["longer", "shuffled", "only new", "narrower"]),
        add=st.booleans(),
        suffix=st.sampled_from(SUFFIXES),
    )
    def reload(self, how, add, suffix):
        self.document.pause()
        table, path = self.project.data.table, self.path.with_name(f"later{suffix}")
        new = table.tail(30).copy()
        for name in new.select_dtypes("float"):
            new[name] *= 1.013
        later = {
            "longer": pd.concat([table, new]),
            "shuffled": table.sample(frac=1, random_state=0),
            "only new": new,
            "narrower": table.iloc[:, 1:],
        }
        if suffix == ".parquet" and len(later[how].columns):
            duckdb.from_df(later[how]).write_parquet(str(path))
        else:
            later[how].to_csv(path, index=False)

        def reloaded(project):
            update = read_again(project, path)
            chosen = update.adding() if add else update.replacing()
            return Arrival.of(update, chosen, silent).project

        self.edit(reloaded)

    @rule(how=st.sampled_from([briefly_trained] * 4 + [simplified, search] * IS_LONG))
    def finish_a_model(self, how):
        self.document.pause()
        is_quick = how is briefly_trained or self.project.data.table.size < 2_000
        if is_quick and not problem(self.project):
            self.edit(how)

    @precondition(has_neurons)
    @rule(choices=st.lists(CHOICE, min_size=2, max_size=3), filters=st.booleans())
    def tie(self, choices, filters):
        keys = self.project.network.connections
        if filters and self.project.data.encoding.image:
            self.edit(filtering.added)
        elif keys:
            self.edit(lambda p: tying.tied(p, (), {pick(keys, each) for each in choices}))

    @precondition(lambda _: IS_LONG)
    @rule()
    def use_the_inputs_as_targets(self):
        self.edit(as_autoencoder)

    @precondition(lambda _: IS_LONG)
    @rule(kind=st.sampled_from([each for each in FORMATS if each.suffix != ".gif"]))
    def hand_on(self, kind):
        self.document.pause()
        options = {name: True for name in kind.options if name not in ("table", "keep")}
        with suppress(NeuropadError):
            export(self.project, self.path.with_suffix(kind.suffix), **options)

    @rule(choice=CHOICE)
    def scrub_the_timeline(self, choice):
        self.document.pause()
        if count := len(self.document.settled.tested.run.history.checkpoints):
            self.window.workspace.reveal("loss").go_to(choice % count)

    @rule()
    def take_the_offered_fix(self):
        if (found := problem(self.project)) and found.fix:
            self.edit(found.fix)

    @rule(pace=st.sampled_from([None, 200]), wait=st.integers(0, 40))
    def train_or_pause(self, pace, wait):
        self.document.runner.pace = pace
        if self.project.run.is_final:  # it would ask first
            self.document.train(anyway=True)
        else:
            self.document.toggle()
        self.qtbot.wait(wait)

    @rule()
    def step(self):
        self.document.train(1, anyway=True)
        self.qtbot.waitUntil(lambda: not self.document.training, timeout=60_000)

    @rule(again=st.sampled_from([rewind, randomise]))
    def start_again(self, again):
        again(self.document)

    @rule(choice=CHOICE, settle=st.booleans())
    def show_a_panel(self, choice, settle):
        self.window.workspace.reveal(pick(self.window.workspace.places, choice))
        if settle and not self.document.training:
            caught_up(self.qtbot, self.window)

    @rule(redo=st.booleans())
    def undo(self, redo):
        self.document.pause()
        self.document.preview(None)
        before, possible = self.project, bool(self.document.undo_stack.done)
        self.document.undo()
        if redo and possible:
            self.document.redo()
            assert self.project is before

    @rule()
    def save_and_open(self):
        self.document.pause()
        self.document.preview(None)
        self.document.mark_saved(saved := self.project, self.path)
        assert self.window.files.save()
        self.undo_everything()
        self.document.mark_saved(self.project, self.path)
        self.window.files.open(self.path)
        self.first = self.project
        assert_same(self.first, saved)
        assert_same(self.first.tested, saved.tested)

    def undo_everything(self):
        self.document.pause()
        self.document.preview(None)
        while self.document.undo_stack.done:
            self.document.undo()
        assert self.project is self.first

    @invariant()
    def the_project_is_sound(self):
        Session.steps += 1
        QApplication.processEvents()
        check_project(self.project)
        check_project(self.project.tested)
        if self.project.refit and self.project.run.epoch and self.project.settings.holdout:
            was = self.project.refit.before.data
            if was.table is self.project.data.table:  # a refit never loses its test rows
                assert len(self.project.tested.data.test_rows) or not len(was.test_rows)
        assert np.isfinite(self.project.original_weights).all()
        assert not [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        for menu in self.window.findChildren(QMenu):
            menu.hide()

    def teardown(self):
        self.undo_everything()
        self.document.open(self.first)
        assert self.window.close()
        self.window = self.document = None
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        assert set(threading.enumerate()) <= self.threads
        assert len(QApplication.allWidgets()) <= self.widgets


def test_random_sessions(qtbot, tmp_path):
    run_state_machine_as_test(
        lambda: Session(qtbot, tmp_path),
        settings=settings(
            max_examples=SESSIONS,
            stateful_step_count=60,
            derandomize=not IS_LONG,  # each long run looks in new places
            phases=[Phase.generate],  # the training thread's timing cannot be replayed
            suppress_health_check=list(HealthCheck),
        ),
    )
    print(f"{Session.steps:,} steps")
