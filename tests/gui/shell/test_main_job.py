"""The whole job in the real application, with real mouse and key events."""

import json

import numpy as np
import pandas as pd
import pytest

import neuropad
from neuropad.engine.project.builtin import example
from neuropad.engine.storage.project_file import save
from neuropad.resources import FOLDER
from support.json_model import predict
from support.live import live_app, x_display

IRIS = FOLDER / "data" / "iris.csv"


@pytest.fixture(scope="module")
def display():
    with x_display() as environment:
        yield environment


def wire(app, source, target):
    app.wait("window.canvas.state.picture()[1] == window.canvas.state.camera")  # done gliding
    app.drag(
        app.ask(f"window.canvas.port_of({source})"), app.ask(f"window.canvas.point_of({target})")
    )


def picture_of(app, name):
    return app.ask(f"hash(bytes(window.workspace.panel({name!r}).grab().toImage().constBits()))")


def test_draw_train_watch_export_and_reopen(display, tmp_path):
    with live_app(display, tmp_path) as app:
        app.click("Empty canvas")
        app.wait("not project.network.neurons")

        app.click("choose data")
        app.click("Open my table…")
        app.choose_file(IRIS)
        app.wait("type(app.activeWindow()).__name__ == 'ImportDialog'")
        app.click(app.wait("spot(app.activeWindow().use_button.text(), 0.5, 0.5)"))
        app.wait("project.data.encoding.classes == ('setosa', 'versicolor', 'virginica')")

        drops = [("input", 0.2, y) for y in (0.2, 0.38, 0.56, 0.74)]
        drops += [("hidden layer", 0.5, 0.5), ("all outputs", 0.8, 0.5)]
        for piece, x, y in drops:
            before = app.ask("len(project.network.neurons)")
            app.drag(f"palette {piece}", app.spot("network", x, y))
            app.wait(f"len(project.network.neurons) > {before}")
        bound = app.ask("[neuron.label for neuron in project.network.inputs]")
        assert bound == ["sepal length", "sepal width", "petal length", "petal width"]

        wire(app, 5, 6)
        wire(app, 6, 5)
        assert "loop" in app.wait("window.notice.isVisible() and window.notice.text.text()")
        assert app.ask("list(project.network.connections)") == [[5, 6]]
        app.key("ctrl+z")
        wire(app, 4, 11)  # a skip link
        app.click("connect layers")
        app.wait("len(project.network.connections) == 1 + 4 * 4 + 4 * 3")

        views = ("network", "loss", "surface", "surface 3d")
        untrained = {name: picture_of(app, name) for name in views}
        app.key("space")
        app.wait("project.run.epoch > 3")
        app.wait("not document.training")
        assert all(picture_of(app, name) != untrained[name] for name in views)
        assert float(app.ask("window.header.figures[3].value.text()").rstrip("%")) >= 90
        facing = picture_of(app, "surface 3d")
        app.drag(app.spot("surface 3d", 0.4, 0.5), app.spot("surface 3d", 0.7, 0.6))
        assert picture_of(app, "surface 3d") != facing

        app.click("export")
        app.click("export save")
        app.choose_file(tmp_path / "iris.json")
        app.wait("app.activeWindow() is window")
        app.key("ctrl+s")
        app.choose_file(tmp_path / "iris.neuropad")
        app.wait("not document.has_unsaved_work and app.activeWindow() is window")
        shown = app.ask("project.predictor.estimates(project.data.table).tolist()")

        app.key("ctrl+n")
        app.wait("not project.network.neurons")
        app.key("ctrl+o")
        app.choose_file(tmp_path / "iris.neuropad")
        app.wait("project.network.neurons and True")
        assert app.ask("project.predictor.estimates(project.data.table).tolist()") == shown

    rows = pd.read_csv(IRIS).drop(columns="species").to_dict("records")
    exported = json.loads((tmp_path / "iris.json").read_text("utf-8"))
    np.testing.assert_allclose(predict(exported, rows), shown, atol=1e-12)


def test_an_example_trains_on_space_and_quits_on_ctrl_q(display, tmp_path):
    with live_app(display, tmp_path, "--example", "spiral") as app:
        app.key("space")
        app.wait("project.run.epoch > 3 and document.training")
        app.key("ctrl+q")
        assert app.process.wait(30) == 0


def test_a_project_opens_ready_to_train_and_quitting_offers_to_save(display, tmp_path):
    path = tmp_path / "p.neuropad"
    save(example("penguins"), path)
    with live_app(display, tmp_path, path) as app:
        app.wait("bool(document.path) and app.activeWindow() is window")
        app.key("space")
        app.wait("project.run.epoch > 3 and document.training")
        app.key("ctrl+q")
        app.click("Save")
        assert app.process.wait(30) == 0
    assert neuropad.load(path).project.run.epoch > 3


def test_a_table_named_in_the_command_gets_a_network(display, tmp_path):
    with live_app(display, tmp_path, IRIS) as app:
        app.wait("type(app.activeWindow()).__name__ == 'ImportDialog'")
        app.click(app.wait("spot(app.activeWindow().use_button.text(), 0.5, 0.5)"))
        app.wait("project.data.name == 'iris.csv'")
        assert app.ask("[len(layer) for layer in project.network.layers]") == [4, 16, 3]
