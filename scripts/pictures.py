"""Makes the manual's pictures from the real window. Needs `scripts/setup test`.

.venv/bin/python scripts/pictures.py [SCENE...]
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

import neuropad
from neuropad.engine.base.progress import silent
from neuropad.engine.editing import operations
from neuropad.engine.evaluation.checking import check_of_new_rows
from neuropad.engine.lessons.library import load_lesson
from neuropad.engine.project.autoencoder import as_autoencoder
from neuropad.engine.project.builtin import example, with_example
from neuropad.engine.project.project import Project
from neuropad.engine.project.train import prepare, snapshot
from neuropad.gui.canvas.drops import PIECES
from neuropad.gui.dialogs.check import CheckDialog
from neuropad.gui.dialogs.compare import compare_runs
from neuropad.gui.dialogs.export import ExportDialog
from neuropad.gui.dialogs.homework import MarksDialog
from neuropad.gui.dialogs.import_table import ImportDialog
from neuropad.gui.dialogs.search import SearchDialog, find_network
from neuropad.gui.dialogs.simplify import SimplifyDialog, simplify
from neuropad.gui.docking.tab_group import TabGroup
from neuropad.gui.jobs.background import Latest
from neuropad.gui.kit import theme
from neuropad.gui.shell.header import FULL_PACE, randomise
from neuropad.gui.shell.window import Window
from neuropad.resources import FOLDER

DOCS = Path(__file__).parents[1] / "docs"


def settle(window):
    for _ in range(2):  # the end of one job can start another
        QTest.qWait(400)
        while window.document.training or any(job.busy for job in window.findChildren(Latest)):
            QTest.qWait(50)


def shot(window, widget=None):
    settle(window)
    image = (widget or window).grab().toImage()
    return Image.frombuffer("RGB", image.size().toTuple(), bytes(image.constBits()), "raw", "BGRX")


def panels(window, *names, height=420):
    """These panels side by side, each with its tabs."""
    settle(window)
    images = []
    for name in names:
        group = window.workspace.panel(name)
        while not isinstance(group, TabGroup):
            group = group.parentWidget()
        least, most = group.minimumSize(), group.maximumSize()
        group.setFixedSize(max(group.width(), height), height)
        images.append(shot(window, group))
        group.setMinimumSize(least)
        group.setMaximumSize(most)
    return beside(images)


def beside(images):
    size = sum(each.width + 8 for each in images) - 8, max(each.height for each in images)
    whole, left = Image.new("RGB", size, "white"), 0
    for each in images:
        whole.paste(each, (left, 0))
        left += each.width + 8
    return whole


def palette_of(image):
    return image.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)


def save(image, name):
    palette_of(image).save(DOCS / f"{name}.png", optimize=True)


def train(window, epochs=None):
    pace = window.header.pace
    usual = pace.value()
    pace.setValue(FULL_PACE)
    window.document.train(epochs)
    settle(window)
    pace.setValue(usual)


def press(window, text):
    buttons = window.findChildren(QAbstractButton)
    next(each for each in buttons if each.isVisible() and each.text() == text).click()


def draw_three(window):
    pad = window.workspace.reveal("what if").page.pad
    settle(window)
    upper = 0.47 + 0.33j + 0.16 * np.exp(1j * np.linspace(-2.7, 1.6, 20))  # two arcs
    lower = 0.47 + 0.67j + 0.19 * np.exp(1j * np.linspace(-1.6, 2.7, 20))
    stroke = np.concatenate([upper, lower]) * min(pad.width(), pad.height())
    first, *rest = (QPoint(round(each.real), round(each.imag)) for each in stroke)
    QTest.mousePress(pad, Qt.MouseButton.LeftButton, pos=first)
    for point in rest:
        QTest.mouseMove(pad, point)
    QTest.mouseRelease(pad, Qt.MouseButton.LeftButton, pos=rest[-1])


def first_network(window):
    """The first tutorial, step by step."""
    document = window.document
    document.open(with_example(Project(), "xor"))
    for name in ("all inputs", "all outputs"):
        document.edit(name, PIECES[name].add)
    *inputs, output = (each.id for each in document.project.network.neurons)
    document.edit("Connect", lambda project: operations.wired(project, inputs, [output]))
    window.canvas.state.fit()
    train(window, 60)
    save(panels(window, "network", "surface"), "one-line")

    document.edit("Add a layer", PIECES["hidden layer"].add)
    press(window, "Connect layers")
    press(window, "Tidy")
    randomise(document)
    train(window, 300)
    save(shot(window), "first-network")

    panel = window.workspace.reveal("step through")
    settle(window)
    panel.go_to(2)
    settle(window)
    save(shot(window), "step-through")


def spreadsheet(window):
    """The second tutorial, step by step."""
    window.files.open(FOLDER / "data" / "penguins.csv")
    settle(window)
    dialog = window.findChild(ImportDialog)
    dialog.target.textActivated.emit("sex")
    dialog.resize(1060, 640)
    save(shot(window, dialog), "import")
    dialog.accept()
    settle(window)
    train(window)

    window.workspace.reveal("results")
    save(panels(window, "results", "surface"), "results")
    window.workspace.reveal("explain")
    window.workspace.reveal("what if")
    window.document.look(row=1)
    save(panels(window, "explain", "what if"), "explain")
    window.workspace.reveal("table")
    settle(window)
    press(window, "Test rows")
    press(window, "Worst 100")
    save(panels(window, "table"), "table")
    window.document.look(row=None)
    dialog = ExportDialog(window.document, window.workspace)
    dialog.show()
    save(shot(window, dialog), "export")
    dialog.reject()


def lessons(window):
    window.document.open(example("xor4"))
    window.workspace.reveal("by hand")
    train(window)
    save(panels(window, "by hand", "surface", height=340), "by-hand")
    window.document.open(Project())
    window.workspace.reveal("lesson").entries[0].click()
    settle(window)
    save(shot(window), "lesson")


def homework(window):
    """The manual's own example, as four made-up students hand it in."""
    sys.path.insert(0, str(DOCS.parent / "tests"))
    from support.lessons import manuals_homework, worked

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lesson = load_lesson(manuals_homework(folder))
        ways = {"A": {}, "B": {"slip": 0.1}, "C": {"steps": 1}, "D": {}}
        files = [
            worked(lesson, f"Student {letter}", folder / f"taxi {letter}.neuropad", **way)
            for letter, way in ways.items()
        ]
        dialog = MarksDialog(window, lesson, neuropad.mark(lesson.path, files))
    dialog.resize(760, 290)
    dialog.show()
    save(shot(window, dialog), "marks")
    dialog.reject()


def houses(count, seed, growth=1.0):
    """Made-up sales, in which age counts for more or less by district and size."""
    random = np.random.default_rng(seed)
    districts = {"harbour": 1.35, "old town": 1.15, "north": 0.9, "airport": 0.7}
    table = pd.DataFrame(
        {
            "area": (growth * random.lognormal(4.6, 0.35, count)).round(),
            "age": random.integers(0, 110, count),
            "district": random.choice(list(districts), count),
            "km to centre": random.gamma(2, 3, count).round(1),
            "garden": random.choice(["no", "yes"], count),
        }
    )
    worth = 4_000 * table["area"] ** 0.9 * table["district"].map(districts) * growth
    worth *= 1 + 0.4 * np.exp(-table["km to centre"] / 3) + 0.1 * (table["garden"] == "yes")
    worth *= 1 + np.where(table["district"] == "old town", 0.005, -0.003) * table["age"]
    worth *= 1 - 0.2 * table["age"].between(35, 65) * (table["area"] < 100)
    return table.assign(price=(worth * random.lognormal(0, 0.08, count)).round(-3))


def house_prices(window):
    document = window.document
    document.open(neuropad.train(houses(1_500, 0), "price").project)
    find_network(document, window)
    dialog = window.findChild(SearchDialog)
    save(shot(window, dialog), "search")
    dialog.reject()
    save(panels(window, "network"), "ensemble")
    simplify(document, window)
    dialog = window.findChild(SimplifyDialog)
    save(shot(window, dialog), "simplify")
    dialog.reject()
    window.workspace.reveal("results")
    window.workspace.reveal("what if")
    document.look(row=0)
    save(panels(window, "results", "what if"), "ranges")
    later = check_of_new_rows(document.project, houses(200, 1, growth=1.2), silent)
    dialog = CheckDialog(window, later)
    dialog.show()
    save(shot(window, dialog), "check")
    dialog.reject()


def filters(window):
    document = window.document
    document.open(example("digits"))
    document.edit("Add filters", PIECES["filter layer"].add)
    train(window, 40)
    draw_three(window)
    save(panels(window, "network", "what if"), "filters")
    document.open(as_autoencoder(example("digits")))
    window.workspace.reveal("surface")
    train(window)
    save(panels(window, "network", "surface"), "autoencoder")


def comparison(window):
    window.document.open(example("moons"))
    train(window, 200)
    compare_runs(window.document, window.workspace, "methods")
    window.workspace.reveal("attempts")
    save(panels(window, "loss", "attempts", "landscape", height=340), "attempts")


def highlights(window):
    window.document.open(example("penguins"))
    train(window, 150)
    save(shot(window), "window")
    save(panels(window, "surface", "surface 3d"), "map")
    canvas_and_map = panels(window, "network", "surface")
    window.document.open(example("digits"))
    train(window, 40)
    draw_three(window)
    save(shot(window), "digits")
    save(beside([canvas_and_map, panels(window, "what if")]), "highlights")


def learning(window):
    project = example("spiral")
    window.document.open(project)
    trainer, frames = prepare(project), []
    for epoch in np.unique(np.geomspace(4, 700, 15).round()):
        trainer.advance(int(epoch) - trainer.epoch)
        window.document.edit("Train", lambda _: snapshot(project, trainer), play=True)
        frames.append(panels(window, "network", "surface"))
        frames[-1].thumbnail((660, 660), Image.Resampling.LANCZOS)
    colours = palette_of(frames[-1])
    first, *rest = (frame.quantize(palette=colours, dither=Image.Dither.NONE) for frame in frames)
    pauses = [320] * len(rest) + [2000]
    first.save(DOCS / "learning.gif", save_all=True, append_images=rest, duration=pauses, loop=0)


SCENES = (
    first_network,
    spreadsheet,
    lessons,
    homework,
    house_prices,
    filters,
    comparison,
    highlights,
    learning,
)


def main(names):
    _app = QApplication([])
    QApplication.setStyle("Fusion")
    theme.apply()
    for scene in SCENES:
        if scene.__name__ in names or not names:
            window = Window(example("rings"))
            window.workspace.reset()
            window.resize(1280, 760)
            window.show()
            settle(window)
            scene(window)
            window.files.may_discard = lambda: True
            window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=folder, XDG_STATE_HOME=folder
        )
        main(sys.argv[1:])
