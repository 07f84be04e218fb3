import numpy as np
import pandas as pd
from PySide6.QtTest import QTest

from neuropad.gui.canvas.drops import COLUMN
from support.projects import project_on
from support.windows import opened

NAMES = [f"Average reading of sensor {n}" for n in range(30)]


def test_many_columns_get_room_a_filter_and_names_that_differ(qtbot, window):
    assert not window.workspace.panel("data").filter.isVisible()
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 31)), columns=[*NAMES, "y"])
    window.resize(1440, 1100)
    panel = opened(qtbot, window, project_on(table, "y", (2,)), "data")
    columns = panel.columns

    def items():
        return [columns.topLevelItem(line) for line in range(columns.topLevelItemCount())]

    assert len({item.text(0) for item in items()}) == 31
    assert items()[-1].text(0).endswith("…29")
    qtbot.waitUntil(lambda: columns.height() > 15 * columns.sizeHintForRow(0))
    QTest.keyClicks(panel.filter, "7 SENSOR")
    dragged = [bytes(columns.mimeData([item]).data(COLUMN).data()).decode() for item in items()]
    assert dragged == NAMES[7::10]
    QTest.keyClicks(panel.filter, "x")
    assert not items()
    opened(qtbot, window, project_on(table.iloc[:, -3:], "y", (2,)), "data")
    assert len(items()) == 3 and not panel.filter.isVisible()
    assert columns.height() < 4 * columns.sizeHintForRow(0)
