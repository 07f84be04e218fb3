"""Train > Compare: the present network trained in several ways, pinned beside the user's run."""

from functools import partial

from neuropad.engine.search.comparison import COMPARISONS, compare
from neuropad.gui.docking.workspace import Workspace
from neuropad.gui.jobs.background import run_with_progress
from neuropad.gui.session.document import Document
from neuropad.gui.session.pins import Pins


def compare_runs(document: Document, workspace: Workspace, what: str) -> None:
    project = document.work
    job = partial(compare, project, COMPARISONS[what])
    runs = run_with_progress(workspace, f"Comparing {what}", job, kernels=True)
    if not runs or document.work.data is not project.data:
        return
    if all(run.project.network is project.network for run in runs):
        workspace.reveal("landscape")
    workspace.reveal("loss")
    Pins.of(document).show_comparison(runs)
    document.said.emit(f"Pinned {len(runs)} runs from the same start. Your own is as it was.")
