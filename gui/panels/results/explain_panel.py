"""Why the network answers as it does: which columns it relies on, and what each does."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QButtonGroup

from neuropad.engine.base.formatting import decimal, number
from neuropad.engine.base.progress import Report
from neuropad.engine.data.image import Image
from neuropad.engine.explain.drivers import direction_of
from neuropad.engine.explain.importance import (
    effect,
    patch_side,
    path_products,
    permutation_importance,
)
from neuropad.engine.project.contributions import class_of_interest
from neuropad.engine.project.project import Project
from neuropad.engine.settings.glossary import define
from neuropad.gui.controls.figure_table import FigureTable, bars
from neuropad.gui.controls.picture_view import PictureView
from neuropad.gui.jobs.refresher import Refresher
from neuropad.gui.kit import theme
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import button, column, label, row
from neuropad.gui.panels.results.effect_plot import effect_figure
from neuropad.gui.panels.results.trained_panel import TrainedPanel
from neuropad.gui.plotting.figure import Figure, FigurePlot
from neuropad.gui.plotting.pictures import signed_image
from neuropad.gui.session.document import Document

MOST_LISTED = 200
ABOUT = "The answer as this column is changed in real rows, while the others stay as they are."


@dataclass(frozen=True)
class Ranked:
    name: str
    value: float
    text: str
    column: str  # whose effect curve goes with it


class ExplainPanel(TrainedPanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "which columns it relies on, and how", self._show_ranking, 1)
        self.ranking: list[Ranked] = []
        self._picked: Ranked | None = None
        self._tracer = Refresher(self, self._show_effect, 4, self.say)

        self.importance = button("Importance", None, "flat", define("importance"))
        self.paths = button("Path weights", None, "flat", define("path weights"))
        measures = QButtonGroup(self)
        for each in (self.importance, self.paths):
            each.setObjectName(each.text().lower())
            each.setCheckable(True)
            measures.addButton(each)
        self.importance.setChecked(True)
        self.paths.toggled.connect(self.invalidate)
        self.tools.setLayout(row(self.answers.button, self.importance, self.paths, spacing=0))

        self.table = FigureTable("column ranking", (4, 3))
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # a category ends the name
        self.table.setSelectionMode(FigureTable.SelectionMode.SingleSelection)
        self.table.currentCellChanged.connect(self._pick)
        self.words = label(look="small", wrap=True)
        self.plot = FigurePlot("effect curve")
        self.direction = label(look="small", wrap=True)
        self.plot.setAccessibleDescription(ABOUT)
        self.direction.setToolTip(rich(ABOUT))
        self.picture = PictureView("importance picture")  # for pixels, in place of one's curve
        self.picture.hide()
        left, right = column(self.table, self.words), column(self.plot, self.direction)
        right.insertWidget(1, self.picture, 1)
        layout = row(left, right, spacing=12, margin=6)
        for place, side in enumerate((left, right)):
            side.setStretch(0, 1)
            layout.setStretch(place, 5 + place)
        self.body.setLayout(layout)

    def restyle(self, colours: theme.Theme) -> None:
        self.plot.restyle(colours)
        self.plot.y_axis.name_room = colours.px(104)

    def refresh(self, project: Project) -> None:
        predictor = project.predictor
        if not self.is_ready(project):
            self.answers.offer(())
            return
        classes = predictor.classes
        self.answers.offer(classes or predictor.targets, class_of_interest(project))
        answer = self.answers.chosen
        if self.paths.isChecked():
            self.work_out(project, (answer, theme.current()), lambda _: _by_paths(project, answer))
        else:
            choices = ("importance", theme.current())
            self.work_out(project, choices, partial(_permutation_ranking, project))
        name = self._picked.column if self._picked else ""
        is_pixel = name in predictor.columns and bool(predictor.encoding[name].column.pixel)
        self.picture.setVisible(is_pixel)
        self.plot.setVisible(not is_pixel)
        self.direction.setVisible(not is_pixel)
        if name in predictor.columns and not is_pixel:
            asked = (name, answer, theme.current())
            self._tracer.refresh(project, asked, partial(_traced, project, *asked))

    def _show_ranking(self, ranking: list[Ranked] | None) -> None:
        if not ranking or not self.is_ready(self.document.project):
            return
        self.say("")
        self.ranking = listed = ranking[:MOST_LISTED]
        if self.paths.isChecked():
            self.table.name_columns("Input", "Path weights")
            words = "Weights multiplied along every path and added up. Blue raises the answer."
        else:
            self.table.name_columns("Column", "Importance")
            words = "How far the fit (R²) to the training rows falls when the column is shuffled."
        if image := self.document.project.data.encoding.image:
            self._show_picture(image, ranking)
            if (side := patch_side(image)) > 1 and not self.paths.isChecked():
                words += f" Pixels are shuffled in patches of {side} × {side}."
        more = f" The first {len(listed)} of {len(ranking):,}." * (len(ranking) > len(listed))
        self.words.setText(words + more)
        drawn = bars([each.value for each in listed], [each.text for each in listed])
        was = self._picked or listed[0]
        line = max(
            range(len(listed)),
            key=lambda k: (listed[k].name == was.name, listed[k].column == was.column),
        )
        with QSignalBlocker(self.table):
            self.table.fill([(each.name, bar) for each, bar in zip(listed, drawn, strict=True)])
            if line != self.table.currentRow():
                self.table.setCurrentCell(line, 0)
        self._pick(line)

    def _show_picture(self, image: Image, ranking: list[Ranked]) -> None:
        known = {each.column: each.value for each in ranking}
        values = image.grid(np.array([known.get(each.name, 0.0) for each in image.columns]))
        caption = "Blue pixels matter most"
        if self.paths.isChecked():
            caption = "Ink on blue raises the answer, and on orange lowers it"
        self.picture.show_picture(signed_image(values, theme.current()), caption)

    def _pick(self, line: int) -> None:
        if 0 <= line < len(self.ranking):
            self._picked = self.ranking[line]
            self.invalidate()

    def _show_effect(self, found: tuple[Figure, str]) -> None:
        self.plot.show_figure(found[0])
        self.direction.setText(found[1])


def _traced(project: Project, name: str, answer: int, colours: theme.Theme) -> tuple[Figure, str]:
    found = effect(project, name)
    return effect_figure(project, found, answer, colours), direction_of(project, found, answer)


def _permutation_ranking(project: Project, report: Report) -> list[Ranked]:
    found = permutation_importance(project, report)
    return [Ranked(each.column, each.fall, decimal(each.fall), each.column) for each in found]


def _by_paths(project: Project, answer: int) -> list[Ranked]:
    network, predictor = project.network, project.predictor
    products = path_products(project)
    if not predictor.classes:
        sums = products[:, answer]
    elif len(network.outputs) == 1:
        sums = products[:, 0] * (1 if answer == predictor.positive else -1)
    else:
        details = [feature.detail for feature in network.output_features]
        sums = products[:, details.index(predictor.classes[answer])]
    found = [
        Ranked(
            feature.label,
            value,
            number(round(value, 3), signed=True),
            feature.column if feature.column in predictor.columns else "",
        )
        for feature, value in zip(network.input_features, sums.tolist(), strict=True)
    ]
    return sorted(found, key=lambda each: -abs(each.value))
