"""Training by hand: a slider for every weight, the error, and a few steps of gradient descent."""

from functools import partial
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.formatting import counted, number, percent
from neuropad.engine.base.progress import Report
from neuropad.engine.base.sampling import sampled
from neuropad.engine.editing import operations
from neuropad.engine.evaluation.labelled_rows import LabelledRows
from neuropad.engine.evaluation.metrics import NumberScores
from neuropad.engine.evaluation.present_loss import MOST_ROWS, loss_text
from neuropad.engine.network.graph import BIAS, Key, Network
from neuropad.engine.network.naming import connection_name
from neuropad.engine.project.manual_steps import descended, plain_descent
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.gui.controls.weight_slider import WeightSlider, units_switch
from neuropad.gui.docking.panel import Panel
from neuropad.gui.jobs.background import Latest, run_with_progress
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import Line, button, column, label, row, scroller, take_any_width
from neuropad.gui.session.document import Document

STEPS = (1, 10, 100)
AT_ONCE = 40  # sliders; making more would keep the window waiting
IN_SIGHT = 9  # sliders, which is all of a network for XOR
FRAME_HEIGHT, LINE_HEIGHT = 90, 24


class ByHandPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sliders: dict[Key, WeightSlider] = {}
        self._network: Network | None = None
        self._first = 0
        self._scored: Project | None = None
        self._worker = Latest(self, self._show_error, self._fail)

        self.error = Line(look="heading")
        self.error.setObjectName("error")
        take_any_width(self.error)
        self.units = units_switch(document)
        self.steps = {count: button(str(count), partial(self.descend, count)) for count in STEPS}
        for count, each in self.steps.items():
            each.setObjectName(counted(count, "step"))
            each.setAccessibleName(f"Take {counted(count, 'step')} of gradient descent")
            each.setStyleSheet("padding: 2px 6px")
        self.steps[1].setText("1 step")
        self._list = scroller()
        foot = row(*self.steps.values(), None, self.units, spacing=4)
        layout = column(self.error, self._list, foot, spacing=3)
        layout.setContentsMargins(8, 2, 6, 3)
        self.setLayout(layout)

    def restyle(self, colours: theme.Theme) -> None:
        self._network = None

    def refresh(self, project: Project) -> None:
        if project.network is not self._network:
            self._lay_out(project.network)
        for slider in self.sliders.values():
            slider.refresh()
        self.units.setChecked(self.document.view.original_units)
        self.units.setVisible(bool(project.scaling.by_neuron))
        if project is self._scored:
            return
        self._scored, found = project, problem(project)
        rate = "" if found else number(plain_descent(project).rate or 0)
        for count, each in self.steps.items():
            words = f"Take {counted(count, 'step')} of gradient descent from here, at rate {rate}."
            each.setEnabled(not found)
            each.setToolTip(
                rich(found.message if found else f"{words}\n{define('gradient descent')}")
            )
        if found:
            self._worker.cancel()
            self._show_error((found.message, found.message))
        else:
            self._worker.request(partial(_error, project))

    def descend(self, steps: int) -> None:
        self.document.pause()
        name, job = counted(steps, "step"), partial(descended, self.document.project, steps)
        if new := run_with_progress(self, f"Taking {name}", job, kernels=True):
            self.document.edit(f"Take {name}", lambda _: new, play=True)
            if new.run.divergence:
                self.document.refused.emit(new.run.divergence)

    def _show_error(self, words: tuple[str, str]) -> None:
        self.error.setText(words[0])
        self.error.setToolTip(rich(words[1]))

    def _fail(self, error: NeuropadError) -> None:
        self._show_error((str(error), str(error)))

    def _turn_to(self, first: int) -> None:
        self._first = first
        self._lay_out(self.document.project.network)
        self._list.verticalScrollBar().setValue(0)

    def _lay_out(self, network: Network) -> None:
        self._network, self.sliders = network, {}
        neurons = [neuron for layer in network.layers[1:] for neuron in layer]
        keys = ((source, n.id) for n in neurons for source in (*network.sources[n.id], BIAS))
        total = sum(len(network.sources[neuron.id]) + 1 for neuron in neurons)
        self._first = first = self._first if self._first < total else 0
        holder = QWidget()
        grid = QGridLayout(holder)
        grid.setContentsMargins(0, 2, 4, 2)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(1, 1)
        for line, key in enumerate(islice(keys, first, first + AT_ONCE)):
            source, target = "bias" if key[0] == BIAS else network[key[0]].label, network[key[1]]
            full = connection_name(network, key)
            if key in network.index:
                name = Line(full if len(neurons) > 1 else source, "muted")
                name.setMaximumWidth(theme.current().px(110))
                name.setToolTip(rich(f"{full}\n{define('bias' if key[0] == BIAS else 'weight')}"))
                self.sliders[key] = slider = WeightSlider(self.document, [key], full)
                slider.setObjectName(f"{source} > {target.label}")
                grid.addWidget(name, line, 0)
                grid.addWidget(slider, line, 1)
            else:
                words = "+ Add a bias" + f" to {target.label}" * (len(neurons) > 1)
                add = button(words, partial(self._add_bias, target.id), "link", define("bias"))
                add.setObjectName("add a bias")
                grid.addWidget(add, line, 0, 1, 2, Qt.AlignmentFlag.AlignLeft)
        if total > AT_ONCE:
            last = min(first + AT_ONCE, total)
            earlier = button("Earlier", partial(self._turn_to, max(first - AT_ONCE, 0)), "link")
            earlier.setEnabled(first > 0)
            later = button("Later", partial(self._turn_to, last), "link")
            later.setEnabled(last < total)
            count = label(f"{first + 1:,} to {last:,} of {total:,}", "muted")
            grid.addLayout(row(earlier, None, count, None, later), AT_ONCE, 0, 1, 2)
        grid.setRowStretch(grid.rowCount(), 1)
        if old := self._list.takeWidget():
            old.deleteLater()  # later, because one of its buttons may have asked for this
        self._list.setWidget(holder)
        self.want_height(FRAME_HEIGHT + LINE_HEIGHT * min(grid.rowCount() - 1, IN_SIGHT))

    def _add_bias(self, neuron: int) -> None:
        self.document.edit("Add a bias", lambda p: operations.changed(p, [neuron], has_bias=True))


def _error(project: Project, report: Report) -> tuple[str, str]:
    """How wrong the network is on the training rows, in short and at length."""
    rows = sampled(project.split.training, MOST_ROWS)
    scores = LabelledRows(project.data, rows).scores(project.predictor)
    where = f"On {counted(len(rows), 'training row')}."
    if not isinstance(scores, NumberScores):
        misses = 1 - scores.probabilities[range(len(rows)), scores.actual]
        miss = misses @ scores.weights / scores.weights.sum()
        return (
            f"{percent(scores.accuracy)} right · average miss {number(miss, 2)}",
            f"{where} {define('accuracy')}\nA row’s miss is how far the probability of its "
            "own class falls short of 1.",
        )
    return (
        f"Error {loss_text(scores.mse)} · typical miss {number(scores.mse**0.5)}",
        f"{where} The error is the mean squared error. {define('mean squared error')}\n"
        "The typical miss is its square root, in the target’s own units.",
    )
