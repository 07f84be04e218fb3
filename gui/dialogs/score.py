"""Scoring another file with the network on screen."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox, QWidget

from neuropad.engine.evaluation.checking import check_of_new_rows
from neuropad.engine.project.problems import data_problem
from neuropad.engine.project.project import Project
from neuropad.engine.reading import Reading
from neuropad.engine.scoring import score_file as scoring
from neuropad.engine.scoring.reasons import USUAL_REASONS
from neuropad.gui.dialogs.check import CheckDialog, Offers
from neuropad.gui.dialogs.new_rows import trained_project
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.kit.file_dialogs import TABLES, ask_to_open, ask_to_save
from neuropad.gui.kit.widgets import message_box
from neuropad.gui.session.document import Document

SCORES = "Scored tables (*.csv *.tsv *.xlsx)"
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MOST_LINES = 6


def score_file(document: Document, parent: QWidget) -> None:
    if not (project := trained_project(document)):
        return
    source = ask_to_open(parent, "Choose a table to score", TABLES)
    if source is None:
        return
    read = partial(scoring.read_to_score, project, source, None)
    if not (reading := run_with_progress(parent, f"Reading {source.name}", read)):
        return
    suffix = ".xlsx" if source.suffix.lower() in WORKBOOKS else ".csv"
    output = ask_to_save(parent, "Save the scores", SCORES, f"{source.stem} scored{suffix}")
    if output:
        _score(document, parent, project, source, reading, output)


def _score(
    document: Document,
    parent: QWidget,
    project: Project,
    source: Path,
    reading: Reading,
    output: Path,
    reasons: int = 0,
) -> None:
    scored = run_with_progress(
        parent,
        f"Scoring {source.name}",
        lambda report: scoring.score_file(project, source, output, None, report, reasons, reading),
        kernels=True,
    )
    if not scored:
        return
    lines = scored.headlines()
    document.said.emit(lines[0])
    address = QUrl.fromLocalFile(str(scored.path))
    offers: Offers = {"Open it": lambda: QDesktopServices.openUrl(address)}
    if not (reasons or data_problem(project)):
        again = partial(_score, document, parent, project, source, reading, output, USUAL_REASONS)
        offers["Add each row's top reasons"] = lambda: QTimer.singleShot(0, parent, again)
    checking = partial(check_of_new_rows, project, scored.table)
    if not reasons and (found := run_with_progress(parent, "Checking the model", checking)):
        CheckDialog(parent, found, lines, offers).open()
        return
    box = message_box(parent, "\n\n".join(lines[:MOST_LINES]))
    box.setDetailedText("\n".join(lines[MOST_LINES:] + scored.details()))
    for text, take in offers.items():
        offer = box.addButton(text, QMessageBox.ButtonRole.ActionRole)
        offer.clicked.connect(lambda _=False, take=take: take())
    box.setDefaultButton(box.addButton("Close", QMessageBox.ButtonRole.RejectRole))
    box.open()
