"""Three made-up tables for `features.py`, and what is done with a model of each once it is trained.

Each table is written as table.csv, with next month's rows in later.csv and both in both.csv.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import neuropad
from neuropad.engine.data.split import SplitRule
from neuropad.engine.project.builtin import example_table

WORDS = [f"{a}{b}{c}" for a in "bcdfgklmnprst" for b in "aeiou" for c in "lnrst"]


def visits(rows, random):
    """Patients who come five times, with a date, a note, a long tail, gaps and many wards."""
    patient, notes = np.arange(rows) // 5, random.zipf(1.3, (rows, 8)) % len(WORDS)
    table = pd.DataFrame(random.normal(size=(rows, 6)).round(3), columns=list("abcdef"))
    table["patient"] = [f"P{number:06}" for number in patient]
    table["ward"] = [f"ward {number}" for number in patient % 80]
    table["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D")
    table["bill"] = random.lognormal(5, 1.5, rows).round(2)
    table["note"] = [" ".join(note).capitalize() + "." for note in np.take(WORDS, notes)]
    odds = table.a * table.b + table.c + random.normal(size=rows)[patient]
    odds += random.normal(0, 0.4, len(WORDS))[notes].sum(axis=1)
    table.loc[random.random(rows) < 0.05, "e"] = np.nan
    return table.assign(returned=np.where(odds > odds.quantile(0.7), "yes", "no"))


def houses(rows, random):
    """Forty numbers and twenty categories, and a price whose errors grow with it."""
    table = pd.DataFrame(random.gamma(4, 25, (rows, 40)).round(1)).add_prefix("size ")
    kinds = pd.DataFrame(random.integers(6, size=(rows, 20))).add_prefix("style ")
    worth = table.iloc[:, :8].sum(axis=1) / 400 + (kinds.iloc[:, :3] % 2).sum(axis=1) / 5
    price = 20_000 * np.exp(worth + random.normal(0, 0.1, rows))
    return table.join(kinds.map("kind {}".format)).assign(price=price.round())


def digits(rows, random):
    """The built-in digits, drawn again and again with noise."""
    table = example_table("digits").sample(rows, replace=True, random_state=0, ignore_index=True)
    pixels = table.drop(columns="digit")
    return (pixels + random.integers(-2, 3, pixels.shape)).clip(0, 16).assign(digit=table.digit)


@dataclass(frozen=True)
class Study:
    make: Callable[[int, np.random.Generator], pd.DataFrame]
    rows: int  # the usual size
    target: str
    filter: str
    has_costs: bool = False
    has_ranges: bool = False
    is_picture: bool = False

    def write(self, rows):
        both = self.make(rows + rows // 4, np.random.default_rng(rows))
        for name, table in {"table": both[:rows], "later": both[rows:], "both": both}.items():
            table.to_csv(f"{name}.csv", index=False)

    def calls(self):
        """By name. Each is timed before the next is made, and the first trains the model."""
        table, later = neuropad.read_table("table.csv"), neuropad.read_table("later.csv")
        yield "train", lambda: neuropad.train("table.csv", self.target).save("model.neuropad")
        model = neuropad.load("model.neuropad")
        yield "find the split and the treatments", partial(_untrained, table, self.target)
        yield "scores", model.scores
        yield "predict", partial(model.predict, table.drop(columns=self.target))
        if self.has_ranges:
            yield "ranges", partial(model.ranges, later)
        yield "answers", partial(model.answers, table.drop(columns=self.target))
        yield "answers, with the target", partial(model.answers, table)
        yield "three reasons for the later rows", partial(model.answers, later, reasons=3)
        yield "check on the later rows", partial(model.scores, later)
        yield "reload", partial(model.reloaded, "both.csv")
        yield "keep an attempt", partial(model.with_attempt, "first")
        if self.has_costs:
            yield "costs", lambda: model.with_costs(5, 1).scores()
        yield "simplify", model.simplified

    def command_lines(self):
        return (
            "check model.neuropad later.csv",
            "predict model.neuropad later.csv --reasons 3 -o scored.csv",
            "reload model.neuropad both.csv -o reloaded.neuropad",
            "attempts model.neuropad",
        )

    def actions(self, main):
        from PySide6.QtCore import QPoint, Qt, QTimer
        from PySide6.QtTest import QTest
        from PySide6.QtWidgets import QDialog, QWidget

        from neuropad.gui.dialogs import commands
        from neuropad.gui.dialogs.costs import CostsDialog

        document, show = main.document, main.workspace.reveal

        def close():
            for dialog in main.findChildren(QDialog):
                dialog.reject()

        def costs():
            dialog = CostsDialog(document, main)
            dialog.miss.setText("5")
            dialog.use.click()

        def draw():
            pad = show("what if").findChild(QWidget, "pad")
            QTest.mousePress(pad, Qt.MouseButton.LeftButton, pos=pad.rect().center())
            QTest.mouseMove(pad, pad.rect().center() + QPoint(0, 30))
            QTest.mouseRelease(pad, Qt.MouseButton.LeftButton)

        def type_filter():
            field = show("table").bar.field
            field.setText(self.filter)
            field.returnPressed.emit()

        def reload():
            Path("both.csv").replace("table.csv")
            commands.reload_table(document, main)

        def simplify():
            commands.simplify(document, main)
            QTimer.singleShot(2000, close)

        def plain(project):
            return project.with_columns([replace(c, plain=True) for c in project.data.columns])

        return {
            "open": partial(main.files.open, Path("model.neuropad")),
            "show Results": partial(show, "results"),
            **({"costs": costs} if self.has_costs else {}),
            "show the Table's answers": partial(show, "table"),
            "filter it": type_filter,
            "its worst rows": lambda: show("table").bar.worst.click(),
            "a row's reasons": lambda: (show("what if"), document.look(row=7)),
            **({"draw on the pad": draw} if self.is_picture else {}),
            "keep an attempt": lambda: (show("attempts"), document.attempts.keep(document.project)),
            "Simplify, for two seconds": simplify,
            "reload and check": reload,
            "keep columns plain": lambda: (close(), document.edit("Plain", plain)),
            "split by time": partial(
                document.edit, "Split", lambda project: project.with_split(SplitRule("time"))
            ),
        }


def _untrained(table, target):
    return neuropad.train(table, target, optimizer="adam", rate=0.01, decay=0, epochs=0)


STUDIES = {
    "visits": Study(visits, 5_000, "returned", "a > 0 and ward = ward 3", has_costs=True),
    "houses": Study(houses, 2_000, "price", "price > 200000", has_ranges=True),
    "digits": Study(digits, 2_000, "digit", "digit = 7", is_picture=True),
}
