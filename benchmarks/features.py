"""Every feature through each interface, at two sizes ten times apart, beside the plain library call
that does the nearest job. In the window, the figure is the longest time that it stops answering.

python benchmarks/features.py [ROWS [COLUMNS]]
python benchmarks/features.py networks     the window alone, on networks up to the limits
python benchmarks/features.py visits|houses|digits [ROWS]     what is done with a trained model
"""

import os
import subprocess
import sys
import tempfile
import warnings
from contextlib import chdir
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from features_models import STUDIES

import neuropad
from neuropad.engine.training.warm_up import warm_up

ROWS, COLUMNS = 30_000, 11
INTERFACES = ("Python", "Command line", "Window, longest stall")
NETWORKS = ([140] * 2, [445] * 2, [990] * 2, [99] * 100)  # hidden layers


def write_table(rows, columns):
    random = np.random.default_rng(rows)
    table = pd.DataFrame(random.normal(size=(rows, 8)).round(3), columns=list("abcdefgh"))
    table["shop"] = random.choice([f"shop {n}" for n in range(12)], rows)
    table["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D")
    odds = table.a * table.b + np.sin(2 * table.c) + (table.shop == "shop 3") + table.d / 2
    table["sold"] = np.where(odds + random.normal(0, 0.5, rows) > 0, "yes", "no")
    table.loc[random.random(rows) < 0.02, "e"] = np.nan
    noise = pd.DataFrame(random.normal(size=(rows, columns - COLUMNS)).round(3)).add_prefix("x")
    noise.join(table).to_csv("sales.csv", index=False)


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


COMMAND_LINES = (
    "--help",
    "inspect sales.csv",
    "train sales.csv --target sold -o sales.neuropad",
    "predict sales.neuropad sales.csv -o scored.csv",
    "export sales.neuropad sales.json",
)


def command_line(lines=COMMAND_LINES):
    run = partial(subprocess.run, check=True, capture_output=True)
    return {
        f"`{line.split()[0]}`": timed(
            partial(run, [sys.executable, "-m", "neuropad", *line.split()])
        )
        for line in lines
    }


def shown_window():
    from PySide6.QtWidgets import QApplication

    from neuropad.engine.project.builtin import example
    from neuropad.gui.jobs.garbage import Collector
    from neuropad.gui.kit import theme
    from neuropad.gui.shell.window import Window

    QApplication.instance() or QApplication([])
    theme.apply()
    main = Window(example("rings"))
    main.show()
    main.document.runner.pace = None
    longest_stall(main, lambda: None)
    Collector(main)
    return main


def longest_stall(main, action):
    """From the action until every panel has caught up."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    from neuropad.gui.jobs.background import Latest

    moments, loop, quiet, acted = [perf_counter()], QEventLoop(), [], []

    def tick():
        moments.append(perf_counter())
        busy = main.document.training or any(each.busy for each in main.findChildren(Latest))
        quiet[:] = [] if busy or not acted else [*quiet, True]
        if len(quiet) > 60:
            loop.quit()

    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    QTimer.singleShot(0, lambda: acted.append(action()))
    loop.exec()
    timer.stop()
    return np.diff(moments).max()


def stalls(main, actions):
    found = {name: longest_stall(main, action) for name, action in actions.items()}
    main.document.open(main.document.project)
    main.close()
    return found


def window():
    from neuropad.engine.cells.columns import Role
    from neuropad.engine.editing import operations
    from neuropad.engine.editing.column_roles import with_role
    from neuropad.engine.network.neuron import Kind
    from neuropad.gui.dialogs.import_table import ImportDialog

    main, path = shown_window(), Path("window.neuropad")
    document, edit = main.document, partial(main.document.edit, "Edit")

    def one_cell(project):
        return project.with_data(project.data.with_cells(0, {"a": 0.5}))

    def add_layer(project):
        return operations.added(project, Kind.HIDDEN, many=True)

    actions = {
        "import": partial(main.files.open, Path("sales.csv")),
        "use the table": lambda: main.findChild(ImportDialog).accept(),
        "train": document.train,
        "add a layer": partial(document.edit, "Add", add_layer),
        "undo": document.undo,
        "edit a cell": partial(edit, one_cell),
        "leave a column out": partial(
            edit, lambda p: p.with_columns(with_role(p, "h", Role.IGNORED))
        ),
        **{
            f"show {place.title}": partial(main.workspace.reveal, name)
            for name, place in main.workspace.places.items()
            if name in ("table", "results", "explain", "what if", "landscape", "step through")
        },
        "save": lambda: (document.mark_saved(document.project, path), main.files.save()),
        "open": partial(main.files.open, path),
        "change the test share": partial(edit, lambda p: p.with_settings(holdout=0.3)),
    }
    return stalls(main, actions)


def network_actions(main, hidden):
    """Each leaves the network about as large as it was."""
    from PySide6.QtCore import QPointF, QTimer

    from neuropad.engine.network.activation import Activation
    from neuropad.gui.canvas.gestures import Cut, Move, Wire
    from neuropad.gui.dialogs.build import BuildDialog
    from neuropad.gui.dialogs.prune import PruneDialog
    from neuropad.gui.docking.workspace import SIDEBAR
    from neuropad.gui.shell import header

    document, canvas, path = main.document, main.canvas, Path("large.neuropad")
    state, inspector = canvas.state, partial(main.workspace.reveal, "inspector")

    def command(name):
        return canvas.commands.actions[name].trigger

    def build():
        dialog = BuildDialog(document, canvas)
        dialog.sizes.setText(", ".join(map(str, hidden)))
        dialog.build.click()

    def node(layer):
        return state.diagram.node_of[state.layers[layer][0]]

    def drag(gesture, to):
        canvas.mouse.begin(gesture)
        gesture.move(to)
        QTimer.singleShot(50, canvas.mouse.finish)

    def move():
        drag(Move(state, QPointF(), node(2)), QPointF(0, 200))

    def cut():
        at = node(2).rect.topLeft()
        drag(Cut(state, at + QPointF(-9, 0)), at + QPointF(-9, 30))

    def set_weights():
        next(iter(inspector().sliders.values())).set_value(0.01)

    def activate():
        inspector().activation.activated.emit(list(Activation).index(Activation.SIGMOID))

    def play():
        document.train()
        QTimer.singleShot(4000, document.pause)

    return {
        "build": build,
        "randomise": partial(header.randomise, document),
        "play and pause": play,
        "select a neuron": lambda: (inspector(), state.select(state.layers[2][:1])),
        "set a weight": set_weights,
        "duplicate it": command("Duplicate"),
        "delete it": command("Delete"),
        "add a neuron": command("Add hidden neuron"),
        "connect it": lambda: drag(Wire(state, QPointF(), state.selected), node(-1).rect.center()),
        "add a layer": command("Add hidden layer"),
        "undo": document.undo,
        "redo": document.redo,
        "select a layer": lambda: state.select(state.layers[2]),
        "grow it": command("Grow layer"),
        "change its activation": activate,
        "drag it": move,
        "unfold it": command("Fold or unfold"),
        "zoom": partial(state.zoom, 3),
        "pan": lambda: state.look_through(state.camera.panned(QPointF(40, 40))),
        "fold it": command("Fold or unfold"),
        "tidy": command("Tidy"),
        "cut connections": cut,
        "connect layers": lambda: (command("Connect layers")(), document.undo()),
        "select all": command("Select all"),
        "freeze all": command("Freeze or unfreeze"),
        "thaw all": command("Freeze or unfreeze"),
        "set all weights": lambda: (set_weights(), document.undo()),
        "copy all": command("Copy"),
        "delete all": command("Delete"),
        "paste all": main.paste,
        "preview pruning": command("Prune weak connections…"),
        "prune": lambda: canvas.findChild(PruneDialog).accept(),
        "autosave": main.autosave._save,
        "save": lambda: (document.mark_saved(document.project, path), main.files.save()),
        "open": partial(main.files.open, path),
        **{
            f"show {place.title}": partial(main.workspace.reveal, name)
            for name, place in main.workspace.places.items()
            if place.group != SIDEBAR and name not in ("network", "lesson")
        },
    }


def compare_networks():
    found, titles = [], []
    for hidden in NETWORKS:
        main = shown_window()
        network = main.document.project.built(hidden).network
        titles.append(f"{len(network.connections):,} connections, {len(network.neurons):,} neurons")
        found.append(stalls(main, network_actions(main, hidden)))
    print(f"| Window, longest stall | {' | '.join(titles)} |\n|---|{'---|' * len(titles)}")
    for name in found[0]:
        print(f"| {name} | {' | '.join(f'{1000 * each[name]:,.0f} ms' for each in found)} |")


def compare_tables(rows, columns):
    compare_sizes(rows, partial(write_table, columns=columns), api, command_line, window)


def compare_models(study, rows):
    def calls():
        with warnings.catch_warnings(action="ignore", category=neuropad.TableWarning):
            return {name: timed(call) for name, call in study.calls()}

    def actions():
        main = shown_window()
        return stalls(main, study.actions(main))

    compare_sizes(rows, study.write, calls, partial(command_line, study.command_lines()), actions)


def compare_sizes(rows, write, *measures):
    interfaces = dict(zip(INTERFACES, measures, strict=True))
    found = {title: [] for title in interfaces}
    for count in (rows, 10 * rows):
        write(count)
        for title, measure in interfaces.items():
            found[title].append(measure())
    for title, (small, large) in found.items():
        print(f"\n| {title} | {rows:,} rows | {10 * rows:,} rows | Growth |\n|---|---|---|---|")
        for name, seconds in small.items():
            times = " | ".join(f"{1000 * each:,.0f} ms" for each in (seconds, large[name]))
            print(f"| {name} | {times} | {large[name] / seconds:.1f} |", flush=True)


def main(wanted=ROWS, number=None):
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from support.live import x_display

    warm_up()
    sys.setswitchinterval(0.0001)  # as the application does
    with x_display() as display, tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(display, XDG_CONFIG_HOME=folder, XDG_STATE_HOME=folder)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        if wanted == "networks":
            compare_networks()
        elif study := STUDIES.get(wanted):
            compare_models(study, int(number or study.rows))
        else:
            compare_tables(int(wanted), int(number or COLUMNS))


if __name__ == "__main__":
    main(*sys.argv[1:])
