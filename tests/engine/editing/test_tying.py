"""Ties are made on a selection, and survive every edit."""

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.base.errors import FileError, NetworkError
from neuropad.engine.editing import copying, operations, tying
from neuropad.engine.evaluation.health import training_sample
from neuropad.engine.importing.weights import with_weights_from
from neuropad.engine.kernels import evaluate
from neuropad.engine.network.graph import BIAS
from neuropad.engine.network.neuron import Kind
from neuropad.engine.network.ties import free_count
from neuropad.engine.surfaces.landscape import landscape, most_moved

A, B, H1, H2, Y = 1, 2, 3, 4, 5
TIE = {(A, H1), (B, H2)}
TABLE = pd.DataFrame(np.random.default_rng(0).normal([5, -300], [1, 80], (40, 2)), columns=[*"ab"])
TABLE["y"] = TABLE["a"] + TABLE["b"] / 80


def drawn(first=None, second=None):
    drawing = neuropad.Drawing()
    a, b = drawing.input("a"), drawing.input("b")
    h1, h2, y = drawing.hidden(), drawing.hidden(), drawing.output("y")
    drawing.connect(a, h1, first)
    drawing.connect(b, h2, second)
    drawing.connect(b, h1)
    drawing.connect([h1, h2], y)
    drawing.tie((a, h1), (b, h2))
    return drawing


@pytest.fixture(scope="module")
def project():
    return neuropad.train(TABLE, network=drawn(), epochs=5, decay=0).project


def ties_of(project):
    weights, network = project.original_weights, project.network
    np.testing.assert_allclose(weights, weights[network.leaders])
    return [set(tie) for tie in network.ties]


def answers(project):
    return project.predictor.estimates(TABLE)


def test_a_drawing_ties_connections_to_the_one_weight_given(project):
    assert ties_of(project) == [TIE] and free_count(project.network) == 7
    given = neuropad.train(TABLE, network=drawn(second=0.25), epochs=0).project
    assert given.original_weights[given.network.index[A, H1]] == pytest.approx(0.25)
    with pytest.raises(NetworkError, match=r"one weight, not \[0.25, 1\]"):
        neuropad.train(TABLE, network=drawn(1, 0.25))
    with pytest.raises(NetworkError, match="no connection of this drawing"):
        drawn().tie((A, H1), (A, H2))
    with pytest.raises(NetworkError, match="two or more"):
        drawn().tie(A, H1)


def test_untying_keeps_the_answers_and_tying_takes_the_mean(project):
    assert tying.would_untie(project.network, (), TIE)
    loose = tying.untied(project, (), TIE)
    assert not ties_of(loose)
    np.testing.assert_allclose(answers(loose), answers(project))
    again = tying.tied(loose.with_weights({(A, H1): 1, (B, H2): 2}, original=True), (), TIE)
    assert again.original_weights[again.network.index[A, H1]] == pytest.approx(1.5)


def test_neurons_are_tied_weight_by_weight(project):
    with pytest.raises(NetworkError, match="equally many"):
        tying.tied(project, [H1, H2], ())
    found = ties_of(tying.tied(operations.removed(project, cut=[(B, H1)]), [H1, H2], ()))
    assert found == [TIE, {(BIAS, H1), (BIAS, H2)}]


def test_copies_are_tied_among_themselves(project):
    pasted = copying.pasted(project, copying.copied(project, [A, B, H1, H2]))
    assert ties_of(pasted) == [TIE, {(6, 8), (7, 9)}]
    twins = copying.duplicated(project, [H1, H2])
    assert ties_of(twins) == [TIE, {(A, 6), (B, 7)}]
    np.testing.assert_allclose(answers(twins), answers(project))
    assert ties_of(copying.duplicated(project, [H1])) == [TIE]


def test_a_splice_keeps_the_tie_and_the_answers(project):
    spliced = operations.spliced(operations.added(project, Kind.HIDDEN), (A, H1), 6)
    assert ties_of(spliced) == [{(6, H1), (B, H2)}]
    np.testing.assert_allclose(answers(spliced), answers(project))


def test_pruning_takes_a_tie_whole_or_not_at_all(project):
    weak = project.with_weights({(A, H1): 1e-6})
    assert not TIE & set(operations.weakest(weak, 0.5))  # it is all that h2 reads
    wired = operations.wired(weak, [A], [H2]).with_weights({(A, H2): 1})
    assert set(operations.weakest(wired, 1 / 3)) == TIE
    assert not operations.weakest(wired, 1 / 6)


def test_the_landscape_moves_a_tie_as_one_weight(project):
    land = landscape(project, ((B, H2),))
    moved = project.with_weights({(A, H1): land.limits[0][0]})
    loss = evaluate.loss(moved.network, moved.weights, training_sample(moved), moved.settings)
    assert land.losses[0] / land.loss == pytest.approx(
        loss / evaluate.loss(moved.network, project.weights, training_sample(moved), moved.settings)
    )
    assert set(most_moved(project.with_weights({(A, H1): 50}))) != TIE


def test_a_file_whose_tied_weights_differ_is_refused(project, tmp_path):
    neuropad.Model(project).export(path := tmp_path / "weights.csv")
    np.testing.assert_allclose(answers(with_weights_from(project.reset(), path)), answers(project))
    neuropad.Model(tying.untied(project, (), TIE).with_weights({(A, H1): 3})).export(path)
    with pytest.raises(FileError, match="“a → h1” and “b → h2” are tied"):
        with_weights_from(project, path)
