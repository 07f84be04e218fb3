from pathlib import Path

import pandas as pd
from sklearn.neural_network import MLPClassifier

import neuropad
from neuropad.engine.editing import copying, operations
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.builtin import example

RELEASED = Path(__file__).parents[2] / "fixtures" / "version-1.neuropad"


def names(project):
    return [neuron.label for neuron in project.network.hidden]


def test_hidden_neurons_count_from_one_however_they_are_made():
    iris = example("iris")
    assert names(iris.built([2, 1])) == ["h1", "h2", "h3"]
    drawn = operations.added(iris.built([]), Kind.HIDDEN)
    first = [drawn.network.hidden[0].id]
    drawn = copying.duplicated(operations.grown(drawn, first), first)
    assert names(drawn) == ["h1", "h2", "h3"]
    assert names(operations.added(operations.removed(drawn, first), Kind.HIDDEN)) == [
        "h2",
        "h3",
        "h4",
    ]


def test_a_drawing_counts_from_one_past_the_names_of_columns_and_is_saved_so(tmp_path):
    drawing = neuropad.Drawing()
    source, hidden = drawing.input("h2"), [drawing.hidden(), drawing.hidden()]
    drawing.connect(source, hidden)
    drawing.connect(hidden, drawing.output("y"))
    table = pd.DataFrame({"h2": [1.5, 2, 3, 4], "y": [1.5, 2.5, 2, 7]})
    neuropad.train(table, network=drawing, epochs=1).save(tmp_path / "net.neuropad")
    assert names(neuropad.load(tmp_path / "net.neuropad").project) == ["h1", "h3"]


def test_a_released_project_keeps_its_names_through_an_edit():
    project = neuropad.load(RELEASED).project
    had = [neuron.name or f"h{neuron.id}" for neuron in project.network.hidden]
    *kept, new = names(operations.added(project, Kind.HIDDEN))
    assert had
    assert kept == had
    assert new not in had


def test_searched_and_imported_networks_count_from_h1():
    table = example("xor").data.table
    searched = neuropad.train(table, table.columns[-1], auto=True, hidden=[3])
    rows, classes = table.iloc[:, :2], table.iloc[:, -1]
    imported = neuropad.from_sklearn(MLPClassifier((3,), solver="lbfgs", tol=1).fit(rows, classes))
    for model in (searched, imported):
        assert [each.label for each in model.project.network.hidden] == ["h1", "h2", "h3"]
