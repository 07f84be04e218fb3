import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuropad.engine.base.errors import FileError, TrainingError
from neuropad.engine.base.formatting import number, typed_number
from neuropad.engine.editing import operations
from neuropad.engine.explain.narration import Narrator
from neuropad.engine.explain.walkthrough import Phase, Stage, Walkthrough
from neuropad.engine.export import worksheet as sheets
from neuropad.engine.export.worksheet import worksheet
from neuropad.engine.lessons.names import key_named, neuron_named
from neuropad.engine.network.activation import HIDDEN_ACTIVATIONS, Activation
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.builtin import example
from neuropad.engine.project.manual_steps import descended
from support.lessons import starting_project
from support.projects import after, project_on

MAZURS_NEW_WEIGHTS = {
    "i1 > h1": 0.149780716,
    "i2 > h1": 0.19956143,
    "i1 > h2": 0.24975114,
    "i2 > h2": 0.29950229,
    "h1 > o1": 0.35891648,
    "h2 > o1": 0.408666186,
    "h1 > o2": 0.511301270,
    "h2 > o2": 0.561370121,
    "bias > o1": 0.6,
}
TABLE = pd.DataFrame(
    {
        "x": [0.5, np.nan, -1.5, 2.5, 1.25, -0.75],
        "kind": list("abbaab"),
        "number": [1.5, 20.25, 3.5, -4.5, 7.25, 0.5],
        "two": list("ynnyny"),
        "three": list("pqrpqr"),
    }
)


def on(target, hidden=(2,), **settings):
    return project_on(TABLE[["x", "kind", target]], target, hidden, **settings)


def pages(walk, digits=4):
    return {walk.title(stage): Narrator(walk, digits).page(stage) for stage in walk.stages}


def test_mazurs_example_has_his_figures():
    project = starting_project(9)
    walk, network = Walkthrough(project, 0), project.network
    assert walk.value(neuron_named(network, "o1")) == pytest.approx(0.75136507, abs=1e-8)
    assert walk.trace.loss == pytest.approx(0.298371109, abs=1e-9)
    assert walk.gradient(key_named(network, "h1 > o1")) == pytest.approx(0.082167041, abs=1e-9)
    assert walk.new_loss == pytest.approx(0.291027773694, abs=1e-12)
    stepped = walk.applied()
    assert stepped.run.epoch == 1
    for name, weight in MAZURS_NEW_WEIGHTS.items():
        found = stepped.weights[network.index[key_named(network, name)]]
        assert found == pytest.approx(weight, abs=1e-8)

    page = pages(walk)["Weights: o1"]
    assert page.formula == "gradient = error 0.7414 × slope 0.1868 × value"
    assert page.lines[0].cells == [
        "h1",
        "0.1385 × 0.5933 = 0.08217",
        "0.4 − 0.5 × 0.08217 = 0.3589",
    ]
    assert page.lines[2].cells[2] == "frozen at 0.6"


@given(
    target=st.sampled_from(["number", "two", "three"]),
    hidden=st.sampled_from([(), (2,), (3, 2), (24, 24)]),
    activation=st.sampled_from(HIDDEN_ACTIVATIONS),
    reduction=st.sampled_from(["mean", "sum", "half_sum"]),
    decay=st.sampled_from([0.0, 0.05]),
    loss=st.sampled_from([None, "squared"]),
    balance=st.booleans(),
)
def test_applying_each_row_in_turn_is_an_epoch_of_the_trainer(target, hidden, activation, **more):
    project = on(target, optimizer="sgd", rate=0.02, batch=1, shuffle=False, l1=0.001, **more)
    project = project.built(hidden, activation, skip=True)
    stepped = project
    for row in range(len(TABLE)):
        stepped = Walkthrough(stepped, row).applied()
    assert not np.allclose(stepped.weights, project.weights)
    single_precision = len(project.weights) > 500
    np.testing.assert_allclose(
        stepped.weights, after(project, 1).weights, atol=1e-5 if single_precision else 1e-12
    )


@pytest.mark.parametrize("target", ["number", "two", "three"])
@pytest.mark.parametrize("loss", [None, "squared"])
def test_the_arithmetic_on_every_page_adds_up_and_nudges_agree(target, loss):
    project = on(target, loss=loss, decay=0.01, rate=0.3).built((3, 2), Activation.TANH, skip=True)
    walk = Walkthrough(project, 1)
    narrator = Narrator(walk, digits=12)

    def worked(text):
        for sign, plain in {"−": "-", "×": "*", "÷": "/", "²": "**2", ",": ""}.items():
            text = text.replace(sign, plain)
        return eval(text)

    checked = 0
    for stage in walk.stages:
        page = narrator.page(stage)
        for cell in (cell for line in page.lines for cell in line.cells[1:] if " = " in cell):
            left, right = cell.split(" = ")
            assert worked(left) == pytest.approx(worked(right), abs=1e-9), cell
            checked += 1
        last = [line.cells[-1] for line in page.lines]
        if stage.phase is Phase.SUM:
            assert sum(map(worked, last[:-1])) == pytest.approx(worked(last[-1]))
        if stage.phase is Phase.DELTA and page.lines[-2].cells[0] == "× slope":
            assert worked(last[-3]) * worked(last[-2]) == pytest.approx(worked(last[-1]))
    assert checked > 2 * len(project.weights)
    for key in project.network.parameters:
        assert walk.nudge(key).gradient == pytest.approx(walk.gradient(key), rel=1e-5, abs=1e-9)
        assert narrator.nudged(key).endswith("That is its gradient.")


def test_a_nudge_says_why_a_threshold_disagrees():
    project = on("number").built((2,), Activation.THRESHOLD)
    told = Narrator(Walkthrough(project, 0)).nudged(project.network.parameters[0])
    assert "corner or step" in told


def test_a_nudge_is_told_as_a_step_each_way():
    project = on("number").built((2,), Activation.TANH)
    told = Narrator(Walkthrough(project, 0)).nudged(project.network.parameters[0])
    down, up, across = (
        typed_number(re.search(pattern, told)[1])
        for pattern in (r"(\S+) lower,", r"(\S+) higher,", r"÷ (\S+) is")
    )
    assert 0 < down == up == across / 2


def test_softmax_shares_out_the_sums_even_when_they_are_huge():
    project = starting_project(10)
    lines = pages(Walkthrough(project, 0), 2)["Softmax"].lines
    assert [line.cells for line in lines[:2]] == [
        ["poor", "3", "20", "0.12"],
        ["good", "5", "148", "0.88"],
    ]
    huge = project.with_weights({key_named(project.network, "bias > good"): 5000})
    assert typed_number(pages(Walkthrough(huge, 0))["Softmax"].lines[1].cells[2]) == 1


def test_a_row_with_no_target_goes_forward_only():
    project = on("three")
    typed = pd.DataFrame({"x": [9.0], "kind": ["a"], "three": pd.Series([None], dtype="str")})
    walk = Walkthrough(project, typed)
    assert walk.stages[-1] == Stage(Phase.PREDICTION)
    answer = project.predictor.answers(typed)["predicted three"][0]
    assert pages(walk)["Prediction"].sentence == f"The network answers “{answer}”."
    with pytest.raises(TrainingError, match="no target"):
        walk.applied()


def test_a_test_row_can_be_followed_but_not_learned_from():
    project = example("rings")
    walk = Walkthrough(project, int(project.data.test_rows[0]))
    sentence = pages(walk)["The step"].sentence
    assert "Train uses Adam" in sentence
    with pytest.raises(TrainingError, match="test row"):
        walk.applied()


def test_stray_and_muted_neurons_have_no_stage():
    project = operations.added(on("number"), Kind.HIDDEN)
    muted, working, _ = project.network.hidden
    walk = Walkthrough(operations.changed(project, [muted.id], muted=True), 0)
    assert walk.order == (working.id, project.network.outputs[0].id)
    assert pages(walk)["Forward: number"].lines[0].cells[-1] == "0"


def test_overflow_and_runaway_steps_are_named():
    project = on("number", (), rate=1e6)
    assert "smaller rate would not overshoot" in pages(Walkthrough(project, 0))["The step"].sentence
    with pytest.raises(TrainingError, match="smaller rate"):
        Walkthrough(replace(project, weights=project.weights * 1e28), 0).applied()
    with pytest.raises(TrainingError, match="overflow"):
        pages(Walkthrough(replace(project, weights=project.weights * 1e300), 0))


def test_the_worksheet_holds_every_stage_and_keeps_names_as_text(monkeypatch):
    table = pd.DataFrame({"<b>R&D</b>": [1.5, 2.5, 4.0], "pay": ["<=50K", "<script>", "<=50K"]})
    walk = Walkthrough(project_on(table, "pay", (2,)), 0)
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.handle_data = texts.append
    parser.feed(worksheet(walk))
    assert tags.count("section") == len(walk.stages) == 13
    assert (tags.count("figure"), tags.count("svg")) == (1, 1 + 6)
    assert "script" not in tags
    assert {"<b>R&D</b>", "<=50K", "<script>"} <= set(texts)
    monkeypatch.setattr(sheets, "MOST_PARAMETERS", 5)
    with pytest.raises(FileError, match="at most 5"):
        worksheet(walk)


def test_steps_by_hand_are_plain_descent_whatever_the_method():
    plain = on("two", optimizer="sgd", rate=0.2, batch=0, decay=0.01)
    other = after(plain.with_settings(optimizer="adam", batch=2, epochs=3), 0)
    stepped = descended(descended(other, 1), 10)
    np.testing.assert_allclose(stepped.weights, after(plain, 11).weights, atol=1e-14)
    assert (stepped.run.epoch, stepped.run.hyperparameters.optimizer) == (11, "adam")


@pytest.mark.parametrize("reduction", ["mean", "sum"])
def test_the_rate_that_is_chosen_does_not_diverge_on_many_alike_inputs(reduction):
    x = np.random.default_rng(0).normal(size=(200, 1))
    table = pd.DataFrame(x + np.random.default_rng(1).normal(0, 0.05, (200, 40))).assign(y=x)
    losses = descended(
        project_on(table, "y", (), reduction=reduction), 100
    ).run.history.training_loss
    assert len(losses) == 101
    assert (np.diff(losses) < 0).all()


def test_a_tied_weight_gathers_its_gradient_and_is_nudged_as_one():
    project = starting_project(9)
    labels = np.arange(len(project.weights))
    labels[1] = 0
    project = project.with_network(project.network.tied_by(labels))
    walk, (key, other) = Walkthrough(project, 0), list(project.network.parameters)[:2]
    own = [walk.delta(target) * walk.value(source) for source, target in (key, other)]
    assert walk.nudge(key).gradient == pytest.approx(sum(own), rel=1e-5)
    page = Narrator(walk).page(Stage(Phase.WEIGHTS, key[1]))
    assert "+ tied" in page.formula
    assert page.lines[0].cells[1].endswith(f"+ {number(own[1], 4)} = {number(sum(own), 4)}")


@pytest.mark.parametrize("settings", [{"dropout": 0.5}, {"column_decay": 0.1}, {"loss": "poisson"}])
def test_every_new_weight_is_the_old_less_the_rate_times_the_gradient(settings):
    table = pd.DataFrame({"a": [1.0, 2, 4, 7], "b": [3.0, 1, 2, 5], "y": [0.5, 2.5, 3.5, 9.5]})
    project = project_on(table, "y").built([3], Activation.TANH).with_settings(**settings)
    output = project.network.outputs[0].id
    if "loss" in settings:
        project = operations.changed(project, [output], activation=Activation.EXPONENTIAL)
    walk = Walkthrough(project, 1)
    gradients = np.array([walk.nudge(key).gradient for key in project.network.parameters])
    assert walk.trace.gradient == pytest.approx(gradients, abs=1e-6)
    assert walk.new_weights == pytest.approx(project.weights - walk.settings.rate * gradients)
    if "loss" in settings:
        value, target = walk.value(output), walk.target(output)
        assert walk.delta(output) == pytest.approx(2 * (value - target))
        deviance = 2 * (target * np.log(target / value) + value - target)
        assert walk.trace.loss == pytest.approx(deviance)


def test_a_narrow_range_far_from_zero_is_scaled_with_enough_digits():
    table = pd.DataFrame({"year": [2022.11, 2022.32, 2022.47], "y": [1.5, 2.5, 4.25]})
    walk = Walkthrough(project_on(table, "y").built([]), 0)
    (line,) = Narrator(walk).page(Stage(Phase.INPUTS)).lines
    assert line.cells[1] == "2,022.11" and line.cells[2].startswith("(2,022.11 − 2,022.3) ÷")
