"""What the window must not wait for before it is first drawn."""

import os
import subprocess
import sys

FIRST_PAINT = """
import builtins, os, sys
from neuropad import cli
from neuropad.gui.shell.display import require_display

plain_import = builtins.__import__
require_display()
from neuropad.gui.canvas.panel import CanvasPanel

def tell(*_):
    slow = {"numba", "pyqtgraph", "importlib.metadata", "platformdirs"} & sys.modules.keys()
    print(sorted(slow), builtins.__import__ is plain_import, flush=True)
    os._exit(0)

CanvasPanel.paintEvent = tell
cli.main()
"""


def test_the_network_is_drawn_before_the_plots_and_the_kernels_are_looked_for(tmp_path):
    home = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(tmp_path))
    environment = os.environ | home | {"QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, "-P", "-c", FIRST_PAINT]
    assert subprocess.check_output(command, env=environment, text=True, timeout=60) == "[] True\n"
