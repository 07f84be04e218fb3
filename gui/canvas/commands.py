"""The canvas's commands, as actions for the menu bar, the keys and the context menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from neuropad.engine.editing import arranging, operations
from neuropad.engine.network.neuron import Kind
from neuropad.engine.project.problems import connect_layers
from neuropad.engine.project.project import Project
from neuropad.gui.canvas.drops import PIECES, add_piece
from neuropad.gui.canvas.renaming import NameField
from neuropad.gui.canvas.state import CanvasState
from neuropad.gui.dialogs.build import build_network
from neuropad.gui.dialogs.prune import prune
from neuropad.gui.kit.choosers import add_choice
from neuropad.gui.kit.menu_keys import MenuKeys

Standard = QKeySequence.StandardKey
NEURONS = "application/x-neuropad-neurons"  # what `copying.copied` gives
QUICK_CLIP = 30_000  # bytes
ZOOM_STEP = 1.25
MOST_LISTED = 200


class Commands:
    def __init__(self, state: CanvasState) -> None:
        self.state, self.document = state, state.document
        self.actions: dict[str, QAction] = {}
        self._menu = QMenu(state.widget)
        MenuKeys(self._menu)
        add, chosen = self._action, self._on_selection
        self.edit = [
            chosen("Cu&t", self.cut, Standard.Cut),
            chosen("&Copy", self.copy, Standard.Copy),
            chosen("Dup&licate", self.duplicate, "Ctrl+D"),
            chosen("&Delete", self.delete, "Del", "Backspace", connections=True),
            chosen("Re&name", self.rename, "F2"),
            self._separator(),
            add(
                "Select &all", lambda: state.select(state.project.network.by_id), Standard.SelectAll
            ),
            chosen("Select la&yer", self.select_layer, "A"),
        ]
        self.network = [
            add(
                "&Build a network…",
                partial(build_network, self.document, state.widget),
                "Ctrl+B",
                everywhere=True,
            ),
            add("&Connect layers", self.connect_layers, "Ctrl+L", everywhere=True),
            add("&Prune weak connections…", partial(prune, self.document, state.widget)),
            self._separator(),
            *(
                add(f"Add {name}", partial(add_piece, state, name), p.key)
                for name, p in PIECES.items()
            ),
            chosen("&Grow layer", partial(self._resize_selected, 1), "+", "="),
            chosen("&Shrink layer", partial(self._resize_selected, -1), "-"),
            self._separator(),
            chosen("Free&ze or unfreeze", self.freeze, "Z", connections=True),
            chosen("T&ie or untie", self.tie, "K", connections=True),
            chosen("&Mute or unmute", self.mute, "M"),
            self._separator(),
            chosen("F&old or unfold", self.fold, "G"),
            chosen("Align in a col&umn", partial(self.align, 0), "V"),
            chosen("Align in a &row", partial(self.align, 1), "Shift+V"),
            add("&Tidy", self.tidy, "T"),
        ]
        self.view = [
            add("Zoom &in", partial(state.zoom, ZOOM_STEP), "Ctrl++", "Ctrl+="),
            add("Zoom o&ut", partial(state.zoom, 1 / ZOOM_STEP), "Ctrl+-"),
            add("Zoom to &fit", state.fit, "F", "Ctrl+0"),
            self._separator(),
            add("&Weight labels", state.widget.update, "W"),
            add("Gra&dients in place of weights", state.widget.update, "D"),
        ]
        self.labels, self.gradients = self.view[-2:]
        self.labels.setCheckable(True)
        self.gradients.setCheckable(True)
        self.offer_pieces()

    def offer_pieces(self) -> None:
        for name, piece in PIECES.items():
            self.actions[f"Add {name}"].setVisible(piece.suits(self.state.project))

    def copy(self) -> None:
        from neuropad.engine.editing import copying  # start-up can skip it

        data = QMimeData()
        data.setData(NEURONS, copying.copied(self.state.project, self.state.selected))
        QApplication.clipboard().setMimeData(data)

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self, data: QMimeData | None) -> bool:
        if data is None or not data.hasFormat(NEURONS):
            return False
        from neuropad.engine.editing import copying  # start-up can skip it

        clip = memoryview(data.data(NEURONS))  # type: ignore[arg-type]  # Qt's stubs lack this
        self.state.edit("Paste", partial(copying.pasted, clip=clip), slow=len(clip) > QUICK_CLIP)
        return True

    def duplicate(self) -> None:
        from neuropad.engine.editing import copying  # start-up can skip it

        self.state.edit("Duplicate", lambda p: copying.duplicated(p, self.state.selected))

    def delete(self) -> None:
        view = self.document.view
        self.state.edit("Delete", lambda p: operations.removed(p, view.neurons, view.connections))

    def rename(self) -> None:
        if len(self.state.selected) == 1:
            NameField(self.state, min(self.state.selected))
        else:
            self.document.refused.emit("Select just one neuron to rename it.")

    def select_layer(self) -> None:
        layers = (layer for layer in self.state.layers if not self.state.selected.isdisjoint(layer))
        self.state.select({each for layer in layers for each in layer})

    def connect_layers(self) -> None:
        def connected(project: Project) -> Project:
            result = connect_layers(project)
            return project if result.network == project.network else result

        before = self.state.project
        if self.state.edit("Connect layers", connected) and self.state.project is before:
            self.document.said.emit("There are no layers left to connect.")

    def resize(self, layer: list[int], by: int) -> None:
        """A layer that was selected whole stays so."""
        whole, before = self.state.selected.issuperset(layer), self.state.selected
        label = "Grow layer" if by > 0 else "Shrink layer"
        change: Callable[[Project, list[int]], Project]
        change = operations.grown if by > 0 else operations.shrunk
        neurons = [self.state.project.network[each] for each in layer]
        if all(neuron.cell and neuron.kind is Kind.HIDDEN for neuron in neurons):
            from neuropad.engine.editing import filtering  # start-up can skip it

            change = partial(filtering.resized, by=by)
        if self.state.edit(label, lambda project: change(project, layer)):
            present = self.state.project.network.by_id.keys()
            now = self.state.layer_of(min(present & set(layer)))
            self.state.select(now if whole else present & before or now[-1:] * bool(before))

    def freeze(self) -> None:
        network, view = self.state.project.network, self.document.view
        chosen = operations.parameters_of(network, view.neurons, view.connections)
        keys, on = network.parameters[chosen], not network.is_frozen[chosen].all()
        self.state.edit("Freeze" if on else "Unfreeze", lambda p: operations.frozen(p, keys, on))

    def tie(self) -> None:
        from neuropad.engine.editing import tying  # start-up can skip it

        ids, keys = self.state.selected, self.document.view.connections
        if tying.would_untie(self.state.project.network, ids, keys):
            self.state.edit("Untie", lambda project: tying.untied(project, ids, keys))
        else:
            self.state.edit("Tie", lambda project: tying.tied(project, ids, keys))

    def mute(self) -> None:
        ids = self.state.selected
        on = not all(self.state.project.network[each].muted for each in ids)
        self.state.edit("Mute" if on else "Unmute", lambda p: operations.changed(p, ids, muted=on))

    def fold(self) -> None:
        state, ids = self.state, self.state.selected
        nodes = state.diagram.nodes_of(ids)
        if all(node.is_fold or node.is_member for node in nodes):
            state.edit("Unfold", lambda p: arranging.unfolded(p, {n.id for n in nodes}))
            if any(node.is_member for node in nodes):
                state.select()
        elif state.edit("Fold", lambda project: arranging.folded(project, ids)):
            state.select({each for node in state.diagram.nodes_of(ids) for each in node.ids})
        if state.fitted:
            state.fit()

    def close(self, member: str) -> None:
        """An open member of an ensemble."""
        first = self.state.project.network.members[member][0]
        self.state.edit("Fold", lambda project: arranging.folded(project, [first.id]))
        if self.state.fitted:
            self.state.fit()

    def align(self, axis: int) -> None:
        self.state.edit("Align", lambda p: arranging.aligned(p, self.state.selected, axis))

    def tidy(self) -> None:
        self.state.edit("Tidy", arranging.tidied)
        self.state.fit()

    def offer_menu(self, pixel: QPointF) -> None:
        state, menu, view = self.state, self._menu, self.document.view
        menu.clear()
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        if view.neurons:
            self._add_choices(menu)
            names = (
                "Rename|Duplicate|Copy|Delete||Grow layer|Shrink layer|Select layer|Fold or unfold"
            )
            names += "|Align in a column|Align in a row" * (len(view.neurons) > 1)
            names += "||Freeze or unfreeze|Tie or untie|Mute or unmute"
        elif view.connections:
            names = "Delete|Freeze or unfreeze|Tie or untie||Prune weak connections…"
        else:
            at = state.camera.under(pixel)
            for name in (name for name, piece in PIECES.items() if piece.suits(state.project)):
                menu.addAction(f"Add {name}", partial(add_piece, state, name, (at.x(), at.y())))
            paste = menu.addAction("Paste", lambda: self.paste(QApplication.clipboard().mimeData()))
            data = QApplication.clipboard().mimeData()
            paste.setEnabled(data is not None and data.hasFormat(NEURONS))
            names = "|Connect layers|Build a network…|Prune weak connections…||Tidy|Zoom to fit"
            names += "|Weight labels|Gradients in place of weights"
        for name in names.split("|"):
            menu.addAction(self.actions[name]) if name else menu.addSeparator()
        menu.popup(state.widget.mapToGlobal(pixel.toPoint()))

    def _add_choices(self, menu: QMenu) -> None:
        """The selection's activations, and what one input or output can stand for."""
        state, project = self.state, self.state.project
        neurons = [project.network[each] for each in state.selected]
        working = {n.id: n.activation for n in neurons if n.kind is not Kind.INPUT}

        if len(activations := operations.activations_for(project, working)) > 1:
            submenu = menu.addMenu("Activation")
            for each in activations:
                change = partial(operations.changed, ids=working, activation=each)
                choose = partial(state.edit, submenu.title(), change)
                add_choice(submenu, each.label, set(working.values()) == {each}, choose)
        if len(neurons) == 1 and (features := operations.features_for(project, neurons[0].kind)):
            submenu = menu.addMenu("Predicts" if working else "Reads")
            for feature in features[:MOST_LISTED]:
                change = partial(operations.rebound, neuron_id=neurons[0].id, feature=feature)
                choose = partial(state.edit, submenu.title(), change)
                add_choice(submenu, feature.label, feature == neurons[0].feature, choose)

    def _resize_selected(self, by: int) -> None:
        state, last = self.state, max(self.state.selected)
        network, layer = state.project.network, state.layer_of(last)
        if state.diagram.node_of[last].is_member:
            self.document.said.emit("First open that network: double-click it, or press G.")
        else:
            self.resize([i for i in layer if network[i].member == network[last].member], by)

    def _on_selection(
        self, text: str, run: Callable[[], object], *keys: str | Standard, connections: bool = False
    ) -> QAction:
        """An action that needs a selection, and says so if there is none."""

        def guarded() -> None:
            view = self.document.view
            if view.neurons or (connections and view.connections):
                self.state.catch_up()
                run()
            else:
                wanted = "neurons or connections" if connections else "neurons"
                self.document.said.emit(f"First select {wanted} on the canvas.")

        return self._action(text, guarded, *keys)

    def _action(
        self, text: str, run: Callable[[], object], *keys: str | Standard, everywhere: bool = False
    ) -> QAction:
        """Its keys work only while the canvas has the focus, so they are free in any field."""
        action = QAction(text, self.state.widget)
        action.setObjectName(name := text.replace("&", ""))
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: run())
        if not everywhere:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.state.widget.addAction(action)
        self.actions[name] = action
        return action

    def _separator(self) -> QAction:
        action = QAction(self.state.widget)
        action.setSeparator(True)
        return action
