"""Makes the README's picture and animation from the real window. Needs `scripts/setup test`.

.venv/bin/python scripts/pictures.py
"""

import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from neuropad.engine.project.builtin import example
from neuropad.engine.project.train import prepare, snapshot
from neuropad.gui.jobs.background import Latest
from neuropad.gui.kit import theme
from neuropad.gui.shell.window import Window

DOCS = Path(__file__).parents[1] / "docs"


def picture(window):
    QTest.qWait(400)
    while any(worker.busy for worker in window.findChildren(Latest)):
        QTest.qWait(50)
    QTest.qWait(100)
    image = window.grab().toImage()
    return Image.frombuffer("RGB", image.size().toTuple(), bytes(image.constBits()), "raw", "BGRX")


def stages(name, epochs):
    project = example(name)
    trainer = prepare(project)
    for epoch in epochs:
        trainer.advance(int(epoch) - trainer.epoch)
        yield snapshot(project, trainer)


def main():
    _app = QApplication([])
    QApplication.setStyle("Fusion")
    theme.apply()
    window = Window(*stages("rings", [140]))
    window.resize(1440, 880)
    window.show()
    window.document.look(neurons=frozenset({4}))
    picture(window).save(DOCS / "window.png", optimize=True)

    window.document.open(example("spiral"))
    window.resize(1280, 720)
    frames = []
    for project in stages("spiral", np.unique(np.geomspace(2, 700, 36).round())):
        window.document.edit("Train", lambda _, new=project: new, play=True)
        frames.append(picture(window).resize((960, 540), Image.Resampling.LANCZOS))
    colours = frames[-1].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (frame.quantize(palette=colours, dither=Image.Dither.NONE) for frame in frames)
    pauses = [160] * len(rest) + [2000]
    first.save(DOCS / "learning.gif", save_all=True, append_images=rest, duration=pauses, loop=0)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=folder, XDG_STATE_HOME=folder
        )
        main()
