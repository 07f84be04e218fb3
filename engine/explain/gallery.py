"""The pictures that a network gets most wrong."""

from dataclasses import dataclass

import numpy as np

from neuropad.engine.base.arrays import Floats
from neuropad.engine.base.formatting import counted, percent
from neuropad.engine.evaluation.metrics import ClassScores
from neuropad.engine.evaluation.verdict import Judgement
from neuropad.engine.project.amounts import amount
from neuropad.engine.project.project import Project

MOST_SHOWN = 200


@dataclass(frozen=True, eq=False)
class Mistake:
    row: int
    picture: Floats  # as ink; beside it, what an autoencoder made of it
    caption: str
    tip: str


@dataclass(frozen=True, eq=False)
class Gallery:
    title: str
    mistakes: list[Mistake]  # the worst first


def gallery(project: Project, judgement: Judgement, target: int = 0) -> Gallery | None:
    """Of the rows that the judgement is about, if they are pictures."""
    data, scores = project.data, judgement.test or judgement.training
    if not (image := data.encoding.image):
        return None
    kind = judgement.rows_name if judgement.test else "training row"
    if isinstance(scores, ClassScores):
        wrong = np.flatnonzero(scores.actual != scores.predicted)
        sure = scores.probabilities[np.arange(len(scores.actual)), scores.predicted]
        worst = wrong[np.argsort(-sure[wrong], kind="stable")[:MOST_SHOWN]]
        real, said = (
            [judgement.classes[k] for k in each[worst]]
            for each in (scores.actual, scores.predicted)
        )
        tips = [
            f"really {a}, read as {b} ({percent(p)})"
            for a, b, p in zip(real, said, sure[worst], strict=True)
        ]
        first = "the surest" + f" {MOST_SHOWN}" * (len(wrong) > MOST_SHOWN) + " first"
        title = f"{counted(len(wrong), 'mistake')} in {counted(len(sure), kind)}"
        title += f", {first}: true → read as" * bool(len(wrong))
    else:
        misses = scores.misses if data.encoding.is_autoencoder else abs(scores.residuals[:, target])
        worst, name = np.argsort(-misses, kind="stable")[:MOST_SHOWN], judgement.targets[target]
        real, said = (
            [amount(data.encoding, name, value) for value in each[worst, target]]
            for each in (scores.actual, scores.predicted)
        )
        tips = [f"really {a}, predicted {b}" for a, b in zip(real, said, strict=True)]
        title = f"The {kind}s that it misses most: true → predicted"
    rows, captions = judgement.rows[worst], [f"{a} → {b}" for a, b in zip(real, said, strict=True)]
    pictures = image.pictures(data.table, rows)
    if data.encoding.is_autoencoder:
        given = np.asarray(scores.predicted[worst], np.float64)
        rebuilt = image.rebuilt(project.tested.network.output_features, given)
        pictures = np.concatenate([pictures, rebuilt], axis=2)
        captions, tips = [""] * len(rows), ["beside what was rebuilt"] * len(rows)
        title = f"The {kind}s that it rebuilds worst, each beside its copy"
    found = zip(rows.tolist(), pictures, captions, tips, strict=True)
    return Gallery(title, [Mistake(r, p, c, f"Row {r + 1:,}: {tip}") for r, p, c, tip in found])
