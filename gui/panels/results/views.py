"""The plots that take turns at the left of Results, and the row of names that chooses one."""

from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from neuropad.engine.evaluation.probability_checks import calibration_of, gains_of
from neuropad.engine.evaluation.verdict import Judgement
from neuropad.engine.explain.gallery import Gallery, gallery
from neuropad.engine.project.project import Project
from neuropad.engine.project.ranges import Bounds
from neuropad.engine.settings.glossary import define
from neuropad.gui.kit.theme import Theme
from neuropad.gui.kit.widgets import button, column, row
from neuropad.gui.panels.results.gallery import GalleryView
from neuropad.gui.panels.results.probability_plots import calibration_figure, gains_figure
from neuropad.gui.panels.results.score_plots import prediction_figure, roc_figure
from neuropad.gui.panels.results.time_plot import time_figure
from neuropad.gui.plotting.figure import Figure, FigurePlot

Figures = dict[str, Figure | Gallery]  # by name; the first is shown until the user picks another


def views(
    project: Project, judgement: Judgement, target: int, colours: Theme, bounds: Bounds | None
) -> Figures:
    """For pictures, the mistakes come first."""
    mistakes = gallery(project, judgement, target)
    found: Figures = {"Mistakes": mistakes} if mistakes else {}
    if mistakes and project.data.encoding.is_autoencoder:
        return found
    return found | _plots(project, judgement, target, colours, bounds)


def _plots(
    project: Project, judgement: Judgement, target: int, colours: Theme, bounds: Bounds | None
) -> dict[str, Figure]:
    in_time = {}
    if judgement.rule.kind == "time" and len(judgement.classes) <= 2:
        in_time["Over time"] = time_figure(project.data, judgement, target, colours, bounds)
    if not (calibration := calibration_of(project, judgement)):
        return in_time | {"Predictions": prediction_figure(judgement, target, colours, bounds)}
    found = {"ROC": roc_figure(judgement, colours)}
    if gains := gains_of(project, judgement):
        chart = {"Gains": gains_figure(gains, colours)}
        found = chart | found if project.predictor.costs else found | chart
    return found | {"Calibration": calibration_figure(calibration, colours)} | in_time


class Views(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot = FigurePlot("score plot")
        self.gallery = GalleryView()
        self.gallery.hide()
        self.buttons: dict[str, QPushButton] = {}
        self._figures: Figures = {}
        self._picked = ""
        self._names = row(None, spacing=2)
        self._names.setContentsMargins(2, 0, 0, 0)
        layout = column(self._names, self.plot, self.gallery, spacing=2)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def show_figures(self, figures: Figures) -> None:
        if list(figures) != list(self._figures):
            for place, name in enumerate(figures):
                self._names.insertWidget(place, self._button(name))
        self._figures = figures
        shown = self._picked if self._picked in figures else next(iter(figures))
        for name, each in self.buttons.items():
            each.setVisible(name in figures and len(figures) > 1)
            each.setChecked(name == shown)
        figure = figures[shown]
        self.plot.setVisible(isinstance(figure, Figure))
        self.gallery.setVisible(isinstance(figure, Gallery))
        if isinstance(figure, Gallery):
            self.gallery.show_gallery(figure)
        else:
            self.plot.show_figure(figure)

    def pick(self, name: str) -> None:
        self._picked = name
        self.show_figures(self._figures)

    def _button(self, name: str) -> QPushButton:
        if name not in self.buttons:
            made = self.buttons[name] = button(name, partial(self.pick, name), "flat", _tip(name))
            made.setObjectName(f"{name.lower()} view")
            made.setCheckable(True)
        return self.buttons[name]


def _tip(name: str) -> str:
    with suppress(KeyError):
        return define(name)
    return ""
