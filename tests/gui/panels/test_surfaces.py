"""The 2D and 3D views and the neurons' pictures, checked pixel by pixel against `predict`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QPushButton

from neuropad.engine.api.model import Model
from neuropad.engine.data.synthetic import sample
from neuropad.engine.evaluation import health
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.slices import slice_of
from neuropad.gui.canvas.thumbnails import NeuronPictures, over_slice
from neuropad.gui.kit import theme
from neuropad.gui.panels.surfaces.camera import Camera, in_box
from neuropad.gui.plotting.layers import Strokes
from neuropad.gui.plotting.shading import class_inks, rgb
from neuropad.gui.session.view_state import ViewState
from support.plots import choose, click, colour_at, drag, hover, likest, pixel_of, scroll
from support.surfaces import CASES, case, drawn_on, predicted, rows_at
from support.windows import caught_up, opened, train

PLANES = [name for name in CASES if not name.startswith("one input")]


def clear_places(panel, count=150):
    """Places on the 2D view that no point or line covers."""
    lows, highs = np.array(panel.area.limits).T
    places = lows + (highs - lows) * np.random.default_rng(1).uniform(0.02, 0.98, (count, 2))
    drawn = [
        panel.flat.places,
        *([panel.surface.boundary.vertices] if panel.surface.classes else []),
    ]
    taken, pixels = panel.area.to_pixels(np.vstack(drawn)), panel.area.to_pixels(places)
    return places[np.linalg.norm(pixels[:, None] - taken, axis=2).min(axis=1) > 7]


def assert_slice_shows(project, panel, target=0):
    cut, places = panel.surface.slice, clear_places(panel)
    if panel.surface.classes:  # where two classes nearly tie, the colour is nearly neutral
        best = np.sort(predicted(project, cut, places), axis=1)
        places = places[best[:, -1] > 1.3 * best[:, -2]]
    assert len(places) > 30
    assert [panel.plot.x_axis.title, panel.plot.y_axis.title] == [axis.name for axis in cut.axes]
    image = panel.plot.graphics.viewport().grab().toImage()
    seen = np.array([colour_at(image, pixel_of(panel.plot, place)) for place in places])
    if classes := project.data.encoding.classes:
        inks = class_inks(len(classes), theme.current())
        expected = Model(project).predict(rows_at(project, cut, places))
        assert [classes[likest(colour, inks)] for colour in seen] == list(expected)
    else:
        blueness, values = seen[:, 2] - seen[:, 0], predicted(project, cut, places)[:, target]
        assert np.corrcoef(blueness, values.clip(*panel.surface.shading_range))[0, 1] > 0.98


def test_each_slice_is_coloured_as_predict_answers(qtbot, window, subtests):
    for name in PLANES:
        with subtests.test(name):
            assert_slice_shows(
                case(name), opened(qtbot, window, case(name), "surface", mapped=False)
            )


def test_axes_target_and_held_values_are_the_users_to_choose(qtbot, window):
    project = case("many inputs")
    panel = opened(qtbot, window, project, "surface", mapped=False)
    choose(window, "surface axes", "Across: a", "b")
    caught_up(qtbot, window)
    assert window.document.view.axes == ("b", "a")
    panel.held.adjust.click()
    sliders = {each.name: slider for each, (slider, _) in panel.held.sliders.items()}
    sliders["kind"].setValue(2)
    sliders["c"].setValue(sliders["c"].maximum())
    caught_up(qtbot, window)
    assert window.document.view.held == {"kind": "z", "c": project.data.table["c"].max()}
    assert "kind z" in panel.held.words.text()
    assert_slice_shows(project, panel)

    click(qtbot, panel.plot, panel.flat.places[17])
    caught_up(qtbot, window)
    assert window.document.view.row == 17 and panel.held.words.text().startswith("Held at row 18")
    assert all(cell == project.data.table[each.name][17] for each, cell in panel.surface.slice.held)

    opened(qtbot, window, case("several targets"), "surface")
    choose(window, "surface axes", "Target: size", "cost")
    caught_up(qtbot, window)
    assert_slice_shows(case("several targets"), panel, target=1)


@pytest.mark.parametrize("name", ["one input", "one input, classes"])
def test_a_curve_runs_through_the_predictions(qtbot, window, name):
    project = case(name)
    panel = opened(qtbot, window, project, "surface")
    panel.area.show_layers([each for each in panel.area.layers if isinstance(each, Strokes)])
    image = panel.plot.graphics.viewport().grab().toImage()
    along = np.linspace(41, 59, 9)[:, None]
    for place in np.column_stack([along, predicted(project, panel.surface.slice, along)[:, -1]]):
        assert colour_at(image, pixel_of(panel.plot, place)).max() < 0.75


def test_small_tables_show_their_residuals(qtbot, window):
    table = pd.DataFrame({"area": [900.0, 1400, 2000, 2600], "price": [2e5, 2.6e5, 4.3e5, 5e5]})
    for rows in (1, 2, 4):
        project = drawn_on(table[:rows], ["price"], hidden=())
        panel = opened(qtbot, window, project, "surface")
        (residuals,) = (
            e for e in panel.area.layers if getattr(e, "colour", "") == theme.LIGHT.danger
        )
        np.testing.assert_allclose(residuals.segments[:, 0], table[:rows])
        np.testing.assert_allclose(
            residuals.segments[:, 1, 1], Model(project).predict(table[:rows])
        )
    panel.findChild(QAction, "residuals").setChecked(False)
    caught_up(qtbot, window)
    assert "residual" not in [entry.label for entry in panel.plot.legend.entries]


def test_the_readout_and_zooming_out(qtbot, window):
    project = case("two inputs")
    panel = opened(qtbot, window, project, "surface")
    home = panel.area.limits
    scroll(panel.plot, -5)
    caught_up(qtbot, window)
    assert panel.surface.grid.limits == panel.area.limits and panel.area.limits[0][1] > 70
    assert_slice_shows(project, panel)
    hover(qtbot, panel.plot, (65, 0.015))
    said = dict(line.split(": ") for line in panel.plot.readout.text().splitlines())
    row = pd.DataFrame({name: [float(said[name])] for name in "ab"})
    np.testing.assert_allclose(row.iloc[0], [65, 0.015], rtol=0.04)
    chance = Model(project).probabilities(row)["yes"][0]
    assert float(said["yes"][:-1]) == pytest.approx(100 * chance, abs=0.3)
    choose(window, "surface axes", "Fit to the rows")
    caught_up(qtbot, window)
    assert panel.area.limits == home


def test_lines_and_the_canvas_select_each_other(qtbot, window):
    project = case("two inputs")
    first, second = (neuron.id for neuron in project.network.hidden[:2])
    upright = {(1, second): 1.0, (2, second): 0.0, (BIAS, second): -60.5}
    project = project.with_weights(upright, original=True)
    panel = opened(qtbot, window, project, "surface", neurons=frozenset([first]))
    assert list(panel.flat.folds) == [first]
    panel.findChild(QAction, "neuron lines").setChecked(True)
    caught_up(qtbot, window)
    click(qtbot, panel.plot, (60.5, -0.0109))
    assert window.document.view.neurons == {second}


def test_a_stroke_paints_or_erases_in_one_step_while_training_goes_on(qtbot, window):
    document, project = window.document, drawn_on(sample("moons", 60), ["moon"])
    panel = opened(qtbot, window, project, "surface")
    limits = panel.area.limits
    document.runner.pace = 16
    document.train()
    choose(window, "paint points", "upper")
    drag(qtbot, panel.plot, (-1.8, -0.9), (-0.9, -0.9))
    new = document.project.data.table[60:]
    assert len(new) >= 4 and set(new["moon"]) == {"upper"} and document.training
    assert new["x"].between(-2, -0.7).all() and new["y"].between(-1.05, -0.75).all()
    assert [step.label for step in document.undo_stack.done].count("Paint points") == 1
    choose(window, "paint points", "Erase points")
    drag(qtbot, panel.plot, (-1.9, -0.9), (-0.8, -0.9))
    assert document.project.data.table.equals(project.data.table)
    document.pause()
    caught_up(qtbot, window)
    assert panel.area.limits == limits


def test_each_3d_surface_is_where_predict_puts_it(qtbot, window, subtests):
    for name in PLANES:
        with subtests.test(name):
            project = case(name)
            axes = ("c", "a", "b") if name == "many inputs" else ()
            panel = opened(qtbot, window, project, "surface 3d", axes=axes, mapped=False)
            solid, cut = panel.shot.solid, panel.surface.slice
            skin, count = solid.skins[0], len(cut.axes)
            assert count == (3 if name in ("three inputs", "many inputs") else 2)
            assert [edge.direction.name for edge in solid.edges[:count]] == [
                axis.name for axis in cut.axes
            ]
            found = predicted(project, cut, skin.vertices[:, :count])
            if count == 3:
                best = np.sort(found, axis=1)
                assert skin.opacity < 1 and np.abs(best[:, -1] - best[:, -2]).max() < 0.06
            else:
                heights = found[:, int(len(panel.surface.classes) == 2)]
                heights = found.max(axis=1) if len(panel.surface.classes) > 2 else heights
                # Nodes that were moved onto a boundary are interpolated, and all others exact.
                errors = np.abs(skin.vertices[:, 2] - heights.clip(*solid.edges[2].limits))
                nodes = panel.surface.grid.places
                stayed = (skin.vertices[: len(nodes), :2] == nodes).all(axis=1)
                assert errors[: len(nodes)][stayed].max() < 1e-6 and errors.max() < 0.01


def test_3d_is_the_right_way_round_and_turns_zooms_and_resets(qtbot, window):
    project = case("skip links")
    panel = opened(qtbot, window, project, "surface 3d")
    x, y, z = panel.shot.lens.seen(np.eye(3))
    assert x[0] > 0 and y[2] > 0 and z[1] < 0  # to the right, away, and up
    panel.aim(Camera(turn=0, tilt=90))
    caught_up(qtbot, window)
    shot, image = panel.shot, panel.chart.graphics.viewport().grab().toImage()
    corners = np.array([[39.4, -0.0106, 1], [39.4, 0.0106, 1], [60.6, -0.0106, 1]])
    pixels = shot.lens.pixels(shot.lens.seen(in_box(shot.solid.edges, corners)))
    assert pixels[1, 1] < pixels[0, 1] and pixels[2, 0] > pixels[0, 0]  # from above it is the map
    inks, expected = (
        class_inks(3, theme.current()),
        predicted(project, panel.surface.slice, corners[:, :2]),
    )
    seen = [likest(colour_at(image, QPointF(*pixel).toPoint()), inks) for pixel in pixels]
    assert seen == list(expected.argmax(axis=1)) and len(set(seen)) > 1

    drag(qtbot, panel.chart, (100, 100), (160, 60))
    scroll(panel.chart, 2)
    assert 20 < panel.camera.turn < 40 and panel.camera.tilt < 75 and panel.camera.zoom > 1.2
    choose(window, "3d options", "Reset the view")
    assert panel.camera == Camera()


def test_views_say_when_there_is_nothing_to_draw_or_less_than_all(qtbot, window):
    panel = opened(qtbot, window, Project(), "surface")
    assert panel.chart.message.isVisible() and "Open a table" in panel.chart.message.text()
    opened(qtbot, window, Project(data=case("two inputs").data), "surface")
    assert not panel.chart.message.isVisible() and len(panel.flat.places) == 200
    window.document.open(drawn_on(sample("moons", 5000), ["moon"], hidden=(125, 125)))
    window.document.train()
    said = {"3,000 of 5,000 rows", "detail reduced"}
    qtbot.waitUntil(lambda: said <= {e.label for e in panel.chart.legend.entries}, timeout=30_000)


def test_nothing_is_worked_out_for_a_hidden_view_or_a_moved_neuron(qtbot, window):
    flat = opened(qtbot, window, case("two inputs"), "surface")
    solid = window.workspace.panel("surface 3d")
    before = flat.flat, solid.shot, window.canvas.scene.pictures.images
    window.document.edit("Move", lambda project: project.moved({1: (5.0, 5.0)}))
    caught_up(qtbot, window)
    assert before[0] is flat.flat and before[1] is solid.shot
    assert before[2] is window.canvas.scene.pictures.images
    window.workspace.reveal("landscape")
    train(qtbot, window, 3)
    caught_up(qtbot, window)
    assert before[0] is not flat.flat and before[1] is solid.shot


def test_neurons_pictures_match_the_slice(qtbot, window):
    project, pictures = case("many inputs"), NeuronPictures(window)
    view = ViewState(axes=("b", "a"), held={"kind": "z"})
    output, hidden = project.network.outputs[0], project.network.hidden[0]
    pictures.follow(project, view, output.id, gradient=True)
    caught_up(qtbot, window)
    assert pictures.images.keys() == project.network.by_id.keys() and pictures.large[0] == output.id
    np.testing.assert_array_equal(pictures.gradient[1], health.gradient(project))

    cut, image = slice_of(project, 2, view.axes, view.held), pictures.large[1]
    across, up = (np.linspace(*limits, image.width()) for limits in cut.limits)
    spots = np.random.default_rng(0).integers(image.width(), size=(40, 2))
    chances = predicted(project, cut, np.column_stack([across[spots[:, 0]], up[::-1][spots[:, 1]]]))
    neutral, ink = rgb(theme.LIGHT.neutral), rgb(theme.LIGHT.negative)
    seen = [QColor(image.pixel(*spot)).getRgbF()[:3] for spot in spots.tolist()]
    np.testing.assert_allclose(seen, neutral + chances[:, :1] * (ink - neutral), atol=0.01)

    pictures.follow(project.with_weights({(BIAS, hidden.id): 99.0}), view, None, gradient=False)
    caught_up(qtbot, window)
    assert pictures.ailments[hidden.id] == "saturated"
    assert pictures.images[hidden.id].pixelColor(3, 3) == QColor(theme.LIGHT.positive)


def test_like_outputs_get_like_colours(qtbot, window):
    row = pd.DataFrame({"i1": [0.05], "i2": [0.1], "o1": [0.01], "o2": [0.99]})
    project = drawn_on(row, ["o1", "o2"], hidden=()).with_settings(scaling=False)
    outputs = [neuron.id for neuron in project.network.outputs]
    for activation in (Activation.LINEAR, Activation.SIGMOID):
        drawn = project.with_network(project.network.change(outputs, activation=activation))
        drawn = drawn.with_weights_at(drawn.network.parameters, [0, 0, 0, 0, 0.75, 0.77])
        images = over_slice(drawn, slice_of(drawn, 2), drawn.network.outputs, 8, theme.LIGHT)
        first, second = (colour_at(images[each], QPoint(4, 4)) for each in outputs)
        assert np.abs(first - second).max() < 0.03 and first[2] > first[0] + 0.3


def test_huge_weights_draw_no_nan(qtbot, window):
    project = case("heat map")
    wild = replace(project, weights=np.sign(project.weights) * 1e306)
    panel = opened(qtbot, window, wild, "surface")
    hover(qtbot, panel.plot, (41, 0.009))
    assert np.isfinite(panel.surface.estimates).all() and "nan" not in panel.plot.readout.text()


def test_3d_turns_by_keyboard_and_controls_have_names(qtbot, window):
    panel = opened(qtbot, window, case("two inputs"), "surface 3d")
    qtbot.keyClick(panel, Qt.Key.Key_Right)
    assert panel.camera.turn == Camera().turn + 10
    for name in ("surface", "surface 3d", "loss", "landscape"):
        controls = window.workspace.reveal(name).tools.findChildren(QPushButton)
        assert controls and all(each.objectName() and each.accessibleName() for each in controls)
