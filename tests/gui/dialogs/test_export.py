"""The Export dialog, pictures of panels, and loading weights."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox, QWidget

from neuropad.engine.export import export
from neuropad.engine.export.formats import FORMATS
from neuropad.engine.export.json_file import open_model
from neuropad.engine.project.project import Project
from neuropad.gui.dialogs import export as dialogs
from neuropad.gui.dialogs.panel_picture import PLOTS
from support.windows import train


@pytest.fixture
def dialog(window, tmp_path, monkeypatch):
    """Opens the dialog on a format, and returns a finder of its controls."""
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *given: tmp_path / given[-1])

    def opened(title):
        dialogs.export_model(window.document, window.workspace)
        made = window.findChildren(dialogs.ExportDialog)[-1]

        def control(name):
            return made if name == "dialog" else made.findChild(QWidget, f"export {name}")

        control("formats").setCurrentRow([each.title for each in FORMATS].index(title))
        return control

    return opened


def words(control):
    return " ".join(each.text() for each in control("dialog").findChildren(QLabel))


def test_it_opens_on_the_workbook(window):
    dialogs.export_model(window.document, window.workspace)
    assert FORMATS[window.findChild(QWidget, "export formats").currentRow()].suffix == ".xlsx"


def test_it_says_what_each_format_is_for_and_where_rows_go(dialog):
    control = dialog("Excel workbook")
    assert all(each.purpose in words(control) for each in FORMATS)
    assert "none of your rows. A saved project does" in words(control)
    assert "untrained" in words(control)
    assert control("rows").isVisible()
    assert not control("table").isVisible()
    control("rows").setChecked(True)
    assert "will see rows" in words(control)


def test_it_opens_on_the_format_that_was_last_exported(window, dialog):
    dialog("SQL")("save").click()
    dialogs.export_model(window.document, window.workspace)
    assert (
        window.findChildren(dialogs.ExportDialog)[-1].findChild(QWidget, "export table").isVisible()
    )


def test_what_cannot_be_exported_says_why(window, dialog):
    control = dialog("Animation")
    assert not control("save").isEnabled()
    assert "Train the network first" in words(control)
    control("dialog").reject()
    window.document.open(Project())
    assert "canvas is empty" in words(dialog("JSON"))


def test_exporting_during_training_takes_one_snapshot(qtbot, window, dialog, tmp_path):
    document = window.document
    document.edit("Epochs", lambda project: project.with_settings(epochs=10**8))
    document.train()
    qtbot.waitUntil(lambda: document.project.run.epoch > 0)
    dialog("JSON")("save").click()
    assert document.training
    snapshot, found = document.settled, open_model(tmp_path / "Rings model.json")
    assert snapshot.run.epoch > 0
    exported = dict(zip(found.network.parameters, found.weights, strict=True))
    assert exported == dict(zip(snapshot.network.parameters, snapshot.weights, strict=True))


def test_the_query_takes_its_options(dialog, tmp_path):
    control = dialog("SQL")
    control("table").setText("points")
    control("keep").setText("id, batch")
    control("save").click()
    query = (tmp_path / "Rings model.sql").read_text()
    assert all(part in query for part in ('FROM "points"', 'AS "id"', 'AS "batch"'))


def test_a_failed_export_keeps_the_dialog_open(dialog, tmp_path):
    (tmp_path / "Rings model.json").mkdir()
    control = dialog("JSON")
    control("save").click()
    assert control("dialog").isVisible()
    assert "not an ordinary file" in control("dialog").findChild(QMessageBox).text()


@pytest.mark.parametrize("panel", ["network", "loss", "surface", "surface 3d", "results", "table"])
def test_a_panel_as_a_picture(panel, qtbot, window, dialog, tmp_path):
    train(qtbot, window, 20)
    for title in ("Picture", "Vector picture", "PDF picture"):
        control = dialog(title)
        control("panel").setCurrentIndex(control("panel").findData(panel))
        control("save").click()
    image = Image.open(tmp_path / "Rings model.png")
    assert image.width == 2 * max(window.workspace.panel(panel).width(), 600 * (panel in PLOTS))
    assert (np.asarray(image) < 200).any(axis=2).mean() > 0.005
    assert len(list(ElementTree.parse(tmp_path / "Rings model.svg").iter())) > 20
    assert (tmp_path / "Rings model.svg").read_text().count("<image") < 40  # dots are shapes
    assert (tmp_path / "Rings model.pdf").read_bytes().startswith(b"%PDF")


def test_pictures_go_to_the_clipboard(window, dialog):
    clipboard = QApplication.clipboard()
    dialogs.copy_picture(window.document, window.workspace)
    assert clipboard.image().width() == 2 * window.canvas.width()
    clipboard.clear()
    dialog("Picture")("copy").click()
    assert clipboard.image().width() > 1000
    clipboard.clear()


def test_loading_weights_is_one_undo_step(window, tmp_path, monkeypatch):
    document, before = window.document, window.document.project
    export(other := before.randomised(), tmp_path / "w.csv")
    monkeypatch.setattr(dialogs, "ask_to_open", lambda *_: tmp_path / "w.csv")
    dialogs.load_weights(document, window)
    np.testing.assert_allclose(document.project.weights, other.weights)
    document.undo()
    assert document.project is before


def test_pytorch_code_is_a_format_of_its_own(dialog, tmp_path):
    dialog("PyTorch")("save").click()
    dialog("Python")("save").click()
    (net,), (plain,) = (tmp_path.glob(f"*_{ending}.py") for ending in ("net", "model"))
    assert b"import torch" in net.read_bytes()
    assert b"import torch" not in plain.read_bytes()
