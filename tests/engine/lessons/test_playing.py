"""Every lesson, played with no window by a learner who makes seeded wrong moves."""

import os
import re
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from neuropad.engine.lessons.conditions import UNKNOWN, written
from neuropad.engine.lessons.library import built_in
from neuropad.engine.lessons.measures import Scene
from neuropad.engine.lessons.names import key_named
from support.learner import Learner, train

LESSONS = range(1, len(built_in()) + 1)
SEEDS = int(os.environ.get("NEUROPAD_PLAYS", 2))


def said(project):
    """The answers for the training rows, and what they should be, from the predictor alone."""
    rows = project.data.table.iloc[project.data.training_rows]
    predictor = project.predictor
    estimates, real = predictor.estimates(rows), rows[predictor.targets[0]]
    if predictor.classes:
        return np.array(predictor.classes)[predictor.decide(estimates)], real.astype(str).to_numpy()
    return estimates[:, 0], real.to_numpy()


def right(project):
    return np.mean(np.equal(*said(project)))


def error(project):
    return np.mean(np.subtract(*said(project)) ** 2)


def weight(project, name):
    return project.original_weights[project.network.index[key_named(project.network, name)]]


# What a step's closing words say besides their figures.
CLAIMS = {
    (1, 3): lambda p: len(p.weights) == 1 and np.less(*said(p))[:4].all(),
    (1, 6): lambda p: p.run.epoch == 1 and (p.original_weights > 0).all(),
    (1, 8): lambda p: error(p) == pytest.approx(785, abs=1),
    (1, 9): lambda p: weight(p, "bedrooms > price") == 0,
    (2, 5): lambda p: weight(p, "utilisation > price") == pytest.approx(6, abs=0.1),
    (3, 4): lambda p: said(p)[0].max() < 0.5,
    (4, 1): lambda p: set(said(p)[0]) == {"bowling ball"},
    (4, 2): lambda p: right(p) == 1,
    (5, 3): lambda p: len(p.network.connections) == 3,
    (6, 1): lambda p: not p.network.hidden,
    (6, 3): lambda p: len(p.network.hidden) == 1 and right(p) < 0.9,
    (6, 4): lambda p: len(p.network.hidden) == 2,
    (7, 1): lambda p: np.allclose(p.predictor.estimates(p.data.table), 0.5, atol=0.05),
    (7, 2): lambda p: right(p) == 0.75,
    (7, 3): lambda p: -2 < weight(p, "bias > both") <= -1,
    (7, 4): lambda p: right(p) == 0.75,
    (7, 5): lambda p: right(p) == 1,
    (7, 6): lambda p: right(p) == 1,
    (8, 1): lambda p: len(p.network.hidden) == 1,
    (8, 3): lambda p: error(p) < 0.01,
    (12, 1): lambda p: error(p) > 1e6,
    (12, 2): lambda p: 5_000 < error(p) < 13_000,
    (12, 3): lambda p: p.run.history.training_loss[15] < 1.1 * error(p),
    (12, 4): lambda p: not error(p) < 1e6,
    (13, 1): lambda p: p.predictor.columns == ("age",) and right(p) < 0.7,
    (13, 2): lambda p: set(p.predictor.columns) == {"age", "class"},
    (15, 1): lambda p: right(p) > 0.97,
    (15, 5): lambda p: right(p) < 0.8,
    (16, 1): lambda p: p.run.history.training_loss[-1] > 0.6,
    (17, 2): lambda p: (
        not set.intersection(
            *(
                set(p.data.table["patient"].iloc[r])
                for r in (p.data.test_rows, p.data.training_rows)
            )
        )
    ),
    (18, 2): lambda p: weight(p, "pixel_4_4 > digit = 0") < 0 < weight(p, "pixel_4_2 > digit = 0"),
    (17, 4): lambda p: p.data.test_rows.min() > p.data.training_rows.max(),
}
# The steps whose figures are a worked example's, and so must be the same for every learner.
FIXED = {1: (1, 2), 2: (1, 2, 3, 4), 3: (1, 2, 3), 4: (1,), 9: range(1, 8), 10: (1, 2)}


def at(number, step):
    learner = Learner(built_in()[number - 1])
    for _ in range(step - 1):
        learner.show_me()
        learner.go_on()
    return learner


def answer_rightly(learner):
    if question := learner.status.question:
        learner.answer(question.solution)


@pytest.mark.parametrize("number", LESSONS)
def test_wrong_moves_never_earn_false_words_and_there_is_always_a_way_back(number):
    model, clean = at(number, 1), {}
    while model.step:
        model.show_me()
        clean[len(clean) + 1] = model.status.then
        model.go_on()

    for seed in range(SEEDS):
        random, learner = Random(f"{number} {seed}"), at(number, 1)
        for place in clean:
            moves = [seed, place]

            def check(place=place, moves=moves, learner=learner):
                status = learner.status
                if status.done:
                    assert UNKNOWN not in status.text + status.then, moves
                    assert CLAIMS.get((number, place), bool)(learner.project), moves
                    assert place not in FIXED.get(number, ()) or status.then == clean[place], moves
                return status

            # The last lesson of the first fourteen is on any table, in any order.
            assert number == 14 or not (check().done or check().trouble), moves
            answer_rightly(learner)
            for move in random.choice(["bo", "ob", "bob", "bbo", "o"]):
                moves.append(learner.blunder(random) if move == "b" else learner.try_to_obey())
                status = check()
            if not status.done:
                is_whole = moves[-1] == "obeyed" and not learner.step.show_me.descend
                assert status.trouble or not is_whole or number == 14, moves
                learner.start_again()
                assert number == 14 or not learner.status.trouble, moves
                learner.obey()
                if not check().done:  # an unlucky start, which the lesson must have owned up to
                    assert learner.status.trouble or number == 14, moves
                    break
            learner.go_on()


@pytest.mark.parametrize("number", LESSONS)
def test_every_lesson_asks_and_each_foreseen_wrong_answer_gets_its_own_hint(number):
    learner, questions = at(number, 1), 0
    while step := learner.step:
        learner.obey()
        if question := step.question:
            questions += 1
            assert not learner.status.done
            figures = learner.course.visit.figures(Scene(learner.course.visit.began))
            for wrong, hint in question.hints.items():
                learner.answer(wrong if question.choices else written(figures.value(wrong), "6"))
                assert learner.status.question.feedback == f"Not quite. {figures.filled(hint)}"
                assert not learner.status.done
            assert len(question.hints) >= len(question.choices) - 1
            answer_rightly(learner)
            assert UNKNOWN not in learner.status.question.words + learner.status.question.feedback
        assert learner.status.done, step.title
        learner.go_on()
    assert questions >= (7 if number == 9 else 1)


@pytest.mark.parametrize(
    ("typed", "feedback"),
    [
        *((each, "Right") for each in ("0.35891648", "0.359", " .36 ", "0,359", "35.9%")),
        ("0.4", "Not quite. First the gradient"),
        ("0.441", "Not quite. That goes uphill"),
        *((each, "Type a number") for each in ("lower", "nan", "1e999", "0.3.5", "%")),
    ],
)
def test_a_number_is_read_as_people_type_it(typed, feedback):
    learner = at(9, 4)
    learner.answer(typed)
    assert learner.status.question.feedback.startswith(feedback)


def test_a_right_answer_with_too_few_digits_is_told_so():
    learner = at(9, 1)
    learner.answer("0.38")
    assert "more digits" in learner.status.question.feedback


def test_a_bias_dragged_through_the_right_range_is_judged_where_it_is_left():
    learner = at(7, 2)
    key = key_named(learner.project.network, "bias > either")
    learner.edit(lambda p: p.with_weights({key: -0.43}))
    assert "−0.43" in learner.status.then
    learner.edit(lambda p: p.with_weights({key: 1.65}))
    assert not learner.status.done and learner.course.onward(learner.scene) is None


def test_training_before_the_rate_is_lowered_is_not_called_safe():
    learner = at(12, 2)
    answer_rightly(learner)
    learner.edit(train)
    assert "Lower the rate first" in learner.status.trouble
    learner.obey()
    assert not learner.status.done and "mixes two rates" in learner.status.trouble
    learner.start_again()
    learner.obey()
    assert "is still 10,037" in learner.status.then


def test_the_toolbars_step_does_not_spoil_the_figures_of_backpropagation():
    learner = at(9, 4)
    learner.edit(lambda p: train(p, 1))
    assert learner.status.trouble.startswith("You have trained the network")
    assert learner.status.is_strayed and not learner.status.done
    learner.go_on(skip=True)
    learner.show_me()
    learner.go_on()
    learner.show_me()
    assert "0.149780716" in learner.status.then


def test_looking_elsewhere_is_noticed():
    learner = at(9, 3)
    scene = learner.scene
    learner.scene = replace(scene, controls={"stage": "Weights: h1"})
    assert "gone past **Backward: o1**" in learner.status.trouble
    learner.scene = replace(scene, row=-1)
    assert "about row 1" in learner.status.trouble
    learner = at(1, 5)
    learner.scene = replace(learner.scene, original_units=False)
    assert "**Original units** ticked" in learner.status.trouble


def test_moving_a_neuron_is_not_straying_and_a_weight_that_is_put_back_is_forgiven():
    learner = at(9, 2)
    key = key_named(learner.project.network, "i1 > h1")
    learner.edit(lambda p: p.moved({1: (5.0, 5.0)}).with_weights({key: 1}))
    assert re.match("You have changed the weight from “i1” to “h1”", learner.status.trouble)
    learner.edit(lambda p: p.with_weights({key: 0.15}))
    assert not learner.status.trouble
