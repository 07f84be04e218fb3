"""An ensemble on the canvas."""

from PySide6.QtCore import Qt

from neuropad.engine.network.layout import by_column
from neuropad.gui.canvas.state import GLIDE_MS
from support.canvas import hand_on
from support.ensembles import ensemble_on_ramps


def test_members_are_named_boxes_that_open_and_close(window, written, qtbot):
    hand = hand_on(window, project := ensemble_on_ramps())
    shown = [text for text, _ in written(hand)]
    assert {"Network A", "Network C", "10, 3 tanh", "main"} <= set(shown)
    assert not any("ramp" in text or "mixed" in text for text in shown)
    pictures, columns = hand.canvas.scene.pictures, by_column(project.network.inputs)
    qtbot.waitUntil(lambda: all(map(pictures.curve_of, columns)))

    qtbot.mouseDClick(
        hand.canvas, Qt.MouseButton.LeftButton, pos=hand.at(project.network.hidden[0].id)
    )
    qtbot.wait(GLIDE_MS + 100)
    tab = next(box for text, box in written(hand) if text == "Network A  ×")
    hand.click(tab.center().toPoint())
    assert hand.document.project.positions == project.positions
