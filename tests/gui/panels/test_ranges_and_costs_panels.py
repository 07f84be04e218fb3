"""Ranges, costs, gains and calibration in Results."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

import neuropad
from neuropad.engine.base.formatting import number
from neuropad.gui.dialogs.costs import CostsDialog
from neuropad.gui.panels.surfaces.points import describe_point
from neuropad.gui.plotting.legend import Entry
from support import plots
from support.houses import house_model, houses
from support.windows import caught_up, opened


def test_residuals_stand_in_front_of_their_ranges(qtbot, window):
    model = house_model()
    panel = opened(qtbot, window, model.project, "results")
    figure = panel.plots[1].figure
    rows = model.project.data.table.iloc[figure.rows]
    ends, (bars, dots, _) = model.ranges(rows).to_numpy(), figure.layers
    np.testing.assert_allclose(bars.segments[..., 1] + model.predict(rows)[:, None], ends)
    assert dots.kinds.tolist() == (~rows.price.between(*ends.T)).tolist()
    assert "90% range" in figure.describe(0) and "90% range" in panel.note.text()
    plots.choose(window, "range level", "50% range")
    caught_up(qtbot, window)
    assert "50% range" in panel.note.text() and panel.plots[1].figure.layers[1].kinds.mean() > 0.4
    opened(qtbot, window, house_model(12).project, "results")
    assert "There are no ranges" in panel.note.text()


def test_costs_are_typed_judged_by_and_removed(qtbot, window):
    table = houses(300).eval("dear = price > 380_000").drop(columns="price")
    project = neuropad.train(table, "dear", hidden=[], decay=0.001).project
    panel, document = opened(qtbot, window, project, "results"), window.document
    panel.cutoff.costs.click()
    dialog = window.findChild(CostsDialog)
    for text, said in [("lots", "not a number"), ("0", "above 0"), ("", "both costs")]:
        dialog.miss.setText(text)
        assert said in dialog.outcome.text() and not dialog.use.isEnabled()
    dialog.miss.setText("$1,000")
    dialog.false_alarm.setText("250 €")
    qtbot.keyClick(dialog.miss, Qt.Key.Key_Return)
    caught_up(qtbot, window)
    priced = neuropad.Model(project).with_costs(1_000, 250).scores()
    assert panel.verdict.text() == priced["verdict"] and panel.cutoff.field.value() == 0.2
    assert panel.page.trade_off.cost(0.2) == pytest.approx(priced["training"]["cost"])
    assert panel.views.buttons["Gains"].isChecked()
    panel.views.buttons["Calibration"].click()
    assert panel.plots[0].y_axis.title == "Came true"

    panel.cutoff.costs.click()
    dialog = window.findChildren(CostsDialog)[-1]
    assert dialog.miss.text() == "1,000"
    dialog.remove.click()
    assert (document.project.costs, document.project.cutoff) == (None, 0.5)
    document.undo()
    assert document.project.cutoff == 0.2


def test_a_curve_has_a_band_and_read_outs_give_the_range(qtbot, window):
    model = house_model().with_level(0.8)
    panel, split = opened(qtbot, window, model.project, "surface"), model.project.split

    def show(**view):
        window.document.look(**view)
        caught_up(qtbot, window)
        surface = panel.surface
        ends = model.ranges(model.project.data.table.iloc[surface.points.rows[7:8]]).iloc[0]
        said = f"80% range: {number(ends.iloc[0], 4)} to {number(ends.iloc[1], 4)}"
        assert said in describe_point(surface, 7, split).splitlines()
        return surface

    curve = show(mapped=False, axes=("area",))
    band, ends = panel.flat.layers[0], model.ranges(curve.slice.table(curve.grid.places))
    np.testing.assert_allclose(np.column_stack([band.low, band.high]), ends)
    assert panel.flat.legend[1] == Entry("80% range", band.colour, "box")
    flat = show(axes=())
    low, high = model.ranges(flat.slice.table(flat.grid.places[5:6])).iloc[0]
    said = panel.describe_place(*flat.grid.places[5])
    assert said.endswith(f"80% range: {number(low, 4)} to {number(high, 4)}")
    show(mapped=True)
