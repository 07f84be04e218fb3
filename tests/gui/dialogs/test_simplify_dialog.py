"""Simplify, and Train on a winner, in the window."""

import pytest
from PySide6.QtWidgets import QMessageBox

from neuropad.engine.search import simplify as distillation
from neuropad.gui.dialogs.simplify import SimplifyDialog, simplify
from support.ensembles import ensemble_on_ramps


@pytest.fixture(scope="module")
def winner():
    return ensemble_on_ramps(((4,), (3, 2)))


def test_a_chosen_size_reaches_the_canvas_as_one_step(qtbot, window, winner, monkeypatch):
    monkeypatch.setattr(distillation, "LESSON_ROWS", 4_000)
    document = window.document
    document.open(winner)
    simplify(document, window)
    dialog = window.findChild(SimplifyDialog)
    qtbot.waitUntil(dialog.use.isEnabled, timeout=60_000)
    assert [row.size for row in dialog.rows][-2:] == [2, 0] and dialog.rows[0].neurons == 9
    dialog.board.selectRow(len(dialog.rows) - 2)
    dialog.use.click()
    qtbot.waitUntil(lambda: 0 < len(document.project.network.hidden) <= 2)
    document.undo()
    assert document.project.weights is winner.weights


def test_train_asks_before_it_changes_a_winner(qtbot, window, winner):
    document = window.document
    document.open(winner)
    for answer, epochs in (("Keep it as it is", 0), ("Train anyway", 1)):
        document.train(1)
        box = next(each for each in window.findChildren(QMessageBox) if each.isVisible())
        assert not document.training
        next(each for each in box.buttons() if each.text() == answer).click()
        qtbot.waitUntil(lambda: not document.training)
        assert document.project.run.epoch == winner.run.epoch + epochs
