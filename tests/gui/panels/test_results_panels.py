"""The Results, Explain and What if panels and the search dialog, worked as a user would."""

from dataclasses import replace
from threading import Event

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit

import neuropad
from neuropad.engine.base.formatting import percent
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.project.project import Project
from neuropad.gui.dialogs.search import SearchDialog, find_network
from neuropad.gui.panels.results import explain_panel
from neuropad.gui.panels.step_through.typed_row import TypedRow
from support import plots
from support.projects import project_on
from support.windows import caught_up, train


def loans(rows=200):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"debt": random.normal(size=rows), "age": random.integers(18, 80, rows)})
    table["R&D"] = random.choice(["<b>none</b>", "some"], rows)
    table["since"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(table.age * 7 % 300, "D")
    risk = table.debt + 0.5 * (table["R&D"] == "some") + random.normal(0, 0.4, rows)
    return table.assign(risk=risk)


def trained_on(kind, **settings):
    table = loans()
    if kind in ("two", "three"):
        names = ["<=50K", "bad", "worse"][: 2 + (kind == "three")]
        table["risk"] = pd.qcut(table.risk, len(names), names)
    targets = ["risk", "age"] if kind == "numbers" else "risk"
    return neuropad.train(table, targets, hidden=[3], decay=0.003, **settings).project


def shown(qtbot, window, name, project):
    window.document.open(project)
    panel = window.workspace.reveal(name)
    caught_up(qtbot, window)
    return panel


def texts(table, place):
    return [table.item(line, place).text() for line in range(table.rowCount())]


def test_results_show_the_judgement_of_each_kind_of_target_in_turn(qtbot, window):
    for kind, holdout in [
        ("two", 0.2),
        ("number", 0),
        ("three", 0.2),
        ("numbers", 0.2),
        ("two", 0),
    ]:
        project = trained_on(kind, holdout=holdout)
        panel, judgement = shown(qtbot, window, "results", project), judge(project)
        assert panel.verdict.text() == judgement.verdict
        assert len(panel.scores.lines) == (5 if holdout else 2)
        assert panel.cutoff.isVisible() == (kind == "two")
        assert panel.plots[1].isVisible() == (not judgement.classes)
        assert panel.answers.button.isVisible() == (kind == "numbers")
        if judgement.classes:
            scores, counts = judgement.test or judgement.training, panel.confusion.counts
            assert counts.index(1, 0).data() == f"{scores.confusion[1, 0]:.0f}"
            assert counts.index(0, len(judgement.classes)).data() == percent(scores.recall[0])
            assert (
                not panel.confusion.geometry().intersects(panel.cutoff.geometry()) or kind != "two"
            )
        assert not panel.grab().isNull()


@pytest.mark.parametrize("name", ["results", "explain"])
def test_a_panel_says_what_to_do_and_then_follows_training(qtbot, window, name):
    panel = shown(qtbot, window, name, Project())
    assert "no rows to learn from" in panel.message.text()
    shown(qtbot, window, name, project_on(loans(), "risk"))
    assert "Press Train" in panel.message.text() and not panel.body.isVisible()
    train(qtbot, window, 5)
    caught_up(qtbot, window)
    assert panel.body.isVisible()
    window.document.undo()
    caught_up(qtbot, window)
    assert not panel.body.isVisible()


def test_dragging_the_cut_off_is_one_step_tried_on_training_rows(qtbot, window):
    panel, document = shown(qtbot, window, "results", trained_on("two")), window.document
    plots.drag(qtbot, panel.cutoff.plot, (0.5, 0.5), (0.8, 0.5))
    assert document.project.cutoff == pytest.approx(0.8, abs=0.011)
    assert [step.label for step in document.undo_stack.done] == ["Cut-off"]
    qtbot.waitUntil(lambda: "at a cut-off of" in panel.verdict.text())
    training = judge(document.project).training
    assert panel.cutoff.plot.legend.entries[0].label == f"{training.recall[1]:.0%} of bad"
    document.undo()
    caught_up(qtbot, window)
    assert panel.cutoff.field.value() == 0.5


def test_cross_validation_is_shown_until_the_design_changes(qtbot, window):
    panel = shown(qtbot, window, "results", trained_on("two"))
    panel.cross.click()
    caught_up(qtbot, window)
    assert panel.verdict.text().startswith("On 160 cross-validated rows")
    window.document.edit("Decay", lambda project: project.with_settings(decay=0.1))
    caught_up(qtbot, window)
    assert panel.verdict.text().startswith("On 40 test rows") and not panel.cross.isChecked()


def test_clicking_a_residual_picks_its_row(qtbot, window):
    plot = shown(qtbot, window, "results", trained_on("number")).plots[1]
    worst = np.abs(plot.figure.places[:, 1]).argmax()
    plots.click(qtbot, plot, plot.figure.places[worst])
    assert window.document.view.row == window.document.project.data.test_rows[worst]


@pytest.mark.parametrize("kind", ["two", "three", "numbers"])
def test_explain_ranks_columns_and_draws_the_effect_of_each(qtbot, window, kind):
    panel = shown(qtbot, window, "explain", trained_on(kind))
    assert "debt" in texts(panel.table, 0)[: 1 + (kind == "numbers")]
    for line, name in enumerate(texts(panel.table, 0)):
        panel.table.setCurrentCell(line, 0)
        caught_up(qtbot, window)
        axis = panel.plot.y_axis if name == "R&D" else panel.plot.x_axis
        assert axis.title == name
        assert set(axis.names) == ({"<b>none</b>", "some"} if name == "R&D" else set())
        assert not panel.grab().isNull()
    panel.paths.click()
    caught_up(qtbot, window)
    assert "R&D = some" in texts(panel.table, 0)


def test_path_weights_change_sign_with_the_class(qtbot, window):
    panel = shown(qtbot, window, "explain", trained_on("two"))
    panel.paths.click()
    caught_up(qtbot, window)
    first = panel.ranking[0]
    plots.choose(window, "shown answer", "<=50K")
    caught_up(qtbot, window)
    assert first.value > 0 and panel.ranking[0].value == -first.value


def enter(qtbot, window, panel, name, text):
    form = panel.form
    form.setCurrentCell(texts(form, 0).index(name), 1)
    form.edit(form.currentIndex(), form.EditTrigger.AllEditTriggers, None)
    editor = form.indexWidget(form.currentIndex())
    if isinstance(editor, QComboBox):
        editor.setCurrentText(text)
    else:
        assert isinstance(editor, QLineEdit)
        editor.selectAll()
        qtbot.keyClicks(editor, text)
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    caught_up(qtbot, window)


def test_typed_values_give_the_models_answer_and_light_the_network(qtbot, window):
    project = trained_on("two")
    panel, document = shown(qtbot, window, "what if", project), window.document
    typed = {"debt": "1,5", "age": "400", "R&D": "some", "since": "2020-03-04"}
    for name, text in typed.items():
        enter(qtbot, window, panel, name, text)
    row = pd.DataFrame([{**typed, "debt": 1.5, "age": 400, "since": pd.Timestamp("2020-03-04")}])
    chance = neuropad.Model(project).probabilities(row)["bad"][0]
    assert percent(chance) in panel.reason.text()
    assert "Far outside the training range of age" in panel.warning.text()
    assert document.view.spotlight.values[project.network.outputs[0].id] == pytest.approx(chance)

    enter(qtbot, window, panel, "debt", "lots")
    assert "“lots” is not a number" in panel.warning.text() and document.view.held["debt"] == 1.5
    window.workspace.reveal("surface")
    assert document.view.spotlight is None


def test_what_if_shows_the_row_that_is_picked(qtbot, window):
    panel = shown(qtbot, window, "what if", trained_on("number"))
    enter(qtbot, window, panel, "age", "400")
    window.document.look(row=7)
    caught_up(qtbot, window)
    values = dict(zip(texts(panel.form, 0), texts(panel.form, 1), strict=True))
    assert (values["age"], panel.row.value()) == (str(loans().age[7]), 8)
    assert "row is really" in panel.reason.text()


def test_the_search_puts_its_winner_on_the_canvas_as_one_step(qtbot, window):
    document = window.document
    document.open(before := project_on(loans(100), "risk"))
    find_network(document, window)
    dialog = window.findChild(SearchDialog)
    qtbot.waitUntil(lambda: dialog.leave.text() == "Close", timeout=60_000)
    assert dialog.board.rowCount() >= 8
    assert dialog.note.text() == judge(document.project).verdict
    assert dialog.cells(replace(dialog.rows[1], part="dropped"))[2:] == ("–", "–", "dropped")
    dialog.board.selectRow(2)
    dialog.keep.click()
    qtbot.waitUntil(lambda: any(each.is_chosen for each in document.attempts.kept), timeout=60_000)
    dialog.leave.click()
    assert document.project.run.epoch > 0
    document.undo()
    assert document.project is before


def test_a_cancelled_search_changes_nothing(qtbot, window):
    window.document.open(before := project_on(loans(), "risk"))
    find_network(window.document, window)
    window.findChild(SearchDialog).leave.click()
    qtbot.waitUntil(lambda: window.findChild(SearchDialog) is None, timeout=60_000)
    assert window.document.project is before


def test_clicking_a_count_explains_each_of_its_rows_in_turn(qtbot, window):
    project = trained_on("two")
    matrix = shown(qtbot, window, "results", project).confusion
    cell, picked = matrix.counts.index(1, 1), []
    for _ in range(int(cell.data())):
        spot = matrix.visualRect(cell).center()
        qtbot.mouseClick(matrix.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        picked.append(window.document.view.row)
    test = project.data.table.iloc[project.data.test_rows]
    caught = (neuropad.Model(project).predict(test) == "bad") & (test.risk == "bad")
    assert picked == list(test.index[caught])
    caught_up(qtbot, window)
    what_if = window.workspace.panel("what if")
    assert what_if.isVisible() and what_if.headline.text() == "risk: bad"


def test_what_if_explains_whichever_target_is_chosen(qtbot, window):
    project = trained_on("numbers")
    panel = shown(qtbot, window, "what if", project)
    pushes = []
    for place, target in enumerate(project.predictor.targets):
        panel.targets.choose(place)
        caught_up(qtbot, window)
        assert panel.answer.push_name == f"Adds to {target}" and panel.targets.button.isVisible()
        pushes.append([field.push for field in panel.answer.fields])
    assert pushes[0] != pushes[1]


def test_results_warn_of_a_column_that_gives_the_target_away(qtbot, window):
    assert not shown(qtbot, window, "results", trained_on("number")).caution.isVisible()
    leaky = neuropad.train(loans().eval("fee = 3 * risk"), "risk", hidden=[]).project
    panel = shown(qtbot, window, "results", leaky)
    assert panel.caution.isVisible() and "“fee” gives “risk” away" in panel.caution.text()


def test_slow_work_shows_its_progress_and_is_dropped_when_outdated(qtbot, window, monkeypatch):
    def endless(project, report):
        while not Event().wait(0.01):
            report(0.5, "Shuffling debt")

    panel = shown(qtbot, window, "explain", trained_on("two", epochs=0))
    assert "has not learned" in panel.message.text()
    monkeypatch.setattr(explain_panel, "permutation_importance", endless)
    window.document.open(trained_on("two"))
    qtbot.waitUntil(lambda: panel.message.text() == "Shuffling debt")
    panel.paths.click()
    caught_up(qtbot, window)
    assert panel.table.isVisible()


def test_a_rows_strongest_reasons_come_first_and_stay_put_while_typing(qtbot, window):
    panel = shown(qtbot, window, "what if", trained_on("number"))
    for row in range(4):
        window.document.look(row=row)
        caught_up(qtbot, window)
        sizes = [abs(field.push) for field in panel.answer.fields]
        assert sizes == sorted(sizes, reverse=True)
    names = texts(panel.form, 0)
    panel.type_value(panel.answer.fields[names.index("debt")].dimension, "0")
    caught_up(qtbot, window)
    assert texts(panel.form, 0) == names


def test_every_column_of_a_wide_table_can_be_reached(qtbot, window):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 300))).add_prefix("x")
    project = project_on(table, "x0")
    panel = shown(qtbot, window, "what if", project)
    panel.form.scrollToBottom()
    assert panel.form.item(298, 0).text() == panel.answer.fields[298].dimension.name
    dialog = TypedRow(window, project, table[5:6])
    dialog.fields["x1"].setText("7")
    dialog.accept()
    assert dialog.row.loc[0, ["x1", "x299"]].tolist() == [7, table.x299[5]]


def test_one_click_always_opens_a_value(qtbot, window):
    panel = shown(qtbot, window, "what if", trained_on("two"))
    form = panel.form
    for name in ("debt", "debt", "R&D"):
        item = form.item(texts(form, 0).index(name), 1)
        spot = form.visualItemRect(item).center()
        qtbot.mouseClick(form.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        editor = form.indexWidget(form.indexFromItem(item))
        assert (editor.view() if name == "R&D" else editor).isVisible()
        qtbot.keyClick(editor, Qt.Key.Key_Escape)
        caught_up(qtbot, window)  # a click that closes an editor does not open another
