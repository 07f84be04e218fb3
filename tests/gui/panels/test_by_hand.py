import pandas as pd
import pytest
from PySide6.QtWidgets import QPushButton

from neuropad.engine.editing import operations
from neuropad.engine.lessons.names import key_named
from neuropad.engine.project.project import Project
from support.lessons import starting_project
from support.projects import project_on
from support.windows import caught_up, opened


def test_weights_are_typed_in_original_units_and_the_error_follows(qtbot, window):
    panel = opened(qtbot, window, project := starting_project(1), "by hand")
    panel.units.click()
    slider = panel.sliders[key_named(project.network, "area > price")]
    slider.field.selectAll()
    qtbot.keyClicks(slider.field, "0.2\r")
    caught_up(qtbot, window)
    table = project.data.table
    error = ((0.2 * table["area"] - table["price"]) ** 2).mean()
    assert panel.error.text() == f"Error {error:,.0f} · typical miss {error**0.5:.1f}"
    assert window.document.project.weights[0] == pytest.approx(1, abs=0.05)  # scaled underneath


@pytest.mark.parametrize("prices", [[500.5], [500.5, 320.5]])
@pytest.mark.parametrize("scaling", [True, False])
def test_tables_of_one_or_two_rows_are_fitted_in_steps(qtbot, window, prices, scaling):
    table = pd.DataFrame({"area": [2.5, 1.0][: len(prices)], "price": prices})
    project = project_on(pd.concat([table, table + 0.25]), "price", (), scaling=scaling)
    project = project.with_data(
        project.data.without_rows(list(range(len(prices), 2 * len(prices))))
    )
    panel = opened(qtbot, window, project, "by hand")
    for count in (1, 10, *[100] * 5):
        panel.steps[count].click()
    fitted = window.document.project
    assert fitted.run.epoch == 511
    assert fitted.predictor.estimates(table)[:, 0] == pytest.approx(prices, abs=0.1)
    window.document.undo()
    assert window.document.project.run.epoch == 411


def test_unscaled_steps_that_run_away_say_so(qtbot, window):
    panel = opened(qtbot, window, starting_project(1).with_settings(scaling=False), "by hand")
    panel.steps[100].click()
    caught_up(qtbot, window)
    assert "Scale numbers" in window.notice.text.text()
    assert "nan" not in panel.error.text()


def test_every_parameter_of_a_large_network_can_be_reached(qtbot, window):
    project = window.document.project.built([8, 8])
    project = operations.changed(project, [project.network.hidden[0].id], has_bias=False)
    panel = opened(qtbot, window, project, "by hand")
    assert "% right" in panel.error.text()
    panel.findChild(QPushButton, "add a bias").click()
    caught_up(qtbot, window)
    reached = set(panel.sliders)
    for _ in range(2):
        next(
            b for b in panel.findChildren(QPushButton) if b.text() == "Later" and b.isVisible()
        ).click()
        caught_up(qtbot, window)
        reached |= panel.sliders.keys()
    assert reached == set(window.document.project.network.parameters)
    assert len(reached) == len(project.weights) + 1


def test_with_no_table_it_says_why_it_cannot_step(qtbot, window):
    panel = opened(qtbot, window, Project(), "by hand")
    assert "no rows" in panel.error.text()
    assert not panel.steps[1].isEnabled()
