"""Pictures in the window: the pad, the thumbnails, the gallery and the import dialog."""

from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

import neuropad
from neuropad.engine.project.builtin import example, example_table
from neuropad.engine.reading import read_text
from neuropad.gui.dialogs.commands import make_autoencoder
from neuropad.gui.dialogs.import_table import ImportDialog
from neuropad.gui.plotting.layers import Thumbnails
from support.handwriting import PLAIN
from support.windows import caught_up, opened, train

DIGITS, LEFT = example_table("digits"), Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def project():
    return neuropad.train(DIGITS, "digit").project


def test_the_answer_and_the_neurons_follow_the_stroke(qtbot, window, project):
    panel = opened(qtbot, window, project, "what if", row=5)
    page, document = panel.page, window.document
    assert "really “5”" in page.words.text()
    points = [
        QPoint(*(page.pad.width() * (0.1 + np.array(p) / 2)).astype(int)) for p in PLAIN[7][0]
    ]
    qtbot.mousePress(page.pad, LEFT, pos=points[0])
    lit = []
    for point in points[1:]:
        qtbot.mouseMove(page.pad, point)
        caught_up(qtbot, window)
        lit.append(document.view.spotlight.values)
    assert (page.headline.text(), document.view.row) == ("digit: 7", None)
    assert lit[0] != lit[1]
    qtbot.mouseRelease(page.pad, LEFT, pos=points[-1])
    qtbot.mouseClick(page.pad, Qt.MouseButton.RightButton)
    caught_up(qtbot, window)
    assert (page.headline.text(), document.view.spotlight) == ("", None)
    document.open(example("iris"))
    caught_up(qtbot, window)
    assert panel.form.isVisible() and not page.isVisible()


def test_a_mistake_and_a_thumbnail_lead_to_their_rows(qtbot, window, project):
    surface = opened(qtbot, window, project, "surface")
    (layer,) = (each for each in surface.flat.layers if isinstance(each, Thumbnails))
    point, box = layer.laid_out(surface.area.to_pixels)[3]
    surface.area.clicked.emit(np.array(box.topLeft().toTuple()) + 2)
    row = window.document.view.row
    np.testing.assert_allclose(16 * layer.pictures[point].ravel(), DIGITS.iloc[row, :64])

    gallery = window.workspace.reveal("results").views.gallery
    caught_up(qtbot, window)
    tile = gallery.list.visualItemRect(gallery.list.item(1))
    qtbot.mouseClick(gallery.list.viewport(), LEFT, pos=tile.center())
    caught_up(qtbot, window)
    found = window.workspace.panel("what if").pad_answer
    np.testing.assert_array_equal(found.seen, gallery.mistakes[1].picture)


def test_an_autoencoder_is_one_step_and_its_table_ranks_the_worst_copies(qtbot, window, project):
    table = opened(qtbot, window, project, "table")
    make_autoencoder(window.document)
    train(qtbot, window, 2)
    caught_up(qtbot, window)
    qtbot.mouseClick(table.bar.worst, LEFT)
    caught_up(qtbot, window)
    pixels = DIGITS.to_numpy()[:, :64]
    errors = np.square(window.document.project.predictor.estimates(DIGITS) - pixels).sum(axis=1)
    np.testing.assert_allclose(16 * table.model.picture(0).ravel(), pixels[errors.argmax()])
    window.document.undo()
    window.document.undo()
    assert window.document.project.weights is project.weights


def test_the_import_dialog_takes_a_size(qtbot, window):
    source = partial(read_text, DIGITS[:50].to_csv(index=False))
    dialog = ImportDialog(window.document, window, "digits.csv", source)
    dialog.open()
    caught_up(qtbot, window)
    assert dialog.options.image.placeholderText() == "Auto: 8 × 8"
    qtbot.keyClicks(dialog.options.image, "4x16")
    qtbot.keyClick(dialog.options.image, Qt.Key.Key_Return)
    caught_up(qtbot, window)
    dialog.accept()
    assert window.document.project.data.encoding.image.shape == (4, 16)
