"""At 1280 by 720, and presenting there: what must stay in sight, and what makes way."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, QSize, Qt
from PySide6.QtGui import QCursor, QFontMetrics, QWheelEvent
from PySide6.QtWidgets import QApplication

from neuropad.engine.editing.attempts import without_overlays
from neuropad.engine.project.builtin import example
from neuropad.engine.project.project import Project
from neuropad.gui.dialogs import panel_picture
from neuropad.gui.kit import theme
from neuropad.gui.panels.step_through.page import StagePage
from neuropad.gui.plotting.layers import Lettering, Words
from neuropad.gui.plotting.legend import Entry
from support.projects import project_on
from support.windows import caught_up, opened, overlay_latest, train

XOR = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]})


@pytest.fixture(autouse=True)
def _small(qtbot, window):
    window.resize(1280, 690)
    window.activateWindow()
    caught_up(qtbot, window)


def in_sight(widget):
    return widget.visibleRegion().boundingRect() == widget.rect()


def test_by_hand_shows_every_slider_of_xor_and_gives_the_room_back(qtbot, window):
    usual = window.canvas.size()
    panel = opened(qtbot, window, project_on(XOR, "y", (2,)), "by hand")
    qtbot.waitUntil(lambda: [in_sight(each) for each in panel.sliders.values()] == [True] * 9)
    window.workspace.reveal("inspector")
    qtbot.waitUntil(lambda: window.canvas.size() == usual)


def test_the_list_of_lessons_takes_the_sidebars_place(qtbot, window):
    workspace, usual = window.workspace, window.canvas.width()
    workspace.reveal("lesson")
    caught_up(qtbot, window)
    assert not workspace.panel("data").isVisible() and window.canvas.width() > 0.9 * usual
    assert workspace.reveal("data").isVisible()
    workspace.reset()
    assert workspace.panel("data").isVisible()


def test_step_through_beside_by_hand_keeps_its_table_whole(qtbot, window):
    panel = window.workspace.reveal("step through")
    caught_up(qtbot, window)
    panel.go_to(2)
    caught_up(qtbot, window)
    page = panel.findChild(StagePage)
    assert page.curve.isVisible()
    window.workspace.reveal("by hand")
    caught_up(qtbot, window)
    assert not page.curve.isVisible() and page.text.horizontalScrollBar().maximum() == 0


def test_a_small_weight_is_shown_whole(qtbot, window):
    panel = opened(qtbot, window, project_on(XOR, "y", (2,)), "by hand")
    slider = next(iter(panel.sliders.values()))
    slider.set_value(-0.00042)
    assert slider.field.fontMetrics().horizontalAdvance("−0.00042") < slider.field.width() - 16


def test_a_short_axis_of_prices_has_two_numbers(window):
    axis = window.workspace.panel("loss").plot.x_axis
    assert axis.tickValues(50_000, 880_000, 150)[0][1] == [200_000, 600_000]


def test_a_notice_stays_over_the_canvas(window):
    window.document.refused.emit("Several words. " * 9)
    notice, canvas = window.notice, window.canvas
    assert canvas.rect().contains(
        canvas.mapFromGlobal(notice.mapToGlobal(notice.rect().bottomRight()))
    )


def test_overlaid_attempts_get_room_that_survives_enlarging_a_group(qtbot, window):
    loss = window.workspace.panel("loss")
    usual = loss.height()
    train(qtbot, window, 3)
    caught_up(qtbot, window)
    overlay_latest(window)
    qtbot.waitUntil(lambda: loss.height() > usual + 50)
    caught_up(qtbot, window)
    canvas = window.canvas.size()
    for _ in range(2):
        window.workspace.panel("surface").parentWidget().enlarge.click()
        caught_up(qtbot, window)
    assert window.canvas.size() == canvas
    window.document.attempts.change(without_overlays)
    qtbot.waitUntil(lambda: loss.height() == usual)


def test_presenting_keeps_the_plot_and_the_figures_whole(qtbot, window):
    workspace = window.workspace
    train(qtbot, window)
    workspace.panel("surface 3d").setFocus()
    theme.apply(True)
    caught_up(qtbot, window)
    assert workspace.panel("loss").area.height() > 50 and window.canvas.width() > 700
    assert window.canvas.hasFocus()
    for line in (part for each in window.header.figures for part in (each.name, each.value)):
        assert line.fontMetrics().horizontalAdvance(line.text()) <= line.width(), line.text()
    assert not workspace.has_tab("palette")
    assert workspace.reveal("palette").isVisible() and workspace.has_tab("palette")
    theme.apply(False)
    qtbot.waitUntil(workspace.panel("surface 3d").isVisible)


def test_a_stages_table_fits_its_group_with_its_products_unbroken(qtbot, window):
    panel = opened(qtbot, window, example("penguins"), "step through")
    text = panel.page.text
    for place in range(1, panel.jump.count(), 2):
        panel.go_to(place)
        caught_up(qtbot, window)
        assert not text.horizontalScrollBar().maximum(), panel.jump.currentText()
        for line in () if panel.stage.backward else panel.shown.page.lines:
            for cell in filter(lambda cell: "×" in cell, line.cells):
                assert text.document().find(cell).block().layout().lineCount() == 1, cell


def test_a_plots_picture_is_large_and_leaves_the_panel_as_it_was(qtbot, window):
    train(qtbot, window, 3)
    caught_up(qtbot, window)
    loss = window.workspace.panel("loss")
    usual = loss.geometry()
    seen = panel_picture.taken(
        window.workspace, "loss", lambda _: (loss.area.height(), loss.timeline.isVisible())
    )
    assert seen[0] > 300 and not seen[1]
    qtbot.waitUntil(lambda: loss.geometry() == usual and in_sight(loss.timeline))


def test_rings_are_round_in_a_group_of_any_shape(qtbot, window):
    panel = window.workspace.panel("surface")
    for _ in range(2):
        caught_up(qtbot, window)
        across, up = np.diff(panel.area.to_pixels(np.array([[0.0, 0], [1, 1]])), axis=0)[0]
        assert across == pytest.approx(-up, rel=0.04)
        panel.parentWidget().enlarge.click()


def test_words_that_would_collide_are_left_out(window):
    words = [Words(text, np.array([x, 20.0]), "red") for text, x in (("a title", 50), ("7", 55))]
    words.append(Words("8", np.array([150.0, 20.0]), "red"))
    placed = Lettering(words).laid_out(QFontMetrics(window.font()), QSize(200, 100))
    assert [text for text, _, _ in placed] == ["a title", "8"]


def test_an_empty_table_keeps_the_focus_in_its_group(qtbot, window):
    window.canvas.setFocus()
    panel = opened(qtbot, window, Project(), "table")
    assert panel.parentWidget().hasFocus()


def test_a_button_loses_its_hover_look_once_the_pointer_has_gone(window):
    step = window.header.controls["step"]
    usual = step.grab().toImage()
    QCursor.setPos(window.canvas.mapToGlobal(window.canvas.rect().center()))
    step.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)  # as a menu or a dialog leaves it
    assert step.grab().toImage() == usual


def test_scrolling_past_a_setting_does_not_change_it(window):
    before, field = window.document.project, window.workspace.panel("training").fields["optimizer"]
    at, keys = QPointF(5, 5), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    for turn in (QPoint(0, -120), QPoint(0, 120)):
        event = QWheelEvent(at, at, QPoint(), turn, *keys, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(field, event)
        assert window.document.project is before and not event.isAccepted()


def test_after_presenting_everything_is_as_it_was(qtbot, window):
    panel, data = window.workspace.reveal("step through"), window.workspace.panel("data")
    qtbot.waitUntil(lambda: panel.width() > 600)
    caught_up(qtbot, window)
    usual = panel.width(), data.size(), data.chooser.text()
    theme.apply(True)
    qtbot.waitUntil(lambda: not data.isVisible())
    theme.apply(False)

    def restored():
        assert (panel.width(), data.size(), data.chooser.text()) == usual

    qtbot.waitUntil(restored)


def test_presenting_beside_the_lessons_does_not_widen_the_window(qtbot, window):
    window.workspace.reveal("lesson")
    caught_up(qtbot, window)
    theme.apply(True)
    caught_up(qtbot, window)
    assert window.width() == 1280 and in_sight(window.workspace.panel("surface"))


def test_a_lesson_that_steps_and_slides_has_room_for_both_when_presented(qtbot, window):
    theme.apply(True)
    window.workspace.show_only(["network", "step through", "by hand", "lesson"])
    caught_up(qtbot, window)
    assert min(window.workspace.panel(name).width() for name in ("step through", "by hand")) > 350


def test_the_legend_cuts_names_but_never_its_remarks(qtbot, window):
    legend = window.workspace.panel("surface").plot.legend
    names = [Entry(f"a class with a long name, number {n}", "red", "dot") for n in range(8)]
    legend.show_entries([*names, Entry("and 192 more", shape="text")])
    texts = [text for _, text, _, _ in legend._placed()]
    assert "…" in texts[0] and texts[-1] == "and 192 more"
