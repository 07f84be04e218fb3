"""A judgement's figures: the network beside its baselines, and the confusion matrix."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout, QHeaderView, QSizePolicy, QTableView, QWidget

from neuropad.engine.base.formatting import decimal, number, percent
from neuropad.engine.evaluation.cost_scores import CostScores
from neuropad.engine.evaluation.metrics import ClassScores, Scores
from neuropad.engine.evaluation.verdict import Judgement
from neuropad.engine.settings.glossary import define
from neuropad.gui.kit import theme
from neuropad.gui.kit.table_view import NO_INDEX, Index, ItemRole
from neuropad.gui.kit.text import rich
from neuropad.gui.kit.widgets import RIGHT, Line, label, set_look, take_any_width

Lines = list[list[str]]
MOST_LINES = 7
FEW_CLASSES = 4  # with more, the confusion matrix is written more briefly


def score_lines(judgement: Judgement, target: int) -> Lines:
    """The headings, then a name and figures for the network, each baseline and the other rows."""

    def figures(scores: Scores) -> list[str]:
        if isinstance(scores, ClassScores):
            cost = [number(scores.cost)] if isinstance(scores, CostScores) else []
            return [*cost, percent(scores.accuracy), decimal(scores.auc)]
        if scores.are_pixels:
            mae = sum(scores.mae) / len(scores.mae)
            return [decimal(scores.score), number(scores.mse**0.5), number(mae)]
        return [decimal(scores.r2[target]), number(scores.rmse[target]), number(scores.mae[target])]

    other, season = judgement.other, judgement.season_name.removeprefix("the ").capitalize()
    scored = {
        "This network": judgement.test,
        "Linear model": judgement.linear,
        judgement.guess_name.replace("always guessing", "Always"): judgement.guess,
        **({season: judgement.season} if season else {}),
        **({f"On {other.name}": other.scores} if other else {}),
        "On training rows": judgement.training,
        "On validation rows": judgement.validation,
    }
    rows = f"On {judgement.rows_name}s" if judgement.test else ""
    cost = ["Cost"] if isinstance(judgement.training, CostScores) else []
    return [
        [rows, *([*cost, "Accuracy", "AUC"] if judgement.classes else ["R²", "RMSE", "MAE"])],
        *([name, *figures(scores)] for name, scores in scored.items() if scores),
    ][:MOST_LINES]


class Scoreboard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("scores")
        self.lines: Lines = []
        self._cells = [[Line(), label(), label(), label()] for _ in range(MOST_LINES)]
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 0, 4, 0)
        grid.setVerticalSpacing(3)
        grid.setHorizontalSpacing(8)
        grid.setColumnStretch(0, 1)
        grid.setRowStretch(len(self._cells), 1)
        for line, cells in enumerate(self._cells):
            take_any_width(cells[0])
            for place, cell in enumerate(cells):
                grid.addWidget(cell, line, place)
                if place:
                    cell.setAlignment(RIGHT)

    def show_lines(self, lines: Lines) -> None:
        self.lines = lines
        for line, cells in enumerate(self._cells):
            texts = lines[line] if line < len(lines) else []
            is_aside = bool(texts) and texts[0] in ("On training rows", "On validation rows")
            look = "muted" if is_aside else ("small", "heading", "")[min(line, 2)]
            for place, cell in enumerate(cells):
                if cell.property("look") != look:
                    set_look(cell, look)
                cell.setVisible(place < len(texts))
                if place < len(texts):
                    cell.setText(texts[place])
        for name, cell in zip(lines[0][1:], self._cells[0][1:], strict=False):
            cell.setToolTip(rich(define(name)))
        for cells in self._cells[2:4]:
            cells[0].setToolTip(rich(f"{cells[0].text()}\n{define('baseline')}"))


class Confusion(QTableView):
    """A row for each real class and a column for each answer, with recall and precision."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("confusion matrix")
        self.setAccessibleName("Confusion matrix")
        self.counts = _Counts(self)
        self.setModel(self.counts)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setTabKeyNavigation(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.setCornerButtonEnabled(False)
        self.setCornerWidget(QWidget())  # Fusion draws a stray frame there
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.horizontalHeader().setStyleSheet("::section { padding: 2px 1px; }")
        self.verticalHeader().setStyleSheet("::section { padding: 2px 4px; }")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
            header.setSectionsClickable(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def show_scores(self, classes: tuple[str, ...], scores: ClassScores) -> None:
        px = theme.current().px
        # Ten digits fit a small window only in small type.
        is_small = len(classes) > 7 and scores.confusion.max() < 10_000
        self.setStyleSheet(f"QTableView {{ font-size: {px(10)}px; }}" if is_small else "")
        self.horizontalHeader().setMinimumSectionSize(px(22 if is_small else 40))
        self.verticalHeader().setMinimumSectionSize(px(20))
        self.verticalHeader().setDefaultSectionSize(px(34 if 2 < len(classes) < 7 else 22))
        self.verticalHeader().setMaximumWidth(px(110 if len(classes) < 7 else 150))
        self.counts.show_scores(classes, scores)
        if is_small:  # or "Recall" would be cut to the width of a count
            self.horizontalHeader().setSectionResizeMode(len(classes), QHeaderView.ResizeMode.Fixed)
            self.setColumnWidth(len(classes), px(42))


class _Counts(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._classes: tuple[str, ...] = ()
        self._scores: ClassScores | None = None

    def show_scores(self, classes: tuple[str, ...], scores: ClassScores) -> None:
        if classes == self._classes:
            self._scores = scores
            self.dataChanged.emit(self.index(0, 0), self.index(len(classes), len(classes)))
        else:
            self.beginResetModel()
            self._classes, self._scores = classes, scores
            self.endResetModel()

    @property
    def _is_numbered(self) -> bool:
        """Whether its columns are too narrow for the classes' names."""
        return len(self._classes) > FEW_CLASSES and max(map(len, self._classes)) > 4

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return len(self._classes) + 1 if self._scores and not parent.isValid() else 0

    def columnCount(self, parent: Index = NO_INDEX) -> int:
        return self.rowCount(parent)

    def headerData(
        self, section: int, side: Qt.Orientation, role: int = ItemRole.DisplayRole
    ) -> Any:
        across, few = side is Qt.Orientation.Horizontal, len(self._classes) == 2
        if section >= len(self._classes):
            name = "Recall" if across else "Precision"
            tip = define(name)
            if not across and len(self._classes) > FEW_CLASSES:
                name += " %"  # the columns are too narrow for a sign each
        else:
            name = self._classes[section]
            tip = f"{'Predicted' if across else 'Really'} {name}\n{define('confusion matrix')}"
            if self._is_numbered:
                name = f"{section + 1}" if across else f"{section + 1}  {name}"
            else:
                name = f"said {name}" if across and few else name if across else f"is {name}"
        return {ItemRole.DisplayRole: name, ItemRole.ToolTipRole: rich(tip)}.get(ItemRole(role))

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        scores, size, colours = self._scores, len(self._classes), theme.current()
        real, said = index.row(), index.column()
        if role == ItemRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if not scores or real == said == size:
            return None
        if size in (real, said):
            if role == ItemRole.DisplayRole:
                share = scores.precision[said] if real == size else scores.recall[real]
                if size <= FEW_CLASSES or share is None:
                    return percent(share)
                whole = 100 if share == 1 else min(100 * share, 99)
                return f"{whole:.0f}{'' if real == size else '%'}"
            return QColor(colours.muted) if role == ItemRole.ForegroundRole else None
        count = scores.confusion[real, said]
        if role == ItemRole.BackgroundRole and count:
            tint = QColor(colours.positive if real == said else colours.negative)
            tint.setAlphaF(0.08 + 0.42 * count / scores.confusion[real].sum())
            return tint
        if role == ItemRole.ForegroundRole and not count:
            return QColor(colours.muted)
        if role == ItemRole.ToolTipRole:
            words = f"Really {self._classes[real]}, predicted {self._classes[said]}"
            return rich(
                words + "\nClick to see the reasons for each such row in turn." * bool(count)
            )
        return number(count) if role == ItemRole.DisplayRole else None
