"""The map in the window: its pixels, its controls and its rows."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QPushButton

from neuropad.engine.api.model import Model
from neuropad.engine.project.builtin import example
from neuropad.engine.surfaces.row_map import map_frame
from neuropad.gui.kit import theme
from neuropad.gui.panels.surfaces.glide import between
from neuropad.gui.plotting.layers import Marks, Picture, Strokes, class_styles
from neuropad.gui.plotting.shading import class_inks
from support.plots import choose, click, colour_at, hover, likest, pixel_of
from support.surfaces import case, wide
from support.windows import caught_up, opened, train

# Machado, Oliveira and Fernandes (2009), for linear light.
DEUTERANOPIA = np.array(
    [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.01182, 0.04294, 0.968881]]
)


def colours_under_the_rows(panel):
    panel.area.show_layers([each for each in panel.area.layers if isinstance(each, Picture)])
    image = panel.chart.graphics.viewport().grab().toImage()
    places = panel.glide.shown.places
    return np.array([colour_at(image, pixel_of(panel.chart, place)) for place in places])


@pytest.mark.parametrize("look", ["light", "dark"])
def test_rows_lie_on_the_pixels_of_their_own_answer(qtbot, window, subtests, look):
    theme.preferences().setValue("theme", look)
    theme.apply()
    for classes, epochs in [*((each, 25) for each in (0, 2, 3, 5, 10, 12)), (10, 0)]:
        with subtests.test(classes=classes, epochs=epochs):
            project = wide(classes, hidden=(12,), epochs=epochs)
            panel, table = opened(qtbot, window, project, "surface"), project.data.table
            np.testing.assert_allclose(panel.flat.places, map_frame(project, table)[["x", "y"]])
            seen, expected = colours_under_the_rows(panel), Model(project).predict(table)
            if classes:
                inks, names = class_inks(classes, theme.current()), project.predictor.classes
                assert np.mean([names[likest(each, inks)] for each in seen] == expected) >= 0.97
            else:
                heat = expected.clip(*panel.surface.shading_range)
                assert np.corrcoef(seen[:, 2] - seen[:, 0], heat)[0, 1] > 0.99


def test_in_3d_each_row_lies_on_the_surface_of_its_answer(qtbot, window, subtests):
    for classes in (2, 3, 10):
        with subtests.test(classes=classes):
            project = wide(classes, hidden=(12,))
            solid = opened(qtbot, window, project, "surface 3d").shot.solid
            table, (skin,) = project.data.table, solid.skins
            np.testing.assert_allclose(solid.places[:, :2], map_frame(project, table)[["x", "y"]])
            spans = np.ptp(skin.vertices, axis=0)
            gaps = np.linalg.norm((solid.places[:, None] - skin.vertices) / spans, axis=2)
            assert gaps.min(axis=1).max() < 0.06
            inks, names = class_inks(classes, theme.current()), project.predictor.classes
            seen = [names[likest(each, inks)] for each in skin.colours[gaps.argmin(axis=1)]]
            assert np.mean(seen == Model(project).predict(table)) >= 0.97


def test_the_map_comes_first_past_two_columns_and_the_slice_is_one_click_away(qtbot, window):
    panel = opened(qtbot, window, example("rings"), "surface")
    solid = window.workspace.reveal("surface 3d")
    caught_up(qtbot, window)
    assert panel.surface.slice and solid.surface.slice
    assert not [
        b for each in (panel, solid) for b in each.findChildren(QPushButton) if b.isVisible()
    ]
    choose(window, "surface options", "Map: the rows in each layer")
    caught_up(qtbot, window)
    assert panel.layer_bar.isVisible() and "input grid" in panel.plot.legend.toolTip()
    assert len(solid.shot.segments) == len(panel.flat.segments) > 500

    opened(qtbot, window, case("three inputs"), "surface")
    assert not panel.surface.slice and not solid.surface.slice
    solid.layer_bar.to_slice.click()
    caught_up(qtbot, window)
    assert [len(each.surface.slice.axes) for each in (panel, solid)] == [2, 3]
    assert solid.held.to_map.isVisible() and not panel.layer_bar.isVisible()
    panel.held.to_map.click()
    caught_up(qtbot, window)
    assert not panel.surface.slice and not panel.held.isVisible()
    window.document.edit(
        "Cut", lambda p: p.with_network(p.network.remove([p.network.outputs[0].id]))
    )
    caught_up(qtbot, window)
    assert panel.surface.slice and not panel.held.to_map.isVisible()


def test_rows_glide_from_layer_to_layer(qtbot, window):
    panel = opened(qtbot, window, wide(3), "surface")
    bar, old = panel.layer_bar, panel.flat
    assert (bar.slider.maximum(), bar.slider.value(), bar.words.text()) == (3, 2, "Hidden layer 2")
    bar.slider.setValue(0)
    qtbot.waitUntil(lambda: panel.flat is not old)
    new = panel.flat

    def shares(drawing):
        lows, highs = np.array(drawing.limits).T
        return (drawing.places - lows) / (highs - lows)

    for share in (0, 0.3, 1):
        expected = (1 - share) * shares(old) + share * shares(new)
        np.testing.assert_allclose(shares(between(old, new, share)), expected)
    caught_up(qtbot, window)
    assert panel.area.layers is panel.flat.layers and bar.words.text() == "Inputs"
    assert not [each for each in panel.area.layers if isinstance(each, Picture | Strokes)]
    panel.glide.show(old)
    assert panel.glide.is_moving
    assert (
        np.abs(shares(panel.glide.shown) - shares(new)).max()
        < np.abs(shares(old) - shares(new)).max()
    )


def test_selected_neurons_become_the_axes_until_one_is_deleted(qtbot, window):
    project = wide(2)
    neurons = project.network.layers[1][:3]
    panel = opened(qtbot, window, project, "surface")
    solid = window.workspace.reveal("surface 3d")
    assert not panel.layer_bar.as_axes.isVisible()
    window.document.look(neurons=frozenset(each.id for each in neurons))
    caught_up(qtbot, window)
    assert panel.layer_bar.as_axes.isVisible()
    panel.layer_bar.as_axes.click()
    caught_up(qtbot, window)
    labels = [each.label for each in neurons]
    assert [panel.plot.x_axis.title, panel.plot.y_axis.title] == labels[:2]
    assert [edge.direction.name for edge in solid.shot.solid.edges] == labels
    window.document.edit("Cut", lambda p: p.with_network(p.network.remove([neurons[0].id])))
    caught_up(qtbot, window)
    assert panel.layer_bar.words.text() == "Hidden layer 2"


@pytest.mark.parametrize("name", ["surface", "surface 3d"])
def test_pointing_shows_a_row_and_a_click_chooses_it(qtbot, window, name):
    project = wide(3)
    panel = opened(qtbot, window, project, name)
    places = panel.glide.shown.places
    pixels = panel.area.to_pixels(places)
    row = int(np.sort(np.linalg.norm(pixels[:, None] - pixels, axis=2), axis=1)[:, 1].argmax())
    hover(qtbot, panel.chart, places[row])
    first, *lines = panel.chart.readout.text().splitlines()
    said, own = dict(line.split(": ") for line in lines), project.data.table.iloc[[row]]
    assert first.startswith(f"Row {row + 1} ") and (panel.area.pointed == places[row]).all()
    assert said.pop("answer") == own["answer"].item()
    assert said.pop("predicted").startswith(Model(project).predict(own)[0])
    for column, words in said.items():
        assert float(words.replace("−", "-")) == pytest.approx(own[column].item(), rel=1e-3)
    click(qtbot, panel.chart, places[row])
    caught_up(qtbot, window)
    assert window.document.view.row == row and not panel.surface.slice
    halos = [e for e in panel.area.layers if isinstance(e, Marks) and e.styles[0][0] == "halo"]
    np.testing.assert_array_equal(np.vstack([each.places for each in halos]), places[[row]])


def test_the_map_and_the_neurons_pictures_follow_training(qtbot, window):
    panel = opened(qtbot, window, wide(3, epochs=0), "surface")
    train(qtbot, window, 25)
    caught_up(qtbot, window)
    project = window.document.project
    rows = map_frame(project, project.data.table)
    np.testing.assert_allclose(panel.flat.places, rows[["x", "y"]])
    (lows, highs), inks = np.array(panel.area.limits).T, class_inks(3, theme.current())
    for k, neuron in enumerate(project.network.outputs):
        image = window.canvas.scene.pictures.images[neuron.id]
        for name, own in rows.groupby("shown"):
            x, y = (own[["x", "y"]].median() - lows) / (highs - lows)
            colour = colour_at(image, QPoint(int(x * image.width()), int((1 - y) * image.height())))
            is_lit = colour.min() < 0.5 and likest(colour, inks) == k
            assert is_lit == (name == neuron.feature.detail)


def stamp(style, ground, radius=3.3):
    image = QImage(14, 14, QImage.Format.Format_RGB32)
    image.fill(QColor(ground))
    with QPainter(image) as painter:
        painter.translate(QPointF(0.5, 0.5) if style[0] == "cross" else QPointF())
        Marks(np.array([[7.0, 7.0]]), (style,), radius).paint(painter, np.asarray)
    return np.array([[colour_at(image, QPoint(x, y)) for x in range(14)] for y in range(14)])


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_ten_classes_are_told_apart_with_deuteranopia(qtbot, monkeypatch, colours):
    monkeypatch.setattr(theme, "_current", colours)

    def least_difference(styles):
        """How many pixels clearly differ between the two marks that look most alike."""
        seen = [stamp(each, colours.panel) ** 2.2 @ DEUTERANOPIA.T for each in styles]
        pairs = combinations([each.clip(0, 1) ** (1 / 2.2) for each in seen], 2)
        return min((np.linalg.norm(a - b, axis=2) > 0.2).sum() for a, b in pairs)

    styles = class_styles(10, colours)
    assert least_difference([each[:2] for each in styles]) == 0  # by colour alone
    assert least_difference(styles) >= 12


def test_a_cross_is_sharp_in_a_plot_that_starts_between_pixels(qtbot):
    darkness = 1 - stamp(("cross", "#000000"), "#ffffff", 2.6).mean(axis=2)
    assert (darkness > 0.9).sum() >= 8
