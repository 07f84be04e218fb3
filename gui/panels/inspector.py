"""The selection's numbers and switches: one neuron or connection, or many."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from neuropad.engine.base.abbreviation import Abbreviator
from neuropad.engine.base.arrays import Flags
from neuropad.engine.base.formatting import counted
from neuropad.engine.editing import filtering, operations, tying
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Key, Network
from neuropad.engine.network.keys import Keys
from neuropad.engine.network.layout import by_column
from neuropad.engine.network.mosaics import as_raster
from neuropad.engine.network.naming import connection_name, neuron_formula, tie_words
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.gui.controls.activation_curve import ActivationCurve
from neuropad.gui.controls.filter_fields import FilterFields
from neuropad.gui.controls.weight_slider import WeightSlider, shown_weight, units_switch
from neuropad.gui.docking.panel import Panel
from neuropad.gui.jobs.refresher import Same
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import (
    Choice,
    Line,
    button,
    column,
    label,
    row,
    scroller,
    take_any_width,
)
from neuropad.gui.session.document import Document

ROWS_AT_A_TIME = 10
SURROGATE = "A step has no slope, so this neuron trains with the sigmoid’s: a surrogate gradient."
SCALED = (
    "These weights multiply the scaled inputs. Tick Original units for the table’s own numbers."
)
Rows = list[tuple[str, Keys]]


class Chooser(Choice):
    def __init__(self, name: str) -> None:
        super().__init__(placeholderText="mixed")
        self.setObjectName(name)
        self.setAccessibleName(name.capitalize())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        take_any_width(self)
        self.setStyleSheet("QComboBox { padding-top: 1px; padding-bottom: 1px }")

    def offer(self, labels: Sequence[str], current: int) -> None:
        self.clear()
        self.addItems(labels)
        self.setCurrentIndex(current)
        self.setVisible(bool(labels))


class InspectorPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sliders: dict[str, WeightSlider] = {}
        self._shown: tuple[object, ...] = ()
        self._rows: Rows = []
        self._room = ROWS_AT_A_TIME
        self._neurons: list[Neuron] = []
        self._keys = Keys.of()
        self._activations: Sequence[Activation] = ()

        self.title = Line(look="heading")
        self.activation, self.feature = Chooser("activation"), Chooser("column")
        self.activation.activated.connect(self._set_activation)
        self.feature.activated.connect(self._rebind)
        self.feature.setPlaceholderText("choose a column")
        self.curve = ActivationCurve()
        self.formula, self.note = label(wrap=True), label(look="small", wrap=True)
        self.formula.setObjectName("formula")
        self.formula.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.frozen = _switch("Freeze", "freeze", "frozen", self._freeze)
        self.tied = _switch("Tie", "tie", "tie", self._tie)
        self.tie_note, self.filters = label(look="small", wrap=True), FilterFields(document)
        self.tie_note.setObjectName("tie note")
        self.muted = _switch("Mute", "mute", "muted", partial(self._change, "Mute", "muted"))
        self.biased = _switch("Bias", "has bias", "bias", partial(self._change, "Bias", "has_bias"))
        self.units = units_switch(document)
        self.more = button("Show more", self._show_more, "link")
        self._list = column(spacing=2)
        heading = row(self.title)
        heading.addWidget(self.activation, 1)
        heading.addWidget(self.curve)
        switches = row(self.frozen, self.tied, self.muted, self.biased, None, spacing=8)
        notes = (self.filters, self.formula, self.note, self.tie_note)
        parts = (*notes, self._list, self.more, self.feature, self.units)
        layout = column(heading, switches, *parts, None, spacing=2)
        layout.setContentsMargins(10, 2, 6, 4)
        self._layout, self.scroller = layout, scroller(layout)
        self.hint = label(
            "Click a neuron or a connection to see and set its numbers.", "muted", True
        )
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(12)
        self.setLayout(column(self.hint, self.scroller))

    def restyle(self, colours: theme.Theme) -> None:
        self.curve.setFixedSize(colours.px(58), colours.px(30))
        self.formula.setStyleSheet(f"font-size: {colours.px(11)}px; font-weight: 600")
        self._shown = ()
        self._list_rows([])

    def refresh(self, project: Project) -> None:
        view = self.document.view
        selection = (view.neurons, view.connections)
        self.hint.setVisible(not any(selection))
        self.scroller.setVisible(any(selection))
        if not any(selection):
            self._shown = ()
            self._list_rows([])
            return
        # By identity, because comparing big networks at every frame would be slow.
        shown = (selection, Same(project.network), Same(project.data))
        if shown != self._shown:
            if shown[:1] != self._shown[:1]:
                self._room = ROWS_AT_A_TIME
                self.scroller.verticalScrollBar().setValue(0)
            self._shown = shown
            self._show_selection(project)
        self.units.setChecked(view.original_units)
        self._show_formula(project)
        for slider in self.sliders.values():
            slider.refresh()

    def _show_selection(self, project: Project) -> None:
        network, view = project.network, self.document.view
        self.formula.setMinimumHeight(0)
        self._neurons = neurons = [network[each] for each in sorted(view.neurons)]
        chosen = operations.parameters_of(network, view.neurons, view.connections)
        self._keys = network.parameters[chosen]
        self.title.setText(_title(network, neurons, view.connections))
        self.title.setToolTip(rich(self.title.text()))
        working = [neuron for neuron in neurons if neuron.kind is not Kind.INPUT]
        _tick(self.frozen, network.is_frozen[chosen])
        self._show_ties(network, chosen)
        self.filters.show_layer(filtering.layer_holding(project, view.neurons))
        _tick(self.muted, [neuron.muted for neuron in neurons])
        _tick(self.biased, [neuron.has_bias for neuron in working])

        self._activations = operations.activations_for(project, view.neurons)
        used = {neuron.activation for neuron in working}
        only = next(iter(used)) if len(used) == 1 else None
        current = self._activations.index(only) if only in self._activations else -1
        self.activation.offer([each.label for each in self._activations], current)
        self.setFocusProxy(self.activation if self._activations else self.frozen)
        self.activation.setToolTip(rich(define(only or "activation")))
        self.curve.setVisible(only is not None)
        if only:
            self.curve.show_curve(only)
        self.note.setText(SURROGATE)
        self.note.setVisible(not all(each.facts.has_slope for each in used))

        features = operations.features_for(project, neurons[0].kind) if len(neurons) == 1 else ()
        bound = features.index(neurons[0].feature) if features and neurons[0].feature else -1
        verb = "Predicts" if working else "Reads"
        self.feature.offer([f"{verb} {feature.label}" for feature in features], bound)
        self._layout.removeWidget(self.feature)
        self._layout.insertWidget(8 if working else 1, self.feature)
        self.units.setVisible(bool(project.scaling.by_neuron))
        self._show_rows()

    def _show_ties(self, network: Network, chosen: Flags) -> None:
        """The switch is there where it could tie something or loosen it."""
        view, tied = self.document.view, np.flatnonzero(chosen & network.is_tied)
        is_whole = tying.would_untie(network, view.neurons, view.connections)
        can_tie = tying.can_tie(network, view.neurons, view.connections)
        _tick(self.tied, [is_whole] * (is_whole or can_tie))
        leaders = np.flatnonzero(np.bincount(network.leaders[tied]))
        words = tie_words(network, tied[0]) if len(leaders) == 1 else ""
        if len(leaders) > 1 and len(view.neurons) < 2:
            words = f"{len(tied):,} of these are tied. Setting one sets its whole tie."
        self.tie_note.setText(words)
        self.tie_note.setVisible(bool(words))

    def _show_rows(self) -> None:
        rows = _rows(self.document.project.network, self._neurons, self._keys, self._room + 1)
        self.more.setVisible(len(rows) > self._room)
        self._list_rows(rows[: self._room])

    def _list_rows(self, rows: Rows) -> None:
        if rows == self._rows:
            return
        for slider in self.sliders.values():
            if line := slider.parentWidget():
                line.hide()
                line.deleteLater()
        self._rows, self.sliders = rows, {}
        before: QWidget = self.biased
        metrics, px = self.fontMetrics(), theme.current().px
        widest = max((metrics.horizontalAdvance(text) for text, _ in rows), default=0)
        width = min(widest, max(self.width() - px(176), px(56)))
        spared = "from " if widest > width else ""
        among = Abbreviator(text.removeprefix(spared) for text, _ in rows)
        for text, keys in rows:
            short = among.fitted(
                text.removeprefix(spared),
                lambda words: metrics.horizontalAdvance(words) <= width + 2,
            )
            name = label(short, "muted")
            name.setFixedWidth(width + 4)
            name.setToolTip(rich(f"{text}\n{define('bias' if keys[0][0] == BIAS else 'weight')}"))
            slider, line = WeightSlider(self.document, keys, text), QWidget()
            slider.setObjectName(f"inspector {text}")
            line.setLayout(row(name, slider, spacing=2))
            self._list.addWidget(line)
            self.sliders[text if text not in self.sliders else f"{text} {keys[0]}"] = slider
            QWidget.setTabOrder(before, before := slider.field)

    def _show_formula(self, project: Project) -> None:
        neurons, network = self._neurons, project.network
        wanted = len(neurons) == 1 and neurons[0].kind is not Kind.INPUT
        self.formula.setVisible(wanted)
        if wanted:
            weight = partial(shown_weight, self.document)
            text = neuron_formula(network, neurons[0], weight, project.data.encoding)
            scales = {} if self.document.view.original_units else project.scaling.by_neuron
            scaled = any(source in scales for source in network.sources[neurons[0].id])
            self.formula.setText(text + ", scaled" * scaled)
            self.formula.setToolTip(rich(SCALED) if scaled else "")
            # It only grows, or the sliders would hop as the numbers change their length.
            self.formula.setMinimumHeight(self.formula.heightForWidth(self.width() - 26))

    def _show_more(self) -> None:
        self._room += 2 * ROWS_AT_A_TIME
        self._show_rows()

    def _set_activation(self, place: int) -> None:
        ids = [neuron.id for neuron in self._neurons if neuron.kind is not Kind.INPUT]
        chosen = self._activations[place]
        self.document.edit("Activation", lambda p: operations.changed(p, ids, activation=chosen))

    def _rebind(self, place: int) -> None:
        neuron = self._neurons[0]
        feature = operations.features_for(self.document.project, neuron.kind)[place]
        self.document.edit("Change column", lambda p: operations.rebound(p, neuron.id, feature))

    def _freeze(self, on: bool) -> None:
        self.document.edit(
            "Freeze" if on else "Unfreeze", lambda p: operations.frozen(p, self._keys, on)
        )

    def _tie(self, on: bool) -> None:
        view, change = self.document.view, tying.tied if on else tying.untied
        self.document.edit(
            "Tie" if on else "Untie", lambda p: change(p, view.neurons, view.connections)
        )

    def _change(self, step: str, field: str, on: bool) -> None:
        ids = self.document.view.neurons
        self.document.edit(step, lambda project: operations.changed(project, ids, **{field: on}))


def _title(network: Network, neurons: Sequence[Neuron], keys: Collection[Key]) -> str:
    if neurons and not keys and tuple(neurons) == network.members.get(neurons[0].member):
        return neurons[0].member
    if not keys and (raster := as_raster(tuple(neurons))):
        return raster.label
    if len(neurons) > 1 and not keys and len(by_column(neurons)) == 1 and neurons[0].feature:
        return neurons[0].feature.column
    if len(neurons) + len(keys) > 1:
        parts = ((neurons, "neuron"), (keys, "connection"))
        return ", ".join(counted(len(things), noun) for things, noun in parts if things)
    return neurons[0].label if neurons else connection_name(network, min(keys))


def _short(neuron: Neuron) -> str:
    """A category goes by its own name, for the row has no room for its column's too."""
    return neuron.name or (neuron.feature and neuron.feature.detail) or neuron.label


def _rows(network: Network, neurons: Sequence[Neuron], keys: Keys, most: int) -> Rows:
    """A slider's name and what it sets. Several things get one for them all, then one each."""
    if network.ties and len(neurons) > 1:  # one slider for each tie
        leaders = network.leaders[network.parameters.places(keys)]
        keys = keys[np.sort(np.unique(leaders, return_index=True)[1])]
    count = bisect_left(keys, True, key=lambda key: key[0] == BIAS)  # the biases come last
    weights, biases = keys[:count], keys[count:]
    if len(keys) == 1 and not neurons:
        return [("weight", keys)]
    only = neurons[0].id if len(neurons) == 1 else None

    def name(key: Key) -> str:
        if key[0] == BIAS:
            return "bias" if key[1] == only else f"bias of {_short(network[key[1]])}"
        if only in key:
            return (
                f"to {_short(network[key[1]])}"
                if key[0] == only
                else f"from {network[key[0]].label}"
            )
        return " → ".join(_short(network[end]) for end in key)

    together = [] if only else [("all weights", weights), ("all biases", biases)]
    # The bias comes last, as in the formula, unless that would put it out of sight.
    each = [*weights, *biases] if len(keys) <= 3 else [*biases[:most], *weights[:most]]
    alone = [(name(key), Keys.of([key])) for key in each[:most]]
    return [pair for pair in together if len(pair[1]) > 1] + alone


def _switch(text: str, name: str, term: str, clicked: Callable[[bool], object]) -> QCheckBox:
    box = QCheckBox(text)
    box.setObjectName(name)
    box.setToolTip(rich(define(term)))
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.clicked.connect(lambda: clicked(box.checkState() != Qt.CheckState.Unchecked))
    return box


def _tick(box: QCheckBox, states: Sequence[bool] | Flags) -> None:
    """Half ticked where the selection disagrees, and hidden where it does not apply."""
    ticked = np.count_nonzero(states)
    box.setVisible(len(states) > 0)
    box.setTristate(False)
    if 0 < ticked < len(states):
        box.setCheckState(Qt.CheckState.PartiallyChecked)
    else:
        box.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
