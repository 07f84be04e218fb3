"""How good the network is: a verdict, scores beside two baselines, and where it goes wrong."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QMenu, QProgressBar

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.errors import NeuropadError
from neuropad.engine.base.progress import Report
from neuropad.engine.evaluation.bounds import bounds_of, width_words
from neuropad.engine.evaluation.checking import present_check
from neuropad.engine.evaluation.cross_validation import CrossValidation, cross_validate
from neuropad.engine.evaluation.metrics import ClassScores, NumberScores
from neuropad.engine.evaluation.pitfalls import table_cautions
from neuropad.engine.evaluation.verdict import Judgement, judge
from neuropad.engine.project.amounts import amount
from neuropad.engine.project.conformal import why_no_ranges
from neuropad.engine.project.project import Project
from neuropad.engine.project.ranges import Bounds, level_name
from neuropad.engine.settings.glossary import define
from neuropad.gui.dialogs import commands
from neuropad.gui.docking.workspace import reveal
from neuropad.gui.jobs.background import Job, Latest
from neuropad.gui.jobs.refresher import Same
from neuropad.gui.kit import theme
from neuropad.gui.kit.choosers import add_choices, menu_button
from neuropad.gui.kit.widgets import button, column, label, row, scroller
from neuropad.gui.panels.results.cutoff import Cutoff, TradeOff
from neuropad.gui.panels.results.score_plots import residual_figure
from neuropad.gui.panels.results.scoreboard import Confusion, Lines, Scoreboard, score_lines
from neuropad.gui.panels.results.trained_panel import TrainedPanel
from neuropad.gui.panels.results.views import Figures, Views, views
from neuropad.gui.plotting.figure import Figure, FigurePlot
from neuropad.gui.session.document import Document

FOLDS = 5
HEIGHT = 440  # of its group, that its verdict, scores and plots need
PER_SECOND = 3
MOST_CAUTIONS = 2
LEVELS = (0.5, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True, eq=False)
class Page:
    judgement: Judgement
    verdict: str
    lines: Lines
    figures: Figures
    cautions: list[str]
    trade_off: TradeOff | None = None
    residuals: Figure | None = None
    note: str = ""
    with_ranges: "Job[Page] | None" = None  # makes the same page, with ranges


class ResultsPanel(TrainedPanel):
    def __init__(self, document: Document) -> None:
        promise = "how well it does on rows that it has never seen"
        super().__init__(document, promise, self._show_first, PER_SECOND)
        self.wanted_height = HEIGHT
        self.page: Page | None = None
        self._is_gallery = False
        self._cross_validated: CrossValidation | None = None
        self._setup: object = None  # what the cross-validation holds for
        self._validator = Latest(self, self._validated, self._not_validated)
        self._ranger = Latest(self, self._show_ranges, lambda error: self.note.setText(str(error)))
        self._watch = QTimer(self, interval=100)
        self._watch.timeout.connect(self._show_progress)

        self.cross = button("Cross-validate", None, "flat", define("cross-validation"))
        self.cross.setObjectName("cross-validate")
        self.cross.setCheckable(True)
        self.cross.toggled.connect(self._cross_validate)
        self.progress = QProgressBar(self.tools)
        self.progress.setMaximumWidth(70)
        self.progress.hide()
        scoring = partial(commands.score_file, document, self)
        self.score = button("Score a file…", scoring, "flat", "Add predictions to another table")
        tools = (self.progress, self.answers.button, self.cross, self.score)
        self.tools.setLayout(row(*tools, spacing=4))

        self.verdict = label(wrap=True)
        self.verdict.setObjectName("verdict")
        self.verdict.setContentsMargins(8, 2, 8, 2)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.caution = label(look="small", wrap=True)
        self.caution.setContentsMargins(8, 0, 8, 2)
        self.scores, self.confusion, self.cutoff = Scoreboard(), Confusion(), Cutoff(document)
        self.confusion.clicked.connect(self._pick_from_count)
        self.cutoff.rested.connect(self.invalidate)
        self.note = label(look="muted", wrap=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.level = menu_button("", "range level", define("range"), self._offer_levels)
        beside = column(self.note, row(self.level, None), spacing=0)
        beside.setStretch(0, 1)
        self.views = Views()
        self.views.gallery.picked.connect(self._explain)
        self.plots = self.views.plot, FigurePlot("residual plot")
        for plot in self.plots:
            plot.area.clicked.connect(partial(self._pick_row, plot))
        self._grid = grid = QGridLayout()
        grid.setContentsMargins(0, 0, 6, 0)
        grid.setHorizontalSpacing(10)
        grid.setRowStretch(1, 1)
        grid.setColumnStretch(0, 2)
        grid.addWidget(self.scores, 0, 0)
        grid.addLayout(beside, 0, 1)
        grid.addWidget(self.views, 1, 0)
        grid.addWidget(self.plots[1], 1, 1)
        grid.addWidget(self.cutoff, 1, 1)
        layout = column(self.verdict, self.caution, grid)
        layout.setStretch(2, 1)
        # Under a long verdict the panel scrolls, so that its plots stay tall enough to read.
        grid.setRowMinimumHeight(1, theme.current().px(160))
        self.body.setLayout(column(scroller(layout)))

    def restyle(self, colours: theme.Theme) -> None:
        for plot in (*self.plots, self.cutoff.plot):
            plot.restyle(colours)

    def refresh(self, project: Project) -> None:
        if self._setup != _setup_of(project):
            self.cross.setChecked(False)
        ready = self.is_ready(project)
        self.cross.setVisible(ready)
        self.score.setVisible(ready)
        predictor = project.predictor
        self.answers.offer(predictor.targets if ready and not _rebuilds_pictures(project) else ())
        if not ready:
            self._ranger.cancel()
            return
        self.cutoff.show_cutoff()
        self.level.setText(level_name(project.level))
        # The test scores wait until the cut-off is let go, so that it is not tuned to them.
        if not self.cutoff.is_moving:
            choices = (
                self._cross_validated if self.cross.isChecked() else None,
                self.answers.chosen,
                theme.current(),
            )
            self.work_out(project, choices, partial(_page, project, *choices))

    def _show_first(self, page: Page | None) -> None:
        """Ranges can take as long as training did, so the scores do not wait for them."""
        self._ranger.cancel()
        self._show(page)
        if page and (job := page.with_ranges) and not self.document.training:
            self._ranger.request(lambda report: (page, job(report)))
            self._watch.start()

    def _show_ranges(self, pages: tuple[Page, Page]) -> None:
        if pages[0] is self.page:
            self._show(pages[1])

    def _show(self, page: Page | None) -> None:
        self.page = page
        if not page or not self.is_ready(self.document.project):
            return
        self.say("")
        judgement, count = page.judgement, len(page.judgement.classes)
        self.verdict.setText(page.verdict)
        self.caution.setText("\n".join(f"⚠ {each}" for each in page.cautions[:MOST_CAUTIONS]))
        self.caution.setVisible(bool(page.cautions))
        self.scores.show_lines(page.lines)
        self.note.setText(page.note)
        self.views.show_figures(page.figures)
        self.plots[1].show_figure(page.residuals or Figure())
        if isinstance(scores := judgement.test or judgement.training, ClassScores):
            if self._grid.indexOf(self.confusion) < 0 or self.cutoff.isHidden() == (count == 2):
                self._grid.addWidget(self.confusion, 0, 1, 1 if count == 2 else 2, 1)
            self.confusion.show_scores(judgement.classes, scores)
            self.cutoff.show_trade_off(page.trade_off)
        is_gallery = not count and page.residuals is None  # it then takes the whole width
        if is_gallery != self._is_gallery:
            self._is_gallery = is_gallery
            self._grid.addWidget(self.views, 1, 0, 1, 1 + is_gallery)
        self._grid.setColumnStretch(1, 3 if count > 2 else 2)
        self._grid.setRowMinimumHeight(0, theme.current().px(92) if count else 0)
        self.confusion.setVisible(count > 0)
        self.cutoff.setVisible(count == 2)
        self.note.setVisible(not count)
        self.level.setVisible(not count and not self.document.project.data.encoding.is_autoencoder)
        self.plots[1].setVisible(page.residuals is not None)

    def _offer_levels(self, menu: QMenu) -> None:
        def choose(level: float) -> None:
            self.document.edit("Range", lambda project: replace(project, level=level))

        names = {level: level_name(level) for level in LEVELS}
        add_choices(menu, names, self.document.project.level, choose)

    def _pick_row(self, plot: FigurePlot, pixel: Floats) -> None:
        if plot.figure.rows is not None and (point := plot.point_at(pixel)) is not None:
            self._explain(int(plot.figure.rows[point]))

    def _pick_from_count(self, cell: QModelIndex) -> None:
        """Each click on a count of the confusion matrix takes the next of its rows."""
        rows = self.page.judgement.rows_given(cell.row(), cell.column()) if self.page else []
        if rows:
            last = self.document.view.row
            self._explain(rows[(rows.index(last) + 1) % len(rows) if last in rows else 0])

    def _explain(self, table_row: int) -> None:
        self.document.look(row=table_row, held={})
        reveal("what if", self)

    def _cross_validate(self, wanted: bool) -> None:
        project = self.document.project
        if self._setup != _setup_of(project):
            self._cross_validated, self._setup = None, _setup_of(project)
        if not wanted:
            self._validator.cancel()
        elif not self._cross_validated:
            setup = self._setup
            self._validator.request(lambda report: (setup, cross_validate(project, FOLDS, report)))
            self._watch.start()
        self.invalidate()

    def _validated(self, found: tuple[object, CrossValidation]) -> None:
        if found[0] == self._setup:
            self._cross_validated = found[1]
            self.invalidate()

    def _not_validated(self, error: NeuropadError) -> None:
        self.cross.setChecked(False)
        self.document.refused.emit(str(error))

    def _show_progress(self) -> None:
        busy = [each for each in (self._validator, self._ranger) if each.busy]
        self.progress.setVisible(bool(busy))
        if busy:
            self.progress.setValue(round(100 * busy[0].progress[0]))
        else:
            self._watch.stop()


def _setup_of(project: Project) -> object:
    tested = project.tested
    return Same(tested.network), Same(tested.data), tested.settings


def _rebuilds_pictures(project: Project) -> bool:
    return project.data.encoding.is_autoencoder and bool(project.data.encoding.image)


def _page(
    project: Project,
    cross_validated: CrossValidation | None,
    target: int,
    colours: theme.Theme,
    report: Report,
) -> Page:
    if cross_validated:
        cross_validated = replace(
            cross_validated, judgement=cross_validated.judgement.decided_by(project.predictor)
        )
    judgement = cross_validated.judgement if cross_validated else judge(project, report)
    scores, verdict = judgement.test or judgement.training, judgement.verdict
    if cross_validated:
        verdict = cross_validated.verdict_beside(judge(project, report))
    lines = score_lines(judgement, target)
    # Beside no test there is no score to flatter, and a truth table is meant to be tiny.
    cautions = table_cautions(project.data) if judgement.test else []
    if not cross_validated and (check := present_check(project)):
        if check.change == "worse":  # the usual verdict would blame overfitting
            verdict = f"The scores below are on {judgement.test_rows:,} test rows."
        verdict = f"{check.verdict} {check.drift} {verdict}"
    page = Page(judgement, verdict, lines, {}, cautions)
    if _rebuilds_pictures(project):
        note = "The linear model is the best one with as narrow a code: the principal components."
        return replace(page, figures=views(project, judgement, target, colours, None), note=note)
    if isinstance(scores, NumberScores):
        ranging = partial(_with_ranges, page, project, target, colours)
        return replace(_with_plots(page, project, target, colours), with_ranges=ranging)
    tried, rows = (
        (scores, judgement.rows_name) if cross_validated else (judgement.training, "training row")
    )
    assert isinstance(tried, ClassScores)
    trade_off = TradeOff.of(tried, judgement.classes, rows) if len(judgement.classes) == 2 else None
    figures = views(project, judgement, target, colours, None)
    return replace(page, figures=figures, trade_off=trade_off)


def _with_ranges(
    page: Page, project: Project, target: int, colours: theme.Theme, report: Report
) -> Page:
    bounds = bounds_of(project, page.judgement, target, report)
    words = width_words(project, bounds, target) if bounds else why_no_ranges(project)
    if bounds and bounds.name != level_name(project.level):
        words += f" A {level_name(project.level)} takes more rows."
    return _with_plots(page, project, target, colours, bounds, f" {words}")


def _with_plots(
    page: Page,
    project: Project,
    target: int,
    colours: theme.Theme,
    bounds: Bounds | None = None,
    of_ranges: str = "",
) -> Page:
    """For a target that is a number."""
    judgement, name = page.judgement, page.judgement.targets[target]
    scores = judgement.test or judgement.training
    assert isinstance(scores, NumberScores)
    miss = amount(project.data.encoding, name, scores.mae[target])
    return replace(
        page,
        figures=views(project, judgement, target, colours, bounds),
        residuals=residual_figure(judgement, target, colours, bounds),
        note=f"Its predictions of {name} miss by {miss} on average.{of_ranges} Click a point "
        "for its row’s reasons.",
    )
