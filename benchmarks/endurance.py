"""The window's memory over a long run of training with an edit every half second (Linux only).

python benchmarks/endurance.py [MINUTES]
"""

import os
import random
import resource
import sys
import tempfile
from pathlib import Path
from time import monotonic
from unittest.mock import patch

from PySide6.QtCore import QTimer

from neuropad.engine.editing import operations
from neuropad.gui.shell import launch, recovery

MINUTES = float(sys.argv[1]) if len(sys.argv) > 1 else 30
chance = random.Random(0)


def resize_a_layer(project):
    layer = [neuron.id for neuron in project.network.layers[chance.choice((1, 2))]]
    return (operations.grown if len(layer) < 9 else operations.shrunk)(project, layer)


def set_a_weight(project):
    return project.with_weights({chance.choice(project.network.parameters): chance.gauss()})


def change_the_rate(project):
    return project.with_settings(rate=chance.uniform(0.001, 0.01))


def move_a_point(project):
    return project.with_data(project.data.with_cells(chance.randrange(500), {"x": chance.gauss()}))


def endure(window):
    document, began, readings = window.document, monotonic(), []
    document.runner.pace = 512

    def edit():
        changes = (resize_a_layer, set_a_weight, change_the_rate, move_a_point)
        document.edit("Edit", chance.choice(changes))
        if not document.training:
            document.train()
        if chance.random() < 0.1:
            window.workspace.reveal(chance.choice(list(window.workspace.places)))
        minutes = (monotonic() - began) / 60
        if minutes >= len(readings) * MINUTES / 6:
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            readings.append(pages * resource.getpagesize() / 1e6)
            print(
                f"| {minutes:.0f} | {document.project.run.epoch:,} | {readings[-1]:.0f} MB |",
                flush=True,
            )
        if minutes >= MINUTES:
            document.open(document.project)
            window.close()

    print("| Minute | Epoch | Memory |\n|---|---|---|")
    timer = QTimer(window, interval=500)
    timer.timeout.connect(edit)
    timer.start()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, patch.object(recovery, "offer_back", endure):
        os.environ.update(
            QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=folder, XDG_STATE_HOME=folder
        )
        launch.launch(example_name="spiral")
