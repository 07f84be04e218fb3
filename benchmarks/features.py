"""Every feature through each interface, at two sizes ten times apart, beside the plain library call
that does the nearest job. In the window, the figure is the longest time that it stops answering.

python benchmarks/features.py [ROWS]
"""

import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

import neuropad
from neuropad.engine.network.cache import warm_up

ROWS = int(sys.argv[1]) if len(sys.argv) > 1 else 30_000


def write_table(rows):
    random = np.random.default_rng(rows)
    table = pd.DataFrame(random.normal(size=(rows, 8)).round(3), columns=list("abcdefgh"))
    table["shop"] = random.choice([f"shop {n}" for n in range(12)], rows)
    table["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D")
    odds = table.a * table.b + np.sin(2 * table.c) + (table.shop == "shop 3") + table.d / 2
    table["sold"] = np.where(odds + random.normal(0, 0.5, rows) > 0, "yes", "no")
    table.loc[random.random(rows) < 0.02, "e"] = np.nan
    table.to_csv("sales.csv", index=False)


def timed(work):
    began = perf_counter()
    work()
    return perf_counter() - began


def api():
    table = neuropad.read_table("sales.csv")
    model = neuropad.train(table, "sold")
    jobs = {
        "`pandas.read_csv`, to compare": partial(pd.read_csv, "sales.csv"),
        "`DataFrame.to_csv`, to compare": partial(table.to_csv, "plain.csv"),
        "read": partial(neuropad.read_table, "sales.csv"),
        "train, with defaults": partial(neuropad.train, table, "sold"),
        "predict": partial(model.predict, table),
        "scores": model.scores,
        "importance": model.importance,
        "save": partial(model.save, "sales.neuropad"),
        "open": partial(neuropad.load, "sales.neuropad"),
    }
    return {name: timed(job) for name, job in jobs.items()}


def command_line():
    lines = (
        "--help",
        "inspect sales.csv",
        "train sales.csv --target sold -o sales.neuropad",
        "predict sales.neuropad sales.csv -o scored.csv",
        "export sales.neuropad sales.json",
    )
    run = partial(subprocess.run, check=True, capture_output=True)
    return {
        f"`{line.split()[0]}`": timed(
            partial(run, [sys.executable, "-m", "neuropad", *line.split()])
        )
        for line in lines
    }


def window():
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from neuropad.engine import edits
    from neuropad.engine.choices import with_role
    from neuropad.engine.data.columns import Role
    from neuropad.engine.examples import example
    from neuropad.engine.network.neuron import Kind
    from neuropad.gui import theme
    from neuropad.gui.background import Latest
    from neuropad.gui.dialogs.import_table import ImportDialog
    from neuropad.gui.slow_edits import edit_slowly
    from neuropad.gui.window import Window

    _app = QApplication.instance() or QApplication([])
    theme.apply()
    main = Window(example("rings"))
    main.show()
    document, slowly = main.document, partial(edit_slowly, main.document, main, "Edit")
    document.runner.pace, path = None, Path("window.neuropad")

    def longest_stall(action):
        """From the action until every panel has caught up."""
        moments, loop, quiet = [perf_counter()], QEventLoop(), []

        def tick():
            moments.append(perf_counter())
            busy = document.training or any(each.busy for each in main.findChildren(Latest))
            quiet[:] = [] if busy else [*quiet, True]
            if len(quiet) > 60:
                loop.quit()

        timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()
        QTimer.singleShot(0, action)
        loop.exec()
        return np.diff(moments).max()

    def one_cell(project):
        return project.with_data(project.data.with_cell(0, "a", 0.5))

    def add_layer(project):
        return edits.added(project, Kind.HIDDEN, many=True)

    longest_stall(lambda: None)
    actions = {
        "import": partial(main.files.open, Path("sales.csv")),
        "use the table": lambda: main.findChild(ImportDialog).accept(),
        "train": document.train,
        "add a layer": partial(document.edit, "Add", add_layer),
        "undo": document.undo,
        "edit a cell": partial(slowly, one_cell),
        "leave a column out": partial(
            slowly, lambda p: p.with_columns(with_role(p, "h", Role.IGNORED))
        ),
        **{
            f"show {place.title}": partial(main.workspace.reveal, name)
            for name, place in main.workspace.places.items()
            if name in ("table", "results", "explain", "what if", "landscape", "step through")
        },
        "save": lambda: (document.mark_saved(document.project, path), main.files.save()),
        "open": partial(main.files.open, path),
        "change the test share": partial(slowly, lambda p: p.with_settings(holdout=0.3)),
    }
    found = {name: longest_stall(action) for name, action in actions.items()}
    document.open(document.project)
    main.close()
    return found


def main():
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from support.live import x_display

    warm_up()
    sys.setswitchinterval(0.001)  # as the application does
    interfaces = {"Python": api, "Command line": command_line, "Window, longest stall": window}
    found = {title: [] for title in interfaces}
    with x_display() as display, tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(display, XDG_CONFIG_HOME=folder, XDG_STATE_HOME=folder)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for rows in (ROWS, 10 * ROWS):
            write_table(rows)
            for title, measure in interfaces.items():
                found[title].append(measure())
        for title, (small, large) in found.items():
            print(f"\n| {title} | {ROWS:,} rows | {10 * ROWS:,} rows | Growth |\n|---|---|---|---|")
            for name, seconds in small.items():
                times = " | ".join(f"{1000 * each:,.0f} ms" for each in (seconds, large[name]))
                print(f"| {name} | {times} | {large[name] / seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
