"""Short accounts of a table and of a trained project, for people and for programs."""

from dataclasses import asdict, dataclass

import pandas as pd

from neuropad.engine.api.model import Model
from neuropad.engine.base.formatting import briefly, counted, shortened
from neuropad.engine.base.progress import Report
from neuropad.engine.cells.columns import Column, Role
from neuropad.engine.cells.text import span
from neuropad.engine.data.cautions import cautions
from neuropad.engine.data.roles import suggest_columns
from neuropad.engine.evaluation.stuck import stuck_advice
from neuropad.engine.evaluation.verdict import judge
from neuropad.engine.project.project import Project
from neuropad.engine.reading import Reading

EXAMPLE_VALUES = 8
MOST_LETTERS = 50
MOST_TREATED = 6


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: str
    role: str
    reason: str
    missing: int
    words: str  # its range, or its commonest values
    figures: dict[str, object]

    @property
    def use(self) -> str:
        return f"Left out. {self.reason}" if self.role == Role.IGNORED else self.reason


@dataclass(frozen=True)
class TableSummary:
    rows: int
    columns: list[ColumnSummary]
    notes: list[str]


def describe_table(reading: Reading) -> TableSummary:
    table = reading.table
    columns = [
        _describe_column(column, table[column.name])
        for column in suggest_columns(table, notations=reading.notations)
    ]
    return TableSummary(len(table), columns, [str(note) for note in reading.notes])


def _describe_column(column: Column, cells: pd.Series) -> ColumnSummary:
    known = cells.dropna()
    figures: dict[str, object]
    if known.empty:
        words, figures = "none", {}
    elif cells.dtype.kind in "if":
        low, high = float(known.min()), float(known.max())
        words = span(low, high)
        figures = {"min": low, "max": high, "mean": float((known / len(known)).sum())}
    elif cells.dtype.kind == "M":
        first, last = (str(end).removesuffix(" 00:00:00") for end in (known.min(), known.max()))
        words, figures = f"{first} to {last}", {"min": first, "max": last}
    else:
        counts = known.value_counts()
        commonest = {str(name): int(count) for name, count in counts[:EXAMPLE_VALUES].items()}
        words = f"{len(counts):,}: " + ", ".join(list(commonest)[:3]) + ", …" * (len(counts) > 3)
        words = shortened(words, MOST_LETTERS)
        figures = {"distinct": len(counts), "commonest": commonest}
    missing = len(cells) - len(known)
    return ColumnSummary(
        column.name, column.kind, column.role, column.reason, missing, words, figures
    )


@dataclass(frozen=True)
class TrainingSummary:
    task: str
    targets: list[str]
    inputs: list[str]
    left_out: dict[str, str]  # column: reason
    treated: dict[str, str]  # column: what was done to it
    layers: list[int]
    rows: dict[str, int]
    split: dict[str, str]
    settings: dict[str, object]
    epochs: int
    stopped: str
    cautions: list[str]
    scores: dict[str, object]

    def lines(self) -> list[str]:
        more = len(self.treated) - MOST_TREATED
        return [
            f"Trained a {'-'.join(map(str, self.layers))} network to predict "
            f"{briefly(self.targets)} from {counted(len(self.inputs), 'column')} "
            f"and {counted(self.rows['training'], 'row')}"
            + f", with {self.rows['validation']:,} more for validation"
            * bool(self.rows["validation"])
            + ".",
            *(f"Left out “{name}”. {reason}" for name, reason in self.left_out.items() if reason),
            self.split["words"],
            *(f"“{name}”: {done}" for name, done in list(self.treated.items())[:MOST_TREATED]),
            *[f"{counted(more, 'more column')} had such treatment; see --json."] * (more > 0),
            *self.cautions,
            self.stopped,
            str(self.scores["verdict"]),
        ]


def describe_training(project: Project, report: Report) -> TrainingSummary:
    tested = project.tested
    data, predictor, run = tested.data, project.predictor, tested.run
    return TrainingSummary(
        task="classification" if predictor.classes else "regression",
        targets=list(predictor.targets),
        inputs=list(predictor.columns),
        left_out={
            column.name: column.reason
            for column in data.columns
            if column.name in data.table
            and column.name not in predictor.columns + predictor.targets
        },
        treated=Model(project).treatments,
        layers=[len(layer) for layer in project.network.layers],
        rows={
            "training": len(tested.split.training),
            "validation": len(tested.split.validation),
            "test": len(data.test_rows),
            "skipped": data.skipped,
        },
        split={**asdict(data.rule), "words": data.rule.words},
        settings=asdict(run.hyperparameters or project.settings),
        epochs=run.epoch,
        stopped=f"{run.stop.message} {stuck_advice(tested)}".strip() if run.stop else "",
        cautions=cautions(data.table, data.columns),
        scores=judge(project, report).figures(),
    )
