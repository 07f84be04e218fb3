import numpy as np
import pandas as pd
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMenu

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


def test_it_says_what_was_done_to_a_column_and_can_keep_it_plain(qtbot, window):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(200, 3)), columns=["pay", "age", "y"])
    table["pay"] = np.exp(1.2 * table["pay"])
    panel = opened(qtbot, window, project_on(table, "y", (2,)), "data")
    pay, age = map(panel.columns.topLevelItem, (0, 1))
    assert (pay.text(1), age.text(1)) == ("bent", "input")
    for word, kind in (("plain", "number"), ("bent", "curve")):
        panel.columns.setCurrentItem(pay)
        panel.columns.itemActivated.emit(pay, 0)
        (menu,) = (each for each in panel.findChildren(QMenu) if each.isVisible())
        if word == "plain":
            assert "long tail" in menu.findChild(QLabel, "treatment").text()
        next(each for each in menu.actions() if each.text() == "Keep it plain").trigger()
        menu.close()
        qtbot.waitUntil(lambda word=word: pay.text(1) == word)
        assert window.document.project.network.input_features[0].kind == kind
