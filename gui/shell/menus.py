"""The menu bar, with every shortcut that is not the canvas's own."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from neuropad.engine.project.builtin import EXAMPLES, example
from neuropad.engine.project.project import Project
from neuropad.gui.dialogs import commands
from neuropad.gui.kit import theme
from neuropad.gui.kit.menu_keys import MenuKeys
from neuropad.gui.kit.text import caption, rich
from neuropad.gui.kit.widgets import finish_typing
from neuropad.gui.shell.files import recent_files
from neuropad.gui.shell.header import randomise, rewind

if TYPE_CHECKING:
    from neuropad.gui.shell.window import Window

Standard = QKeySequence.StandardKey


def fill_menus(window: "Window") -> None:
    fillers = {
        "&File": _file,
        "&Edit": _edit,
        "&Network": _network,
        "&Train": _train,
        "&View": _view,
        "&Learn": _learn,
        "&Help": _help,
    }
    for title, fill in fillers.items():
        menu = QMenu(title, window, toolTipsVisible=True)
        window.menuBar().addMenu(menu)
        fill(menu, window)
    MenuKeys(window.menuBar(), *window.findChildren(QMenu))


def _add(menu: QMenu, text: str, chosen: Callable[[], object], *keys: str | Standard) -> QAction:
    action = menu.addAction(text)
    action.triggered.connect(finish_typing)
    action.triggered.connect(lambda: chosen())
    sequences = [
        sequence
        for key in keys
        for sequence in (
            [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
        )
    ]
    # Some platforms already list a key that is added for the others, and twice is ambiguous.
    action.setShortcuts(list({each.toString(): each for each in sequences}.values()))
    return action


def _file(menu: QMenu, window: "Window") -> None:
    files, document, workspace = window.files, window.document, window.workspace
    _add(menu, "&New empty canvas", lambda: files.start(Project()), Standard.New)
    _add(menu, "New &window", window.another, "Ctrl+Shift+N")
    examples = menu.addMenu("E&xamples")
    for name, each in EXAMPLES.items():
        _add(examples, caption(each.title), partial(lambda n: files.start(example(n)), name))
    menu.addSeparator()
    _add(menu, "&Open…", files.choose, Standard.Open)
    _add(menu, "Open my &table…", files.choose_table, "Ctrl+Shift+O")
    _add(
        menu, "Reloa&d the table", partial(commands.reload_table, document, window), "Ctrl+Shift+L"
    )
    _add(menu, "T&ype a table…", partial(commands.type_table, document, window))
    recent = menu.addMenu("Open &recent")

    def list_recent() -> None:
        recent.clear()
        for path in recent_files():
            _add(recent, caption(f"{path.name}  ({path.parent})"), partial(files.open, path))
        if recent.isEmpty():
            recent.addAction("Nothing opened yet").setEnabled(False)

    recent.aboutToShow.connect(list_recent)
    menu.addSeparator()
    _add(menu, "&Save", files.save, Standard.Save)
    _add(menu, "Save &as…", files.save_as, "Ctrl+Shift+S")
    _add(menu, "&Export…", partial(commands.export_model, document, workspace), "Ctrl+E")
    _add(menu, "S&core a file…", partial(commands.score_file, document, window))
    _add(menu, "Chec&k on new rows…", partial(commands.check_file, document, window))
    _add(menu, "&Load weights…", partial(commands.load_weights, document, window))
    menu.addSeparator()
    _add(menu, "Close window", window.close, Standard.Close)
    _add(menu, "&Quit", QApplication.closeAllWindows, Standard.Quit, "Ctrl+Q")


def _edit(menu: QMenu, window: "Window") -> None:
    document = window.document
    undo = _add(menu, "&Undo", document.undo, Standard.Undo)
    redo = _add(menu, "&Redo", document.redo, Standard.Redo, "Ctrl+Shift+Z", "Ctrl+Y")

    def name_steps() -> None:
        for action, verb, steps in (
            (undo, "&Undo", document.undo_stack.done),
            (redo, "&Redo", document.undo_stack.undone),
        ):
            label = "Train" if document.training and action is undo else steps and steps[-1].label
            action.setText(f"{verb}: {caption(str(label))}" if label else f"{verb}: nothing yet")

    menu.aboutToShow.connect(name_steps)
    menu.addSeparator()
    _add(menu, "&Paste", window.paste, Standard.Paste)
    menu.addActions(window.canvas.edit_actions)
    menu.addSeparator()
    _add(
        menu,
        "Copy as picture",
        partial(commands.copy_picture, document, window.workspace),
        "Ctrl+Shift+C",
    )


def _network(menu: QMenu, window: "Window") -> None:
    document = window.document
    _add(
        menu,
        "&Find a good network…",
        partial(commands.find_network, document, window),
        "Ctrl+Shift+F",
    )
    _add(menu, "Simplif&y…", partial(commands.simplify, document, window))
    menu.addActions(window.canvas.network_actions)
    menu.addSeparator()
    _add(
        menu,
        "Add a &derived input…",
        partial(commands.add_derived_input, document, window),
    )
    coder = _add(menu, "&Use the inputs as targets", partial(commands.make_autoencoder, document))
    coder.setToolTip(rich("Make an autoencoder, which must rebuild each row from a few numbers"))


def _train(menu: QMenu, window: "Window") -> None:
    document, pace = window.document, window.header.pace
    _add(menu, "&Train or pause", document.toggle, "Space").setAutoRepeat(False)
    _add(menu, "&Step", partial(document.train, 1), "Ctrl+.")
    _add(menu, "&Rewind", partial(rewind, document), "Ctrl+R")
    _add(menu, "Ra&ndomise", partial(randomise, document), "Ctrl+Shift+R")
    menu.addSeparator()
    _add(menu, "&Attempts", partial(window.workspace.reveal, "attempts"))
    comparisons = menu.addMenu("&Compare")
    comparisons.setToolTipsVisible(True)
    for what in ("methods", "learning rates", "activations"):
        action = _add(comparisons, f"&{what.capitalize()}", partial(_compare, window, what))
        action.setToolTip(
            rich(f"Train this network from its start with several {what}, and overlay the runs")
        )
    menu.addSeparator()
    _add(menu, "&Faster", lambda: pace.setValue(pace.value() + 1), "Ctrl+]")
    _add(menu, "S&lower", lambda: pace.setValue(pace.value() - 1), "Ctrl+[")


def _compare(window: "Window", what: str) -> None:
    from neuropad.gui.dialogs.compare import compare_runs  # start-up can skip it

    compare_runs(window.document, window.workspace, what)


def _view(menu: QMenu, window: "Window") -> None:
    document, workspace = window.document, window.workspace
    menu.addActions(window.canvas.view_actions)
    units = _add(
        menu,
        "Weights in &original units",
        lambda: document.look(original_units=not document.view.original_units),
    )
    units.setCheckable(True)
    menu.aboutToShow.connect(lambda: units.setChecked(document.view.original_units))
    menu.addSeparator()

    panels = menu.addMenu("&Panels")

    def toggle(name: str) -> None:
        if workspace.has_tab(name):
            workspace.offer(workspace.offered - {name})
        else:
            workspace.reveal(name)

    def list_panels() -> None:
        panels.clear()
        for name, place in workspace.places.items():
            action = _add(panels, place.title, partial(toggle, name))
            action.setCheckable(True)
            action.setChecked(workspace.has_tab(name))

    panels.aboutToShow.connect(list_panels)
    go = menu.addMenu("&Go to")
    for number, name in enumerate(("network", "table", "results", "explain", "inspector"), 1):
        _add(go, workspace.places[name].title, partial(_focus, window, name), f"Ctrl+{number}")
    _add(menu, "&Reset layout", workspace.reset)
    menu.addSeparator()

    themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
    for name in ("system", "light", "dark"):
        action = _add(themes, name.title(), partial(_choose_theme, name))
        action.setCheckable(True)
        action.setChecked(theme.preferences().value("theme", "system") == name)
        group.addAction(action)
    present = _add(menu, "Pre&sentation mode", lambda: theme.apply(not theme.is_presenting()), "F5")
    present.setCheckable(True)
    menu.aboutToShow.connect(lambda: present.setChecked(theme.is_presenting()))


def _focus(window: "Window", name: str) -> None:
    window.workspace.reveal(name).setFocus(Qt.FocusReason.ShortcutFocusReason)


def _choose_theme(name: str) -> None:
    theme.preferences().setValue("theme", name)
    theme.apply(theme.is_presenting())


def _learn(menu: QMenu, window: "Window") -> None:
    _add(menu, "&Lessons", partial(window.workspace.reveal, "lesson"))
    _add(menu, "&Step through a row", partial(_focus, window, "step through"), "Ctrl+T")
    _add(menu, "Train by &hand", partial(_focus, window, "by hand"))
    _add(menu, "&Glossary", partial(commands.show_glossary, window))
    menu.addSeparator()
    _add(menu, "Hand &out homework…", partial(_hand_out, window))
    _add(menu, "&Mark homework…", partial(_mark, window))


def _hand_out(window: "Window") -> None:
    from neuropad.gui.dialogs.homework import hand_out  # start-up can skip it

    hand_out(window)


def _mark(window: "Window") -> None:
    from neuropad.gui.dialogs.homework import mark_homework

    mark_homework(window)


def _help(menu: QMenu, window: "Window") -> None:
    _add(menu, "&Keyboard and mouse", partial(_show_shortcuts, window), "F1")
    _add(menu, "&About Neuropad", partial(_show_about, window))


def _show_shortcuts(window: "Window") -> None:
    from neuropad.gui.shell.help import show_shortcuts  # start-up can skip it

    show_shortcuts(window)


def _show_about(window: "Window") -> None:
    from neuropad.gui.shell.help import show_about

    show_about(window)
