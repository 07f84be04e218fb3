"""Each layer's gradients, or the spread of its values, over the epochs. Runs stand side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import number
from neuropad.engine.base.progress import Report
from neuropad.engine.editing.attempts import restored
from neuropad.engine.evaluation.layer_flow import LayerFlow, layer_flow
from neuropad.engine.project.problems import problem
from neuropad.engine.project.project import Project
from neuropad.engine.surfaces.axes import Range
from neuropad.gui.kit.theme import Theme
from neuropad.gui.panels.loss.curves import THIS_RUN, epoch_limits, log_limits, uprights
from neuropad.gui.plotting.layers import Layer, Marks, Strokes, joined
from neuropad.gui.plotting.legend import Entry
from neuropad.gui.plotting.shading import named, ramp
from neuropad.gui.session.attempts import Overlay

INKS = ("#e0a100", "#d6457f", "#6366f1")  # from the first layer to the outputs
MOST_RUNS = 5
MOST_NAMED = 4  # layers in the legend; more get a ramp
FILLED = 0.88  # of the width that each run has
WIDEST = 1e12  # the ratio of the top of the axis to its foot

_flows: WeakKeyDictionary[Project, LayerFlow] = WeakKeyDictionary()  # asked for again and again


@dataclass(frozen=True, eq=False)
class FlowFigure:
    names: Sequence[str]  # of the runs
    flows: Sequence[LayerFlow]
    of_gradients: bool
    is_sample: bool

    @property
    def span(self) -> float:
        return epoch_limits(max(int(flow.epochs[-1]) for flow in self.flows))[1]

    @property
    def titles(self) -> tuple[str, str]:
        across = f"epochs 0 to {self.span:,.0f} of each run" if self.flows[1:] else "epoch"
        return across, "gradient size" if self.of_gradients else "spread of values"

    @property
    def limits(self) -> tuple[Range, Range]:
        sizes = np.concatenate([self._sizes(flow).ravel() for flow in self.flows])
        high = min(float(sizes.max()), WIDEST) or 1.0
        low = max(float(sizes[sizes > 0].min(initial=high)), high / WIDEST)
        across = (-0.5, len(self.flows) - 0.5) if self.flows[1:] else (-0.01 * self.span, self.span)
        return across, log_limits(low / (1 if sizes.all() else 10), high)

    def layers(self, colours: Theme) -> list[Layer]:
        """A size of 0 lies along the foot of the plot."""
        bottom, top = up = self.limits[1]
        layers: list[Layer] = []
        if self.flows[1:]:
            layers.append(Strokes(uprights(np.arange(1, len(self.flows)) - 0.5, up), colours.line))
        for run, flow in enumerate(self.flows):
            sizes = np.log10(np.maximum(self._sizes(flow), 10 ** (bottom + 0.02 * (top - bottom))))
            for ink, heights in zip(_inks(sizes.shape[1]), sizes.T, strict=True):
                places = np.column_stack([self._across(run, flow.epochs), heights])
                layers += [
                    Strokes(joined(places), ink, 1.5),
                    Marks(places[:1], (("dot", ink),), 3.0),
                ]
        return layers

    @property
    def legend(self) -> list[Entry]:
        counts = {flow.gradients.shape[1] for flow in self.flows}
        entries = [Entry("first layer", INKS, "ramp", "outputs")]
        if len(counts) == 1 and (count := counts.pop()) <= MOST_NAMED:
            entries = list(map(Entry, _layer_names(count), _inks(count)))
        note = Entry(f"on {self.flows[0].rows:,} rows", shape="text")
        return entries + [note] * self.is_sample

    def describe(self, x: float) -> str:
        run = int(np.clip(round(x), 0, len(self.flows) - 1))
        flow = self.flows[run]
        point = int(np.abs(self._across(run, flow.epochs) - x).argmin())
        sizes = self._sizes(flow)[point]
        title = f"{self.names[run]}, epoch" if self.flows[1:] else "Epoch"
        lines = [f"{n}: {number(s)}" for n, s in zip(_layer_names(len(sizes)), sizes, strict=True)]
        return "\n".join([f"{title} {flow.epochs[point]:,}", *lines])

    def _sizes(self, flow: LayerFlow) -> Floats:
        return flow.gradients if self.of_gradients else flow.spreads

    def _across(self, run: int, epochs: np.ndarray) -> Floats:
        places = run + FILLED * (epochs / self.span - 0.5) if self.flows[1:] else epochs
        return np.asarray(places, np.float64)


def flow_figure(
    project: Project, overlays: Sequence[Overlay], of_gradients: bool, report: Report
) -> FlowFigure | str:
    if found := problem(project):
        return found.message
    overlays = overlays[-MOST_RUNS:]
    names = [each.name for each in overlays]
    flows = [
        _flow_of(each.project, partial(restored, project, each.attempt), report)
        for each in overlays
    ]
    if not any(each.repeats(project) for each in overlays):
        names.append(THIS_RUN)
        flows.append(_flow_of(project, lambda: project, report))
    return FlowFigure(names, flows, of_gradients, flows[-1].rows < len(project.split.training))


def _flow_of(project: Project, with_table: Callable[[], Project], report: Report) -> LayerFlow:
    if project not in _flows:
        _flows[project] = layer_flow(with_table(), report)
    return _flows[project]


def _layer_names(count: int) -> list[str]:
    return [*(f"layer {place}" for place in range(1, count)), "outputs"]


def _inks(count: int) -> list[str]:
    return [named(each) for each in ramp(np.linspace(1, -1, count)[::-1], *INKS)]
