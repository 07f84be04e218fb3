import numpy as np
import pandas as pd

from neuropad.engine.network.activation import Activation
from neuropad.gui.dialogs.import_table import ImportDialog
from support.windows import caught_up


def answer(qtbot, window, box, words):
    box.setCurrentText(words)
    box.activated.emit(box.currentIndex())
    caught_up(qtbot, window)


def test_from_the_question_to_a_refit_and_back(qtbot, window, tmp_path):
    days, step = pd.date_range("2024-01-01", periods=60), np.arange(60)
    pd.DataFrame({"day": days, "x": step % 7, "y": step / 2}).to_csv(
        tmp_path / "t.csv", index=False
    )
    window.files.open(tmp_path / "t.csv")
    caught_up(qtbot, window)
    dialog, document = window.findChild(ImportDialog), window.document
    use, by = dialog.split.use, dialog.split.by
    assert (use.currentText(), by.currentText()) == ("Later dates", "By day")
    answer(qtbot, window, use, "New subjects")
    answer(qtbot, window, by, "By x")
    assert (dialog.draft.rule.kind, dialog.draft.rule.group) == ("group", "x")
    answer(qtbot, window, use, "Later dates")
    dialog.accept()
    assert document.project.data.test_rows.tolist() == list(range(48, 60))

    document.runner.pace = None
    document.edit("Settings", lambda project: project.with_settings(epochs=5, decay=0.01))
    document.train()
    qtbot.waitUntil(lambda: document.project.is_refitted and not document.training, timeout=60_000)
    assert not document.project.run.history.marks

    def edit(project):
        network = project.network
        return project.with_network(
            network.change([network.hidden[0].id], activation=Activation.RELU)
        )

    document.edit("Change a neuron", edit)
    assert document.project.data.test_rows.tolist() == list(range(48, 60))
    document.undo()
    assert document.project.is_refitted
