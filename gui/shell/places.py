"""Every panel and its place. Each is imported when it is first shown, so that start-up is quick."""

from collections.abc import Callable
from functools import partial

from neuropad.gui.canvas.palette import Palette
from neuropad.gui.canvas.panel import CanvasPanel
from neuropad.gui.docking.panel import Panel
from neuropad.gui.docking.tab_group import Place
from neuropad.gui.docking.workspace import SIDEBAR
from neuropad.gui.panels.data import DataPanel
from neuropad.gui.session.document import Document


def places(
    document: Document,
    canvas: CanvasPanel,
    choose_table: Callable[[], None],
    lessons: Callable[[], Panel],
) -> list[Place]:
    def place(title: str, group: str, make: Callable[[Document], Panel]) -> Place:
        return Place(title.lower(), title, group, partial(make, document))

    return [
        Place("palette", "Palette", SIDEBAR, partial(Palette, document, canvas)),
        Place("data", "Data", SIDEBAR, partial(DataPanel, document, choose_table)),
        place("Training", SIDEBAR, _training),
        Place("network", "Network", "centre", lambda: canvas),
        place("Table", "centre", _table),
        place("Results", "centre", _results),
        place("Explain", "centre", _explain),
        place("Loss", "below", _loss),
        place("Step through", "below", _step_through),
        place("Inspector", "beside", _inspector),
        place("By hand", "beside", _by_hand),
        Place("attempts", "Attempts", "beside", partial(_attempts, document), usual=False),
        Place("surface", "Surface 2D", "upper", partial(_surface, document)),
        place("What if", "upper", _what_if),
        place("Surface 3D", "lower", _surface_3d),
        place("Landscape", "lower", _landscape),
        Place("lesson", "Lessons", "lesson", lessons, usual=False),
    ]


def _training(document: Document) -> Panel:
    from neuropad.gui.panels.training import TrainingPanel

    return TrainingPanel(document)


def _table(document: Document) -> Panel:
    from neuropad.gui.panels.table.panel import TablePanel

    return TablePanel(document)


def _results(document: Document) -> Panel:
    from neuropad.gui.panels.results.results_panel import ResultsPanel

    return ResultsPanel(document)


def _explain(document: Document) -> Panel:
    from neuropad.gui.panels.results.explain_panel import ExplainPanel

    return ExplainPanel(document)


def _loss(document: Document) -> Panel:
    from neuropad.gui.panels.loss.panel import LossPanel

    return LossPanel(document)


def _step_through(document: Document) -> Panel:
    from neuropad.gui.panels.step_through.panel import StepThroughPanel

    return StepThroughPanel(document)


def _inspector(document: Document) -> Panel:
    from neuropad.gui.panels.inspector import InspectorPanel

    return InspectorPanel(document)


def _by_hand(document: Document) -> Panel:
    from neuropad.gui.panels.by_hand import ByHandPanel

    return ByHandPanel(document)


def _attempts(document: Document) -> Panel:
    from neuropad.gui.panels.attempts import AttemptsPanel

    return AttemptsPanel(document)


def _what_if(document: Document) -> Panel:
    from neuropad.gui.panels.what_if import WhatIfPanel

    return WhatIfPanel(document)


def _surface_3d(document: Document) -> Panel:
    from neuropad.gui.panels.surfaces.panel_3d import Surface3DPanel

    return Surface3DPanel(document)


def _landscape(document: Document) -> Panel:
    from neuropad.gui.panels.landscape import LandscapePanel

    return LandscapePanel(document)


def _surface(document: Document) -> Panel:
    from neuropad.gui.panels.surfaces.panel_2d import SurfacePanel

    return SurfacePanel(document)
